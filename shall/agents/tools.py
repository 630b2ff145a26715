"""What an agent's tools do. Each function takes the names of a tool's arguments and gives its reader."""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from shall.agents.agent import Event
from shall.agents.files import accesses, searched
from shall.agents.patches import patched_files
from shall.agents.settings_file import table_in
from shall.core.calls import Action, Dialect, FileAccess, Files, PowerShell, Shell, Use, Web
from shall.core.errors import ShallError

# What answers a program's question or interrupts it, and would do nothing in a shell.
_KEYSTROKE = re.compile(r"\s*(y|n|q|yes|no|\d+|C-\w|\{\w+\}|[\x00-\x1f])?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Tool:
    # None for a call that does nothing which we could judge.
    action: Callable[[Event], Action | None]
    # Whether its end must be reported too: to learn from, and to take back what it changed.
    changes: bool = True
    # The argument by which the model picks the folder.
    folder: str = ""


def shell(
    *, folder: str = "", background: str = "", variables: str = "", dialect: Dialect | None = None
) -> Tool:
    def read(event: Event) -> Shell:
        text = _exports(event, variables) + event.argument("command")
        return Shell(text, bool(event.tool_input.get(background)), dialect)

    return Tool(read, folder=folder)


def process(*, folder: str = "", variables: str = "") -> Tool:
    """Starts a command in the background or, with no command, looks after one."""

    def read(event: Event) -> Shell | None:
        command = event.argument("command", "")
        return Shell(_exports(event, variables) + command, background=True) if command else None

    return Tool(read, folder=folder)


def typing(*keys: str) -> Tool:
    """Types into a running program. That may be a shell, or end and leave the text to one."""

    def read(event: Event) -> Shell | None:
        text = "\n".join(part for key in keys for part in event.arguments(key))
        return None if _KEYSTROKE.fullmatch(text) else Shell(text, background=True)

    return Tool(read)


def python(key: str) -> Tool:
    return Tool(lambda event: Shell(shlex.join(["python3", "-c", event.argument(key)]), dialect="bash"))


def powershell(key: str = "command") -> Tool:
    return Tool(lambda event: PowerShell(event.argument(key)))


def on_files(read: Callable[[Event], Iterable[FileAccess]], *, changes: bool = True) -> Tool:
    return Tool(lambda event: Files(event.text("tool_name") or "", tuple(read(event))), changes)


def reads(*keys: str) -> Tool:
    return _one_file("read", keys)


def edits(*keys: str) -> Tool:
    return _one_file("edit", keys)


def deletes(*keys: str) -> Tool:
    return _one_file("delete", keys)


def writes(*keys: str, content: str = "content") -> Tool:
    return _one_file("write", keys, content)


def searches(folder: str, glob: str) -> Tool:
    def read(event: Event) -> list[FileAccess]:
        return searched(event.arguments(folder) or [""], event.arguments(glob), event)

    return on_files(read, changes=False)


def patches(key: str) -> Tool:
    return on_files(lambda event: patched_files(event.argument(key), event))


def fetches(key: str = "url") -> Tool:
    return Tool(lambda event: Web(event.text("tool_name") or "", tuple(event.arguments(key))), changes=False)


def looks_up(key: str = "query") -> Tool:
    def read(event: Event) -> Web:
        return Web(event.text("tool_name") or "", query=" ".join(event.arguments(key)))

    return Tool(read, changes=False)


def _exports(event: Event, key: str) -> str:
    """Variables change what a command does, so they become part of its text."""
    variables = [
        f"{shlex.quote(name)}={shlex.quote(str(v))}" for name, v in table_in(event.tool_input, key).items()
    ]
    return f"export {' '.join(variables)}\n" if variables else ""


def _one_file(how: Use, keys: tuple[str, ...], content: str = "") -> Tool:
    """Some tools take the path under several names, and we do not guess which of them wins."""

    def read(event: Event) -> list[FileAccess]:
        paths = [path for key in keys for path in event.arguments(key)]
        if not paths:
            raise ShallError(f"the event has no text in tool_input.{keys[0]}")
        text = event.tool_input.get(content)
        written = text if isinstance(text, str) else None
        return [access for path in paths for access in accesses(how, path, event, written)]

    return on_files(read, changes=how != "read")
