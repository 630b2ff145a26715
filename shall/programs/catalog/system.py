"""Programs that report on the machine and its processes."""

import re
from collections.abc import Iterator

from shall.effects import Connect, Deed, Effect, Prints, Read, Unknown, marks
from shall.programs.shapes import NOTHING, bare, plain, screened
from shall.programs.spec import Invocation, Program, run_shell

_PLAIN_DATE_FORMAT = re.compile(r"\+(?:%[YymdHMSsNjFTzZ]|[\w.:])(?:%[YymdHMSsNjFTzZ]|[\w.:-])*")


def _date(call: Invocation) -> Iterator[Effect]:
    # BSD's -j parses a date without setting the clock.
    if not call.has("-j") and not all(operand.startswith("+") for operand in call.operands):
        yield Deed.CHANGE_MACHINE
    elif call.operands and _PLAIN_DATE_FORMAT.fullmatch(call.operands[-1]):
        yield Prints(marks.TOKEN)


def _ps(call: Invocation) -> Iterator[Effect]:
    if call.has("-E") or any(re.fullmatch("[auxwf]*e[auxwf]*", word) for word in call.operands[:1]):
        yield Unknown("the environment of other processes")


def _sysctl(call: Invocation) -> Iterator[Effect]:
    if any("=" in word or marks.is_opaque(word) for word in call.operands):
        yield Deed.CHANGE_MACHINE


def _open(target: str) -> Effect:
    if target.startswith(("http://", "https://")):
        return Connect(target)
    if re.search(r"^\w+:(?!//?/)|\.(app|command|sh|pkg|dmg|jar|desktop|terminal|workflow|exe)/?$", target):
        return Unknown(f"what opening {target} would start")
    return Read(target)


# fmt: off
PROGRAMS = (
    plain(
        """uname id groups users who w last logname tty uptime locale getconf lsb_release cal ncal sleep
        usleep clear tput tabs stty infocmp whereis whatis apropos tldr getcap hostid pinky"""
    ),
    plain("whoami nproc uuidgen", Prints(marks.TOKEN)),
    plain(
        "date gdate", values="-d --date -r --reference -v -s --set", options={"-f --file": Read},
        switches="-j -u -R -Iseconds",
        when={"-s --set": Deed.CHANGE_MACHINE}, refine=_date,
        examples={
            "date -u +%Y%m%d-%H%M": [Prints(marks.TOKEN)],
            "date -d yesterday +%D": [],
            "date 01010000": [Deed.CHANGE_MACHINE],
        },
    ),
    plain("hostname", when={"-F --file -b": Deed.CHANGE_MACHINE}, refine=bare(NOTHING, Deed.CHANGE_MACHINE)),
    screened(
        "man info", options={"-P --pager": run_shell, "-l --local-file": Read},
        when={"-H --html": Unknown("a browser")},
    ),
    plain("ps", values="-o -O -p -u -U -g -G -C -t --sort --format --pid --ppid", refine=_ps),
    plain("getent", refine=lambda call: [Deed.REVEAL_SECRET] if "shadow" in call.operands else []),
    screened("dmesg", when={"-c -C -D -E -n --clear --read-clear": Deed.CHANGE_MACHINE}),
    screened(
        "journalctl", values="-u --unit -n --lines -p -o -t -S --since -U --until -g",
        when={"--vacuum-size --vacuum-time --vacuum-files --rotate --flush": Deed.CHANGE_MACHINE},
    ),
    screened("sysctl", when={"-w --write -p --load --system": Deed.CHANGE_MACHINE}, refine=_sysctl),
    screened("ldconfig", Deed.CHANGE_MACHINE, when={"-p --print-cache": NOTHING}),
    plain("fc-list fc-match fc-scan notify-send locate plocate"),
    screened("terminal-notifier", single_dash=True),
    plain("fc-cache mandb updatedb", Deed.CHANGE_MACHINE),
    screened(
        "open xdg-open wslview", switches="-R -e -t -g -n -W", values="-a -b", operands=_open,
        when={"-a -b": Unknown("an application")},
    ),
    screened(
        "code code-insiders cursor subl zed idea", NOTHING,
        when={"--install-extension --uninstall-extension": Deed.INSTALL_GLOBALLY},
        subcommands=[Program("tunnel serve-web", Deed.LISTEN)],
    ),
    screened(
        "vi vim nvim nano emacs pico micro hx ed", Deed.INTERACTIVE,
        when={"--headless --batch": Unknown("an editor's script")},
    ),
)
