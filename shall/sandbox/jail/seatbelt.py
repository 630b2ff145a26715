"""A jail as a profile for macOS's sandbox-exec. Experimental: it has never been run on a Mac."""

import contextlib
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from shall.sandbox.jail.layout import Jail

# Left out on purpose: the Keychain, and Apple Events and Launch Services, which start programs outside.
_SERVICES = (
    "com.apple.system.opendirectoryd.libinfo",
    "com.apple.system.opendirectoryd.membership",
    "com.apple.system.notification_center",
    "com.apple.system.logger",
    "com.apple.logd",
    "com.apple.bsd.dirhelper",
    "com.apple.trustd.agent",
)
_BASE = """\
(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* (subpath "/private/var/db/timezone") (subpath "/private/var/db/dyld"))
(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty")
  (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow system-socket (socket-domain AF_UNIX))"""


def busy_ports() -> list[int] | None:
    """Those on which something listens now. None if that cannot be told. psutil would need root."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        return ports_in(subprocess.check_output(["/usr/sbin/netstat", "-an"], timeout=10).decode("latin-1"))
    return None


def ports_in(listing: str) -> list[int] | None:
    """An address is spelt `127.0.0.1.5432`. Our own door listens, so an empty list is a wrong one."""
    found = re.findall(
        r"^(?:tcp\S* +\d+ +\d+ +\S+\.(\d+) .*LISTEN|udp\S* +\d+ +\d+ +\S+\.(\d+) )", listing, re.M
    )
    return sorted({int(tcp or udp) for tcp, udp in found}) if any(tcp for tcp, _ in found) else None


def profile(
    jail: Jail,
    ports: Sequence[int],
    sockets: Sequence[Path],
    terminal: str | None = None,
    busy: Sequence[int] | None = None,
) -> str:
    """The last rule that matches wins, so the exceptions follow what they narrow.

    A test must reach the server that it starts, and no rule tells that one from the user's. So loopback is
    open but for the ports that are `busy` already.
    """
    own = [jail.own_home, *filter(None, [jail.scratch])]
    placed = [jail.own_home / name for name in jail.placed]
    rules = [
        _BASE,
        _rule("allow mach-lookup", "global-name", _SERVICES),
        _rule("allow file-read*", "subpath", jail.readable),
        _rule("allow file-read* file-write*", "subpath", jail.writable),
        _rule("deny file-read* file-write*", "subpath", jail.hidden),
        _rule("allow file-read* file-write*", "subpath", own),
        _rule("allow file-read*", "subpath", jail.placed.values()),
        _rule("deny file-write*", "subpath", jail.frozen),
        _rule("deny file-write-unlink", "literal", jail.pinned),
        _rule("deny file-write-data", "subpath", placed),
        _rule("allow file-read* file-write* file-ioctl", "literal", filter(None, [terminal])),
        _rule("allow network-outbound", "remote ip", [] if busy is None else ["localhost:*"]),
        _rule("deny network-outbound", "remote ip", (f"localhost:{port}" for port in busy or ())),
        _rule("allow network-bind network-inbound network-outbound", "subpath", [*own, *jail.writable]),
        _rule("allow network-outbound", "remote ip", (f"localhost:{port}" for port in ports)),
        _rule("allow network-outbound", "literal", sockets),
    ]
    return "\n".join(filter(None, rules)) + "\n"


def _rule(head: str, kind: str, values: Iterable[object]) -> str:
    """Empty if there are no values: a rule with no filter would match everything."""
    quoted = (str(value).replace("\\", "\\\\").replace('"', '\\"') for value in values)
    filters = "".join(f'\n  ({kind} "{value}")' for value in quoted)
    return f"({head}{filters})" if filters else ""
