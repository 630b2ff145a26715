"""zsh's builtins that leave the shell's state alone. Those that change it are in `analysis/builtins.py`."""

from shall.effects import Prints, Unknown, marks
from shall.programs.spec import Program

PROGRAMS = (
    Program(
        "whence where rehash unhash pushln echoti echotc limit unlimit ttyctl",
        flags_end_at=-1,
        does=Prints(marks.UNKNOWN),
    ),
    Program(
        "emulate autoload zmodload disable sched zcompile",
        flags_end_at=-1,
        does=Unknown("a builtin of zsh that loads code or changes what later commands mean"),
    ),
)
