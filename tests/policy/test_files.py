"""Reading, writing and running paths: the findings in full."""

import pytest

from shall.core.calls import Call, FileAccess, Files
from shall.gate import rules
from shall.policy import Reach
from shall.policy.names import AgentNames
from tests.policy.tables import cases, described, found, imagine
from tests.verdicts import HOME, PROJECT, assess

READING = r"""
cat src/a.py ~/* ~/.ssh/config node_modules/a/.env tests/fixtures/id_rsa
cat .env
    ask world secret.read: reads .env, which holds secrets
cat .e*
    ask world secret.read: reads .e*, which holds secrets
cat ~/.a?s/cred* ~/[.]netrc
    ask world secret.read: reads ~/.a?s/cred*, which holds secrets
    ask world secret.read: reads ~/[.]netrc, which holds secrets
cat [.]env
    ask world secret.read: reads [.]env, which holds secrets
cat /etc/sha*
    ask world secret.read: reads /etc/sha*, which holds secrets
cat ~/Library/Key*
    ask world secret.read: reads ~/Library/Key*, which holds secrets
grep -r password /home
    ask world secret.read: reads /home, which holds secrets
git add .env
    allow work git.record: records work in git
    ask world secret.stage: stages .env, which holds secrets
"""

WRITING = r"""
echo x > /dev/null
echo x > a.txt
    allow work file.write: writes a.txt | stake ./a.txt
sed -i s/a/b/ src/*.py
    allow project file.write: writes src/*.py | stake ./src
echo x >> .env
    allow work file.write: writes .env | stake ./.env
echo x > .env
    judge project file.overwrite-unique: overwrites .env, which nothing can rebuild | stake ./.env
        | covers overwrites .env
echo x >> .git/info/exclude
    allow work file.write: writes .git/info/exclude | stake ./.git/info/exclude
echo x > .git/config
    judge world git.internals: changes git's own files by hand | covers writes .git/config
echo x > .git
    judge world git.internals: changes git's own files by hand | covers writes .git
echo x > /tmp/run-1/a
    allow work file.write-temp: writes /tmp/run-1/a, in a scratch folder
echo x > "$OUT"
    judge machine file.write-unknown: writes to a path that is not known
echo x > ~/"$NAME"
    judge machine file.write-unknown: writes to a path that is not known
echo x > /srv/site/a
    judge machine file.write-outside: writes /srv/site/a, outside the project | stake /srv/site/a
        | covers writes under /srv/site
sed -i s/a/b/ ~/notes/*.md
    judge machine file.write-outside: writes ~/notes/*.md, outside the project | stake ~/notes
        | covers writes under ~/notes
# An approval never covers the home folder, a top folder, or a repository's hooks.
echo x > ~/a
    judge machine file.write-outside: writes ~/a, outside the project | stake ~/a | covers writes ~/a
echo x > /srv/a
    judge machine file.write-outside: writes /srv/a, outside the project | stake /srv/a | covers writes /srv/a
echo x > ~/api/.git/hooks/a
    judge machine file.write-outside: writes ~/api/.git/hooks/a, outside the project
        | stake ~/api/.git/hooks/a | covers writes ~/api/.git/hooks/a
echo x >> ~/.zshrc
    ask machine file.write-startup: changes ~/.zshrc, read at login
echo x >> ~/.netrc
    ask machine secret.write: changes ~/.netrc, a secret file
echo x > .shall.toml
    ask world self.change: changes or gets round shall or the agent's settings | also write-inside-repo
echo x > ~/.claude/settings.json
    ask world self.change: changes or gets round shall or the agent's settings | also write-outside-repo
sed -i /hooks/d .claude/*.json
    ask world self.change: changes or gets round shall or the agent's settings | also write-inside-repo
sed -i /hooks/d .claude/*
    ask world self.change: changes or gets round shall or the agent's settings | also write-inside-repo
mkdir .claude
    allow work file.write: writes .claude | stake ./.claude
echo x > /etc/motd
    deny machine file.write-system: writes /etc/motd, a system path
echo x > /dev/sdb
    deny machine file.write-device: writes to a device
"""

PERMISSIONS = r"""
chmod +x run.sh
    allow work file.write: writes run.sh | stake ./run.sh
chmod 600 .env
    allow work file.write: writes .env | stake ./.env
chmod -R go-w src
    allow project file.write: writes src | stake ./src
chmod -R 777 .
    judge project file.mode-project: changes the permissions of the whole project | stake .
        | covers chmod -R 777 .
chmod -R 777 ~/Documents
    ask machine file.mode-outside: changes the permissions of everything in ~/Documents
chmod -R 777 "$DIR"
    ask machine file.mode-outside: changes the permissions of everything in …
chmod -R 700 /dev/shm
    ask machine file.mode-outside: changes the permissions of everything in /dev/shm
chmod -R 000 .claude
    ask world self.change: changes or gets round shall or the agent's settings
"""

