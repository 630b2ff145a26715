"""Archivers and compressors."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from shall.effects import Delete, Effect, Read, Unknown, Write
from shall.programs.flags import effects_of
from shall.programs.shapes import NOTHING, command, output_file, plain, screened, tool
from shall.programs.spec import Invocation, Program, add_to, delete_tree, edit, read_tree, run_shell

_TAR_VALUES = "-f -C -T -X -b"
_SUFFIXES = {"gzip": ".gz", "pigz": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst", "lz4": ".lz4"}


def _with_dashes(call: Invocation) -> Invocation:
    """The old spelling, `tar czf out.tgz src`, gives its letters first and their values after."""
    if call.has("-c -x -t -r -u --create --extract --get --list --append --update") or not call.operands:
        return call
    letters, *rest = call.operands
    flags = [
        (flag, rest.pop(0) if flag in _TAR_VALUES.split() and rest else None)
        for flag in (f"-{letter}" for letter in letters[:20])
    ]
    return replace(call, flags=[*flags, *call.flags], operands=rest)


def _tar(call: Invocation) -> Iterator[Effect]:
    call = _with_dashes(call)
    archive, folder = call.value("-f --file", "-"), call.value("-C --directory", ".")
    if call.has("-F"):
        yield Unknown("the script of -F")
    if call.has("-c --create -r --append -u --update"):
        members = [name if folder == "." else posixpath.join(folder, name) for name in call.operands]
        yield from map(read_tree, members)
        if archive != "-":
            yield Write(archive, "replace" if call.has("-c --create") else "edit")
        if call.has("--remove-files"):
            yield from map(delete_tree, members)
        return
    yield Read(archive)
    if call.has("-x --extract --get") and not call.has("-O --to-stdout"):
        yield (
            Unknown("where the archive's absolute paths lead")
            if call.has("-P --absolute-names")
            else _untar(call, archive, folder)
        )


def _untar(call: Invocation, archive: str, folder: str) -> Write:
    skips = call.value("--strip-components --strip", "0")
    if call.has("-k --keep-old-files --skip-old-files"):
        return edit(folder)
    if call.has("--one-top-level") or not re.fullmatch("[0-9]{1,3}", skips):
        return Write(folder, "unpack")  # The archive's names do not tell where its files go.
    return replace(_unpack(archive, folder), skips=int(skips))


def _unpack(archive: str, folder: str, *, keeps: bool = False) -> Write:
    return edit(folder) if keeps else Write(folder, "unpack", source="" if archive == "-" else archive)


def _zip(call: Invocation) -> Iterator[Effect]:
    archive, *members = call.operands or ["-"]
    yield from map(read_tree, members)
    if archive != "-":
        yield edit(archive)
    if call.has("-m --move"):
        yield from map(delete_tree, members)


def _zip_without_patterns(call: Invocation) -> list[Effect]:
    """Every word from -x up to the next flag is a pattern, and no file to pack."""
    words, in_patterns = ["zip"], False
    for word in call.operands:
        in_patterns = word in ("-x", "--exclude") or (in_patterns and not word.startswith("-"))
        if not in_patterns:
            words.append(word)
    return effects_of(_ZIP, words)


def _unzip(call: Invocation) -> Iterator[Effect]:
    yield from map(Read, call.operands[:1])
    if not call.has("-l -t -p -c -v -Z -z"):
        # Without -o it asks first, and nobody is there to say yes.
        yield _unpack("".join(call.operands[:1]), call.value("-d", "."), keeps=not call.has("-o"))


def _compress(call: Invocation) -> Iterator[Effect]:
    """The file takes the place of the original, under another name."""
    for path in call.operands:
        yield Read(path, call.has("-r"))
        if not call.has("-c --stdout --to-stdout -l --list -t --test -o") and path != "-":
            expands = call.has("-d --decompress") or call.path[0] not in _SUFFIXES
            result = path.rpartition(".")[0] or path if expands else path + _SUFFIXES[call.path[0]]
            yield Write(result) if call.has("-f --force") else add_to(result)
            if not call.has("-k --keep") and (call.has("--rm") or "zstd" not in call.path[0]):
                yield Delete(path, moved_to=result)


def _seven_unpack(call: Invocation) -> Iterator[Effect]:
    """It asks before it replaces a file, unless it is told yes."""
    replaces = call.has("-y") or call.value("-a") == "oa" or call.value("-o") == "+"
    yield _unpack("".join(call.operands[:1]), call.value("-o", ".").strip("+-") or ".", keeps=not replaces)


def _standard_library(call: Invocation) -> Iterator[Effect]:
    if call.has("-c --create"):
        yield from map(Write, call.operands[:1])
        yield from map(read_tree, call.operands[1:])
    else:
        yield from map(Read, call.operands[:1])
        if call.has("-e --extract"):
            yield _unpack("".join(call.operands[:1]), call.operands[1] if call.operands[1:] else ".")


# fmt: off
_ZIP = Program(
    "zip", values="-i --include", refine=_zip,
    switches="-r -q -v -j -u -y -X -D -m --move -FS -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 --recurse-paths",
)

PROGRAMS = (
    Program(
        "tar gtar bsdtar jar",
        switches="""-c -x -t -r -u -z -j -J -Z -a -v -p -h -k -m -o -O -P -S --create --extract --get --list
            --append --update --gzip --gunzip --bzip2 --xz --zstd --lzma --auto-compress --verbose --to-stdout
            --wildcards --absolute-names --remove-files --dereference --no-same-owner --same-owner
            --no-same-permissions --preserve-permissions --numeric-owner --exclude-vcs --exclude-vcs-ignores
            --overwrite --null --totals --keep-old-files --skip-old-files --no-xattrs --no-mac-metadata
            --ignore-failed-read --no-recursion --sparse --xattrs --acls --exclude-caches --one-file-system
            --one-top-level --posix --anchored --disable-copyfile
            --no-fflags --no-acls -y -q --fast-read""",
        values=f"""{_TAR_VALUES} --file --directory --files-from --exclude --exclude-from --strip-components
            --strip --owner --group --mode --mtime --sort --format --warning --include --uid --gid --uname
            --gname""",
        options={"-I --use-compress-program --to-command": run_shell}, refine=_tar,
        examples={
            "tar czf out.tgz -C web dist": [read_tree("web/dist"), Write("out.tgz")],
            "tar -xzf a.tgz -C lib": [Read("a.tgz"), Write("lib", "unpack", source="a.tgz")],
            "tar tf a.tar": [Read("a.tar")],
            "tar c link/..": [read_tree("link/..")],
            "tar xf a --strip-components 1": [Read("a"), Write(".", "unpack", source="a", skips=1)],
        },
    ),
    Program(
        "zip", flags_end_at=-1, refine=_zip_without_patterns,
        examples={"zip a.zip -x .env '*.log' -r src": [read_tree("src"), edit("a.zip")]},
    ),
    screened("unzip", switches="-o -q -l -t -p -c -v -Z -z -n -j -u -a", values="-d -P", refine=_unzip),
    screened(
        "gzip gunzip pigz unpigz bzip2 bunzip2 xz unxz zstd unzstd lz4", values="-S",
        switches="""-c -d -f -k -l -n -q -r -t -v -z --stdout --to-stdout --decompress --force --keep --list
            --test --rm --best --fast""",
        options={"-o": output_file}, refine=_compress,
        examples={
            "gzip -k a.log": [Read("a.log"), add_to("a.log.gz")],
            "gunzip a.gz": [Read("a.gz"), add_to("a"), Delete("a.gz", moved_to="a")],
            "gzip -dc a.gz": [Read("a.gz")],
        },
    ),
    plain("zcat gzcat bzcat xzcat zstdcat lz4cat zipinfo zless zmore zdiff zcmp", operands=Read),
    plain("zgrep zegrep bzgrep xzgrep zipgrep", values="-A -B -C -m", operands=Read),
    screened("brotli", operands=Read, options={"-o --output": Write}),
    screened("zipfile tarfile", refine=_standard_library),
    tool("7z 7za 7zr 7zz unrar", {
        "l t": command(operands=(Read,)),
        "x e": command(operands=(Read,), refine=_seven_unpack),
        "a u": command(operands=(edit, read_tree, ...), when={"-sdel": Unknown("deleting what is packed")}),
    }, values="-o -p -t -m -a"),
    Program("cpio", switches="-i -v", when={"-t --list": NOTHING}, does=Unknown("what it packs or unpacks")),
    plain("rpm2cpio", operands=Read),
    screened("ar", operands=(None, edit)),
)
