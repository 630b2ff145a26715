"""An entry does what it looks like if it tightens, and is inert and reported if it would loosen."""

import json
import shlex

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import shall
from shall.config import load_settings, spelling
from shall.config.policy import RuleSettings
from shall.effects.steps import Command
from shall.gate import advice, own_policy
from tests.cli.running import run
from tests.hooks import configure
from tests.verdicts import table


def rule(command, level):
    return f"[[rules]]\ncommand = {json.dumps(command)}\nlevel = '{level}'\n"


STRICTER = r"""
yes npm test:*                     :: npm test
yes npm test:*                     :: npm test src/a.test.ts
yes npm run db:*                   :: npm run db:reset
yes cargo test…                    :: cargo test parser
yes make lint *                    :: make lint a b
yes make lint *                    :: make lint
yes NPM test                       :: npm test
yes git checkout -b ...            :: git switch -c a
yes make lint*                     :: make lint-all now
yes make lint **                   :: make lint
yes Bash(git push:*)               :: git push origin feature
yes Bash(git stash)                :: git stash
yes 'git stash'                    :: git stash
yes ^git push.*                    :: git push origin feature
yes git push.*                     :: git push origin feature
yes git ... main                   :: git merge --no-ff a main
yes git push ... --tags            :: git push origin --tags
yes git {pull,fetch} ...           :: git fetch origin
yes git (pull|fetch) ...           :: git pull
yes cat ~/notes/*                  :: cat ~/notes/a
yes cat $HOME/notes/*              :: cat ~/notes/a
yes CI=1 npm test ...              :: CI=1 npm test
yes ls ... | wc ...                :: ls src | wc -l
yes git add . && git commit ...    :: git add . && git commit -m x
yes /usr/bin/git stash             :: git stash
yes ./build.sh ...                 :: bash build.sh fast
yes bash build.sh                  :: ./build.sh
yes npm install ...                :: npm add zod
yes npm i ...                      :: npm install --save-dev zod
yes npm i:*                        :: npm --prefix web isntall zod
yes npm uninstall ...              :: npm rm zod
yes npm test ...                   :: npm t
yes npm test ...                   :: npm run test
yes npm run build                  :: npm run-script build
yes npm install -g ...             :: npm i --global zod
yes pnpm install ...               :: pnpm i
yes pnpm add ...                   :: pnpm install zod
yes pnpm add zod                   :: pnpm i zod
yes yarn run build                 :: yarn build
yes bun add ...                    :: bun a zod
yes npx ...                        :: npm exec tsc
yes pip install ...                :: pip3 install -r requirements.txt
yes pip install ...                :: python3 -m pip install -e .
yes pip3 install ...               :: uv pip install -e .
yes cargo build ...                :: cargo b --release
yes docker rm ...                  :: docker container rm web
yes docker compose down ...        :: docker-compose down
yes docker-compose up ...          :: docker compose -f a.yml up -d
yes kubectl get secrets ...        :: kubectl get secret a
yes kubectl get -n prod ...        :: kubectl get pods --namespace=prod
yes kubectl get pods ...           :: kubectl -n prod get po
yes kubectl get ns ...             :: kubectl get namespace/prod
yes yarn install ...               :: yarn --frozen-lockfile
yes podman ps ...                  :: podman container ls
yes helm list ...                  :: helm ls
yes apt-get install ...            :: apt install jq
yes git commit --no-verify ...     :: git commit -nm x
yes git push --force ...           :: git push origin feature -f
yes rm -rf ...                     :: rm -f -R dist
yes rm -r -f ...                   :: rm -fr dist
yes acme wipe ...                  :: acme --env dev wipe all
no  npm test:*                     :: npm run build
no  npm test...                    :: npm testx
no  go test ./...                  :: go test ./pkg
no  npm install ...                :: npm uninstall zod
no  npm install ...                :: npm ci
no  npm install ...                :: npm init -y
no  npm install                    :: npm install -D zod
no  pnpm add ...                   :: pnpm install --frozen-lockfile
no  docker rm ...                  :: docker image rm web
no  kubectl get -n prod ...        :: kubectl get pods -n dev
no  CI=1 npm test ...              :: npm test
no  ls ... | wc ...                :: ls src
no  rm -rf ...                     :: rm -f a.txt
no  git commit --no-verify ...     :: git commit -am x
no  find -delete ...               :: find . -name x -type d -depth -ls
no  echo ... > a.txt               :: echo hello
no  acme wipe ...                  :: acme show wipe
"""


