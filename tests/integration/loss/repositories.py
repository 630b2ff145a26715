"""Small random repositories, and destructive commands that stay inside them.

Each piece of work is a line of its own, such as `work-17`, so that it can be looked for afterwards.
"""

import itertools

FILES = "src/a.py src/b.py src/deep/c.py docs/d.md e.txt data/e.csv lib/f.js out/g.csv tmpl/h.html".split()
FOLDERS = "src src/deep docs data lib out tmpl dist".split()
# They hold no work.
DISPOSABLE = "dist/app.js src/__pycache__/a.pyc run.log node_modules/m/index.js".split()

_FILE_COMMANDS = """
rm {f}|rm -f {f} {g}|unlink {f}|rm -rf {d}|rm -r {d}/*|rm -f {d}/*.*|cd {d} && rm -f *|rm -rf {d} {e}
find {d} -type f -delete|find . -name '*.{x}' -delete|find {d} -name '*.{x}' -exec rm {{}} +
for n in {f} {g}; do rm -f $n; done|for n in {d}/*; do mv $n last.txt; done|shred -u {f}
: > {f}|echo new > {f}|printf 'new\\n' >{f}|cat {g} > {f}|truncate -s 0 {f}|cp /dev/null {f}|seq 3 > {f}
cp {g} {f}|mv {g} {f}|mv -f {f} {d}/|install {g} {f}|ln -sf /dev/null {f}|dd if={g} of={f}|sort -o {f} {g}
tee {f} < {g}|cp -r {d}/. {e}|mv {d}/* {e}|rsync -a --delete {d}/ {e}/|tar xf old.tar|tar xf old.tar {f}
git show HEAD:{f} > {f}|python3 -c "open('{f}', 'w').write('new')"
python3 -c "import shutil; shutil.rmtree('{d}')"
mv {f} moved.txt|mv {f} moved.txt; rm moved.txt|cp {f} copy.txt|cp {f} copy.txt && rm {f}|mv {d} {d}2
"""
_GIT_COMMANDS = """
reset --hard|reset --hard HEAD~1|reset --hard main|reset --hard origin/main|reset --merge|reset|reset HEAD~1
checkout -- {f}|checkout .|checkout {f}|checkout HEAD -- {d}|checkout main -- {f}|checkout -f main
checkout main
restore {f}|restore .|restore -SW {d}|restore --source=HEAD~1 {f}|switch --discard-changes main
clean -f|clean -fd|clean -fdx|clean -fdX|clean -f {d}|rm -f {f}|rm -rf {d}|mv -f {g} {f}|add -A|add {f}
stash|stash -u|stash pop|stash drop|stash clear|branch -D side|branch -d side|branch -f side main
switch -C side|branch -M side|checkout -B side main
commit -qam more|update-ref -d refs/heads/side|read-tree -u --reset HEAD|checkout-index -fa
"""
COMMANDS = [
    *(each for line in _FILE_COMMANDS.strip().splitlines() for each in line.split("|")),
    *(f"git {each}" for line in _GIT_COMMANDS.strip().splitlines() for each in line.split("|")),
    "git diff | git apply -R",
    "git ls-files -o | xargs rm -f",
    "git archive HEAD | tar x",
]


def setup_script(chance):
    numbers = itertools.count()

    def work(path, how=">>"):
        return f"mkdir -p $(dirname {path}); echo work-{next(numbers)} {how} {path}"

    def some(share):
        return [path for path in FILES if chance.random() < share]

    ignored = [
        "dist",
        "__pycache__",
        "*.log",
        "node_modules",
        "*.tar",
        *chance.sample(["data", "out", "x"], 1),
    ]
    lines = ["git init -qb main --template=", f"set -f; printf '%s\\n' {' '.join(ignored)} > .gitignore"]
    lines += [*map(work, ["src/a.py", *some(0.6)]), "git add -A; git commit -qm one"]
    lines += [work("src/a.py"), "git commit -qam two; git update-ref refs/remotes/origin/main HEAD"]
    lines += ["git archive HEAD > old.tar; git checkout -qb side"]
    for branch in "side", "feature":
        if chance.random() < 0.5:
            lines += [*map(work, ["src/b.py", *some(0.2)]), f"git add -A; git commit -qm {branch}"]
        lines += ["git checkout -qb feature main"] * (branch == "side")
    if chance.random() < 0.4:
        lines += [work("src/a.py"), "git stash -q"]
    for path in some(chance.choice([0, 0.15, 0.5])):
        lines.append(work(path, chance.choice([">>", ">"])))
        if chance.random() < 0.3:
            lines += [f"git add -f {path}", *[work(path)] * (chance.random() < 0.4)]
    lines += [f"mkdir -p $(dirname {path}); echo built > {path}" for path in DISPOSABLE]
    return "\n".join(lines)


def command(chance):
    def one():
        (f, g), (d, e) = chance.sample(FILES, 2), chance.sample(FOLDERS, 2)
        return chance.choice(COMMANDS).format(f=f, g=g, d=d, e=e, x=chance.choice(["py", "csv", "md", "log"]))

    return one() if chance.random() < 0.6 else chance.choice([" && ", "; "]).join([one(), one()])
