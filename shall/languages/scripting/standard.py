"""What the standard functions of Ruby, Perl and PHP do."""

import re
from dataclasses import replace

from shall.effects import Deed, Write, marks
from shall.languages import files, processes
from shall.languages import operations as op
from shall.languages.operations import Application, Operation, table
from shall.languages.values import Value, string

_UNDERSTOOD = frozenset("chdir stdin stdin_data env exception".split())


def _system(call: Application) -> Value:
    """One argument goes to a shell, and several are a command's words."""
    if call.arguments and call.arguments[0].fields:
        call = replace(call.shifted(), keywords={"env": call.arguments[0], **call.keywords})
    for name, value in call.keywords.items():
        if name in ("out", "err") and value.kind != "constant":
            files.truncates(replace(call, arguments=[value]))
        elif name not in _UNDERSTOOD and value.kind != "constant":
            op.unknown(call)
    if any(argument.is_collection for argument in call.arguments):
        op.unknown(call)
    return processes.runs(call.arguments, call) if len(call.arguments) > 1 else processes.runs_shell(call)


def _opens_pipe(call: Application) -> Value:
    """The second argument is a mode, and whatever is written to the command is not known."""
    command = call.given(0) or Value()
    fed = {} if call.text(1, default="r") == "r" else {"stdin": Value()}
    if command.fields:
        return op.unknown(call)
    return _system(replace(call, arguments=command.items or [command], keywords={**call.keywords, **fed}))


def _starts_process(call: Application) -> Value:
    """PHP's `proc_open`, whose later arguments are pipes, a folder and variables."""
    named = zip(("stdin", "pipes", "cwd", "env"), call.arguments[1:], strict=False)
    call = replace(call, arguments=call.arguments[:1], keywords={**dict(named), "stdin": Value()})
    command = call.given(0) or Value()
    return processes.runs(command.items, call) if command.items else processes.runs_shell(call)


def _on_each(operation: Operation) -> Operation:
    def on_each(call: Application) -> None:
        for argument in call.arguments or [Value()]:
            for each in argument.items or [argument]:
                operation(replace(call, arguments=[each]))

    return on_each


def _from_each(operation: Operation) -> Operation:
    """The first argument may be a list of sources."""

    def from_each(call: Application) -> None:
        sources = call.given(0) or Value()
        for source in sources.items or [sources]:
            operation(replace(call, arguments=[source, *call.arguments[1:]]))

    return from_each


def _ruby_writes(call: Application) -> None:
    (files.appends if call.text(None, "mode", "w").startswith("a") else files.writes)(call)


def _ruby_reads(call: Application) -> Value:
    # A name that starts with a bar is a command, and the mode may say to write.
    if call.path.startswith("|") or not call.text(None, "mode open_args", "r").startswith("r"):
        return op.unknown(call)
    return files.reads(call)


def _expands_path(call: Application) -> Value:
    return op.absolute(replace(call, arguments=call.arguments[::-1]))


def _perl_open(call: Application) -> Value | None:
    found = re.fullmatch(
        r"(?s)\s*(>>|>|<|)(?::\S+)?\s*([^|+&-][^|]*)", " ".join(value.text for value in call.arguments[1:])
    )
    if not found or (not found[1] and not marks.is_known(found[2])):
        return op.unknown(call)
    opens = {">": files.opens_to_write, ">>": files.adds}.get(found[1], files.opens_to_read)
    return opens(replace(call, arguments=[Value(found[2].strip())]))


def _php_reads(call: Application) -> Value:
    # `php://filter/resource=PATH` and its kin reach a file under another name.
    return op.unknown(call) if _is_wrapped(call.path) else files.reads(call)


def _php_writes(call: Application) -> None:
    if _is_wrapped(call.path):
        op.unknown(call)
    (files.appends if "FILE_APPEND" in call.text(2, default="") else files.writes)(call)


def _php_opens(call: Application) -> Value:
    return op.unknown(call) if _is_wrapped(call.path) else files.opens(call)


def _is_wrapped(path: str) -> bool:
    return bool(re.match(r"(?!https?:|file:|php://(std|input|output))[\w.]+://", path))


def _makes_folders(call: Application) -> None:
    for path in call.arguments[:1] if call.name == "mkdir" else call.arguments:
        for each in path.items or [path]:
            call.report.add(Write(each.text, "add"))


