"""What the git, gh, ssh and aws routes let through. Nothing here is sent anywhere."""

import io
import json

import pytest

from shall.sandbox.base.frozen import GitFolders
from shall.sandbox.base.outside import Forbidden
from shall.sandbox.base.requests import Door, Request
from shall.sandbox.credentials.aws import Aws
from shall.sandbox.credentials.git import GitAccess, GitRemote
from shall.sandbox.credentials.github import GitHub
from shall.sandbox.credentials.ssh import Login, parse_login

SOME, NONE = "1" * 40, "0" * 40


def access_of(outside):
    return GitAccess.of(
        outside, GitFolders(None, (), (("remote.origin.url", "git@github.com:Me/app.git"),), ())
    )


def push(*lines):
    return io.BytesIO("".join(f"{len(line) + 4:04x}{line}" for line in lines).encode() + b"0000PACK")


def gh(outside, line, body=b"", host="api.github.com"):
    method, target = line.split()
    return GitHub(outside, access_of(outside)).forward(
        Request(method, host, target, {}, io.BytesIO(body).read)
    )


@pytest.mark.parametrize(
    ("url", "permitted"),
    [
        ("https://github.com/me/app", True),
        ("ssh://git@github.com:22/me/app.git", True),
        ("https://github.com/team/tool.git", True),
        ("https://github.com/me/app2", False),
        ("https://github.com/team/../other/x", False),
        ("https://github.com.evil.test/me/app", False),
    ],
)
def test_repositories(outside_with, url, permitted):
    access = access_of(outside_with('[network]\nrepositories = ["github.com/team/*"]'))
    assert access.permits(GitRemote.parse(url)) is permitted


def test_an_ordinary_push_is_read_only_as_far_as_its_pack(outside_with):
    body = push(f"{SOME} {SOME} refs/heads/main\0 report-status", f"{SOME} {NONE} refs/heads/topic")
    access_of(outside_with()).check_push(body.read)
    assert body.read() == b"PACK"


@pytest.mark.parametrize(
    "line", [f"{SOME} {NONE} refs/heads/main\n", f"{SOME} {NONE} refs/heads/release/1", "push-cert\0"]
)
def test_a_protected_deletion_is_found_after_other_updates(outside_with, line):
    access = access_of(outside_with('protected_branches = ["release/*"]'))
    with pytest.raises(Forbidden):
        access.check_push(push(f"{SOME} {SOME} refs/heads/topic", line).read)


@pytest.mark.parametrize(
    "line",
    [
        *(
            "DELETE /repos/me/app",
            "DELETE //Repos/me/app/",
            "DELETE /repositories/7",
            "POST /repos/me/app/transfer",
        ),
        *("DELETE /repos/me/app/git/refs/heads%2Fmain", "POST /repos/me/app/branches/main/rename"),
        *("POST /repos/me/app/keys", "POST /app/installations/1/access_tokens", "POST /repos/you/x/issues"),
        *("POST /repos/me/app?_method=DELETE", "DELETE /repos/me/app/x/.."),
    ],
)
def test_gh_refusals(outside_with, line):
    with pytest.raises(Forbidden):
        gh(outside_with(GH_TOKEN="real"), line)


def test_graphql_cannot_delete_a_branch(outside_with):
    body = json.dumps({"query": "mutation { deleteRef(input: {}) { x } }"}).replace(
        "deleteRef", r"delete\u0052ef"
    )
    with pytest.raises(Forbidden, match="allow_branch_deletion"):
        gh(outside_with(GH_TOKEN="real"), "POST /graphql", body.encode())


def test_a_setting_allows_the_deletion_and_other_hosts_get_no_token(outside_with):
    outside = outside_with("[sandbox]\nallow_repository_deletion = true", GH_TOKEN="real")
    assert gh(outside, "DELETE /repos/me/app").headers["authorization"] == "token real"
    elsewhere = gh(outside, "GET /api/v3/user", host="evil.test")
    assert (elsewhere.headers, elsewhere.guarded) == ({}, True)


def test_ssh_keeps_only_the_login_and_the_command():
    login = parse_login(["-i", "key", "-o", "SendEnv=X", "-oPort 22", "me@host", "-t", "ls", "-l"])
    assert login == Login("me", "host", "22", "ls -l", ("-t",))
    assert login.matches("me@h*")
    assert not login.matches("*")


@pytest.mark.parametrize(
    "line", ["-F x host", "-A host", "host -oProxyCommand=x", "-- -oX", "a;b", "-l -x h", ""]
)
def test_ssh_refusals(line):
    with pytest.raises(Forbidden):
        parse_login(line.split())


@pytest.mark.parametrize(
    ("scope", "target", "body"),
    [
        ("eu-west-1/sts", "/?Action=GetCallerIdentity", b"Action=AssumeRole"),
        ("us-east-1/iam", "/", b"Action=Create%41ccessKey"),
        ("eu-west-1/codeartifact", "/v1/authorization-token", b""),
        ("s3/my-bucket", "/", b""),
    ],
)
def test_aws_refusals(outside_with, scope, target, body):
    aws = Aws(outside_with(AWS_ACCESS_KEY_ID="id", AWS_SECRET_ACCESS_KEY="secret"), Door(1))

    def forward(scope, target, body):
        credential = f"{aws.variables()['AWS_ACCESS_KEY_ID']}/20260101/{scope}/aws4_request"
        headers = {
            "authorization": f"AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders=host, Signature=0"
        }
        return aws.forward(Request("POST", "door", target, headers, io.BytesIO(body).read))

    assert forward("us-east-1/iam", "/", b"Action=ListUsers").origin == "https://iam.amazonaws.com"
    with pytest.raises(Forbidden):
        forward(scope, target, body)
