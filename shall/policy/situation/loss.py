"""What a step would take away for good, and how that bears on its ruling."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from shall.effects import Write
from shall.effects.facts import NotKnown, Unsaved
from shall.effects.steps import Command, Step
from shall.policy.findings import Ruling
from shall.policy.place import Place
from shall.policy.situation.ledger import Ledger
from shall.policy.situation.worth import Rating, is_irreplaceable, rating_of

NOTHING_LOST = "nothing would be lost"
_MAX_NAMED = 5
_GROUPS = {
    "edited": ("file with uncommitted edits", "files with uncommitted edits"),
    "untracked": ("file that git does not hold", "files that git does not hold"),
    "ignored": ("ignored file", "ignored files"),
    "commits": ("repository with unpushed commits", "repositories with unpushed commits"),
}


class Whole(Protocol):
    """The command from its first step to its last."""

    def is_doomed(self, path: str) -> bool:
        """Whether any part deletes or overwrites it."""

    def writes_of(self, command: Command) -> list[Write]: ...

    def has_inner_target(self, command: Command) -> bool:
        """Whether something that it runs says which database the tests use."""


@dataclass(frozen=True)
class Instant:
    """One step, and what is known at the time that it runs."""

    step: Step
    place: Place
    # The steps that may have run by then.
    before: Ledger
    whole: Whole

    def writes_of_command(self) -> list[Write]:
        return self.whole.writes_of(self.step.command)

    def require_settled(self, path: str) -> None:
        self.before.require_settled(path, self.step.command)


@dataclass
class Loss:
    files: list[Unsaved] = field(default_factory=list)
    # Further losses, each in words.
    other: list[str] = field(default_factory=list)
    # Whether the session's own work goes too, and whether something does that may or may not matter.
    own: bool = False
    doubtful: bool = False

    def __bool__(self) -> bool:
        return bool(self.files or self.other)

    def in_words(self, place: Place) -> str:
        ordered = sorted(self.files, key=lambda file: (not is_irreplaceable(file.path, place), file.path))
        groups = (([place.show(f.path) for f in ordered if f.state == state], state) for state in _GROUPS)
        return "; ".join([*(listed(paths, *_GROUPS[state]) for paths, state in groups if paths), *self.other])


def loss_of(files: Iterable[Unsaved], now: Instant, *, named: bool, carried: bool = False) -> Loss:
    """`named` files may be the session's own. `carried` ones have been moved, and go at their new place."""
    place, facts, loss = now.place, now.place.facts, Loss()
    ratings = {file: rating for file in files if (rating := rating_of(file, place))}
    if not ratings:
        return loss
    # The session may remove what is its own, so a copy of that sort keeps nothing safe.
    paths = [file.path for file in ratings if file.state != "commits"]
    alone = set(
        facts.without_copies(paths, lambda path: now.whole.is_doomed(path) or facts.made_by_session(path))
    )
    going = getattr(now.step.effect, "path", "")
    for file, rating in ratings.items():
        if file.state != "commits" and file.path not in alone:
            continue
        if named and facts.made_by_session(file.path):
            loss.own = True
        elif rating is Rating.DOUBTFUL or (
            not carried
            and now.before.may_have_saved(file.path, now.step.command, [going] * bool(going), facts)
        ):
            loss.doubtful = True
        else:
            loss.files.append(file)
    return loss


def weighed(ruling: Ruling, loss: Loss, now: Instant, settled: Sequence[str]) -> Ruling:
    """For a ruling that stops on its text alone. `settled` are the paths that no other part may change."""
    if loss:
        return ruling._replace(fact=loss.in_words(now.place))
    if loss.doubtful:
        raise NotKnown("what goes may matter")
    for path in settled:
        now.require_settled(path)
    if loss.own:
        return ruling._replace(fact="only this session's own work would go", own=True)
    return ruling._replace(fact=NOTHING_LOST, harmless=True)


def listed(things: Sequence[str], one: str, many: str) -> str:
    shown = ", ".join([*things[:_MAX_NAMED], *["…"] * (len(things) > _MAX_NAMED)])
    return f"{counted(len(things), one, many)}: {shown}"


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"
