"""Programs that show, filter and transform text."""

import re
from collections.abc import Iterator

from shall.effects import Effect, Language, Prints, Read, Run, RunCode, RunFile, Write, marks
from shall.programs.catalog.processes import reads_pidfile
from shall.programs.spec import Invocation, Program, edit, emptied, run_shell

_ASKS_FOR_SECRETS = re.compile(
    r"key|token|secret|pass|cred|auth(?!_sock)|api|aws|azure|gcp|google|github|gh_|openai|anthropic|stripe|url|dsn|database"
    r"|uri|private|salt|pwd|cert|sign|webhook|^\W*.?\W*$",
    re.IGNORECASE,
)
# These are no secret as a whole, but a search of them for a key prints one.
_HOLDS_EXPORTS = re.compile(
    r"/\.(bashrc|bash_profile|zshrc|zshenv|zprofile|profile|config/?)$|\.tfvars$|\.npmrc$"
)
_NAMES_A_KEY = re.compile(r"KEY|(?i:api.?key|token|secret|password)|sk-|ghp_")
_NAMES_ONLY = re.compile(r"s(.)\^?=\.\*\$?\1[^&\\]*\1g?|\{\s*print\s+\$1\s*\}")
_GREP_VALUES = (
    "-e --regexp -A -B -C -m -d -D --after-context --before-context --context --max-count --include "
    "--exclude --exclude-dir --label"
)


def _lines_of(fed: str | None) -> list[Effect]:
    """Some lines of a list of paths are still such paths."""
    is_listing = (
        fed and not marks.is_opaque(fed) and all(marks.BELOW in line or "*" in line for line in fed.split())
    )
    return [Prints(fed)] if fed and is_listing else []


def _select(call: Invocation) -> list[Effect]:
    return [] if call.operands or call.has("-c") else _lines_of(call.stdin)


def _cat(call: Invocation) -> Iterator[Effect]:
    if not call.flags and list(call.operands) in ([], ["-"]):
        yield Prints(call.stdin or "")
    yield from reads_pidfile(call)


def _grep(call: Invocation) -> Iterator[Effect]:
    patterns = call.values("-e --regexp")
    paths = list(call.operands)
    if not patterns and not call.has("-f --file --files"):
        patterns, paths = paths[:1], paths[1:]
    is_grep = "grep" in call.path[0]
    recursive = call.has("-r -R --recursive") or not is_grep
    if call.has("-l --files-with-matches --files-without-match --files") or (is_grep and call.has("-L")):
        yield Prints(
            "".join(f"{path}/{marks.BELOW}\n" if recursive else f"{path}\n" for path in paths or ["."])
        )
    elif call.has("-q --quiet --silent -c --count"):
        yield Prints(marks.TOKEN)
    elif patterns and all(_shows_no_values(pattern, call) for pattern in patterns):
        yield Prints(marks.UNKNOWN)
    else:
        yield from (Read(path, recursive) for path in paths or ["."] * (recursive and call.stdin is None))
        yield from (Read(name) for name in call.values("--include -g --glob") if not name.startswith("!"))
        if any(map(_HOLDS_EXPORTS.search, paths)) and any(map(_NAMES_A_KEY.search, patterns)):
            yield Prints(marks.SECRET)
        elif not paths and not call.has("-o -n -b -H"):
            yield from _lines_of(call.stdin)


def _shows_no_values(pattern: str, call: Invocation) -> bool:
    """Whether the pattern picks the names alone, or harmless settings, out of `NAME=value` lines."""
    if call.has("-v -A -B -C -z -f --invert-match") or any(flag[1:].isdecimal() for flag, _ in call.flags):
        return False
    if call.has("-o") and re.fullmatch(r"\^\[(\^=|[\w-]+)\][*+]=?", pattern):
        return True
    names_variables = call.stdin == marks.ENVIRONMENT or re.fullmatch(r"\^(\w+|\([\w|]+\))=", pattern)
    return bool(names_variables) and not _ASKS_FOR_SECRETS.search(pattern)


def _cut(call: Invocation) -> Iterator[Effect]:
    if (
        call.value("-d --delimiter") == "="
        and call.value("-f --fields") == "1"
        and not call.has("--complement")
    ):
        yield Prints(marks.UNKNOWN)
    else:
        yield from map(Read, call.operands)


def _program(call: Invocation, language: Language, inline: str, from_file: str) -> Iterator[Effect]:
    """sed and awk: the program is given by a flag, or else is the first operand."""
    texts, paths = call.values(inline), list(call.operands)
    if language == "sed" and call.has("-i") and paths[:1] in ([""], [".bak"]):
        del paths[0]  # BSD sed wants a suffix.
    if not texts and not call.has(from_file):
        texts, paths = paths[:1], paths[1:]
    yield from (RunFile(path, language) for path in call.values(from_file))
    if call.has("-i --in-place") and (language == "sed" or "inplace" in call.values("-i")):
        yield from map(edit, paths)
    elif (
        len(texts) == 1 and _NAMES_ONLY.fullmatch(texts[0]) and (language == "sed" or call.value("-F") == "=")
    ):
        yield Prints(marks.UNKNOWN)
    else:
        yield from map(Read, paths)
    if texts:
        yield RunCode(language, "\n".join(texts))


