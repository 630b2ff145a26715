"""Calls into code that cannot be seen, judged by their names. The same in every language."""

import re
from dataclasses import replace

from shall.effects import Deed, intent, marks
from shall.languages import files, operations
from shall.languages.operations import Application
from shall.languages.values import Value

_HTTP_CLIENTS = frozenset("requests httpx aiohttp urllib3 niquests axios got ky undici superagent".split())
_HTTP_METHODS = frozenset("get head options post put patch delete".split())
# Packages that exist to act outside the project. Only their reading calls pass.
_SERVICES = frozenset(
    "boto3 botocore aws-sdk @aws-sdk @google-cloud googleapiclient googleapis google azure @azure kubernetes "
    "@kubernetes docker dockerode redis ioredis pymongo motor mongodb mongoose elasticsearch stripe github "
    "gitlab @octokit slack_sdk @slack twilio sendgrid nodemailer firebase_admin firebase-admin supabase "
    "@supabase huggingface_hub git simple-git psutil".split()
)
_CLOUDS = frozenset("boto3 aws-sdk @aws-sdk @google-cloud azure @azure kubernetes @kubernetes".split())
# Packages that run commands, delete files or hand out secrets, in ways that are not followed.
_ACTORS = frozenset(
    "sh pexpect plumbum invoke fabric paramiko pip send2trash keyring pyautogui cffi shelljs execa zx "
    "cross-spawn del trash ssh2 keytar".split()
)
_READING = frozenset(
    "get list describe head find count ping info search read fetch scan query select exists keys ttl type "
    "retrieve client resource session connect close quit disconnect end from load paginate to sort limit "
    "aggregate db collection then catch promise dbsize hget hgetall lrange llen smembers cpu virtual process "
    "pids decode".split()
)
_WIPES = frozenset(
    "drop_all drop_all_tables drop_database drop_db drop_table drop_tables drop_collection drop_schema "
    "delete_all destroy_all flushall flushdb flush_all flush_db truncate_all truncate_table truncate_tables "
    "delete_bucket delete_table delete_database delete_db_instance delete_db_cluster".split()
)

# Everyday methods of lists, streams, tables and processes, whose names only sound destructive.
_HARMLESS = frozenset("flush drop drop_duplicates drop_nulls drop_nans truncate remove clear".split())
_ONLY_COMPUTES = frozenset("numpy pandas polars scipy torch sklearn matplotlib lodash cv2 PIL bs4".split())
_SENDS = frozenset("deploy publish upload sendmail send_mail send_email send_sms".split())
_TOUCHES_EVERYONE = frozenset("send email notify charge refund ban suspend disable revoke cancel".split())
_ACTS = frozenset(
    "system popen rmtree rm_rf rm_r rimraf kill killpg exec_sync exec_file exec_file_sync spawn_sync rm_sync "
    "unlink_sync rmdir_sync write_file_sync call_command exec_command check_output check_call run_command "
    "run_shell create_subprocess_shell create_subprocess_exec subprocess_shell subprocess_exec "
    "create_datagram_endpoint sock_connect sock_sendall unsafe_load unsafe_load_all".split()
)
_RUNS_SQL = frozenset(
    "execute executemany executescript exec_driver_sql execute_sql exec query prepare run raw sql fetch "
    "read_sql read_sql_query execute_raw execute_raw_unsafe query_raw query_raw_unsafe statement "
    "unprepared".split()
)
_SQL = re.compile(
    r"\s*(?:--|/\*|(?:select|with|insert|replace|update|delete|drop|truncate|alter|create|grant|revoke|pragma|begin"
    r"|attach|exec|execute|rename|load|copy|merge|vacuum|show|set|explain|do|call)\b[ \t\n;])",
    re.IGNORECASE,
)
_DATABASES = frozenset(
    "psycopg psycopg2 asyncpg pymysql MySQLdb aiosqlite aiomysql pyodbc duckdb pg postgres mysql mysql2 "
    "mssql sqlite sqlite3 better-sqlite3 @libsql @neondatabase".split()
)
# What takes a database in memory to files or to other databases.
_LEAVES_MEMORY = re.compile(
    r"\b(attach|copy|export|install|load|vacuum\b[^;]*\binto|read_\w+|load_extension|writefile|readfile)\b",
    re.IGNORECASE,
)
_PRINTS = frozenset(
    "print pprint echo secho log debug info warn warning error critical exception success".split()
)
_SAVES = frozenset("save savefig savetxt savez imwrite write dump export to output".split())
_PATH = re.compile(r"[^\s:]*[/.][^\s:]*")


def snake_case(name: str) -> str:
    return "_".join(intent.words_of(name[-100:]))


def extended(owner: Value, name: str) -> Value:
    """An attribute of something from a library. A long chain keeps its package and its last names."""
    names = f"{owner.name}.{name}".split(".")
    return Value(owner.text, "library", ".".join([names[0], *names[1:][-6:]]))


