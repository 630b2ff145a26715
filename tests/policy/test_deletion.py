"""What a deletion puts at stake, by where the path lies and what its name says."""

import pytest

from tests.policy.tables import acting, cases, found, imagine
from tests.verdicts import assess

IN_THE_PROJECT = r"""
rm src/old.py
    allow project file.delete: deletes src/old.py | stake ./src/old.py
rm -rf src/old.py Notes.TXT
    allow project file.delete: deletes src/old.py | stake ./src/old.py
    allow project file.delete: deletes Notes.TXT | stake ./Notes.TXT
rm -rf dist/* bin/*
    allow project file.delete: deletes dist/* | stake ./dist
    allow project file.delete: deletes bin/* | stake ./bin
rm *.log test-*.db
    allow project file.delete: deletes *.log | stake .
    allow project file.delete: deletes test-*.db | stake .
rm -rf lib
    judge project file.delete-source: deletes lib, which may hold source files | stake ./lib
        | covers deletes lib
rm -rf src/build
    judge project file.delete-source: deletes src/build, which may hold source files | stake ./src/build
        | covers deletes src/build
rm -rf src/node_modules/a/build dist/src/cache
    allow project file.delete: deletes src/node_modules/a/build | stake ./src/node_modules/a/build
    allow project file.delete: deletes dist/src/cache | stake ./dist/src/cache
rm src/*.py
    judge project file.delete-source: deletes src/*.py, which may hold source files | stake ./src
        | covers deletes src/*.py
rm -rf src/$RANDOM.py
    judge project file.delete-source: deletes src/….py, which may hold source files | stake ./src
        | covers deletes src/….py
rm app.db
    judge project file.delete-unique: deletes app.db, which nothing can rebuild | stake ./app.db
        | covers deletes app.db
rm .env.bak .env.backup .env.orig .env.tmp
    allow project file.delete: deletes .env.bak | stake ./.env.bak
    allow project file.delete: deletes .env.backup | stake ./.env.backup
    allow project file.delete: deletes .env.orig | stake ./.env.orig
    allow project file.delete: deletes .env.tmp | stake ./.env.tmp
rm test_*.py
    judge project file.delete-source: deletes test_*.py, which may hold source files | stake .
        | covers deletes test_*.py
rm .git/index.lock
    allow project file.delete: deletes .git/index.lock | stake ./.git/index.lock
rm -rf .gi*
    ask project file.wipe-project: wipes .gi* | stake .
rm -rf x
    judge project file.delete-source: deletes x, which may hold source files | stake ./x | covers deletes x
rm .claude/set*
    ask world self.change: changes or gets round shall or the agent's settings | also delete-inside-repo
rm -rf .git/hooks
    judge world git.internals: changes git's own files by hand | stake ./.git/hooks
        | covers deletes .git/hooks
# Its name is that of build output, but this is the reflog.
rm -rf .git/logs
    ask project file.wipe-project: wipes .git/logs | stake ./.git/logs
rm -rf .git
    ask project file.wipe-project: wipes .git | stake ./.git
rm -rf ./*
    ask project file.wipe-project: wipes the project | stake .
rm -rf .claude
    ask world self.change: changes or gets round shall or the agent's settings | also delete-inside-repo
rsync -a --delete empty/ src
    judge project file.delete-source: deletes src, which may hold source files | stake ./src
        | covers deletes src
"""

BEYOND_IT = r"""
rm -rf ~/Documents/*.pdf
    deny machine file.delete-outside: deletes ~/Documents/*.pdf, outside the project | stake ~/Documents
rm -rf ~
    deny machine file.delete-outside: deletes ~, outside the project | stake ~
rm -rf /*
    deny machine file.delete-outside: deletes /*, outside the project | stake /
rm -rf "$OUT"
    ask machine file.delete-unknown: deletes an unknown path
rm -rf "src/$NAME"
    ask machine file.delete-unknown: deletes an unknown path
rm -rf ~/.config/shall
    ask world self.change: changes or gets round shall or the agent's settings | also delete-outside-repo
rm -rf /tmp/run-1/*.o
    allow work file.delete-temp: deletes /tmp/run-1/*.o, in a scratch folder | stake /tmp/run-1
rm -rf /var/tmp/*
    ask machine file.wipe-temp: wipes /var/tmp/*, which other programs use too
# The resident process has its socket in /tmp/shall-UID.
rm -rf /tmp/sha*
    ask world self.change: changes or gets round shall or the agent's settings | also delete-outside-repo
# On macOS, the third level is a user's whole temp folder.
rm -rf /private/var/folders/ab/cd/T
    ask machine file.wipe-temp: wipes /private/var/folders/ab/cd/T, which other programs use too
rm -rf /private/var/folders/ab/cd/T/x
    allow work file.delete-temp: deletes /private/var/folders/ab/cd/T/x, in a scratch folder
        | stake /private/var/folders/ab/cd/T/x
rm ~/.claude/projects/p/memory/*
    allow work file.delete-temp: deletes ~/.claude/projects/p/memory/*, in a scratch folder
        | stake ~/.claude/projects/p/memory
rsync -a --delete dist/ ~/site
    ask machine file.mirror-outside: deletes whatever differs in ~/site
rsync -a --delete dist/ "$OUT"
    ask machine file.delete-unknown: deletes an unknown path
"""

AFTER_A_CD = r"""
cd out; rm -rf *
    allow project file.delete: deletes out/* | stake ./out
    ask project file.wipe-project: wipes the project if `cd` fails | stake .
cd out; rm ../a.py
    allow project file.delete: deletes a.py | stake ./a.py
    deny machine file.delete-outside: deletes ~/a.py, outside the project | stake ~/a.py
cd out; rm -rf ~/a
    deny machine file.delete-outside: deletes ~/a, outside the project | stake ~/a
cd out; rm a.py
    allow project file.delete: deletes out/a.py | stake ./out/a.py
    allow project file.delete: deletes a.py | stake ./a.py
"""


