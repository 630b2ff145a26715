"""Programs that find and signal processes."""

import re
from collections.abc import Iterator

from shall.effects import Act, Deed, Effect, Prints, Processes, marks
from shall.programs.shapes import plain
from shall.programs.spec import Invocation, Program

# Stopping every process of one of these names takes the agent, the editor or the session with it.
_SHARED_NAMES = re.compile(
    r"node|python[\d.]*|bun|java|ruby|bash|zsh|sh|tmux|sshd?|code|chrome|firefox|docker|systemd|\.?\*?|\.",
    re.IGNORECASE,
)
_FOUND = Prints(marks.FOUND_PROCESSES + "\n")
_PORT = re.compile(r"(?i:[46]?(?:tcp|udp))?:(\d+(?:,\d+)*)")
_SIGNALS = "-TERM -KILL -INT -HUP -STOP -QUIT -SIGTERM -SIGKILL -SIGINT -SIGHUP -USR1 -USR2"
# The flags that only narrow a search, or say how to signal. Any other may widen it.
_NARROWING = re.compile(
    r"-\d+|-[fxnoqeuUPgstw]|--(full|exact|newest|oldest|signal|quiet|echo|wait)|-[A-Z0-9]{3,}"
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
        return
    others = [word for word in targets if word.lstrip("-") != marks.OWN_PROCESS and not word.startswith("%")]
    if not others:
        yield Deed.SIGNAL_OWN
        return
    if all(word.isdecimal() or word == marks.FOUND_PROCESSES for word in others):
        yield from (Processes("id", word) if word.isdecimal() else Processes("found") for word in others)
    # A search may find any number of processes, so no precedent covers it.
    by_id = all(word.isdecimal() for word in targets)
    yield Act(Deed.SIGNAL, f"kill {' '.join(targets)}") if by_id else Deed.SIGNAL


def _search(call: Invocation, *, prints: bool = False) -> list[Effect]:
    """At least the processes that it would find. Empty where that cannot be said."""
    if not all(_NARROWING.fullmatch(flag) for flag, _ in call.flags) or not marks.is_known(
        "".join(call.operands)
    ):
        return []
    if call.path[0] in ("killall", "pidof"):
        return [Processes("name", f"^{re.escape(name[:15])}$", prints) for name in call.operands]
    shape = "^(?:{})$" if call.has("-x --exact") else "{}"
    return [
        Processes("line" if call.has("-f --full") else "name", shape.format(each), prints)
        for each in call.operands
    ]


def _kill_by_name(call: Invocation) -> Iterator[Effect]:
    if call.has("-0 -l"):
        return
    patterns = [word for word in call.operands if not word.isdecimal()]
    if call.value("-P") == marks.OWN_PROCESS:
        yield Deed.SIGNAL_OWN
        return
    yield from (searches := _search(call))
    yield Act(Deed.SIGNAL, " ".join([call.path[0], *patterns]) if patterns and searches else "")
    if any(re.search(r"\bshall\b|claude|codex", pattern) for pattern in patterns):
        yield Deed.DISARM
    elif any(map(_SHARED_NAMES.fullmatch, patterns)) or (not patterns and call.has("-u -U")):
        yield Deed.DISRUPT_MACHINE


def _find(call: Invocation) -> list[Effect]:
    found = _search(call, prints=True)
    return [*found, _FOUND] if found else []


def _lsof(call: Invocation) -> Iterator[Effect]:
    addresses = [_PORT.fullmatch(address) for address in call.values("-i")]
    plain_flags = all(flag in ("-t", "-i", "-n", "-P", "-s", "-w") for flag, _ in call.flags)
    if call.has("-t") and addresses and all(addresses) and plain_flags and not call.operands:
        yield from (
            Processes("port", port, True) for found in addresses if found for port in found[1].split(",")
        )
        yield _FOUND


def _on_ports(call: Invocation) -> Iterator[Effect]:
    by_number = call.has("-n") or call.path[0] == "kill-port"
    shape = r"(\d+)" if by_number else r"(\d+)/(?:tcp|udp)" if call.path[0] == "fuser" else r":(\d+)"
    ports = [re.fullmatch(shape, word) for words in call.operands for word in words.split(",")]
    kills = call.path[0] != "fuser" or call.has("-k --kill")
    if ports and all(ports):
        yield from (Processes("port", found[1], not kills) for found in ports if found)
        yield from [] if kills else [_FOUND]
    yield from [Deed.SIGNAL] if kills else []


def reads_pidfile(call: Invocation) -> list[Effect]:
    if len(call.operands) == 1 and not call.flags and re.search(r"[./_-]pid$", call.operands[0]):
        return [Processes("pidfile", call.operands[0], True), _FOUND]
    return []


PROGRAMS = (
    Program(
        "kill",
        flags_end_at=-1,
        refine=_kill,
        examples={
            "kill -0 12": [],
            "kill -9 %1": [Deed.SIGNAL_OWN],
            "kill -9 -1": [Deed.DISRUPT_MACHINE],
            "kill 12": [Processes("id", "12"), Act(Deed.SIGNAL, "kill 12")],
        },
    ),
    plain(
        "pkill killall",
        values="-u -U -P -g -s --signal",
        switches=_SIGNALS,
        refine=_kill_by_name,
        examples={
            "pkill -9 -f vite": [Processes("line", "vite"), Act(Deed.SIGNAL, "pkill vite")],
            "pkill -v vite": [Act(Deed.SIGNAL, "")],
        },
    ),
    plain("pgrep pidof", values="-u -U -P -g -s", refine=_find),
    plain(
        "lsof",
        values="-i -s",
        refine=_lsof,
        examples={"lsof -ti:80": [Processes("port", "80", True), _FOUND]},
    ),
    plain("fuser kill-port fkill fkill-cli", values="-n", switches=_SIGNALS, refine=_on_ports),
)
