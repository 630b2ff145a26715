"""MCP tools that work on a git repository, here or on a forge."""

from collections.abc import Iterator

from shall.analysis.tools.request import ToolRequest
from shall.effects import Effect, Enter, Push, Run, Target

_SUBCOMMANDS = "push reset clean checkout restore stash branch add commit rebase tag worktree".split()
# The arguments that are switches of git's, under the names that servers give them.
_SWITCHES = {
    "push": {
        "force": "--force",
        "force_with_lease": "--force-with-lease",
        "delete": "--delete",
        "tags": "--tags",
    },
    "reset": {"hard": "--hard"},
    "clean": {"directories": "-d", "ignored": "-x"},
    "checkout": {"force": "--force"},
    "branch": {"force": "--force", "delete": "--delete"},
    "worktree": {"force": "--force"},
    "commit": {"all": "--all", "amend": "--amend", "no_verify": "--no-verify"},
}
_BRANCH = "branch branch_name"


def git_command(request: ToolRequest) -> list[Effect]:
    """The command that a tool such as `git_push` stands for."""
    arguments = request.arguments
    name = next((word for word in request.words if word in _SUBCOMMANDS), "")
    if not (name and request.mentions("git")) or request.mentions("github gitlab") or request.reads:
        return []
    flags = [flag for key, flag in _SWITCHES.get(name, {}).items() if arguments.is_set(key)]
    modes = [*request.words, *(mode.lower() for mode in arguments.texts("mode action operation"))]
    files = arguments.texts("files paths file")
    match name:
        case "push":
            rest = [arguments.first("remote") or "origin", *arguments.texts(f"{_BRANCH} refspec")[:1]]
        case "reset":
            rest = [*["--hard"] * ("hard" in modes), *arguments.texts("target commit ref")[:1]]
        case "clean":
            rest = ["--force", *files]
        case "stash" | "worktree":
            rest = [mode for mode in modes if mode in ("drop", "clear", "pop", "apply", "remove")][:1]
            rest = [*rest, *arguments.texts("stash_ref worktree_path")[:1]] if rest else ["list"]
        case "branch" | "tag":
            deletes = ["--delete"] * bool({"delete", "remove"} & set(modes))
            rest = [*deletes, *arguments.texts(f"{_BRANCH} name tag_name")[:1]]
        case "commit":
            rest = ["--message", arguments.first("message")]
        case _:
            rest = [*arguments.texts(f"{_BRANCH} target ref")[:1], *(["--", *files] if files else [])]
    words = (name, *rest[:1], *flags, *rest[1:]) if name == "worktree" else (name, *flags, *rest)
    folders = arguments.texts("repo_path repository_path path directory cwd")[:1]
    return [*map(Enter, folders), Run(("git", *words))]


def on_a_forge(request: ToolRequest) -> Iterator[Effect]:
    """Which repository it acts on, and the branch that it commits to."""
    arguments = request.arguments
    owner, name = arguments.first("owner"), arguments.first("repo repository")
    if name and (owner or "/" in name):
        yield Target("repository", f"{owner}/{name}" if owner else name)
    if (name or request.mentions("github gitlab")) and request.says("file files") and not request.reads:
        # Without a branch it is the default one.
        branch = arguments.first(_BRANCH) or "main"
        yield Push("origin", branch, "force" if arguments.is_set("force") else "plain", source=branch)
