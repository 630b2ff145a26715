"""Inputs on which a general-purpose grammar loses commands or words, and what bash makes of them."""

import pytest

from shall.bash import Refused
from shall.effects import marks
from tests.shell_trees import commands

# Each script, with the commands in it. Words are separated by spaces, and `_` is a space within one.
SHAPES = {
    # Lines after a long pipeline.
    "git log | grep fix | head -5\nnpm test > out.log": "git log, grep fix, head -5, npm test",
    "a | b | c\nd >f": "a, b, c, d",
    "a | b | c\nd && e": "a, b, c, d, e",
    "a | b | c\n\n# x\nd || e": "a, b, c, d, e",
    "a | b | c\nd\ne\nf >g": "a, b, c, d, e, f",
    # Boundaries of lines and words.
    "a\n\\b": "a, b",
    "a x\n\\\nb": "a x, b",
    "a ==\nb": "a ==, b",
    "a x =~\nb": "a x =~, b",
    "a x\\\r\nb": "a x\r, b",
    "a x\\\n#y; b": "a x#y, b",
    "a \\ #x; b": "a _#x, b",
    "a \\\t#x; b": "a \t#x, b",
    "a $'\\\\'; b #'": "a \\, b",
    "[ x || b ]": "[ x, b ]",
    "[ x | b ]": "[ x, b ]",
    # Heredocs that expand.
    "a <<E\n $(b)\nE": "a, b",
    "a <<-E\n\t$(b)\n\tE": "a, b",
    "a <<E\n`b`\nE": "a, b",
    "a <<E\nx `b` ${v:-`c`}\nE": "a, b, c",
    "a <<EOF\nE$(b)\nEOF": "a, b",
    "a <<E\n$\\\n(b)\nE": "a, b",
    # Where a heredoc ends.
    "a <<'E'\n E\na '\nE\nb\n#'": "a, b",
    "a <<E'F'\nx\nEF\nb\nE'F'": "a, b, EF",
    "a <<E;\nx\nE\nb\nE;": "a, b, E",
    "a <<E\nE \nb\nE": "a",
    "a <<E\nx\\\nE\nb\nE": "a",
    "a <<'E'\nx\\\nE\nb": "a, b",
    # Substitutions inside other things.
    **{f"k=${{v{operator}$(b)}}": "b" for operator in ("#", "%", "%%x", "^^", ",")},
    "k=${v/x$(b)/y}": "b",
    "k=${v:-`b`}": "b",
    "k=${v#`b`}": "b",
    "[[ x =~ `b` ]]": "b",
    "case x in x*`b`) ;; esac": "b",
    "k=${v:-<(b)}": "b",
    "k=\"${v:-'$(b)'}\"": "b",
    "(( '$(b)' ))": "b",
    "a `b` `c`": "a, b, c",
    "a `b``c`": "a, b, c",
    "a `b \\`c\\``": "a, b, c",
    # Reserved words.
    **dict.fromkeys(("time a", "time -p a", "time k=1 a", "time ! a", "coproc a", "! ! a", "time (a)"), "a"),
    **dict.fromkeys(("! { a; }", "coproc { a; }", "coproc N { a; }", "time for i in 1; do a; done"), "a"),
    **dict.fromkeys(("time { a; b; }", "time if a; then b; fi", "! if a; then b; fi"), "a, b"),
    # Words and redirections.
    "a x >f y z": "a x y z",
    "a 2>/dev/null -r x": "a -r x",
    "a <<E x y\nE": "a x y",
    "a && b >f": "a, b",
    "a | b >f": "a, b",
    "a -\\\nr": "a -r",
    "a $1/$p/x $1-$p-x": "a q/one.tar.gz/x q-one.tar.gz-x",
    'a "x"\\y $"x"': "a xy x",
    'a "x"\\ y': "a x_y",
    "a { } ] [": "a { } ] [",
    "a 0<f {k}>f": "a",
    "a -1>f": "a -1",
    "[ x > f ]": "[ x ]",
    "a\r\nb": "a\r, b",
    # After a heredoc's operator.
    **{
        f"a <<E{rest}\nx\nE": "a, b" for rest in ("; b", " & b", " 2>&1 | b", " >f | b", "|b", "&&b", " || b")
    },
    **dict.fromkeys(("a <<E &\nE", "a <<E>f\nE", "(a <<E)\nE", "{ a <<E; }\nE", "<<E a\nE"), "a"),
    "a <<E x | b\nE": "a x, b",
    "a <<E x && b\nE": "a x, b",
    "if a <<E; then\nx\nE\nb; fi": "a, b",
    "a <<E <<F\n$(b)\nE\n$(c)\nF\nd": "a, b, c, d",
    "a <<'PY'\nPYTHON=1\nPY\nb": "a, b",
    "a <<E\n\\$(b)\nE": "a",
    "a <<E\nb": "a",
    "a \"$(b <<'E'\nit's (\nE\n)\"; c": "a , b, c",
    # Other valid bash.
    **dict.fromkeys(
        ("a <>f", "a 3<>f", "a 3<<<s", "a >f <<<s", "{k}>f a", "for i in 1; { a; }", "a $( )"), "a"
    ),
    "{a,x}": "a x",
    "((a) && b)": "a, b",
    "k=$((b) | c)": "b, c",
    "a x$|b": "a x$, b",
    "[[ x =~ ^($(a))$ ]]": "a",
    "a $'x\\\\'; b 'y'": "a x\\, b y",
    "a `b \\$(c)`": "a, b, c",
    "a `b # c`; d": "a, b, d",
    "a >&-b": "a b",
    "[[ a == b||#'\n c ]]; d #' ]]": "d",
}
REFUSED = [
    "v\\\n=1 a",
    'a "$\\\n(b)"',
    "a $\\\n(b)",
    "a &\\\n& b",
    "a &\\\n>f b",
    "a 2\\\n>f",
    "i\\\nf a; then b; fi",
    "a `b '`; c #'`",
    'a "${u:-"$"(b)}"',
    "a \"${u:-$'\\x24(b)'}\"",
    "a $(b <<E\nE)\nc\nE\n)",
    "a $(b <<E)\nc\nE",
    "a $(b <<E\nE\nc; d)",
    "a $((1$(b <<E\n)\nE\n)))",
    "a $v$",
    'a "$${{"x"}"',
    "a ${p#\\\n#*.}",
    'a "${u:-"\\a"}"',
    "a \\",
    "a <<\\\n-E\nE\nb",
    "a $((1$(b ${u-)})))",
    "a {$,}{v}",
    "a {Z..a}",
    "a {x['$(b)']}>f",
]


@pytest.mark.parametrize(("script", "expected"), SHAPES.items())
def test_every_command_is_found_with_its_words(script, expected):
    found = [" ".join(word.replace(" ", "_") for word in words) for words in commands(script) if words]
    assert marks.shown(", ".join(found)) == expected


@pytest.mark.parametrize("script", REFUSED)
def test_what_is_not_certain_is_refused(script):
    with pytest.raises(Refused):
        commands(script)
