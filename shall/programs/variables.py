"""Variables that make programs run code or point them at a live system, and programs that set variables."""

import re
from collections.abc import Mapping, Sequence

from shall.effects import Deed, Effect, RunCode, Unknown, intent
from shall.programs import screening

_HOLD_COMMANDS = frozenset(
    "EDITOR VISUAL PAGER MANPAGER BROWSER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GH_PAGER GH_EDITOR "
    "GIT_ASKPASS SSH_ASKPASS GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND PROMPT_COMMAND KUBE_EDITOR AWS_PAGER "
    "PSQL_PAGER".split()
)
_LOAD_CODE = re.compile(
    r"LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|BASH_ENV|PERL5OPT|LESSOPEN|GIT_SSH|GIT_EXEC_PATH|GIT_DIR"
    r"|GIT_WORK_TREE|GIT_COMMON_DIR|GIT_OBJECT_DIRECTORY|GIT_CONFIG_(PARAMETERS|KEY_\d+)|RIPGREP_CONFIG_PATH"
    r"|TAR_OPTIONS|CDPATH|BASH_FUNC_.*"
)
# These stand for flags, which the command's own words then do not show.
_WIDEN = re.compile(
    r"(?i:npm_config_global)|PIP_USER|PIP_BREAK_SYSTEM_PACKAGES|UV_SYSTEM_PYTHON|TF_CLI_ARGS\w*"
)
_NAME_AN_OUTPUT = frozenset(
    "DESTDIR PIP_TARGET PIP_PREFIX CARGO_TARGET_DIR COVERAGE_FILE TF_LOG_PATH SSLKEYLOGFILE".split()
)
_OURS = re.compile(r"_*SHALL_(ACTIVE|HISTORY)")
# Where production is a way to compile, not a place.
_BUILD_MODES = frozenset(
    ("NODE_ENV", "BABEL_ENV", "MIX_ENV", "BUILD_ENV", "JEKYLL_ENV", "HUGO_ENV", "PATH", "HOME")
)
_SELECTS_A_SYSTEM = re.compile(
    r"(ENV|ENVIRONMENT|URL|URI|DSN|HOST|PROFILE|STAGE|CONTEXT|MODULE|KUBECONFIG|DB|DATABASE)$"
)
# What these print is meant for `eval`, and only sets the shell up.
_SHELL_SETUP = re.compile(
    r"(pyenv|rbenv|nodenv|goenv|jenv) (init|virtualenv-init)|(fnm|opam|mise) env|mise activate|brew shellenv"
    r"|conda shell\.\w+|(micromamba|mamba) shell|direnv (hook|export)|minikube docker-env|ssh-agent( -s)?"
)


def prints_shell_setup(program: str, arguments: Sequence[str]) -> bool:
    return _SHELL_SETUP.fullmatch(" ".join((program, *arguments[:1]))) is not None


def effects_of_setting(name: str, value: str) -> list[Effect]:
    if name in _HOLD_COMMANDS and value:
        return [RunCode("shell", f"{value} /dev/null")]
    if name == "PATH":
        return [Deed.WORK]  # Any name may now mean the project's own code.
    if name == "GIT_SSH_COMMAND":
        return [RunCode("shell", f"{value} -G host")]
    if _LOAD_CODE.fullmatch(name) or (name == "PS4" and ("$(" in value or "`" in value)):
        return [Unknown(f"the variable {name}, which changes what other programs run")]
    if _WIDEN.fullmatch(name) and value.lower() not in ("", "0", "false", "-no-color"):
        return [Unknown(f"the variable {name}, which stands for a flag")]
    if name in _NAME_AN_OUTPUT:
        return list(screening.of_operand(value))
    return [Deed.DISARM] if _OURS.fullmatch(name) else []


def pointing_at_production(variables: Mapping[str, str]) -> str | None:
    for name, value in variables.items():
        if name not in _BUILD_MODES and _SELECTS_A_SYSTEM.search(name) and intent.suggests_production(value):
            return name
    return None
