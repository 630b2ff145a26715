"""An approval gate for coding agents.

The public API is `decide` and `Verdict`. Every submodule is internal and may change in any release.
"""

# The hook imports this file on every call, so it must not import `typing` or anything heavier.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from shall.core.calls import Verdict
    from shall.gate.api import decide

__version__ = "0.2.0"
__all__ = ["Verdict", "__version__", "decide"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'shall' has no attribute {name!r}")
    from shall.gate import api

    return getattr(api, name)