def _query(call: Invocation) -> Iterator[Effect]:
    """jq and yq. `--arg` and its kin take two values, so the second is among the operands."""
    words = [word for word in call.operands if word not in ("e", "eval", "ea", "eval-all")]
    if call.has("--rawfile --slurpfile"):
        yield from map(Read, words[:1])
    elif call.has("--arg --argjson") and not call.has("-R --raw-input"):
        words = [words[0], *(word for word in words[1:] if not word.startswith(".env"))] if words else []
    in_place = call.path != ("jq",) and call.has("-i --inplace --in-place")
    yield from map(edit if in_place else Read, words[1:])
    if any(re.fullmatch(r"\s*(env|\$ENV)\s*", word) for word in words[:1]):
        yield Prints(marks.ENVIRONMENT)


def _decode(call: Invocation) -> Iterator[Effect]:
    if call.has("-d -D --decode -r -revert") or call.path == ("uudecode",):
        yield Prints(marks.DECODED + marks.taints(call.stdin or ""))


PROGRAMS = (
    Program("cat", any_flag=True, operands=Read, refine=_cat),
    Program("head tail tac", any_flag=True, values="-n -c --lines --bytes", operands=Read, refine=_select),
    Program(
        "nl od hexdump strings fold fmt column paste join comm expand unexpand pr look tsort colordiff delta "
        "difft diff3 diffstat bat batcat more col colrm numfmt rev glow gron jless htmlq pup tidy-viewer",
        any_flag=True,
        operands=Read,
    ),
    Program("less", switches="-R -r -N -S -F -X -n", operands=Read),
    Program("diff", any_flag=True, values="-x --exclude -I -U -C --label", operands=Read),
    Program("tr yes bc factor", any_flag=True),
    Program("seq", Prints(marks.TOKEN + "\n"), any_flag=True),
    Program("expr", flags_end_at=-1),
    Program("envsubst", Prints(marks.UNKNOWN), any_flag=True),
    # What these print gives away nothing of what they read.
    Program(
        "wc cmp cksum sum md5 md5sum shasum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum",
        Prints(marks.TOKEN + "\n"),
        any_flag=True,
    ),
    Program("cut", any_flag=True, values="-d -f -c -b --delimiter --fields", refine=_cut),
    Program(
        "sort",
        switches="-b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --numeric-sort --reverse --unique "
        "--stable --version-sort --human-numeric-sort --ignore-case --zero-terminated --check",
        values="-k --key -t --field-separator -S --buffer-size -T --parallel --sort",
        options={"-o --output": Write, "--compress-program": run_shell},
        operands=Read,
        refine=_select,
        reads_first=True,
        examples={"sort -ro out names": [Write("out"), Read("names")], "sort -o a a": [edit("a"), Read("a")]},
    ),
    Program(
        "uniq",
        any_flag=True,
        values="-f -s -w",
        operands=(Read, Write),
        refine=_select,
        examples={"uniq a b": [Read("a"), Write("b")], "uniq a a": [Read("a"), emptied("a")]},
    ),
    Program(
        "shuf iconv",
        switches="-c -e -l",
        values="-n -i -f -t",
        options={"-o --output": Write},
        operands=Read,
        reads_first=True,
    ),
    Program("dos2unix unix2dos", any_flag=True, operands=edit),
    Program(
        "grep egrep fgrep ggrep",
        any_flag=True,
        values=_GREP_VALUES,
        options={"-f --file": Read},
        refine=_grep,
        examples={"grep -e .env a": [Read("a")], "grep -c KEY .env": [Prints(marks.TOKEN)]},
    ),
    Program(
        "rg ag ack",
        any_flag=True,
        values=f"{_GREP_VALUES} -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E --max-depth "
        "--color --sort --max-columns --type-add",
        options={
            "-f --file": Read,
            "--pre --hostname-bin --pager": lambda program: Run((program, marks.BELOW)),
        },
        refine=_grep,
    ),
    Program(
        "sed gsed",
        switches="-n -E -r -s -u -z -i --in-place --quiet --silent --regexp-extended --null-data --posix "
        "--follow-symlinks --sandbox",
        values="-e --expression -f --file -l",
        glued="-i",
        refine=lambda call: _program(call, "sed", "-e --expression", "-f --file"),
        examples={
            "sed -i '' s/a/b/ x": [edit("x"), RunCode("sed", "s/a/b/")],
            "sed -i.bak -e 1d x": [edit("x"), RunCode("sed", "1d")],
        },
    ),
    Program(
        "awk gawk mawk nawk",
        values="-F -v -f -e -i --source --file --assign --field-separator",
        refine=lambda call: _program(call, "awk", "-e --source", "-f --file"),
    ),
    Program(
        "jq yq gojq jaq xq tomlq",
        any_flag=True,
        values="--indent -o -p --arg --argjson --rawfile --slurpfile",
        refine=_query,
    ),
    Program("sd", any_flag=True, dry_run="-p --preview", operands=(None, None, edit, ...)),
    Program(
        "base64 base32 basenc uudecode",
        any_flag=True,
        values="-w -b",
        options={"-i --input": Read, "-o --output": Write},
        operands=Read,
        refine=_decode,
    ),
    Program("xxd", any_flag=True, values="-l -s -c -g -o", operands=(Read, Write), refine=_decode),
)
