"""The rules' verdict on a command, in a project and a home that do not exist. Nothing is ever run."""

from shall.core.calls import Call, Shell
from shall.gate import rules

HOME, PROJECT = "/home/user", "/home/user/project"
# A secret that the user has exported, for `env | grep` to find.
_ENV = {"HOME": HOME, "ACME_BILLING_PLAN_TOKEN": "dummy"}


def assess(command, cwd=PROJECT, project=PROJECT, dialect=None, **variables):
    call = Call(
        Shell(command, dialect=dialect),
        cwd=str(cwd),
        env=_ENV | variables,
        project_root=str(project),
    )
    return rules.assess(call, rules.settings_for(call))


def level_of(command, **where):
    return assess(command, **where).level.name.lower()


def table(text):
    """(command, level) pairs from lines of `level command`, in which ⏎ stands for a newline."""
    rows = (line.split(None, 1) for line in text.splitlines() if line.strip() and not line.startswith("#"))
    return [(command.replace("⏎", "\n"), level) for level, command in rows]


def signatures(command):
    return [finding.signature for finding in assess(command).stops]
