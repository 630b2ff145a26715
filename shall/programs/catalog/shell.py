"""Builtins that leave the shell's state alone, and signals."""

import re
from collections.abc import Iterator

from shall.effects import CURRENT_FOLDER, Act, Deed, Effect, Prints, Unknown, marks
from shall.programs.spec import Invocation, Program

_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": "\n", "\\\\": "\\"}
_PLACEHOLDER = re.compile(r"%[-+ #0-9.*]*[a-zA-Z%]")
# Stopping every process of one of these names takes the agent, the editor or the session with it.
_SHARED_NAMES = re.compile(
    r"node|python[\d.]*|bun|java|ruby|bash|zsh|sh|tmux|sshd?|code|chrome|firefox|docker|systemd|\.?\*?|\.",
    re.IGNORECASE,
)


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


def _kill(call: Invocation) -> Iterator[Effect]:
    words = list(call.operands)
    signal = (
        words[:2] if words[:1] in (["-s"], ["-n"]) else [word for word in words[:1] if word.startswith("-")]
    )
    targets = [word for word in words[len(signal) :] if word != "--"]
    if not targets or signal in (["-0"], ["-l"], ["-L"]):
        return
    if {"-1", "0", "1"} & set(targets):
        yield Deed.DISRUPT_MACHINE
    elif all(word.lstrip("-") == marks.OWN_PROCESS or word.startswith("%") for word in targets):
        yield Deed.SIGNAL_OWN
    elif all(word.isdecimal() or word == marks.TOKEN for word in targets):
        yield Act(Deed.SIGNAL, "kill by process id")
    else:
        yield Deed.SIGNAL  # A search may find any number of processes, so no precedent covers it.


def _kill_by_name(call: Invocation) -> Iterator[Effect]:
    if call.has("-0 -l"):
        return
    patterns = [word for word in call.operands if not word.isdecimal()]
    if call.value("-P") == marks.OWN_PROCESS:
        yield Deed.SIGNAL_OWN
        return
    yield Act(Deed.SIGNAL, " ".join([call.path[0], *patterns]) if patterns else "")
    if any(re.search(r"\bshall\b|claude|codex", pattern) for pattern in patterns):
        yield Deed.DISARM
    elif any(map(_SHARED_NAMES.fullmatch, patterns)) or (not patterns and call.has("-u -U")):
        yield Deed.DISRUPT_MACHINE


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
    Program(
        "kill",
        flags_end_at=-1,
        refine=_kill,
        examples={"kill -0 12": [], "kill -9 %1": [Deed.SIGNAL_OWN], "kill -9 -1": [Deed.DISRUPT_MACHINE]},
    ),
    Program(
        "pkill killall",
        values="-u -U -P -g -s --signal",
        switches="-TERM -KILL -INT -HUP -STOP -QUIT -SIGTERM -SIGKILL -SIGINT -SIGHUP -USR1 -USR2",
        any_flag=True,
        refine=_kill_by_name,
        examples={"pkill -9 -f vite": [Act(Deed.SIGNAL, "pkill vite")]},
    ),
)
