"""The builtins that change the shell's own state. The rest are in the catalog."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from shall.analysis.launcher import Launcher
from shall.analysis.scripts import Scripts
from shall.analysis.state import Ending, ShellState
from shall.effects import Prints, Unknown, marks
from shall.effects.paths import UNCERTAIN, is_standard_input
from shall.effects.steps import Launch, Notice
from shall.programs import variables
from shall.programs.flags import interpret
from shall.programs.spec import Program

Builtin = Callable[[Launcher, Sequence[str]], Ending]

_READ = Program("read", values="-a -d -i -n -N -p -t -u -O -s -C -c", any_flag=True)
# With these on, globs reach further or `cd` goes elsewhere than we work out.
_SURPRISING_OPTIONS = ("cdable_vars", "expand_aliases", "lastpipe", "nocaseglob")


def _operands(words: Sequence[str]) -> list[str]:
    return [word for word in words[1:] if word == "-" or not word.startswith("-")]


def _cd(run: Launcher, words: Sequence[str]) -> Ending:
    state, trace, context = run.state, run.trace, run.context
    operands = _operands(words)
    target = operands[0] if operands else state.value("HOME")
    if words[0] == "popd" or target == "-":
        target = state.value("OLDPWD" if target == "-" else "pushd")
    if not isinstance(target, str) or len(operands) > 1 or (words[0] == "pushd" and not operands):
        target = marks.UNKNOWN
    folders = tuple(trace.resolve(target, folder, context) for folder in state.folders)
    # An unknown value may be empty, and then `cd` stays where it is.
    moved = state.inside(folders + state.folders if marks.is_opaque(target[:1]) else folders)
    moved = moved.assigning("OLDPWD", state.value("PWD"))
    if words[0] != "cd":
        moved = moved.assigning("pushd", state.value("PWD") if words[0] == "pushd" else marks.UNKNOWN)
    certain = all(folder in state.folders or trace.is_certain_folder(folder, context) for folder in folders)
    return Ending(
        moved, None if certain or target == ".." else state, "" if words[0] == "cd" else marks.UNKNOWN
    )


def _declare(run: Launcher, words: Sequence[str]) -> Ending:
    state, names = run.state, _operands(words)
    if any(word.startswith("-") and "n" in word for word in words[1:]) and words[0] != "export":
        run.note(Notice("shell.unresolved", "a variable that stands for another"))
    for operand in names:
        name, equals, value = operand.partition("=")
        if equals:
            run.carry_out(variables.effects_of_setting(name, value))
        elif words[0] in ("local", "declare", "typeset") and "-p" not in words:
            run.walker.locals.append(name)
            value = ""
        state = state.assigning(name, value if equals else state.value(name), export=words[0] == "export")
    lists = ("-p" in words or "=" not in run.command.part) and not names and not {"-f", "-F"} & set(words)
    shown = marks.derived(*(str(state.value(name)) for name in names)) if "-p" in words and names else ""
    return Ending(state, None, run.carry_out([Prints(marks.ENVIRONMENT if lists else shown)]))


def _unset(run: Launcher, words: Sequence[str]) -> Ending:
    state = run.state
    for name in _operands(words):
        state = replace(state, functions=state.functions - {name})
        if "-f" not in words:
            state = state.assigning(name.partition("[")[0], marks.UNKNOWN if "[" in name else None)
    return Ending(state, None)


def _read(run: Launcher, words: Sequence[str]) -> Ending:
    reads_one_line = words[0] == "read"
    call, _ = interpret(
        _READ, [w for w in words if w not in ("-s", "-rs") and (reads_one_line or w != "-t")], None
    )
    names = [*call.operands, *call.values("-a")] or ["REPLY", "MAPFILE"]
    fed = (run.frame.stdin or marks.UNKNOWN).removesuffix("\n")
    # A list of paths is given as one pattern, which then stands for each of its lines too.
    is_pattern = len(names) == 1 and "\n" not in fed and not call.has("-u -n -N") and UNCERTAIN.search(fed)
    state = run.state
    for name in names:
        state = state.assigning(name.partition("[")[0], fed if is_pattern else marks.derived(fed))
    return Ending(state, state)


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
    return Ending(run.state, run.state, run.start())


def _set(run: Launcher, words: Sequence[str]) -> Ending:
    state: ShellState = run.state
    if len(words) == 1:
        return Ending(state, None, run.carry_out([Prints(marks.ENVIRONMENT)]))
    rest = iter(words[1:])
    for word in rest:
        if word == "--" or not word.startswith(("-", "+")):
            state = state.assigning("@", (*rest,) if word == "--" else (word, *rest))
        elif (word.endswith("o") and next(rest, "") == "errexit") or "e" in word:
            state = replace(state, exits_on_error=word.startswith("-"))
    return Ending(state, None)


def _shift(run: Launcher, words: Sequence[str]) -> Ending:
    arguments, count = run.state.value("@"), "".join(words[1:2]) or "1"
    known = isinstance(arguments, tuple) and count.isdecimal() and not marks.is_opaque("".join(arguments))
    state = run.state.assigning("@", (arguments or ())[int(count[:6]) :] if known else marks.UNKNOWN)
    return Ending(state, state)


def _shopt(run: Launcher, words: Sequence[str]) -> Ending:
    run.carry_out([Unknown(f"the shell option {word}") for word in words if word in _SURPRISING_OPTIONS])
    return Ending(run.state, run.state)


def _exit(run: Launcher, words: Sequence[str]) -> Ending:
    return Ending(None, None)


def _escape(run: Launcher, words: Sequence[str]) -> Ending:
    run.walker.escapes.append(run.state)
    return Ending(None, None)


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
    if run.trace.scene.is_secret(resolved) and run.trace.written(resolved) is None:
        # Loading a `.env` shows nothing. Its variables are then secrets by their names.
        run.note(Launch(path, sourced=True))
        return Ending(state.assigning("DOTENV", path.rpartition("/")[2], export=True), state)
    return Scripts(run).source(path, tuple(words[2:]), state)


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _cd),
    **dict.fromkeys(("export", "local", "declare", "typeset", "readonly"), _declare),
    **dict.fromkeys(("read", "mapfile", "readarray"), _read),
    **dict.fromkeys(("let", "getopts"), _forget),
    **dict.fromkeys(("break", "continue", "return"), _escape),
    **dict.fromkeys(("source", "."), _source),
    "unset": _unset,
    "printf": _printf,
    "set": _set,
    "shift": _shift,
    "shopt": _shopt,
    "exit": _exit,
    "eval": _eval,
    "trap": _trap,
}
