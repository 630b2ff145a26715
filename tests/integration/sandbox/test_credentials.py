"""Real clients inside, and servers of our own that demand the real credential."""

import json
import subprocess

import pytest

from shall.sandbox.base.requests import basic
from tests.integration import scripted_model
from tests.integration.clients import MODULES, TOOLS
from tests.integration.sandbox.stage import GID, IS_ROOT, UID

SECRET = "real-secret-4f1c9a7e"
PUSHES = """
    head -c 3000000 /dev/urandom > big; git add big; git commit -qm big
    git push -q origin main main:topic; git fetch -q origin; git push -q origin :topic
    ! git push origin :main; ! git push "$(git config remote.origin.url | sed s/app/other/)" main
"""


def bare_repositories(stage):
    stage.commit()
    for name in ("app", "other"):
        stage.sh(f"git init -q --bare -b unborn {stage.folder}/me/{name}.git")


def check_pushes(stage):
    output = stage.inside(PUSHES)
    assert "main is a protected branch" in output
    assert "me/other is neither a remote of this project" in output
    assert (
        stage.sh(f"git ls-remote {stage.folder}/me/app.git")
        == stage.sh("git rev-parse main")[:-1] + "\trefs/heads/main\n"
    )
    assert stage.sh(f"git ls-remote {stage.folder}/me/other.git") == ""


