"""JavaScript's package managers and the runtimes that double as one."""

import re
from collections.abc import Iterator, Sequence

from shall.effects import Deed, Effect, Enter, Run, RunCode, RunFile, RunTask, Unknown, marks
from shall.effects.intent import names_a_secret
from shall.programs import catalog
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
from shall.programs.spec import Invocation, Program, run_shell
from shall.programs.targets import TEST_DATABASE

_VERSION = re.compile(r"(?<=.)@[^/@]*$")
_SCRIPT_FILE = re.compile(r"\.[cm]?[jt]sx?$")
# Packages whose program has another name. Any other scoped package is unknown, whatever follows its slash.
_BINARIES = dict(
    pair.split("=")
    for pair in """@biomejs/biome=biome @playwright/test=playwright @angular/cli=ng @nestjs/cli=nest
    @vue/cli-service=vue-cli-service @changesets/cli=changeset @tailwindcss/cli=tailwindcss @babel/cli=babel
    @swc/cli=swc @11ty/eleventy=eleventy @redocly/cli=redocly @stoplight/spectral-cli=spectral
    @graphql-codegen/cli=graphql-codegen @commitlint/cli=commitlint @mermaid-js/mermaid-cli=mmdc
    @tauri-apps/cli=tauri @capacitor/cli=cap @vscode/vsce=vsce @sentry/cli=sentry-cli @railway/cli=railway
    @dotenvx/dotenvx=dotenvx @ast-grep/cli=ast-grep @taplo/cli=taplo @arethetypeswrong/cli=attw @lhci/cli=lhci
    @openapitools/openapi-generator-cli=openapi-generator @typescript/native-preview=tsgo @bufbuild/buf=buf
    @anthropic-ai/claude-code=claude @openai/codex=codex @google/gemini-cli=gemini @tanstack/router-cli=tsr
    @mixedbread/mgrep=mgrep @playwright/cli=playwright-cli @react-native-community/cli=react-native
    @rspack/cli=rspack vite-plus=vp typescript=tsc firebase-tools=firebase netlify-cli=netlify aws-cdk=cdk
    eas-cli=eas dotenv-cli=dotenv markdownlint-cli=markdownlint npm-check-updates=ncu
    sequelize-cli=sequelize""".split()
)
# Usual names of scripts that are also names of programs.
_SCRIPT_NAMES = frozenset(
    "test watch time build serve reset open format coverage env sync top migrate".split()
)
_WORKSPACE = "-w --workspace -F --filter"


def _package(words: Sequence[str], *, installed: bool = False) -> Iterator[Effect]:
    package = _VERSION.sub("", words[0])
    name = _BINARIES.get(package, package)
    if ":" in name or ("/" in name and not name.startswith((".", "/"))):
        yield Unknown(f"the package {package}")
    else:
        yield Run((name, *[word for word in words[1:2] if word != "--"], *words[2:]), installed)


def _fetch_and_run(call: Invocation) -> Iterator[Effect]:
    if call.has("--shell-mode"):
        yield run_shell(" ".join(call.operands))
    elif call.operands:
        yield from _package(call.operands, installed=call.has("--no --no-install --offline"))


def _exec(call: Invocation) -> Iterator[Effect]:
    if call.has("-c --shell-mode"):
        yield run_shell(" ".join(call.operands))
    elif call.operands:
        yield Run(tuple(call.operands), in_project=True)


def _task(call: Invocation, name: str, arguments: Sequence[str]) -> RunTask:
    words = tuple(word for word in arguments if word != "--")
    # A workspace's script is not the one of that name in this folder's package.json.
    elsewhere = call.values(_WORKSPACE) or call.has("-r --recursive --workspaces")
    return RunTask("other" if elsewhere else "npm", name, words)


