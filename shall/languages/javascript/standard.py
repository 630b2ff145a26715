"""What the functions of Node, Bun and Deno do, and the methods of values whose type is not known."""

import re
from dataclasses import replace

from shall.effects import CURRENT_FOLDER, Deed, marks
from shall.languages import libraries
from shall.languages import operations as op
from shall.languages.operations import Application, table
from shall.languages.report import Report, environment_variable
from shall.languages.values import MAX_ITEMS, Value, derived, many, parent_of, sequence, start_of, string

# But for the functions in the table below, these only compute.
_PURE = frozenset(
    "AbortController AbortSignal Array ArrayBuffer BigInt Blob Boolean Buffer DataView Date Error "
    "Float32Array Float64Array FormData Headers Infinity Int32Array Intl JSON Map Math NaN Number Object "
    "Promise Proxy RangeError Reflect RegExp Response Set String Symbol SyntaxError TextDecoder TextEncoder "
    "TypeError URL URLSearchParams Uint16Array Uint32Array Uint8Array WeakMap WeakSet assert atob btoa "
    "buffer clearInterval clearTimeout console crypto decodeURI decodeURIComponent encodeURI "
    "encodeURIComponent events isFinite isNaN os parseFloat parseInt path perf_hooks performance querystring "
    "queueMicrotask readline setImmediate setInterval setTimeout stream string_decoder structuredClone test "
    "timers tty url util v8 zlib".split()
)
_POWERFUL = frozenset(
    "Bun Deno Function WebSocket child_process cluster dgram dns eval fetch fs global globalThis http http2 "
    "https inspector module net process repl require tls vm worker_threads".split()
)
_HARMLESS = re.compile(
    r"fs\.(exists|[lf]?stat|access|readlink|close|watch|pathExists|constants).*|require\.(resolve|main|cache).*"
    r"|process\.(?!binding|_|dlopen|kill|mainModule|execve|set|report|getBuiltinModule).+|module\.(exports|paths).*"
    r"|dns\..+|Bun\.(version|sleep|hash|Glob|which|inspect|nanoseconds).*|Deno\.(version|exit|stat|inspect|build).*"
)
_SAME_AS = {"fs-extra": "fs", "graceful-fs": "fs", "bun": "Bun", "node-fetch": "fetch", "rimraf": "fs.remove"}
_TRANSPARENT = ("promises", "default", "posix", "strict", "rimraf", "rimrafSync", "sync")
_COLLECTIONS = ("Map", "Set", "WeakMap", "Headers", "URLSearchParams", "searchParams")
_REQUEST_OPTIONS = frozenset(
    "headers params method data body json url baseURL auth timeout signal force".split()
)


def is_global(name: str) -> bool:
    return name in _PURE or name in _POWERFUL


def is_pure(name: str) -> bool:
    return name.partition(".")[0] in _PURE or bool(_HARMLESS.fullmatch(name))


def imported(module: str, report: Report) -> Value:
    name = _SAME_AS.get(module) or module.removeprefix("node:").partition("/")[0]
    if is_global(name.partition(".")[0]):
        return Value(kind="builtin", name=name)
    if not marks.is_known(module[:1]) or re.match("(https?|data):", module):
        report.evaluates(marks.DOWNLOADED if module.startswith("http") else marks.derived(module))
    if module.endswith(".json"):
        return op.reads(Application(report, "require", [Value(module)]))
    report.add(Deed.WORK)
    return Value(kind="library", name=name.strip(".") or "project")


