"""What the proxy knows of a request, and what a route makes of it. Routes need no HTTP library."""

import hmac
import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from shall.sandbox.base.outside import Forbidden


class NeedsToken(Forbidden):
    """The request did not show the door's token."""


@dataclass(frozen=True)
class Door:
    """The one loopback port through which the sandbox reaches the network."""

    port: int
    # Demanded where other programs share that loopback, as on macOS.
    token: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def prefix(self) -> str:
        return f"/{self.token}" if self.token else ""

    @property
    def url(self) -> str:
        return f"http://{self.host}{self.prefix}"

    @property
    def variables(self) -> dict[str, str]:
        proxy = f"http://shall:{self.token}@{self.host}" if self.token else self.url
        lower = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "localhost,127.0.0.1,::1"}
        upper = {name.upper(): value for name, value in lower.items()}
        return lower | upper | {"NODE_USE_ENV_PROXY": "1", "SHALL_PROXY_URL": self.url}

    def admits(self, proxy_authorization: str) -> bool:
        expected = basic("shall", self.token)
        return not self.token or hmac.compare_digest(
            proxy_authorization.encode(errors="replace"), expected.encode()
        )


@dataclass(frozen=True)
class Request:
    method: str
    # In lower case, with the port if one was given.
    host: str
    # The path and query as they were sent.
    target: str
    # With names in lower case.
    headers: Mapping[str, str]
    # The next bytes of the body; fewer only at its end. They still go upstream.
    read: Callable[[int], bytes]
    scheme: str = "http"

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def query(self) -> str:
        return self.target.partition("?")[2]

    def plain_path(self) -> str:
        """The path as a server might read it, for matching. One with two readings is refused."""
        path = unquote(self.path)
        if re.search(r"(^|/)\.\.?(/|;|$)|[\\\0-\x1f]|%(2e|2f|5c|25)", path, re.IGNORECASE):
            raise Forbidden("a path with dot segments, backslashes or double escapes is not passed on")
        return re.sub("/+", "/", path).rstrip("/").lower()

    def whole_body(self, limit: int) -> bytes:
        if len(body := self.read(limit + 1)) > limit:
            raise Forbidden(f"this request must be checked whole, and is larger than {limit // 2**20} MB")
        return body

    def require_plain_body(self) -> None:
        if self.headers.get("content-encoding", "identity") != "identity":
            raise Forbidden("this request must be checked, so it cannot be compressed")


@dataclass(frozen=True)
class Forward:
    """Where a request goes, and with which headers."""

    via: str
    # A scheme and host. The request cannot alter it.
    origin: str
    target: str
    headers: Mapping[str, str] = field(repr=False)
    # Blanked out of the response, should the upstream repeat them.
    secrets: tuple[str, ...] = field(default=(), repr=False)
    # Whether the sandbox chose the host, which must then be public and allowed.
    guarded: bool = False
    verified: bool = True
    # What to say if the upstream wants a login.
    if_unauthorized: Forbidden | None = None


def basic(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()


def reads_as_text(secret: str) -> bool:
    """Whether an answer could hold it by chance, as it could a local server's `placeholder` or `sk-1234`."""
    words = re.split(r"[-_. ]", secret)
    plain = all(re.fullmatch(r"([A-Za-z]?[a-z]{0,13}|[A-Z]{1,14})\d*", word) for word in words)
    return plain and len(secret) <= 32 and (len(secret) < 16 or sum(map(str.isdigit, secret)) <= 4)


class Scrubber:
    """Blanks secrets out of a stream without changing its length."""

    def __init__(self, secrets: tuple[str, ...]) -> None:
        self._secrets = [secret.encode(errors="surrogateescape") for secret in secrets if len(secret) >= 8]
        self._held = b""

    def whole(self, data: bytes) -> bytes:
        for secret in self._secrets:
            data = data.replace(secret, b"*" * len(secret))
        return data

    def feed(self, chunk: bytes) -> bytes:
        """Only an ending that could be the start of a secret waits for the next chunk."""
        data = self.whole(self._held + chunk)
        cut = len(data)
        for secret in self._secrets:
            start = data.find(secret[:1], max(0, len(data) - len(secret) + 1))
            while start >= 0 and not secret.startswith(data[start:]):
                start = data.find(secret[:1], start + 1)
            cut = min(cut, start) if start >= 0 else cut
        self._held = data[cut:]
        return data[:cut]

    def rest(self) -> bytes:
        return self._held
