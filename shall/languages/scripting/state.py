"""What a one-liner's variables may hold. They are not followed one by one, so each may hold any of it."""

from dataclasses import dataclass, field

from shall.effects import marks
from shall.languages.contents import OpenFile
from shall.languages.report import Report
from shall.languages.values import Value


@dataclass(slots=True)
class Held:
    report: Report
    taints: str = ""
    _inputs: list[OpenFile] = field(default_factory=list)
    _output: OpenFile | None = None
    # Whether the current statement writes to `_output`, and then whether with text that it works out.
    _writes: bool | None = None

    def variable(self) -> Value:
        return Value(marks.derived(self.taints))

    def keep(self, value: Value) -> None:
        self.taints = marks.taints(self.taints + value.text)

    def opened(self, value: Value) -> None:
        for file in value.files:
            if file.truncated:
                self.close()
                self._output = file
            else:
                self._inputs.append(file)

    def read(self) -> None:
        for file in self._inputs[-8:]:
            self.report.contents.take(file)

    def write(self, *, computed: bool) -> None:
        self._writes = bool(self._writes) or computed

    def close(self) -> None:
        self.end_statement()
        if self._output:
            self._output.closed = True

    def end_statement(self) -> None:
        """In `print OUT while <IN>` the reading comes first, though it is written last."""
        if self._output and self._writes is not None:
            self._output.receive("", computed=self._writes)
        self._writes = None
