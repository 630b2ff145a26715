"""Programs that run another command."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Prints, Run, RunCode, Write, intent, marks
from shall.programs.spec import Invocation, Program, run_shell, wrapper

# The subcommands of rtk that are its own, and what they come to. Any other is the program of that name.
_RTK: dict[str, tuple[str, ...]] = {
    "read": ("cat",),
    "json": ("cat",),
    "log": ("cat",),
    "smart": ("cat",),
    "lint": ("eslint",),
}
_RTK |= dict.fromkeys(("proxy", "err", "test", "summary"), ()) | dict.fromkeys(
    ("gain", "discover", "deps"), ("true",)
)


def _env(call: Invocation) -> Iterator[Effect]:
    if any("=" not in word for word in call.operands):
        # What the command then finds in a variable is no longer what this shell has there.
        cleared = [f"{name}=" for name in (*call.values("-u --unset"), *(["HOME"] if call.has("-i") else []))]
        yield Run((*cleared, *call.operands))
    elif not call.has("-S --split-string"):
        yield Prints(marks.ENVIRONMENT)


def _printenv(call: Invocation) -> Iterator[Effect]:
    secret = any(map(intent.names_a_secret, call.operands))
    yield Prints(marks.SECRET if secret else marks.UNKNOWN if call.operands else marks.ENVIRONMENT)


def _command(call: Invocation) -> Iterator[Effect]:
    if call.has("-v -V") or call.path == ("which",):
        yield from (
            Prints(f"/usr/bin/{name}\n" if "/" not in name else f"{name}\n") for name in call.operands[:1]
        )
    elif call.operands:
        yield Run(tuple(call.operands))


def _as_another_user(call: Invocation) -> Iterator[Effect]:
    yield Deed.ESCALATE
    if call.operands:
        yield Run(tuple(call.operands))


def _joined(call: Invocation) -> Iterator[Effect]:
    yield RunCode("shell", " ".join(call.operands))


def _flock(call: Invocation) -> Iterator[Effect]:
    words = tuple(call.operands[1:])
    if words:
        yield RunCode("shell", " ".join(words[1:])) if words[0] == "-c" else Run(words)


def _script(call: Invocation) -> Iterator[Effect]:
    yield from map(Write, call.operands[:1])
    if call.operands[1:]:
        yield Run(tuple(call.operands[1:]))
    elif not call.has("-c --command"):
        yield Deed.INTERACTIVE


def _rtk(call: Invocation) -> Iterator[Effect]:
    if words := (*_RTK.get("".join(call.operands[:1]), call.operands[:1]), *call.operands[1:]):
        yield Run(words)


PROGRAMS = (
    Program(
        "env",
        switches="-i -0 -v --ignore-environment --null",
        values="-u --unset -P",
        options={"-C --chdir": Enter, "-S --split-string": run_shell},
        flags_end_at=0,
        refine=_env,
        examples={"env A=1 ls -l": [Run(("A=1", "ls", "-l"))], "env": [Prints(marks.ENVIRONMENT)]},
    ),
    Program("printenv", any_flag=True, refine=_printenv),
    Program("command", switches="-p -v -V", flags_end_at=0, refine=_command),
    Program("which", any_flag=True, refine=_command),
    wrapper("builtin nohup noglob nocorrect chronic unbuffer busybox toybox"),
    wrapper("exec", switches="-c -l", values="-a"),
    wrapper("setsid", switches="-f -w -c --fork --wait"),
    wrapper(
        "timeout gtimeout",
        skip=1,
        switches="-v --foreground --preserve-status --verbose",
        values="-k -s --kill-after --signal",
        examples={"timeout -k 1 5 rm -r a": [Run(("rm", "-r", "a"))]},
    ),
    wrapper("nice ionice", values="-n -c --adjustment"),
    wrapper("taskset chrt", skip=1, switches="-c -f -r"),
    wrapper("stdbuf", values="-i -o -e --input --output --error"),
    wrapper(
        "time gtime",
        switches="-p -v -l -a -h --verbose",
        values="-f --format",
        options={"-o --output": Write},
    ),
    Program(
        "flock", switches="-n -x -s -u -o --nonblock", values="-w -E --timeout", flags_end_at=0, refine=_flock
    ),
    Program(
        "watch",
        switches="-d -t -c -g -e -x --differences --color",
        values="-n --interval",
        flags_end_at=0,
        refine=_joined,
    ),
    Program(
        "script",
        switches="-q -e -f -a -F --quiet --flush --return",
        options={"-c --command": run_shell},
        flags_end_at=0,
        refine=_script,
    ),
    Program("rtk", switches="-v -u --ultra-compact", flags_end_at=0, refine=_rtk),
    Program(
        "sudo doas pkexec run0 gosu runuser",
        screened=True,
        switches="-E -H -n -i -s -S -k -v -l",
        values="-u -g -p -C -h -U -r -t --user --group",
        options={"-D --chdir": Enter, "-c": run_shell},
        flags_end_at=0,
        refine=_as_another_user,
        examples={"sudo -u db rm a": [Deed.ESCALATE, Run(("rm", "a"))]},
    ),
    Program("su sudoedit", Deed.ESCALATE, any_flag=True, options={"-c --command": run_shell}),
)
