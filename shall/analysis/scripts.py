"""Looks into what a command runs: inline code, script files and the project's tasks."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from shall.analysis import options, tasks
from shall.analysis.state import Ending, Frame, ShellState, merge
from shall.analysis.tasks import arguments as handed
from shall.bash import BASH, ZSH, Refused
from shall.effects import Deed, Effect, Language, RunCode, RunFile, RunTask, intent, marks
from shall.effects.paths import is_standard_input, is_within
from shall.effects.steps import Launch, Notice
from shall.languages import effects_of_code
from shall.programs import catalog
from shall.programs.flags import interpret

if TYPE_CHECKING:
    from shall.analysis.launcher import Launcher

_BY_INTERPRETER: dict[str, Language] = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh"), "shell"),
    **dict.fromkeys(("py", "python", "uv"), "python"),
    **dict.fromkeys(("js", "mjs", "cjs", "ts", "mts", "node", "bun", "deno", "tsx"), "javascript"),
    **dict.fromkeys(("rb", "ruby"), "ruby"),
    **dict.fromkeys(("pl", "perl"), "perl"),
    "php": "php",
}
_SYNTAXES = {"zsh": ZSH, **dict.fromkeys(("sh", "bash", "dash", "ash"), BASH)}
_SHEBANG = re.compile(r"#!\s*(?:\S*/env(?: +-S)? +)?(?:\S*/)?([a-z]+)\S*(.*)")
# Small languages of filters and queries, which yah does not count as dynamic execution either.
_NOT_PROGRAMS = ("sed", "awk", "sql")
_INSTALLED = re.compile(r"/(node_modules|site-packages|\.?venv)/|/activate$")
_FETCHED = (marks.DOWNLOADED, marks.DECODED)

# A command may be walked more than once.
_effects_of = functools.lru_cache(maxsize=16)(effects_of_code)


class Scripts:
    def __init__(self, run: Launcher) -> None:
        self.run = run
        self.trace = run.trace
        self._runs_task = False

    def code(self, code: RunCode) -> str:
        run = self.run
        piped = code.text is run.frame.stdin
        self.trace.ran_text |= "\n" in code.text
        if code.language == "shell":
            return self.inline_shell(code.text, run.state.for_new_shell(code.arguments), piped=piped).output
        if code.language not in _NOT_PROGRAMS:
            run.note(Notice("shell.dynamic"))
        if not self._is_readable(code.text, code.language):
            return marks.UNKNOWN
        self.trace.nested[code.text] = code.language
        self.trace.spend(len(code.text) // 64)
        effects = _effects_of(code.language, code.text, code.arguments, None if piped else run.frame.stdin)
        return self._carry_out(effects, run.context.script, code=f"{code.text}\n{' '.join(code.arguments)}")

    def _is_readable(self, text: str, language: Language) -> bool:
        """Notes code that comes, as a whole, from somewhere that cannot be seen."""
        start = text.lstrip()[:1]
        if start in _FETCHED and language not in _NOT_PROGRAMS:
            self.run.note(Notice("code.fetched"))
        # In `sed -n "$line,+5p"` the unknown start is a line number.
        elif marks.is_opaque(start) and (language != "sed" or len(text.strip()) == 1):
            self.run.note(
                Notice("shell.unresolved", "shell text") if language == "shell" else Notice("code.unseen")
            )
        else:
            return True
        return False

    def inline_shell(
        self, text: str, state: ShellState, *, same_shell: bool = False, piped: bool = False
    ) -> Ending:
        run = self.run
        run.note(Notice("shell.piped" if piped else "shell.dynamic"))
        self.trace.ran_text |= "\n" in text
        if not self._is_readable(text, "shell"):
            return Ending(run.state, run.state, marks.UNKNOWN)
        if marks.is_opaque(text.replace(marks.SECRET, "")):
            run.note(Notice("shell.unresolved", "shell text"))
        self.trace.nested[text] = "shell"
        frame = run.inner_frame("shell")
        return self._shell(text, state, replace(frame, stdin=marks.UNKNOWN) if piped else frame, same_shell)

    def _shell(self, text: str, state: ShellState, frame: Frame, same_shell: bool) -> Ending:
        walker = self.run.walker
        if same_shell:
            script = walker.nested(text, self.run.command, state, frame)
            first_escape = len(walker.escapes)
            outcome = walker.node(script, state, frame)
            after = merge(outcome.either, *walker.escapes[first_escape:]) or state
            return Ending(after, after, outcome.output)
        name, flags = self._shell_for(text)
        syntax = _SYNTAXES.get(name)
        frame = replace(
            frame,
            syntax=syntax,
            can_exit_on_error=True,
            in_function=False,
            in_sourced_file=False,
            in_loop=False,
        )
        state = options.with_flags(self.run, state, flags, zsh=syntax is ZSH)[0]
        return walker.shell(walker.nested(text, self.run.command, state, frame), state, frame)

    def _shell_for(self, text: str) -> tuple[str, Sequence[str]]:
        """The name and the flags of the shell that is started for `text`. Many programs start the user's."""
        words = self.run.command.words
        name = posixpath.basename("".join(words[:1])).rstrip("-.0123456789")
        if name in _SYNTAXES or name.endswith("ksh"):
            return name, words[1:]
        if shebang := _SHEBANG.match(text):
            return shebang[1], shebang[2].split()
        is_plain = self.run.context.code or self._runs_task or "/" in "".join(words[:1])
        return "sh" if is_plain and not name.endswith(".zsh") else "", ()

    def _carry_out(self, effects: Sequence[Effect], script: str, code: str) -> str:
        run = self.run
        frame = replace(run.inner_frame("code"), context=replace(run.context, script=script, code=code))
        if len(frame.running) > 32:
            raise Refused("it is nested too deeply")
        inner = type(run)(run.walker, run.command, run.state, frame)
        inner.carry_out(effects, shown=False)
        # Filters such as sed pass on what they read. Other code may, so that is assumed of it too.
        return marks.derived(run.command.fed)

    def file(self, script: RunFile) -> str:
        run = self.run
        if is_standard_input(script.path):
            return self.code(RunCode(script.language or "shell", run.frame.stdin or "", script.arguments))
        name = posixpath.basename(script.path)
        # `python manage.py` and `php artisan` are programs that we know.
        is_entry_point = "." in name or "bin/" in script.path or name == "artisan"
        is_entry_point &= script.language in ("python", "php", "ruby")
        known = catalog.find(name) if is_entry_point else None
        if program := self.trace.scene.taught.get(name) or known:
            call, effects = interpret(program, [name, *script.arguments], run.frame.stdin)
            run.command.name = call.path
            return run.carry_out(effects)
        if script.language == "sql":
            return self._sql_file(script)
        run.note(Launch(script.path))
        self._check_names([name.rpartition(".")[0] or name], script.arguments)
        return self.peek(script)

    def _sql_file(self, script: RunFile) -> str:
        for path in self._paths(script.path):
            text = self.trace.contents.written(path) or self._stored(path)
            self.code(RunCode("sql", text or marks.UNKNOWN))
        return marks.UNKNOWN

    def peek(self, script: RunFile) -> str:
        """A file that this very command wrote counts as inline code; a stored one is looked into."""
        for path in self._paths(script.path):
            arguments = (script.path, *script.arguments)
            if (text := self._code_in(path)) is not None:
                language = script.language or _language_of(path, text) or "shell"
                self.trace.ran_text = True
                if (
                    marks.is_opaque(text)
                    and not any(mark in text for mark in _FETCHED)
                    and "/dev/fd/" not in path
                ):
                    self.run.note(Notice("code.unseen"))
                else:
                    self.code(RunCode(language, text, arguments if language == "shell" else script.arguments))
            elif (text := self._stored(path)) and f" {path}" not in self.run.frame.running:
                match script.language or _language_of(path, text):
                    case "shell":
                        self._stored_shell(text, path, self.run.state.for_new_shell(arguments))
                    case "python" | "javascript" | "ruby" | "perl" | "php" | "sed" | "awk" as found:
                        effects = _effects_of(found, text, script.arguments, None, path)
                        self._carry_out(
                            effects, self.run.context.script or posixpath.basename(path), code=path
                        )
        return marks.derived(self.run.command.fed.replace(marks.SECRET, ""))

    def source(self, path: str, arguments: tuple[str, ...], state: ShellState) -> Ending:
        self.run.note(Launch(path, sourced=True))
        self._check_names([posixpath.basename(path).rpartition(".")[0]], arguments)
        after: ShellState | None = None
        self.run.frame = replace(self.run.frame, in_sourced_file=True)
        for resolved in self._paths(path):
            inner = state.assigning("BASH_SOURCE", (path,))
            inner = inner.assigning("@", arguments) if arguments else inner
            project = self.trace.scene.project
            if (text := self._code_in(resolved)) is not None:
                outcome = self.inline_shell(text, inner, same_shell=True)
            # The user's own start-up files are long, and no business of ours.
            elif project and is_within(resolved, project) and (text := self._stored(resolved)):
                recursive = f" {resolved}" in self.run.frame.running
                outcome = (
                    Ending(state, None)
                    if recursive
                    else self._stored_shell(text, resolved, inner, same_shell=True)
                )
            else:
                outcome = Ending(state, None)
            after = merge(after, outcome.either)
        after = (after or state).assigning("@", state.value("@"))
        return Ending(after, after, marks.UNKNOWN)

    def _stored_shell(self, text: str, label: str, state: ShellState, *, same_shell: bool = False) -> Ending:
        frame = self.run.inner_frame(label)
        script = frame.context.script or posixpath.basename(label)
        frame = replace(frame, context=replace(frame.context, script=script, code=""))
        with self.trace.looking_inside():
            return self._shell(text, state, frame, same_shell)
        return Ending(state, state)

    def task(self, task: RunTask) -> str:
        run = self.run
        self._runs_task = True
        run.note(Notice("project.script") if intent.suggests_removal(task.name) else Deed.WORK)
        self.trace.contents.note_build()
        self._check_names([task.name], task.arguments)
        if handed.counts(run.context) and (verb := handed.harmful_verb(task.name, task.arguments)):
            notice = Notice("project.wider", f"`{verb}` suggests wider effects")
            self.trace.add(notice, run.command, replace(run.context, script=""), run.state.folders[:1])
        for folder in () if run.context.remote else run.state.folders:
            request = tasks.request_for(task, run.command, run.call, folder, self._task_file, self._matches)
            # The same task may run again with other arguments.
            label = f"{folder}/{hash((task, *request.workspaces))}/{request.tool} {task.name}".rstrip()
            if f" {label}" in run.frame.running:
                continue
            first = len(self.trace.steps)
            for home, text in tasks.recipes(request):
                self._stored_shell(text, label, run.state.for_new_shell(("sh",)).inside((home,)))
            handed.count_as_typed(self.trace.steps[first:], request.arguments)
        return marks.UNKNOWN

    def _matches(self, pattern: str) -> list[str]:
        return list(self.trace.scene.facts.matches(pattern)) if marks.is_known(pattern) else []

    def _task_file(self, path: str) -> str | None:
        if (text := self.trace.contents.written(path)) is not None:
            self.trace.ran_text = True
            if marks.is_opaque(text):
                self.run.note(Notice("code.unseen"))
            return text
        return self._stored(path)

    def _check_names(self, names: Sequence[str], arguments: Sequence[str]) -> None:
        if intent.only_reports(arguments):
            return
        # A leading plain word is a subcommand (`./ctl.sh destroy`); later ones are more often file names.
        words = [word for word in arguments[:2] if re.fullmatch(r"\w[\w:-]{0,60}", word)]
        flags = [word for word in arguments if re.fullmatch(r"--[\w-]{1,40}", word) and word != "--release"]
        builds = intent.is_rehearsal(names[0])
        for name in (*names, *([] if intent.is_test(names[0]) else words), *([] if builds else flags)):
            if intent.suggests_wider_effects(name):
                self.run.note(Notice("project.wider", f"`{name}` suggests wider effects"))
                return
        self.run.check_target(() if builds else [word for word in arguments if " " not in word])

    def _code_in(self, path: str) -> str | None:
        contents = self.trace.contents
        contents.note_run(path)
        if self.run.context.script and contents.may_be_built(path):
            return None
        return contents.written(path) if self.run.context.remote else contents.text_in(path)

    def _paths(self, path: str) -> list[str]:
        context = self.run.context
        return [self.trace.resolve(path, folder, context) for folder in self.run.state.folders]

    def _stored(self, path: str) -> str | None:
        if self.run.context.remote or not marks.is_known(path) or _INSTALLED.search(path):
            return None
        # A finding quotes the line at fault, which must not come out of a secret.
        text = None if self.trace.scene.is_secret(path) else self.trace.scene.facts.text_of(path)
        return text if text and marks.is_known(text) else None


def _language_of(path: str, text: str) -> Language | None:
    first_line = text[:200].partition("\n")[0]
    names = re.findall(r"[a-z]+", first_line) if first_line.startswith("#!") else [path.rpartition(".")[2]]
    return next((_BY_INTERPRETER[name] for name in names if name in _BY_INTERPRETER), None)
