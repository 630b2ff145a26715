"""Copilot CLI in the sandbox. A provider of the user's own is routed, and GitHub's login is not."""

from shall.agents.routing import Routes
from shall.agents.sandboxing import Sandboxing, Setup, Staging


def _set_up(staging: Staging) -> Setup:
    routes = Routes(staging)
    routes.add_variables(
        "COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN"
    )
    return routes.setup({}, "copilot-instructions.md", "agents", "skills")


SANDBOXING = Sandboxing(
    _set_up,
    flags=("--allow-all",),
    own_choice=("--allow-all-tools", "--allow-tool", "--yolo"),
    kept_variables=(
        *("COPILOT_MODEL", "COPILOT_OFFLINE", "COPILOT_PROVIDER_TYPE", "COPILOT_PROVIDER_WIRE_*"),
        *("COPILOT_PROVIDER_MODEL_ID", "COPILOT_PROVIDER_AZURE_API_VERSION"),
    ),
    variables={"COPILOT_AUTO_UPDATE": "false"},
)
