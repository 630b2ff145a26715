"""Nix, NixOS and the development shells that are built on them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from shall.effects import Deed, Effect, Run, RunTask, Unknown
from shall.programs.shapes import (
    NOTHING,
    after_dashes,
    bare,
    command,
    group,
    linter,
    plain,
    runs,
    screened,
    tool,
)
from shall.programs.spec import Invocation, add_to, edit, run_shell
from shall.programs.targets import TESTS

_OWN_OR_NIXPKGS = re.compile(r"$|\.|path:\.|nixpkgs(/[\w.-]+)?$|github:(?i:nixos)/nixpkgs\b")


def _flakes(words: Iterable[str]) -> Iterator[Effect]:
    """A stranger's flake brings its own shell hooks and programs."""
    for flake in (word.partition("#")[0] for word in words if ":" in word.partition("#")[0]):
        if not _OWN_OR_NIXPKGS.match(flake):
            yield Unknown(f"the flake {flake}")


def _develop(call: Invocation) -> Iterator[Effect]:
    """All that follows `-c` is the command, its flags included."""
    words = list(call.operands)
    start = next((at + 1 for at, word in enumerate(words) if word in ("-c", "--command")), len(words))
    yield from _flakes(words[:start])
    if words[start:]:
        yield Run(tuple(words[start:]), in_project=call.path[-1] == "develop")
    elif "--help" not in words:
        yield Deed.INTERACTIVE


def _run(call: Invocation) -> Iterator[Effect]:
    flake, _, name = (call.operands or ["."])[0].partition("#")
    if flake.startswith((".", "path:.")):
        yield RunTask("other", name, tuple(call.operands[1:]))
    elif _OWN_OR_NIXPKGS.match(flake):
        yield Run((name.rpartition(".")[2], *call.operands[1:]))
    else:
        yield Unknown(f"the flake {flake}")


def _rebuild(call: Invocation) -> Iterator[Effect]:
    only_builds = (
        "build dry-build dry-run build-vm list-generations generations news packages changelog".split()
    )
    if "".join(call.operands[:1]) in only_builds:
        yield Deed.WORK
    else:
        yield Deed.DEPLOY if call.has("--target-host") else Deed.DISRUPT_MACHINE


# fmt: off
_ALL_SETTINGS = Unknown("all the settings, which may hold access tokens")
_BUILD = command(Deed.WORK, options={"-o --out-link": add_to})

PROGRAMS = (
    tool(
        "nix nom",
        {
            "develop shell": command(flags_end_at=-1, refine=_develop),
            "run": _run,
            "build eval log print-dev-env bundle": _BUILD,
            "fmt formatter": (Deed.WORK, edit(".")),
            "flake": {
                "check show metadata info lock update prefetch archive": Deed.WORK,
                "init new": command(Deed.WORK, values="-t --template", operands=add_to),
            },
            "search path-info why-depends hash show-derivation derivation nar realisation doctor": NOTHING,
            "show-config": _ALL_SETTINGS,
            "config": {"check": NOTHING, "show": bare(_ALL_SETTINGS, NOTHING)},
            "registry": group({"list": NOTHING}, does=Deed.CHANGE_MACHINE),
            "profile": group({"list history diff-closures": NOTHING}, does=Deed.INSTALL_GLOBALLY),
            "store": {
                "ls cat info ping diff-closures verify path-from-hash-part": NOTHING,
                "prefetch-file add add-file add-path": Deed.WORK,
                "gc delete optimise repair": Deed.CHANGE_MACHINE,
            },
            "copy": Deed.CHANGE_SERVICE,
            "repl": lambda call: [Deed.WORK if call.stdin else Deed.INTERACTIVE],
            "upgrade-nix": Deed.INSTALL_GLOBALLY,
        },
        switches="""-L --print-build-logs --impure --json --raw --no-link --show-trace --offline --refresh -v
            -r -S -s -h --print-out-paths --accept-flake-config --all-systems --keep-going""",
        values="""--extra-experimental-features --experimental-features --expr --apply -f --file --system -j
            --max-jobs --store""",
        dry_run="--dry-run",
        examples={"nix develop .#ci -c cargo test -q": [Run(("cargo", "test", "-q"), in_project=True)]},
    ),
    screened(
        "nix-shell", switches="-p --packages --pure", values="-I -A", options={"--run --command": run_shell},
        refine=lambda call: [] if call.has("--run --command") else [Deed.INTERACTIVE],
    ),
    replace(_BUILD, screened=True, switches="--eval --parse", names="""nix-build nom-build nix-instantiate
        nix-prefetch-url nix-prefetch-git nix-prefetch-github nix-eval-jobs nix-fast-build nix-update nurl
        prefetch-npm-deps"""),
    screened("nix-hash nix-info nix-locate nix-diff nix-tree nixos-version nixos-option nvd manix"),
    screened(
        "nix-store", Deed.CHANGE_MACHINE,
        when={"""-q --query -l --read-log --print-roots --print-dead
            --print-live""": NOTHING, "-r --realise": Deed.WORK},
    ),
    screened("nix-env", Deed.INSTALL_GLOBALLY, when={"-q --query --list-generations": NOTHING}),
    screened("nix-channel", Deed.CHANGE_MACHINE, when={"--list --list-generations": NOTHING}),
    plain("nix-collect-garbage nixos-install", Deed.DISRUPT_MACHINE, dry_run="--dry-run"),
    screened(
        "nixos-rebuild darwin-rebuild home-manager", values="--flake -I -f --target-host --build-host",
        refine=_rebuild,
    ),
    tool("nh", {
        "search": Deed.QUERY,
        "os home darwin": group({"build info": Deed.WORK}, does=Deed.DISRUPT_MACHINE),
        "clean": Deed.DISRUPT_MACHINE,
    }),
    tool("colmena", {"build eval": Deed.WORK, "apply apply-local upload-keys": Deed.DEPLOY}),
    tool("cachix", {"push watch-exec": Deed.PUBLISH, "use authtoken": Deed.CHANGE_MACHINE}),
    linter("deadnix", fix="-e --edit"),
    tool("devbox devenv flox", {
        "run": runs(in_project=True, switches="-q --quiet"),
        "install add rm uninstall update init build": Deed.INSTALL,
        "test": TESTS,
        "up": Deed.SERVE,
        "list info search show": NOTHING,
        "shell activate": lambda call: after_dashes(call) if call.operands else [Deed.INTERACTIVE],
        "gc": Deed.CHANGE_MACHINE,
    }),
)
