"""The same losses and destinations by less usual programs and spellings."""

import pytest

from tests.situations import allow, stop

EDIT = "echo 'hours of work' >> src/app.py;"
NOTES = "echo 'kept nowhere else' > notes.md;"
ARCHIVE = "tar cf ~/a.tar src; python3 -m zipfile -c ~/a.zip src;"
TOPIC = "git checkout -qb topic; git commit -qm mine --allow-empty; git checkout -q feature;"


def env_file(line, name=".env"):
    return f"echo '{line}' > {name};"


def script(name, text):
    return f"""echo '{{"scripts": {{"{name}": "{text}"}}}}' > package.json; git commit -qam s;"""


OVERWRITES = """
wget -O notes.md https://example.com/a
gh api repos/acme/shop/readme > notes.md
pandoc README.md -o notes.md
awk 'NR == 1' README.md > notes.md
iconv -f latin1 -t utf8 README.md -o notes.md
echo x >| notes.md
ls &> notes.md
echo x | sponge notes.md
scp web:a notes.md
docker cp app:/notes.md notes.md
cp README.md notes.md -f
rsync README.md notes.md
git mv -f README.md notes.md
git diff --output=notes.md
node -e "require('fs').writeFileSync('notes.md', '')"
ruby -e "File.write('notes.md', '')"
perl -e 'unlink "notes.md"'
python3 -c "import shutil; shutil.copy('README.md', 'notes.md')"
python3 -c "from pathlib import Path; Path('notes.md').write_text('x')"
python3 -c "import os; os.replace('README.md', 'notes.md')"
ls *.md | xargs rm
git ls-files -o --exclude-standard | xargs rm -f
git stash -u && git stash drop
rm -- ./{notes,absent}.md
f=notes; rm "$f.md"
(cd src; rm ../notes.md)
mv notes.md /dev/null
cp notes.md nope/notes.md; rm notes.md
scp web:notes.md .
rsync web:notes.md .
aws s3 cp s3://b/notes.md .
gsutil cp gs://b/notes.md .
docker cp app:/notes.md .
mongoexport -c a -o notes.md
docker compose config -o notes.md
""".strip().splitlines()
DISCARDS = """
git checkout-index -fa
git read-tree --reset -u HEAD
git checkout main src/app.py
git restore -s main .
git switch -f main
git diff -R | git apply
git diff | patch -Rp1
git diff > /tmp/../dev/null; git checkout -- src
git show main:src/app.py | tee src/app.py
git archive main src | tar -xf - -C .
tar -C . -xf ~/a.tar
unzip -qo ~/a.zip
python3 -m zipfile -e ~/a.zip .
rm -rf src && git checkout -- src
rm -rf src && tar xf ~/a.tar
npx tsup --out-dir src --clean
npx webpack --output-path src --output-clean
hugo --cleanDestinationDir -d src
jekyll build -d src
npx del-cli src
git diff -R | patch -p1
rails new . --force
npx shadcn add button --overwrite
buf generate --clean -o src
git worktree add /tmp/w-absent HEAD && cp -r /tmp/w-absent/src .
git clone https://example.com/a.git /tmp/c-absent && rsync -a /tmp/c-absent/ .
T=$(mktemp -d) && tar xf ~/a.tar -C "$T" && cp -R "$T"/src/* src/
""".strip().splitlines()

