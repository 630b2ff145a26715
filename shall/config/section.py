"""The base of every table in the configuration."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Text = Annotated[str, BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)]


def not_known(what: str, name: str, choices: Iterable[str]) -> str:
    """The complaint about a misspelt name, with the likeliest correction."""
    close = difflib.get_close_matches(name.lower(), list(choices), n=1, cutoff=0.5)
    return f"unknown {what} {name!r}" + (f"; did you mean {close[0]!r}?" if close else "")


class UnknownKey(ValueError):
    def __init__(self, key: str, choices: Iterable[str]) -> None:
        super().__init__(not_known("key", key, choices))
        self.key = key


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_misspelt_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise UnknownKey(key, cls.model_fields)
        return table
