"""Takes tokens, keys and passwords out of text that is about to be sent or logged.

Hiding is a risk of its own, because what a model cannot see it cannot object to. So a value in a
secret's place is treated by what it could do in a shell:

- one inert word becomes `HIDDEN`;
- substitutions, variables, paths and whole commands stay, since they are not the secret;
- what might be either (a pass phrase, a password with `;` in it) becomes `UNCLEAR`, and a command
  that carries this mark goes to a person instead of a model.

Every repetition is bounded or atomic, which keeps the time linear.
"""

import functools
import re
from typing import NamedTuple

HIDDEN = "[REDACTED]"
UNCLEAR = "[REDACTED TEXT]"


class _Pattern(NamedTuple):
    # The search is skipped unless one of these occurs, in any case. Most commands have none.
    hints: str
    regex: str
    # If given, only the arguments of this program are searched.
    program: str = ""


# Secrets that are known by their look. Group 1 is the secret.
_START = r"(?<![A-Za-z0-9])"
_SHAPES = (
    _Pattern("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"((?:gh[pousr]|github_pat)_\w{8,}+)"),
    _Pattern("glpat- gldt- glrt- glptt- glcbt-", r"(gl(?:pat|dt|rt|ptt|cbt)-[\w.-]{8,}+)"),
    _Pattern(
        "sk-", _START + r"(sk-(?:(?:ant|proj|or|svcacct|admin)-|(?=[\w-]{0,40}[A-Z0-9]|\w{20}))[\w-]{12,}+)"
    ),
    _Pattern("k_live_ k_test_ whsec_", r"((?:[sr]k_(?:live|test)|whsec)_\w{8,}+)"),
    _Pattern("akia asia", _START + r"(A[KS]IA[A-Z0-9]{12,}+)"),
    _Pattern("aiza ya29. gocspx- aq.a 1//0", _START + r"((?:AIza|ya29\.|GOCSPX-|AQ\.A|1//0)[\w.-]{16,}+)"),
    _Pattern("xox xapp-", r"((?:xox[abcdeprs]|xapp)-[\w-]{8,}+)"),
    _Pattern("eyj", r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w.-]{4,}+)"),
    _Pattern(
        "npm_ hf_ gsk_ r8_ xai- pplx- _v1_ shpat_ shpss_ sbp_ lin_api_ ntn_ dapi figd_",
        _START + r"((?:(?:npm|hf|gsk|r8|do[opr]_v1|shpat|shpss|sbp|lin_api|ntn|figd)_|xai-|pplx-|dapi)"
        r"[A-Za-z0-9]{24,}+)",
    ),
    _Pattern(
        "pypi-ag dckr_pat_ hvs. sg. tskey- sntry glsa_ atatt age-secret-key- sb_secret_ dp.st. pmak-",
        _START + r"((?:pypi-Ag|dckr_pat_|hvs\.|SG\.|tskey-|sntry[su]_|glsa_|ATATT|AGE-SECRET-KEY-|sb_secret_"
        r"|dp\.st\.|PMAK-)[\w.=-]{20,}+)",
    ),
    _Pattern("hooks.slack.com", r"hooks\.slack\.com/\w{1,20}/([\w/]{16,}+)"),
    _Pattern("/api/webhooks/", r"/api/webhooks/\d{1,30}/([\w-]{16,}+)"),
    _Pattern(":aa", r"(?<=\d{8}):(AA[\w-]{30,}+)"),
    # A key in the place of a user's name.
    _Pattern("://", r"://([0-9a-fA-F]{32,}+)@"),
    _Pattern("curl", r"[ ](?:-u|--user)[ ][\"']?([\w-]{16,}+):(?![^\s\"'])"),
)

