from tests.gate.conftest import world

__all__ = ["world"]
