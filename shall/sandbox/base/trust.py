"""The certificate authorities of the user's company. Named for one program, they serve all, and the proxy."""

import contextlib
import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from shall.config.load import read_file
from shall.core.errors import ShallError

if TYPE_CHECKING:
    import ssl

BUNDLE_VARIABLES = (
    *("SSL_CERT_FILE", "GIT_SSL_CAINFO", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("AWS_CA_BUNDLE", "PIP_CERT", "NPM_CONFIG_CAFILE", "CARGO_HTTP_CAINFO"),
)
_SYSTEM_BUNDLES = (
    *("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"),
    *("/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"),
)
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


class Authorities:
    def __init__(self, files: Iterable[str] = ()) -> None:
        """The system's own come first, since most of the variables replace them."""
        self.files = [file for file in dict.fromkeys(files) if os.path.isabs(file) and os.path.isfile(file)]
        self._system = [file for file in _SYSTEM_BUNDLES if os.path.isfile(file)][:1]

    def bundle(self) -> str:
        """Certificates alone: such a file may hold a private key too."""
        text = ""
        for file in dict.fromkeys([*self._system, *self.files]):
            with contextlib.suppress(ShallError):
                text += read_file(Path(file)).decode("latin-1").replace("\r", "")
        return "".join(f"{each}\n" for each in dict.fromkeys(_CERTIFICATE.findall(text)))

    @functools.cached_property
    def context(self) -> "ssl.SSLContext":
        import ssl

        context = ssl.create_default_context()
        # As in Python 3.12. Many companies' authorities lack fields that the strict check wants.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        for file in (*self._system, *self.files):
            with contextlib.suppress(OSError):
                context.load_verify_locations(file)
        return context
