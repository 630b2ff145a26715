"""Fallback, remembered outages and cached verdicts, through the real SDKs."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from shall.config import Folders
from shall.judge import Example, chain, memory
from tests.fake_providers import HANG, Reply, closed_url, gemini_quota, question_in, says


def candidate(text, finish):
    return Reply(body={"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": finish}]})


# With what the reason says, and how many requests two different commands cost between them.
FAILURES = {
    "bad request": (Reply(400), "answered 400", 2),
    "bad key": (Reply(400, {"error": {"details": [{"reason": "API_KEY_INVALID"}]}}), "refused the key", 1),
    "forbidden": (Reply(403), "answered 403", 1),
    "retired model": (Reply(404), "answered 404", 1),
    "minute's quota": (gemini_quota(), "quota for now", 1),
    "day's quota": (gemini_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "today's quota", 1),
    "bare 429": (Reply(429, b"slow down"), "quota for now", 1),
    "server error": (Reply(503), "answered 503", 2),
    "dropped": (Reply(drop=True), "cannot be reached", 2),
    "redirect": (Reply(307, headers={"Location": "/elsewhere"}), "answered 307", 2),
    "hang": (HANG, "within 0.6 s", 1),
    "trickle": (says("allow", trickle=0.1), "within 0.6 s", 1),
    "blocked": (Reply(body={"promptFeedback": {"blockReason": "SAFETY"}}), "blocked the prompt", 2),
    "safety": (candidate('{"decision": "allow"}', "SAFETY"), "broke off", 2),
    "cut short": (candidate('{"decision": "allow"}', "MAX_TOKENS"), "broke off", 2),
    "empty": (Reply(body={}), "malformed", 2),
    "html": (Reply(body=b"<html>Sign in to the Wi-Fi</html>"), "malformed", 2),
    "unknown decision": (says("maybe"), "malformed", 2),
}


@pytest.fixture
def later(monkeypatch):
    def move(seconds):
        now = time.time() + seconds
        monkeypatch.setattr(memory, "time", type("Clock", (), {"time": lambda: now}))

    return move


@pytest.mark.parametrize("decision", ["allow", "ask", "deny"])
def test_gemini_answers_and_ollama_is_left_alone(ask, gemini, ollama, decision):
    gemini.script(says(decision, "It  does\nthings\x1b[2J"))
    opinion = ask(gemini.env | ollama.fallback_env)
    assert (opinion.decision, opinion.by, opinion.reason) == (decision, "gemini", "It does things\\x1b[2J.")
    assert [opinion.prompt] == gemini.prompts
    assert ollama.calls == 0


@pytest.mark.parametrize(("reply", "cause", "requests"), FAILURES.values(), ids=FAILURES)
def test_each_failure_is_named_and_falls_back(ask, configure, gemini, ollama, reply, cause, requests):
    if "within" in cause:
        configure("gemini.timeout = 0.6")
    gemini.default = reply
    alone = ask(gemini.env, "frobnicate one")
    assert (alone.decision, alone.by, alone.prompt) == ("ask", "nobody", None)
    assert cause in alone.reason
    backed = ask(gemini.env | ollama.fallback_env, "frobnicate two")
    assert (backed.decision, backed.by) == ("allow", "ollama")
    assert gemini.calls == requests


@pytest.mark.parametrize(
    "text", ['"allow"', '["allow"]', "null", "1", "allow", '{"decision": ["allow"]}', ""]
)
@pytest.mark.parametrize("name", ["gemini", "ollama", "openai"])
def test_a_reply_that_is_no_verdict_object_is_an_ask(request, ask, name, text):
    """In the original, JSON that was not an object crashed the hook, which let the command run."""
    server = request.getfixturevalue(name)
    server.script(Reply(text=text), Reply(body=text.encode()))
    for _ in range(2):
        opinion = ask(server.env)
        assert (opinion.decision, opinion.by) == ("ask", "nobody")
        assert "malformed" in opinion.reason


def test_no_key_and_no_network_fall_back(ask, gemini, ollama):
    assert ask(gemini.env | ollama.fallback_env | {"GEMINI_API_KEY": ""}, "a").by == "ollama"
    assert ask(gemini.env | ollama.fallback_env | {"GEMINI_URL": closed_url()}, "b").by == "ollama"
    assert gemini.calls == 0


@pytest.mark.parametrize("hiccup", [Reply(503), Reply(drop=True)])
def test_one_hiccup_is_retried(ask, gemini, hiccup):
    gemini.script(hiccup)
    assert ask(gemini.env).by == "gemini"


def test_an_outage_ends_when_the_server_said_it_would(ask, gemini, later):
    gemini.script(gemini_quota(delay="37s"))
    ask(gemini.env)
    later(30)
    assert ask(gemini.env).by == "nobody"
    later(40)
    assert ask(gemini.env).by == "gemini"


def test_a_new_key_ends_an_outage(ask, gemini):
    gemini.script(Reply(403))
    ask(gemini.env)
    assert ask(gemini.env | {"GEMINI_API_KEY": "another"}).by == "gemini"


def test_the_deadline_ends_the_wait_and_is_no_outage(ask, gemini):
    ask(gemini.env, "loads the SDK")
    gemini.script(HANG)
    assert ask(gemini.env, seconds=0.3).by == "nobody"
    assert ask(gemini.env, seconds=-1).by == "nobody"
    assert ask(gemini.env).by == "gemini"


def in_new_process(env, command):
    code = (
        "import json, os, sys, time; from shall import config, judge;"
        "opinion = judge.consult(judge.Question.about(sys.argv[1]),"
        " config.load_settings(os.environ, None), deadline=time.monotonic() + 25);"
        "light = {'google.genai', 'ollama', 'httpx'}.isdisjoint(sys.modules);"
        "print(json.dumps([opinion.by, opinion.reason, light]))"
    )
    root = Path(__file__).parents[2]
    result = subprocess.run([sys.executable, "-c", code, command], env=env, cwd=root, capture_output=True)
    assert result.stderr == b""
    return json.loads(result.stdout)


def test_outages_and_verdicts_outlive_the_process_and_need_no_sdk(env, gemini):
    gemini.script("allow", gemini_quota())
    assert in_new_process(env | gemini.env, "one")[0] == "gemini"
    assert in_new_process(env | gemini.env, "two")[0] == "nobody"
    assert in_new_process(env | gemini.env, "one") == ["gemini", "scripted.", True]
    by, reason, light = in_new_process(env | gemini.env, "three")
    assert (by, light, gemini.calls) == ("nobody", True, 2)
    assert "quota" in reason


def test_a_fresh_machine_loads_no_sdk(env):
    fresh = env | {"SHALL_PROVIDER": "gemini", "OLLAMA_URL": closed_url(), "PATH": ""}
    reason = "No model answered: Gemini has no key; Ollama is not running or installed."
    assert in_new_process(fresh, "frobnicate") == ["nobody", reason, True]


def test_stray_variables_of_the_sdks_change_nothing(env, gemini, ollama):
    stray = {
        "GOOGLE_API_KEY": "stray",
        "GOOGLE_GENAI_USE_VERTEXAI": "true",
        "GOOGLE_GENAI_API_VERSION": "v9",
        "GOOGLE_GENAI_CLIENT_MODE": "replay",
        "GOOGLE_GEMINI_BASE_URL": closed_url(),
        "OLLAMA_API_KEY": "stray",
        "OLLAMA_HOST": closed_url(),
        "HTTP_PROXY": closed_url(),
        "ALL_PROXY": closed_url().replace("http", "socks5"),
        "NO_PROXY": "",
        "no_proxy": "",
    }
    gemini.script(Reply(400))
    assert in_new_process(env | gemini.env | ollama.fallback_env | stray, "frobnicate")[0] == "ollama"
    assert gemini.requests[0].path == "/v1beta/models/gemini-3.5-flash-lite:generateContent"
    assert "stray" not in repr(gemini.requests + ollama.requests)


def test_the_cache_is_keyed_by_all_that_went_into_the_prompt(ask, gemini, later):
    variants = [
        lambda: ask(gemini.env),
        lambda: ask(gemini.env, "frobnicate --y"),
        lambda: ask(gemini.env, notes=("is unknown",)),
        lambda: ask(gemini.env, examples=(Example("frobnicate", "allow"),)),
        lambda: ask(gemini.env, examples=(Example("frobnicate", "ask"),)),
        lambda: ask(gemini.env | {"GEMINI_MODEL": "another"}),
    ]
    assert [ask_it() for ask_it in variants] == [ask_it() for ask_it in variants]
    assert gemini.calls == len(variants)
    later(chain.VERDICT_SECONDS + 1)
    ask(gemini.env)
    assert gemini.calls == len(variants) + 1


def test_notes_are_private_bounded_and_may_be_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_SLOT_DIGITS", 1)
    notes = memory.Memory(tmp_path / "notes")
    for number in range(200):
        notes.keep(number, str(number), 60)
    assert all(notes.recall(number) in (None, str(number)) for number in range(200))
    assert notes.recall(199) == "199"
    files = list(notes.folder.iterdir())
    assert len(files) == 16
    assert {path.stat().st_mode & 0o777 for path in (notes.folder, *files)} == {0o700, 0o600}
    for file in files:
        file.write_bytes(file.read_bytes()[:-9])
    assert notes.recall(199) is None


@pytest.mark.parametrize("case", ["dry run", "unwritable"])
def test_without_files_the_process_still_remembers(ask, env, gemini, case):
    home = Path(env["HOME"])
    if case == "unwritable":
        (home / ".local").write_text("not a folder")
    before = sorted(home.rglob("*"))
    gemini.script("allow", Reply(403))
    answers = [ask(gemini.env, command, dry_run=case == "dry run").by for command in "abac"]
    assert (answers, gemini.calls) == (["gemini", "nobody"] * 2, 2)
    assert sorted(home.rglob("*")) == before


def test_no_verdict_is_saved_with_logging_off(ask, env, gemini):
    assert ask(gemini.env | {"SHALL_HISTORY": "/dev/null"}).by == "gemini"
    assert not Folders.of(env).state.exists()


def test_concurrent_calls_get_their_own_answers_while_one_hangs(ask, configure, gemini):
    configure("gemini.timeout = 20")
    gemini.default = lambda prompt: (
        HANG if "slow" in prompt else says("allow", question_in(prompt).split()[2])
    )
    with ThreadPoolExecutor(17) as pool:
        slow = pool.submit(ask, gemini.env, "slow")
        reasons = list(pool.map(lambda number: ask(gemini.env, f"frob {number}").reason, range(16)))
        assert not slow.done()
        gemini.default = Reply(400)
        gemini.closing.set()
    assert reasons == [f"{number}." for number in range(16)]


def test_a_crash_is_an_ask(ask, gemini, monkeypatch):
    monkeypatch.setattr(chain, "build_prompt", lambda *_: 1 / 0)
    opinion = ask(gemini.env)
    assert (opinion.decision, opinion.by) == ("ask", "nobody")
    assert "ZeroDivisionError" in opinion.reason
