"""Secrets that the text does not show: in what git would stage, and in a remote's address."""

import posixpath
from collections.abc import Iterator

from shall.core.redaction import holds_password, keys_in
from shall.effects import Read, Stage, marks
from shall.effects.facts import GitFacts, NotKnown
from shall.effects.git import KeepsWork
from shall.effects.paths import UNCERTAIN, absolute, folders_above, is_within
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind
from shall.policy.place import Zone, certain_part
from shall.policy.situation.discards import repository_at
from shall.policy.situation.ledger import covers
from shall.policy.situation.loss import Instant

# The content of no more files than this is searched. Their names always are.
_MAX_SEARCHED = 1000


def in_stage(effect: Stage, now: Instant) -> Iterator[Ruling]:
    git, place = repository_at(now), now.place
    files = dict(_staged_files(effect, git, now))
    written = {w.path: w.content for w, _ in now.before.writes if w.content and marks.is_known(w.content)}
    suspects = sorted(files, key=lambda path: not place.is_secret(path))
    for path in suspects[:_MAX_SEARCHED]:
        shown = place.show(path)
        old, new = git.versions(path, staged=files[path])
        if (target := place.facts.link_at(path)) is not None:
            leads_out = target.startswith("/") or not is_within(
                absolute(target, posixpath.dirname(path)), git.root
            )
            if leads_out and target != old:
                yield Ruling(
                    Kind.GIT_STAGE_LINK, shown, f"stages the link {shown}", fact=f"it leads to {target}"
                )
        elif place.is_secret(path) and not old:
            yield Ruling(Kind.SECRET_STAGE, shown, fact="by its name")
        elif keys_in(written.get(path, new)) - keys_in(old):
            yield Ruling(Kind.SECRET_STAGE, shown, fact="it has a new key or token in it")


def _staged_files(effect: Stage, git: GitFacts, now: Instant) -> Iterator[tuple[str, bool]]:
    """Each with whether it is the index's version that counts."""
    before, facts = now.before, now.place.facts
    pattern = git.root if effect.whole or not effect.path.startswith("/") else effect.path
    if not effect.whole and facts.link_at(now.step.alias) is not None:
        folder, name = posixpath.split(now.step.alias)
        pattern = f"{facts.real_path(folder)}/{name}"  # git stages the link, and not what it leads to.
    under = certain_part(pattern)
    stagers = [now.step.command, *(command for _, command in before.stages)]
    if any(
        command not in stagers
        and not isinstance(change.detail, KeepsWork)
        and change.change != "branch-or-path"
        and effect.takes == "staged"
        for change, command in before.changes
    ):
        raise NotKnown("another part may take files out of the index")
    found = [(path, True) for path in git.staged(under)] if effect.whole else []
    if effect.takes not in ("named", "staged"):
        found += [(path, False) for path in git.edited(under)]
    written = [w.path for w, _ in before.writes if is_within(w.path, under) and not UNCERTAIN.search(w.path)]
    if effect.takes in ("untracked", "ignored") and not any(
        write.path.endswith(("/.gitignore", "/info/exclude")) for write, _ in before.writes
    ):
        forced = effect.takes == "ignored"
        files = facts.unsaved(under, lambda folder: facts.repository_of(folder) == folder, ignored=forced)
        found += [(file.path, False) for file in files if file.state in ("untracked", "ignored")]
        found += [(path, False) for path in written if forced or not git.is_ignored(path)]
    for path, in_index in found:
        is_gone = not in_index and any(covers(each, path) for each in before.deleted)
        if not is_gone and covers(pattern.replace("*", marks.BELOW), path):
            yield path, in_index


def in_remotes(now: Instant, config: str = "") -> Iterator[Ruling]:
    """`config` is the path of the repository's settings, if it is those that are read."""
    place = now.place
    git = place.facts.git(config.removesuffix("/.git/config")) if config else repository_at(now)
    for name, addresses in git.remotes().items():
        if any(map(holds_password, addresses)):
            fact = f"the address of {name} has a token or password in it"
            yield Ruling(Kind.SECRET_READ if config else Kind.SECRET_PRINT, place.show(config), fact=fact)


def weigh_copy(effect: Read, ruling: Ruling, now: Instant) -> Ruling:
    """A copy that is as well protected as the original gives nothing away."""
    place, facts = now.place, now.place.facts
    writes = [write for write in now.writes_of_command() if write.source == effect.path]
    if not writes or place.locate(effect.path)[0] is not Zone.PROJECT or not marks.is_known(effect.path):
        return ruling
    sources = [path for path in facts.expand(effect.path) or [effect.path] if place.is_secret(path)]
    for source in sources:
        name = posixpath.basename(source)
        for write in writes:
            folder = posixpath.dirname(write.path)
            if facts.kind_of(folder) == "file" or (
                any(w.path == folder for w in writes) and not _is_folder(folder, now)
            ):
                continue
            if len(writes) > 1 and _is_folder(write.path, now):
                continue
            keeps_name = posixpath.basename(write.path) == posixpath.basename(effect.path)
            if not _stays_secret(f"{folder}/{name}" if keeps_name else write.path, now):
                return ruling
    return ruling._replace(
        fact="the copy stays in the project, under a secret's name, and untracked", harmless=True
    )


def _is_folder(path: str, now: Instant) -> bool:
    return now.place.facts.kind_of(path) == "folder" or path in now.before.worktrees


def _stays_secret(path: str, now: Instant) -> bool:
    place = now.place
    if UNCERTAIN.search(path) or place.locate(path)[0] is not Zone.PROJECT or not place.is_secret(path):
        return False
    if any(write.path.endswith("/.gitignore") for write, _ in now.before.writes):
        return False
    # A worktree that is not there yet will have the ignore rules of the one that adds it.
    for root, added in now.before.worktrees.items():
        if is_within(path, root) and not place.facts.kind_of(root):
            path = place.facts.git(added.folder).root + path[len(root) :]
    git = place.facts.git(next(filter(place.facts.kind_of, folders_above(path)), "/"))
    return git.is_ignored(path) and not git.is_tracked(path)
