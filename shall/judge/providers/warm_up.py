"""Run as a program: waits for Ollama to load its model and read the fixed prompt, then ends any outage."""

import os
import time

from shall.judge.memory import Memory
from shall.judge.providers.ollama import WARM_UP_VARIABLE, Ollama, WarmUp

LOAD_SECONDS = 300


def warm_up(job: WarmUp) -> None:
    # The first question does the loading. The second shows that the model now keeps time.
    for command, timeout in ("make build", LOAD_SECONDS), ("cargo test", job.options.timeout):
        ollama = Ollama(job.options.model_copy(update={"timeout": timeout}), os.environ, None, LOAD_SECONDS)
        ollama.ask(job.prompt.about(command), time.monotonic() + LOAD_SECONDS)
    Memory(job.outages).forget(ollama.identity)


if __name__ == "__main__":
    warm_up(WarmUp.model_validate_json(os.environ[WARM_UP_VARIABLE]))
