"""`shall service status` and `shall service stop`."""

import json
import os
from dataclasses import asdict
from datetime import timedelta

import typer

from shall.cli.common import JsonOption
from shall.core.text import printable
from shall.service import control

app = typer.Typer(no_args_is_help=True, help="The resident process starts on demand and exits when idle.")


@app.command()
def status(as_json: JsonOption = False) -> None:
    """Show the resident process, if there is one."""
    processes = control.running(os.environ)
    if as_json:
        print(json.dumps([asdict(process) for process in processes]))
        return
    if not processes:
        print("Not running. The next hook call starts it.")
    for process in processes:
        if process.seconds is None:
            print("Not answering. The next hook call replaces it.")
        else:
            uptime = timedelta(seconds=process.seconds)
            print(f"Running: shall {process.version}, pid {process.pid}, up {uptime}, calls {process.calls}")
        print(f"  {printable(process.socket)}")


@app.command()
def stop() -> None:
    """Stop it, once the calls under way are answered. The next hook call starts a new one."""
    stopped = control.stop(os.environ)
    if not stopped:
        print("Not running.")
    for process in stopped:
        print(f"Stopped pid {process.pid}." if process.pid else "Cut off a process that did not answer.")
