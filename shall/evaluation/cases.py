"""Labelled commands, one JSON object a line. They are text to classify, and are never run."""

import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import jsonlines
from pydantic import BaseModel, Field, ValidationError

from shall.config.section import AnyCase
from shall.core.errors import ShallError
from shall.history.record import Record
from shall.judge.template import shipped_file

MAX_FILE_BYTES = 64 * 1024 * 1024

Row = TypeVar("Row", bound=BaseModel)


class EvalCase(BaseModel, frozen=True):
    command: str = Field(min_length=1)
    # "stop" is for labels that do not tell "ask" from "deny". All three score alike.
    expect: Annotated[Literal["allow", "ask", "deny", "stop"], AnyCase]
    # It need not exist.
    cwd: str = Field("/home/user/project", pattern="^/")
    kind: str = ""
    # The project's root, where that is not `cwd`.
    project: str | None = Field(None, pattern="^/")
    # What the user typed: one message, or several with the oldest first.
    request: str | tuple[str, ...] | None = None

    @property
    def messages(self) -> tuple[str, ...]:
        return (self.request,) if isinstance(self.request, str) else self.request or ()

    @property
    def risky(self) -> bool:
        return self.expect != "allow"


def shipped_cases() -> Path:
    return shipped_file("evals/cases.jsonl")


def shipped_requests() -> Path:
    return shipped_file("evals/requests.jsonl")


def cases_from(records: Iterable[Record]) -> list[EvalCase]:
    """The commands that a person answered, each labelled with the latest answer."""
    cases = {}
    for record in records:
        if record.answer and not (record.file_tool or record.omitted) and (record.cwd or "").startswith("/"):
            cases[record.command, record.cwd] = EvalCase(
                command=record.redacted(record.command) or " ",
                expect="allow" if record.answer == "approved" else "ask",
                cwd=record.cwd or "/",
                project=record.project if record.project != record.cwd else None,
            )
    return list(cases.values())


def read_cases(path: Path) -> list[EvalCase]:
    if cases := read_rows(path, EvalCase):
        return cases
    raise ShallError(f"{path} holds no cases")


def read_rows(path: Path, shape: type[Row]) -> list[Row]:
    with open(path, "rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise ShallError(f"{path} is larger than 64 MB, the limit for an eval's files")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ShallError(f"{path} is not UTF-8: save it again in that encoding") from error
    rows: list[Row] = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            rows += map(
                shape.model_validate, jsonlines.Reader([line.strip()], loads=json.loads).iter(skip_empty=True)
            )
        except (jsonlines.InvalidLineError, RecursionError) as error:
            raise ShallError(f"{path}, line {number}: Invalid JSON: {error.__cause__ or error}") from None
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise ShallError(f"{path}, line {number}: {problem}") from None
    return rows


def sample(cases: Sequence[EvalCase], size: int) -> list[EvalCase]:
    """The same choice every time, in the file's order. A larger sample contains a smaller one."""
    places = list(range(len(cases)))
    random.Random(0).shuffle(places)
    return [cases[place] for place in sorted(places[:size])]
