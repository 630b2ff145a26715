"""PowerShell, read only for what is plainly destructive. Nothing in it is vouched for."""

from contextlib import suppress

from shall.effects import Effect
from shall.languages.powershell.reader import PowerShellReader
from shall.languages.powershell.tokens import PowerShellTokenizer
from shall.languages.report import Report, Unreadable

__all__ = ["comments", "effects_of", "read"]


def effects_of(text: str) -> list[Effect]:
    """Never raises, and always has an `Unknown`."""
    return Report("powershell", (), None, "").of(read, text)


def read(text: str, report: Report) -> None:
    report.unknown("PowerShell, which the rules read only in part")
    PowerShellReader(report).text(text)


def comments(text: str) -> list[tuple[int, int]]:
    tokenizer = PowerShellTokenizer(text)
    with suppress(Unreadable):
        tokenizer.tokens()
    return tokenizer.comments
