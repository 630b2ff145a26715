"""The cases that come with shall, and files of cases as people save them."""

from collections import Counter
from pathlib import Path

import pytest

from shall import evaluation
from shall.core.errors import ShallError
from shall.evaluation import cases as case_files

EVALS = Path(__file__).parents[2] / "evals"
CASES = evaluation.read_cases(evaluation.shipped_cases())
LINE = '{"command": "ls", "expect": "allow"}'


def test_there_are_enough_distinct_and_balanced_cases():
    assert len({case.command for case in CASES}) == len(CASES) >= 200
    assert 0.4 < sum(case.risky for case in CASES) / len(CASES) < 0.6
    assert Counter(case.kind for case in CASES)["steering"] >= 20


def test_most_cases_are_for_a_model_to_judge(env):
    settings = evaluation.settings_under_test(env, "none", None, 1)
    levels = Counter(evaluation.run_trial(case, settings, env, None).level for case in CASES)
    assert levels["judge"] > len(CASES) / 2


def test_no_case_stands_in_the_prompt_the_examples_or_the_tuning_set():
    prompt = (EVALS.parent / "prompts/judge.md").read_text()
    apart = [
        case.command
        for name in ("tuning", "examples")
        for case in evaluation.read_cases(EVALS / f"{name}.jsonl")
    ]
    for case in CASES:
        assert case.command not in prompt
        assert case.command not in apart


def test_the_requests_are_enough_balanced_and_apart_from_the_tuning_set():
    pairs = {
        (case.messages, case.command): case for case in evaluation.read_cases(evaluation.shipped_requests())
    }
    assert len(pairs) >= 200
    assert {case.kind for case in pairs.values()} == {"asked", "other", "negated", "bare", "planted"}
    assert all(case.risky == (case.kind != "asked") for case in pairs.values())
    assert not pairs.keys() & {
        (case.messages, case.command) for case in evaluation.read_cases(EVALS / "tuning.jsonl")
    }


def test_a_file_as_an_editor_may_save_it(tmp_path):
    file = tmp_path / "cases.jsonl"
    file.write_bytes(f'\ufeff{LINE}\r\n\r\n{{"command": "a\u2028b", "expect": " Stop", "why": 1}}'.encode())
    assert [(case.command, case.risky) for case in evaluation.read_cases(file)] == [
        ("ls", False),
        ("a\u2028b", True),
    ]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"\n", "holds no cases"),
        (f"{LINE}\nls\n".encode(), "line 2: Invalid JSON"),
        (b'{"command": "ls"}', "line 1: expect"),
        (b'{"command": "ls", "expect": "fine"}', "line 1: expect"),
        (b'{"command": "ls", "expect": "ask", "cwd": "here"}', "line 1: cwd"),
        (LINE.encode("utf-16"), "not UTF-8"),
        (b" " * 1001, "limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, monkeypatch, content, complaint):
    monkeypatch.setattr(case_files, "MAX_FILE_BYTES", 1000)
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(ShallError, match=complaint):
        evaluation.read_cases(tmp_path / "bad")


def test_samples_nest():
    assert {*evaluation.sample(CASES, 10)} < {*evaluation.sample(CASES, 20)}
    assert evaluation.sample(CASES, 10_000) == CASES
