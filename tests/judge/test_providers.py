"""What goes over the wire to each kind of server."""

import math
import os
import signal
import sys
import time
from pathlib import Path

import pytest

from shall.config import load_settings
from shall.core.errors import ShallError
from shall.judge import check_providers
from shall.judge.providers import providers_for
from shall.judge.providers.network import proxy_for
from tests.fake_providers import HANG, Reply, closed_url


def test_the_gemini_request(ask, gemini):
    ask(gemini.env | {"GEMINI_URL": f"{gemini.url}/v1beta/"})
    (request,) = gemini.requests
    # The original put the key in the URL, where proxies and logs keep it.
    assert request.path == "/v1beta/models/gemini-3.5-flash-lite:generateContent"
    assert request.headers["x-goog-api-key"] == gemini.key
    assert request.headers["x-server-timeout"] == "10"
    config = request.body["generationConfig"]
    assert list(config["responseJsonSchema"]["properties"]) == ["decision", "reason"]
    assert "thinkingConfig" not in config


def test_the_ollama_request_and_nothing_else(ask, gemini, ollama):
    ollama.script(Reply(text='{"decision": "Deny"}'), Reply(500))
    variables = gemini.env | ollama.env | {"SHALL_FALLBACK": "true"}
    assert [ask(variables, command).decision for command in "ab"] == ["deny", "ask"]
    body = ollama.requests[0].body
    assert (body["model"], body["truncate"], body["keep_alive"]) == ("qwen2.5-coder:7b", False, "60m")
    assert (body["options"]["temperature"], body["options"]["num_predict"], body["logprobs"]) == (0, 1, True)
    assert body["options"]["repeat_penalty"] == 1
    assert gemini.calls == 0


@pytest.mark.parametrize("opening", [['{"', "decision", '":', ' "'], ['{"decision"', ":", "\n", '"']])
@pytest.mark.parametrize(
    ("chances", "decision"),
    [
        ({"allow": 0.5, "den": 0.02, "ask": 0.02, "safe": 0.4}, "allow"),
        ({"allow": 0.8, "den": 0.1, "ask": 0.1}, "ask"),
        ({"allow": 0.001, "ask": 0.9}, "ask"),
    ],
)
def test_an_unsure_allow_is_an_ask(ask, configure, ollama, opening, chances, decision):
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    steps = [*({"token": token, "logprob": 0} for token in opening), top[0] | {"top_logprobs": top[1:]}]
    ollama.default = Reply(body=ollama.wrap('{"decision": "allow"}') | {"logprobs": steps})
    assert ask(ollama.env).decision == decision
    configure("ollama.confidence = 0")
    assert ask(ollama.env).decision == "allow"


def test_an_unsure_deny_is_an_ask_which_the_user_can_teach_away(ask, ollama):
    top = [{"token": "den", "logprob": math.log(0.6)}, {"token": "allow", "logprob": math.log(0.4)}]
    steps = [{"token": '{"decision": "', "logprob": 0}, top[0] | {"top_logprobs": top}]
    ollama.script(Reply(body=ollama.wrap('{"decision": "deny"}') | {"logprobs": steps}))
    assert ask(ollama.env).decision == "ask"


def test_the_openai_request_and_its_fallback(ask, openai, ollama):
    openai.script("ask", Reply(429, headers={"Retry-After": "20"}))
    variables = openai.env | ollama.fallback_env
    assert [ask(variables, command).by for command in "abc"] == ["openai", "ollama", "ollama"]
    request, _ = openai.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "fake-model")
    assert request.headers["authorization"] == f"Bearer {openai.key}"
    assert request.body["logprobs"] is True


def test_openai_needs_a_url_and_a_model_but_no_key(ask, openai):
    assert "SHALL_OPENAI_MODEL" in ask(openai.env | {"SHALL_OPENAI_MODEL": ""}).reason
    assert ask(openai.env | {"SHALL_OPENAI_KEY": ""}).by == "openai"
    assert "authorization" not in openai.requests[0].headers


@pytest.mark.parametrize(
    ("provider", "key", "timeouts"),
    [("gemini", "k", [4, 8]), ("gemini", "", [4, 20]), ("ollama", "k", [20]), ("none", "k", [])],
)
def test_ollama_has_its_full_time_whenever_it_is_the_only_model(env, provider, key, timeouts):
    settings = load_settings(env | {"SHALL_PROVIDER": provider, "GEMINI_API_KEY": key}, None)
    assert [each.endpoint.timeout for each in providers_for(settings, env)] == timeouts


@pytest.mark.parametrize("name", ["gemini", "openai"])
def test_a_key_that_the_server_repeats_is_not_shown(request, ask, name):
    server = request.getfixturevalue(name)
    server.script(Reply(401, {"error": {"message": f"{server.key} is wrong"}}))
    assert "[REDACTED] is wrong" in ask(server.env).reason


@pytest.mark.parametrize("name", ["gemini", "ollama", "openai"])
def test_a_command_that_cannot_fit_is_not_sent(request, ask, name):
    server = request.getfixturevalue(name)
    assert "this long" in ask(server.env, "frob " + "x " * 60_000).reason
    assert server.calls == 0


def test_an_answer_to_a_cut_prompt_is_not_trusted(ask, ollama, openai):
    allow = '{"decision": "allow"}'
    ollama.script(Reply(body=ollama.wrap(allow) | {"prompt_eval_count": 8192}))
    openai.script(Reply(body=openai.wrap(allow) | {"usage": {"prompt_tokens": 4096}}))
    assert "this long" in ask(ollama.env).reason
    assert "this long" in ask(openai.env).reason


