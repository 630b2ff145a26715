"""What the judge adds to a bare HTTP request, and whether redaction stays linear."""

import http.client
import itertools
import json
import statistics
import tempfile
import time
from collections.abc import Callable

from shall import evaluation
from shall.config import load_settings
from shall.core.redaction import redact
from shall.judge import Question, consult
from tests.fake_providers import FakeGemini, FakeOllama, FakeOpenAI

# Near misses of the patterns, repeated: what would make a careless regular expression quadratic.
AWKWARD = ("token='", "curl '", "://a:", "sk-", "config ", "-a-key", "PRIVATE KEY-----")


def median_ms(work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def provider(server: FakeGemini | FakeOllama | FakeOpenAI, home: str) -> None:
    settings, numbers = load_settings({"HOME": home} | server.env, None), itertools.count()
    name = settings.options.provider

    def judge(number: int) -> None:
        opinion = consult(Question.about(f"frobnicate {number}"), settings, deadline=time.monotonic() + 25)
        assert opinion.by == name, opinion.reason

    judge(-1)
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    body = json.dumps(server.requests[0].body).encode()

    def bare() -> None:
        connection.request("POST", "/", body)
        connection.getresponse().read()

    floor, fresh = median_ms(bare, 300), median_ms(lambda: judge(next(numbers)), 300)
    judge(-1)
    cached = median_ms(lambda: judge(-1), 300)
    print(f"{name}: {fresh:.2f} ms, {fresh / floor:.1f} times a bare request; {cached:.2f} ms when cached")


def redaction(name: str, unit: str) -> None:
    text = unit * (1_000_000 // len(unit) + 1)
    tenth, whole = (
        median_ms(lambda: redact(text[:100_000]), 3),
        median_ms(lambda: redact(text[:1_000_000]), 3),
    )
    print(f"redacting 1 MB of {name}: {whole:.0f} ms, {whole / tenth:.1f} times a tenth of it (linear: 10)")


def main() -> None:
    for kind in FakeGemini, FakeOllama, FakeOpenAI:
        with kind() as server, tempfile.TemporaryDirectory() as home:
            provider(server, home)
    redaction(
        "commands", "\n".join(case.command for case in evaluation.read_cases(evaluation.shipped_cases()))
    )
    for unit in AWKWARD:
        redaction(repr(unit), unit)


if __name__ == "__main__":
    main()
