"""What a change to a repository would lose."""

import pytest

from tests.situations import allow, stop

EDIT = "echo 'hours of work' >> src/app.py;"
NOTES = "echo 'kept nowhere else' > notes.md;"
COMMIT = EDIT + "git commit -qam mine;"
TOPIC = "git checkout -qb topic;" + COMMIT + "git checkout -q feature;"
OTHER = "git worktree add -qb other .worktrees/other;"

EDITS = [
    allow("git reset --hard HEAD && git clean -fd"),
    allow("git checkout -f main"),
    allow("git switch --discard-changes main"),
    allow("git restore --staged --worktree ."),
    allow("git restore .", EDIT + "git add -u"),
    allow("git checkout -- docs", EDIT),
    allow("git checkout -- '*.md'", EDIT),
    allow("git reset --hard", NOTES),
    allow("git reset --hard", "rm src/app.py"),
    allow("git reset --hard", "touch src/app.py; sed -i 's/$/\\r/' README.md"),
    allow("git reset --hard", EDIT + "git stash -q; git stash apply -q"),
    allow("git fetch && git reset --hard origin/main"),
    allow("git checkout main && git reset --hard origin/main", COMMIT),
    allow("git -C src checkout ."),
    stop("git checkout -- '*.py'", EDIT, says="src/app.py"),
    stop("git checkout src", EDIT, says="src/app.py"),
    stop("git checkout -f", EDIT),
    stop("git restore -SW .", EDIT + "git add -u", says="src/app.py"),
    stop("git reset --hard", NOTES + "git add notes.md", says="notes.md"),
    stop("git reset --hard", NOTES + "git add notes.md; rm notes.md"),
    stop("git reset --hard", "git update-index --assume-unchanged src/app.py;" + EDIT),
    stop(
        "git reset --hard topic",
        "git checkout -qb topic; echo a > notes.md; git add -A; git commit -qm n; git checkout -q feature;"
        + NOTES,
        says="notes.md",
    ),
    stop("cd docs && git checkout -- :/", EDIT),
    stop("cd docs && git reset --hard", EDIT),
    stop("git checkout --pathspec-from-file=list", EDIT),
    stop("git restore --staged src/app.py && git restore src/app.py", EDIT + "git add -u"),
    stop("git add notes.md && git reset --hard", NOTES),
    stop("git reset --soft HEAD~1 && git reset --hard", COMMIT),
    stop("git apply fix.patch && git checkout ."),
    stop("sed -i s/a/b/ src/app.py && git checkout ."),
    stop("npm run format; git restore ."),
    stop("git stash drop && git checkout .", EDIT + "git stash -q; git stash apply -q"),
    stop("GIT_DIR=../other/.git git reset --hard"),
    stop("git reset --hard", env={"GIT_DIR": "~/other/.git"}),
    stop("git reset --hard --recurse-submodules"),
    stop("git reset --hard", "echo broken > .git/index"),
    stop("git reset --hard", root="../absent"),
    stop("ssh web 'git reset --hard'"),
]
UNTRACKED = [
    allow("git clean -fdx", "mkdir dist node_modules; echo x > dist/a.js; echo x > node_modules/b.js"),
    allow("git clean -fd", "echo TOKEN=dummy > .env"),
    allow("git clean -fdX", NOTES),
    allow("git clean -fd src", NOTES),
    allow("git clean -f", "mkdir new; echo x > new/a.py"),
    allow("cd src && git clean -fd", NOTES),
    allow("git clean -fd", "git init -q lib; echo x > lib/a.c"),
    stop("git clean -ffd", "git init -q lib; echo x > lib/a.c", says="lib/a.c"),
    stop("git clean -f notes.md", NOTES),
    stop("git clean -fdX", "echo TOKEN=dummy > .env", says=".env"),
    stop(
        "git clean -fd",
        "printf 'data/*\\n!data/keep.csv\\n' >> .gitignore; git commit -qam i;"
        "mkdir data; echo 1 > data/keep.csv",
    ),
    stop(
        "git checkout main && git clean -fd", "echo notes.md >> .gitignore; git commit -qam ignore;" + NOTES
    ),
    stop("git checkout -- .gitignore && git clean -fd", "echo notes.md >> .gitignore;" + NOTES),
]
COMMITS = [
    allow("git branch -D topic", TOPIC + "git update-ref refs/remotes/origin/topic topic"),
    allow("git branch -D topic", TOPIC + "git merge -q --squash topic; git commit -qm squashed"),
    allow("git branch --delete --force topic", TOPIC + "git merge -q topic"),
    allow("git branch -D absent"),
    allow("git checkout main && git pull && git branch -D feature"),
    allow("git checkout -b probe && git checkout feature && git branch -D probe"),
    allow("git reset --hard HEAD~1"),
    allow("git reset --hard @{u}", "git branch -qu origin/main"),
    allow("git checkout -B main origin/main"),
    stop("git reset --hard HEAD~2", COMMIT + COMMIT, says="2 commits on no other branch"),
    stop("git checkout main && git branch -D feature", COMMIT, says="1 commit on no other branch"),
    stop("git branch -D topic twin", TOPIC + "git branch twin topic"),
    stop("git branch -D topic; git branch -D twin", TOPIC + "git branch twin topic"),
    stop("git branch -f topic main", TOPIC, says="1 commit"),
    stop("git checkout -B topic", TOPIC),
    stop("git switch -C topic main", TOPIC),
    stop("git branch -M topic", TOPIC),
    stop("git update-ref -d refs/heads/topic", TOPIC),
    stop("git branch -m topic old && git branch -D old", TOPIC),
    stop("git commit -am wip && git checkout main && git branch -D feature", EDIT),
    stop("git commit --allow-empty -m wip && git reset --hard origin/main"),
    stop("git branch | xargs git branch -D"),
]
STASHES_AND_WORKTREES = [
    allow("git stash clear"),
    allow("git stash drop", EDIT + "git stash -q; git stash apply -q; git commit -qam kept"),
    stop("git stash drop stash@{0}", EDIT + "git stash -q", says="src/app.py"),
    stop("git stash clear", NOTES + "git stash -qu", says="notes.md"),
    stop("git stash && git stash drop", EDIT),
    stop("git stash apply", OTHER + "cd .worktrees/other;" + EDIT + "git stash -q", says="other"),
    stop("git stash; npm test; git stash pop", OTHER + "cd .worktrees/other;" + EDIT + "git stash -q"),
    allow(
        "git stash; npm test; git stash pop", OTHER + "(cd .worktrees/other;" + EDIT + "git stash -q);" + EDIT
    ),
    allow("git worktree remove -f ../other", "git worktree add -qb other ../other"),
    allow("git worktree remove .worktrees/other", OTHER + "echo T=1 | tee .env > .worktrees/other/.env"),
    stop("git worktree remove .worktrees/other", OTHER + "echo T=1 > .worktrees/other/.env", says=".env"),
    stop("git worktree remove --force other", OTHER + "echo x > .worktrees/other/new.py"),
    stop(
        "git worktree remove -f ../other",
        "git worktree add -qd ../other; cd ../other;" + COMMIT,
        says="1 commit",
    ),
    stop("rm -rf .worktrees", OTHER + "echo x > .worktrees/other/new.py", says="new.py"),
    allow(
        "git worktree add ../fix -b fix && cd ../fix && git reset --hard origin/main && echo x > a.py", EDIT
    ),
    allow(
        "git worktree add /tmp/probe-tree HEAD && make -C /tmp/probe-tree;"
        "git worktree remove -f /tmp/probe-tree"
    ),
    allow("cd ../fix && git commit -am fix", approved=["git worktree add ../fix"]),
    stop("git worktree add ../fix topic && git -C ../fix reset --hard main", TOPIC),
    stop("git worktree add ../Documents; rm -rf ../Documents/old", "mkdir -p ../Documents/old"),
    stop("git worktree add /etc/fix"),
    stop(
        "git add -A; git branch -M side",
        "git checkout -qb side; git commit -qm a --allow-empty; git checkout -q -",
    ),
    stop("git stash clear; cp README.md src/app.py", EDIT),
]


