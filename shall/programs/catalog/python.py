"""Python's installers and project managers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from shall.effects import Deed, Effect, Enter, Run, RunCode, ShowSettings, Unknown, marks
from shall.programs import screening
from shall.programs.shapes import (
    NOTHING,
    Table,
    command,
    env_file,
    formatter,
    group,
    output,
    output_folder,
    runs,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Effects, Invocation, Program, Role, add_to, delete_tree
from shall.programs.verbs import setting

_SYSTEM_PYTHON = re.compile(r"/(usr(/local)?|opt/homebrew)/bin/")
_REQUIREMENT_END = re.compile(r"[\[=<>~!@; ]")
# A private index's address may have a token in it.
_PIP_SETTINGS = tuple(
    ShowSettings(f"{folder}/pip.conf")
    for folder in ("/etc", "~/.pip", "~/.config/pip", "~/Library/Application Support/pip", ".venv", "venv")
)


def _package_name(requirement: str) -> str:
    return _REQUIREMENT_END.split(requirement.strip(), maxsplit=1)[0].lower()


def _own_package(requirement: str) -> Effects:
    return Deed.DISARM if _package_name(requirement) == "shall" else NOTHING


def _pip_install(call: Invocation) -> Iterator[Effect]:
    if call.has("--user --system --break-system-packages") or _SYSTEM_PYTHON.match(call.value("-p --python")):
        yield Deed.INSTALL_GLOBALLY
    elif folders := call.values("-t --target --prefix --root"):
        yield from map(add_to, folders)
    elif call.path[1] == "pip":
        yield Deed.INSTALL  # `uv pip` refuses to work outside a virtualenv.
    elif call.path[-1] == "install" and all(word.partition("[")[0] in (".", "./") for word in call.operands):
        yield Deed.INSTALL  # The project and its own requirements go wherever the user runs it.
    else:
        yield Deed.INSTALL_IN_ENVIRONMENT


def _in_project(words: Sequence[str]) -> Iterator[Effect]:
    if words and words[0].startswith(("http://", "https://")):
        yield RunCode("python", marks.DOWNLOADED)
    elif words:
        script = words[0].endswith(".py") or words[0] == "-"
        yield Run(("python", *words) if script else tuple(words), in_project=True)


def _run(call: Invocation) -> Iterator[Effect]:
    if call.has("-m --module"):
        return _in_project(["python", "-m", *call.operands])
    return _in_project(["python", *call.operands] if call.has("-s --script") else call.operands)


def _run_tool(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        name = _package_name(call.operands[0])
        yield Unknown(f"the package {name}") if "/" in name else Run((name, *call.operands[1:]))


def _new_environment(call: Invocation) -> Iterator[Effect]:
    for folder in call.operands or [".venv"]:
        yield delete_tree(folder) if call.has("--clear") else add_to(folder)


def _config(call: Invocation) -> Iterator[Effect]:
    if call.operands[1:]:
        yield from [] if call.has("--local") else [Deed.CHANGE_MACHINE]
    elif call.has("-a --all") or re.search("token|password|http-basic", "".join(call.operands)):
        yield Deed.REVEAL_SECRET


def _synchronise(call: Invocation) -> Iterator[Effect]:
    if call.has("-g --global") or (call.path == ("rye", "install")):
        yield Deed.INSTALL_GLOBALLY
    else:
        yield Deed.INSTALL if call.operands else Deed.WORK


def _setup_py(call: Invocation) -> Iterator[Effect]:
    steps = {"install": Deed.INSTALL_IN_ENVIRONMENT, "develop": Deed.INSTALL_IN_ENVIRONMENT}
    steps |= {"upload": Deed.PUBLISH, "register": Deed.PUBLISH}
    yield from (steps.get(step, Deed.WORK) for step in call.operands)


def _build() -> Program:
    def empties(call: Invocation) -> Iterator[Effect]:
        by_default = call.path[0] == "pdm" and not call.has("--no-clean")
        if by_default or call.has("--clean --clear"):
            yield from map(output_folder, call.values("-o --output --out-dir -d --dest"))
        if call.path[0] == "hatch":
            yield from (effect for path in call.operands for effect in screening.of_output(path))

    return worker("", {"-o -d": add_to}, refine=empties)


# fmt: off
_PIP: Table = {
    "install uninstall sync": command(
        values="-t --target --prefix --root -r --requirement -c --constraint -e --editable -i --index-url",
        switches="--user --system --break-system-packages -U --upgrade -q --quiet -y",
        operands=_own_package, refine=_pip_install, dry_run="--dry-run",
    ),
    "list show freeze check inspect debug hash tree": NOTHING,
    "index search": Deed.QUERY,
    "download wheel compile lock": worker("", options={"-d -w --wheel-dir -o": output}),
    "cache": {"dir info list": NOTHING, "purge remove": Deed.CHANGE_MACHINE},
    "config": {"list debug": _PIP_SETTINGS, "get": setting, "set unset edit": Deed.CHANGE_MACHINE},
}
_UV_SWITCHES = """-q --quiet -v --verbose -n --no-cache --offline --no-progress --native-tls --no-config
    --frozen --locked --isolated --no-project --no-sync --active --all-extras --all-groups --all-packages
    --dev --no-dev --only-dev --exact --no-editable --no-default-groups --no-env-file --refresh -U --upgrade
    --reinstall --managed-python --no-managed-python --no-python-downloads --no-build-isolation --no-sources
    --preview --no-index --no-build --compile-bytecode --system-certs"""
_UV_VALUES = """-p --python -w --with --with-editable --with-requirements --from --extra --no-extra --group
    --no-group --only-group --package --project --index --index-url --default-index --extra-index-url
    --config-file --color --resolution --prerelease --exclude-newer --link-mode --find-links
    --index-strategy --python-platform --upgrade-package --reinstall-package --refresh-package --constraints
    --overrides --torch-backend"""
_UV_OPTIONS: Mapping[str, Role] = {"--directory": Enter, "--env-file": env_file, "--cache-dir": add_to}
_RUN_TOOL = Program(
    "uvx", options=_UV_OPTIONS, switches=_UV_SWITCHES, values=f"{_UV_VALUES} --spec", any_flag=False,
    flags_end_at=0,
    refine=_run_tool, examples={"uvx --python 3.12 ruff@0.6 check": [Run(("ruff", "check"))]},
)
_RUN = command(switches="-m --module -s --script", any_flag=False, flags_end_at=0, refine=_run)
_GLOBAL_TOOL = command(Deed.INSTALL_GLOBALLY, operands=_own_package)
_PUBLISH = command(Deed.PUBLISH, dry_run="--dry-run")
_PROJECT_MANAGER: Table = {
    "add remove uninstall update upgrade": command(Deed.INSTALL, when={"-g --global": Deed.INSTALL_GLOBALLY}),
    "install sync": command(switches="-g --global", refine=_synchronise),
    "lock check export version fmt lint clean requirements verify use": worker("", {"-o": output}),
    "init new": command(Deed.WORK, operands=(add_to,)),
    "build": _build(),
    "test": tester(),
    "show list info graph tree about search outdated status dep project debug": NOTHING,
    "run": replace(_RUN, values="-e"),
    "publish upload": _PUBLISH,
    "env venv": {"info list show find activate": NOTHING, "use create remove prune": Deed.INSTALL},
    "self global": group({"show list": NOTHING}, does=Deed.INSTALL_GLOBALLY),
    "config": command(switches="--local --list", refine=_config),
    "cache": {"list info dir": NOTHING, "clear": Deed.CHANGE_MACHINE},
    "shell": Deed.INTERACTIVE,
    "source task python": {"show list": NOTHING},
}

PROGRAMS = (
    tool(
        "pip", _PIP, values="--python --log --proxy --cache-dir",
        examples={
            "pip install -r requirements.txt": [Deed.INSTALL],
            "pip install -e . six": [Deed.INSTALL_IN_ENVIRONMENT],
            "pip install --user httpie": [Deed.INSTALL_GLOBALLY],
            "pip install --target deps six": [add_to("deps")],
            "pip uninstall -y Shall==1.0": [Deed.DISARM, Deed.INSTALL_IN_ENVIRONMENT],
        },
    ),
    tool(
        "uv",
        {
            "run": _RUN,
            "pip": _PIP,
            "add remove": Deed.INSTALL,
            "sync lock export version": worker("", options={"-o": output}),
            "init": command(Deed.WORK, switches="--package", operands=(add_to,)),
            "build": _build(),
            "format": formatter(),
            "tree workspace": NOTHING,
            "audit": Deed.QUERY,
            "venv": command(refine=_new_environment, values="--prompt"),
            "publish": _PUBLISH,
            "tool": {
                "run": _RUN_TOOL,
                "list dir": NOTHING,
                "install uninstall upgrade update-shell": _GLOBAL_TOOL,
            },
            "python": {"list find dir": NOTHING, "pin": Deed.WORK, "install uninstall": Deed.CHANGE_MACHINE},
            "cache": {"dir size": NOTHING, "clean prune": Deed.CHANGE_MACHINE},
            "self": {"version": NOTHING, "update": Deed.INSTALL_GLOBALLY},
        },
        switches=_UV_SWITCHES, values=_UV_VALUES, options=_UV_OPTIONS,
        examples={
            "uv run --with rich -m app": [Run(("python", "-m", "app"), in_project=True)],
            "uv run tools/seed.py": [Run(("python", "tools/seed.py"), in_project=True)],
            "uv run --odd x y": [Unknown("the flag --odd"), Run(("x", "y"), in_project=True)],
            "uv pip install rich": [Deed.INSTALL],
        },
    ),
    _RUN_TOOL,
    tool("pipx", {
        "run": _RUN_TOOL,
        "list environment": NOTHING,
        "install uninstall reinstall upgrade inject uninject runpip ensurepath upgrade-all": _GLOBAL_TOOL,
        "uninstall-all reinstall-all": Deed.DISARM,
    }),
    tool(
        "poetry pdm hatch rye pipenv pixi flit", _PROJECT_MANAGER, switches="-q --quiet -v --verbose",
        values="--env --environment -P --project", options={"-C --directory": Enter},
    ),
    tool("conda mamba micromamba", {
        "list info search repoquery export compare activate deactivate doctor": NOTHING,
        "run": runs(in_project=True, switches="--no-capture-output --live-stream", options={"--cwd": Enter}),
        "install update upgrade": command(Deed.INSTALL_IN_ENVIRONMENT, operands=_own_package),
        "remove uninstall": command(
            Deed.INSTALL_IN_ENVIRONMENT, when={"--all": Deed.DISRUPT_MACHINE}, operands=_own_package,
        ),
        "create clean init": Deed.CHANGE_MACHINE,
        "env": {"list export": NOTHING, "create update": Deed.CHANGE_MACHINE, "remove": Deed.DISRUPT_MACHINE},
        "config": command(Deed.CHANGE_MACHINE, when={"--show --get --show-sources": NOTHING}),
        "build": Deed.WORK,
    }, values="-n --name -p --prefix -c --channel", dry_run="--dry-run"),
    screened("venv virtualenv", values="-p --python --prompt", refine=_new_environment),
    screened("ensurepip pip-sync", Deed.INSTALL_IN_ENVIRONMENT),
    tool("twine", {"check": Deed.WORK, "upload register": Deed.PUBLISH}),
    tool("maturin", {"build develop sdist new init": worker(""), "publish upload": Deed.PUBLISH}),
    screened("setup.py", refine=_setup_py),
)
