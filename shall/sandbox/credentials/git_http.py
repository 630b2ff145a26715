"""git over https: the login is added for the project's repositories, and others are asked without one."""

import re
from dataclasses import replace

from shall.sandbox.base.outside import Forbidden, Outside
from shall.sandbox.base.requests import Forward, Request, basic
from shall.sandbox.credentials.git import GitAccess, GitRemote, not_permitted
from shall.sandbox.credentials.github import GitHub

_ENDPOINT = re.compile(r"(/[\w.~%@+/-]+?)/(info/refs|git-upload-pack|git-receive-pack)")


class PushRefused(Forbidden):
    def for_git(self) -> bytes:
        """On the error band of git's own protocol: it does not show the text of an HTTP error here."""
        text = f"\x03shall: {self}\n".encode()
        return b"%04x" % (len(text) + 4) + text + b"0000"


class GitOverHttp:
    def __init__(self, outside: Outside, access: GitAccess, github: GitHub) -> None:
        self._outside, self._access, self._github = outside, access, github
        self.hosts = access.web_hosts()
        self._logins: dict[str, tuple[str, str]] = {}

    def forward(self, request: Request) -> Forward:
        server = self.hosts[request.host]
        origin = f"{server.scheme}://{server.address}"
        anonymous = Forward("git", origin, request.target, request.headers, guarded=True)
        endpoint = _ENDPOINT.fullmatch(request.path)
        if endpoint is None or request.method not in ("GET", "POST"):
            return anonymous
        request.plain_path()
        remote = replace(server, path=endpoint[1])
        if not self._access.permits(remote):
            return replace(anonymous, if_unauthorized=not_permitted(remote))
        if endpoint[2] == "git-receive-pack":
            request.require_plain_body()
            try:
                self._access.check_push(request.read)
            except Forbidden as refusal:
                raise PushRefused(str(refusal), refusal.remedy) from None
        headers = dict(request.headers)
        advice = Forbidden(
            f"{server.address} wants a login that works: set GH_TOKEN, or a git credential helper outside"
        )
        forward = Forward("git", origin, request.target, headers, if_unauthorized=advice)
        if (login := self._login(remote)) is None:
            return forward
        headers["authorization"] = basic(*login)
        return replace(forward, secrets=(login[1], headers["authorization"].split()[1]))

    def _login(self, remote: GitRemote) -> tuple[str, str] | None:
        if remote.name not in self._logins and (login := self._find_login(remote)):
            self._logins[remote.name] = login
        return self._logins.get(remote.name)

    def _find_login(self, remote: GitRemote) -> tuple[str, str] | None:
        if remote.scheme == "https" and (token := self._github.given_token(remote.address)):
            return "x-access-token", token
        user = f"{remote.user}@" if remote.user else ""
        question = f"url={remote.scheme}://{user}{remote.address}{remote.path}\n\n"
        lines = self._outside.output("git", "credential", "fill", stdin=question).splitlines()
        answer = dict(line.partition("=")[::2] for line in lines)
        if "password" in answer:
            return answer.get("username", ""), answer["password"]
        token = self._github.token(remote.address) if remote.scheme == "https" else ""
        return ("x-access-token", token) if token else None
