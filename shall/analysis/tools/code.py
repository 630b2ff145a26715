"""The queries, commands and programs among an MCP call's arguments, and where they run."""

import re
import shlex
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from shall.analysis.tools import verbs
from shall.analysis.tools.arguments import ToolArgument
from shall.analysis.tools.paths import is_about_files
from shall.analysis.tools.queries import is_sql, queries_in
from shall.analysis.tools.request import ToolRequest
from shall.effects import Effect, Enter, Language, Remote, Run, RunCode

_LANGUAGES: dict[Language, str] = {
    "powershell": "powershell pwsh ps1",
    "python": "python python3 py ipython jupyter notebook",
    "javascript": "javascript js node nodejs typescript ts deno bun",
    "ruby": "ruby rb rails",
    "perl": "perl",
    "php": "php tinker",
    "sql": "sql",
    "shell": "shell bash sh zsh terminal",
}
_LIKELY: tuple[Language, ...] = ("shell", "python", "javascript")
_COMMAND = re.compile(r"(\w+_)?(commands?|cmd)(_?line|_string)?|argv")
_PROGRAM = re.compile(r"(?:(\w+)_)?(?:code|script|source)|snippet|program|expression")
_TYPED = ("input", "keys", "text", "stdin")
_RUNS = "run execute exec eval evaluate repl interpreter interpret shell terminal spawn start launch call cli"
# These look at code without running it.
_INSPECTS = (
    "search ask find docs documentation validate lint format analyze analyse check translate generate "
    "suggest optimize convert parse review lookup scan"
)
# Servers that take one program's arguments, with or without its name.
_WRAPPED = {
    **{name: name for name in ("kubectl", "helm", "terraform", "gcloud", "docker", "git", "gh", "aws")},
    "az azure": "az",
    "redis valkey": "redis-cli",
    "kubernetes k8s": "kubectl",
}
_FOLDERS = "cwd working_directory working_dir workdir work_dir directory dir work_folder"
_HOSTS = "host hostname host_alias host_name connection_name pod pod_name instance_id"
# A notebook's lines for the shell, and those that only set it up. AppleScript's way to the shell.
_NOTEBOOK_COMMAND = re.compile(r"(?m)^([ \t]*)(?:!|%(?=pip|rm|mv))(.*)")
_NOTEBOOK_SETTING = re.compile(r"(?m)^([ \t]*)%(%(time|capture)|(matplotlib|load_ext|autoreload) [\w .]*)$")
_SHELL_SCRIPT = re.compile(r'do shell script\s+"((?>(?:[^"\\]|\\.)*))"')


class ToolCode(NamedTuple):
    effects: list[Effect]
    # It may be no code, or its language is not known and each likely one has read it.
    guessed: bool = False

    @property
    def in_part(self) -> bool:
        codes = (effect for effect in self.effects if isinstance(effect, RunCode))
        return self.guessed or any(code.language == "powershell" for code in codes)


def code_in(request: ToolRequest) -> Iterator[ToolCode]:
    in_a_page = request.is_browser and not request.says("shell terminal")
    if in_a_page or (request.says(_INSPECTS) and not request.says(_RUNS)):
        return
    runner = _Runner(request)
    for argument in request.arguments.all:
        if effects := list(queries_in(argument, request)):
            yield ToolCode(effects)
        elif code := runner.code_of(argument):
            yield code._replace(effects=[*runner.whereabouts, *code.effects])


