"""The steps found so far, and what the command has done to files by then."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Literal

from shall.analysis.files.contents import FileContents
from shall.analysis.files.places import Places
from shall.analysis.scene import Scene
from shall.bash import BASH, Refused, Syntax
from shall.effects import (
    AddWorktree,
    ChangeMode,
    Delete,
    Effect,
    Git,
    Language,
    Link,
    Mirror,
    Push,
    Read,
    Stage,
    Write,
    marks,
)
from shall.effects.paths import MAX_PATH, ON_ANOTHER_HOST, absolute
from shall.effects.steps import Command, Context, Launch, Notice, Ran, Step

_SCRIPT_STEPS = 30_000
OnPath = Read | Write | Delete | ChangeMode | Mirror | Stage | AddWorktree | Launch


class Trace:
    def __init__(self, scene: Scene, budget: int, guess: Syntax = BASH) -> None:
        self.scene = scene
        self.steps: list[Step] = []
        self.places = Places(scene)
        self.contents = FileContents(scene)
        # How text is read whose shell is not known, and whether another guess could give other steps.
        self.guess = guess
        self.guess_matters = False
        # Whether text from a heredoc may have been run as code, so that none may be elided for the model.
        self.ran_text = False
        # Nested code, with its language, whose comments the model should not see.
        self.nested: dict[str, Language] = {}
        self.branch: dict[str, str] = {}
        # The shell options that were switched on anywhere so far.
        self.options: set[str] = set()
        # Whether the latest search for files goes into `.git`.
        self.searches_git = False
        # Whose environment has been listed so far.
        self.listed_variables: set[Literal["own", "other"]] = set()
        # Once that is a finding, printing what was read needs no second one.
        self.read_secret_file = False
        self._inside = False
        # The steps left for the command itself, and for the stored scripts that it runs.
        self._budgets = [budget, _SCRIPT_STEPS]

    def spend(self, cost: int = 1) -> None:
        self._budgets[self._inside] -= cost
        if self._budgets[self._inside] < 0:
            raise Refused("it takes too many steps to follow")

    @contextmanager
    def looking_inside(self) -> Iterator[None]:
        """A stored script has a budget of its own, and what cannot be followed in it stops nothing."""
        outer, self._inside = self._inside, True
        try:
            with suppress(Refused):
                yield
        finally:
            self._inside = outer

    def add(
        self,
        effect: Effect | Ran | Launch | Notice,
        command: Command,
        context: Context,
        folders: tuple[str, ...],
    ) -> list[str]:
        """Record `effect` for each folder that may be current. Returns the paths that it names."""
        paths = []
        self.spend(len(folders))
        for folder in folders:
            step = Step(effect, command, context, folder)
            match effect:
                case Mirror(path) if ON_ANOTHER_HOST.match(path):
                    pass
                case Git(_, named):
                    step.effect = replace(
                        effect, paths=tuple(self.resolve(path, folder, context) for path in named)
                    )
                case Push(_, ""):
                    step.effect = replace(
                        effect, branch=self.branch.get(folder) or self._branch_of(folder, context)
                    )
                case Link(path, target):
                    link = self.resolve(path, folder, context, follow=False)
                    self.places.note_link(
                        link, target, taken=self.contents.is_folder(link, frozenset([link]))
                    )
                    continue
                case _ if isinstance(effect, OnPath):
                    paths += self._add_on_path(effect, step)
                    continue
            self.steps.append(step)
        return paths

    def _add_on_path(self, effect: OnPath, step: Step) -> list[str]:
        written, folder, context = effect.path, step.folder, step.context
        if isinstance(effect, Write) and effect.source:
            effect = replace(effect, source=self.resolve(effect.source, folder, context))
        if isinstance(effect, Delete) and effect.moved_to:
            effect = replace(effect, moved_to=self.resolve(effect.moved_to, folder, context))
        # Removing a symlink leaves its target alone.
        follow = not isinstance(effect, Delete) or written.endswith(("/", "/."))
        paths = self.places.of(written, folder, context, follow=follow)
        alias = absolute(written, folder)
        for path in paths:
            further = () if context.remote else self._also_reached(effect, path, written, follow)
            self.steps += [Step(replace(effect, path=p), step.command, context, folder) for p in further]
            self.steps.append(Step(replace(effect, path=path), step.command, context, folder, alias))
            if isinstance(effect, Mirror) or (isinstance(effect, Delete) and effect.recursive):
                self.contents.note_removal(path + "/*" * isinstance(effect, Mirror))
        return paths

    def _also_reached(self, effect: OnPath, path: str, written: str, follow: bool) -> Iterator[str]:
        if isinstance(effect, Write | Delete | ChangeMode | Read) and not effect.path.startswith("/dev/"):
            loses = isinstance(effect, Delete) or (isinstance(effect, Write) and effect.how == "replace")
            yield from self.places.beyond_links(path, written, follow=follow, searched=loses)
        folder, name = posixpath.split(path)
        is_copy = isinstance(effect, Write) and effect.source
        if "dotglob" in self.options and name.startswith(("*", "?")) and marks.is_known(path) and not is_copy:
            yield from self.scene.facts.matches(f"{folder}/.{name.removeprefix('?')}")
        if "extendedglob" in self.options and (wider := _as_plain_glob(path)) != path:
            yield wider

    def _branch_of(self, folder: str, context: Context) -> str:
        known = marks.is_known(folder) and not context.remote
        return (self.scene.facts.branch(folder) if known else None) or ""

    def resolve(self, path: str, folder: str, context: Context, *, follow: bool = True) -> str:
        return self.places.of(path, folder, context, follow=follow)[0]


def _as_plain_glob(path: str) -> str:
    """A glob that matches all that zsh's `^a`, `a#` and `*~a` do."""
    path = re.sub(r"^(.*?[*?\]][^~]*)~.*", r"\1", path[:MAX_PATH])
    return "/".join(
        ("." * name.startswith(".") + "*") if re.search("[#^]", name) else name for name in path.split("/")
    )


def interleaved(steps: Sequence[Step], others: Sequence[Step]) -> list[Step]:
    """The steps of two readings of one text. What both have stands once, and each keeps its order."""
    positions: dict[Hashable, list[int]] = defaultdict(list)
    for position in reversed(range(len(steps))):
        positions[_essence(steps[position])].append(position)
    merged: list[Step] = []
    waiting: list[Step] = []
    done = 0
    for step in others:
        if not (shared := positions.get(_essence(step))):
            waiting.append(step)
        elif (position := shared.pop()) >= done:
            merged += [*steps[done:position], *waiting, steps[position]]
            waiting, done = [], position + 1
    return [*merged, *steps[done:], *waiting]


def _essence(step: Step) -> Hashable:
    command = step.command
    how = () if isinstance(step.effect, OnPath) else (command.words, command.input, command.fed)
    return step.effect, step.folder, step.alias, step.context, command.part, command.variables, how
