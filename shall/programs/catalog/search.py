"""Programs that find files, and those that run a command for each of them."""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence

from shall.effects import Delete, Effect, Prints, Read, Run, RunCode, Unknown, Write, marks
from shall.programs.flags import interpret
from shall.programs.spec import Invocation, Program, add_to

_EXECUTES = ("-exec", "-execdir", "-ok", "-okdir")
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_ONE_VALUE = frozenset(
    "-type -xtype -maxdepth -mindepth -size -mtime -mmin -atime -amin -ctime -cmin -newer -anewer -cnewer "
    "-newermt -newerct -newerat -perm -user -group -uid -gid -links -inum -samefile -regex -iregex "
    "-regextype -lname -ilname -fstype -printf -Btime -Bmin -flags -Bnewer -mnewer -xattrname -used "
    "-newerBt -iwholename -context".split()
)
_NO_VALUE = frozenset(
    "( ) ! , -not -a -and -o -or -print -print0 -ls -prune -quit -depth -empty -true -false -readable "
    "-writable -executable -nouser -nogroup -xdev -mount -follow -daystart -noleaf -H -L -P -E -s -x --help "
    "--version -acl -xattr -d -sparse -nowarn -warn -ignore_readdir_race".split()
)
# What stands before the folders. BSD's `-f` says that a folder follows.
_LEADING = re.compile(r"-[HLPEXdsx]+|-f|-O\d")
_PLACEHOLDER = re.compile(r"\{[./]*\}")
_MAX_ITEMS = 1000
_FD_EXECUTES = re.compile(r"-[HIsigFaLpu0]*[xX]|--exec(-batch)?")
_FD_SEARCH = Program(
    "fd",
    switches="""-H -I -s -i -g -F -a -l -L -p -u -0 -1 -q -x -X --exec --exec-batch --hidden --no-ignore
        --no-ignore-vcs --unrestricted --case-sensitive --ignore-case --glob --regex --fixed-strings
        --absolute-path --list-details --follow --full-path --print0 --prune --quiet --strip-cwd-prefix
        --one-file-system""",
    values="""-e --extension -t --type -d --max-depth --min-depth --exact-depth -E --exclude -S --size -j
        --threads --changed-within --changed-before --newer --older -o --owner -c --color --max-results --and
        --ignore-file --format -C --base-directory --search-path""",
)


class _Names:
    """The names to which a `find` expression has narrowed its search so far. Empty means any name."""

    def __init__(self) -> None:
        self.current: list[str] = []
        self._branches: list[list[str]] = []
        # For each open parenthesis: what held outside it, and whether it is negated.
        self._groups: list[tuple[list[str], list[list[str]], bool]] = []

    def take(self, operator: str, *, negated: bool) -> None:
        if operator == "(":
            self._groups.append((self.current, self._branches, negated))
            self.current, self._branches = [], []
        elif operator != ")":
            self.current, self._branches = [], [*self._branches, self.current]
        elif self._groups:
            inner = self.of_any_branch()
            self.current, self._branches, was_negated = self._groups.pop()
            self.current = self.current if was_negated else inner or self.current

    def of_this_branch(self) -> list[str]:
        return self.current or next((outer for outer, _, _ in reversed(self._groups) if outer), [])

    def of_any_branch(self) -> list[str]:
        branches = [*self._branches, self.current]
        return [name for branch in branches for name in branch] if all(branches) else []


