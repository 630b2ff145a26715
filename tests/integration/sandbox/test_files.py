"""Writes beside the project, and the summary of the paths that were refused."""

import re

import pytest

from tests.integration.sandbox.stage import SHALL
from tests.integration.sandbox.test_company import follow_advice
from tests.integration.sandbox.test_protection import ask_gate


@pytest.mark.parametrize("place", ["zoë home/code/app", "zoë home/app", "elsewhere/app", "app"])
def test_a_worktree_beside_the_project_is_kept_and_can_be_taken_out(stage, place):
    stage.run("mkdir", "-p", stage.folder / place)
    stage.project = stage.folder / place
    stage.commit()
    hotfix = stage.project.parent / "hotfix"
    output = stage.inside("git worktree add -q ../hotfix; echo work > ../hotfix/new; mkdir -p ~/.cache/tool")
    assert re.findall(r"^  (\S.*) is in ", output, re.M) == [str(hotfix)]
    assert not hotfix.exists()
    assert stage.inside("cat ../hotfix/new") == "work\n"
    stage.sh(re.search("to take it out: (.*)", output)[1])
    assert stage.sh("git status --short", cwd=hotfix) == "?? new\n"


def test_a_link_left_beside_the_project_leads_no_mount_astray(stage):
    stage.run("mkdir", stage.folder / "app", stage.folder / "target")
    stage.project = stage.folder / "app"
    stage.inside(f"mv ../run ../old; ln -s /oldroot{stage.folder}/target ../run")
    stage.inside("true")
    assert list((stage.folder / "target").iterdir()) == []


def test_a_real_folder_beside_the_project_is_never_written_until_it_is_named(stage):
    stage.write("code/lib/file", "real")
    script = "mkdir -p ../lib; echo changed > ../lib/file"
    output = stage.inside(script)
    assert (stage.home / "code/lib/file").read_text() == "real"
    stage.sh(f"{SHALL[0]} -m " + re.search("to work in the real one: (.*)", output)[1])
    assert stage.inside(script) == ""
    assert (stage.home / "code/lib/file").read_text() == "changed\n"


def test_a_refused_path_opens_with_the_command_that_the_summary_gives(stage):
    stage.write("data sets/rows.csv", "1,2")
    stage.write(".kube/config", "token")
    script = "cat ~/'data sets/rows.csv' ~/absent ~/.kube/config"
    output = stage.inside(script, status=1).partition("refused these paths")[2]
    assert "~/.kube/config is kept out" in output
    assert "absent" not in output
    follow_advice(stage, output)
    output = stage.inside("cat ~/data*/rows.csv; echo 3 >> ~/'data sets/rows.csv'", status=2)
    assert output.startswith("1,2")
    assert "rows.csv is read-only" in output
    assert "--add sandbox.writable" in output


def test_the_paths_of_an_agents_calls_are_in_the_summary(stage):
    stage.write("notes/plan.md", "plan")
    output = ask_gate(stage, "grep -r todo ~/notes", whole=True)
    assert "shall config set --add sandbox.readable '~/notes'" in output
