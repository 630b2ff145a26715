"""The rules' findings on a command, in a project and a home that do not exist. Nothing is run."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from shall.core.calls import Call, Shell
from shall.gate import rules
from shall.policy.findings import Finding

HOME, PROJECT = "/home/user", "/home/user/project"


# Pairs of a command and a flag or verb that look like a disagreement and are none.
REVIEWED = {
    (command.strip(), name)
    for line in Path(__file__).with_name("reviewed.txt").read_text().splitlines()
    for commands, _, names in [line.partition("#")[0].rpartition(":")]
    for command in commands.split(",")
    for name in names.split()
}


def stops(command: str | Sequence[str]) -> Sequence[Finding]:
    text = command if isinstance(command, str) else shlex.join(command)
    call = Call(Shell(text), cwd=PROJECT, env={"HOME": HOME}, project_root=PROJECT)
    return rules.assess(call, rules.settings_for(call)).stops
