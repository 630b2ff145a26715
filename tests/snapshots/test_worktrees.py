"""A repository is one project, and an exact restore keeps to its own worktree."""

import json
import time

import pytest

from shall.snapshots.scope import stores_folder
from tests.snapshots.trees import configure, listed, read, scope_of, settings_of, wait_for


def stores(project):
    return list(stores_folder(settings_of(project)).glob("*"))


@pytest.mark.parametrize("where", ["../side", ".worktrees/side"])
def test_an_exact_undo_names_what_goes_and_spares_a_worktree_made_since(agent, shall, where):
    agent.sh("echo draft > notes.txt")
    agent.run("rm notes.txt")
    agent.sh(f"""
        echo x > later.txt; git add .; git commit -qm later; git switch -qc mine; git switch -q main
        git worktree add -q -b side {where}; git config branch.side.remote origin; cd {where}
        echo s > s.txt; git add .; git commit -qm theirs; git branch unused
        echo 1 >> s.txt; git stash -q
        echo staged > t.txt; git add .; git gc -q
    """)
    side = agent.at(where)
    theirs = "git log; git status -s; git stash list; git rev-parse unused; git config branch.side.remote"
    state = side.sh(theirs)
    result = shall("undo", "--yes")
    assert result.status == 0
    assert all(
        words in result.out
        for words in ("delete   later.txt", "delete   the branch mine", "move     the branch main")
    )
    assert side.sh(theirs) == state
    assert (
        agent.sh("git log -1 --format=%s; git status --short; git branch --list mine")
        == "second\n?? notes.txt"
    )
    agent.assert_sound()


def test_the_preview_names_commits_branches_and_stashes(agent, shall):
    agent.run("rm README.md")
    agent.sh("git commit -qam 'remove the readme'; git branch later; echo >> src/app.py; git stash -qm aside")
    shown = shall("undo", "--dry-run").out
    assert all(words in shown for words in ("remove the readme", "delete   the branch later", "aside"))


def test_an_exact_undo_in_a_linked_worktree_leaves_the_main_one(agent, shall, monkeypatch):
    agent.sh("git worktree add -q -b side ../side")
    side = agent.at("../side")
    side.sh("git commit -qm theirs --allow-empty; echo edit >> README.md; git add .")
    side.run("git reset -q --hard HEAD~")
    assert "can bring all of it back" in side.reason
    agent.sh("echo x > x; git add .; git commit -qm 'on main'; git switch -qc other; echo y >> x; git add .")
    state = agent.sh("git log --format=%H; git status -sb")
    monkeypatch.chdir(side.folder)
    assert shall("undo", "--yes").status == 0
    assert side.sh("git log -1 --format=%s; git status --short") == "theirs\nM  README.md"
    assert agent.sh("git log --format=%H; git status -sb") == state
    agent.assert_sound()


@pytest.mark.parametrize("bare", [False, True])
def test_a_linked_worktree_is_promised_the_shared_repository(agent, shall, bare):
    agent.sh(
        "git clone -q --bare . ../b.git; git -C ../b.git worktree add -q ../side main"
        if bare
        else "git worktree add -q -b side ../side"
    )
    side = agent.at("../side")
    side.sh("echo edit >> README.md; git stash -q")
    ref = side.run("git stash clear")
    assert "can bring all of it back" in side.reason
    shall("undo", ref, "--yes")
    assert "+edit" in side.sh("git stash show -p")


@pytest.mark.parametrize("where", ["../side", ".worktrees/side"])
@pytest.mark.parametrize("form", ["ID", "exact"])
@pytest.mark.parametrize("command", ["rm {}/s.txt", "git -C {} clean -qfd", "git worktree remove --force {}"])
def test_a_sibling_worktree_is_covered(agent, shall, where, form, command):
    agent.sh(f"git worktree add -q -b side {where}; echo draft > {where}/s.txt")
    ref = agent.run(command.format(where))
    assert "cannot" not in agent.reason
    assert shall("undo", *[ref] * (form == "ID"), "--yes").status == 0
    assert agent.at(where).sh("cat s.txt; git status -sb") == "draft\n## side\n?? s.txt"
    agent.assert_sound()


def test_an_agent_in_a_subfolder_has_the_whole_repository_saved(agent, shall):
    agent.sh("echo edit >> README.md")
    ref = agent.at("src").run("git reset -q --hard")
    shall("undo", ref, "--yes")
    assert agent.text("README.md").endswith("edit\n")
    assert stores(agent.folder) == [scope_of(agent.folder).folder]


def test_worktrees_share_one_store_and_its_content(agent, shall):
    agent.sh(
        "head -c 3000000 /dev/urandom > blob; git add .; git commit -qm blob; git worktree add -q ../side"
    )
    agent.run("rm README.md")
    [size] = [store["bytes"] for store in json.loads(shall("stores", "--json").out)]
    agent.at("../side").run("rm README.md")
    [later] = json.loads(shall("stores", "--json").out)
    assert later["bytes"] < size + 1_500_000
    number = listed(agent.folder.parent / "side")[-1].number
    assert "is of another worktree" in shall("rollback", number).err


def test_a_deleted_worktree_is_restored_from_inside_it(agent, shall, monkeypatch):
    agent.sh("git worktree add -q -b side ../side; echo draft > ../side/s.txt")
    side = agent.at("../side")
    state = read(side.folder)
    monkeypatch.chdir(side.folder)
    side.run(f"rm -rf {side.folder}")
    assert shall("undo", "--yes").status == 0
    assert read(side.folder) == state


@pytest.mark.parametrize("home_is_a_repository", [False, True])
def test_outside_a_repository_only_what_is_named_is_saved(agent, shall, monkeypatch, home_is_a_repository):
    agent.sh(
        "cd ~; mkdir -p Documents/old; cd Documents; echo private > tax.pdf; echo a > a.txt; echo b > old/b"
    )
    agent.sh("git init -q ~" if home_is_a_repository else "true")
    documents = agent.at("../Documents")
    documents.run("ls")
    documents.propose("frobnicate")
    time.sleep(0.5)
    assert stores(agent.folder) == []
    ref = documents.run("rm -r a.txt old")
    assert "can bring all of it back" in documents.reason
    monkeypatch.chdir(documents.folder)
    assert "only a.txt, old" in shall("snapshots").out.replace("old, a.txt", "a.txt, old")
    assert "does not hold tax.pdf" in shall("rollback", 0, "tax.pdf").err
    documents.sh("echo later > later.txt")
    assert shall("undo", ref, "--dry-run").out.count("restore") == 3
    assert shall("undo", "--yes").status == 0
    assert documents.sh("cat a.txt old/b later.txt") == "a\nb\nlater"


def test_the_home_folder_is_never_a_project(agent):
    agent.sh("git init -q ~; echo x > ~/notes.txt")
    agent.at("..").propose("rm notes.txt")
    assert stores(agent.folder) == []


def test_each_worktree_has_its_baseline(agent):
    configure(quiet_seconds=0.2)
    agent.sh("git worktree add -q ../side")
    for each in agent, agent.at("../side"):
        each.run("ls")
        wait_for(lambda each=each: any(snapshot.baseline for snapshot in listed(each.folder)))
