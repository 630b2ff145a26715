"""OpenClaw in the sandbox. Its channels and its gateway stay outside."""

from shall.agents.routing import Routes, dotenv_in
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import table_in


def _set_up(staging: Staging) -> Setup:
    own, routes = read_table(staging.folder / "openclaw.json"), Routes(staging, dotenv_in(staging.folder))
    defaults = only(table_in(table_in(own, "agents"), "defaults"), "model skipBootstrap")
    config = routes.carried(only(own, "models"))
    config["agents"] = {"defaults": defaults | {"workspace": str(staging.project)}}
    return routes.setup({"openclaw.json": config | {"plugins": {"entries": {"shall": {"enabled": True}}}}})


SANDBOXING = Sandboxing(_set_up)
