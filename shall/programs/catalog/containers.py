"""Docker and its kin, and Compose."""

import posixpath
import re
from collections.abc import Iterator

from shall.effects import Deed, Effect, Prints, Read, Remote, Run, ShowSettings, Unknown, Write, marks
from shall.effects.intent import suggests_production
from shall.programs.shapes import (
    NOTHING,
    Table,
    command,
    env_file,
    fetched_to,
    group,
    output,
    screened,
    tool,
)
from shall.programs.spec import Effects, Invocation, add_to, read_tree
from shall.programs.targets import TESTS

_LOCAL_ENGINES = ("default", "desktop-linux", "colima", "orbstack", "rancher-desktop", "rootless", "unix://")
_SYSTEM_FOLDERS = ("/var/run/", "/run/", "/var/lib/", "/etc/", "/dev/", "/proc/", "/sys/", "/usr/", "/boot/")
_COMPOSE_FILES = tuple(
    f"{prefix}compose{part}.{suffix}"
    for prefix in ("", "docker-")
    for part in ("", ".override")
    for suffix in ("yaml", "yml")
)
_LISTS_OF_NAMES = "--services --volumes --networks --models --profiles --images --variables"


def _engine(name: str) -> Effects:
    return NOTHING if name.startswith(_LOCAL_ENGINES) else Remote(name)


def _share(source: str, *, read_only: bool) -> Effects:
    """What the container can do to a folder of this machine. A bare name is a volume instead."""
    if marks.is_known(source) and not source.startswith(("/", ".", "~")):
        return NOTHING
    if (
        source == "/"
        or source.endswith(".sock")
        or (f"{source}/".startswith(_SYSTEM_FOLDERS) and not read_only)
    ):
        return Unknown(f"what the container does with {source}")
    return read_tree(source) if read_only else (read_tree(source), add_to(source))


def _volume(text: str) -> Effects:
    source, *rest = text.split(":")
    return _share(source, read_only="ro" in rest[-1].split(",")) if rest else NOTHING


def _mount(text: str) -> Effects:
    fields = {key: value for key, _, value in (field.partition("=") for field in text.split(","))}
    source = fields.get("source") or fields.get("src", "")
    return _share(source, read_only="readonly" in fields or "ro" in fields)


def _inside(call: Invocation) -> Iterator[Effect]:
    yield Deed.CONTAINERS
    words = (*call.values("--entrypoint")[-1:], *call.operands[1:])
    if words and not words[0].startswith("-"):
        yield Remote(call.operands[0] if call.operands else "", container=True)
        yield Run(words)


def _named_containers(call: Invocation) -> Iterator[Effect]:
    """`docker rm $(docker ps -aq)` reaches the containers of every other project too."""
    if call.has("-a --all") or any(
        marks.is_opaque(name) or suggests_production(name) for name in call.operands
    ):
        yield Deed.CHANGE_MACHINE
    else:
        yield Deed.CHANGE_DATA if call.has("-v --volumes") else Deed.CONTAINERS


def _prune(call: Invocation) -> Iterator[Effect]:
    if call.has("--volumes"):
        yield Deed.DESTROY_DATA
    else:
        yield Deed.DISRUPT_MACHINE if call.has("-a --all") and "system" in call.path else Deed.CHANGE_MACHINE


def _copy(call: Invocation) -> Iterator[Effect]:
    yield Deed.CONTAINERS
    if len(call.operands) == 2:
        source, target = call.operands
        if ":" not in source:
            yield read_tree(source)
        if ":" not in target and target != "-":
            yield fetched_to(target, source)


def _build_output(text: str) -> Effects:
    if "type=registry" in text or "push=true" in text:
        return Deed.PUBLISH
    return output(text.rpartition("dest=")[2].partition(",")[0])


def _baked(setting: str) -> Effects:
    key, _, value = setting.partition("=")
    return _build_output(value) if key.endswith((".output", ".cache-to")) else NOTHING


