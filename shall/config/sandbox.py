"""The tables that `shall run` reads: `[sandbox]`, `[network]`, `[env]` and `[commands]`."""

import ipaddress
import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_validator

from shall.config.section import Section, Text

VARIABLE_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


def _shaped(pattern: str, expected: str, *, lower: bool = False) -> Any:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"{value!r} is not {expected}")
        return value.lower() if lower else value

    return AfterValidator(check)


Folder = Annotated[Text, _shaped(r"(/|~/)[^\0]*", "a path that starts with / or ~/")]
HostPattern = Annotated[
    Text,
    _shaped(r"[\w*.-]+(:\d{1,5})?", "a host such as example.com, *.example.org or host:8443", lower=True),
]
PrivatePattern = Annotated[Text, AfterValidator(lambda value: _check_private(value.lower()))]
Login = Annotated[Text, _shaped(r"([\w.-]+@)?[\w*.-]+(:\d{1,5})?", "a host such as staging or me@host:2222")]
RepositoryPattern = Annotated[
    Text, _shaped(r"[\w.-]+(:\d{1,5})?/\S+", "a repository such as github.com/me/* (no scheme)", lower=True)
]
Program = Annotated[Text, _shaped(r"\w[\w.+-]*", "the name of a program")]
Variable = Annotated[Text, _shaped(VARIABLE_NAME, "the name of a variable")]


def check_upstream(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an http:// or https:// address")
    if parts.username or parts.query or parts.fragment:
        raise ValueError("must have no user name, query or fragment")
    return url.rstrip("/")


def _check_private(value: str) -> str:
    """Only a name's start may be a wildcard: `10.*` would match 10.evil.example."""
    if not re.fullmatch(r"(\*\.)?[\w.-]+(:\d{1,5})?", value):
        try:
            ipaddress.ip_network(value, strict=False)
        except ValueError:
            expected = "a host such as wiki.corp:8443 or *.corp.example, or a range such as 10.1.0.0/16"
            raise ValueError(f"{value!r} is not {expected}") from None
    return value


class SandboxSettings(Section):
    readable: tuple[Folder, ...] = ()
    writable: tuple[Folder, ...] = ()
    allow_branch_deletion: bool = False
    allow_repository_deletion: bool = False
    allow_publishing: bool = False


class Injection(Section):
    upstream: Annotated[Text, AfterValidator(check_upstream)]
    path: Annotated[Text, _shaped(r"(/\w[\w.~-]*)+/?", "a path such as /company")]
    # A value may name a secret as ${NAME}.
    headers: dict[str, Text] = Field(default_factory=dict, repr=False)

    @field_validator("headers")
    @classmethod
    def _are_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not value.isprintable():
                raise ValueError(f"{name!r} must be a header's name, with a value of one line")
        return headers


class NetworkSettings(Section):
    # None lets every public host through, and an empty list none.
    allow: tuple[HostPattern, ...] | None = None
    private: tuple[PrivatePattern, ...] = ()
    local_ports: tuple[Annotated[int, Field(ge=1024, le=65535)], ...] = ()
    repositories: tuple[RepositoryPattern, ...] = ()
    ssh_hosts: tuple[Login, ...] = ()
    inject: tuple[Injection, ...] = ()
    # For each registry that only the project's files name, the secret that may be sent to it.
    registries: dict[Annotated[Text, AfterValidator(check_upstream)], Variable] = Field(default_factory=dict)


class EnvSettings(Section):
    keep: tuple[Annotated[Text, _shaped(r"[\w*]+", "the name of a variable")], ...] = ()


class CommandSettings(Section):
    intercept: tuple[Program, ...] = ()
    # For each intercepted program, the one secret that it gets.
    secrets: dict[Program, Variable] = Field(default_factory=dict)
