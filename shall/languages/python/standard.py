"""What the functions of Python's standard library do."""

import re
import shlex
from dataclasses import replace

from shall.effects import Connect, Deed, RunFile, Write, marks
from shall.languages import operations as op
from shall.languages.operations import Application, table
from shall.languages.python import commands, methods, storage
from shall.languages.python.purity import is_standard
from shall.languages.report import Report
from shall.languages.values import (
    REST,
    Value,
    derived,
    joined_path,
    many,
    sequence,
    string,
    without_extension,
)

_STREAMS = re.compile(r"sys\.(__)?std(out|err)(__)?|logging\.root")
_TEXTS = {
    "sys.executable": "python",
    "os.sep": "/",
    "os.curdir": ".",
    "os.pardir": "..",
    "os.devnull": "/dev/null",
}


def imported(module: str, report: Report) -> Value:
    if is_standard(module):
        return Value(kind="builtin", name=module)
    report.add(Deed.WORK)
    return Value(kind="library", name=module)


def attribute(name: str, report: Report) -> Value:
    match name:
        case "os.environ" | "os.environb":
            return Value(marks.ENVIRONMENT, "environment", op.OWN_ENVIRONMENT)
        case "sys.argv":
            return sequence([Value(text) for text in (report.script, *report.arguments)])
        case "sys.stdin":
            return Value(report.stdin, "file")
        case "sys.modules":
            report.unknown(name)
            return Value()
        case "subprocess.DEVNULL":
            return Value("")
    if _STREAMS.fullmatch(name):
        return Value(kind="stream")
    return Value(_TEXTS[name]) if name in _TEXTS else Value(kind="builtin", name=name)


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


def _connects(call: Application) -> Value:
    """Only to see whether a port is open: whatever else a socket does is not in the table."""
    address = call.given(0, "address") or Value()
    call.report.add(Connect(address.items[0].text if address.items else marks.UNKNOWN))
    return Value(kind="builtin", name="socket.socket") if call.name.endswith("connection") else Value()


def _runs_file(call: Application) -> None:
    call.report.add(RunFile(call.path, "python"))


def _reads_hints(call: Application) -> Value:
    """Annotations that are strings are run as code."""
    return call.result() if call.arguments and call.arguments[0].kind == "library" else op.unknown(call)


def _type_of(call: Application) -> Value:
    """The class of an open file, for one, opens files."""
    return Value(name="?" if len(call.arguments) == 1 else "")


def _expands_variables(call: Application) -> Value:
    return string(
        re.sub(r"\$(?:(\w+)|\{([^}]*)\})", lambda at: call.report.variable(at[1] or at[2]), call.path)
    )


def _changes_first(call: Application) -> Value:
    """A function that changes its first argument."""
    for target in call.arguments[:1]:
        methods.call_method(target, "__setitem__", call.shifted())
    return call.result()


def _patches(call: Application) -> None:
    if call.text(0) == "os.environ" or (call.arguments and call.arguments[0].kind == "environment"):
        with call.report.perhaps():
            op.update(call.report, attribute("os.environ", call.report), methods.merged(call.shifted()))
    else:
        _changes_first(call)


def _opens_descriptor(call: Application) -> Value:
    descriptor = call.given(0, "fd") or Value()
    return descriptor if descriptor.kind == "file" else Value(kind="stream")


def _splits(call: Application) -> Value:
    try:
        return sequence([Value(word) for word in shlex.split(call.text(0))])
    except ValueError:
        return call.result()


def _collects(call: Application) -> Value:
    source = call.given(0) or sequence([])
    if source.kind == "environment":
        return many(Value(name="variable name"))
    if call.name in ("list", "tuple") and source.items is not None:
        return sequence(source.items)
    return many(source.element())


def _prints(call: Application) -> None:
    if not (stream := call.given(None, "file stream")) or stream.kind != "file":
        op.prints(call)


def _asks(call: Application) -> Value:
    op.prints(call)
    return Value(marks.derived(call.report.stdin))


def _picks(call: Application) -> Value:
    only = len(call.arguments) == 1 and {"default", REST}.isdisjoint(call.keywords)
    return call.arguments[0].element() if only else call.result()


