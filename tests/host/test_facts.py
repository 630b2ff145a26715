"""Verdicts that depend on what is on the disk. The commands are text, and never run."""

import json
import os
import subprocess

import pytest

from shall.core.calls import Call, FileAccess, Files, Shell
from shall.gate import rules
from tests import verdicts


@pytest.fixture
def assess(project):
    return lambda command, **more: verdicts.assess(
        command, project, project, HOME=str(project.parent), **more
    )


@pytest.fixture
def level(assess):
    return lambda command, **more: assess(command, **more).level.name.lower()


def git(folder, *words):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@a", *words], cwd=folder, check=True)


def test_the_project_and_home_keep_their_rules_inside_a_temp_folder(project, level):
    temp = str(project.parent.parent)
    assert level("rm -rf .", TMPDIR=temp) == "ask"
    assert level("rm -rf ~/Documents", TMPDIR=temp) == "deny"
    assert level(f"rm -rf {temp}") != "allow"


def test_symlinks_are_followed_but_removing_one_is_harmless(project, level):
    (project.parent / "Documents").mkdir()
    (project / "docs").symlink_to(project.parent / "Documents")
    (project / "notes").symlink_to(project.parent / ".ssh/id_rsa")
    assert level("rm docs") == "allow"
    assert level("rm -rf docs/") == level("rm docs/a.txt") == level("rm docs/../a.txt") == "deny"
    assert level("echo x > docs/a.txt") == "judge"
    assert level("cat notes") == level("cat n*") == "ask"


def test_a_start_up_file_is_protected_at_both_ends_of_its_symlink(project, level):
    (project.parent / ".claude").mkdir()
    (project.parent / ".claude/settings.json").symlink_to(project / "claude.json")
    (project.parent / ".zshrc").symlink_to(project / "zshrc")
    assert level("echo x > ~/.zshrc") == level("echo x > claude.json") == "ask"


def test_a_glob_is_stopped_only_where_it_matches_a_secret(project, level):
    (project / "config").mkdir()
    (project / "config/app.yml").touch()
    assert level("cat config/*") == "allow"
    (project / "config/master.key").touch()
    assert level("cat config/*") == "ask"


def test_cd_to_a_folder_that_exists_cannot_fail(project, level):
    assert level("cd build; rm -rf *") == "ask"
    (project / "build").mkdir()
    assert level("cd build; rm -rf *") == "allow"
    assert level("rm -rf build; cd build; rm -rf *") == "ask"


def test_gitignore_says_whether_a_doubtful_folder_is_build_output(project, level):
    for folder in "lib", "src":
        (project / folder).mkdir()
        (project / folder / "a.js").write_text(folder)
    subprocess.run(["git", "init", "-q"], check=True)
    assert level("rm -rf lib") == "judge"
    (project / ".gitignore").write_text("/lib/\r\nsrc\r\n")
    assert (level("rm -rf lib"), level("rm -rf src")) == ("allow", "judge")


def test_checking_out_a_name_discards_if_it_is_a_folder(project, level):
    assert level("git checkout docs") == "allow"
    (project / "docs").mkdir()
    assert level("git checkout docs") == "ask"


def test_the_branch_decides_a_bare_push(project, level):
    git(project, "init", "-qb", "main")
    assert (level("git push"), level("git push -f")) == ("judge", "deny")
    assert level("git checkout -b fix && git push -u origin HEAD") == "allow"
    git(project, "checkout", "-qb", "fix")
    assert (level("git push"), level("git push -f")) == ("allow", "ask")


def test_worktrees_are_part_of_the_project_unless_forged(project, level):
    git(project, "init", "-q")
    git(project, "commit", "-qm", "first", "--allow-empty")
    git(project, "worktree", "add", "-q", "../fix")
    assert level("cd ../fix && rm a.py && git commit -am x") == "allow"
    (project / ".git/worktrees/fix/gitdir").write_text(f"{project.parent}/Documents/.git\n")
    assert level("rm ../Documents/a.py") == "deny"


