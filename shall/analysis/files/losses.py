"""Losses that no single program shows: a file emptied before it is read, and edits that reach into `.git`."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from shall.analysis.trace import Trace
from shall.effects import Deed, Effect, Prints, Read, Run, Write, marks
from shall.effects.steps import Launch, Notice, Step

# Unlike `sponge` and `sort -o`, these open their output before they have read their input.
_OPEN_AT_ONCE = frozenset("tee gtee dd uniq xxd base64 openssl".split())
_IN_GIT = ("index", "config", "HEAD", "packed-refs", "pack-0.pack", "pack-0.idx")
_NAMES_GIT = re.compile(r"\.git(?!\w)|(^|/|\^)\\?\.\*?$|\.\[\^?!?\.")
_SHOWS_HIDDEN = {
    **dict.fromkeys(("rg", "ag"), re.compile(r"--hidden|-\.|-\w*u\w*u\w*|--unrestricted")),
    **dict.fromkeys(("fd", "fdfind"), re.compile(r"--hidden|--unrestricted|-[a-zA-Z]*[Hu][a-zA-Z]*")),
}


def mark_emptied(trace: Trace, writers: Sequence[Step], readers: Sequence[Step]) -> None:
    """A write that starts together with a read of its file leaves nothing to read: `sed … f > f`."""
    writes = [step for step in writers if _truncates(step)]
    trace.spend(len(readers) // 8 if writes else 0)
    read = set(_paths_read(trace, readers)) if writes else ()
    facts, project = trace.scene.facts, trace.scene.project
    for step in writes:
        assert isinstance(step.effect, Write)
        path = step.effect.path
        is_new = not re.search(f"[*?{marks.BELOW}]", path) and not facts.kind_of(path)
        if path in read and not (is_new and project and facts.kind_of(project)):
            step.effect = replace(step.effect, content="", source=path)


def mark_emptied_in_pipeline(trace: Trace, stages: Sequence[tuple[str, Sequence[Step]]]) -> None:
    """Each stage is given as its text and its steps. All start at once."""
    for text, steps in stages:
        if writes := [step for step in steps if step.command.part == text and _truncates(step)]:
            mark_emptied(trace, writes, [step for _, other in stages if other is not steps for step in other])


def _truncates(step: Step) -> bool:
    effect, words = step.effect, step.command.words
    return (
        isinstance(effect, Write)
        and effect.how == "replace"
        and not effect.path.startswith("/dev/")
        and not marks.is_opaque(effect.path)
        and (not words or posixpath.basename(words[0]) in _OPEN_AT_ONCE)
    )


def _paths_read(trace: Trace, steps: Sequence[Step]) -> Iterator[str]:
    for step in steps:
        if isinstance(step.effect, Read) and not step.effect.committed:
            yield step.effect.path
        # What a formatter or a script reads is not described, but a file that it is given is for reading.
        elif (
            step.effect is Deed.WORK or isinstance(step.effect, Launch | Notice)
        ) and not step.context.script:
            yield from (trace.resolve(word, step.folder, step.context) for word in step.command.words[1:50])


def note_search(trace: Trace, words: Sequence[str], stdin: str | None, effects: Sequence[Effect]) -> None:
    """Notes whether the files that a program lists, or runs a command on, include git's own."""
    if any(marks.BELOW in word for word in words):
        return
    if stdin and marks.BELOW in stdin:
        trace.searches_git &= not any(map(_NAMES_GIT.search, (w for w in words[1:] if w != ".")))
        return
    for effect in effects:
        texts = (
            (effect.text,) if isinstance(effect, Prints) else effect.words if isinstance(effect, Run) else ()
        )
        if any(marks.BELOW in text for text in texts):
            trace.searches_git = _enters_git(posixpath.basename(words[0]), words[1:])


def _enters_git(name: str, words: Sequence[str]) -> bool:
    line = " ".join(words)
    if name in ("find", "gfind"):
        words = words[: next((i for i, word in enumerate(words) if word.startswith(("-exec", "-ok"))), None)]
        narrow = re.search(r"-maxdepth [01]\b|-type [dl]\b(?! .*-prune)|(?<!! )(?<!-not )-i?regex", line)
        return not narrow and not any(map(_NAMES_GIT.search, (word for word in words if word != ".")))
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
    for path in paths if trace.searches_git and effect.how != "add" and not effect.source else ():
        root, below, name = path.partition("/" + marks.BELOW)
        has_git = root == trace.scene.project or trace.scene.facts.kind_of(f"{root}/.git")
        if below and has_git and _is_gits(name.lstrip("/") or "*"):
            yield replace(effect, path=f"{root}/.git/{marks.BELOW}")
