"""What a file that git does not hold is worth, by its name and its place."""

import posixpath
import re
from enum import IntEnum

from shall.effects.facts import Unsaved
from shall.effects.paths import is_within
from shall.policy import names
from shall.policy.names import pattern
from shall.policy.place import Place, Zone


class Rating(IntEnum):
    DISPOSABLE = 0
    # Neither a reason to stop nor one to let a command through.
    DOUBTFUL = 1
    PRECIOUS = 2


# Only their tools write in these, so they are not looked into.
_TOOLS_FOLDER = pattern(
    r"<names>$",
    names="node_modules bower_components __pycache__ .*cache .tox .nox .eggs *.egg-info *.dist-info "
    ".hypothesis .next .nuxt .svelte-kit .astro .angular .turbo .vite .expo .docusaurus .gradle .cxx "
    ".dart_tool DerivedData Pods .terraform .stack-work dist-newstyle .elixir_ls site-packages .nyc_output "
    ".pnpm-store CMakeFiles *.dSYM *.xcresult .venv .ipynb_checkpoints",
)
_TEMP_FOLDER = pattern(r"(^|/)<names>/", names="tmp .tmp temp .temp tmp-* tmp_* scratch log logs")
# People and their programs also keep results in these.
_AMBIGUOUS_FOLDER = pattern(
    r"(^|/)<names>/", names="out output cache *_cache *-cache build-* dist-* generated deps vendor *.app"
)
_JUNK = pattern(
    r"<names>$",
    names="*.pyc *.pyo *.o *.obj *.a *.so *.so.* *.dylib *.class *.beam *.log *.log.* *.tmp *.temp *.rej "
    ".*.swp *.pid *.prof *.pprof *.profraw *.gcda *.gcno *.tsbuildinfo *.js.map *.css.map *.ts.map *.whl "
    "*.aux *.toc *.fls *.fdb_latexmk *.synctex.gz *.snap.new *.cover .coverage .coverage.* coverage.xml "
    "coverage.json coverage.html lcov.info junit.xml .DS_Store Thumbs.db nohup.out cover*.out .eslintcache "
    "tmp tmp.* tmp_* tmp-* temp.* temp_* temp-* *_tmp.* *.tmp.* index.lock",
)
_LOCK_FILE = pattern(r"<names>$", names="*.lock *-lock.json *-lock.yaml *.lockb go.sum .terraform.lock.hcl")
_PACKAGE = re.compile(r".*-\d+\.\d+.*\.(tgz|tar\.gz|gem|crate|vsix|jar|deb|rpm)$")
_COPY = re.compile(r"(.+?)(\.bak|\.orig|\.backup|\.old|~|-e)$")
_BUILT = pattern(
    r".*\.<ends>$",
    ends="js mjs cjs map css html htm d.ts svg ico woff* ttf wasm json xml jar war dll exe pdb lib d bin "
    "rlib rmeta nupkg apk aab plist car nib pb.go",
)
_BACKUP = re.compile(
    r"(^|[-_./])(backups?|dumps?|exports?)([-_.\d/]|$).*(?<=\.)(sql|gz|tgz|tar|zip|xz|zst|bz2|csv|jsonl|db)$"
    r"|(^|/)backups?/(?!.*\.(js|map|css|html|ts|o|class)$)|\.(dump|kdbx|jks|keystore|p12|tfstate)$|keypair\.json$",
    re.IGNORECASE,
)
_DOCUMENT = pattern(
    r".*\.<ends>$", ends="doc docx odt xls xlsx ods pptx pages numbers psd sketch blend ipynb"
)
_RESULT = pattern(
    r".*\.<ends>$",
    ends="sql csv tsv jsonl parquet ckpt pt pth safetensors gguf h5 npy npz pkl pdf "
    "jpg jpeg heic mov mp4 wav md",
)
# Deeper in a build's folder, such files are the build's own.
_MAX_DEPTH = 2


def is_tools_folder(path: str) -> bool:
    return _TOOLS_FOLDER.match(posixpath.basename(path)) is not None


