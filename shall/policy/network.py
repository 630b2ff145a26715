"""What a request means, by its host, its method and what it carries."""

import re

from shall.effects import Connect, intent, marks
from shall.effects.hosts import is_this_machine
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind

_ADDRESS = re.compile(r"(?:[\w+.-]+://)?(?:[^/?#\\]*@)?(\[[^\]]*\]|[^/:?#\\]*)(:[^/?#]*)?([^?#]*)")
_HANDS_OUT_KEYS = re.compile(r"169\.254\.(169\.254|170\.2)|metadata\.google\.internal")
# A key shown to its own issuer goes nowhere new.
_ISSUERS = re.compile(
    r"([\w-]+\.)*(github\.com|gitlab\.com|anthropic\.com|openai\.com|openrouter\.ai|huggingface\.co|linear\.app"
    r"|api\.stripe\.com|api\.cloudflare\.com|api\.vercel\.com|sentry\.io|generativelanguage\.googleapis\.com)"
)
_DESTRUCTIVE_BODY = re.compile(
    r"\b(drop\s+(table|database|schema)|truncate\s+\w|delete\s+from)|\bmutation\b[^}]{0,300}(delete|destroy|purge)",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(rf"(?<=/)(\d+|[0-9a-f-]{{20,}}|{marks.TOKEN})(?=/|$)")
_READS = ("GET", "HEAD", "OPTIONS")


def carries_secret(*texts: str) -> bool:
    return any(marks.SECRET in text or marks.ENVIRONMENT in text for text in texts)


def request(effect: Connect, fed: str) -> Ruling:
    address = _ADDRESS.match(effect.target[:2000])
    assert address, "every part of the pattern is optional"
    host, port, path = address[1].lower(), address[2] or "", address[3]
    shown, method = marks.shown(host) or "a host", effect.method.upper()
    local = is_this_machine(host) and "@" not in port
    if not local and carries_secret(effect.target, effect.body, fed):
        return Ruling(Kind.SECRET_SEND, shown)
    if _HANDS_OUT_KEYS.fullmatch(host):
        return Ruling(Kind.SECRET_PRINT, capabilities=frozenset({"net-egress"}))
    # The last two names say what is done; earlier ones are more often what it is done to.
    destroys = intent.suggests_destruction(" ".join(path.rsplit("/", 2)[-2:])) or _DESTRUCTIVE_BODY.search(
        effect.body
    )
    if method == "DELETE" or (method not in _READS and destroys):
        return Ruling(Kind.NET_DELETE, shown)
    if local and marks.is_known(method):
        return Ruling(Kind.NET_LOCAL)
    if method not in _READS:
        signature = f"{method} {host}{port}{_IDENTIFIER.sub('N', path)}"
        what = f"data to {shown}" if method == "SEND" else f"a {marks.shown(method)} request to {shown}"
        return Ruling(Kind.NET_WRITE, what, signature)
    if carries_secret(effect.credentials) and not _ISSUERS.fullmatch(host):
        return Ruling(Kind.NET_CREDENTIALS, shown, f"logs in to {host}{port}")
    return Ruling(Kind.NET_READ, shown)