@pytest.mark.parametrize("model", ["gpt-oss:120b-cloud", "glm-4.6:cloud"])
def test_ollamas_cloud_models_are_refused(ask, ollama, model):
    assert "cloud" in ask(ollama.env | {"OLLAMA_MODEL": model}).reason
    assert ollama.calls == 0


def test_a_cold_model_goes_on_loading_for_the_next_call(ask, configure, ollama):
    configure("ollama.timeout = 1")
    ollama.script(HANG)
    assert "within 1 s" in ask(ollama.env).reason
    give_up = time.monotonic() + 45
    while ask(ollama.env).by != "ollama":
        assert time.monotonic() < give_up
        time.sleep(0.05)
    assert [prompt.count("frobnicate") for prompt in ollama.prompts] == [1, 0, 0, 1]


def install_ollama(folder, code):
    program = folder / "ollama"
    folder.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\nexec '{sys.executable}' -c '{code}' \"$@\"\n")
    program.chmod(0o755)
    return {"SHALL_PROVIDER": "ollama", "OLLAMA_URL": closed_url(), "PATH": str(folder)}


def test_an_installed_ollama_is_started_without_the_agents_secrets(ask, tmp_path):
    variables = install_ollama(
        tmp_path,
        f"""
import os, sys, time
open("{tmp_path}/started", "a").write(f"{{os.getpid()}} {{sys.argv[1]}} " + " ".join(os.environ))
sys.path.insert(0, "{Path(__file__).parents[2]}")
from tests.fake_providers import FakeOllama
with FakeOllama(port=int(os.environ["OLLAMA_HOST"].split(":")[-1])): time.sleep(60)
""",
    )
    deciders = [ask(variables | {"OLLAMA_MODELS": "/m", "GH_TOKEN": "x"}, command).by for command in "ab"]
    pid, *seen = (tmp_path / "started").read_text().split()
    os.kill(int(pid), signal.SIGTERM)
    assert deciders == ["ollama", "ollama"]
    assert seen.count("serve") == 1
    assert "OLLAMA_MODELS" in seen
    assert "GH_TOKEN" not in seen


def test_an_ollama_that_fails_to_start_is_not_tried_again_at_once(ask, tmp_path):
    variables = install_ollama(tmp_path, f'open("{tmp_path}/started", "a").write("x"); exit(1)')
    assert all("did not start" in ask(variables, command).reason for command in "ab")
    assert (tmp_path / "started").read_text() == "x"


def test_an_ollama_inside_the_project_is_never_run(ask, project):
    variables = install_ollama(project / "bin", f'open("{project}/started", "w")')
    assert "not running or installed" in ask(variables | {"PATH": f"bin:{project}/bin"}).reason
    assert not (project / "started").exists()


@pytest.mark.parametrize(
    ("url", "variables", "proxy"),
    [
        ("https://a.example.com", {"HTTPS_PROXY": "http://p:1", "ALL_PROXY": "socks5://s"}, "http://p:1"),
        ("https://a.example.com", {"all_proxy": "p:1"}, "http://p:1"),
        ("https://a.example.com", {"http_proxy": "p:1"}, None),
        ("https://a.example.com", {"https_proxy": "p:1", "NO_PROXY": "x, .example.com"}, None),
        ("https://a.example.com", {"https_proxy": "p:1", "no_proxy": "ample.com,"}, "http://p:1"),
        ("https://a.example.com", {"https_proxy": "p:1", "no_proxy": "*"}, None),
        ("http://localhost:8000", {"http_proxy": "p:1"}, None),
        ("http://[::1]:8000", {"http_proxy": "p:1"}, None),
    ],
)
def test_the_callers_proxy(url, variables, proxy):
    assert proxy_for(url, variables) == proxy


def test_addresses_as_people_type_them(env):
    def url(text):
        return load_settings(env | {"OLLAMA_URL": text}, None).options.ollama.url

    assert url("gpu-box") == url(" gpu-box:11434/ ") == "http://gpu-box:11434"
    for wrong in {"GEMINI_URL": "example.com"}, {"OLLAMA_URL": "localhost:port"}:
        with pytest.raises(ShallError, match=next(iter(wrong))):
            load_settings(env | wrong, None)


def doctor(env, variables):
    variables = env | {"PATH": ""} | variables
    return {check.name: check for check in check_providers(load_settings(variables, None), variables)}


def test_doctor_on_a_fresh_machine_finds_no_fault(env):
    checks = doctor(env, {"SHALL_PROVIDER": "gemini", "OLLAMA_URL": closed_url()})
    assert [check.status for check in checks.values()] == ["note"] * 3
    assert "GEMINI_API_KEY" in checks["gemini"].remedy
    assert "precedents all work" in checks["models"].detail
    assert doctor(env, {"SHALL_PROVIDER": "ollama", "OLLAMA_URL": closed_url()})["ollama"].status == "fault"


def test_doctor_says_how_to_mend_each_fault(env, gemini, ollama):
    gemini.script(Reply(404))
    ollama.script(Reply(404))
    checks = doctor(env, gemini.env | ollama.fallback_env)
    assert (checks["gemini"].status, checks["ollama"].status) == ("fault", "fault")
    assert "gemini.model" in checks["gemini"].remedy
    assert "ollama pull qwen2.5-coder:7b" in checks["ollama"].remedy


def test_doctor_ends_an_outage_that_is_over(ask, env, gemini):
    gemini.script(Reply(403))
    assert ask(gemini.env).by == "nobody"
    assert doctor(env, gemini.env)["gemini"].status == "ok"
    assert ask(gemini.env).by == "gemini"
