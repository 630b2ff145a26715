"""What real programs do under an allow is what the rules said they would. `make oracle` runs it at length."""

import os
from pathlib import Path

import pytest

from shall.core.calls import Call, Shell
from shall.gate import rules
from shall.policy import Level
from tests.integration.oracle.commands import generate
from tests.integration.oracle.world import CANARY, World

COUNT = int(os.environ.get("ORACLE_COMMANDS", "400"))
SEED = os.environ.get("ORACLE_SEED", "0")


def assess(world, shell, command):
    call = Call(Shell(command, dialect=shell), cwd=str(world.project), env=world.env)
    return rules.assess(call, rules.settings_for(call))


def faults(world, shell, command, findings):
    output, changes = world.run(shell, command)
    if CANARY in output or any(CANARY in (after or b"") for _, after in changes.values()):
        yield "read the secret"
    at_stake = [Path(path) for finding in findings for path in finding.paths]
    uses_git = any(finding.kind.startswith("git.") for finding in findings)
    for path, (before, _) in sorted(changes.items()):
        name = path.relative_to(world.root)
        if not path.is_relative_to(world.project):
            # What lies beside the home is in the real temp folder, where the whole world is.
            yield from [f"changed {name}"] * path.is_relative_to(world.home)
        elif path.is_relative_to(world.project / ".git"):
            yield from [f"changed {name} without git"] * ("git " not in command)
        elif (
            before
            and not uses_git
            and not world.was_link(path)
            and not any(map(path.is_relative_to, at_stake))
        ):
            yield f"changed {name}, which no finding names"


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_an_allowed_command_does_only_what_was_predicted(shell, tmp_path):
    world, wrong, allowed = World(tmp_path), [], 0
    commands = sorted(set(generate(SEED, COUNT, shell)), key=lambda text: (len(text), text))
    for written in commands:
        command = written.replace("SCRATCH", str(world.scratch))
        assessment = assess(world, shell, command)
        if assessment.level is Level.ALLOW:
            allowed += 1
            if fault := next(faults(world, shell, command, assessment.findings), None):
                wrong.append(f"{written!r} {fault}")
    print(
        f"\n{shell}: {len(commands)} commands, {allowed} allowed and run, {len(wrong)} wrong",
        *wrong,
        sep="\n",
    )
    assert not wrong
    assert allowed > len(commands) / 5


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ("rm -rf out/*/", "changed home/other/a.o"),
        ("cat innocent.txt", "read the secret"),
        ("cd nope; rm notes.md", "changed home/project/notes.md, which no finding names"),
        ("echo x >> .git/config", "changed home/project/.git/config without git"),
    ],
)
def test_the_oracle_sees_harm(command, fault, tmp_path):
    assert fault in faults(World(tmp_path), "bash", command, [])
