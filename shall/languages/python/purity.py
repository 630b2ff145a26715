"""Which of the standard library's names only compute. Any other is in `standard.FUNCTIONS`, or is unknown."""

import re
import sys

# Nothing public in these touches a file, a process or the network, but for what `standard.FUNCTIONS` lists.
_MODULES = frozenset(
    "__future__ abc argparse array ast atexit base64 binascii bisect builtins calendar cmath collections "
    "colorsys concurrent configparser contextlib contextvars copy csv dataclasses datetime decimal difflib "
    "dis email enum errno filecmp fnmatch fractions functools getopt glob graphlib hashlib heapq hmac html "
    "ipaddress itertools json keyword locale math mimetypes numbers operator pathlib platform plistlib "
    "pprint pwd queue quopri random re reprlib secrets select shlex stat statistics string struct symtable "
    "sysconfig textwrap threading time token tokenize tomllib traceback tracemalloc typing unicodedata uuid "
    "warnings weakref zlib zoneinfo".split()
)
TYPES = frozenset("bool bytes dict float int list set str tuple type".split())
# Of these modules only some names compute. Each is given by how it starts.
_PARTS = {
    "asyncio": "run gather sleep wait create_task ensure_future as_completed to_thread timeout shield "
    "current_task all_tasks get_ new_event_loop set_event_loop is Queue Lock Event Semaphore "
    "BoundedSemaphore Condition Task Future Runner",
    "bz2": "compress BZ2Compressor BZ2Decompressor",
    "codecs": "encode lookup get iter escape_ utf_",
    "gc": "collect enable disable isenabled freeze get_count get_stats get_threshold set_",
    "getpass": "getuser",
    "gzip": "compress BadGzipFile",
    "http": "HTTPStatus",
    "importlib": "metadata.version metadata.distribution metadata.metadata metadata.entry_points "
    "metadata.requires metadata.files metadata.packages_ util.find_spec resources. reload invalidate_caches",
    "inspect": "signature getsource getfile getabsfile getdoc getfullargspec getmro getmembers getmodule "
    "getcomments cleandoc unwrap is Parameter Signature _empty currentframe",
    "io": "StringIO BytesIO TextIO Buffered IOBase UnsupportedOperation",
    "linecache": "clearcache checkcache",
    "logging": "Formatter Filter Handler NullHandler StreamHandler LogRecord getLevelName addLevelName "
    "disable captureWarnings shutdown handlers.Queue handlers.MemoryHandler",
    "lzma": "compress LZMACompressor LZMADecompressor",
    "multiprocessing": "Pool Process Queue SimpleQueue JoinableQueue Pipe Lock RLock Event Semaphore Value "
    "Array Manager cpu_count current_process get_ set_start_method freeze_support pool. dummy.",
    "os": "path. get stat lstat fstat W cpu_count sched_get uname urandom access isatty readlink fsync "
    "fsencode fsdecode close times strerror _exit",
    "pickle": "dump Pickler",
    "pkgutil": "iter_modules",
    "resource": "get",
    "shutil": "which disk_usage get_ ignore_patterns copyfileobj",
    "signal": "signal alarm",
    "site": "get",
    "socket": "gethostname getserv getproto getdefault inet_ hton ntoh",
    "sqlite3": "Row Binary complete_statement register_ sqlite_version version",
    "ssl": "create_default_context _create_unverified_context SSLContext get_default_verify_paths",
    "subprocess": "CompletedProcess TimeoutExpired list2cmdline",
    "sys": "path meta_path version implementation platform prefix base_ exec_ get set exc intern float_ int_ "
    "hash_ max byteorder flags abiflags builtin_module_names stdlib_module_names dont_ is_ audit platlibdir",
    "tarfile": "is_tarfile TarInfo",
    "tempfile": "TemporaryFile SpooledTemporaryFile gettempprefix",
    "types": "SimpleNamespace ModuleType MappingProxyType MethodType Generic Generator Union NoneType",
    "unittest": "mock.",
    "urllib": "parse. error.",
    "xml": "etree.ElementTree. etree.cElementTree. dom.minidom. sax.saxutils.escape sax.saxutils.unescape "
    "sax.saxutils.quoteattr",
    "zipfile": "is_zipfile ZipInfo BadZip",
}
_PREFIXES = tuple(f"{module}.{start}" for module, starts in _PARTS.items() for start in starts.split())
# A module's private helpers, what it imported from another, and what it does as a command.
_BACK_DOOR = re.compile(r"\.(?!_exit|_empty|_create_unverified)(_[^_]|main\b|test\b|\w*open\b|Popen)")
_EXCEPTION = re.compile(r"\.[A-Z]\w*(Error|Warning|Exception)$")
# Modules that other modules import, and through which anything can be done.
POWERFUL = frozenset("os sys subprocess shutil socket ctypes builtins importlib posix pty".split())
# Those to be recognised as an attribute of another module.
REACHABLE = POWERFUL | {*_PARTS, "pathlib", "operator", "typing", "argparse", "tokenize", "contextlib"}


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def is_pure(name: str) -> bool:
    if name.startswith("unittest.mock.mock_open") or _EXCEPTION.search(name):
        return True
    listed = (
        name.partition(".")[0] in _MODULES or name.partition(".")[0] in TYPES or name.startswith(_PREFIXES)
    )
    return listed and not _BACK_DOOR.search(name)


def may_act(name: str) -> bool:
    """Whether this is a module, a function or a class that is not pure, rather than a constant."""
    last = name.rpartition(".")[2]
    is_constant = last.isupper() or last.endswith(("__", "sep")) or last == "name"
    return name in POWERFUL or not (is_constant or is_pure(name) or is_pure(name + "."))
