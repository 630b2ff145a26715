"""Builtins that leave the shell's state alone, and signals."""

import re
from collections.abc import Iterator

from shall.effects import CURRENT_FOLDER, Effect, Prints, Unknown, marks
from shall.programs.spec import Invocation, Program

_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": "\n", "\\\\": "\\"}
_PLACEHOLDER = re.compile(r"%[-+ #0-9.*]*[a-zA-Z%]")


def _unescaped(text: str) -> str:
    """Escapes that can spell any character are a way of encoding."""
    if re.search(r"\\(x|[0-7]{2}|[uUc])", text):
        return marks.DECODED + marks.taints(text)
    return re.sub(r"\\.", lambda found: _ESCAPES.get(found[0], marks.UNKNOWN), text)


def _echo(call: Invocation) -> Iterator[Effect]:
    words, options = list(call.operands), ""
    while words and len(options) < 20 and re.fullmatch("-[neE]+", words[0]):
        options += words.pop(0)
    text = " ".join(words)
    # zsh and dash read escapes even without `-e`, so with a backslash the two readings differ.
    if "\\" in text:
        text = _unescaped(text) if "e" in options else text + marks.UNKNOWN
    yield Prints(text if "n" in options else text + "\n")


def _printf(call: Invocation) -> Iterator[Effect]:
    template, *values = [word for word in call.operands[:1] if word != "--"] + list(call.operands[1:]) or [""]
    slots = [slot for slot in _PLACEHOLDER.findall(template) if slot != "%%"]
    rounds = -(-len(values) // len(slots)) if slots and values else 1
    if any(slot not in ("%s", "%d") for slot in slots) or rounds * len(template) > 100_000:
        yield Prints(marks.derived(_unescaped(template), *values))
        return
    rest = iter(values)
    yield Prints(
        _PLACEHOLDER.sub(
            lambda slot: "%" if slot[0] == "%%" else next(rest, ""), _unescaped(template) * rounds
        )
    )


def _defines(call: Invocation) -> Iterator[Effect]:
    if any("=" in word for word in call.operands) or call.has("-p -f"):
        yield Unknown(f"`{call.path[0]}`, which changes what a name runs")


PROGRAMS = (
    Program(
        ": true false test [ wait type ulimit umask disown fg bg dirs times caller unalias compgen help "
        "setopt unsetopt history deactivate",
        flags_end_at=-1,
        does=Prints(marks.UNKNOWN),
    ),
    Program("alias hash enable", any_flag=True, refine=_defines),
    Program("jobs", Prints(marks.OWN_PROCESS), switches="-p -l -r -s"),
    Program("pwd", Prints(CURRENT_FOLDER + "\n"), any_flag=True),
    Program("echo print", flags_end_at=-1, refine=_echo, examples={"echo -n a b": [Prints("a b")]}),
    Program("printf", flags_end_at=-1, refine=_printf, examples={r"printf '%s\n' a b": [Prints("a\nb\n")]}),
)
