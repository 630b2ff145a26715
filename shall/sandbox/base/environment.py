"""The variables inside. A name that is not listed does not exist there, and a secret has a dummy value."""

import re
from fnmatch import fnmatchcase

from shall.agents import AGENTS
from shall.sandbox.base.outside import Outside

_KEPT = (
    *("PATH", "USER", "LOGNAME", "SHELL", "TZ", "LANG", "LANGUAGE", "LC_*", "CI"),
    *("EDITOR", "VISUAL", "PAGER", "SSL_CERT_DIR", "NODE_USE_SYSTEM_CA"),
    *("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLORTERM", "NO_COLOR", "FORCE_COLOR"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "NVM_DIR", "JAVA_HOME", "GOROOT"),
    *("RUSTUP_TOOLCHAIN", "RBENV_ROOT", "RBENV_VERSION", "VOLTA_HOME", "MISE_*_VERSION", "ASDF_*_VERSION"),
    *("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "GH_HOST"),
    *("DISABLE_TELEMETRY", "DO_NOT_TRACK", "DISABLE_ERROR_REPORTING"),
    *(pattern for agent in AGENTS.values() for pattern in agent.sandboxing.kept_variables),
)
_KEPT_PATTERNS = [pattern for pattern in _KEPT if not pattern.isidentifier()]
_SECRET = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)(_|$)", re.IGNORECASE)
# Shorter values are no secret worth the name, and would match ordinary text.
MIN_SECRET_LENGTH = 8


def dummy(name: str) -> str:
    """The same in every run, and unrelated to the real value."""
    return f"shall-dummy-{name.lower().replace('_', '-')}-0"


def secret_values(outside: Outside) -> list[str]:
    return [v for name, v in outside.env.items() if _is_secret(name, outside) and len(v) >= MIN_SECRET_LENGTH]


def inherited(outside: Outside) -> dict[str, str]:
    """What comes from the user's variables. A pattern never lets a secret in: only its full name does."""
    keep = outside.settings.options.env.keep
    variables = {}
    for name, value in outside.env.items():
        usual = name in _KEPT or any(fnmatchcase(name, pattern) for pattern in _KEPT_PATTERNS)
        if (usual and not _SECRET.search(name)) or name in keep:
            variables[name] = value
        elif _is_secret(name, outside):
            variables[name] = dummy(name) if value else ""
        elif any(fnmatchcase(name, pattern) for pattern in keep):
            variables[name] = value
    return variables


def _is_secret(name: str, outside: Outside) -> bool:
    # A stored address or region is no secret, and a dummy in its place would mislead programs.
    stored = name in outside.stored and not name.startswith(("AWS_", "GIT_", "GH_", "PATH"))
    return bool(_SECRET.search(name)) or (stored and not name.endswith("_BASE_URL"))
