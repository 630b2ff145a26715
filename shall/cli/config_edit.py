"""`shall config init`, `set`, `list` and `inject`."""

import json
import os
import re
import sys
import tomllib
import typing
from pathlib import Path
from typing import Annotated, Any

import tomlkit
import typer
from pydantic import BaseModel

from shall.cli.common import JsonOption, ProjectRootOption, current_settings, say
from shall.cli.settings_view import MASK, flattened, masked
from shall.config import Folders, find_project, organisation, replace_file
from shall.config.edit import editing
from shall.config.load import VARIABLES, parse_table, read_file
from shall.config.sandbox import VARIABLE_NAME
from shall.config.section import not_known
from shall.config.settings import Options
from shall.core.errors import ShallError
from shall.sandbox.base.vault import read_secrets, vault_file, vault_files, write_secrets

GlobalOption = Annotated[bool, typer.Option("--global", help="For every project, not only this one.")]
TEMPLATE = """\
# Settings for shall. `shall config` shows all that are in force.
# Secrets are kept apart: `shall config set GH_TOKEN`.

[snapshot]
# keep = 50
# quiet_seconds = 15
# file_threshold = 50

[sandbox]
# readable = ["~/datasets"]

[network]
# allow = ["example.com", "*.example.org"]
# private = ["*.corp.example", "10.1.0.0/16"]
# local_ports = [5432]
# repositories = ["github.com/me/*"]
# ssh_hosts = ["staging"]

[env]
# keep = ["MY_CUSTOM_VAR"]
"""


def init(everywhere: GlobalOption = False, project_root: ProjectRootOption = None) -> None:
    """Create a settings file with commented examples, outside the project."""
    path = _settings_file(*_scope(everywhere, project_root))
    if path.exists():
        say(f"{path} already exists, and was left as it is.")
    else:
        replace_file(path, TEMPLATE.encode())
        say(f"Created {path}")


def set_value(
    key: Annotated[str, typer.Argument(help="A setting (network.allow) or a secret (GH_TOKEN).")],
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="[VALUE]...", help="Left out, it is read from a hidden prompt or stdin."),
    ] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Remove the setting or secret.")] = False,
    add: Annotated[bool, typer.Option("--add", help="Add to a list, keeping what it holds.")] = False,
    everywhere: GlobalOption = False,
    project_root: ProjectRootOption = None,
) -> None:
    """Set a setting or a secret, for this project or with --global for all."""
    folders, project = _scope(everywhere, project_root)
    if unset and values:
        raise ShallError("--unset takes no value")
    is_secret = re.fullmatch(VARIABLE_NAME, key) and key.isupper()
    if add and (unset or is_secret or not _locate(key)[1]):
        raise ShallError("--add takes a setting that is a list, and values for it")
    if is_secret:
        path = vault_file(folders, project)
        _set_secret(path, key, None if unset else _single(key, values or [_read_value(key)]))
    else:
        path = _settings_file(folders, project)
        names, is_list = _locate(key)
        if not unset:
            _check_policy_name(names)
        given = None if unset else values or [_read_value(key)]
        _set_setting(path, names, None if given is None else _typed(names, given, is_list), add)
    say(f"{'Removed' if unset else 'Added to' if add else 'Set'} {key} in {path}")
    if not (is_secret or unset) and _is_organisations(key):
        say(f"Your organisation sets it too, and {organisation.POLICY_FILE} has the last word.")
    if key in VARIABLES and not unset:
        say(f"Only `shall run` reads it. The gate's own setting is {VARIABLES[key]}.")


def inject(
    upstream: Annotated[str, typer.Option(help="Where the requests go: https://api.company.com")],
    path: Annotated[str, typer.Option(help="Where they start, under $SHALL_PROXY_URL: /company")],
    header: Annotated[
        list[str] | None, typer.Option(help="A header to add: 'Authorization: Bearer ${TOKEN}'. Repeatable.")
    ] = None,
    everywhere: GlobalOption = False,
    project_root: ProjectRootOption = None,
) -> None:
    """Add a route on which the sandbox's proxy adds headers that the agent never sees."""
    headers = {}
    for line in header or ():
        name, _, value = line.partition(":")
        if not value.strip():
            raise ShallError("write a header as 'Name: value', in single quotes so that ${NAME} survives")
        headers[name.strip()] = value.strip()
    path = "/" + path.strip("/")
    file = _settings_file(*_scope(everywhere, project_root))
    with editing(file) as document:
        routes = document.setdefault("network", tomlkit.table()).setdefault("inject", tomlkit.aot())
        for index in reversed(range(len(routes))):
            if routes[index]["path"].rstrip("/") == path:
                del routes[index]
        routes.append({"upstream": upstream, "path": path, "headers": headers})
    say(f"In the sandbox, $SHALL_PROXY_URL{path} now leads to {upstream}. Saved in {file}")


