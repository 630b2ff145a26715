"""AWS Signature Version 4."""

import hashlib
import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, unquote_to_bytes


@dataclass(frozen=True)
class Keys:
    id: str
    secret: str = field(repr=False)
    session: str = field(default="", repr=False)


def authorization(
    keys: Keys, region: str, service: str, method: str, target: str, headers: Mapping[str, str], digest: str
) -> str:
    """The header that signs all of `headers`, which include host and x-amz-date."""
    path, _, query = target.partition("?")
    pairs = (item.partition("=")[::2] for item in query.split("&") if item)
    parameters = sorted(tuple(quote(unquote_to_bytes(part), safe="") for part in pair) for pair in pairs)
    names = sorted(headers)
    canonical = [
        method,
        # Every service but S3 escapes the path a second time.
        path if service == "s3" else quote(path),
        "&".join(map("=".join, parameters)),
        "".join(f"{name}:{' '.join(headers[name].split())}\n" for name in names),
        ";".join(names),
        digest,
    ]
    scope = [headers["x-amz-date"][:8], region, service, "aws4_request"]
    hashed = hashlib.sha256("\n".join(canonical).encode(errors="surrogateescape")).hexdigest()
    text = "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], "/".join(scope), hashed])
    key = f"AWS4{keys.secret}".encode()
    for step in (*scope, text):
        key = hmac.digest(key, step.encode(), "sha256")
    credential = "/".join([keys.id, *scope])
    return f"AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders={';'.join(names)}, Signature={key.hex()}"
