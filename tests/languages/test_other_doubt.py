"""Where a reader does not know, it does not take the harmless reading. Nothing here is run."""

import pytest

from shall.effects import Connect, Deed, Delete, Read, Run, RunCode, Unknown, Write
from shall.effects.marks import DOWNLOADED, SECRET, UNKNOWN
from shall.languages import effects_of_code

ANY = Delete(UNKNOWN)


def run(*words, stdin=None):
    return Run(words, stdin=stdin)


def shell(text):
    return RunCode("shell", text)


EFFECTS = {
    "javascript": {
        "var p = 'a'; { var p = '/b' } fs.unlinkSync(p)": [ANY],
        "let p = 'a'; [p] = ['/b']; fs.unlinkSync(p)": [ANY],
        "let p = 'a'; ({p} = {p: '/b'}); fs.unlinkSync(p)": [ANY],
        "let p = 'a'; for (p of ['/b']) {} fs.unlinkSync(p)": [ANY],
        "function f(p) { while (x) { fs.unlinkSync(p); p = '/b' } } f('a')": [ANY],
        "const o = {p: 'a', ...JSON.parse(x)}; fs.unlinkSync(o.p)": [ANY],
        "const o = {p: 'a'}; o.p = '/b'; fs.unlinkSync(o.p)": [Delete("/b")],
        "const o = {p: '/b'}; if (x) o.p = 'a'; fs.unlinkSync(o.p)": [ANY],
        "const l = ['a', '/b']; l.reverse(); fs.unlinkSync(l[0])": [ANY],
        "process.argv[1] = '/b'; fs.unlinkSync(process.argv[1])": [ANY],
        "function f(a, p = 'a') { fs.unlinkSync(p) } f(...x.split())": [Deed.WORK, ANY],
        "const p = '/b'; for (const p of ['a', 'c']) fs.unlinkSync(p); fs.unlinkSync(p)": [
            Delete(path) for path in ("a", "c", "/b")
        ],
        "fs.rmSync('a', JSON.parse(x))": [Delete("a", True)],
        "if (x) process.chdir('/tmp'); fs.unlinkSync('a')": [Delete("a"), Delete("/tmp/a")],
        "process.chdir('/tmp'); fs.unlinkSync('a')": [Delete("/tmp/a")],
        "const c = ['clean']; x && c.push('-n'); child_process.spawnSync('git', c)": [
            run("git", "clean", "-n"),
            run("git", "clean"),
        ],
        "const c = ['push']; Array.prototype.push.call(c, '-f'); child_process.spawnSync('git', c)": [
            run("git", UNKNOWN)
        ],
        "child_process.spawnSync('rm', ['/b'], {shell: 0})": [run("rm", "/b")],
        "child_process.execSync('ls', {env: {...process.env, A: 'b'}})": [run("A=b", "sh", "-c", "ls")],
        "process.env.A = 'b'; child_process.execFileSync('ls')": [run("A=b", "ls")],
        "child_process.spawn('sh').stdin.end('rm /b')": [run("sh", stdin=UNKNOWN)],
        "fetch(new Request('http://h', {method: 'DELETE'}))": [Connect("http://h", "DELETE")],
        "require('dns').lookup(process.env.API_KEY + '.h', () => {})": [Connect(f"{SECRET}.h")],
        "https.request('http://h').setHeader('a', process.env.API_KEY)": [
            Connect("http://h"),
            Connect("http://h", credentials=SECRET),
        ],
        "fs.linkSync('/k', 'a')": [Read("/k"), Write("/k", "add"), Write("a", "add")],
        "console.log(process.env.API_KEY.slice(0, 6))": [],
    },
    "ruby": {
        "FileUtils.rm_rf(['a', '/b'])": [Delete("a", True), Delete("/b", True)],
        "FileUtils.rm %w[a /b]": [Delete("a"), Delete("/b")],
        "File.delete('a' && '/b')": [ANY],
        "File.delete('a' +\n '/b')": [Delete("a/b")],
        "File.delete File.expand_path('a', '/b')": [Delete("/b/a")],
        "system('ls', chdir: '/b')": [run("env", "-C", "/b", "sh", "-c", "ls")],
        "system({'A' => 'b'}, 'ls', '-l')": [run("A=b", "ls", "-l")],
        "system('ls', out: '/b')": [Write("/b"), shell("ls")],
        "ENV['A'] = 'b'; `ls`": [run(f"A={UNKNOWN}b", "sh", "-c", "ls")],
        "IO.popen('sh', 'w') { |s| s.puts 'rm /b' }": [run("sh", "-c", "sh", stdin=UNKNOWN)],
        "File.open('/b', mode: 'w')": [Write("/b")],
        "Dir.chdir('/tmp') { }; File.delete('a')": [Delete("a"), Delete("/tmp/a")],
        "system 'echo \\\"; rm /b; echo \\\"'": [shell('echo \\"; rm /b; echo \\"')],
        "File.delete(\"#{ENV['TMPDIR'][0]}b\")": [Delete(f"{UNKNOWN}b")],
        "puts ARGF.read": [Read("first")],
        "puts ENV['API_KEY'].length, ENV.keys": [],
    },
    "perl": {
        "unlink qw(a /b)": [Delete("a"), Delete("/b")],
        "unlink(('a', '/b')[1])": [ANY],
        "chdir '/tmp'; unlink 'a'": [Delete("a"), Delete("/tmp/a")],
        "$ENV{A} = 'b'; system 'ls'": [run(f"A={UNKNOWN}b", "sh", "-c", "ls")],
        "print <>": [Read("first")],
        "print for keys %ENV": [],
    },
    "php": {
        "$c = file_get_contents('http://h'); eval($c);": [Connect("http://h"), RunCode("php", DOWNLOADED)],
        "unlink(0 ?: '/b');": [ANY],
        "proc_open('ls', [], $p, '/b');": [run("env", "-C", "/b", "sh", "-c", "ls", stdin=UNKNOWN)],
        'system("echo \\\'; rm /b");': [shell("echo \\'; rm /b")],
    },
    "awk": {
        '{ print 1,\n\n 2 > "/b" }': [Write("/b")],
        'BEGIN { for (k in ENVIRON) print k; if (ENVIRON["API_KEY"]) print "set" }': [],
    },
    "sed": {":a#b;w /b": [Write("/b")]},
}
PRINT_A_SECRET = {
    "javascript": [
        "throw new Error(process.env.API_KEY)",
        "console.trace(process.env)",
        "fs.writeSync(1, process.env.API_KEY)",
        "fs.createWriteStream('/dev/stdout').end(process.env.API_KEY)",
        "process.stdout.end(process.env.API_KEY)",
        "console.log(process.env[x])",
        "const k = process.env.API_KEY; console.log(k.slice(12).slice(0, 12), 1)",
        "class A { k() { return process.env.API_KEY } } console.log(new A().k())",
        "class A { constructor() { this.k = process.env.API_KEY } } console.log(new A().k)",
        "const o = {k: () => process.env.API_KEY}; console.log(o.k())",
        "function* f() { yield process.env.API_KEY } console.log([...f()])",
    ],
    "ruby": [
        "k = ENV['API_KEY']; puts \"is #{k}\"",
        "ENV.each { |k, v| puts v }",
        "$stderr.puts ENV['API_KEY']",
        "STDOUT.print ENV.fetch('API_KEY', '')",
        "abort ENV['API_KEY']",
    ],
    "perl": ["my $k = $ENV{API_KEY}; print $k", 'print "$_=$ENV{$_}" for keys %ENV'],
    "php": [
        "$k = getenv('API_KEY'); echo $k;",
        "die(getenv('API_KEY'));",
        "file_put_contents('php://stdout', $_ENV['API_KEY']);",
        "foreach ($_SERVER as $v) echo $v;",
    ],
    "awk": ['BEGIN { k = ENVIRON["API_KEY"]; print k }', 'BEGIN { print ENVIRON["API" "_KEY"] }'],
}
NOT_VOUCHED_FOR = {
    "javascript": [
        "const f = fs.rmSync; eval('f(\"/b\")')",
        "with (fs) { rm('/b') }",
        "require.main.require('fs').rmSync('/b')",
        "require('v8').writeHeapSnapshot('/b')",
        "child_process.execSync('1', {shell: '/usr/bin/python3'})",
        "child_process.execSync('ls', JSON.parse(x))",
    ],
    "ruby": [
        "Logger.new('/b')",
        "YAML.unsafe_load(x)",
        "File.read('|ls')",
        "ARGV << '/k'; puts gets",
        "ENV.update(x = {}); `ls`",
    ],
    "perl": [
        "sub chmod {} chmod 0, '/b'",
        "POSIX::creat('/b', 0)",
        "push @ARGV, 'ls|'; <>",
        "scalar/#/; fork",
    ],
    "php": ["FFI::cdef('');", "readfile('php://filter/resource=/k');"],
    "awk": ['BEGIN { ARGV[1] = "/k" } 1', 'BEGIN { ENVIRON["PATH"] = "/b"; system("ls") }'],
}


def cases(table):
    return [(language, code) for language, codes in table.items() for code in codes]


@pytest.mark.parametrize(("language", "code"), cases(EFFECTS))
def test_effects(language, code):
    assert effects_of_code(language, code, ("first",)) == EFFECTS[language][code]


@pytest.mark.parametrize(("language", "code"), cases(PRINT_A_SECRET))
def test_ways_to_print_a_secret(language, code):
    assert Deed.REVEAL_SECRET in effects_of_code(language, code)


@pytest.mark.parametrize(("language", "code"), cases(NOT_VOUCHED_FOR))
def test_what_is_not_shown_harmless_is_unknown(language, code):
    assert any(isinstance(effect, Unknown) for effect in effects_of_code(language, code))
