"""The builtins that change the shell's own state. The rest are in the catalog."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from shall.analysis import options
from shall.analysis.folders import change_folder
from shall.analysis.launcher import Launcher
from shall.analysis.scripts import Scripts
from shall.analysis.state import Ending, OneOf
from shall.bash import BASH, ZSH
from shall.effects import Prints, marks
from shall.effects.paths import UNCERTAIN, is_standard_input
from shall.effects.steps import Launch, Notice
from shall.programs import variables
from shall.programs.flags import interpret
from shall.programs.spec import Program

Builtin = Callable[[Launcher, Sequence[str]], Ending]

_NAME = re.compile(r"[A-Za-z_]\w*(=|\Z)")
_READ = Program("read", values="-a -d -i -n -N -p -t -u -O -s -C -c", any_flag=True)


def _operands(words: Sequence[str]) -> list[str]:
    return [word for word in words[1:] if word == "-" or not word.startswith("-")]


def _declare(run: Launcher, words: Sequence[str]) -> Ending:
    state, names = run.state, _operands(words)
    if any(word.startswith("-") and "n" in word for word in words[1:]) and words[0] != "export":
        run.note(Notice("shell.unresolved", "a variable that stands for another"))
    for operand in names:
        name, equals, value = operand.partition("=")
        if equals:
            run.carry_out(variables.effects_of_setting(name, value))
        elif words[0] in ("local", "declare", "typeset") and "-p" not in words and run.frame.in_function:
            run.walker.locals.append(name)
            value = ""
        state = state.assigning(name, value if equals else state.held(name), export=words[0] == "export")
    lists = ("-p" in words or "=" not in run.command.part) and not names and not {"-f", "-F"} & set(words)
    # zsh shows a variable that is declared again without a value.
    again = words[0] in ("declare", "typeset") and len(words) == len(names) + 1 and not run.frame.in_function
    shows = "-p" in words or (again and run.frame.syntax is not BASH)
    shown = marks.derived(*(str(state.value(name)) for name in names)) if shows and names else ""
    may_fail = (words[0] == "local" and not run.frame.in_function) or not all(map(_NAME.match, names))
    output = run.carry_out([Prints(marks.ENVIRONMENT if lists else shown)])
    return Ending(state, state if may_fail or shows else None, output)


def _unset(run: Launcher, words: Sequence[str]) -> Ending:
    state = run.state
    for name in _operands(words):
        state = replace(state, functions=state.functions - {name})
        if "-f" not in words and words[0] == "unset":
            state = state.assigning(name.partition("[")[0], marks.UNKNOWN if "[" in name else None)
    return Ending(state, None)


def _read(run: Launcher, words: Sequence[str]) -> Ending:
    reads_one_line = words[0] == "read"
    call, _ = interpret(
        _READ, [w for w in words if w not in ("-s", "-rs") and (reads_one_line or w != "-t")], None
    )
    names = [*call.operands, *call.values("-a")] or ["REPLY", "MAPFILE", "reply"]
    fed = (run.frame.stdin or marks.UNKNOWN).removesuffix("\n")
    # A list of paths is given as one pattern, which then stands for each of its lines too.
    is_pattern = len(names) == 1 and "\n" not in fed and not call.has("-u -n -N") and UNCERTAIN.search(fed)
    passed = failed = run.state
    for name in (re.split(r"[\[?]", name)[0] for name in names):
        passed = passed.assigning(name, fed if is_pattern else marks.derived(fed))
        # The list may be at its end, or have no line at all.
        failed = failed.assigning(name, OneOf((), may_lapse=True) if is_pattern else marks.derived(fed))
    return Ending(passed, failed)


def _forget(run: Launcher, words: Sequence[str]) -> Ending:
    """`let` and `getopts` give the variables that they name a value that we do not work out."""
    state = run.state
    for name in (*re.findall(r"[A-Za-z_]\w*", " ".join(words[1:])), "OPTARG"):
        state = state.assigning(name, marks.TOKEN if words[0] == "let" else marks.UNKNOWN)
    return Ending(state, state)


def _printf(run: Launcher, words: Sequence[str]) -> Ending:
    if len(words) > 2 and words[1].startswith("-v"):
        state = run.state.assigning((words[1][2:] or words[2]).partition("[")[0], marks.derived(*words))
        return Ending(state, state)
    return Ending(run.state, None, run.start())


def _print(run: Launcher, words: Sequence[str]) -> Ending:
    """zsh's `print`. With `-v` it assigns, and most other flags rework the text."""
    flags = list(
        itertools.takewhile(lambda word: word.startswith("-") and word not in ("-", "--"), words[1:])
    )
    rest = [word for word in words[1 + len(flags) :] if word not in ("-", "--")]
    letters = set("".join(flags)) - {"-"}
    if "v" in letters:
        return _forget(run, ("print", *"".join(flags).split("v")[1:], *rest[:1]))
    text = ("\n" if "l" in letters else " ").join(rest) + "\n" * ("n" not in letters)
    is_plain = letters <= set("lnr") and ("r" in letters or "\\" not in text)
    return Ending(run.state, None, run.carry_out([Prints(text if is_plain else marks.derived(text))]))


