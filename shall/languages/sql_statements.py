"""What one SQL statement does. It comes as words in upper case, with strings still in their quotes."""

import re
from collections.abc import Iterator, Sequence

from shall.effects import Deed, Effect, Read, RunCode, Unknown, Write, intent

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
_ACTS = re.compile(
    r"PG_(?:TERMINATE|CANCEL|RELOAD|READ|LS|FILE|PROMOTE|DROP|CREATE|STAT_RESET|STAT_STATEMENTS_RESET)\w*"
    r"|LO_\w+|DBLINK\w*|SETVAL|LOAD_FILE|LOAD_EXTENSION|READFILE|WRITEFILE|EDIT|SYS_EXEC|SYS_EVAL|XP_\w+"
    r"|READ_TEXT|READ_BLOB|QUERY_TO_XML"
)
_CONSTANT = re.compile(r"TRUE|FALSE|NULL|NOT|IS|IN|LIKE|BETWEEN|[0-9].*|'.*|[^\w\"`]+", re.DOTALL)
# Conditions that people write to get past a client's "safe updates" mode.
_EVERY_ROW = re.compile(
    r"(\S+) = \1|\S+ I?LIKE '%+'|(?:\S+ \. )?ID (?:IS NOT NULL|(?:>|>=|<>|!=) (?:0|- 1)|>= 1)"
)
_MAX_DEPTH = 20


def effects_of_statement(words: Words) -> Iterator[Effect]:
    if not words:
        return
    verb = words[0]
    if verb == "EXPLAIN":
        inner = next(
            (at for at, word in enumerate(words) if word in ("DELETE", "UPDATE", "INSERT", "WITH")), 0
        )
        runs = inner and not {"ANALYZE", "ANALYSE"}.isdisjoint(words[:inner])
        yield from effects_of_statement(words[inner:]) if runs else [Deed.QUERY]
    elif verb in ("DELETE", "UPDATE"):
        yield Deed.CHANGE_DATA if _picks_rows(words) else Deed.DESTROY_DATA
    elif verb in ("GRANT", "REVOKE") or (verb in ("CREATE", "ALTER", "DROP") and _ACCOUNTS & set(words[1:2])):
        yield Deed.CHANGE_ACCESS
    elif verb == "TRUNCATE" or list(words[:2]) == ["INSERT", "OVERWRITE"] or _replaces_table(words):
        yield Deed.DESTROY_DATA
    elif verb in ("DROP", "ALTER"):
        yield _alteration(words)
    elif verb == "PRAGMA":
        yield Deed.CHANGE_DATA if "=" in words and "FOREIGN_KEYS" not in words else Deed.QUERY
    elif verb == "COPY" or (verb == "VACUUM" and "INTO" in words):
        yield from _copy(words)
    elif verb in _CHANGES or verb == "MERGE":
        yield Deed.CHANGE_DATA
    elif verb in _QUERIES:
        yield from _copy(words) if "INTO" in words and "INSERT" not in words else [Deed.QUERY]
    elif verb in _SESSION and {"GLOBAL", "PERSIST", "PASSWORD", "MASTER", "REPLICA"}.isdisjoint(words[1:2]):
        yield Deed.QUERY
    else:
        yield Unknown(f"the SQL statement {verb[:30]}")
    if verb not in ("EXPLAIN", "GRANT", "REVOKE", "ALTER") and not (
        verb == "CREATE" and "TABLE" not in words[:4]
    ):
        yield from _nested(words)


def _nested(words: Words) -> Iterator[Effect]:
    """Statements within a statement, as after `WITH` or in a batch without semicolons, and functions."""
    for at in range(1, len(words) - 1):
        before, word, after = words[at - 1 : at + 2]
        if before in (".", "AS", "ON", "FOR", "DO", "KEY", "SHOW") or (
            words[0] == "MERGE" and before == "THEN"
        ):
            continue
        if after == "(" and before not in ("INTO", "TABLE", "EXISTS", "REFERENCES"):
            if _ACTS.fullmatch(word) or ("_" in word and intent.suggests_destruction(word[:100].lower())):
                yield Unknown(f"the SQL function {word[:40].lower()}")
        elif word in ("DELETE", "UPDATE") and after not in (",", ")"):
            yield Deed.CHANGE_DATA if _picks_rows(words[at:]) else Deed.DESTROY_DATA
        elif word in ("DROP", "TRUNCATE") and after in ("TABLE", "DATABASE", "SCHEMA", "COLUMN"):
            yield Deed.DESTROY_DATA
        elif word == "INSERT" and after == "INTO":
            yield Deed.CHANGE_DATA
        elif word in ("EXEC", "EXECUTE"):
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
