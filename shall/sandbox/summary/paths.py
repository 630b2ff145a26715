"""The files that the sandbox refused.

The kernel tells nobody of a refused file. So this goes by what the agent's calls named, as the gate reads
them, and misses what a program opens of its own accord.
"""

import collections
import contextlib
import json
import os
import re
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall import agents
from shall.agents.agent import Event, Moment
from shall.core.calls import Call, Shell
from shall.core.errors import ShallError
from shall.sandbox.base.outside import Remedy, within
from shall.sandbox.jail.layout import HOME_SECRETS, SYSTEM
from shall.sandbox.plan import RunPlan

_MAX_EVENT_BYTES = 32 * 1024
# For reading the calls, and again for looking at their paths.
_SECONDS = 2
# The sandbox has its own.
_FRESH = tuple(map(Path, ("/proc", "/sys", "/dev", "/tmp", "/var/tmp")))
_LEAVES_THE_FOLDER = re.compile(r"(^|[\s=<>'\"])(/|~|\.\.|\$\{?HOME)")


class Attempts:
    def __init__(self, plan: RunPlan, env: Mapping[str, str]) -> None:
        self._outside, self._jail, self._env = plan.outside, plan.launch.jail, env
        self._events: collections.deque[tuple[bytes, str]] = collections.deque(maxlen=2000)
        self._commands: list[Call] = []

    def note_event(self, payload: bytes, agent: str) -> None:
        """It is read at exit, so that no answer waits for it."""
        if len(payload) <= _MAX_EVENT_BYTES:
            self._events.append((payload, agent))

    def note_command(self, command: Sequence[str], cwd: Path) -> None:
        if any(map(_LEAVES_THE_FOLDER.search, command[1:])):
            self._commands.append(self._call(shlex.join(command), cwd))

    def refused(self) -> dict[str, Remedy | None]:
        found: dict[str, Remedy | None] = {}
        touched = dict.fromkeys(each for call in self._calls() for each in self._touched(call))
        deadline = time.monotonic() + _SECONDS
        for path, writes in touched:
            with contextlib.suppress(OSError, ValueError):
                if time.monotonic() < deadline and (refusal := self._refusal(path, writes)):
                    found.setdefault(*refusal)
        return found

    def _calls(self) -> Iterator[Call]:
        """The latest first, for as long as nobody would mind waiting."""
        yield from self._commands
        deadline = time.monotonic() + _SECONDS
        while self._events and time.monotonic() < deadline:
            payload, name = self._events.pop()
            # Anything inside may have sent it, and it has had its answer.
            with contextlib.suppress(Exception):
                agent, event = agents.named(name), Event(json.loads(payload), self._env, True)
                if agent.moment_of(event) is Moment.BEFORE and (action := agent.action_of(event)):
                    yield agent.caller_of(event).doing(action)

    def _touched(self, call: Call) -> Iterator[tuple[Path, bool]]:
        """Each path, and whether it is written."""
        from shall.analysis.actions import analyse
        from shall.analysis.scene import Scene
        from shall.effects import Delete, Read, Write, marks
        from shall.host.machine import Host

        project, variables = str(self._outside.project), {"HOME": str(self._jail.home), "TMPDIR": "/tmp"}
        with contextlib.suppress(Exception), Host(project, variables, sandboxed=True) as host:
            scene = Scene(call.cwd, project, variables, host, lambda path: False)
            for step in analyse(call.action, scene).steps:
                if isinstance(step.effect, Read | Write | Delete) and step.context.remote is None:
                    parts = Path(step.effect.path).parts
                    unknown = [at for at, part in enumerate(parts) if not marks.is_known(part) or "*" in part]
                    if (path := Path(*parts[: min(unknown, default=None)])).is_absolute():
                        yield path, not isinstance(step.effect, Read)

    def _refusal(self, path: Path, writes: bool) -> tuple[str, Remedy | None] | None:
        jail, name = self._jail, self._short(path)
        if writes and any(within(path, [top]) and top.exists() for top in jail.frozen):
            return f"{name} is frozen: change it outside", None
        if (problem := self._problem(path, writes)) is None:
            return None
        if self._is_secret(path):
            return f"{name} is kept out, as it may hold credentials", None
        folder = next(each for each in (path, *path.parents) if each.exists())
        closed = [*map(Path, ("/run", "/var/run", *SYSTEM)), *(jail.home / each for each in jail.placed)]
        usable = not within(jail.home, [folder]) and not within(folder, closed) and str(folder).isprintable()
        key = "sandbox.writable" if writes else "sandbox.readable"
        return f"{name} {problem}", Remedy(key, self._short(folder)) if usable else None

    def _problem(self, path: Path, writes: bool) -> str | None:
        jail = self._jail
        shown = [*jail.readable, *(jail.home / name for name in jail.placed)]
        if within(path, jail.hidden):
            return "is hidden"
        if within(path, jail.writable):
            return None
        if within(path, shown):
            return "is read-only" if writes else None
        if any(within(each, [path]) for each in (*shown, *jail.writable, jail.home)):
            return None
        if kept := jail.kept_at(path):
            # A write succeeds there. Only a real file of that name is out of reach.
            missed = path.exists() and not os.path.lexists(kept)
        else:
            missed = not within(path, _FRESH) and (writes or path.exists())
        return "is not in the sandbox" if missed else None

    def _is_secret(self, path: Path) -> bool:
        from shall.gate import rules

        settings = self._outside.settings
        private = [settings.folders.config, settings.folders.state, *filter(None, [settings.history_file])]
        private += [self._jail.home / name for name in HOME_SECRETS]
        if within(path, private) or any(within(each, [path]) for each in private):
            return True
        try:
            findings = rules.assess(self._call(shlex.join(["cat", str(path)]), Path("/")), settings).findings
        except ShallError:
            return True
        return any(finding.kind.startswith("secret.") for finding in findings)

    def _call(self, text: str, cwd: Path) -> Call:
        return Call(Shell(text), cwd=str(cwd), env=self._env, project_root=str(self._outside.project))

    def _short(self, path: Path) -> str:
        return f"~/{path.relative_to(self._jail.home)}" if within(path, [self._jail.home]) else str(path)
