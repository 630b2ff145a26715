"""The `shall` executable. The calls that must be quick are answered before the CLI is imported."""

import sys

from shall import __version__


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(f"shall {__version__}")
    elif arguments[:1] == ["hook"] and "--help" not in arguments:
        from shall.service import client

        client.main(arguments[1:])
    else:
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        _run_command(arguments)


def _run_command(arguments: list[str]) -> None:
    import gc

    from shall.cli import handoff

    # Most of a command's time goes on loading code, which leaves no garbage to look for.
    gc.set_threshold(100_000)
    if arguments[:2] == ["run", "--"]:
        _run_plainly(arguments[2:])
    if standby := handoff.socket_for(arguments):
        handoff.hand_off(standby, arguments)
    from shall.cli import app

    try:
        app.run(arguments)
    finally:
        if standby:
            handoff.start_standby(standby)


def _run_plainly(command: list[str]) -> None:
    from shall.cli.running import start
    from shall.core.errors import ShallError
    from shall.core.text import printable_lines

    try:
        start(".", command)
    except (ShallError, OSError) as error:
        print(printable_lines(f"shall: {error}"), file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
