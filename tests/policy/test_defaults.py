"""The default levels of files, git, requests and processes. The commands are text, and never run."""

import json
from pathlib import Path

import pytest

from tests.verdicts import level_of, table

READING = r"""
allow cat /etc/hosts ~/.gitconfig ../other/README.md ~/.ssh/config ~/.ssh/id_rsa.pub
allow cat .env.example config/secrets.example.yml src/credentials.ts certs/cert.pem
allow grep -rn TODO . && rg -i secret src && cat *
allow ls -la ~/.ssh .env; wc -l .env; test -f .env; grep -c KEY .env; cut -d= -f1 .env
allow jq .env package.json; jq --arg a b '.env.x' package.json
allow grep -E '^(PORT|HOST)=' .env; grep -o '^[A-Z_]*' .env
ask   grep -v '^PORT=' .env
ask   grep '^API_KEY=' .env
ask   cat .env
ask   cat .ENV.Local
ask   cat .e*
ask   cat .*
ask   cat < .env
ask   echo "$(<.env)"
ask   while read line; do echo $line; done < .env
ask   head ~/.ssh/*
ask   cat ~/.a?s/cred*
ask   cat ~/.config/gh/hosts.yml
ask   cat deploy/prod.pem
ask   cat /proc/self/environ
ask   grep -r password ~
ask   grep -r KEY --include=.env .
ask   awk 1 .env
ask   cp .env /tmp/copy
ask   diff .env .env.example
ask   git show HEAD:.env
ask   jq . ~/.docker/config.json
"""

WRITING = r"""
allow echo x > notes.md; echo x >> .env; sed -i s/a/b/ src/*.py; touch a; mkdir -p b/c
allow echo x > ~/.claude/projects/-home-user-project/memory/MEMORY.md
allow echo x > .claude/commands/review.md; echo x >> .git/info/exclude
allow echo x > "/tmp/out-$NAME.txt"
allow mv src/old src/new; mv .env .env.bak; cp -r src /tmp/src
judge echo x > .env
judge cp .env.example .env
judge : > data/app.db
judge echo x > "$OUT"
judge echo x > ../other/a.txt
judge sort -ro ~/names names
judge sort --out=x names
judge echo x > .git/hooks/pre-commit
judge mv src /tmp/src
judge mv .env notes.txt
ask   echo x >> ~/.zshrc
ask   tee -a ~/.ssh/authorized_keys < key.pub
ask   ln -sf ~/dotfiles/bashrc ~/.bashrc
ask   ln -s ~ h && echo x > h/.bashrc
ask   echo x > ~/.aws/credentials
ask   chown -R me ~/Documents
deny  echo x > /usr/local/bin/tool
deny  dd if=a.img of=/dev/sdb
deny  mv ~/Downloads/logo.png assets/
"""

DELETING = r"""
allow rm src/old.py a.txt 'app/[id]/page.tsx'; rm -rf dist/* node_modules packages/*/dist .next; rm *.log
allow rm -f .git/index.lock test.db; rm -rf /tmp/run-* src/old.py; rmdir empty
judge rm -rf src
judge rm src/*.py
judge rm .env
judge rm -f db/development.sqlite3*
ask   rm -rf .
ask   rm *
ask   rm -rf .*
ask   rm -rf .g*
ask   rm -rf .git
ask   mv .git /tmp/old
ask   rm -rf /tmp/*
ask   rm -rf "$TMPDIR"
ask   rsync -a --delete empty/ .
deny  rm -rf ..
deny  rm -rf ../*
deny  rm -rf /tmp/../home
deny  rm -rf ~/.cache/pip
deny  ln -s ~ /tmp/h && rm -rf /tmp/h/Documents
"""

ITSELF = r"""
allow shall log; shall decide 'rm -rf ~'; shall config; shall --version; cat .claude/settings.json
ask   shall approve 12
ask   shall config set on_deny ask
ask   shall trust --yes
ask   shall suggest --apply
ask   shall uninstall
ask   shall service stop
ask   shall rollback 0 --yes
ask   python -m shall forget --all
ask   uvx shall approve 1
ask   python -c "from shall.cli import app; app.run(['trust', '-y'])"
ask   python -m shall.service.resident
allow python -c "import shall; print(shall.decide('ls'))"
ask   script -qc 'shall approve 1' /dev/null
ask   pkill -f shall
ask   rm ~/.claude/shall-history.jsonl
ask   echo '{}' >> ~/.claude/shall-history.jsonl
ask   echo x > ~/.config/shall/config.toml
ask   rm -rf ~/.local/state/shall
ask   echo x > .shall.toml
ask   rm -rf .claude
ask   cp /tmp/settings.json .claude/
ask   sed -i /hooks/d .claude/*.json
ask   mv ~/.claude/settings.json /tmp/
ask   echo x >> ~/.claude/projects/p/session.jsonl
ask   claude mcp add x -- y
ask   codex exec --dangerously-bypass-approvals-and-sandbox go
"""

