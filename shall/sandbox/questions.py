"""The gate, as the sandbox meets it. Anything inside can call it or skip it, so it only answers questions."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from shall.agents import AGENTS
from shall.config.folders import PROJECT_VARIABLE
from shall.core.calls import Call, Shell
from shall.core.text import excerpt
from shall.sandbox.base.environment import secret_values
from shall.sandbox.base.outside import Forbidden, Outside
from shall.sandbox.base.requests import Scrubber

if TYPE_CHECKING:
    from shall.policy import Assessment

# Longer command lines cannot be read on one screen, and what nobody read is not approved.
MAX_SHOWN = 2000


@dataclass(frozen=True)
class Questions:
    outside: Outside
    # The variables that shall itself was started with.
    env: Mapping[str, str]
    # Whether the agent has a person at its prompt.
    attended: bool
    # Asks that person on the terminal. None if nobody is there.
    confirm: Callable[[str], bool | None]
    # Takes each event and its agent's name, for the summary at exit.
    note: Callable[[bytes, str], None]

    def answer(self, payload: bytes, claimed: Mapping[str, str], /, *, agent: str) -> bytes:
        """The hook's answer. The caller's variables are ignored, but for one that shapes the wording."""
        from shall.service.dispatch import respond

        project = str(self.outside.project)
        env = {**self.env, PROJECT_VARIABLE: project, "PWD": project, "TMPDIR": "/tmp"}
        env["SHALL_ATTENDED"] = "1" if self.attended else "0"
        for name in filter(None, (each.sandboxing.attended_variable for each in AGENTS.values())):
            env[name] = "0" if claimed.get(name) == "0" else "1"
        self.note(payload, agent)
        answer = respond(payload, env, agent=agent, sandboxed=True)
        escaped = tuple(json.dumps(secret)[1:-1] for secret in secret_values(self.outside))
        return Scrubber(escaped).whole(answer)

    def clear_remote(self, command: str) -> None:
        """On a listed host, only what the rules would ask about goes to a person."""
        from shall.policy import Level

        assessment = self._assess(command)
        if assessment.level >= Level.ASK:
            self._ask(command, assessment.reason)

    def clear_intercepted(self, command: str, secret: str) -> None:
        """A person decides each time, unless a rule of theirs allows this command."""
        assessment = self._assess(command)
        if assessment.stops or not assessment.findings or not all(f.by_user for f in assessment.findings):
            self._ask(command, f"It would be given {secret}, and could print it.")

    def _assess(self, command: str) -> "Assessment":
        from shall.gate import rules

        project = str(self.outside.project)
        call = Call(Shell(command), cwd=project, env=self.env, project_root=project, sandboxed=True)
        return rules.assess(call, self.outside.settings)

    def _ask(self, command: str, reason: str) -> None:
        if len(command) > MAX_SHOWN:
            raise Forbidden(f"`{excerpt(command)}` needs a person's approval, and is too long to show")
        answer = self.confirm(f"the sandbox wants to run `{command}`. {reason}")
        if answer is None:
            raise Forbidden(
                f"`{excerpt(command)}` needs a person, and there is no terminal. "
                "A rule in the user's settings can allow it"
            )
        if not answer:
            raise Forbidden(f"the user did not allow `{excerpt(command)}`")
