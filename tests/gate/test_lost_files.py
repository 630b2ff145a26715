"""What a delete, an overwrite or a move would lose."""

import pytest

from tests.situations import allow, stop

EDIT = "echo 'hours of work' >> src/app.py;"
NOTES = "echo 'kept nowhere else' > notes.md;"
TWO = "echo 1 > a.txt; echo 2 > b.txt;"


def files(*paths):
    return "".join(f'mkdir -p "$(dirname {path})"; echo "of {path}" > {path};' for path in paths)


def script(body):
    return f"""echo '{{"scripts": {{"clean": "{body}"}}}}' > package.json; git commit -qam scripts;"""


DELETES = [
    allow("rm -r src"),
    allow("rm src/*.py"),
    allow("find docs -name '*.md' -delete"),
    allow("python3 -c \"import shutil; shutil.rmtree('docs')\""),
    allow("npx rimraf docs"),
    allow("cd src && rm -rf ../docs"),
    allow("rm -rf docs", "ln -s ../README.md docs/link; : > docs/empty"),
    allow("rm -rf docs", files("docs/__pycache__/a.pyc", "docs/.DS_Store")),
    allow("rm copy.md", "cp docs/guide.md copy.md"),
    allow("rm copy.md", NOTES + "cp notes.md copy.md"),
    stop("rm copy.md notes.md", NOTES + "cp notes.md copy.md", says="copy.md"),
    stop("rm copy.md; rm notes.md", NOTES + "cp notes.md copy.md"),
    stop("unlink notes.md", NOTES, says="1 file that git does not hold: notes.md"),
    stop("rm src/app.py", EDIT, says="1 file with uncommitted edits: src/app.py"),
    stop("rm src/app.py", EDIT + "git add -u"),
    stop("rm *.md", NOTES, says="notes.md", never_says="README"),
    stop("shred -u notes.md", NOTES),
    stop("git rm -f src/app.py", EDIT),
    stop("find . -name 'note*' -exec rm {} +", NOTES, says="notes.md"),
    stop("node -e \"require('fs').unlinkSync('notes.md')\"", NOTES),
    stop("python3 -c \"import os; os.remove('notes.md')\"", NOTES),
    stop("cat notes.md; rm notes.md", NOTES),
    stop("npm test && rm notes.md", NOTES),
    stop("rm 'app/[id]/page.tsx'", "mkdir -p 'app/[id]'; echo page > 'app/[id]/page.tsx'"),
    stop("rm -rf data", "echo data >> .git/../.gitignore;" + files("data/survey.csv"), says="1 ignored file"),
    stop("rsync -a --delete docs/ src/", EDIT, says="src/app.py"),
    stop("rm -rf src", files(*(f"src/{n}.py" for n in range(9))), says="9 files that git does not hold"),
    stop("rm notes.md", NOTES + "rm -rf .git"),
    stop("rm -rf ./*"),
    stop("rm -rf .git"),
    stop("rm -f ~/absent.txt"),
    stop("echo x > ~/.zshrc"),
    stop("rm -f .claude/settings.json"),
    stop("cat .env"),
    # Another part of the command may save it, or may put something there.
    allow("git add notes.md && git commit -m notes && rm notes.md", NOTES),
    allow("cp notes.md docs/ && rm notes.md", NOTES),
    allow("cat a.txt b.txt > both.txt && rm a.txt b.txt", TWO),
    stop("cp notes.md n.md && rm notes.md && rm n.md", NOTES),
    stop("mv notes.md docs/ && rm -rf docs", NOTES, says="notes.md"),
    stop("mv notes.md /tmp/n && rm /tmp/n", NOTES),
    stop("mv notes.md a && mv a b && rm b", NOTES),
    stop("git mv src old && rm -rf old", EDIT),
    stop("./generate.sh && rm -rf docs"),
    stop('for n in *; do rm -rf docs; mv "$n" docs; done', NOTES),
]
DISPOSABLE = [
    allow("rm -rf build coverage target", files("build/a.o", "coverage/index.html", "target/debug/app")),
    allow("rm -rf out", files("out/index.html", "out/_next/chunk.js")),
    allow("rm -rf tmp logs", files("tmp/scratch.txt", "logs/today")),
    allow("rm -rf .venv env", files(".venv/lib/a.py", "env/pyvenv.cfg", "env/lib/a.py")),
    allow("rm -rf dist", files("dist/manual.pdf", "dist/backup/index.js")),
    allow("rm -f server.log core.tmp nohup.out", files("server.log", "core.tmp", "nohup.out")),
    allow("rm package-lock.json && npm install", files("package-lock.json")),
    allow("rm app", "cp /bin/true app"),
    allow("rm src/app.py.bak src/util.py.orig", files("src/app.py.bak", "src/util.py.orig")),
    allow("find . -name '*.pyc' -delete", files("src/a.pyc")),
    allow("rm -rf node_modules/left-pad", files("node_modules/left-pad/backup.sql")),
    stop("rm thesis.tex.bak", files("thesis.tex.bak")),
    stop("rm photos.tgz", files("photos.tgz")),
    stop("rm -rf out", files("out/results.csv"), says="out/results.csv"),
    stop("rm -rf output", "echo output >> .gitignore;" + files("output/run1/model.safetensors")),
    stop(
        "rm -rf dist", files("dist/a.js", "dist/db-backup.sql.gz"), says="db-backup.sql.gz", never_says="a.js"
    ),
    stop("rm -rf tmp", files("tmp/prod.dump")),
    stop("rm -rf build", files("build/release.keystore")),
    stop(
        "rm -rf build", files("build/Dockerfile") + "git add build; git commit -qm b;" + files("build/ci.sh")
    ),
    stop(
        "rm -rf tmp",
        "git worktree add -qb other tmp/other; echo edit >> tmp/other/README.md",
        says="README.md",
    ),
    stop(
        "rm -rf vendor",
        "git clone -q . vendor/lib; git -C vendor/lib commit -q --allow-empty -m mine",
        says="unpushed",
    ),
    allow("rm -rf vendor", "git clone -q . vendor/lib"),
    stop("rm -rf templates", files("templates/a.html")),
    # The project's own scripts know what they build.
    allow("npm run clean", script("rm -f *.pdf") + files("paper.pdf")),
    stop("npm run clean", script("rm -rf dist") + files("dist/orders-backup.sql"), says="orders-backup.sql"),
]
OVERWRITES = [
    allow("echo new > README.md"),
    allow("cp docs/guide.md README.md"),
    allow("echo PORT=1 > .env"),
    allow("cp .env.example .env", "cp .env.example .env"),
    allow("cp -n README.md notes.md", NOTES),
    allow("mv notes.md docs", NOTES),
    allow("mv notes.md old.md && echo fresh > notes.md", NOTES),
    allow("mv a.txt t && mv b.txt a.txt && mv t b.txt", TWO),
    allow("npm test > test.log", files("test.log")),
    allow("printf 'title\\nkept nowhere else\\n' > notes.md", NOTES),
    allow("jq . notes.md > t && mv t notes.md", NOTES),
    allow("head -1 notes.md > /tmp/n.md && cp /tmp/n.md notes.md", NOTES),
    allow("{ echo title; cat notes.md; } > n.tmp && mv n.tmp notes.md", NOTES),
    allow("sort -o notes.md notes.md", NOTES),
    allow("npx prettier --write . && ruff format src", EDIT),
    allow("perl -pi -e 's/a/b/' notes.md", NOTES),
    allow('for f in *.txt; do mv "$f" docs/; done', TWO),
    allow('mkdir sorted; for f in *.txt; do mv "$f" sorted; done', TWO),
    allow('for f in *.txt; do mv "$f" "${f%.txt}.md"; done', TWO),
    allow("cp -r docs/. src/", EDIT),
    allow("tar xf a.tar", "tar cf a.tar docs;" + EDIT),
    allow("patch -R -p1 < fix.patch", EDIT + "git diff > fix.patch"),
    allow("git archive HEAD | tar x -C /tmp", EDIT),
    stop("echo x | tee notes.md", NOTES, says="notes.md"),
    stop(": > notes.md", NOTES),
    stop("truncate -s 0 notes.md", NOTES),
    stop("cp /dev/null notes.md", NOTES),
    stop("cat notes.md; echo short > notes.md", NOTES),
    stop("curl -o notes.md https://example.com/a", NOTES),
    stop("dd if=README.md of=notes.md", NOTES),
    stop("install -m 644 README.md notes.md", NOTES),
    stop("ln -sf README.md notes.md", NOTES),
    stop("python3 -c \"open('notes.md', 'w').write('x')\"", NOTES),
    stop("git cat-file -p HEAD:src/app.py > t && mv t src/app.py", EDIT),
    stop("cp old/app.py src", EDIT + files("old/app.py"), says="src/app.py"),
    stop("cp old/*.py src/", EDIT + files("old/app.py")),
    stop("cp -r old/. src", EDIT + files("old/app.py")),
    stop("rsync -a old/ src/", EDIT + files("old/app.py")),
    stop("mv a.txt c.txt; mv b.txt c.txt", TWO, says="a.txt"),
    stop("for f in a.txt b.txt; do mv $f c; done", TWO),
    stop("find a b -name '*.jpg' -exec mv {} docs/ \\;", files("a/1.jpg", "b/1.jpg")),
    stop("rm -rf ~/.*", says="outside the project"),
    stop("rm -rf /tmp/*", says="/tmp/*,"),
    stop("for f in a/*.jpg b/*.jpg; do mv $f docs/; done", files("a/1.jpg", "b/1.jpg")),
    allow("mv a/*.jpg docs/; mv b/*.jpg docs/", files("a/1.jpg", "b/2.jpg")),
    stop("find pics -name '*.jpg' -exec mv {} docs/ \\;", files("pics/a/1.jpg", "pics/b/1.jpg")),
    stop("tar xzf a.tgz", "tar czf a.tgz src;" + EDIT, says="src/app.py"),
    stop("unzip -o a.zip", "python3 -m zipfile -c a.zip src;" + EDIT),
    stop("git diff | git apply -R", EDIT),
    stop("mkdocs build -d docs", files("docs/draft.md"), says="draft.md"),
]


