"""Moved to `shall.core.checkouts`."""

from shall.core.checkouts import checkout_at, pointed_at

__all__ = ["checkout_at", "pointed_at"]
