"""The database that a command would reach, from variables and from `.env` files in the frameworks' order."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import parse_qs, urlsplit

from shall.effects import Target, marks
from shall.effects.facts import NotKnown, System
from shall.effects.hosts import is_local

Reader = Callable[[str], str | None]

_ADDRESS = re.compile(
    r"(?:\w+_)?(?:(?:DATABASE|DB|POSTGRES(?:QL)?|PG|MYSQL|MARIADB|MONGO(?:DB)?|MSSQL|DATASOURCE)"
    r"(?:_PRISMA|_CONNECTION)?_(?:URL|URI|DSN|STRING|HOST(?:NAME)?))|PGHOST|DIRECT_URL"
    r"|GOOSE_DBSTRING|FLYWAY_URL|LIQUIBASE_COMMAND_URL|ConnectionStrings__\w+"
)
# These point at a copy, or at nothing that is used unless the command says so.
_ASIDE = re.compile(
    r"(^|_)(PROD|PRODUCTION|STAGING|LIVE|REMOTE|OLD|LEGACY|BACKUP|SHADOW|REPLICA|READONLY|SOURCE)_"
)
_FOR_TESTS = re.compile(r"(^|_)TEST(ING)?_")
_PHPUNIT = re.compile(r"""<(?:env|server)\s+name=["'](\w+)["']\s+value=["']([^"']*)["']""")


def database_of(
    target: Target, folders: list[str], variables: Mapping[str, str], read: Reader
) -> System | None:
    """`folders` are where `.env` files may lie, the nearest first."""
    if target.name:
        return _system(target.name, "the command")
    found: dict[str, tuple[str, str]] = {}
    for source, values in _layers(target, folders, variables, read):
        found = {name: (value, source) for name, value in values.items()} | found
    testing = target.sort == "test database"
    names = [name for name in target.variables if name in found] or [
        name
        for name in found
        if _ADDRESS.fullmatch(name) and not _ASIDE.search(name) and not target.variables
    ]
    own = [name for name in names if _FOR_TESTS.search(name)]
    if found.get("DB_CONNECTION", ("", ""))[0] == "sqlite":
        names = [name for name in names if name != "DB_HOST"]
    names = own if testing and own else [name for name in names if name not in own]
    values = {name: value for name, (value, _) in found.items()}
    systems = [
        _system(_expanded(found[name][0], values), f"{name} in {found[name][1]}")
        for name in names
        if found[name][0]
    ]
    return min(systems, key=lambda system: system.local, default=None)


def _layers(
    target: Target, folders: list[str], variables: Mapping[str, str], read: Reader
) -> Iterator[tuple[str, Mapping[str, str]]]:
    """The one that wins first."""
    from dotenv import dotenv_values

    yield "the variables", variables
    stage = next(
        (variables[name] for name in ("NODE_ENV", "APP_ENV", "RAILS_ENV") if variables.get(name)), ""
    )
    if target.file:
        names = [target.file]
    elif target.variables:
        names = []  # A database's own client loads no file.
    elif target.sort == "test database":
        names = ["phpunit.xml", "phpunit.xml.dist", ".env.test.local", ".env.test", ".env.testing", ".env"]
    else:
        stage = stage if stage.isalpha() else "development"
        names = [f".env.{stage}.local", ".env.local", f".env.{stage}", ".env", "prisma/.env"]
    for folder in folders:
        for name in names:
            if text := read(name if name.startswith("/") else f"{folder}/{name}"):
                if name.startswith("phpunit"):
                    yield name, dict(_PHPUNIT.findall(re.sub(r"(?s)<!--.*?-->", "", text)))
                else:
                    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
                    yield name, {key: value for key, value in values.items() if value is not None}


def _expanded(value: str, values: Mapping[str, str]) -> str:
    return re.sub(
        r"\$\{(\w+)(?::?-([^}]*))?\}", lambda each: values.get(each[1]) or each[2] or marks.UNKNOWN, value
    )


def _system(address: str, source: str) -> System:
    """Only the host and the database's name are kept, since the rest may be a password."""
    address = address.removeprefix("jdbc:").strip()
    if re.match(r"(sqlite\w*|file|h2|duckdb)[:+]|:memory:|[./]", address):
        return System("a file", True, source)
    if keyword := re.search(r"(?i)(?:^|[ ;])(?:host|server)=([^ ;,]+)|@tcp\(([^:)]+)", address):
        host, name = keyword[1] or keyword[2], ""
    else:
        # A password may hold characters that end an address, so all up to the last `@` goes first.
        parts = urlsplit(
            "//"
            + address.partition("://")[2 if "://" in address else 0].rpartition("@")[2].replace(",", "/", 1)
        )
        host, name = parts.hostname or "".join(parse_qs(parts.query).get("host", [])), parts.path.strip("/")
    if not re.fullmatch(r"[\w.:/-]*", host):
        raise NotKnown("the address is not known")
    name = name if re.fullmatch(r"[\w-]{1,64}", name) else ""
    return System(f"{host or 'localhost'}/{name}".rstrip("/"), is_local(host), source)