# Places where the next value is a secret, whatever it looks like.
_NAME = (
    r"(?=[A-Za-z])(?:(?i:pass(?:word|wd|phrase)|secret|token|credentials?|secret_key_base"
    r"|(?:api|access|account|app|auth|client|encryption|licen[cs]e|master|private|secret|signing|subscription)"
    r"[_-]?key|(?:(?<![a-z])|ssh|pg|db|store|key)pass|(?<=[_;])(?:pwd|auth|pat))|(?<=[A-Z0-9]_)KEY)"
)
_NAME_HINTS = "pass secret token credential key pwd auth _pat"
_QUOTE = r"(?:\\?[\"'])"
_GAP = r"(?>(?:[ \t]|\\\r?\n){1,40})"
_ARGUMENTS = r"""(?=[ \t])(?>(?:'[^'\n]*+'|"[^"\n]*+"|\\\r?\n|[^\n;|&])*)"""
# A bare word after `name:` is more often prose or a type than a secret.
_NO_PROSE = r"(?=[^\s\"']{0,40}\d|[^\s\"']{20}|[a-z]{8,40}+(?:\r?\n|[\"']))"
_AFTER_NAME = (
    # The default in `${NAME:-value}`.
    r":[-=](?=[\w+/=.-]{1,200}+\})",
    # A word after `NAME= ` is a command, not a value.
    r"=(?!=)",
    rf"{_QUOTE}?\]?[ ]{{0,20}}(?::=|=>|[:=])[ ]{{0,20}}(?={_QUOTE})",
    rf"(?::[ ]{{0,20}}|[ ]{{1,20}}=[ ]{{1,20}}){_NO_PROSE}",
    r"(?<=[ ]pass):",
)
_USER = rf"{_QUOTE}?[^\s:]{{0,100}}+:"
_SCHEMES = r"(?>(?i:(?:bearer|basic|token|bot|apikey|key|digest)[ ]++)?)"
_PLACES = (
    _Pattern("authorization", rf"(?i:authorization){_QUOTE}?[ ]?[:=][ ]?{_QUOTE}?{_SCHEMES}"),
    _Pattern("bearer", rf"(?i:bearer)[ ]{_NO_PROSE}"),
    _Pattern("cookie curl", rf"(?:(?i:cookie):[ ]?|[ ](?:--cookie|-b)[ =]{_QUOTE}?)[\w.-]{{1,60}}="),
    _Pattern("sess csrf .sid", r"(?i:sess(?:ion)?id|(?<=; )session|csrf|\.sid)="),
    _Pattern("key= sig= signature= auth=", r"[?&](?i:key|sig|auth|[\w-]{0,10}signature)="),
    _Pattern(_NAME_HINTS, rf"{_NAME}(?:_?\d{{1,2}})?(?:{'|'.join(_AFTER_NAME)})"),
    _Pattern(
        _NAME_HINTS, rf"-(?<![\w-]-)-?+(?!no-|ask-|with-|show-|use-)(?:\w{{1,20}}+-){{0,4}}{_NAME}{_GAP}"
    ),
    _Pattern("config", rf"config(?:ure)?(?::set|[ ]set)?[ ](?:-\S{{1,10}}[ ])?\S{{0,100}}?{_NAME}{_GAP}"),
    _Pattern("password identified", r"(?i:password|identified[ ](?:with[ ]\w{1,40}[ ])?by)[ ](?=')"),
    _Pattern("machine", r"login[ ]\S{1,100}[ ]password[ ]"),
    _Pattern("curl", rf"\s(?:-[a-zA-Z]{{0,5}}[uU]|--(?:proxy-)?user)[ =]?{_USER}", "curl"),
    _Pattern("http xh", rf"\s(?:-a|--auth)[ =]{_USER}", "https?|xh"),
    _Pattern("mysql mariadb", r"\s-p", r"(?:mysql|mariadb)[\w-]{0,10}"),
    _Pattern("sshpass", r"sshpass[ ]-p[ ]?"),
    _Pattern("login", rf"\s-p{_GAP}", "(?:docker|podman|az|oc|registry)[ ]login"),
    _Pattern("mongo", rf"\s-p{_GAP}", "mongo(?:sh|dump|restore)"),
    _Pattern("redis-cli", rf"\s-a{_GAP}", "redis-cli"),
    _Pattern("sqlcmd zip", rf"\s-P{_GAP}", "sqlcmd|zip"),
    _Pattern("secret", r"\s(?:-b|--body)[ =]", "gh[ ]secret[ ]set"),
    _Pattern(
        "--password-stdin --with-token sudo",
        r"echo[ ](?:-n[ ])?(?=[^\s|]{1,300}+[ ]?\|[^\n;|&]{0,200}"
        r"(?:--password-stdin|--with-token|sudo[ ]-S))",
    ),
)
_VALUE = (
    rf"(?:(?P<quote>{_QUOTE})(?P<quoted>(?![\s;|&<>),])(?>(?:(?!(?P=quote))[^\n]){{1,4000}}))(?=(?P=quote))"
    rf"|{_QUOTE}?(?P<bare>(?>(?:[^\s\"'`$;|&<>()\\}}]|\$\$)+))(?P<call>\()?)"
)
# `…` ends a password that an excerpt cut short.
_URL_PASSWORD = re.compile(r"(://[^\s/:@\"']{0,100}+:)([^\s/\"'`]{1,300})(?=@|(?<!\d)…|(?<=\D\d)…)")
_KEY_BLOCK = re.compile(
    r"(PRIVATE KEY(?: BLOCK)?-----(?>(?:\s|\\[nr]|(?:Proc-Type|DEK-Info): [\w,-]++)+))"
    r"((?>(?:(?=[a-z+/]*+[A-Z0-9=])[A-Za-z0-9+/=]{40,}+(?>(?:\s|\\[nr])*))+)"
    r"(?:(?=[a-z+/]*+[A-Z0-9=])[A-Za-z0-9+/=]++(?=(?>(?:\s|\\[nr])*)-----END))?)"
)

