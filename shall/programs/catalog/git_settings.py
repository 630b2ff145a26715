"""What it does to set one of git's settings, or to print one."""

import re
from collections.abc import Iterator

from shall.effects import (
    Deed,
    Effect,
    Git,
    ShowRemotes,
    Unknown,
)
from shall.programs import variables
from shall.programs.catalog.git_arguments import RECORD, REMOTE
from shall.programs.spec import Invocation, add_to, run_shell

# Settings that name no program and no place.
_PLAIN_SETTING = re.compile(
    r"(user|color|advice|log|status|init|pull|push|fetch|rebase|rerere|commit|tag|branch|grep|format|i18n|gc|safe)\..*"
    r"|core\.(quotepath|autocrlf|eol|filemode|ignorecase|abbrev|whitespace|longpaths|commentchar|sparsecheckout)"
    r"|(diff|merge)\.(renames|renamelimit|algorithm|noprefix|context|ff|conflictstyle)",
    re.IGNORECASE,
)
_COMMAND_SETTINGS = {"core.editor": "EDITOR", "sequence.editor": "EDITOR", "core.pager": "PAGER"}
_RUNS_ITS_VALUE = re.compile(
    r".*(command|\.cmd|\.external|\.textconv|\.clean|\.smudge|\.program|fsmonitor|askpass)"
)


def setting(name: str, value: str) -> list[Effect]:
    name = name.lower()
    if name in _COMMAND_SETTINGS:
        return variables.effects_of_setting(_COMMAND_SETTINGS[name], value)
    if name.startswith(("remote.", "url.")):
        return [REMOTE]
    if name == "core.hookspath":
        return [Git("hooks")]
    if _PLAIN_SETTING.fullmatch(name):
        return []
    runs = value.startswith("!") or (_RUNS_ITS_VALUE.fullmatch(name) and value not in ("", "true", "false"))
    return [Unknown(f"the git setting {name}"), *([run_shell(value.removeprefix("!"))] if runs else [])]


def config(call: Invocation) -> Iterator[Effect]:
    words = list(call.operands)
    verb = words.pop(0) if words[:1] in (["get"], ["list"], ["set"], ["unset"]) else ""
    unsets = verb == "unset" or call.has("--unset --unset-all --remove-section --rename-section -e --edit")
    if (
        verb in ("get", "list")
        or call.has("--get --get-all --get-regexp -l --list")
        or len(words) < 2 - unsets
    ):
        if not words or re.search("remote|url", words[0]):
            yield ShowRemotes()
        if words and re.search("token|passw|secret|extraheader|smtppass", words[0], re.IGNORECASE):
            yield Deed.REVEAL_SECRET
        return
    yield from setting(words[0], "".join(words[1:2]))
    place = (
        "~/.gitconfig"
        if call.has("--global")
        else "/etc/gitconfig"
        if call.has("--system")
        else call.value("-f --file")
    )
    yield add_to(place) if place else RECORD
