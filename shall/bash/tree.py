"""The syntax tree. Every command that the shell could run has a node."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Text:
    """Characters with quotes and escapes removed. Unquoted ones can still expand (`{a,b}`, `~`, `*`)."""

    text: str
    quoted: bool


@dataclass(frozen=True, slots=True)
class Parameter:
    """`$name`, or `${<prefix>name[index]<operator>argument}` where the prefix is `#` or `!`."""

    name: str
    quoted: bool
    prefix: str = ""
    index: Word | None = None
    operator: str = ""
    argument: Word | None = None
    # Brace expansion can lengthen a bare name: `$v{a,b}` is `$va $vb`.
    bare: bool = field(default=False, compare=False)
    # zsh's `${(flags)name}` and `$=name`, where `?` is anything not followed, and `${${subject}:h}`.
    flags: str = ""
    subject: Word | None = None


@dataclass(frozen=True, slots=True)
class Substitution:
    """`$(...)` and backticks have the sigil `$`; `<(...)` and `>(...)` have their own."""

    script: Script
    quoted: bool
    sigil: Literal["$", "<", ">"] = "$"


@dataclass(frozen=True, slots=True)
class Arithmetic:
    expression: Word


Part = Text | Parameter | Substitution | Arithmetic
Word = tuple[Part, ...]


@dataclass(frozen=True, slots=True)
class Redirect:
    """For a heredoc (`<<`, `<<-`) the target is the body."""

    operator: str
    target: Word
    # The number or `{name}` before the operator, if any.
    descriptor: str = ""


@dataclass(frozen=True, slots=True)
class Assignment:
    """`name[index]+=value`. An array has any number of values, and a scalar has one."""

    name: str
    values: tuple[Word, ...]
    array: bool = False
    append: bool = False
    index: Word | None = None


@dataclass(frozen=True, slots=True)
class Simple:
    assignments: tuple[Assignment, ...]
    words: tuple[Word, ...]
    redirects: tuple[Redirect, ...]
    # As written, without heredoc bodies.
    source: str
    # The `name=value` arguments of `export`, `local`, `declare`, `typeset` and `readonly`, not in `words`.
    declarations: tuple[Assignment, ...] = ()


@dataclass(frozen=True, slots=True)
class Pipeline:
    """Two or more commands, or one that is negated. `time` leaves no trace."""

    commands: tuple[Node, ...]
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Chain:
    first: Node
    rest: tuple[tuple[Literal["&&", "||"], Node], ...]


@dataclass(frozen=True, slots=True)
class Script:
    """Commands in sequence: a whole script, a body, or `{ ...; }`."""

    commands: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Subshell:
    """`( ... )`; with `background`, a command followed by `&` or under `coproc`."""

    body: Node
    background: bool = False


@dataclass(frozen=True, slots=True)
class If:
    # Condition and body, for `if` and each `elif`.
    branches: tuple[tuple[Script, Script], ...]
    otherwise: Script | None


@dataclass(frozen=True, slots=True)
class While:
    """`while` and `until`, and `for ((...))`, whose condition is a `Test` of its three expressions."""

    condition: Script
    body: Script
    until: bool = False


@dataclass(frozen=True, slots=True)
class For:
    """`for` and `select`. Without `in`, the words are `"$@"`."""

    name: str
    words: tuple[Word, ...]
    body: Script


@dataclass(frozen=True, slots=True)
class Case:
    subject: Word
    # Patterns and body.
    items: tuple[tuple[tuple[Word, ...], Script], ...]


@dataclass(frozen=True, slots=True)
class Test:
    """`[[ ... ]]` or `(( ... ))`, the latter as one word of one `Arithmetic`. Only expansions can act."""

    words: tuple[Word, ...]
    # Whether there are operators among the words, which leave no trace: `&&`, `||`, `<`, `>`.
    compound: bool = False


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    body: Node


@dataclass(frozen=True, slots=True)
class Redirected:
    """A compound command with redirections."""

    command: Node
    redirects: tuple[Redirect, ...]
    source: str


Node = Simple | Pipeline | Chain | Script | Subshell | If | While | For | Case | Test | Function | Redirected
