"""Programs that look into the network, the hardware and running processes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from shall.effects import Connect, Deed, Effect, Read, Unknown, Write, marks
from shall.effects.hosts import is_this_machine
from shall.programs.shapes import (
    NOTHING,
    after_dashes,
    command,
    output,
    output_file,
    plain,
    runs,
    screened,
    tool,
)
from shall.programs.spec import Invocation, Program, add_to

_READING = frozenset("show list ls get monitor print help sh s l identify pids status info".split())
_NETWORK_MANAGER_READS = frozenset("show status list s sh permissions connectivity check wifi".split())


def _lookup(call: Invocation) -> Iterator[Effect]:
    return (Connect(host.lstrip("@")) for host in call.operands)


def _hosts_in(path: str) -> list[Effect]:
    return [Read(path), Connect(marks.UNKNOWN)]


def _noun_and_verb(call: Invocation) -> Iterator[Effect]:
    """`ip route`, `tc qdisc show`: a noun alone lists."""
    if call.operands[1:] and call.operands[1] not in _READING:
        yield Deed.CHANGE_MACHINE


def _nmcli(call: Invocation) -> Iterator[Effect]:
    verbs = call.operands[1:3] if "wifi" in call.operands[:2] else call.operands[1:2]
    if call.has("-s --show-secrets") or "show-password" in verbs:
        yield Deed.REVEAL_SECRET
    elif not _NETWORK_MANAGER_READS.issuperset(verbs):
        yield Deed.CHANGE_MACHINE


def _iw(call: Invocation) -> Iterator[Effect]:
    words = call.operands[2:] if call.operands[:1] in (["dev"], ["phy"]) else call.operands[1:]
    if not {"link", "info", "scan", "station", "survey", "dump", "get"}.issuperset(words):
        yield Deed.CHANGE_MACHINE


def _wireguard(call: Invocation) -> Iterator[Effect]:
    if {"private-key", "preshared-keys", "dump"} & set(call.operands):
        yield Deed.REVEAL_SECRET


def _scan(call: Invocation) -> Iterator[Effect]:
    """Scanning is a look at this machine, and may be an offence on anyone else's."""
    hosts = [host for host in call.operands if not is_this_machine(host)]
    yield Unknown(f"a scan of {hosts[0]}") if hosts else Connect("localhost")


def _capture(call: Invocation) -> Iterator[Effect]:
    if not call.has("-r -D --list-interfaces"):
        yield Unknown("this machine's traffic, which may hold secrets")


def _only_lists(call: Invocation) -> Iterator[Effect]:
    if not all(re.match(r"--(list|get|query|state|info|zone|permanent)", flag) for flag, _ in call.flags):
        yield Deed.CHANGE_MACHINE


def _nvidia(call: Invocation) -> Iterator[Effect]:
    """Without a subcommand, `-c` sets the compute mode."""
    if not {"dmon", "pmon", "topo"}.issuperset(call.operands) or (call.has("-c") and not call.operands):
        yield Deed.CHANGE_MACHINE


def _debugger(call: Invocation) -> Iterator[Effect]:
    orders = call.values("-ex --ex --eval-command -o --one-line -k")
    looks = re.compile(
        r"(r|run|bt|backtrace|where|quit|q|c|continue|up|down|frame|list|info|b|break|next|step|finish|disassemble"
        r"|thread (backtrace|list|apply all (bt|backtrace))|set pagination|p|print)( [\w .:*&>\[\]-]*)?"
    )
    yield from (Unknown(f"the debugger's command {order}") for order in orders if not looks.fullmatch(order))
    if not call.has("-batch --batch -b"):
        yield Deed.INTERACTIVE
    yield from after_dashes(
        call if call.has("--args") or call.dashes_at else replace(call, operands=call.operands[:1])
    )


