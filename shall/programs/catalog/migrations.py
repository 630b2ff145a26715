"""Schema migration tools. Going forwards is routine; going back, resetting or forcing can lose data."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Run, RunCode, RunFile, Target
from shall.effects.intent import suggests_production
from shall.programs.shapes import NOTHING, Table, bare, command, group, private_server, tool
from shall.programs.spec import Invocation
from shall.programs.targets import project_database


def _downgrade(call: Invocation) -> Iterator[Effect]:
    yield Deed.CHANGE_DATA if call.has("-1") else Deed.DESTROY_DATA


def _down(call: Invocation) -> Iterator[Effect]:
    """Without a count, golang-migrate takes back every migration."""
    yield Deed.CHANGE_DATA if list(call.operands) == ["1"] else Deed.DESTROY_DATA


def _after_database(call: Invocation) -> Iterator[Effect]:
    yield Run(("goose", *(f"-dbstring={address}" for address in call.operands[:1]), *call.operands[1:]))
    if any(map(suggests_production, call.operands[:1])) and "status" not in call.operands:
        yield Deed.CHANGE_DATA


def _shadow_database(url: str) -> Effect:
    """Prisma empties this database before it compares schemas in it."""
    return Deed.CHANGE_DATA if "shadow" in url else Deed.DESTROY_DATA


def _execute(call: Invocation) -> Iterator[Effect]:
    yield RunFile(call.value("--file", "-"), "sql")


# fmt: off
_STEP_BACK = command(Deed.CHANGE_DATA, when={"--all": Deed.DESTROY_DATA})
_STEPS: Table = {
    "status info list show validate check verify version history current heads pending diff lint": Deed.QUERY,
    "new create add generate make init hash": Deed.WORK,
    "up run apply migrate update upgrade latest deploy up-by-one up-to": Deed.MIGRATE,
    "down": _STEP_BACK,
    "revert rollback undo redo force repair baseline stamp set": _STEP_BACK,
    "reset drop clean fresh refresh down-to dropAll drop-all": Deed.DESTROY_DATA,
}

PROGRAMS = (
    tool("prisma", {
        "generate format validate init debug": Deed.WORK,
        "studio dev": private_server("", "-n --hostname"),
        "migrate": {
            "status diff": Deed.QUERY,
            "dev deploy": Deed.MIGRATE,
            "resolve": Deed.CHANGE_DATA,
            "reset": Deed.DESTROY_DATA,
        },
        "db": {
            "pull": Deed.WORK,
            # Without these flags it stops rather than lose data.
            "push": command(Deed.MIGRATE, when={"--force-reset --accept-data-loss": Deed.DESTROY_DATA}),
            "seed": Deed.CHANGE_DATA,
            "execute": command(values="--file", refine=_execute),
        },
    }, values="--schema --config --url", options={"--shadow-database-url": _shadow_database},
        targets=project_database("--url")),
    tool("drizzle-kit", {
        "generate check up pull introspect export": Deed.WORK,
        "studio": private_server("", "--host"),
        "migrate": Deed.MIGRATE,
        "push push:pg push:mysql push:sqlite": command(Deed.CHANGE_DATA, when={"--force": Deed.DESTROY_DATA}),
        "drop": Deed.CHANGE_DATA,
    }, values="--config --url --host", targets=project_database("--url --host")),
    tool("knex sequelize typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm", {
        "init migrate:make seed:make migration:generate migration:create model:generate seed:generate":
            Deed.WORK,
        """migrate:status migrate:list migrate:currentVersion db:migrate:status migration:show migration:list
        migration:pending schema:log""": Deed.QUERY,
        "migrate:latest migrate:up db:migrate db:create migration:run migration:up": Deed.MIGRATE,
        "migrate:rollback migrate:down db:migrate:undo migration:revert migration:down": _STEP_BACK,
        "seed:run db:seed db:seed:all seeder:run schema:sync schema:update": Deed.CHANGE_DATA,
        "db:drop db:migrate:undo:all db:seed:undo:all schema:drop schema:fresh migration:fresh":
            Deed.DESTROY_DATA,
        "query": command(operands=(lambda text: RunCode("sql", text),)),
    }, values="--env --knexfile --config -d --dataSource --url --connection",
        targets=project_database("--url --connection", stage="--env")),
    tool(
        "alembic aerich",
        {
            "revision merge init migrate": Deed.WORK,
            "current history heads branches show check": Deed.QUERY,
            "upgrade": command(Deed.MIGRATE, dry_run="--sql"),
            "downgrade": command(refine=_downgrade, dry_run="--sql"),
            "stamp": Deed.CHANGE_DATA,
        },
        values="-c --config -n --name -x", targets=project_database(),
        examples={
            "alembic downgrade -1": [Deed.CHANGE_DATA, Target("database")],
            "alembic downgrade base": [Deed.DESTROY_DATA, Target("database")],
        },
    ),
    tool(
        "flyway liquibase dbmate sqitch phinx node-pg-migrate db-migrate sql-migrate yoyo tern", _STEPS,
        single_dash=True,
        values="-e --env --environment -u --url -url --database -d --migrations-dir --env-file",
        dry_run="--dry-run", targets=project_database("-u --url -url --database", file="--env-file"),
    ),
    # `goose postgres DSN up` names its driver and database before the verb.
    tool("goose", {
        **_STEPS,
        "postgres mysql sqlite3 mssql clickhouse turso": _after_database,
    }, single_dash=True, values="-dir -table -env -dbstring",
        targets=project_database("-dbstring", file="-env")),
    tool(
        "migrate", {**_STEPS, "down": _down}, single_dash=True, values="-path -database -source",
        targets=project_database("-database"),
    ),
    tool("sqlx diesel sea-orm-cli atlas hasura", {
        "prepare print-schema generate": Deed.WORK,
        "setup": Deed.MIGRATE,
        "migrate migration": _STEPS,
        "database db": {"create setup": Deed.MIGRATE, "drop reset": Deed.DESTROY_DATA},
        "schema": {"inspect diff fmt": Deed.QUERY, "apply": Deed.CHANGE_DATA, "clean": Deed.DESTROY_DATA},
    }, values="-D --database-url -u --url --endpoint --env", dry_run="--dry-run",
        targets=project_database("-D --database-url -u --url --endpoint")),
    tool("kysely graphile-migrate", {
        "migrate:make init": Deed.WORK,
        "migrate:list status": Deed.QUERY,
        "migrate:latest migrate:up": Deed.MIGRATE,
        "migrate": group({"latest up": Deed.MIGRATE}, refine=bare(Deed.MIGRATE, Deed.CHANGE_DATA)),
        "migrate:down migrate:rollback seed:run": _STEP_BACK,
        "reset": Deed.DESTROY_DATA,
    }, targets=project_database()),
    tool("sqlc", {"generate compile vet diff init": Deed.WORK, "verify": NOTHING}),
)
