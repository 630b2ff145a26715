"""What the functions of Node, Bun and Deno do."""

from dataclasses import replace

from shall.effects import Deed, Read, marks
from shall.languages import files, processes
from shall.languages import operations as op
from shall.languages.javascript.modules import imported
from shall.languages.operations import Application, Operation, table
from shall.languages.values import REST, Value, derived, many, parent_of, string

_REQUEST_OPTIONS = frozenset(
    "headers params method data body json url baseURL auth timeout signal force".split()
)


def with_options(call: Application, *, only_of_requests: bool = False) -> Application:
    """The fields of a trailing object, as keyword arguments."""
    arguments = [argument for argument in call.arguments if not argument.call]
    options = arguments[-1].fields if arguments and arguments[-1].kind == "data" else {}
    if not options or (only_of_requests and not _REQUEST_OPTIONS.issuperset(options.keys() - {REST})):
        return replace(call, arguments=arguments)
    return replace(call, arguments=arguments[:-1], keywords=options)


def _options(call: Application, position: int) -> Application:
    """The object at `position` as keyword arguments. If it is not known, neither are they."""
    given = call.given(position)
    plain = not given or given.call or given.items == [] or (marks.is_known(given.text) and not given.fields)
    keywords = {} if plain or not given else given.fields or {REST: derived(given)}
    return replace(call, arguments=call.arguments[:position], keywords={**call.keywords, **keywords})


def _removes(call: Application) -> None:
    (files.deletes if _options(call, 1).truth(None, "recursive") is False else files.deletes_tree)(call)


def _by_flag(position: int, usual: Operation) -> Operation:
    """Whether it reads, writes or appends is up to an option."""

    def by_flag(call: Application) -> Value | None:
        target, flag = call.given(0) or Value(), _options(call, position).keywords
        if target.files or target.kind == "stream":
            return Value(call.result().text)
        if not (mode := flag.get("flag") or flag.get("flags")):
            return usual(call)
        file = files.opens(replace(call, arguments=[target, mode]))
        files.use(call.report, [file, *call.arguments[1:position]] if call.name.endswith("File") else [])
        return file

    return by_flag


def _writes_descriptor(call: Application) -> None:
    if (call.given(0) or Value()).kind != "file":
        op.prints(call)


def _bun_file(call: Application) -> Value:
    return replace(files.opens_to_read(call), text=call.path, kind="path")


def _child(call: Application, position: int) -> Application:
    call = _options(call, position)
    shell = call.keywords.get("shell")
    if shell and shell.kind != "constant" and not processes.is_shell(shell.text):
        op.unknown(call)
    # Without this option, what the code later writes to the child is not known.
    piped = call.name in ("child_process.spawn", "child_process.exec") and "stdio" not in call.keywords
    return replace(call, keywords={"input": Value(), **call.keywords}) if piped else call


def _executes(call: Application) -> Value:
    return processes.runs_shell(_child(call, 1))


def _spawns(call: Application) -> Value:
    first, second = call.given(0) or Value(), call.given(1)
    listed = second is not None and not second.fields and not second.call
    call = _options(call, 0) if first.fields else _child(call, 2 if listed else 1)
    parts = [call.keywords.get("cmd", first), second if listed else call.keywords.get("args")]
    command = [
        word
        for part in parts
        if part
        for word in (part.items if part.items is not None else [part.each or part])
    ]
    through_shell = call.truth(None, "shell")
    output = processes.runs(command, call) if through_shell is not True else Value()
    for words in processes.variants(command) if through_shell is not False else ():
        output = processes.runs_shell(replace(call, arguments=[string(" ".join(words))]))
    return output


def _request(call: Application) -> Value:
    return Value(
        call.result().text, "request", fields={"url": call.given(0) or Value(), **_options(call, 1).keywords}
    )


def _fetches(call: Application) -> Value:
    request, call = call.given(0) or Value(), _options(call, 1)
    if request.kind == "request":
        call = replace(call, arguments=(), keywords={**request.fields, **call.keywords})
    return op.requests(call)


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
    target = call.given(0) or Value()
    if target.items == [] and any(source.kind == "environment" for source in call.arguments):
        target.kind, target.items = "environment", None
    for source in call.arguments[1:]:
        op.update(call.report, target, source)
    return target