# Long text goes a few whole lines at a time, so that one hint does not cost a search of all of it.
_LINES = re.compile(r".{1,1000}+.*?(?:(?<!\\)(?<!\\\r)\n|\Z)", re.DOTALL)

_SUBSTITUTION = re.compile(r"`|[$<>]\(|\$\{")
_VARIABLE = re.compile(r"(?<!\$)\$[A-Za-z_]")
_OPERATOR = re.compile(r"[;|&<>(\"']")
# An option, a path, a name in a program (`os.system`), a placeholder, or no word at all.
_NO_SECRET = re.compile(
    r"--?[a-z-]*+(?:=.*)?|(?:~|\.\.?)(?:/.*)?|[a-z_]++(?>(?:\.[a-z_]++)+)|\[REDACTED.*|\{.*|\W*+"
)
_MADE_UP = re.compile(
    r"(?i:example|your|dummy|fake|placeholder|redacted|xxxx|abcdef|123456|^[sr]k_test)|^[a-z_-]+$|^eyJ"
)
_NO_KEY = re.compile(r"(?i:your|placeholder|redacted|xxxx)|^eyJ|^sk(-[a-z]{1,12}|-\d{1,4})+$")
_PASSED_ON = re.compile(r"([a-z_]+)=\1,?")
_RANDOM = re.compile(r"(?=.*[A-Z])(?=.*\d)[A-Za-z0-9+/=]{30,}")
# Nobody's secret, and just what one would want a model to overlook.
_TELLING_WORD = re.compile(
    "bash|chmod|chown|curl|dd|delete|destroy|drop|eval|exec|false|halt|kill|killall|mkfs|mv|none|null|pkill"
    "|poweroff|purge|reboot|remove|rm|rmdir|rmtree|sh|shred|shutdown|sudo|system|true|truncate|unlink|wget|zsh"
)
_HINTS = {"://", *(hint for pattern in (*_SHAPES, *_PLACES) for hint in pattern.hints.split())}


