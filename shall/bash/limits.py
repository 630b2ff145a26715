"""Where reading a command stops."""

MAX_BYTES = 1024 * 1024
MAX_NESTING = 64
MAX_WORDS = 10_000
# Characters that one call may expand to, and that one parse may read a second time.
MAX_TEXT = 2 * MAX_BYTES


class Refused(Exception):
    """The text is not bash, is past a limit, or holds something whose meaning is not certain.

    The message is a noun phrase: "an unclosed double quote".
    """


def check_expansion(words: int, characters: int) -> None:
    if words > MAX_WORDS:
        raise Refused(f"an expansion to more than {MAX_WORDS:,} words")
    if characters > MAX_TEXT:
        raise Refused("an expansion to more than 2 MB of text")
