"""Shapes that many programs share, so that the catalog can describe each in a line or two."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from shall.effects import Deed, Effect, Mirror, Read, Run, RunTask, Target, Unknown, Write, marks
from shall.effects.intent import suggests_production
from shall.programs.parsing import listed
from shall.programs.screening import is_open_to_others
from shall.programs.spec import Effects, Invocation, Program, Role, add_to, built, edit, wrapper
from shall.programs.targets import TESTS

Refine = Callable[[Invocation], Iterable[Effect]]
# Subcommands by their names: what each does, a function that tells, its own table or its whole description.
Table: TypeAlias = Mapping[str, "Effects | Refine | Table | Program"]

NOTHING: Effects = ()
_SETTINGS = "--config --config-file --config-path --ignore-path --ignore --exclude --format --stdin-filename"


def output_file(path: str) -> Effects:
    return NOTHING if path == "-" else Write(path)


def output(word: str) -> Effects:
    """Where a build or report goes. The same flags often name a format instead, as in `--output json`."""
    word = re.sub(r"^[\w-]+[=:](?=[/~.])(?!//)", "", word)  # `json=/tmp/a`
    return built(word) if "/" in word or "." in word or not marks.is_known(word) else NOTHING


def output_folder(path: str) -> Mirror:
    """A folder that is emptied before the output goes there."""
    return Mirror(path, as_output=True)


def fetched_to(destination: str, source: str, *, tree: bool = False) -> Write:
    """A copy from elsewhere. It replaces the file that `destination` names, or one in that folder."""
    if tree or source.endswith(("/", "/.")):
        return Write(destination, "unpack")
    name = posixpath.basename(source.rpartition(":")[2])
    is_file = (
        re.search(r"[^/.]\.\w+$|(^|/)\.\w[^/]*$", destination) or posixpath.basename(destination) == name
    )
    return Write(destination if is_file else posixpath.join(destination, name))


def env_file(path: str) -> Effects:
    """Variables that a command is run with. They are used rather than shown, so this is no `Read`."""
    target = Target("database", file=path)
    return (Unknown(f"production's settings in {path}"), target) if suggests_production(path) else target


OUTPUTS: Mapping[str, Role] = {
    "--out --output --outDir --out-dir --outdir --outFile --out-file --outfile --output-dir --output-file "
    "--outputFile --output-path --dest --destination --build-dir --target-dir": output
}


def subcommands(entries: Table, otherwise: Refine | None = None) -> tuple[Program, ...]:
    """`otherwise` handles what the tables nested in `entries` leave out."""
    programs = []
    for names, entry in entries.items():
        if isinstance(entry, Program):
            programs.append(replace(entry, names=names))
        elif isinstance(entry, Mapping):
            programs.append(Program(names, subcommands=subcommands(entry, otherwise), refine=otherwise))
        elif callable(entry):
            programs.append(Program(names, refine=entry))
        else:
            programs.append(Program(names, entry))
    return tuple(programs)


def command(does: Effects | None = None, **fields: Any) -> Program:
    """An entry of a table, which gives it its names."""
    return Program("", does, **fields)


def group(entries: Table, **fields: Any) -> Program:
    """An entry of a table that has both subcommands and fields of its own."""
    return command(subcommands=subcommands(entries), **fields)


def runs(**fields: Any) -> Program:
    """An entry that runs the command after it. An unlisted flag could hide where that command starts."""
    return wrapper("", any_flag=False, **fields)


def passes_on(program: str = "") -> Program:
    """An entry whose words all go to `program`, or to the program that has the entry's name."""
    return command(flags_end_at=-1, refine=lambda call: [Run((program or call.path[-1], *call.operands))])


def tool(names: str, entries: Table, **fields: Any) -> Program:
    """A program whose subcommand decides what it does."""
    if "refine" not in fields and not any("version" in key.split() for key in entries):
        entries = {**entries, "version": NOTHING}
    if "refine" not in fields and not any("completion" in key.split() for key in entries):
        entries = {**entries, "completion": NOTHING}
    return Program(names, subcommands=subcommands(entries), screened=True, **fields)


def plain(names: str, does: Effects | None = None, **fields: Any) -> Program:
    """A program that no flag, but for those listed, makes do more than `does`."""
    return Program(names, does, any_flag=True, **fields)


