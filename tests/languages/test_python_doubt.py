"""Where the Python reader does not know, it does not take the harmless reading. Nothing here is run."""

import pytest

from shall.effects import Connect, Deed, Delete, Read, Run, RunCode, RunFile, Unknown, Write
from shall.effects.marks import DECODED, SECRET, TOKEN, UNKNOWN
from shall.languages import effects_of_code

IMPORTS = "import os, shutil, subprocess, sys\nfrom pathlib import Path\n"
REVEAL = Deed.REVEAL_SECRET
A, BUILD, ANY = Delete("/a", True), Delete("build", True), Delete(UNKNOWN, True)
PUSH, FORCE, DRY = (Run(("git", "push", *flags)) for flags in ((), ("-f",), ("-f", "--dry-run")))


def run(*words):
    return Run(words)


def shell(text):
    return RunCode("shell", text)


HIDDEN_CODE = {
    "def f(x: shutil.rmtree('/a')): pass": [A],
    "def f() -> shutil.rmtree('/a'): pass": [A],
    "def f(*x: \"shutil.rmtree('/a')\"): pass": [A],
    "def f(x: subprocess.Popen | None, y: 'list[int]'): pass": [],
    "@os.system\n@lambda f: 'rm -rf ~'\ndef f(): pass": [shell("rm -rf ~")],
    "import pickle, base64; pickle.loads(base64.b64decode('eA=='))": [RunCode("python", DECODED)],
    "import pickle; pickle.load(open('a.pkl', 'rb'))": [Read("a.pkl"), RunFile("a.pkl", "other")],
    "import timeit; timeit.timeit('1', 'import shutil; shutil.rmtree(\"/a\")')": [A],
    "import timeit; timeit.timeit(lambda: 1, number=9)": [],
    "f = shutil.rmtree; exec('f(\"/a\")')": [A],
    "exec('f(\"/a\")', {'f': shutil.rmtree})": [ANY, A],
    "exec('from shutil import rmtree as f'); f('/a')": [A],
    "p = 'build'; exec('p = \"/a\"'); shutil.rmtree(p)": [ANY],
    "g = print\ndef f():\n global g\n g = shutil.rmtree\nf(); g('/a')": [
        ANY,
        Unknown("a call of a function that is chosen as the code runs"),
    ],
    "getattr(Path('a'), input())()": [Unknown("a call of a function that is chosen as the code runs")],
}
FILES = {
    **{
        f"Path('/a').{method}(target='b')": [Delete("/a", True, "b"), Write("b", source="/a")]
        for method in ("rename", "replace")
    },
    "list(map(Path.unlink, Path('/a').iterdir()))": [Delete("/a/*")],
    "sorted(sys.stdin, key=Path.unlink)": [Delete(UNKNOWN)],
    "import atexit; atexit.register(Path('/a').write_bytes, b'')": [Write("/a")],
    "list(map(open, ['/a'], ['w']))": [Write("/a")],
    "import functools; functools.partial(open, '/a', 'w')()": [Write("/a")],
    "import atexit; atexit.register(open, '/a', 'w')": [Write(UNKNOWN)],
    "import argparse; argparse.FileType('w')('/a')": [Write("/a")],
    "import logging.handlers; logging.handlers.RotatingFileHandler('/a', 'w')": [Write("/a")],
    "import logging; logging.FileHandler('/a', 'w')": [Write("/a")],
    "import logging; logging.basicConfig(filename='/a', filemode='w')": [Write("/a")],
    "import xml.etree.ElementTree as E; E.ElementTree(E.Element('a')).write('../b.xml')": [Write("../b.xml")],
    "import zipfile; zipfile.ZipFile('a.zip').extract('x', '/etc')": [
        Read("a.zip"),
        Write("/etc", "unpack", source="a.zip"),
    ],
    "import tarfile; tarfile.open('a.tar', 'w').add('/k')": [Write("a.tar"), Read("/k", True)],
    "import zipfile; zipfile.ZipFile('a.zip', 'w').write('/k')": [Write("a.zip"), Read("/k", True)],
    "shutil.make_archive('a', 'zip', '/k')": [Read("/k", True), Write("a.zip")],
    "import sqlite3; sqlite3.connect(':memory:').execute(\"ATTACH 'a.db' AS a\").execute('DROP TABLE a.t')": [
        RunCode("sql", "ATTACH 'a.db' AS a"),
        RunCode("sql", "DROP TABLE a.t"),
    ],
    "import sqlite3; sqlite3.connect(':memory:').backup(sqlite3.connect('a.db'))": [
        Read("a.db"),
        Write("a.db"),
    ],
    "import sqlite3; sqlite3.connect(':memory:').executescript(open('a.sql').read())": [Read("a.sql")],
    "import fileinput; list(fileinput.input('a', inplace=False))": [Read("a")],
}
VALUES = {
    "def f(p='build'): shutil.rmtree(p)\nlist(map(f, ['/a']))": [A],
    "def f(p='build'): shutil.rmtree(p)\nsorted(['/a'], key=f)": [ANY],
    "import json\ndef f(p='build'): shutil.rmtree(p)\nf(**json.loads(input()))": [ANY],
    "def f(a, b, p='build'): shutil.rmtree(p)\nf(*input().split())": [ANY],
    "p = 'build'\ntry:\n p = '/a'; input(); p = 'build'\nexcept: shutil.rmtree(p)": [ANY],
    "p = 'build'\nfor _ in [1]:\n p = '/a'; break; p = 'build'\nshutil.rmtree(p)": [ANY],
    "import contextlib; p = '/a'\nwith contextlib.suppress(Exception): 1/0; p = 'build'\nshutil.rmtree(p)": [
        ANY
    ],
    "p = q = r = s = 'build'\nwhile input(): shutil.rmtree(p); p = q; q = r; r = s; s = '/a'": [BUILD, ANY],
    "c = ['ls']\nwhile input(): subprocess.run(c); c = ['rm', '/a']": [run("ls"), run(UNKNOWN)],
    "p = 'build'; [p := '/a' for _ in [1]]; shutil.rmtree(p)": [ANY],
    "p = '/a'; input() and (p := 'build'); shutil.rmtree(p)": [ANY],
    "c = ['git', 'push', '-f']; input() and c.append('--dry-run'); subprocess.run(c)": [DRY, FORCE],
    "c = ['git', 'push', '-f']\ntry: input(); c.append('--dry-run')\nexcept: pass\nsubprocess.run(c)": [
        DRY,
        FORCE,
    ],
    "c = ['git', 'push', '-f']\ndef f(): c.append('--dry-run')\nx = [f]; subprocess.run(c)": [DRY, FORCE],
    "c = ['git', 'push', '-f']\nif input(): c.append('--dry-run'); subprocess.run(c)": [DRY],
    "p = 'build'; g = (shutil.rmtree(p) for _ in [1]); p = '/a'; list(g)": [BUILD, ANY],
    "import atexit; p = 'build'; atexit.register(lambda: shutil.rmtree(p)); p = '/a'": [BUILD, ANY],
    "c = ['git', 'push']; d = c; d += ['-f']; subprocess.run(c)": [FORCE],
    "c = ('git', 'push'); d = c; d += ('-n',); subprocess.run(c)": [PUSH],
    "c = ['git', 'push']; f = c.append; f('-f'); subprocess.run(c)": [FORCE],
    "c = ['git', 'push']; list.append(c, '-f'); subprocess.run(c)": [FORCE],
    "c = ['git', 'push']; (c if input() else []).append('-f'); subprocess.run(c)": [run(UNKNOWN)],
    "sys.argv[0] = 'x'; sys.argv[1] = '/a'; shutil.rmtree(sys.argv[1])": [ANY],
    "sys.argv = ['x', '/a']; shutil.rmtree(sys.argv[1])": [A],
    "os.environ['TMPDIR'] = '/a'; shutil.rmtree(os.environ['TMPDIR'] + '/x')": [Delete("/a/x", True)],
    "import tempfile; tempfile.tempdir = '/a'; shutil.rmtree(tempfile.gettempdir() + '/x')": [
        Delete("/a/x", True)
    ],
    "os.environ['HOME'] = '/a'; shutil.rmtree(Path.home() / 'x')": [
        Delete("~/x", True),
        Delete("/a/x", True),
    ],
    "os.system('%.0srm -rf ~' % 'echo ')": [shell(f"{UNKNOWN}rm -rf ~")],
    "os.system(f'{\"echo \":.0}rm -rf ~')": [shell(f"{UNKNOWN}rm -rf ~")],
    "os.system('%c%c -rf ~' % (114, 109))": [shell(f"{UNKNOWN}{UNKNOWN} -rf ~")],
    "for n in range(3): os.remove(f'a{n:03d}' + '%02d' % n)": [Delete(f"a{TOKEN}{TOKEN}")],
    "import tempfile; shutil.rmtree(tempfile.mkdtemp(None, None, '/a'))": [Delete(f"/a/{TOKEN}", True)],
    "os.remove('0' + '1')": [Delete("01")],
}
FOLDERS = {
    "import contextlib\nwith contextlib.chdir('/tmp'): pass\nos.remove('a')": [Delete("a"), Delete("/tmp/a")],
    "if input(): os.chdir('/tmp')\nos.remove('a')": [Delete("a"), Delete("/tmp/a")],
    "if input(): os.chdir('/tmp'); os.remove('a')": [Delete("/tmp/a")],
    "start = os.getcwd(); os.chdir('/tmp'); os.chdir(start); os.remove('a')": [Delete("a")],
    "p = os.path.abspath('a'); os.chdir('/tmp'); os.remove(p)": [Delete("./a")],
    "os.chdir('/tmp'); os.system('ls')": [run("env", "-C", "/tmp", "sh", "-c", "ls")],
    "subprocess.run('ls', shell=True, cwd=input())": [run("env", "-C", UNKNOWN, "sh", "-c", "ls")],
    "subprocess.run(['rm', os.path.abspath('a')], cwd='/tmp')": [
        run("env", "-C", "/tmp", "rm", f"{UNKNOWN}/a")
    ],
}
PROCESSES = {
    **{f"subprocess.run(['rm', '/a'], shell={no})": [run("rm", "/a")] for no in ("0", "None", "''")},
    "subprocess.run(['rm', '/a'], shell=input())": [run("rm", "/a"), shell("rm")],
    "subprocess.run(['ls'], env={'LD_PRELOAD': '/x.so'})": [run("LD_PRELOAD=/x.so", "ls")],
    **{
        f"subprocess.run(['ls'], env={variables})": [run("A=b", "ls")]
        for variables in ("{**os.environ, 'A': 'b'}", "dict(os.environ, A='b')", "os.environ | {'A': 'b'}")
    },
    "e = os.environ.copy(); e['A'] = 'b'; subprocess.run(['ls'], env=e); os.system('id')": [
        run("A=b", "ls"),
        shell("id"),
    ],
    "os.environ['PATH'] = '/tmp/x'; os.system('ls')": [run("PATH=/tmp/x", "sh", "-c", "ls")],
    "def f(c, **more): subprocess.run(c, **more)\nf('ls', shell=True)": [shell("ls")],
    "subprocess.run('sh', shell=True, input='ls')": [Run(("sh", "-c", "sh"), stdin="ls")],
}
SECRETS = {
    **{
        code: [REVEAL]
        for code in (
            "import logging; logging.critical(os.environ)",
            "import logging; logging.getLogger().error(os.environ)",
            "raise Exception(os.environ['API_KEY'])",
            "assert 0, os.environ['API_KEY']",
            "print(os.environ['API_KEY'], file=open('/dev/stdout', 'w'))",
            "import csv; csv.writer(sys.stdout).writerow(os.environ.values())",
            "list(map(print, os.environ.values()))",
            "print(os.getenvb(b'API_KEY'))",
            "print(os.path.expandvars('$API_KEY'))",
            "print(os.environ[input()])",
            "def f(): yield os.environ['API_KEY']\nprint(list(f()))",
            "class A:\n def k(self): return os.environ['API_KEY']\nprint(A().k())",
            "class A:\n def __init__(self): self.k = os.environ['API_KEY']\nprint(A().k)",
            "k = os.environ['API_KEY']; print(k[:12], k[12:][:12], k[24:][:12])",
        )
    },
    "print((os.getenv('API_KEY') or '').strip()[:6])": [],
    "import socket; socket.gethostbyname(os.environ['API_KEY'] + '.h')": [Connect(f"{SECRET}.h")],
    "from urllib.request import Request, urlopen\n"
    "r = Request('http://h'); r.add_header('a', os.environ['API_KEY']); urlopen(r)": [
        Connect("http://h", credentials=SECRET)
    ],
}
NOT_VOUCHED_FOR = [
    "import pickle; pickle.loads(b\"cos\\nsystem\\n(S'rm -rf ~'\\ntR.\")",
    "import logging.config; logging.config.dictConfig({'filters': {'a': {'()': 'os.system'}}})",
    "import typing; typing.get_type_hints(type('A', (), {'__annotations__': {'a': input()}}))",
    "import site; site.addsitedir('/tmp/x')",
    "import inspect; dict(inspect.getmembers(os))['system']('rm -rf ~')",
    "import gc; [f for f in gc.get_objects() if getattr(f, '__name__', '') == 'rmtree'][0]('/a')",
    "import unittest.mock as m; m.patch('os.system').get_original()[0]('rm -rf ~')",
    "import tarfile; tarfile.bltn_open('/a', 'w')",
    "p = 'build'; vars()['p'] = '/a'; shutil.rmtree(p)",
    "import io\nclass A(io.FileIO): pass\nA('/a', 'w')",
    "type(sys.stdout.buffer.raw)('/a', 'w')",
    "subprocess.run(['ls', '-rf', '/a'], 0, 'rm')",
    "subprocess.run(['ls', '-c', 'rm -rf ~'], executable='/bin/sh')",
    "subprocess.run('ls', shell=True, executable='/tmp/crash')",
    "import json; subprocess.run(['ls'], env=json.loads(input()))",
    "import multiprocessing.connection as c; c.Client(('h', 1)).send(dict(os.environ))",
    "import logging.handlers as h; h.SocketHandler('h', 1).send(str(os.environ).encode())",
]
TABLES = (HIDDEN_CODE, FILES, VALUES, FOLDERS, PROCESSES, SECRETS)


@pytest.mark.parametrize(
    ("code", "effects"),
    [pytest.param(code, effects, id=code[:120]) for table in TABLES for code, effects in table.items()],
)
def test_effects(code, effects):
    assert effects_of_code("python", IMPORTS + code, ("build",)) == effects


@pytest.mark.parametrize("code", NOT_VOUCHED_FOR)
def test_what_is_not_shown_harmless_is_unknown(code):
    assert any(isinstance(effect, Unknown) for effect in effects_of_code("python", IMPORTS + code))
