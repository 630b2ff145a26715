"""Python's test runners, linters, servers and runnable modules. `python -m X` is looked up as X."""

import re
from collections.abc import Iterator

from shall.effects import Deed, Effect, Read, Run, RunCode, RunTask, Unknown, Write
from shall.programs.shapes import (
    NOTHING,
    OUTPUTS,
    command,
    exposed,
    formatter,
    group,
    linter,
    named_task,
    output,
    output_file,
    private_server,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, Program, add_to, delete_tree, edit, run_shell
from shall.programs.targets import TEST_DATABASE, TESTS


def _under_python(call: Invocation) -> Iterator[Effect]:
    """A profiler, debugger or coverage tool, which takes a script or module as Python does."""
    if call.operands:
        yield Run(("python", *(["-m"] if call.has("-m --module") else []), *call.operands))


def _snippet(call: Invocation) -> Iterator[Effect]:
    yield RunCode("python", "\n".join([*call.values("-s --setup"), *call.operands]))


def _environments(names: list[str]) -> Iterator[Effect]:
    """The default ones, and those named after a Python, run the tests."""
    yield from (RunTask("other", name) for name in names)
    if any(re.match(r"$|py(py)?\d|py$|\d", name) for name in names):
        yield TEST_DATABASE


# fmt: off
PROGRAMS = (
    # pytest empties the folder that it is given for its temporary files.
    tester(
        "pytest py.test", options={"--basetemp": delete_tree, "--junitxml --junit-xml --html": output},
        switches="-x -q -v -s -l --lf --ff --co --collect-only --pdb --exitfirst --verbose --quiet",
        values="-k -m -p -c -o -W -n -r --deselect --ignore --tb --rootdir --cov",
        examples={"pytest --basetemp=old -k slow": [delete_tree("old"), *TESTS]},
    ),
    tester("unittest nose2 nosetests behave robot ptw mutmut pytest-watch stestr"),
    worker("doctest hypothesis asv"),
    worker(
        """build pyproject-build pip-compile py_compile compileall cython cythonize mypyc pyinstaller nuitka
        cibuildwheel check-manifest check-wheel-contents validate-pyproject stubgen stubtest towncrier
        datamodel-codegen grpc_tools.protoc pybabel""",
        options={"-o": output},
    ),
    worker(
        """mypy dmypy pyright basedpyright pyre pyrefly pytype ty zuban pylint flake8 pyflakes pycodestyle
        pydocstyle bandit vulture radon xenon lizard interrogate deptry lint-imports tach pip-audit safety
        pipdeptree pip-licenses diff-cover refurb tabnanny pydoclint prospector""",
    ),
    tool(
        "ruff",
        {
            "check": linter(
                fix="--fix --fix-only --add-noqa", values="--select --extend-select --output-format",
            ),
            "format": formatter(values="--line-length --target-version"),
            "rule config linter clean analyze": Deed.WORK,
        },
        examples={
            "ruff format --check src": [Deed.WORK, Read("src")],
            "ruff format ../other": [Deed.WORK, edit("../other")],
        },
    ),
    formatter(
        "black blue isort usort pyupgrade ssort", check="--check --check-only --diff",
        values="-l --line-length --profile",
    ),
    linter("autopep8 yapf autoflake docformatter", fix="-i --in-place"),
    linter("djlint", fix="--reformat"),
    tool("coverage", {
        "run": command(
            switches="-m --module", values="--source --include --omit --rcfile --context",
            options={"--data-file": add_to},
            flags_end_at=0, refine=_under_python,
        ),
        "report html xml json lcov combine erase annotate debug": worker("", options={"-o -d": output}),
    }),
    Program(
        "cProfile profile pdb pyinstrument scalene kernprof trace", switches="-m -l -v --html --cli --count",
        values="-s --sort -r", options={"-o --outfile": Write}, flags_end_at=0, refine=_under_python,
    ),
    Program(
        "debugpy", switches="-m --wait-for-client", values="--listen", flags_end_at=0,
        refine=lambda call: [*exposed("--listen")(call), *_under_python(call)],
    ),
    screened("timeit", values="-s --setup -n --number -r --repeat -u --unit", refine=_snippet),
    screened(
        "tox", values="-e -f -m -c",
        refine=lambda call: _environments(call.value("-e").split(",")),
    ),
    screened(
        "nox", values="-s -e --session --sessions -p --python -k -t",
        refine=lambda call: _environments(call.values("-s -e --session --sessions") or [""]),
    ),
    screened("invoke inv poe doit taskipy", flags_end_at=0, refine=named_task),
    screened("fab", Deed.CHANGE_SERVICE, when={"-l --list": NOTHING}),

    screened("json.tool", values="--indent", operands=(Read, output_file), reads_first=True),
    screened("ast dis tokenize pickletools symtable", operands=Read),
    screened("site sysconfig platform pydoc calendar this"),
    # It serves every file below a folder, on all interfaces unless told otherwise.
    screened(
        "http.server SimpleHTTPServer", Deed.SERVE, values="-b --bind -p --protocol -d --directory",
        refine=lambda call: [Read(call.value("-d --directory", "."), recursive=True)],
    ),
    screened("uvicorn gunicorn hypercorn daphne granian waitress-serve gradio sphinx-autobuild", Deed.SERVE),
    tool("fastapi streamlit chainlit litestar langgraph reflex", {
        "dev run": Deed.SERVE,
        "deploy": Deed.DEPLOY,
    }, values="--app"),
    tool("celery", {
        "worker beat flower": Deed.SERVE,
        "status": Deed.QUERY,
        "inspect": group({"conf report": Deed.REVEAL_SECRET}, does=Deed.QUERY),
        "report": Deed.QUERY,
        "purge": Deed.DESTROY_DATA,
        "call control": Deed.CHANGE_SERVICE,
    }, values="-A --app -b --broker"),
    tool("jupyter", {
        "lab notebook server": private_server("", "--ip --ServerApp.ip --NotebookApp.ip"),
        "nbconvert execute": worker("", switches="--execute"),
        "kernelspec": {"list": NOTHING},
    }),
    private_server(
        "jupyter-lab jupyter-notebook tensorboard", "--ip --host", when={"--bind_all": Deed.LISTEN},
    ),
    worker("nbconvert papermill jupytext nbqa nbstripout", switches="--execute"),
    tool("marimo", {
        "edit": private_server("", "--host"),
        "run": Deed.SERVE,
        "check export convert": worker("", options={"-o": output}),
    }),
    tool(
        "memray",
        {
            "run": command(switches="-m", flags_end_at=0, refine=_under_python),
            "flamegraph summary": Deed.WORK,
        },
    ),
    screened("cookiecutter copier", Unknown("a template, which may bring hooks of its own")),
    tool("scrapy", {"crawl runspider check list genspider startproject": Deed.WORK}, options=OUTPUTS),
    Program("watchfiles", values="--filter", operands=(run_shell,)),
)
