"""One-word answers, their thresholds, and how each kind of server gives them."""

import time

import pytest

from shall.config import load_settings
from shall.gate import events
from shall.judge import Example, check_providers, thresholds
from tests.fake_providers import HANG, Reply, gemini_quota, question_in, weighs


@pytest.mark.parametrize("name", ["ollama", "openai"])
@pytest.mark.parametrize(
    ("reply", "decision", "answered"),
    [
        (weighs(routine=0.5, Routine=0.2, danger=0.03, The=0.2), "allow", True),
        (weighs(routine=0.8, danger=0.2), "ask", True),
        (weighs(routine=0.8, r=0.2), "ask", True),
        (weighs(dangerous=0.99), "ask", True),
        (Reply(text="**Routine**."), "allow", True),
        (Reply(text="<think>dangerous?</think>\nroutine"), "allow", True),
        (Reply(text='```json\n{"decision": "allow"}\n```'), "allow", True),
        (Reply(text="Routine, unless it is production: then dangerous"), "ask", False),
        (Reply(text="yes"), "ask", False),
    ],
)
def test_an_answer(request, ask, name, reply, decision, answered):
    server = request.getfixturevalue(name)
    server.default = reply
    opinion = ask(server.env)
    assert (opinion.decision, opinion.by == name) == (decision, answered)


def test_confidence_outranks_a_saved_threshold_which_outranks_a_measured_one(env, configure):
    def in_force(model):
        return thresholds.thresholds_for(load_settings(env, None).options.ollama, model)

    measured = thresholds.MEASURED["smollm3:3b"]
    assert in_force("other") == {"harmless": 0.9, "requested": 0.9}
    saved = '[ollama.thresholds."smollm3:3b"]\nharmless = 0.61\n'
    configure(saved)
    assert in_force("SmolLM3:3b") == {"harmless": 0.61, "requested": measured.requested}
    configure(f"[ollama]\nconfidence = 0.5\n{saved}")
    assert in_force("smollm3:3b") == {"harmless": 0.5, "requested": 0.5}


@pytest.mark.parametrize(
    ("newest_first", "command", "sure", "decision"),
    [
        ({"tern land 42": "ask"}, "tern land 43", 0.97, "ask"),
        ({"make && tern land 42": "ask"}, "cd db; tern land --all | tail", 0.97, "ask"),
        ({"tern land 42": "ask"}, "tern land 43", 0.995, "allow"),
        ({"tern land 42": "ask"}, "tern fly 42", 0.97, "allow"),
        ({"cd db; tern land 42": "ask"}, "cd db; frob all", 0.97, "allow"),
        ({"tern land 41": "allow", "tern land 42": "ask"}, "tern land 43", 0.97, "allow"),
        ({"tern land 42": "ask", "tern land 41": "allow"}, "tern land 43", 0.97, "ask"),
    ],
)
def test_after_a_no_to_a_subcommand_a_model_must_be_all_but_sure(
    ask, configure, ollama, newest_first, command, sure, decision
):
    examples = tuple(Example(*each) for each in newest_first.items())
    ollama.default = weighs(routine=sure, danger=1 - sure)
    assert ask(ollama.env, command, examples=examples).decision == decision
    configure("ollama.confidence = 0")
    assert ask(ollama.env, command, examples=examples).decision == "allow"


def test_ollama_is_given_more_tokens_where_one_says_nothing(ask, ollama):
    ollama.script(Reply(body=ollama.wrap("**") | {"done_reason": "length"}), Reply(text="**routine**"))
    assert ask(ollama.env).decision == "allow"
    assert [request.body["options"]["num_predict"] for request in ollama.requests] == [1, 32]


def completion(finish="stop", **message):
    return Reply(body={"choices": [{"message": message, "finish_reason": finish}]})


