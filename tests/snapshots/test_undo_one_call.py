"""`shall undo ID`, through the hook and with real git."""

import os
import pty
import shutil
import subprocess
import sys

import pytest

from tests import hooks
from tests.snapshots.agent import Agent
from tests.snapshots.trees import read


def test_later_files_edits_commits_and_worktrees_stay(agent, shall):
    agent.sh("echo draft > notes.txt")
    ref = agent.run("rm notes.txt")
    agent.run("echo new > later.txt; git add .; git commit -qm later; git worktree add -q -b side ../side")
    agent.sh("echo edit >> README.md")
    expected = read(agent.folder)
    result = shall("undo", ref, "--yes")
    assert (result.status, result.out.splitlines()[1]) == (0, "  restore  notes.txt")
    assert agent.text("notes.txt") == "draft\n"
    assert {path: entry for path, entry in read(agent.folder).items() if path != "notes.txt"} == expected
    assert "nothing to change" in shall("undo", ref, "--yes").out


def test_what_others_do_while_the_command_runs_is_not_its_doing(agent, shall):
    agent.sh("echo a > a.txt")
    ref = agent.use("Bash", {"command": "rm a.txt"}, lambda: agent.sh("rm a.txt; echo mine > README.md"))
    shall("undo", ref, "--yes")
    assert (agent.text("a.txt"), agent.text("README.md")) == ("a\n", "mine\n")


def test_a_later_edit_is_merged(agent, shall):
    agent.sh("sed -i 's/^2$/two/' src/app.py")
    ref = agent.run("git checkout -- src/app.py")
    agent.sh("sed -i 's/^19$/nineteen/' src/app.py")
    assert "  merge    src/app.py" in shall("undo", ref, "--yes").out
    assert agent.sh("grep '[a-z]' src/app.py") == "two\nnineteen"


@pytest.mark.parametrize("command", ["git checkout -- README.md", "rm README.md"])
def test_where_no_merge_is_clean_both_versions_are_kept(agent, shall, command):
    agent.sh("echo earlier >> README.md")
    ref = agent.run(command)
    agent.sh("echo later >> README.md")
    later = agent.text("README.md")
    result = shall("undo", ref, "--yes")
    assert f"README.md: the earlier one is .shall-undo/{ref}/README.md" in result.out
    assert (agent.text("README.md"), agent.text(f".shall-undo/{ref}/README.md")) == (
        later,
        "shop\nmore\nearlier\n",
    )
    assert agent.sh("git status --short") == "M README.md"


def test_a_hard_reset_gives_back_commits_edits_and_what_was_staged(agent, shall):
    agent.sh("echo staged > new.txt; git add new.txt; echo edited >> new.txt; echo x >> src/app.py")
    state = agent.sh("git log --format=%H; git status --short; git diff; git diff --cached")
    ref = agent.run("git reset -q --hard HEAD~")
    assert f"`shall undo {ref}` can bring all of it back." in agent.reason
    assert "move     the branch main" in shall("undo", ref, "--yes").out
    assert agent.sh("git log --format=%H; git status --short; git diff; git diff --cached") == state
    agent.assert_sound()


def test_a_branch_that_has_moved_on_stays_and_its_dropped_commits_get_another(agent, shall):
    tip = agent.sh("git rev-parse HEAD")
    ref = agent.run("git reset -q --hard HEAD~")
    agent.sh("echo x > later.txt; git add .; git commit -qm later")
    assert f"the branch main-before-{ref}" in shall("undo", ref, "--yes").out
    assert agent.sh(f"git log -1 --format=%s; git rev-parse main-before-{ref}") == f"later\n{tip}"
    assert agent.text("README.md") == "shop\nmore\n"
    agent.assert_sound()


def test_a_reset_to_a_later_commit_is_taken_back_whole(agent, shall):
    agent.sh("git switch -qc ahead; echo a > a.txt; git add .; git commit -qm ahead; git switch -q main")
    agent.sh("echo edit >> README.md")
    shall("undo", agent.run("git reset -q --hard ahead"), "--yes")
    assert agent.sh("git log -1 --format=%s; git status --short") == "second\n M README.md"


