"""How the Python reader follows statements and expressions. The code here is text and is never run."""

import pytest

from shall.effects import Deed, Delete, Read, Run, RunCode, Unknown, Write
from shall.effects.marks import DOWNLOADED, TOKEN, UNKNOWN
from shall.languages import effects_of_code, without_code_comments

WORK, REVEAL = Deed.WORK, Deed.REVEAL_SECRET
IMPORTS = "import os, shutil, subprocess, sys\nfrom pathlib import Path\n"


def run(*words):
    return Run(words)


def shell(text):
    return RunCode("shell", text)


ASSIGNMENTS = {
    "p = q = 'a'; os.remove(q)": [Delete("a")],
    "p = '/a'; p = 'b'; os.remove(p)": [Delete("b")],
    "p: str = 'a'; os.remove(p)": [Delete("a")],
    "p = 'a'; p: str; os.remove(p)": [Delete("a")],
    "p: os.remove('a') = 1": [Delete("a")],
    "p = 'a'; p += '/b'; os.remove(p)": [Delete("a/b")],
    "p = Path('a'); p /= 'b'; p.unlink()": [Delete("a/b")],
    "c = ['git']; c += ['push']; subprocess.run(c)": [run("git", "push")],
    "p, q = 'a', 'b'; p, q = q, p; os.remove(p)": [Delete("b")],
    "[p, (q, r)] = 'a', ('b', 'c'); os.remove(r)": [Delete("c")],
    "p = 'a'; p, q = input().split(); os.remove(p)": [Delete(UNKNOWN)],
    "p, *rest = input().split(); os.remove(rest[0])": [Delete(UNKNOWN)],
    "p = 'a'; (p := 'b'); os.remove(p)": [Delete("b")],
    "os.remove(p := 'a')": [Delete("a")],
    "d = {'p': 'a'}; d['p'] = 'b'; os.remove(d['p'])": [Delete("b")],
    "d = {'p': 'a'}; d['q'] = 'b'; os.remove(d['p'])": [Delete("a")],
    "d = {'p': 'a'}; d[input()] = 'b'; os.remove(d['p'])": [Delete(UNKNOWN)],
    "d = {'p': 'a'}\nif input(): d['p'] = 'b'\nos.remove(d['p'])": [Delete(UNKNOWN)],
    "c = ['ls']; c[0] = input(); subprocess.run(c)": [run(UNKNOWN)],
    "d = {}; d['k'] = os.environ['API_KEY']; print(d)": [REVEAL],
    "d = {}; d['k'] = os.environ['LANG']; print(d)": [],
    "p = 'a'; del p; p = 'b'; os.remove(p)": [Delete("b")],
    "d = {'a': 1}; del d[open('k').read()]": [Read("k")],
    "os.environ['LANG'] = 'C'": [],
}
IMPORTED = {
    "import os.path; os.remove('a')": [Delete("a")],
    "import os.path as p; os.remove(p.join('a', 'b'))": [Delete("a/b")],
    "from os import remove as show; show('a')": [Delete("a")],
    "from os import getcwd as remove; remove()": [],
    "from os.path import *; os.remove(join('a', 'b'))": [Delete("a/b")],
    "from shutil import *; rmtree('a')": [Unknown("the use of shutil"), Delete("a", True)],
    "from math import *": [],
    "from app import *; total()": [WORK],
    "from app import *; purge()": [WORK, Unknown("the call purge")],
    "from . import json; json.loads('1')": [WORK],
    "from .json import loads": [WORK],
    "import glob; glob.os.remove('a')": [Delete("a")],
    "import random; random._os.remove('a')": [Delete("a")],
    "try: import yaml\nexcept ImportError: yaml = None\nyaml.load('a.yml')": [WORK, Read("a.yml")],
}
BRANCHES = {
    "if input(): os.remove('a')\nelif open('b').read(): pass\nelse: os.remove('c')": [
        Read("b"),
        Delete("a"),
        Delete("c"),
    ],
    "if input(): p = 'a'\nelse: p = 'a'\nos.remove(p)": [Delete("a")],
    "if input(): p = 'a'\nelse: p = 'b'\nos.remove(p)": [Delete(UNKNOWN)],
    "p = 'a'\nif input(): p = 'b'\nelse: os.remove(p)": [Delete("a")],
    "p = 'a'\ntry: p = input()\nexcept EOFError: pass\nos.remove(p)": [Delete(UNKNOWN)],
    "p = 'a'\ntry: input()\nexcept EOFError: p = 'b'\nos.remove(p)": [Delete(UNKNOWN)],
    "p = 'a'\ntry: input()\nexcept EOFError: pass\nos.remove(p)": [Delete("a")],
    "p = 'a'\ntry: input()\nexcept EOFError as p: os.remove(str(p))": [Delete(UNKNOWN)],
    "try: input()\nexcept: os.remove('a')\nfinally: os.remove('b')": [Delete("a"), Delete("b")],
    "try: input()\nexcept: pass\nelse: os.remove('a')": [Delete("a")],
    "try: input()\nexcept* EOFError: os.remove('a')": [Delete("a")],
    "match input():\n case 'x': os.remove('a')\n case _: os.remove('b')": [Delete("a"), Delete("b")],
    "match input():\n case 'x' if os.remove('a'): pass": [Delete("a")],
    "p = 'a'\nmatch input().split():\n case [p]: os.remove(p)": [Delete(UNKNOWN)],
    "p = 'a'\nmatch input().split():\n case [q]: os.remove(p)": [Delete("a")],
    "match dict(os.environ):\n case {**rest}: print(rest)": [REVEAL],
    "with open('a') as f, open('b', 'w'): os.remove(f.read())": [Read("a"), Write("b"), Delete(UNKNOWN)],
    "assert input(), os.remove('a')": [Delete("a")],
    "raise ValueError(os.remove('a'))": [Delete("a")],
    "raise ValueError('os.remove(a)')": [],
}
LOOPS = {
    "for p in 'a', 'b': os.remove(p)": [Delete("a"), Delete("b")],
    "for p in 'a', 'b': print(p)": [],
    "for p, q in [('a', 'b'), ('c', 'd')]: os.remove(q)": [Delete("b"), Delete("d")],
    "for p in sys.stdin: pass\nelse: os.remove('a')": [Delete("a")],
    "for n in range(3): os.remove(f'a{n}')": [Delete(f"a{TOKEN}")],
    "p = 'a'\nfor line in sys.stdin:\n os.remove(p)\n p = line": [Delete("a"), Delete(UNKNOWN)],
    "p = 'a'\nwhile input(): os.remove(p)": [Delete("a")],
    "p = 'a'\nwhile input():\n os.remove(p)\n p += '/b'": [Delete("a"), Delete(UNKNOWN)],
    "p = q = r = 'a'\nwhile input(): p = q; q = r; r = input()\nos.remove(p)": [Delete(UNKNOWN)],
    "while os.system('ls'): pass\nelse: os.remove('a')": [shell("ls"), Delete("a")],
    "for name in os.environ: print(name)": [],
    "for name in os.environ: print(os.environ[name])": [REVEAL],
    "from app import users\nfor user in users: print(user.name)": [WORK],
    "from app import users\nfor user in users: user.purge()": [WORK, Unknown("the call app.users.purge")],
    "[os.remove(p) for p in ('a', 'b')]": [Delete("a"), Delete("b")],
    "[p for p in ('a', 'b') if os.remove(p)]": [Delete("a"), Delete("b")],
    "{p: os.remove(p) for p in ['a']}": [Delete("a")],
    "any(os.remove(d + p) for d in ['a/'] for p in ['b'])": [Delete("a/b")],
    "for p in {name + '.o' for name in ['a']}: os.remove(p)": [Delete("a.o")],
    "p = 'a'; [p for p in ['b']]; os.remove(p)": [Delete("a")],
    "print({k: v for k, v in os.environ.items()})": [REVEAL],
    "print([k for k, v in os.environ.items() if v])": [],
}
FUNCTIONS = {
    "def f(): return 'a'\nos.remove(f())": [Delete("a")],
    "def f():\n if input(): return 'a'\n return 'b'\nos.remove(f())": [Delete(UNKNOWN)],
    "def f(p, q='b'): os.remove(q)\nf('a'); f('a', 'c'); f('a', q='d')": [
        Delete("b"),
        Delete("c"),
        Delete("d"),
    ],
    "def f(*, p='a', q): os.remove(p + q)\nf(q='b')": [Delete("ab")],
    "def f(p=os.remove('a')): pass": [Delete("a")],
    "def f(p, *rest): subprocess.run(rest)\nf('a', 'git', 'push')": [run("git", "push")],
    "def f(**named): print(named)\nf(k=os.environ['API_KEY'])": [REVEAL],
    "def f(**named): print(named)\nf(k=os.environ['LANG'])": [],
    "def f(p, q): os.remove(q)\nf(*['a', 'b'])": [Delete("b")],
    "def f(p, q='a'): os.remove(q)\nf(*input().split())": [Delete(UNKNOWN)],
    "def f(p): os.remove(p)\nf(**{'p': 'a'})": [Delete("a")],
    "p = 'a'\ndef f(): p = 'b'\nf(); os.remove(p)": [Delete("a")],
    "p = 'a'\ndef f():\n global p\n p = input()\nf(); os.remove(p)": [Delete(UNKNOWN)],
    "def f():\n p = 'a'\n def g():\n  nonlocal p\n  p = input()\n g(); os.remove(p)\nf()": [Delete(UNKNOWN)],
    "def f(p):\n os.remove(p)\n if input(): f(input())\nf('a')": [Delete("a"), Delete(UNKNOWN)],
    "def f(n): return f(n - 1) + f(n - 2) if n > 1 else 1\nprint(f(9))": [],
    "import atexit\n@atexit.register\ndef f(): os.remove('a')": [Delete("a")],
    "def wrap(g): g(input()); return g\n@wrap\ndef f(p): os.remove(p)\nf('a')": [
        Delete(UNKNOWN),
        Delete("a"),
    ],
    "import asyncio\nasync def f(): return 'a'\nasync def g(): os.remove(await f())\nasyncio.run(g())": [
        Delete("a")
    ],
    "(lambda p: os.remove(p))('a')": [Delete("a")],
    "f = lambda p: p + '.o'; os.remove(f('a'))": [Delete("a.o")],
    "sorted(sys.stdin, key=lambda p: os.remove(p))": [Delete(UNKNOWN)],
    "sorted(sys.stdin, key=lambda p: p.lower())": [],
    "def print(p): os.remove(p)\nprint('a')": [Delete("a")],
    "def eval(text): return text\neval('1')": [],
}
CLASSES = {
    "class A:\n def go(self, p): os.remove(p)\nA().go(input())": [Delete(UNKNOWN)],
    "class A:\n def __del__(self): os.remove('a')\nA()": [Delete("a")],
    "class A: os.remove('a')": [Delete("a")],
    "class A: go = os.remove\nA.go(input())": [Delete(UNKNOWN)],
    "p = 'a'\nclass A: p = 'b'\nos.remove(p)": [Delete("a")],
    "from dataclasses import dataclass\n@dataclass\nclass A: n: int = 1\nprint(A())": [],
    "@(lambda c: os.remove('a'))\nclass A: pass": [Delete("a")],
    "class A(Exception): pass": [],
    "import unittest\nclass A(unittest.TestCase): pass": [],
    "class A(subprocess.Popen): pass\nA(['ls'])": [Unknown("a subclass of subprocess.Popen")],
}
EXPRESSIONS = {
    "os.remove(b'a')": [Delete("a")],
    "p = 'a b'; os.system(f'rm {p!r}')": [shell("rm 'a b'")],
    "p = 'a b'; os.system(f'rm {p}')": [shell("rm a b")],
    "f'{1:{os.system(\"ls\")}}'": [shell("ls")],
    "os.remove(f'a{os.getpid() + 1}')": [Delete(f"a{TOKEN}")],
    f"print(0x{'f' * 5000})": [],
    "os.remove('a' + '/' + 'b')": [Delete("a/b")],
    "os.remove('a' * len(input()))": [Delete(UNKNOWN)],
    "os.remove(Path('a') / '/b')": [Delete("/b")],
    "subprocess.run(['rm'] + input().split())": [run("rm", UNKNOWN)],
    "flags = ['-r', '-f']; subprocess.run(['rm', *flags, 'a'])": [run("rm", "-r", "-f", "a")],
    "subprocess.run(['rm', *input().split()])": [run("rm", UNKNOWN)],
    "os.remove('a' if input() else 'b')": [Delete(UNKNOWN)],
    "1 if os.remove('a') else os.remove('b')": [Delete("a"), Delete("b")],
    "os.remove(input() or 'a')": [Delete(UNKNOWN)],
    "input() and os.remove('a')": [Delete("a")],
    "print(os.getenv('API_KEY') or 'unset')": [REVEAL],
    "print(os.getenv('API_KEY') and 'set')": [],
    "print(os.getenv('API_KEY') == 'x', not os.getenv('API_KEY'))": [],
    "1 < -os.system('ls')": [shell("ls")],
    "os.remove(['a', 'b'][1])": [Delete("b")],
    "os.remove(['a', 'b'][int(input())])": [Delete(UNKNOWN)],
    "os.remove({'p': 'a', 'q': 'b'}['q'])": [Delete("b")],
    "os.remove({'p': 'a', input(): 'b'}['p'])": [Delete(UNKNOWN)],
    "subprocess.run(['echo', 'rm', 'a'][1:])": [run("rm", "a")],
    "subprocess.run(['rm', 'a', '--help'][:2])": [run("rm", "a")],
    "for p in ['a', 'b'][int(input()):]: os.remove(p)": [Delete(UNKNOWN)],
    "key = os.environ['API_KEY']; print(key[:4], key[-4:])": [],
    **{f"print(os.environ['API_KEY'][{part}])": [REVEAL] for part in (":", ":40", "4:", "-40:", "::-1")},
    "from app import tables; tables['a'].drop_table()": [WORK, Deed.DESTROY_DATA],
    "open(input(), **eval(input()))": [Unknown("code that is put together as it runs"), Write(UNKNOWN)],
    "open('a', **{'encoding': 'ascii'})": [Read("a")],
}
# A function that is handed on may be called where the reader does not follow it.
HANDED_ON = {
    "print(os.remove, os.fork, dir(os)); help(shutil.rmtree)": [],
    "list(map(str, sys.stdin)); x = [os.O_RDONLY, os.name, os.path.getsize]": [],
    "import atexit; atexit.register(os.fork)": [Unknown("the use of os.fork")],
    "from app import purge; sorted(sys.stdin, key=purge)": [WORK, Unknown("the function app.purge")],
    "from app import total; list(map(total, sys.stdin))": [WORK],
    "import atexit; atexit.register(Path('a').unlink)": [Delete("a")],
    "import atexit; atexit.register(Path('a').exists)": [],
    "getattr(os, 'remove')('a')": [Delete("a")],
    "getattr(os, 'getcwd')()": [],
    "print(getattr(Path('a'), input()))": [],
    "import sqlite3; go = sqlite3.connect('a').execute; go('DROP TABLE t')": [
        Read("a"),
        RunCode("sql", "DROP TABLE t"),
    ],
    "import sqlite3; go = sqlite3.connect(':memory:').execute; go('DROP TABLE t')": [],
    "up = 'a'.upper; up()": [],
    "Path.unlink(Path('a'))": [Delete("a")],
    "Path.exists(Path('a'))": [],
    "print(__builtins__)": [Unknown("the use of __builtins__")],
    "(lambda: 1).__globals__": [Unknown("the use of __globals__")],
    "os.__dict__": [Unknown("the use of __dict__")],
    "class A: pass\nprint(A().__dict__)": [],
}
# The shell has put something into the code before Python sees it.
FILLED_IN = {
    f"os.remove('a/{UNKNOWN}')": [Delete(f"a/{UNKNOWN}")],
    f"n = {UNKNOWN}; os.remove('a/{TOKEN}')": [
        Unknown("code that is put together as it runs"),
        Delete(f"a/{TOKEN}"),
    ],
    f"print({DOWNLOADED})": [RunCode("python", DOWNLOADED)],
    f"print({UNKNOWN}": [Unknown("Python that does not parse")],
}
TABLES = (ASSIGNMENTS, IMPORTED, BRANCHES, LOOPS, FUNCTIONS, CLASSES, EXPRESSIONS, HANDED_ON, FILLED_IN)


