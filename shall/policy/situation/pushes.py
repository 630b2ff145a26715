"""Where a push really goes, and what it replaces there."""

import fnmatch
import re
from collections.abc import Iterator
from dataclasses import replace

from shall.effects import Push, marks
from shall.effects.facts import GitFacts, NotKnown
from shall.effects.git import BRANCHES
from shall.policy import repository
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind
from shall.policy.situation.discards import repository_at
from shall.policy.situation.loss import Instant, counted, listed

_VERSION = re.compile(r"(.*[-/@_])?v?\d+\.\d+[\w.+-]*|v\d+")
_TAGS = "refs/tags/"


def further(effect: Push, now: Instant) -> Iterator[Ruling]:
    """The rulings that the command's words do not show."""
    if effect.how != "delete" and (tags := list(filter(_VERSION.fullmatch, _tags(effect, now)))):
        yield Ruling(
            Kind.RELEASE_PUBLISH, fact=f"it pushes {listed(tags[::-1], 'version tag', 'version tags')}"
        )
    if effect.source or effect.how == "delete" or not marks.is_known(effect.branch):
        return
    for push, setting in _redirected(effect, repository_at(now), now):
        if (push.branch, push.how) != (effect.branch, effect.how):
            for ruling in repository.push(push, now.step.folder, now.place):
                yield ruling._replace(fact=f"{setting} sends it there")


def weigh_lease(effect: Push, ruling: Ruling, now: Instant) -> Ruling:
    git, before = repository_at(now), now.before
    # The lease is on the remote-tracking branch, which a fetch moves.
    if before.fetched or before.unseen or not marks.is_known(effect.source + effect.branch + effect.remote):
        raise NotKnown("what it replaces is not known")
    remote = _remote_of(effect, git)
    rewritten = any(True for _ in before.git_changes(now.step.command))
    bases = (f"refs/remotes/{remote}/{name}" for name in ("HEAD", "main", "master"))
    kept = next(filter(git.has_ref, bases), "") if rewritten else effect.source or effect.branch
    count = git.commits_of_others(f"refs/remotes/{remote}/{effect.branch}", kept)
    if not count:
        return ruling._replace(fact="it replaces no commit but this session's own", harmless=True)
    lost = f"{counted(count, 'commit', 'commits')} there that this session did not make"
    return ruling if rewritten else ruling._replace(fact=lost)


def _tags(effect: Push, now: Instant) -> Iterator[str]:
    made = now.before.tags()
    name = effect.branch.removeprefix("tags/")
    if name != effect.branch or name in made:
        yield name
        return
    if made and effect.tags:
        yield from made
        return
    git = repository_at(now)
    if not effect.bare and not git.has_ref(BRANCHES + name) and name not in now.before.switched_to:
        yield name
    if effect.tags == "all":
        yield from git.tags()
    elif effect.tags or git.settings("push.followtags")[-1:] == ["true"]:
        yield from made + git.tags(annotated_on_head=True)


def _remote_of(effect: Push, git: GitFacts) -> str:
    names = f"branch.{effect.branch}.remote", "remote.pushdefault", f"branch.{effect.branch}.pushremote"
    return effect.remote or ["origin", *(value for name in names for value in git.settings(name))][-1]


def _redirected(effect: Push, git: GitFacts, now: Instant) -> Iterator[tuple[Push, str]]:
    """Each with the setting that causes it."""
    remote, ref = _remote_of(effect, git), BRANCHES + effect.branch
    protected = [name for name in now.place.protected_branches if git.has_ref(BRANCHES + name)]
    if effect.bare and git.settings(f"remote.{remote}.mirror")[-1:] == ["true"]:
        yield replace(effect, branch="*", how="force"), f"remote.{remote}.mirror"
    specs = git.settings(f"remote.{remote}.push")
    for spec in specs:
        source, _, target = spec.lstrip("+").partition(":")
        if effect.bare or source in (effect.branch, ref) or fnmatch.fnmatchcase(ref, source):
            target = (target or source).removeprefix(BRANCHES)
            branch = (
                effect.branch if target == "HEAD" or ("*" in target and not effect.bare) else target or "*"
            )
            how = "force" if spec.startswith("+") else effect.how
            yield replace(effect, branch=branch, how=how), f"remote.{remote}.push"
    mode = "" if specs and effect.bare else "".join(git.settings("push.default")[-1:])
    if mode in ("upstream", "tracking"):
        for merge in git.settings(f"branch.{effect.branch}.merge")[-1:]:
            yield replace(effect, branch=merge.removeprefix(BRANCHES)), "push.default"
    elif mode == "matching" and effect.bare:
        yield from ((replace(effect, branch=name), "push.default") for name in protected)
