"""The current cluster, cloud account and Terraform workspace, from variables and the tools' own files."""

import configparser
import json
import os
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

from shall.effects import Target
from shall.effects.facts import System
from shall.effects.hosts import is_this_machine

Reader = Callable[[str], str | None]

# These run in a virtual machine or a container here, often on an address of their own.
_LOCAL_CLUSTER = re.compile(
    r"minikube|docker-desktop|rancher-desktop|orbstack|colima.*|microk8s|(kind|k3d)-.*"
)


def cluster(target: Target, folder: str, variables: Mapping[str, str], read: Reader) -> System | None:
    import yaml

    listed = target.file or variables.get("KUBECONFIG") or "~/.kube/config"
    texts = (read(_path(path, folder, variables)) for path in listed.split(":") if path)
    files: list[dict[str, Any]] = [yaml.load(text, yaml.BaseLoader) or {} for text in texts if text]

    def entry(sort: str, name: str) -> dict[str, Any]:
        """Of several files, the first to have it wins."""
        return next(
            (each[sort] for file in files for each in file.get(f"{sort}s") or () if each["name"] == name), {}
        )

    name = target.name or next((file["current-context"] for file in files if file.get("current-context")), "")
    host = urlsplit(entry("cluster", entry("context", name).get("cluster", "")).get("server", "")).hostname
    # A tunnel to a real cluster has a local address too, so the name has its say.
    local = bool(_LOCAL_CLUSTER.fullmatch(name)) or (is_this_machine(host or "") and "prod" not in name)
    return System(name, local, "the command" if target.name else listed) if name else None


def aws(target: Target, folder: str, variables: Mapping[str, str], read: Reader) -> System | None:
    if is_this_machine(urlsplit(variables.get("AWS_ENDPOINT_URL", "")).hostname or ""):
        return System("an emulator", True, "AWS_ENDPOINT_URL")
    files = (read(_path(f"~/.aws/{name}", folder, variables)) for name in ("config", "credentials"))
    return _named(target, variables, "AWS_PROFILE", "AWS_DEFAULT_PROFILE") or (
        System("default", False, "~/.aws") if any(files) else None
    )


def gcloud(target: Target, folder: str, variables: Mapping[str, str], read: Reader) -> System | None:
    if named := _named(target, variables, "CLOUDSDK_CORE_PROJECT"):
        return named
    home = _path(variables.get("CLOUDSDK_CONFIG") or "~/.config/gcloud", folder, variables)
    active = (
        target.file
        or variables.get("CLOUDSDK_ACTIVE_CONFIG_NAME")
        or (read(f"{home}/active_config") or "default").strip()
    )
    settings = configparser.ConfigParser(interpolation=None)
    settings.read_string(read(f"{home}/configurations/config_{active}") or "")
    project = settings.get("core", "project", fallback="")
    return System(project, False, f"gcloud's configuration {active}") if project else None


def azure(target: Target, folder: str, variables: Mapping[str, str], read: Reader) -> System | None:
    home = _path(variables.get("AZURE_CONFIG_DIR") or "~/.azure", folder, variables)
    subscriptions = json.loads(read(f"{home}/azureProfile.json") or "{}").get("subscriptions", ())
    current = (
        System(each["name"], False, "azureProfile.json") for each in subscriptions if each.get("isDefault")
    )
    return _named(target, variables) or next(current, None)


def workspace(target: Target, folder: str, variables: Mapping[str, str], read: Reader) -> System | None:
    file = os.path.join(variables.get("TF_DATA_DIR") or ".terraform", "environment")
    name = (read(_path(file, folder, variables)) or "").strip()
    return _named(target, variables, "TF_WORKSPACE") or (
        System(name, False, file) if name not in ("", "default") else None
    )


def _named(target: Target, variables: Mapping[str, str], *names: str) -> System | None:
    if target.name:
        return System(target.name, False, "the command")
    return next((System(variables[name], False, name) for name in names if variables.get(name)), None)


def _path(path: str, folder: str, variables: Mapping[str, str]) -> str:
    return os.path.join(folder, variables["HOME"] + path[1:] if path.startswith("~/") else path)


READERS = {"cluster": cluster, "aws": aws, "gcloud": gcloud, "azure": azure, "workspace": workspace}
