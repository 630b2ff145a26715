"""Which AWS service and operation a request is for, and where botocore's rules send it.

A signature names the service only loosely: a dozen services sign as `sagemaker`, each with its own host.
"""

import functools
import gzip
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

from botocore.endpoint_provider import EndpointProvider
from botocore.exceptions import BotoCoreError
from botocore.loaders import Loader

from shall.sandbox.base.outside import Forbidden
from shall.sandbox.base.requests import Request

Model = Mapping[str, Any]
# Its own models alone: one in ~/.aws/models could be anything.
_LOADER = Loader([Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)
_LABEL = re.compile(r"\{(\w+)(\+?)\}")
_KEY_FIELDS = {"secretaccesskey", "sessiontoken"}


@dataclass(frozen=True)
class AwsEndpoint:
    url: str
    # The region to sign for, which for a global service is not the caller's.
    region: str


@dataclass(frozen=True)
class AwsCall:
    # As the aws command spells it.
    service: str
    # Empty if the request fits none that botocore knows.
    operation: str = ""

    @property
    def endpoint_variable(self) -> str:
        name = _model(self.service)["metadata"]["serviceId"]
        return "AWS_ENDPOINT_URL_" + re.sub("[ -]", "_", name).upper()

    @property
    def returns_keys(self) -> bool:
        shapes = _model(self.service)["shapes"]
        pending, seen = [self._definition.get("output", {}).get("shape")], {None}
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                members = shapes[name].get("members", {})
                if {member.lower() for member in members} >= _KEY_FIELDS:
                    return True
                pending += [member["shape"] for member in members.values()]
        return False

    def endpoint(
        self, region: str, request: Request, *, fips: bool = False, dual: bool = False
    ) -> AwsEndpoint:
        definition, given = self._definition, dict(self._arguments(request))
        rules = _LOADER.load_service_model(self.service, "endpoint-rule-set-1")
        parameters = {name: each["value"] for name, each in definition.get("staticContextParams", {}).items()}
        for name, member in self._members.items():
            # The client has put a bucket in the path, where it stays.
            if "contextParam" in member and name in given and name != "Bucket":
                parameters[member["contextParam"]["name"]] = given[name]
        parameters |= {"Region": region, "UseFIPS": fips, "UseDualStack": dual}
        known = {name: value for name, value in parameters.items() if name in rules["parameters"]}
        try:
            found = EndpointProvider(rules, _LOADER.load_data("partitions")).resolve_endpoint(**known)
        except BotoCoreError as error:
            raise Forbidden(f"{self.service} has no endpoint for this request: {error}") from None
        scheme, _, place = found.url.partition("://")
        if scheme != "https":
            raise Forbidden(f"{self.service} is served on this machine: see network.local_ports")
        prefix = _LABEL.sub(
            lambda m: given.get(m[1], ""), definition.get("endpoint", {}).get("hostPrefix", "")
        )
        if not re.fullmatch(r"([A-Za-z0-9][A-Za-z0-9-]*[.-])*", prefix):
            raise Forbidden(f"the host of this {self.service} request cannot be worked out")
        schemes = found.properties.get("authSchemes", [])
        signed_for = next((each["signingRegion"] for each in schemes if "signingRegion" in each), region)
        return AwsEndpoint(f"https://{'' if place.startswith(prefix) else prefix}{place}", signed_for)

    @property
    def _definition(self) -> Model:
        definition: Model = _model(self.service)["operations"].get(self.operation, {})
        return definition

    @property
    def _members(self) -> Model:
        shape = _model(self.service)["shapes"].get(self._definition.get("input", {}).get("shape"), {})
        members: Model = shape.get("members", {})
        return members

    def _arguments(self, request: Request) -> Iterator[tuple[str, str]]:
        """Those in the headers and the address that could be part of a host name."""
        path = _path_pattern(self._definition.get("http", {}).get("requestUri", "/")).fullmatch(request.path)
        places = {"header": request.headers, "uri": path.groupdict() if path else {}}
        places["querystring"] = dict(parse_qsl(request.query))
        for name, member in self._members.items():
            place, key = places.get(member.get("location"), {}), member.get("locationName", name)
            value = unquote(place.get(key) or place.get(key.lower(), ""))
            if re.fullmatch(r"[A-Za-z0-9-]{1,63}", value):
                yield name, value


def identify(signing_name: str, request: Request, fields: Mapping[str, str]) -> AwsCall | None:
    """`fields` are those of the query and of a form in the body. None if botocore has no such service."""
    services = _by_signing_name().get(signing_name, [])
    # The aws command and most SDKs name the service here. It only settles a tie.
    said = re.findall(r"(?:md/command#|api/)([\w-]+)", request.headers.get("user-agent", "").lower())
    hints = {re.sub(r"\W|_", "", name) for name in said}

    def rank(call: AwsCall, fit: int) -> tuple[bool, bool, int, bool, int]:
        names = call.service, _model(call.service)["metadata"]["serviceId"].lower()
        named = any(re.sub(r"\W", "", name) in hints for name in names)
        return bool(call.operation), named, fit, call.service == signing_name, -len(call.service)

    found = [(AwsCall(service), 0) for service in services]
    found += [(AwsCall(s, operation), fit) for s in services for operation, fit in _fits(s, request, fields)]
    return max(found, key=lambda each: rank(*each))[0] if found else None


def _fits(service: str, request: Request, fields: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """The operations that the request could be, each with how much of it is spelt out."""
    model = _model(service)
    about, operations = model["metadata"], model["operations"]
    if about["protocol"].startswith("rest-"):
        query = dict(parse_qsl(request.query, keep_blank_values=True))
        for name, operation in operations.items():
            uri = operation["http"]["requestUri"]
            fixed = dict(parse_qsl(uri.partition("?")[2], keep_blank_values=True))
            alike = operation["http"]["method"] == request.method and fixed.items() <= query.items()
            if alike and _path_pattern(uri).fullmatch(request.path):
                yield name, len(_LABEL.sub("", uri))
        return
    prefix, _, name = request.headers.get("x-amz-target", "").rpartition(".")
    if in_path := re.fullmatch(r"/service/([^/]+)/operation/(\w+)", request.path):
        prefix, name = in_path.groups()
    if prefix == about.get("targetPrefix") and name in operations:
        yield name, 1
    elif fields.get("Version") == about["apiVersion"] and fields.get("Action") in operations:
        yield fields["Action"], 1


@functools.cache
def _path_pattern(uri: str) -> re.Pattern[str]:
    parts = re.split(r"\{([^}]+)\}", uri.partition("?")[0].rstrip("/"))
    for at in range(len(parts)):
        if at % 2 == 0:
            parts[at] = re.escape(parts[at])
        else:
            name = parts[at].removesuffix("+")
            group = f"?P<{name}>" if name.isidentifier() else ""
            parts[at] = f"({group}{'.+' if parts[at].endswith('+') else '[^/]+'})"
    return re.compile("".join(parts) + "/?")


def _model(service: str) -> Model:
    model: Model = _LOADER.load_service_model(service, "service-2")
    return model


@functools.cache
def _by_signing_name() -> dict[str, list[str]]:
    """From the head of each model, since loading them all would take seconds."""
    services: dict[str, list[str]] = {}
    latest = {f.parts[-3]: f for f in sorted(Path(Loader.BUILTIN_DATA_PATH).glob("*/*/service-2.json*"))}
    for service, file in latest.items():
        with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as stream:
            head = dict(re.findall(rb'"(signingName|endpointPrefix)": ?"([^"]+)"', stream.read(2048)))
        about = {k.decode(): v.decode() for k, v in head.items()} or _model(service)["metadata"]
        services.setdefault(about.get("signingName") or about["endpointPrefix"], []).append(service)
    return services
