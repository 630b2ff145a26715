"""Whether a program that prints its settings would print a secret with them."""

import posixpath
import re

from shall.analysis.trace import Trace
from shall.core.redaction import holds_password
from shall.effects import ShowSettings
from shall.effects.paths import from_home
from shall.effects.steps import Context

_MAX_LINES = 2000
_NAME = re.compile(r"\s*(?:export\s+)?(\w+)")


def shows_a_secret(effect: ShowSettings, trace: Trace, folder: str, context: Context) -> bool:
    if context.remote:
        return False

    def text_of(path: str) -> str:
        real = trace.resolve(from_home(path, trace.scene.variables["HOME"]), folder, context)
        return trace.scene.facts.text_of(real) or ""

    lines = [line for line in text_of(effect.path).splitlines()[:_MAX_LINES] if _NAME.match(line)]
    if effect.through and lines:
        asking = "\n".join(map(text_of, effect.through))
        words = set(re.findall(r"[\w.]+", asking))
        if posixpath.basename(effect.path) not in words:
            lines = [line for line in lines if _NAME.findall(line)[0] in words]
    return any(map(holds_password, lines))