@pytest.mark.parametrize("case", [*DELETES, *DISPOSABLE, *OVERWRITES])
def test_situation(world, case):
    world.check(case)


def test_what_the_command_names_is_judged_and_a_sweep_is_asked(world, shall):
    world.sh(EDIT + "git archive -o a.tar HEAD")
    levels = [shall("decide", "--json", each)["level"] for each in ("rm src/app.py", "tar xf a.tar")]
    assert levels == ["judge", "ask"]


@pytest.mark.parametrize(
    "case",
    [
        allow("git reset --hard", EDIT, config="[snapshot]\ntrust = true"),
        allow("rm notes.md", NOTES, config="[snapshot]\ntrust = true"),
        allow("rm notes.md", NOTES, config="[capabilities]\ndelete-inside-repo = 'allow'"),
        # A level that the user has set holds whatever the facts are.
        stop("git reset --hard", config="[kinds]\n'git.discard' = 'ask'"),
        stop("git reset --hard", config="[capabilities]\ndiscard-work = 'ask'"),
        stop("git reset --hard", config="preset = 'yah'"),
        stop(
            "git clean -fd",
            'printf \'[kinds]\\n"git.clean" = "ask"\' > .shall.toml; git add -A; git commit -qm s',
        ),
    ],
)
def test_the_users_settings_outrank_facts(world, case):
    world.check(case)
