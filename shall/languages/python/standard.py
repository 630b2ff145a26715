"""What the functions of Python's standard library do."""

import shlex
import sys
from dataclasses import replace

from shall.effects import CURRENT_FOLDER, Connect, Deed, Read, RunFile, Write, marks
from shall.languages import operations as op
from shall.languages.operations import Application, table
from shall.languages.report import Report
from shall.languages.values import Value, derived, joined_path, many, sequence, string, without_extension

# But for the functions in the table below, these only compute, or read what is no secret.
_PURE_MODULES = frozenset(
    "__future__ abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cmath "
    "codecs collections colorsys concurrent configparser contextlib contextvars copy csv dataclasses "
    "datetime decimal difflib dis email enum errno filecmp fnmatch fractions functools gc getopt glob "
    "graphlib gzip hashlib heapq hmac html inspect io ipaddress itertools json keyword linecache locale "
    "logging lzma math mimetypes multiprocessing numbers operator pathlib pickle platform plistlib pprint "
    "queue quopri random re reprlib secrets select shlex site sqlite3 ssl stat statistics string struct "
    "symtable sys sysconfig tarfile tempfile textwrap threading time token tokenize tomllib traceback "
    "tracemalloc types typing unicodedata uuid warnings weakref xml zipfile zlib zoneinfo".split()
)
_PURE_PREFIXES = (
    *(
        "os.path.",
        "os.get",
        "os.stat",
        "os.lstat",
        "os.fstat",
        "os.W",
        "os.cpu_count",
        "os.uname",
        "os.urandom",
    ),
    *("os.access", "os.isatty", "os.readlink", "os.fsync", "os.close", "os.times", "os.strerror", "os._exit"),
    *(
        "urllib.parse.",
        "urllib.error.",
        "importlib.metadata.",
        "importlib.util.find_spec",
        "importlib.resources.",
    ),
    *("shutil.which", "shutil.disk_usage", "shutil.get_", "shutil.ignore_patterns", "shutil.copyfileobj"),
    *(
        "socket.get",
        "socket.inet_",
        "signal.signal",
        "signal.alarm",
        "resource.get",
        "getpass.getuser",
        "pwd.",
    ),
    *(
        "subprocess.CalledProcessError",
        "subprocess.CompletedProcess",
        "subprocess.list2cmdline",
        "http.HTTPStatus",
    ),
    *("pkgutil.iter_modules", "unittest.mock.", "importlib.reload", "importlib.invalidate_caches"),
)
_TYPES = frozenset("bool bytes dict int list set str tuple type".split())
# Modules that other modules import, and through which anything can be done.
POWERFUL = frozenset("os sys subprocess shutil socket ctypes builtins importlib posix pty".split())


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def is_pure(name: str) -> bool:
    return name.partition(".")[0] in _PURE_MODULES | _TYPES or name.startswith(_PURE_PREFIXES)


def may_act(name: str) -> bool:
    """Whether this is a module or a function that is not pure, rather than a constant or a class."""
    is_constant = not name.rpartition(".")[2].islower() or name.endswith(("__", ".name", "sep"))
    return name in POWERFUL or not (is_constant or is_pure(name + "."))


def imported(module: str, report: Report) -> Value:
    if is_standard(module):
        return Value(kind="builtin", name=module)
    report.add(Deed.WORK)
    return Value(kind="library", name=module)


def attribute(name: str, report: Report) -> Value:
    match name:
        case "os.environ" | "os.environb":
            return Value(marks.ENVIRONMENT, "environment")
        case "sys.argv":
            return sequence([Value(text) for text in (report.script, *report.arguments)])
        case "sys.stdin":
            return Value(report.stdin, "file")
        case "sys.modules":
            report.unknown(name)
    texts = {
        "sys.executable": "python",
        "os.sep": "/",
        "os.curdir": ".",
        "os.pardir": "..",
        "os.devnull": "/dev/null",
    }
    return Value(texts[name]) if name in texts else Value(kind="builtin", name=name)


def _subprocess(call: Application) -> Value:
    command = call.given(0, "args") or Value()
    if "executable" in call.keywords and not call.text(None, "executable").endswith("sh"):
        op.unknown(call)
    words = command.words() if command.items is not None or command.each else [command.text]
    if call.text(None, "shell", "False") == "False":
        return op.runs(words, call)
    return op.runs_shell(replace(call, arguments=[Value("".join(words[:1]))]))


def _imports(call: Application) -> Value | None:
    if not marks.is_known(module := call.text(0, "name")):
        return op.unknown(call)
    whole = call.name.endswith("import_module") or call.given(3, "fromlist")
    return imported(module if whole else module.partition(".")[0], call.report)


