import re
import subprocess
from pathlib import Path

import pytest

from shall.config import replace_file
from shall.core.errors import ShallError
from shall.sandbox import audit
from shall.sandbox.base.environment import dummy, inherited
from shall.sandbox.base.outside import within
from shall.sandbox.base.requests import Door
from shall.sandbox.describe import describe
from shall.sandbox.jail import seatbelt
from shall.sandbox.plan import Wish, make_plan
from shall.sandbox.staging import without_prompts

SECRET = "real-secret-4f1c9a7e"


def plan_of(outside):
    return make_plan(outside, Wish(["claude"], outside.project, {}), "bwrap", Path("/kit"), Door(31280))


def test_variables_are_denied_by_default_and_no_pattern_lets_a_secret_in(outside_with):
    given = dict.fromkeys(["LANG", "UNLISTED", "MY_VAR", "MY_TOKEN", "PGPASSWORD", "NAMED_KEY"], "value")
    found = inherited(outside_with('[env]\nkeep = ["MY_*", "NAMED_KEY"]', **given))
    assert {name for name in given if found.get(name) == "value"} == {"LANG", "MY_VAR", "NAMED_KEY"}
    assert found["PGPASSWORD"] == dummy("PGPASSWORD")
    assert "UNLISTED" not in found


def test_a_key_in_the_agents_own_settings_goes_to_the_proxy_and_nowhere_else(outside_with):
    outside = outside_with()
    settings = f'\ufeff{{"model": "opus",\r\n"env": {{"ANTHROPIC_AUTH_TOKEN": "{SECRET}"}}}}'
    replace_file(outside.home / ".claude/settings.json", settings.encode())
    plan = plan_of(outside)
    assert plan.credentials.routes[0].secrets == (SECRET,)
    assert '"opus"' in plan.files["home/.claude/settings.json"]
    shown = list(describe(plan, Wish([], outside.project, {})))
    assert SECRET not in repr((plan, plan.files, plan.launch.env, shown))


@pytest.mark.parametrize(
    "setting",
    ['writable = ["~/"]', 'readable = ["/"]', 'writable = ["~/.config"]', 'readable = ["~/.claude"]'],
)
def test_no_setting_opens_the_home_folder_or_shalls_files(outside_with, setting):
    (outside_with().home / ".claude").mkdir()
    with pytest.raises(ShallError):
        plan_of(outside_with(f"[sandbox]\n{setting}"))


def test_a_forged_git_file_opens_no_other_repository(outside_with, project):
    subprocess.run(["git", "init", "-q", project.parent / "other"], check=True)
    (project / ".git").write_text("gitdir: ../other/.git\n")
    assert plan_of(outside_with()).launch.jail.writable == (project,)


def test_the_users_own_choice_of_prompts_stands():
    assert without_prompts(["gemini", "--yolo"]) == ["gemini", "--yolo"]
    assert without_prompts(["gemini", "-p", "x"]) == ["gemini", "--approval-mode=yolo", "-p", "x"]


def test_the_macos_profile_denies_by_default_and_freezes_absent_files(outside_with, project):
    text = seatbelt.profile(plan_of(outside_with()).launch.jail, [31280], [Path('/k"it/gate.sock')])
    assert text.splitlines()[1] == "(deny default)"
    assert (
        text.index(f'(subpath "{project}")')
        < text.index("(deny file-write*")
        < text.index(f"{project}/.envrc")
    )
    assert '(remote ip "localhost:31280")' in text
    assert r'(literal "/k\"it/gate.sock")' in text
    assert text.count("(") == text.count(")")


def test_the_audit_restores_what_changed_and_keeps_what_it_replaces(outside_with, project, tmp_path):
    subprocess.run(["git", "init", "-q"], check=True)
    config = (project / ".git/config").read_bytes()
    before = audit.survey([project], [])
    subprocess.run(["git", "config", "user.name", "Zoë"], check=True)
    replace_file(project / "node_modules/a/.vscode/settings.json", b"{}")
    assert audit.changes(before, audit.survey([project], []), outside_with()) == []
    subprocess.run(["git", "config", "core.fsmonitor", "true"], check=True)
    (project / ".claude").symlink_to("elsewhere")
    changed = audit.changes(before, audit.survey([project], []), outside_with())
    assert changed == [f"{project}/.claude", f"{project}/.git/config"]
    held = audit.restore(changed, before, tmp_path)
    assert (project / ".git/config").read_bytes() == config
    assert not (project / ".claude").is_symlink()
    assert b"fsmonitor" in next(held.rglob("config")).read_bytes()


def test_on_macos_loopback_is_open_but_for_what_listens_already(outside_with):
    listing = (
        "Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)\n"
        "tcp4       0      0  127.0.0.1.31280        *.*                    LISTEN\n"
        "tcp46      0      0  *.5432                 *.*                    LISTEN\n"
        "tcp4       0      0  127.0.0.1.50123        127.0.0.1.5432         ESTABLISHED\n"
        "udp6       0      0  ::1.8125               *.*\n"
    )
    busy = seatbelt.ports_in(listing)
    assert busy == [5432, 8125, 31280]
    jail = plan_of(outside_with()).launch.jail
    rules = seatbelt.profile(jail, [31280], [], busy=busy).split("\n(")
    outbound = [
        (rule.split()[0], re.findall(r"localhost:([\d*]+)", rule)) for rule in rules if "remote ip" in rule
    ]
    assert outbound == [("allow", ["*"]), ("deny", ["5432", "8125", "31280"]), ("allow", ["31280"])]
    assert '(remote ip "localhost:*")' not in seatbelt.profile(jail, [31280], [], busy=seatbelt.ports_in(""))


def test_on_macos_temporary_files_have_a_writable_place(outside_with, monkeypatch):
    monkeypatch.setattr("shall.sandbox.plan.SHARED_HOST", True)
    launch = plan_of(outside_with()).launch
    assert (launch.env["TMPDIR"], launch.env["TMPPREFIX"]) == ("/kit/tmp", "/kit/tmp/zsh")
    rules = seatbelt.profile(launch.jail, [], []).split("\n(")
    assert next(rule for rule in rules if '"/kit/tmp"' in rule).startswith("allow file-read* file-write*")


def test_of_a_toolchain_in_the_home_the_code_is_shown_and_no_login(outside_with):
    home = outside_with().home
    code = ["sdk/go/pkg/tool/compile", "sdk/go/src/fmt/print.go", "jdk/lib/modules", "jdk/conf/security/a"]
    code += [".rustup/toolchains/a/bin/rustc", ".nvm/versions/node/v1/bin/node", ".nvm/nvm.sh"]
    code += [f".sdkman/candidates/maven/3/{name}" for name in ("bin/m2.conf", "boot/a.jar")]
    rest = [
        "go/src/private/a.go",
        ".nvm/versions/node/v1/etc/npmrc",
        ".sdkman/candidates/maven/3/conf/settings.xml",
    ]
    rest += [".local/share/mise/installs/node/1/etc/npmrc", ".local/share/uv/credentials/a"]
    for name in (*code, *rest, "sdk/go/bin/go", "go/bin/tool", "jdk/bin/java"):
        replace_file(home / name, b"")
    jail = plan_of(outside_with(PATH=f"{home}/sdk/go/bin:{home}/go/bin", JAVA_HOME=f"{home}/jdk")).launch.jail
    assert [
        n for n in (*code, *rest) if within(home / n, jail.readable) and not within(home / n, jail.hidden)
    ] == code
