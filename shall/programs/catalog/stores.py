"""The clients of object stores, where the order of the operands tells an upload from a download."""

import re
from collections.abc import Iterable, Iterator

from shall.effects import Deed, Effect, Mirror, Target, Unknown, marks
from shall.programs import targets
from shall.programs.shapes import NOTHING, Table, command, fetched_to, group, tool
from shall.programs.spec import Invocation, add_to, delete_tree, read_tree

_REMOTE = re.compile(r":?[\w.-]+(,[^/:]*)?:")
_DELETING = """--delete -d --delete-unmatched-destination-objects --delete-removed --delete-destination
    --delete-excluded --remove"""


def _is_remote(call: Invocation, path: str) -> bool:
    """MinIO's client spells a store `alias/bucket`, which only its settings tell from a folder."""
    by_alias = call.path[0] in ("mc", "mcli") and not path.startswith(("/", ".", "~"))
    return by_alias or _REMOTE.match(path) is not None


def _transfer(call: Invocation, *, mirrors: bool) -> Iterator[Effect]:
    if len(call.operands) < 2 or any(marks.is_opaque(path[:1]) for path in call.operands):
        yield Deed.DESTROY_SERVICE if mirrors and call.operands[1:] else Unknown("where the copy goes")
        return
    *sources, target = call.operands
    local = [source for source in sources if not _REMOTE.match(source) and source != "-"]
    yield from map(read_tree, local)
    if call.path[-1] in ("mv", "move", "moveto"):
        yield from map(delete_tree, local) if local else [Deed.CHANGE_SERVICE]
    # However many of the words are values of flags, a download has no store after its first.
    if any(_is_remote(call, path) for path in (call.operands[1:] if local else [target])):
        yield Deed.DESTROY_SERVICE if mirrors else Deed.CHANGE_SERVICE
        acl = call.value("--acl -a --canned-acl --predefined-acl --s3-acl")
        if acl.startswith("public") or call.has("--acl-public --grants"):
            yield Deed.CHANGE_ACCESS
        return
    yield Deed.QUERY
    tree = call.has("-r -R --recursive") or call.path[-1] in ("sync", "rsync", "copy", "move")
    for source in sources if target != "-" else ():
        if mirrors:
            yield Mirror(target)
        elif call.has("-n --no-clobber --ignore-existing --skip-existing --no-overwrite"):
            yield add_to(target)
        else:
            yield fetched_to(target, source, tree=tree and not re.search(r"[^/]\.\w+$", source))


def _copy(call: Invocation) -> Iterator[Effect]:
    return _transfer(call, mirrors=call.has(_DELETING))


def _account(call: Invocation) -> Iterable[Target]:
    return {"gsutil": targets.gcloud, "s5cmd": targets.aws}.get(call.path[0], lambda _: [])(call)


# fmt: off
FILTERS = """--exclude --include --exclude-from --include-from --acl --content-type --content-encoding
    --content-language --content-disposition --cache-control --storage-class --sse
    --metadata-directive --expires"""
_COPY = command(
    switches="""-r -R --recursive --delete --quiet --no-progress --only-show-errors --size-only --no-clobber
        --exact-timestamps --no-sign-request --delete-unmatched-destination-objects --delete-removed
        --acl-public --remove --overwrite""",
    values=FILTERS, refine=_copy,
)
STORE: Table = {
    "ls list du cat stat hash head find tree info": command(Deed.QUERY, switches="-a -h -d"),
    "cp copy mv sync rsync get put mirror": _COPY,
    "mb setmeta": Deed.CHANGE_SERVICE,
    "rm rb del remove": Deed.DESTROY_SERVICE,
    "presign signurl sign-url website setacl": Deed.CHANGE_ACCESS,
}

PROGRAMS = (
    tool(
        "gsutil s3cmd s5cmd azcopy mc mcli",
        {
            **STORE,
            "iam acl defacl cors lifecycle versioning anonymous policy":
                group({"get list": Deed.QUERY}, does=Deed.CHANGE_ACCESS),
        },
        switches="-m -q", values="-h -o -u -x -a -z -j --profile --endpoint-url --delete-destination",
        when={"--dump-config": Deed.REVEAL_SECRET}, dry_run="--dry-run", targets=_account,
    ),
    tool(
        "rclone",
        {
            "ls lsd lsl lsf lsjson size tree cat about check md5sum hashsum listremotes": Deed.QUERY,
            "copy copyto move moveto": _copy,
            "sync bisync": lambda call: _transfer(call, mirrors=True),
            "delete deletefile purge rmdir rmdirs cleanup dedupe": Deed.DESTROY_SERVICE,
            "mkdir touch rcat": Deed.CHANGE_SERVICE,
            "link": Deed.CHANGE_ACCESS,
            "serve": Deed.LISTEN,
            "mount": Deed.CHANGE_MACHINE,
            "config": {"file paths redacted": NOTHING, "show dump": Deed.REVEAL_SECRET},
            "reveal": Deed.REVEAL_SECRET,
        },
        switches="-P --progress -v --verbose -q --quiet -c --checksum -u --update --fast-list -R --recursive",
        values=f"""{FILTERS} --config --transfers --checkers --filter --filter-from --files-from --bwlimit
            --log-level --max-age --min-age --max-depth""",
        options={"--dump": lambda what: Deed.REVEAL_SECRET if "auth" in what else NOTHING},
        dry_run="-n --dry-run",
        examples={"rclone sync a b:c --stats 5s": [read_tree("a"), Deed.DESTROY_SERVICE]},
    ),
)