def _defines(call: Application) -> Value:
    op.store(call.report, call.given(0) or Value(), marks.UNKNOWN, call.result())
    return call.result()


def _loads_variables(call: Application) -> None:
    call.report.add(Read(call.text(0, default=".env")))


FUNCTIONS = table(
    {
        "fs.readFile": _by_flag(1, files.reads),
        "fs.readJson fs.readJSON Deno.readTextFile Deno.readFile": files.reads,
        "fs.createReadStream": _by_flag(1, files.opens_to_read),
        "fs.createWriteStream": _by_flag(1, files.opens_to_write),
        "Bun.file": _bun_file,
        "fs.writeFile fs.outputFile": _by_flag(2, files.writes),
        "fs.writeJson fs.writeJSON Bun.write Deno.writeTextFile Deno.writeFile": files.writes,
        "fs.truncate": files.truncates,
        "fs.ftruncate": lambda call: files.cuts_short(call.report, call.given(0) or Value()),
        "fs.appendFile": _by_flag(2, files.appends),
        "fs.mkdir fs.utimes fs.ensureDir fs.ensureFile fs.mkdirp Deno.mkdir": files.adds,
        "fs.open": lambda call: files.opens(with_options(call)),
        "fs.close": lambda call: files.close(call.given(0) or Value()),
        "fs.read": op.computes,
        "fs.write": _writes_descriptor,
        "fs.unlink": files.deletes,
        "fs.rm fs.rmdir Deno.remove": _removes,
        "fs.remove fs.emptyDir": files.deletes_tree,
        "fs.rename fs.move Deno.rename": files.moves,
        "fs.copyFile Deno.copyFile": files.copies,
        "fs.cp fs.copy": files.copies_tree,
        "fs.symlink": files.links,
        "fs.link": files.links_hard,
        "fs.chmod fs.chown": files.changes_mode,
        "fs.readdir Deno.readDir": op.lists_names,
        "fs.glob": op.globs,
        "fs.mkdtemp": lambda call: string(call.path, marks.TOKEN),
        "child_process.exec child_process.execSync Bun.$": _executes,
        "child_process.execFile child_process.spawn child_process.spawnSync Bun.spawn Bun.spawnSync "
        "Deno.Command": _spawns,
        "process.chdir": op.enters,
        "process.kill": op.does(Deed.SIGNAL),
        "process.cwd Deno.cwd": op.current_folder,
        "os.homedir": op.constant("~"),
        "os.tmpdir": op.temporary_folder,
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
        "Object.defineProperty Object.defineProperties Reflect.set Reflect.defineProperty "
        "Reflect.deleteProperty": _defines,
        "process.loadEnvFile": _loads_variables,
        "dns.lookup dns.resolve dns.resolve4 dns.resolve6 dns.resolveMx dns.resolveTxt dns.resolveCname "
        "dns.resolveNs dns.resolveSrv dns.reverse": op.looks_up,
        "Request": _request,
        "console.log console.error console.warn console.info console.debug console.dir console.table "
        "console.trace console.assert console.group console.groupCollapsed console.dirxml console.count "
        "console.timeLog process.emitWarning Promise.reject assert.equal assert.strictEqual "
        "assert.deepEqual assert.deepStrictEqual assert.match assert.fail": op.prints,
        "atob zlib.inflate zlib.gunzip": op.decodes,
        "Buffer.from": lambda call: op.decodes(call) if call.text(1) in ("base64", "hex") else call.result(),
        "eval vm.runInThisContext vm.runInNewContext vm.runInContext vm.Script": op.evaluates,
        "Function": lambda call: op.evaluates(
            replace(call, arguments=[string(";\n".join(piece.text for piece in call.arguments))])
        ),
        "require import process.getBuiltinModule": lambda call: imported(call.text(0), call.report),
        "module.createRequire": lambda call: Value(kind="builtin", name="require"),
        "fetch": _fetches,
        "http.get https.get http.request https.request": _starts_request,
        "http.createServer https.createServer Bun.serve Deno.serve": op.does(Deed.SERVE),
    }
)
