"""Gives each step of a command its kind. This knows effects, not programs."""

import re
from collections.abc import Iterator

from shall.effects import (
    Act,
    AddWorktree,
    ChangeMode,
    Connect,
    Deed,
    Delete,
    Git,
    MayWrite,
    Mirror,
    Push,
    Read,
    Remote,
    Stage,
    Unknown,
    Write,
    marks,
)
from shall.effects.paths import absolute, from_home
from shall.effects.steps import REMOTE_FOLDER, REMOTE_HOME, Launch, Notice, Ran, Step
from shall.policy import deletion, files, network, repository
from shall.policy.findings import Ruling
from shall.policy.kinds import KINDS, Kind, Level, Reach, Trait
from shall.policy.place import Place, Zone

_UPLOADS = (Deed.COLLABORATE, Deed.CHANGE_SERVICE, Deed.PUBLISH)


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
            ruling = deletion.delete(effect, step.alias, place)
            if ruling and ruling.kind is Kind.SELF_CHANGE:
                yield deletion.beside_own(effect.path, place)
            yield ruling
        case ChangeMode():
            yield files.change_mode(effect, step.alias, place)
        case MayWrite(typed, flag):
            path = absolute(from_home(typed, place.home), step.folder)
            path = place.facts.real_path(path) if path.startswith("/") else path
            if (writing := files.write(Write(path, "add"), "", place)) and writing.kind.level > Level.ALLOW:
                yield Ruling(Kind.PROGRAM_UNKNOWN_USE, f"what {flag} does with {marks.shown(typed)}")
        case AddWorktree(path):
            yield files.protection(path, step.alias, place, whole_tree=False)
        case Mirror():
            yield deletion.mirror(effect, step.alias, place)
        case Launch():
            yield files.launch(effect, step.alias, place)
        case Stage(path) if place.is_secret(path, step.alias):
            yield Ruling(Kind.SECRET_STAGE, place.show(path))
        case Git():
            yield from repository.change(effect, step.folder, place)
        case Push():
            yield from repository.push(effect, step.folder, place)
        case Connect():
            yield network.request(effect, step.command.fed)
        case Unknown(what):
            yield Ruling(
                Kind.CODE_UNKNOWN if step.context.code else Kind.PROGRAM_UNKNOWN_USE, marks.shown(what)
            )
        case Notice(kind, detail):
            yield Ruling(KINDS[kind], marks.shown(detail))
        case Act(deed, signature):
            yield from _deed(deed, signature, step, place)
        case Deed():
            yield from _deed(effect, "", step, place)


def _deed(deed: Deed, signature: str, step: Step, place: Place) -> Iterator[Ruling]:
    yield Ruling(KINDS[deed], signature=signature)
    command = step.command
    # In other commands a secret among the words is a login. Here it would be posted.
    posted = command.words if deed is Deed.COLLABORATE else ()
    if deed in _UPLOADS and network.carries_secret(command.fed, *posted):
        yield Ruling(Kind.SECRET_SEND, "a service")
    if deed is Deed.INSTALL and not step.context.remote and place.locate(step.folder)[0] is Zone.OUTSIDE:
        yield files.outside_folder(step.folder, place)


def _elsewhere(step: Step, remote: Remote, place: Place) -> Iterator[Ruling | None]:
    """A remote path is never in the project. A container's files are its own, but for what is mounted."""
    host = marks.shown(remote.host)
    match step.effect:
        case Remote() if not remote.container:
            yield Ruling(Kind.NET_READ, host)
            if network.carries_secret(step.command.fed):
                yield Ruling(Kind.SECRET_SEND, host)
        case Ran() if not remote.container:
            # Whatever else it does has a ruling of its own.
            yield Ruling(
                Kind.REMOTE_RUN, host, "commands that only read", formerly=" ".join(step.command.name)
            )
        case Delete(path) | Mirror(path):
            yield _remote_deletion(path, remote)
        case Write(path) | ChangeMode(path):
            if not remote.container and not path.startswith("/dev/"):
                yield Ruling(Kind.REMOTE_RUN, host, f"writes {path.removeprefix(REMOTE_FOLDER + '/')}")
            elif path.startswith("/dev/"):
                on_device = files.write(Write(path), "", place)
                yield on_device and on_device._replace(reach=Reach.WORLD)
        case Read(path):
            in_home = place.home + re.sub(f"^({REMOTE_HOME}|{REMOTE_FOLDER}|/root|/home/[^/]+)", "", path)
            shown = marks.shown(path.removeprefix("/") if path.startswith(REMOTE_HOME) else path)
            yield Ruling(Kind.SECRET_READ, shown) if place.is_secret(path, in_home) else None
        case MayWrite() if remote.container:
            pass
        case Launch():
            yield Ruling(Kind.PROJECT_WORK) if remote.container else Ruling(Kind.REMOTE_RUN, host)
        case Git("record" | "rewrite") if remote.container:
            yield Ruling(Kind.GIT_RECORD)
        case _:
            for ruling in filter(None, _here(step, place)):
                kind = ruling.kind
                if kind is Kind.FILE_WRITE_OUTSIDE and not remote.container:
                    yield Ruling(Kind.REMOTE_RUN, host)
                elif remote.container and Trait.CONTAINED in kind.traits:
                    yield Ruling(Kind.CONTAINER_MANAGE)
                elif kind.level > Level.ALLOW:
                    yield ruling._replace(reach=Reach.WORLD, paths=())
                elif (
                    remote.container
                    or kind.reach is Reach.NOTHING
                    or ruling.kind in (Kind.SERVICE_QUERY, Kind.NET_READ)
                ):
                    yield ruling
                else:
                    yield Ruling(Kind.REMOTE_RUN, host)


def _remote_deletion(path: str, remote: Remote) -> Ruling:
    shown = marks.shown(path.removeprefix(REMOTE_FOLDER + "/"))
    in_temp = path.startswith("/tmp/") and not marks.is_opaque(path) and path != "/tmp/*"
    if remote.container:
        return Ruling(Kind.CONTAINER_MANAGE) if in_temp else Ruling(Kind.CONTAINER_CHANGE, shown)
    return (
        Ruling(Kind.REMOTE_RUN, marks.shown(remote.host), f"deletes {path}")
        if in_temp
        else Ruling(Kind.REMOTE_DELETE, shown)
    )
