"""Django, Flask and Phoenix, with the tools of Elixir and other small ecosystems."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Language, Run, RunCode, RunFile, RunTask, Target
from shall.programs.shapes import (
    Refine,
    Table,
    command,
    exposed,
    formatter,
    named_task,
    named_tasks,
    output_file,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation
from shall.programs.targets import TESTS, project_database


def console(language: Language, flags: str) -> Refine:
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


def database_shell(call: Invocation) -> Iterator[Effect]:
    texts = [word for word in call.operands if not word.startswith("-")] or [call.stdin or ""]
    yield from (RunCode("sql", text) if text else Deed.INTERACTIVE for text in texts)


def _mix_do(call: Invocation) -> Iterator[Effect]:
    for words in " ".join(call.operands).replace(" + ", ",").split(","):
        yield Run(("mix", *words.split()))


def _script(call: Invocation) -> Iterator[Effect]:
    yield from (RunCode("other", text) for text in call.values("-e --eval"))
    yield from (RunFile(path, "other", tuple(call.operands[1:])) for path in call.operands[:1])


# fmt: off
DATABASE = Target("database")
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
            "check": command(Deed.WORK, switches="--deploy"),
            """makemigrations showmigrations sqlmigrate sqlflush squashmigrations collectstatic
            startapp startproject makemessages compilemessages inspectdb show_urls""": Deed.WORK,
            "dumpdata": command(Deed.QUERY, options={"-o --output": output_file}),
            "migrate": command(refine=_django_migrate, dry_run="--plan --check"),
            "loaddata createsuperuser changepassword": Deed.CHANGE_DATA,
            "flush reset_db reset_schema": Deed.DESTROY_DATA,
            "shell shell_plus": command(values="-c --command", refine=console("python", "-c --command")),
            "dbshell": database_shell,
            "diffsettings print_settings": Deed.REVEAL_SECRET,
        },
        values="--settings --database -v --verbosity", flags_end_at=0, refine=named_task,
        targets=project_database(),
        examples={
            "manage.py migrate shop": [Deed.MIGRATE, DATABASE],
            "manage.py migrate shop zero": [Deed.DESTROY_DATA, DATABASE],
            "manage.py shell -c 'f()'": [RunCode("python", "f()"), DATABASE],
            "manage.py send_mail --all": [RunTask("other", "send_mail", ("--all",))],
        },
    ),
    tool("flask quart", {
        # Its debugger runs the code that it is sent.
        "run": command(
            Deed.SERVE, switches="--debug --debugger", values="-h --host",
            refine=lambda call: exposed("-h --host")(call) if call.has("--debug --debugger") else [],
        ),
        "db": _FLASK_MIGRATE,
        "shell": console("python", ""),
    }, values="-A --app -e --env-file", flags_end_at=0, refine=named_task,
        targets=project_database(file="-e --env-file")),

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
    screened("elixir escript groovy runghc", values="-e --eval", flags_end_at=0, refine=_script),
    screened("iex erl ghci", Deed.INTERACTIVE),
    screened("rebar3", refine=named_tasks({"publish": Deed.PUBLISH, "release": Deed.WORK})),
    tester("busted prove bats shellspec"),
    worker("luacheck selene perlcritic elixirc erlc"),
    screened("luarocks cpan cpanm", Deed.INSTALL_GLOBALLY),
)
