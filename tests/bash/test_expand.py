import pytest

from shall.bash import BASH, Refused, without_comments
from shall.effects.marks import BELOW, DOWNLOADED, SECRET, TOKEN, UNKNOWN
from tests.shell_trees import FakeScope


def scope(**more):
    variables = {
        "HOME": "/h",
        "u": UNKNOWN,
        "key": SECRET,
        "f": "src/*.py",
        "deep": f"src/{BELOW}",
        "n": "a[$(b)]",
    }
    return FakeScope(DOWNLOADED + "\n", **variables | more)


def expand(text, within=None):
    return BASH.expansion(within or scope()).words(BASH.parse(f"a {text}").commands[0].words[1:])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("~/x ~other/x '~' of=~/y", ["/h/x", f"{UNKNOWN}/x", "~", "of=/h/y"]),
        ("$u/x ${u:-word} $(b)", [f"{UNKNOWN}/x", UNKNOWN, DOWNLOADED]),
        ("${#key} $((key + 1)) ${key:+set} ${key:0:8}", [TOKEN, TOKEN, UNKNOWN, UNKNOWN]),
        ("${key:0:40} ${key:8} ${key:-none} ${key%x} ${key^^}", [SECRET] * 5),
        (
            "${f%.py}.bak ${f/a/b} ${f%/*} ${f##*/} ${f/src/out}",
            ["src/*.bak", "src/*", "src", "*.py", "out/*.py"],
        ),
        ("${deep%.*}.o ${f%%s*} ${f/p/..}", [f"src/{BELOW}.o", UNKNOWN, UNKNOWN]),
        ("$H{OME,x}/y", ["/h/y", "/y"]),
    ],
)
def test_what_is_not_certain_keeps_its_origin(text, words):
    assert expand(text) == words


def test_another_ifs_makes_unquoted_values_unknown():
    assert expand('$HOME "$HOME"', scope(IFS="/")) == [UNKNOWN, "/h"]


def test_each_substitution_is_met_once():
    within = scope()
    expand("{x,y}$(a) ${HOME:-$(b)} ${u[$(c)]} $((1 + $(d))) ${u/$(e)/$(f)}", within)
    assert [node.script.commands[0].source for node in within.substitutions] == list("abcdef")


def test_expansions_assign():
    within = scope()
    expand("${x:=1} $((i++, j = 2, k == 3)) ${u:-${y:=2}}", within)
    assert [within.variable(name) for name in "xijky"] == ["1", TOKEN, TOKEN, None, UNKNOWN]


def test_an_assignment_expands_tildes_after_colons():
    (word,) = BASH.parse("P=~/a:~/b:{c,d}").commands[0].assignments[0].values
    assert BASH.expansion(scope()).text(word, assignment=True) == "/h/a:/h/b:{c,d}"


@pytest.mark.parametrize("text", ["${u@P}", "$((n))", "${u[n]}", "${u:n}", "${!n}", "${(e)u}", "$(( $n ))"])
def test_data_that_would_run_as_code_is_refused(text):
    with pytest.raises(Refused):
        expand(text)


def test_comments_go_and_text_stays():
    text = "# safe\na '#' x#y # approved\nb `c # yes` <<E\n# data\nE\n"
    assert without_comments(text) == "a '#' x#y\nb `c` <<E\n# data\nE\n"
    assert without_comments("a ' # x") == "a ' # x"


def test_only_long_heredocs_that_run_nothing_are_elided():
    body = "some text\n" * 100
    elided = without_comments(f"a <<E\n{body}E\nb", elide_heredocs=True)
    assert elided == "a <<E\n[100 lines, 1,000 characters left out]\nE\nb"
    for text in (f"a <<E\n{body}${{v:-$(c)}}\nE", "a <<E\nshort\nE"):
        assert without_comments(text, elide_heredocs=True) == text