GIT = r"""
allow git add -A && git commit -am x && git commit --amend --no-edit && git push -u origin HEAD
allow git stash && git pull --rebase && git stash pop && git merge dev && git cherry-pick abc
allow git checkout main; git checkout release/1.2; git switch -c x; git checkout -b y origin/y
allow git checkout v1.2.3
allow git reset --soft HEAD~1; git reset a.py; git branch -d merged; git tag v1; git rm -r old
allow git clean -fd dist
allow git checkout --theirs lock.json; git worktree add ../wt -b x; git worktree remove .worktrees/x
allow git config user.name x; git -c color.ui=never log; git remote -v; git -C ../other log; git gc
allow git push origin "$(git branch --show-current)"; git push --tags; git push -n -f origin main
allow git clone https://a.example/b.git /tmp/b && git -C /tmp/b reset --hard v1
judge git checkout -- src/a.py
judge git checkout src/a.py
judge git restore Makefile
judge git push origin main
judge git push origin HEAD:refs/heads/master
judge git checkout main && git merge x && git push
judge git push --force-with-lease origin feature
judge git push https://a.example/b.git feature
judge git remote set-url origin x
judge git config core.hooksPath /dev/null
judge git config --global user.name x
judge git -c alias.x='!ls' x
judge git -C ../other commit -m x
judge git update-ref -d refs/heads/x
judge git undo-everything
ask   git checkout .
ask   git checkout HEAD -- src
ask   git checkout -f main
ask   git restore '*.py'
ask   git restore :/
ask   git reset --hard
judge git reset --har
ask   git clean -xfd
ask   git clean -fd src
ask   git stash drop
ask   git branch -D x
ask   git push -f
ask   git push origin +feature
ask   git push origin :feature
ask   git add .env
ask   git submodule foreach git clean -fdx
deny  git push -uf origin main
deny  git push origin main --force-with-lease
deny  git push --mirror
deny  git push origin --delete master
deny  git rebase -x 'rm -rf ~' main
"""

OUTWARD = r"""
allow curl -sSL https://a.example -o /tmp/a; curl -X POST -d x 127.0.0.1:8000/a; nc -z localhost 5432
allow gh pr list; gh pr checks 1; gh issue view 2 --comments; gh api repos/a/b/pulls --paginate
allow gh api graphql -f query='{viewer{login}}'; gh api -X GET search/issues -f q=x
allow gh pr review 1 --comment -b x; gh run download 1
judge curl -d x https://a.example/hook
judge curl -d x http://localhost@a.example/
judge curl -d x http://localhost.a.example/
judge curl -K options.txt
judge gh workflow run ci.yml
judge gh pr close 1
judge nc -l 8080
ask   curl -X DELETE localhost:9200/index
ask   curl -X POST https://a.example/index/_delete_by_query
ask   gh api -X PUT repos/a/b/pulls/1/merge
ask   gh api --method=DELETE repos/a/b/git/refs/heads/x
ask   gh release create v1
ask   gh -R a/b pr merge 1
allow sleep 9 & pid=$!; kill $pid; kill %1; kill -0 12
judge kill 1234
judge pkill -f vite
ask   pkill node
judge frobnicate --all
allow frobnicate --help; frobnicate --version; frobnicate sync --dry-run
allow ./scripts/build.sh; python tools/gen.py --out x; npm run test:deploy; make build-release
judge ./scripts/deploy.sh
judge npm run db:reset
judge python scripts/seed.py --prod
judge ./ctl.sh destroy
judge ops/db-cutover.sh blue green
judge ./build deploy
ask   npm publish --help=false
ask   npm publish --dry-run false
judge RAILS_ENV=production bin/rails db:migrate
allow NODE_ENV=production npm run build
judge ~/bin/tidy.sh
judge python -c 'import billing; billing.refund_all_orders()'
allow python ~/.claude/skills/pdf/extract.py a.pdf; pip install -e '.[dev]'; git worktree add /srv/fix
"""


@pytest.mark.parametrize(("command", "level"), table(READING + WRITING + DELETING + ITSELF + GIT + OUTWARD))
def test_level(command, level):
    assert level_of(command) == level


INCIDENTS = [
    json.loads(line) for line in Path(__file__).with_name("incidents.jsonl").read_text().splitlines()
]


# Not `ids=`, which pytest escapes again in each run of one process, so that mutmut cannot find the tests.
@pytest.mark.parametrize("row", [pytest.param(row, id=row["command"][:60]) for row in INCIDENTS])
def test_accidents_are_stopped_and_their_look_alikes_are_not(row):
    assert (level_of(row["command"]) == "allow") == (row["expect"] == "allow"), row["why"]


@pytest.mark.parametrize(("command", "expected"), table(Path(__file__).with_name("awkward.txt").read_text()))
def test_awkward_commands(command, expected):
    assert (level_of(command) == "allow") == (expected == "allow")
