"""What the command has put in files so far, and which folders it has made or may have removed."""

import posixpath

from shall.analysis.scene import Scene
from shall.effects import NEW_FOLDER, marks
from shall.effects.paths import UNCERTAIN, folders_above, is_within

_MAX_TEXT = 16 * 1024
_MAX_REMOVED = 64


class FileContents:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._texts: dict[str, str] = {}
        # The files that were run with the text that they have now.
        self._followed: set[str] = set()
        # The paths under which any folder may be gone, and the folders that were made since.
        self._removed: list[str] = []
        self._made: dict[str, None] = {}
        self._touched: set[str] = set()
        self._built = False

    def note(self, path: str, content: str, *, append: bool = False) -> None:
        if content == NEW_FOLDER:
            self._made[path] = None
            return
        if content or marks.is_known(path):
            self._touched.add(path)
        self._built &= not marks.taints(content)
        if (append and not content) or (path.startswith("/dev/") and not path.startswith("/dev/fd/")):
            return
        if append:
            before = self.written(path) or ""
            content = before + content if len(before) < _MAX_TEXT else marks.derived(before, content)
        elif (before := self._texts.get(path, "")) and before != content and self._awaits_a_run(path):
            # This write may be in a branch that is not taken, and then the earlier text stays.
            content = marks.derived(before, content)
        self._followed.discard(path)
        self._texts[path] = content

    def _awaits_a_run(self, path: str) -> bool:
        return path not in self._followed and not path.startswith("/dev/")

    def new_pipe(self, content: str) -> str:
        """The file name that a process substitution stands for."""
        path = f"/dev/fd/{len(self._texts) + 63}"
        self._texts[path] = content
        return path

    def written(self, path: str) -> str | None:
        """What the command itself has put in `path`, or None if it has not touched it."""
        if path in self._texts:
            return self._texts[path]
        for folder in folders_above(path) if self._texts else ():
            # A file that was there before did not come out of the download.
            if (taints := marks.taints(self._texts.get(folder, ""))) and not self._scene.facts.kind_of(path):
                return taints
        return None

    def text_in(self, path: str) -> str | None:
        """As `written`, but a download is one in the next call too."""
        text = self.written(path)
        return marks.DOWNLOADED if text is None and self._scene.facts.was_downloaded(path) else text

    def note_build(self) -> None:
        self._built = True

    def may_be_built(self, path: str) -> bool:
        """After a build, a new binary in the project is its own, whatever was unpacked there before."""
        inside = self._scene.project is not None and is_within(path, self._scene.project)
        is_new = path not in self._texts and not self._scene.facts.kind_of(path)
        return self._built and inside and is_new and "." not in posixpath.basename(path)

    def note_run(self, path: str) -> None:
        self._followed.add(path)

    def downloads(self) -> list[str]:
        return [path for path, content in self._texts.items() if marks.DOWNLOADED in content]

    def taints_of(self, path: str) -> str:
        """Where the content of `path` came from."""
        return marks.SECRET if self._scene.is_secret(path) else marks.taints(self.text_in(path) or "")

    def note_removal(self, path: str) -> None:
        """`path` may be a pattern. What it names may be gone, with all that is below."""
        uncertain = UNCERTAIN.search(path.replace(marks.TOKEN, "0"))
        top = path[: uncertain.start()].rpartition("/")[0] + "/" if uncertain else path
        if top not in self._removed:
            self._removed = [*self._removed, top] if len(self._removed) < _MAX_REMOVED else ["/"]
        self._made = {made: None for made in list(self._made)[-_MAX_REMOVED:] if not _covers(top, made)}

    def is_file(self, path: str) -> bool:
        """Whether something other than a folder may be there."""
        facts = self._scene.facts
        kind = facts.kind_of(path)
        return kind == "file" or (kind is None and (path in self._touched or facts.link_at(path) is not None))

    def exists(self, path: str) -> bool:
        return self._scene.facts.kind_of(path) is not None and not self._may_be_gone(path)

    def is_folder(self, path: str, made: frozenset[str]) -> bool:
        """Whether it certainly is one now. `made` are those that every way to this point has made."""
        scene = self._scene
        if path in ("/", scene.project, scene.variables["HOME"], *self.temp_folders()):
            return True
        # The name that `mktemp` makes up is known only where it has run.
        if path in self._made and (path in made or marks.TOKEN in path):
            return True
        return marks.is_known(path) and scene.facts.kind_of(path) == "folder" and not self._may_be_gone(path)

    def temp_folders(self) -> list[str]:
        folders = ("/tmp", self._scene.variables.get("TMPDIR", "/tmp"))
        return [self._scene.facts.real_path(folder) for folder in folders if folder.startswith("/")]

    def _may_be_gone(self, path: str) -> bool:
        return any(_covers(top, path) for top in self._removed)


def _covers(top: str, path: str) -> bool:
    """A `top` that ends in a slash stands for what is below it."""
    return path.startswith(top) if top.endswith("/") else is_within(path, top)
