"""Starts one program: finds its description, records its effects, and follows what it runs in turn."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from shall.analysis.files import losses, searches
from shall.analysis.files.settings import shows_a_secret
from shall.analysis.scripts import Scripts
from shall.analysis.state import Frame, ShellState, text_of
from shall.bash import Syntax
from shall.effects import (
    CURRENT_FOLDER,
    REPOSITORY,
    Act,
    ChangeMode,
    Connect,
    Deed,
    Delete,
    Effect,
    Enter,
    Git,
    Prints,
    Processes,
    Read,
    Remote,
    Run,
    RunCode,
    RunFile,
    RunTask,
    ShowSettings,
    SwitchBranch,
    Target,
    Unknown,
    Write,
    intent,
    marks,
)
from shall.effects.paths import UNCERTAIN, from_home, is_standard_input, is_within
from shall.effects.steps import REMOTE_FOLDER, REMOTE_HOME, Command, Launch, Notice, Ran
from shall.programs import catalog, variables
from shall.programs.flags import interpret
from shall.programs.spec import Invocation, Program

if TYPE_CHECKING:
    from shall.analysis.walker import Walker

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_BINARY_FOLDERS = ("", ".", "bin", ".bin", "sbin", "libexec")
_CLEANS = re.compile("clean|clear|purge|prune|reset|clobber")
_MAX_WRAPPERS = 32


class Launcher:
    def __init__(self, walker: Walker, command: Command, state: ShellState, frame: Frame) -> None:
        self.walker = walker
        self.trace = walker.trace
        self.command = command
        self.state = state
        self.frame = frame
        self.context = frame.context
        self._read = ""
        command.folders = command.folders or state.folders
        # Once it has started: its command line, if we know the program, and the files that it writes.
        self.call: Invocation | None = None
        self.written: list[tuple[str, Write]] = []
        self._keeps_links = False

    @property
    def syntax(self) -> Syntax:
        return self.frame.syntax or self.trace.guess

    def note(self, effect: Effect | Ran | Launch | Notice) -> list[str]:
        folders = self.state.folders[:1] if isinstance(effect, Ran | Notice) else self.state.folders
        return self.trace.add(effect, self.command, self.context, folders)

    def start(self, *, in_project: bool = False) -> str:
        """Runs the command's words, and returns what they print."""
        name = self.command.words[0]
        folder, base = posixpath.split(name)
        if not marks.is_known(base) or marks.is_opaque(name) or (UNCERTAIN.search(base) and name != "["):
            fetched = marks.DOWNLOADED in name or marks.DECODED in name
            self.note(Notice("code.fetched") if fetched else Notice("shell.unresolved", "a command name"))
            return marks.UNKNOWN
        self.note(Ran())
        stdin, state = self.frame.stdin or "", self.state
        self.trace.spend(len(stdin) // 1024)
        self.command.input = stdin if marks.is_known(stdin) else self.frame.stdin_source or marks.UNKNOWN
        exported = sorted(state.exported - self.trace.scene.variables.keys())
        self.command.exported = {name: text_of(state.value(name)) for name in exported}
        self.command.variables = tuple(map("=".join, self.command.exported.items()))
        # `bin/rails` and `./gradlew` are what they are called; `target/debug/forge` is the project's own.
        program = catalog.find(base) if posixpath.basename(folder) in _BINARY_FOLDERS else None
        program = self.trace.scene.taught.get(base) or program
        effects = self._of_known(program) if program else self._of_unknown(in_project=in_project)
        # What a program that we cannot vouch for is fed may be code to it.
        self.trace.ran_text |= bool(stdin) and (not program or any(isinstance(e, Unknown) for e in effects))
        first = len(self.trace.steps)
        output = self.carry_out(effects)
        if self.written:
            own = [step for step in self.trace.steps[first:] if step.command is self.command]
            losses.mark_emptied(self.trace, own, own)
        return output

    def _of_known(self, program: Program) -> list[Effect]:
        name, *arguments = self.command.words
        folder, base = posixpath.split(name)
        call, effects = interpret(
            program,
            [base, *arguments],
            self.frame.stdin,
            fed_by_file=self.frame.stdin_is_file,
            in_secrets=self._in_secret_variables,
        )
        self.call, self.command.name = call, call.path
        searches.note_search(self.trace, self.command.words, self.frame.stdin, effects, self.state)
        effects = list(searches.through_links(call, effects))
        self._note_removals(call, effects)
        if variables.prints_shell_setup(base, arguments):
            effects.append(Prints(""))
        is_own_copy = folder and not name.startswith(("/usr/", "/bin/", "/opt/"))
        # Either may run the project's code, so neither counts as only reading.
        if call.rehearsal or is_own_copy:
            self.note(Deed.WORK)
        script = RunFile(name, None, tuple(arguments))
        # `./build` may be the project's own script, which only shares a name with a known program.
        if folder == "." and not program.refine and all(effect is Deed.WORK for effect in effects):
            effects.append(script)
        elif is_own_copy:
            Scripts(self).peek(script)
        return effects

    def _in_secret_variables(self, text: str) -> bool | None:
        """The facts know the caller's variables, but none that a file, a wrapper or another host adds."""
        is_own = self.trace.listed_variables == {"own"}
        return self.trace.scene.facts.in_secret_variables(text) if is_own else None

    def _note_listing(self) -> None:
        values = map(self.state.value, self.state.exported - self.trace.scene.variables.keys())
        added = "DOTENV" in self.state.variables or not all(marks.is_known(text_of(each)) for each in values)
        is_plain = self.command.words in (("env",), ("printenv",)) and not self.command.caller
        self.trace.listed_variables.add("own" if is_plain and not added else "other")

    def _note_removals(self, call: Invocation, effects: Sequence[Effect]) -> None:
        """After these a folder that was there may be gone, though no delete says so."""
        tasks = [effect.name for effect in effects if isinstance(effect, RunTask)]
        moves_files = any(
            isinstance(effect, SwitchBranch) or (isinstance(effect, Git) and effect.change != "record")
            for effect in effects
        )
        if call.path == ("rmdir",) or (call.path == ("find",) and "-delete" in call.operands):
            paths = [effect.path + "*" for effect in effects if isinstance(effect, Write | Delete)]
        elif (
            moves_files or call.path[1:2] == ("stash",) or any(map(_CLEANS.search, (*call.path[1:], *tasks)))
        ):
            paths = [f"{self.trace.scene.project or '.'}/*", "*"]
        else:
            return
        for folder in self.state.folders:
            for path in paths:
                self.trace.contents.note_removal(self.trace.resolve(path, folder, self.context))

    def _of_unknown(self, *, in_project: bool) -> list[Effect]:
        name, *arguments = self.command.words
        if "/" in name:
            return [RunFile(name, None, tuple(arguments))]
        if in_project or self._is_project_binary(name):
            return [RunTask("other", name, tuple(arguments))]
        if intent.only_reports(arguments):
            return [Deed.WORK]
        self.note(Notice("program.unknown", name))
        self.check_target([word for word in arguments if word.startswith("--")])
        return [Read(word) for word in arguments if self._is_secret(word)]

    def _is_project_binary(self, name: str) -> bool:
        scene = self.trace.scene
        folders = () if self.context.remote else (scene.project, self.state.folders[0])
        return any(
            scene.facts.kind_of(f"{folder}/{binaries}/{name}")
            for folder in folders
            for binaries in ("node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin")
            if folder
        )

    def _is_secret(self, word: str) -> bool:
        return "/." in word and self.trace.scene.is_secret(
            self.trace.resolve(word, self.state.folders[0], self.context)
        )

    def carry_out(self, effects: Iterable[Effect], *, shown: bool = True) -> str:
        """Records `effects`, runs what they run, and returns the output."""
        printed: list[str] = []
        nested: list[str] = []
        deeds: list[Deed | Act] = []
        connected = False
        for effect in effects:
            match effect:
                case Prints(text):
                    printed.append(self._filled_in(text))
                    if marks.ENVIRONMENT in text:
                        self._note_listing()
                case ShowSettings():
                    if any(shows_a_secret(effect, self.trace, f, self.context) for f in self.state.folders):
                        printed.append(marks.SECRET)
                case Run() | RunCode() | RunFile() | RunTask():
                    nested.append(self._run(effect))
                case Target():
                    self.command.targets += (effect,)
                    self.note(effect)
                case Processes():
                    self.command.processes += (effect,)
                    self.note(effect)
                case Deed() | Act():
                    self._act(effect)
                    deeds.append(effect)
                case _:
                    self._apply(effect)
                    connected |= isinstance(effect, Connect)
        fed = self.command.fed = marks.taints(self.command.fed + self._read + (self.frame.stdin or ""))
        if printed:
            output = "".join(printed)
        elif nested:
            output = "".join(nested) + marks.taints(self._read)
        else:
            # A filter passes on what it is fed. A program that acts on a secret does not print it back.
            output = marks.DOWNLOADED if connected else marks.UNKNOWN if deeds else marks.derived(fed)
        # What a build writes is the project's own code.
        if Deed.WORK in deeds:
            self.trace.contents.note_build()
        else:
            self._note_contents(
                marks.DOWNLOADED if connected else marks.derived(fed, output),
                ran_code=bool(nested or self.context.code),
            )
        if self.frame.captured or not shown or (self.context.code and self.context.script):
            return output
        known_already = self.trace.read_secret_file and not self.context.script
        if marks.ENVIRONMENT in output or (marks.SECRET in output and not known_already):
            self.note(Deed.REVEAL_SECRET)
        return marks.UNKNOWN

    def _apply(self, effect: Effect) -> None:
        match effect:
            case Enter(folder):
                target = self._from_home(folder)
                found = (self.trace.places.of(target, start, self.context) for start in self.state.folders)
                self.state = self.state.inside(tuple(place for places in found for place in places))
            case Remote():
                self.context = replace(self.context, remote=effect, via=" ".join(self.command.name))
                self.note(effect)
                self.state = ShellState((REMOTE_FOLDER,), {"HOME": REMOTE_HOME}, frozenset(("HOME",)))
            case SwitchBranch(branch):
                self.trace.branch.update(dict.fromkeys(self.state.folders, branch))
                self.note(effect)
            case Read(path) if is_standard_input(path):
                pass
            case Write(path, "replace") if path == self.state.missing:
                self._apply(replace(effect, how="add"))
            case Read(path) | Write(path) | Delete(path) | ChangeMode(path):
                paths = self.note(replace(effect, path=self._from_home(path)) if path[:1] == "~" else effect)
                if isinstance(effect, Write):
                    self._note_write(effect, paths)
                elif isinstance(effect, Read) or (isinstance(effect, Delete) and effect.moved_to):
                    self._read = marks.taints(self._read + "".join(map(self.trace.contents.taints_of, paths)))
                self._keeps_links |= isinstance(effect, Read | Delete) and effect.recursive
                if isinstance(effect, Read) and not self.context.script:
                    self.trace.read_secret_file |= any(map(self.trace.scene.is_secret, paths))
            case _:
                self.note(effect)

    def _note_write(self, effect: Write, paths: Sequence[str]) -> None:
        self.written += [(path, effect) for path in paths]
        if self.context.remote:
            return
        for further in searches.edits_in_git(self.trace, effect, paths):
            self.trace.add(further, self.command, self.context, self.state.folders[:1])
        if effect.source and effect.how != "unpack" and self._keeps_links:
            source = self.trace.resolve(effect.source, self.state.folders[0], self.context, follow=False)
            self.trace.places.note_copy(paths[0], source)

    def _from_home(self, path: str) -> str:
        """Inline code spells the home folder `~`, as do some programs that expand it themselves."""
        return from_home(path, text_of(self.state.value("HOME")))

    def _act(self, effect: Deed | Act) -> None:
        if effect is Deed.INSTALL_IN_ENVIRONMENT and self._has_virtualenv():
            effect = Deed.INSTALL
        if effect in (Deed.WORK, Deed.MIGRATE, Deed.SERVE):
            self.check_target(self.command.words[1:] if effect is Deed.MIGRATE else ())
        self.note(effect)

    def _has_virtualenv(self) -> bool:
        caller = self.command.caller
        started_by = [self.command.words[:1], caller.words[:1] if caller else ()]
        if any(
            re.search(r"env[^/]*/bin/|^(uv|poetry|pdm|pipenv|hatch)$", word)
            for words in started_by
            for word in words
        ):
            return True
        return ("VIRTUAL_ENV" in self.state.variables and all(self.state.values("VIRTUAL_ENV"))) or bool(
            self.context.remote and self.context.remote.container
        )

    def check_target(self, arguments: Sequence[str]) -> None:
        """Notes ordinary work that is pointed at a live system."""
        values = {name: " ".join(map(text_of, self.state.values(name))) for name in self.state.variables}
        if name := variables.pointing_at_production(values):
            self.note(Notice("project.wider", f"{name} points at production"))
        elif word := next((word for word in arguments if intent.suggests_production(word[:200])), None):
            self.note(Notice("project.wider", f"`{word}` points at production"))

    def _note_contents(self, content: str, *, ran_code: bool) -> None:
        for path, write in self.written:
            if write.content is not None:
                self.trace.contents.note(path, write.content, append=write.how == "add")
            # A formatter leaves a script what it was, but `sed -i` or an unpacked download may not.
            elif write.how not in ("edit", "unpack") or ran_code or marks.taints(content):
                self.trace.contents.note(path, content)

    def _filled_in(self, text: str) -> str:
        if CURRENT_FOLDER in text or REPOSITORY in text:
            folders, scene = self.state.folders, self.trace.scene
            folder = folders[0] if len(folders) == 1 else marks.UNKNOWN
            repository = None
            if marks.is_known(folder):
                inside = scene.project and is_within(folder, scene.project)
                repository = scene.facts.repository_of(folder) or (scene.project if inside else None)
            # Only `pwd` goes by the links that led here.
            is_logical = self.command.words == ("pwd",)
            current = text_of(self.state.value("PWD")) if is_logical else folder
            text = text.replace(CURRENT_FOLDER, current).replace(REPOSITORY, repository or marks.UNKNOWN)
        return text

    def _run(self, effect: Run | RunCode | RunFile | RunTask) -> str:
        self.command.fed = marks.taints(self._read + (self.frame.stdin or ""))
        match effect:
            case RunCode():
                return Scripts(self).code(effect)
            case RunFile():
                return Scripts(self).file(replace(effect, path=self._from_home(effect.path)))
            case RunTask():
                return Scripts(self).task(effect)
        state, words = self.state, effect.words
        while words and _ASSIGNMENT.match(words[0]):
            name, _, value = words[0].partition("=")
            state, words = state.assigning(name, value, export=True), words[1:]
            Launcher(self.walker, self.command, state, self.frame).carry_out(
                variables.effects_of_setting(name, value)
            )
        if not words:
            return ""
        self.trace.spend(len(words))
        frame = self.inner_frame(words[0])
        if len(frame.running) > _MAX_WRAPPERS:
            self.note(Notice("shell.unparsed", "it is nested too deeply"))
            return marks.UNKNOWN
        frame = frame if effect.stdin is None else replace(frame, stdin=effect.stdin)
        command = Command(self.command.part, words, words[:1], self.command)
        return Launcher(self.walker, command, state, frame).start(in_project=effect.in_project)

    def inner_frame(self, label: str) -> Frame:
        """The frame of something that this command runs."""
        running = (*self.frame.running, f" {label}")
        return replace(self.frame, context=self.context, caller=self.command, running=running, pipes="")
