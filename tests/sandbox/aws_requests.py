"""Requests as botocore really makes them, caught before they are sent."""

import io
from datetime import UTC, datetime
from urllib.parse import urlsplit

import botocore.session
from botocore.config import Config

from shall.sandbox.base.requests import Request

_SAMPLES = {"integer": 1, "long": 1, "float": 1.0, "double": 1.0, "boolean": True, "blob": b"x"}
_SAMPLES |= {"list": [], "map": {}, "timestamp": datetime(2026, 1, 1, tzinfo=UTC), "string": "123456789012"}


class _Caught(Exception):
    pass


def _sample(shape, depth=0):
    if shape.type_name != "structure":
        return _SAMPLES[shape.type_name]
    names = [] if depth > 4 or shape.is_document_type else shape.required_members
    return {name: _sample(shape.members[name], depth + 1) for name in names}


def client_of(service, region, key, url=None, session=None):
    """With `url`, as it is set up inside the sandbox."""
    config = Config(parameter_validation=False, inject_host_prefix=not url, retries={"total_max_attempts": 1})
    session = session or botocore.session.Session()
    keys = {"aws_access_key_id": key, "aws_secret_access_key": "x"}
    client = session.create_client(service, region, endpoint_url=url, config=config, **keys)

    def catch(request, **_):
        raise _Caught(request)

    client.meta.events.register_first("before-send", catch)
    return client


def request_of(client, operation):
    shape = client.meta.service_model.operation_model(operation).input_shape
    try:
        client._make_api_call(operation, _sample(shape) if shape else {})
    except _Caught as caught:
        (sent,) = caught.args
    url = urlsplit(sent.url)
    headers = {k.lower(): v.decode() if isinstance(v, bytes) else v for k, v in sent.headers.items()}
    body = sent.body.read() if hasattr(sent.body, "read") else sent.body or b""
    target = (url.path or "/") + (url.query and f"?{url.query}")
    stream = io.BytesIO(body.encode() if isinstance(body, str) else body)
    return Request(sent.method, url.netloc, target, headers, stream.read)