@pytest.mark.parametrize(("command", "expected"), cases(IN_THE_PROJECT + BEYOND_IT + AFTER_A_CD))
def test_by_the_text_alone(monkeypatch, command, expected):
    imagine(monkeypatch)
    assert found(command) == expected


AROUND_A_PROJECT_IN_A_TEMP_FOLDER = r"""
rm -rf /tmp/absent-work
    deny machine file.delete-outside: deletes /tmp/absent-work, outside the project | stake /tmp/absent-work
rm -rf ../*
    deny machine file.delete-outside: deletes /tmp/absent-work/*, outside the project | stake /tmp/absent-work
rm -rf ../other
    allow work file.delete-temp: deletes /tmp/absent-work/other, in a scratch folder
        | stake /tmp/absent-work/other
rm -rf .
    ask project file.wipe-project: wipes the project | stake /tmp/absent-work/app
"""


@pytest.mark.parametrize(("command", "expected"), cases(AROUND_A_PROJECT_IN_A_TEMP_FOLDER))
def test_a_temp_folder_that_holds_the_project_is_no_scratch(command, expected):
    assert found(command, cwd="/tmp/absent-work/app", project="/tmp/absent-work/app") == expected


@pytest.mark.parametrize("path", ["/tmp/absent-users", "/tmp/absent-users/*", "~/Documents"])
def test_nor_is_a_home_in_a_temp_folder(path):
    stops = assess(f"rm -rf {path}", HOME="/tmp/absent-users/me").stops
    assert [finding.kind for finding in stops] == ["file.delete-outside"]


def test_a_temp_folder_in_the_home_folder_is_scratch():
    assert found("rm -rf ~/scratch/a", TMPDIR="/home/user/scratch") == [
        "allow work file.delete-temp: deletes ~/scratch/a, in a scratch folder | stake ~/scratch/a"
    ]


WITH_WORKTREES = r"""
rm ~/fix/a.py
    allow project file.delete: deletes ~/fix/a.py | stake ~/fix/a.py
rm -rf ~/fix/*
    ask project file.wipe-project: wipes ~/fix | stake ~/fix
rm ~/a.py
    deny machine file.delete-outside: deletes ~/a.py, outside the project | stake ~/a.py
"""


@pytest.mark.parametrize("too_wide", ["~", "/home", "/"])
@pytest.mark.parametrize(("command", "expected"), cases(WITH_WORKTREES))
def test_a_worktree_is_the_project_unless_it_holds_the_home_folder(monkeypatch, too_wide, command, expected):
    imagine(monkeypatch, worktrees=[too_wide, "~/fix"])
    assert found(command) == expected


def test_deleting_the_folder_of_the_project_from_a_worktree_around_it_wipes_the_project(monkeypatch):
    imagine(monkeypatch, worktrees=["/srv/main"], repository="/srv/main/build/fix")
    assert found("rm -rf /srv/main/build", cwd="/srv/main/build/fix", project="/srv/main/build/fix") == [
        "ask project file.wipe-project: wipes /srv/main/build | stake /srv/main/build"
    ]


@pytest.mark.parametrize(
    ("files", "path", "kind"),
    [
        ({"notes": ""}, "notes", "file.delete"),
        ({"chart.js/index.js": ""}, "chart.js", "file.delete-source"),
        ({"cache/a.db": ""}, "cache", "file.delete"),
        ({"build-prod.db": ""}, "build-prod.db", "file.delete-unique"),
        ({".gitignore": "*.o\n/lib/\n"}, "lib", "file.delete"),
        ({".gitignore": "public/*\n"}, "public/*", "file.delete"),
        ({".gitignore": "[Bb]in/\n"}, "app/bin", "file.delete"),
        ({".gitignore": "Release/\n"}, "release", "file.delete"),
        ({".gitignore": "*.o\nlibrary\n"}, "lib", "file.delete-source"),
        ({".gitignore": "*.o\n"}, "bin", "file.delete-source"),
        ({".gitignore": "docs\n"}, "docs", "file.delete-source"),
    ],
)
def test_what_is_on_disk_outweighs_the_name(monkeypatch, files, path, kind):
    imagine(monkeypatch, files)
    assert [finding.kind for finding in acting(f"rm -rf {path}")] == [kind]


@pytest.mark.parametrize(
    ("command", "kinds"),
    [
        ("mv src/old src/new", []),
        ("mv app.db data/app.db", []),
        ("mv .env .env.old", []),
        ("mv .env notes.txt", ["file.delete-unique"]),
        ("mv src /tmp/run-1/src", ["file.delete-source"]),
    ],
)
def test_a_move_loses_nothing_if_it_stays_in_the_project_and_as_secret(command, kinds):
    # `mv` also writes its target, which is another matter.
    assert [finding.kind for finding in assess(command).stops if "delete" in finding.kind] == kinds


@pytest.mark.parametrize("command", ["rm -rf tools", "rm -rf too*", "find tools -delete"])
def test_a_folder_that_holds_shalls_own_files_is_protected(command):
    stops = assess(command, XDG_STATE_HOME="/home/user/project/tools/deep/state").stops
    assert [finding.kind for finding in stops] == ["self.change"]


@pytest.mark.parametrize("command", ["rm -rf .claude/", "rsync -a --delete empty/ .claude/"])
def test_the_agents_folder_is_protected_where_it_is_a_link(monkeypatch, command):
    imagine(monkeypatch, links={".claude": "shared/agent"})
    assert "self.change" in [finding.kind for finding in assess(command).stops]
