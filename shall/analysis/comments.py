"""The command as a model may see it. A comment can talk a model round, so none is shown, nested or not."""

import itertools
import re
from collections.abc import Callable, Iterator

from shall import bash
from shall.analysis.trace import Trace
from shall.effects import Language
from shall.languages import comment_spans, without_code_comments

_MAX_NESTED_TEXTS = 200
# Lining code up with its escaped spelling takes more than linear time.
_MAX_ESCAPED_TEXTS = 4
_MAX_WORDS = 1500
# An escape, a variable's name and the start of Ruby's `=begin` are matched only so that they are left alone.
_WORD = re.compile(r"\\[nt]|\$\{?\w+|^=\w+|(\w[\w-]*[,.:;!?]* ?)", re.MULTILINE)


def for_model(text: str, trace: Trace, walk: Callable[[str], Trace]) -> str:
    if not trace.nested and "#" not in text and "<<" not in text:
        return text
    nested = dict(itertools.islice(trace.nested.items(), _MAX_NESTED_TEXTS))
    escaped = [code for code in nested if text.count(code) != 1 and _spans(nested[code], code)]
    if escaped and (cut := _without_escaped(text, escaped[:_MAX_ESCAPED_TEXTS], trace, walk)):
        text, nested = cut[0], dict(itertools.islice(cut[1].nested.items(), _MAX_NESTED_TEXTS))
    for code, language in nested.items():
        if text.count(code) == 1:
            text = text.replace(code, _bare(language, code))
    return bash.without_comments(text, elide_heredocs=not trace.ran_text)


def _spans(language: Language, code: str) -> list[tuple[int, int]]:
    return bash.comment_spans(code) if language == "shell" else comment_spans(language, code)


def _bare(language: Language, code: str) -> str:
    return bash.without_comments(code) if language == "shell" else without_code_comments(language, code)


def _without_escaped(
    text: str, codes: list[str], trace: Trace, walk: Callable[[str], Trace]
) -> tuple[str, Trace] | None:
    """Quotes and backslashes must stay, so only the words of each comment are cut.

    Where they stand is a guess, and a wrong cut would hide code. So what is left is read again.
    """
    words = _words(text)
    if len(words) > _MAX_WORDS:
        return None
    cuts = sorted({span for code in codes for span in _matching(words, code, trace.nested[code])})
    edges = [0, *(edge for span in cuts for edge in span), len(text)]
    shorter = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    again = walk(shorter)
    lost = _words_in_comments(trace) - _words_in_comments(again)
    return (shorter, again) if lost >= len(cuts) and _outline(again) == _outline(trace) else None


def _words(text: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text) if word[1]]


def _comment_words(code: str, language: Language) -> Iterator[int]:
    spans = _spans(language, code)[:_MAX_WORDS]
    for position, word in enumerate(_words(code)[:_MAX_WORDS] if spans else ()):
        if any(start <= word.start() < end for start, end in spans):
            yield position


def _matching(words: list[re.Match[str]], code: str, language: Language) -> Iterator[tuple[int, int]]:
    import difflib

    in_comments = set(_comment_words(code, language))
    spelled, meant = ([word[1].strip(" ,.:;!?") for word in each] for each in (words, _words(code)))
    for at, start, size in difflib.SequenceMatcher(None, spelled, meant[:_MAX_WORDS]).get_matching_blocks():
        yield from (words[at + step].span() for step in range(size) if start + step in in_comments)


def _words_in_comments(trace: Trace) -> int:
    nested = itertools.islice(trace.nested.items(), _MAX_NESTED_TEXTS)
    return sum(len(_words(code[start:end])) for code, each in nested for start, end in _spans(each, code))


def _outline(trace: Trace) -> object:
    """What runs. Shell text that holds further code changes with it, so its steps speak for it."""
    codes = {_bare(language, code) for code, language in trace.nested.items() if language != "shell"}
    return codes, [(type(step.effect), step.command.name, step.alias) for step in trace.steps]
