import random
from contextlib import suppress

import pytest

from shall.bash import BASH, ZSH, Refused, without_comments
from tests.shell_trees import commands

FRAGMENTS = [
    *"a v= if then fi for in do done case esac [[ ]] =~ -eq time coproc function {1..3} <<E <<-'E' E".split(),
    *"$( ${ ${v ${p/ ${list[ $(( )) $[ $' :- ## %% // [:x:] [z-a] \\x \\u \\c ;; && \ufdd0 \ud800 é".split(),
    *"\\'\"`$(){}[]<>|&;#!=*?~,:@/-019 \t\n\n   }})",
]


@pytest.mark.parametrize("shape", ["a $(%s)", 'a "$(%s)"', "( %s )", "if %s; then b; fi", "a ${v:-%s}"])
@pytest.mark.parametrize("syntax", [BASH, ZSH], ids=["bash", "zsh"])
def test_nesting_is_followed_to_its_limit(shape, syntax):
    text = "a"
    for _ in range(64):
        text = shape % text
    assert syntax.parse(text).commands
    with pytest.raises(Refused, match="nesting"):
        syntax.parse(shape % text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a " + "é" * 600_000, "1 MB"),
        ("a \0", "NUL"),
        ("a {1..10001}", "10,000 words"),
        ("a " + "{x,y}" * 40, "10,000 words"),
        ("a {1..9999}" + "x" * 1000, "2 MB"),
        ("a " + "$((" * 45 + "b" + ") )" * 45, "too much text"),
        ("a " + "$(" * 100_000, "nesting"),
        ("a 'x", "unclosed single quote"),
        ("a\nif b; fi", "`fi` on line 2, where `then` should be"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(Refused, match=cause):
        commands(text)


@pytest.mark.parametrize("syntax", [BASH, ZSH], ids=["bash", "zsh"])
def test_any_text_is_parsed_or_refused(syntax):
    chance, accepted = random.Random(1), 0
    for _ in range(20_000):
        text = "".join(chance.choices(FRAGMENTS, k=chance.randint(1, 10)))
        with suppress(Refused):
            commands(text, syntax=syntax)
            syntax.parse(without_comments(text))
            accepted += 1
    assert accepted > 1000