def member(owner: Value, name: str, report: Report) -> Value:
    if owner.kind == "environment":
        return Value(environment_variable(name))
    if owner.kind == "library":
        return libraries.extended(owner, name)
    if owner.kind != "builtin":
        known = Value(marks.TOKEN) if name == "length" else owner.fields.get(name)
        return known or Value(marks.derived(owner.text), name=name)
    if name in _TRANSPARENT:
        return owner
    full = f"{owner.name[:100]}.{name.removesuffix('Sync')}"
    match full := full.removeprefix("globalThis.").removeprefix("global."):
        case "process.env" | "Bun.env" | "Deno.env" | "import.meta.env":
            return Value(marks.ENVIRONMENT, "environment")
        case "process.argv":
            script = [report.script] if marks.is_known(report.script) else []
            return sequence([Value(text) for text in ("node", *script, *report.arguments)])
        case "process.stdin" | "Bun.stdin":
            return Value(report.stdin, "file", fields={"fd": Value("0")})
        case "import.meta.dirname" | "import.meta.dir":
            return parent_of(report.script)
        case "import.meta.url" | "import.meta.filename":
            return Value(report.script)
    texts = {"process.execPath": "node", "path.sep": "/"}
    return Value(texts[full]) if full in texts else Value(kind="builtin", name=full)


def with_options(call: Application, *, only_of_requests: bool = False) -> Application:
    """The fields of a trailing object, as keyword arguments."""
    arguments = [argument for argument in call.arguments if not argument.call]
    options = arguments[-1].fields if arguments and arguments[-1].kind == "data" else {}
    if not options or (only_of_requests and not _REQUEST_OPTIONS.issuperset(options)):
        return replace(call, arguments=arguments)
    return replace(call, arguments=arguments[:-1], keywords=options)


def call_method(owner: Value, name: str, call: Application) -> Value:
    if owner.kind == "scratch":
        return owner
    if owner.kind == "environment":
        return op.variable(call) if name == "get" else Value() if name == "hasOwnProperty" else derived(owner)
    if owner.kind == "request" and name in ("write", "end") and call.arguments:
        return op.requests(replace(call, arguments=[owner.fields["url"], call.arguments[0]]), "POST")
    if owner.kind == "path" and name in ("delete", "unlink"):
        op.deletes(call.on(owner))
        return Value()
    match name:
        case "toString" | "text" | "valueOf":
            return Value(owner.text)
        case "trim":
            return Value(owner.text.strip())
        case "slice" | "substring" | "substr" if owner.items is None and not owner.each:
            return start_of(owner, int(call.text(1)) if re.fullmatch("[0-9]{1,4}", call.text(1)) else -1)
        case "slice" if (
            owner.items is not None and len(call.arguments) == 1 and re.fullmatch("[0-9]", call.text(0))
        ):
            return sequence(owner.items[int(call.text(0)) :])
        case "filter" | "sort" | "reverse" | "slice":
            return many(owner.element())
        case "join" if owner.items is not None:
            return string(
                *[text for item in owner.items for text in (call.text(0, default=","), item.text)][1:]
            )
        case "push" if owner.items is not None and len(owner.items) < MAX_ITEMS:
            owner.items += call.arguments
            owner.text = derived(owner, call.result()).text
        case "push" | "unshift" | "splice" | "shift" | "pop" | "set" | "add" | "append" | "fill":
            owner.forget_contents(call.result())
        case "startsWith" | "endsWith" | "includes" | "test" | "indexOf" | "has" | "digest":
            return Value()
        case "delete" | "destroy" | "kill" if owner.kind in ("file", "request") or owner.name in _COLLECTIONS:
            pass
        case _:
            return libraries.method_call(f"{owner.name}.{name}", call) or derived(owner, call.result())
    return derived(owner, call.result())


def _removes(call: Application) -> None:
    options = call.given(1)
    recursive = options and not options.call and (not options.fields or "recursive" in options.fields)
    (op.deletes_tree if recursive else op.deletes)(call)


def _spawns(call: Application) -> Value:
    call = with_options(call)
    first, rest = call.given(0, "cmd") or Value(), call.given(1, "args")
    words = (first.words() if first.items else [first.text]) + (rest.words() if rest else [])
    if call.text(None, "shell", "false") == "false":
        return op.runs(words, call)
    return op.runs_shell(replace(call, arguments=[string(" ".join(words))]))


def _fetches(call: Application) -> Value:
    return op.requests(with_options(call))


