"""Shells and interpreters: they run a script, inline text, or whatever they are fed."""

import re
from collections.abc import Callable, Iterator

from shall.effects import Deed, Effect, Language, Prints, Read, Run, RunCode, RunFile, RunTask, marks
from shall.programs import catalog
from shall.programs.shapes import env_file, exposed
from shall.programs.spec import Invocation, Program, edit, emptied, read_tree
from shall.programs.targets import TESTS


def _script_or_input(call: Invocation, language: Language) -> Iterator[Effect]:
    operands = tuple(call.operands)
    if operands and operands[0] != "-":
        yield RunFile(operands[0], language, operands[1:])
    elif call.stdin is not None:
        yield RunCode(language, call.stdin, operands[1:])
    else:
        yield Deed.INTERACTIVE


def _shell(call: Invocation) -> Iterator[Effect]:
    if call.has("-n"):
        yield from map(Read, call.operands[:1])
    elif call.has("-c"):
        yield RunCode("shell", "".join(call.operands[:1]), tuple(call.operands[1:]))
    elif call.has("-i") and call.stdin == marks.DOWNLOADED:
        yield Deed.NETWORK_SHELL
    elif call.has("-s") and call.stdin is not None:
        yield RunCode("shell", call.stdin, (call.path[0], *call.operands))
    else:
        yield Deed.INTERACTIVE if call.has("-s") else next(_script_or_input(call, "shell"))


def _python(call: Invocation) -> Iterator[Effect]:
    if call.has("-i") and call.stdin is None:
        yield Deed.INTERACTIVE
    if call.has("-V"):
        return
    if call.has("-c"):
        yield RunCode("python", "".join(call.operands[:1]), tuple(call.operands[1:]))
    elif call.has("-m") and "".join(call.operands[:1]).startswith("shall."):
        yield Deed.DISARM
    elif call.has("-m") and call.operands:
        module, *arguments = call.operands
        yield (
            Run(tuple(call.operands)) if catalog.find(module) else RunTask("other", module, tuple(arguments))
        )
    else:
        yield from _script_or_input(call, "python")


def _use_of_input(call: Invocation, code: str) -> Callable[[str], Effect]:
    """In place, what is printed is all that the file keeps."""
    if not call.has("-i"):
        return Read
    prints = call.has("-p") or re.search(r"\b(printf?|puts|say|write)\b|<<", code) or not marks.is_known(code)
    return edit if prints else emptied


def _interpreter(
    language: Language, inline: str, checks: str = "-v"
) -> Callable[[Invocation], Iterator[Effect]]:
    def runs(call: Invocation) -> Iterator[Effect]:
        if texts := call.values(inline):
            if call.has("-n -p -i") and language in ("perl", "ruby"):
                yield from map(_use_of_input(call, "\n".join(texts)), call.operands)
            yield RunCode(language, "\n".join(texts), tuple(call.operands))
        elif call.has("--test"):
            yield from TESTS
        elif call.has("--run"):
            yield RunTask("npm", call.value("--run"), tuple(call.operands))
        elif call.has("-S") and language == "php":
            yield Deed.SERVE
            yield from map(read_tree, call.values("-t"))
        elif call.has("-i") and language == "php":
            yield Prints(marks.ENVIRONMENT)
        elif not call.has(checks):
            yield from _script_or_input(call, language)

    return runs


def _node(call: Invocation) -> Iterator[Effect]:
    yield from exposed("--inspect --inspect-brk --inspect-wait")(call)
    if call.has("-p --print"):
        code, *arguments = [*call.values("-e --eval"), *call.operands] or [""]
        yield RunCode("javascript", f"console.log({code.rstrip('; ')})", tuple(arguments))
    elif call.path == ("tsx",) and list(call.operands[:1]) == ["watch"]:
        yield from (RunFile(path, "javascript") for path in call.operands[1:] if not path.startswith("-"))
    else:
        yield from _interpreter("javascript", "-e --eval", "-v -c --check")(call)


def _powershell(call: Invocation) -> Iterator[Effect]:
    """PowerShell's reader knows its command line, and that of `cmd`."""
    words = [*call.path, *call.operands]
    if list(call.operands) in (["--version"], ["-v"], ["-Version"]):
        return
    yield RunCode("powershell", "& " + " ".join("'" + word.replace("'", "''") + "'" for word in words))
    if call.stdin:
        yield RunCode("powershell", call.stdin)


PROGRAMS = (
    Program(
        "pwsh powershell pwsh.exe powershell.exe cmd.exe",
        flags_end_at=-1,
        refine=_powershell,
        examples={"""pwsh -c "rm 'a'" """: [RunCode("powershell", "& 'pwsh' '-c' 'rm ''a'''")]},
    ),
    Program(
        "sh bash zsh dash ksh ash mksh",
        switches="-c -e -u -x -v -l -i -n -s -f -E -a -C -r --login --norc --noprofile --posix --verbose",
        values="-o -O",
        flags_end_at=0,
        refine=_shell,
        examples={"bash -lc 'a' b": [RunCode("shell", "a", ("b",))], "sh": [Deed.INTERACTIVE]},
    ),
    Program(
        "python pypy ipython",
        switches="-c -m -u -B -E -I -O -P -S -s -b -q -v -i -V",
        values="-W -X",
        flags_end_at=0,
        refine=_python,
        examples={
            "python3 -u -c 1 -x": [RunCode("python", "1", ("-x",))],
            "python -m ls -l": [Run(("ls", "-l"))],
        },
    ),
    Program(
        "node nodejs tsx ts-node ts-node-esm vite-node esno jiti babel-node zx",
        screened=True,
        switches="""-p --print -v -c --check --test --watch --no-warnings --enable-source-maps
            --trace-warnings --experimental-strip-types --experimental-vm-modules --expose-gc --inspect
            --inspect-brk --inspect-wait -T --transpile-only --esm""",
        values="-e --eval --input-type --loader --run -C --conditions -P --project --tsconfig",
        options={
            "--env-file --env-file-if-exists": env_file,
            "-r --require --import": lambda path: [RunFile(path, "javascript")] if path[:1] in "./" else [],
        },
        flags_end_at=0,
        refine=_node,
    ),
    Program(
        "perl",
        switches="-n -p -a -l -w -s -c -v -i -C -F -0 -7",
        values="-e -E -M -I",
        glued="-i -C -F",
        flags_end_at=0,
        refine=_interpreter("perl", "-e -E", "-v -c"),
        examples={"perl -0pi -e s/a/b/ x": [edit("x"), RunCode("perl", "s/a/b/", ("x",))]},
    ),
    Program(
        "ruby jruby",
        switches="-n -p -a -l -w -c -v -i -W",
        values="-e -r -I",
        glued="-i -W",
        flags_end_at=0,
        refine=_interpreter("ruby", "-e", "-v -c"),
    ),
    Program(
        "php",
        switches="-l -v -m -i -n --ini --modules --syntax-check",
        values="-r -d -S -t --ri",
        flags_end_at=0,
        refine=_interpreter("php", "-r", "-v -l -m --ini --modules --syntax-check --ri"),
    ),
    Program(
        "nu fish csh tcsh lua luajit Rscript julia tclsh gnuplot racket guile kotlin wasmtime",
        switches="-v -n -l --project --vanilla -version",
        values="-c -e -E --commands --command",
        flags_end_at=0,
        refine=_interpreter("other", "-c -e -E --commands --command", "-v -version"),
    ),
)