def list_values(as_json: JsonOption = False, project_root: ProjectRootOption = None) -> None:
    """List the settings that you have set, and your secrets, masked."""
    settings = current_settings(project_root)
    values = masked(settings.options.model_dump(mode="json", exclude_unset=True))
    secrets = {name: str(path) for path in vault_files(settings) for name in read_secrets(path)}
    if as_json:
        print(json.dumps({"settings": values, "secrets": dict.fromkeys(secrets, MASK)}, indent=2))
        return
    for key, value in flattened(values):
        say(f"{key} = {json.dumps(value, ensure_ascii=False)}  # {settings.sources.get(key, 'default')}")
    for name, source in secrets.items():
        say(f"{name} = {MASK}  # {source}")
    if not values and not secrets:
        say("Nothing is set. `shall config` shows the defaults.")


def _is_organisations(key: str) -> bool:
    """Lists add up, so theirs take nothing from the user's."""
    table = parse_table(read_file(organisation.POLICY_FILE), organisation.POLICY_FILE)
    return any(name == key and not isinstance(value, list) for name, value in flattened(table))


def _scope(everywhere: bool, project_root: Path | None) -> tuple[Folders, Path | None]:
    """Without loading the settings, so that a fault in one file does not block changes to another."""
    project = None if everywhere else find_project(os.getcwd(), os.environ, project_root)
    if project is None and not everywhere:
        raise ShallError("the home folder and / are not projects: run this inside one, or pass --global")
    return Folders.of(os.environ), project


def _settings_file(folders: Folders, project: Path | None) -> Path:
    return folders.config_file if project is None else folders.project_config_file(project)


def _read_value(key: str) -> str:
    if sys.stdin.isatty():
        return str(typer.prompt(key, hide_input=True))
    try:
        return sys.stdin.buffer.read(2**16 + 4).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ShallError(f"the value for {key} is not UTF-8") from None


def _single(key: str, values: list[str]) -> str:
    if len(values) > 1:
        raise ShallError(f"{key} takes one value: put it in quotes")
    return values[0].strip()


def _set_secret(path: Path, name: str, value: str | None) -> None:
    secrets = read_secrets(path)
    if value is None:
        if secrets.pop(name, None) is None:
            raise ShallError(f"{name} is not set in {path}")
    elif not value or "\0" in value or len(value.encode(errors="replace")) > 2**16:
        raise ShallError(f"the value for {name} must be text, not empty and at most 64 KB")
    else:
        secrets[name] = value
    write_secrets(path, secrets)


def _locate(key: str) -> tuple[list[str], bool]:
    """The names that lead to a setting, and whether it is a list."""
    model: type[BaseModel] = Options
    names = []
    while True:
        name, _, key = key.partition(".")
        if name not in model.model_fields:
            raise ShallError(not_known("setting", name, model.model_fields) + " (secrets are in capitals)")
        names.append(name)
        kind = model.model_fields[name].annotation
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            if not key:
                raise ShallError(f"{name} is a table, with the keys {', '.join(kind.model_fields)}")
            model = kind
        elif key:
            # The keys of a table such as `kinds` have dots of their own.
            return [*names, key], False
        else:
            return names, tuple in map(typing.get_origin, (kind, *typing.get_args(kind)))


def _check_policy_name(names: list[str]) -> None:
    """A misspelt one would turn every later call into an ask."""
    from shall.policy.capabilities import CAPABILITIES
    from shall.policy.kinds import KINDS

    for table, what, known in (("kinds", "kind", KINDS), ("capabilities", "capability", CAPABILITIES)):
        if names[0] == table and names[-1] not in known:
            raise ShallError(not_known(what, names[-1], known))


def _typed(names: list[str], given: list[str], is_list: bool) -> object:
    """The value as TOML should hold it: `false` as a boolean, `5432` as a number."""
    key = ".".join(names)
    value: Any
    if not is_list:
        value = _single(key, given)
    elif given[0].startswith("["):
        try:
            value = tomllib.loads("list = " + " ".join(given))["list"]
        except tomllib.TOMLDecodeError:
            raise ShallError(f"{key}: write a list as separate words, or as a TOML array") from None
    else:
        value = [item.strip() for word in given for item in word.split(",") if item.strip()]
    for name in reversed(names):
        value = {name: value}
    table = parse_table(tomlkit.dumps(value).encode(), "nothing was changed")
    value = Options.model_validate(table).model_dump(mode="json", exclude_unset=True)
    for name in names:
        value = value[name]
    return value


def _set_setting(path: Path, names: list[str], value: Any, add: bool) -> None:
    with editing(path) as document:
        table: Any = document
        for name in names[:-1]:
            table = table.setdefault(name, {})
        if add and names[-1] in table:
            held = table[names[-1]]
            held.extend(item for item in value if item not in held)
        elif value is not None:
            table[names[-1]] = value
        elif table.pop(names[-1], None) is None:
            raise ShallError(f"{'.'.join(names)} is not set in {path}")
