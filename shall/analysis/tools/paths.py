"""The files of this machine that an MCP call names, and what it does to them."""

import re
from collections.abc import Iterator

from shall.analysis.scene import Scene
from shall.analysis.tools import verbs
from shall.analysis.tools.addresses import path_of
from shall.analysis.tools.request import ToolRequest
from shall.effects import ChangeMode, Delete, Effect, Read, Write
from shall.effects.paths import MAX_PATH, is_within

_PATH = re.compile(
    r"(\w+_)?(paths?|files?|file_?names?|filepaths?|dir|directory|directories|folder|attachments?|uri)"
    r"|path_in_\w+|source|sources|src|from|destination|dest|dst|target|to|output|location"
)
# Where the tool works, and paths within a document.
_NO_PATH = re.compile(r"(project|repo|repository|workspace|working|work|root|base|name|json|x|field)_\w+")
_DESTINATION = re.compile(r"(destination|dest|dst|target|to|new|output|out|save|download|export)(_\w+)?")
# With one of these, a path is the service's own.
_SERVICES = (
    "github gitlab bitbucket gitea dropbox drive gdrive onedrive sharepoint box s3 gcs r2 storage ssh sftp "
    "ftp vault obsidian notion slack figma"
)
_LOCATORS = "owner repo bucket bucket_name host hostname container pod sandbox_id file_id"
_SYSTEM_FOLDERS = "/etc /usr /var /opt /tmp /home /Users /root /private /srv /mnt /Volumes /Library".split()
_PARTS = (
    "line lines text content symbol cell cells row rows column columns range sheet worksheet paragraph block "
    "section slide page pages comment breakpoint background"
)
_EDITS = "edit replace insert patch update modify apply format rename set add remove delete clear"


def is_about_files(request: ToolRequest) -> bool:
    """Whether its paths say all that it does."""
    if (
        _is_elsewhere(request)
        or request.is_browser
        or request.does("upload send share publish attach deploy")
    ):
        return False
    named = request.says("file files directory directories dir folder folders path paths")
    return named or request.mentions("filesystem fs files commander editor serena")


def effects_on_files(request: ToolRequest, scene: Scene) -> Iterator[Effect]:
    sources: list[str] = []
    destinations: list[str] = []
    for name, path in _local_paths(request, scene):
        (destinations if _DESTINATION.fullmatch(name) else sources).append(path)
    if request.does("move mv rename copy cp") and sources and destinations:
        for source in sources:
            moved = Delete(source, recursive=True, moved_to=destinations[0])
            yield Read(source, recursive=True) if request.does("copy cp") else moved
            yield Write(destinations[0], source=source)
        return
    if not sources and (is_about_files(request) or any(map(verbs.removes, request.doings))):
        sources, destinations = destinations, []
    yield from (effect for path in sources if (effect := _effect_on(path, request)))
    yield from map(Write, destinations)


def _is_elsewhere(request: ToolRequest) -> bool:
    return request.mentions(_SERVICES) or bool(request.arguments.named(_LOCATORS))


def _local_paths(request: ToolRequest, scene: Scene) -> Iterator[tuple[str, str]]:
    """Each with its argument's name."""
    about_files, on_a_host = is_about_files(request), request.mentions("ssh sftp")
    # With the content given, a path only says where that is to go.
    has_content = request.arguments.named("content")
    roots = ["~", scene.variables["HOME"], scene.cwd, *([] if _is_elsewhere(request) else _SYSTEM_FOLDERS)]
    for name, values, _ in request.arguments.all:
        if not _PATH.fullmatch(name) or _NO_PATH.fullmatch(name) or name.startswith("remote_"):
            continue
        is_handed_over = name.startswith("attachment") or (
            request.does("upload attach") and re.search("path|^files?$", name) and not has_content
        )
        for value in values:
            path = path_of(value) if value.startswith("file://") else value
            if not 0 < len(path) < MAX_PATH or re.match(r"\w+://|.*\n", path):
                continue
            looks_local = is_handed_over or any(is_within(path, root) for root in roots)
            if about_files or name.startswith("local_") or (looks_local and not on_a_host):
                yield name, path


def _effect_on(path: str, request: ToolRequest) -> Effect | None:
    if request.reads and not request.does("download"):
        by_name = request.says("search find") and not request.says("content contents code text pattern in")
        if by_name or request.says("list ls tree info stat exists glob size metadata"):
            return None
        return Read(path, recursive=request.says("search find grep"))
    if any(map(verbs.removes, request.doings)) and not request.does(_PARTS):
        return Delete(path, recursive=True)
    if request.does("chmod chown permissions"):
        return ChangeMode(path, request.arguments.is_set("recursive"))
    makes_folder = request.does("create make") and request.says("directory dir folder")
    if makes_folder or request.does("mkdir touch append") or request.arguments.first("mode") == "append":
        return Write(path, "add")
    if request.does("write create save overwrite put download export screenshot"):
        return Write(path)
    return Write(path, "edit") if request.does(_EDITS) else Read(path)
