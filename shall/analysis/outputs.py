"""All that a substitution may come to, since a command in it may fail or find nothing."""

from collections.abc import Iterable, Sequence

from shall.analysis.state import Ending, Printed
from shall.effects import marks

_MAX_TEXTS = 4


def is_listing(text: str) -> bool:
    return (marks.BELOW in text or "*" in text) and not marks.is_opaque(text)


def some_of(texts: Sequence[str]) -> str:
    return marks.derived(*texts) if any(texts) else ""


def possible(ending: Ending) -> tuple[Printed, ...]:
    if ending.printed is not None:
        return ending.printed
    text, usual = ending.output, Printed(ending.output, True)
    if ending.failed is None:
        return (usual,)
    if marks.is_opaque(text):
        return usual, Printed(text, False)
    if is_listing(text):
        return usual, Printed(text, False), Printed("", True), Printed("", False)
    return usual, Printed("", False)


def followed(first: Iterable[Printed], second: Ending, *, after: bool | None = None) -> tuple[Printed, ...]:
    """What two commands print, where the second runs only `after` that outcome of the first, or always."""
    both: list[Printed] = []
    for one in first:
        if after in (None, one.passed):
            both += [Printed(one.text + other.text, other.passed) for other in possible(second)]
        else:
            both.append(one)
    texts = {each.text for each in both}
    if len(texts) > _MAX_TEXTS or any(len(text) > 4096 for text in texts):
        return Printed(marks.derived(*texts), True), Printed(marks.derived(*texts), False)
    return tuple(dict.fromkeys(both))


def by_text(ending: Ending, *, only_usual: bool) -> dict[str, set[bool]]:
    """Each text with the outcomes that it goes with. The empty one comes last."""
    texts: dict[str, set[bool]] = {}
    for text, passed in sorted(possible(ending), key=lambda each: not each.text.rstrip("\n")):
        texts.setdefault(text.rstrip("\n"), set()).add(passed)
    if len(texts) > 1 and any(map(marks.is_opaque, texts)):
        return {marks.derived(*texts): {True, False}}
    if only_usual:
        usual = list(filter(None, texts)) or [""]
        return {usual[0] if len(usual) == 1 else marks.derived(*usual): {True, False}}
    return texts or {"": {True, False}}
