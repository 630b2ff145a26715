"""The table of commands. Only the one that is run gets imported, which keeps `--help` quick."""

import importlib
import os
import sys
from typing import Annotated, NamedTuple

import typer

from shall import __version__
from shall.core.errors import ShallError
from shall.core.text import printable_lines


class Subcommand(NamedTuple):
    # "module:name" under `shall.cli`, of a function or of a Typer with subcommands.
    target: str
    summary: str
    hidden: bool = False


COMMANDS = {
    "install": Subcommand("install:install", "Register the hook with your agents."),
    "uninstall": Subcommand("install:uninstall", "Remove the hook from your agents."),
    "install-hook": Subcommand("install:install", "The same as install.", hidden=True),
    "uninstall-hook": Subcommand("install:uninstall", "The same as uninstall.", hidden=True),
    "doctor": Subcommand("doctor:doctor", "Check the hook, the models and the sandbox."),
    "hook": Subcommand("hook:hook", "Answer one agent event from standard input."),
    "service": Subcommand("service:app", "Show or stop the resident process."),
    "decide": Subcommand("decide:decide", "Show what the gate would answer for a command."),
    "explain": Subcommand("classify:explain", "Show each finding and the part that caused it."),
    "classify": Subcommand("classify:classify", "List the capabilities that a command needs."),
    "check": Subcommand("classify:check", "Exit 1 if a command needs any capability."),
    "config": Subcommand("config:app", "Show or change the settings."),
    "trust": Subcommand("trust:trust", "Let this project's own settings loosen the policy."),
    "allow": Subcommand("allow:allow", "Write a rule that lets a command run unasked."),
    "ask": Subcommand("allow:ask", "Write a rule that always asks about a command."),
    "deny": Subcommand("allow:deny", "Write a rule that puts a command at level deny."),
    "rules": Subcommand("rules:app", "List the rules, or remove one."),
    "test": Subcommand("testing:test", "Check the policy against a file of commands."),
    "log": Subcommand("log:log", "List past verdicts."),
    "why": Subcommand("why:why", "Explain a past verdict."),
    "stats": Subcommand("stats:stats", "Chart prompts, deciders and latency."),
    "approve": Subcommand("approve:approve", "Answer refused commands: once, always or no."),
    "learned": Subcommand("learned:learned", "List what was learned from your answers."),
    "forget": Subcommand("learned:forget", "Forget one learned thing, or all."),
    "suggest": Subcommand("suggest:suggest", "Propose rules for what you keep approving."),
    "replay": Subcommand("replay:replay", "Try the gate on your agent's past sessions."),
    "eval": Subcommand("eval:evaluate", "Score the rules and a model on labelled cases."),
    "setup-model": Subcommand("setup_model:setup_model", "Set up a judge that runs on this machine."),
    "prompt": Subcommand("prompt:prompt", "Print what a model is shown for a command."),
    "snapshots": Subcommand("snapshots:snapshots", "List this project's snapshots."),
    "snapshot": Subcommand("snapshots:snapshot", "Take a snapshot now."),
    "diff": Subcommand("diff:diff", "Show what changed since a snapshot."),
    "rollback": Subcommand("rollback:rollback", "Restore a snapshot."),
    "undo": Subcommand("undo:undo", "Take back what a command destroyed."),
    "unpin": Subcommand("snapshots:unpin", "Let the way back from an undo be pruned."),
    "stores": Subcommand("stores:app", "List all projects' snapshot stores, or drop one."),
    "run": Subcommand("run:run", "Start an agent in the sandbox."),
}


def run(arguments: list[str]) -> None:
    completing = "_SHALL_COMPLETE" in os.environ
    wanted = set(COMMANDS) if completing else set(arguments[:1])
    try:
        build(wanted)(arguments, prog_name="shall")
    except (ShallError, OSError) as error:
        print(printable_lines(f"shall: {error}"), file=sys.stderr)
        sys.exit(2)


def build(wanted: set[str]) -> typer.Typer:
    """The CLI with the `wanted` commands loaded. With none, all appear in the help alone."""
    app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name, (target, summary, hidden) in COMMANDS.items():
        if name not in wanted and wanted & COMMANDS.keys():
            continue
        module, _, attribute = target.partition(":")
        command = (
            getattr(importlib.import_module(f"shall.cli.{module}"), attribute) if name in wanted else _root
        )
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, short_help=summary)
        else:
            app.command(name, short_help=summary, hidden=hidden)(command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"shall {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """An approval gate for coding agents. Start with `shall install`."""