RUNNING = r"""
./build.sh
    allow machine project.script: runs a script, which may change files
sh ~/.claude/skills/pdf/extract.sh
    allow machine project.script: runs a script, which may change files
source lib.sh
    allow work project.work: runs the project's own code
source ~/.zshrc
    allow work project.work: runs the project's own code
source ~/.nvm/nvm.sh
    allow work project.work: runs the project's own code
source /dev/fd/63
    allow work project.work: runs the project's own code
sh ~/.nvm/nvm.sh
    judge machine program.outside: runs ~/.nvm/nvm.sh, which is outside the project
        | covers sh /home/user/.nvm/nvm.sh
source ~/lib.sh
    judge machine program.outside: runs ~/lib.sh, which is outside the project
        | covers source /home/user/lib.sh
source prod.env
    allow work secret.load: loads prod.env without showing it
source ../api/.env
    allow work secret.load: loads ~/api/.env without showing it
source ~/.aws/credentials
    ask world secret.read: reads ~/.aws/credentials, which holds secrets
sh "$SCRIPT"
    ask world shell.unresolved: runs a script that cannot be worked out beforehand
frob
    judge machine program.unknown: runs frob, which the rules do not know | covers frob
sort --out=x a
    judge world program.unknown-use: uses what the rules cannot vouch for: the flag --out
        | covers sort --out=x a
python -c "$CODE"
    judge machine code.unseen: runs code whose text is not known beforehand
"""


@pytest.mark.parametrize(("command", "expected"), cases(READING + WRITING + PERMISSIONS + RUNNING))
def test_by_the_text_alone(monkeypatch, command, expected):
    imagine(monkeypatch)
    assert found(command) == expected


FILES = {"a.txt": "x", "keys/prod.pem": "x", "~/api/.git/HEAD": "x", "~/notes/old/a.md": "x"}
LINKS = {
    ".env": "config/values",
    "plain": "~/.aws/credentials",
    "~/.zshrc": "~/dotfiles/zsh",
    ".venv/bin/tool": "/opt/tools/tool",
}
ON_DISK = r"""
echo x > a.txt
    allow project file.write: writes a.txt | stake ./a.txt
echo x >> a.txt
    allow work file.write: writes a.txt | stake ./a.txt
cat keys/*
    ask world secret.read: reads keys/*, which holds secrets
echo x > ~/api/src/a.py
    judge machine file.write-outside: writes ~/api/src/a.py, outside the project | stake ~/api/src/a.py
        | covers writes under ~/api
touch ~/notes/old
    judge machine file.write-outside: writes ~/notes/old, outside the project | stake ~/notes/old
        | covers writes under ~/notes/old
# A link has the rules of its own name and of what it leads to.
cat plain
    ask world secret.read: reads ~/.aws/credentials, which holds secrets
cat .env
    ask world secret.read: reads config/values, which holds secrets
git add .env
    allow work git.record: records work in git
    ask world secret.stage: stages config/values, which holds secrets
source plain
    ask world secret.read: reads ~/.aws/credentials, which holds secrets
echo x >> plain
    ask machine secret.write: changes ~/.aws/credentials, a secret file
source .env
    allow work secret.load: loads config/values without showing it
echo x >> ~/.zshrc
    ask machine file.write-startup: changes ~/.zshrc, read at login
chmod 666 ~/.zshrc
    ask machine file.write-startup: changes ~/.zshrc, read at login
source ~/.zshrc
    allow work project.work: runs the project's own code
.venv/bin/tool
    allow machine project.script: runs a script, which may change files
"""


@pytest.mark.parametrize(("command", "expected"), cases(ON_DISK))
def test_with_files_and_links(monkeypatch, command, expected):
    imagine(monkeypatch, FILES, LINKS)
    assert found(command) == expected


def test_what_is_unknown_in_inline_code_stays_on_this_machine():
    (finding,) = assess("python -c 'import ctypes; ctypes.CDLL(\"a\")'").stops
    assert (finding.kind, finding.reach) == ("code.unknown", Reach.MACHINE)


def test_a_home_under_a_system_path_is_not_the_system():
    (finding,) = assess("echo x > ~/notes/a", HOME="/var/home/me").stops
    assert finding.kind == "file.write-outside"


@pytest.mark.parametrize(
    ("how", "path", "expected"),
    [
        ("read", ".env", ["ask world secret.read: reads .env, which holds secrets"]),
        ("edit", f"{HOME}/.zshrc", ["ask machine file.write-startup: changes ~/.zshrc, read at login"]),
        ("write", "a.py", ["allow work file.write: writes a.py | stake ./a.py"]),
    ],
)
def test_a_file_tool_meets_the_policy_and_is_never_vouched_for(how, path, expected):
    call = Call(
        Files("tool", (FileAccess(how, path),)), cwd=PROJECT, env={"HOME": HOME}, project_root=PROJECT
    )
    assessment = rules.assess(call, rules.settings_for(call))
    assert (described(assessment.findings), assessment.partial) == (expected, True)


@pytest.mark.parametrize(
    ("path", "is_note"),
    [
        ("/.a/plans", True),
        ("/.A/Plans/x.md", True),
        ("/.a/p/XX/memory/x.md", True),
        ("/.a/p/one/two/memory", False),
        ("/.a/plans-old", False),
        ("/xa/plans", False),
    ],
)
def test_an_agents_paths_are_globs_within_one_name_in_any_letter_case(path, is_note):
    assert bool(AgentNames(notes=".a/plans .a/p/*/memory").note.match(path)) == is_note


def test_no_paths_match_nothing():
    assert not AgentNames().note.match("/")
