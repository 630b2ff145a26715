"""`shall run`: a sandbox in which an agent uses credentials without holding them."""

from shall.sandbox.jail.checks import check_sandbox

__all__ = ["check_sandbox"]