def test_a_commit_that_the_command_made_stays(agent, shall):
    shall("undo", agent.run("rm README.md && git commit -qam tidy"), "--yes")
    assert agent.sh("git log -1 --format=%s; git status --short") == "tidy\n?? README.md"


def test_branches_stashes_and_pruned_objects_come_back_beside_later_ones(agent, shall):
    agent.sh("""
        git switch -qc topic; echo t > t.txt; git add .; git commit -qm topic; git switch -q main
        git config branch.topic.description kept; git tag -am v v1 topic
        for n in 1 2; do echo $n >> README.md; git stash -qm stash$n; done; git pack-refs --all
    """)
    ref = agent.run(
        "git branch -qD topic; git tag -d v1; git stash clear; "
        "git reflog expire --expire=now --all; git gc -q --prune=now"
    )
    agent.sh(
        "echo 3 >> README.md; git stash -qm stash3; git branch later; git commit -qm later --allow-empty"
    )
    inode = os.stat(agent.folder / ".git").st_ino
    assert "dropped the stash 'On main: stash1'" in shall("undo", "--list").out
    assert shall("undo", ref, "--yes").status == 0
    assert agent.sh("git show topic:t.txt v1:t.txt; git config branch.topic.description") == "t\nt\nkept"
    assert agent.sh("git stash list --format=%s").split()[2::3] == ["stash3", "stash2", "stash1"]
    assert agent.sh("git log -1 --format=%s; git branch --list later") == "later\n  later"
    assert os.stat(agent.folder / ".git").st_ino == inode
    agent.assert_sound()


def test_objects_that_were_only_packed_since_are_not_added_again(agent, shall):
    agent.sh("git gc -q; git commit -qm loose --allow-empty; git branch topic")
    ref = agent.run("git branch -qD topic")
    agent.sh("git gc -q")
    assert "objects" not in shall("undo", ref, "--yes").out


def test_a_deleted_branch_whose_name_is_taken_again(agent, shall):
    agent.sh("git switch -qc topic; git commit -qm old --allow-empty; git switch -q main")
    ref = agent.run("git branch -qD topic")
    agent.sh("git branch topic/new")
    shall("undo", ref, "--yes")
    assert agent.sh(f"git log -1 --format=%s topic-before-{ref}") == "old"
    agent.assert_sound()


@pytest.mark.parametrize("since", ["true", "git init -q -b main --template=; git add .; git commit -qm anew"])
def test_a_deleted_repository(agent, shall, since):
    tip = agent.sh("git rev-parse HEAD")
    ref = agent.run("rm -rf .git")
    agent.sh(f"echo later > later.txt; {since}")
    assert shall("undo", ref, "--yes").status == 0
    assert tip in agent.sh("git rev-list --all")
    assert ("anew" in agent.sh("git log --format=%s"), agent.has("later.txt")) == (since != "true", True)
    agent.assert_sound()


def test_a_deleted_project_from_any_folder(agent, shall, monkeypatch):
    state = read(agent.folder)
    ref = agent.run(f"rm -rf {agent.folder}")
    monkeypatch.chdir("/")
    assert shall("undo", ref[:6].upper(), "--yes").status == 0
    assert read(agent.folder) == state


def test_a_repository_with_sha256_names(agent, shall):
    agent.sh("rm -rf .git; git init -q -b main --object-format=sha256; git add .; git commit -qm one")
    agent.sh("git commit -qm two --allow-empty; echo s > s.txt; git add s.txt")
    shall("undo", agent.run("git reset -q --hard HEAD~"), "--yes")
    assert agent.sh("git log -1 --format=%s; git status --short") == "two\nA  s.txt"


@pytest.mark.parametrize("tool", ["Write", "Edit"])
def test_file_tools_are_covered_and_stay_silent(agent, shall, tool):
    agent.sh("echo draft > notes.txt")
    path = agent.folder / "notes.txt"
    ref = agent.use(tool, {"file_path": str(path)}, lambda: path.write_text("gone"))
    assert agent.decision is None
    assert "overwrote notes.txt" in shall("undo", "--list").out
    shall("undo", ref, "--yes")
    assert agent.text("notes.txt") == "draft\n"


