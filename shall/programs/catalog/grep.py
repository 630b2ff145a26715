"""Programs that search text, and what a search shows of a secret file or of the environment."""

import re
from collections.abc import Iterator

from shall.effects import Effect, Prints, Read, Run, marks
from shall.programs.catalog.text import lines_of
from shall.programs.shapes import plain
from shall.programs.spec import Invocation

_ASKS_FOR_SECRETS = re.compile(
    r"key|token|secret|pass|cred|auth(?!_sock)|api|aws|azure|gcp|google|github|gh_|openai|anthropic|stripe"
    r"|url|dsn|database|uri|private|salt|pwd|cert|sign|webhook|^\W*.?\W*$",
    re.IGNORECASE,
)
# Settings of the shell, the terminal and the toolchains. No usual secret has one of these in its name.
_HARMLESS_VARIABLE = re.compile(
    r"(?i)\w*(path|_home|_dir|_root|_env|_version|_options|_opts|flags|proxy|_port|_sock|_region|_level)"
    r"|_?(lang|language|locale|home|shell|term|colorterm|color|editor|pager|display|wayland|tmpdir|tz|tmux|debug"
    r"|python|pyenv|virtual|venv|conda|java|jdk|nvm|rust|cuda|android|nix|wsl|kubeconfig|docker_host|git_ssh"
    r"|xdg|lc|ld|dyld|dbus|goproxy|goroot|logname|hostname|shlvl)(_\w*)?"
)
# These are no secret as a whole, but a search of them for a key prints one.
_HOLDS_EXPORTS = re.compile(
    r"/\.(bashrc|bash_profile|zshrc|zshenv|zprofile|profile|config/?)$|\.tfvars$|\.npmrc$"
)
_NAMES_A_KEY = re.compile(r"KEY|(?i:api.?key|token|secret|password)|sk-|ghp_")
_VALUES = """-e --regexp -A -B -C -m -d -D --after-context --before-context --context --max-count --include
    --exclude --exclude-dir --exclude-from --label --directories --devices --binary-files --group-separator"""


def _grep(call: Invocation) -> Iterator[Effect]:
    patterns = call.values("-e --regexp")
    paths = list(call.operands)
    if not patterns and not call.has("-f --file --files"):
        patterns, paths = paths[:1], paths[1:]
    is_grep = "grep" in call.path[0]
    recursive = (
        call.has("-r -R --recursive --dereference-recursive")
        or call.value("-d --directories") == "recurse"
        or not is_grep
    )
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
            yield from lines_of(call.stdin)


def _shows_no_values(pattern: str, call: Invocation) -> bool:
    """Whether the pattern picks the names alone, or harmless settings, out of `NAME=value` lines."""
    widened = """-v -A -B -C -z -f --invert-match --after-context --before-context --context --null-data
        --file --passthru"""
    if call.has(widened) or any(flag[1:].isdecimal() for flag, _ in call.flags):
        return False
    if call.has("-o") and re.fullmatch(r"\^\[(\^=|[\w-]+)\][*+]=?", pattern):
        return True
    if _ASKS_FOR_SECRETS.search(pattern):
        return False
    if re.fullmatch(r"\^(\w+|\([\w|]+\))=", pattern):
        return True
    return call.stdin == marks.ENVIRONMENT and _misses_secret_variables(pattern, call)


def _misses_secret_variables(pattern: str, call: Invocation) -> bool:
    """Each alternative must be a plain word. The machine knows best what it would match."""
    words = [word.strip("^$=") for word in re.split(r"\\?\|", re.sub(r"\\?[()]|\\b|\.\*$", "", pattern))]
    if not all(re.fullmatch(r"\w{2,80}", word, re.ASCII) for word in words) or len(words) > 40:
        return False
    # In `a(b|c)d`, neither `ab` nor `cd` need be on the line.
    if re.search(r"\w\\?\(|\)\w", pattern):
        return False
    found = [call.in_secrets(word) for word in words]
    return all(
        _HARMLESS_VARIABLE.fullmatch(word) if is_found is None else not is_found
        for word, is_found in zip(words, found, strict=True)
    )


# fmt: off
PROGRAMS = (
    plain(
        "grep egrep fgrep", values=_VALUES, options={"-f --file": Read}, refine=_grep,
        examples={"grep -e .env a": [Read("a")], "grep -c KEY .env": [Prints(marks.TOKEN)]},
    ),
    plain(
        "rg ag ack rga",
        values=f"""{_VALUES} -g --glob --iglob -t --type -T --type-not -r --replace -j --threads -M -E
            --encoding --max-depth --color --colors --sort --sortr --max-columns --type-add --max-filesize
            --ignore-file --engine --pre-glob""",
        options={
            "-f --file": Read,
            "--pre --hostname-bin --pager": lambda program: Run((program, marks.BELOW)),
        },
        refine=_grep,
    ),
)
