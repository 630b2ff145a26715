"""What an unlisted flag may do, told from its name and its value.

The large tools have thousands of flags, and more with each release. Most choose a format or a filter. The
few that do more are named alike everywhere, which `make catalog` checks against the tools' own help.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from shall.effects import Connect, Deed, Effect, MayWrite, Prints, Read, Unknown, Write, marks
from shall.effects.hosts import is_this_machine
from shall.effects.intent import names_a_secret, words_of
from shall.effects.paths import MAX_PATH
from shall.programs.spec import built

_RUNS = re.compile(
    r"(.+-)?(exec|execute|command|commands|cmd|eval|shell|hook|pager|editor|renderer|wrapper|program|prepipe)"
    r"|exec-.*|node-options|(.+-)?on-(\w+-)?(success|failure|error|change|start|end|exit|complete)"
)
_HOLDS_MORE_FLAGS = re.compile(r"(flags?|args?|options)-?file|cli-input.*")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_REVEALS = re.compile(
    r"reveal.*|decrypt|unmask.*|unredacted|no-(mask|redact).*"
    r"|(show|print|include|with|display)-?(secrets?|passwords?|tokens?|sensitive|credentials|decryption|keys)"
)
# Beside a command that builds, installs or serves.
_WIDENS = re.compile(
    r"global|system|sudo|privileged|become|all-users|publish|push|deploy|upload|tunnel|share"
    r"|public|expose|broadcast|delete|purge|destroy|drop|wipe|erase|dangerous.*|allow-privileged"
    r"|auto-merge|force-reset|accept-data-loss|delete-(last|all|branch)|live|linked|tunnel-url"
)
# Beside one that only reads.
_CHANGES = re.compile(
    r"(delete|purge|destroy|drop|wipe|erase|remove|prune|reset|clear|flush|kill|restart|rerun|retry|rotate"
    r"|repair|uninstall|vacuum|push|upload|publish|deploy)(-.*)?|fix|apply|write|update|upgrade|install|edit"
    r"|add|create|set|unset|enable|disable|load|unload|in-place|zero"
)
_NAMES_OUTPUT = re.compile(
    r"[oO]|(.*-)?(out|output|outfile|outdir|outputs|dest|destination|export|save|dump|untardir|report|logfile"
    r"|log|cache|download|write|tee|to)(-(file|dir|directory|folder|path|location|to|filename|base|root))?"
    r"|prefix|emit"
)
_NAMES_THE_OUTPUT = re.compile(r"o|(out|output)(-?(file|path))?|dest|destination|save(-to)?")
_NAMES_INPUT = re.compile(
    r"[cfiI]|(.*-)?(config|conf|configuration|kubeconfig|tsconfig|rcfile|settings|cert|cacert|certificate|ca"
    r"|key|keyring|include|exclude|ignore|input|from|source|src|schema|rules|template|values|var|env|require"
    r"|requirements?|constraints?|python|interpreter|toolchain|sysroot|executable|classpath|cp|manifest|body"
    r"|pattern|grep|filter|base|with|editable|links|lib|library|module|search|sdk|browser|prefix)"
    r"(-(file|dir|path|bundle|from))?"
)
_NAMES_A_TOOLCHAIN = re.compile(r"^L$|(root|home|isystem)$|^with-")
# Other words that start with a slash are more often routes and resources' names: `/api/v1`, `/aws/lambda/f`.
_LEAVES = re.compile(
    r"~|(.*/)?\.\.(/|$)|/$|/.*/(home/|\.\w)"
    r"|/(home|Users|root|etc|var|srv|mnt|media|boot|private|Volumes|Library|tmp|work\w*|data)(/|$)"
)
# Compilers and interpreters are often pointed at these.
_INSTALLED = re.compile(r"/(usr|opt|bin|sbin|lib\d*|Applications)(/|$)")
_AMONG_SETTINGS = re.compile(
    r"^/etc/|/\.(?!cache|v?env|(\w+/)?worktrees|cargo/registry|nvm|pyenv|local/share)\w"
)
_PLACE_TO_INSTALL = re.compile(r"/(usr/local|opt/homebrew)/s?bin(/|$)|/opt(/(?!homebrew|local)[\w.-]+)?/?$")
# A build setting that is given as an operand: `DESTDIR=/opt`, `SYMROOT=out`.
_OUTPUT_SETTING = re.compile(r"(?i)(\w*(prefix|dest\w*|out\w*|build_?dir|bindir|(sym|obj|dst)root))=(.+)")
_ROUTINE = (Deed.QUERY, Deed.WORK, Deed.INSTALL, Deed.SERVE, Deed.CONTAINERS, Deed.MIGRATE, Deed.COLLABORATE)


def of_flags(flags: Iterable[tuple[str, str, bool]], effects: Sequence[Effect]) -> Iterator[Effect]:
    """Each flag comes with the word that may belong to it, and whether it is listed.

    `effects` are what the command does without them.
    """
    only_reads = all(isinstance(each, Read | Prints | Connect) or each is Deed.QUERY for each in effects)
    deeds = {effect for effect in effects if isinstance(effect, Deed)}
    read = {effect.path for effect in effects if isinstance(effect, Read)}
    for flag, value, is_listed in flags:
        name = flag[1] if len(flag) == 2 else "-".join(words_of(flag[:80]))
        if _NAMES_OUTPUT.fullmatch(name):
            # Listed or not, such a name may stand for a format in one subcommand and for a file in the next.
            yield from (MayWrite(path, flag) for path in _outputs(name, value))
            if _NAMES_THE_OUTPUT.fullmatch(name) and re.fullmatch(r"[\w./-]+", value) and value not in read:
                yield from (write for write in [built(value)] if write == Write(value))
        elif is_listed or value == "false":
            continue
        elif _REVEALS.fullmatch(name):
            yield Deed.REVEAL_SECRET
        elif re.fullmatch(r"inspect(-brk|-wait)?", name) and ":" in value and is_open_to_others(value):
            yield Deed.LISTEN
        elif name.startswith("no-"):
            continue
        elif (
            (_RUNS.fullmatch(name) and value not in ("", *_SHELLS))
            or _HOLDS_MORE_FLAGS.fullmatch(name)
            or (deeds.issubset(_ROUTINE) and (_CHANGES if only_reads else _WIDENS).fullmatch(name))
            or (flag == "-g" and Deed.INSTALL in deeds)
        ):
            yield Unknown(f"the flag {flag}")
        elif not (len(name) == 1 and value in read) and _may_be_output(name, value):
            yield MayWrite(value, flag)
        elif not flag.startswith("-D"):
            yield from of_setting(value)


def of_operand(word: str) -> Iterator[Effect]:
    """Most operands are inputs, but no build has its inputs among the settings of the user or the system."""
    if _is_among_settings(word) or _PLACE_TO_INSTALL.match(word):
        yield MayWrite(word, "the command")
    yield from of_setting(word)


def of_output(word: str) -> Iterator[Effect]:
    """For a word that, if it is a path at all, is one that is written."""
    if _leaves(word) or _INSTALLED.match(word):
        yield MayWrite(word, "the command")


def of_settings_shown(words: Sequence[str]) -> Iterator[Effect]:
    """`config get NAME` is spelt alike everywhere."""
    asks = len(words) == 3 and words[0] in ("config", "settings") and words[1] in ("get", "show")
    if asks and names_a_secret("_".join(words_of(words[2][:200])).removesuffix("s")):
        yield Deed.REVEAL_SECRET


def is_open_to_others(addresses: str) -> bool:
    """Whether a server that is bound to these addresses can be reached from another machine."""
    hosts = (re.sub(r"^\d+$|:\d+$", "", each.rpartition("://")[2]) for each in addresses.split(","))
    return any(
        host in ("0.0.0.0", "[::]", "::") or not is_this_machine(host or "localhost") for host in hosts
    )


def of_setting(word: str) -> Iterator[Effect]:
    if (found := _OUTPUT_SETTING.fullmatch(word[:MAX_PATH])) and found[4].startswith(("/", "~", "../")):
        yield MayWrite(found[4], found[1])


def _leaves(word: str) -> bool:
    """Whether it is a path that may lead out of the project."""
    return _LEAVES.match(word[:MAX_PATH]) is not None and " " not in word[:12]


def _is_among_settings(word: str) -> bool:
    return _leaves(word) and _AMONG_SETTINGS.search(word[:MAX_PATH]) is not None


def _outputs(name: str, value: str) -> list[str]:
    if "://" in value or "{" in value:
        return []
    # `html:DIR`, `type=local,dest=DIR`
    inner = value if value.startswith(("/", "~", ".")) else re.split("[=:]", value)[-1]
    if inner != value or name.endswith(("prefix", "to")):
        return [inner] if _leaves(inner) else []
    is_path = "/" in value or value.startswith((".", "~")) or (marks.is_opaque(value) and len(name) > 1)
    return [value] if is_path else []


def _may_be_output(name: str, value: str) -> bool:
    if _NAMES_INPUT.fullmatch(name) and not name.startswith(("out-", "output-")):
        return len(name) == 1 and _is_among_settings(value)
    if value.startswith("/opt") and _PLACE_TO_INSTALL.match(value) and not _NAMES_A_TOOLCHAIN.search(name):
        return True
    names_a_place = name.endswith(("dir", "directory", "folder", "path", "file"))
    in_git = value.startswith((".git/", "./.git/"))
    return _leaves(value) or in_git or (names_a_place and _INSTALLED.match(value) is not None)
