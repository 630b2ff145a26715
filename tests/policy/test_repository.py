"""What git may lose, and where. The reach decides what a snapshot may excuse."""

import pytest

from tests.policy.tables import cases, found, imagine

IN_THE_PROJECT = r"""
git commit -m x
    allow work git.record: records work in git
git checkout main
    allow work git.record: records work in git
git checkout "$BRANCH"
    allow work git.record: records work in git
git stash
    allow project git.rework: changes files or the index through git | stake .
git commit --amend
    allow project git.rewrite: rewrites local git history | stake .
git remote add a b
    judge world git.remote: changes where git pushes and fetches | covers git remote add a b
git update-ref -d refs/heads/x
    judge world git.internals: changes git's refs by hand | covers git update-ref -d refs/heads/x
git config core.hooksPath x
    allow work git.record: records work in git
    judge world git.internals: changes git's hooks by hand | covers git config core.hooksPath x
git stash drop
    ask project git.drop: drops stashes or unmerged commits | stake ./.git
git -C src reset --hard
    ask project git.discard: discards the uncommitted work in the project | stake .
git clean -fd
    ask project git.clean: deletes untracked files in the project | stake .
git clean -fd src dist
    ask project git.clean: deletes untracked files in src | stake ./src
    allow project file.delete: deletes dist | stake ./dist
git restore LICENSE 'app/[id]/page.tsx'
    judge project git.restore: throws away the edits to LICENSE | stake ./LICENSE | covers restores LICENSE
    judge project git.restore: throws away the edits to app/[id]/page.tsx | stake ./app
        | covers restores app/[id]/page.tsx
git restore Makefile
    judge project git.restore: throws away the edits to Makefile | stake ./Makefile | covers restores Makefile
git restore docs 'src/*.py'
    ask project git.discard: discards the uncommitted work in docs | stake ./docs
    ask project git.discard: discards the uncommitted work in src/*.py | stake ./src
git restore "$FILE"
    ask project git.discard: discards the uncommitted work in … | stake .
"""

IN_ANOTHER_REPOSITORY = r"""
git -C ../api commit -m x
    judge machine file.write-outside: writes in ~/api, outside the project | stake ~/api
        | covers writes under ~/api
    allow work git.record: records work in git
git -C ../api reset --hard
    judge machine file.write-outside: writes in ~/api, outside the project | stake ~/api
        | covers writes under ~/api
    ask machine git.discard: discards the uncommitted work in ~/api | stake ~/api
cd ../api && git restore a.py
    judge machine file.write-outside: writes in ~/api, outside the project | stake ~/api
        | covers writes under ~/api
    judge machine git.restore: throws away the edits to ~/api/a.py | stake ~/api/a.py
        | covers restores ~/api/a.py
git -C /tmp/clone-1 reset --hard
    allow work git.record: records work in git
git -C /tmp/clone-1 restore a.py
    allow work git.record: records work in git
git -C /tmp/clone-1 restore ~/project/a.py
    judge project git.restore: throws away the edits to a.py | stake ./a.py | covers restores a.py
"""

PUSHING = r"""
git push
    allow world git.push: pushes the current branch
git push upstream HEAD:main
    judge world git.push-protected: pushes to main, a protected branch | covers git push upstream main
git push --force-with-lease
    judge world git.push-lease: overwrites the current branch on the remote
        | covers git push --force-with-lease origin the current branch
git push --force-with-lease origin "$BRANCH"
    ask world git.force-push: overwrites … on the remote
git push -f origin x
    ask world git.force-push: overwrites x on the remote
git push origin :x
    ask world git.delete-remote: deletes x on the remote
git push origin :main
    deny world git.force-push-protected: destroys the remote main
git push -f origin 'refs/heads/*:refs/heads/*'
    deny world git.force-push-protected: destroys the remote *
git push git@a.example:b.git x
    allow world git.push: pushes x
    judge world git.push-elsewhere: pushes to git@a.example:b.git, outside the project
        | covers git push to git@a.example:b.git
git -C ../api push origin x
    allow world git.push: pushes x
    judge world git.push-elsewhere: pushes to the remote of ~/api, outside the project
        | covers git push origin x from ~/api
git -C ../api push origin main
    judge world git.push-protected: pushes to main, a protected branch
        | covers git push origin main from ~/api
"""


@pytest.mark.parametrize(("command", "expected"), cases(IN_THE_PROJECT + IN_ANOTHER_REPOSITORY + PUSHING))
def test_by_the_text_alone(command, expected):
    assert found(command) == expected


ON_DISK = r"""
git checkout notes
    judge project git.restore: throws away the edits to notes | stake ./notes | covers restores notes
git checkout chart.js
    ask project git.discard: discards the uncommitted work in chart.js | stake ./chart.js
git -C libs/a/src reset --hard
    ask project git.discard: discards the uncommitted work in libs/a | stake ./libs/a
"""


@pytest.mark.parametrize(("command", "expected"), cases(ON_DISK))
def test_with_files_and_a_nested_repository(monkeypatch, command, expected):
    imagine(monkeypatch, {"notes": "x", "chart.js/index.js": "x", "libs/a/.git/HEAD": "x"})
    assert found(command) == expected


def test_a_project_named_like_a_file_is_not_one_file():
    assert found("git restore .", cwd="/srv/next.js", project="/srv/next.js") == [
        "ask project git.discard: discards the uncommitted work in the project | stake /srv/next.js"
    ]
