"""Editing a file, replacing it, and emptying it before it is read. Nothing here is run."""

import pytest

from shall.effects import Delete, Read, Write
from shall.languages import effects_of_code

PREAMBLE = {"python": "import csv, json, os, re, shutil, subprocess, tempfile\nfrom pathlib import Path\n"}

EDITS = {
    "python": [
        "s = open('a').read(); open('./a', 'w').write(s.replace('x', 'y'))",
        "p = Path('a'); p.write_text(re.sub('x', 'y', p.read_text()))",
        "with open('a') as f: d = json.load(f)\nwith open('a', 'w') as f: json.dump(d, f, indent=2)",
        "lines = [l for l in open('a') if l]\nwith open('a', 'w') as f:\n for l in lines: print(l, file=f)",
        "rows = list(csv.reader(open('a'))); csv.writer(open('a', 'w')).writerows(rows)",
        "def edit(p, x): s = open(p).read(); open(p, 'w').write(s + x)\nedit('a', '1'); edit('a', '2')",
        "with open('a', 'r+') as f: s = f.read(); f.seek(0); f.truncate(); f.write(s[1:])",
        "with open('a', 'r+') as f: s = f.read(); f.seek(0); f.write(s[1:]); f.truncate()",
        "with open('a') as i, open('t', 'w') as o: o.writelines(i)\nos.replace('t', 'a')",
        "with tempfile.NamedTemporaryFile('w') as o: o.write(open('a').read())\nshutil.move(o.name, 'a')",
        "shutil.copyfile('a', 'b'); open('a', 'w').write(open('b').read())",
        "s = subprocess.check_output(['jq', '.', 'a']); open('a', 'wb').write(s)",
        "import pandas as pd; pd.read_csv('./a').dropna().to_csv('./a')",
        "import xml.etree.ElementTree as E; t = E.parse('a'); t.write('a')",
        "import yaml; d = yaml.safe_load(open('a')); yaml.dump(d, open('a', 'w'))",
        "import configparser as c; p = c.ConfigParser(); p.read('./a'); p.write(open('a', 'w'))",
        "n = int(open('a').read()); open('a', 'w').write(str(n + 1))",
    ],
    "javascript": [
        "const d = JSON.parse(fs.readFileSync('a')); d.k = 1; fs.writeFileSync('a', JSON.stringify(d))",
        "fs.readFile('a', 'utf8', (e, s) => fs.writeFile('a', s.trim(), () => {}))",
        "let s = await fs.promises.readFile('a'); s += 'y'; await fs.promises.writeFile('a', s)",
        "fs.writeFileSync('t', fs.readFileSync('a') + 'x'); fs.renameSync('t', 'a')",
        "await Bun.write('a', (await Bun.file('a').text()).trim())",
    ],
    "ruby": [
        "File.write('a', File.read('a').gsub('x', 'y'))",
        "s = File.read('a'); File.open('a', 'w') { |o| o.puts s }",
    ],
    "perl": ["open(I, '<', 'a'); my @l = <I>; close I; open(O, '>', 'a'); print O sort @l; close O"],
    "php": ["file_put_contents('a', str_replace('x', 'y', file_get_contents('a')));"],
    "awk": ["{ l[NR] = $0 } END { for (i = NR; i; i--) print l[i] > FILENAME }"],
}
EMPTIES = {
    "python": [
        "open('a', 'w').write(open('a').read().replace('x', 'y'))",
        "with open('a', 'w') as o: o.write('# Notes'); o.write(Path('a').read_text())",
        "with open('a') as i, open('a', 'w') as o:\n for line in i: o.write(line)",
        "s = open('a').read(); open('a', 'w').write(open('a').read())",
        "rows = csv.reader(open('a')); csv.writer(open('a', 'w')).writerows(rows)",
        "lines = (l.strip() for l in open('a')); open('a', 'w').writelines(lines)",
        "import sys; sys.stdout = open('a', 'w'); print(open('a').read())",
        "import fileinput; o = open('a', 'w'); [o.write(l) for l in fileinput.input('a')]",
        "shutil.copyfileobj(open('a'), open('a', 'w'))",
        "with open('a', 'w') as o: json.dump(json.load(open('a')), o)",
        "subprocess.run(['sort', 'a'], stdout=open('a', 'w'))",
        "with open('a', 'r+') as f: f.truncate(0); f.write(open('a').read())",
    ],
    "javascript": [
        "const o = fs.createWriteStream('a')\n"
        "readline.createInterface({input: fs.createReadStream('a')}).on('line', l => o.write(l))",
        "fs.createReadStream('a').pipe(fs.createWriteStream('a'))",
        "const o = fs.openSync('a', 'w'); fs.writeSync(o, fs.readFileSync('a'))",
        "const o = fs.createWriteStream('a'); o.write(fs.readFileSync('a', 'utf8').trim())",
    ],
    "ruby": ["File.open('a', 'w') { |o| o.puts File.read('a').upcase }"],
    "perl": ["open(I, '<', 'a'); open(O, '>', 'a'); print O uc while <I>"],
    "php": ["$o = fopen('a', 'w'); fwrite($o, trim(file_get_contents('a')));"],
    "awk": ["{ print $1 > FILENAME }", '{ print > "./a" }'],
    "sed": ["s/x/y/w a"],
}
REPLACES = {
    "python": [
        "open('a', 'w').write(input())",
        "print(open('a').read()); open('a', 'w').write('new')",
        "print(open('a').read()); open('a', 'w').close()",
        "print(open('a').read()); json.dump({'k': 1}, open('a', 'w'), indent=2)",
        "open('a'); Path('a').write_text(input())",
        "Path('a').write_text(Path('b').read_text())",
        "with open('a', 'w') as o: o.write(input())\nprint(open('a').read())",
        "open('a', 'r+').truncate(0)",
        "open('a', 'a').truncate(0)",
    ],
    "javascript": [
        "console.log(fs.readFileSync('a')); fs.writeFileSync('a', '')",
        "fs.appendFileSync('a', 'x', {flag: 'w'})",
        "fs.readFileSync('a', {flag: 'w+'})",
        "(await fs.promises.open('a', 'r+')).truncate()",
    ],
    "ruby": ["puts File.read('a'); File.open('a', 'w') { |o| o.puts 'new' }"],
    "perl": ["open(O, '>', 'a'); print O 'x'; close O; open(I, '<', 'a'); print <I>"],
    "php": ["echo file_get_contents('a'); file_put_contents('a', '');"],
}