@pytest.mark.parametrize(("line", "expected"), table(STRICTER))
def test_a_rule_that_tightens_is_read_as_it_was_meant(env, project, line, expected):
    pattern, command = map(str.strip, line.split(" :: "))
    configure(env, rule(pattern, "deny"))
    findings = json.loads(run("explain", "--json", command).stdout)["findings"]
    assert ("rule" in [finding["kind"] for finding in findings]) == (expected == "yes")


@pytest.mark.parametrize(
    ("pattern", "command", "remedy"),
    [
        ("acme sync:*", "acme sync users", "Write `acme sync ...`"),
        ("acme sync...", "acme sync users", "Write `acme sync ...`"),
        ("Bash(acme:*)", "acme sync", "Write `acme ...`"),
        ("acme $HOME/x", "acme ~/x", "/home/x`"),
        ("acme {a,b}", "acme a", "one rule each for `acme a`, `acme b`"),
        ("acme a && frob", "acme a && frob", "one rule each for `acme a`, `frob`"),
        ("A=1 acme", "A=1 acme", "Write `acme`"),
        ("acme ... --dry", "acme sync --dry", "can only stand last"),
    ],
)
def test_a_rule_that_would_loosen_stays_inert_and_is_reported(env, project, pattern, command, remedy):
    configure(env, rule(pattern, "allow"))
    assert shall.decide(command).level == "judge"
    assert remedy in run("doctor").stdout
    assert remedy in run("rules").stdout
    refused = run("allow", pattern, "--yes")
    assert refused.returncode == 2 and remedy in refused.stderr


def test_an_allow_rule_has_no_aliases_and_its_globs_still_work(env, project):
    configure(env, rule("npm install -g ...", "allow") + rule("npm run db:*", "allow"))
    assert [shall.decide(c).level for c in ("npm install -g x", "npm i -g x", "npm run db:reset")] == [
        "allow", "ask", "allow",
    ]  # fmt: skip
    assert "matches nothing" not in run("doctor").stdout


@pytest.mark.parametrize(
    ("entry", "command"),
    [
        ("$HOME/tax", "cat ~/tax/a"),
        ("${HOME}/tax/", "cat ~/tax/a"),
        ("$PAPERS/*.pdf", "cat ~/papers/a.pdf"),
        ("$PWD/private", "cat private/a"),
        ("/ledgers", "cat ledgers/a"),
        ("../tax", "cat ~/tax/a"),
        (" ~/tax ", "cat ~/tax/a"),
        ("~/tax/**", "grep -r x ~/tax"),
        ("~/tax/**/*.pdf", "cat ~/tax/a.pdf"),
        ("*.{vault,kdbx}", "cat a.vault"),
        ("Read(./private/**)", "cat private/a"),
    ],
)
def test_a_secret_path_is_read_as_it_was_meant(env, project, monkeypatch, entry, command):
    monkeypatch.setenv("PAPERS", f"{project.parent}/papers")
    assert shall.decide(command).level == "allow"
    configure(env, f"secret_paths = ['{entry}']")
    assert [shall.decide(each).level for each in (command, "cat README.md ~/a")] == ["ask", "allow"]


@pytest.mark.parametrize(
    "entry", ["refs/heads/release/*", "origin/release/1", "release/", "^release/.*$", "{prod,release}/*"]
)
def test_a_protected_branch_is_read_as_it_was_meant(env, project, entry):
    configure(env, f"protected_branches = ['{entry}']")
    assert [shall.decide(f"git push -f origin {name}").level for name in ("release/1", "x")] == [
        "deny",
        "ask",
    ]


def test_a_trusted_folder_is_no_glob(env, project):
    configure(env, "trusted_folders = ['~/notes/**']")
    assert shall.decide("touch ~/notes/a").level == "judge"
    assert "Write ~/notes," in run("doctor").stdout
    configure(env, "trusted_folders = ['$HOME/notes']")
    assert "write '~/notes'" in shall.decide("ls").reason


PIECES = [
    *" ;|&^$*'\"\\(){},=>~/.…",
    " ",
    " ",
    ":*",
    "...",
    "Bash(",
    "A=1",
    "-n",
    "-rf",
    "npm",
    "i",
    "kubectl",
    "a.sh",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_any_entry_that_is_valid_loads_and_still_matches_its_own_words(text):
    assert text in spelling.meant_paths(text, {}) and text in spelling.meant_branches(text)
    try:
        entry = RuleSettings(command=text, level="deny")
    except ValueError:
        assume(False)
    defaults, words = load_settings({"HOME": "/home/user"}, None), tuple(shlex.split(text))
    built = own_policy.rule_from(entry, defaults)
    assert built.stops(Command(text, words, words[:1]))
    assert not built.stops(Command("zz", ("zz",), ("zz",))) or "*" in text
    advice.fault_of(entry.model_copy(update={"level": "allow"}), defaults)