FUNCTIONS = (
    commands.FUNCTIONS
    | storage.FUNCTIONS
    | table(
        {
            "os.chdir": op.enters,
            "contextlib.chdir": op.may_enter,
            "os.kill os.killpg": op.does(Deed.SIGNAL),
            "pty.spawn code.interact breakpoint": op.does(Deed.INTERACTIVE),
            "unittest.main doctest.testmod doctest.testfile py_compile.compile compileall.compile_dir "
            "compileall.compile_file pkgutil.walk_packages": op.does(Deed.WORK),
            "typing.get_type_hints inspect.get_annotations": _reads_hints,
            "__import__ importlib.import_module": _imports,
            "globals locals operator.attrgetter operator.methodcaller typing.ForwardRef "
            "string.Formatter.get_field": op.unknown,
            "vars": lambda call: call.result() if call.arguments else op.unknown(call),
            "type": _type_of,
            "print pprint.pprint pprint.pp sys.exit exit quit sys.displayhook warnings.warn logging.debug "
            "logging.info logging.warning logging.warn logging.error logging.critical logging.fatal "
            "logging.exception logging.log": _prints,
            "logging.getLogger logging.Logger logging.LoggerAdapter pprint.PrettyPrinter": lambda call: Value(
                kind="stream"
            ),
            "random.shuffle heapq.heappush heapq.heappop heapq.heapify heapq.heapreplace heapq.heappushpop "
            "bisect.insort bisect.insort_left bisect.insort_right operator.setitem operator.delitem "
            "operator.iadd operator.iconcat operator.ior": _changes_first,
            "unittest.mock.patch.dict": _patches,
            "len bool any all isinstance hasattr callable hash id hashlib.md5 hashlib.sha1 hashlib.sha256 "
            "hashlib.sha512 hmac.new os.path.exists os.path.isfile os.path.isdir": op.nothing,
            "range int round time.time os.getpid uuid.uuid4 random.randint": op.constant(marks.TOKEN),
            "base64.b64decode base64.urlsafe_b64decode base64.b32decode base64.b16decode base64.b85decode "
            "base64.a85decode base64.decodebytes binascii.unhexlify binascii.a2b_base64 bytes.fromhex "
            "codecs.decode zlib.decompress gzip.decompress bz2.decompress lzma.decompress": op.decodes,
            "input": _asks,
            "os.getenv os.getenvb": op.variable,
            "os.getcwd pathlib.Path.cwd": op.current_folder,
            "pathlib.Path.home": lambda call: Value("~", "path"),
            "os.fdopen": _opens_descriptor,
            "pathlib.Path pathlib.PurePath pathlib.PosixPath pathlib.PurePosixPath os.path.join": op.joins,
            "os.path.abspath os.path.realpath": op.absolute,
            "os.path.dirname": op.parent,
            "os.path.basename": op.base_name,
            "os.path.splitext": lambda call: sequence(
                [Value(without_extension(call.path)), Value(marks.TOKEN)]
            ),
            "os.path.expandvars": _expands_variables,
            "str os.fspath os.path.expanduser os.path.normpath textwrap.dedent compile": lambda call: Value(
                call.text(0, "object path text source", ""),
                intact=bool(call.arguments) and call.arguments[0].intact,
            ),
            "contextlib.closing": op.same,
            "shlex.quote": lambda call: string(shlex.quote(call.text(0))),
            "shlex.split": _splits,
            "os.listdir": op.lists_names,
            "os.scandir": lambda call: many(joined_path([call.text(0, "path", "."), "*"])),
            "os.walk": _walks,
            "glob.glob glob.iglob": lambda call: (
                op.globs(call) if "root_dir" not in call.keywords else many(derived(*call.arguments))
            ),
            "list tuple set sorted reversed iter": _collects,
            "dict": methods.merged,
            "next min max": _picks,
            "enumerate": lambda call: many(
                sequence([Value(marks.TOKEN), (call.given(0) or Value()).element()])
            ),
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
            "socket.gethostbyname socket.gethostbyname_ex socket.gethostbyaddr socket.getaddrinfo "
            "socket.getfqdn": op.looks_up,
        }
    )
)