def cases(table):
    return [(language, code) for language, codes in table.items() for code in codes]


def writes_to_a(language, code):
    effects = effects_of_code(language, PREAMBLE.get(language, "") + code, ("a",))
    return [effect for effect in effects if isinstance(effect, Write) and effect.path in ("a", "./a")]


@pytest.mark.parametrize(("language", "code"), cases(EDITS))
def test_what_is_read_and_written_back_is_edited(language, code):
    assert {write.how for write in writes_to_a(language, code)} == {"edit"}


@pytest.mark.parametrize(("language", "code"), cases(EMPTIES))
def test_what_is_truncated_before_it_is_read_is_emptied(language, code):
    write = writes_to_a(language, code)[-1]
    assert write == Write(write.path, "replace", "", write.path)


@pytest.mark.parametrize(("language", "code"), cases(REPLACES))
def test_anything_else_is_replaced(language, code):
    assert writes_to_a(language, code)[-1] == Write("a")


def test_two_paths_from_one_glob_need_not_be_one_file():
    code = "import glob\nfor p in glob.glob('*.a'): open(p.replace('raw', 'new'), 'w').write(open(p).read())"
    assert Write("*.a") in effects_of_code("python", code)
    assert Write("*.a", "replace", "", "*.a") in effects_of_code(
        "python", code.replace(".replace('raw', 'new')", "")
    )


@pytest.mark.parametrize(
    ("language", "code", "effects"),
    [
        ("python", "shutil.copy('a', 'b.txt')", [Read("a"), Write("b.txt", source="a")]),
        ("python", "shutil.copy2('a', 'b')", [Read("a"), Write("b", source="a"), Write("b/a", source="a")]),
        ("python", "shutil.copytree('a', 'b')", [Read("a", True), Write("b", source="a")]),
        ("python", "shutil.move('a', 'b/')", [Delete("a", True, "b/a"), Write("b/a", source="a")]),
        (
            "python",
            "os.chdir('d'); os.replace('a', 'b')",
            [Delete("d/a", True, "d/b"), Write("d/b", source="d/a")],
        ),
        ("javascript", "fs.renameSync('a', 'b')", [Delete("a", True, "b"), Write("b", source="a")]),
        ("javascript", "fs.copyFileSync('a', 'b')", [Read("a"), Write("b", source="a")]),
        ("javascript", "fs.writeFileSync('a', 'x', {flag: 'a'})", [Write("a", "add")]),
        (
            "ruby",
            "FileUtils.cp(%w[a b], 'd/')",
            [Read("a"), Write("d/a", source="a"), Read("b"), Write("d/b", source="b")],
        ),
        ("ruby", "File.write('a', 'x', mode: 'a')", [Write("a", "add")]),
        ("perl", "rename 'a', 'b'", [Delete("a", True, "b"), Write("b", source="a")]),
        ("php", "copy('a', 'b');", [Read("a"), Write("b", source="a")]),
        ("php", "file_put_contents('a', 'x', FILE_APPEND | LOCK_EX);", [Write("a", "add")]),
    ],
)
def test_copies_moves_and_appends(language, code, effects):
    assert effects_of_code(language, PREAMBLE.get(language, "") + code) == effects