def _shift(run: Launcher, words: Sequence[str]) -> Ending:
    arguments, count = run.state.value("@"), "".join(words[1:2]) or "1"
    known = isinstance(arguments, tuple) and count.isdecimal() and not marks.is_opaque("".join(arguments))
    state = run.state.assigning("@", (arguments or ())[int(count[:6]) :] if known else marks.UNKNOWN)
    return Ending(state, state)


def _exit(run: Launcher, words: Sequence[str]) -> Ending:
    run.walker.note_exit(run.state)
    return Ending(None, None)


def _escape(run: Launcher, words: Sequence[str]) -> Ending:
    frame = run.frame
    run.walker.escapes.append(run.state)
    leaves = frame.in_loop
    if words[0] == "return":
        leaves = frame.in_function or frame.in_sourced_file or run.syntax is ZSH
        run.walker.note_exit(None if frame.in_function else run.state)
    return Ending(None, None) if leaves else Ending(run.state, run.state)


def _eval(run: Launcher, words: Sequence[str]) -> Ending:
    return Scripts(run).inline_shell(" ".join(words[1:]), run.state, same_shell=True)


def _trap(run: Launcher, words: Sequence[str]) -> Ending:
    if len(operands := _operands(words)) > 1 and operands[0] != "-":
        handler = run.walker.nested(operands[0], run.command, run.state, run.frame)
        run.walker.traps.append((handler, run.frame))
        if marks.is_opaque(operands[0]):
            run.note(Notice("shell.unresolved", "shell text"))
    return Ending(run.state, None)


def _source(run: Launcher, words: Sequence[str]) -> Ending:
    state, path = run.state, "".join(words[1:2])
    run.note(Notice("shell.dynamic"))
    if is_standard_input(path):
        return Scripts(run).inline_shell(run.frame.stdin or "", state, same_shell=True)
    if path.endswith(("/activate", "/activate.sh")):
        state = state.assigning("VIRTUAL_ENV", marks.TOKEN, export=True)
    resolved = run.trace.resolve(path, state.folders[0], run.context)
    if run.trace.scene.is_secret(resolved) and run.trace.contents.written(resolved) is None:
        # Loading a `.env` shows nothing. Its variables are then secrets by their names.
        run.note(Launch(path, sourced=True))
        return Ending(state.assigning("DOTENV", path.rpartition("/")[2], export=True), state)
    return Scripts(run).source(path, tuple(words[2:]), state)


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys(("cd", "pushd", "popd"), change_folder),
    **dict.fromkeys(("export", "local", "declare", "typeset", "readonly"), _declare),
    **dict.fromkeys(("read", "mapfile", "readarray"), _read),
    **dict.fromkeys(("let", "getopts"), _forget),
    **dict.fromkeys(("break", "continue", "return"), _escape),
    **dict.fromkeys(("source", "."), _source),
    "unset": _unset,
    "printf": _printf,
    "set": options.set_,
    "shift": _shift,
    **dict.fromkeys(("shopt", "setopt", "unsetopt"), options.set_by_name),
    "exit": _exit,
    "eval": _eval,
    "trap": _trap,
}
_ZSH_BUILTINS: dict[str, Builtin] = {
    "chdir": change_folder,
    **dict.fromkeys(("bye", "logout"), _exit),
    **dict.fromkeys(("integer", "float", "getln", "vared", "zparseopts"), _forget),
    "unfunction": _unset,
    "print": _print,
}


def find(run: Launcher, words: Sequence[str]) -> Builtin | None:
    if words[0] not in _ZSH_BUILTINS:
        return BUILTINS.get(words[0])
    run.trace.guess_matters |= run.frame.syntax is None
    return _ZSH_BUILTINS[words[0]] if run.syntax is ZSH else None
