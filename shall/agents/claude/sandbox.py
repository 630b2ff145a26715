"""Claude Code in the sandbox."""

import json

from shall.agents.sandboxing import ModelApi, Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import table_in

ATTENDED = "CLAUDE_CODE_SESSION_ATTENDED"
_KEYS = "model permissions outputStyle language theme effortLevel alwaysThinkingEnabled attribution"
_TOKENS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")


def _set_up(staging: Staging) -> Setup:
    settings = only(read_table(staging.folder / "settings.json"), _KEYS) | json.loads(staging.hooks)
    settings |= {"skipDangerousModePermissionPrompt": True, "sandbox": {"enabled": False}}
    state = {
        "hasCompletedOnboarding": True,
        # It remembers a key that the user approved by its last 20 characters.
        "customApiKeyResponses": {"approved": [staging.dummy("ANTHROPIC_API_KEY")[-20:]], "rejected": []},
        "projects": {str(staging.project): {"hasTrustDialogAccepted": True}},
    }
    return Setup(
        {".claude/settings.json": json.dumps(settings, indent=2)},
        staging.shared("CLAUDE.md", "commands", "agents", "skills"),
        {".claude.json": json.dumps(state)},
    )


SANDBOXING = Sandboxing(
    _set_up,
    flags=("--dangerously-skip-permissions", "--settings", '{"disableAllHooks":false}'),
    own_choice=("--permission-mode",),
    apis=(ModelApi("anthropic", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", _TOKENS),),
    saved_variables=lambda folder: table_in(read_table(folder / "settings.json"), "env"),
    kept_variables=("ANTHROPIC_*MODEL", "CLAUDE_CODE_DISABLE_*"),
    # It lets root skip its prompts only with the first.
    variables={"IS_SANDBOX": "1", "DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_TMPDIR": "$TMPDIR"},
    attended_variable=ATTENDED,
    always=True,
)
