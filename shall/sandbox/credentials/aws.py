"""aws and its SDKs: they sign with a dummy key for our endpoint, and the request is signed again outside."""

import configparser
import contextlib
import hashlib
import json
import re
import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from shall.sandbox.base.environment import dummy
from shall.sandbox.base.outside import Forbidden, Outside, Remedy
from shall.sandbox.base.requests import Door, Forward, Request
from shall.sandbox.credentials.sigv4 import Keys, authorization

if TYPE_CHECKING:
    from shall.sandbox.credentials.aws_services import AwsCall

# Outside S3 the signature covers the body, which must therefore be held.
MAX_BODY_BYTES = 100 * 1024 * 1024
_SIGNED = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(\w+)/\d{8}/([a-z]{2,4}(?:-[a-z]+)+-\d)/([A-Za-z][A-Za-z0-9-]*)"
    r"/aws4_request, ?SignedHeaders=([^,]+),.*"
)
_MINTING_ACTION = re.compile(
    r"assume.*|(create|get|generate|reset|update|upload|download|register).*"
    r"(token(withiam)?|tokenfor\w+|credentials?(foridentity|withiam)?|accesskey|apikey|keypair|loginprofile"
    r"|sshpublickey|signingcertificate|accessdetails|presigned\w*url)"
)
_MINTING_PATH = re.compile(
    r"(authorization-token|/credentials?|/token|/apikeys|/dataaccess|assume-role[\w-]*)$"
)


