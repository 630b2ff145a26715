"""The compilers, bundlers, test runners, linters and frameworks that npm packages bring."""

import re
from collections.abc import Iterator

from shall.effects import Connect, Deed, Effect, Read, Run, RunTask, Unknown
from shall.programs.shapes import (
    NOTHING,
    OUTPUTS,
    builder,
    command,
    formatter,
    linter,
    output,
    output_folder,
    plain,
    scaffold,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import (
    Invocation,
    Program,
    add_to,
    built,
    delete_tree,
    edit,
    read_tree,
    run_shell,
    wrapper,
)
from shall.programs.targets import TESTS


def _concurrently(text: str) -> Effect:
    script = re.fullmatch(r"(?:npm|pnpm|yarn|bun):(\S+)", text)
    return RunTask("npm", script[1]) if script else run_shell(text)


def _scaffold(call: Invocation) -> Iterator[Effect]:
    """With --overwrite, the folder is emptied first."""
    folder = (call.operands or ["."])[0]
    yield delete_tree(folder) if call.has("--overwrite --force") else add_to(folder)


def _nodemon(call: Invocation) -> Iterator[Effect]:
    if call.has("-x --exec"):
        yield run_shell(" ".join([call.value("-x --exec"), *call.operands]))
    else:
        yield Run(("node", *call.operands)) if call.operands else Deed.SERVE


# fmt: off
PROGRAMS = (
    worker(
        """tsc tsgo vue-tsc svelte-check tsd tsr tsc-watch tsc-alias unbuild microbundle ncc
        api-extractor""",
    ),
    tester(
        """jest vitest mocha ava tap uvu jasmine karma cucumber-js wdio testcafe nightwatch stryker detox
        web-test-runner wtr test-storybook""",
        {"--coverage.reportsDirectory": output_folder},
    ),
    worker("size-limit bundlesize type-coverage"),
    worker(
        """knip depcheck madge dependency-cruiser depcruise ts-prune unimported publint attw jscpd syncpack
        license-checker commitlint lint-staged husky patch-package graphql-codegen orval kubb expo-doctor
        browserslist update-browserslist-db envinfo ncu taze sherif manypkg svelte-kit lingui i18next eleventy
        node-gyp electron electron-vite repomix npm-check react-doctor source-map-explorer
        webpack-bundle-analyzer ts-json-schema-generator quicktype wireit electron-packager asar
        svgr""",
    ),
    linter(
        """eslint eslint_d oxlint tslint stylelint xo standard ts-standard htmlhint html-validate
        ember-template-lint secretlint cspell""",
        fix="--fix --fix-dangerously",
        values="-c -f --ext --rule --max-warnings --cache-location --ignore-pattern --parser",
        options={"-o": output},
        examples={"eslint --ext .ts src": [Deed.WORK, Read("src")], "eslint --fix": [Deed.WORK, edit(".")]},
    ),
    linter("prettier", fix="-w --write", values="--parser --plugin --log-level --stdin-filepath"),
    formatter("oxfmt sort-package-json"),
    tool("biome", {
        "check lint format ci": linter(fix="--write --fix --apply --apply-unsafe"),
        "init migrate search explain rage": Deed.WORK,
    }),
    tool("dprint ultracite", {"fmt fix format": formatter(), "check lint": linter()}),
    tool("playwright", {
        "test": tester("", {"--output": output_folder}),
        "show-trace merge-reports codegen screenshot pdf open": Deed.WORK,
        "show-report": Deed.SERVE,
        # Browsers go into Playwright's own cache; their system libraries are installed as root.
        "install": command(
            Deed.INSTALL, when={"--with-deps": Deed.INSTALL_GLOBALLY},
            operands=lambda name: Deed.INSTALL_GLOBALLY if re.match(r"chrome\b|msedge", name) else NOTHING,
        ),
        "install-deps": Deed.INSTALL_GLOBALLY,
    }, options=OUTPUTS, dry_run="--dry-run"),
    tool("cypress", {"run open": TESTS, "verify info": Deed.WORK, "install": Deed.INSTALL}),
    screened("serve http-server live-server sirv miniserve darkhttpd", Deed.SERVE, operands=read_tree),
    screened("json-server browser-sync webpack-dev-server", Deed.SERVE),
    screened(
        """create-vite create-next-app create-react-app create-astro create-svelte create-vue create-nuxt
        create-remix create-react-router create-expo-app create-t3-app create-turbo create-playwright
        create-hono create-tauri-app create-docusaurus""",
        Deed.INSTALL, values="-t --template", refine=_scaffold,
    ),
    tool("shadcn shadcn-ui shadcn-vue shadcn-svelte sv", {
        "add init create": command(Deed.INSTALL, refine=scaffold("-o --overwrite", "-c --cwd")),
        "diff view search list info check": Deed.QUERY,
    }),
    tool("expo", {
        "start": Deed.SERVE,
        "prebuild": command(Deed.WORK, when={"--clean": (delete_tree("ios"), delete_tree("android"))}),
        "export": builder("", "--output-dir"),
        "run:ios run:android export:web lint customize config": Deed.WORK,
        "install": Deed.INSTALL,
        "publish": Deed.PUBLISH,
    }),
    tool("react-native", {
        "start": Deed.SERVE,
        """log-ios log-android run-ios run-android build-ios build-android bundle doctor info
        config""": Deed.WORK,
    }),
    tool("tauri ionic electron-forge", {
        "dev serve start": Deed.SERVE,
        "build sync copy run open info icon init package make doctor": Deed.WORK,
        "add": Deed.INSTALL,
        "publish": Deed.PUBLISH,
    }),
    worker(
        "electron-builder", values="-p --publish",
        refine=lambda call: [Deed.PUBLISH] if call.value("-p --publish", "never") != "never" else [],
    ),
    # Capacitor and Capistrano share the name; the latter takes a stage first.
    tool("cap", {"sync copy run open build ls doctor init add update": Deed.WORK}, does=Deed.DEPLOY),
    tool("changeset", {
        "add status version init pre": Deed.WORK,
        "publish tag": Deed.PUBLISH,
    }, does=Deed.WORK),
    screened(
        "semantic-release release-it np bumpp clean-publish", Deed.PUBLISH, dry_run="--dry-run --preview",
    ),
    worker("standard-version commit-and-tag-version conventional-changelog", {"-o": built}),
    screened("chromatic", Deed.DEPLOY, dry_run="--dry-run"),
    plain("gh-pages surge", Deed.DEPLOY),
    tool("vsce ovsx web-ext", {
        "package build lint ls run": Deed.WORK,
        "show search": Deed.QUERY,
        "publish sign": Deed.PUBLISH,
        "unpublish": Deed.DESTROY_SERVICE,
    }),
    tool("newman bru k6 artillery", {"run": Unknown("the requests that it sends"), "inspect": NOTHING}),
    tool("maestro", {"test hierarchy": Deed.WORK}),
    tool("lhci", {"collect assert autorun healthcheck": Deed.WORK}),
    screened("lighthouse pa11y axe wait-on", operands=(Connect,), options=OUTPUTS),
    screened("mkdirp", operands=add_to),
    wrapper("cross-env shx"),
    wrapper(
        "c8 nyc", in_project=True, switches="--all --check-coverage --clean --silent",
        values="-r --reporter -x --exclude -n --include --lines --branches --functions --report-dir",
        subcommands=[Program("report check-coverage merge", Deed.WORK, screened=True)],
    ),
    Program(
        "concurrently conc", screened=True, operands=_concurrently,
        values="-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes",
        examples={"concurrently -n a,b npm:dev 'tsc -w'": [RunTask("npm", "dev"), run_shell("tsc -w")]},
    ),
    Program(
        "nodemon", switches="-q --quiet -L --legacy-watch --inspect",
        values="-x --exec -w --watch -e --ext -i --ignore -d --delay --config --signal", flags_end_at=0,
        refine=_nodemon,
    ),
    tool("pm2", {
        "list ls l status ps show describe info logs log ping": NOTHING,
        "jlist prettylist": Unknown("each process's variables, which may hold secrets"),
        "stop restart reload delete del kill": Deed.SIGNAL,
        "start save startup unstartup resurrect flush": Deed.CHANGE_MACHINE,
        "env": Deed.REVEAL_SECRET,
        "deploy": Deed.DEPLOY,
    }),
)