def _walks(call: Application) -> Value:
    names = many(Value("*"))
    return many(sequence([joined_path([call.path, marks.BELOW]), names, names]))


def _request(call: Application) -> Value:
    fields = dict(zip(("url", "data", "headers"), call.arguments, strict=False)) | dict(call.keywords)
    return Value(call.result().text, "request", fields=fields)


def _opens_url(call: Application) -> Value:
    request = call.given(0, "url") or Value()
    if request.kind != "request":
        return op.requests(call)
    data = {"data": call.arguments[1]} if len(call.arguments) > 1 else {}
    return op.requests(replace(call, arguments=(), keywords={**request.fields, **call.keywords, **data}))


def _retrieves(call: Application) -> None:
    op.requests(replace(call, arguments=call.arguments[:1]), "GET")
    call.report.add(Write(call.text(1, "filename", f"/tmp/{marks.TOKEN}")))


def _connects_to_sqlite(call: Application) -> Value:
    path = call.path.removeprefix("file:").partition("?")[0]
    if path == ":memory:" or path.startswith(f"/tmp/{marks.TOKEN}"):
        return Value(kind="scratch")
    call.report.add(Read(path))
    return Value()


def _connects(call: Application) -> Value:
    """Only to see whether a port is open: whatever else a socket does is not in the table."""
    address = call.given(0, "address") or Value()
    call.report.add(Connect(address.items[0].text if address.items else marks.UNKNOWN))
    return Value(kind="builtin", name="socket.socket") if call.name.endswith("connection") else Value()


def _runs_file(call: Application) -> None:
    call.report.add(RunFile(call.path, "python"))


def _unpickles(call: Application) -> Value:
    return op.evaluates(call) if marks.DOWNLOADED in call.text(0) else call.result()


def _splits(call: Application) -> Value:
    try:
        return sequence([Value(word) for word in shlex.split(call.text(0))])
    except ValueError:
        return call.result()


def _collects(call: Application) -> Value:
    source = call.given(0) or sequence([])
    if source.kind == "environment":
        return source if call.name == "dict" else many(Value(name="variable name"))
    if call.name in ("list", "tuple") and source.items is not None:
        return sequence(source.items)
    return call.result() if call.name == "dict" else many(source.element())


def _dumps(call: Application) -> None:
    if (stream := call.given(1, "fp stream")) and stream.name.startswith("sys.std"):
        op.prints(call)


def _prints(call: Application) -> None:
    if not (stream := call.given(None, "file")) or stream.kind != "file":
        op.prints(call)


def _configures_logging(call: Application) -> None:
    if path := call.text(None, "filename", ""):
        call.report.add(Write(path, "add"))


def _reads_lines(call: Application) -> Value:
    paths = call.given(0, "files") or sequence([Value(path) for path in call.report.arguments])
    for path in paths.words() if paths.items is not None or paths.each else [paths.text]:
        call.report.add(Write(path, "edit") if call.given(1, "inplace") else Read(path))
    return Value(marks.derived(call.report.stdin))


