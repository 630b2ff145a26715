"""How one of the user's rules matches a command: an allow narrowly, and any other widely."""

import fnmatch
import itertools
import math
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from shall.effects import marks
from shall.effects.steps import Command
from shall.policy.kinds import Level

ANY_WORDS = "..."
Words = tuple[str, ...]

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_CLUSTER = re.compile(r"-[A-Za-z]{2,5}")


@dataclass(frozen=True)
class Rule:
    # Each is a glob. A last `...` stands for any further words.
    words: Words
    level: Level
    message: str = ""
    # When it stops counting, in seconds since the epoch.
    ends: float = math.inf
    # The rest serves only a rule that tightens. What else its words may mean, aliases included.
    readings: tuple[Words, ...] = ()
    # Whether its program reads `-ab` as `-a -b`.
    clusters: bool = False
    # For a rule that is written as a chain or a pipeline: a rule for each part, all of which must match.
    chain: tuple["Rule", ...] = ()

    def allows(self, command: Command) -> bool:
        """Word for word, and a wildcard matches nothing unknown, nor `..`."""
        open_ended = self.words[-1] == ANY_WORDS
        globs, words = self.words[:-1] if open_ended else self.words, command.words
        if self.level is not Level.ALLOW or len(words) < len(globs):
            return False
        return (open_ended or len(words) == len(globs)) and all(
            fnmatch.fnmatchcase(word, glob)
            and marks.is_known(word)
            and (".." in glob or ".." not in word.split("/"))
            for word, glob in zip(words, globs, strict=False)
        )

    def stops(self, command: Command) -> bool:
        """The program's folder does not matter, nor the place or spelling of a flag."""
        if self.level is Level.ALLOW or not command.words:
            return False
        return any(self._reaches(globs, command) for globs in (self.words, *self.readings))

    def stops_chain(self, commands: Sequence[Command]) -> bool:
        return bool(self.chain) and all(any(map(part.stops, commands)) for part in self.chain)

    def _reaches(self, globs: Words, command: Command) -> bool:
        while len(globs) > 1 and _ASSIGNMENT.match(globs[0]) and fnmatch.filter(command.variables, globs[0]):
            globs = globs[1:]
        program = posixpath.basename(command.words[0])
        if not (fnmatch.fnmatchcase(program, globs[0]) or fnmatch.fnmatchcase(command.words[0], globs[0])):
            return False
        globs, words, subcommands = globs[1:], command.words[1:], command.name[1:]
        if _fits(globs, words):
            return True
        spread = tuple(self._spread(words))
        if not all(fnmatch.filter((*words, *spread), glob) for glob in globs if _is_flag(glob)):
            return False
        # What stands before a subcommand that we know is a flag or its value.
        if subcommands and subcommands[-1] in words:
            words = (*subcommands, *words[words.index(subcommands[-1]) + 1 :])
        return _operands_fit(globs, words) or _operands_fit(
            *_without_pairs(globs, self._spread(words), spread)
        )

    def _spread(self, words: Words) -> Iterator[str]:
        """With `--a=b` as two words, and `-ab` as two flags."""
        for word in words:
            if _is_flag(word) and "=" in word:
                yield from word.split("=", 1)
            elif self.clusters and _CLUSTER.fullmatch(word):
                yield from (f"-{letter}" for letter in word[1:])
            else:
                yield word


def _is_flag(word: str) -> bool:
    return word.startswith("-")


def _without_pairs(globs: Words, words: Iterator[str], whole: Words) -> tuple[Words, Words]:
    """Both without each flag and value, such as `-n prod`, that the rule and the whole command share."""
    kept_globs, kept = list(globs), list(words)
    for flag, value in itertools.pairwise(globs):
        is_pair = _is_flag(flag) and not _is_flag(value) and value != ANY_WORDS
        if is_pair and _place_of(flag, value, whole) is not None:
            if (place := _place_of(flag, value, kept)) is not None:
                del kept[place : place + 2]
            del kept_globs[kept_globs.index(value, kept_globs.index(flag))]
    return tuple(kept_globs), tuple(kept)


def _place_of(flag: str, value: str, words: Sequence[str]) -> int | None:
    pairs = enumerate(itertools.pairwise(words))
    return next(
        (n for n, (a, b) in pairs if fnmatch.fnmatchcase(a, flag) and fnmatch.fnmatchcase(b, value)), None
    )


def _operands_fit(globs: Words, words: Words) -> bool:
    operands = [(word, before) for before, word in itertools.pairwise(("", *words)) if not _is_flag(word)]
    may_be_values = {n for n, (_, before) in enumerate(operands) if _is_flag(before) and "=" not in before}
    return _fits(
        [glob for glob in globs if not _is_flag(glob)], [word for word, _ in operands], may_be_values
    )


def _fits(globs: Sequence[str], words: Sequence[str], skippable: set[int] | None = None) -> bool:
    """`...` stands for any words, wherever it is. A skippable word may come before any glob's match."""
    reached = {0}
    for glob in globs:
        if glob == ANY_WORDS:
            reached = set(range(min(reached), len(words) + 1))
            continue
        for n in sorted(skippable or ()):
            if n in reached:
                reached.add(n + 1)
        reached = {n + 1 for n in reached if n < len(words) and fnmatch.fnmatchcase(words[n], glob)}
        if not reached:
            return False
    return len(words) in reached
