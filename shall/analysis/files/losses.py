"""A loss that no single program shows: a file that is emptied before it is read."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from shall.analysis.trace import Trace
from shall.effects import Deed, Read, Write, marks
from shall.effects.steps import Launch, Notice, Step

# Unlike `sponge` and `sort -o`, these open their output before they have read their input.
_OPEN_AT_ONCE = frozenset("tee gtee dd uniq xxd base64 openssl".split())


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
