"""Bundlers, web frameworks and site generators. Many empty their output folder before they fill it."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from shall.effects import Deed, Effect, Mirror
from shall.programs.shapes import (
    NOTHING,
    OUTPUTS,
    Table,
    builder,
    command,
    output,
    scaffold,
    subcommands,
    tool,
    worker,
)
from shall.programs.spec import Invocation, Program, add_to
from shall.programs.targets import TESTS


def _vite_build(call: Invocation) -> Iterator[Effect]:
    """Unless it is told to, it empties only a folder below the root."""
    folder = call.value("--outDir", "dist" if call.has("--emptyOutDir") else "")
    below = posixpath.normpath(folder).split("/")[0] not in (".", "..")
    if folder and call.value("--emptyOutDir") != "false" and (below or call.has("--emptyOutDir")):
        yield Mirror(posixpath.join(*call.operands[:1], folder), as_output=True)


def _sphinx(call: Invocation) -> Iterator[Effect]:
    for folder in call.operands[1:2]:
        yield Mirror(folder, as_output=True) if call.value("-M") == "clean" else add_to(folder)


def _framework(names: str, builds: Program | None = None, **fields: Any) -> Program:
    return tool(names, {**_FRAMEWORK, "build export": builds or worker("")}, options=OUTPUTS, **fields)


def _site(names: str, builds: Program, **fields: Any) -> Program:
    return tool(names, {**_SITE, "build b render": builds}, options=OUTPUTS, **fields)


# fmt: off
_FRAMEWORK: Table = {
    "dev develop serve start preview watch": Deed.SERVE,
    "generate g check lint sync prepare typecheck typegen analyze optimize clean clear inspect routes":
        Deed.WORK,
    "new init": command(Deed.WORK, refine=scaffold()),
    "test e2e": TESTS,
    "add update upgrade": Deed.INSTALL,
    "info telemetry": NOTHING,
    "deploy": Deed.DEPLOY,
}
_SITE: Table = {
    "clean check test doctor": worker(""),
    "new init create": command(Deed.WORK, operands=add_to),
    "serve server preview watch": Deed.SERVE,
    "gh-deploy deploy publish": Deed.DEPLOY,
}
_HUGO = builder("", "-d --destination", only_with="--cleanDestinationDir", default="public")

PROGRAMS = (
    worker(
        """esbuild rollup rolldown parcel terser uglifyjs browserify postcss tailwindcss lightningcss svgo
        jsdoc openapi-typescript json2ts peggy""",
        options={"-o -d --dir --dist-dir": output},
    ),
    worker("sass lessc", values="-I --load-path -s --style", operands=(None, output)),
    builder(
        "webpack webpack-cli rspack", "-o --output-path", only_with="--clean --output-clean", default="dist",
    ),
    builder("tsup", "-d --out-dir --outDir", only_with="--clean", default="dist"),
    builder("tsdown", "-d --out-dir", unless="--no-clean"),
    builder("babel swc", "-d --out-dir", only_with="--delete-dir-on-start", options={"-o": output}),
    builder("typedoc", "--out --html"),
    builder("svelte-package", "-o --output", unless="-p --preserve-output"),
    _framework(
        "vite", worker("", switches="--emptyOutDir", refine=_vite_build), does=Deed.SERVE,
        values="-c --config -m --mode --base --port --target -l --logLevel",
        examples={
            "vite build --outDir src": [Deed.WORK, Mirror("src", as_output=True)],
            "vite build --outDir ../www": [add_to("../www"), Deed.WORK],
        },
    ),
    _framework("next rsbuild wxt", builder("", "-o --outdir"), does=Deed.SERVE),
    _framework("astro vitepress", builder("", "--outDir")),
    _framework("docusaurus", builder("", "--out-dir")),
    _framework("storybook", builder("", "-o --output-dir")),
    _framework("ng ember", builder("", "-o --output-path", unless="--no-delete-output-path")),
    _framework("vue-cli-service vuepress", builder("", "-d --dest", unless="--no-clean")),
    _framework("slidev", builder("", "-o --out")),
    _framework(
        """nuxt nuxi remix react-router gatsby nest react-scripts craco quasar redwood rw qwik vinxi nitro
        plasmo hexo mintlify mint""",
    ),

    _site("mkdocs zensical", builder("", "-d --site-dir", unless="--dirty")),
    _site("mdbook", builder("", "-d --dest-dir")),
    _site("jekyll", builder("", "-d --destination")),
    _site("zola", builder("", "-o --output-dir", only_with="-f --force")),
    _site("quarto", builder("", "--output-dir", unless="--no-clean", options={"-o": output})),
    _site("jupyter-book", worker("", options={"--path-output": add_to})),
    replace(_HUGO, names="hugo", subcommands=subcommands({
        **_SITE, "build": _HUGO, "mod list config env version": Deed.WORK,
    })),
    builder("pelican", "-o --output", only_with="-d --delete-output-directory", default="output"),
    builder("allure", "-o --output --report-dir", only_with="-c --clean"),
    worker(
        "sphinx sphinx-build", values="-M -b --builder -c -D -A -t -j --jobs",
        switches="-a -E -n -q -Q -T -v -W --keep-going", options={"-d -w": output}, refine=_sphinx,
        examples={"sphinx-build -M clean docs src": [Deed.WORK, Mirror("src", as_output=True)]},
    ),
)
