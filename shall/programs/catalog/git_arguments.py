"""What git's subcommands make of their arguments, where flags alone do not say."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from shall.effects import (
    REPOSITORY,
    AddWorktree,
    ChangeMode,
    Connect,
    Delete,
    Effect,
    Git,
    Prints,
    Read,
    Stage,
    SwitchBranch,
    Takes,
    Write,
    marks,
)
from shall.effects.git import BRANCHES, Clean, KeepsWork, MoveRefs, Overwrite, RemoveWorktree, UseStash
from shall.programs.spec import Invocation, add_to, edit

RECORD, REWORK, REWRITE = Git("record"), Git("rework"), Git("rewrite")
DISCARD, DROP, REFS, REMOTE = Git("discard"), Git("drop"), Git("refs"), Git("remote")
KEEP = Git("record", detail=KeepsWork())
FETCH = Connect("the remote")
# How the output of `git diff -R` begins.
REVERSED_DIFF = "diff --git b/"

_FILE_NAME = re.compile(r"\.[A-Za-z]{1,6}$|[*]|^\.|^/|/$|[a-z]file$|^src$")
_BRANCH_NAME = re.compile(
    r"(origin|upstream|feature|feat|fix|bugfix|hotfix|release|chore|dependabot|renovate)/"
)


def shows(call: Invocation) -> Iterator[Effect]:
    verb = call.path[-1]
    if call.has("--name-only") or verb == "ls-files" or (verb == "grep" and call.has("-l")):
        specs = call.operands[call.dashes_at :] if call.dashes_at is not None or verb == "ls-files" else []
        patterns = [f"/{spec}" for spec in specs] if specs and all("*" in spec for spec in specs) else [""]
        yield Prints("".join(f"./{marks.BELOW}{pattern}\n" for pattern in patterns))
    elif verb in ("show", "diff", "blame", "cat-file") and not call.has("--stat --name-status --quiet"):
        if verb == "diff" and call.has("-R"):
            yield Prints(REVERSED_DIFF + marks.UNKNOWN)
        yield from (
            Read(word.rpartition(":")[2], committed=True)
            for word in call.operands
            if "." in word or "/" in word
        )
    elif verb in ("log", "rev-list"):
        shape = call.value("--format --pretty", "%H" if verb == "rev-list" else "")
        if re.fullmatch("(t?format:)?%[hH]", shape):
            yield Prints(marks.TOKEN + "\n")


def rev_parse(call: Invocation) -> Iterator[Effect]:
    if call.has("--show-toplevel"):
        yield Prints(REPOSITORY + "\n")
    elif call.has("--git-dir --absolute-git-dir --git-common-dir"):
        yield Prints(REPOSITORY + "/.git\n")
    elif call.has("--abbrev-ref") and list(call.operands) == ["HEAD"]:
        yield Prints("HEAD\n")
    elif not call.has("--git-path --show-prefix --show-cdup --abbrev-ref --symbolic-full-name"):
        yield Prints(marks.TOKEN + "\n")


def pathspecs(words: list[str]) -> tuple[str, ...]:
    """A pathspec such as `:/` or `:!x` can mean the whole tree."""
    return tuple("." if word.startswith(":") else word for word in words)


def _revision(words: Sequence[str], default: str = "HEAD") -> str:
    return words[0] if words else default


def plainly(refine: Callable[[Invocation], Iterator[Effect]]) -> Callable[[Invocation], Iterator[Effect]]:
    """Leaves out the details, and so all facts, where the change may reach more than the words show."""

    def without_details(call: Invocation) -> Iterator[Effect]:
        wider = call.has("--work-tree --recurse-submodules --pathspec-from-file") or any(
            word.startswith(":") for word in call.operands
        )
        for effect in refine(call):
            yield replace(effect, detail=None) if wider and isinstance(effect, Git) else effect
        if call.has("--pathspec-from-file") and call.path[-1] == "checkout":
            yield DISCARD

    return without_details


@plainly
def reset(call: Invocation) -> Iterator[Effect]:
    if call.has("--hard --merge"):
        yield Git("discard", detail=Overwrite(_revision(call.operands), moves_branch=True))
    else:
        yield REWORK


@plainly
def checkout(call: Invocation) -> Iterator[Effect]:
    words, switch = list(call.operands), call.path[-1] == "switch"
    created = call.value("-b -B -c -C --create --force-create --orphan")
    if call.dashes_at is not None:
        paths = words[call.dashes_at :]
    elif created or switch:
        paths = []
    else:
        paths = (
            words if words and _FILE_NAME.search(words[0]) and not _BRANCH_NAME.match(words[0]) else words[1:]
        )
    if call.has("-f --force --discard-changes") and call.dashes_at is None:
        yield Git("discard", detail=Overwrite("HEAD" if paths else _revision(words)))
    if paths and call.has("--ours --theirs"):
        yield REWORK
    elif paths:
        source = _revision(words[: len(words) - len(paths)], "")
        yield Git("restore", pathspecs(paths), Overwrite(source, staged=bool(source)))
    else:
        if call.has("-B -C --force-create"):
            # Without a start, the branch is usually new.
            yield Git("refs" if words else "record", detail=MoveRefs((BRANCHES + created,), _revision(words)))
        else:
            yield KEEP if created or switch or not words else Git("branch-or-path", (words[0],))
        yield from (
            SwitchBranch(branch) for branch in [created or "".join(words[:1])] if branch not in ("", "-")
        )


def takes_back(call: Invocation) -> bool:
    return call.has("-R --reverse") != (call.stdin or "").startswith(REVERSED_DIFF)


def read_tree(call: Invocation) -> Iterator[Effect]:
    whole = len(call.operands) == 1 and not call.has("--prefix")
    yield Git("discard", detail=Overwrite(call.operands[0]) if whole else None) if call.has("-u") else REWORK


def checkout_index(call: Invocation) -> Iterator[Effect]:
    in_place = not call.has("--prefix --stdin")
    discard = Git("discard", detail=Overwrite(staged=False) if in_place else None)
    yield discard if call.has("-f --force") else RECORD


def apply(call: Invocation) -> Iterator[Effect]:
    """Reversing a patch that is in no file, as in `git diff | git apply -R`, loses the edits."""
    is_saved = any(not path.startswith(("/dev/", "-")) for path in call.operands) or call.fed_by_file
    loses = takes_back(call) and not is_saved and not call.has("--cached")
    yield Git("discard", detail=Overwrite()) if loses else REWORK


def add(call: Invocation) -> Iterator[Effect]:
    forced = call.has("-f --force")
    takes: Takes = (
        "ignored" if forced else "tracked" if call.has("-u --update --renormalize") else "untracked"
    )
    if call.has("-p --patch -i --interactive") or any(re.match(r":(?!/$)", word) for word in call.operands):
        takes = "named"
    yield from (
        Stage(".", takes, whole=True) if word == ":/" else Stage(word, takes) for word in call.operands
    )
    if not call.operands and call.has("-A --all -u --update"):
        yield Stage(".", takes, whole=True)
    if forced and ("." in call.operands or not call.operands):
        yield Stage(".env", "named")  # Among all that is ignored.


def commit(call: Invocation) -> Iterator[Effect]:
    # With paths it commits those alone, unless told to include what is staged.
    if not call.operands or call.has("-i --include"):
        yield Stage(".", "tracked" if call.has("-a --all") else "staged", whole=True)
    yield from (Stage(path, "tracked") for path in pathspecs(list(call.operands)))


@plainly
def restore(call: Invocation) -> Iterator[Effect]:
    if call.has("-S --staged") and not call.has("-W --worktree"):
        yield RECORD
    elif call.has("--ours --theirs"):
        yield REWORK
    else:
        detail = Overwrite(call.value("-s --source"), staged=call.has("-S --staged"))
        yield Git("restore", pathspecs(list(call.operands)), detail)


@plainly
def clean(call: Invocation) -> Iterator[Effect]:
    ignored: Literal["no", "too", "only"] = "only" if call.has("-X") else "too" if call.has("-x") else "no"
    forces = sum(flag in ("-f", "--force") for flag, _ in call.flags)
    detail = Clean(ignored, call.has("-d") or bool(call.operands), forces > 1)
    # A pattern of its own changes what counts as ignored, which the facts do not follow.
    yield Git(
        "clean",
        pathspecs(list(call.operands)),
        None if call.has("-e --exclude") and ignored == "only" else detail,
    )


def branch(call: Invocation) -> Iterator[Effect]:
    names = tuple(BRANCHES + name for name in call.operands)
    if call.has("-D") or (call.has("-d --delete") and call.has("-f --force")):
        yield RECORD if call.has("-r") else Git("drop", detail=MoveRefs(names))
    elif call.has("-M -C") or (call.has("-m -c --move --copy") and call.has("-f --force")):
        detail = MoveRefs(names[-1:], _revision(call.operands[:-1]))
        yield Git("refs" if names[1:] else "record", detail=detail)
    elif call.has("-f --force") and names:
        yield Git("refs", detail=MoveRefs(names[:1], _revision(call.operands[1:])))
    elif call.has("--show-current"):
        yield Prints("HEAD\n")
    elif call.has("-d --delete -m -u --unset-upstream") or (
        call.operands and not call.has("-l --list -a -r")
    ):
        yield RECORD


def tag(call: Invocation) -> Iterator[Effect]:
    if call.operands and not call.has("-l --list -n -v"):
        deleted = MoveRefs(tuple(f"refs/tags/{name}" for name in call.operands))
        yield Git("record", detail=deleted if call.has("-d --delete") else KeepsWork(call.operands[0]))


def stash(call: Invocation) -> Iterator[Effect]:
    verb, entry = (
        call.path[-1],
        re.fullmatch(r"(?:stash@\{)?(\d{1,6})\}?|stash", _revision(call.operands, "0")),
    )
    number = int(entry[1] or 0) if entry else None
    if verb in ("drop", "clear"):
        yield Git("drop", detail=UseStash("drop", None if verb == "clear" else number))
    elif verb in ("pop", "apply"):
        yield Git("rework", detail=UseStash("apply", number) if entry else None)
    else:
        yield Git("rework", detail=UseStash("push") if verb != "branch" else None)


def update_ref(call: Invocation) -> Iterator[Effect]:
    name, *rest = call.operands or [""]
    known = name.startswith("refs/") and bool(rest or call.has("-d"))
    yield Git("refs", detail=MoveRefs((name,), "" if call.has("-d") else rest[0]) if known else None)


def add_worktree(call: Invocation) -> Iterator[Effect]:
    yield (
        Git("record", detail=MoveRefs((BRANCHES + call.value("-B"),), _revision(call.operands[1:])))
        if call.has("-B")
        else KEEP
    )
    is_new = call.has("-b -B -d --detach --orphan")
    for path in call.operands[:1]:
        yield AddWorktree(path, "" if is_new else _revision(call.operands[1:], posixpath.basename(path)))


def remove_worktree(call: Invocation) -> Iterator[Effect]:
    forced = call.has("-f --force")
    yield Git("discard" if forced else "record", tuple(call.operands), RemoveWorktree(forced))


def archive(call: Invocation) -> Iterator[Effect]:
    yield Read(".", committed=True)


def move(call: Invocation) -> Iterator[Effect]:
    *sources, last = call.operands or [""]
    for source in sources:
        yield Delete(source, recursive=True, moved_to=last)
        yield Write(last, source=source) if call.has("-f --force") else add_to(last)


def remove(call: Invocation) -> Iterator[Effect]:
    """Unless it is forced, git refuses to remove what it could not bring back."""
    if call.has("--cached"):
        yield RECORD
        # An agent's local settings count once git no longer tracks them.
        hidden = (path for path in call.operands if re.search(r"(^|/)\.\w", path))
        yield from (ChangeMode(path, recursive=call.has("-r")) for path in hidden)
    elif call.has("-f --force") or "." in call.operands or "*" in call.operands:
        yield from (Delete(path, call.has("-r")) for path in pathspecs(list(call.operands)))
    else:
        yield from (Delete(path, moved_to=".") for path in call.operands)


def collect(call: Invocation) -> Iterator[Effect]:
    yield DROP if call.value("--prune") in ("now", "all") else RECORD


def with_operands(count: int, effect: Effect) -> Callable[[Invocation], list[Effect]]:
    """With fewer operands the command only reports."""
    return lambda call: [effect] if len(call.operands) >= count else []


def merge_file(call: Invocation) -> Iterator[Effect]:
    yield from map(Read, call.operands)
    if not call.has("-p --stdout --object-id"):
        yield from map(edit, call.operands[:1])
