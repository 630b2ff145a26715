"""One `shall run`, from the plan to the audit."""

import contextlib
import functools
import os
import resource
import secrets
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from shall import snapshots
from shall.config import private_folder
from shall.core.errors import ShallError
from shall.sandbox.base import sockets
from shall.sandbox.base.keyboard import has_keyboard
from shall.sandbox.base.network_log import NetworkLog
from shall.sandbox.base.outside import Outside, real, within
from shall.sandbox.base.requests import Door
from shall.sandbox.base.terminal import Terminal
from shall.sandbox.credentials.relay import Relayed, attend_relay
from shall.sandbox.credentials.ssh import Ssh
from shall.sandbox.intercept import run_intercepted
from shall.sandbox.jail.checks import find_launcher
from shall.sandbox.jail.guardian import Guardian, guarding
from shall.sandbox.jail.launch import SHARED_HOST, Jailed, JailLaunch
from shall.sandbox.plan import RunPlan, Wish, make_plan, records_folder
from shall.sandbox.proxy.network import Network
from shall.sandbox.questions import Questions
from shall.sandbox.review import auditing, say, take_baseline
from shall.sandbox.summary.beside import written_beside
from shall.sandbox.summary.paths import Attempts
from shall.sandbox.summary.report import tell_outcome
from shall.service.server import serve_connection

DOOR_PORT = 31280
_PASSED_ON = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP)
Handler = Callable[[socket.socket], object]


def preview(outside: Outside, wish: Wish) -> RunPlan:
    """The plan of a run that does not take place."""
    try:
        launcher = find_launcher(outside.trusted_env)
    except ShallError as error:
        say(str(error))
        launcher = "bwrap"
    return make_plan(outside, wish, launcher, Path("/tmp/shall-run-XXXXXXXX"), _private_door(outside, wish))


def run(outside: Outside, wish: Wish, env: Mapping[str, str]) -> int:
    """The command's exit status."""
    launcher = find_launcher(outside.trusted_env)
    # Only what exists can be hidden.
    private_folder(outside.settings.folders.config)
    private_folder(outside.settings.folders.state)
    # Modules are loaded while the agent runs, and `python -m` would look for them in the project.
    sys.path[:] = [
        entry
        for entry in sys.path
        if not within(real(entry), outside.writable) or within(real(entry), [real(sys.prefix)])
    ]
    with guarding(env) as guardian, contextlib.ExitStack() as stack:
        shared = stack.enter_context(_listen(0)) if SHARED_HOST else None
        door = (
            Door(shared.getsockname()[1], secrets.token_hex(16)) if shared else _private_door(outside, wish)
        )
        plan = make_plan(outside, wish, launcher, guardian.folder, door)
        for fault in plan.network.faults:
            say(fault)
        _unpack(plan)
        session = _Session(plan, guardian, stack)
        if shared:
            session.serve(shared, session.network.attend_door)
        with auditing(plan):
            return session.run(wish, env)