def _compose_change(call: Invocation) -> Iterator[Effect]:
    yield Deed.DESTROY_DATA if call.has("-v --volumes -V --renew-anon-volumes") else Deed.CONTAINERS
    stacks = call.values("-f --file -p --project-name --env-file --profile")
    yield from (
        Unknown(f"the stack {stack}, which may be live") for stack in stacks if suggests_production(stack)
    )


def _rendered(call: Invocation) -> Iterator[Effect]:
    """The stack is printed with the values of its variables, unless only a list of names is asked for."""
    if call.has("--environment"):
        yield Prints(marks.ENVIRONMENT)
    elif not call.has(f"-q --quiet -o --output --hash {_LISTS_OF_NAMES}"):
        stack = tuple(call.values("-f --file")) or _COMPOSE_FILES
        beside = posixpath.join(call.value("--project-directory") or posixpath.dirname(stack[0]), ".env")
        yield from (ShowSettings(path, stack) for path in call.values("--env-file") or [beside])


def _inspect(call: Invocation) -> Iterator[Effect]:
    if re.search(r"\.Env\b|\.Config\s*\}", call.value("-f --format")):
        yield Unknown("a container's variables, which may hold secrets")


# fmt: off
_RUN = command(
    switches="""-d --detach -i --interactive -t --tty -T --no-TTY --no-tty --rm --init -P --publish-all
        --read-only -q --quiet --no-deps --build --service-ports --remove-orphans --no-healthcheck --sig-proxy
        --quiet-pull --replace --use-aliases""",
    values="""--name -e --env -p --publish -w --workdir -u --user --network --net --network-alias -h
        --hostname --entrypoint --platform --restart -m --memory --memory-swap --cpus -c --cpu-shares --gpus
        -l --label --add-host --dns --expose --link --tmpfs --shm-size --ulimit --pull --health-cmd
        --health-interval --health-retries --health-timeout --health-start-period --log-driver --log-opt
        --stop-timeout --index --stop-signal --cap-drop --group-add --pids-limit -a --attach --userns
        --cpuset-cpus --memory-reservation --domainname --label-file --runtime""",
    options={"--cidfile": add_to, "-v --volume": _volume, "--mount": _mount, "--env-file": env_file},
    any_flag=False,
    flags_end_at=0, refine=_inside,
)
_BUILD = command(
    Deed.CONTAINERS, values="-t --tag -f --file --build-arg --target --platform",
    when={"--push": Deed.PUBLISH}, options={"-o --output --cache-to": _build_output, "--set": _baked,
        "--allow": lambda name: Unknown(f"the entitlement {name}")},
)
_SAVE = command(Deed.CONTAINERS, options={"-o --output": Write})
_REMOVE = command(switches="-f --force -l", values="-t --time -s --signal", refine=_named_containers)
_INSPECT = command(values="-f --format", refine=_inspect)
_COMPOSE_VALUES = "-f --file -p --project-name --project-directory --env-file --profile --ansi --progress"
_COMPOSE: Table = {
    "ps ls logs top images port events stats version volumes wait": command(switches="-f --follow"),
    "config convert": command(
        switches=f"--environment -q --quiet {_LISTS_OF_NAMES}", values="--format --hash",
        options={"-o --output": output}, refine=_rendered,
    ),
    "up down start stop restart kill create pause unpause scale watch": _compose_change,
    "rm": command(switches="-f --force", refine=_compose_change),
    "build": _BUILD,
    "pull": Deed.CONTAINERS,
    "run exec": _RUN,
    "cp": _copy,
    "push publish": Deed.PUBLISH,
}
_CONTAINER: Table = {
    "ps ls list logs top port stats diff wait exists": NOTHING,
    "inspect": _INSPECT,
    "run create exec": _RUN,
    "start unpause rename commit": Deed.CONTAINERS,
    "stop kill restart rm pause update": _REMOVE,
    "cp": _copy,
    "export": _SAVE,
    "attach": Deed.INTERACTIVE,
}
_IMAGE: Table = {
    "build": _BUILD,
    "pull tag load import": Deed.CONTAINERS,
    "history": command(switches="-H"),
    "save": _SAVE,
    "push": Deed.PUBLISH,
}
_LOOK = {"ls list inspect exists tree": NOTHING}
_SWARM = group({
    "join-token unlock-key": Deed.REVEAL_SECRET,
    "ls ps inspect logs services config": Deed.QUERY,
    "deploy": Deed.DEPLOY,
    "rm remove leave": Deed.DESTROY_SERVICE,
}, does=Deed.CHANGE_SERVICE)

