"""macOS's own programs, and the Swift and Xcode toolchain."""

from collections.abc import Iterator

from shall.effects import (
    ChangeMode,
    Deed,
    Effect,
    Read,
    Run,
    RunCode,
    RunFile,
    RunTask,
    Unknown,
    Write,
    marks,
)
from shall.programs.shapes import (
    NOTHING,
    command,
    formatter,
    group,
    linter,
    output,
    plain,
    runs,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, Program, add_to, built, edit, read_tree, wrapper
from shall.programs.verbs import setting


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
    prints = call.has("-c") and all(text.lower().startswith("print") for text in call.values("-c"))
    yield from map(Read if prints else edit, call.operands)


def _ditto(call: Invocation) -> Iterator[Effect]:
    """It merges into the destination, and replaces what has the same name."""
    for source in call.operands[:-1]:
        target = call.operands[-1]
        yield Write(target) if call.has("-c") else Write(target, "unpack", source=source)


def _xattr(call: Invocation) -> Iterator[Effect]:
    if call.has("-d -w -c"):
        yield from (ChangeMode(path, call.has("-r")) for path in call.operands[-1:])


def _directory_service(call: Invocation) -> Iterator[Effect]:
    """`dscl SOURCE VERB ...`, where the verb may have a dash."""
    if "".join(call.operands[1:2]).lstrip("-") not in ("read", "readall", "list", "ls", "search"):
        yield Deed.CHANGE_MACHINE


def _firmware_variables(call: Invocation) -> Iterator[Effect]:
    if any("=" in word or marks.is_opaque(word) for word in call.operands):
        yield Deed.CHANGE_MACHINE


def _sips(call: Invocation) -> Iterator[Effect]:
    reads = call.has("-o --out") or all(flag in ("-g", "--getProperty") for flag, _ in call.flags)
    yield from map(Read if reads else edit, call.operands[-1:])


def _reads_settings(call: Invocation) -> Iterator[Effect]:
    """These take their verb as a flag or as a word: `-getdnsservers`, `-listallhardwareports`, `status`."""
    verbs = [flag.lstrip("-") for flag, _ in call.flags] or call.operands[:1]
    if not all(verb.startswith(("g", "list", "status", "dns", "proxy", "nwi")) for verb in verbs):
        yield Deed.CHANGE_MACHINE


# fmt: off
PROGRAMS = (
    tool("swift", {
        "build": worker("", options={"--scratch-path --build-path": output}),
        "test": tester("", options={"--scratch-path --build-path": output}),
        "run": command(values="-c --configuration --package-path", flags_end_at=0, refine=_swift_run),
        "package": group(
            {"experimental-install experimental-uninstall": Deed.INSTALL_GLOBALLY}, does=Deed.WORK,
        ),
        "sdk": group({"list": NOTHING}, does=Deed.INSTALL_GLOBALLY),
        "format": linter(fix="-i --in-place"),
        "repl": Deed.INTERACTIVE,
    }, options={"-e": lambda text: RunCode("other", text)}, flags_end_at=0, refine=_swift_run),
    worker(
        "xcodebuild", single_dash=True, options={"-derivedDataPath -archivePath -resultBundlePath": output},
    ),
    worker(
        """xcodegen xcbeautify xcpretty tuist periphery xcresulttool xccov actool ibtool dsymutil sourcery
        swiftgen carthage""",
    ),
    screened("lipo vtool dyld_info", single_dash=True, options={"-o -output": built}),
    tool("agvtool", {
        "what-version vers what-marketing-version mvers": NOTHING,
        "next-version bump new-version new-marketing-version": edit("."),
    }, single_dash=True),
    linter("swiftlint swift-format", fix="--fix --autocorrect -i --in-place"),
    formatter("swiftformat", check="--lint --dryrun"),
    Program(
        "xcrun", single_dash=True, values="--sdk -sdk --toolchain", flags_end_at=0, refine=_xcrun,
        switches="""-f --find -find --show-sdk-path --show-sdk-version --show-sdk-platform-path
            --show-sdk-build-version --show-sdk-platform-version -v -l -n""",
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
    screened("xcode-select", Deed.CHANGE_MACHINE, when={"-p --print-path -v": NOTHING}),
    screened(
        "codesign", values="-s --sign --entitlements",
        refine=lambda call: map(edit, call.operands) if call.has("-s --sign --remove-signature") else [],
    ),
    screened("altool", Deed.QUERY, when={"--upload-app --upload-package": Deed.PUBLISH}),

    plain("sw_vers system_profiler vm_stat ioreg mdfind mdls pbpaste afplay kextstat java_home hostinfo"),
    screened("memory_pressure lsappinfo say sample powermetrics qlmanage", single_dash=True),
    tool("fdesetup", {"status list": NOTHING}, does=Deed.DISRUPT_MACHINE),
    tool("xcodes", {"list installed": NOTHING, "install uninstall select": Deed.INSTALL_GLOBALLY}),
    tool("devicectl xctrace", {"list": NOTHING, "device": {"info": NOTHING}}),
    screened("idevice_id ideviceinfo idevicesyslog"),
    screened("atos assetutil", single_dash=True, values="-o -arch -l"),
    tool("stapler", {"validate": NOTHING, "staple": command(operands=edit)}),
    Program("spctl", switches="-a --assess -v --verbose --status", values="-t --type --context"),
    tool("notarytool", {"history log info": Deed.QUERY, "submit": Deed.PUBLISH}),
    screened("pbcopy xclip xsel wl-copy", operands=Read, values="-selection", single_dash=True),
    wrapper("caffeinate", switches="-d -i -m -s -u", values="-t -w"),
    screened("screencapture", operands=Write, values="-t -T -R -l -D"),
    screened("sips", values="-g --getProperty", options={"-o --out": Write}, refine=_sips),
    screened("plutil", single_dash=True, options={"-o": output}, refine=_plutil),
    Program("PlistBuddy", switches="-x", values="-c", refine=_plist_buddy),
    screened("xattr", refine=_xattr),
    screened(
        "ditto", switches="-c -k -x -V -v --keepParent --sequesterRsrc --rsrc --norsrc",
        operands=(read_tree, ..., None), refine=_ditto,
    ),
    screened("osascript", Unknown("an AppleScript, which can control any application")),
    tool("defaults", {
        "read": setting,
        "read-type domains find": NOTHING,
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
    screened("networksetup systemsetup pmset scutil csrutil", single_dash=True, refine=_reads_settings),
    screened(
        "softwareupdate installer", Deed.INSTALL_GLOBALLY, single_dash=True,
        when={"-l --list --history": NOTHING},
    ),
    screened(
        "pkgutil", when={"--forget": Deed.CHANGE_MACHINE}, switches="--expand --expand-full --flatten",
        refine=lambda call: map(add_to, call.operands[1:2] if not call.has("--files --pkg-info") else ()),
    ),
    screened("tccutil", Deed.CHANGE_MACHINE),
    Program("dscl", flags_end_at=-1, refine=_directory_service),
    Program("nvram", switches="-p -x", refine=_firmware_variables),
    Program("mdutil", Deed.CHANGE_MACHINE, switches="-a -v", when={"-s": NOTHING}),
    Program("pluginkit", switches="-m -A -D -v", values="-i -p"),
    tool("profiles systemextensionsctl kmutil wdutil", {
        "status list showloaded info": NOTHING,
    }, single_dash=True),
    tool("diskutil", {
        "list info listFilesystems": NOTHING,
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
