"""Folders that mark themselves as rebuildable."""

from collections.abc import Collection

_VIRTUALENV = frozenset(
    {"pyvenv.cfg", "bin", "etc", "include", "lib", "lib64", "man", "share", ".gitignore", ".lock"}
)


def is_cache(names: Collection[str]) -> bool:
    """Whether a folder with these names in it says that it can be made again."""
    if "pyvenv.cfg" in names:
        # `python -m venv .` also works in a folder full of source.
        return set(names) - {"CACHEDIR.TAG"} <= _VIRTUALENV
    return "CACHEDIR.TAG" in names and ".git" not in names
