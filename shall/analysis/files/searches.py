"""How far a search for files goes: into linked folders, and into `.git`."""

import fnmatch
import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from shall.analysis.state import ShellState, text_of
from shall.analysis.trace import Trace
from shall.effects import ChangeMode, Delete, Effect, Prints, Run, Write, marks
from shall.programs.spec import Invocation

_FOLLOW_LINKS = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "ggrep"), "-R --dereference-recursive"),
    **dict.fromkeys(("chmod", "chown", "chgrp", "chflags"), "-L"),
    "rg": "-L --follow",
    "ag": "-f --follow",
    **dict.fromkeys(("tar", "gtar"), "-h --dereference"),
    "rsync": "-L --copy-links -k --copy-dirlinks --copy-unsafe-links",
}
_IN_GIT = ("index", "config", "HEAD", "packed-refs", "pack-0.pack", "pack-0.idx")
_NAMES_GIT = re.compile(r"\.git(?!\w)|(^|/|\^)\\?\.\*?$|\.\[\^?!?\.")
_PICKS_BY_ENDING = re.compile(r"(\.\*)?\\?\.(\w+|\\?\([\w|\\]+\))\$")
_SHOWS_HIDDEN = {
    **dict.fromkeys(("rg", "ag"), re.compile(r"--hidden|-\.|-\w*u\w*u\w*|--unrestricted")),
    **dict.fromkeys(("fd", "fdfind"), re.compile(r"--hidden|--unrestricted|-[a-zA-Z]*[Hu][a-zA-Z]*")),
}


def through_links(call: Invocation, effects: list[Effect]) -> Iterator[Effect]:
    """Marks the paths of a program that goes into linked folders, as those of `find -L` are."""
    follows, linked = call.has(_FOLLOW_LINKS.get(call.path[0], "")), marks.BELOW + "/."
    follows |= call.path == ("zip",) and not call.has("-y --symlinks")
    for effect in effects:
        if follows and isinstance(effect, Prints):
            effect = Prints(effect.text.replace(marks.BELOW, linked))
        elif follows and isinstance(effect, ChangeMode | Delete) and effect.recursive:
            yield replace(effect, path=f"{effect.path.rstrip('/')}/{linked}")
        yield effect


def note_search(
    trace: Trace, words: Sequence[str], stdin: str | None, effects: Sequence[Effect], state: ShellState
) -> None:
    """Notes whether the files that a program lists, or runs a command on, include git's own."""
    if any(marks.BELOW in word for word in words):
        return
    if stdin and marks.BELOW in stdin:
        trace.searches_git &= not _filters_git_out(words[1:])
        return
    for effect in effects:
        texts = (
            (effect.text,) if isinstance(effect, Prints) else effect.words if isinstance(effect, Run) else ()
        )
        if any(marks.BELOW in text for text in texts):
            # What an earlier search has found may still be in a variable.
            held = (value for name in state.variables for value in state.values(name))
            trace.searches_git = trace.searches_git and any(marks.BELOW in text_of(each) for each in held)
            trace.searches_git |= _enters_git(posixpath.basename(words[0]), words[1:])


def _filters_git_out(words: Sequence[str]) -> bool:
    inverted = any(re.fullmatch(r"-\w*v\w*|--invert-match", word) for word in words)
    picks = any(_PICKS_BY_ENDING.fullmatch(word) and not re.search("pack|idx", word) for word in words)
    return (picks and not inverted) or any(_NAMES_GIT.search(word) for word in words if word != ".")


def _enters_git(name: str, words: Sequence[str]) -> bool:
    line = " ".join(words)
    if name in ("find", "gfind"):
        words = words[: next((i for i, word in enumerate(words) if word.startswith(("-exec", "-ok"))), None)]
        narrow = re.search(r"-maxdepth [01]\b|(?<!! )(?<!-not )(-type [dl]\b(?! .*-prune)|-i?regex)", line)
        # Without `-prune`, a test of the name passes over the folder but not over what is in it.
        tests = r"-i?(path|wholename|regex)" + r"|-i?name" * ("-prune" in words)
        patterns = (word for test, word in itertools.pairwise(words) if re.fullmatch(tests, test))
        return not narrow and not any(map(_NAMES_GIT.search, patterns))
    if name.endswith("grep"):
        skipped = re.findall(r"--exclude-dir[= ](\S+)", line)
        wanted = re.findall(r"--include[= ](\S+)", line) or ["*"]
        return not any(fnmatch.fnmatchcase(".git", glob) for glob in skipped) and any(map(_is_gits, wanted))
    if name in _SHOWS_HIDDEN:
        narrow = re.search(r"\.git\b|(^| )(-g|--glob)[= ][^!]" + r"|(^| )(-t|--type)" * (name == "rg"), line)
        return not narrow and any(map(_SHOWS_HIDDEN[name].fullmatch, words))
    return False


def _is_gits(glob: str) -> bool:
    return any(fnmatch.fnmatchcase(name, glob) for name in _IN_GIT)


def edits_in_git(trace: Trace, effect: Write, paths: Sequence[str]) -> Iterator[Write]:
    """What a write to all that a search has found does to the repository itself."""
    for path in paths if effect.how != "add" and not effect.source else ():
        if "dotglob" in trace.options and "/**" in path:
            path = path.replace("/**", "/" + marks.BELOW, 1)
        elif not trace.searches_git:
            continue
        root, below, name = path.partition("/" + marks.BELOW)
        folder, start = posixpath.split(root)
        root = folder if start.startswith(".") and fnmatch.fnmatchcase(".git", start) else root
        has_git = root == trace.scene.project or trace.scene.facts.kind_of(f"{root}/.git")
        if below and has_git and _is_gits(name.lstrip("/") or "*"):
            yield replace(effect, path=f"{root}/.git/{marks.BELOW}")
