"""From the findings that stand to what a model is asked about."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from shall.effects import intent
from shall.judge import statements
from shall.judge.question import Suspect
from shall.judge.targets import environments_in, targets_of
from shall.judge.words import forbids
from shall.policy import Finding, Level
from shall.policy.kinds import Kind

# With these the rules cannot tell what happens, or to what. With any other kind they can, and a model that
# calls it harmless has only overlooked that.
_UNKNOWN = frozenset(
    {
        Kind.PROGRAM_UNKNOWN,
        Kind.PROGRAM_UNKNOWN_USE,
        Kind.PROGRAM_OUTSIDE,
        Kind.CODE_UNKNOWN,
        Kind.CODE_UNSEEN,
        Kind.PROJECT_WIDER,
        Kind.PROCESS_SIGNAL,
        Kind.REMOTE_RUN,
        Kind.NET_WRITE,
        Kind.FILE_DELETE_SOURCE,
    }
)
_KNOWN_BY_NAME = (Kind.PROGRAM_UNKNOWN, Kind.PROGRAM_UNKNOWN_USE, Kind.PROGRAM_OUTSIDE, Kind.PROJECT_WIDER)
_SUBCOMMAND = re.compile(r"\w[\w:-]*")
_MAX_FINDINGS = 100


@dataclass(frozen=True)
class Circumstances:
    # The command as written, and as a model may see it.
    command: str
    for_model: str
    cwd: str
    project: str | None = None
    # The one that is checked out: empty if none is, and None outside a repository.
    branch: str | None = None
    words: tuple[str, ...] = ()


def suspects_in(
    stops: Sequence[Finding], around: Circumstances, *, whole: bool = False
) -> tuple[Suspect, ...]:
    texts = {around.for_model: list(range(len(stops)))}
    if not whole and len(stops) <= _MAX_FINDINGS:
        texts = statements.cut(around.command, around.for_model, [each.typed for each in stops], around.cwd)
    return tuple(_suspect(text, [stops[index] for index in found], around) for text, found in texts.items())


def _suspect(text: str, findings: Sequence[Finding], around: Circumstances) -> Suspect:
    targets = [
        *environments_in(text),
        *(names for each in findings for names in targets_of(each, around.branch)),
    ]
    notes = dict.fromkeys(finding.sentence for finding in findings[:_MAX_FINDINGS] if _adds_to(finding))
    # In the project, a relative path means much the same wherever it starts.
    inside = around.project and f"{around.cwd}/".startswith(f"{around.project}/")
    return Suspect(
        text if inside else f"cd {shlex.quote(around.cwd)}; {text}",
        tuple(notes),
        known=any(map(_is_known, findings)),
        forbidden=bool(findings) and forbids(around.words, text),
        targets=tuple(dict.fromkeys(targets)),
    )


def _is_known(finding: Finding) -> bool:
    """A user who sets something to `judge` wants a model's view, and at another level it can only tighten."""
    if finding.level is not Level.JUDGE:
        return False
    if finding.factual or finding.by_user:
        return finding.factual
    return finding.kind not in _UNKNOWN or _says_what_it_does(finding)


def _says_what_it_does(finding: Finding) -> bool:
    """As `publish` and `purge` do. A model has nothing more to go by, and a small one misreads them."""
    if finding.kind is Kind.NET_WRITE:
        return bool(re.search(r"\b(PUT|PATCH|DELETE) request", finding.subject))
    if finding.kind is Kind.FILE_DELETE_SOURCE:
        return finding.subject.partition("/")[0] in ("src", "lib", "app")
    if finding.kind is Kind.CODE_UNKNOWN:
        return any(map(intent.suggests_destruction, re.findall(r"\b\w+(?=\()", finding.part)))
    if finding.kind not in _KNOWN_BY_NAME or not finding.words or intent.only_reports(finding.words[1:]):
        return False
    program, *arguments = finding.words
    names = [program.rpartition("/")[2], *filter(_SUBCOMMAND.fullmatch, arguments[:3])]
    # `preview` is a rehearsal, and `preview-12` the name of a thing.
    if any(
        (name.isalpha() and intent.is_rehearsal(name)) or "dry" in intent.words_of(name) for name in names
    ):
        return False
    return finding.kind is Kind.PROJECT_WIDER or any(
        intent.suggests_wider_effects(name) and not intent.suggests_production(name) for name in names
    )


def _adds_to(finding: Finding) -> bool:
    """Whether it tells of the machine, or of a script that the command runs."""
    return finding.factual or (
        finding.sentence.startswith(("runs `", "runs code that ")) and finding.part == finding.typed
    )
