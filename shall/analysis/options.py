"""`set`, `shopt` and `setopt`: the options that we follow, and those that would make our reading wrong."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from shall.analysis.state import Ending, ShellState
from shall.bash import ZSH
from shall.effects import Prints, Unknown, marks

if TYPE_CHECKING:
    from shall.analysis.launcher import Launcher

# With these on, globs reach further or `cd` goes elsewhere than we work out.
_SURPRISING_IN_BASH = ("cdablevars", "expandaliases", "lastpipe", "nocaseglob", "keyword")
# zsh has nearly two hundred, and any but these may.
_HARMLESS_IN_ZSH = frozenset(
    "errexit errreturn pipefail unset xtrace verbose nomatch nullglob dotglob clobber glob localoptions "
    "localtraps interactivecomments monitor notify banghist histexpand allexport beep correct correctall hup "
    "checkjobs warncreateglobal numericglobsort rmstarsilent bareglobqual extendedglob".split()
)
_LETTERS = {
    "e": "errexit",
    "a": "allexport",
    "u": "nounset",
    "x": "xtrace",
    "v": "verbose",
    "C": "noclobber",
    "P": "physical",
}


def switch(run: Launcher, state: ShellState, option: str, *, on: bool, zsh: bool) -> ShellState:
    name = option.lower().replace("_", "").replace("globdots", "dotglob")
    if zsh and name.startswith("no") and name[2:] in _HARMLESS_IN_ZSH:
        name, on = name[2:], not on
    if (name not in _HARMLESS_IN_ZSH) if zsh else (on and name in _SURPRISING_IN_BASH):
        run.carry_out([Unknown(f"the shell option {option}")])
    if on:
        run.trace.options.add(name)
    return replace(state, exits_on_error=on) if name == "errexit" else state


def with_flags(
    run: Launcher, state: ShellState, words: Sequence[str], *, zsh: bool
) -> tuple[ShellState, Sequence[str]]:
    """For `set` and a shell's command line. Also gives the words after the flags."""
    at = 0
    while at < len(words) and words[at].startswith(("-", "+")) and words[at] not in ("-", "--"):
        word, at = words[at], at + 1
        for letter in "" if word.startswith("--") else word[1:]:
            option = _LETTERS.get(letter, "")
            if letter in "oO":
                option, at = "".join(words[at : at + 1]), at + 1
            elif not option and zsh and letter not in "cfilns":
                option = f"-{letter}"
            if option:
                state = switch(run, state, option, on=word[0] == "-", zsh=zsh)
    return state, words[at:]


def set_(run: Launcher, words: Sequence[str]) -> Ending:
    state = run.state
    if len(words) == 1:
        return Ending(state, None, run.carry_out([Prints(marks.ENVIRONMENT)]))
    if words[1] in ("-A", "+A") and words[2:]:
        return Ending(state.assigning(words[2], marks.derived(*words)), None)
    state, rest = with_flags(run, state, words[1:], zsh=run.frame.syntax is ZSH)
    if rest:
        state = state.assigning("@", tuple(rest[rest[0] in ("-", "--") :]))
    return Ending(state, None)


def set_by_name(run: Launcher, words: Sequence[str]) -> Ending:
    state, zsh = run.state, words[0] != "shopt"
    on = words[0] == "setopt" or any(word.startswith("-") and "s" in word for word in words[1:] if not zsh)
    for word in words[1:]:
        if zsh or not word.startswith("-"):
            state = switch(run, state, word, on=on, zsh=zsh)
    # In the other shell there is no such command.
    return Ending(state, run.state)