class _Runner:
    def __init__(self, request: ToolRequest) -> None:
        self._request = request
        self._arguments = request.arguments
        self._runs = request.says(_RUNS) or not (verbs.has_verb(request.words) or is_about_files(request))
        self._stated = self._arguments.first("language lang runtime interpreter shell kernel").lower()
        self._language = _language_among([self._stated.rpartition("/")[2].removesuffix(".exe")])
        self._more = self._arguments.named("args arguments")[:1]
        self._has_command = any(_COMMAND.fullmatch(each.name) for each in self._arguments.all)

    def code_of(self, argument: ToolArgument) -> ToolCode | None:
        name, text, request = argument.name, "\n".join(argument.values), self._request
        if _COMMAND.fullmatch(name) or (name == "args" and self._program and not self._has_command):
            return self._command(argument, text)
        if name in _TYPED and request.mentions("terminal tmux process shell iterm repl"):
            return _guess(text)
        program = _PROGRAM.fullmatch(name)
        own = program and _language_among([program[1] or ""])
        # A `country_code` is none.
        if not (program and self._runs and (own or program[1] in (None, "source", "cell"))):
            return None
        if language := own or self._language:
            return ToolCode([_run(language, text)])
        if self._stated and request.says(_RUNS):
            return ToolCode([RunCode("other", text)])
        named = _language_among(request.words) or _language_among(verbs.words_in(request.server))
        return ToolCode([_run(named, text)]) if named else _guess(text)

    def _command(self, argument: ToolArgument, text: str) -> ToolCode | None:
        request = self._request
        if text in request.chosen and not request.says(f"{_RUNS} command"):
            return None
        if self._language not in (None, "shell") or request.mentions(_LANGUAGES["powershell"]):
            return ToolCode([RunCode(self._language or "powershell", text)])
        effects = [_run("shell", line) for line in self._lines(argument)]
        return ToolCode(effects, guessed=not (self._runs or request.says("command")))

    def _lines(self, argument: ToolArgument) -> Iterator[str]:
        """A list is one command's words, unless its name or its first entry shows it to be several."""
        lines = argument.values
        if len(lines) > 1 and argument.name != "commands" and " " not in lines[0]:
            lines = (shlex.join(lines),)
        more = (each.values for each in self._more if each is not argument)
        rest = [values[0] if len(values) == 1 else shlex.join(values) for values in more]
        for line in lines:
            lacks_name = self._program and line.split()[:1] != [self._program]
            yield " ".join([*([self._program] if lacks_name else []), line, *rest])

    @cached_property
    def _program(self) -> str:
        """The one program that the server runs."""
        request = self._request
        if request.says("shell bash terminal") or any(isinstance(each, Remote) for each in self.whereabouts):
            return ""
        return next((program for names, program in _WRAPPED.items() if request.mentions(names)), "")

    @cached_property
    def whereabouts(self) -> list[Effect]:
        request, arguments = self._request, self._arguments
        folders: list[Effect] = [Enter(folder) for folder in arguments.texts(_FOLDERS)[:1]]
        if request.says("pod pods") or request.mentions("ssh"):
            return [Remote(arguments.first(f"{_HOSTS} name server") or request.server), *folders]
        if (host := arguments.first(_HOSTS)) and not request.is_database:
            return [Remote(host), *folders]
        if container := arguments.first("container container_id container_name"):
            return [Remote(container, container=True), *folders]
        return folders


def _language_among(words: Iterable[str]) -> Language | None:
    given = set(words)
    return next((language for language, names in _LANGUAGES.items() if given & set(names.split())), None)


def _guess(text: str) -> ToolCode:
    if is_sql(text):
        return ToolCode([RunCode("sql", text)])
    scripts = (re.sub(r"\\(.)", r"\1", script) for script in _SHELL_SCRIPT.findall(text))
    effects = [_run(language, text) for language in _LIKELY]
    return ToolCode([*effects, *(_run("shell", script) for script in scripts)], guessed=True)


def _run(language: Language, text: str) -> Effect:
    if language == "shell":
        return Run(("sh", "-c", text))
    if language == "python" and (cell := re.match(r"\s*%%(?:bash|sh)\b.*\n", text)):
        return _run("shell", text[cell.end() :])
    if language == "python":
        text = _NOTEBOOK_COMMAND.sub(lambda line: f"{line[1]}import os; os.system({line[2]!r})", text)
        text = _NOTEBOOK_SETTING.sub(r"\1pass", text)
    return RunCode(language, text)
