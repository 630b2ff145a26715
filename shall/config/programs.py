"""`[[programs]]`: a program that the user describes, in the fields of the built-in catalog."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from shall.config.section import Section

# Names with spaces between them, as in the catalog. A list is as natural in TOML.
Names = Annotated[
    str,
    BeforeValidator(
        lambda value: (
            " ".join(value) if isinstance(value, list) and all(isinstance(v, str) for v in value) else value
        )
    ),
]
Phrases = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class ProgramSettings(Section):
    """`shall/programs/spec.py` explains the fields, and `shall/programs/taught.py` their values."""

    names: Annotated[Names, StringConstraints(strip_whitespace=True, min_length=1)]
    does: Phrases | None = None
    switches: Names = ""
    values: Names = ""
    options: dict[str, str] = Field(default_factory=dict)
    glued: Names = ""
    when: dict[str, Phrases] = Field(default_factory=dict)
    dry_run: Names = ""
    operands: Phrases | None = None
    subcommands: tuple["ProgramSettings", ...] = ()
    any_flag: bool | None = None
    single_dash: bool = False
    abbreviates: bool = False
    reads_first: bool = False
    flags_end_at: int | None = None
    examples: dict[str, Phrases] = Field(default_factory=dict)
