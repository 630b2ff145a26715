"""Which of the agent's own settings count. A repository that was just cloned must not open the gate."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from shall.agents import AGENTS
from shall.config import Settings
from shall.config.load import digest, read_cached
from shall.core.calls import Action, Call, Caller, Mcp, Shell
from shall.core.checkouts import root_of
from shall.core.permissions import PathPermit, PermissionFile, Permissions, Permit
from shall.effects.facts import NotKnown
from shall.effects.paths import is_within
from shall.host.machine import Host
from shall.policy.permits import Permits
from shall.policy.place import Place, Zone


class AgentSettings:
    def __init__(self, caller: Caller, settings: Settings) -> None:
        self._caller, self._settings = caller, settings
        self._home = os.path.realpath(settings.folders.home)
        self._roots = tuple(filter(None, (settings.shared, settings.root, settings.project)))
        agent = AGENTS.get(caller.origin.agent or "")
        self.title = agent.title if agent else ""
        self.permissions = agent.permissions(caller, self._roots) if agent else Permissions()

    def permits(self, call: Call) -> Permits:
        files = self.permissions.files
        ask = [permit for file in files for permit in file.ask if _bears_on(permit, call.action)]
        deny = [permit for file in files for permit in file.deny if _bears_on(permit, call.action)]
        return Permits(self.title, call.action.text, ask, deny, lambda: self._allowed(call.action))

    def folders(self, place: Place) -> tuple[str, ...]:
        """Those that become part of the project. A temp folder has more freedom as it is."""
        if self._caller.sandboxed:
            return ()
        own: set[str] = set()
        foreign: set[str] = set()
        for file in self.permissions.files:
            if file.folders:
                (own if self.counts(file) else foreign).update(map(os.path.realpath, file.folders))
        # The session's list has those of the files that do not count, too.
        own |= set(map(os.path.realpath, self.permissions.session_folders())) - foreign
        narrow = (folder for folder in sorted(own) if not is_within(self._home, folder))
        return tuple(folder for folder in narrow if place.locate(folder)[0] is Zone.OUTSIDE)

    def counts(self, file: PermissionFile) -> bool:
        return not self.needs_trust(file) or pin_of(file) in self._pins

    def needs_trust(self, file: PermissionFile) -> bool:
        return file.standing == "shared" or (file.standing == "local" and self._is_in_git(file.path))

    def in_need_of_trust(self) -> Iterator[PermissionFile]:
        return (file for file in self.permissions.files if file.grants and self.needs_trust(file))

    def _allowed(self, action: Action) -> list[Permit]:
        files = (file for file in self.permissions.files if file.allow and self.counts(file))
        permits = (permit for file in files for permit in file.allow)
        return [permit for permit in permits if _bears_on(permit, action) and not self._covers_home(permit)]

    def _covers_home(self, permit: Permit) -> bool:
        return isinstance(permit, PathPermit) and permit.matches(f"{self._home}/\0/\0")

    @cached_property
    def _pins(self) -> list[bytes]:
        return read_cached(self._settings.folders.agent_trust_file(self._roots[0])).split()

    def _is_in_git(self, file: Path) -> bool:
        """A repository can also bring it as a submodule, or behind a link. In doubt it did."""
        checkout = root_of(str(file.parents[1]), self._home)
        if checkout is None:
            return False
        if root_of(str(file.parent), self._home) != checkout:
            return True
        with Host(checkout, {"HOME": self._home}) as host:
            try:
                git = host.git(checkout)
                paths = [path for path in {str(file), os.path.realpath(file)} if is_within(path, checkout)]
                paths += [str(file.parent)] * file.parent.is_symlink()
                # After `git rm --cached`, it is still the file that came with the repository.
                return any(git.is_tracked(path) or git.versions(path, staged=False)[0] for path in paths)
            except NotKnown:
                return True


def _bears_on(permit: Permit, action: Action) -> bool:
    return isinstance(permit, PathPermit) or isinstance(action, Mcp if permit.on_tools else Shell)


def pin_of(file: PermissionFile) -> bytes:
    """What `shall trust` keeps. A change to the file's hooks or deny rules does not end the trust."""
    return digest("\0".join(file.grants).encode())
