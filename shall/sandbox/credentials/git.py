"""Which repositories get the user's credentials, and what a push to them may not do."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from shall.core.text import excerpt
from shall.sandbox.base.frozen import GitFolders
from shall.sandbox.base.outside import Forbidden, Outside, Remedy

MAX_PUSH_HEADER = 8 * 1024 * 1024
_HOST = r"(?:(?P<user>[^/@]+)@)?(?P<host>\w[\w.-]*)"
_URL = re.compile(rf"(?P<scheme>https?|ssh)://{_HOST}(?::(?P<port>\d{{1,5}}))?(?P<path>/.*)")
_SCP_LIKE = re.compile(rf"{_HOST}:(?P<path>(?!//|:).+)")
_UPDATE = re.compile(rb"[0-9a-f]{40,64} ([0-9a-f]{40,64}) (refs/[^\0\s]+)(\0.*)?\n?", re.DOTALL)
# The user's settings that are copied in. None of them holds a secret or names a program.
_PERSONAL = re.compile(
    r"user\.(name|email)|init\.defaultbranch|(pull|push)\.(rebase|ff|default)|core\.autocrlf"
)


@dataclass(frozen=True)
class GitRemote:
    scheme: str
    user: str
    host: str
    port: str
    path: str

    @classmethod
    def parse(cls, url: str) -> "GitRemote | None":
        match = _URL.fullmatch(url) or _SCP_LIKE.fullmatch(url)
        if match is None:
            return None
        parts = match.groupdict("")
        scheme = parts.get("scheme", "ssh")
        return cls(scheme, parts["user"], parts["host"].lower(), parts.get("port", ""), parts["path"])

    @property
    def address(self) -> str:
        usual = self.port in ("", {"ssh": "22", "http": "80", "https": "443"}[self.scheme])
        return self.host if usual else f"{self.host}:{self.port}"

    @property
    def name(self) -> str:
        """As `network.repositories` spells it."""
        return f"{self.address}/{self.path.strip('/').removesuffix('.git')}".lower()

    @property
    def alias(self) -> str:
        """The host that git inside asks the proxy for. It would not ask for a loopback one."""
        local = self.host == "localhost" or self.host.startswith("127.")
        return self.address.replace(self.host, f"{self.host}.invalid", 1) if local else self.address


@dataclass(frozen=True)
class GitAccess:
    # The project's remotes, by the URL that its configuration has.
    remotes: dict[str, GitRemote]
    patterns: Sequence[str]
    # Patterns of the branches that may not be deleted.
    protected: Sequence[str]

    @classmethod
    def of(cls, outside: Outside, repository: GitFolders) -> "GitAccess":
        rewrites = {
            prefix: key.removeprefix("url.").removesuffix(".insteadof")
            for key, prefix in repository.user_config
            if re.fullmatch(r"url\..*\.insteadof", key)
        }
        remotes = {}
        for key, url in repository.config:
            if re.fullmatch(r"remote\..*\.(push)?url", key):
                prefix = max(filter(url.startswith, rewrites), key=len, default="")
                if remote := GitRemote.parse(rewrites.get(prefix, "") + url.removeprefix(prefix)):
                    remotes[url] = remote
        settings = outside.settings
        layers = filter(None, [settings.options, settings.untrusted])
        protected = {branch for layer in layers for branch in layer.all_protected_branches}
        if settings.options.sandbox.allow_branch_deletion:
            protected.clear()
        patterns = [pattern.removesuffix(".git") for pattern in settings.options.network.repositories]
        return cls(remotes, patterns, sorted(protected))

    def permits(self, wanted: GitRemote) -> bool:
        if ".." in wanted.path.split("/"):
            return False
        own = any(remote.name == wanted.name for remote in self.remotes.values())
        return own or any(fnmatchcase(wanted.name, pattern) for pattern in self.patterns)

    def web_hosts(self) -> dict[str, GitRemote]:
        """The servers that git reaches through the proxy, by their aliases."""
        named = filter(None, (GitRemote.parse(f"https://{pattern}") for pattern in self.patterns))
        return {r.alias: r for r in (*named, *self.remotes.values()) if r.scheme != "ssh"}

    def check_deletion(self, ref: str) -> None:
        branch = ref.removeprefix("refs/heads/")
        if branch != ref and any(fnmatchcase(branch.lower(), pattern.lower()) for pattern in self.protected):
            raise Forbidden(
                f"{excerpt(branch)} is a protected branch, and sandbox.allow_branch_deletion is not set",
                Remedy("sandbox.allow_branch_deletion"),
            )

    def check_push(self, read: Callable[[int], bytes]) -> None:
        """Read the list of updates that opens a push. What is not understood is refused."""
        for line in _packets(read):
            if update := _UPDATE.fullmatch(line):
                if not update[1].strip(b"0"):
                    self.check_deletion(update[2].decode(errors="replace"))
            elif not re.fullmatch(rb"shallow [0-9a-f]+\n?", line):
                raise Forbidden("this push cannot be checked (signed pushes are not passed on)")

    def config_inside(self, repository: GitFolders) -> str:
        """Sends https remotes to the proxy as plain http. The host keeps its name, which gh looks for."""
        # The upstream of a branch cannot be saved, since .git/config is frozen.
        entries = [("include.path", "/etc/gitconfig"), ("push.default", "current")]
        entries += [(key, value) for key, value in repository.user_config if _PERSONAL.fullmatch(key)]
        for url, remote in self.remotes.items():
            login = f"{remote.user}@" if remote.user else ""
            if remote.scheme != "ssh":
                entries.append((f"url.http://{remote.alias}{remote.path}.insteadOf", url))
            elif GitRemote.parse(url) != remote:
                scp_like = f"{login}{remote.host}:{remote.path}"
                full = f"ssh://{login}{remote.address}{remote.path}" if remote.port else scp_like
                entries.append((f"url.{full}.insteadOf", url))
        for alias, remote in self.web_hosts().items():
            entries.append((f"url.http://{alias}/.insteadOf", f"{remote.scheme}://{remote.address}/"))
        return "".join(_config_lines(entries))


def not_permitted(remote: GitRemote) -> Forbidden:
    message = f"{excerpt(remote.name)} is neither a remote of this project nor in network.repositories"
    # The agent chose the name, and a wildcard in it would allow far more.
    plain = re.fullmatch(r"[\w.:/~@+-]+", remote.name) and ".." not in remote.name
    return Forbidden(message, Remedy("network.repositories", remote.name) if plain else None)


def _packets(read: Callable[[int], bytes]) -> Iterator[bytes]:
    total = 0
    while (head := read(4)) not in (b"", b"0000"):
        size = int(head, 16) if re.fullmatch(rb"[0-9a-f]{4}", head) else 0
        if size <= 4 or (total := total + size) > MAX_PUSH_HEADER or len(line := read(size - 4)) < size - 4:
            raise Forbidden("this push cannot be checked: its list of updates is malformed or over 8 MB")
        yield line


def _config_lines(entries: Iterable[tuple[str, str]]) -> Iterator[str]:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    for key, value in entries:
        section, *middle, name = key.split(".")
        subsection = " " + quoted(".".join(middle)) if middle else ""
        yield f"[{section}{subsection}]\n\t{name} = {quoted(value)}\n"
