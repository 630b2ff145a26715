"""How commands name the database, cluster, account or repository that they act on."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from shall.effects import Act, Connect, Deed, Effect, Remote, RunCode, RunFile, RunTask, Target, marks
from shall.effects.intent import is_test, words_of
from shall.programs.spec import Invocation

Aim = Callable[[Invocation], Iterable[Target]]

TEST_DATABASE = Target("test database")
TESTS = (Deed.WORK, TEST_DATABASE)

_STAYS_HERE = (Deed.WORK, Deed.SERVE, Deed.INSTALL, Deed.INSTALL_GLOBALLY, Deed.CHANGE_MACHINE)
_ABOUT_DATA = frozenset("db database migrate migration migrations seed seeds seeder ecto".split())
# A task with one of these in its name works on the files of tests or migrations, and runs neither.
_ABOUT_FILES = frozenset(
    "lint build compile typecheck types tsc format fmt generate gen codegen make new clean install".split()
)
_ADDRESS_SETTING = re.compile(r"(?:\w*(?:DATABASE|DB)_(?:URL|URI|DSN)|--(?:database|db)-url)=(.+)")
_STAGE_SETTING = re.compile(r"(?:RAILS|RACK|APP|NODE)_ENV=(.+)")
_IN_FORGE_URL = re.compile(r"\w+://([^/]+/.+?)/(?:-/|(?:issues|pulls?|merge_requests|discussions)/)")


def reached(targets: Iterable[Target], effects: Sequence[Effect]) -> Iterator[Target]:
    """Those that these effects act on: `terraform fmt` has no use for a workspace."""
    acts = [
        effect
        for effect in effects
        if isinstance(effect, Deed | Act | RunCode | RunFile | Remote | Connect) and effect not in _STAYS_HERE
    ]
    writes = any(
        effect is not Deed.QUERY and not (isinstance(effect, Connect) and effect.method == "GET")
        for effect in acts
    )
    return (target for target in targets if (writes if target.sort == "repository" else acts))


def of_task(task: RunTask, framework: Sequence[Target]) -> Iterator[Target]:
    """Only its name says what a task acts on. `framework` is the database that its flags chose."""
    words = set(words_of(task.name))
    if words.isdisjoint(_ABOUT_FILES) and (is_test(task.name) or words & _ABOUT_DATA):
        chosen = next(iter(framework), None) or _database(task.arguments, "", "")
        yield Target("test database" if is_test(task.name) else "database", chosen.name, chosen.file)


def _database(words: Sequence[str], address: str, stage: str) -> Target:
    address = next((found[1] for found in map(_ADDRESS_SETTING.match, words) if found), address)
    stage = next((found[1] for found in map(_STAGE_SETTING.match, words) if found), stage)
    is_usual = stage in ("", "dev", "development", "local")
    return Target("database", address, "" if is_usual else f".env.{stage}")


def project_database(address: str = "", *, stage: str = "", file: str = "") -> Aim:
    """The project's own, unless one of these flags gives an address, a stage or a file of variables."""

    def aim(call: Invocation) -> Iterator[Target]:
        chosen = _database(call.operands, call.value(address), call.value(stage))
        yield Target("database", chosen.name, call.value(file, chosen.file))

    return aim


def server(host: str, database: str = "", *variables: str) -> Aim:
    """For a database's own client, which is told by a flag, an address among its words, or `variables`."""

    def aim(call: Invocation) -> Iterator[Target]:
        # Any of these may be a whole address.
        given = [*call.values(database), *call.operands[:1]] if database else []
        address = next((word for word in given if re.search(r"://|\bhost=|^[\ufdd0-\ufdd4]", word)), "")
        name = call.value(host)
        if any(word.startswith("service=") for word in given):
            address = marks.UNKNOWN
        elif name and re.fullmatch(r"[\w.:-]+", name) and given and re.fullmatch(r"[\w-]+", given[0]):
            name = f"{name}/{given[0]}"
        name = address or name
        yield Target("database", name or ("" if variables else "localhost"), variables=variables)

    return aim


def cluster(context: str = "--context --kube-context", file: str = "--kubeconfig") -> Aim:
    return lambda call: [Target("cluster", call.value(context), call.value(file))]


def aws(call: Invocation) -> Iterator[Target]:
    yield Target("aws", call.value("--profile --aws-profile"))


def gcloud(call: Invocation) -> Iterator[Target]:
    yield Target("gcloud", call.value("--project --project_id"), call.value("--configuration"))


def azure(call: Invocation) -> Iterator[Target]:
    yield Target("azure", call.value("--subscription"))


def workspace(call: Invocation) -> Iterator[Target]:
    yield Target("workspace")


def repository(call: Invocation) -> Iterator[Target]:
    """The address of an issue or pull request outranks the flag."""
    addresses = (found[1] for found in map(_IN_FORGE_URL.match, call.operands[:1]) if found)
    yield Target("repository", next(addresses, call.value("-R --repo")))


def switched_cluster(name: str = marks.UNKNOWN) -> Target:
    return Target("cluster", name if name not in ("", "-") else marks.UNKNOWN, selects=True)
