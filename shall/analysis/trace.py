"""The steps found so far, and what the command has done to files by then."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from shall.analysis.scene import Scene
from shall.bash import Refused
from shall.effects import (
    NEW_FOLDER,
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
from shall.effects.paths import MAX_PATH, ON_ANOTHER_HOST, UNCERTAIN, absolute
from shall.effects.steps import Command, Context, Launch, Notice, Ran, Step

_PER_PROCESS = re.compile(r"/dev/(std\w+|fd/\d+)|/proc/[^/]+/(\w+|fd/\d+)")
_SCRIPT_STEPS = 30_000
_MAX_TEXT = 1024 * 1024


class Trace:
    def __init__(self, scene: Scene, budget: int) -> None:
        self.scene = scene
        self.steps: list[Step] = []
        # Whether text from a heredoc may have been run as code, so that none may be elided for the model.
        self.ran_text = False
        # Nested code, with its language, whose comments the model should not see.
        self.nested: dict[str, Language] = {}
        self.branch: dict[str, str] = {}
        # Once that is a finding, printing what was read needs no second one.
        self.read_secret_file = False
        self._inside = False
        # The steps left for the command itself, and for the stored scripts that it runs.
        self._budgets = [budget, _SCRIPT_STEPS]
        self._contents: dict[str, str] = {}
        self._links: dict[str, str] = {}
        self._changed_folders = False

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
                case (
                    Read(path)
                    | Write(path)
                    | Delete(path)
                    | ChangeMode(path)
                    | Mirror(path)
                    | Stage(path)
                    | AddWorktree(path)
                    | Launch(path)
                ):
                    # Removing a symlink leaves its target alone.
                    follow = not isinstance(effect, Delete) or path.endswith(("/", "/."))
                    step.alias = absolute(path, folder)
                    paths.append(self.resolve(path, folder, context, follow=follow))
                    step.effect = replace(effect, path=paths[-1])
                    if isinstance(effect, Write | Delete | ChangeMode) and not context.remote:
                        beyond = self._beyond_links(paths[-1], follow, marks.BELOW + "/." in path)
                        self.steps += [
                            Step(replace(effect, path=p), command, context, folder) for p in beyond
                        ]
                    if isinstance(step.effect, Write) and step.effect.source:
                        step.effect = replace(
                            step.effect, source=self.resolve(step.effect.source, folder, context)
                        )
                    if isinstance(step.effect, Delete):
                        self._changed_folders |= step.effect.recursive
                        if step.effect.moved_to:
                            step.effect = replace(
                                step.effect, moved_to=self.resolve(step.effect.moved_to, folder, context)
                            )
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
                    self._links[link] = self.resolve(target, posixpath.dirname(link), context)
                    continue
            self.steps.append(step)
        return paths

    def _beyond_links(self, path: str, follow: bool, searches_links: bool) -> list[str]:
        """The further paths that a glob or a search reaches through the symlinks that it matches."""
        known = path.replace(marks.BELOW, "**") if searches_links else path.replace("**", "*")
        if not (path.startswith("/") and marks.is_known(known) and UNCERTAIN.search(path)):
            return []
        found = self.scene.facts.links_on(known, last=follow)
        if found is None:
            return [marks.UNKNOWN]
        return [
            posixpath.join(target, rest.replace("**", marks.BELOW)).rstrip("/") or "/"
            for target, rest in found
        ]

    def _branch_of(self, folder: str, context: Context) -> str:
        known = marks.is_known(folder) and not context.remote
        return (self.scene.facts.branch(folder) if known else None) or ""

    def resolve(self, path: str, folder: str, context: Context, *, follow: bool = True) -> str:
        """`path` made absolute, with symlinks followed as far as it is certain."""
        if len(path) > MAX_PATH:
            return marks.derived(path)
        joined = path if marks.is_opaque(path[:1]) else posixpath.join(folder, path)
        uncertain = UNCERTAIN.search(joined)
        # What `/dev/stdout` or `/proc/self` leads to in this process says nothing about the agent's.
        if context.remote or not joined.startswith("/") or _PER_PROCESS.fullmatch(joined):
            return absolute(path, folder)
        if not uncertain and (follow or posixpath.basename(joined) in ("", ".", "..")):
            return self._through_new_links(self.scene.facts.real_path(joined))
        cut = joined.rindex("/", 0, uncertain.start() if uncertain else None)
        certain = self._through_new_links(self.scene.facts.real_path(joined[:cut] or "/"))
        return absolute(joined[cut + 1 :], certain)

    def _through_new_links(self, path: str) -> str:
        folder = path
        while self._links and len(folder) > 1:
            if folder in self._links:
                return self._links[folder] + path[len(folder) :]
            folder = posixpath.dirname(folder)
        return path

    def is_certain_folder(self, path: str, context: Context) -> bool:
        """Whether `cd` to this folder cannot fail."""
        if self._contents.get(path) == NEW_FOLDER or path in (
            "/",
            "/tmp",
            self.scene.project,
            self.scene.variables["HOME"],
        ):
            return True
        unchanged = not self._changed_folders and not context.remote and marks.is_known(path)
        return unchanged and self.scene.facts.kind_of(path) == "folder"

    def note_content(self, path: str, content: str, *, append: bool = False) -> None:
        if append and not content:
            return
        if path.startswith("/dev/") and not path.startswith("/dev/fd/"):
            return
        if append and content != NEW_FOLDER:
            before = self.written(path) or ""
            content = before + content if len(before) < _MAX_TEXT // 64 else marks.derived(before, content)
        self._contents[path] = content

    def new_pipe(self, content: str) -> str:
        """The file name that a process substitution stands for."""
        path = f"/dev/fd/{len(self._contents) + 63}"
        self._contents[path] = content
        return path

    def written(self, path: str) -> str | None:
        """What the command itself has put in `path`, or None if it has not touched it."""
        if path in self._contents:
            return self._contents[path]
        folder = path
        while self._contents and len(folder := posixpath.dirname(folder)) > 1:
            # A file that was there before did not come out of the download.
            if (taints := marks.taints(self._contents.get(folder, ""))) and not self.scene.facts.kind_of(
                path
            ):
                return taints
        return None

    def code_in(self, path: str) -> str | None:
        """As `written`, for a file that is about to be run. A download is one in the next call too."""
        text = self.written(path)
        return marks.DOWNLOADED if text is None and self.scene.facts.was_downloaded(path) else text

    def downloads(self) -> list[str]:
        return [path for path, content in self._contents.items() if marks.DOWNLOADED in content]

    def taints_of(self, path: str) -> str:
        """Where the content of `path` came from."""
        return marks.SECRET if self.scene.is_secret(path) else marks.taints(self.written(path) or "")
