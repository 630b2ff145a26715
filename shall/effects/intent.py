"""What the name of a task, script or function suggests about code that cannot be seen."""

import re
from collections.abc import Sequence

from shall.effects import marks

_WORDS = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])")
_DESTROYS = frozenset(
    "delete destroy drop dropdb erase flush flushall flushdb nuke obliterate purge teardown terminate "
    "truncate uninstall unpublish wipe".split()
)
_REACHES_OUT = frozenset(
    "deploy redeploy publish release ship promote provision rollout upload push rollback revoke rotate "
    "decommission backfill failover switchover cutover".split()
)
# These do harm only to certain things: `db:reset`, but not `reset-password-form`.
_UNDOES = frozenset(
    "reset clear clean cleanup remove rm prune restore fresh refresh recreate down downgrade revert "
    "undo".split()
)
_HOLDS_DATA = frozenset(
    "db database databases data schema table tables migrate migration migrations volume volumes bucket "
    "cluster users accounts backups infra".split()
)
_LIVE = frozenset(("prod", "production", "prd", "mainnet"))
_REHEARSES = frozenset(
    "test tests spec check lint build compile validate verify preview plan diff status list show help dry "
    "notes bench typecheck format fmt".split()
)
_OFF = frozenset(("none", "no", "off", "0"))
_SECRET = re.compile(
    r"(?:^|_)(?:secret|token|password|passwd|passphrase|pass|credentials?|(?:api|access|private|secret)_?key"
    r"|(?<=_)key|(?<=_)pat|pgpassword|database_url|dsn)(?:_(?:base|id|value|prod|live|\d+))?$"
)
_NO_SECRET = re.compile(
    r"public|publishable|(cache|sort|partition|primary|foreign|issue|project|object|s3|row|config)_key|(page|next)_token"
)


def words_of(name: str) -> list[str]:
    """`dropAll`, `drop_all` and `db:drop-all` in lower-case pieces."""
    return [word.lower() for word in _WORDS.findall(name)]


def suggests_destruction(name: str) -> bool:
    words = set(words_of(name))
    return bool(words & _DESTROYS or (words & _UNDOES and words & _HOLDS_DATA))


def suggests_removal(name: str) -> bool:
    """Wider than destruction: `rm` and `cancel` count whatever they act on."""
    return not (_DESTROYS | _UNDOES | {"del", "trash", "cancel", "revoke"}).isdisjoint(words_of(name))


def suggests_production(text: str) -> bool:
    return not _LIVE.isdisjoint(words_of(text))


def is_rehearsal(name: str) -> bool:
    """Whether the name is about checking or building a thing: `test:deploy`, `build-release`."""
    words = words_of(name)
    return "and" not in words and not _REHEARSES.isdisjoint(words[:1] + words[-1:])


def is_test(name: str) -> bool:
    return not {"test", "tests", "e2e", "spec"}.isdisjoint(words_of(name))


def suggests_wider_effects(name: str) -> bool:
    """Whether a task or script of this name may do more than build and check the project."""
    words = words_of(name)
    if is_rehearsal(name):
        return False
    bare_undo = words in (["reset"], ["restore"], ["reset", "all"], ["reset", "hard"])
    return bare_undo or suggests_destruction(name) or not (_REACHES_OUT | _LIVE).isdisjoint(words)


def names_a_secret(variable: str) -> bool:
    """Whether an environment variable of this name is likely to hold a credential."""
    name = variable.lower()
    return _SECRET.search(name) is not None and not _NO_SECRET.search(name)


def only_reports(arguments: Sequence[str]) -> bool:
    """Whether, by common convention, these arguments make a program only print something."""
    flags = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if "false" in flags or "--no-dry-run" in flags:
        return False
    # Beside other words, `--version` may name one, as in `rollback --version 3`.
    if "--version" in flags and all(word.startswith("-") for word in arguments):
        return True
    return list(arguments) in (["-h"], ["-V"], ["version"], ["help"]) or any(
        flag == "--help"
        or (flag == "--dry-run" and following.lower() not in _OFF and marks.is_known(following[:1]))
        for flag, following in zip(flags, [*flags[1:], "-"], strict=False)
    )