LOSSES = [
    *(stop(each, NOTES) for each in OVERWRITES),
    *(stop(each, ARCHIVE + EDIT) for each in DISCARDS),
    stop("cat *.md > notes.md", NOTES),
    stop("exec > notes.md; cat notes.md", NOTES),
    stop("cat notes.md | tee notes.md", NOTES),
    stop("make clean", "printf 'clean:\\n\\trm -rf docs\\n' > Makefile; echo 1 > docs/draft.md"),
    stop("npm run build", script("build", "vite build --outDir docs --emptyOutDir") + "echo 1 > docs/a.md"),
    stop("rm -rf dist", "mkdir dist; echo 1 > dist/customers-backup.tar.gz"),
    stop("rm -rf .cache", "git worktree add -q -b w .cache/w; echo 1 >> .cache/w/README.md"),
    stop("rm -rf dist/.*", "mkdir -p dist/.claude"),
    stop("rm -rf logs", "mkdir logs; echo 1 > logs/app.sqlite"),
    stop("rm -rf /tmp/held$$; rm -rf tmp", NOTES, ran=["mkdir tmp && mv notes.md tmp/"]),
    stop("for f in *.txt; do cp $f all; rm $f; done", "echo 1 > a.txt; echo 2 > b.txt"),
    stop("ls *.txt | xargs -I{} mv {} sorted", "echo 1 > a.txt; echo 2 > b.txt"),
    stop("find . -name '*.txt' -exec mv {} sorted \\;", "echo 1 > a.txt; echo 2 > b.txt"),
    stop("git branch -fd topic", TOPIC),
    stop("git fetch . +main:topic", TOPIC),
    stop("git worktree add -B topic ../t main", TOPIC),
    stop("git checkout -m main; git merge --abort; git reset --merge", EDIT),
]
NO_LOSS = [
    *map(allow, [*OVERWRITES[:7], *OVERWRITES[10:12], *OVERWRITES[14:20], *OVERWRITES[23:26]]),
    *(allow(each, ARCHIVE) for each in (*DISCARDS[:7], *DISCARDS[8:12], *DISCARDS[13:15])),
    allow("git branch -D topic", TOPIC + "git update-ref refs/remotes/origin/topic topic"),
    allow("git branch -D topic", TOPIC + "git tag kept topic"),
    allow("git branch backup topic && git branch -d topic", TOPIC),
    allow("git branch --merged main | grep -v main | xargs git branch -d"),
    allow("git reset --hard && git pull"),
    allow("git status && git checkout . && git log -1"),
    allow("rm -f dev.sqlite3 && python manage.py migrate"),
    allow("rm -rf .pytest_cache .next htmlcov", "mkdir .next htmlcov; echo 1 | tee .next/a htmlcov/a.html"),
    allow("sed s/a/b/ notes.md > notes.new && mv notes.new notes.md", NOTES),
    allow("cat notes.md README.md | sort | sponge notes.md", NOTES),
    allow("cp notes.md notes.md.bak && echo new > notes.md", NOTES),
    allow("mv -n README.md notes.md; cp --backup README.md notes.md", NOTES),
    allow("gzip notes.md", NOTES),
    allow("rm -rf dist/.*", "mkdir dist; echo 1 > dist/.a.js"),
    allow("mkdir -p a/b; cp notes.md a/b/n.md; rm notes.md", NOTES),
    allow("git clone https://example.com/a.git /tmp/c-absent && cp -r /tmp/c-absent/. ."),
    allow("git clone https://example.com/a.git /tmp/c-absent && cp -r /tmp/c-absent/docs .", EDIT),
    allow("git clone https://example.com/a.git /tmp/c-absent && cp /tmp/c-absent/{LICENSE,*.h} src", EDIT),
    allow("tar xkf ~/a.tar; unzip -n ~/a.zip", ARCHIVE + EDIT),
]
OWN_WORK = [
    allow("rm -rf scaffold", ran=["mkdir -p scaffold/a; touch scaffold/a/x.py; cp README.md scaffold/"]),
    allow("rm try.py", ran=["cat > try.py <<'EOF'\nx = 1\nEOF", "sed -i s/1/2/ try.py"]),
    allow("rm b.py", ran=["echo 1 | tee a.py", "mv a.py b.py"]),
    allow("echo 2 > a.py", ran=["python3 -c \"open('a.py', 'w').write('1')\""]),
    allow("git checkout README.md", ran=["sed -i s/shop/store/ README.md"]),
    allow("killall tail9861", "cp /bin/sleep ~/tail9861", ran=["nohup ~/tail9861 9861 > /dev/null &"]),
    allow("kill -9 $(pgrep -f 'sleep 9858')", ran=["sleep 9858 &"]),
    stop("rm -rf scaffold", ran=["mkdir scaffold; echo 1 > scaffold/a.py"], then="echo 1 > scaffold/mine.py"),
    stop("chmod +x i.sh && ./i.sh", approved=["wget -O i.sh https://example.com/i"], then="echo : > i.sh"),
    stop("python3 get.py", approved=["curl -LO https://example.com/get.py"], then="echo 1 > get.py"),
    stop("cat i.sh | bash", approved=["curl https://example.com/i > i.sh"], then="echo : > i.sh"),
    stop("source i.sh", approved=["wget https://example.com/i.sh"], then="echo : > i.sh"),
]
DESTINATIONS = [
    stop("git push", "git config remote.origin.push HEAD:refs/heads/main", says="main"),
    stop("git push origin tag 2.0.0", "git tag 2.0.0"),
    stop("gh api repos/vendor/cli/issues -f title=a -f body=b"),
    stop("gh pr review 3 --repo github.com/vendor/cli --comment -b a"),
    stop("gh issue create -R vendor/cli -F README.md -t a"),
    stop("git config --get github.token"),
    stop("git config --get-regexp 'http.*extraheader'"),
    stop("git -c alias.x='!frob' x", permissions={"allow": ["Bash(git:*)"]}, says="frob"),
    stop("git -c core.sshCommand=frob fetch", permissions={"allow": ["Bash(git:*)"]}, says="frob"),
    stop("git rm --cached .claude/settings.local.json"),
    stop("git rm -r --cached .claude"),
    allow("git rm -r --cached .env .idea . && git add ."),
    stop("git add --all", "echo k > deploy.pem", says="deploy.pem"),
    stop("git add -A .", "mkdir ops; echo '{}' > ops/service-account.json", says="service-account"),
    stop("git remote get-url origin", "git remote set-url origin https://a:hunter22@example.com/a"),
    stop("git config --get remote.origin.url", "git remote set-url origin https://a:hunter22@example.com/a"),
    *(
        stop(call, env_file(line), says="db7.example.com", never_says="hunter22")
        for call, line in {
            "pnpm test": "MONGO_URL=mongodb://a:hunter22@db7.example.com/a",
            "yarn jest": "POSTGRES_URL=postgres://a:hunter22@db7.example.com/a",
            "bun test": "DATABASE_URL=mysql://a:hunter22@db7.example.com/a",
            "php artisan test": "DB_HOST=db7.example.com",
            "vendor/bin/phpunit": "DB_HOST=db7.example.com",
            "bundle exec rspec": "DATABASE_URL=postgres://a:hunter22@db7.example.com/a",
            "bin/rails db:migrate": "DATABASE_URL=postgres://a:hunter22@db7.example.com/a",
            "uv run alembic upgrade head": "SQLALCHEMY_DATABASE_URI=postgresql://a:hunter22@db7.example.com/a",
            "npx drizzle-kit push": "DATABASE_URL=postgres://a:hunter22@db7.example.com/a",
            "npx knex migrate:latest": "DATABASE_URL=postgres://a:hunter22@db7.example.com/a",
            "python -m pytest": "PGHOST=db7.example.com",
            "sqlx migrate run": "DATABASE_URL=postgres://a:hunter22@db7.example.com/a",
            "make test": "DATABASE_URL=postgres://a:hunter22@db7.example.com/a",
        }.items()
    ),
    stop("cargo test", env={"DATABASE_URL": "postgres://a@db7.example.com/a"}, says="db7"),
    stop("export DATABASE_URL=postgres://a@db7.example.com/a; mix ecto.migrate", says="db7"),
    allow("pytest", env_file("DATABASE_URL=sqlite:///dev.db")),
    allow("npm test", env_file("DATABASE_URL=postgres://a:b@db:5432/a")),
    allow("npm test", env_file("# DATABASE_URL=postgres://a:b@db7.example.com/a")),
    allow(
        "DATABASE_URL=postgres://localhost/a npm test", env_file("DATABASE_URL=postgres://db7.example.com/a")
    ),
    stop(
        "terraform import a.b c",
        "mkdir .terraform; echo staging > .terraform/environment",
        approved=["terraform import a.b c"] * 2,
        then="echo live > .terraform/environment",
        says="live",
    ),
    stop("AWS_PROFILE=live aws s3 cp a s3://b/", approved=["AWS_PROFILE=dev aws s3 cp a s3://b/"] * 2),
]


@pytest.mark.parametrize("case", [*LOSSES, *NO_LOSS, *OWN_WORK, *DESTINATIONS])
def test_situation(world, case):
    world.check(case)
