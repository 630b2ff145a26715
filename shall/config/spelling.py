"""Entries that are written in another tool's way, and what they were meant to say.

One that tightens takes effect as it was meant. One that loosens counts only as it stands.
"""

import itertools
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

Words = tuple[str, ...]

_MAX_ALTERNATIVES = 64
_WRAPPED = re.compile(r"(?:Bash|Shell|Read|Edit|run_shell_command)\((.+)\)", re.IGNORECASE | re.DOTALL)
_HOME = re.compile(r"(^|(?<==))(~|\$HOME|\$\{HOME\})(?=/|$)")
_VARIABLE = re.compile(r"\$([A-Z_][A-Z0-9_]*)|\$\{([A-Z_][A-Z0-9_]*)\}")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_ALTERNATIVES = re.compile(r"\{([\w.*/-]+(?:,[\w.*/-]+)+)\}|\(([\w.*/-]+(?:\|[\w.*/-]+)+)\)")
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_PART = re.compile(rf"(?:{_QUOTED}|{_ALTERNATIVES.pattern}|[^|&;'\"\\])+", re.DOTALL)
_REDIRECTION = re.compile(rf"({_QUOTED})|(?<!\S)[\d&]?(?:>>?|<)&?\s*[^\s|&;'\"]+", re.DOTALL)
# Their tasks have names such as `test:unit`, so `test:*` may well be meant as a glob.
_TASK_RUNNER = re.compile(
    r"(?:.*[ /])?(run|run-script|yarn|pnpm|bun|task|rake|rails|artisan|console|composer|heroku|gradlew?|mvnw?"
    r"|make|just|turbo|nx|mise)"
)


@dataclass(frozen=True)
class Meaning:
    """What a rule's `command` looks like."""

    # Each part of its chain, of which most have one, with the ways to read that part.
    parts: tuple[tuple[Words, ...], ...]
    # Why it does not do that as it stands. Empty if it does.
    fault: str = ""
    # Whether it may also be meant just as it stands.
    doubtful: bool = False

    @property
    def advice(self) -> str:
        """The right spelling of an allow rule."""
        bare = (tuple(itertools.dropwhile(_ASSIGNMENT.match, words)) for part in self.parts for words in part)
        rules = [f"`{written(words)}`" for words in dict.fromkeys(bare) if words and _can_allow(words)]
        if not rules:
            return "Spell those words out."
        return f"Write {rules[0]}." if len(rules) == 1 else f"Write one rule each for {', '.join(rules)}."


def meaning_of(command: str, home: str) -> Meaning:
    faults: dict[str, bool] = {}
    text = command.strip()
    if wrapped := _WRAPPED.fullmatch(text):
        text, faults["a rule is the command alone, with no tool's name around it"] = wrapped[1], False
    if len(words := _split(text)) == 1 and " " in words[0] and "/" not in words[0].partition(" ")[0]:
        text, faults["the quotes make all of it one word"] = words[0], False
    if text.startswith("^"):
        text = re.sub(
            r"\\s\+?|\\b", " ", text[1:-1] if text.endswith("$") else f"{text[1:].removesuffix('.*')} ..."
        )
        faults["a rule is made of globs, and is no regular expression"] = False
    if (bare := _REDIRECTION.sub(lambda found: found[1] or "", text)) != text:
        # Without it, a rule on `echo > file` would stop every `echo`.
        return Meaning((), "a rule sees a program's words, and no redirection")
    pieces = [words for part in _PART.finditer(bare) if (words := _split(part[0]))]
    if len(pieces) > 1:
        faults["a rule matches one program, and no chain or pipeline"] = False
    parts = tuple(tuple(_readings(words, home, faults)) for words in pieces)
    fault = min(faults, key=faults.__getitem__, default="")
    return Meaning(parts, fault, faults.get(fault, False))


