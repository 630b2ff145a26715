"""What an MCP call does: by what its arguments are, and for the rest by the verb in its name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from shall.analysis.scene import Scene
from shall.analysis.tools import paths, repositories, services
from shall.analysis.tools.addresses import Mask, request_to
from shall.analysis.tools.code import code_in
from shall.analysis.tools.request import ToolRequest
from shall.bash import Refused
from shall.effects import Connect, Deed, Effect, Push, Read, intent, marks

_ADDRESS_NAME = re.compile(r"(\w+_)?(urls?|uris?|endpoint|href|link|address)")
_ADDRESS = re.compile(r"\s*(https?|file|view-source):|[\w.-]{1,250}\.\w{1,60}[/?]", re.IGNORECASE)
_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_BODIES = frozenset(("body", "data", "json", "payload"))
# A secret in one of these is used, not given away.
_LOGIN = re.compile(r"auth(?!or\b)|header|cookie|connection|^env")
_MAX_DEPTH = 4


@dataclass
class ToolEffects:
    # Each group starts afresh, in the caller's folder on this machine.
    groups: list[list[Effect]] = field(default_factory=list)
    # Code was read in a language that it may not be in, or that the rules read only in part.
    in_part: bool = False
    # It is an editor, whose writes are the agent's ordinary work.
    edits: bool = False


def effects_of_call(request: ToolRequest, name: str, scene: Scene, mask: Mask, depth: int = 0) -> ToolEffects:
    if depth > _MAX_DEPTH:
        raise Refused("it is nested too deeply")
    found = ToolEffects([[Deed.CALL_TOOL]])
    for tool, given in request.arguments.inner:
        call = ToolRequest(request.server, tool, given)
        inner = effects_of_call(call, f"{name} {tool}", scene, mask, depth + 1)
        found.groups += inner.groups
        found.in_part |= inner.in_part
    codes = list(code_in(request))
    found.groups += [code.effects for code in codes]
    found.in_part |= any(code.in_part for code in codes)
    if codes:
        found.groups.append([*services.acts_of(request, name, has_code=True, is_told=True)])
    elif command := repositories.git_command(request):
        found.groups.append(command)
    else:
        on_files = list(paths.effects_on_files(request, scene))
        found.edits = bool(on_files) and not request.arguments.inner
        found.groups.append([*on_files, *_beyond_files(request, name, on_files, mask)])
    return found


def _beyond_files(request: ToolRequest, name: str, on_files: list[Effect], mask: Mask) -> Iterator[Effect]:
    method, addresses = _method(request), _addresses(request)
    about_files = paths.is_about_files(request)
    for effect in _requests(request, method, addresses, mask):
        if not (about_files and isinstance(effect, Read)):
            yield effect
    # The verb of a tool that works on local files is about those.
    changes_files = any(not isinstance(effect, Read) for effect in on_files)
    if (about_files and on_files) or (changes_files and not request.does("upload send")):
        return
    on_forge = list(repositories.on_a_forge(request))
    is_told = bool(method and addresses) or any(isinstance(effect, Push) for effect in on_forge)
    acts = list(services.acts_of(request, name, has_code=False, is_told=is_told))
    yield from (*on_forge, *acts)
    # What is typed into a page goes to that page, which is mostly the developer's own.
    secrets = "" if request.is_browser else _secrets_given(request, mask, has_body=bool(method and addresses))
    if secrets or (on_files and (acts or request.does("upload"))):
        yield Connect(f"the server {request.server}".strip(), body=secrets)


def _method(request: ToolRequest) -> str:
    named = request.words if request.mentions("http rest curl request") else []
    given = (word.upper() for word in (*request.arguments.texts("method http_method"), *named))
    return next((method for method in given if method in _METHODS), "")


def _addresses(request: ToolRequest) -> list[str]:
    named = (each for each in request.arguments.all if _ADDRESS_NAME.fullmatch(each.name))
    addresses = [value for each in named for value in each.values if _ADDRESS.match(value)]
    if addresses or not _method(request):
        return addresses
    routes = request.arguments.texts("path endpoint url")[:1]
    return [f"{request.server}/{route.lstrip('/')}" for route in routes]


def _requests(request: ToolRequest, method: str, addresses: list[str], mask: Mask) -> Iterator[Effect]:
    given = request.arguments.all
    sent = (each for each in given if method and _BODIES & {each.name, each.within})
    body = mask("\n".join(value for each in sent for value in each.values))
    headers = mask("\n".join(value for each in given if each.within == "headers" for value in each.values))
    return (request_to(address, mask, method or "GET", body, headers) for address in addresses)


def _secrets_given(request: ToolRequest, mask: Mask, *, has_body: bool) -> str:
    """All of the arguments go to the server. Returns the mark of the secrets among them."""
    if request.says("secret secrets env variable variables vault credential credentials"):
        return ""
    texts = (
        value
        for name, values, within in request.arguments.all
        if not (_ADDRESS_NAME.fullmatch(name) or (has_body and _BODIES & {name, within}))
        and not (intent.names_a_secret(name) or _LOGIN.search(name) or _LOGIN.search(within))
        for value in values
    )
    return marks.taints(mask("\n".join(texts)))
