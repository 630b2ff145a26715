"""Programs that show, filter and transform text."""

import re
from collections.abc import Iterator

from shall.effects import Effect, Language, Prints, Read, RunCode, RunFile, Unknown, Write, marks
from shall.effects.intent import names_a_secret
from shall.programs.catalog.processes import reads_pidfile
from shall.programs.shapes import screened
from shall.programs.spec import Invocation, Program, edit, emptied, run_shell

# In a sed script: a substitution up to its flags, or an address.
_SED_PATTERNS = re.compile(r"s([^\w\s\\])(?:(?:\\.|(?!\1)[^\\\n])*\1){2}|/(?:\\.|[^/\\\n])*/")
_SECRET_IN_QUERY = re.compile(r"(?:\benv|\$ENV)\.(\w+)|\b(?:str)?env\((\w+)\)")
_WHOLE_ENVIRONMENT = re.compile(
    r"""(?<![\w.$"'-])(env|\$ENV)(?![\w.(:"'-]|\[["']|\s*\|\s*(keys|length)\s*$)"""
)
_NAMES_ONLY = re.compile(r"s(.)\^?=\.\*\$?\1[^&\\]*\1g?|\{\s*print\s+\$1\s*\}")


def lines_of(fed: str | None) -> list[Effect]:
    """Some lines of a list of paths are still such paths."""
    is_listing = (
        fed and not marks.is_opaque(fed) and all(marks.BELOW in line or "*" in line for line in fed.split())
    )
    return [Prints(fed)] if fed and is_listing else []


def _select(call: Invocation) -> list[Effect]:
    return [] if call.operands or call.has("-c") else lines_of(call.stdin)


def _cat(call: Invocation) -> Iterator[Effect]:
    if not call.flags and list(call.operands) in ([], ["-"]):
        yield Prints(call.stdin or "")
    yield from reads_pidfile(call)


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
    if language == "sed" and call.has("-i -I") and paths and re.fullmatch(r"(\.\w+|~)?", paths[0]):
        del paths[0]  # BSD sed wants a suffix.
    if not texts and not call.has(from_file):
        texts, paths = paths[:1], paths[1:]
    arguments = (*call.values("-v --assign"), *paths)
    yield from (RunFile(path, language, arguments) for path in call.values(from_file))
    if call.has("-i -I --in-place --include") and (
        language == "sed" or "inplace" in call.values("-i --include")
    ):
        silent = texts and not call.has(from_file) and _prints_nothing(call, language, "\n".join(texts))
        yield from map(emptied if silent else edit, paths)
    elif (
        len(texts) == 1 and _NAMES_ONLY.fullmatch(texts[0]) and (language == "sed" or call.value("-F") == "=")
    ):
        yield Prints(marks.UNKNOWN)
    else:
        yield from map(Read, paths)
    if texts:
        yield RunCode(language, "\n".join(texts), arguments)


def _prints_nothing(call: Invocation, language: Language, text: str) -> bool:
    """In place, what is printed is all that the file keeps."""
    if language == "awk":
        # A pattern with no action prints its line.
        rules = re.sub(r"END\s*\{[^{}]*\}", "", text[:4000])  # What that prints goes to the terminal.
        return "print" not in rules and re.fullmatch(r"([^{};\n]*\{[^{}]*\}\s*+)+", rules.strip()) is not None
    if call.has("-n --quiet --silent"):
        return marks.is_known(commands := _SED_PATTERNS.sub("", text[:4000])) and not re.search(
            "[pP]", commands
        )
    return text.replace(" ", "") in ("d", "1,$d", "Q", "1Q", "/.*/d", "/^/d")


def _query(call: Invocation) -> Iterator[Effect]:
    """jq and yq. `--arg` and its kin take two values, so the second is among the operands."""
    words = [word for word in call.operands if word not in ("e", "eval", "ea", "eval-all")]
    if call.has("--rawfile --slurpfile"):
        yield from map(Read, words[:1])
    elif call.has("--arg --argjson") and not call.has("-R --raw-input"):
        words = [words[0], *(word for word in words[1:] if not word.startswith(".env"))] if words else []
    in_place = call.path != ("jq",) and call.has("-i --inplace --in-place")
    rewrite = emptied if call.has("-n --null-input") else edit
    yield from map(rewrite if in_place else Read, words[1:])
    if any("Config.Env" in word for word in words[:1]):
        yield Unknown("a container's variables, which may hold secrets")
    if call.path == ("yq",) and call.has("-s") and call.operands[1:]:
        yield from (Unknown(f"the files that {word} names") for word in call.operands[:1] if '"' in word)
    if any(map(_WHOLE_ENVIRONMENT.search, [re.sub(r'"[^"\\]*"', "", word[:4000]) for word in words[:1]])):
        yield Prints(marks.ENVIRONMENT)
    elif any(names_a_secret(a or b) for word in call.operands for a, b in _SECRET_IN_QUERY.findall(word)):
        yield Prints(marks.SECRET)


