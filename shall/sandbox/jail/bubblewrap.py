"""A jail as arguments for bubblewrap."""

import contextlib
import itertools
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from shall.sandbox.base.outside import within
from shall.sandbox.jail.layout import Jail

_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")


def arguments(jail: Jail) -> list[str]:
    steps = [word for _, step in _steps(jail) for word in step]
    return [*_ISOLATION, *steps, "--remount-ro", "/", "--chdir", str(jail.cwd), "--"]


def mount_points(jail: Jail) -> list[Path]:
    return [target for target, _ in _steps(jail)]


def clear_mount_points(jail: Jail) -> None:
    """Remove the agent's links from where bwrap will mount: it would follow them before it confines."""
    for (top, path), target in itertools.product(jail.stand_ins.items(), mount_points(jail)):
        for name in target.parts[len(top.parts) :] if within(target, [top]) else ():
            path /= name
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                mode = os.lstat(path).st_mode
                if not stat.S_ISDIR(mode) and not stat.S_ISREG(mode):
                    path.unlink()


def _steps(jail: Jail) -> list[tuple[Path, tuple[str, ...]]]:
    """A later mount covers an earlier one, so the outer ones come first."""
    return sorted(_mounts(jail), key=lambda step: len(step[0].parts))


def _mounts(jail: Jail) -> Iterator[tuple[Path, tuple[str, ...]]]:
    for flag, fresh in (("--proc", "/proc"), ("--dev", "/dev"), ("--tmpfs", "/tmp"), ("--tmpfs", "/var/tmp")):
        yield Path(fresh), (flag, fresh)
    for top, kept in jail.stand_ins.items():
        yield top, ("--bind", str(kept), str(top))
    # Freezing an absent path would leave an empty file in the project. The audit covers those.
    frozen = [path for path in jail.frozen if os.path.exists(path)]
    pinned = [folder for folder in jail.pinned if any(within(path, [folder]) for path in frozen)]
    layers = (
        ("--ro-bind", jail.readable),
        ("--bind", sorted({*jail.writable, *pinned})),
        ("--ro-bind", frozen),
    )
    for flag, paths in layers:
        for path in paths:
            yield path, (flag, str(path), str(path))
    for name, source in jail.placed.items():
        yield jail.home / name, ("--ro-bind", str(source), str(jail.home / name))
    for path, target in jail.links.items():
        yield path, ("--symlink", target, str(path))
    for path in jail.hidden:
        yield path, ("--tmpfs", str(path)) if path.is_dir() else ("--ro-bind", os.devnull, str(path))
