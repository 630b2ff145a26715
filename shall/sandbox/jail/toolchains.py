"""Version managers, which keep the programs that they start far from any folder on PATH."""

import os
from pathlib import Path
from typing import NamedTuple

from shall.agents.sandboxing import read_table
from shall.sandbox.base.outside import Outside, real
from shall.sandbox.jail.installs import Installs


class VersionManager(NamedTuple):
    # The variable that moves its folder, and that folder otherwise. DATA stands for ~/.local/share.
    variable: str
    folder: str
    # Patterns of what holds its code, its toolchains and the choice among them. The rest may hold logins.
    # One that ends in /bin stands for the code of that prefix.
    parts: str


_MANAGERS = (
    VersionManager("RUSTUP_HOME", ".rustup", "toolchains settings.toml"),
    VersionManager("NVM_DIR", ".nvm", "versions/node/*/bin alias nvm.sh nvm-exec bash_completion"),
    VersionManager("FNM_DIR", "DATA/fnm", "node-versions/*/installation/bin aliases"),
    VersionManager("PYENV_ROOT", ".pyenv", "bin libexec plugins pyenv.d shims versions version"),
    # One by one, which leaves uv free to add others in the sandbox's own home.
    VersionManager("UV_PYTHON_INSTALL_DIR", "DATA/uv/python", "[!.]*-*"),
    VersionManager("MISE_DATA_DIR", "DATA/mise", "installs plugins shims"),
    VersionManager("ASDF_DATA_DIR", ".asdf", "installs plugins shims"),
    VersionManager(
        "SDKMAN_DIR",
        ".sdkman",
        "bin src libexec contrib etc/config var/candidates var/platform candidates/*/*/bin",
    ),
)
# Each names one toolchain, which need not be on PATH.
_PREFIX_VARIABLES = ("GOROOT", "JAVA_HOME")


class Toolchains:
    def __init__(self, outside: Outside) -> None:
        self._outside = outside
        data = outside.env.get("XDG_DATA_HOME") or ".local/share"
        folders = {
            m: outside.expand(outside.env.get(m.variable) or m.folder.replace("DATA", data))
            for m in _MANAGERS
        }
        self._found = {manager: folder for manager, folder in folders.items() if os.path.isdir(folder)}

    def show(self, installs: Installs) -> None:
        prefixes = filter(os.path.isabs, (self._outside.env.get(name, "") for name in _PREFIX_VARIABLES))
        programs = [Path(prefix, "bin") for prefix in prefixes]
        for manager, folder in self._found.items():
            for pattern in manager.parts.split():
                if pattern.endswith("/bin"):
                    programs += folder.glob(pattern)
                else:
                    installs.show_all(folder, pattern)
        for path in filter(None, map(installs.follow, programs)):
            installs.add_folder(path)

    def secrets(self) -> list[Path]:
        """npm's global settings lie in the prefix of its Node.js."""
        return [
            real(file)
            for folder in self._found.values()
            for file in folder.glob("installs/node*/*/etc/npmrc")
        ]

    def variables(self) -> dict[str, str]:
        """Where each is, since the XDG variables do not come in."""
        found = {manager.variable: str(folder) for manager, folder in self._found.items()}
        if "MISE_DATA_DIR" in found:
            # Nothing that a project's mise.toml could run is more than the sandbox allows anyway.
            found["MISE_TRUSTED_CONFIG_PATHS"] = str(self._outside.project)
        return found

    def shared(self) -> dict[str, Path]:
        """Read-only in the home: the user's default versions."""
        return {".tool-versions": self._outside.home / ".tool-versions"}

    def home_files(self) -> dict[str, str]:
        """mise's default versions, without the variables that its settings may hold too."""
        env, config = self._outside.env, self._outside.settings.folders.config.parent
        folder = Path(env.get("MISE_CONFIG_DIR") or config / "mise")
        table = read_table(
            self._outside.expand(env.get("MISE_GLOBAL_CONFIG_FILE") or str(folder / "config.toml"))
        )
        if not isinstance(tools := table.get("tools"), dict):
            return {}
        import tomlkit

        versions = {
            name: tool.get("version", "latest") if isinstance(tool, dict) else tool
            for name, tool in tools.items()
        }
        return {".config/mise/config.toml": tomlkit.dumps({"tools": versions})}
