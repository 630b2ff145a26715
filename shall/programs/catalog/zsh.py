"""zsh's builtins that leave the shell's state alone. Those that change it are in `analysis/builtins.py`."""

from collections.abc import Callable, Iterator

from shall.effects import Effect, Prints, Unknown, marks
from shall.programs.spec import Invocation, Program

_FUNCTIONS = "add-zsh-hook bashcompinit colors compinit is-at-least promptinit vcs_info zargs zcalc zmv"
_MODULES = "complist datetime mathfunc parameter pcre regex stat terminfo zprof zutil"


def _only(harmless: str) -> Callable[[Invocation], Iterator[Effect]]:
    """Any other operand could give a known name, or the shell's syntax, a new meaning."""

    def refine(call: Invocation) -> Iterator[Effect]:
        for word in call.operands:
            if word.removeprefix("zsh/") not in harmless.split():
                yield Unknown(f"`{call.path[0]} {word}`, which changes what later commands mean")

    return refine


PROGRAMS = (
    Program(
        "whence where rehash unhash pushln echoti echotc limit unlimit ttyctl bindkey zprof",
        flags_end_at=-1,
        does=Prints(marks.UNKNOWN),
    ),
    Program("functions zstyle", switches="-L"),
    Program("emulate", switches="-L -R -l", refine=_only("zsh"), examples={"emulate -LR zsh": []}),
    Program("autoload", switches="-U -z", refine=_only(_FUNCTIONS), examples={"autoload -Uz colors": []}),
    Program("zmodload", switches="-e -i -L", refine=_only(_MODULES), examples={"zmodload zsh/datetime": []}),
)
