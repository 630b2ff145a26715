"""Runs generated Python whose `os` and `subprocess` only take notes, against what the reader foresaw."""

import contextlib
import random
from types import SimpleNamespace

from shall.effects import Delete, Run, marks
from shall.languages import effects_of_code

START = "p = 'p'; q = 'q'; c = ['c']; e = ['e']; d = {'k': 'd'}\ndef f(x='f'): pass\n"
SIMPLE = (
    "os.remove(P)|os.remove(P)|subprocess.run(L)|V = S|V += S|p, q = q, p|L = L|L = [S]|L = list(L)"
    "|L.append(S)|L += [S]|L.extend([S])|L.insert(0, S)|L[0] = S|L.reverse()|d['k'] = S|d.update(k=S)"
    "|d = {'k': S}|f()|f(S)|f(*L[:1])|later.append(f)|later.append(lambda: os.remove(P))"
    "|input() and (V := S)|input() or L.append(S)|[L.append(S) for _ in range(input())]"
    "|L = L if input() else L|1 / input()|JUMP|d['l'] = L|d.get('l', []).append(S)|L = L + [S]|L = L[:]"
    "|L.pop() if len(L) > 1 else 0"
).split("|")
COMPOUND = (
    "if input():\nB|if input():\nB\nelse:\nB|for _ in range(input() + input()):\nO|for V in (S, S):\nO"
    "|while input():\nO|try:\nB\nexcept Exception:\nB|try:\nB\nfinally:\nB"
    "|with contextlib.suppress(Exception):\nB|def f(x=S):\nF|def f(x=S):\n global p, c\nF"
).split("|")


def block(chance, depth, jumps):
    lines = []
    for _ in range(chance.randint(1, 3) if depth else 7):
        for line in chance.choice(COMPOUND if depth < 3 and chance.random() < 0.3 else SIMPLE).split("\n"):
            inner = {"B": jumps, "O": ["break", "continue"], "F": ["return"]}.get(line)
            if inner and not (line == "F" and depth):
                lines += [f" {each}" for each in block(chance, depth + 1, inner)]
            else:
                lines.append(filled(chance, " pass" if inner else line.replace("JUMP", chance.choice(jumps))))
    return lines


def filled(chance, line):
    choices = {
        "V": "pq",
        "L": "ce",
        "P": ["p", "q", "c[0]", "e[-1]", "d['k']"],
        "S": ["'a'", "'b'", "'z'", "q"],
    }
    return "".join(chance.choice(choices[letter]) if letter in choices else letter for letter in line)


def really_done(code, chance):
    done, later = [], []
    answers = iter(chance.choices((0, 1), k=30))
    names = {
        "__builtins__": {"range": range, "list": list, "len": len, "Exception": Exception},
        "os": SimpleNamespace(remove=lambda path: done.append(Delete(path))),
        "subprocess": SimpleNamespace(run=lambda words: done.append(Run(tuple(words)))),
        "contextlib": contextlib,
        "input": lambda: next(answers, 0),
        "later": later,
    }
    with contextlib.suppress(ZeroDivisionError, RecursionError, NameError, IndexError):
        exec(code, names)
        for function in later[:5]:
            function()
    return done


def words_of(effect):
    return effect.words if isinstance(effect, Run) else [effect.path]


def is_foreseen(effect, effects):
    """Words that branches add are tried all together, one by one and not at all, but not in every mixture."""
    foreseen = (words_of(other) for other in effects if type(other) is type(effect))
    return any(marks.is_opaque("".join(words)) or set(words_of(effect)) <= set(words) for words in foreseen)


def test_whatever_is_done_was_foreseen_or_called_unknown():
    chance, exact, programs = random.Random(1), 0, 600
    for _ in range(programs):
        code = START + "\n".join(block(chance, 0, ["pass"]))
        effects = effects_of_code("python", "import contextlib, os, subprocess\n" + code)
        for effect in {effect for _ in range(8) for effect in really_done(code, chance)}:
            assert is_foreseen(effect, effects), code
            exact += effect in effects
    assert exact > programs / 2
