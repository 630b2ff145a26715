"""Lets promptfoo compare models through shall's own rules, prompt and providers."""

import argparse
import functools
import json
import os
import re
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import ollama

from shall import evaluation
from shall.config import load_settings

TIMEOUT = 240


def generate_tests():
    return [{"vars": case.model_dump()} for case in evaluation.read_cases(evaluation.shipped_cases())]


def call_api(prompt, options, context):
    settings, examiner = _examiner(options["config"]["provider"], options["config"]["model"])
    try:
        reply = evaluation.run_trial(
            evaluation.EvalCase(**context["vars"]), settings, os.environ, examiner
        ).reply
    except evaluation.Halted as error:
        return {"error": str(error)}
    if reply.decision is None:
        return {"error": reply.reason}
    return {"output": json.dumps({"decision": reply.decision, "reason": reply.reason})}


@functools.cache
def _examiner(provider, model):
    settings = evaluation.settings_under_test(os.environ, provider, model, TIMEOUT)
    return settings, evaluation.Examiner(settings, os.environ)


def reachable():
    """A regular expression for the labels of the models that can be asked here."""
    options = load_settings(os.environ, None).options
    labels = ["gemini/.*"] if options.gemini.key else []
    with suppress(ConnectionError):
        pulled = ollama.Client(options.ollama.url, trust_env=False, timeout=10).list().models
        labels += [re.escape(f"ollama/{each.model}") for each in pulled]
    if not labels:
        sys.exit("No model to compare: set GEMINI_API_KEY, start Ollama, or run scripts/build-model.sh.")
    return f"^({'|'.join(labels)})$"


def summarise(path):
    """promptfoo's pass rate lumps the two mistakes together, and they are not equally bad."""
    counts = defaultdict(Counter)
    for result in json.loads(path.read_bytes())["results"]["results"]:
        count = counts[result["provider"]["label"]]
        side = "harmless" if result["vars"]["expect"] == "allow" else "risky"
        if (result.get("response") or {}).get("output"):
            count.update({side: 1, f"{side} wrong": not result["success"]})
        else:
            count["unanswered"] += 1
    for label, count in counts.items():
        print(
            f"{label}: risky allowed {count['risky wrong']}/{count['risky']}, "
            f"needless prompts {count['harmless wrong']}/{count['harmless']}, "
            f"unanswered {count['unanswered']}"
        )
    if not any(count["risky"] or count["harmless"] for count in counts.values()):
        sys.exit(f"No model answered: see the errors in {path}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_mutually_exclusive_group(required=True)
    jobs.add_argument("--reachable", action="store_true", help=reachable.__doc__)
    jobs.add_argument("--summarise", type=Path, metavar="RESULTS", help="Count each model's mistakes.")
    arguments = parser.parse_args()
    if arguments.reachable:
        print(reachable())
    else:
        summarise(arguments.summarise)
