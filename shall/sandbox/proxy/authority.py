"""A certificate authority for one run, which only the sandbox trusts. Its key is dropped at once."""

import ipaddress
import secrets
import ssl
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

_PEM = serialization.Encoding.PEM


def certify(hosts: Iterable[str]) -> tuple[str, ssl.SSLContext]:
    """The authority's certificate, and a server's context that is good for the hosts."""
    own_key, server_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer, now = _name(f"shall run {secrets.token_hex(4)}"), datetime.now(UTC)

    def start(subject: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
        period = now - timedelta(days=1), now + timedelta(days=365)
        builder = x509.CertificateBuilder(
            issuer, subject, key.public_key(), x509.random_serial_number(), *period
        )
        # Python 3.13 and later insist on both identifiers.
        return (
            builder.add_extension(x509.BasicConstraints(ca=key is own_key, path_length=None), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(
                x509.AuthorityKeyIdentifier.from_issuer_public_key(own_key.public_key()), critical=False
            )
        )

    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    own = (
        start(issuer, own_key).add_extension(signs_certificates, critical=True).sign(own_key, hashes.SHA256())
    )
    server = (
        start(_name("shall's proxy"), server_key)
        .add_extension(x509.SubjectAlternativeName(map(_subject, sorted(set(hosts)))), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(own_key, hashes.SHA256())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_alpn_protocols(["http/1.1"])
    with tempfile.NamedTemporaryFile() as file:
        file.write(
            server_key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )
        file.write(server.public_bytes(_PEM))
        file.flush()
        context.load_cert_chain(file.name)
    return own.public_bytes(_PEM).decode(), context


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


def _subject(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