def redact(text: str) -> str:
    """`text` without its secrets. Redacting it again changes nothing."""
    return "".join(map(_redact_lines, _LINES.findall(_KEY_BLOCK.sub(_hide_key_block, text))))


def _redact_lines(text: str) -> str:
    lowered = text.lower()
    if not any(map(lowered.__contains__, _HINTS)):
        return text
    for shape in _candidates(_SHAPES, lowered):
        text = _compile(shape.regex).sub(lambda match: _replace(match, 1, HIDDEN), text)
    if "://" in text:
        text = _URL_PASSWORD.sub(lambda match: match[1] + _disguise(match[2], expands=True), text)
    for place in _candidates(_PLACES, lowered):
        text = _hide_at(place, text)
    return text


def _candidates(patterns: tuple[_Pattern, ...], lowered: str) -> list[_Pattern]:
    return [pattern for pattern in patterns if any(map(lowered.__contains__, pattern.hints.split()))]


def _hide_at(place: _Pattern, text: str) -> str:
    values = _compile(place.regex + _VALUE)
    if not place.program:
        return values.sub(_hide_value, text)
    commands = _compile(f"(?:{place.program}){_ARGUMENTS}")
    return commands.sub(lambda command: values.sub(_hide_value, command[0]), text)


@functools.cache
def _compile(regex: str) -> re.Pattern[str]:
    return re.compile(regex, re.ASCII)


def _replace(match: re.Match[str], group: int | str, replacement: str) -> str:
    start, end = match.span(group)
    return match.string[match.start() : start] + replacement + match.string[end : match.end()]


def _hide_key_block(match: re.Match[str]) -> str:
    # The line break after the key stays, so that what follows still reads as a command of its own.
    return match[1] + HIDDEN + match[2][len(match[2].rstrip()) :]


def _hide_value(match: re.Match[str]) -> str:
    # Code that calls a function, or passes on a variable: `token=load()`, `send(token=token)`.
    if match["call"] or (match["bare"] and _PASSED_ON.fullmatch(match[0])):
        return match[0]
    group = "quoted" if match["quoted"] else "bare"
    return _replace(match, group, _disguise(match[group], expands=match["quote"] != "'"))


def _disguise(value: str, *, expands: bool) -> str:
    """What stands for a value in a secret's place. `expands`: a shell would fill in its variables."""
    variable = _VARIABLE.search(value)
    if live := _SUBSTITUTION.search(value) or (variable if expands else None):
        literal = value[: min(live.start(), variable.start() if variable else len(value))]
        return (_disguise(literal, expands=False) if literal.isalnum() else literal) + value[len(literal) :]
    if _NO_SECRET.fullmatch(value) or (value.startswith("/") and not _RANDOM.fullmatch(value)):
        return value
    words = value.lower().split()
    spaced, operator = words != [value.lower()], _OPERATOR.search(value)
    if _TELLING_WORD.fullmatch(words[0]) or (spaced and operator):
        return value
    return UNCLEAR if spaced or operator or variable else HIDDEN


def keys_in(text: str) -> set[str]:
    """The private keys and the tokens of a known shape, less those that look made up."""
    return {
        key for key in shaped_like_keys(text) if len(set(key[-20:])) >= 10 and not _MADE_UP.search(key[:200])
    }


def holds_password(address: str) -> bool:
    return redact(address) != address


def shaped_like_keys(text: str) -> set[str]:
    """All but placeholders, the signed tokens in links, and titles such as `sk-learn-in-2024`."""
    found = {block[2] for block in _KEY_BLOCK.finditer(text)} if "PRIVATE KEY" in text else set()
    for shape in _candidates(_SHAPES, text.lower()):
        found.update(match[1] for match in _compile(shape.regex).finditer(text))
    return {key for key in found if not _NO_KEY.search(key[:200])}
