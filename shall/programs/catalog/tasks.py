"""Task runners, build systems for many languages, and managers of git hooks."""

import re
from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Prints, RunTask, Unknown, marks
from shall.programs import screening
from shall.programs.shapes import (
    NOTHING,
    bare,
    command,
    named_task,
    named_tasks,
    runs,
    screened,
    tool,
)
from shall.programs.spec import Invocation, Program
from shall.programs.targets import TEST_DATABASE, TESTS

_COUNT = re.compile(rf"[\d{marks.TOKEN}]+")
_LISTS = "-l --list --list-all -a --summary --show --dump --evaluate --variables"


def _make(call: Invocation) -> Iterator[Effect]:
    settings = tuple(word for word in call.operands if "=" in word)
    targets = [word for word in call.operands if "=" not in word and not _COUNT.fullmatch(word)]
    file = call.value("-f --file --makefile")
    if file in ("-", "/dev/stdin"):
        yield Unknown("a makefile on standard input")
    if call.has("-p --print-data-base"):
        yield Prints(marks.ENVIRONMENT)
    if any("install" in target for target in targets):
        yield from (effect for word in settings for effect in screening.of_setting(word))
    yield from (RunTask("make", target, settings, file) for target in targets or [""])


def _recipes(call: Invocation) -> Iterator[Effect]:
    """A word after a recipe is its argument or the next recipe, and only the justfile knows which."""
    if call.has("--evaluate") and not call.operands:
        yield Unknown("all the variables, which may hold secrets")
    elif not call.has(_LISTS):
        yield from named_task(call)
        if "test" not in call.operands[:1]:
            yield from (RunTask("other", word) for word in call.operands[1:] if word.isalpha())


def _nx(call: Invocation) -> Iterator[Effect]:
    targets = [name for names in call.values("-t --target --targets") for name in names.split(",")]
    if call.path[-1] == "run":
        targets += [word.partition(":")[2] for word in call.operands[:1]]
    else:
        targets += call.operands if targets else call.operands[:1]
    yield from (RunTask("other", name) for name in targets or [""])


def _bazel_run(call: Invocation) -> Iterator[Effect]:
    label, *arguments = call.operands or [""]
    yield RunTask("other", label.replace(":", "/").rpartition("/")[2], tuple(arguments))


# fmt: off
PROGRAMS = (
    Program(
        "make gmake bmake",
        # The value of -j is optional, so a number among the targets is taken for it.
        switches="""-j --jobs -l -k --keep-going -s --silent --quiet -B --always-make -i --ignore-errors -w -e
            -r -R -d --debug --trace --print-directory --no-print-directory -p --print-data-base -O
            --output-sync -S --warn-undefined-variables --no-builtin-rules --no-builtin-variables -v""",
        glued="-j -l -O", values="-f --file --makefile -I --include-dir -o -W",
        options={"-C --directory": Enter}, dry_run="-n --dry-run --just-print --recon -q --question",
        refine=_make,
        examples={
            "make -j 4 -C lib all V=1": [Enter("lib"), RunTask("make", "all", ("V=1",))],
            "make -j16": [RunTask("make", "")],
            "make -n deploy": [],
        },
    ),
    screened(
        "just", values="-f --justfile --set --dotenv-path --color --show", dry_run="-n --dry-run",
        options={
            "-d --working-directory": Enter,
            "-c --command --shell": lambda word: Unknown(f"the command {word}"),
        },
        flags_end_at=0, refine=_recipes,
    ),
    screened(
        "task go-task", values="-t --taskfile -o --output", options={"-d --dir": Enter},
        dry_run=f"-n --dry {_LISTS}", refine=named_tasks({}),
    ),
    screened(
        "mage gulp grunt jake earthly mask pants please", values="-f --gulpfile", refine=named_tasks({}),
    ),
    tool(
        "turbo",
        {
            "run watch": named_tasks({}),
            "ls query info daemon": NOTHING,
            "prune gen generate": Deed.WORK,
            "login logout link unlink": Deed.CHANGE_MACHINE,
        },
        values="-F --filter --concurrency --cache-dir --output-logs --log-order --ui",
        options={"--cwd": Enter}, dry_run="--dry --dry-run", refine=named_tasks({}),
    ),
    tool(
        "nx",
        {
            "run run-many affected": _nx,
            "show list report graph": NOTHING,
            "generate g reset format format:check format:write sync migrate": Deed.WORK,
            "exec": runs(in_project=True),
            "release": command(Deed.PUBLISH, dry_run="-d --dry-run"),
        },
        values="-t --target --targets -p --projects --exclude --base --head -c --configuration", refine=_nx,
        examples={
            "nx run web:deploy": [RunTask("other", "deploy")],
            "nx test api": [RunTask("other", "test"), TEST_DATABASE],
        },
    ),
    tool("moon rush", {
        "run": named_tasks({}),
        "check build rebuild install update": Deed.WORK,
        "ci test": TESTS,
        "query list": NOTHING,
        "publish": Deed.PUBLISH,
    }),
    tool("bazel bazelisk buck2 buck", {
        "build fetch sync clean mod shutdown": Deed.WORK,
        "test coverage": TESTS,
        "query cquery aquery uquery info targets": NOTHING,
        "run": _bazel_run,
    }, values="-c --config"),
    tool("pre-commit prek lefthook hk overcommit", {
        """run check fix validate validate-config validate-manifest autoupdate auto-update sample-config dump
        list install install-hooks migrate-config""": Deed.WORK,
        "uninstall clean gc cache": Deed.CHANGE_MACHINE,
    }, refine=bare(Deed.WORK, Unknown("an unlisted subcommand"))),
    screened(
        "act", Unknown("the project's CI workflows"), values="-j -W", when={"-l --list -n --dryrun": NOTHING},
    ),
)