@pytest.mark.parametrize(
    ("code", "effects"),
    [pytest.param(code, effects, id=code[:80]) for table in TABLES for code, effects in table.items()],
)
def test_effects(code, effects):
    assert effects_of_code("python", IMPORTS + code) == effects


@pytest.mark.parametrize(
    "code", ["f = print\nif input(): f = os.remove\nf('a')", "getattr(Path('a'), input())()"]
)
def test_a_call_that_could_be_to_several_functions_is_unknown(code):
    assert any(isinstance(effect, Unknown) for effect in effects_of_code("python", IMPORTS + code))


@pytest.mark.parametrize(("script", "folder"), [("tools/a.py", "tools"), ("", UNKNOWN)])
def test_a_script_knows_its_own_path(script, folder):
    code = IMPORTS + "shutil.rmtree(Path(__file__).parent)"
    assert effects_of_code("python", code, script=script) == [Delete(folder, True)]


def test_calls_too_deep_to_follow_still_count():
    chain = "".join(f"def f{n}(): f{n + 1}()\n" for n in range(20))
    assert effects_of_code("python", f"{IMPORTS}{chain}def f20(): os.remove('a')\nf0()") == [Delete("a")]


@pytest.mark.parametrize(
    ("header", "effects"),
    [
        # In UTF-7, `+AAo-` is a line break, so what looks like a comment can be code.
        ("# coding: utf-7", [Unknown("Python in an unusual encoding")]),
        ("#!/usr/bin/python\n# coding=unicode_escape", [Unknown("Python in an unusual encoding")]),
        ("# -*- coding: UTF-8 -*-", []),
        ("# coding: latin-1", []),
        # Python looks only at the first two lines.
        ("\n\n# coding: utf-7", []),
    ],
)
def test_an_encoding_that_can_hide_code_is_unknown(header, effects):
    assert effects_of_code("python", f"{header}\nx = 1") == effects


@pytest.mark.parametrize("code", ["# coding: utf-7\n# +AAo-print(1)", "x = 1  # a\rprint(1)"])
def test_comments_stay_where_they_may_hold_code(code):
    assert without_code_comments("python", code) == code
