"""Which programs cannot fail as they are called, and what the others leave behind either way."""

import posixpath
import re

from shall.analysis.launcher import Launcher
from shall.analysis.state import Ending, ShellState
from shall.effects import NEW_FOLDER, marks
from shall.effects.paths import UNCERTAIN, folders_above, is_within
from shall.programs.spec import Invocation

_NEVER_FAIL = frozenset("echo print printf pwd dirname basename whoami nproc uuidgen true :".split())
# Given no file, these print something whatever they are fed.
_READ_ONLY_INPUT = re.compile(r"cat|wc|cksum|md5(sum)?|sha\d*sum")
_MKTEMP_FLAGS = frozenset("-d -q -t -p --directory --quiet --tmpdir --suffix".split())


def ending_of(run: Launcher, state: ShellState, output: str) -> Ending:
    """For a program that the shell, in `state`, has started."""
    call = run.call
    if call is None or call.rehearsal:
        return Ending(state, state, output)
    if call.path == ("mkdir",):
        return _mkdir(run, call, output)
    if call.path in (("realpath",), ("readlink",)) and marks.is_known(output):
        return _real_path(run, call)
    sure = _mktemp_succeeds(run, call) if call.path == ("mktemp",) else _succeeds(run, call)
    return Ending(state, None if sure else state, output)


def _succeeds(run: Launcher, call: Invocation) -> bool:
    name, scene = call.path[0], run.trace.scene
    if call.path == ("git", "rev-parse"):
        # Where the project's folder is absent, so are all facts about it.
        return (
            not run.context.remote
            and all(
                marks.is_known(folder)
                and (scene.facts.repository_of(folder) or not scene.facts.kind_of(folder))
                for folder in run.state.folders
            )
            and run.command.words[1:2] == ("rev-parse",)
            and not call.operands
        )
    if name == "date":
        return all(flag in ("-u", "--utc") for flag, _ in call.flags)
    return name in _NEVER_FAIL or bool(_READ_ONLY_INPUT.fullmatch(name) and not call.operands)


def _real_path(run: Launcher, call: Invocation) -> Ending:
    state, trace, path = run.state, run.trace, "".join(call.operands[:1])
    folder = state.folders[0]
    if call.path == ("readlink",) and not call.has("-f -e -m --canonicalize"):
        link = trace.resolve(path, folder, run.context, follow=False)
        target = None if run.context.remote else trace.scene.facts.link_at(link)
        if not target and trace.contents.exists(link):
            return Ending(state, state)
        return Ending(state, state, f"{target}\n" if target else marks.UNKNOWN)
    real = trace.places.of(path, folder, run.context)
    if len(real) > 1 or (UNCERTAIN.search(path) and trace.places.beyond_links(real[0], path, follow=True)):
        return Ending(state, state, marks.UNKNOWN)
    sure = trace.contents.exists(real[0]) or trace.contents.is_folder(real[0], state.made)
    return Ending(state, None if sure else state, real[0] + "\n")


def _mktemp_succeeds(run: Launcher, call: Invocation) -> bool:
    """GNU's wants `XXX` in the last part of a template, though that of macOS takes `-t name`."""
    templates = [*call.operands, *call.values("-t")]
    sure = (
        len(templates) <= 1
        and all("XXX" in posixpath.basename(template) for template in templates)
        and "/" not in call.value("--suffix")
        # As in `-p $UNSET`, which leaves the flag without its value.
        and run.command.words[-1] not in ("-p", "--suffix")
        and all(flag in _MKTEMP_FLAGS for flag, _ in call.flags)
        and run.state.value("TMPDIR") == run.trace.scene.variables.get("TMPDIR")
        and all(_can_make(run, path, run.state, parents=False) for path, _ in run.written)
    )
    for path, write in () if sure else run.written:
        if write.content == NEW_FOLDER:
            run.trace.contents.note_removal(path)
    return sure


def _mkdir(run: Launcher, call: Invocation, output: str) -> Ending:
    """A folder that is there already fails `mkdir`, but serves as well as a new one."""
    parents = call.has("-p --parents")
    passed = failed = run.state
    sure = parents and bool(run.written)
    # From several folders, each path is made only if that one is current, which is when it matters.
    for path, _ in run.written:
        made = [path, *folders_above(path)] if parents else [path]
        if not call.has("-m --mode") and not UNCERTAIN.search(path.replace(marks.TOKEN, "")):
            for folder in made:
                run.trace.contents.note(folder, NEW_FOLDER)
            passed = passed.having(made)
            if _can_make(run, path, failed, parents=parents):
                failed = failed.having(made)
                continue
        sure = False
        if marks.TOKEN in path:
            run.trace.contents.note_removal(path)
    return Ending(passed, None if sure else failed, output)


def _can_make(run: Launcher, path: str, state: ShellState, *, parents: bool) -> bool:
    contents, scene = run.trace.contents, run.trace.scene
    writable = (scene.project, scene.variables["HOME"], "/var/tmp", *contents.temp_folders())
    if run.context.remote or not any(folder and is_within(path, folder) for folder in writable):
        return False
    if parents:
        return not any(map(contents.is_file, (path, *folders_above(path))))
    return not contents.is_file(path) and contents.is_folder(posixpath.dirname(path), state.made)
