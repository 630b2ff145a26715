"""What the Python reader knows of standard functions and methods. The code here is text and is never run."""

import pytest

from shall.effects import (
    ChangeMode,
    Connect,
    Deed,
    Delete,
    Link,
    Read,
    Run,
    RunCode,
    RunFile,
    Unknown,
    Write,
)
from shall.effects.marks import BELOW, DOWNLOADED, ENVIRONMENT, SECRET, TOKEN, UNKNOWN
from shall.languages import effects_of_code

WORK, REVEAL = Deed.WORK, Deed.REVEAL_SECRET
IMPORTS = (
    "import fileinput, glob, importlib.util, json, logging, os, pickle, shlex, shutil, socket, subprocess\n"
    "import sys, tempfile, zipfile\n"
    "from pathlib import Path\n"
    "from urllib.request import Request, urlopen, urlretrieve\n"
)


def run(*words):
    return Run(words)


def shell(text):
    return RunCode("shell", text)


def moved(path, to):
    return [Delete(path, True, moved_to=to), Write(to, source=path)]


PATHS = {
    "Path('a/b/c.txt').parent.rmdir()": [Delete("a/b")],
    "shutil.rmtree(Path('/a/b/c').parents[1])": [Delete("/a", True)],
    "shutil.rmtree(Path.home().parent)": [Delete("~/..", True)],
    "os.remove(Path('a/b.txt').name)": [Delete("b.txt")],
    "os.remove(Path('a/b.tar.gz').stem)": [Delete("b.tar")],
    "Path('a/b.c').with_suffix('.o').unlink()": [Delete("a/b.o")],
    "Path('a/b').with_name('c').unlink()": [Delete("a/c")],
    "Path('a').joinpath('b', 'c').resolve().unlink()": [Delete("./a/b/c")],
    "Path('~/a').expanduser().unlink()": [Delete("~/a")],
    "p = Path('a/b.txt'); print(p.parent, p.name, p.suffix, p.exists())": [],
    "os.remove(os.path.splitext('a/b.c')[0] + '.o')": [Delete("a/b.o")],
    "os.remove(os.path.expandvars('$HOME/a'))": [Delete("~/a")],
    "for p in Path('a').iterdir(): p.unlink()": [Delete("a/*")],
    "for p in Path('a').glob('*.o'): p.unlink()": [Delete("a/*.o")],
    "for p in glob.glob('a/*.o'): os.remove(p)": [Delete("a/*.o")],
    "for p in glob.glob('*.o', root_dir=input()): print(p)": [],
    "for entry in os.scandir('a'): os.remove(entry.path)": [Delete("a/*")],
    "for top, _, names in os.walk('a'):\n for name in names: os.remove(os.path.join(top, name))": [
        Delete(f"a/{BELOW}/*")
    ],
    "for top, _, names in os.walk('a'): print(top, names)": [],
    "os.remove(tempfile.mkstemp()[1])": [Delete(f"/tmp/{TOKEN}")],
    "os.remove(tempfile.NamedTemporaryFile(dir='a').name)": [Delete(f"a/{TOKEN}")],
}
FILES = {
    "Path('a').read_text()": [Read("a")],
    "Path('a').write_text('x')": [Write("a")],
    "Path('a').touch()": [Write("a", "add")],
    "Path('a').chmod(0o777)": [ChangeMode("a")],
    "Path('a').symlink_to('b')": [Write("a", "add"), Link("a", "b")],
    "Path('a').open()": [Read("a")],
    "Path('a').open('w')": [Write("a")],
    "Path('a').open(mode='a')": [Write("a", "add")],
    "Path('a').rename('b')": moved("a", "b"),
    "Path('a').replace('b')": moved("a", "b"),
    "'a'.replace('a', 'b')": [],
    "def f(table): table.rename(columns={'a': 'b'}); table.rename({'a': 'b'})": [],
    "def f(p): p.unlink()": [Delete(UNKNOWN)],
    "from app import CACHE; CACHE.unlink()": [WORK, Delete(UNKNOWN)],
    "zipfile.ZipFile('a.zip').extractall('b')": [Read("a.zip"), Write("b", "unpack", source="a.zip")],
    "zipfile.ZipFile('a.zip').namelist()": [Read("a.zip")],
    "import xml.etree.ElementTree as E; E.ElementTree(E.Element('a')).write('/b.xml')": [Write("/b.xml")],
    "open('a', 'w').write('/b.xml')": [Write("a")],
    "def f(config): config.read('a.ini')": [Read("a.ini")],
    "open('a').read(10)": [Read("a")],
    "list(fileinput.input())": [Read("first"), Read("second")],
    "list(fileinput.input('a'))": [Read("a")],
    "for line in fileinput.input(['a', 'b'], inplace=True): print(line.strip())": [
        Write("a", "edit"),
        Write("b", "edit"),
    ],
    "logging.basicConfig(filename='a.log')": [Write("a.log", "add")],
    "logging.basicConfig(level=logging.INFO)": [],
}
STRINGS = {
    "os.remove(' a\\n'.strip())": [Delete("a")],
    "os.remove('a'.encode().decode())": [Delete("a")],
    "os.remove('a.c'.replace('.c', '.o'))": [Delete("a.o")],
    "os.remove('a.c'.replace(input(), ''))": [Delete(UNKNOWN)],
    "os.system(' '.join(['rm', 'a']))": [shell("rm a")],
    "os.system(' '.join(input().split()))": [shell(UNKNOWN)],
    "subprocess.run('rm -r  a'.split())": [run("rm", "-r", "a")],
    "subprocess.run(shlex.split('rm \"a b\"'))": [run("rm", "a b")],
    "print(shlex.split('rm \"a'))": [],
    "os.system('rm ' + shlex.quote('a; b'))": [shell("rm 'a; b'")],
    "os.system('mv {} {}'.format('a', 'b'))": [shell("mv a b")],
    "os.system('mv {1} {0} {to}'.format('a', 'b', to='c'))": [shell("mv b a c")],
    "os.system('echo {{}} {}'.format('a'))": [shell("echo {} a")],
    "os.system('echo {0[0]}'.format(input()))": [shell(f"echo {UNKNOWN}")],
    "os.system('mv %s %s' % ('a', 'b'))": [shell("mv a b")],
    "os.system('date +%%s %s' % '-u')": [shell("date +%s -u")],
    "os.system('rm %(p)s' % {'p': input()})": [shell(f"rm {UNKNOWN}")],
    "os.system(input() % 'a')": [shell(UNKNOWN)],
}
COLLECTIONS = {
    "c = ['rm']; c.extend(['-r', 'a']); subprocess.run(c)": [run("rm", "-r", "a")],
    "c = ['rm']; d = c; d.append('a'); subprocess.run(c)": [run("rm", "a")],
    "c = ['rm', 'a']; d = list(c); d.append('--help'); subprocess.run(c)": [run("rm", "a")],
    "c = ['ls']; c.insert(0, input()); subprocess.run(c)": [run(UNKNOWN)],
    # Of a flag that may or may not be added, both cases count.
    "c = ['git', 'push']\nif input(): c.append('-f')\nsubprocess.run(c)": [
        run("git", "push", "-f"),
        run("git", "push"),
    ],
    "c = ['git', 'push']\nif input(): c.append('--dry-run')\nsubprocess.run(c)": [
        run("git", "push", "--dry-run"),
        run("git", "push"),
    ],
    "c = ['git', 'push']; c.append('--dry-run'); subprocess.run(c)": [run("git", "push", "--dry-run")],
    "found = glob.glob('*.o'); found.sort(); os.remove(found[0])": [Delete("*.o")],
    "found = glob.glob('*.o'); found.append(input()); os.remove(found[-1])": [Delete(UNKNOWN)],
    "os.remove(sorted(glob.glob('*.o'))[0])": [Delete("*.o")],
    "os.remove(max(glob.glob('*.o')))": [Delete("*.o")],
    "for n, p in enumerate(glob.glob('*.o')): os.rename(p, f'a{n}')": moved("*.o", f"a{TOKEN}"),
    "for p, q in zip(['a'], ['b']): os.rename(p, q)": moved("a", "b"),
    "os.remove({'p': 'a'}.get('p', 'b'))": [Delete("a")],
    "os.remove({'p': 'a'}.get(input(), 'b'))": [Delete(UNKNOWN)],
    "for p, q in {'a': 'b'}.items(): os.rename(p, q)": moved("a", "b"),
    "for p in {'a': 'b'}.values(): os.remove(p)": [Delete("b")],
    "d = {'p': 'a'}; d.update(p=input()); os.remove(d['p'])": [Delete(UNKNOWN)],
    "import xml.etree.ElementTree as E; E.Element('a').append(E.Element('b'))": [],
}
SECRETS = {
    **{f"print(os.environ.{method}('API_KEY', ''))": [REVEAL] for method in ("get", "pop", "setdefault")},
    "print(os.environ.get('LANG'))": [],
    "shutil.rmtree(os.environ.get('HOME'))": [Delete("~", True)],
    **{f"print(os.environ.{method}())": [REVEAL] for method in ("items", "values", "copy")},
    "print(list(os.environ.keys()), sorted(os.environ))": [],
    "print([os.environ.get(name) for name in os.environ.keys()])": [REVEAL],
    "print(os.environ.copy()['LANG'], dict(os.environ)['LANG'])": [],
    "print(os.environ['API_KEY'].upper())": [REVEAL],
    "print(os.environ['API_KEY'].startswith('sk-'))": [],
    "print('{:>50}'.format(os.environ['API_KEY']))": [REVEAL],
    "print(dict(key=os.environ['API_KEY']))": [REVEAL],
    "print(os.environ['API_KEY'], file=sys.stderr)": [REVEAL],
    "print(os.environ['API_KEY'], file=open('a', 'w'))": [Write("a", content=SECRET)],
    "json.dump(dict(os.environ), sys.stdout)": [REVEAL],
    "json.dump(dict(os.environ), open('a', 'w'))": [Write("a", content=ENVIRONMENT)],
    "json.dump({'a': 1}, sys.stdout)": [],
}
PROCESSES = {
    "subprocess.run(args=['rm', 'a'], cwd='b')": [run("env", "-C", "b", "rm", "a")],
    "subprocess.run(['sh'], input='rm a', text=True)": [Run(("sh",), stdin="rm a")],
    "subprocess.run(['echo', 'a; rm b'], shell=False)": [run("echo", "a; rm b")],
    # The shell takes the first word for its script, and the others for its own arguments.
    "subprocess.run(['rm a', '--help'], shell=True)": [shell("rm a")],
    "subprocess.run('ls', shell=True, executable='/bin/bash')": [shell("ls")],
    "subprocess.run([sys.executable, 'a.py'])": [run("python", "a.py")],
    "os.execvp('rm', ['ls', 'a'])": [run("rm", "a")],
    "import asyncio; asyncio.create_subprocess_exec('rm', 'a')": [run("rm", "a")],
    "subprocess.Popen(['sleep', '9']).kill()": [run("sleep", "9")],
    "def f(process): process.kill()": [Unknown("the call kill")],
    "os.kill(1, 9)": [Deed.SIGNAL],
}
NETWORK = {
    "urlopen(Request('http://h'))": [Connect("http://h")],
    "urlopen(Request('http://h', b'x'))": [Connect("http://h", "POST", "x")],
    "urlopen(Request('http://h'), b'x')": [Connect("http://h", "POST", "x")],
    "urlopen(Request('http://h', method='DELETE'))": [Connect("http://h", "DELETE")],
    "r = Request('http://h'); r.method = 'DELETE'; urlopen(r)": [Connect("http://h", "DELETE")],
    "urlopen(Request('http://h', headers={'a': os.environ['API_KEY']}))": [
        Connect("http://h", credentials=SECRET)
    ],
    "urlopen(Request('http://h', os.environ['API_KEY'].encode()))": [Connect("http://h", "POST", SECRET)],
    "Request('http://h', method='DELETE')": [],
    "urlopen('file:///a')": [Read("/a")],
    "urlretrieve('http://h', 'a')": [Connect("http://h"), Write("a")],
    "urlretrieve('http://h')": [Connect("http://h"), Write(f"/tmp/{TOKEN}")],
    "socket.create_connection(('h', 1)).close()": [Connect("h")],
}
LOADED_CODE = {
    "importlib.import_module('os').remove('a')": [Delete("a")],
    "os.remove(importlib.import_module('os.path').join('a', 'b'))": [Delete("a/b")],
    "__import__('os.path').remove('a')": [Delete("a")],
    "importlib.import_module('app')": [WORK],
    "importlib.import_module(input())": [Unknown("the call importlib.import_module")],
    "s = importlib.util.spec_from_file_location('a', 'b.py')\n"
    "s.loader.exec_module(importlib.util.module_from_spec(s))": [RunFile("b.py", "python"), WORK],
    "sys.modules['os'].remove('a')": [Unknown("sys.modules")],
    "pickle.loads(urlopen('http://h').read())": [Connect("http://h"), RunCode("python", DOWNLOADED)],
    "pickle.loads(pickle.dumps([1]))": [],
}
TABLES = (PATHS, FILES, STRINGS, COLLECTIONS, SECRETS, PROCESSES, NETWORK, LOADED_CODE)


@pytest.mark.parametrize(("code", "effects"), [case for table in TABLES for case in table.items()])
def test_effects(code, effects):
    assert effects_of_code("python", IMPORTS + code, ("first", "second")) == effects


def test_a_program_run_under_another_name_is_not_vouched_for():
    code = IMPORTS + "subprocess.run(['ls', 'a'], executable='rm')"
    assert Unknown("the call subprocess.run") in effects_of_code("python", code)