class _Session:
    def __init__(self, plan: RunPlan, guardian: Guardian, stack: contextlib.ExitStack) -> None:
        self._plan, self._guardian, self._stack = plan, guardian, stack
        outside = plan.outside
        self._log = NetworkLog(records_folder(outside) / "network.jsonl")
        egress, authorities = plan.network.egress, plan.network.authorities
        self.network = Network(plan.door, plan.credentials, egress, self._log, authorities)
        stack.callback(self.network.close)

    def run(self, wish: Wish, env: Mapping[str, str]) -> int:
        plan, settings = self._plan, self._plan.outside.settings
        terminal = Terminal()
        headless = any(word.partition("=")[0] in ("-p", "--prompt") for word in wish.command[1:])
        attended = has_keyboard() and os.isatty(1) and not headless
        attempts, began = Attempts(plan, env), time.time()
        self._open_sockets(Questions(plan.outside, env, attended, terminal.confirm, attempts.note_event))
        published = [(self._stack.enter_context(_listen(a)), b) for a, b in _relayed(wish.published)]
        with self._started(plan.launch, terminal.streams, own_terminal=True) as running:
            for listener, port in published:
                self.serve(listener, functools.partial(_attend_published, running, port))
            take_baseline(settings)
            pause, resume = (
                functools.partial(running.signal_all, n) for n in (signal.SIGSTOP, signal.SIGCONT)
            )
            wake = functools.partial(running.signal_command, signal.SIGCONT)
            with (
                snapshots.pausing_on_rollback(settings, pause, resume),
                terminal.relaying(wake, running.awaits_input),
            ):
                _pass_signals_on(running, terminal)
                _allow_more_descriptors()
                running.proceed()
                status = running.wait()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        if status:
            attempts.note_command(wish.command, wish.cwd)
        tell_outcome(plan, self._log, attempts.refused(), written_beside(plan, began), failed=status != 0)
        return status

    def serve(self, listener: socket.socket, handler: Handler) -> None:
        sockets.serve(listener, handler)
        self._stack.callback(sockets.stop, listener)

    def _open_sockets(self, questions: Questions) -> None:
        plan = self._plan
        ssh = Ssh(plan.outside, plan.access, self._log, self._guardian.group, questions.clear_remote)
        second = functools.partial(run_intercepted, plan, questions, self._started)
        runners: dict[str, Callable[[Relayed], int]] = {
            "ssh": ssh.run,
            **dict.fromkeys(plan.intercepted, second),
        }
        handlers: dict[str, Handler] = {
            "gate": lambda connection: serve_connection(connection, questions.answer),
            "relay": lambda connection: attend_relay(connection, runners),
            "gh": self.network.attend_gh,
        }
        for name, handler in handlers.items():
            self.serve(
                socket.create_server(str(plan.launch.kit / f"{name}.sock"), family=socket.AF_UNIX), handler
            )

    @contextlib.contextmanager
    def _started(
        self, launch: JailLaunch, streams: Sequence[int], own_terminal: bool = False
    ) -> Iterator[Jailed]:
        with contextlib.ExitStack() as stack:
            running = Jailed(launch, streams, own_terminal=own_terminal)
            stack.callback(running.close)
            if SHARED_HOST and own_terminal:
                self._guardian.adopt(running.process.pid)
            for port, listener in running.listeners().items():
                local = functools.partial(self.network.attend_local_port, port)
                sockets.serve(listener, self.network.attend_door if port == self._plan.door.port else local)
                stack.callback(sockets.stop, listener)
            yield running


def _private_door(outside: Outside, wish: Wish) -> Door:
    taken = {*outside.settings.options.network.local_ports, *wish.published.values()}
    return Door(next(port for port in range(DOOR_PORT, 2**16) if port not in taken))


def _relayed(published: Mapping[int, int]) -> list[tuple[int, int]]:
    """With a shared loopback, a port that keeps its number is there already."""
    return [(outer, inner) for outer, inner in published.items() if not SHARED_HOST or outer != inner]


def _attend_published(running: Jailed, port: int, client: socket.socket) -> None:
    sockets.join(client, running.dial(port))


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise ShallError(
            f"port {port} cannot be published ({os.strerror(error.errno or 0)}): "
            "choose another with --publish OUTSIDE:INSIDE"
        ) from None


def _unpack(plan: RunPlan) -> None:
    jail = plan.launch.jail
    for folder in (*jail.stand_ins.values(), *filter(None, [jail.scratch])):
        private_folder(folder)
    for name, text in plan.files.items():
        path = plan.launch.kit / name
        private_folder(path.parent)
        path.write_bytes(os.fsencode(text))
        path.chmod(0o700 if name.startswith("bin/") else 0o600)


def _pass_signals_on(running: Jailed, terminal: Terminal) -> None:
    for number in _PASSED_ON:
        signal.signal(number, lambda number, frame: running.signal_command(number))
    signal.signal(signal.SIGWINCH, lambda number, frame: terminal.resize())

    def suspend(number: int, frame: object) -> None:
        running.signal_all(signal.SIGSTOP)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        signal.signal(number, suspend)
        running.signal_all(signal.SIGCONT)

    signal.signal(signal.SIGTSTP, suspend)


def _allow_more_descriptors() -> None:
    """Each connection takes two or three, and the usual limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
