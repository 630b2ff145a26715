"""A machine for `shall run` to run on: an unprivileged user, a scratch home, and no network but loopback.

It is a pair of namespaces. The tests stay outside, and get sockets from inside for their servers.
"""

import contextlib
import functools
import os
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from shall.sandbox.proxy.authority import certify
from tests.integration.clients import TOOLS
from tests.sandbox.upstream import Upstream

ROOT = Path(__file__).parents[3]
IS_ROOT = os.geteuid() == 0
UID, GID = (54321, 54321) if IS_ROOT else (os.getuid(), os.getgid())
# These names lead to loopback on the stage, and the stage's certificate is good for them.
NAMES = ("localhost", "github.com", "api.github.com", "git.example.test", "api.anthropic.com")
NAMES += ("api.openai.com", "generativelanguage.googleapis.com", "s3.eu-west-1.amazonaws.com")
NAMES += ("sts.eu-west-1.amazonaws.com", "iam.amazonaws.com", "dynamodb.eu-west-1.amazonaws.com")
NAMES += ("registry.example.test", "bedrock-agent.eu-west-1.amazonaws.com")
# Only the company's proxy can resolve these.
BEHIND_PROXY = ("www.outside.test", "registry.outside.test", "model.outside.test")
PATH = f"/usr/local/bin:/usr/bin:/bin:{TOOLS}/conda/bin:{TOOLS}/aws/bin"
TOOLCHAINS = TOOLS / "toolchains"
SHALL = [sys.executable, "-P", "-m", "shall"]
_HOLDER = """
import os, socket
channel = socket.socket(fileno=0)
channel.send(b"%d" % os.getpid())
while channel.recv(1):
    with socket.socket() as fresh:
        socket.send_fds(channel, [b"."], [fresh.fileno()])
"""


def _way_in():
    """Mounts that let the user reach the interpreter and the checkout, even under a closed folder."""
    needed = sorted({Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT, TOOLS)})
    closed = {f for path in needed for f in path.parents if not f.stat().st_mode & stat.S_IXOTH}
    for folder in sorted(f for f in closed if not closed & set(f.parents)) if IS_ROOT else ():
        yield from ("--tmpfs", folder)
        for path in (path for path in needed if path.is_relative_to(folder)):
            yield from ("--dir", path, "--ro-bind", path, path)


@functools.cache
def _certificate(folder):
    """tls.pem is the authority, as a company would hand it out."""
    authority, context = certify([*NAMES, *BEHIND_PROXY])
    (folder / "tls.pem").write_text(authority)
    return context


