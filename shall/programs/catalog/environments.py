"""Version managers, and programs that run a command in an environment of their making."""

import itertools
from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Read, Run, RunTask, Unknown
from shall.programs.shapes import (
    NOTHING,
    Table,
    after_dashes,
    bare,
    command,
    env_file,
    group,
    output,
    passes_on,
    plain,
    runs,
    tool,
)
from shall.programs.spec import Invocation, Program, add_to, run_shell, wrapper


def _mise_run(call: Invocation) -> Iterator[Effect]:
    """`mise run build ::: deploy` runs two tasks."""
    for separates, words in itertools.groupby(call.operands or [""], lambda word: word == ":::"):
        if not separates:
            name, *arguments = words
            yield RunTask("other", name, tuple(arguments))


def _mise_exec(call: Invocation) -> Iterator[Effect]:
    if call.dashes_at is not None:
        yield from after_dashes(call)
    elif not call.has("-c --command"):
        yield Unknown("a command that does not follow --")


def _nix_develop(call: Invocation) -> Iterator[Effect]:
    """All that follows `-c` is the command, its flags included."""
    words = list(call.operands)
    start = next((at + 1 for at, word in enumerate(words) if word in ("-c", "--command")), len(words))
    if words[start:]:
        yield Run(tuple(words[start:]))
    elif "--help" not in words:
        yield Deed.INTERACTIVE


def _nix_run(call: Invocation) -> Iterator[Effect]:
    flake, _, name = (call.operands or ["."])[0].partition("#")
    if flake == "nixpkgs":
        yield Run((name, *call.operands[1:]))
    elif flake.startswith("."):
        yield RunTask("other", name, tuple(call.operands[1:]))
    else:
        yield Unknown(f"the flake {flake}")


def _watched(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        yield run_shell(call.operands[0]) if len(call.operands) == 1 else Run(tuple(call.operands))


# fmt: off
_TASK = command(flags_end_at=0, refine=_mise_run)
_VERSION_MANAGER: Table = {
    """list ls ls-remote list-all list-remote current which where whence versions version version-name root
    prefix latest env info shims rehash reshim doctor init use shell deactivate""": NOTHING,
    "local pin set": Deed.WORK,
    "exec": runs(switches="--silent", values="--using"),
    "install uninstall plugin alias default": Deed.CHANGE_MACHINE,
    "global": bare(NOTHING, Deed.CHANGE_MACHINE),
}

PROGRAMS = (
    tool(
        "mise rtx",
        {
            "run r watch w": _TASK,
            "exec x": command(options={"-c --command": run_shell}, any_flag=False, refine=_mise_exec),
            "tasks t": group({"run r": _TASK, "add edit": Deed.WORK}, does=NOTHING),
            """ls list ls-remote current which where latest outdated registry search doctor dr version
            bin-paths tool activate deactivate reshim""": NOTHING,
            "install i upgrade up lock fmt": Deed.INSTALL,
            "use u unuse": command(Deed.INSTALL, when={"-g --global": Deed.INSTALL_GLOBALLY}),
            "config cfg settings plugins": group({
                "ls list get": NOTHING,
            }, refine=bare(NOTHING, Deed.CHANGE_MACHINE)),
            "trust uninstall prune cache set unset": Deed.CHANGE_MACHINE,
            "env e": Unknown("the project's variables, which may hold secrets"),
            "self-update": Deed.INSTALL_GLOBALLY,
            "implode": Deed.DISRUPT_MACHINE,
        },
        switches="-q --quiet -v --verbose -y --yes --raw", values="-E --env -j --jobs",
        options={"-C --cd": Enter}, flags_end_at=0, refine=_mise_run,
        examples={"mise x node@22 -- npm -v": [Run(("npm", "-v"))]},
    ),
    tool("asdf nvm fnm volta pyenv rbenv nodenv goenv jenv tfenv rvm sdk proto fvm", {
        **_VERSION_MANAGER,
        "flutter dart": passes_on(),
    }),
    tool(
        "nix",
        {
            "develop shell": command(flags_end_at=-1, refine=_nix_develop),
            "run": _nix_run,
            "build fmt eval log": Deed.WORK,
            "flake": {"check show metadata info lock update init": Deed.WORK},
            "search path-info why-depends hash show-config derivation": NOTHING,
            "profile": group({"list history": NOTHING}, does=Deed.INSTALL_GLOBALLY),
            "store": {"gc delete optimise": Deed.CHANGE_MACHINE},
        },
        values="--extra-experimental-features --experimental-features",
        examples={"nix develop .#ci -c cargo test -q": [Run(("cargo", "test", "-q"))]},
    ),
    plain(
        "nix-shell", values="-I -A", options={"--run --command": run_shell},
        refine=lambda call: [] if call.has("--run --command") else [Deed.INTERACTIVE],
    ),
    plain("nix-build nix-instantiate nix-prefetch-url", Deed.WORK),
    plain("nix-env", Deed.INSTALL_GLOBALLY, when={"-q --query": NOTHING}),
    plain("nix-collect-garbage nixos-rebuild darwin-rebuild home-manager", Deed.DISRUPT_MACHINE),
    tool("devbox devenv flox", {
        "run": runs(in_project=True),
        "install add test init": Deed.INSTALL,
        "list info search": NOTHING,
        "shell": lambda call: after_dashes(call) if call.operands else [Deed.INTERACTIVE],
    }),
    tool("direnv", {
        "exec": runs(skip=1),
        "status reload": NOTHING,
        "allow permit deny block revoke": Deed.CHANGE_MACHINE,
        "export dump": Deed.REVEAL_SECRET,
    }),
    # The npm program runs its operands; the Python one and dotenvx have subcommands.
    tool(
        "dotenv dotenvx env-cmd",
        {"run": runs(), "list get decrypt keypair": Deed.REVEAL_SECRET, "set unset encrypt": add_to(".env")},
        switches="-o --override --overload --no-override -q --quiet", values="-v",
        options={
            "-e -f --file --env-file": env_file,
            "-c": lambda stage: env_file(f".env.{stage}"),
            "-p": lambda name: Deed.REVEAL_SECRET,
        },
        any_flag=False, flags_end_at=0, refine=after_dashes,
    ),
    tool("foreman overmind honcho hivemind", {
        "start s": Deed.SERVE,
        "run": runs(),
        "check": NOTHING,
    }, options={"-e --env": env_file}),
    Program(
        "watchexec", switches="-r --restart -c --clear -n -q", values="-e --exts -w --watch -i --ignore -d",
        flags_end_at=0, refine=_watched,
    ),
    Program("entr", switches="-c -d -n -p -r -s -z", flags_end_at=0, refine=_watched),
    plain(
        "hyperfine",
        values="-w --warmup -r --runs -m --min-runs -M --max-runs -n --command-name -u --time-unit",
        options={
            "-p --prepare -s --setup -c --cleanup --conclude --reference": run_shell,
            "--export-json --export-csv --export-markdown": output,
            "--input": Read,
        },
        operands=run_shell,
    ),
    wrapper("xvfb-run", switches="-a --auto-servernum", values="-s --server-args -n"),
    wrapper("arch", switches="-arm64 -arm64e -x86_64", single_dash=True),
    wrapper("strace ltrace", switches="-f -c -t -tt -T -y -q", values="-e -s", options={"-o": output}),
    wrapper("ccache sccache bear", switches="-s --show-stats"),
)
