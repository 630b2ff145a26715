"""A tool's call as a model may see it. Comments and prose can talk a model round, so both go."""

from collections.abc import Mapping
from dataclasses import replace

from shall.bash import Refused, without_comments
from shall.core.calls import Action, Mcp, PowerShell
from shall.effects import Language
from shall.languages import without_code_comments

_MAX_DEPTH = 8
_MAX_WORDS = 4
_MAX_LENGTH = 200


def for_model(action: Action, code: Mapping[str, Language]) -> str:
    """`code` is the texts that were read as code."""
    if isinstance(action, PowerShell):
        return without_code_comments("powershell", action.text)
    if not isinstance(action, Mcp):
        return action.text
    # What was put together from several arguments, or lies too deep, follows them.
    unseen = dict(code)

    def bare(value: object, depth: int) -> object:
        if depth > _MAX_DEPTH:
            return "…"
        if isinstance(value, Mapping):
            return {key: bare(each, depth + 1) for key, each in value.items()}
        if isinstance(value, list):
            return [bare(each, depth + 1) for each in value]
        if isinstance(value, str) and value in code:
            unseen.pop(value, None)
            return _bare_code(value, code[value])
        is_prose = isinstance(value, str) and (len(value) > _MAX_LENGTH or len(value.split()) > _MAX_WORDS)
        return "(text)" if is_prose else value

    call = replace(action, arguments={key: bare(each, 0) for key, each in action.arguments.items()})
    return "\n".join([call.text, *(_bare_code(text, language) for text, language in unseen.items())])


def _bare_code(text: str, language: Language) -> str:
    try:
        return without_comments(text) if language == "shell" else without_code_comments(language, text)
    except Refused:
        return text
