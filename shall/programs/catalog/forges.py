"""Version control and forges other than git and GitHub, and the tools that are built on git."""

import re
from collections.abc import Iterable, Iterator

from shall.effects import Connect, Deed, Effect, Enter, Git, Push, Read, Target, marks
from shall.programs.shapes import NOTHING, Table, command, group, plain, screened, tool
from shall.programs.spec import Invocation, add_to, run_shell
from shall.programs.targets import repository
from shall.programs.verbs import by_verb, service, setting


def _restore(call: Invocation) -> Iterator[Effect]:
    whole = not call.operands or call.has("-a --all -R --recursive") or "." in call.operands
    yield Git("discard") if whole else Git("restore", tuple(call.operands))


def _push(call: Invocation) -> Iterator[Effect]:
    yield Push("origin", call.value("-b -B --bookmark"), "force" if call.has("-f --force") else "plain")


def _api(call: Invocation) -> Iterator[Effect]:
    sends = call.has("-f -F --field --raw-field --input")
    method = call.value("-X --method", "POST" if sends else "GET").upper()
    endpoint = "".join(call.operands[:1])
    yield Connect(f"gitlab.com/api/v4/{endpoint}", method)
    yield from (Read(field.partition("=@")[2]) for field in call.values("-F --field") if "=@" in field)
    if re.search(r"/(variables|triggers|secure_files)\b", endpoint):
        yield Deed.REVEAL_SECRET


def _repository(call: Invocation) -> Iterable[Target]:
    """tea's flag is `-r`, which in glab names a reviewer."""
    short = call.path[0] == "tea" and call.has("-r")
    return [Target("repository", call.value("-r", marks.UNKNOWN))] if short else repository(call)


def _project_of_api(call: Invocation) -> Iterator[Target]:
    for name in re.findall(r"(?:^|/)projects/([^/?]+)", "".join(call.operands[:1]))[:1]:
        path = "" if name.startswith(":") else re.sub("(?i)%2f", "/", name)
        yield Target("repository", marks.UNKNOWN if path.isdecimal() else path)


# fmt: off
_RECORD = Git("record")
_DISCUSSION: Table = {
    "create new note comment update edit close reopen subscribe": Deed.COLLABORATE,
    "checkout": _RECORD,
    "approvers issues": Deed.QUERY,
    "merge accept approve": Deed.MERGE,
}

PROGRAMS = (
    service("glab tea", {
        "mr issue pr pulls issues": group(_DISCUSSION, values="-r -m -t -d", refine=by_verb()),
        "ci pipeline": {"trace": Deed.QUERY},
        "config": {"get": command(values="-h --host", refine=setting)},
        "release": {"create upload": Deed.PUBLISH},
        "repo": {"clone": command(Deed.WORK, operands=(None, add_to))},
        "variable": {"get export list": Deed.REVEAL_SECRET},
        "auth": {"status": command(Deed.QUERY, when={"-t --show-token": Deed.REVEAL_SECRET})},
        "comment": Deed.COLLABORATE,
        "api": command(
            values="-X --method -f -F --field --raw-field --input -H", refine=_api, targets=_project_of_api,
        ),
    }, values="-R --repo", targets=_repository),
    tool("hg sl svn", {
        """status st log diff di annotate blame cat id identify summary sum heads branches tags root files
        paths incoming outgoing info list ls show smartlog""": NOTHING,
        "add addremove forget branch bookmark merge shelve unshelve init resolve": _RECORD,
        "pull": Deed.WORK,
        "clone checkout co": command(Deed.WORK, operands=(None, add_to)),
        "update up goto": command(_RECORD, when={"-C --clean": Git("discard")}),
        # Subversion's commit goes straight to the server.
        "commit ci": lambda call: [Deed.CHANGE_SERVICE if call.path[0] == "svn" else _RECORD],
        "amend rebase graft histedit": Git("rewrite"),
        "revert": _restore,
        "purge clean": Git("clean"),
        "strip rollback": Git("drop"),
        "push": _push,
    }, values="-r --rev -m --message -b -B", options={"--cwd": Enter}),
    # Jujutsu records every state of the working copy, so its own rewriting can always be undone.
    tool("jj", {
        "status st log diff show evolog interdiff root": NOTHING,
        """new describe desc commit ci edit next prev split squash rebase duplicate absorb resolve
        revert""": _RECORD,
        "config tag workspace": {"list l get path root": NOTHING},
        "abandon restore undo": Git("refs"),
        "file": {"list show annotate": NOTHING, "track untrack": _RECORD},
        "op operation": {
            "log show diff": NOTHING,
            "restore undo revert": Git("refs"),
            "abandon": Git("drop"),
        },
        "bookmark b": {
            "list l": NOTHING,
            "create c set s move m track": _RECORD,
            "delete d forget": Git("refs"),
        },
        "git": {
            "fetch import export init": _RECORD,
            "clone": command(_RECORD, operands=(None, add_to)),
            "remote": {"list": NOTHING},
            "push": command(refine=_push, dry_run="--dry-run"),
        },
    }, values="-r -m -b --bookmark", options={"-R --repository": Enter}),
    tool("gt", {
        "log ls ll info parent children trunk": NOTHING,
        "create c checkout co up down top bottom track": _RECORD,
        "modify m restack": Git("rewrite"),
        "submit s ss": Push("origin", "", "lease"),
        "merge": Deed.MERGE,
    }),
    tool("wt", {"list": NOTHING, "switch": command(_RECORD, options={"-x --execute": run_shell})}),
    tool("git-lfs", {"ls-files status env": NOTHING, "pull fetch track checkout": _RECORD}),
    plain("tig lazygit gitui gitk lazydocker", Deed.INTERACTIVE),
    screened("git-sizer", NOTHING),
)
