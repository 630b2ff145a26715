"""Programs that list, create, copy, move and delete files."""

import posixpath
import re
from collections.abc import Callable, Iterator

from shall.effects import (
    CURRENT_FOLDER,
    NEW_FOLDER,
    ChangeMode,
    Deed,
    Delete,
    Effect,
    Link,
    Prints,
    Read,
    Write,
    marks,
)
from shall.programs.catalog import git_arguments
from shall.programs.shapes import output_file
from shall.programs.spec import Invocation, Program, add_to, delete_tree, edit, run_shell

_TARGET = "-t --target-directory"


def _remove(call: Invocation) -> Iterator[Effect]:
    recursive = call.has("-r -R --recursive")
    return (Delete(path, recursive) for path in call.operands if path)


def _destinations(call: Invocation) -> Iterator[tuple[str, list[str]]]:
    """Each source, with the paths where it may end up: the last operand may or may not be a folder."""
    *sources, last = [*call.operands, *call.values(_TARGET)[-1:]] or [""]
    is_folder = len(sources) > 1 or call.has(_TARGET) or posixpath.basename(last) in ("", ".", "..")
    is_file = call.has("-T") or re.search(r"[^/]\.\w+$", last)
    for source in sources:
        inside = posixpath.join(last, posixpath.basename(source.rstrip("/")).replace("..", "."))
        yield source, [inside] if is_folder else [last] if is_file else [last, inside]


def _writes(call: Invocation, source: str, paths: list[str]) -> Iterator[Effect]:
    keeps_what_is_there = call.has("-n --no-clobber -b --backup") or call.value("--update") == "none"
    return (Write(path, "add" if keeps_what_is_there else "replace", source=source) for path in paths)


def _copy(call: Invocation) -> Iterator[Effect]:
    if call.path == ("install",) and call.has("-d --directory"):
        yield from map(add_to, call.operands)
        return
    for source, paths in _destinations(call):
        yield Read(source, recursive=call.has("-r -R -a --recursive --archive"))
        yield from _writes(call, source, paths)


def _move(call: Invocation) -> Iterator[Effect]:
    for source, paths in _destinations(call):
        yield Delete(source, recursive=True, moved_to=paths[-1])
        yield from _writes(call, source, paths)
    yield Prints("")


def _link(call: Invocation) -> Iterator[Effect]:
    alone = [(source, [posixpath.basename(source.rstrip("/"))]) for source in call.operands]
    for source, paths in alone if len(alone) == 1 and not call.has(_TARGET) else _destinations(call):
        if not call.has("-s --symbolic"):
            # A hard link is the file itself under a name that protects nothing.
            yield from (Read(source), add_to(source))
        yield from map(Write if call.has("-f --force") else add_to, paths)
        yield from (Link(path, source) for path in paths if call.has("-s --symbolic"))


def _change_mode(call: Invocation) -> Iterator[Effect]:
    # In `chmod -x file` the mode looks like a flag.
    takes_no_mode = call.has("--reference") or (call.path == ("chmod",) and call.has("-r -w -x -X -s"))
    mode, *paths = ["", *call.operands] if takes_no_mode else call.operands or [""]
    if call.path == ("chmod",) and re.search(r"[+=][rwx]*s|^0?[4-7][0-7]{3}$", mode):
        yield Deed.ESCALATE
    yield from (ChangeMode(path, call.has("-R --recursive")) for path in paths)


def _dd(call: Invocation) -> Iterator[Effect]:
    given = {key: value for key, _, value in (word.partition("=") for word in call.operands)}
    source, path = given.get("if", ""), given.get("of", "")
    yield from [Read(source)] if source else []
    if path and "notrunc" in given.get("conv", ""):
        yield add_to(path) if "append" in given.get("oflag", "") else Write(path)
    elif path:
        is_copy = source != path and given.keys() <= {"if", "of", "bs", "status"}
        yield Write(path, source=source if is_copy else "")


def _tee(call: Invocation) -> Iterator[Effect]:
    for path in call.operands:
        yield Write(path, "add" if call.has("-a --append") else "replace", call.stdin or "")
    yield Prints(call.stdin or "")


def _mktemp(call: Invocation) -> Iterator[Effect]:
    template = re.sub("X{3,}", marks.TOKEN, "".join(call.operands[:1]))
    if call.has("-t --tmpdir") or not template:
        template = f"{call.value('-p --tmpdir') or '/tmp'}/{template}{marks.TOKEN}"
    elif call.has("-p"):
        template = f"{call.value('-p')}/{template}"
    yield from (
        Write(template, "add", NEW_FOLDER if call.has("-d --directory") else ""),
        Prints(template + "\n"),
    )


def _of_path(transform: Callable[[str], str]) -> Callable[[Invocation], Iterator[Effect]]:
    def prints(call: Invocation) -> Iterator[Effect]:
        path = "".join(call.operands[:1])
        if marks.is_opaque(path) or (call.flags and call.path != ("readlink",)):
            yield Prints(marks.derived(path))
        elif len(call.operands) == 1:
            yield Prints(transform(path) + "\n")
        elif call.path == ("basename",):
            yield Prints(marks.TOKEN + "\n")

    return prints


