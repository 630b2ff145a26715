"""gh, GitHub's command line."""

import re
from collections.abc import Iterator
from typing import Any

from shall.effects import Act, Connect, Deed, Effect, Git, Prints, Read, Run, Target, Unknown, Write, marks
from shall.programs.spec import Effects, Invocation, Program, add_to
from shall.programs.targets import repository
from shall.programs.verbs import setting

_FIELDS = "-f --raw-field -F --field"
_CONVERSATION = re.compile(
    r"/(issues|pulls)(/[^/]+(/(comments|reviews|labels|assignees|requested_reviewers|reactions|sub_issues)"
    r"(/[^/]+)?(/(replies|reactions|events))?)?)?$|/(issues|pulls)/comments/[^/]+(/(replies|reactions))?$"
    r"|/(milestones|labels)$|^markdown$"
)
_CONVERSATION_MUTATION = re.compile(
    r"(un)?resolveReviewThread|(add|update|submit)\w*(Comment|Review|Reply|Thread|Reaction|SubIssue|Labelable)"
    r"|(create|update)(Issue|PullRequest)|markPullRequestReadyForReview|minimizeComment|requestReviews"
)
_READS = "list ls view status checks diff watch get search verify verify-asset check item-list field-list"


def _api(call: Invocation) -> Iterator[Effect]:
    endpoint, fields = "".join(call.operands[:1]).partition("?")[0].strip("/"), call.values(_FIELDS)
    yield from (Read(field.partition("=@")[2]) for field in fields if "=@" in field)
    method = call.value("-X --method", "POST" if fields or call.has("--input") else "GET").upper()
    url = endpoint if "://" in endpoint else f"api.github.com/{endpoint}"
    if endpoint == "graphql":
        yield from _graphql(
            next((field[6:] for field in fields if field.startswith("query=")), marks.UNKNOWN)
        )
    elif method == "GET":
        yield Connect(url, body=" ".join(fields))
    elif {"event=APPROVE", "state=closed"} & set(fields):
        yield Deed.CHANGE_SERVICE  # As `gh pr review --approve` and `gh pr close` are.
    elif method != "DELETE" and _CONVERSATION.search(endpoint):
        yield Deed.COLLABORATE
    elif re.search(r"/merges?$", endpoint):
        yield Deed.MERGE
    elif re.search(r"/(releases|deployments)\b", endpoint) and method != "DELETE":
        yield Deed.PUBLISH
    elif re.search(r"/(collaborators|protection|keys|rulesets|transfer|memberships)\b", endpoint) or any(
        field.startswith(("private=", "visibility=", "force=")) for field in fields
    ):
        yield Deed.CHANGE_ACCESS
    else:
        yield Connect(url, method, " ".join(fields))


def _repository_of_api(call: Invocation) -> Iterator[Target]:
    """A GraphQL mutation names its subject by an id, which says nothing of where that is."""
    endpoint = "".join(call.operands[:1])
    if found := re.search(r"(?:^|/)repos/([^/]+/[^/?]+)", endpoint):
        yield Target("repository", "" if re.search("[{:]", found[1]) else found[1])
    elif endpoint.strip("/") != "markdown":
        yield Target("repository", marks.UNKNOWN)


def _graphql(query: str) -> Iterator[Effect]:
    if marks.is_opaque(query.lstrip()[:1]) or query.startswith("@"):
        yield Unknown("a GraphQL query that is not known")
    elif not re.search(r"\bmutation\b", query):
        yield Deed.QUERY
    else:
        for name in re.findall(r"(\w+)\s*\(\s*input\s*:", query[:20_000]) or [marks.UNKNOWN]:
            if _CONVERSATION_MUTATION.fullmatch(name):
                yield Deed.COLLABORATE
            elif re.search("merge", name, re.IGNORECASE):
                yield Deed.MERGE
            else:
                yield (
                    Deed.DESTROY_SERVICE
                    if name.startswith("delete")
                    else Act(Deed.CHANGE_SERVICE, f"gh api {name}")
                )


def _group(names: str, *entries: tuple[str, Effects] | Program) -> Program:
    """A noun with its verbs. Those that read are the same for every noun."""
    verbs = [entry if isinstance(entry, Program) else Program(*entry) for entry in entries]
    taken = {name for verb in verbs for name in verb.names.split()}
    reads = Program(" ".join(name for name in _READS.split() if name not in taken), Deed.QUERY)
    return Program(names, subcommands=(reads, *verbs))


def _posts(names: str, **fields: Any) -> Program:
    return Program(names, Deed.COLLABORATE, options={"-F --body-file": Read}, **fields)


def _download(call: Invocation) -> Iterator[Effect]:
    folder = call.value("-D --dir", ".")
    yield from (Connect("github.com"), Write(folder, "unpack") if call.has("--clobber") else add_to(folder))
    yield from map(Write if call.has("--clobber") else add_to, call.values("-O --output"))


def _clone(call: Invocation) -> Iterator[Effect]:
    named = call.operands[: call.dashes_at]
    yield from (
        Connect("github.com"),
        add_to("".join(named[1:2]) or "".join(named[:1]).rpartition("/")[2]),
    )
    if call.dashes_at is not None:
        yield Run(("git", "clone", *call.operands[call.dashes_at :], "https://github.com/a", *named[1:2]))


