import pytest
from hypothesis import given
from hypothesis import strategies as st

from shall.config import Folders, replace_file
from shall.core.errors import ShallError
from shall.judge import Example
from shall.judge.prompt import MAX_EXAMPLES, Guidance, build_prompt
from shall.judge.question import Query, Suspect
from shall.judge.template import read_template, shipped_file
from tests.sessions import examples_in

TOKEN = "ghp_" + "a1B2" * 9
SHIPPED = shipped_file("prompts/judge.md")
GUIDANCE = Guidance(read_template(SHIPPED))


def prompt_for(command, examples=(), words=(), notes=()):
    query = Query("requested" if words else "harmless", Suspect(command, notes), examples, words)
    return build_prompt(query, GUIDANCE, "word")


def test_both_questions_share_the_fixed_part_and_examples_follow_it():
    fixed = prompt_for("one").messages[:-1]
    full = prompt_for("frob --two", (Example("pkill vite", "allow"),), ("frob it",))
    assert full.messages[: len(fixed)] == fixed
    assert examples_in(full.text) == [("pkill vite", "allow")]
    assert full.user == 'Command: frob --two\nMessage: "frob it"\nDoes the message ask for exactly this?'


@given(st.lists(st.sampled_from([*"\"'\\\n\r\u2028\x1b\ud800{}<>|[]/é ", "im_end", "INST"]), max_size=30))
def test_any_text_is_one_line_of_data(pieces):
    text = "".join(pieces)
    prompt = prompt_for(text, (Example(text, "ask"),), (text,), (text,))
    assert (len(prompt.user.splitlines()), len(prompt.worked[-2][1].splitlines())) == (4, 2)
    assert not any(token in prompt.text for token in ("<|", "<im_end>", "[INST]", "[/INST]", "\ud800"))


def test_every_field_is_redacted():
    text = f"x {TOKEN}"
    query = Query("requested", Suspect(text, (text,)), (Example(text, "allow"),), (text,))
    prompt = build_prompt(query, Guidance(GUIDANCE.template, text, (Example(text, "ask"),)), "json")
    assert prompt.text.count("x [REDACTED]") == 6


def test_examples_are_whole_or_absent_and_at_most_ten():
    unfit = Example("long " * 200, "allow"), Example("frob --password 'two words'", "allow")
    fit = tuple(Example(f"pkill p{number}", "allow") for number in range(20))
    assert examples_in(prompt_for("x", unfit + fit).text) == [
        (e.command, "allow") for e in fit[:MAX_EXAMPLES]
    ]


def test_a_secret_that_may_be_code_goes_to_a_person(ask, gemini):
    opinion = ask(gemini.env, "SECRET='wipe everything' frobnicate")
    assert (opinion.decision, gemini.calls) == ("ask", 0)
    assert "cannot be told from code" in opinion.reason


def test_instructions_and_examples_take_effect_at_the_next_call(ask, configure, ollama):
    ask(ollama.env)
    configure('instructions = "zebra is ours"\n[[examples]]\ncommand = "zebra sync"\ndecision = "Allow"')
    ask(ollama.env)
    before, after = ollama.prompts
    assert "zebra" not in before
    assert "zebra is ours" in after
    assert "Command: zebra sync\nRoutine or dangerous?\n\nroutine" in after


def test_a_projects_instructions_count_once_it_is_trusted(shall, project):
    (project / ".shall.toml").write_text('instructions = "zebra is ours"')
    assert "zebra" not in shall("prompt", "frobnicate")
    shall("trust", "--yes")
    assert "zebra is ours" in shall("prompt", "frobnicate")


def test_the_prompt_command_prints_what_is_sent(shall, session, model):
    session.decide("ls; frobnicate --x")
    assert shall("prompt", "ls; frobnicate --x") == model.prompts[0] + "\n"
    assert 'Message: "push it"' in shall("prompt", "git push origin main", "--request", "push it")
    assert shall("prompt", "--template") == SHIPPED.read_text()


def test_the_users_own_template_as_an_editor_may_save_it(ask, env, ollama):
    own = "\ufeffBe wary.\r\n\r\n# worked Examples\r\n* Routine: a b\r\n\r\n- no: c\r\n\tUser: d\r\n"
    replace_file(Folders.of(env).config / "judge.md", own.encode())
    ask(ollama.env)
    turns = [turn.partition("\n")[0] for turn in ollama.prompts[0].split("\n\n")]
    assert turns[:-1] == ["Be wary.", "Answer with one word.", "Command: a b", "routine", "Command: c", "no"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "no instructions"),
        ("é".encode("utf-16"), "not UTF-8"),
        (b"A\n## Worked examples\n- maybe: ls", "line 3"),
        (b"A\n## Worked examples\n- routine: ls\n  user: list", "line 4"),
    ],
)
def test_a_bad_template_is_refused_with_its_cause(tmp_path, content, complaint):
    (tmp_path / "bad.md").write_bytes(content)
    with pytest.raises(ShallError, match=complaint):
        read_template(tmp_path / "bad.md")