def _list(call: Invocation) -> Iterator[Effect]:
    """Each operand comes back as it was given, or as the names in it."""
    if call.has("-l -s -i -F -R -n -g -o"):
        return
    files_only = call.has("-d") or all(re.search(r"\*[^/]*\.\w+$", path) for path in call.operands)
    names = [] if files_only and call.operands else [".*", "*"] if call.has("-a -A") else ["*"]
    yield Prints("".join(f"{name}\n" for name in (*names, *call.operands)))


def _truncate(call: Invocation) -> Iterator[Effect]:
    """Emptying all that a glob matches loses as much as deleting it."""
    for path in call.operands:
        if call.value("-s --size").startswith(("+", ">")):
            yield add_to(path)
        else:
            yield Write(path)
            yield from [Delete(path)] if "*" in path or marks.BELOW in path else []


def _patch(call: Invocation) -> Iterator[Effect]:
    """Reversing a patch that is in no file, as in `git diff | patch -R`, loses the edits."""
    path = call.operands[0] if call.operands else call.value("-d --directory", ".")
    is_saved = call.fed_by_file or not "".join(
        [*call.values("-i --input"), *call.operands[1:]] or "-"
    ).startswith(("-", "/dev/"))
    yield edit(path) if is_saved or not git_arguments.takes_back(call) else Write(path, "unpack")


PROGRAMS = (
    Program("ls", any_flag=True, refine=_list),
    Program("dir vdir eza exa lsd stat du dust file namei pathchk getfacl lsattr sync", any_flag=True),
    Program("ncdu", any_flag=True, options={"-o -O": output_file}),
    Program("tree", any_flag=True, values="-L -I -P", options={"-o": Write}),
    Program(
        "dirname", any_flag=True, refine=_of_path(lambda path: posixpath.dirname(path.rstrip("/")) or ".")
    ),
    Program(
        "basename",
        any_flag=True,
        refine=_of_path(lambda path: posixpath.basename(path.rstrip("/")).replace(marks.BELOW, marks.TOKEN)),
    ),
    Program(
        "realpath readlink", any_flag=True, refine=_of_path(lambda path: posixpath.join(CURRENT_FOLDER, path))
    ),
    Program("mktemp", any_flag=True, values="-p --suffix", refine=_mktemp),
    Program("mkdir", any_flag=True, values="-m --mode", operands=lambda path: Write(path, "add", NEW_FOLDER)),
    Program("mkfifo", any_flag=True, values="-m --mode", operands=add_to),
    Program(
        "touch",
        any_flag=True,
        values="-d -t -r -A --date --reference --time",
        operands=lambda path: Write(path, "add", ""),
    ),
    Program(
        "rm grm",
        switches="--recursive",
        any_flag=True,
        abbreviates=True,
        refine=_remove,
        examples={"rm -fr -- -a b": [delete_tree("-a"), delete_tree("b")], "rm a --help": [Delete("a")]},
    ),
    # It removes only what is empty, so nothing is lost.
    Program("rmdir", any_flag=True, operands=add_to),
    Program("unlink", operands=Delete),
    Program(
        "shred srm",
        any_flag=True,
        values="-n -s --iterations --size",
        operands=lambda p: [Write(p), Delete(p)],
    ),
    Program(
        "rimraf del del-cli premove trash trash-put", any_flag=True, dry_run="--dry-run", operands=delete_tree
    ),
    Program(
        "truncate fallocate", any_flag=True, values="-s --size -l --length -r --reference", refine=_truncate
    ),
    Program(
        "cp gcp install",
        any_flag=True,
        abbreviates=True,
        values=f"{_TARGET} -S --suffix -m --mode -o --owner -g --group --sparse --no-preserve -B",
        options={"--strip-program": run_shell},
        refine=_copy,
        examples={
            "cp -t out a": [Read("a"), Write("out/a", source="a")],
            "cp -n a b.txt": [Read("a"), Write("b.txt", "add", source="a")],
        },
    ),
    Program(
        "mv gmv",
        any_flag=True,
        abbreviates=True,
        values=f"{_TARGET} -S --suffix",
        refine=_move,
        examples={"mv a lib/": [Delete("a", True, "lib/a"), Write("lib/a", source="a"), Prints("")]},
    ),
    Program("ln link", any_flag=True, values=f"{_TARGET} -S --suffix", refine=_link),
    Program(
        "chmod chown chgrp chflags",
        any_flag=True,
        abbreviates=True,
        switches="--recursive",
        values="--reference --from",
        refine=_change_mode,
        examples={"chmod -x run": [ChangeMode("run")], "chmod u+s run": [Deed.ESCALATE, ChangeMode("run")]},
    ),
    Program(
        "setfacl chattr setfattr",
        screened=True,
        switches="-R",
        values="-m -x -n -v",
        refine=lambda call: (ChangeMode(path, call.has("-R")) for path in call.operands),
    ),
    Program("dd", refine=_dd),
    Program("tee sponge", any_flag=True, refine=_tee),
    Program(
        "patch",
        screened=True,
        switches="-R --reverse -N --forward -s -f -t -l -u -b -E --batch --silent --binary --verbose --merge",
        values="-p -d --directory -F --fuzz --strip -z -D -V",
        options={"-i --input": Read, "-o --output -r --reject-file": Write},
        dry_run="--dry-run -C",
        refine=_patch,
    ),
    Program(
        "split csplit",
        switches="-d -s -z -k --numeric-suffixes",
        values="-b -l -n -a -C -p --bytes --lines --number --additional-suffix",
        operands=(Read, add_to),
    ),
)
