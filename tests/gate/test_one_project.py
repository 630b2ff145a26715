"""A repository's subfolders and worktrees share one root, policy and set of precedents."""

import json
from pathlib import Path

import pytest

from shall.config import Folders
from shall.config.load import digest
from shall.history.record import fingerprint

ALLOWS = "[[rules]]\ncommand = 'acme sync'\nlevel = 'allow'\n"
FORBIDS = "[[rules]]\ncommand = 'make'\nlevel = 'deny'\n"
ROOTS = [".", "src", "../other", "../other/src"]


@pytest.fixture(autouse=True)
def _worktree(world):
    world.sh("git worktree add -qb other ../other")


def everywhere(world, command):
    return [world.ask(command, root=root)[0] for root in ROOTS]


def as_released(world, folder, signature=None):
    """The history as release 0.1 would have written it for an agent that started in `folder`."""
    file = world.home / ".claude/shall-history.jsonl"
    records = [json.loads(line) for line in file.read_text().splitlines()]
    for record in records:
        record.pop("repository", None)
        record["project"] = str((world.project / folder).resolve())
        if signature:
            record["stops"] = [record["stops"][0] | {"signature": signature, "key": fingerprint(signature)}]
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_precedents_are_shared_and_outlive_a_worktree(world):
    world.approve("acme sync", root="src")
    world.approve("acme sync", root="../other")
    assert everywhere(world, "acme sync") == ["allow"] * 4
    world.sh("git worktree remove ../other; git init -q nested")
    assert [world.ask("acme sync", root=root)[0] for root in (".", "nested")] == ["allow", "ask"]


@pytest.mark.parametrize("folder", ROOTS)
def test_what_was_learned_under_an_old_root_counts(world, folder):
    world.approve("acme sync")
    world.approve("acme sync")
    as_released(world, folder)
    assert everywhere(world, "acme sync") == ["allow"] * 4


def test_an_old_precedent_keeps_to_its_own_path(world):
    world.sh("mkdir old src/old; echo 1 > old/a.py; echo 2 > src/old/a.py")
    world.approve("rm -rf src/old")
    world.approve("rm -rf src/old")
    as_released(world, "src", "deletes old")
    assert [world.ask(f"rm -rf {path}")[0] for path in ("src/old", "old")] == ["allow", "ask"]


@pytest.mark.parametrize(
    ("command", "signature"),
    [
        ("ssh web docker ps", "ssh web: docker ps"),
        ("acme report 2026-01-02 --json", "acme report 2026-01-02 --json"),
    ],
)
def test_a_precedent_under_an_old_signature_counts(world, command, signature):
    world.approve(command)
    world.approve(command)
    as_released(world, ".", signature)
    assert world.ask(command)[0] == "allow"


@pytest.mark.parametrize("folder", ROOTS)
def test_settings_and_trust_from_anywhere_hold_everywhere(world, shall, folder):
    world.sh(f'printf "{ALLOWS}" | tee .shall.toml > ../other/.shall.toml')
    assert everywhere(world, "acme sync") == ["ask"] * 4
    shall("trust", "--yes", "--project-root", folder)
    shall("config", "set", "kinds.project.work", "ask", "--project-root", folder)
    assert everywhere(world, "acme sync") + everywhere(world, "make") == ["allow"] * 4 + ["ask"] * 4
    shall("trust", "--revoke", "--project-root", folder)
    assert everywhere(world, "acme sync") == ["ask"] * 4


def test_the_files_of_an_old_root_still_hold_there(world):
    folders, src = Folders.of(world.env), world.project / "src"
    (src / ".shall.toml").write_text(ALLOWS)
    world.write(folders.trust_file(src), digest(ALLOWS.encode()).decode())
    world.write(folders.config_file_of(src), FORBIDS)
    assert everywhere(world, "acme sync") == ["ask", "allow", "ask", "ask"]
    assert everywhere(world, "make") == ["allow", "ask", "allow", "allow"]
    assert folders.project_config_file(src) == folders.config_file_of(Path(src))
