"""What an analysis is told about the world."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from shall.effects.facts import Facts


@dataclass(frozen=True)
class Scene:
    cwd: str
    project: str | None
    # The variables whose value is certain before the command starts, `HOME` among them.
    variables: Mapping[str, str]
    facts: Facts
    is_secret: Callable[[str], bool]