FUNCTIONS = table(
    {
        "open io.open codecs.open gzip.open bz2.open lzma.open gzip.GzipFile bz2.BZ2File lzma.LZMAFile "
        "io.FileIO tarfile.open tarfile.TarFile zipfile.ZipFile": op.opens,
        "linecache.getline linecache.getlines tokenize.open io.open_code": op.reads,
        "fileinput.input": _reads_lines,
        "os.remove os.unlink os.rmdir os.removedirs": op.deletes,
        "shutil.rmtree": op.deletes_tree,
        "os.rename os.renames os.replace shutil.move": op.moves,
        "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree": op.copies,
        "os.mkdir os.makedirs os.utime shutil.make_archive logging.FileHandler": op.adds,
        "os.truncate": op.writes,
        "os.symlink os.link": op.links,
        "os.chmod os.chown shutil.chown": op.changes_mode,
        "os.chdir contextlib.chdir": op.enters,
        "os.system os.popen subprocess.getoutput subprocess.getstatusoutput "
        "asyncio.create_subprocess_shell": op.runs_shell,
        "subprocess.run subprocess.call subprocess.check_call subprocess.check_output "
        "subprocess.Popen": _subprocess,
        "asyncio.create_subprocess_exec": lambda call: op.runs([word.text for word in call.arguments], call),
        "os.execv os.execvp": lambda call: op.runs(
            [call.path, *(call.given(1) or Value()).words()[1:]], call
        ),
        "os.kill os.killpg": op.does(Deed.SIGNAL),
        "pty.spawn code.interact breakpoint": op.does(Deed.INTERACTIVE),
        "unittest.main doctest.testmod doctest.testfile py_compile.compile compileall.compile_dir "
        "compileall.compile_file pkgutil.walk_packages": op.does(Deed.WORK),
        "exec eval timeit.timeit cProfile.run": op.evaluates,
        "pickle.load pickle.loads": _unpickles,
        "__import__ importlib.import_module": _imports,
        "globals locals sys._getframe operator.attrgetter operator.methodcaller types.FunctionType "
        "types.CodeType asyncio.open_connection asyncio.start_server inspect.getattr_static": op.unknown,
        "print pprint.pprint pprint.pp sys.exit exit sys.stdout.write sys.stderr.write "
        "sys.stdout.buffer.write sys.stdout.writelines logging.info logging.warning logging.error "
        "logging.debug": _prints,
        "json.dump": _dumps,
        "logging.basicConfig": _configures_logging,
        "len bool any all isinstance type hasattr callable hash id hashlib.md5 hashlib.sha1 hashlib.sha256 "
        "hashlib.sha512 hmac.new os.path.exists os.path.isfile os.path.isdir": op.nothing,
        "range int round time.time os.getpid uuid.uuid4 random.randint": op.constant(marks.TOKEN),
        "base64.b64decode base64.urlsafe_b64decode base64.b32decode base64.b16decode base64.b85decode "
        "base64.a85decode base64.decodebytes binascii.unhexlify binascii.a2b_base64 bytes.fromhex "
        "codecs.decode zlib.decompress gzip.decompress bz2.decompress lzma.decompress": op.decodes,
        "input": lambda call: Value(marks.derived(call.report.stdin)),
        "os.getenv": op.variable,
        "os.getcwd pathlib.Path.cwd": lambda call: Value(CURRENT_FOLDER, "path"),
        "pathlib.Path.home": lambda call: Value("~", "path"),
        "tempfile.gettempdir": op.constant("/tmp"),
        "tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory "
        "tempfile.NamedTemporaryFile": lambda call: replace(
            path := op.temporary(call), fields={"name": path}
        ),
        "tempfile.mkstemp": lambda call: sequence([op.temporary(call)] * 2),
        "os.fdopen": lambda call: Value(kind="file"),
        "pathlib.Path pathlib.PurePath pathlib.PosixPath pathlib.PurePosixPath os.path.join": op.joins,
        "os.path.abspath os.path.realpath": op.absolute,
        "os.path.dirname": op.parent,
        "os.path.basename": op.base_name,
        "os.path.splitext": lambda call: sequence([Value(without_extension(call.path)), Value(marks.TOKEN)]),
        "os.path.expandvars": lambda call: string(
            call.path.replace("$HOME", "~").replace("$", marks.UNKNOWN)
        ),
        "str os.fspath os.path.expanduser os.path.normpath textwrap.dedent compile": lambda call: Value(
            call.text(0, default="")
        ),
        "contextlib.closing": op.same,
        "shlex.quote": lambda call: string(shlex.quote(call.text(0))),
        "shlex.split": _splits,
        "os.listdir": op.lists_names,
        "os.scandir": lambda call: many(joined_path([call.text(0, default="."), "*"])),
        "os.walk": _walks,
        "glob.glob glob.iglob": lambda call: (
            op.globs(call) if "root_dir" not in call.keywords else many(derived(*call.arguments))
        ),
        "list tuple set sorted reversed iter dict": _collects,
        "next min max": lambda call: (
            call.arguments[0].element() if len(call.arguments) == 1 else call.result()
        ),
        "enumerate": lambda call: many(sequence([Value(marks.TOKEN), (call.given(0) or Value()).element()])),
        "zip": lambda call: many(sequence([argument.element() for argument in call.arguments])),
        "urllib.request.Request": _request,
        "urllib.request.urlopen": _opens_url,
        "urllib.request.urlretrieve": _retrieves,
        "socket.socket": lambda call: Value(kind="builtin", name="socket.socket"),
        "socket.socket.connect socket.socket.connect_ex socket.create_connection": _connects,
        "socket.socket.settimeout socket.socket.close socket.setdefaulttimeout": op.nothing,
        "importlib.util.spec_from_file_location": lambda call: _runs_file(call.shifted()),
        "runpy.run_path": _runs_file,
        "importlib.util.module_from_spec": lambda call: imported("project", call.report),
        "sqlite3.connect": _connects_to_sqlite,
    }
)