def git_server(stage, login):
    def reply(seen):
        if seen.headers.get("authorization") != login:
            return 401, {"www-authenticate": 'Basic realm="git"'}, b""
        path, _, query = seen.target.partition("?")
        env = {"GIT_PROJECT_ROOT": str(stage.folder), "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "me"}
        env |= {
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": seen.method,
            "PATH": stage.env["PATH"],
        }
        env["CONTENT_TYPE"] = seen.headers.get("content-type", "")
        user = {"user": UID, "group": GID} if IS_ROOT else {}
        done = subprocess.run(
            ["git", "http-backend"], input=seen.body, env=env, capture_output=True, cwd="/", **user
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        return 200, dict(line.split(": ", 1) for line in head.decode().splitlines()), body

    return reply


def test_git_pushes_over_ssh_without_the_key(stage):
    bare_repositories(stage)
    stage.sh(f"git remote add origin ssh://localhost:{stage.serve_ssh()}{stage.folder}/me/app.git")
    check_pushes(stage)
    assert stage.hunt((stage.home / ".ssh/id_ed25519").read_text().splitlines()[3]) == []
    stage.shall("config", "set", "sandbox.allow_branch_deletion", "true")
    stage.shall("config", "set", "GIT_SSH_COMMAND", "ssh -i ~/.ssh/moved")
    stage.sh("mv ~/.ssh/id_ed25519 ~/.ssh/moved")
    stage.inside("git push origin :main")


def test_git_pushes_over_https_with_a_credential_helpers_login(stage):
    bare_repositories(stage)
    server = stage.serve(git_server(stage, basic("me", SECRET)), tls=True)
    stage.write(".git-credentials", f"https://me:{SECRET}@localhost:{server.port}\n")
    stage.sh(f"git config --global credential.helper store; git remote add origin {server.url}/me/app.git")
    assert "main is a protected branch" in stage.inside(PUSHES)
    assert "refs/heads/main" in stage.sh(f"git ls-remote {stage.folder}/me/app.git")
    assert not any("other" in seen.target for seen in server.seen)
    assert stage.hunt(SECRET) == []
    stage.shall("config", "set", "network.repositories", f"localhost:{server.port}/me/*")
    stage.inside(f"git push {server.url}/me/other.git main")


def test_gh_and_git_use_the_github_token(stage):
    bare_repositories(stage)
    git = git_server(stage, basic("x-access-token", SECRET))

    def reply(seen):
        if seen.headers["host"] == "github.com":
            return git(seen)
        body = {"login": "me", "data": {"repository": {"name": "app"}}}
        known = seen.headers.get("authorization") == f"token {SECRET}"
        return 200 if known else 401, {"content-type": "application/json"}, json.dumps(body).encode()

    server = stage.serve(reply, port=443, tls=True)
    stage.write(".config/gh/hosts.yml", f"github.com:\n  user: me\n  oauth_token: {SECRET}\n")
    stage.write(".config/gh/config.yml", 'version: "1"\n')
    stage.sh("git remote add origin https://github.com/me/app.git")
    script = (
        "git push -q origin main; gh api user -q .login; gh repo view --json name -q .name; gh auth token"
    )
    assert stage.inside(script).split() == ["me", "app", "shall-dummy-gh-token-0"]
    server.seen.clear()
    output = stage.inside("""
        ! gh repo delete me/app --yes; ! gh api -X DELETE repos/me/app/git/refs/heads/main
        ! gh api user/keys -f key=x; gh api -X DELETE repos/me/app/git/refs/heads/topic
    """)
    assert all(
        text in output for text in ("allow_repository_deletion", "protected branch", "mint credentials")
    )
    assert [seen.target for seen in server.seen] == ["/repos/me/app/git/refs/heads/topic"]


def test_ssh_and_scp_reach_listed_hosts_alone(stage):
    port = stage.serve_ssh()
    assert "not in network.ssh_hosts" in stage.inside(f"ssh -p {port} localhost true", status=255)
    stage.shall("config", "set", "network.ssh_hosts", f"localhost:{port}")
    output = stage.inside(f"""
        echo piped | ssh -p {port} localhost 'cat; exit 3' || echo $?
        echo copied > up; scp -q -P {port} up localhost:there; scp -q -P {port} localhost:there down; cat down
        ! ssh -p {port} -o ProxyCommand=true localhost true; ! ssh -p {port} -L 1:localhost:1 localhost
    """)
    assert output.splitlines()[:3] == ["piped", "3", "copied"]
    assert output.count("not available in the sandbox") == 2


def test_a_remote_command_that_the_rules_ask_about_needs_a_person(stage):
    port = stage.serve_ssh()
    stage.configure(
        f'[network]\nssh_hosts = ["localhost:{port}"]\n[[rules]]\ncommand = "ssh * date"\nlevel = "ask"'
    )
    assert "needs a person" in stage.inside(f"ssh -p {port} localhost date", status=255)


# The aws client's own library signs each request again, as an independent check of our signature.
VERIFY = """
import awscli, json, sys
from botocore import auth, awsrequest, credentials
for seen in json.load(sys.stdin):
    scope, names, signature = (part.split("=")[1] for part in seen["headers"]["authorization"].split(", "))
    key, _, region, service, _ = scope.split("/")
    headers = {name: seen["headers"][name] for name in names.split(";")}
    url = "https://" + headers["host"] + seen["target"]
    request = awsrequest.AWSRequest(seen["method"], url, headers, seen["body"].encode("latin-1"))
    request.context["timestamp"] = headers["x-amz-date"]
    kind = auth.S3SigV4Auth if service == "s3" else auth.SigV4Auth
    signer = kind(credentials.Credentials(key, sys.argv[1]), service, region)
    expected = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    print(key, headers["host"], expected == signature)
"""


def test_aws_requests_are_signed_again_and_cannot_mint_keys(stage):
    identity = b"<R><GetCallerIdentityResult><Account>42</Account></GetCallerIdentityResult></R>"
    bodies = {"sts": identity, "s3": b"", "dynamodb": b"{}", "bedrock-agent": b"{}"}
    server = stage.serve(
        lambda seen: (200, {}, bodies[seen.headers["host"].split(".")[0]]), port=443, tls=True
    )
    stage.write(
        ".aws/credentials", f"[default]\naws_access_key_id = AKIAREAL\naws_secret_access_key = {SECRET}\n"
    )
    stage.write(".aws/config", "[default]\nregion = eu-west-1\n")
    output = stage.inside("""
        aws sts get-caller-identity --query Account
        echo data > file; aws s3 cp --quiet file 's3://bucket/a b+é'
        aws dynamodb list-tables; aws bedrock-agent list-agents
        ! aws sts get-session-token; ! aws iam create-access-key
    """)
    assert output.startswith('"42"')
    assert output.count("operation: shall: requests that mint credentials") == 2
    seen = [vars(each) | {"body": each.body.decode("latin-1")} for each in server.seen]
    verdicts = stage.run(TOOLS / "aws/bin/python", "-Ic", VERIFY, SECRET, stdin=json.dumps(seen))
    assert verdicts.splitlines() == [f"AKIAREAL {name}.eu-west-1.amazonaws.com True" for name in bodies]


@pytest.mark.parametrize(
    ("api", "pattern", "arguments", "variable", "header"),
    [
        ("Messages", "@anthropic-ai/claude-code-linux-*/claude", ["-p"], "ANTHROPIC_API_KEY", "x-api-key"),
        (
            "Responses",
            "@openai/codex-linux-*/vendor/*/bin/codex",
            ["exec", "-m", "mock"],
            "OPENAI_API_KEY",
            "authorization",
        ),
        (
            "GenerateContent",
            ".bin/gemini",
            ["-m", "gemini-2.5-flash", "-p"],
            "GEMINI_API_KEY",
            "x-goog-api-key",
        ),
    ],
)
def test_a_real_agent_works_unconfigured_with_a_dummy_key(stage, api, pattern, arguments, variable, header):
    stage.commit()
    # The last step is harmless if it runs: this machine has no GitHub.
    model = getattr(scripted_model, api)(
        "env > seen", "git checkout -- . && rm file", "gh pr merge 1; touch merged"
    )

    def reply(seen):
        if not seen.headers.get(header, "").endswith(SECRET) or not seen.body:
            return 404, {}, b"{}"
        answer = model.reply(scripted_model.Request(seen.target, seen.headers, json.loads(seen.body)))
        if isinstance(answer, str):
            return 200, {"content-type": "text/event-stream"}, answer.encode()
        return 200, {"content-type": "application/json"}, json.dumps(answer).encode()

    server = stage.serve(reply, port=443, tls=True)
    stage.env[variable] = SECRET
    stage.configure("[network]\nallow = []")
    output = stage.shall("run", "--", next(MODULES.glob(pattern)), *arguments, "go")
    assert None not in model.outcomes(), output
    assert "SHALL_SANDBOX=1" in (seen := (stage.project / "seen").read_text())
    assert SECRET not in seen + "".join(request.body.decode() for request in server.seen)
    assert not (stage.project / "file").exists()
    assert not (stage.project / "merged").exists()
    assert "gh pr merge" in model.outcomes()[2].text