def _script(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        yield _task(call, call.operands[0], call.operands[1:])


def _lifecycle_script(call: Invocation) -> Iterator[Effect]:
    yield _task(call, {"t": "test", "tst": "test"}.get(call.path[-1], call.path[-1]), call.operands)


def _script_or_binary(call: Invocation) -> Iterator[Effect]:
    """`yarn x` runs the script x if there is one, and else the program x."""
    name = "".join(call.operands[:1])
    if name not in _SCRIPT_NAMES and ("/" in name or catalog.find(name)):
        yield from (_task(call, name, ()), Run(tuple(call.operands), in_project=True))
    else:
        yield from _script(call)


def _yarn(call: Invocation) -> Iterator[Effect]:
    yield from _script_or_binary(call)
    if not call.operands and not call.has("-v"):
        yield Deed.WORK


def _in_workspaces(call: Invocation) -> Iterator[Effect]:
    words = call.operands[1:] if call.path[-1] == "workspace" else call.operands
    yield Run(("yarn", "--recursive", *words))


def _bun(call: Invocation) -> Iterator[Effect]:
    if code := call.values("-e --eval -p --print"):
        yield from (RunCode("javascript", text) for text in code)
    elif list(call.operands[:1]) == ["-"]:
        yield RunCode("javascript", call.stdin or marks.UNKNOWN)
    elif call.operands and _SCRIPT_FILE.search(call.operands[0]):
        yield Run(("node", *call.operands))
    elif call.operands and call.operands[0].endswith(".sh"):
        yield RunFile(call.operands[0], "shell", tuple(call.operands[1:]))
    else:
        yield from _script_or_binary(call)


def _deno_run(call: Invocation) -> Iterator[Effect]:
    source, *arguments = call.operands or ["-"]
    if source.startswith(("http://", "https://")):
        yield RunCode("javascript", marks.DOWNLOADED)
    elif source.startswith(("npm:", "jsr:")):
        yield from _package([source[4:], *arguments])
    elif source != "-":
        yield RunFile(source, "javascript", tuple(arguments))
    elif call.stdin is not None:
        yield RunCode("javascript", call.stdin)


def _install(call: Invocation) -> Iterator[Effect]:
    if call.has("-g --global") or call.value("--location") == "global":
        yield Deed.INSTALL_GLOBALLY
    else:
        yield Deed.INSTALL if call.operands else Deed.WORK


def _setting(call: Invocation) -> Iterator[Effect]:
    if any(names_a_secret(key.lower().replace("token", "_token")) for key in call.operands):
        yield Deed.REVEAL_SECRET


def _create(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        yield from _package([f"create-{call.operands[0]}", *(w for w in call.operands[1:] if w != "--")])
    else:
        yield Deed.WORK


# fmt: off
_INSTALL = command(
    refine=_install, values="--location --omit --include --registry --tag", dry_run="--dry-run",
)
_PUBLISH = command(Deed.PUBLISH, dry_run="--dry-run")
_LISTS_OR_GRANTS = group({"ls list get": Deed.QUERY}, does=Deed.CHANGE_ACCESS)
_FETCH_AND_RUN = Program(
    "npx pnpx bunx",
    switches="""-y --yes --no --no-install -q --quiet -s --silent --offline --prefer-offline --prefer-online
        --bun --shell-mode --ignore-existing --workspaces -v""",
    values="-p --package -w --workspace --registry --cache --loglevel",
    options={"-c --call": run_shell, "--prefix": Enter}, any_flag=False, flags_end_at=0,
    refine=_fetch_and_run,
    examples={
        "npx -y @biomejs/biome@2 check .": [Run(("biome", "check", "."))],
        "npx @someone/prettier .": [Unknown("the package @someone/prettier")],
        "npx -c 'tsc && jest'": [run_shell("tsc && jest")],
    },
)
_EXEC = command(
    switches="-c --shell-mode --parallel -s --silent", any_flag=False, flags_end_at=0, refine=_exec,
)
_SHARED: Table = {
    "install i add ci uninstall un remove rm update up": _INSTALL,
    "upgrade": _INSTALL,
    "dedupe prune rebuild pack": Deed.WORK,
    "list ls ll la why explain root bin prefix licenses fund query help": NOTHING,
    "view info show search outdated whoami ping": Deed.QUERY,
    "audit": group({"fix": Deed.INSTALL}, does=Deed.QUERY, when={"--fix": Deed.INSTALL}),
    "init create": command(flags_end_at=0, refine=_create),
    "version": bare(NOTHING, Deed.WORK),
    "pkg": {"get": NOTHING, "set delete fix": Deed.WORK},
    "publish": _PUBLISH,
    "unpublish": command(Deed.DESTROY_SERVICE, dry_run="--dry-run"),
    "deprecate undeprecate": Deed.PUBLISH,
    "dist-tag dist-tags": group({"ls list": Deed.QUERY}, does=Deed.PUBLISH),
    "owner access team org token": _LISTS_OR_GRANTS,
    "link unlink login logout adduser self-update": Deed.CHANGE_MACHINE,
    "set": Deed.CHANGE_MACHINE,
    "config c": group({"get": _setting, "list ls": NOTHING}, refine=bare(NOTHING, Deed.CHANGE_MACHINE)),
    "cache store": {"ls list dir path status verify": NOTHING, "clean clear prune rm": Deed.CHANGE_MACHINE},
}

PROGRAMS = (
    _FETCH_AND_RUN,
    tool(
        "npm",
        {
            **_SHARED,
            "run run-script rum": _script,
            "test t tst start stop restart": _lifecycle_script,
            "exec x": _FETCH_AND_RUN,
            "clean-install install-test install-ci-test it shrinkwrap r": _INSTALL,
            "v diff doctor sbom docs repo": Deed.QUERY,
            "get": _setting,
        },
        values="-w --workspace --loglevel --registry --cache --userconfig", options={"--prefix -C": Enter},
        switches="-ws",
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
            "run run-script": command(flags_end_at=0, refine=_script),
            "exec": _EXEC,
            "dlx": _FETCH_AND_RUN,
            "fetch import patch patch-commit approve-builds": Deed.WORK,
            "env": group({"list ls": NOTHING}, does=Deed.INSTALL_GLOBALLY),
        },
        switches="""-r --recursive -w --workspace-root -s --silent --parallel --stream --if-present --no-bail
            -v --aggregate-output --sequential --color --no-color""",
        values="-F --filter --filter-prod --reporter --loglevel --workspace-concurrency",
        options={"-C --dir": Enter}, flags_end_at=0, refine=_script_or_binary,
        examples={
            "pnpm -F api test:unit --run": [RunTask("other", "test:unit", ("--run",)), TEST_DATABASE],
            "pnpm knex seed": [RunTask("npm", "knex"), Run(("knex", "seed"), in_project=True)],
        },
    ),
    tool("yarn yarnpkg", {
        **_SHARED,
        "run": command(flags_end_at=0, refine=_script_or_binary),
        "exec": _EXEC,
        "dlx": _FETCH_AND_RUN,
        "node": passes_on(),
        "global": group({"list ls dir bin": NOTHING}, does=Deed.INSTALL_GLOBALLY),
        "set": Deed.INSTALL,
        "npm": {"publish": _PUBLISH, "info audit whoami": Deed.QUERY},
        "workspace": command(flags_end_at=0, refine=_in_workspaces),
        "workspaces": {
            "list info": NOTHING,
            "focus": Deed.WORK,
            "foreach run": command(
                values="--include --exclude --from -j --jobs", flags_end_at=0, refine=_in_workspaces,
            ),
        },
    }, switches="-s --silent --recursive --verbose", options={"--cwd": Enter}, flags_end_at=0, refine=_yarn),
    tool(
        "bun",
        {
            **_SHARED,
            "run": command(flags_end_at=0, refine=_bun),
            "x": _FETCH_AND_RUN,
            "exec": command(operands=run_shell),
            "test": tester(),
            "build": worker(""),
            "repl": Deed.INTERACTIVE,
            "upgrade": Deed.INSTALL_GLOBALLY,
            "pm": group({
                "ls bin hash whoami view why untrusted": NOTHING,
                "pack trust version pkg": Deed.WORK,
                "cache": bare(NOTHING, Deed.CHANGE_MACHINE),
            }),
        },
        values="-e --eval -p --print -F --filter --port --conditions --define --config --elide-lines",
        options={
            "--cwd": Enter,
            "--env-file": env_file,
            "-r --preload": lambda path: RunFile(path, "javascript"),
        },
        flags_end_at=0, refine=_bun,
        examples={
            "bun run --watch src/app.ts": [Run(("node", "src/app.ts"))],
            "bun -e 'f()'": [RunCode("javascript", "f()")],
        },
    ),
    tool("deno", {
        "run serve x": command(flags_end_at=0, refine=_deno_run),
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
    }, values="-c --config --import-map --location --seed --cert", flags_end_at=0, refine=_deno_run),
    tool("corepack", {
        "pnpm yarn npm npx pnpx": passes_on(),
        "enable disable prepare install": Deed.CHANGE_MACHINE,
        "use up": Deed.INSTALL,
    }),
    tool("vp", {
        **_SHARED,
        "run": command(flags_end_at=0, refine=_script),
        "exec": _EXEC,
        "dlx": _FETCH_AND_RUN,
        "dev preview": Deed.SERVE,
        "build": builder("", "--outDir"),
        "test": tester(),
        "check lint": linter(),
        "fmt": formatter(),
    }),
    Program("nr", any_flag=True, flags_end_at=0, refine=_script),
    Program(
        "run-s run-p npm-run-all npm-run-all2", any_flag=True, operands=lambda name: RunTask("npm", name),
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
