"""The tools of Copilot in VS Code, from its documents and its published source."""

from shall.agents import tools
from shall.agents.agent import Event
from shall.agents.files import accesses
from shall.core.calls import FileAccess, Shell


def _replacements(event: Event) -> list[FileAccess]:
    paths = (each.argument("filePath") for each in event.parts("replacements"))
    return [access for path in paths for access in accesses("edit", path, event)]


def _task(event: Event) -> Shell:
    """A shell task's words are joined as they stand."""
    task = event.having(tool_input=event.tool_input.get("task"))
    return Shell(" ".join([task.argument("command"), *task.arguments("args")]), background=True)


TOOLS = {
    "run_in_terminal": tools.shell(background="isBackground"),
    "runTerminalCommand": tools.shell(),
    "send_to_terminal": tools.typing("command"),
    "create_and_run_task": tools.Tool(_task),
    "read_file": tools.reads("filePath"),
    "grep_search": tools.searches("folder", "includePattern"),
    "create_file": tools.writes("filePath"),
    "replace_string_in_file": tools.edits("filePath"),
    "insert_edit_into_file": tools.edits("filePath"),
    "edit_notebook_file": tools.edits("filePath"),
    "multi_replace_string_in_file": tools.on_files(_replacements),
    "editFiles": tools.edits("files"),
    "fetch_webpage": tools.fetches("urls"),
}