def _visibility(call: Invocation) -> Iterator[Effect]:
    yield Deed.CHANGE_ACCESS if call.has("--visibility --public") else Deed.CHANGE_SERVICE


GH = Program(
    "gh",
    screened=True,
    values="-R --repo -t --title -b --body -q --jq --json --template -l --label --search --comment -m",
    targets=repository,
    examples={
        "gh pr merge 4 --squash": [Deed.MERGE, Target("repository")],
        "gh pr create --body 'merge --help'": [Deed.COLLABORATE, Target("repository")],
        "gh api repos/a/b/issues/1/comments -f body=x": [Deed.COLLABORATE, Target("repository", "a/b")],
        "gh api -X DELETE repos/a/b": [
            Connect("api.github.com/repos/a/b", "DELETE"),
            Target("repository", "a/b"),
        ],
        "gh api graphql -f 'query=mutation{deleteRef(input:{}){x}}'": [
            Deed.DESTROY_SERVICE,
            Target("repository", marks.UNKNOWN),
        ],
    },
    subcommands=(
        _group(
            "pr",
            _posts("create new", dry_run="--dry-run"),
            _posts("comment edit ready reopen"),
            _posts("review", switches="--comment", when={"-a --approve": Deed.CHANGE_SERVICE}),
            Program("checkout co", (Deed.QUERY, Git("record")), when={"-f --force": Git("discard")}),
            Program("close", Deed.CHANGE_SERVICE, when={"-d --delete-branch": Deed.DESTROY_SERVICE}),
            Program("merge", Deed.MERGE, switches="-m"),
            ("update-branch lock unlock revert", Deed.CHANGE_SERVICE),
        ),
        _group(
            "issue",
            _posts("create new comment edit reopen"),
            _posts("develop", switches="-l --list"),
            ("close transfer lock unlock pin unpin", Deed.CHANGE_SERVICE),
            ("delete", Deed.DESTROY_SERVICE),
        ),
        _group(
            "label",
            ("create edit", Deed.COLLABORATE),
            ("clone", Deed.CHANGE_SERVICE),
            ("delete", Deed.DESTROY_SERVICE),
        ),
        _group(
            "run",
            Program("download", values="-D --dir", refine=_download),
            ("rerun cancel", Deed.CHANGE_SERVICE),
            ("delete", Deed.DESTROY_SERVICE),
        ),
        _group("workflow", ("run enable disable", Deed.CHANGE_SERVICE)),
        _group(
            "release",
            Program("download", values="-D --dir -O --output -p --pattern", refine=_download),
            Program("create upload edit", Deed.PUBLISH, operands=Read),
            ("delete delete-asset", Deed.DESTROY_SERVICE),
        ),
        _group(
            "repo",
            Program("clone", refine=_clone),
            Program("gitignore license read-dir", Deed.QUERY),
            Program("read-file", Deed.QUERY, options={"-o --output": Write}),
            _group("autolink", ("create delete", Deed.CHANGE_SERVICE)),
            Program("create edit", refine=_visibility),
            ("set-default", Git("record")),
            Program("fork sync", Deed.CHANGE_SERVICE, when={"--force": Deed.DESTROY_SERVICE}),
            ("delete archive rename", Deed.DESTROY_SERVICE),
            _group("deploy-key", ("add delete", Deed.CHANGE_ACCESS)),
        ),
        _group(
            "gist",
            Program(
                "create new edit",
                Deed.CHANGE_SERVICE,
                values="-d --desc",
                operands=Read,
                when={"-p --public": Deed.PUBLISH},
            ),
            ("delete", Deed.DESTROY_SERVICE),
        ),
        _group(
            "auth",
            Program("status", Deed.QUERY, when={"-t --show-token": Deed.REVEAL_SECRET}),
            ("token git-credential", (Deed.REVEAL_SECRET, Prints(marks.SECRET))),
            ("login logout refresh switch setup-git", Deed.CHANGE_MACHINE),
        ),
        _group(
            "secret variable cache",
            Program("get", Deed.QUERY, refine=setting),
            ("set", Deed.CHANGE_SERVICE),
            ("delete remove", Deed.DESTROY_SERVICE),
        ),
        _group("ssh-key gpg-key", ("add delete", Deed.CHANGE_ACCESS)),
        _group(
            "project",
            ("item-add item-edit item-create", Deed.COLLABORATE),
            ("delete item-delete", Deed.DESTROY_SERVICE),
        ),
        _group("extension ext", ("install upgrade remove", Deed.INSTALL_GLOBALLY)),
        _group("codespace cs", ("logs", Deed.QUERY), ("delete", Deed.DESTROY_SERVICE)),
        _group("config", Program("get", values="-h --host", refine=setting), ("set", Deed.CHANGE_MACHINE)),
        _group("discussion", _posts("create comment edit")),
        _group("alias org ruleset attestation agent-task"),
        Program("search status browse version completion licenses", Deed.QUERY, any_flag=True),
        Program(
            "api",
            switches="--paginate --slurp -i --include --silent --verbose",
            values=f"{_FIELDS} -X --method -H --header --hostname --cache -p --preview",
            options={"--input": Read},
            refine=_api,
            targets=_repository_of_api,
        ),
    ),
)

PROGRAMS = (GH,)
