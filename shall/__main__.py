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
    from shall.cli import handoff

    if standby := handoff.socket_for(arguments):
        handoff.hand_off(standby, arguments)
    from shall.cli import app

    try:
        app.run(arguments)
    finally:
        if standby:
            handoff.start_standby(standby)


if __name__ == "__main__":
    main()
