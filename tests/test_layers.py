"""Layers import one way, the pure ones do no I/O, and the public API stays as it is."""

import ast
import graphlib
import re
from collections import Counter
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import shall
from shall.agents import AGENTS
from shall.effects import Deed
from shall.effects.steps import Notice
from shall.policy.kinds import KINDS
from tests.verdicts import assess

PACKAGE = Path(shall.__file__).parent
# Each may import those before it.
ORDER = (
    "core config effects bash languages programs analysis policy host agents judge history snapshots gate "
    "service sandbox evaluation cli __main__".split()
)
ONLY = {
    "core": set(),
    "config": {"core"},
    "effects": set(),
    "bash": {"effects"},
    "languages": {"effects"},
    "programs": {"effects"},
    "analysis": {"core", "effects", "bash", "languages", "programs"},
    "policy": {"core", "effects"},
    "host": {"core", "effects"},
    "agents": {"core", "config"},
    "snapshots": {"core", "config", "host"},
}
PURE = ("effects", "bash", "languages", "programs", "analysis", "policy")
IO_MODULES = {
    "os",
    "pathlib",
    "glob",
    "shutil",
    "socket",
    "subprocess",
    "tempfile",
    "time",
    "urllib",
    "httpx",
}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def files_of(layer):
    return list((PACKAGE / layer).rglob("*.py")) or [PACKAGE / f"{layer}.py"]


def test_every_layer_has_a_place():
    assert {path.stem for path in PACKAGE.iterdir()} - {"__init__", "__pycache__"} == set(ORDER)


@pytest.mark.parametrize("layer", ORDER)
def test_imports_go_one_way(layer):
    allowed = {layer, "__version__", *ONLY.get(layer, ORDER[: ORDER.index(layer)])}
    for file in files_of(layer):
        used = {name.split(".")[1] for name in imports(file) if name.startswith("shall.")}
        assert used <= allowed, file


@pytest.mark.parametrize("layer", PURE)
def test_pure_layers_do_no_io(layer):
    for file in files_of(layer):
        assert not {name.split(".")[0] for name in imports(file)} & IO_MODULES, file
        calls = [node.func for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Call)]
        assert not {call.id for call in calls if isinstance(call, ast.Name)} & {
            "open",
            "print",
            "input",
        }, file


def test_the_public_api(project):
    assert shall.__all__ == ["Verdict", "__version__", "decide"]
    verdict = shall.decide("rm a", cwd=project, project_root=project)
    assert isinstance(verdict, shall.Verdict)
    assert list(verdict.as_json()) == ["command", "decision", "level", "by", "reason", "capabilities"]


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, mismatches `(?:x)*+`. Write `(?>(?:x)*)`."""
    possessive = re.compile(r"(?<!\\)\)([*+?]|\{+\d*,\d*\}+)\+")
    assert [file for file in PACKAGE.rglob("*.py") if possessive.search(file.read_text())] == []


@pytest.mark.parametrize("file", ["__init__.py", "service/client.py", "policy/kinds.py"])
def test_all_of_its_own_code_is_protected(file):
    assert [finding.kind for finding in assess(f"echo x > {PACKAGE.resolve() / file}").stops] == [
        "self.change"
    ]


def test_one_name_means_one_thing():
    classes = (node for file in PACKAGE.rglob("*.py") for node in ast.parse(file.read_text()).body)
    names = Counter(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def folders():
    return [folder for folder in (PACKAGE, *PACKAGE.rglob("*")) if (folder / "__init__.py").exists()]


def test_the_layout_stays_small_enough_to_take_in():
    assert len(list(PACKAGE.glob("*.py"))) <= 3
    crowded = {folder.name for folder in folders() if len(list(folder.glob("*.py"))) > 20}
    assert crowded <= {"catalog", "cli", "agents"}


def test_no_folders_import_each_other():
    """A folder's own modules and its subfolders may, as parts of one thing."""
    names = {".".join(folder.relative_to(PACKAGE.parent).parts): folder for folder in folders()}
    uses = {}
    for name, folder in names.items():
        used = {target for file in folder.glob("*.py") for target in imports(file)}
        homes = {
            max((n for n in names if f"{target}.".startswith(f"{n}.")), key=len, default="shall")
            for target in used
        }
        uses[name] = {home for home in homes if not f"{name}.".startswith(f"{home}.")}
    uses["shall"] = set()
    assert list(graphlib.TopologicalSorter(uses).static_order())


def test_the_tests_mirror_the_source():
    folders = {path.parent.name for path in Path(__file__).parent.glob("*/test_*.py")}
    assert folders - {"integration", "released", "soak"} <= set(ORDER)


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_an_agents_facts_stay_in_its_package(agent):
    # Gemini is a model provider too and the parser has a cursor, so those clients are known by these.
    words = {
        "gemini": r"gemini[ _-]cli|(?<![\w)])\.gemini|BeforeTool",
        "cursor": r"cursor[_-](version|agent)|[\"'/]\.cursor",
    }.get(agent.name, rf"(?<![a-z]){agent.name}(?![a-z])")
    outside = (
        file
        for file in PACKAGE.rglob("*.py")
        if not {"agents", "catalog"} & set(file.parts[len(PACKAGE.parts) :])
    )
    assert len(naming := [file for file in outside if re.search(words, file.read_text(), re.I)]) <= 3, naming


def test_every_deed_and_notice_is_a_kind():
    assert {*Deed, *get_args(get_type_hints(Notice)["kind"])} <= KINDS.keys()