class Aws:
    def __init__(self, outside: Outside, door: Door) -> None:
        self._outside, self._door = outside, door
        self._dummy_id = f"SHALLDUMMY{door.token.upper():0<10}"
        self._cached: tuple[Keys, float] | None = None

    @property
    def is_set_up(self) -> bool:
        names = ("AWS_ACCESS_KEY_ID", "AWS_PROFILE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE")
        return any(map(self._outside.env.get, names)) or (self._outside.home / ".aws").is_dir()

    def variables(self) -> dict[str, str]:
        env = self._outside.env
        region = env.get("AWS_REGION") or env.get("AWS_DEFAULT_REGION") or self._profile().get("region")
        return {
            "AWS_ENDPOINT_URL": f"http://{self._door.host}",
            "AWS_ACCESS_KEY_ID": self._dummy_id,
            "AWS_SECRET_ACCESS_KEY": dummy("AWS_SECRET_ACCESS_KEY"),
            "AWS_EC2_METADATA_DISABLED": "true",
            # `data.127.0.0.1` leads nowhere, so the prefix is added outside.
            "AWS_DISABLE_HOST_PREFIX_INJECTION": "true",
            **({"AWS_REGION": region, "AWS_DEFAULT_REGION": region} if region else {}),
        }

    def forward(self, request: Request) -> Forward:
        from shall.sandbox.credentials.aws_services import identify

        signed = _SIGNED.fullmatch(request.headers["authorization"])
        if signed is None or signed[1] != self._dummy_id:
            raise Forbidden("this AWS request is not signed with the sandbox's own key and a known region")
        region, service = signed[2], signed[3]
        body = b"" if service == "s3" else request.whole_body(MAX_BODY_BYTES)
        fields = parse_qsl(request.query) + parse_qsl(body.decode("latin-1"))
        call = identify(service, request, dict(fields))
        if call and (call.returns_keys or _MINTING_ACTION.fullmatch(call.operation.lower())):
            raise Forbidden("requests that mint credentials are not passed on")
        if service == "s3":
            digest = _claimed_digest(request)
        else:
            self._check(request, service, fields)
            digest = hashlib.sha256(body).hexdigest()
        url, region = self._endpoint(call, service, region, request)
        endpoint = urlsplit(url)
        keys = self._keys()
        headers = {name: value for name, value in request.headers.items() if name != "x-amz-security-token"}
        headers |= {"host": endpoint.netloc, "x-amz-date": datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")}
        if keys.session:
            headers["x-amz-security-token"] = keys.session
        names = {*signed[4].split(";"), "host", "x-amz-date", "x-amz-security-token"} - {"authorization"}
        covered = {name: headers[name] for name in names if name in headers}
        target = endpoint.path.rstrip("/") + request.target
        headers["authorization"] = authorization(
            keys, region, service, request.method, target, covered, digest
        )
        return Forward(
            "aws", f"{endpoint.scheme}://{endpoint.netloc}", target, headers, (keys.secret, keys.session)
        )

    def _check(self, request: Request, service: str, fields: list[tuple[str, str]]) -> None:
        """By every action that the request names, since a server may not read it as botocore would."""
        if service != "monitoring":
            request.require_plain_body()
        actions = [value for name, value in fields if name.lower() == "action"]
        actions += request.headers.get("x-amz-target", "").split(",")
        path = request.plain_path()
        actions += re.findall(r"/operation/(\w+)", path)
        named = {action.rpartition(".")[2].strip().lower() for action in actions if action}
        if (
            (service == "sts" and named != {"getcalleridentity"})
            or service == "s3express"
            or any(map(_MINTING_ACTION.fullmatch, named))
            or _MINTING_PATH.search(path)
        ):
            raise Forbidden("requests that mint credentials are not passed on")
        if (
            "deleterepository" in named
            and not self._outside.settings.options.sandbox.allow_repository_deletion
        ):
            raise Forbidden(
                "deleting a repository needs sandbox.allow_repository_deletion",
                Remedy("sandbox.allow_repository_deletion"),
            )

    def _endpoint(
        self, call: "AwsCall | None", service: str, region: str, request: Request
    ) -> tuple[str, str]:
        """The address, and the region to sign for."""
        env, profile = self._outside.env, self._profile()
        names = [f"AWS_ENDPOINT_URL_{service.upper().replace('-', '_')}", "AWS_ENDPOINT_URL"]
        own = [
            *map(env.get, [call.endpoint_variable, *names] if call else names),
            profile.get("endpoint_url"),
        ]
        if url := next(filter(None, own), None):
            return url, region
        if call is None:
            return f"https://{service}.{region}.amazonaws.com{'.cn' * region.startswith('cn-')}", region
        fips, dual = (
            (env.get(f"AWS_{key.upper()}") or profile.get(key, "")).lower() == "true"
            for key in ("use_fips_endpoint", "use_dualstack_endpoint")
        )
        found = call.endpoint(region, request, fips=fips, dual=dual)
        return found.url, found.region

    def _profile(self, variable: str = "AWS_CONFIG_FILE", file: str = "config") -> dict[str, str]:
        env = self._outside.env
        name = env.get("AWS_PROFILE") or "default"
        parser = configparser.RawConfigParser(strict=False)
        # The aws client reports a faulty file itself, when it is asked for the keys.
        with contextlib.suppress(configparser.Error, UnicodeDecodeError):
            parser.read(env.get(variable) or self._outside.home / ".aws" / file, encoding="utf-8-sig")
        return next((dict(parser[title]) for title in (f"profile {name}", name) if title in parser), {})

    def _keys(self) -> Keys:
        names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
        saved = {k.upper(): v for k, v in self._profile("AWS_SHARED_CREDENTIALS_FILE", "credentials").items()}
        for source in (self._outside.env, {} if "role_arn" in self._profile() else saved):
            if source.get(names[0]) and source.get(names[1]):
                return Keys(*(source.get(name, "").strip() for name in names))
        # Roles, single sign-on and credential programs are left to the client.
        if self._cached is None or self._cached[1] < time.time():
            try:
                found = json.loads(self._outside.output("aws", "configure", "export-credentials"))
                keys = Keys(found["AccessKeyId"], found["SecretAccessKey"], found.get("SessionToken", ""))
            except (ValueError, KeyError):
                raise Forbidden(
                    "no AWS keys were found: try `aws configure export-credentials` outside"
                ) from None
            self._cached = keys, time.time() + 300
        return self._cached[0]


def _claimed_digest(request: Request) -> str:
    """S3 signs the hash that a header gives, so its bodies can stream."""
    digest = request.headers.get("x-amz-content-sha256", "")
    if not digest or digest.startswith("STREAMING-AWS4"):
        raise Forbidden("uploads that sign each chunk cannot be signed again: turn chunked encoding off")
    if "session" in dict(parse_qsl(request.query, keep_blank_values=True)):
        raise Forbidden("requests that mint credentials are not passed on")
    return digest
