"""Cuts a command down to the statements at fault. A small model is distracted by the rest, and slowed."""

import dataclasses
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from shall.bash import BASH, Refused, tree

# Each is a request of its own. A command with more is shown whole.
MAX_SUSPECTS = 4
_MAX_LENGTH = 100_000
# These can change what any later statement does.
_SETS_THE_SCENE = frozenset(
    "cd pushd popd source . export declare typeset local readonly unset alias eval exec read mapfile".split()
)
_PATH = re.compile(r"[\w@+-]*[./][\w@+./-]*\w")


@dataclass(frozen=True)
class _Statement:
    # None where the tree does not keep the text, as for a loop.
    text: str | None
    # All the simple commands in it, those of substitutions included.
    commands: tuple[tree.Simple, ...]

    @property
    def sources(self) -> set[str]:
        return {command.source for command in self.commands}


def cut(command: str, for_model: str, parts: Sequence[str], cwd: str) -> dict[str, list[int]]:
    """The texts to show, each with the indices of its `parts`, which are simple commands of `command`.

    Wherever the cut is in doubt, the whole of `for_model` is the one text.
    """
    whole = {for_model: list(range(len(parts)))}
    if len(command) > _MAX_LENGTH:
        return whole
    try:
        written, shown = list(_statements(BASH.parse(command))), list(_statements(BASH.parse(for_model)))
    except (Refused, RecursionError):
        return whole
    sources = [statement.sources for statement in written]
    at_fault = {
        place: found
        for place, own in enumerate(sources)
        if (found := [index for index, part in enumerate(parts) if part in own])
    }
    placed = {index for found in at_fault.values() for index in found}
    if len(written) != len(shown) or not 0 < len(at_fault) <= MAX_SUSPECTS or len(placed) < len(parts):
        return whole
    texts: dict[str, list[int]] = {}
    for place, found in at_fault.items():
        before = [
            earlier
            for at, earlier in enumerate(shown[:place])
            if _bears_on(earlier, shown[place], at in at_fault) and earlier.text != f"cd {shlex.quote(cwd)}"
        ]
        pieces = [statement.text for statement in (*before, shown[place]) if statement.text]
        if len(pieces) <= len(before):
            return whole
        texts.setdefault("; ".join(pieces), []).extend(found)
    return texts


def _bears_on(earlier: _Statement, later: _Statement, at_fault: bool) -> bool:
    programs = {_program(command) for command in earlier.commands}
    if not earlier.commands or programs & {"", *_SETS_THE_SCENE}:
        return True
    # `tool use production; tool reset`
    if at_fault and programs & {_program(command) for command in later.commands} - {"git"}:
        return True
    # One may write the file that the other runs or sends.
    written = " ".join(earlier.sources)
    names = (
        path.rpartition("/")[2] for path in _PATH.findall(" ".join(later.sources)) if path != "/dev/null"
    )
    redirected = (
        _literal(each.target) for command in earlier.commands for each in command.redirects if _writes(each)
    )
    return any(name in written for name in names) or any(
        target is None or target in (later.text or "") for target in redirected if target != "/dev/null"
    )


def _writes(redirect: tree.Redirect) -> bool:
    return ">" in redirect.operator and not redirect.operator.endswith("&")


def _statements(node: tree.Node) -> Iterator[_Statement]:
    match node:
        case tree.Script(commands):
            for each in commands:
                yield from _statements(each)
        case tree.Chain(first, rest):
            for each in (first, *(following for _, following in rest)):
                yield from _statements(each)
        case tree.Subshell(body, background=True):
            yield from _statements(body)
        case tree.Function():
            # It can stand for any program.
            yield _Statement(None, ())
        case _:
            yield _Statement(_text(node), tuple(_simple_commands(node)))


def _text(node: tree.Node) -> str | None:
    stages = node.commands if isinstance(node, tree.Pipeline) else (node,)
    simple = [stage for stage in stages if isinstance(stage, tree.Simple)]
    bodies = [
        _literal(redirect.target)
        for stage in simple
        for redirect in stage.redirects
        if redirect.operator in ("<<", "<<-")
    ]
    if len(simple) < len(stages) or None in bodies:
        return None
    return "\n".join([" | ".join(stage.source for stage in simple), *filter(None, bodies)]).rstrip()


def _simple_commands(node: object) -> Iterator[tree.Simple]:
    if isinstance(node, tree.Simple):
        yield node
    if dataclasses.is_dataclass(node):
        node = tuple(getattr(node, field.name) for field in dataclasses.fields(node))
    if isinstance(node, tuple):
        for child in node:
            yield from _simple_commands(child)


def _program(command: tree.Simple) -> str:
    """Empty for a bare assignment, and for a name that is worked out as it runs."""
    return (_literal(command.words[0]) or "") if command.words else ""


def _literal(word: tree.Word) -> str | None:
    texts = [part.text for part in word if isinstance(part, tree.Text)]
    return "".join(texts) if len(texts) == len(word) else None
