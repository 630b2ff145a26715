"""Python's own parser, made safe to call on any text."""

import ast
import warnings
from collections.abc import Iterator, Sequence

from shall.languages.report import Unreadable

_FILE_NAME = "<code under review>"

# The parser warns of such things as "\d". `catch_warnings` would not be safe among threads.
warnings.filterwarnings("ignore", module=_FILE_NAME)


def parse(text: str) -> ast.Module:
    try:
        return ast.parse(text, _FILE_NAME)
    except (SyntaxError, ValueError, MemoryError):
        raise Unreadable("Python that does not parse") from None


def statements_in(block: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """At any depth. Much quicker than `ast.walk`, which goes through the expressions too."""
    for node in block:
        yield node
        for part in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from statements_in(getattr(node, part, ()))