def screened(names: str, does: Effects | None = None, **fields: Any) -> Program:
    """A program with more flags than are listed, of which a few could make it do more than `does`."""
    return Program(names, does, screened=True, **fields)


def worker(names: str, options: Mapping[str, Role] | None = None, **fields: Any) -> Program:
    """A compiler, bundler or test runner, which runs the project's code."""
    return screened(names, Deed.WORK, options={**OUTPUTS, **(options or {})}, **fields)


def tester(names: str = "", options: Mapping[str, Role] | None = None, **fields: Any) -> Program:
    """A test runner, whose tests may empty the database that they are pointed at."""
    return replace(worker(names, options, **fields), does=TESTS)


def builder(
    names: str, folder: str, *, only_with: str = "", unless: str = "", default: str = "", **fields: Any
) -> Program:
    """A worker that empties the folder which a flag in `folder` names, `only_with` or `unless` a switch."""

    def empties(call: Invocation) -> Iterator[Effect]:
        path = call.value(folder, default)
        if path and not call.has(unless) and (not only_with or call.has(only_with)):
            yield output_folder(path)

    options = {folder: add_to, **fields.pop("options", {})}
    return worker(names, options, switches=f"{only_with} {unless}", refine=empties, **fields)


def scaffold(forces: str = "-f --force", folder: str = "") -> Refine:
    """Fills the folder that a flag in `folder` or the first operand names. Forced, it replaces files."""

    def fills(call: Invocation) -> Iterator[Effect]:
        path = call.value(folder, ".") if folder else (call.operands or ["."])[0]
        yield Write(path, "unpack") if call.has(forces) else add_to(path)

    return fills


def linter(names: str = "", *, fix: str = "--fix", values: str = "", **fields: Any) -> Program:
    """A checker that edits its operands only under one of the flags in `fix`."""
    return _checker(names, fix, True, values, fields)


def formatter(names: str = "", *, check: str = "--check --diff", values: str = "", **fields: Any) -> Program:
    """A program that edits its operands, except under one of the flags in `check`."""
    return _checker(names, check, False, values, fields)


def _checker(names: str, switches: str, switches_edit: bool, values: str, fields: dict[str, Any]) -> Program:
    def touches(call: Invocation) -> Iterator[Effect]:
        paths = [path for path in call.operands if path != "-"]
        if call.has(switches) == switches_edit:
            yield from map(edit, paths if call.operands else ["."])
        else:
            yield from map(Read, paths)

    return worker(names, switches=switches, values=f"{_SETTINGS} {values}", refine=touches, **fields)


def by_name(entries: Mapping[str, Effects]) -> dict[str, Effects]:
    return {name: effects for names, effects in entries.items() for name in names.split()}


def named_task(call: Invocation) -> Iterator[Effect]:
    """The first operand is a task of the project, and the rest are its arguments."""
    name, *arguments = call.operands or [""]
    yield RunTask("other", name, tuple(arguments))


def named_tasks(known: Mapping[str, Effects]) -> Refine:
    """Every operand is a task, as with `rake` or `gradle`. What those in `known` do is no guess."""
    effects = by_name(known)

    def tasks(call: Invocation) -> Iterator[Effect]:
        settings = tuple(word for word in call.operands if "=" in word)
        for name in [word for word in call.operands[: call.dashes_at or None] if "=" not in word] or [""]:
            yield from listed(effects.get(name, RunTask("other", name, settings)))

    return tasks


def after_dashes(call: Invocation) -> Iterator[Effect]:
    """Runs what follows `--`, or all the operands if there is none."""
    if words := tuple(call.operands[call.dashes_at or 0 :]):
        yield Run(words)


def exposed(flags: str) -> Refine:
    """For a server that hands out credentials, data or a shell, and so must listen on this machine alone."""
    return lambda call: (Deed.LISTEN for value in call.values(flags) if is_open_to_others(value))


def private_server(names: str, flags: str, **fields: Any) -> Program:
    return screened(names, Deed.SERVE, values=flags, refine=exposed(flags), **fields)


def bare(alone: Effects, with_operands: Effects) -> Refine:
    """For a command whose operands change what it does: `hostname` reports, `hostname x` renames."""
    return lambda call: listed(with_operands if call.operands else alone)