def test_a_new_file_and_a_read_leave_no_trace(agent):
    assert (
        agent.use("Write", {"file_path": str(agent.folder / "new")}, lambda: agent.sh("echo > new")) is None
    )
    assert agent.use("Read", {"file_path": str(agent.folder / "README.md")}, lambda: None) is None


@pytest.mark.parametrize("arguments", [lambda ref: [ref], lambda ref: []])
def test_a_patch_of_codex(agent, shall, arguments):
    agent.sh("echo draft > notes.txt; echo edit >> README.md")
    patch = "*** Begin Patch\n*** Delete File: notes.txt\n*** Add File: README.md\n+x\n*** End Patch"
    codex = Agent(agent.env, agent.folder, "codex")
    ref = codex.use("apply_patch", {"command": patch}, lambda: agent.sh("rm notes.txt; echo x > README.md"))
    shall("undo", *arguments(ref), "--yes")
    assert (agent.text("notes.txt"), agent.text("README.md")) == ("draft\n", "shop\nmore\nedit\n")


def test_a_call_whose_end_is_not_reported_takes_back_no_later_edit(agent, shall):
    agent.sh("echo edit >> README.md; echo draft > notes.txt")
    ref = agent.run("git reset -q --hard && git clean -qfd", reported=False)
    agent.sh("echo later >> src/app.py")
    assert "Its end was not reported" in shall("undo", ref, "--yes").out
    assert [agent.text(name).split()[-1] for name in ("README.md", "notes.txt", "src/app.py")] == [
        "edit",
        "draft",
        "later",
    ]


def test_it_works_with_the_history_off(agent, shall):
    agent.env["SHALL_HISTORY"] = os.devnull
    agent.sh("echo edit >> src/app.py")
    agent.run("rm -rf src")
    shall("undo", agent.reason.split("`shall undo ")[1][:8], "--yes")
    assert agent.has("src/app.py")


def test_the_log_leads_to_it(agent, shall):
    ref = agent.run("rm README.md")
    assert "shall undo ID" in shall("log").err
    assert f"shall undo {ref}" in shall("why").out
    assert f"shall undo {ref}" in shall("snapshots").out
    assert f"To keep that: shall undo {ref}" in shall("undo", "--dry-run").out


def test_bad_ids_are_named(agent, shall):
    # Before any call, since one ID in 16 starts with a 3.
    assert "use `shall rollback 3`" in shall("undo", "3").err
    assert "was not saved" in shall("undo", agent.run("ls")).err
    for odd in "", "%", "\udcff", "x" * 5000:
        assert "no saved command has the ID" in shall("undo", odd).err


@pytest.mark.parametrize(
    ("typed", "there"), [("\ny\n", "bl"), ("2\ny\n", "al"), ("all\ny\n", "b"), ("q\n", "l")]
)
def test_at_a_terminal_it_lists_the_commands_and_offers_one_alone_first(agent, typed, there):
    agent.sh("echo a > a; echo b > b")
    refs = agent.run("rm a"), agent.run("rm b")
    agent.sh("echo l > l")
    primary, terminal = pty.openpty()
    os.write(primary, typed.encode())
    subprocess.run([sys.executable, "-m", "shall", "undo"], stdin=terminal, stdout=terminal, timeout=60)
    shown = os.read(primary, 65536).decode()
    os.close(primary), os.close(terminal)
    assert shown.index(refs[1]) < shown.index("deleted b") < shown.index(refs[0]) < shown.index("deleted a")
    assert "".join(name for name in "abl" if agent.has(name)) == there


def test_a_refused_command_is_not_undone(agent, shall):
    agent.propose("git reset --hard")
    history = agent.folder.parent / ".claude/shall-history.jsonl"
    history.write_text(history.read_text().replace('"executed":null', '"outcome":"rejected"'))
    shutil.rmtree(agent.folder / "src")
    assert "never ran" in shall("undo", hooks.records(agent.env)[-1]["ref"], "--yes").err
    assert "No recorded command" in shall("undo", "--list").out
