"""What an analysis is told about the world."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from shall.effects.facts import Facts
from shall.programs.spec import Program


@dataclass(frozen=True)
class Scene:
    cwd: str
    project: str | None
    # The variables whose value is certain before the command starts, `HOME` among them.
    variables: Mapping[str, str]
    facts: Facts
    is_secret: Callable[[str], bool]
    # The programs that the user described, by name. They outrank the catalog.
    taught: Mapping[str, Program] = field(default_factory=dict)
