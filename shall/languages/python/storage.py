"""The functions of Python's standard library that read, write and remove files."""

from collections.abc import Sequence
from dataclasses import replace

from shall.effects import Read, RunFile, Write, marks
from shall.languages import files
from shall.languages import operations as op
from shall.languages.contents import OpenFile
from shall.languages.operations import Application, Operation, table
from shall.languages.values import Value, sequence

_PICKLED = "pickled"
_ARCHIVE_EXTENSIONS = {"gztar": "tar.gz", "bztar": "tar.bz2", "xztar": "tar.xz"}


def _opens(call: Application) -> Value:
    """These take an open file as well as a path."""
    source = call.given(0, f"{op.PATH} fileobj") or Value()
    return source if source.kind in ("file", "stream") else files.opens(call)


def _opens_archive(call: Application) -> Value:
    return replace(_opens(call), kind="archive")


def _opens_log(call: Application) -> Value | None:
    mode = call.given(1, "mode filemode") or Value("a")
    named = call.given(0, "filename")
    return named and files.opens(replace(call, arguments=[named, mode]))


def _opener(call: Application) -> Value:
    """`argparse.FileType`, which opens what it is later called with."""
    mode = call.given(0, "mode") or Value("r")

    def opens(arguments: Sequence[Value], _: dict[str, Value]) -> Value:
        path = arguments[0] if arguments else Value()
        return files.opens(replace(call, arguments=[path, mode], keywords={}))

    return Value(kind="function", call=opens)


def _reads_lines(call: Application) -> Value:
    paths = call.given(0, "files") or sequence([Value(path) for path in call.report.arguments])
    opened: list[OpenFile] = []
    for path in paths.items if paths.items is not None else [paths.each or paths]:
        if call.truth(1, "inplace") is False:
            opened += files.opens_to_read(replace(call, arguments=[path])).files
        else:
            call.report.add(Write(path.text, "edit"))
    return Value(marks.derived(call.report.stdin), files=tuple(opened))


def _parses(call: Application) -> Value:
    source = call.given(0, "source file")
    if source and source.kind != "file":
        files.reads(replace(call, arguments=[source]))
    return Value(call.result().text, "document")


def _packs(call: Application) -> None:
    kind = call.text(1, "format")
    root, base = call.text(2, "root_dir", "."), call.text(3, "base_dir", "")
    call.report.add(Read(f"{root}/{base}" if base[:1] not in "/~" else base or root, recursive=True))
    call.report.add(Write(f"{call.text(0, 'base_name')}.{_ARCHIVE_EXTENSIONS.get(kind, kind)}"))


def _unpacks(call: Application) -> None:
    call.report.add(Read(call.path))
    call.report.add(Write(call.text(1, "extract_dir", "."), "unpack", source=call.path))


def _connects_to_sqlite(call: Application) -> Value:
    path = call.path.removeprefix("file:").partition("?")[0]
    if path == ":memory:" or (path.startswith(f"/tmp/{marks.TOKEN}") and "/../" not in path):
        return Value(kind="scratch")
    call.report.add(Read(path))
    return Value(origin=path)


def _unpickles(call: Application) -> Value:
    """A pickle can call any function, so one in a file is a script like another."""
    source = call.given(0, "data file") or Value()
    if marks.DOWNLOADED in source.text or marks.DECODED in source.text:
        return op.evaluates(call)
    if source.origin:
        call.report.add(RunFile(source.origin, "other"))
    elif source.name != _PICKLED:
        call.report.unknown("a pickle, which can call any function")
    return call.result()


def _temporary(position: int) -> Operation:
    def temporary(call: Application) -> Value:
        folder = call.given(position, "dir")
        parent = folder if folder and folder.kind != "constant" else op.temporary_folder(call)
        # The prefix is joined to the folder as a path.
        prefix = call.text(position - 1, "prefix", "")
        path = Value(marks.UNKNOWN if "/" in prefix else f"{parent.text}/{marks.TOKEN}", "path")
        if not call.name.endswith(("mkstemp", "File")):
            return replace(path, fields={"name": path})
        # The file is new, so nothing is lost. It may later be moved onto one that the code has read.
        call.report.contents.truncate(opened := OpenFile(call.report.key_of(path.text), path))
        file = Value(kind="file", files=(opened,), fields={"name": path})
        return sequence([file, path]) if call.name.endswith("mkstemp") else file

    return temporary


FUNCTIONS = table(
    {
        "open io.open codecs.open gzip.open bz2.open lzma.open gzip.GzipFile bz2.BZ2File lzma.LZMAFile "
        "io.FileIO": _opens,
        "tarfile.open tarfile.TarFile tarfile.TarFile.open zipfile.ZipFile": _opens_archive,
        "tokenize.open io.open_code": files.opens_to_read,
        "linecache.getline linecache.getlines mimetypes.read_mime_types": files.reads,
        "fileinput.input fileinput.FileInput": _reads_lines,
        "argparse.FileType": _opener,
        "logging.basicConfig logging.FileHandler logging.handlers.RotatingFileHandler "
        "logging.handlers.WatchedFileHandler": _opens_log,
        "xml.etree.ElementTree.parse xml.etree.ElementTree.iterparse xml.dom.minidom.parse": _parses,
        "xml.etree.ElementTree.ElementTree": lambda call: Value(call.result().text, "document"),
        "os.remove os.unlink os.rmdir os.removedirs": files.deletes,
        "shutil.rmtree": files.deletes_tree,
        "os.rename os.renames os.replace": files.moves,
        "shutil.move": files.moves_into,
        "shutil.copy shutil.copy2": files.copies_into,
        "shutil.copyfile": files.copies,
        "shutil.copytree": files.copies_tree,
        "shutil.make_archive": _packs,
        "shutil.unpack_archive": _unpacks,
        "os.mkdir os.makedirs os.utime": files.adds,
        "os.truncate": files.truncates,
        "os.symlink": files.links,
        "os.link": files.links_hard,
        "os.chmod os.chown shutil.chown": files.changes_mode,
        "tempfile.gettempdir": op.temporary_folder,
        "tempfile.mkdtemp tempfile.mktemp tempfile.mkstemp tempfile.TemporaryDirectory": _temporary(2),
        "tempfile.NamedTemporaryFile": _temporary(6),
        "sqlite3.connect sqlite3.Connection": _connects_to_sqlite,
        "pickle.load pickle.loads pickle.Unpickler": _unpickles,
        "pickle.dumps": lambda call: Value(call.result().text, name=_PICKLED),
    }
)