def _substitute(call: Invocation) -> Iterator[Effect]:
    names = re.findall(r"\$\{?(\w+)", call.stdin or "")
    yield Prints(marks.SECRET if any(map(names_a_secret, names)) else marks.UNKNOWN)


def _decode(call: Invocation) -> Iterator[Effect]:
    # GNU's -i takes no value, so what BSD's would read may be more flags.
    if (
        call.has("-d -D --decode -r -revert")
        or re.fullmatch("-?d|--decode", call.value("-i"))
        or call.path == ("uudecode",)
    ):
        yield Prints(marks.DECODED + marks.taints(call.stdin or ""))


PROGRAMS = (
    Program("cat", any_flag=True, operands=Read, refine=_cat),
    Program("head tail tac", any_flag=True, values="-n -c --lines --bytes", operands=Read, refine=_select),
    Program(
        "nl od hexdump strings fold fmt column paste join comm expand unexpand pr look tsort colordiff "
        "difft diffstat more col colrm numfmt rev jless tidy-viewer",
        any_flag=True,
        operands=Read,
    ),
    screened("bat batcat delta diff3 glow gron htmlq pup", operands=Read),
    Program("less", switches="-R -r -N -S -F -X -n -i -E -K -M", operands=Read),
    Program(
        "diff",
        any_flag=True,
        values="-x --exclude -I -U -C --label",
        options={"--from-file --to-file": Read},
        operands=Read,
    ),
    Program("tr yes bc factor", any_flag=True),
    Program("seq", Prints(marks.TOKEN + "\n"), any_flag=True),
    Program("expr", flags_end_at=-1),
    Program("envsubst", any_flag=True, refine=_substitute),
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
        "--stable --version-sort --human-numeric-sort --ignore-case --zero-terminated --check "
        "--general-numeric-sort --month-sort --random-sort --merge --dictionary-order "
        "--ignore-leading-blanks",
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
        values="-f -s -w --skip-fields --skip-chars --check-chars",
        operands=(Read, Write),
        refine=_select,
        examples={"uniq a b": [Read("a"), Write("b")], "uniq a a": [Read("a"), emptied("a")]},
    ),
    Program(
        "shuf iconv",
        switches="-c -e -l -r -s --list",
        values="-n -i -f -t --head-count --input-range --from-code --to-code",
        options={"-o --output": Write},
        operands=Read,
        reads_first=True,
    ),
    Program("dos2unix unix2dos", any_flag=True, operands=edit),
    Program(
        "sed gsed",
        switches="-n -E -r -s -u -z -i --in-place --quiet --silent --regexp-extended --null-data --posix "
        "--follow-symlinks --sandbox --separate --unbuffered --debug -a -I -l",
        # BSD's -l takes no value, and GNU's is seldom used.
        values="-e --expression -f --file",
        glued="-i -I",
        refine=lambda call: _program(call, "sed", "-e --expression", "-f --file"),
        examples={
            "sed -i '' s/a/b/ x": [edit("x"), RunCode("sed", "s/a/b/", ("x",))],
            "sed -i.bak -e 1d x": [edit("x"), RunCode("sed", "1d", ("x",))],
            "sed -ni s/p/q/ x": [emptied("x"), RunCode("sed", "s/p/q/", ("x",))],
        },
    ),
    Program(
        "awk gawk mawk nawk",
        switches="-P --posix -c --traditional -b -M --bignum -r --re-interval -S --sandbox -k --csv",
        values="-F -v -f -e -i --include --source --file --assign --field-separator",
        refine=lambda call: _program(call, "awk", "-e --source", "-f --file"),
    ),
    Program(
        "jq yq gojq jaq xq tomlq",
        any_flag=True,
        values="--indent -o -p --arg --argjson --rawfile --slurpfile",
        options={"--split-exp": lambda names: Unknown(f"the files that {names} names")},
        refine=_query,
    ),
    Program(
        "sd",
        any_flag=True,
        values="-n --max-replacements -f --flags",
        dry_run="-p --preview",
        operands=(None, None, edit, ...),
    ),
    Program(
        "base64 base32 basenc uudecode",
        any_flag=True,
        values="-w -b",
        options={"-i --input": Read, "-o --output": Write},
        operands=Read,
        refine=_decode,
    ),
    Program(
        "xxd",
        any_flag=True,
        values="-l -len -s -seek -c -cols -g -groupsize -o -n -name -R",
        operands=(Read, Write),
        refine=_decode,
    ),
)
