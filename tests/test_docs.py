"""The manual's examples are run, and its links followed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from shall.config import load_settings
from shall.gate import rules
from tests.verdicts import level_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
        )
    ]


@pytest.mark.parametrize("block", blocks("console"))
def test_console_examples_print_what_is_shown(block, project, env):
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
    assert examples
    for command, shown in examples:
        result = subprocess.run(
            ["bash", "-c", command], env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        lines = ("(?:.*\n)*" if line == "..." else re.escape(line) + " *\n" for line in shown.splitlines())
        assert re.fullmatch("".join(lines), result.stdout), result.stdout


@pytest.mark.parametrize("block", blocks("toml"))
def test_toml_examples_are_valid_settings(block, env):
    file = Path(env["HOME"], ".config/shall/config.toml")
    file.parent.mkdir(parents=True)
    file.write_text(block)
    settings = load_settings({"HOME": env["HOME"]}, None)
    rules.levels_of(settings)
    assert settings.sources


def test_the_policy_table_gives_the_real_levels():
    rows = re.findall(r"\| `(.+)` \| (allow|judge|ask|deny) \|$", (ROOT / "docs/policy.md").read_text(), re.M)
    assert len(rows) > 5
    assert [(command, level_of(command)) for command, _ in rows] == rows


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
