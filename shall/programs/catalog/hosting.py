"""Hosting platforms, hosted databases and the other services that a project leans on."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Remote, RunCode, RunFile, Target, Unknown, Write
from shall.programs.shapes import (
    NOTHING,
    after_dashes,
    command,
    group,
    passes_on,
    private_server,
    screened,
    tool,
)
from shall.programs.spec import Invocation, add_to, read_tree, run_shell
from shall.programs.targets import aws
from shall.programs.verbs import service


def _on_host(call: Invocation) -> Iterator[Effect]:
    yield Remote(call.value("-a --app -s --service", call.path[0]))
    text = call.value("-C --command") or " ".join(call.operands)
    yield run_shell(text) if text else Deed.INTERACTIVE


def _with_live_variables(call: Invocation) -> Iterator[Effect]:
    yield Unknown("which environment's databases the command would reach")
    yield from after_dashes(call)


def _hosted_sql(call: Invocation) -> Iterator[Effect]:
    """A shell on the database named first, or the statement that follows the name."""
    texts = [*call.values("-c --command"), *call.operands[1:], *filter(None, [call.stdin])]
    yield from (RunCode("sql", text) for text in texts)
    yield from (RunFile(path, "sql") for path in call.values("-f --file"))
    if not texts and not call.has("-f --file"):
        yield Deed.INTERACTIVE


def _pull_variables(call: Invocation) -> Iterator[Effect]:
    path = (call.operands or [".env.local"])[0]
    yield Deed.REVEAL_SECRET if path.startswith("/dev/") else Write(path)


def _vercel(call: Invocation) -> Iterator[Effect]:
    if not call.has("-v"):
        yield Deed.DEPLOY  # With no subcommand it deploys the folder.


# fmt: off
_SQL = command(values="-c --command -f --file", refine=_hosted_sql)
_MIGRATE_HOSTED = command(Deed.CHANGE_DATA, when={"--local": Deed.MIGRATE})
_LIST_OR_CHANGE = group({
    "ls list inspect": Deed.QUERY,
    "rm remove": Deed.DESTROY_SERVICE,
}, does=Deed.CHANGE_SERVICE)

PROGRAMS = (
    tool("vercel vc", {
        "dev": Deed.SERVE,
        "build link pull init": Deed.WORK,
        "ls list inspect logs log whoami": Deed.QUERY,
        "remove rm": Deed.DESTROY_SERVICE,
        "env": group({
            "ls list": Deed.QUERY,
            "rm remove": Deed.DESTROY_SERVICE,
            "pull": _pull_variables,
        }, does=Deed.CHANGE_SERVICE),
        "alias domains dns certs project projects teams blob integration git": _LIST_OR_CHANGE,
        "login logout switch": Deed.CHANGE_MACHINE,
    }, values="-t --token -S --scope", options={"--cwd": Enter}, refine=_vercel),
    service("netlify ntl", {
        "dev serve functions:serve": Deed.SERVE,
        "build": Deed.WORK,
        "env:get env:list": Deed.REVEAL_SECRET,
        "env:unset": Deed.DESTROY_SERVICE,
    }),
    service(
        "heroku",
        {
            """config config:get pg:credentials:url redis:credentials releases:info
            auth:token authorizations:info""": Deed.REVEAL_SECRET,
            "config:unset": Deed.DESTROY_SERVICE,
            "run run:detached": command(flags_end_at=0, refine=_on_host),
            "local": Deed.SERVE,
            "pg:psql psql": _SQL,
            "pg:reset pg:backups:restore pg:copy pg:push": Deed.DESTROY_DATA,
            "pg pg:backups pg:ps": Deed.QUERY,
            "container:release rollback releases:rollback": Deed.DEPLOY,
        },
        values="-a -r --remote --confirm",
        examples={
            "heroku apps": [Deed.QUERY],
            "heroku apps:destroy list": [Deed.DESTROY_SERVICE],
            "heroku logs --tail -a delete": [Deed.QUERY],
        },
    ),
    service("fly flyctl", {
        "ssh": {"console": command(values="-C --command", refine=_on_host)},
        "scale": {"show": Deed.QUERY},
        "redis": {"status": Deed.REVEAL_SECRET},
        "platform": Deed.QUERY,
        "secrets": {"unset": Deed.DESTROY_SERVICE},
        "auth": {"token": Deed.REVEAL_SECRET},
        "tokens": {"create": Deed.REVEAL_SECRET},
        "proxy": private_server("", "-b --bind-addr"),
    }, values="-a -c"),
    service("railway", {
        "run": command(flags_end_at=0, refine=_with_live_variables),
        "ssh": command(flags_end_at=0, refine=_on_host),
        "variables": command(Deed.REVEAL_SECRET, values="--set", when={"--set": Deed.CHANGE_SERVICE}),
    }, values="-s -e"),
    service("wrangler", {
        "dev": command(Deed.SERVE, when={"-r --remote": Deed.CHANGE_SERVICE}),
        "types init check": Deed.WORK,
        "rollback": Deed.DEPLOY,
        "pages": {"dev": Deed.SERVE},
        "d1": {
            "execute": _SQL,
            "migrations": {
                "create": Deed.WORK,
                "apply": command(Deed.MIGRATE, when={"--remote": Deed.CHANGE_DATA}),
            },
            "time-travel": {"restore": Deed.DESTROY_DATA},
        },
    }, values="-e -c", dry_run="--dry-run"),
    service("firebase", {
        "serve emulators:start": Deed.SERVE,
        "emulators:exec": command(values="--only --import", operands=run_shell),
        "use": NOTHING,
        "functions:secrets:access functions:config:get": Deed.REVEAL_SECRET,
        "database:set hosting:disable": Deed.DESTROY_DATA,
    }, values="-P", dry_run="--dry-run"),
    service("supabase", {
        "start": Deed.CONTAINERS,
        "stop": command(Deed.CONTAINERS, when={"--no-backup": Deed.DESTROY_DATA}),
        "init gen test link services": Deed.WORK,
        "inspect": Deed.QUERY,
        "db": {
            "diff lint dump pull": command(Deed.QUERY, switches="--linked"),
            "start": Deed.CONTAINERS,
            "push": _MIGRATE_HOSTED,
            "reset": Deed.DESTROY_DATA,
        },
        "migration migrations": {
            "new": Deed.WORK,
            "down": Deed.DESTROY_DATA,
            "up": command(Deed.MIGRATE, when={"--linked --db-url": Deed.CHANGE_DATA}),
        },
        "functions": {"serve": Deed.SERVE, "new": Deed.WORK},
        "projects": {"api-keys": Deed.REVEAL_SECRET},
    }, values="--workdir --project-ref --db-url -o", dry_run="--dry-run",
        targets=lambda call: [Target("database", address) for address in call.values("--db-url")]),
    service("convex", {
        "dev": Deed.SERVE,
        "codegen typecheck": Deed.WORK,
        "data function-spec": Deed.QUERY,
        "import": command(Deed.CHANGE_DATA, when={"--replace --replace-all": Deed.DESTROY_DATA}),
        "env": {"get list": Deed.REVEAL_SECRET},
    }, dry_run="--dry-run"),
    service("turso", {"db": {"shell": _SQL, "tokens": {"create": Deed.REVEAL_SECRET}}, "dev": Deed.SERVE}),
    service("neon neonctl", {"connection-string cs": Deed.REVEAL_SECRET}),
    service("eas", {
        "build": command(Deed.CHANGE_SERVICE, when={"--local": Deed.WORK, "--auto-submit": Deed.PUBLISH}),
        "submit update": Deed.PUBLISH,
        "env:get": Deed.REVEAL_SECRET,
    }, groups="build update submit"),
    service("stripe", {"listen": Deed.SERVE, "config": Deed.REVEAL_SECRET}, values="-d"),
    service("shopify", {"theme app": {"dev": Deed.SERVE, "check build": Deed.WORK, "push": Deed.DEPLOY}}),
    service(
        """render koyeb upsun cf modal pscale sanity sentry-cli twilio sf sfdx temporal
        prefect dagster wandb mlflow kaggle snow confluent circleci buildkite bk jira linear
        acli jf jfrog""",
        values="-a -o", dry_run="--dry-run",
    ),
    service("dokku", {"config config:show config:get config:export": Deed.REVEAL_SECRET}),
    service(
        "airflow", {"connections variables config": {"get list export": Deed.REVEAL_SECRET}}, values="-o",
    ),
    service("influx", {"auth": {"list ls find": Deed.REVEAL_SECRET}}, values="-o"),
    service("amplify eb chalice ecs-cli", values="-a -o", dry_run="--dry-run", targets=aws),
    tool("hf huggingface-cli", {
        "download": command(Deed.QUERY, options={"--local-dir": add_to}),
        "whoami env scan-cache": Deed.QUERY,
        "auth": {"whoami list": Deed.QUERY},
        "models datasets spaces cache": {"ls list info scan": Deed.QUERY},
        "upload upload-large-folder": command(Deed.PUBLISH, operands=(None, read_tree)),
        "repo repo-files": {"create": Deed.CHANGE_SERVICE, "delete": Deed.DESTROY_SERVICE},
    }),
    tool("ollama", {
        "list ls ps show": NOTHING,
        "pull": Deed.QUERY,
        "run create cp stop": Deed.WORK,
        "serve": Deed.SERVE,
        "rm": Deed.CHANGE_MACHINE,
        "push": Deed.PUBLISH,
    }),
    tool("tailscale", {
        "status ip netcheck ping whois version": Deed.QUERY,
        "ssh": passes_on(),
        "dns exit-node": {"status list query": Deed.QUERY},
        "serve funnel": group({"status": NOTHING}, does=Deed.LISTEN),
        "up set login switch": Deed.CHANGE_MACHINE,
        "down logout": Deed.DISRUPT_MACHINE,
    }),
    screened("""ngrok localtunnel lt bore zrok frpc chisel sshuttle ttyd gotty tmate mitmproxy
        mitmdump""", Deed.LISTEN),
    service("cloudflared", {
        "tunnel": group({"list info": Deed.QUERY, "delete": Deed.DESTROY_SERVICE}, does=Deed.LISTEN),
    }),
    tool("dbt", {
        "compile parse debug deps clean docs ls list test show source": Deed.WORK,
        "run build seed snapshot": command(Deed.CHANGE_DATA, when={"--full-refresh": Deed.DESTROY_DATA}),
    }),
    tool("dvc", {
        "status diff dag list ls metrics params plots doctor": NOTHING,
        "add repro fetch init commit": Deed.WORK,
        "pull checkout": command(Deed.WORK, when={"-f --force": Deed.CHANGE_DATA}),
        "push": Deed.CHANGE_SERVICE,
        "gc destroy": Deed.DESTROY_DATA,
    }),
)
