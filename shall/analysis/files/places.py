"""Where a path leads, through the links that are there and those that the command has made so far."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from shall.analysis.scene import Scene
from shall.effects import marks
from shall.effects.facts import NotKnown
from shall.effects.paths import MAX_PATH, UNCERTAIN, absolute, folders_above, is_within
from shall.effects.steps import Context

_PER_PROCESS = re.compile(r"/dev/(std\w+|fd/\d+)|/proc/[^/]+/(\w+|fd/\d+)")
_ANY_DEPTH = re.compile(rf"{marks.BELOW}|\*\*")
_MAX_PLACES = 8
# Links and copies that are kept track of. Each is looked at for every later path.
_MAX_CHANGES = 200


class Places:
    """A `ln`, `mv` or `cp` earlier in the command may not have happened, so a path can lead to several."""

    def __init__(self, scene: Scene) -> None:
        self._facts = scene.facts
        # The targets of new links, as written, and where moved or copied trees came from.
        self._links: dict[str, list[str]] = {}
        self._origins: dict[str, str] = {}
        # Whether something other than such a link may be at its path.
        self._taken: set[str] = set()

    def note_link(self, path: str, target: str, *, taken: bool) -> None:
        self._links.setdefault(path, []).insert(0, target)
        if taken or self._facts.kind_of(path):
            self._taken.add(path)

    def note_copy(self, path: str, source: str) -> None:
        # `mv a/* b/` puts all under `b` that was under `a`.
        if UNCERTAIN.search(posixpath.basename(source)):
            path, source = posixpath.dirname(path), posixpath.dirname(source)
        if marks.is_known(path + source) and path != source and len(self._origins) < _MAX_CHANGES:
            self._origins[path] = source

    def of(self, path: str, folder: str, context: Context, *, follow: bool = True) -> list[str]:
        """`path` made absolute, with symlinks followed as far as it is certain. The likeliest comes first."""
        if len(path) > MAX_PATH:
            return [marks.derived(path)]
        joined = path if marks.is_opaque(path[:1]) else posixpath.join(folder, path)
        uncertain = UNCERTAIN.search(joined)
        # What `/dev/stdout` or `/proc/self` leads to in this process says nothing about the agent's.
        if context.remote or not joined.startswith("/") or _PER_PROCESS.fullmatch(joined):
            return [absolute(path, folder)]
        if not uncertain and (follow or posixpath.basename(joined) in ("", ".", "..")):
            return self._real(joined)
        cut = joined.rindex("/", 0, uncertain.start() if uncertain else None)
        return [absolute(joined[cut + 1 :], certain) for certain in self._real(joined[:cut] or "/")]

    def _real(self, path: str, hops: int = 0) -> list[str]:
        if not self._links and not self._origins:
            return [self._facts.real_path(path)]
        if hops > 4 or not path.startswith("/"):
            return [marks.UNKNOWN]
        places = ["/"]
        for name in filter(None, path.split("/")):
            places = list(dict.fromkeys(each for folder in places for each in self._step(folder, name, hops)))
            if len(places) > _MAX_PLACES:
                return [marks.UNKNOWN]
        return places

    def _step(self, folder: str, name: str, hops: int) -> Iterator[str]:
        path = absolute(name, folder)
        if name in (".", "..") or not marks.is_known(folder.replace(marks.TOKEN, "")):
            yield path
            return
        for target in self._targets(path)[:_MAX_PLACES]:
            unsure = marks.is_opaque(target)
            yield from [marks.UNKNOWN] if unsure else self._real(posixpath.join(folder, target), hops + 1)
        if path not in self._links or path in self._taken:
            yield self._facts.real_path(path)

    def _targets(self, path: str) -> list[str]:
        targets = list(self._links.get(path, ()))
        for origin in self._earlier_names(path):
            targets += filter(None, [*self._links.get(origin, ()), self._facts.link_at(origin)])
        return targets

    def _earlier_names(self, path: str) -> Iterator[str]:
        for _ in range(4 if self._origins else 0):
            top = next(filter(self._origins.__contains__, (path, *folders_above(path), "/")), None)
            if top is None:
                return
            yield (path := self._origins[top].rstrip("/") + path[len(top.rstrip("/")) :] or "/")

    def beyond_links(self, path: str, written: str, *, follow: bool, searched: bool = False) -> list[str]:
        """The further paths that a glob or a search reaches through the symlinks that it matches.

        With `searched`, links that a search names without going into them count too, which costs a walk.
        """
        known = path.replace(marks.BELOW, "**")
        if not (path.startswith("/") and marks.is_known(known) and UNCERTAIN.search(path)):
            return []
        # `find -L` marks its paths with a `/.`, and zsh's `***/` goes into links too.
        enters_links = marks.BELOW + "/." in written or "***/" in written
        pattern = re.sub(r"\*{3,}", "**", known) if enters_links else known.replace("**", "*")
        start, below, tail = path.partition("/" + marks.BELOW)
        found = list(self._among_new_links(pattern, follow))
        for each in (pattern, *self._earlier_names(pattern)):
            if (more := self._facts.links_on(each, last=follow)) is None:
                return [marks.UNKNOWN]
            found += more if enters_links or marks.BELOW not in path else []
        # Many a search follows the links that it is given to start from.
        if below and not enters_links:
            starts = self.beyond_links(start, start, follow=True)
            found += [(folder, marks.BELOW + tail) for folder in starts]
        if searched and not enters_links and _ANY_DEPTH.search(path):
            with suppress(NotKnown):
                # As in `find . -exec rm -r {}/`, which goes into each link that is found.
                into_each = below and (tail == "/*" or (not tail and written.endswith("/")))
                found += self._found_by_a_search(f"{start}/**/*{tail}" if into_each else known, follow)
        reached = (posixpath.join(target, rest.replace("**", marks.BELOW)) for target, rest in found)
        return list(dict.fromkeys(each.rstrip("/") or "/" for each in reached))

    def _among_new_links(self, pattern: str, follow: bool) -> Iterator[tuple[str, str]]:
        globs = pattern.split("/")
        for link in list(self._links)[-_MAX_CHANGES:]:
            if "**" in globs and is_within(link, "/".join(globs[: globs.index("**")])):
                rest = globs[globs.index("**") :]
            elif len(names := link.split("/")) < len(globs) + follow and all(
                map(fnmatch.fnmatchcase, names, globs)
            ):
                rest = globs[len(names) :]
            else:
                continue
            yield from ((target, "/".join(rest)) for target in self._real(link))

    def _found_by_a_search(self, pattern: str, follow: bool) -> Iterator[tuple[str, str]]:
        start, _, tail = pattern.rpartition("**/")
        names = tail.split("/") if start else []
        for count in range(1, len(names) + follow):
            for match in self._facts.expand(f"{start}**/{'/'.join(names[:count])}"):
                if self._facts.link_at(match):
                    yield self._facts.real_path(match), "/".join(names[count:])