# fmt: off
PROGRAMS = (
    plain(
        """ping ping6 nslookup host whois traceroute traceroute6 tracepath tracepath6 tcptraceroute
        ssh-keyscan drill kdig delv dog doggo httping arping nmblookup avahi-resolve""",
        refine=_lookup,
    ),
    plain("dig fping", options={"-f --file": _hosts_in}, refine=_lookup),
    plain("mtr", options={"-F --filename": _hosts_in}, refine=_lookup),
    plain(
        """netstat sockstat nstat ifstat ipcalc sipcalc routel avahi-browse nettop networkQuality
        iwgetid nm-online rpcinfo showmount lpstat"""
    ),
    screened("speedtest speedtest-cli", Deed.QUERY),
    screened(
        "iperf iperf3", options={"-c --client": lambda host: Connect(host, "SEND")},
        when={"-s --server": Deed.LISTEN},
    ),
    plain("ss", when={"-K --kill": Deed.SIGNAL}, options={"-D --diag": output_file}),
    Program(
        "ip bridge tc", single_dash=True, values="-f -family -n -netns", refine=_noun_and_verb,
        switches="""-4 -6 -o -s -d -j -p -c -h -r -br -brief -json -color -oneline -details -stats -statistics
            -pretty -human -resolve""",
    ),
    plain("ifconfig iwconfig", refine=lambda call: [Deed.CHANGE_MACHINE] if call.operands[1:] else []),
    plain("iwlist"),
    plain("iw", refine=_iw),
    tool("route", {"get": NOTHING, "add del delete change flush": Deed.CHANGE_MACHINE}, switches="-n"),
    Program("arp ndp", switches="-a -n -e -v -l -x", values="-i", when={"-d -s -f": Deed.CHANGE_MACHINE}),
    Program(
        "ethtool", switches="-i -S -k -g -a -c -l -T -P -m --driver --statistics --show-features",
        refine=lambda call: [Deed.CHANGE_MACHINE] if call.operands[1:] else [],
    ),
    screened("nmcli", switches="-t -p -s --show-secrets --active", values="-f --fields -g", refine=_nmcli),
    tool("resolvectl", {
        "status query statistics service": NOTHING,
        "dns domain": lambda call: [Deed.CHANGE_MACHINE] if call.operands[1:] else [],
        "flush-caches revert": Deed.CHANGE_MACHINE,
    }),
    tool("wg", {"show": _wireguard, "showconf": Deed.REVEAL_SECRET, "set setconf": Deed.CHANGE_MACHINE}),
    tool("rfkill", {"list": NOTHING, "block unblock toggle": Deed.CHANGE_MACHINE}),
    plain("firewall-cmd", refine=_only_lists),
    plain("iptables-save ip6tables-save", options={"-f --file": Write}),
    Program("conntrack", switches="-L -S -C -E -n --dump --stats --count", values="-p -s -d --dport -o"),
    Program("pfctl", switches="-v -n -q", values="-s -a -t"),
    tool("ipconfig", {"getifaddr getpacket getoption getsummary getiflist ifcount": NOTHING}),
    Program("dscacheutil", single_dash=True, values="-q -a", when={"-flushcache": Deed.CHANGE_MACHINE}),
    tool("chronyc", {"tracking sources sourcestats activity": NOTHING}),
    Program(
        "nmap", single_dash=True, switches="-Pn -sT -sV -sn -F -n -v -6 --open -T3 -T4 -p-",
        values="-p --top-ports", refine=_scan,
    ),
    screened(
        "tcpdump tshark", values="-i -c -s -Y -T -e -f", refine=_capture,
        options={
            "-r": Read, "-w": output_file, "-X": None, "-z": lambda name: Unknown(f"the program {name}"),
        },
    ),

    plain(
        """lscpu lsblk lsusb lspci lsmod lsmem lsns lslocks lsipc lslogins lsscsi lsfd modinfo findfs
        findmnt mountpoint free vmstat iostat mpstat pidstat slabtop smem df duf dysk pstree procs pmap top
        htop btop btm nvtop iotop ipcs getenforce sestatus aa-status getsebool systemd-detect-virt
        systemd-cgls systemd-cgtop systemd-path systemd-escape systemd-delta runlevel lastlog acpi upower inxi
        glxinfo eglinfo vainfo clinfo numastat filefrag dumpe2fs pvs vgs lvs pvdisplay vgdisplay lvdisplay
        zdump pwdx xdpyinfo xwininfo""",
    ),
    screened("lshw hwinfo lstopo vulkaninfo dmidecode sar neofetch fastfetch screenfetch", single_dash=True),
    plain("blkid", options={"-c --cache-file -w": add_to}),
    Program("sensors", switches="-A -f -u -j --fahrenheit"),
    Program(
        "nvidia-smi", single_dash=True, switches="-q -L --query --list-gpus -x -m",
        values="""--query-gpu --query-compute-apps --format -i --id -d --display -l --loop -lms -c -s""",
        refine=_nvidia,
    ),
    plain("rocm-smi", refine=lambda call: (
        Deed.CHANGE_MACHINE for flag, _ in call.flags if not re.match(r"--(show|json|csv)|-[aituP]$", flag)
    )),
    Program("smartctl", switches="-a -A -H -i -x -c -j --all --health --info --scan", values="-d -l"),
    tool("nvme", {"list smart-log id-ctrl error-log": NOTHING, "format sanitize": Deed.WRITE_DEVICE}),
    tool("systemd-analyze", {
        "time blame critical-chain verify security calendar timespan cat-config dot plot unit-paths": NOTHING,
    }),
    tool("coredumpctl", {"list info": NOTHING}),
    tool("busctl", {"list tree status introspect get-property": NOTHING}),
    tool("gsettings dconf", {
        "get read list list-keys list-schemas list-recursively dump": NOTHING,
        "set write reset load": Deed.CHANGE_MACHINE,
    }),
    tool("pactl wpctl", {"list info status get-default-sink get-volume": NOTHING}),
    Program("xrandr", switches="-q --query --listmonitors --current --verbose"),
    screened("inotifywait fswatch", values="-e --event --format --timefmt -t"),

    Program(
        "gdb lldb rust-gdb rust-lldb", single_dash=True, switches="-q --quiet -nx -batch --batch -b --args",
        values="-ex --ex --eval-command -o --one-line -k", flags_end_at=0, refine=_debugger,
    ),
    tool("perf", {
        "stat record": runs(
            switches="-g -d -a", values="-e --event -F -r --repeat -p --call-graph", options={"-o": output},
        ),
        "report annotate list diff": NOTHING,
    }),
    tool("py-spy samply", {
        "dump top": NOTHING,
        "record": command(values="-p --pid -d -r -f", options={"-o --output": output}, refine=after_dashes),
    }),
    screened("jmap jinfo leaks vmmap heap"),
)
