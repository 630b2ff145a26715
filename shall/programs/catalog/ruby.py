"""Rails, Rake, Bundler and Ruby's other tools."""

import re
from collections.abc import Iterator
from dataclasses import replace

from shall.effects import Deed, Effect, Enter, RunCode, RunFile
from shall.programs.catalog.frameworks import DATABASE, console, database_shell
from shall.programs.shapes import (
    NOTHING,
    command,
    group,
    linter,
    named_tasks,
    runs,
    scaffold,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, edit
from shall.programs.targets import TEST_DATABASE, TESTS, project_database

_PER_DATABASE = re.compile(r"db:(drop|reset|purge|setup|schema:load|migrate:reset|rollback)(?=:)")


def _rails_runner(call: Invocation) -> Iterator[Effect]:
    code, *arguments = call.operands or ["-"]
    if code.endswith(".rb"):
        yield RunFile(code, "ruby", tuple(arguments))
    else:
        yield RunCode("ruby", (call.stdin or "") if code == "-" else code)


def _bundler_setting(call: Invocation) -> Iterator[Effect]:
    """A source's login is kept under the source's own name."""
    if any(re.search(r"\.(com|org|io|net|dev)\b", name) for name in call.operands):
        yield Deed.REVEAL_SECRET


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
_RAKE_TASKS = named_tasks({
    """db:drop db:reset db:purge db:truncate_all db:migrate:reset db:schema:load db:structure:load
    db:seed:replant db:setup""": Deed.DESTROY_DATA,
    "db:rollback db:migrate:down db:migrate:redo db:seed db:fixtures:load": Deed.CHANGE_DATA,
    "db:migrate db:migrate:up db:create db:prepare": Deed.MIGRATE,
    "release": Deed.PUBLISH,
    "install": Deed.INSTALL_GLOBALLY,
    "credentials:show credentials:fetch secrets:show": Deed.REVEAL_SECRET,
})

PROGRAMS = (
    tool(
        "rails",
        {
            "server s": Deed.SERVE,
            "test t": TESTS,
            "new": command(Deed.WORK, refine=scaffold()),
            "generate g routes": Deed.WORK,
            "destroy d": (Deed.WORK, edit(".")),
            "runner r": _rails_runner,
            "console c": console("ruby", ""),
            "dbconsole db": database_shell,
        },
        values="-e --environment", refine=_ruby_task, targets=project_database(stage="-e --environment"),
        examples={
            "rails db:drop db:migrate": [Deed.DESTROY_DATA, Deed.MIGRATE, DATABASE],
            "rails db:reset RAILS_ENV=test": TESTS,
        },
    ),
    screened(
        "rake", values="-f --rakefile", options={"-C --directory": Enter}, dry_run="-n --dry-run -T --tasks",
        refine=_ruby_task, targets=project_database(),
    ),
    tool("bundle bundler", {
        "exec e": runs(in_project=True),
        "install check lock binstubs package cache init gem audit": Deed.WORK,
        "clean": command(Deed.WORK, when={"--force": Deed.INSTALL_GLOBALLY}),
        "add remove update": Deed.INSTALL,
        "list show info outdated platform env doctor": NOTHING,
        "config": group(
            {"list": NOTHING, "get": _bundler_setting}, does=Deed.CHANGE_MACHINE, when={"--local": Deed.WORK},
        ),
    }),
    tool("gem", {
        "list search info query contents which env environment specification dependency outdated": NOTHING,
        "build unpack fetch": Deed.WORK,
        "sources": command(
            when={"-a --add -r --remove -c --clear-all --append --prepend": Deed.CHANGE_MACHINE}
        ),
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
    screened("puma rackup unicorn sidekiq", Deed.SERVE),
    screened("irb pry", refine=console("ruby", "")),
)
