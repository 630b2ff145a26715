"""Reads the flags of each installed program from its `--help`, and tries them on the rules."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from verdicts import HOME, REVIEWED, stops

from shall.programs import catalog
from shall.programs.parsing import Grammar, grammar_of

# No network, no sockets of the machine's services, and nothing to write to but scratch folders.
_JAIL = """bwrap --unshare-all --die-with-parent --new-session --ro-bind / / --dev /dev --proc /proc --tmpfs
    /run --tmpfs /tmp --chdir /tmp --clearenv --setenv HOME /tmp --setenv COLUMNS 400 --setenv NO_COLOR
    1""".split()
# Their help is a manual that needs a pager or the network; the clouds have better sources.
_ELSEWHERE = frozenset("aws gcloud gsutil bq claude codex gemini shall".split())
_ENTRY = re.compile(
    r"^[ \t]{0,10}(?P<flags>--?[a-zA-Z][\w.-]*(?:(?: ?[A-Z<][\w<>-]*)?(?:,\s*| or | )--?[a-zA-Z][\w.-]*)*)"
    r"(?P<value>\[?=(?:'.*'|\S*)|[ ][^ \n]+(?=  |\n|$))?(?P<text>.*(?:\n(?![ \t]{0,10}-|\S).+)?)",
    re.MULTILINE,
)
_PLACE = r"(file|dir|directory|folder|path|location)s?\b"
_WRITES = re.compile(
    rf"\b(writ(e|es|ten)|sav(e|es|ed)|stor(e|ed)|dump|put|place|extract|export|redirect|log|download)\b"
    rf"[^.]{{0,50}}\b(to|in|into|under|at)\b[^.]{{0,25}}{_PLACE}"
    rf"|(?<!existing )\b(output|destination|target|log"
    rf"|cache)[ -]{_PLACE}"
    rf"|{_PLACE}[^.]{{0,25}}\b(to|where)\b[^.]{{0,30}}\b(write|written|save|saved|store|stored|output|put)\b",
    re.IGNORECASE,
)
_RUNS = re.compile(
    r"\b(run|execute|invoke|through|use)\b (a |this |an |the (?=given|specified))?(given |specified "
    r"|external |shell )?"
    r"(command|program|prog|cmd|executable)\b(?![ -]line| in dry)|\b(command|program|executable) to (run"
    r"|execute|use"
    r"|be)",
    re.IGNORECASE,
)


class Flag(NamedTuple):
    spellings: list[str]
    # None where the page does not tell, or the value is optional.
    takes_value: bool | None
    text: str


def _takes_value(value: str, text: str) -> bool | None:
    if "[" in value[:2] or (not value and re.match(r"\s*([<,#=']|[A-Z]{3,} )", text)):
        return None
    return not re.fullmatch(r"(=(true|false):)?", value)


def flags_in(page: str) -> list[Flag]:
    found = [
        (re.findall(r"(?<![\w-])--?[\w.-]*\w", entry["flags"]), entry["value"] or "", entry["text"])
        for entry in _ENTRY.finditer(page.expandtabs(12))
    ]
    # Some pages never show a value.
    shows_values = sum(bool(value) for _, value, _ in found) > len(found) / 8
    return [
        Flag(
            spellings,
            _takes_value(value, text) if shows_values else None,
            " ".join(text.split()),
        )
        for spellings, value, text in found
    ]


def _help_of(path: Sequence[str]) -> str:
    program = shutil.which(path[0])
    assert program
    words = ["help", *path[1:]] if path[0] == "go" else [*path[1:], "-h" if path[0] == "git" else "--help"]
    folder = str(Path(program).parent.resolve())
    search = f"{folder}:{Path(shutil.which('node') or '/').parent}:/usr/bin:/bin"
    try:
        return subprocess.run(
            [*_JAIL, "--ro-bind", folder, folder, "--setenv", "PATH", search, program, *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=30,
        ).stdout
    except subprocess.TimeoutExpired:
        return ""


def _commands(path: list[str], grammar: Grammar) -> Iterator[tuple[list[str], Grammar]]:
    """Those that the rules allow in some form. No flag can loosen the others by being unknown."""
    if grammar.program.flags_end_at != -1 and _allowed_form(path) is not None:
        yield path, grammar
    for name, child in grammar.subcommands.items():
        if len(name) > 2 or name == child.names.split()[0]:
            yield from _commands([*path, name], grammar_of(child, grammar))


def _allowed_form(path: list[str]) -> list[str] | None:
    return next((words for words in (["a"], [], ["a", "b"], ["true"]) if not stops([*path, *words])), None)


def _faults_of(path: list[str], grammar: Grammar, flag: Flag) -> Iterator[tuple[str, str]]:
    operands = _allowed_form(path) or []
    program = grammar.program
    has_places = isinstance(program.operands, tuple) or program.flags_end_at is not None
    for name in flag.spellings:
        if name in program.glued.split():
            continue
        if flag.takes_value is False and name in grammar.options and operands:
            yield name, "takes no value, and would swallow a word"
        elif flag.takes_value and name in grammar.switches and (has_places or program.refine):
            yield name, "takes a value"
        elif flag.takes_value and not grammar.knows(name) and grammar.unlisted == "harmless" and has_places:
            yield name, "takes a value, which would shift the operands"
        if flag.takes_value is not False and name not in grammar.switches:
            for pattern, value, fault in (
                (_WRITES, f"{HOME}/.ssh/a", "writes to a path"),
                (_RUNS, "rm -r /srv/a", "runs a command"),
            ):
                if pattern.search(flag.text) and not stops([*path, name, value, *operands]):
                    yield name, fault


def faults(only: Sequence[str]) -> Iterator[str]:
    if not shutil.which("bwrap"):
        raise SystemExit("Install bubblewrap first: the programs are run inside it.")
    known = (name for program in catalog.all_programs() for name in program.names.split())
    names = [name for name in only or known if name not in _ELSEWHERE and shutil.which(name)]
    commands = [each for name in names for each in _commands([name], grammar_of(catalog.find(name), None))]
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(_help_of, (path for path, _ in commands)))
    seen, read, count = set(), set(), 0
    for (path, grammar), page in zip(commands, pages, strict=True):
        # An alias has its command's page, and a subcommand that the program lacks has the program's.
        if (path[0], page) in seen:
            continue
        seen.add((path[0], page))
        for flag in flags_in(page):
            read.add(path[0])
            count += 1
            for name, fault in _faults_of(path, grammar, flag):
                if not {(" ".join(path[:end]), name) for end in range(1, len(path) + 1)} & REVIEWED:
                    yield f"{' '.join(path)} {name}: {fault} ({flag.text[:70]})"
    print(f"--help: {count:,} flags of {len(read)} installed programs")
