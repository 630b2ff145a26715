"""Cline in the sandbox."""

from shall.agents.routing import SERVICES, Routes
from shall.agents.sandboxing import Sandboxing, Setup, Staging, read_table
from shall.agents.settings_file import table_in

_PROVIDERS = "data/settings/providers.json"


def _set_up(staging: Staging) -> Setup:
    own, routes = read_table(staging.folder / _PROVIDERS), Routes(staging)
    for service, (url, _) in SERVICES.items():
        settings = table_in(table_in(table_in(own, "providers"), service), "settings")
        settings["baseUrl"] = settings.get("baseUrl") or url
    return routes.setup({_PROVIDERS: routes.carried(own)} if own else {}, "rules", "skills")


SANDBOXING = Sandboxing(
    _set_up,
    kept_variables=("CLINE_PLUGIN_IMPORT_TIMEOUT_MS",),
    # Otherwise it leaves its sessions to a daemon.
    variables={"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"},
)