def _find(call: Invocation) -> Iterator[Effect]:
    """An action applies to the names tested before it in its branch; with no such test, to everything."""
    options = list(itertools.takewhile(_LEADING.fullmatch, call.operands))
    words = list(call.operands[len(options) :])
    count = next((i for i, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    roots, rest = [root.rstrip("/") or "/" for root in words[:count]] or ["."], iter(words[count:])
    # A `/.` after the mark for what is below says that the search goes into linked folders too.
    below = marks.BELOW + "/." * ("L" in "".join(options) or "-follow" in words)
    names = _Names()
    negated = prints = False
    for word in rest:
        if word in _NAME_TESTS:
            name = next(rest, "").rstrip("/").lstrip("./*" if "path" in word else "")
            if not negated and not (names.current and "path" in word):
                names.current = [name or "*"]
        elif word in ("(", ")", "-o", "-or", ","):
            names.take(word, negated=negated)
        elif word == "-delete":
            found = _found(roots, names.of_this_branch(), below)
            yield from map(add_to, roots) if _only_empty_folders(words) else map(Delete, found)
        elif word in _EXECUTES:
            command = list(_until_end(rest))
            for path in _found(roots, names.of_this_branch(), below):
                yield Run(tuple(part.replace("{}", path) for part in command))
        elif word in ("-fprint", "-fprint0", "-fls"):
            yield Write(next(rest, ""))
        elif word.lstrip("+-").isdecimal():
            pass  # BSD's `-depth` may take a number.
        elif word in _ONE_VALUE:
            next(rest, "")
        elif word not in _NO_VALUE:
            yield Unknown(f"the find test {word}")
        prints |= word in ("-delete", "-printf", "-ls", *_EXECUTES)
        negated = word in ("!", "-not")
    if not prints:
        yield Prints("".join(f"{path}\n" for path in _found(roots, names.of_any_branch(), below)))


def _only_empty_folders(words: Sequence[str]) -> bool:
    tests = " ".join(words[: words.index("-delete")])
    return (
        "-type d" in tests
        and "-empty" in words[: words.index("-delete")]
        and not re.search(r" (-o|-or|,) |(!|-not) -(empty|type)", tests)
    )


def _found(roots: Sequence[str], names: Sequence[str] | None, below: str) -> list[str]:
    tails = [f"{below}/{name}" for name in names[:30]] if names and len(names) <= 30 else [below]
    return [f"{root}/{tail}" for root in roots for tail in tails]


def _until_end(words: Iterator[str]) -> Iterator[str]:
    previous = ""
    for word in words:
        if word == ";" or (word == "+" and previous == "{}"):
            return
        yield (previous := word)


def _fd(call: Invocation) -> Iterator[Effect]:
    """All that follows `-x` is the command, its flags included."""
    words = list(call.operands)
    at = next((i for i, word in enumerate(words) if _FD_EXECUTES.fullmatch(word)), len(words))
    search, unknown = interpret(_FD_SEARCH, ["fd", *words[: at + 1]], None)
    yield from unknown
    pattern, *roots = search.operands or [""]
    name = pattern.strip("^$").replace("\\.", ".")
    extensions = [f"*.{extension}" for extension in search.values("-e --extension")]
    names = extensions or ([name] if re.fullmatch(r"[\w.-]{3,}", name) else None)
    base = search.value("-C --base-directory")
    roots = [posixpath.join(base, root) for root in [*roots, *search.values("--search-path")] or ["."]]
    paths = _found(roots, names, marks.BELOW + "/." * search.has("-L --follow"))
    if command := words[at + 1 :]:
        command += [] if any("{" in word for word in command) else ["{}"]
        yield from (Run(tuple(path.join(_PLACEHOLDER.split(word)) for word in command)) for path in paths)
    else:
        yield Prints("".join(f"{path}\n" for path in paths))


def _items(text: str, by_line: bool) -> list[str]:
    items = [line.strip() for line in text.splitlines() if line.strip()] if by_line else text.split()
    quoted = re.search(r"['\"\\]", text)
    return items if 0 < len(items) <= _MAX_ITEMS and not quoted else [marks.derived(text)]


def _xargs(call: Invocation) -> Iterator[Effect]:
    fed = marks.UNKNOWN if call.stdin is None or call.has("-a --arg-file -d --delimiter") else call.stdin
    command = tuple(call.operands) or ("echo",)
    if placeholder := call.value("-I -J") or (
        call.value("-i --replace") or "{}" if call.has("-i --replace") else ""
    ):
        for item in _items(fed, by_line=True):
            yield Run(tuple(word.replace(placeholder, item) for word in command), stdin="")
    else:
        yield Run((*command, *_items(fed, by_line=False)), stdin="")


def _parallel(call: Invocation) -> Iterator[Effect]:
    words = list(call.operands)
    at = words.index(":::") if ":::" in words else len(words)
    template = " ".join(words[:at])
    template += "" if "{" in template else " {}"
    for item in words[at + 1 :] or _items(call.stdin or marks.UNKNOWN, by_line=True):
        yield RunCode("shell", item.join(_PLACEHOLDER.split(template)))


PROGRAMS = (
    Program(
        "find gfind",
        flags_end_at=-1,
        refine=_find,
        examples={
            "find . -name '*.o' -delete": [Delete(f"./{marks.BELOW}/*.o")],
            "find . -delete -name '*.o'": [Delete(f"./{marks.BELOW}")],
            "find a ! -name x -exec rm {} +": [Run(("rm", f"a/{marks.BELOW}"))],
            "find a -name x -o -type f": [Prints(f"a/{marks.BELOW}\n")],
        },
    ),
    Program(
        "fd fdfind",
        flags_end_at=-1,
        refine=_fd,
        examples={"fd -e o -x rm": [Run(("rm", f"./{marks.BELOW}/*.o"))]},
    ),
    Program(
        "xargs gxargs",
        switches="-0 -r -t -x -i -o --null --no-run-if-empty --verbose --replace",
        values="-I -J -n -L -P -s -d -E -R -S --max-lines --max-args --max-procs --delimiter",
        options={"-a --arg-file": Read},
        glued="-i",
        flags_end_at=0,
        refine=_xargs,
    ),
    Program(
        "parallel",
        switches="-k -0 --bar --tag --eta --verbose --keep-order --will-cite --line-buffer",
        values="-j --jobs -n",
        flags_end_at=0,
        refine=_parallel,
    ),
)