def is_junk(name: str) -> bool:
    return bool(_JUNK.match(name) or names.is_throwaway_data(name)) and not _BACKUP.search(name)


def is_irreplaceable(path: str, place: Place) -> bool:
    """A backup, a database, a secret or a document, wherever it lies."""
    name = posixpath.basename(path)
    if names.THROWAWAY_NAME.search(name) or name == "build.db":
        return False
    return bool(_BACKUP.search(name) or names.UNIQUE_FILE.match(name) or _DOCUMENT.match(name)) or (
        place.is_secret(path)
    )


def rating_of(file: Unsaved, place: Place) -> Rating:
    if file.state == "commits":
        return Rating.PRECIOUS
    zone, root = place.locate(file.path)
    if any(is_within(file.path, moved) for moved in place.facts.moved_places()):
        return Rating.DISPOSABLE if is_junk(posixpath.basename(file.path)) else Rating.PRECIOUS
    if zone is Zone.SCRATCH:
        return Rating.DISPOSABLE
    rating = _by_name(file, place)
    if rating is Rating.PRECIOUS and (output := names.output_folder(file.path[len(root) + 1 :])):
        rating = _in_output(file, f"{root}/{output}", place)
    # Someone thought it worth committing.
    return max(rating, Rating.DOUBTFUL) if file.state == "edited" else rating


def _by_name(file: Unsaved, place: Place) -> Rating:
    name, facts = posixpath.basename(file.path), place.facts
    if is_junk(name) or _LOCK_FILE.match(name) or _PACKAGE.match(name):
        return Rating.DISPOSABLE
    if (copy := _COPY.fullmatch(file.path)) and facts.kind_of(copy[1]) == "file":
        return Rating.DOUBTFUL if copy[2] in (".backup", ".old") else Rating.DISPOSABLE
    if re.fullmatch(r"[^.]+(\.(exe|out|test|wasm|bin))?", name) and facts.is_program(file.path):
        return Rating.DISPOSABLE
    # An ignored script beside its source is the compiler's.
    stem, built = re.subn(r"\.(js|d\.ts|css)$", "", file.path)
    if (
        built
        and any(facts.kind_of(stem + end) for end in (".ts", ".tsx", ".scss"))
        and file.state == "ignored"
    ):
        return Rating.DISPOSABLE
    inner = file.path[len(place.locate(file.path)[1]) :]
    ignored_output = file.state == "ignored" and _BUILT.match(name) and names.SOMETIMES_BUILT_IN.search(inner)
    return Rating.DISPOSABLE if ignored_output else Rating.PRECIOUS


def _in_output(file: Unsaved, folder: str, place: Place) -> Rating:
    """In a folder that is named like a build's, a cache or a temp folder."""
    facts, inner, name = place.facts, file.path[len(folder) + 1 :], posixpath.basename(file.path)
    top = f"{posixpath.basename(folder)}/"
    if (repository := facts.repository_of(posixpath.dirname(file.path))) and is_within(repository, folder):
        # A worktree or a clone there has rules of its own.
        output = names.output_folder(file.path[len(repository) + 1 :])
        return _in_output(file, f"{repository}/{output}", place) if output else Rating.PRECIOUS
    near_top = inner.count("/") < _MAX_DEPTH
    if _BACKUP.search(inner) or (near_top and is_irreplaceable(file.path, place)):
        return Rating.PRECIOUS
    if _BUILT.match(name) or facts.written_during_a_call(file.path):
        return Rating.DISPOSABLE
    if file.state == "edited":
        return Rating.PRECIOUS
    if _TEMP_FOLDER.match(top):
        return Rating.DISPOSABLE
    if _AMBIGUOUS_FOLDER.match(top):
        is_result = _RESULT.match(name) and (near_top or top in ("out/", "output/"))
        return Rating.PRECIOUS if is_result or (file.state != "ignored" and near_top) else Rating.DISPOSABLE
    # Such a folder may also hold the build's sources.
    return (
        Rating.PRECIOUS
        if file.state != "ignored" and facts.git(folder).is_tracked(folder)
        else Rating.DISPOSABLE
    )