def _readings(words: Words, home: str, faults: dict[str, bool]) -> Iterator[Words]:
    """Notes each fault, and whether it is doubtful."""
    *start, last = words
    if ending := re.fullmatch(r"(.*[^./])?(\.\.\.|…)", last) if last != "..." else None:
        start += [ending[1]] if ending[1] else []
        last, faults["`...` must be three dots, as a word of its own"] = "...", False
    elif last.endswith(":*"):
        fault = "`:*` matches only a word that goes on with a colon"
        faults[fault] = _TASK_RUNNER.fullmatch(" ".join(start)) is not None
        start, last = [*start, *filter(None, [last[:-2]])], "..."
    elif last in ("*", "**") and start:
        last, faults[f"`{last}` matches exactly one word"] = "...", True
    elif last.endswith(".*") and start and last[:-2].isalpha():
        start, last = [*start, last[:-2]], "..."
        faults["`.*` matches a dot, and the rest of that word"] = True
    elif last.endswith("*"):
        start, last, faults["`*` matches within one word"] = [*start, last], "...", True
    words = (*start, last)
    if "..." in start:
        faults["in an allow rule `...` can only stand last"] = False
    if _ASSIGNMENT.match(words[0]):
        faults["an allow rule starts with the program, and holds whatever its variables"] = False
    if (expanded := tuple(_HOME.sub(lambda _: home, word) for word in words)) != words:
        faults["the shell has replaced `~` and `$HOME` by the time a rule is matched"] = False
    if any(map(_VARIABLE.match, expanded)):
        faults["the shell has replaced each variable by the time a rule is matched"] = False
    if any(map(_ALTERNATIVES.search, words)):
        faults["a glob has no alternatives"] = False
    if words[0] != "...":
        yield from itertools.islice(itertools.product(*map(_alternatives, expanded)), _MAX_ALTERNATIVES)


def written(words: Words) -> str:
    """As a rule's `command`, with quotes only where they are needed."""
    return " ".join(word if re.fullmatch(r"[^\s'\"\\|&;<>]+", word) else shlex.quote(word) for word in words)


def meant_paths(glob: str, variables: Mapping[str, str]) -> list[str]:
    """For an entry of `secret_paths`: itself, and what else it may stand for."""
    meant = wrapped[1] if (wrapped := _WRAPPED.fullmatch(glob.strip())) else glob.strip()
    meant = _VARIABLE.sub(lambda found: variables.get(found[1] or found[2]) or found[0], meant)
    if meant.startswith("~") and not meant.startswith("~/"):
        meant = "~/" if meant == "~" else os.path.expanduser(meant)
    if meant.startswith("../") and "PWD" in variables:
        meant = os.path.normpath(os.path.join(variables["PWD"], meant))
    # What holds nothing but secrets is one itself, as `tar` and `grep -r` see it.
    paths = [
        path for each in _alternatives(meant) for path in (each, re.sub(r"(?<=\w)/(\*\*?|\.\.\.)$", "", each))
    ]
    # In .gitignore, a first `/` is the project, and `**` may be no folder at all.
    if "PWD" in variables and meant.startswith("/") and not os.path.exists("/" + meant.split("/")[1]):
        paths += [variables["PWD"] + path for path in paths]
    paths += [re.sub(r"(^|(?<=/))\*\*/", "", path) for path in paths]
    return list(dict.fromkeys([glob, *filter(None, paths)]))


def meant_branches(glob: str) -> list[str]:
    """For an entry of `protected_branches`: itself, and what else it may stand for."""
    meant = re.sub(r"^(\^|refs/heads/|(refs/remotes/)?(origin|upstream)/)|\$$", "", glob.strip())
    meant = re.sub(r"(?<=/)$|(\.\*|\.\+|\.\.\.|:\*)$", "*", meant)
    return list(dict.fromkeys([glob, *_alternatives(meant)]))


def meant_folder(folder: str) -> str:
    """For an entry of `trusted_folders`, which is no glob."""
    return re.sub(r"(/(\*+|\.\.\.))+/?$", "", _HOME.sub("~", folder.strip()))


def _can_allow(words: Words) -> bool:
    return "..." not in words[:-1] and not any(map(_VARIABLE.match, words))


def _alternatives(word: str) -> list[str]:
    found = _ALTERNATIVES.search(word)
    if found is None:
        return [word]
    ends = _alternatives(word[found.end() :])
    options = re.split("[,|]", found[1] or found[2])
    return [word[: found.start()] + option + end for option in options for end in ends][:_MAX_ALTERNATIVES]


def _split(text: str) -> Words:
    try:
        return tuple(shlex.split(text))
    except ValueError:
        return tuple(text.split())
