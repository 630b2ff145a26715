"""A command's words, less those that vary from run to run and do not change what it acts on."""

import re
import shlex
from collections.abc import Callable, Sequence

from shall.effects import intent, marks

_NUMBER = re.compile(rf"[\d{marks.TOKEN}]+")
_DATE = re.compile(
    r"(?<!\d)20\d\d([-/_]?)(0[1-9]|1[0-2])\1[0-3]\d"
    r"([T _]\d\d:?\d\d(:?\d\d)?(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?(?!\d)"
)
_SPAN = r"-?[\d.]+ ?([smhdwy]|ms|mo|(sec|second|min|minute|hour|day|week|month|year)s?( ago)?)?"
_TIME = re.compile(rf"{_SPAN}|{_DATE.pattern}|20\d\d-\d\d|today|yesterday|now|[{marks.TOKEN}]", re.IGNORECASE)
# To many programs, a bound of 0 is none.
_BOUND = re.compile(rf"(?!0+$)[\d.{marks.TOKEN}]+(ms|[smh])?")
_PROSE = re.compile(r"(?!-).*", re.DOTALL)
_FORMAT = re.compile(r"json|jsonl|yaml|table|wide|text|plain|csv|tsv|pretty|.*\{\{.*", re.DOTALL)
# With a value of this shape, the option stays and the value goes. `--limit prod` is no bound.
_VARYING = {
    **dict.fromkeys("--message --body --title --description --comment --notes --subject".split(), _PROSE),
    **dict.fromkeys("--reason --jq".split(), _PROSE),
    **dict.fromkeys("--tail --limit --lines --timeout --max-count --page --per-page".split(), _BOUND),
    **dict.fromkeys("--since --until --date --after --last".split(), _TIME),
}
# These change only how the answer looks. No short flag is among them: `pkill -v` inverts the match.
_LOOKS = frozenset("--json --verbose --quiet --no-color --color --no-pager --pretty --no-progress".split())
_FORMATS = ("--format", "--output", "-o")
_READS = frozenset("show get view list ls logs log status describe diff inspect info report search".split())
_SETS = frozenset("set put update scale resize send create add".split())
_NUMBERED = frozenset("pr mr issue ticket run job pipeline".split())
_GOES_BACK = frozenset("rollback revert expire kill stop".split())
_DOCUMENT = re.compile(r"[\w./-]+(\.(md|mdx|rst|txt|html|pdf|png|svg|log))")


def steady_words(words: Sequence[str], in_project: Callable[[str], bool], *, as_typed: bool) -> list[str]:
    """`as_typed` keeps dates and the flags for the answer's looks, as the signatures of release 0.1 do."""
    verbs = [word.lower() for word in words[:6] if len(word) < 40]
    # In a deletion, the number, the date or the file is the very thing that was approved.
    exact = any(map(intent.suggests_removal, verbs)) or not _GOES_BACK.isdisjoint(verbs)
    reads = not _READS.isdisjoint(verbs[1:3]) and _SETS.isdisjoint(verbs)
    kept, rest = list(map(_quoted, words[:1])), list(words[:0:-1])
    while rest:
        word = rest.pop()
        option, equals, value = word.partition("=")
        value = value if equals else "".join(rest[-1:])
        if option in _LOOKS and not as_typed:
            continue
        if option in _FORMATS and _FORMAT.fullmatch(value) and (not as_typed or "{{" in value):
            kept += [option] * as_typed
        elif not exact and option in _VARYING and _VARYING[option].fullmatch(value):
            kept.append(option)
        elif exact:
            kept.append(_quoted(word.replace(marks.TOKEN, marks.UNKNOWN)))
            continue
        else:
            # Elsewhere a number is an amount, as in `--replicas 0`.
            is_id = reads or (not _NUMBERED.isdisjoint(verbs[1:2]) and len(kept) <= 3 and kept[-1][:1] != "-")
            kept += _plain(word, kept[-1], in_project, is_id=is_id, as_typed=as_typed)
            continue
        if not equals:
            del rest[-1:]
    return kept


def _plain(
    word: str, last: str, in_project: Callable[[str], bool], *, is_id: bool, as_typed: bool
) -> list[str]:
    if is_id and _NUMBER.fullmatch(word):
        return ["N"] * (last != "N")
    if (document := _DOCUMENT.fullmatch(word)) and in_project(word):
        return [f"FILE{document[1]}"]
    word = word.replace(marks.TOKEN, marks.UNKNOWN) if _NUMBER.fullmatch(word) else word
    return [_quoted(word if as_typed else _DATE.sub("DATE", word))]


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"[^\s'\"]+", word) else shlex.quote(word)