def _starts_request(call: Application) -> Value:
    call = with_options(call)
    host = call.text(None, "hostname host", "localhost" if call.keywords else marks.UNKNOWN)
    url = Value(call.text(0, default=f"http://{host}{call.text(None, 'path', '/')}"))
    op.requests(replace(call, arguments=[url]))
    return Value(marks.DOWNLOADED, "request", fields={"url": url})


def _url(call: Application) -> Value:
    if len(call.arguments) < 2 or "://" in call.text(0):
        return Value(call.text(0))
    base = call.text(1)
    return string(base.rstrip("/") if "://" in base else parent_of(base).text, "/", call.text(0).lstrip("/"))


def _keys(call: Application) -> Value:
    owner = call.given(0) or Value()
    return many(Value(name="variable name")) if owner.kind == "environment" else many(derived(owner))


def _assigns(call: Application) -> Value:
    for target in call.arguments[:1]:
        target.forget_contents(call.result())
    return call.result()


FUNCTIONS = table(
    {
        "fs.readFile fs.createReadStream fs.readJson fs.readJSON Deno.readTextFile Deno.readFile": op.reads,
        "Bun.file": lambda call: op.reads(call) and Value(call.path, "path"),
        "fs.writeFile fs.createWriteStream fs.truncate fs.writeJson fs.writeJSON fs.outputFile Bun.write "
        "Deno.writeTextFile Deno.writeFile": op.writes,
        "fs.appendFile fs.mkdir fs.utimes fs.ensureDir fs.ensureFile fs.mkdirp Deno.mkdir": op.adds,
        "fs.open": lambda call: op.opens(with_options(call)),
        "fs.read fs.write": op.computes,
        "fs.unlink": op.deletes,
        "fs.rm fs.rmdir Deno.remove": _removes,
        "fs.remove fs.emptyDir": op.deletes_tree,
        "fs.rename fs.move Deno.rename": op.moves,
        "fs.copyFile fs.cp fs.copy Deno.copyFile": op.copies,
        "fs.symlink fs.link": op.links,
        "fs.chmod fs.chown": op.changes_mode,
        "fs.readdir Deno.readDir": op.lists_names,
        "fs.glob": op.globs,
        "fs.mkdtemp": lambda call: string(call.path, marks.TOKEN),
        "child_process.exec Bun.$": lambda call: op.runs_shell(with_options(call)),
        "child_process.execFile child_process.spawn Bun.spawn Deno.Command": _spawns,
        "process.chdir": op.enters,
        "process.kill": op.does(Deed.SIGNAL),
        "process.cwd Deno.cwd": op.constant(CURRENT_FOLDER),
        "os.homedir": op.constant("~"),
        "os.tmpdir": op.constant("/tmp"),
        "path.join": lambda call: string("/".join(part.text for part in call.arguments), kind="path"),
        "path.resolve fs.realpath": op.absolute,
        "path.dirname": op.parent,
        "path.basename": op.base_name,
        "String path.normalize url.fileURLToPath url.pathToFileURL util.promisify Promise.resolve": op.same,
        "URL url.URL": _url,
        "Boolean Array.isArray": op.nothing,
        "Date.now crypto.randomUUID": op.constant(marks.TOKEN),
        "Object.keys": _keys,
        "Object.assign": _assigns,
        "console.log console.error console.warn console.info console.debug console.dir console.table "
        "process.stdout.write process.stderr.write": op.prints,
        "atob zlib.inflate zlib.gunzip": op.decodes,
        "Buffer.from": lambda call: op.decodes(call) if call.text(1) in ("base64", "hex") else call.result(),
        "eval vm.runInThisContext vm.runInNewContext vm.runInContext vm.Script": op.evaluates,
        "Function": lambda call: op.evaluates(replace(call, arguments=call.arguments[-1:])),
        "require import process.getBuiltinModule": lambda call: imported(call.text(0), call.report),
        "module.createRequire": lambda call: Value(kind="builtin", name="require"),
        "fetch": _fetches,
        "http.get https.get http.request https.request": _starts_request,
        "http.createServer https.createServer Bun.serve Deno.serve": op.does(Deed.SERVE),
    }
)