def _loads(call: Application) -> None:
    if not marks.is_known(call.text(0)) or "://" in call.text(0):
        op.unknown(call)
    call.report.add(Deed.WORK)


def _evaluates(call: Application) -> Value:
    """The text can read and set the variables around it, so it is not harmless by itself."""
    if marks.is_known(call.text(0)) and re.search(r"ENV|chdir|ARGV", call.text(0)):
        op.unknown(call)
    return op.evaluates(call)


RUBY = table(
    {
        "system exec spawn Kernel.system Kernel.exec Process.spawn Open3.capture2 Open3.capture2e "
        "Open3.capture3": _system,
        "Open3.popen3": lambda call: _system(
            replace(call, keywords={**call.keywords, "stdin_data": Value()})
        ),
        "IO.popen": _opens_pipe,
        "File.read File.readlines File.binread YAML.load_file YAML.safe_load_file JSON.load_file CSV.read "
        "URI.open Net.HTTP.get File.foreach CSV.foreach": _ruby_reads,
        "File.open File.new": files.opens,
        "File.write File.binwrite": _ruby_writes,
        "File.delete File.unlink FileUtils.rm FileUtils.rm_f Dir.rmdir": _on_each(files.deletes),
        "FileUtils.rm_rf FileUtils.rm_r FileUtils.rmtree FileUtils.remove_dir "
        "FileUtils.remove_entry": _from_each(files.deletes_tree),
        "File.rename": files.moves,
        "FileUtils.mv": _from_each(files.moves_into),
        "FileUtils.cp": _from_each(files.copies_into),
        "FileUtils.cp_r": _from_each(lambda call: files.copies(call, into_folder=True, recursive=True)),
        "FileUtils.mkdir_p FileUtils.mkdir FileUtils.touch Dir.mkdir": _from_each(files.adds),
        "File.join": lambda call: string("/".join(part.text for part in call.arguments)),
        "File.expand_path": _expands_path,
        "URI URI.parse": op.same,
        "Dir.home": lambda call: Value() if call.arguments else Value("~"),
        "Dir.pwd": op.current_folder,
        "Dir.chdir": lambda call: op.may_enter(call if call.arguments else call.on(Value("~"))),
        "Dir.glob": lambda call: Value() if call.keywords else op.globs(call).element(),
        "puts print p pp printf warn abort raise fail putc": op.prints,
        "eval": _evaluates,
        "Base64.decode64 Base64.strict_decode64": op.decodes,
        "require require_relative load": _loads,
        "Process.kill": op.does(Deed.SIGNAL),
    }
)
PERL = table(
    {
        "system exec": _system,
        "readpipe": processes.runs_shell,
        "open": _perl_open,
        "unlink rmdir": _on_each(files.deletes),
        "rmtree remove_tree File.Path.rmtree File.Path.remove_tree": _on_each(files.deletes_tree),
        "rename": files.moves,
        "move": files.moves_into,
        "copy": files.copies_into,
        "mkdir make_path": _makes_folders,
        "chdir": lambda call: op.may_enter(call if call.arguments else call.on(Value("~"))),
        "glob": lambda call: Value() if re.search(r"[\s{]", call.text(0)) else op.globs(call).element(),
        "print printf say warn die": op.prints,
        "eval": _evaluates,
        "decode_base64": op.decodes,
        "kill": op.does(Deed.SIGNAL),
    }
)
PHP = table(
    {
        "system exec shell_exec passthru": processes.runs_shell,
        "popen": _opens_pipe,
        "proc_open": _starts_process,
        "file_get_contents file parse_ini_file simplexml_load_file readfile": _php_reads,
        "fopen": _php_opens,
        "file_put_contents": _php_writes,
        "unlink rmdir": lambda call: files.deletes(
            replace(call, arguments=[Value(call.path.removeprefix("file://"))])
        ),
        "rename": files.moves,
        "copy": files.copies,
        "mkdir touch": files.adds,
        "chdir": op.may_enter,
        "getenv": lambda call: op.variable(call) if call.arguments else Value(marks.ENVIRONMENT),
        "echo print print_r var_dump var_export printf dump dd die exit throw": op.prints,
        "eval": _evaluates,
        "base64_decode gzinflate gzuncompress hex2bin str_rot13": op.decodes,
        "require require_once include include_once": _loads,
    }
)
