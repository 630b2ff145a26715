"""The SQL, Cypher and GraphQL among an MCP call's arguments."""

import re
from collections.abc import Iterator

from shall.analysis.tools import verbs
from shall.analysis.tools.arguments import ToolArgument
from shall.analysis.tools.request import ToolRequest
from shall.effects import Deed, Effect, RunCode

_SQL_NAME = re.compile(r"(\w+_)?(sql|ddl|dml)(_(query|queries|statements?|text|script|command|code))?")
_QUERY_NAME = re.compile(r"(raw_)?(query|queries|q|statements?|stmt|migration|cypher)(_(text|string))?")
# A database's tool may take its SQL under these too.
_OTHER_NAMES = ("command", "commands", "script", "code", "input", "text")
_COMMENTS = r"(?>(?:\s|--[^\n]*|/\*.*?\*/|\()*)"
_MAY_BE_SQL = re.compile(
    _COMMENTS + r"(\\|\.[a-z]|(select|with|insert|update|delete|drop|truncate|alter|create|grant|revoke|merge"
    r"|replace|call|do|exec|execute|begin|start|set|use|copy|vacuum|pragma|explain|show|rename|declare|attach"
    r"|values|table|describe|load|optimize|reindex|kill|shutdown)\b)",
    re.IGNORECASE | re.DOTALL,
)
# Without a database in the name, prose must not be taken for it: "delete old branches".
_IS_SQL = re.compile(
    _COMMENTS + r"(select\b.{0,2000}?(\bfrom\b|\(|;)|with\s+(recursive\s+)?\w+\s+as\s*\(|delete\s+from\b"
    r"|insert\s+(or\s+\w+\s+)?into|update\s+\S+\s+((as\s+)?\w+\s+)?set\b|merge\s+into\b|do\s+\$"
    r"|truncate\s+(table\b|[\w.\"]+\s*(;|,|$|cascade|restart))|(grant|revoke)\b.{0,200}?\bon\b"
    r"|(drop|alter|create)\s+(or\s+replace\s+|unique\s+)?(table|database|schema|view|index|role|user|policy)\b"
    r"|begin\s*(transaction\s*)?;|explain\s+\(?analy)",
    re.IGNORECASE | re.DOTALL,
)
_CYPHER = re.compile(r"\s*(optional\s+)?(match|merge|create)\s*\(", re.IGNORECASE)
_MUTATION = re.compile(r"\s*mutation\b")
_FIELD = re.compile(r"\b(\w{1,200}+)\s*\(")


def is_sql(text: str) -> bool:
    return _IS_SQL.match(text) is not None


def queries_in(argument: ToolArgument, request: ToolRequest) -> Iterator[Effect]:
    is_query = _QUERY_NAME.fullmatch(argument.name)
    is_expected = is_query and (request.is_database or request.mentions("database supabase neon"))
    may_hold = is_query or (request.is_database and argument.name in _OTHER_NAMES)
    for text in argument.values:
        if is_query and _CYPHER.match(text):
            yield _cypher(text)
        elif is_query and _MUTATION.match(text):
            fields = map(verbs.words_in, dict.fromkeys(_FIELD.findall(text)))
            yield from [deed for words in fields for deed in verbs.deeds_of(words)] or [Deed.CALL_TOOL]
        elif _SQL_NAME.fullmatch(argument.name) or (
            may_hold and (_MAY_BE_SQL if is_expected else _IS_SQL).match(text)
        ):
            only_plans = request.says("explain") and not request.arguments.is_set("analyze analyse")
            yield RunCode("sql", f"EXPLAIN {text}" if only_plans else text)


def _cypher(text: str) -> Deed:
    words = set(re.findall(r"[a-z]+", re.sub(r"'[^']*'|\"[^\"]*\"", "", text.lower())))
    if "delete" in words:
        return Deed.CHANGE_DATA if "where" in words or "{" in text else Deed.DESTROY_DATA
    return Deed.CHANGE_DATA if words & {"create", "merge", "set", "remove"} else Deed.QUERY
