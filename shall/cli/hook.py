"""`shall hook`. The executable goes straight to the client, so this mostly serves `--help` and completion."""

from enum import StrEnum
from typing import Annotated

import typer

from shall.service import client

AgentName = StrEnum("AgentName", list(client.AGENTS))  # type: ignore[misc]
_DEFAULT = next(iter(AgentName))


def hook(
    agent: Annotated[AgentName, typer.Option(help="Whose format to answer in.")] = _DEFAULT,
    socket: Annotated[str, typer.Option(metavar="PATH", help="Ask the gate at this socket alone.")] = "",
) -> None:
    """Read one event of an agent from standard input, and print the answer.

    It always exits 0: a failure is an answer that stops the call. `shall install` registers a quicker
    form of this command.
    """
    client.main(["--agent", agent, *(["--socket", socket] if socket else [])])
