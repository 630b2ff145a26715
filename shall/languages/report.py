"""Collects the effects of one piece of code, with the folder and the variables that it gives itself."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from typing import Any

from shall.effects import (
    CURRENT_FOLDER,
    Deed,
    Effect,
    Language,
    Link,
    Run,
    RunCode,
    Unknown,
    intent,
    marks,
)
from shall.effects.paths import from_home
from shall.languages.contents import Contents, OpenFile
from shall.languages.values import Value, joined_path

MAX_CHARACTERS = 300_000
_MAX_STEPS = 150_000
_MAX_EFFECTS = 2_000
_MAX_FOLDERS = 6
_FOLDERS = {"HOME": "~", "USERPROFILE": "~", "PWD": CURRENT_FOLDER, "TMPDIR": "/tmp"}
_PATH_FIELDS = ("path", "source", "moved_to")


class Unreadable(Exception):
    """The rest of the code cannot be followed. The message is a noun phrase, as for `Unknown`."""


class Report:
    def __init__(self, language: Language, arguments: Sequence[str], stdin: str | None, script: str) -> None:
        self.language = language
        self.arguments = arguments
        self.stdin = marks.UNKNOWN if stdin is None else stdin
        self.script = script or marks.UNKNOWN
        self.contents = Contents()
        # Where the code may be now. `CURRENT_FOLDER` is where it started.
        self.folders: tuple[str, ...] = (CURRENT_FOLDER,)
        self.visited: tuple[str, ...] = self.folders
        # The environment variables that the code has set.
        self.variables: dict[str, str] = {}
        # What becomes of a file that was opened for writing is known only at the end.
        self._entries: dict[Effect | tuple[OpenFile, str], None] = {}
        self._distinct = 0
        self._doubts: list[list[Callable[[], None]]] = []
        self._steps = _MAX_STEPS
        # How often a collection, the folder or a variable has changed.
        self.changes = 0

    def of(self, read: Callable[[str, "Report"], None], text: str) -> list[Effect]:
        try:
            if len(text) > MAX_CHARACTERS:
                raise Unreadable("code that is too long to read")
            read(text.removeprefix("\ufeff"), self)
        except Unreadable as error:
            self.unknown(str(error))
        except RecursionError:
            self.unknown("code that is nested too deeply")
        return self.effects

    @property
    def effects(self) -> list[Effect]:
        settled = (
            entry[0].effect(entry[1]) if isinstance(entry, tuple) else entry for entry in self._entries
        )
        return list(dict.fromkeys(settled))

    def spend(self, steps: int = 1) -> None:
        self._steps -= steps
        if self._steps < 0 or self._distinct > _MAX_EFFECTS:
            raise Unreadable("code that takes too many steps to follow")

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """Around code that may not run, or may stop halfway."""
        self._doubts.append([])
        yield
        for weaken in reversed(self._doubts.pop()):
            weaken()

    def if_in_doubt(self, weaken: Callable[[], None]) -> None:
        """A change holds for the rest of its branch. Then `weaken` allows for its not having happened."""
        self.changes += 1
        if self._doubts:
            self._doubts[-1].append(weaken)

    def forget(self, value: Value, *added: Value) -> None:
        """A collection has changed in a way that is not followed."""
        self.changes += any(each.is_collection for each in (value, *value.shares))
        value.forget_contents(*added)

    def enter(self, path: str) -> None:
        before = self.folders
        self.folders = _few([_inside(folder, path) for folder in before])
        self.visited = _few([*self.visited, *self.folders])
        self.if_in_doubt(lambda: setattr(self, "folders", _few([*before, *self.folders])))

    @property
    def folder(self) -> str:
        return self.folders[0] if len(self.folders) == 1 else marks.UNKNOWN

    def set_variable(self, name: str, value: str) -> None:
        name = name if marks.is_known(name) else marks.UNKNOWN
        self.variables[name] = value
        # The text stays, since it may name a live system.
        self.if_in_doubt(lambda: self.variables.update({name: marks.UNKNOWN + value}))

    def variable(self, name: str) -> str:
        if name in _FOLDERS and marks.UNKNOWN in self.variables:
            return marks.UNKNOWN
        return self.variables[name] if name in self.variables else environment_variable(name)

    def add(self, effect: Effect) -> None:
        if isinstance(effect, Deed):
            self._record(effect)
            return
        for place in self._places(getattr(effect, "path", "")):
            placed: Any = effect
            for field in fields(effect):
                if isinstance(text := getattr(effect, field.name), str) and text:
                    text = place(text) if field.name in _PATH_FIELDS else text
                    # A link's target is read from the link's folder, where `.` is another place.
                    here = marks.UNKNOWN if isinstance(effect, Link) and field.name == "target" else "."
                    placed = replace(placed, **{field.name: text.replace(CURRENT_FOLDER, here)})
            self._record(placed)

    def _places(self, path: str) -> Iterator[Callable[[str], str]]:
        yield from (partial(_inside, folder) for folder in self.folders)
        # The code may have taken the home folder's path before it changed the variable, or after.
        if "HOME" in self.variables and path.startswith("~"):
            yield lambda text: from_home(text, self.variables["HOME"])

    def _record(self, effect: Effect) -> None:
        self._distinct += effect not in self._entries
        self._entries[effect] = None

    def key_of(self, path: str) -> str:
        return posixpath.normpath(_inside(self.folders[0], path).replace(CURRENT_FOLDER, "."))

    def truncates(self, file: OpenFile, path: str) -> None:
        self.contents.truncate(file)
        self.spend(10)
        for place in self._places(path):
            self._entries[file, place(path).replace(CURRENT_FOLDER, ".")] = None

    def unknown(self, what: str) -> None:
        self._record(Unknown(marks.shown(what[:100])))

    def prints(self, text: str) -> None:
        if marks.SECRET in text or marks.ENVIRONMENT in text:
            self._record(Deed.REVEAL_SECRET)

    def shell(
        self, text: str, folder: str = "", stdin: str | None = None, variables: Mapping[str, str] = {}
    ) -> None:
        if CURRENT_FOLDER in text and re.search(r"\b(cd|pushd)\b", text):
            text = text.replace(CURRENT_FOLDER, marks.UNKNOWN)
        if folder or stdin is not None or variables or self.variables or self.folders != (CURRENT_FOLDER,):
            self.run(("sh", "-c", text), folder, stdin, variables)
        else:
            self.add(RunCode("shell", text))

    def run(
        self,
        words: Sequence[str],
        folder: str = "",
        stdin: str | None = None,
        variables: Mapping[str, str] = {},
    ) -> None:
        settings = []
        for name, value in {**self.variables, **variables}.items():
            if re.fullmatch(r"[A-Za-z_]\w*", name):
                settings.append(f"{name}={value}")
            else:
                self.unknown("a command whose variables are not known")
        for start in self.folders if words else ():
            where = _inside(start, folder) if folder else start
            stays = where.rstrip("/.") == CURRENT_FOLDER and ".." not in where
            moves = () if stays else ("env", "-C", where.replace(CURRENT_FOLDER, "."))
            here = "." if stays else marks.UNKNOWN
            rest = (word.replace(CURRENT_FOLDER, here) for word in (*settings, *words))
            self._record(Run((*moves, *rest), stdin=stdin and stdin.replace(CURRENT_FOLDER, here)))

    def evaluates(self, text: str) -> None:
        """`eval` and its kin, or a part of the code that the shell fills in."""
        fetched = [mark for mark in (marks.DOWNLOADED, marks.DECODED) if mark in text]
        if fetched or marks.is_known(text):
            self.add(RunCode(self.language, fetched[0] if fetched else text))
        if not fetched and (not marks.is_known(text) or self.variables or self.folders != (CURRENT_FOLDER,)):
            self.unknown("code that is put together as it runs")


def _inside(folder: str, path: str) -> str:
    if folder == CURRENT_FOLDER or marks.is_opaque(path[:1]):
        return path
    return joined_path([folder, path]).text


def _few(folders: Sequence[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(folders))
    return distinct if len(distinct) <= _MAX_FOLDERS else (marks.UNKNOWN,)


def environment_variable(name: str) -> str:
    """A name that is not known may be any secret's."""
    if marks.is_opaque(name[-1:]):
        return marks.ENVIRONMENT
    return marks.SECRET if intent.names_a_secret(name[-200:]) else _FOLDERS.get(name, marks.UNKNOWN)
