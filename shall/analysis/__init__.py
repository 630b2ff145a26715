"""Follows an action to its steps. The modules import each other, as an interpreter's do. No I/O."""
