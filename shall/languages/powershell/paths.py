"""Windows' paths and variables, as WSL would see them."""

import re

from shall.effects import CURRENT_FOLDER, marks
from shall.languages.report import environment_variable

_VARIABLES = {
    "HOME": "~",
    "USERPROFILE": "~",
    "HOMEPATH": "~",
    "HOMEDRIVE": "",
    "APPDATA": "~/AppData/Roaming",
    "LOCALAPPDATA": "~/AppData/Local",
    "ONEDRIVE": "~/OneDrive",
    "TEMP": "/tmp",
    "TMP": "/tmp",
    "CD": CURRENT_FOLDER,
    "SYSTEMDRIVE": "C:",
    "SYSTEMROOT": "C:/Windows",
    "WINDIR": "C:/Windows",
    "PROGRAMFILES": "C:/Program Files",
    "PROGRAMDATA": "C:/ProgramData",
}
_DRIVE = re.compile(r"(?://[?.]/)?([A-Za-z]):/?")
# Drives that hold no files: those of the session, and those of the machine.
SESSION_DRIVE = re.compile(r"(env|variable|alias|function):", re.IGNORECASE)
MACHINE_DRIVE = re.compile(r"(hklm|hkcu|cert|wsman|registry:):", re.IGNORECASE)


def variable(name: str) -> str:
    return _VARIABLES[name.upper()] if name.upper() in _VARIABLES else environment_variable(name.upper())


def posix(path: str) -> str:
    path = re.sub(r"(?i)^([\w.]+/)?filesystem::", "", path.replace("\\", "/"))
    if drive := _DRIVE.match(path):
        return f"/mnt/{drive[1].lower()}/{path[drive.end() :]}".rstrip("/")
    # Any other drive was defined by the user, and may lead anywhere.
    return marks.derived(path) if re.match(r"\w+:", path) else path


def in_home(path: str) -> str | None:
    """The same path in this user's home, if it is in a home folder of Windows."""
    found = re.fullmatch(r"(?i)/mnt/[a-z]/users/[^/]+(/.+)", path)
    return f"~{found[1]}" if found else None
