"""Each command that real bash or zsh runs is in our tree with the same words, or we refused the script."""

import os
import random
import re
import shutil
import subprocess

import pytest

from shall.bash import BASH, ZSH, Refused
from tests.shell_trees import commands, commands_run_by, covers

NEEDS_BASH = pytest.mark.skipif(
    subprocess.run(["bash", "-c", "((BASH_VERSINFO >= 5))"]).returncode != 0,
    reason="needs bash 5 for command_not_found_handle and its expansions",
)
NEEDS_ZSH = pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
SHELLS = [pytest.param("bash", marks=NEEDS_BASH), pytest.param("zsh", marks=NEEDS_ZSH)]
SYNTAXES = {"bash": BASH, "zsh": ZSH}

# For a longer search: SHELL_SEEDS=200 pytest tests/bash/test_against_shells.py
SEEDS = range(int(os.environ.get("SHELL_SEEDS", "2")))
PIECES = [
    *r"""
    x -r 1 x=y x#y \# \; \\ \$v \" \' '' "" 'x;y' '$(b)' '"' "'" "x\y" "\$(b)" "\\" $"x" $'\x41\t' $'\\'
    $'\'' $v "$v" ${v}z $w "$w" $u $1 "$2" $@ "$@" "$*" ${list[0]} "${list[@]}" ${list[*]} "${list[-1]}"
    ${u:-x} "${u:-$v}" ${u-"$v"} ${w-x} ${w:+x} ${v:+"$v"} "${u:-'x'}" ${p%.*} ${p%%.*} ${p#*.} ${p##*.}
    ${p:4} ${p:1:2} ${p/./-} ${p//[a-e]} ${p/%gz/x} ${p^^} "${p#"one"}" "${@:2}" "${list[@]:1}"
    "${list[@]%n}" ${#v} $((1+2)) {x,y} {,x} {1..3} {03..1} {a..e..2} {x,{y,z}} {x} {} { } , = : ~ ~/x x=~/y
    ! ] [ ]] if done esac * ? é
    """.split(),
    *("\\ ", "\\\n", "'x\ny'", '"x\\\ny"', "${u:-x y}", "\r"),
]
# Globs are switched off here. What they match is the execution oracle's business.
ZSH_PIECES = r"""
    $list "$list" $list[1] $list[-1] ${list[2,3]} "$list[1,2]" $list[@] $p[2] $p[2,-2] $p[9,3]
    $=v "$=v" ${=list}
    ${#p%%.*} ~$w
    $#v $#list $+v $p:r $p:e $p:h $p:t $p:u $p:r:r ${p:r} "$p:e" $p:s/e/x/ $p:b ${list:u} ${(U)v} ${(@)list}
    "${(@)list}" ${(f)v} ${(s:.:)p} ${(j:,:)list} $^list $~p ${${p%.*}#o} ${"${v}"} ${list:1} ${list#m}
    "${list#m}" ${list:#o} $argv $10 {1..$#v} ${:-x} ${v:-$list} ${u:-$list}
    """.split()
ZSH_COMPOUNDS = [
    "{ %s } always { %s }",
    "for i j in 1 2 3; do %s; done",
    "repeat 2 %s",
    "for i in 1 2; %s",
    "for i (1 2) %s",
    "for i (1) { %s }",
    "{ %s }",
    "a =(%s)",
]
ZSH_REDIRECTS = [">!f", ">&!f", ">>|f", "&>>!f", ">>&f", "2>! f", "12>f"]
NESTED = [
    *'$(%s) "$(%s)" <(%s) ${u:-$(%s)} "${u:-"$(%s)"}"'.split(),
    *'${v#$(%s)} "${v/x/$(%s)}" $((1$(%s))) ${list[0$(%s)]}'.split(),
    "${u:-<(%s)}",
]
COMPOUNDS = [
    "( %s )",
    "{ %s; }",
    "{ %s\n} >f",
    "if %s; then %s; fi",
    "if ! %s\nthen %s\nelif %s; then a; else b; fi",
    "for i in 1 2; do %s; done",
    "for i\ndo %s\ndone 3>&1",
    "for i in 1; { %s; }",
    "case x in y) %s;; (x|z) %s;& *) a\nesac",
    "[[ -n $(%s) || x =~ ^(y| $(%s))$ ]]",
    "(( 1$(%s) ))",
    "time %s",
    "k=( x $(%s)\n # y\n)",
    "export k=$(%s)",
]
# An edit could make these run for ever, so the edited scripts leave them out.
REPEATING = [
    "while ((!n++)) && { %s\n}\ndo %s\ndone",
    "for ((n=0; n<1; n++)); do %s; done",
    'NAME() { %s; }; NAME "$@"',
]
REDIRECTS = [">f", ">>f", "3>&1", "<f", "<>f", "&>f", ">|f", "3<<<x", "0<f", "{k}>f", "4>&-"]
SEPARATORS = ["; ", "\n", " && ", " || ", " | ", " |& ", " & ", " &&\n", " # it's `c`\n", "\n\n", " |\n"]
BODY_LINES = [
    "x",
    " $(b)",
    "\t`c`",
    "E$(b)",
    " E",
    "E ",
    "'",
    '"',
    "\\$(b)",
    "x\\",
    "# $(a)",
    "${u:-`b`}",
    ")",
]
EDITS = [*"\\'\"`$(){}[]<>|&;#!=\n\t -,", "\\\n", "$(", "${", "<<E", "\nE\n", "((", "))", "", "", ""]


