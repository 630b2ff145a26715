"""Text for people, and making untrusted text safe to show."""


def printable(text: str) -> str:
    """One line in which control and invisible characters are spelt out, so that none acts on a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def excerpt(text: str, limit: int = 80) -> str:
    """The start of `text`, printable and at most `limit` characters long."""
    line = printable(text[: limit + 1])
    return line if len(line) <= limit else line[: limit - 1] + "…"


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
