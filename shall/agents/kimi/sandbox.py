"""Kimi Code in the sandbox."""

import tomllib

from shall.agents.routing import Routes
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table


def _set_up(staging: Staging) -> Setup:
    own, routes = read_table(staging.folder / "config.toml"), Routes(staging)
    config = routes.carried(only(own, "default_model providers models thinking telemetry"))
    config |= {"default_permission_mode": "yolo"} | tomllib.loads(staging.hooks.decode())
    return routes.setup({"config.toml": config}, "AGENTS.md", "skills")


SANDBOXING = Sandboxing(_set_up)
