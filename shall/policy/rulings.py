"""Gives each step of a command its kind. This knows effects, not programs."""

import re
from collections.abc import Iterator

from shall.effects import (
    Act,
    ChangeMode,
    Connect,
    Deed,
    Delete,
    Git,
    Mirror,
    Push,
    Read,
    Remote,
    Stage,
    Unknown,
    Write,
    marks,
)
from shall.effects.steps import REMOTE_FOLDER, REMOTE_HOME, Launch, Notice, Ran, Step
from shall.policy import deletion, files, network, repository
from shall.policy.findings import Level, Reach
from shall.policy.kinds import KINDS, Ruling
from shall.policy.place import Place, Zone

_UPLOADS = (Deed.COLLABORATE, Deed.CHANGE_SERVICE, Deed.PUBLISH)
_STAYS_IN_A_CONTAINER = frozenset(
    "package.install-global package.install-unsure machine.escalate machine.change process.signal "
    "net.listen".split()
)


def rule(step: Step, place: Place) -> Iterator[Ruling]:
    remote = step.context.remote
    rulings = _elsewhere(step, remote, place) if remote else _here(step, place)
    return (ruling for ruling in rulings if ruling)


def _here(step: Step, place: Place) -> Iterator[Ruling | None]:
    match effect := step.effect:
        case Read():
            yield files.read(effect, step.alias, place)
        case Write():
            yield files.write(effect, step.alias, place)
        case Delete():
            yield deletion.delete(effect, step.alias, place)
        case ChangeMode():
            yield files.change_mode(effect, step.alias, place)
        case Mirror(path):
            yield deletion.mirror(path, step.alias, place)
        case Launch():
            yield files.launch(effect, step.alias, place)
        case Stage(path) if place.is_secret(path, step.alias):
            yield Ruling("secret.stage", place.show(path))
        case Git():
            yield from repository.change(effect, step.folder, place)
        case Push():
            yield from repository.push(effect, step.folder, place)
        case Connect():
            yield network.request(effect, step.command.fed)
        case Unknown(what):
            yield Ruling("code.unknown" if step.context.code else "program.unknown-use", marks.shown(what))
        case Notice(kind, detail):
            yield Ruling(kind, marks.shown(detail))
        case Act(deed, signature):
            yield from _deed(deed, signature, step, place)
        case Deed():
            yield from _deed(effect, "", step, place)


def _deed(deed: Deed, signature: str, step: Step, place: Place) -> Iterator[Ruling]:
    yield Ruling(deed.value, signature=signature)
    command = step.command
    # In other commands a secret among the words is a login. Here it would be posted.
    posted = command.words if deed is Deed.COLLABORATE else ()
    if deed in _UPLOADS and network.carries_secret(command.fed, *posted):
        yield Ruling("secret.send", "a service")
    if deed is Deed.INSTALL and not step.context.remote and place.locate(step.folder)[0] is Zone.OUTSIDE:
        yield files.outside_folder(step.folder, place)


def _elsewhere(step: Step, remote: Remote, place: Place) -> Iterator[Ruling | None]:
    """A remote path is never in the project. A container's files are its own, but for what is mounted."""
    host = marks.shown(remote.host)
    match step.effect:
        case Remote() if not remote.container:
            yield Ruling("net.read", host)
            if network.carries_secret(step.command.fed):
                yield Ruling("secret.send", host)
        case Ran() if not remote.container:
            name = step.command.name
            yield Ruling("remote.run", host, " ".join(name) if len(name) > 1 else "commands that only read")
        case Delete(path) | Mirror(path):
            yield _remote_deletion(path, remote)
        case Write(path) | ChangeMode(path):
            if not remote.container and not path.startswith("/dev/"):
                yield Ruling("remote.run", host, f"writes {path.removeprefix(REMOTE_FOLDER + '/')}")
            elif path.startswith("/dev/"):
                yield files.write(Write(path), "", place)
        case Read(path):
            in_home = place.home + re.sub(f"^({REMOTE_HOME}|{REMOTE_FOLDER}|/root|/home/[^/]+)", "", path)
            yield Ruling("secret.read", marks.shown(path)) if place.is_secret(path, in_home) else None
        case Launch():
            yield Ruling("project.work") if remote.container else Ruling("remote.run", host)
        case Git("record" | "rewrite") if remote.container:
            yield Ruling("git.record")
        case _:
            for ruling in filter(None, _here(step, place)):
                kind = KINDS[ruling.kind]
                if remote.container and ruling.kind in _STAYS_IN_A_CONTAINER:
                    yield Ruling("container.manage")
                elif kind.level > Level.ALLOW:
                    yield ruling._replace(reach=Reach.WORLD, paths=())
                elif (
                    remote.container
                    or kind.reach is Reach.NOTHING
                    or ruling.kind in ("service.query", "net.read")
                ):
                    yield ruling
                else:
                    yield Ruling("remote.run", host)


def _remote_deletion(path: str, remote: Remote) -> Ruling:
    shown = marks.shown(path.removeprefix(REMOTE_FOLDER + "/"))
    in_temp = path.startswith("/tmp/") and not marks.is_opaque(path) and path != "/tmp/*"
    if remote.container:
        return Ruling("container.manage") if in_temp else Ruling("container.change", shown)
    return (
        Ruling("remote.run", marks.shown(remote.host), f"deletes {path}")
        if in_temp
        else Ruling("remote.delete", shown)
    )
