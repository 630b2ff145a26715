"""What the arguments of JavaScript's package managers come to: a script, a binary or a package."""

import re
from collections.abc import Iterator, Sequence

from shall.effects import Deed, Effect, Prints, Run, RunCode, RunFile, RunTask, Unknown, marks
from shall.effects.intent import names_a_secret
from shall.programs import catalog
from shall.programs.spec import Invocation, run_shell

_VERSION = re.compile(r"(?<=.)@[^/@]*$")
_SCRIPT_FILE = re.compile(r"\.[cm]?[jt]sx?$")
# Packages whose program has another name. Any other scoped package is unknown, whatever follows its slash.
_BINARIES = dict(
    pair.split("=")
    for pair in """@biomejs/biome=biome @playwright/test=playwright @angular/cli=ng @nestjs/cli=nest
        @vue/cli-service=vue-cli-service @changesets/cli=changeset @tailwindcss/cli=tailwindcss
        @babel/cli=babel @swc/cli=swc @11ty/eleventy=eleventy @redocly/cli=redocly
        @stoplight/spectral-cli=spectral @graphql-codegen/cli=graphql-codegen @commitlint/cli=commitlint
        @mermaid-js/mermaid-cli=mmdc @tauri-apps/cli=tauri @capacitor/cli=cap @vscode/vsce=vsce
        @sentry/cli=sentry-cli @railway/cli=railway @dotenvx/dotenvx=dotenvx @ast-grep/cli=ast-grep
        @taplo/cli=taplo @arethetypeswrong/cli=attw @lhci/cli=lhci
        @openapitools/openapi-generator-cli=openapi-generator @typescript/native-preview=tsgo
        @bufbuild/buf=buf @anthropic-ai/claude-code=claude @openai/codex=codex @google/gemini-cli=gemini
        @tanstack/router-cli=tsr @mixedbread/mgrep=mgrep @playwright/cli=playwright-cli
        @react-native-community/cli=react-native @rspack/cli=rspack vite-plus=vp typescript=tsc
        firebase-tools=firebase netlify-cli=netlify aws-cdk=cdk
        conventional-changelog-cli=conventional-changelog eas-cli=eas dotenv-cli=dotenv
        markdownlint-cli=markdownlint npm-check-updates=ncu sequelize-cli=sequelize""".split()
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


def fetch_and_run(call: Invocation) -> Iterator[Effect]:
    if call.has("--shell-mode"):
        yield run_shell(" ".join(call.operands))
    elif call.operands:
        yield from _package(call.operands, installed=call.has("--no --no-install --offline"))


def execute(call: Invocation) -> Iterator[Effect]:
    if call.has("-c --shell-mode"):
        yield run_shell(" ".join(call.operands))
    elif call.operands:
        yield Run(tuple(call.operands), in_project=True)


def _task(call: Invocation, name: str, arguments: Sequence[str]) -> RunTask:
    words = tuple(word for word in arguments if word != "--")
    # A workspace's script is not the one of that name in this folder's package.json.
    elsewhere = call.values(_WORKSPACE) or call.has("-r --recursive --workspaces")
    return RunTask("other" if elsewhere else "npm", name, words)


def script(call: Invocation) -> Iterator[Effect]:
    if list(call.operands) == ["env"]:
        yield Prints(marks.ENVIRONMENT)  # The built-in script, unless the project has one of its own.
    if call.operands:
        yield _task(call, call.operands[0], call.operands[1:])


def lifecycle_script(call: Invocation) -> Iterator[Effect]:
    yield _task(call, {"t": "test", "tst": "test"}.get(call.path[-1], call.path[-1]), call.operands)


def script_or_binary(call: Invocation) -> Iterator[Effect]:
    """`yarn x` runs the script x if there is one, and else the program x."""
    name = "".join(call.operands[:1])
    if name not in _SCRIPT_NAMES and ("/" in name or catalog.find(name)):
        yield from (_task(call, name, ()), Run(tuple(call.operands), in_project=True))
    else:
        yield from script(call)


def yarn(call: Invocation) -> Iterator[Effect]:
    yield from script_or_binary(call)
    if not call.operands and not call.has("-v"):
        yield Deed.WORK


def in_workspaces(call: Invocation) -> Iterator[Effect]:
    words = call.operands[1:] if call.path[-1] == "workspace" else call.operands
    yield Run(("yarn", "--recursive", *words))


def bun(call: Invocation) -> Iterator[Effect]:
    if code := call.values("-e --eval -p --print"):
        yield from (RunCode("javascript", text) for text in code)
    elif list(call.operands[:1]) == ["-"]:
        yield RunCode("javascript", call.stdin or marks.UNKNOWN)
    elif call.operands and _SCRIPT_FILE.search(call.operands[0]):
        yield Run(("node", *call.operands))
    elif call.operands and call.operands[0].endswith(".sh"):
        yield RunFile(call.operands[0], "shell", tuple(call.operands[1:]))
    else:
        yield from script_or_binary(call)


def deno_run(call: Invocation) -> Iterator[Effect]:
    source, *arguments = call.operands or ["-"]
    if source.startswith(("http://", "https://")):
        yield RunCode("javascript", marks.DOWNLOADED)
    elif source.startswith(("npm:", "jsr:")):
        yield from _package([source[4:], *arguments])
    elif source != "-":
        yield RunFile(source, "javascript", tuple(arguments))
    elif call.stdin is not None:
        yield RunCode("javascript", call.stdin)


def install(call: Invocation) -> Iterator[Effect]:
    if call.has("-g --global -G") or call.value("--location") == "global":
        yield Deed.INSTALL_GLOBALLY
    else:
        yield Deed.INSTALL if call.operands else Deed.WORK


def setting(call: Invocation) -> Iterator[Effect]:
    keys = (key.lower().replace("token", "_token") for key in call.operands)
    if any(names_a_secret(key) or key.endswith(("_auth", "authident")) for key in keys):
        yield Deed.REVEAL_SECRET


def settings(call: Invocation) -> Iterator[Effect]:
    """npm hides the registry's token. The others read the same file and may not."""
    if call.path[0] != "npm":
        yield Unknown("all the settings, which may hold the registry's token")


def create(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        yield from _package([f"create-{call.operands[0]}", *(w for w in call.operands[1:] if w != "--")])
    else:
        yield Deed.WORK
