"""What a prompt says that undo can do, and what `trust` lets through. No command here is run."""

import pytest

from tests.snapshots.trees import configure

BEYOND_UNDO = {
    "rm -rf src ~/outside": "outside",
    "rm -rf src {scratch}/kept": "kept",
    "rm -rf src link/": "outside",
    "rm -rf src */": "outside",
    "rm -rf src; rm l*/data": "outside",
    "rm -rf src; find -L . -name data -delete": "outside",
    "rm -rf src; fd -L data -x rm": "outside",
    "rm -rf src; for f in *.lnk; do echo x > $f; done": "outside",
    "GIT_DIR=~/outside/.git git reset --hard": "GIT_DIR",
    "export GIT_COMMON_DIR=~/outside/.git; git stash clear": "GIT_COMMON_DIR",
    "git --git-dir ~/outside/.git reset --hard; git reset --hard": "--git-dir",
    "git reset --hard HEAD~ && git push --force origin topic": "git push --force",
    "rm -rf src && psql -c 'drop table users'": "psql",
    "git clean -fdx && docker compose down -v": "docker compose down -v",
    "git reset --hard && frobnicate": "frobnicate",
}


@pytest.fixture
def scratch(agent, tmp_path):
    agent.sh(f"""
        mkdir ~/outside; echo x > ~/outside/data; echo x > {tmp_path}/kept; echo edit >> src/app.py
        ln -s ~/outside link; ln -s ~/outside/data a.lnk; echo x >> README.md; git stash push -q README.md
        echo draft > src/draft.py
    """)
    return tmp_path


def test_no_promise_and_no_trust_unless_every_harm_is_covered(agent, scratch):
    for trust in False, True:
        configure(trust=trust)
        for command, part in BEYOND_UNDO.items():
            reason = agent.propose(command.format(scratch=scratch))
            assert agent.decision == "ask", command
            assert "can bring" not in reason, command
            assert part in reason.partition("cannot bring all of it back")[2], command


def test_trust_passes_what_is_covered(agent, scratch):
    configure(trust=True)
    for command in (
        "rm -rf src",
        "git reset --hard && ls > /tmp/absent",
        "git clean -fd; git stash clear",
        "find . -delete",
    ):
        agent.propose(command)
        assert agent.decision == "allow", command


def test_git_that_is_pointed_elsewhere_from_outside_the_command(agent, scratch):
    configure(trust=True)
    agent.env["GIT_DIR"] = str(agent.folder.parent / "outside/.git")
    assert "git acts where GIT_DIR points" in agent.propose("git reset --hard")
    del agent.env["GIT_DIR"]
    agent.sh("git config core.worktree ~/outside")
    assert "outside (outside the project)" in agent.propose("git reset --hard")


def test_a_users_allow_does_not_make_harm_undoable(agent, scratch):
    configure()
    settings = agent.folder.parent / ".config/shall/config.toml"
    settings.write_text('[[rules]]\ncommand = "docker compose ..."\nlevel = "allow"\n')
    assert "cannot take back that `docker compose down -v`" in agent.propose(
        "git reset --hard; docker compose down -v"
    )
