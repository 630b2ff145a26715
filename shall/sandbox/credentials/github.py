"""gh: it sends plain HTTP to a socket of ours, where the token is added and the worst requests stop."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qs

from shall.sandbox.base.environment import dummy
from shall.sandbox.base.outside import Forbidden, Outside, Remedy
from shall.sandbox.base.requests import Forward, Request
from shall.sandbox.credentials.git import GitAccess, GitRemote, not_permitted

MAX_QUERY_BYTES = 16 * 1024 * 1024
_REPOSITORY = r"/(?:repos/([^/]+/[^/]+)|repositories/[^/]+)"
_MINTING = re.compile(
    rf"(/user|{_REPOSITORY})/(gpg_|ssh_signing_)?keys|/(authorizations|applications|app-manifests)(/.*)?"
    r"|.*/(access_tokens|(registration|remove)-token|generate-jitconfig)|/admin/users/.*/authorizations"
)
_METHOD_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")


class GitHub:
    def __init__(self, outside: Outside, access: GitAccess) -> None:
        self._outside, self._access = outside, access
        self._enterprise = outside.env.get("GH_HOST", "").lower() or "github.com"
        self._tokens: dict[str, str] = {}

    def variables(self, folder: Path) -> dict[str, str]:
        names = ["GH_TOKEN"] if self._enterprise == "github.com" else ["GH_TOKEN", "GH_ENTERPRISE_TOKEN"]
        return {name: dummy(name) for name in names} | {
            "GH_CONFIG_DIR": str(folder),
            "GH_NO_UPDATE_NOTIFIER": "1",
        }

    def given_token(self, host: str) -> str:
        """The token that a variable or a stored secret gives for the host, as gh would choose it."""
        names = {
            self._enterprise: ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),
            "github.com": ("GH_TOKEN", "GITHUB_TOKEN"),
        }
        return next(filter(None, map(self._outside.env.get, names.get(host, ()))), "").strip()

    def token(self, host: str) -> str:
        if host in ("github.com", self._enterprise) and not self._tokens.get(host):
            self._tokens[host] = (
                self.given_token(host) or self._outside.output("gh", "auth", "token", "-h", host).strip()
            )
        return self._tokens.get(host, "")

    def forward(self, request: Request) -> Forward:
        dropped = ("authorization", *_METHOD_OVERRIDES)
        headers = {name: value for name, value in request.headers.items() if name not in dropped}
        origin = f"https://{request.host}"
        if request.host in ("api.github.com", "uploads.github.com"):
            host, path = "github.com", request.plain_path()
        elif request.host == self._enterprise != "github.com" and request.path.startswith("/api/"):
            host, path = self._enterprise, re.sub(r"^/api(/v3|/uploads)?", "", request.plain_path())
        else:
            # A download that the API redirected to.
            return Forward("gh", origin, request.target, headers, guarded=True)
        self._check(request, host, path)
        if not (token := self.token(host)):
            name = "GH_TOKEN" if host == "github.com" else "GH_ENTERPRISE_TOKEN"
            raise Forbidden(
                f"there is no token for {host}: outside, run `gh auth login` or `shall config set {name}`"
            )
        return Forward("gh", origin, request.target, headers | {"authorization": f"token {token}"}, (token,))

    def _check(self, request: Request, host: str, path: str) -> None:
        reads = request.method in ("GET", "HEAD")
        if "_method" in parse_qs(request.query):
            raise Forbidden("a request may not override its method")
        if path.startswith("/copilot_internal") or (not reads and _MINTING.fullmatch(path)):
            raise Forbidden("requests that mint credentials are not passed on")
        if reads:
            return
        if path.startswith("/graphql"):
            self._check_graphql(request)
        elif match := re.fullmatch(rf"{_REPOSITORY}(/.*)?", path):
            self._check_write(
                request.method, GitRemote("https", "", host, "", match[1] or "?"), match[2] or ""
            )
        elif request.method == "DELETE" and re.fullmatch("/orgs/[^/]+", path):
            self._check_repository_deletion()

    def _check_write(self, method: str, repository: GitRemote, rest: str) -> None:
        if (method == "DELETE" and not rest) or rest == "/transfer":
            self._check_repository_deletion()
        if method == "DELETE" and rest.startswith(("/git/refs/", "/git/ref/")):
            self._access.check_deletion("refs/" + rest.split("/", 3)[3].removeprefix("refs/"))
        if renamed := re.fullmatch("/branches/(.+)/rename", rest):
            self._access.check_deletion(f"refs/heads/{renamed[1]}")
        if not self._access.permits(repository):
            raise not_permitted(repository)

    def _check_repository_deletion(self) -> None:
        if not self._outside.settings.options.sandbox.allow_repository_deletion:
            raise Forbidden(
                "deleting or giving away a repository needs sandbox.allow_repository_deletion",
                Remedy("sandbox.allow_repository_deletion"),
            )

    def _check_graphql(self, request: Request) -> None:
        request.require_plain_body()
        try:
            # As pairs, so that a repeated key hides nothing.
            pairs = json.loads(request.whole_body(MAX_QUERY_BYTES), object_pairs_hook=list)
            query = " ".join(
                [*(v for k, v in pairs if k == "query"), *parse_qs(request.query).get("query", ())]
            )
        except (ValueError, TypeError, RecursionError):
            raise Forbidden("this GraphQL request cannot be checked") from None
        # These name a branch by an opaque id, so a protected one cannot be told from another.
        if self._access.protected and re.search(r"\b(deleteRef|updateRefs)\b", query):
            raise Forbidden(
                "deleting a branch through GraphQL needs sandbox.allow_branch_deletion",
                Remedy("sandbox.allow_branch_deletion"),
            )
        if re.search(r"\bregenerate\w*(Codes|Token)\b", query):
            raise Forbidden("requests that mint credentials are not passed on")