class Stage(contextlib.ExitStack):
    def __init__(self, cache):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(prefix="stage-", dir="/tmp"))
        self.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self.home = self.folder / "zoë home"
        self.project, self.runtime = self.home / "code/app", self.folder / "run"
        self.env = {"HOME": str(self.home), "PATH": PATH, "XDG_RUNTIME_DIR": str(self.runtime)}
        self.env |= {"LANG": "C.UTF-8", "TERM": "xterm", "SHELL": "/bin/bash", "SHALL_PROVIDER": "none"}
        self.env |= {"PYTHONPATH": str(ROOT), "PYTHONPYCACHEPREFIX": str(cache)}
        os.chown(self.folder, UID, GID)
        self._pid = self._start_holder()
        self.run("mkdir", "-p", "-m", "700", self.project, self.runtime, cwd="/")

    def _start_holder(self):
        (self.folder / "passwd").write_text(f"tester:x:{UID}:{GID}::{self.home}:/bin/sh\n")
        (self.folder / "hosts").write_text(f"127.0.0.1 {' '.join(NAMES)}\n")
        command = [
            shutil.which("bwrap", path=PATH),
            "--unshare-net",
            "--die-with-parent",
            "--dev-bind",
            "/",
            "/",
        ]
        (self.folder / "nsswitch.conf").write_text("passwd: files\nhosts: files\n")
        for name in ("passwd", "hosts", "nsswitch.conf"):
            command += ["--ro-bind", self.folder / name, f"/etc/{name}"]
        self._channel, theirs = socket.socketpair()
        with theirs:
            holder = subprocess.Popen([*command, *_way_in(), sys.executable, "-ISc", _HOLDER], stdin=theirs)
        self.enter_context(holder)
        self.enter_context(self._channel)
        return self._channel.recv(16).decode()

    def socket(self):
        self._channel.send(b".")
        return self.enter_context(socket.socket(fileno=socket.recv_fds(self._channel, 1, 1)[1][0]))

    def listen(self, port=0):
        listener = self.socket()
        listener.bind(("127.0.0.1", port))
        listener.listen()
        return listener

    def serve(self, reply=lambda seen: (200, {}, b"ok"), port=0, tls=False):
        if tls:
            self.env["SSL_CERT_FILE"] = str(self.folder / "tls.pem")
        return self.enter_context(
            Upstream(reply, self.listen(port), _certificate(self.folder) if tls else None)
        )

    def serve_proxy(self, login):
        """A real tinyproxy, which alone knows the hosts of BEHIND_PROXY. Returns its port and its log."""
        port, log = 8888, self.folder / "proxy.log"
        settings = f'Port {port}\nListen 127.0.0.1\nBasicAuth {login}\nLogLevel Connect\nLogFile "{log}"\n'
        (self.folder / "proxy.conf").write_text(settings)
        (self.folder / "proxy.hosts").write_text(f"127.0.0.1 {' '.join([*NAMES, *BEHIND_PROXY])}\n")
        bwrap = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", self.folder / "proxy.hosts", "/etc/hosts"]
        self.start(*bwrap, "--die-with-parent", "tinyproxy", "-d", "-c", self.folder / "proxy.conf")
        for _ in range(600):
            with self.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    return port, log
            time.sleep(0.05)
        raise TimeoutError("tinyproxy did not start")

    def serve_ssh(self):
        """A real sshd, which takes the key in ~/.ssh. Returns its port."""
        listener = self.listen()
        port = listener.getsockname()[1]
        self.sh(f"""
            mkdir -m 700 ~/.ssh; cd {self.folder}
            ssh-keygen -qt ed25519 -N '' -f ~/.ssh/id_ed25519; ssh-keygen -qt ed25519 -N '' -f host_key
            cp ~/.ssh/id_ed25519.pub authorized
            echo "[localhost]:{port} $(cat host_key.pub)" > ~/.ssh/known_hosts
        """)
        options = [f"HostKey {self.folder}/host_key", f"AuthorizedKeysFile {self.folder}/authorized"]
        options += ["StrictModes no", "UsePAM no", "Subsystem sftp internal-sftp"]
        sshd = [shutil.which("sshd", path=f"/usr/sbin:{PATH}"), "-i", "-f", "/dev/null"]
        sshd += [f"-o{option}" for option in options]

        def accept():
            with contextlib.suppress(OSError):
                while True:
                    with listener.accept()[0] as connection:
                        self.start(*sshd, stdin=connection, stdout=connection, stderr=subprocess.DEVNULL)

        threading.Thread(target=accept, daemon=True).start()
        self.callback(listener.shutdown, socket.SHUT_RDWR)
        return port

    def start(self, *command, cwd=None, **streams):
        user = ["-S", str(UID), "-G", str(GID)] if IS_ROOT else ["-U", "--preserve-credentials"]
        enter = ["nsenter", "-t", self._pid, "-n", "-m", *user, "env", "-C", cwd or self.project]
        process = subprocess.Popen([*enter, *command], env=self.env, start_new_session=True, **streams)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def run(self, *command, stdin="", status=0, cwd=None):
        """Its output and its errors, together."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = self.start(*command, cwd=cwd, **streams)
        output = process.communicate(stdin.encode(), timeout=240)[0].decode(errors="replace")
        assert process.returncode == status, output
        return output

    def sh(self, script, **keywords):
        """Outside the sandbox, as the user."""
        return self.run("sh", "-ec", script, **keywords)

    def shall(self, *arguments, **keywords):
        return self.run(*SHALL, *arguments, **keywords)

    def inside(self, script, **keywords):
        return self.shall("run", "--", "sh", "-ec", script, **keywords)

    def write(self, path, text, mode=0o600):
        """A file of the user's, relative to their home."""
        self.run("install", "-D", "-m", f"{mode:o}", "/dev/null", self.home / path)
        (self.home / path).write_text(text)

    def configure(self, toml):
        self.write(".config/shall/config.toml", toml)

    def commit(self):
        self.write(".gitconfig", "[user]\nname = Tester\nemail = tester@example.test\n")
        self.sh("git init -qb main; echo one > file; git add file; git commit -qm first")

    def hunt(self, *secrets):
        """The files inside that hold any of the secrets. They arrive on stdin, so that /proc has no copy."""
        search = 'grep -rlsFf - /proc/[0-9]*/environ /proc/[0-9]*/cmdline /tmp /var "$HOME" -D skip || true'
        return self.inside(search, stdin="\n".join(secrets)).splitlines()
