"""The scripts of a package.json, in one package or across workspaces."""

import fnmatch
import posixpath
import re
import shlex
from collections.abc import Iterator

from shall.analysis.tasks.documents import at, parsed, texts
from shall.analysis.tasks.request import Recipe, TaskRequest

KNOW_WORKSPACES = frozenset("npm pnpm yarn yarnpkg bun turbo lerna".split())
_MAX_WORKSPACES = 100
_PLAIN_FILTER = re.compile(r"(?!.*\.\.\.)[\w@./*-]+")
_OWN_RUNNER = re.compile(r"\$npm_execpath\b|\$\{npm_execpath\}")


def recipes(task: TaskRequest) -> Iterator[Recipe]:
    folder, text = task.nearest("package.json")
    return _scripts(task, folder, parsed(text, "json"))


def _scripts(task: TaskRequest, folder: str, package: object) -> Iterator[Recipe]:
    scripts = at(package, "scripts")
    if not isinstance(scripts, dict):
        return
    # `run-s` takes a pattern for the name, and arguments in the same word.
    pattern, _, handed = (task.name, "", "") if task.name in scripts else task.name.partition(" ")
    arguments = f"{handed.removeprefix('-- ')} {shlex.join(task.arguments)}"
    for name in fnmatch.filter(scripts, pattern) if "*" in pattern else [pattern]:
        for each, tail in (f"pre{name}", ""), (name, arguments), (f"post{name}", ""):
            if isinstance(script := scripts.get(each), str):
                yield Recipe(folder, f"{_OWN_RUNNER.sub('npm', script)} {tail}".strip())


def recipes_in_workspaces(task: TaskRequest) -> Iterator[Recipe]:
    root, patterns = _workspaces(task)
    files = [path for pattern in patterns for path in task.matches(f"{root}/{pattern}/package.json")]
    for path in files[:_MAX_WORKSPACES]:
        folder, package = posixpath.dirname(path), parsed(task.read(path) or "", "json")
        if not task.workspaces or any(_selects(each, folder, package) for each in task.workspaces):
            yield from _scripts(task, folder, package)


def _workspaces(task: TaskRequest) -> tuple[str, list[str]]:
    root, text = task.nearest("pnpm-workspace.yaml")
    listed = text and at(parsed(text, "yaml"), "packages")
    if not listed:
        root, text = task.nearest("package.json")
        listed = at(parsed(text, "json"), "workspaces")
    patterns = texts(at(listed, "packages") or listed)[:_MAX_WORKSPACES]
    # A search to any depth would go through every node_modules.
    depths = (each.replace("**", stars) for each in patterns if each[:1] != "!" for stars in ("*", "*/*"))
    return root, list(dict.fromkeys(map(posixpath.normpath, depths)))


def _selects(wanted: str, folder: str, package: object) -> bool:
    """A filter that goes by dependencies or changes may select any."""
    if not _PLAIN_FILTER.fullmatch(wanted):
        return True
    name, path = "".join(texts(at(package, "name"))), posixpath.normpath(wanted).lstrip("./")
    by_name = any(fnmatch.fnmatchcase(each, wanted) for each in (name, name.rpartition("/")[2]))
    return by_name or fnmatch.fnmatchcase(f"{folder}/", f"*/{path}/*")
