"""Tables of commands with all that their findings say. The commands are text, and never run.

A command starts its line, and each of its findings follows on an indented one:

    LEVEL REACH KIND: SENTENCE | stake PATHS | covers SIGNATURE | also CAPABILITIES

A part that is left out must be empty, and a line that starts with `|` continues the one above. Findings that
only read are not listed.
"""

import fnmatch
import re

import pytest

from shall.gate import rules
from shall.host.machine import Host
from shall.policy import Reach
from tests.verdicts import HOME, PROJECT, assess


def cases(text):
    blocks = re.findall(r"^([^#\s].*)\n((?: .*\n)*)", re.sub(r"\n +\|", " |", text), re.MULTILINE)
    return [
        pytest.param(command, sorted(map(str.strip, rows.splitlines())), id=command)
        for command, rows in blocks
    ]


def acting(command, **where):
    """The findings that do more than read."""
    return [finding for finding in assess(command, **where).findings if finding.reach is not Reach.NOTHING]


def described(findings):
    return sorted(map(_row, findings))


def found(command, **where):
    return described(acting(command, **where))


def _row(finding):
    details = {
        "stake": " ".join(path.replace(PROJECT, ".").replace(HOME, "~") for path in finding.paths),
        "covers": finding.signature,
        "also": " ".join(sorted(finding.capabilities - finding.kind.capabilities)),
    }
    head = f"{finding.level.name.lower()} {finding.reach.name.lower()} {finding.kind}: {finding.sentence}"
    return " | ".join([head, *(f"{name} {value}" for name, value in details.items() if value)])


def imagine(monkeypatch, files=None, links=None, worktrees=(), repository=PROJECT):
    """Make the rules see these files, with their text, and no others. Paths start from the project."""

    def absolute(path):
        return HOME + path[1:] if path.startswith("~") else path if path[0] == "/" else f"{PROJECT}/{path}"

    texts = {absolute(path): text for path, text in (files or {}).items()}
    targets = {absolute(path): absolute(target) for path, target in (links or {}).items()}

    class Imagined(Host):
        def real_path(self, path):
            return targets.get(path) or super().real_path(path)

        def kind_of(self, path):
            is_folder = any(file.startswith(path + "/") for file in texts)
            return "file" if path in texts else "folder" if is_folder else None

        def text_of(self, path):
            return texts.get(path)

        def matches(self, pattern):
            return [file for file in fnmatch.filter(texts, pattern) if file.count("/") == pattern.count("/")]

        def repository_of(self, folder):
            roots = (file.removesuffix("/.git/HEAD") for file in texts if file.endswith("/.git/HEAD"))
            return max((root for root in roots if f"{folder}/".startswith(root + "/")), default=None)

        def worktrees(self, of):
            return map(absolute, worktrees) if of == repository else ()

    monkeypatch.setattr(rules, "Host", Imagined)
