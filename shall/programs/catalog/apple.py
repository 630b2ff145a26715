"""macOS's own programs, and the Swift and Xcode toolchain."""

from collections.abc import Iterator

from shall.effects import ChangeMode, Deed, Effect, Read, Run, RunCode, RunFile, RunTask, Unknown, Write
from shall.programs.shapes import (
    NOTHING,
    command,
    formatter,
    linter,
    output,
    plain,
    runs,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, Program, add_to, edit, read_tree, wrapper


def _swift_run(call: Invocation) -> Iterator[Effect]:
    name, *arguments = call.operands or [""]
    if name.endswith(".swift") or name == "-":
        yield RunFile(name, "other", tuple(arguments))
    else:
        yield RunTask("other", name, tuple(arguments))


def _xcrun(call: Invocation) -> Iterator[Effect]:
    if call.operands and not call.has("-f --find -find"):
        yield Run(tuple(call.operands))


def _plutil(call: Invocation) -> Iterator[Effect]:
    changes = call.has("-convert -insert -replace -remove -create") and not call.has("-o")
    yield from map(edit if changes else Read, call.operands[-1:])


def _plist_buddy(call: Invocation) -> Iterator[Effect]:
    prints = all(text.lower().startswith("print") for text in call.values("-c"))
    yield from map(Read if prints else edit, call.operands)


def _xattr(call: Invocation) -> Iterator[Effect]:
    if call.has("-d -w -c"):
        yield from (ChangeMode(path, call.has("-r")) for path in call.operands[-1:])


def _sips(call: Invocation) -> Iterator[Effect]:
    reads = call.has("-o --out") or all(flag in ("-g", "--getProperty") for flag, _ in call.flags)
    yield from map(Read if reads else edit, call.operands[-1:])


def _reads_settings(call: Invocation) -> Iterator[Effect]:
    """These take their verb as a flag or as a word: `-getdnsservers`, `-listallhardwareports`, `status`."""
    verbs = [flag.lstrip("-") for flag, _ in call.flags] or call.operands[:1]
    if not all(verb.startswith(("g", "list", "status", "dns", "proxy")) for verb in verbs):
        yield Deed.CHANGE_MACHINE


# fmt: off
PROGRAMS = (
    tool("swift", {
        "build": worker("", options={"--scratch-path --build-path": output}),
        "test": tester("", options={"--scratch-path --build-path": output}),
        "run": command(values="-c --configuration --package-path", flags_end_at=0, refine=_swift_run),
        "package": Deed.WORK,
        "format": linter(fix="-i --in-place"),
        "repl": Deed.INTERACTIVE,
    }, options={"-e": lambda text: RunCode("other", text)}, flags_end_at=0, refine=_swift_run),
    worker(
        "xcodebuild", single_dash=True, options={"-derivedDataPath -archivePath -resultBundlePath": output},
    ),
    worker(
        """xcodegen xcbeautify xcpretty tuist periphery xcresulttool xccov actool ibtool dsymutil lipo
        sourcery swiftgen carthage""",
    ),
    linter("swiftlint swift-format", fix="--fix --autocorrect -i --in-place"),
    formatter("swiftformat", check="--lint --dryrun"),
    Program(
        "xcrun", single_dash=True, values="--sdk -sdk --toolchain", flags_end_at=0, refine=_xcrun,
        switches="-f --find -find --show-sdk-path --show-sdk-version --show-sdk-platform-path",
    ),
    tool("simctl", {
        "list listapps get_app_container getenv appinfo": NOTHING,
        "boot bootstatus shutdown install launch terminate openurl io ui create push privacy status_bar":
            Deed.WORK,
        "spawn": runs(skip=1),
        "uninstall": Deed.CHANGE_MACHINE,
        "erase delete":
            lambda call: [Deed.DISRUPT_MACHINE if "all" in call.operands else Deed.CHANGE_MACHINE],
    }),
    tool("pod", {
        "install update init deintegrate lib spec": Deed.INSTALL,
        "search outdated list env": NOTHING,
        "trunk": {"push deprecate": Deed.PUBLISH, "delete": Deed.DESTROY_SERVICE},
    }),
    plain("xcode-select", Deed.CHANGE_MACHINE, when={"-p --print-path -v": NOTHING}),
    plain(
        "codesign", values="-s --sign --entitlements",
        refine=lambda call: map(edit, call.operands) if call.has("-s --sign --remove-signature") else [],
    ),
    plain("altool", Deed.QUERY, when={"--upload-app --upload-package": Deed.PUBLISH}),

    plain(
        """sw_vers system_profiler vm_stat ioreg mdfind mdls memory_pressure pbpaste lsappinfo say afplay
        sample""",
    ),
    plain("pbcopy xclip xsel wl-copy", operands=Read, values="-selection", single_dash=True),
    wrapper("caffeinate", switches="-d -i -m -s -u", values="-t -w"),
    plain("screencapture", operands=Write, values="-t -T -R -l -D"),
    plain("sips", values="-g --getProperty", options={"-o --out": Write}, refine=_sips),
    plain("plutil", single_dash=True, options={"-o": output}, refine=_plutil),
    plain("PlistBuddy", values="-c", refine=_plist_buddy),
    plain("xattr", refine=_xattr),
    plain("ditto", operands=(read_tree, ..., add_to)),
    plain("osascript", Unknown("an AppleScript, which can control any application")),
    tool("defaults", {
        "read read-type domains find": NOTHING,
        "write import rename": Deed.CHANGE_MACHINE,
        "delete": lambda call: [Deed.CHANGE_MACHINE if call.operands[1:] else Deed.DISRUPT_MACHINE],
    }, single_dash=True),
    tool("launchctl", {
        "list print print-disabled blame procinfo managername": NOTHING,
        "load unload start stop bootstrap bootout kickstart enable disable remove setenv":
            Deed.CHANGE_MACHINE,
        "reboot": Deed.DISRUPT_MACHINE,
    }),
    tool("log", {"show stream stats": NOTHING, "erase config": Deed.CHANGE_MACHINE}),
    plain("networksetup systemsetup pmset scutil spctl csrutil", single_dash=True, refine=_reads_settings),
    plain(
        "softwareupdate installer", Deed.INSTALL_GLOBALLY, single_dash=True,
        when={"-l --list --history": NOTHING},
    ),
    plain("pkgutil", when={"--forget": Deed.CHANGE_MACHINE}),
    plain("tccutil dscl nvram mdutil", Deed.CHANGE_MACHINE),
    tool("diskutil", {
        "list info": NOTHING,
        "mount unmount mountDisk unmountDisk eject": Deed.CHANGE_MACHINE,
        "eraseDisk eraseVolume reformat partitionDisk zeroDisk randomDisk secureErase": Deed.WRITE_DEVICE,
        "apfs": {
            "list listSnapshots": NOTHING,
            "deleteVolume deleteContainer eraseVolume": Deed.WRITE_DEVICE,
        },
    }),
    tool("hdiutil", {
        "info imageinfo verify": NOTHING,
        "attach detach": Deed.CHANGE_MACHINE,
        "create": command(operands=add_to),
    }, single_dash=True),
    tool("tmutil", {
        "status listbackups latestbackup listlocalsnapshots destinationinfo": NOTHING,
        "delete deletelocalsnapshots thinlocalsnapshots disable": Deed.DISRUPT_MACHINE,
    }),
    tool("security", {
        "find-identity find-certificate verify-cert": NOTHING,
        "list-keychains default-keychain": command(when={"-s": Deed.CHANGE_MACHINE}),
        "find-generic-password find-internet-password": command(
            values="-s -a -l", when={"-w -g": Deed.REVEAL_SECRET},
        ),
        "dump-keychain export": Deed.REVEAL_SECRET,
        "add-generic-password add-internet-password import unlock-keychain": Deed.CHANGE_MACHINE,
        """delete-generic-password delete-internet-password delete-keychain delete-identity delete-certificate
        add-trusted-cert""": Deed.DISRUPT_MACHINE,
    }),
)
