"""What a path's name says about it. Matching ignores letter case, as macOS does."""

import re
from dataclasses import dataclass
from functools import cached_property


def pattern(template: str, **lists: str) -> re.Pattern[str]:
    """`template` with each `<name>` replaced by its list of globs, whose wildcards stay within one name."""
    for name, globs in lists.items():
        choices = "|".join(_regex(glob) for glob in globs.split())
        template = template.replace(f"<{name}>", f"(?:{choices or '(?!)'})")
    return re.compile(template, re.IGNORECASE)


def _regex(glob: str) -> str:
    return re.escape(glob).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")


HOME_STARTUP_FILES = (
    ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin "
    ".zlogout .kshrc .cshrc .tcshrc .xprofile .xinitrc .pam_environment .bashrc.d .config/zsh .config/fish "
    ".config/nushell .config/autostart .config/systemd .config/environment.d .oh-my-zsh/custom .ssh "
    "Library/LaunchAgents"
)
HOME_STARTUP_FILE = pattern(r"/<paths>(/|$)", paths=HOME_STARTUP_FILES)


@dataclass(frozen=True)
class AgentNames:
    """The agents' paths, each a list of globs from the home folder or a project, with shall's own added."""

    folders: str = ""
    settings: str = ""
    internals: str = ""
    secrets: str = ""
    notes: str = ""

    @property
    def all_settings(self) -> str:
        return f"{self.settings} .shall.toml"

    @cached_property
    def home_secret(self) -> re.Pattern[str]:
        return pattern(r"/<paths>(/|$)", paths=self.secrets)

    @cached_property
    def setting(self) -> re.Pattern[str]:
        """Anywhere: in the home folder, the project, or another project."""
        installed = "uv/tools/shall pipx/venvs/shall .local/bin/shall"
        return pattern(r"/<paths>(/|$)", paths=f"{self.all_settings} {self.internals} {installed}")

    @cached_property
    def folder(self) -> re.Pattern[str]:
        return pattern(r"/<names>(/\*)?$", names=self.folders)

    @cached_property
    def skill(self) -> re.Pattern[str]:
        """The user installed these for the agent to run."""
        folders = "|".join(map(re.escape, [*self.folders.split(), ".agents"]))
        return re.compile(rf"/({folders})/(skills|plugins|extensions)/")

    @cached_property
    def note(self) -> re.Pattern[str]:
        return pattern(r"/<paths>(/|$)", paths=self.notes)


SYSTEM_PATH = pattern(
    r"/(private/)?<names>(/|$)|/[^/]*$",
    names="etc usr bin sbin lib lib32 lib64 boot sys proc dev var run snap nix System Library Applications "
    "opt/homebrew",
)
HARMLESS_DEVICE = re.compile(r"/dev/(null|zero|stdout|stderr|stdin|tty|fd/\d+)|/proc/self/fd/[12]")

# Folders that a build or a tool makes again.
_REBUILT_FOLDER = pattern(
    r"(^|/)<names>(/|$)",
    names="node_modules bower_components dist dist-* build build-* _build cmake-build-* out output "
    "target obj coverage coverage-* htmlcov .nyc_output lcov-report tmp .tmp temp .temp tmp-* tmp_* scratch "
    "log logs cache .*cache *_cache *-cache __pycache__ .venv .venv* venv .tox .nox .eggs *.egg-info "
    "*.dist-info .hypothesis .next .nuxt .output .svelte-kit .astro .angular .turbo .vite .vercel .wrangler "
    ".expo .docusaurus .serverless .aws-sam cdk.out .gradle .cxx .dart_tool .build DerivedData Pods "
    ".terraform .stack-work dist-newstyle zig-out .elixir_ls deps vendor _site site-packages "
    "storybook-static test-results playwright-report test-output TestResults generated __generated__ *.app "
    "*.dSYM *.xcresult .pnpm-store .ipynb_checkpoints bin/Debug bin/Release CMakeFiles _gen mutants "
    "mutants.out .benchmarks bazel-* public/assets public/build",
)
# Among the sources, a folder with a plain word for a name is one more module.
_MODULE = pattern(
    r"(^|/)<sources>/(.*/)?<names>(/|$)",
    sources="src lib internal pkg",
    names="build out output coverage tmp temp scratch log logs cache *_cache *-cache deps vendor",
)
# Build output in some projects and source in others, so the project's .gitignore decides.
SOMETIMES_BUILT = re.compile(r"(^|/)(bin|lib|public|site|www|gen|esm|cjs|types|release|artifacts|reports)$")
SOMETIMES_BUILT_IN = re.compile(SOMETIMES_BUILT.pattern.replace("$", "/"))
IN_GIT = re.compile(r"(?:^|/)\.git(?:/(.*))?$", re.IGNORECASE)
REBUILT_FILE = pattern(
    r"<names>$",
    names="*.pyc *.pyo *.o *.a *.so *.dylib *.class *.beam *.log *.log.* *.tmp *.temp *.bak *.orig *.rej "
    "*.swp *~ *.pid *.out *.prof *.profraw *.gcda *.gcno *.tsbuildinfo *.map *.whl *.tgz *.test *.aux *.toc "
    "*.snap.new *.cover .coverage* coverage.* .DS_Store Thumbs.db tmp tmp.* tmp_* tmp-* temp_* *.lock",
)
UNIQUE_FILE = pattern(
    r"<names>[*]?$", names="*.db *.sqlite *.sqlite3 *.duckdb *.db-wal *.sqlite-wal *.rdb *.dump *.mdb"
)
THROWAWAY_NAME = re.compile(
    r"(^|[-_.])(tests?|e2e|tmp|temp|scratch|cache|debug|screenshots?)([-_.*\d]|$)", re.IGNORECASE
)


def is_rebuilt(path: str) -> bool:
    """Whether a path, from the project's root, lies in build output or a cache."""
    if module := _MODULE.search(path):
        return _REBUILT_FOLDER.search(_MODULE.sub("/", path)) is not None or "node_modules/" in module[0]
    return _REBUILT_FOLDER.search(path) is not None


def output_folder(path: str) -> str:
    """The first such folder above a file, or nothing."""
    parts = path.split("/")
    return next(filter(is_rebuilt, ("/".join(parts[:count]) for count in range(1, len(parts)))), "")


def is_throwaway_data(name: str) -> bool:
    """As `test-*.db` and `screenshot-*.png` are, and `test_*.py` is not."""
    return bool(THROWAWAY_NAME.search(name) and re.search(r"\.(db|sqlite3?|png|jpg|txt|zip|pdf|mp4)\b", name))
