"""Django, Rails, Laravel, Phoenix and their kin, with the package managers of Ruby, PHP and Elixir."""

import re
from collections.abc import Iterator
from dataclasses import replace

from shall.effects import Deed, Effect, Enter, Language, Run, RunCode, RunFile, RunTask, Target
from shall.programs.shapes import (
    NOTHING,
    Refine,
    Table,
    bare,
    command,
    formatter,
    group,
    linter,
    named_task,
    named_tasks,
    output,
    passes_on,
    plain,
    runs,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, add_to, edit
from shall.programs.targets import TEST_DATABASE, TESTS, project_database

_PER_DATABASE = re.compile(r"db:(drop|reset|purge|setup|schema:load|migrate:reset|rollback)(?=:)")


def _console(language: Language, flags: str) -> Refine:
    """A prompt with the application loaded, which may be given its code instead."""

    def code(call: Invocation) -> Iterator[Effect]:
        text = call.value(flags) or call.stdin
        yield RunCode(language, text) if text else Deed.INTERACTIVE

    return code


def _django_migrate(call: Invocation) -> Iterator[Effect]:
    """A named migration may lie behind the current one, and `zero` lies behind them all."""
    if "zero" in call.operands[1:]:
        yield Deed.DESTROY_DATA
    else:
        yield Deed.CHANGE_DATA if call.operands[1:] or call.has("--fake") else Deed.MIGRATE


def _database_shell(call: Invocation) -> Iterator[Effect]:
    texts = [word for word in call.operands if not word.startswith("-")] or [call.stdin or ""]
    yield from (RunCode("sql", text) if text else Deed.INTERACTIVE for text in texts)


def _rails_runner(call: Invocation) -> Iterator[Effect]:
    code, *arguments = call.operands or ["-"]
    if code.endswith(".rb"):
        yield RunFile(code, "ruby", tuple(arguments))
    else:
        yield RunCode("ruby", (call.stdin or "") if code == "-" else code)


def _mix_do(call: Invocation) -> Iterator[Effect]:
    for words in " ".join(call.operands).replace(" + ", ",").split(","):
        yield Run(("mix", *words.split()))


def _script(call: Invocation) -> Iterator[Effect]:
    yield from (RunCode("other", text) for text in call.values("-e --eval"))
    yield from (RunFile(path, "other", tuple(call.operands[1:])) for path in call.operands[:1])


def _ruby_task(call: Invocation) -> Iterator[Effect]:
    """Rails rebuilds its test database on every run, so nothing in that one can be lost."""
    in_test = "RAILS_ENV=test" in call.operands
    if "db:migrate" in call.operands and any(word.startswith("VERSION=") for word in call.operands):
        yield Deed.DESTROY_DATA if "VERSION=0" in call.operands else Deed.CHANGE_DATA
    # With several databases, each task comes in a form that names one: `db:drop:primary`.
    names = [found[0] if (found := _PER_DATABASE.match(word)) else word for word in call.operands]
    for effect in _RAKE_TASKS(replace(call, operands=names)):
        yield from TESTS if in_test and effect in (Deed.DESTROY_DATA, Deed.CHANGE_DATA) else [effect]
    if all("=" in word for word in call.operands) and call.path == ("rake",):
        yield TEST_DATABASE  # By custom, the default task runs the tests.


# fmt: off
_DATABASE = Target("database")
_RAKE_TASKS = named_tasks({
    """db:drop db:reset db:purge db:truncate_all db:migrate:reset db:schema:load db:structure:load
    db:seed:replant db:setup""": Deed.DESTROY_DATA,
    "db:rollback db:migrate:down db:migrate:redo db:seed db:fixtures:load": Deed.CHANGE_DATA,
    "db:migrate db:migrate:up db:create db:prepare": Deed.MIGRATE,
    "release": Deed.PUBLISH,
    "install": Deed.INSTALL_GLOBALLY,
    "credentials:show secrets:show": Deed.REVEAL_SECRET,
})
_FLASK_MIGRATE: Table = {
    "init migrate revision merge history heads current show check": Deed.WORK,
    "upgrade": Deed.MIGRATE,
    "stamp": Deed.CHANGE_DATA,
    "downgrade": Deed.DESTROY_DATA,
}

PROGRAMS = (
    tool(
        "manage.py django-admin django",
        {
            "runserver runserver_plus": Deed.SERVE,
            "test": TESTS,
            """check makemigrations showmigrations sqlmigrate sqlflush squashmigrations collectstatic
            startapp startproject makemessages compilemessages inspectdb show_urls""": Deed.WORK,
            "dumpdata": command(Deed.QUERY, options={"-o --output": output}),
            "migrate": command(refine=_django_migrate, dry_run="--plan --check"),
            "loaddata createsuperuser changepassword": Deed.CHANGE_DATA,
            "flush reset_db reset_schema": Deed.DESTROY_DATA,
            "shell shell_plus": command(values="-c --command", refine=_console("python", "-c --command")),
            "dbshell": _database_shell,
            "diffsettings": Deed.REVEAL_SECRET,
        },
        values="--settings --database -v --verbosity", flags_end_at=0, refine=named_task,
        targets=project_database(),
        examples={
            "manage.py migrate shop": [Deed.MIGRATE, _DATABASE],
            "manage.py migrate shop zero": [Deed.DESTROY_DATA, _DATABASE],
            "manage.py shell -c 'f()'": [RunCode("python", "f()"), _DATABASE],
            "manage.py send_mail --all": [RunTask("other", "send_mail", ("--all",))],
        },
    ),
    tool("flask quart", {
        "run": Deed.SERVE,
        "db": _FLASK_MIGRATE,
        "shell": _console("python", ""),
    }, values="-A --app -e --env-file", flags_end_at=0, refine=named_task,
        targets=project_database(file="-e --env-file")),

    tool(
        "rails",
        {
            "server s": Deed.SERVE,
            "test t": TESTS,
            "new": command(Deed.WORK, operands=(add_to,)),
            "generate g routes": Deed.WORK,
            "destroy d": (Deed.WORK, edit(".")),
            "runner r": _rails_runner,
            "console c": _console("ruby", ""),
            "dbconsole db": _database_shell,
        },
        values="-e --environment", refine=_ruby_task, targets=project_database(stage="-e --environment"),
        examples={
            "rails db:drop db:migrate": [Deed.DESTROY_DATA, Deed.MIGRATE, _DATABASE],
            "rails db:reset RAILS_ENV=test": TESTS,
        },
    ),
    plain(
        "rake", values="-f --rakefile", options={"-C --directory": Enter}, dry_run="-n --dry-run -T --tasks",
        refine=_ruby_task, targets=project_database(),
    ),
    tool("bundle bundler", {
        "exec e": runs(in_project=True),
        "install check lock binstubs package cache init gem audit": Deed.WORK,
        "clean": command(Deed.WORK, when={"--force": Deed.INSTALL_GLOBALLY}),
        "add remove update": Deed.INSTALL,
        "list show info outdated platform env doctor": NOTHING,
        "config": group({"list get": NOTHING}, does=Deed.CHANGE_MACHINE, when={"--local": Deed.WORK}),
    }),
    tool("gem", {
        "list search info query contents which env environment specification dependency outdated": NOTHING,
        "build unpack fetch": Deed.WORK,
        "install i uninstall update cleanup pristine": Deed.INSTALL_GLOBALLY,
        "push yank": Deed.PUBLISH,
        "owner": Deed.CHANGE_ACCESS,
    }),
    tester("rspec cucumber parallel_rspec parallel_test minitest"),
    worker("brakeman reek srb tapioca steep yard rdoc bundle-audit bundler-audit annotate packwerk"),
    linter(
        "rubocop standardrb erb_lint erblint haml-lint", values="-c --only --except -f",
        fix="-a -A -x --autocorrect --autocorrect-all --auto-correct --fix",
    ),
    plain("puma rackup unicorn sidekiq", Deed.SERVE),
    plain("irb pry", refine=_console("ruby", "")),

    tool("composer composer.phar", {
        "install i dump-autoload dumpautoload validate init normalize": Deed.WORK,
        "require req remove rm update u upgrade create-project reinstall bump": Deed.INSTALL,
        "show info outdated why why-not depends prohibits licenses search audit diagnose status": NOTHING,
        "run run-script": command(flags_end_at=0, refine=named_task),
        "exec": runs(in_project=True),
        "global self-update selfupdate": Deed.INSTALL_GLOBALLY,
        "config": command(Deed.WORK, when={"-g --global": Deed.CHANGE_MACHINE}),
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
            "down": Deed.CHANGE_SERVICE,
            "tinker": command(values="--execute", refine=_console("php", "--execute")),
            "db": _database_shell,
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
        "doctrine:query:sql dbal:run-sql": _database_shell,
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
            "query cli": _database_shell,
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

    tool("mix", {
        "test": TESTS,
        "compile credo dialyzer docs release deps.compile deps.clean phx.routes": Deed.WORK,
        "format": formatter(check="--check-formatted --dry-run"),
        "deps.get deps.update deps.unlock": Deed.INSTALL,
        "phx.server": Deed.SERVE,
        "ecto.migrate ecto.create ecto.setup": Deed.MIGRATE,
        "ecto.rollback": command(Deed.CHANGE_DATA, when={"--all": Deed.DESTROY_DATA}),
        "ecto.drop ecto.reset ash.reset": Deed.DESTROY_DATA,
        "hex.publish hex.retire": command(Deed.PUBLISH, dry_run="--dry-run"),
        "archive.install escript.install local.hex local.rebar": Deed.INSTALL_GLOBALLY,
        "run": command(values="-e --eval", flags_end_at=0, refine=_script),
        "do": command(flags_end_at=-1, refine=_mix_do),
    }, flags_end_at=0, refine=named_task, targets=project_database()),
    plain("elixir escript groovy runghc", values="-e --eval", flags_end_at=0, refine=_script),
    plain("iex erl ghci", Deed.INTERACTIVE),
    plain("rebar3", refine=named_tasks({"publish": Deed.PUBLISH, "release": Deed.WORK})),
    tester("busted prove bats shellspec"),
    worker("luacheck selene perlcritic elixirc erlc"),
    plain("luarocks cpan cpanm", Deed.INSTALL_GLOBALLY),
)