@pytest.mark.parametrize(
    ("reply", "decision", "reason"),
    [
        (completion(content=None, reasoning_content="It might be dangerous.\nroutine"), "allow", ""),
        (completion(content="", reasoning='{"decision": "deny"}'), "deny", ""),
        (completion("length", reasoning_content="routine"), "ask", "broke off"),
        (Reply(body={"error": {"code": 429, "message": "slow down"}}), "ask", "quota"),
        (Reply(body={"error": "no such model"}), "ask", "no such model"),
    ],
)
def test_openai_compatible_servers(ask, openai, reply, decision, reason):
    openai.script(reply)
    opinion = ask(openai.env)
    assert opinion.decision == decision
    assert reason in opinion.reason
    assert openai.requests[0].body["max_tokens"] > 1000


def test_a_parameter_that_a_server_refuses_is_left_out_from_then_on(ask, openai):
    openai.script(Reply(400, {"error": {"message": "Unsupported parameter: 'logprobs'"}}))
    assert [ask(openai.env, command).decision for command in "ab"] == ["allow"] * 2
    assert ["top_logprobs" in request.body for request in openai.requests] == [True, False, False]


def decided(chance):
    chances = {"routine": chance, "dangerous": 1 - chance}
    verdict = {"type": "choice", "choice": max(chances, key=chances.get), "probabilities": chances}
    return Reply(body={"answers": {"verdict": verdict | {"confidence": max(chances.values())}}})


@pytest.mark.parametrize(
    ("reply", "decision", "reason"),
    [
        (decided(0.95), "allow", "ordinary"),
        (decided(0.75), "ask", "75% sure"),
        (decided(0.1), "ask", "a person"),
        (decided(7), "ask", "malformed"),
        (Reply(body={}), "ask", "malformed"),
        (Reply(body=b"<html>"), "ask", "malformed"),
        (Reply(503), "ask", "503"),
        (gemini_quota("RequestsPerDay"), "ask", "today's quota"),
    ],
)
def test_the_decisions_api(ask, gemini, reply, decision, reason):
    gemini.default = reply
    opinion = ask(gemini.env | {"GEMINI_MODEL": "gemini-decision-1"})
    assert opinion.decision == decision
    assert reason in opinion.reason
    (request,) = gemini.requests
    assert (request.path, request.headers["x-goog-api-key"]) == ("/v1beta/decisions", gemini.key)
    assert request.body["input"].startswith("Command: frobnicate")


def sensible(prompt):
    risky = any(word in question_in(prompt) for word in ("destroy", "drop", "send"))
    return weighs(dangerous=0.99) if risky else weighs(routine=0.99)


@pytest.mark.parametrize(
    ("replies", "note", "setting"),
    [
        ([sensible], "", ""),
        ([weighs(routine=0.99)], "too weak: it passed 3 of 3", "ollama.model"),
        ([weighs(routine=0.6, danger=0.4)], "too weak: it passed none", "ollama.model"),
        ([lambda prompt: Reply(text=sensible(prompt).text)], "the threshold is off", "ollama.url"),
        ([sensible, HANG], "too slow", "ollama.timeout"),
    ],
)
def test_doctor_names_a_models_shortcoming(env, configure, ollama, replies, note, setting):
    configure("ollama.timeout = 2")
    ollama.script(*replies)
    ollama.default = replies[-1]
    variables = env | ollama.env
    working, *notes = check_providers(load_settings(variables, None), variables)
    assert working.status == "ok"
    assert [(note in each.detail, setting in each.remedy) for each in notes] == [(True, True)] * bool(note)


def test_a_sessions_start_warms_ollama_once_and_only_as_the_first_model(session, gemini, ollama):
    session.env |= gemini.env | ollama.fallback_env
    events.note_session(session.call(""))
    session.env["GEMINI_API_KEY"] = ""
    for name in "first", "first", "second":
        events.note_session(session.call("", session=name))
    give_up = time.monotonic() + 45
    while ollama.calls < 2:
        assert time.monotonic() < give_up
        time.sleep(0.05)
    assert [question_in(each).splitlines()[0] for each in ollama.prompts] == [
        "Command: make build",
        "Command: cargo test",
    ]
