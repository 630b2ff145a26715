"""The functions of Python's standard library that run commands."""

from dataclasses import replace

from shall.languages import operations as op
from shall.languages import processes
from shall.languages.operations import Application, table
from shall.languages.values import (
    REST,
    Value,
)

_POPEN = "args bufsize executable stdin stdout stderr preexec_fn close_fds shell cwd env".split()


def _subprocess(call: Application) -> Value:
    call = replace(
        call, arguments=(), keywords=dict(zip(_POPEN, call.arguments, strict=False)) | dict(call.keywords)
    )
    command, program = call.given(None, "args") or Value(), call.given(None, "executable")
    words = command.items if command.items is not None else [command.each or command]
    through_shell = call.truth(None, "shell")
    if program and program.truth is not False and not (through_shell and processes.is_shell(program.text)):
        op.unknown(call)
    output = Value()
    if through_shell is not True:
        output = processes.runs(words, call)
    if through_shell is not False:
        # The shell takes the first word for its script, and the others for its own arguments.
        script = "".join(word.text for word in words[:1])
        output = processes.runs_shell(replace(call, arguments=[Value(script)]))
    return output


def _opens_pipe(call: Application) -> Value:
    fed = {} if call.text(1, "mode", "r") == "r" else {"stdin": Value()}
    return processes.runs_shell(replace(call, keywords={**call.keywords, **fed}))


def _replaces_process(call: Application) -> Value:
    words = call.given(1, "args") or Value()
    return processes.runs([Value(call.path), *(words.items[1:] if words.items else [words.element()])], call)


FUNCTIONS = table(
    {
        "os.system subprocess.getoutput subprocess.getstatusoutput "
        "asyncio.create_subprocess_shell": processes.runs_shell,
        "os.popen": _opens_pipe,
        "subprocess.run subprocess.call subprocess.check_call subprocess.check_output "
        "subprocess.Popen": _subprocess,
        "asyncio.create_subprocess_exec": lambda call: processes.runs(
            [*call.arguments, *([Value()] if REST in call.keywords else [])], call
        ),
        "os.execv os.execvp": _replaces_process,
    }
)
