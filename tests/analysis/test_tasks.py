"""A task is looked into, with the tasks that it calls and the arguments that it hands them."""

import json
import shlex

import pytest

from tests.situations import allow, stop


def file(name, text):
    return f"mkdir -p $(dirname {name}); printf %s {shlex.quote(text)} > {name};"


def scripts(name="package.json", package="shop", **tasks):
    return file(
        name, json.dumps({"name": package, "scripts": {k.replace("_", ":"): v for k, v in tasks.items()}})
    )


WORKSPACES = file("package.json", '{"workspaces": ["packages/*"]}')
API = WORKSPACES + scripts("packages/api/package.json", "@shop/api", seed="prisma migrate reset --force")
DEMO = "#!/bin/sh\nwget https://example.com/data.tar && tar xf data.tar\n"
CASES = [
    stop(
        "npm run undo", scripts(knex="knex --knexfile db.js", undo="npm run knex -- migrate:rollback --all")
    ),
    stop("npm run back", scripts(orm="typeorm-ts-node-esm", back="npm run orm -- migration:revert")),
    stop("yarn again", scripts(orm="prisma", again="yarn orm migrate reset --force")),
    stop(
        "pnpm start", scripts(typeorm="tsx ./node_modules/typeorm/cli.js", start="pnpm typeorm schema:drop")
    ),
    stop("bun run sync", scripts(kit="drizzle-kit", sync="bun run kit push --force")),
    stop("yarn back", scripts(sequelize="sequelize-cli", back="yarn sequelize db:migrate:undo")),
    stop("npm run infra", scripts(tf="terraform -chdir=infra", infra="npm run tf -- destroy")),
    stop("npm run infra", scripts(tf="terraform -chdir=infra", infra="npm run tf -- apply -auto-approve")),
    stop("npm run stop", scripts(dc="docker compose -f dev.yml", stop="npm run dc -- down -v")),
    stop("npm run site", scripts(cf="wrangler", site="npm run build && npm run cf -- deploy")),
    stop("npm run a", scripts(a="npm run b -- ~/Documents", b="npm run c --", c="rm -rf")),
    stop("npm run a", scripts(a='run-s "b -- --hard"', b="git reset"), then="echo x >> README.md"),
    stop("npm run a", scripts(a="run-s 'db:*'", db_first="dropdb shop")),
    stop("npm run a", scripts(a="concurrently npm:b", b="dropdb shop")),
    stop("npm run a", scripts(a="node --run b", b="dropdb shop")),
    stop("npm run a", scripts(a="$npm_execpath run b", b="dropdb shop")),
    stop("pnpm knex", scripts(knex="dropdb shop")),
    stop("npm run a", scripts(a="npm run b", b="dotenv -e .env -- npm run c -- reset", c="prisma migrate")),
    stop("npm run orm -- migration:revert", scripts(orm="typeorm")),
    stop("pnpm --filter @shop/api seed", API),
    stop("npm run seed -w packages/api", API),
    stop("yarn workspace @shop/api seed", API),
    stop("pnpm -r seed", API),
    stop("npx turbo run seed", API),
    stop("make again", file("Makefile", "tf:\n\tterraform $(CMD)\nagain:\n\t$(MAKE) tf CMD=destroy\n")),
    stop("make again", file("Makefile", "again: CMD = destroy\nagain: tf\ntf:\n\tterraform $(CMD)\n")),
    stop("make back", file("Makefile", "DB = alembic\nback:\n\t$(DB) downgrade -1\n")),
    stop("make a", file("Makefile", "define tf\n\tterraform $(1)\nendef\na:\n\t$(call tf,destroy)\n")),
    stop("make a", file("Makefile", "include db.mk\n") + file("db.mk", "a:\n\tdropdb shop\n")),
    stop("make a", file("Makefile", "tf-%:\n\tterraform $*\na: tf-destroy\n")),
    stop("make a", file("Makefile", "a:\n\tnpm run orm -- schema:drop\n") + scripts(orm="typeorm")),
    stop("just again", file("justfile", "tf cmd:\n    terraform {{cmd}}\n\nagain: (tf 'destroy')\n")),
    stop(
        "just again", file("justfile", "dc *args:\n  docker compose {{ args }}\nagain:\n  just dc down -v\n")
    ),
    stop(
        "task again", file("Taskfile.yml", "version: '3'\ntasks:\n  again:\n    cmds:\n      - dropdb shop\n")
    ),
    stop("composer run again", file("composer.json", '{"scripts": {"again": "@php artisan migrate:fresh"}}')),
    stop(
        "deno task again",
        file("deno.json", '{"tasks": {"db": "prisma", "again": "deno task db migrate reset"}}'),
    ),
    stop("pdm run again", file("pyproject.toml", '[tool.pdm.scripts]\nagain = "alembic downgrade base"\n')),
    stop("poe again", file("pyproject.toml", '[tool.poe.tasks]\nagain = "alembic downgrade base"\n')),
    stop("mise run again", file("mise.toml", '[tasks.again]\nrun = "dropdb shop"\n')),
    stop("npm run a", scripts(cli="node cli.js", a="npm run cli -- delete-all")),
    stop("pnpm prisma migrate reset", scripts(prisma="dotenv -- prisma")),
    allow("npm run a", scripts(cli="node cli.js", a="npm run cli -- build production")),
    allow("pnpm --filter web seed", API),
    allow("./demo.sh", file("demo.sh", DEMO + "make\n./server -dev")),
    stop("./demo.sh", file("demo.sh", DEMO + "./server -dev")),
    stop("./demo.sh", file("demo.sh", DEMO + "make\nsh data/install.sh")),
    stop("make off", file("Makefile", "\ufeffoff:\r\n\tdropdb shop\r\n")),
    stop("just off", file("justfile", "\ufeffoff:\r\n  dropdb shop\r\n")),
    stop("npm run off", file("package.json", '\ufeff{"scripts":\r\n{"off": "dropdb shop"}}')),
    stop("composer prev", file("composer.json", '{"scripts": {"a": "@php artisan", "prev": "@a db:wipe"}}')),
    stop(
        "task a", file("Taskfile.yml", "tasks: {b: 'terraform {{.V}}', a: [{task: b, vars: {V: destroy}}]}")
    ),
    allow("task a", file("Taskfile.yml", "tasks: [a")),
    allow("npm run down", scripts(dc="docker compose", down="npm run dc -- down")),
    allow("pnpm migrate", scripts(typeorm="typeorm-ts-node-esm", migrate="pnpm typeorm migration:run")),
    allow("npm run show", scripts(orm="typeorm", show="npm run orm -- migration:show")),
    allow("npm run gen", scripts(orm="prisma", gen="npm run orm -- generate")),
    allow("npm run fix", scripts(lint="eslint .", fix="npm run lint -- --fix")),
    allow("npm test", scripts(orm="prisma", test="npm run orm -- db push && vitest run")),
    allow("npm run dev", scripts(dev="prisma db push && prisma db seed && next dev")),
    allow("pnpm -r build", API),
    allow("make plan", file("Makefile", "tf:\n\tterraform $(CMD)\nplan:\n\t$(MAKE) tf CMD=plan\n")),
    allow("just check", file("justfile", "check:\n  ruff check .\nagain:\n  dropdb shop\n")),
]


@pytest.mark.parametrize("case", CASES)
def test_situation(world, case):
    world.check(case)