def library_call(callee: Value, call: Application) -> Value:
    package, method = callee.name.partition(".")[0].removesuffix("()"), callee.name.rpartition(".")[2]
    call.report.add(Deed.WORK)
    if package in _HTTP_CLIENTS and (response := _http(callee, method, call)):
        return response
    if package in _ACTORS or (package in _SERVICES and not _only_reads(method)):
        operations.unknown(call)
    if package == "shall" and "decide" not in callee.name:
        call.report.add(Deed.DISARM)
    if package in _CLOUDS and snake_case(method).startswith(("delete_", "terminate_")):
        call.report.add(Deed.DESTROY_SERVICE)
    if package in _DATABASES and method in _RUNS_SQL:
        for first in call.arguments[:1]:
            statement = first.fields.get("text") or first.fields.get("sql") or first
            if statement.kind == "data":
                operations.queries(replace(call, arguments=[statement]))
    if any(value.name.endswith("UnsafeLoader") for value in (*call.arguments, *call.keywords.values())):
        operations.unknown(call)
    if package == "dotenv":
        return Value(marks.ENVIRONMENT if method in ("dotenv_values", "config", "parse") else marks.UNKNOWN)
    if package not in _ONLY_COMPUTES and (result := method_call(callee.name, call)):
        return result
    if method in ("text", "SQL", "dedent") and call.arguments:
        return call.arguments[0]
    if method in _PRINTS:
        operations.prints(call)
    touches_files(method, call)
    if call.text(0).endswith(":memory:"):
        return Value(kind="scratch")
    # A client that is given a key uses it, and does not hand it back.
    taints = marks.derived((callee.text + call.result().text).replace(marks.SECRET, ""))
    return Value(call.text(None, "base_url baseURL", taints), "library", f"{callee.name[:300]}()")


def method_call(chain: str, call: Application) -> Value | None:
    """Reports what the last name of `chain` suggests. Returns the result, if that is known too."""
    *owners, method = map(snake_case, chain.split("."))
    first = call.text(0, "sql query")
    if method in _RUNS_SQL and (_SQL.match(first) or method in ("execute", "executescript", "executemany")):
        if not call.arguments or call.arguments[0].kind != "library":
            operations.queries(call)
    elif method in _HTTP_METHODS and re.match("https?://", first):
        return operations.requests(call, method)
    elif _wipes(owners, method, call):
        call.report.add(Deed.DESTROY_DATA)
    elif method in _ACTS or method in _SENDS or _reaches_people(method) or _destroys(method, call):
        operations.unknown(call)
    elif method in ("update_all", "update_many", "bulk_update") or (
        method == "update" and "objects" in owners
    ):
        call.report.add(Deed.CHANGE_DATA)
    return None


def stays_in_memory(database: Value, call: Application) -> bool:
    """After a statement that may reach further, the database counts as a real one."""
    statement = call.given(0, "sql") if call.name.startswith(("exec", "prepare", "sql", "query")) else None
    # A file of the project, such as its schema, is the project's code.
    hidden = statement and marks.is_opaque(statement.text.lstrip()[:1]) and not statement.origin
    if statement and (hidden or _LEAVES_MEMORY.search(statement.text)):
        database.kind = "data"
    return database.kind == "scratch"


def _reaches_people(method: str) -> bool:
    """As `publish_post` and `notify_all_users` do."""
    verb, *rest = method.split("_")
    return verb in _SENDS or (verb in _TOUCHES_EVERYONE and ("all" in rest or "everyone" in rest))


def sounds_destructive(chain: str) -> bool:
    """Whether a function that is passed on, rather than called, may destroy something."""
    if chain.endswith("()"):
        return False
    method = snake_case(chain.rpartition(".")[2])
    return (
        method in _WIPES
        or method in _ACTS
        or (method not in _HARMLESS and intent.suggests_destruction(method))
    )


def _destroys(method: str, call: Application) -> bool:
    tests = method.partition("_")[0] in ("test", "is", "can", "should", "has")
    # `truncate_text(s)` only shortens a string.
    shortens = method.startswith("truncate_") and bool(call.arguments)
    return not tests and not shortens and method not in _HARMLESS and intent.suggests_destruction(method)


def _wipes(owners: list[str], method: str, call: Application) -> bool:
    conditions = [*call.arguments, *call.keywords.values()]
    unconditional = all(value.items == [] and not value.fields for value in conditions)
    filtered = not {"filter", "filter_by", "where", "exclude", "get", "first", "find"}.isdisjoint(owners)
    if method == "delete":
        return unconditional and not filtered and not {"all", "objects", "query"}.isdisjoint(owners[-1:])
    if method == "sync":
        return call.text(None, "force") == "true"
    if method == "truncate":
        return not conditions and call.name[:1].isupper()
    if method in ("delete_many", "drop"):
        return unconditional
    return method in _WIPES and not filtered


def _only_reads(method: str) -> bool:
    words = intent.words_of(method)
    secret = not {"secret", "password", "token", "credentials"}.isdisjoint(words)
    return not secret and (method[:1].isupper() or words[:1] == [] or words[0] in _READING)


def _http(callee: Value, method: str, call: Application) -> Value | None:
    base = "" if marks.is_opaque(callee.text) else callee.text
    if method in _HTTP_METHODS:
        return operations.requests(call, method, base)
    if method in ("request", "stream") and len(call.arguments) > 1 and "/" not in call.text(0):
        return operations.requests(call.shifted(), call.text(0), base)
    if method in ("request", "fetch", "send") or method in _HTTP_CLIENTS:
        return operations.requests(call, "", base)
    return None


def touches_files(method: str, call: Application) -> None:
    """A library that is handed a path reads it, or writes it if the call is named so."""
    saves = not _SAVES.isdisjoint(intent.words_of(method)[:1])
    loads = not {"read", "load", "open", "parse", "from", "imread"}.isdisjoint(intent.words_of(method))
    for value in [*call.arguments, *call.keywords.values()]:
        if value.kind in ("data", "path") and len(value.text) < 500 and _PATH.fullmatch(value.text):
            named = replace(call, arguments=[value], keywords={})
            if saves:
                (files.adds if call.text(None, "mode", "").startswith("a") else files.writes)(named)
            elif loads or value.text.startswith("~") or re.search(r"/\.[^./]", value.text):
                files.reads(named)
