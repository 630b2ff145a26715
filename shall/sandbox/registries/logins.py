"""Where a registry's login may go, and for what."""

import contextlib
import re
from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from shall.sandbox.base.company import authority, is_loopback
from shall.sandbox.base.outside import Forbidden, Remedy
from shall.sandbox.base.requests import Forward, Request, basic

# An index often keeps the packages themselves under another path of its host.
_PACKAGE_FILE = re.compile(r".*(\.(whl|tar\.gz|tgz|zip|crate)(\.metadata)?|/\d[^/]*/download)")
_AUDIT = re.compile(r".*/-/npm/v1/security/(audits|advisories)(/quick|/bulk)?")
# Those of npm, crates.io, Artifactory and Nexus. Some answer a plain GET with a login.
_MINTING = re.compile(
    r"/-/(npm/v1/(tokens|user|oidc)|user|v1/(login|done))(/|$)|/api/v1/me/tokens"
    r"|/api/(security|npm/auth$|npm/[^/]+/auth/[^/]+$|gems/.*/api_key)|^/access/api/"
    r"|^(/nexus)?/service/(rest|siesta)/.*(token|security|api-key)"
)


@dataclass(frozen=True)
class Registry:
    scheme: str
    host: str
    port: int
    # As `Request.plain_path` spells it.
    path: str
    # Real names, passwords and tokens, by their dummies.
    swaps: Mapping[str, str] = field(default_factory=dict, repr=False)
    # False where the user's own settings skip the check of its certificate.
    verified: bool = True

    @classmethod
    def at(cls, url: str) -> "Registry | None":
        with contextlib.suppress(ValueError):
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", parts.hostname or "", re.A):
                path = re.sub(r"/\+?simple$", "", unquote(parts.path).lower().rstrip("/"))
                port = parts.port or (443 if parts.scheme == "https" else 80)
                return cls(parts.scheme, parts.hostname or "", port, path)
        return None

    @property
    def place(self) -> str:
        return authority(self.host, self.port)

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.place.removesuffix(':443' if self.scheme == 'https' else ':80')}"

    def covers(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self.path}/") or bool(_PACKAGE_FILE.fullmatch(path))

    def real_login(self, header: str) -> tuple[str, tuple[str, ...]] | None:
        """The Authorization header without dummies, and the secrets in it. None if it has none of ours."""
        scheme, _, token = header.rpartition(" ")
        if real := self.swaps.get(token):
            return f"{scheme} {real}".strip(), (real.split()[-1],)
        if scheme.lower() == "basic" and self.swaps.keys() & (pair := decode_pair(token)):
            user, password = (self.swaps.get(part, part) for part in pair)
            header = basic(user, password)
            # Where a token stands as the name, the password is empty or a fixed word.
            return header, (password, header.split()[1], *([user] if len(user) > len(password) + 16 else []))
        return None


@dataclass(frozen=True)
class Registries:
    known: Sequence[Registry] = ()
    allow_publishing: bool = False

    @property
    def with_login(self) -> list[Registry]:
        return [registry for registry in self.known if registry.swaps]

    def at(self, host: str, port: int) -> Registry | None:
        """One with a login there."""
        return next((r for r in self.with_login if (r.host, r.port) == (host.lower(), port)), None)

    def on_local_port(self, port: int) -> Registry | None:
        return next((r for r in self.with_login if is_loopback(r.host) and r.port == port), None)

    def forward(self, server: Registry, request: Request) -> Forward:
        """To `server`, whichever host the request names. Without a dummy, it goes as it came."""
        here = [each for each in self.with_login if each.origin == server.origin]
        verified = all(each.verified for each in here)
        plain = Forward(
            "registry", server.origin, request.target, request.headers, guarded=True, verified=verified
        )
        given = request.headers.get("authorization", "")
        logins = [(each, login) for each in here if (login := each.real_login(given))]
        if not logins:
            return plain
        path = request.plain_path()
        if _MINTING.search(path):
            raise Forbidden("requests that manage or mint registry tokens are not passed on")
        headers = {k: v for k, v in request.headers.items() if k != "authorization" and "-method" not in k}
        login = next((login for each, login in logins if each.covers(path)), None)
        if login is None:
            refusal = Forbidden(f"the login for {server.origin} is sent only to its registry's own paths")
            return replace(plain, headers=headers, if_unauthorized=refusal)
        reads = request.method in ("GET", "HEAD") or (request.method == "POST" and _AUDIT.fullmatch(path))
        if not self.allow_publishing and (not reads or "_method=" in request.query):
            raise Forbidden(
                f"publishing to {server.origin}, or changing it, needs sandbox.allow_publishing",
                Remedy("sandbox.allow_publishing"),
            )
        return replace(plain, headers=headers | {"authorization": login[0]}, secrets=login[1])


def decode_pair(text: str) -> tuple[str, str]:
    """The name and password of Basic authentication."""
    user, _, password = decode(text).partition(":")
    return user, password


def decode(text: str) -> str:
    try:
        return b64decode(text + "==").decode(errors="surrogateescape")
    except ValueError:
        return ""