PROGRAMS = (
    tool(
        "docker podman nerdctl finch",
        {
            **_CONTAINER,
            **_IMAGE,
            "images info events search version": NOTHING,
            "rmi": _REMOVE,
            "container": {**_CONTAINER, "prune": _prune},
            "image": {**_IMAGE, **_LOOK, "rm": _REMOVE, "prune": _prune},
            "volume": {**_LOOK, "create": Deed.CONTAINERS, "rm remove prune": Deed.DESTROY_DATA},
            "network pod": {
                **_LOOK,
                "ps": NOTHING,
                "create connect disconnect start": Deed.CONTAINERS,
                "rm stop": _REMOVE,
                "prune": _prune,
            },
            "system": {"df info events": NOTHING, "prune": _prune, "reset": Deed.DESTROY_DATA,
                "connection": _LOOK},
            "buildx builder": {
                **_LOOK,
                "du version": NOTHING,
                "history": {**_LOOK, "logs": NOTHING},
                "build bake": _BUILD,
                "create use": Deed.CONTAINERS,
                "prune rm": Deed.CHANGE_MACHINE,
                "imagetools": {"inspect": Deed.QUERY, "create": Deed.PUBLISH},
            },
            "manifest": {"inspect": Deed.QUERY, "create annotate": Deed.CONTAINERS, "push": Deed.PUBLISH},
            "context": {**_LOOK, "show": NOTHING, "use create rm": Deed.CHANGE_MACHINE},
            "machine": {
                **_LOOK,
                "info": NOTHING,
                "init start stop": Deed.CONTAINERS,
                "rm reset": Deed.DESTROY_DATA,
            },
            "compose": group(_COMPOSE, values=_COMPOSE_VALUES, dry_run="--dry-run"),
            "stack service swarm node secret config": _SWARM,
            "scout": Deed.QUERY,
            "trust": {"inspect": Deed.QUERY},
            "plugin model desktop": {**_LOOK, "status version": NOTHING},
            "healthcheck": Deed.CONTAINERS,
            "login logout": Deed.CHANGE_MACHINE,
        },
        switches="-a --all -q --quiet -d", values="--config --log-level",
        options={"-H --host -c --context --connection": _engine},
        examples={
            "docker run --rm -v ./a:/a:ro alpine ls /a": [
                read_tree("./a"), Deed.CONTAINERS, Remote("alpine", container=True), Run(("ls", "/a")),
            ],
            "docker run -d -v data:/data -p 80:80 nginx": [Deed.CONTAINERS],
            "docker run --privileged nginx": [Unknown("the flag --privileged"), Deed.CONTAINERS],
            "docker compose -f a.yml down -v": [Deed.DESTROY_DATA],
            "docker -H ssh://box rm -f web": [Remote("ssh://box"), Deed.CONTAINERS],
            "docker cp web:/etc/nginx conf": [Deed.CONTAINERS, Write("conf/nginx")],
        },
    ),
    tool(
        "docker-compose podman-compose", _COMPOSE, values=_COMPOSE_VALUES, dry_run="--dry-run",
        options={"-H --host --context": _engine},
    ),
    tool(
        "sail", {**_COMPOSE, "test": TESTS}, flags_end_at=0,
        refine=lambda call: (
            [Remote("sail", container=True), Run(tuple(call.operands))] if call.operands else []
        ),
    ),
    tool("buildah", {"bud build": _BUILD, "images containers inspect": NOTHING, "push": Deed.PUBLISH}),
    tool("skopeo crane oras regctl", {
        "inspect list-tags ls catalog manifest digest config discover validate pull": Deed.QUERY,
        "copy cp sync push tag": Deed.PUBLISH,
        "delete": Deed.DESTROY_SERVICE,
    }),
    screened("dive hadolint dockle container-structure-test", Deed.WORK, operands=Read),
)
