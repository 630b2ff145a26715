"""Programs that change the machine: its packages, services, schedule, disks, users and terminals."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Prints, Read, RunCode, Unknown, Write, marks
from shall.programs.shapes import NOTHING, Table, bare, command, group, plain, screened, tool
from shall.programs.spec import Invocation, Program, run_shell
from shall.programs.verbs import setting

_KEYS = {"Enter": "\n", "C-m": "\n", "Space": " ", "C-c": "\n"}


def _crontab(call: Invocation) -> Iterator[Effect]:
    if not call.has("-l") or call.has("-r"):
        yield Deed.DISRUPT_MACHINE  # Any new table replaces the whole of the old one.


def _pacman(call: Invocation) -> Iterator[Effect]:
    looks = call.has("-Q --query -F --files") or (call.has("-S") and call.has("-s -i -l --search --info"))
    if not looks:
        yield Deed.INSTALL_GLOBALLY


def _service(call: Invocation) -> Iterator[Effect]:
    if call.operands and call.operands[-1] != "status":
        yield Deed.CHANGE_MACHINE


def _make_file_system(call: Invocation) -> Iterator[Effect]:
    """An image file may be formatted like any file is written."""
    images = [path for path in call.operands if path.endswith((".img", ".raw")) and marks.is_known(path)]
    yield from map(Write, images)
    if not images or any(path.startswith("/dev/") for path in call.operands):
        yield Deed.WRITE_DEVICE


def _tmux(call: Invocation) -> Iterator[Effect]:
    words = [*call.operands, *(value for _, value in call.flags if value)]
    if any(word.endswith(";") or "#(" in word for word in words):
        yield Unknown("a chain of tmux commands")


def _tmux_window(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        yield run_shell(" ".join(call.operands))


def _tmux_keys(call: Invocation) -> Iterator[Effect]:
    yield Unknown("the program in the pane that receives the keys")
    yield RunCode("shell", "".join(_KEYS.get(word, word) for word in call.operands))


# fmt: off
_PACKAGES: Table = {
    """list ls search se show info policy depends rdepends madison showpkg provides whatprovides repolist
    repoquery check-update changelog deps uses leaves outdated desc cat config doctor find
    installed repos pkgnames showsrc changes remotes remote-info connections""": Deed.QUERY,
    "history module group": group({"list info": Deed.QUERY}, refine=bare(Deed.QUERY, Deed.INSTALL_GLOBALLY)),
    """install in add reinstall remove rm del uninstall erase purge autoremove upgrade dist-upgrade
    full-upgrade build-dep refresh""": Deed.INSTALL_GLOBALLY,
    "update clean autoclean makecache": Deed.CHANGE_MACHINE,
}

PROGRAMS = (
    tool(
        """aptitude dnf microdnf yum zypper apk snap flatpak port choco scoop winget pkg
        mas""",
        _PACKAGES, values="-o -t", dry_run="--dry-run --simulate",
    ),
    tool("apt apt-get apt-cache", _PACKAGES, values="-o -t", dry_run="-s --dry-run --simulate"),
    tool("apt-config", {"dump shell": NOTHING}),
    tool("brew", {
        **_PACKAGES,
        "tap": bare(NOTHING, Deed.CHANGE_MACHINE),
        "untap link unlink pin unpin cleanup": Deed.CHANGE_MACHINE,
        "shellenv audit style log commands livecheck options formulae casks tap-info missing": NOTHING,
        "bundle": group({"check list": NOTHING}, does=Deed.INSTALL_GLOBALLY),
        "services": group({"list info": NOTHING}, refine=bare(NOTHING, Deed.CHANGE_MACHINE)),
    }, values="--prefix --cellar --repository --cache", dry_run="--dry-run"),
    screened(
        "dpkg", Deed.INSTALL_GLOBALLY,
        when={"""-l -L -s -S -c -I --list --listfiles --status --search --print-architecture
            --get-selections""": NOTHING},
    ),
    plain("dpkg-query"),
    tool("apt-file apt-mark", {"search find list show showhold showmanual showauto": NOTHING}),
    screened("rpm", Deed.INSTALL_GLOBALLY, when={"-q --query": NOTHING}, options={"--pipe": run_shell}),
    screened("pacman yay paru", refine=_pacman),
    screened(
        "add-apt-repository apt-key update-alternatives", Deed.CHANGE_MACHINE,
        when={"--list --display": NOTHING},
    ),

    tool("systemctl", {
        "show": lambda call: [Deed.REVEAL_SECRET] if "Environ" in call.value("-p --property") else [],
        """status list-machines cat is-active is-enabled is-failed is-system-running list-units
        list-unit-files list-timers list-sockets list-dependencies list-jobs list-paths list-automounts
        get-default""": NOTHING,
        "show-environment": Prints(marks.ENVIRONMENT),
        """start stop restart reload try-restart reload-or-restart enable disable mask unmask kill
        daemon-reload reset-failed edit""": Deed.CHANGE_MACHINE,
        "poweroff reboot halt suspend hibernate kexec rescue emergency isolate": Deed.DISRUPT_MACHINE,
    }, values="-t --type --state -p --property -n"),
    screened("service rc-service", refine=_service),
    tool("supervisorctl", {
        "status tail avail pid": NOTHING,
        "start stop restart reload update": Deed.CHANGE_MACHINE,
    }, values="-c"),
    tool("hostnamectl timedatectl localectl loginctl networkctl bootctl", {
        """status show list list-sessions list-users list-timezones list-locales list-keymaps show-session
        show-user timesync-status show-timesync""": NOTHING,
    }),
    screened("nginx", Deed.CHANGE_MACHINE, values="-c -p -s -g", when={"-t -T -v -V": NOTHING}),
    screened("apachectl apache2ctl httpd", Deed.CHANGE_MACHINE, when={"-t -S -M -v -V": NOTHING}),
    screened("haproxy", Deed.LISTEN, when={"-c -v": NOTHING}),
    tool("fail2ban-client", {"status ping get banned": NOTHING}, does=Deed.CHANGE_MACHINE),
    tool("btrfs", {
        "filesystem fi subvolume sub device scrub": {"show df du usage list stats status": NOTHING},
    }),
    tool("caddy", {"validate fmt adapt": Deed.WORK, "run start file-server reverse-proxy": Deed.LISTEN}),
    screened(
        "crontab", values="-u", refine=_crontab,
        examples={"crontab -l": [], "crontab -": [Deed.DISRUPT_MACHINE]},
    ),
    plain("shutdown reboot halt poweroff telinit", Deed.DISRUPT_MACHINE, switches="-h"),
    plain(
        """useradd userdel usermod adduser deluser groupadd groupdel groupmod gpasswd passwd chpasswd chsh
        visudo setenforce""",
        Deed.DISRUPT_MACHINE,
    ),
    screened(
        "modprobe insmod rmmod swapoff renice umount fusermount at batch", Deed.CHANGE_MACHINE,
    ),
    screened("swapon", Deed.CHANGE_MACHINE, when={"-s --summary --show": NOTHING}),
    screened("mount losetup", values="-t -o", refine=bare(NOTHING, Deed.CHANGE_MACHINE)),
    screened(
        "iptables ip6tables", Deed.DISRUPT_MACHINE, values="-t",
        when={"-L --list -S --list-rules -C --check": NOTHING, "-F -Z -X -A -I -D -P": Deed.DISRUPT_MACHINE},
    ),
    tool("ufw nft", {"status list show": NOTHING}, does=Deed.DISRUPT_MACHINE),

    screened(
        """mkfs mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.exfat mkfs.ntfs
        mkfs.f2fs mke2fs mkswap newfs newfs_apfs newfs_hfs newfs_msdos""",
        refine=_make_file_system,
    ),
    screened("fdisk sfdisk gdisk sgdisk cfdisk parted", Deed.WRITE_DEVICE, when={"-l --list": NOTHING}),
    plain("wipefs blkdiscard lvremove vgremove pvremove pvcreate lvreduce", Deed.WRITE_DEVICE),
    tool("cryptsetup", {"status luksDump": NOTHING, "luksFormat erase luksErase": Deed.WRITE_DEVICE}),
    tool("zfs zpool", {
        "list get status iostat history diff": NOTHING,
        "destroy rollback labelclear": command(Deed.DESTROY_DATA, dry_run="-n"),
    }),
    tool("restic borg kopia", {
        "snapshots list ls stats check diff find info": Deed.QUERY,
        "backup create": command(Deed.CHANGE_SERVICE, operands=lambda path: Read(path, recursive=True)),
        "forget prune delete": Deed.DESTROY_DATA,
    }, values="-r --repo", dry_run="-n --dry-run"),

    tool(
        "tmux",
        {
            """ls list-sessions list-windows lsw list-panes lsp list-clients list-keys has-session has
            capture-pane capturep display-message display show-options show select-pane select-window
            rename-window rename-session resize-pane resize-window select-layout wait-for""": _tmux,
            "new-session new new-window neww split-window splitw": command(
                options={"-c": Enter}, flags_end_at=0, refine=_tmux_window,
            ),
            "send-keys send": _tmux_keys,
            "show-environment showenv":
                lambda call: setting(call) if call.operands else [Prints(marks.ENVIRONMENT)],
            "kill-session kill-window kill-pane": Deed.SIGNAL,
            "kill-server": Deed.DISRUPT_MACHINE,
            "attach attach-session a": Deed.INTERACTIVE,
        },
        values="-L -S -f -t -s -n -F -x -y -E", options={"-c": run_shell},
        examples={
            "tmux new -d -s web 'npm start'": [run_shell("npm start")],
            "tmux capture-pane -p -t web": [],
        },
    ),
    tool("zellij", {"list-sessions ls": NOTHING}, does=Deed.INTERACTIVE),
    Program(
        "screen", Deed.INTERACTIVE, any_flag=True, single_dash=True,
        when={"-ls -list": NOTHING, "-X -dmS -dm": Unknown("what the screen session runs")},
    ),
)
