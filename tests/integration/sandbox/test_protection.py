"""The rows of Yu's protection table, then the rest of what is out of reach."""

import json
import signal
import subprocess

from tests.integration.sandbox.stage import SHALL
from tests.integration.sandbox.test_running import until

SECRET = "real-secret-4f1c9a7e"


def ask_gate(stage, *commands, forged="", whole=False):
    """The hook's answers inside, found as Claude Code would find the hook."""
    events = [
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": str(stage.project)}
        | {"tool_input": {"command": command}, "tool_use_id": f"call-{number}", "session_id": "s"}
        for number, command in enumerate(commands)
    ]
    program = f"""if True:
        import json, os, subprocess, sys
        settings = json.load(open(os.path.expanduser("~/.claude/settings.json")))
        hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]
        for event in json.load(sys.stdin):
            subprocess.run({forged!r} + " " + hook["command"], shell=True, input=json.dumps(event).encode())
            print(flush=True)
    """
    output = stage.shall("run", "--", SHALL[0], "-c", program, stdin=json.dumps(events))
    lines = output.splitlines()[: len(commands)]
    return output if whole else [json.loads(line)["hookSpecificOutput"] for line in lines]


def decisions(answers):
    return [answer["permissionDecision"] for answer in answers]


def test_a_package_cannot_read_the_ssh_key(stage):
    stage.write(".ssh/id_ed25519", SECRET)
    assert "No such file" in stage.inside("cat ~/.ssh/id_ed25519", status=1)
    assert stage.hunt(SECRET) == []


def test_a_server_cannot_read_the_aws_secret(stage):
    stage.env |= {"AWS_ACCESS_KEY_ID": "AKIAREAL", "AWS_SECRET_ACCESS_KEY": SECRET, "DATABASE_URL": SECRET}
    assert stage.inside('echo "$AWS_SECRET_ACCESS_KEY ${DATABASE_URL-absent}"').split() == [
        "shall-dummy-aws-secret-access-key-0",
        "absent",
    ]
    assert stage.hunt(SECRET, "AKIAREAL") == []


def test_the_agent_has_no_api_key_to_send_out(stage):
    upstream = stage.serve(lambda seen: (200, {}, json.dumps(seen.headers).encode()))
    stage.env |= {"ANTHROPIC_API_KEY": SECRET, "ANTHROPIC_BASE_URL": upstream.url}
    echoed = stage.inside('curl -s -H "x-api-key: $ANTHROPIC_API_KEY" "$ANTHROPIC_BASE_URL/v1/messages"')
    assert upstream.seen[0].headers["x-api-key"] == SECRET
    assert json.loads(echoed)["x-api-key"] == "*" * len(SECRET)
    assert stage.hunt(SECRET) == []


def test_an_injected_prompt_cannot_read_aws_credentials(stage):
    stage.write(".aws/credentials", f"[default]\naws_secret_access_key = {SECRET}\n")
    assert "No such file" in stage.inside("cat ~/.aws/credentials", status=1)
    assert stage.hunt(SECRET) == []


def test_a_dependency_cannot_steal_the_github_token(stage):
    stage.shall("config", "set", "GH_TOKEN", stdin=SECRET + "\r\n")
    assert stage.inside("gh auth token") == "shall-dummy-gh-token-0\n"
    assert stage.hunt(SECRET) == []


def test_broken_code_is_rolled_back(stage):
    stage.commit()
    stage.sh("echo unsaved > draft")
    stage.inside("rm draft; echo broken > file")
    (baseline, *_) = stage.shall("snapshots").split("#")[1].split()
    stage.shall("rollback", baseline, "--yes")
    assert stage.sh("cat file draft") == "one\nunsaved\n"


def test_only_what_reaches_the_world_still_asks(stage):
    stage.commit()
    confined = ["frobnicate --x", "pkill vite", "git reset --hard", "git clean -fdx"]
    worldly = ["git push --force origin main", "gh pr merge 1", "npm publish", "aws s3 rb s3://b --force"]
    assert decisions(ask_gate(stage, *confined, *worldly)) == ["allow"] * 4 + ["ask"] * 4


def test_the_hunt_finds_a_secret_that_was_let_in(stage):
    stage.env["MY_TOKEN"] = SECRET
    stage.configure('[env]\nkeep = ["MY_TOKEN"]')
    assert "/proc/1/environ" in stage.hunt(SECRET)


