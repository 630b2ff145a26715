"""What git's subcommands make of their arguments, where flags alone do not say."""

import posixpath
import re
from collections.abc import Callable, Iterator

from shall.effects import (
    REPOSITORY,
    Connect,
    Delete,
    Effect,
    Git,
    Prints,
    Push,
    Read,
    Stage,
    SwitchBranch,
    Unknown,
    marks,
)
from shall.programs import variables
from shall.programs.spec import Invocation, add_to

RECORD, REWORK, REWRITE = Git("record"), Git("rework"), Git("rewrite")
DISCARD, DROP, REFS, REMOTE = Git("discard"), Git("drop"), Git("refs"), Git("remote")
FETCH = Connect("the remote")

# Settings that name no program and no place.
_PLAIN_SETTING = re.compile(
    r"(user|color|advice|log|status|init|pull|push|fetch|rebase|rerere|commit|tag|branch|grep|format|i18n|gc|safe)\..*"
    r"|core\.(quotepath|autocrlf|eol|filemode|ignorecase|abbrev|whitespace|longpaths|commentchar|sparsecheckout)"
    r"|(diff|merge)\.(renames|renamelimit|algorithm|noprefix|context|ff|conflictstyle)",
    re.IGNORECASE,
)
_COMMAND_SETTINGS = {"core.editor": "EDITOR", "sequence.editor": "EDITOR", "core.pager": "PAGER"}
_FILE_NAME = re.compile(r"\.[A-Za-z]{1,6}$|[*]|^\.|^/|/$|[a-z]file$|^src$")
_BRANCH_NAME = re.compile(
    r"(origin|upstream|feature|feat|fix|bugfix|hotfix|release|chore|dependabot|renovate)/"
)


def setting(name: str, value: str) -> list[Effect]:
    name = name.lower()
    if name in _COMMAND_SETTINGS:
        return variables.effects_of_setting(_COMMAND_SETTINGS[name], value)
    if name.startswith(("remote.", "url.")):
        return [REMOTE]
    if name == "core.hookspath":
        return [Git("hooks")]
    return [] if _PLAIN_SETTING.fullmatch(name) else [Unknown(f"the git setting {name}")]


def config(call: Invocation) -> Iterator[Effect]:
    words = list(call.operands)
    verb = words.pop(0) if words[:1] in (["get"], ["list"], ["set"], ["unset"]) else ""
    unsets = verb == "unset" or call.has("--unset --unset-all --remove-section --rename-section -e --edit")
    if (
        verb in ("get", "list")
        or call.has("--get --get-all --get-regexp -l --list")
        or len(words) < 2 - unsets
    ):
        return
    yield from setting(words[0], "".join(words[1:2]))
    place = (
        "~/.gitconfig"
        if call.has("--global")
        else "/etc/gitconfig"
        if call.has("--system")
        else call.value("-f --file")
    )
    yield add_to(place) if place else RECORD


def shows(call: Invocation) -> Iterator[Effect]:
    verb = call.path[-1]
    if call.has("--name-only") or verb == "ls-files" or (verb == "grep" and call.has("-l")):
        specs = call.operands[call.dashes_at :] if call.dashes_at is not None or verb == "ls-files" else []
        patterns = [f"/{spec}" for spec in specs] if specs and all("*" in spec for spec in specs) else [""]
        yield Prints("".join(f"./{marks.BELOW}{pattern}\n" for pattern in patterns))
    elif verb in ("show", "diff", "blame", "cat-file") and not call.has("--stat --name-status --quiet"):
        yield from (Read(word.rpartition(":")[2]) for word in call.operands if "." in word or "/" in word)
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


def checkout(call: Invocation) -> Iterator[Effect]:
    words, switch = list(call.operands), call.path[-1] == "switch"
    created = call.value("-b -B -c -C --create --orphan")
    if call.has("-f --force --discard-changes") and call.dashes_at is None:
        yield DISCARD
    if call.dashes_at is not None:
        paths = words[call.dashes_at :]
    elif created or switch:
        paths = []
    else:
        paths = (
            words if words and _FILE_NAME.search(words[0]) and not _BRANCH_NAME.match(words[0]) else words[1:]
        )
    if paths and call.has("--ours --theirs"):
        yield REWORK
    elif paths:
        yield Git("restore", pathspecs(paths))
    else:
        if call.has("-B -C") and words:
            yield REFS
        else:
            yield RECORD if created or switch or not words else Git("branch-or-path", (words[0],))
        yield from (
            SwitchBranch(branch) for branch in [created or "".join(words[:1])] if branch not in ("", "-")
        )