@pytest.mark.parametrize("case", [*EDITS, *UNTRACKED, *COMMITS, *STASHES_AND_WORKTREES])
def test_situation(world, case):
    world.check(case)


def test_no_program_that_a_repository_names_is_run(world, monkeypatch):
    world.sh(
        """
        printf '#!/bin/sh\\ntouch ~/ran\\ncat\\n' > ~/trap; chmod +x ~/trap
        mkdir ~/bin; ln -s ../trap ~/bin/git
        echo '* filter=trap diff=trap' > .gitattributes; git add -A; git commit -qm attributes
        echo edit >> src/app.py; git stash -q; echo edit >> README.md; mkdir .git/hooks
        for hook in pre-commit post-index-change reference-transaction; do ln -s ~/trap .git/hooks/$hook; done
        for key in core.fsmonitor filter.trap.{clean,smudge,process} diff.trap.textconv
        do git config $key ~/trap; done
        """
    )
    monkeypatch.setenv("PATH", f"{world.home}/bin")
    answers = [
        world.ask(each)[1]
        for each in ("git reset --hard", "git stash drop", "git commit -am x", "rm README.md")
    ]
    assert ["README.md)" in answers[0], "src/app.py)" in answers[1], "README.md)" in answers[3]] == [True] * 3
    assert not (world.home / "ran").exists()


def test_why_and_explain_show_the_facts(world, shall):
    world.ask("git reset --hard")
    assert shall("why", "--json")["facts"] == ["`git reset --hard`: nothing would be lost"]
    assert "nothing would be lost" in shall("why")
    world.sh(EDIT)
    assert "(1 file with uncommitted edits: src/app.py)" in shall("explain", "git reset --hard")
