"""ssh, and so scp, rsync and git over ssh. The real client runs outside, with options of our choosing."""

import contextlib
import getopt
import re
import shlex
import subprocess
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from shall.core.text import excerpt
from shall.sandbox.base.network_log import NetworkLog
from shall.sandbox.base.outside import Forbidden, Outside, Remedy
from shall.sandbox.credentials.git import GitAccess, GitRemote, not_permitted
from shall.sandbox.credentials.relay import REFUSED_STATUS, Relayed

_FLAGS = "46aCnqsTtvxi:l:o:p:"
# Nothing is forwarded, nothing runs locally, and no prompt appears on the user's terminal.
_FORCED = (
    *("BatchMode=yes", "ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no", "Tunnel=no"),
    *("PermitLocalCommand=no", "EscapeChar=none", "ControlMaster=no", "ForkAfterAuthentication=no"),
)
_REDIRECTING = re.compile(r"proxy\w+|hostname|(local|remote|dynamic)forward|localcommand")
_GIT_COMMAND = re.compile(r"git[- ](upload-pack|receive-pack|upload-archive) '([\w~/][\w.~@+/ -]*)'")


@dataclass(frozen=True)
class Login:
    user: str
    host: str
    port: str
    command: str
    # Those of -s, -t and -n that were given.
    flags: tuple[str, ...] = ()

    @property
    def destination(self) -> str:
        return f"{self.user}@{self.host}" if self.user else self.host

    @property
    def name(self) -> str:
        """As `network.ssh_hosts` spells it."""
        return self.destination + ("" if self.port in ("", "22") else f":{self.port}")

    def matches(self, pattern: str) -> bool:
        """The user and the port count: `staging` is the login that ~/.ssh/config gives it, and no other."""
        same_shape = all((mark in pattern) == (mark in self.name) for mark in "@:")
        return same_shape and fnmatchcase(self.name.lower(), pattern.lower())


def parse_login(arguments: Sequence[str]) -> Login:
    """Options that choose keys or tune the connection are dropped, since the user's own apply."""
    try:
        options, words = getopt.getopt(list(arguments), _FLAGS)
        later, command = getopt.getopt(words[1:], _FLAGS)
    except getopt.GetoptError as error:
        raise Forbidden(f"ssh -{error.opt} is not available in the sandbox") from None
    given = {}
    for flag, value in (*options, *later):
        name, *setting = re.split(r"[=\s]+", value.strip(), maxsplit=1)
        if flag != "-o":
            given[flag] = value
        elif _REDIRECTING.fullmatch(name.lower()):
            raise Forbidden(f"ssh -o {name} is not available in the sandbox: put it in ~/.ssh/config outside")
        elif name.lower() in ("user", "port"):
            given["-l" if name.lower() == "user" else "-p"] = "".join(setting)
    user, _, host = "".join(words[:1]).rpartition("@")
    flags = tuple(flag for flag in ("-s", "-t", "-n") if flag in given)
    login = Login(given.get("-l", user), host, given.get("-p", ""), " ".join(command), flags)
    shapes = (r"(\w[\w.-]*)?", login.user), (r"\w[\w.-]*", login.host), (r"\d{0,5}", login.port)
    if not all(re.fullmatch(shape, part, re.ASCII) for shape, part in shapes):
        raise Forbidden("usage: ssh [-p PORT] [USER@]HOST [COMMAND]")
    return login


@dataclass(frozen=True)
class Ssh:
    outside: Outside
    access: GitAccess
    log: NetworkLog
    # The process group that ends with the run.
    group: int
    # Raises `Forbidden` unless the rules or a person let the command line run.
    clear: Callable[[str], None]

    def run(self, job: Relayed) -> int:
        login = parse_login(job.arguments)
        git = _GIT_COMMAND.fullmatch(login.command)
        try:
            if git:
                self._check_repository(login, git[2])
            else:
                self._check_host(login)
            self.log.reached("ssh", login.name)
            if git and git[1] == "receive-pack":
                status = self._push(job, login)
            else:
                status = job.attend(self._start(login, job.streams, for_git=bool(git)))
        except Forbidden as refusal:
            self.log.refused("ssh", login.name, refusal)
            raise
        if status == REFUSED_STATUS:
            self.log.failed("ssh", login.name, "ssh could not connect or log in")
        return status

    def _check_repository(self, login: Login, path: str) -> None:
        wanted = GitRemote("ssh", login.user, login.host.lower(), login.port, path)
        users = {"", "git", *(r.user for r in self.access.remotes.values() if r.host == wanted.host)}
        permitted = login.user in users and self.access.permits(wanted)
        if login.flags or not (permitted or self._is_listed(login)):
            raise not_permitted(wanted)

    def _check_host(self, login: Login) -> None:
        if "git-lfs-authenticate" in login.command:
            raise Forbidden("git-lfs-authenticate mints a token, so it is not passed on")
        if not self._is_listed(login):
            raise Forbidden(
                f"{login.name} is not in network.ssh_hosts", Remedy("network.ssh_hosts", login.name)
            )
        if re.search(r"git[- ]receive-pack", login.command):
            raise Forbidden(f"`{excerpt(login.command)}` is a push that cannot be checked")
        self.clear(shlex.join(["ssh", login.destination, *filter(None, [login.command])]))

    def _is_listed(self, login: Login) -> bool:
        return any(map(login.matches, self.outside.settings.options.network.ssh_hosts))

    def _start(self, login: Login, streams: Sequence[int], *, for_git: bool) -> "subprocess.Popen[bytes]":
        env = self.outside.trusted_env
        own = env.get("GIT_SSH_COMMAND") or dict(self.outside.git_config()).get("core.sshcommand")
        if for_git and own:
            client = ["/bin/sh", "-c", f'exec env {own} "$@"', "ssh"]
        elif found := self.outside.find("ssh"):
            client = [found]
        else:
            raise Forbidden("ssh is not installed")
        options = ["-oIgnoreUnknown=ForkAfterAuthentication,UseKeychain", *(f"-o{each}" for each in _FORCED)]
        options += [*login.flags, *(["-p", login.port] if login.port else [])]
        return subprocess.Popen(
            [*client, *options, "--", login.destination, *filter(None, [login.command])],
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            env=env,
            cwd=self.outside.home,
            process_group=self.group,
        )

    def _push(self, job: Relayed, login: Login) -> int:
        """No byte of a push goes out until its list of updates has been read and checked."""
        process = self._start(login, [subprocess.PIPE, *job.streams[1:]], for_git=True)
        refusals: list[Forbidden] = []
        head = bytearray()

        def read(count: int) -> bytes:
            start = len(head)
            while (missing := start + count - len(head)) and (chunk := job.read(missing)):
                head.extend(chunk)
            return bytes(head[start:])

        def feed() -> None:
            assert process.stdin
            with contextlib.suppress(OSError), process.stdin as sink:
                try:
                    self.access.check_push(read)
                except Forbidden as refusal:
                    refusals.append(refusal)
                    sink.write(b"0000")
                    return
                chunk = bytes(head)
                while chunk:
                    sink.write(chunk)
                    sink.flush()
                    chunk = job.read(2**16)

        threading.Thread(target=feed, daemon=True).start()
        status = job.attend(process)
        if refusals:
            raise refusals[0]
        return status
