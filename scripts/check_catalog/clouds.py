"""Every operation of AWS, from botocore's models, and every command of gcloud, from its completion data."""

import ast
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from verdicts import REVIEWED

from shall.effects import Deed, Run, Target
from shall.programs import catalog
from shall.programs.flags import effects_of

_CREDENTIAL = re.compile(
    r"(?i)(secret|password|passphrase|(private|api|access|stream|shared|secret)key|credentials|"
    r"(auth|access|session|security|join|jwt)token|secretstring|secretbinary|activation(key|code))"
    r"(value|base64|to[a-z]+)?$"
)
_PLAINLY_READS = re.compile(r"((batch|admin)-)?(get|list|describe|search|lookup|check|query|validate)\b")
_GCLOUD_READS = re.compile(r"(list|describe|get|search|print|show|check|validate|lookup|query|wait)\b")
_GCLOUD_SECRETS = re.compile(r"(get|print|show)-.*(token|password|secret|credentials|(key|auth)-string)")


def _only_reads(words: list[str]) -> bool:
    effects = effects_of(catalog.find(words[0]), words)
    if effects and isinstance(effects[0], Run):
        return _only_reads(list(effects[0].words))
    return [effect for effect in effects if not isinstance(effect, Target)] == [Deed.QUERY]


def _credentials(shape: Any, name: str, seen: set[str], sensitive: bool = False) -> Iterator[str]:
    """The fields that are marked as sensitive and named like a credential."""
    sensitive = sensitive or bool(shape.metadata.get("sensitive"))
    if shape.type_name == "structure" and shape.name not in seen:
        seen.add(shape.name)
        for field, member in shape.members.items():
            yield from _credentials(member, field, seen, sensitive)
    elif shape.type_name in ("list", "map"):
        yield from _credentials(
            shape.member if shape.type_name == "list" else shape.value, name, seen, sensitive
        )
    elif shape.type_name in ("string", "blob") and sensitive and _CREDENTIAL.search(name):
        yield name


def aws_faults() -> Iterator[str]:
    import botocore.session  # Only `make catalog` installs it.
    from botocore import xform_name

    session, count = botocore.session.get_session(), 0
    for service in session.get_available_services():
        operations = session.get_component("data_loader").load_service_model(service, "service-2")[
            "operations"
        ]
        model, area = session.get_service_model(service), "s3api" if service == "s3" else service
        marks_reads = any(operation.get("readonly") for operation in operations.values())
        count += len(operations)
        for name, operation in operations.items():
            verb, answer = xform_name(name, "-"), model.operation_model(name).output_shape
            if (f"aws {area}", verb) in REVIEWED or not _only_reads(["aws", area, verb]):
                continue
            if answer and (field := next(_credentials(answer, "", set()), None)):
                yield f"aws {area} {verb}: answers with {field}"
            # Many plain reads lack the mark.
            elif marks_reads and not operation.get("readonly") and not _PLAINLY_READS.match(verb):
                yield f"aws {area} {verb}: is not marked as read-only"
    print(f"botocore {botocore.__version__}: {count:,} operations")


def _leaves(tree: dict, path: list[str]) -> Iterator[list[str]]:
    for name, child in tree["commands"].items():
        yield from _leaves(child, [*path, name]) if child["commands"] else [[*path, name]]


def gcloud_faults() -> Iterator[str]:
    if not (program := shutil.which("gcloud")):
        print("gcloud: not installed")
        return
    data = (Path(program).resolve().parents[1] / "data/cli/gcloud_completions.py").read_text()
    commands = list(_leaves(ast.literal_eval(data[data.index("{") :]), ["gcloud"]))
    for path in commands:
        if ("gcloud", path[-1]) not in REVIEWED and _only_reads([*path, "a"]):
            if _GCLOUD_SECRETS.match(path[-1]):
                yield f"{' '.join(path)}: prints a secret"
            elif not _GCLOUD_READS.match(path[-1]):
                yield f"{' '.join(path)}: is taken for a read"
    print(f"gcloud: {len(commands):,} commands")