class Generator:
    def __init__(self, seed, compounds, shell):
        self.random = random.Random(seed)
        zsh = shell == "zsh"
        self.compounds = compounds + ZSH_COMPOUNDS * zsh
        self.pieces = PIECES + ZSH_PIECES * zsh
        self.redirects = REDIRECTS + ZSH_REDIRECTS * zsh

    def script(self, depth=2):
        parts = [self.command(depth)]
        while self.random.random() < 0.45:
            parts += self.random.choice(SEPARATORS), self.command(depth)
        return "".join(parts)

    def filled(self, shapes, depth):
        # A name for each depth, so that no function can call itself.
        shape = self.random.choice(shapes).replace("NAME", f"g{depth}")
        return shape % tuple(self.script(depth - 1) for _ in range(shape.count("%s")))

    def command(self, depth):
        choose, chance = self.random.choice, self.random.random()
        if depth and chance < 0.25:
            return self.filled(self.compounds, depth)
        words = [choose(["a", "b", "c", "\\a", "'b'", "k=1 c", ">f a"])]
        for _ in range(self.random.randrange(4)):
            words.append(choose(self.redirects) if self.random.random() < 0.15 else self.word(depth))
        if chance > 0.88:
            body = "".join(choose(BODY_LINES) + "\n" for _ in range(self.random.randrange(4)))
            operator = choose(["<<E", "<<-E", "<<'E'", '<< "E"', "<<\\E"])
            words.append(f"{operator}{choose(['', ' x', ' | b', '; c'])}\n{body}x\nE\nb")
        return " ".join(words)

    def word(self, depth):
        if depth and self.random.random() < 0.2:
            return self.filled(NESTED, depth)
        if self.random.random() < 0.05:
            return self.random.choice(["`b x`", '"`b \\"x y\\"`"', "`b \\`c\\``", "`b '\\\\'`"])
        return "".join(self.random.choices(self.pieces, k=self.random.choice([1, 1, 2, 3])))

    def edited(self):
        # Without a slash or a tilde, no edit can aim a redirection outside the scratch folder.
        while {"/", "~"} & set(text := self.script(1)):
            pass
        for _ in range(self.random.randint(1, 3)):
            at = self.random.randrange(len(text) + 1)
            edit = self.random.choice(EDITS)
            text = text[:at] + edit + text[at + (not edit) :]
        return text


def compare(shell, scripts, folder):
    """Returns how many scripts were accepted, and how many commands they ran."""
    accepted = {}
    for script in scripts:
        try:
            accepted[script] = commands(script, str(folder), SYNTAXES[shell])
        except Refused:
            continue
    ran = commands_run_by(shell, list(accepted), folder)
    missed = [
        (script, theirs)
        for (script, ours), all_theirs in zip(accepted.items(), ran, strict=True)
        for theirs in all_theirs
        if not any(covers(words, theirs) for words in ours)
    ]
    assert not missed, "\n".join(map(repr, sorted(missed, key=lambda miss: len(miss[0]))[:3]))
    return len(accepted), sum(map(len, ran))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shell", SHELLS)
def test_generated_scripts(shell, seed, tmp_path):
    generator = Generator(seed, COMPOUNDS + REPEATING, shell)
    scripts = {generator.script() for _ in range(150)}
    accepted, ran = compare(shell, sorted(scripts), tmp_path)
    assert accepted > 0.7 * len(scripts)
    assert ran > len(scripts)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shell", SHELLS)
def test_scripts_with_stray_characters(shell, seed, tmp_path):
    generator = Generator(seed, COMPOUNDS, shell)
    scripts = [generator.edited() for _ in range(600)]
    # `{(a)` is a glob to zsh, and globs are switched off here.
    scripts = [script for script in scripts if not re.search(r"\(\s*\)|(?<!\$)\{\(", script)]
    accepted, ran = compare(shell, scripts, tmp_path)
    assert accepted > 100
    assert ran > 100
