"""Clients and servers of SQL databases."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Read, RunCode, RunFile, Target, Write
from shall.programs.shapes import (
    NOTHING,
    Refine,
    command,
    output_file,
    screened,
    tool,
)
from shall.programs.spec import Invocation, Program, add_to, run_shell
from shall.programs.targets import server


def _sql(text: str) -> RunCode:
    return RunCode("sql", text)


def _sql_file(path: str) -> RunFile:
    return RunFile(path, "sql")


def _session(given_by: str) -> Refine:
    """Statements come from standard input unless one of these flags says what to do."""

    def statements(call: Invocation) -> Iterator[Effect]:
        if not call.has(given_by):
            yield Deed.INTERACTIVE if call.stdin is None else _sql(call.stdin)

    return statements


def _embedded(call: Invocation) -> Iterator[Effect]:
    """`sqlite3 FILE STATEMENT...`"""
    yield from map(Read, call.operands[:1])
    yield from map(_sql, call.operands[1:])
    if not call.operands[1:]:
        yield from _session("-c -s -f -version")(call)


def _admin(call: Invocation) -> Iterator[Effect]:
    for word in call.operands:
        if word == "drop":
            yield Deed.DESTROY_DATA
        else:
            reads = word in ("ping", "status", "version", "processlist", "variables", "extended-status")
            yield Deed.QUERY if reads else Deed.CHANGE_DATA


# fmt: off
_POSTGRES = "-h --host -p --port -U --username -d --dbname"
_POSTGRES_SERVER = server("-h --host", "-d --dbname", "PGHOST", "PGHOSTADDR")
_MYSQL = "-h --host -P --port -u --user -D --database -S --socket"
_MYSQL_SERVER = server("-h --host", "-D --database", "MYSQL_HOST")


PROGRAMS = (
    Program(
        "psql pgcli",
        switches="""-t --tuples-only -A --no-align -q --quiet -x --expanded -X --no-psqlrc -w --no-password -W
            -a -b -e -E -n -H --html --csv -1 --single-transaction -z -0 -V --password --echo-all
            --echo-errors --echo-queries --no-readline""",
        values=f"{_POSTGRES} -v --set --variable -F --field-separator -R -P --pset",
        options={"-c --command": _sql, "-f --file": _sql_file, "-o --output -L --log-file": Write},
        when={"-l --list": Deed.QUERY}, refine=_session("-c --command -f --file -l --list -V"),
        targets=_POSTGRES_SERVER,
        examples={
            "psql -h db -Atc 'select 1' shop":
                [_sql("select 1"), Target("database", "db/shop", variables=("PGHOST", "PGHOSTADDR"))],
        },
    ),
    screened(
        "mysql mariadb mycli", switches="-N -B -s -t -v -r -E -A -V", values=_MYSQL, glued="-p",
        targets=_MYSQL_SERVER,
        options={"-e --execute --init-command": _sql, "--tee": Write, "--pager": run_shell},
        refine=_session("-e --execute -V"),
        examples={
            "mysql -uroot -psecret -e 'show tables'":
                [_sql("show tables"), Target("database", variables=("MYSQL_HOST",))],
        },
    ),
    Program(
        "sqlite3 sqlite duckdb litecli", single_dash=True,
        switches="""-header -noheader -column -csv -json -line -list -table -box -markdown -readonly -batch
            -bail -echo -tabs -quote -html -version -safe""",
        values="-separator -nullvalue -newline", options={"-cmd -c -s": _sql, "-init -f": _sql_file},
        refine=_embedded, examples={"sqlite3 --json a.db .tables": [Read("a.db"), _sql(".tables")]},
    ),
    screened(
        "clickhouse-client sqlcmd cqlsh usql trino snowsql", single_dash=True,
        values="-h --host -S --server -d --database",
        targets=server("-h --host -S --server", "-d --database"),
        options={"-q --query -Q -e --execute -c --command": _sql, "-i -f --file --queries-file": _sql_file},
        refine=_session("-q --query -Q -e --execute -c --command -i -f --file --queries-file"),
    ),
    tool("clickhouse cockroach", {
        "client local sql": command(
            options={"-q --query -e --execute": _sql, "-f --file": _sql_file},
            refine=_session("-q --query -e --execute -f --file"),
            values="-h --host --url -d --database",
            targets=server("-h --host", "--url -d --database", "COCKROACH_URL", "COCKROACH_HOST"),
        ),
    }),
    screened(
        "pg_dump pg_dumpall", Deed.QUERY, values=_POSTGRES, options={"-f --file": output_file},
        targets=_POSTGRES_SERVER,
    ),
    screened(
        "mysqldump mariadb-dump", Deed.QUERY, values=_MYSQL, glued="-p", options={"-r --result-file": Write},
        targets=_MYSQL_SERVER,
    ),
    screened("pg_isready mysqlshow mongostat mongotop", Deed.QUERY),
    screened(
        "pg_restore", Deed.CHANGE_DATA, values=f"{_POSTGRES} -F -j -n -t", targets=_POSTGRES_SERVER,
        options={"-f --file": output_file}, when={"-c --clean": Deed.DESTROY_DATA, "-l --list": NOTHING},
    ),
    screened("createdb", Deed.MIGRATE, values=_POSTGRES, targets=_POSTGRES_SERVER),
    screened(
        "createuser vacuumdb reindexdb pgbench", Deed.CHANGE_DATA, values=_POSTGRES, targets=_POSTGRES_SERVER,
    ),
    screened("mysqlimport", Deed.CHANGE_DATA, values=_MYSQL, glued="-p", targets=_MYSQL_SERVER),
    screened("pgloader", Deed.CHANGE_DATA),
    screened("dropdb dropuser", Deed.DESTROY_DATA, values=_POSTGRES, targets=_POSTGRES_SERVER),
    screened("pg_dropcluster pg_resetwal", Deed.DESTROY_DATA),
    screened(
        "mysqladmin mariadb-admin", values=_MYSQL, glued="-p", refine=_admin,
        targets=server("-h --host", "", "MYSQL_HOST"),
    ),
    screened("initdb", operands=add_to, values="-U -E -A", options={"-D --pgdata": add_to}),
    tool("pg_ctl", {
        "status": NOTHING,
        "start stop restart reload": Deed.CHANGE_MACHINE,
    }, values="-D -l -o -m"),
    screened("postgres mysqld mariadbd etcd minio", Deed.LISTEN),
    screened("pg_controldata pg_lsclusters pg_waldump pg_amcheck mysqlbinlog", Deed.QUERY),
    screened("mysqlcheck redis-benchmark pg_basebackup pg_upgrade", Deed.CHANGE_DATA),
)
