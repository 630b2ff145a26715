"""shall itself, and the coding agents."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Unknown
from shall.programs.spec import Invocation, Program

_WITHOUT_CHECKS = (
    "--dangerously-skip-permissions --allow-dangerously-skip-permissions "
    "--dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --yolo -y --bare --settings "
    "--allow-all-tools"
)
_UNCHECKED_MODES = ("bypassPermissions", "yolo", "danger-full-access")
_MODES = "--permission-mode --approval-mode --sandbox -s"
_MAY_SHOW_SECRETS = Unknown("a shall command that may show or send stored secrets")
_CHANGES_SETTINGS = Program(
    "mcp plugin plugins config extensions hooks",
    Deed.DISARM,
    subcommands=(
        Program("list ls get validate"),
        Program("marketplace", Deed.DISARM, subcommands=(Program("list"),)),
    ),
)


def _agent(call: Invocation) -> Iterator[Effect]:
    if call.has(_WITHOUT_CHECKS) or any(mode in _UNCHECKED_MODES for mode in call.values(_MODES)):
        yield Deed.DISARM
    elif call.has(
        "--setting-sources --allowedTools --allowed-tools --full-auto -c --config --mcp-config --add-dir "
        "--plugin-dir --agents --include-directories --ask-for-approval"
    ):
        yield Unknown("wider permissions for another agent")
    elif not call.has("-v"):
        # It runs under the same hooks and settings as this one.
        yield Deed.QUERY


# Only what reads is listed, so that a new subcommand is protected until it is added here.
SHALL = Program(
    "shall",
    Deed.DISARM,
    any_flag=True,
    values="--project-root --cwd --message --for --agent --scope --upstream --path --header",
    subcommands=(
        Program(
            "decide explain classify check prompt log why stats learned doctor snapshots snapshot test", ()
        ),
        Program("rules", refine=lambda call: [Deed.DISARM] if call.operands else []),
        Program("stores", (), subcommands=(Program("drop", Deed.DISARM),)),
        Program("suggest", (), when={"--apply": Deed.DISARM}),
        Program("service", Deed.DISARM, subcommands=(Program("status"),)),
        Program(
            "config", refine=lambda call: [Deed.DISARM] if list(call.operands) not in ([], ["list"]) else []
        ),
        Program("diff replay", _MAY_SHOW_SECRETS),
        Program("eval", _MAY_SHOW_SECRETS, abbreviates=True, when={"--save --export --answers": Deed.DISARM}),
        Program("install uninstall rollback undo", Deed.DISARM, dry_run="--dry-run --list"),
    ),
    examples={"shall approve 3": [Deed.DISARM], "shall config set a b": [Deed.DISARM], "shall log -n 3": []},
)

PROGRAMS = (
    SHALL,
    Program(
        "claude claude-code @anthropic-ai/claude-code codex @openai/codex gemini @google/gemini-cli copilot",
        screened=True,
        switches=f"{_WITHOUT_CHECKS} -p --print",
        values=_MODES,
        subcommands=(
            _CHANGES_SETTINGS,
            Program("update install", Deed.INSTALL_GLOBALLY),
            Program("setup-token", Deed.REVEAL_SECRET),
        ),
        refine=_agent,
    ),
)
