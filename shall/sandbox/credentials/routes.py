"""The fixed routes under $SHALL_PROXY_URL: the model APIs, and those of `network.inject`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from shall.agents import AGENTS
from shall.agents.sandboxing import ModelApi
from shall.config.sandbox import VARIABLE_NAME, Injection, check_upstream
from shall.core.errors import ShallError
from shall.sandbox.base.environment import dummy
from shall.sandbox.base.outside import Forbidden
from shall.sandbox.base.requests import Door, Forward, Request

# The dummy is swapped in these alone. In another header the upstream might repeat the real key.
_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key", "api-key")
_MINTING = re.compile(
    r"/(organizations?|oauth/token|key/(generate|regenerate))(/|$)|api_keys?(/|$)"
    r"|/(client_secrets|auth_?tokens|realtime/\w*sessions)(/|:|$)"
)
_REFERENCE = re.compile(rf"\$\{{({VARIABLE_NAME})\}}")
MODEL_APIS = tuple(dict.fromkeys(api for agent in AGENTS.values() for api in agent.sandboxing.apis))


@dataclass(frozen=True)
class Route:
    path: str
    upstream: str
    # Real keys by their dummies, for a model API.
    swaps: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Headers that are set whatever the request had.
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)
    # The variable that holds this route's address inside, and those that hold its dummies.
    variable: str = ""
    key_variables: tuple[str, ...] = ()

    def variables(self, door: Door) -> dict[str, str]:
        address = {self.variable: door.url + self.path} if self.variable else {}
        return address | {name: dummy(name) for name in self.key_variables}

    def forward(self, request: Request) -> Forward:
        if _MINTING.search(request.plain_path()) and self.swaps:
            raise Forbidden("requests that manage or mint API keys are not passed on")
        headers = dict(request.headers)
        parameters = request.query.split("&")
        for fake, key in self.swaps.items():
            if f"key={fake}" in parameters:
                parameters.remove(f"key={fake}")
                headers["x-goog-api-key"] = fake
            for name in _KEY_HEADERS:
                if headers.get(name) in (fake, f"Bearer {fake}"):
                    headers[name] = headers[name].replace(fake, key)
        upstream = urlsplit(self.upstream)
        query = "&".join(parameters)
        target = (upstream.path + request.path.removeprefix(self.path) or "/") + (query and f"?{query}")
        origin = f"{upstream.scheme}://{upstream.netloc}"
        return Forward(self.path, origin, target, headers | dict(self.headers), self.secrets)


def model_route(api: ModelApi, url: str, env: Mapping[str, str]) -> Route:
    try:
        upstream = check_upstream(url.strip())
    except ValueError as error:
        raise ShallError(f"{api.url_variable or api.name}: the base URL {error}") from None
    names = tuple(filter(env.get, api.key_variables))
    swaps = {dummy(name): _one_line(name, env) for name in names}
    return Route(api.path, upstream, swaps, {}, (*swaps.values(),), api.url_variable, names)


def model_routes(env: Mapping[str, str]) -> list[Route]:
    """One for each API that has a key or an address. A subscription login needs none."""
    return [
        model_route(api, env.get(api.url_variable) or api.default_url, env)
        for api in MODEL_APIS
        if any(map(env.get, (api.url_variable, *api.key_variables)))
    ]


def injected_routes(rules: Iterable[Injection], env: Mapping[str, str]) -> list[Route]:
    """A later rule for a path, such as the project's, replaces an earlier one."""
    routes = []
    for path, rule in {rule.path.rstrip("/"): rule for rule in rules}.items():
        names = [name for value in rule.headers.values() for name in _REFERENCE.findall(value)]
        if missing := next((name for name in names if not env.get(name)), None):
            raise ShallError(f"the route {path} needs {missing}: run `shall config set {missing}`")
        headers = {
            name.lower(): _REFERENCE.sub(lambda match: _one_line(match[1], env), value)
            for name, value in rule.headers.items()
        }
        # A secret may also be written out in the header.
        literal = [v.split()[-1] for n, v in headers.items() if v and re.search("auth|key|token|secret", n)]
        secrets = (*(_one_line(name, env) for name in names), *literal)
        routes.append(Route(path, rule.upstream, headers=headers, secrets=secrets))
    return routes


def follow_route(routes: Sequence[Route], request: Request, prefix: str) -> Forward:
    if request.target.startswith(prefix + "/"):
        request = replace(request, target=request.target.removeprefix(prefix))
        for route in sorted(routes, key=lambda route: -len(route.path)):
            if (request.path + "/").startswith(route.path + "/"):
                return route.forward(request)
    raise Forbidden("no route has this path; `shall config inject` adds one")


def _one_line(name: str, env: Mapping[str, str]) -> str:
    value = env[name].strip()
    if not value.isprintable():
        raise ShallError(f"{name} holds a line break or a control character, so it cannot go in a header")
    return value
