"""The error that is meant for people."""


class ShallError(Exception):
    """A failure whose message names the cause and says what to do next. Shown without a traceback."""


def cause_of(error: BaseException) -> str:
    return str(error) if isinstance(error, ShallError) else f"{type(error).__name__}: {error}"
