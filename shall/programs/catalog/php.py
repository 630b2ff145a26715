"""Composer, Laravel, Symfony and PHP's other tools."""

import re
from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter
from shall.programs.catalog.frameworks import console, database_shell
from shall.programs.shapes import (
    NOTHING,
    bare,
    command,
    formatter,
    group,
    linter,
    named_task,
    passes_on,
    runs,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, edit
from shall.programs.targets import TESTS, project_database


def _composer_setting(call: Invocation) -> Iterator[Effect]:
    asked = "" if call.operands[1:] else "".join(call.operands)
    if call.has("-l --list") or re.search("oauth|token|http-basic|bearer", asked):
        yield Deed.REVEAL_SECRET


# fmt: off
PROGRAMS = (
    tool("composer composer.phar", {
        "install i dump-autoload dumpautoload validate init normalize archive": Deed.WORK,
        "require req remove rm update u upgrade create-project reinstall bump": Deed.INSTALL,
        "show info outdated why why-not depends prohibits licenses search audit diagnose status": NOTHING,
        "run run-script": command(flags_end_at=0, refine=named_task),
        "exec": runs(in_project=True),
        "global": group({"show info outdated": NOTHING}, does=Deed.INSTALL_GLOBALLY),
        "self-update selfupdate": Deed.INSTALL_GLOBALLY,
        "config": command(Deed.WORK, when={"-g --global": Deed.CHANGE_MACHINE}, refine=_composer_setting),
    }, options={"-d --working-dir": Enter}, flags_end_at=0, refine=named_task),
    tool(
        "artisan",
        {
            "serve": Deed.SERVE,
            "test dusk": TESTS,
            "migrate": command(Deed.MIGRATE, dry_run="--pretend"),
            "migrate:fresh migrate:refresh migrate:reset db:wipe": Deed.DESTROY_DATA,
            "migrate:rollback db:seed queue:clear queue:flush model:prune": Deed.CHANGE_DATA,
            "key:generate": command(edit(".env"), when={"--show": NOTHING}),
            "down queue:retry queue:restart": Deed.CHANGE_SERVICE,
            "config:show env:decrypt": Deed.REVEAL_SECRET,
            "tinker": command(values="--execute", refine=console("php", "--execute")),
            "db": database_shell,
        },
        values="--env", flags_end_at=0, targets=project_database(stage="--env"),
        refine=lambda call: (
            [Deed.WORK] if "".join(call.operands[:1]).startswith("make:") else named_task(call)
        ),
    ),
    # Symfony's `bin/console`.
    tool("console", {
        "doctrine:database:drop doctrine:schema:drop d:d:d": Deed.DESTROY_DATA,
        "doctrine:fixtures:load d:f:l": command(Deed.DESTROY_DATA, when={"--append": Deed.CHANGE_DATA}),
        "doctrine:schema:update d:s:u": command(Deed.QUERY, when={"-f --force": Deed.CHANGE_DATA}),
        "doctrine:migrations:migrate d:m:m": bare(Deed.MIGRATE, Deed.CHANGE_DATA),
        "doctrine:query:sql dbal:run-sql": database_shell,
        "debug:dotenv secrets:reveal": Deed.REVEAL_SECRET,
        "debug:container": command(Deed.WORK, when={"--env-vars --env-var --parameters": Deed.REVEAL_SECRET}),
        "secrets:list": command(when={"-r --reveal": Deed.REVEAL_SECRET}),
    }, values="-e --env", flags_end_at=0, refine=named_task, targets=project_database(stage="-e --env")),
    tool("symfony", {
        "console php composer": passes_on(),
        "serve server:start": Deed.SERVE,
        "deploy push": Deed.DEPLOY,
    }),
    tester("phpunit pest paratest behat codecept infection simple-phpunit"),
    worker("phpstan psalm phpcs phpmd deptrac parallel-lint"),
    formatter("pint phpcbf", check="--test"),
    tool("php-cs-fixer rector", {"fix process": formatter(check="--dry-run"), "check": linter()}),
    tool("wp", {
        "db": {
            "query cli": database_shell,
            "export tables size check": Deed.QUERY,
            "reset drop clean import": Deed.DESTROY_DATA,
        },
        "site": {"list": Deed.QUERY, "empty delete": Deed.DESTROY_DATA},
        "plugin theme post user option core": {
            "list get status version": Deed.QUERY,
            "delete": Deed.DESTROY_DATA,
        },
        "search-replace": command(Deed.CHANGE_DATA, dry_run="--dry-run"),
    }, targets=project_database()),
    tool("drush", {
        "status st cr cache:rebuild": Deed.WORK,
        "sql-drop sql:drop site:install si": Deed.DESTROY_DATA,
    }, targets=project_database("--db-url")),
)
