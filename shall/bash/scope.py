"""What expansion needs to know about the shell in which a word stands."""

from typing import Protocol

from shall.bash.tree import Substitution

Value = str | tuple[str, ...] | None


class Expander(Protocol):
    def variable(self, name: str) -> Value:
        """A tuple for an array and for `@`, None if certainly unset, and a mark if not known."""

    def assign(self, name: str, value: str) -> None: ...

    def require(self, name: str) -> None:
        """`${name:?}` has found no value, so the command does not run."""

    def real_path(self, path: str) -> str: ...

    def substitute(self, node: Substitution) -> str:
        """The output of `$(...)`, or the name of the file that stands for `<(...)` or `>(...)`."""
