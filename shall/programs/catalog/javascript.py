"""JavaScript's package managers and the runtimes that double as one."""

from dataclasses import replace

from shall.effects import Deed, Enter, Run, RunCode, RunFile, RunTask, Unknown
from shall.programs.catalog import javascript_arguments as arguments
from shall.programs.shapes import (
    NOTHING,
    Table,
    bare,
    builder,
    command,
    env_file,
    formatter,
    group,
    linter,
    passes_on,
    runs,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Program, run_shell
from shall.programs.targets import TEST_DATABASE

# fmt: off
_INSTALL = command(
    switches="-g --global -D --save-dev -d --dev -E --save-exact -P -p -r -O --save --force",
    refine=arguments.install, values="--location --omit --include --registry --tag", dry_run="--dry-run",
)
_MAINTAINS = command(Deed.WORK, when={"-g --global": Deed.INSTALL_GLOBALLY})
_PUBLISH = command(Deed.PUBLISH, dry_run="--dry-run")
_LISTS_OR_GRANTS = group({"ls list get": Deed.QUERY}, does=Deed.CHANGE_ACCESS)
_FETCH_AND_RUN = Program(
    "npx pnpx bunx",
    switches="""-y --yes --no --no-install -q --quiet -s --silent --offline --prefer-offline --prefer-online
        --bun --shell-mode --ignore-existing --workspaces -v""",
    values="-p --package -w --workspace --registry --cache --loglevel",
    options={"-c --call": run_shell, "--prefix": Enter}, any_flag=False, flags_end_at=0,
    refine=arguments.fetch_and_run,
    examples={
        "npx -y @biomejs/biome@2 check .": [Run(("biome", "check", "."))],
        "npx @someone/prettier .": [Unknown("the package @someone/prettier")],
        "npx -c 'tsc && jest'": [run_shell("tsc && jest")],
    },
)
_EXEC = command(
    switches="-c --shell-mode --parallel -s --silent", any_flag=False, flags_end_at=0,
    refine=arguments.execute,
)
_SHARED: Table = {
    "install i in add a ci uninstall un uni remove rm update up": _INSTALL,
    "upgrade": _INSTALL,
    "pack": Deed.WORK,
    "dedupe ddp prune rebuild rb": _MAINTAINS,
    "list ls ll la why explain root bin prefix licenses fund query help": NOTHING,
    "view info show search outdated whoami ping": Deed.QUERY,
    "audit": group(
        {"fix": replace(_MAINTAINS, does=Deed.INSTALL)}, does=Deed.QUERY, when={"--fix": Deed.INSTALL},
    ),
    "init create": command(flags_end_at=0, refine=arguments.create),
    "version": bare(NOTHING, Deed.WORK),
    "pkg": {"get": NOTHING, "set delete fix": Deed.WORK},
    "publish": _PUBLISH,
    "unpublish": command(Deed.DESTROY_SERVICE, dry_run="--dry-run"),
    "deprecate undeprecate": Deed.PUBLISH,
    "dist-tag dist-tags": group({"ls list": Deed.QUERY}, does=Deed.PUBLISH),
    "owner access team org token profile": _LISTS_OR_GRANTS,
    "link ln unlink login logout adduser self-update setup": Deed.CHANGE_MACHINE,
    "set": Deed.CHANGE_MACHINE,
    "config c": group(
        {"get": arguments.setting, "list ls": arguments.settings}, refine=bare(NOTHING, Deed.CHANGE_MACHINE),
    ),
    "cache store": {"ls list dir path status verify": NOTHING, "clean clear prune rm": Deed.CHANGE_MACHINE},
}

PROGRAMS = (
    _FETCH_AND_RUN,
    tool(
        "npm",
        {
            **_SHARED,
            "run run-script rum": arguments.script,
            "test t tst start stop restart": arguments.lifecycle_script,
            "exec x": _FETCH_AND_RUN,
            "clean-install install-test install-ci-test it shrinkwrap r": _INSTALL,
            "v diff doctor sbom docs repo bugs find-dupes stars help-search": Deed.QUERY,
            "get": arguments.setting,
        },
        values="-w --workspace --loglevel --registry --cache --userconfig", options={"--prefix -C": Enter},
        switches="-ws -s --silent -q --quiet -y --yes -g --global --workspaces --if-present --json",
        examples={
            "npm install": [Deed.WORK],
            "npm i -D vitest": [Deed.INSTALL],
            "npm --location=global i vercel": [Deed.INSTALL_GLOBALLY],
            "npm run build --prefix web -- --watch": [Enter("web"), RunTask("npm", "build", ("--watch",))],
            "npm -w api test": [RunTask("other", "test"), TEST_DATABASE],
            "npm config get //host/:_authToken": [Deed.REVEAL_SECRET],
        },
    ),
    tool(
        "pnpm",
        {
            **_SHARED,
            "run run-script": command(flags_end_at=0, refine=arguments.script),
            "exec": _EXEC,
            "dlx": _FETCH_AND_RUN,
            "fetch import patch patch-commit approve-builds": Deed.WORK,
            "recursive multi m": command(
                flags_end_at=-1, refine=lambda call: [Run(("pnpm", "-r", *call.operands))],
            ),
            "env": group({"list ls": NOTHING}, does=Deed.INSTALL_GLOBALLY),
        },
        switches="""-r --recursive -w --workspace-root -s --silent --parallel --stream --if-present --no-bail
            -v --aggregate-output --sequential --color --no-color""",
        values="-F --filter --filter-prod --reporter --loglevel --workspace-concurrency",
        options={"-C --dir": Enter}, flags_end_at=0, refine=arguments.script_or_binary,
        examples={
            "pnpm -F api test:unit --run": [RunTask("other", "test:unit", ("--run",)), TEST_DATABASE],
            "pnpm knex seed": [RunTask("npm", "knex"), Run(("knex", "seed"), in_project=True)],
        },
    ),
    tool("yarn yarnpkg", {
        **_SHARED,
        "run": command(flags_end_at=0, refine=arguments.script_or_binary),
        "exec": _EXEC,
        "dlx": _FETCH_AND_RUN,
        "node": passes_on(),
        # Its first version takes no notice of `--dry-run`.
        "publish": Deed.PUBLISH,
        "tag": group({"list ls": Deed.QUERY}, does=Deed.PUBLISH),
        "global": group({"list ls dir bin": NOTHING}, does=Deed.INSTALL_GLOBALLY),
        "set": Deed.INSTALL,
        "npm": {"publish": _PUBLISH, "info audit whoami": Deed.QUERY},
        "workspace": command(flags_end_at=0, refine=arguments.in_workspaces),
        "workspaces": {
            "list info": NOTHING,
            "focus": Deed.WORK,
            "foreach run": command(
                values="--include --exclude --from -j --jobs", flags_end_at=0, refine=arguments.in_workspaces,
            ),
        },
    }, switches="-s --silent --recursive --verbose", options={"--cwd": Enter}, flags_end_at=0,
    refine=arguments.yarn),
    tool(
        "bun",
        {
            **_SHARED,
            "run": command(flags_end_at=0, refine=arguments.bun),
            "x": _FETCH_AND_RUN,
            "exec": command(operands=run_shell),
            "test": tester(),
            "build": worker(""),
            "repl": Deed.INTERACTIVE,
            "upgrade": Deed.INSTALL_GLOBALLY,
            "view info show search outdated whoami ping": command(Deed.QUERY, switches="-p -r"),
            "pm": group({
                "ls list bin hash whoami view why untrusted default-trusted scan": NOTHING,
                "pack trust version pkg": _MAINTAINS,
                "cache": bare(NOTHING, Deed.CHANGE_MACHINE),
            }),
        },
        values="-e --eval -p --print -F --filter --port --conditions --define --config --elide-lines",
        switches="--watch --hot -b --bun --silent --smol",
        options={
            "--cwd": Enter,
            "--env-file": env_file,
            "-r --preload": lambda path: RunFile(path, "javascript"),
        },
        flags_end_at=0, refine=arguments.bun,
        examples={
            "bun run --watch src/app.ts": [Run(("node", "src/app.ts"))],
            "bun -e 'f()'": [RunCode("javascript", "f()")],
        },
    ),
    tool("deno", {
        "run serve x": command(flags_end_at=0, refine=arguments.deno_run),
        "eval": command(operands=(lambda text: RunCode("javascript", text),)),
        "task": command(flags_end_at=0, refine=lambda call: [RunTask("other", n) for n in call.operands[:1]]),
        "test": tester("", {"--env-file": env_file}),
        "bench check compile bundle cache doc coverage init": worker(""),
        "fmt": formatter(),
        "lint": linter(),
        "install i add remove uninstall outdated": _INSTALL,
        "info types": NOTHING,
        "publish": _PUBLISH,
        "deploy": Deed.DEPLOY,
        "upgrade": Deed.INSTALL_GLOBALLY,
        "repl": Deed.INTERACTIVE,
    }, values="-c --config --import-map --location --seed --cert", flags_end_at=0, refine=arguments.deno_run),
    tool("corepack", {
        "pnpm yarn npm npx pnpx": passes_on(),
        "enable disable prepare install": Deed.CHANGE_MACHINE,
        "use up": Deed.INSTALL,
    }),
    tool("vp", {
        **_SHARED,
        "run": command(flags_end_at=0, refine=arguments.script),
        "exec": _EXEC,
        "dlx": _FETCH_AND_RUN,
        "dev preview": Deed.SERVE,
        "build": builder("", "--outDir"),
        "test": tester(),
        "check lint": linter(),
        "fmt": formatter(),
    }),
    Program("ni nci nun nup", screened=True, refine=arguments.install),
    Program("nr", screened=True, flags_end_at=0, refine=arguments.script),
    Program(
        "run-s run-p npm-run-all npm-run-all2", screened=True, operands=lambda name: RunTask("npm", name),
    ),
    tool("jsr", {"publish": _PUBLISH, "add i install remove": Deed.INSTALL}),
    tool("lerna", {
        "run": command(operands=(lambda name: RunTask("other", name),)),
        "exec": runs(in_project=True, switches="--stream --parallel"),
        "list ls changed diff info": NOTHING,
        "bootstrap clean": Deed.WORK,
        "publish version": _PUBLISH,
    }, values="--scope --ignore --concurrency"),
)
