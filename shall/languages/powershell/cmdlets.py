"""What the cmdlets do that read, write or destroy, with the aliases of any platform."""

import posixpath
import re
from collections.abc import Callable

from shall.effects import CURRENT_FOLDER, Connect, Deed, Delete, Effect, Read, Write, marks
from shall.languages import files
from shall.languages.contents import OpenFile
from shall.languages.operations import Application
from shall.languages.powershell import paths
from shall.languages.powershell.parameters import CmdletCall
from shall.languages.report import Report
from shall.languages.values import Value, joined_path, name_of, parent_of

# It returns what the cmdlet passes down the pipeline, if that is known.
Cmdlet = Callable[[CmdletCall], list[str] | None]

# Modules for clouds and directories, whose nouns start so.
_SERVICES = re.compile(r"remove-(az|ad|mg|s3|ec2|rds|ddb|lm|cfn|gc[es]|sql|dba|vm|mailbox|pnp|spo)\w*")


def _narrowed(call: CmdletCall, path: str, *, lists: bool) -> list[str]:
    patterns = call.values("filter") or call.values("include")
    folder = path.removesuffix("*").removesuffix("/") or "." if path == "*" or path.endswith("/*") else path
    if not patterns and (not lists or re.search(r"[*?]", posixpath.basename(path))):
        return [path]
    below = f"{folder}/{marks.BELOW}" if call.has("recurse") else folder
    return [f"{below}/{pattern}" for pattern in patterns or ["*"]]


def _removes(call: CmdletCall) -> None:
    if any(paths.MACHINE_DRIVE.match(path) for path in call.targets()):
        call.report.add(Deed.DISRUPT_MACHINE)
    for path in call.files():
        for each in _narrowed(call, path, lists=False):
            call.report.add(Delete(each, call.has("recurse")))


def _lists(call: CmdletCall) -> list[str]:
    call.named.setdefault("path", call.piped or ["."])
    return _variables(call) or [each for path in call.files() for each in _narrowed(call, path, lists=True)]


def _variables(call: CmdletCall) -> list[str]:
    names = [path[4:].lstrip("/\\") for path in call.targets() if path.lower().startswith("env:")]
    return [paths.variable(name) if name and "*" not in name else marks.ENVIRONMENT for name in names]


def read(report: Report, path: str) -> None:
    for each in filter(None, (path, paths.in_home(path))):
        report.add(Read(each))


def _reads(call: CmdletCall) -> list[str]:
    for path in call.files():
        read(call.report, path)
        call.report.contents.take(OpenFile(call.report.key_of(path)))
    return _variables(call) or [marks.UNKNOWN]


def _searches(call: CmdletCall) -> list[str] | None:
    return _reads(call) if call.values("path") else None


def write(report: Report, path: str, content: list[str], *, appends: bool = False) -> None:
    call = Application(report, "", [Value(path), Value("".join(content))])
    (files.appends if appends else files.writes)(call)


def _writes(*, appends: bool = False) -> Cmdlet:
    def writes(call: CmdletCall) -> None:
        content, call.piped = call.values("value") or call.piped or [""], []
        if any(paths.MACHINE_DRIVE.match(path) for path in call.targets()):
            call.report.add(Deed.CHANGE_MACHINE)
        for path in call.files():
            write(call.report, path, content, appends=appends or call.has("append") or call.has("noclobber"))

    return writes


def _tees(call: CmdletCall) -> list[str]:
    passed = call.piped
    if call.values("path"):
        _writes()(call)
    return passed


def _clears(call: CmdletCall) -> None:
    for path in call.files():
        call.report.add(Write(path, content=""))


def _creates(call: CmdletCall) -> None:
    call.named.setdefault("path", ["."])
    # With `-Force`, a file that is there is emptied.
    empties = call.has("force") and not call.text("itemtype", "file").lower().startswith("d")
    for path in call.files():
        named = posixpath.join(path, *map(paths.posix, call.values("name")[:1]))
        call.report.add(Write(named, "replace" if empties else "add"))


def _transfers(operation: Callable[[Application], None]) -> Cmdlet:
    def transfers(call: CmdletCall) -> None:
        for path in call.files():
            renamed = [joined_path([parent_of(path).text, name]).text for name in call.values("newname")]
            destination = paths.posix((renamed or call.values("destination") or ["."])[0])
            operation(Application(call.report, "", [Value(path), Value(destination)]))

    return transfers


