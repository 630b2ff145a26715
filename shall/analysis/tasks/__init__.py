"""The shell text behind a named task of the project."""

from collections.abc import Callable, Iterator, Sequence

from shall.analysis.tasks import justfiles, makefiles, packages, tables
from shall.analysis.tasks.request import Recipe, TaskRequest
from shall.effects import RunTask
from shall.effects.steps import Command
from shall.programs.spec import Invocation


def request_for(
    task: RunTask,
    command: Command,
    call: Invocation | None,
    folder: str,
    read: Callable[[str], str | None],
    matches: Callable[[str], Sequence[str]],
) -> TaskRequest:
    """Adds what only the command line says. With no `call`, the task is a name that `pdm run` was given."""
    before = command.caller.words if command.caller else ()
    if call is None:
        return TaskRequest(task.runner, "".join(before[:1]), task.name, task.arguments, folder, read, matches)
    tool, arguments = call.path[0], task.arguments
    workspaces = call.values("-w --workspace -F --filter --scope")
    # `yarn prisma generate` may name a script as well as a program.
    if tool in ("pnpm", "yarn", "bun", "deno") and task.name in call.operands[:1]:
        arguments = tuple(word for word in call.operands[1:] if word != "--")
    workspaces += before[2:3] if before[:2] == ("yarn", "workspace") else ()
    file = task.file or (call.value("-f --justfile -t --taskfile") if tool in ("just", "task") else "")
    return TaskRequest(task.runner, tool, task.name, arguments, folder, read, matches, file, workspaces)


def recipes(task: TaskRequest) -> Iterator[Recipe]:
    if task.runner == "make":
        return makefiles.recipes(task)
    if task.runner == "npm":
        return packages.recipes(task)
    if task.tool in packages.KNOW_WORKSPACES:
        return packages.recipes_in_workspaces(task)
    return justfiles.recipes(task) if task.tool == "just" else tables.recipes(task)
