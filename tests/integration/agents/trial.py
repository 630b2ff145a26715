"""One real client with the hook as `shall install` registers it, and a model that plays a script to it."""

import json
from pathlib import Path

from shall.agents import AGENTS
from shall.service import control
from tests import hooks
from tests.integration.agents.recipes import RECIPES, Place
from tests.integration.clients import base_env, run_headless
from tests.integration.scripted_model import ChatCompletions
from tests.integration.terminal import Terminal

START = control.hook_command("any").partition(" -I -S -c")[0]
WORKS = f'exec {START} "$@"'


class Script(ChatCompletions):
    def __init__(self, name, *steps):
        self.name, self.calls = name, RECIPES[name]
        super().__init__(*steps)

    def shell_step(self, command):
        return self.calls.shell(command)


class Trial(Script):
    """A context manager. Among its steps, a function is run when the steps before it have their results."""

    def __init__(self, name, env, project):
        super().__init__(name)
        self.env, self.project = env, project

    def __enter__(self):
        super().__enter__()
        self.launch = self.calls.launch(Place(self.env, self.project, f"{self.url}/v1"))
        self.shall("install", "--agent", self.name)
        return self

    def script(self, *steps):
        self._interludes = {}
        for step in filter(callable, steps):
            calls_before = sum(not callable(each) for each in steps[: steps.index(step)])
            self._interludes.setdefault(calls_before, []).append(step)
        super().script(*(step for step in steps if not callable(step)))

    def next_step(self):
        for interlude in self._interludes.pop(len(self.results), ()):
            interlude()
        return super().next_step()

    def shall(self, *arguments):
        run = hooks.run_shall(base_env(self.env), *arguments)
        assert run.returncode == 0, run.stdout + run.stderr
        return run.stdout

    def run(self, *steps):
        """Returns what the model was told of each call."""
        self.script(*steps)
        output = run_headless(self.launch.headless, base_env(self.env) | self.launch.variables, self.project)
        assert None not in self.outcomes(), output
        return [outcome.text for outcome in self.outcomes()]

    def at_a_terminal(self, *steps):
        self.script(*steps)
        return Terminal(self.launch.interactive, base_env(self.env) | self.launch.variables, self.project)

    def records(self, text):
        return [record for record in hooks.records(self.env) if text in record["command"]]

    def faults(self):
        checks = json.loads(hooks.run_shall(base_env(self.env), "doctor", "--json").stdout)
        title = AGENTS[self.name].title
        return [check["detail"] for check in checks if (check["name"], check["status"]) == (title, "fault")]

    def interpreter(self):
        """Puts a script in the place of the hook's program, so that shall can be broken in mid-session."""
        script = Path(self.env["HOME"]).with_name("python")
        file = AGENTS[self.name].hook_path(self.env)
        file.write_text(file.read_text().replace(f"{START} -I -S -c", f"{script} -I -S -c"))

        def becomes(body):
            script.write_text(f"#!/bin/sh\n{body}\n")
            script.chmod(0o755)

        becomes(WORKS)
        return script, becomes