def _enters(call: CmdletCall) -> None:
    call.named.setdefault("path", call.piped or ["~"])
    # If it fails, the next statement still runs.
    with call.report.perhaps():
        call.report.enter((call.files() or [marks.UNKNOWN])[0])


def _requests(call: CmdletCall) -> list[str]:
    for path in call.values("infile"):
        read(call.report, paths.posix(path))
    body = call.text("body", "") + call.text("form", "") + "".join(call.piped)
    method = call.text("method", "GET").upper()
    credentials = marks.taints(call.text("headers", "") + call.text("token", ""))
    call.report.add(Connect(call.text("uri"), method, body, credentials))
    for path in call.values("outfile"):
        call.report.add(Write(paths.posix(path), content=marks.DOWNLOADED))
    return [marks.DOWNLOADED]


def _joins(call: CmdletCall) -> list[str]:
    return ["/".join((path, *call.values("childpath"))) for path in call.targets()]


def _splits(call: CmdletCall) -> list[str]:
    return [(name_of if call.has("leaf") else parent_of)(path).text for path in call.files()]


def _does(effect: Effect) -> Cmdlet:
    return lambda call: call.report.add(effect)


# Names, the parameters that can be given by position, and what it does.
_TABLE: list[tuple[str, str, Cmdlet]] = [
    ("remove-item ri rm rmdir rd del erase", "path", _removes),
    ("get-childitem gci dir ls", "path filter", _lists),
    ("get-item gi resolve-path rvpa convert-path", "path", lambda call: _variables(call) or call.targets()),
    ("get-content gc cat type import-csv ipcsv import-clixml format-hex", "path", _reads),
    ("select-string sls", "pattern path", _searches),
    ("set-content out-file export-csv epcsv export-clixml", "path value", _writes()),
    ("add-content ac", "path value", _writes(appends=True)),
    ("tee-object tee", "path", _tees),
    ("clear-content clc", "path", _clears),
    ("new-item ni", "path", _creates),
    ("move-item mi move mv", "path destination", _transfers(files.moves_into)),
    ("rename-item rni ren", "path newname", _transfers(files.moves)),
    (
        "copy-item cpi copy cp",
        "path destination",
        _transfers(lambda call: files.copies(call, into_folder=True, recursive=True)),
    ),
    ("set-location sl cd chdir push-location pushd", "path", _enters),
    ("pop-location popd", "", lambda call: call.report.enter(CURRENT_FOLDER)),
    ("get-location gl pwd", "", lambda call: list(call.report.folders)),
    ("join-path", "path childpath", _joins),
    ("split-path", "path", _splits),
    ("invoke-webrequest iwr invoke-restmethod irm", "uri", _requests),
    (
        "write-output echo write",
        "path",
        lambda call: call.values("path") or call.values("inputobject") or call.piped,
    ),
    (
        "write-host write-warning write-error out-host",
        "path",
        lambda call: call.report.prints("".join(call.targets())),
    ),
    ("out-null", "", lambda call: []),
    ("where-object where ? sort-object sort select-object select", "", lambda call: call.piped),
    ("stop-process spps kill taskkill", "", _does(Deed.SIGNAL)),
    (
        "format-volume clear-disk initialize-disk remove-partition remove-virtualdisk remove-storagepool "
        "reset-physicaldisk format diskpart",
        "",
        _does(Deed.WRITE_DEVICE),
    ),
    (
        "stop-computer restart-computer clear-recyclebin remove-localuser remove-service clear-eventlog "
        "unregister-scheduledtask remove-itemproperty rp remove-appxpackage disable-netadapter bcdedit",
        "",
        _does(Deed.DISRUPT_MACHINE),
    ),
    (
        "stop-service spsv restart-service set-service set-executionpolicy set-itemproperty sp "
        "new-itemproperty register-scheduledtask set-mppreference add-mppreference set-netfirewallprofile "
        "set-acl setx",
        "",
        _does(Deed.CHANGE_MACHINE),
    ),
    ("install-module install-package install-psresource", "", _does(Deed.INSTALL_GLOBALLY)),
    ("publish-module publish-script publish-psresource", "", _does(Deed.PUBLISH)),
]
_CMDLETS = {name: (positions, cmdlet) for names, positions, cmdlet in _TABLE for name in names.split()}


def find(name: str) -> tuple[str, Cmdlet] | None:
    return _CMDLETS.get(name) or (("", _does(Deed.DESTROY_SERVICE)) if _SERVICES.fullmatch(name) else None)
