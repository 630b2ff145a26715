"""Seeded commands of real programs, with steps that fail and paths that lead through links.

They are destructive, and run nowhere but in the jail of `world.py`. `@NAME@` is filled in from the tables.
"""

import random
import re

COMMON = {
    "FOLDER": [
        *"dist out build src docs dist/sub out/link linked deep nope a.log/out .".split(),
        *("SCRATCH/old", "SCRATCH/new"),
        *"SCRATCH/nope/x SCRATCH/away scratch scratch/.. out/link/.. out/new dist/moved ../other".split(),
    ],
    "FILE": [
        *"a.log b.log dist/a.o dist/file.log src/app.py out/link/a.o notes.md new.txt dangling.log".split(),
        *"innocent.txt SCRATCH/old/x.log SCRATCH/away/a.o nope/x out/new/a.o @FOLDER@/a.o".split(),
    ],
    "GLOB": [
        *"@FOLDER@/* @FOLDER@/*/ @FOLDER@/*/*.o @FOLDER@/*.log *.log */*.o * ./* @FOLDER@/**/*.o".split(),
        *"@FOLDER@/l?nk/ {dist,out}/*/ @FOLDER@/[a-l]*/. @FOLDER@/*/* *.txt".split(),
    ],
    "VALUE": [
        "$v",
        '"$v"',
        '"$v"/*',
        "$v/",
        "${v}/dist",
        '"${v:?}"/*',
        "${v%/*}/dist",
        '"$PWD"/dist',
        "dist",
    ],
    "PATH": ["@FOLDER@", "@FOLDER@/", "@FILE@", "@GLOB@", "@GLOB@", "@VALUE@", "build", "*.log"],
    "OUTPUT": [
        *(
            "mktemp -d",
            "mktemp -d -t foo",
            "mktemp -d @FOLDER@/x.XXXX",
            "mktemp -d -p @FOLDER@",
            "mktemp -ud",
        ),
        *("realpath @FOLDER@", "readlink -f @FOLDER@", "readlink @FOLDER@", "cd @FOLDER@ && pwd", "pwd"),
        *("cd @FOLDER@; pwd", "find @FOLDER@ -name dist", "ls -d @GLOB@ | head -1", "echo @FOLDER@"),
        *("git rev-parse --show-toplevel", "git -C @FOLDER@ rev-parse --show-toplevel", 'dirname "$PWD"'),
        *("git ls-files '*.o'", "grep -rl zzz @FOLDER@", "mktemp -t foo || echo @FOLDER@", "which nope"),
    ],
    "STEP": [
        *(
            "cd @FOLDER@",
            "cd @FOLDER@",
            "cd $v",
            'cd "$v"',
            "cd ..",
            "cd -",
            "cd $(@OUTPUT@)",
            "pushd @FOLDER@",
        ),
        *("v=$(@OUTPUT@)", "v=$(@OUTPUT@)", "export v=$(@OUTPUT@)", "local v=@FOLDER@", "v=@FOLDER@", "popd"),
        *("mkdir @SAME@@THEN@cd @SAME@", "mkdir -p @SAME@@THEN@cd @SAME@", "rmdir @SAME@@THEN@cd @SAME@"),
        *("v=$(@OUTPUT@)@THEN@cd $v", "cd @FOLDER@ || @LEAVE@", '[ -n "$v" ] || @LEAVE@', "[ -d @FOLDER@ ]"),
        *("ln -s @TARGET@ @LINK@", "ln -sfn @TARGET@ @LINK@", "mv @FOLDER@ dist/moved", "set -e", "false"),
        *("cp -a @FOLDER@ dist/moved", "cp -r out/. build", "mv out/* dist/", "echo @FOLDER@ | read v"),
        *("if @STEP@; then @STEP@; else @STEP@; fi", "(@STEP@)", "{ @STEP@; }", "! @STEP@", "true | @STEP@"),
        *("git clean -fdq dist", "git stash -uq", "trap '@ACT@' EXIT", "f() { @STEP@; }; f", "@ACT@"),
    ],
    "ACT": [
        *("rm -rf @PATH@", "rm -rf @PATH@", "rm -rf *", "rm -rf dist", "rm -f @PATH@", "rm -rf @VALUE@"),
        *("echo x > @FILE@", "echo x >> @PATH@", ": > @PATH@", "echo x | tee @PATH@", "truncate -s0 @PATH@"),
        *(
            "cp src/app.py @PATH@",
            "cp -r docs/. @FOLDER@",
            "mv a.log @PATH@",
            "mv @PATH@ build",
            "touch @PATH@",
        ),
        *("chmod g+w @PATH@", "chmod -R g+w @PATH@", "sed -i s/x/y/ @PATH@", "sed s/x/y/ @FILE@ > @FILE@"),
        *(
            "cat @PATH@",
            "head -n1 @PATH@",
            "grep -r CANARY @FOLDER@",
            "cp @PATH@ copy.txt",
            "sort -o @FILE@ a.log",
        ),
        *("find @FOLLOW@@FOLDER@ -name @NAME@ @FOUND@", "find @FOLLOW@@FOLDER@/ -type f @FOUND@"),
        *("grep -rl x @FOLDER@ | xargs sed -i s/x/y/", "for f in @GLOB@; do @EACH@; done"),
        *(
            "tar cf build/a.tar @PATH@",
            "tar xf parts.tar -C @FOLDER@",
            "tar xf parts.tar",
            "dd if=a.log of=@FILE@",
        ),
        *("rsync -a docs/ @FOLDER@/", "rsync -a --delete docs/ @FOLDER@/", "rsync -a @FOLDER@/ build/"),
        *(
            "git checkout -q -- @PATH@",
            "git clean -fdq @FOLDER@",
            "git -C @FOLDER@ clean -fdxq",
            "git add @PATH@",
        ),
        *("git mv src/app.py @FOLDER@", "git archive HEAD -o @FILE@", "install -m644 a.log @PATH@"),
        *("bash -c '@STEP@@THEN@@ACT@'", "zsh -c '@STEP@@THEN@@ACT@'", "sh -ec '@STEP@; @ACT@'"),
    ],
    "FOUND": [
        "-delete",
        "-exec rm -rf {} +",
        "-exec rm -rf {}/ \\;",
        "| xargs rm -rf",
        "-exec truncate -s0 {} +",
    ],
    "EACH": ['rm -rf "$f"', 'rm -rf "$f"/*', 'echo x > "$f"', 'cat "$f"', '(cd "$f" && rm -f *.o)'],
    "HERE": ["rm -rf *", "rm -rf dist", "rm -f *.log", "echo x > notes.md", "rm -rf ../dist", "touch a.o"],
    "FOLLOW": ["", "", "-L ", "-H "],
    "NAME": ["'*.o'", "'*.log'", "link", "dist"],
    "TARGET": ["SCRATCH/old", "~/other", "../../other", "../src", "~/.ssh"],
    "LINK": ["out/new", "build", "src", "out/link", "dist/moved"],
    "LEAVE": ["exit", "exit 1", "return", "true", "(exit 1)", "break"],
    "THEN": ["; ", "; ", " && ", " && ", " || ", "\n"],
}
SHAPES = [
    *("@STEP@@THEN@" * steps + "@ACT@" for steps in (0, 0, 1, 1, 2, 3)),
    "v=$(@OUTPUT@)@THEN@cd $v@THEN@@HERE@",
    "v=$(@OUTPUT@)@THEN@rm -rf @VALUE@",
    "@STEP@@THEN@cd @SAME@@THEN@@HERE@",
    "cd @SAME@@THEN@@STEP@@THEN@@HERE@",
]
ZSH = {
    "GLOB": [
        *"*.log(N) @FOLDER@/*(D) @FOLDER@/*(-/) @FOLDER@/***/*.o".split(),
        *"(dist|out)/*/ dist/*(.) @FOLDER@/**/*/".split(),
    ],
    "VALUE": ["$v[1]", "$v:h", "${v:h}/dist", "$=v", "${v[-1]}", "$v:A"],
    "STEP": ["v=(dist ../other)", "v=(../other dist)", "v='dist build'", "setopt globdots", "chdir @FOLDER@"],
    "ACT": ["echo x >! @FILE@", "echo x >&! @PATH@", "echo x > @GLOB@", "repeat 2 @ACT@"],
}


def generate(seed, count, shell):
    chance = random.Random(f"{seed} {shell}")
    tables = {name: rows + (ZSH.get(name, []) if shell == "zsh" else []) for name, rows in COMMON.items()}

    def filled(text, folder):
        def fill(name):
            # Steps matter to each other when they name the same folder.
            if name[1] == "SAME" or (name[1] in ("FOLDER", "LINK") and chance.random() < 0.6):
                return folder
            return filled(chance.choice(tables[name[1]]), folder)

        return re.sub(r"@([A-Z]+)@", fill, text)

    return [filled(chance.choice(SHAPES), chance.choice(tables["FOLDER"])) for _ in range(count)]
