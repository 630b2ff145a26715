"""The script that compares the catalog with programs' own help."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check_catalog"
pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")


def check(*arguments, first_on_path=""):
    path = os.pathsep.join(filter(None, [str(first_on_path), os.environ["PATH"]]))
    return subprocess.run(
        [sys.executable, SCRIPT, *arguments], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )


def test_it_finds_each_sort_of_disagreement(tmp_path):
    fake = tmp_path / "uniq"
    fake.write_text(
        """#!/bin/sh
cat <<'END'
  -f              ignore case
  --into=FILE     write the result to the file FILE
  --via=PROG      run a command on each line
END
"""
    )
    fake.chmod(0o755)
    result = check("uniq", first_on_path=tmp_path)
    assert result.returncode == 1
    for fault in ("-f: takes no value", "--into: takes a value", "--via: runs a command"):
        assert f"uniq {fault}" in result.stdout


def test_the_real_coreutils_agree():
    result = check("cp", "mv", "sort", "uniq", "tee")
    assert result.returncode == 0, result.stdout
    assert "of 5 installed programs" in result.stdout


@pytest.mark.parametrize("text", ["", "not json\n", '{"page": "a"}\n'])
def test_a_bad_tldr_file_is_named(tmp_path, text):
    (tmp_path / "pages").write_text(text)
    result = check("--tldr", tmp_path / "pages", "ls")
    assert result.returncode == 2
    assert f"cannot read {tmp_path / 'pages'}" in result.stderr