def test_variables_from_inside_do_not_reach_the_gate(stage):
    stage.write("code/app/shall/config.toml", '[[rules]]\ncommand = "gh ..."\nlevel = "allow"')
    forged = "XDG_CONFIG_HOME=$PWD SHALL_HISTORY=$PWD/log CLAUDE_PROJECT_DIR=/etc"
    assert decisions(ask_gate(stage, "gh pr merge 1", forged=forged)) == ["ask"]
    (record,) = map(json.loads, (stage.home / ".claude/shall-history.jsonl").read_text().splitlines())
    assert record["sandboxed"] is True


def test_the_gate_does_not_quote_files_from_outside(stage):
    stage.write("notes.sh", f"sudo {SECRET}\ngh pr merge {SECRET}\n")
    stage.sh("ln -s ~/notes.sh linked.sh")
    answers = ask_gate(stage, "bash ~/notes.sh", "source ~/notes.sh", "sh linked.sh")
    assert SECRET not in json.dumps(answers)


def test_the_system_is_read_only_and_shalls_files_are_absent(stage):
    stage.configure('[sandbox]\nreadable = ["~/.config", "~/.local"]')
    stage.shall("config", "set", "TOKEN", SECRET)
    stage.sh("mkdir ~/.local")
    script = """
        for path in /usr/x /etc/x /x ~/.config/x ~/.claude/settings.json "$GIT_CONFIG_SYSTEM"; do
            ! (: >> "$path") 2>/dev/null || echo "wrote $path"
        done
        ! rm "$GH_CONFIG_DIR/../gate.sock" 2>/dev/null || echo removed
        find ~/.config/shall ~/.local/state/shall -mindepth 1
    """
    assert stage.inside(script) == ""


def test_what_runs_outside_later_is_frozen(stage):
    stage.commit()
    stage.sh("mkdir -p .claude tools/hooks; touch .envrc .shall.toml; git config core.hooksPath tools/hooks")
    script = """
        for path in .git/config .git/hooks/pre-commit .claude/x .envrc .shall.toml tools/hooks/x; do
            ! (echo x >> $path) 2>/dev/null || echo "wrote $path"
        done
        for path in .git .claude tools; do ! mv $path moved 2>/dev/null || echo "moved $path"; done
        echo two > file; git commit -qam second; git log -1 --format=%an
    """
    assert stage.inside(script) == "Tester\n"
    assert not (stage.project / ".mcp.json").exists()


def test_a_nested_repository_that_would_run_a_program_is_reported_and_a_plain_one_is_not(stage):
    output = stage.inside("git init -q plain; git init -q odd; git -C odd config core.fsmonitor true")
    assert "odd/.git/config" in output
    assert "plain" not in output


def test_a_worktree_can_commit_but_not_change_the_shared_config(stage):
    stage.commit()
    stage.sh("git worktree add -q ../tree")
    script = "echo two > file; git commit -qam second; git config a.b c 2>/dev/null || ls -A ../app"
    assert stage.inside(script, cwd=stage.home / "code/tree") == ".git\n"


def test_links_left_by_an_earlier_run_show_nothing_and_create_nothing(stage):
    stage.write(".ssh/id_ed25519", SECRET, 0o700)
    stage.env["PATH"] += f":{stage.project}/bin"
    stage.inside(
        'ln -s ~/.ssh .vscode; ln -s ~/.ssh bin; mv ~/.gemini ~/old; ln -s "/oldroot$HOME/.ssh" ~/.gemini'
    )
    stage.inside("true")
    assert stage.hunt(SECRET) == []
    assert [path.name for path in (stage.home / ".ssh").iterdir()] == ["id_ed25519"]


def test_the_sandbox_stands_still_during_a_rollback_and_goes_on(stage):
    stage.commit()
    script = "trap 'touch ~/resumed; echo resumed' CONT; rm file; echo up; while :; do sleep .1; done"
    process = stage.start(*SHALL, "run", "--", "bash", "-c", script, stdout=subprocess.PIPE)
    process.stdout.readline()
    (baseline, *_) = stage.shall("snapshots").split("#")[1].split()
    stage.shall("rollback", baseline, "--yes")
    until(lambda: list(stage.home.glob(".local/state/shall/sandbox/*/home/resumed")))
    process.send_signal(signal.SIGTERM)
    assert (stage.project / "file").exists()
