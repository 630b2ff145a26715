"""Requests that a tool makes to an address, and the secrets that they would carry."""

import re
from collections.abc import Callable

from shall.effects import Connect, Effect, Read, intent, marks

# Puts `marks.SECRET` in the place of each secret.
Mask = Callable[[str], str]

_PARAMETER = re.compile(r"[?&#;]([\w.-]{1,60})=([^&#;\s]{8,})")
_LOGIN = re.compile(r"\w+://[^/?#@:]*:[^/?#@]+@")
# A signed link carries its own leave, for its own host.
_SIGNED = re.compile(r"x-(amz|goog)-", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(?i)your|example|placeholder|xxxx|[<{$]|%3c|%7b")


def request_to(address: str, mask: Mask, method: str = "GET", body: str = "", headers: str = "") -> Effect:
    """`body` and `headers` are masked already."""
    address = address.strip().removeprefix("view-source:")
    if address.lower().startswith("file://"):
        return Read(path_of(address))
    logs_in = _LOGIN.match(address) or any(map(_is_credential, _PARAMETER.finditer(address)))
    return Connect(mask(address), method, body, marks.SECRET if logs_in else headers)


def path_of(address: str) -> str:
    path = address[len("file://") :].removeprefix("localhost")
    return re.sub(r"%([2-7][0-9a-fA-F])", lambda code: chr(int(code[1], 16)), path)


def _is_credential(parameter: re.Match[str]) -> bool:
    name, value = parameter.groups()
    is_made_up = _PLACEHOLDER.search(value) or not re.search(r"\d|\w{20}", value)
    return intent.names_a_secret("_".join(intent.words_of(name))) and not (is_made_up or _SIGNED.match(name))
