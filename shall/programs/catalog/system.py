"""Programs that report on the machine and its processes."""

import re
from collections.abc import Iterator

from shall.effects import Connect, Deed, Effect, Prints, Read, Unknown, marks
from shall.programs.shapes import NOTHING, bare, plain, tool
from shall.programs.spec import Invocation, Program, run_shell

_PLAIN_DATE_FORMAT = re.compile(r"\+(?:%[YymdHMSsNjFTzZ]|[\w.:])(?:%[YymdHMSsNjFTzZ]|[\w.:-])*")
_READING = frozenset("show list ls get monitor print help sh s l".split())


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


def _ip(call: Invocation) -> Iterator[Effect]:
    if call.operands[1:] and call.operands[1] not in _READING:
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
        """uname id groups users who w last logname tty uptime locale getconf lsb_release lscpu lsblk lsusb
        lspci lsmod lshw lsmem lsns lslocks blkid findmnt mountpoint free vmstat iostat mpstat df duf cal ncal
        sleep usleep clear tput tabs stty infocmp whereis whatis apropos tldr getcap pstree
        procs pmap top htop btop netstat nvidia-smi rocm-smi sensors neofetch fastfetch systemd-analyze
        systemd-detect-virt ipcs getenforce""",
    ),
    plain("whoami nproc uuidgen", Prints(marks.TOKEN)),
    plain(
        "date gdate", values="-d --date -r --reference -f --file -v -s --set", switches="-j -u -R -Iseconds",
        when={"-s --set": Deed.CHANGE_MACHINE}, refine=_date,
        examples={
            "date -u +%Y%m%d-%H%M": [Prints(marks.TOKEN)],
            "date -d yesterday +%D": [],
            "date 01010000": [Deed.CHANGE_MACHINE],
        },
    ),
    plain("hostname", refine=bare(NOTHING, Deed.CHANGE_MACHINE)),
    plain("man info", options={"-P --pager": run_shell, "-l --local-file": Read}),
    plain("ps", values="-o -O -p -u -U -g -G -C -t --sort --format --pid --ppid", refine=_ps),
    plain("getent", refine=lambda call: [Deed.REVEAL_SECRET] if "shadow" in call.operands else []),
    plain("ss", when={"-K --kill": Deed.SIGNAL}),
    plain("dmesg", when={"-c -C --clear --read-clear": Deed.CHANGE_MACHINE}),
    plain(
        "journalctl", values="-u --unit -n --lines -p -o -t -S --since -U --until -g",
        when={"--vacuum-size --vacuum-time --vacuum-files --rotate --flush": Deed.CHANGE_MACHINE},
    ),
    plain("sysctl", when={"-w --write -p --load --system": Deed.CHANGE_MACHINE}, refine=_sysctl),
    Program(
        "ip bridge", switches="-4 -6 -o -s -d -j -p -c -br -brief -json -color -oneline -details -stats",
        single_dash=True, refine=_ip,
    ),
    plain("ifconfig", refine=lambda call: [Deed.CHANGE_MACHINE] if call.operands[1:] else []),
    tool("route", {"get": NOTHING, "add del delete change flush": Deed.CHANGE_MACHINE}),
    plain("arp", when={"-d -s": Deed.CHANGE_MACHINE}),
    plain("ldconfig", Deed.CHANGE_MACHINE, when={"-p --print-cache": NOTHING}),
    plain("fc-list fc-match notify-send locate plocate"),
    plain("open xdg-open wslview", values="-a -b", operands=_open, when={"-a -b": Unknown("an application")}),
    plain(
        "code code-insiders cursor subl zed idea", NOTHING,
        when={"--install-extension --uninstall-extension": Deed.INSTALL_GLOBALLY},
        subcommands=[Program("tunnel serve-web", Deed.LISTEN)],
    ),
    plain(
        "vi vim nvim nano emacs pico micro hx ed", Deed.INTERACTIVE,
        when={"--headless --batch": Unknown("an editor's script")},
    ),
)
