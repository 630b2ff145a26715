"""`commands.intercept`: a program runs in a second sandbox that has its one secret."""

import contextlib
import shlex
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from shall.sandbox.base.outside import Forbidden, within
from shall.sandbox.credentials.relay import Relayed
from shall.sandbox.jail.launch import SHARED_HOST, Jailed, JailLaunch
from shall.sandbox.plan import RunPlan, records_folder, temp_variables
from shall.sandbox.questions import Questions

# Starts a jail on the given streams with its ports served, and ends it afterwards.
Starter = Callable[[JailLaunch, list[int]], contextlib.AbstractContextManager[Jailed]]


def run_intercepted(plan: RunPlan, questions: Questions, start: Starter, job: Relayed) -> int:
    outside, first = plan.outside, plan.launch
    secret = plan.intercepted[job.program]
    if (program := outside.find(job.program)) is None:
        raise Forbidden(f"{job.program} is not installed outside the project")
    questions.clear_intercepted(shlex.join([job.program, *job.arguments]), secret)
    cwd = Path(job.cwd) if within(Path(job.cwd), first.jail.writable) else outside.project
    # A fresh home, so that it neither reads settings that the agent wrote nor leaves the secret for it.
    with tempfile.TemporaryDirectory(dir=records_folder(outside), ignore_cleanup_errors=True) as home:
        env = {**first.env, "PATH": outside.trusted_env["PATH"], "PWD": str(cwd), secret: outside.env[secret]}
        launch = replace(
            first,
            jail=replace(
                first.jail, own_home=Path(home).resolve(), cwd=cwd, placed={}, beside={}, scratch=None
            ),
            command=[program, *job.arguments],
            env=env | ({"HOME": home, **temp_variables(home)} if SHARED_HOST else {}),
            published=(),
            seeds={},
        )
        with start(launch, list(job.streams)) as running:
            running.proceed()
            return job.attend(running.process)
