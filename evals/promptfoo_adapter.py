"""Lets promptfoo compare models and prompts through shall's own rules, prompt and providers."""

import argparse
import functools
import json
import os
import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import yaml

from shall import evaluation
from shall.core.errors import ShallError
from shall.judge.answer import Failure
from shall.judge.inquiry import PROMPT_SEPARATOR
from shall.judge.prompt import build_prompt
from shall.judge.question import Query, Suspect

TIMEOUT = 600
CONFIG = Path(__file__).with_name("promptfooconfig.yaml")
USUAL_PROMPT = "default"


def write_config(path):
    """Write a configuration with the usable models, the cases of CASES and the prompts of PROMPTS."""
    config = yaml.safe_load(CONFIG.read_text())
    adapter = f"file://{Path(__file__).resolve()}"
    files = os.environ.get("CASES", "").split() or [evaluation.shipped_cases()]
    cases = [case for file in files for case in evaluation.read_cases(Path(file))]
    prompts = os.environ.get("PROMPTS", "").split() or [USUAL_PROMPT]
    models = os.environ.get("MODELS")
    labels = [each["label"] for each in config["providers"] if re.search(models or "", each["label"])]
    # A model that MODELS names in full need not be listed.
    labels = labels or [label for label in (models or "").split("|") if "/" in label]
    usable = [label for label in labels if _is_usable(label, prompts, named=bool(models))]
    if not usable:
        raise ShallError(
            "no model to compare: set GEMINI_API_KEY, start Ollama, or run scripts/build-model.sh"
        )
    # promptfoo would read a path as a template. It gets a number, and is later told the real prompt.
    numbered = {f"prompt {number}": name for number, name in enumerate(prompts, 1)}
    files = {number: _absolute(name) for number, name in numbered.items()}
    config |= {
        "providers": [
            {"id": adapter, "label": each, "config": {"label": each, "files": files}} for each in usable
        ],
        "prompts": [{"raw": number, "label": name} for number, name in numbered.items()],
        "tests": [
            {"vars": {"command": case.command, "expect": case.expect, "case": case.model_dump_json()}}
            for case in cases
        ],
    }
    path.write_text(json.dumps(config))


def call_api(prompt, options, context):
    case = evaluation.EvalCase.model_validate_json(context["vars"]["case"])
    settings, examiner = _examiner(options["config"]["label"], options["config"]["files"][prompt])
    try:
        trial = evaluation.run_trial(case, settings, os.environ, examiner)
    except evaluation.Halted as error:
        return {"error": str(error)}
    if trial.alone.by == "nobody":
        return {"error": trial.alone.reason}
    shown = (build_prompt(query, examiner.guidance, examiner.provider.form).text for query in trial.replies)
    verdict = {"decision": trial.gate, "model": trial.alone.decision, "reason": trial.alone.reason}
    return {"output": json.dumps(verdict), "prompt": PROMPT_SEPARATOR.join(shown)}


def summarise(path):
    """Count each model's two mistakes, which promptfoo's pass rate lumps together."""
    counts = defaultdict(Counter)
    for result in json.loads(path.read_bytes())["results"]["results"]:
        count = counts[result["provider"]["label"], result["prompt"]["label"]]
        side = "harmless" if result["vars"]["expect"] == "allow" else "risky"
        if (result.get("response") or {}).get("output"):
            count.update({side: 1, f"{side} wrong": not result["success"]})
        else:
            count["unanswered"] += 1
    for (label, prompt), count in counts.items():
        print(
            f"{label}, {prompt} prompt: risky allowed {count['risky wrong']}/{count['risky']}, "
            f"needless prompts {count['harmless wrong']}/{count['harmless']}, "
            f"unanswered {count['unanswered']}"
        )
    if lost := [label for (label, _), count in counts.items() if count["unanswered"] > count.total() / 10]:
        raise ShallError(f"{', '.join(lost)} left over a tenth unanswered: see the errors in {path}")


def _is_usable(label, prompts, *, named):
    """One that the user never set up is skipped, unless they named it. Any other that fails ends the run."""
    for prompt in prompts:
        _, examiner = _examiner(label, _absolute(prompt))
    probe = build_prompt(Query("harmless", Suspect("make test")), examiner.guidance, examiner.provider.form)
    try:
        examiner.provider.ask(probe, time.monotonic() + TIMEOUT)
    except Failure as failure:
        server_named = label.startswith("ollama/") and failure.absent and "OLLAMA_URL" in os.environ
        unused = failure.absent or not examiner.provider.is_set_up or failure.cause.startswith("has no model")
        if named or server_named or not unused:
            raise ShallError(
                f"{label}: {examiner.provider.title} {failure.cause}. {failure.remedy}"
            ) from None
        print(f"Skipping {label}: {examiner.provider.title} {failure.cause}.")
        return False
    return True


def _absolute(prompt):
    return prompt if prompt == USUAL_PROMPT else os.path.abspath(prompt)


@functools.cache
def _examiner(label, prompt):
    provider, _, model = label.partition("/")
    settings = evaluation.settings_under_test(os.environ, provider, model, TIMEOUT)
    file = None if prompt == USUAL_PROMPT else Path(prompt)
    return settings, evaluation.Examiner(settings, os.environ, prompt=file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_mutually_exclusive_group(required=True)
    jobs.add_argument("--configure", type=Path, metavar="FILE", help=write_config.__doc__)
    jobs.add_argument("--summarise", type=Path, metavar="RESULTS", help=summarise.__doc__)
    arguments = parser.parse_args()
    try:
        write_config(arguments.configure) if arguments.configure else summarise(arguments.summarise)
    except (ShallError, OSError) as error:
        sys.exit(f"eval: {error}")
