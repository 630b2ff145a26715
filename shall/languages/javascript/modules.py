"""The modules and globals of Node, Bun and Deno: which only compute, and what their members are."""

import re

from shall.effects import Deed, marks
from shall.languages import files, libraries
from shall.languages import operations as op
from shall.languages.operations import Application
from shall.languages.report import Report
from shall.languages.values import Value, parent_of, sequence

# But for the functions in `standard.FUNCTIONS`, these only compute.
_PURE = frozenset(
    "AbortController AbortSignal Array ArrayBuffer BigInt Blob Boolean Buffer DataView Date Error "
    "Float32Array Float64Array FormData Headers Infinity Int32Array Intl JSON Map Math NaN Number Object "
    "Promise Proxy RangeError Reflect RegExp Request Response Set String Symbol SyntaxError TextDecoder "
    "TextEncoder TypeError URL URLSearchParams Uint16Array Uint32Array Uint8Array WeakMap WeakSet assert "
    "atob btoa buffer clearInterval clearTimeout console crypto decodeURI decodeURIComponent encodeURI "
    "encodeURIComponent events isFinite isNaN os parseFloat parseInt path perf_hooks performance querystring "
    "queueMicrotask readline setImmediate setInterval setTimeout stream string_decoder structuredClone test "
    "timers tty url util v8 zlib".split()
)
_POWERFUL = frozenset(
    "Bun Deno Function WebSocket child_process cluster dgram dns eval fetch fs global globalThis http http2 "
    "https inspector module net process repl require tls vm worker_threads".split()
)
_HARMLESS = re.compile(
    r"fs\.(exists|[lf]?stat|access|readlink|close|fsync|watch|pathExists|constants).*"
    r"|require\.(resolve.*|main(\.(filename|path))?|cache)|module\.(exports|paths).*"
    r"|process\.(version|arch|platform|p?pid|exit|hrtime|uptime|memoryUsage|cpuUsage|resourceUsage|nextTick|on|off"
    r"|once|remove|emitWarning|execArgv|argv0|title|release|features|config|get[eug]|umask|allowed|setMaxListeners"
    r"|setSourceMaps).*|Bun\.(version|sleep|hash|Glob|which|inspect|nanoseconds).*"
    r"|Deno\.(version|exit|stat|inspect|build).*"
)
# The parts of pure modules that act.
_ACTS = re.compile(
    r"v8\.(write|take|startupSnapshot).*|os\.setPriority|test\.run|tty\.\w+Stream|util\.getCallSite.*"
)
_SAME_AS = {"fs-extra": "fs", "graceful-fs": "fs", "bun": "Bun", "node-fetch": "fetch", "rimraf": "fs.remove"}
_TRANSPARENT = ("promises", "default", "posix", "strict", "rimraf", "rimrafSync", "sync")
_COLLECTIONS = ("Map", "Set", "WeakMap", "Headers", "URLSearchParams", "searchParams")


def is_global(name: str) -> bool:
    return name in _PURE or name in _POWERFUL


def is_pure(name: str) -> bool:
    return (name.partition(".")[0] in _PURE and not _ACTS.fullmatch(name)) or bool(_HARMLESS.fullmatch(name))


def imported(module: str, report: Report) -> Value:
    name = _SAME_AS.get(module) or module.removeprefix("node:").partition("/")[0]
    if is_global(name.partition(".")[0]):
        return Value(kind="builtin", name=name)
    if not marks.is_known(module[:1]) or re.match("(https?|data):", module):
        report.evaluates(marks.DOWNLOADED if module.startswith("http") else marks.derived(module))
    if module.endswith(".json"):
        return files.reads(Application(report, "require", [Value(module)]))
    report.add(Deed.WORK)
    return Value(kind="library", name=name.strip(".") or "project")


def member(owner: Value, name: str, report: Report) -> Value:
    if owner.kind == "environment":
        return owner.fields.get(name) or Value(report.variable(name), intact=True)
    if owner.kind == "library":
        return libraries.extended(owner, name)
    if owner.kind != "builtin":
        known = Value(marks.TOKEN) if name == "length" else owner.fields.get(name)
        kind = owner.kind if owner.kind == "stream" else "data"
        return known or Value(marks.derived(owner.text), kind, name, shares=owner.shares)
    if name in _TRANSPARENT:
        return owner
    # A child that is waited for cannot be written to afterwards.
    full = f"{owner.name[:100]}.{name if name in ('execSync', 'spawnSync') else name.removesuffix('Sync')}"
    match full := full.removeprefix("globalThis.").removeprefix("global."):
        case "process.env" | "Bun.env" | "Deno.env" | "import.meta.env":
            return Value(marks.ENVIRONMENT, "environment", op.OWN_ENVIRONMENT)
        case "process.argv":
            script = [report.script] if marks.is_known(report.script) else []
            return sequence([Value(text) for text in ("node", *script, *report.arguments)])
        case "process.stdin" | "Bun.stdin":
            return Value(report.stdin, "file", fields={"fd": Value("0")})
        case "process.stdout" | "process.stderr" | "Bun.stdout" | "Bun.stderr" | "Deno.stdout":
            return Value("1", "stream", fields={"fd": Value("1")})
        case "import.meta.dirname" | "import.meta.dir":
            return parent_of(report.script)
        case "import.meta.url" | "import.meta.filename":
            return Value(report.script)
    texts = {"process.execPath": "node", "path.sep": "/"}
    return Value(texts[full]) if full in texts else Value(kind="builtin", name=full)
