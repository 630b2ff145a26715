"""The list of plugins in Hermes's `config.yaml`, changed as text so that the user's comments stay."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shall.agents.hook_file import FileEdit
from shall.agents.settings_file import Json, table_in, text_of
from shall.config.load import read_file
from shall.core.errors import ShallError

# Where a name may go in, or come out. Each result is parsed and compared, so these need not be exact.
_ADDING = (
    (r"^ +enabled:.*\n(?:\s*#.*\n)*( *- )", r"\g<0>shall\n\1"),
    (r"enabled: *\[(?=\s*\])", r"\g<0>shall"),
    (r"enabled: *\[", r"\g<0>shall, "),
    (r"^( +enabled:) *(null|~)?(?= *(#|$))", r"\1 [shall] "),
    (r"^plugins:.*\n(?:\s*#.*\n)*( +)", r"\g<0>enabled: [shall]\n\1"),
    (r"^plugins: *(null|~|\{\})?(?= *(#|$))", "plugins:\n  enabled: [shall]"),
    (r"(?<=[^\n])\Z", "\nplugins:\n  enabled: [shall]\n"),
    (r"\Z", "plugins:\n  enabled: [shall]\n"),
)
_REMOVING = (
    (r"^plugins:\n  enabled: \[shall\]\n(?! )", ""),
    (r"^ +enabled: \[shall\]\n", ""),
    (r"""^ *- (['"]?)shall\1 *\n""", ""),
    (r"""(['"]?)\bshall\1(, *)?""", ""),
)


def plugins_in(path: Path, key: str) -> list[object]:
    return _parts(_parse(path, text_of(path, read_file(path))), key)[0]


def enabling(path: Path, *, enabled: bool) -> FileEdit:
    content = read_file(path)
    text = text_of(path, content).replace("\r\n", "\n")
    names, rest = _parts(_parse(path, text))
    if ("shall" in names) == enabled:
        return FileEdit(path, content, content)
    wanted = ["shall"] * enabled + [name for name in names if name != "shall"], rest
    for draft in _drafts(text, enabled):
        with suppress(ShallError):
            if _parts(_parse(path, draft)) == wanted:
                # The file is the user's, so it stays even with nothing in it.
                newline = "\r\n" if b"\r\n" in content else "\n"
                return FileEdit(path, content, (draft or "\n").replace("\n", newline).encode())
    command = f"hermes plugins {'enable' if enabled else 'disable'} shall"
    raise ShallError(
        f"{path} is laid out in a way that cannot be changed safely: edit plugins.enabled, or run `{command}`"
    )


def _drafts(text: str, enabled: bool) -> Iterator[str]:
    for pattern, replacement in _ADDING if enabled else _REMOVING:
        for match in re.finditer(pattern, text, re.MULTILINE):
            yield text[: match.start()] + match.expand(replacement) + text[match.end() :]


def _parts(config: Json, key: str = "enabled") -> tuple[list[object], Json]:
    """That list of plugins, and all the rest."""
    plugins = dict(table_in(config, "plugins"))
    names = plugins.pop(key, None)
    return names if isinstance(names, list) else [], config | {"plugins": plugins}


def _parse(path: Path, text: str) -> Json:
    if not text:
        return {}
    import yaml

    try:
        config = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ShallError(f"{path} is not valid YAML{f' (line {mark.line + 1})' if mark else ''}") from None
    if not isinstance(config, dict):
        raise ShallError(f"{path}: the settings must be a mapping")
    return config
