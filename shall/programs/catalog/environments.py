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
    runs,
    screened,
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


def _watched(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        yield run_shell(call.operands[0]) if len(call.operands) == 1 else Run(tuple(call.operands))


# fmt: off
_TASK = command(flags_end_at=0, refine=_mise_run)
_VERSION_MANAGER: Table = {
    """list ls ls-remote list-all list-remote current which where whence versions version version-name root
    prefix commands virtualenvs latest env info shims rehash reshim doctor init use shell
    deactivate""": NOTHING,
    "local pin set": command(Deed.WORK, when={"-u --home -p --parent --global": Deed.CHANGE_MACHINE}),
    "exec": runs(switches="--silent", values="--using"),
    "install uninstall default": Deed.CHANGE_MACHINE,
    "plugin": group({"list": NOTHING}, does=Deed.CHANGE_MACHINE),
    "global alias": bare(NOTHING, Deed.CHANGE_MACHINE),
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
            "trust": command(Deed.CHANGE_MACHINE, when={"--show": NOTHING}),
            "cache": group({"path": NOTHING}, does=Deed.CHANGE_MACHINE),
            "uninstall prune set unset": Deed.CHANGE_MACHINE,
            "env e": Unknown("the project's variables, which may hold secrets"),
            "self-update": Deed.INSTALL_GLOBALLY,
            "implode": Deed.DISRUPT_MACHINE,
        },
        switches="-q --quiet -v --verbose -y --yes --raw", values="-E --env -j --jobs",
        options={"-C --cd": Enter}, flags_end_at=0, refine=_mise_run,
        examples={"mise x node@22 -- npm -v": [Run(("npm", "-v"))]},
    ),
    tool("""asdf nvm fnm volta pyenv rbenv nodenv goenv jenv tfenv rvm sdk proto fvm phpenv plenv exenv tgenv
        tenv""", {
        **_VERSION_MANAGER,
        "flutter dart": passes_on(),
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
    screened(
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
    wrapper(
        "strace ltrace", switches="-f -c -t -tt -T -y -q -r -v -x --follow-forks", values="-e -s -P",
        options={"-o": output},
    ),
    wrapper("ccache sccache bear", switches="-s --show-stats -z --zero-stats --append"),
    wrapper("fakeroot rlwrap ifne dbus-run-session"),
    wrapper("faketime", skip=1, switches="-f"),
    wrapper("numactl prlimit", switches="-H --hardware -s --show", values="-N -m -C --nofile --as"),
)
