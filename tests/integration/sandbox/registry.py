"""A private registry with one small package for each manager. It demands a login, and answers no other."""

import gzip
import hashlib
import io
import json
import tarfile
import zipfile
from urllib.parse import unquote

from shall.sandbox.base.requests import basic

TOKEN = "registry-token-9c1d7e4b2a"
PASSWORD = "p@ss/w0rd:9c1d7e4b"
LOGINS = (TOKEN, f"Bearer {TOKEN}", basic("me", PASSWORD), basic("me", TOKEN))
WHEEL = "corp_lib-1.0-py3-none-any.whl"


def _tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return gzip.compress(buffer.getvalue(), mtime=0)


def _zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return buffer.getvalue()


def _files(url):
    manifest = {"name": "@corp/lib", "version": "1.0.0"}
    tarball = _tar(
        {"package/package.json": json.dumps(manifest), "package/index.js": "console.log('private')"}
    )
    dist = {"tarball": f"{url}/npm/@corp/lib/-/lib-1.0.0.tgz", "shasum": hashlib.sha1(tarball).hexdigest()}
    versions = {"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": manifest | {"dist": dist}}}
    wheel = {
        "corp_lib.py": "print('private')",
        "corp_lib-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: corp-lib\nVersion: 1.0\n",
        "corp_lib-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "corp_lib-1.0.dist-info/RECORD": "",
    }
    crate = _tar(
        {
            "corp-1.0.0/Cargo.toml": '[package]\nname = "corp"\nversion = "1.0.0"\nedition = "2021"\n',
            "corp-1.0.0/src/lib.rs": 'pub const WORD: &str = "private";',
        }
    )
    release = {"name": "corp", "vers": "1.0.0", "deps": [], "features": {}}
    module = {"go.mod": "module corp.test/lib\n", "lib.go": 'package lib\nconst Word = "private"\n'}
    return {
        "/npm/@corp/lib": {"name": "@corp/lib", **versions},
        "/npm/@corp/lib/-/lib-1.0.0.tgz": tarball,
        "/npm/-/npm/v1/security/advisories/bulk": {},
        "/npm/mine": {},
        "/pypi/simple/corp-lib/": f'<a href="/files/{WHEEL}">{WHEEL}</a>',
        f"/files/{WHEEL}": _zip(wheel),
        "/cargo/config.json": {"dl": f"{url}/crates", "auth-required": True},
        "/cargo/co/rp/corp": release | {"cksum": hashlib.sha256(crate).hexdigest()},
        "/crates/corp/1.0.0/download": crate,
        "/go/corp.test/lib/@v/list": b"v1.0.0\n",
        "/go/corp.test/lib/@v/v1.0.0.info": {"Version": "v1.0.0"},
        "/go/corp.test/lib/@v/v1.0.0.mod": module["go.mod"].encode(),
        "/go/corp.test/lib/@v/v1.0.0.zip": _zip({f"corp.test/lib@v1.0.0/{k}": v for k, v in module.items()}),
    }


def registry(scheme="https"):
    def reply(seen):
        if seen.headers.get("authorization") not in LOGINS:
            return 401, {"www-authenticate": 'Basic realm="registry"'}, b"{}"
        content = _files(f"{scheme}://{seen.headers['host']}").get(unquote(seen.target.partition("?")[0]))
        if content is None:
            return 404, {}, b"{}"
        if isinstance(content, bytes):
            return 200, {}, content
        kind, text = (
            ("text/html", content) if isinstance(content, str) else ("application/json", json.dumps(content))
        )
        if "gzip" in seen.headers.get("accept-encoding", ""):
            return 200, {"content-type": kind, "content-encoding": "gzip"}, gzip.compress(text.encode())
        return 200, {"content-type": kind}, text.encode()

    return reply
