"""What one SQL statement does. It comes as words in upper case, with strings still in their quotes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from shall.effects import Deed, Effect, Read, RunCode, Unknown, Write
from shall.languages.sql.functions import effects_of_functions

Words = Sequence[str]

_QUERIES = frozenset("SELECT WITH VALUES TABLE FROM SHOW DESCRIBE DESC SUMMARIZE EXISTS PIVOT (".split())
_SESSION = frozenset(
    "BEGIN START COMMIT END ROLLBACK SAVEPOINT RELEASE USE SET RESET ANALYZE ANALYSE CHECK CHECKSUM GO HELP "
    "STATUS QUIT EXIT FETCH CLOSE".split()
)
_CHANGES = frozenset(
    "INSERT REPLACE UPSERT CREATE COMMENT RENAME REFRESH REINDEX VACUUM OPTIMIZE LOAD".split()
)
_ACCOUNTS = frozenset(("USER", "ROLE", "GROUP", "LOGIN", "POLICY"))
# What can be dropped without losing a row.
_DERIVED = frozenset(
    "INDEX VIEW MATERIALIZED TRIGGER FUNCTION PROCEDURE CONSTRAINT DEFAULT NOT FOREIGN PRIMARY KEY CHECK "
    "IDENTITY EXPRESSION TEMPORARY".split()
)
# What makes one of those a change to the server rather than to the session.
_SERVER = frozenset(
    "GLOBAL PERSIST PERSIST_ONLY PASSWORD MASTER REPLICA SLAVE BINARY QUERY GROUP_REPLICATION PREPARED "
    "DEFAULT RESOURCE".split()
)
# With an argument these only report. The others then set something.
_REPORTING_PRAGMA = re.compile(
    r"\w+_(?:X?INFO|LIST|CHECK)|FOREIGN_KEYS|BUSY_TIMEOUT|CACHE_SIZE|QUERY_ONLY|TEMP_STORE|CASE_SENSITIVE_LIKE|SHOW"
)
_ACTING_PRAGMA = frozenset("OPTIMIZE WAL_CHECKPOINT INCREMENTAL_VACUUM".split())
# SQL Server needs no semicolon before these, and none is a name there.
_STARTS_STATEMENT = frozenset(
    "ALTER BACKUP CREATE DBCC DENY DROP EXEC EXECUTE GRANT INSERT KILL MERGE RECONFIGURE RESTORE REVOKE "
    "SHUTDOWN TRUNCATE".split()
)
_BEFORE_A_NAME = frozenset(
    ". , = AS ON FOR DO KEY SHOW SELECT FROM JOIN WHERE AND OR BY DESCRIBE DISTINCT TABLE INTO".split()
)
_CONSTANT = re.compile(r"TRUE|FALSE|NULL|NOT|IS|IN|LIKE|BETWEEN|[0-9].*|'.*|[^\w\"`]+", re.DOTALL)
# Conditions that people write to get past a client's "safe updates" mode.
_EVERY_ROW = re.compile(
    r"(\S+(?: \. \S+)?) (?:=|>=|<=|LIKE) \1"
    r"|\S+ I?LIKE '%+'|(?:\S+ \. )?ID (?:IS NOT NULL|(?:>|>=|<>|!=) (?:0|- 1)|>= 1)"
)
_MAX_DEPTH = 20


def effects_of_statement(words: Words) -> Iterator[Effect]:
    if not words:
        return
    verb = words[0]
    if verb == "EXPLAIN" or (verb in ("DESC", "DESCRIBE") and "ANALYZE" in words[1:2]):
        yield from _explained(words)
        return
    if verb in ("DELETE", "UPDATE"):
        yield Deed.CHANGE_DATA if _picks_rows(words) else Deed.DESTROY_DATA
    elif verb in ("GRANT", "REVOKE") or (verb in ("CREATE", "ALTER", "DROP") and _ACCOUNTS & set(words[1:2])):
        yield Deed.CHANGE_ACCESS
    elif verb == "TRUNCATE" or list(words[:2]) == ["INSERT", "OVERWRITE"] or _replaces_table(words):
        yield Deed.DESTROY_DATA
    elif verb in ("DROP", "ALTER"):
        yield _alteration(words)
    elif verb == "PRAGMA":
        yield _pragma(words)
    elif verb == "COPY" or (verb == "VACUUM" and "INTO" in words):
        yield from _copy(words)
    elif verb == "MERGE":
        yield Deed.DESTROY_DATA if "BY SOURCE THEN DELETE" in " ".join(words) else Deed.CHANGE_DATA
    elif verb in _CHANGES:
        yield Deed.CHANGE_DATA
    elif verb in _QUERIES:
        yield from _copy(words) if _selects_into(words) else [Deed.QUERY]
    elif verb in _SESSION and not _changes_server(words):
        yield Deed.QUERY
    else:
        yield Unknown(f"the SQL statement {verb[:30]}")
    if verb == "CREATE" and "TABLE" in words[:4] and "SELECT" in words:
        yield from effects_of_functions(words[words.index("SELECT") :])
    elif verb in _QUERIES or verb in _SESSION or verb in ("INSERT", "UPDATE", "DELETE", "COPY"):
        yield from effects_of_functions(words)
    if verb not in ("GRANT", "REVOKE", "ALTER") and (verb != "CREATE" or "TABLE" in words[:4]):
        yield from _nested(words)


def _explained(words: Words) -> Iterator[Effect]:
    """With `ANALYZE`, the statement is run."""
    options = words.index(")") + 1 if list(words[1:2]) == ["("] and ")" in words else 1
    verbs = _QUERIES | _CHANGES | _STARTS_STATEMENT | {"DELETE", "UPDATE", "DECLARE", "(", "COPY", "CALL"}
    start = next((at for at in range(options, len(words)) if words[at] in verbs), len(words))
    if any(word.strip('"').upper() in ("ANALYZE", "ANALYSE") for word in words[:start]) and words[start:]:
        yield from effects_of_statement(words[start:])
    else:
        yield Deed.QUERY


def _selects_into(words: Words) -> bool:
    pairs = pairwise(words)
    return any(
        word == "INTO" and before not in ("INSERT", "REPLACE", "MERGE", "IGNORE") for before, word in pairs
    )


def _pragma(words: Words) -> Deed:
    name, *rest = words[3:] if list(words[2:3]) == ["."] and words[3:] else words[1:] or [""]
    acts = name in _ACTING_PRAGMA or (rest and not _REPORTING_PRAGMA.fullmatch(name))
    return Deed.CHANGE_DATA if acts else Deed.QUERY


def _changes_server(words: Words) -> bool:
    """The scope stands first in each of the settings: `SET a = 1, @@GLOBAL.b = 2`."""
    pairs = pairwise(words)
    return any(word in _SERVER and before in (words[0], ",", "@") for before, word in pairs)


def _nested(words: Words) -> Iterator[Effect]:
    """Statements within a statement, as after `WITH` or in a batch without semicolons."""
    only_reads = words[0] in _QUERIES or words[0] in _SESSION
    merges = "MERGE" in words
    for at in range(1, len(words)):
        before, word, after = (*words[at - 1 : at + 2], "")[:3]
        is_name = before in _BEFORE_A_NAME and (before != "FOR" or words[0] != "SET")
        if is_name or (before == "THEN" and merges) or after in (",", ")", "."):
            continue
        if word in ("DELETE", "UPDATE") and after:
            yield Deed.CHANGE_DATA if _picks_rows(words[at:]) else Deed.DESTROY_DATA
        elif word in ("DROP", "TRUNCATE") and after in ("TABLE", "DATABASE", "SCHEMA", "COLUMN"):
            yield Deed.DESTROY_DATA
        elif word in ("INSERT", "REPLACE", "MERGE") and after in ("INTO", "OR"):
            yield Deed.CHANGE_DATA
        elif word in ("EXEC", "EXECUTE") or (only_reads and word in _STARTS_STATEMENT and after != "("):
            yield Unknown(f"the SQL statement {word}")


def _replaces_table(words: Words) -> bool:
    return list(words[:3]) == ["CREATE", "OR", "REPLACE"] and bool(
        {"TABLE", "DATABASE", "SCHEMA"} & set(words[3:4])
    )


def _alteration(words: Words) -> Deed:
    dropped = {after for word, after in zip(words, [*words[1:], ""], strict=True) if word == "DROP"}
    if dropped - _DERIVED or "TRUNCATE" in words or ("DELETE" in words and "ON" not in words):
        return Deed.DESTROY_DATA
    return Deed.CHANGE_SERVICE if "SYSTEM" in words[1:2] else Deed.CHANGE_DATA


def _copy(words: Words) -> Iterator[Effect]:
    """`COPY`, and the statements that put their result `INTO` a table or a file."""
    (outer,) = _split(words, "", flat=True)
    if words[0] in _QUERIES and "INTO" not in outer:
        outer = list(words)
    at = max((at for at, word in enumerate(outer[:-1]) if word in ("TO", "INTO")), default=0)
    if not at and "FROM" in outer[:-1]:
        at = outer.index("FROM")
    rest = [word for word in outer[at + 1 : at + 3] if word not in ("OUTFILE", "DUMPFILE")] or [""]
    if rest[0] == "PROGRAM":
        yield RunCode("shell", rest[-1][1:-1].replace("''", "'"))
    elif rest[0].startswith("'"):
        yield (Read if outer[at] == "FROM" else Write)(rest[0][1:-1])
    elif outer[at] == "TO" and rest[0] not in ("STDOUT", "PSTDOUT"):
        yield Unknown("a copy to a file whose name is not quoted")
    yield (
        Deed.QUERY if outer[at] == "TO" or (outer[at] == "INTO" and rest[0][:1] in "'@") else Deed.CHANGE_DATA
    )


def _picks_rows(words: Words) -> bool:
    clauses = _split(words, "WHERE")
    if len(clauses) < 2:
        return False
    condition = clauses[1]
    for keyword in ("RETURNING", "ORDER", "LIMIT"):
        condition = _split(condition, keyword)[0]
    return not _always_holds(condition, 0)


def _always_holds(words: Words, depth: int) -> bool:
    if depth > _MAX_DEPTH:
        return True
    for keyword, combine in (("OR", any), ("AND", all)):
        if len(terms := _split(words, keyword)) > 1:
            return combine(_always_holds(term, depth + 1) for term in terms)
    if words and words[0] == "(" and _split(words, "", flat=True) == [[]]:
        return _always_holds(words[1:-1], depth + 1)
    if list(words) in (["FALSE"], ["0"], ["1", "=", "0"], ["0", "=", "1"]):
        return False
    return all(map(_CONSTANT.fullmatch, words)) or bool(_EVERY_ROW.fullmatch(" ".join(words)))


def _split(words: Words, keyword: str, *, flat: bool = False) -> list[list[str]]:
    """Splits outside parentheses, up to an unmatched one. `flat` drops what they hold."""
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += word == "("
        if word == ")" and not depth:
            break
        if word == keyword and not depth:
            parts.append([])
        elif not (flat and depth):
            parts[-1].append(word)
        depth -= word == ")"
    return parts