@pytest.mark.parametrize(
    ("name", "text", "command", "expected"),
    [
        ("a.py", "import shutil\nshutil.rmtree('.git')", "python a.py", "ask"),
        ("a.py", "import shutil, sys\nshutil.rmtree(input())\neval(input())", "python a.py", "allow"),
        ("a.py", "print(open('.env').read().count('='))", "uv run a.py", "allow"),
        ("a", "#!/usr/bin/env python3\nimport os\nos.system('git reset --hard')", "./a", "ask"),
        ("a.sh", "\ufeffgit status\r\nrm -rf ~/Documents\r\n", "bash a.sh", "deny"),
        ("a.sh", 'rm -rf "$1"', "sh a.sh dist", "allow"),
        ("a.sh", 'rm -rf "$1"', "sh a.sh ~", "deny"),
        ("a.sh", 'rm -rf "$OUT"; $CC a.c; frobnicate; kill $P; eval "$X"', "./a.sh", "allow"),
        ("a.sh", 'set -e\ncd "$(dirname "$0")/out"\nrm -rf *', "./a.sh", "allow"),
        ("a.sh", "export $(grep -v '^#' .env | xargs)\nnpm start", "./a.sh", "allow"),
        ("a.sh", "cat .env", "./a.sh", "ask"),
        ("a.sh", 'case "$1" in test) pytest;; out) npm publish;; esac', "./a.sh test", "allow"),
        ("a.sh", 'case "$1" in test) pytest;; out) npm publish;; esac', "./a.sh out", "ask"),
        ("a.sh", 'if [ "$1" = out ]; then npm publish; fi', "./a.sh test", "allow"),
        ("a.sh", 'if [[ "$1" == "out" ]]; then npm publish; fi', "./a.sh out", "ask"),
        ("a.sh", "command -v jq || sudo apt-get install jq", "./a.sh", "allow"),
        ("a.sh", "if [ -d ~/x ]; then sudo rm -rf ~/x; fi", "./a.sh", "deny"),
        ("a.sh", "./a.sh; if [ a", "./a.sh", "allow"),
        ("a.sh", "./a.sh; source a.sh; git clean -fdx", "./a.sh", "ask"),
        ("a.sh", "wipe() { rm -rf ~; }", "source a.sh", "allow"),
        ("a.sh", "wipe() { rm -rf ~; }", "source a.sh && wipe", "deny"),
        ("Makefile", "all:\n\t$(CC) -o $@ a.c\nwipe:\n\trm -rf .git\n", "make", "allow"),
        ("Makefile", "D = $(HOME)/x\nall: b\n\t@true\nb:\n\t-$(RM) -r $(D)\n", "make", "deny"),
        ("Makefile", "D ?= dist\nclean:\n\trm -rf $(D) $(shell ls) $(X)/*\n", "make clean", "allow"),
        ("Makefile", "test:\n\tpytest\n\tdocker compose down -v\n", "make test", "allow"),
        ("Makefile", "test:\n\tpytest\n\tgit clean -fdx\n", "make test", "ask"),
        ("Makefile", "D ?= dist\nclean:\n\trm -rf $(D)\n", "make clean D=/etc", "deny"),
        ("Makefile", "a:\n\t$(MAKE) b\nb:\n\tdocker compose down -v\n\t$(MAKE) a\n", "make a", "ask"),
    ],
)
def test_only_definite_findings_count_in_a_stored_script(project, level, name, text, command, expected):
    (project / name).write_text(text, newline="")
    assert level(command) == expected


def test_package_scripts_are_looked_into(project, assess, level):
    scripts = {"build": "rm -rf dist $X && frob", "tidy": "npm run inner", "preinner": "git clean -fdx"}
    (project / "package.json").write_text(json.dumps({"scripts": scripts}))
    assert (level("npm run build"), assess("npm run build").snapshot_trigger) == ("allow", "npm")
    assert assess("pnpm tidy").reason.startswith("`pnpm tidy` runs `git clean -fdx`, which deletes untracked")


def test_a_sandboxed_call_cannot_have_an_outside_file_quoted(project, env):
    (project.parent / "private.sh").write_text("rm -rf ~/plans-for-a-surprise")
    (project / "a.sh").symlink_to(project.parent / "private.sh")
    for sandboxed in (False, True):
        call = Call(Shell("bash a.sh"), cwd=str(project), env=env, sandboxed=sandboxed)
        assert ("surprise" in str(rules.assess(call, rules.settings_for(call)).findings)) != sandboxed


def test_a_script_that_is_a_fifo_is_not_opened(project, level):
    os.mkfifo(project / "a.sh")
    assert level("bash a.sh") == "allow"


def test_a_bare_pip_install_needs_a_virtualenv(level):
    assert level("pip install rich") == "judge"
    assert level("pip install rich", VIRTUAL_ENV="/v") == "allow"
    assert level("source .venv/bin/activate && pip install rich") == "allow"
    assert level(".venv/bin/python -m pip install rich") == "allow"


@pytest.mark.parametrize(
    ("action", "path", "expected"),
    [
        ("read", ".env", "ask"),
        ("read", "~/.aws", "ask"),
        ("write", "~/.zshrc", "ask"),
        ("write", ".claude/settings.local.json", "ask"),
        ("delete", ".shall.toml", "ask"),
        ("write", "/etc/hosts", "deny"),
        ("write", ".env", "judge"),
        ("read", "/etc/hosts", None),
        ("write", "src/a.py", "allow"),
        ("write", "../other/a.py", "judge"),
        ("delete", "src/a.py", "allow"),
    ],
)
def test_file_tools_get_the_shells_level(project, env, action, path, expected):
    (project / ".env").write_text("TOKEN=dummy")
    call = Call(Files("tool", (FileAccess(action, path),)), cwd=str(project), env=env)
    assessment = rules.assess(call, rules.settings_for(call))
    assert (assessment.level.name.lower() if assessment.findings else None) == expected