def apply(call: Invocation) -> Iterator[Effect]:
    """Reversing a patch that is in no file, as in `git diff | git apply -R`, loses the edits."""
    is_saved = any(not path.startswith(("/dev/", "-")) for path in call.operands)
    yield DISCARD if call.has("-R --reverse") and not is_saved and not call.has("--cached") else REWORK


def add(call: Invocation) -> Iterator[Effect]:
    yield from map(Stage, call.operands)
    if call.has("-f --force") and ("." in call.operands or not call.operands):
        yield Stage(".env")  # Among all that is ignored.


def restore(call: Invocation) -> Iterator[Effect]:
    if call.has("-S --staged") and not call.has("-W --worktree"):
        yield RECORD
    else:
        yield REWORK if call.has("--ours --theirs") else Git("restore", pathspecs(list(call.operands)))


def branch(call: Invocation) -> Iterator[Effect]:
    if call.has("-D") or (call.has("-d --delete") and call.has("-f --force")):
        yield RECORD if call.has("-r") else DROP
    elif call.has("-f --force -M -C") and call.operands[call.has("-M -C") :]:
        yield REFS
    elif call.has("--show-current"):
        yield Prints("HEAD\n")
    elif call.has("-d --delete -m -M -u --unset-upstream") or (
        call.operands and not call.has("-l --list -a -r")
    ):
        yield RECORD


def tag(call: Invocation) -> Iterator[Effect]:
    if call.operands and not call.has("-l --list -n -v"):
        yield RECORD


def push(call: Invocation) -> Iterator[Effect]:
    remote, *specs = call.operands or [""]
    if call.has("--mirror --prune"):
        yield Push(remote, "*", "force")
    for spec in specs or (["*"] if call.has("--all") else ["tags"] if call.has("--tags") else [""]):
        source, colon, branch = spec.lstrip("+").rpartition(":")
        branch = "" if branch in ("HEAD", "@") else branch.removeprefix("refs/").removeprefix("heads/")
        if call.has("-d --delete") or (colon and not source):
            yield Push(remote, branch, "delete")
        elif call.has("-f --force") or spec.startswith("+"):
            yield Push(remote, branch, "force")
        else:
            yield Push(remote, branch, "lease" if call.has("--force-with-lease") else "plain")
    if marks.is_opaque(remote[:1]):
        yield Unknown("a word that may be a flag")


def remove(call: Invocation) -> Iterator[Effect]:
    """Unless it is forced, git refuses to remove what it could not bring back."""
    if call.has("--cached"):
        yield RECORD
    elif call.has("-f --force") or "." in call.operands or "*" in call.operands:
        yield from (Delete(path, call.has("-r")) for path in pathspecs(list(call.operands)))
    else:
        yield from (Delete(path, moved_to=".") for path in call.operands)


def clone(call: Invocation) -> Iterator[Effect]:
    for source in call.operands[:1]:
        name = posixpath.basename(source.rstrip("/").rpartition(":")[2]).removesuffix(".git")
        yield from (Connect(source), add_to("".join(call.operands[1:2]) or name))


def fetch(call: Invocation) -> Iterator[Effect]:
    yield Connect("".join(call.operands[:1]) or FETCH.target)
    if any(re.match(r"\+.*:(?!refs/remotes)", spec) for spec in call.operands[1:]):
        yield REFS


def collect(call: Invocation) -> Iterator[Effect]:
    yield DROP if call.value("--prune") in ("now", "all") else RECORD


def with_operands(count: int, effect: Effect) -> Callable[[Invocation], list[Effect]]:
    """With fewer operands the command only reports."""
    return lambda call: [effect] if len(call.operands) >= count else []
