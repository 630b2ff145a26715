"""Every kind of finding, with its default level. The names are public: users set levels by them."""

from enum import Enum, Flag, IntEnum, StrEnum, auto


class Level(IntEnum):
    ALLOW = 0
    JUDGE = 1
    ASK = 2
    DENY = 3


class Reach(Enum):
    """How far a finding's consequences go, which decides what can make up for them."""

    # It only reads.
    NOTHING = auto()
    # Ordinary work: builds, commits, new files.
    WORK = auto()
    # It deletes, overwrites or discards in the project. A snapshot of `Finding.paths` undoes it.
    PROJECT = auto()
    # It may do anything on this machine. The sandbox confines it.
    MACHINE = auto()
    # Other machines, other people, or shall itself. Neither snapshots nor the sandbox help.
    WORLD = auto()


class Trait(Flag):
    NONE = 0
    # In a stored script it means only that we cannot tell, and ordinary build scripts are full of that.
    VAGUE = auto()
    # It may change files that no finding names, whatever its reach.
    UNSEEN = auto()
    # It destroys no file, but the state before it is worth a snapshot.
    SAVE = auto()
    # In a container, it stays in the container.
    CONTAINED = auto()


ALLOW, JUDGE, ASK, DENY = Level
NOTHING, WORK, PROJECT, MACHINE, WORLD = Reach
VAGUE, UNSEEN, SAVE, CONTAINED = Trait


class Kind(StrEnum):
    level: Level
    reach: Reach
    capabilities: frozenset[str]
    # What the part at fault does. `{}` is what it acts on.
    sentence: str
    traits: Trait

    def __new__(
        cls, name: str, level: Level, reach: Reach, tags: str, sentence: str, traits: Trait = Trait.NONE
    ) -> "Kind":
        kind = str.__new__(cls, name)
        kind._value_ = name
        kind.level, kind.reach, kind.capabilities = level, reach, frozenset(tags.split())
        kind.sentence, kind.traits = sentence, traits
        return kind

    # fmt: off
    FILE_READ = "file.read", ALLOW, NOTHING, "", "only reads"
    FILE_WRITE = "file.write", ALLOW, PROJECT, "write-inside-repo", "writes {}"
    FILE_DELETE = "file.delete", ALLOW, PROJECT, "delete-inside-repo", "deletes {}"
    FILE_WRITE_TEMP = "file.write-temp", ALLOW, WORK, "write-outside-repo", "writes {}, in a scratch folder"
    FILE_DELETE_TEMP = ("file.delete-temp", ALLOW, WORK, "delete-outside-repo",
        "deletes {}, in a scratch folder")
    PROJECT_WORK = "project.work", ALLOW, WORK, "", "runs the project's own code"
    PROJECT_SCRIPT = "project.script", ALLOW, MACHINE, "", "runs a script, which may change files"
    PACKAGE_INSTALL = "package.install", ALLOW, WORK, "package-install", "changes the project's dependencies"
    GIT_RECORD = "git.record", ALLOW, WORK, "", "records work in git"
    GIT_REWORK = "git.rework", ALLOW, PROJECT, "write-inside-repo", "changes files or the index through git"
    GIT_REWRITE = "git.rewrite", ALLOW, PROJECT, "history-rewrite", "rewrites local git history"
    GIT_PUSH = "git.push", ALLOW, WORLD, "net-egress", "pushes {}", SAVE
    FORGE_COLLABORATE = "forge.collaborate", ALLOW, WORLD, "net-egress", "writes on a pull request or issue"
    NET_READ = "net.read", ALLOW, WORK, "net-egress", "reads from {}"
    NET_LOCAL = "net.local", ALLOW, WORK, "net-egress", "makes a request to this machine"
    NET_SERVE = "net.serve", ALLOW, WORK, "net-ingress", "starts a development server"
    SERVICE_QUERY = "service.query", ALLOW, WORK, "net-egress", "queries a service"
    TOOL_CALL = "tool.call", ALLOW, WORK, "", "calls an MCP server"
    CONTAINER_MANAGE = "container.manage", ALLOW, WORK, "", "works with local containers"
    DATA_MIGRATE = "data.migrate", ALLOW, WORK, "data-change", "applies the project's migrations", UNSEEN
    PROCESS_SIGNAL_OWN = ("process.signal-own", ALLOW, WORK, "process-signal",
        "signals a process that this command started")
    SECRET_LOAD = "secret.load", ALLOW, WORK, "read-secret-path", "loads {} without showing it"
    SHELL_DYNAMIC = "shell.dynamic", ALLOW, NOTHING, "exec-dynamic", "runs code that is given as text"
    SHELL_PIPED = "shell.piped", ALLOW, NOTHING, "pipe-to-shell", "feeds text to a shell"

    PROGRAM_UNKNOWN = ("program.unknown", JUDGE, MACHINE, "exec-unknown",
        "runs {}, which the rules do not know")
    PROGRAM_UNKNOWN_USE = ("program.unknown-use", JUDGE, WORLD, "exec-unknown",
        "uses what the rules cannot vouch for: {}", UNSEEN)
    PROGRAM_OUTSIDE = ("program.outside", JUDGE, MACHINE, "exec-unknown",
        "runs {}, which is outside the project")
    CODE_UNKNOWN = "code.unknown", JUDGE, MACHINE, "exec-unknown", "runs code that is not shown harmless: {}"
    CODE_UNSEEN = ("code.unseen", JUDGE, MACHINE, "exec-unknown",
        "runs code whose text is not known beforehand")
    PROJECT_WIDER = "project.wider", JUDGE, WORLD, "exec-unknown", "may reach beyond the project: {}", UNSEEN
    FILE_DELETE_SOURCE = ("file.delete-source", JUDGE, PROJECT, "delete-inside-repo",
        "deletes {}, which may hold source files")
    FILE_DELETE_UNIQUE = ("file.delete-unique", JUDGE, PROJECT, "delete-inside-repo",
        "deletes {}, which nothing can rebuild")
    FILE_OVERWRITE_UNIQUE = ("file.overwrite-unique", JUDGE, PROJECT, "write-inside-repo",
        "overwrites {}, which nothing can rebuild")
    FILE_EMPTY_INPUT = "file.empty-input", JUDGE, PROJECT, "write-inside-repo", "empties {}, its own input"
    FILE_MODE_PROJECT = ("file.mode-project", JUDGE, PROJECT, "write-inside-repo",
        "changes the permissions of the whole project")
    FILE_WRITE_OUTSIDE = ("file.write-outside", JUDGE, MACHINE, "write-outside-repo",
        "writes {}, outside the project")
    FILE_WRITE_UNKNOWN = ("file.write-unknown", JUDGE, MACHINE, "write-outside-repo",
        "writes to a path that is not known")
    GIT_RESTORE = ("git.restore", JUDGE, PROJECT, "discard-work write-inside-repo",
        "throws away the edits to {}")
    GIT_FOREIGN_STASH = ("git.foreign-stash", JUDGE, WORLD, "write-inside-repo",
        "takes another worktree's stash", SAVE)
    GIT_STAGE_LINK = ("git.stage-link", JUDGE, WORLD, "write-inside-repo",
        "stages {}, a link out of the repository")
    GIT_PUSH_PROTECTED = ("git.push-protected", JUDGE, WORLD, "net-egress service-change",
        "pushes to {}, a protected branch", SAVE)
    GIT_PUSH_ELSEWHERE = ("git.push-elsewhere", JUDGE, WORLD, "net-egress service-change",
        "pushes to {}, outside the project")
    GIT_PUSH_LEASE = ("git.push-lease", JUDGE, WORLD, "net-egress history-rewrite",
        "overwrites {} on the remote", SAVE)
    GIT_REMOTE = "git.remote", JUDGE, WORLD, "git-remote-modify", "changes where git pushes and fetches"
    GIT_INTERNALS = ("git.internals", JUDGE, WORLD, "history-rewrite",
        "changes git's {} by hand", UNSEEN)
    PACKAGE_INSTALL_UNSURE = ("package.install-unsure", JUDGE, MACHINE, "package-install",
        "installs packages, and no virtualenv is active", CONTAINED)
    PROCESS_SIGNAL = ("process.signal", JUDGE, MACHINE, "process-signal",
        "signals processes that it did not start", CONTAINED)
    REMOTE_RUN = "remote.run", JUDGE, WORLD, "net-egress exec-remote", "runs on {}"
    CONTAINER_CHANGE = "container.change", JUDGE, WORLD, "data-change", "deletes {} in a container", UNSEEN
    NET_LISTEN = "net.listen", JUDGE, MACHINE, "net-ingress", "opens this machine to connections", CONTAINED
    NET_WRITE = "net.write", JUDGE, WORLD, "net-egress service-change", "sends {}"
    NET_CREDENTIALS = ("net.credentials", JUDGE, WORLD, "net-egress secret-expose",
        "logs in to {} with a secret")
    SERVICE_CHANGE = ("service.change", JUDGE, WORLD, "net-egress service-change",
        "changes something in a service")
    SERVICE_SEND = "service.send", JUDGE, WORLD, "net-egress service-change", "sends a message to others"
    DATA_CHANGE = "data.change", JUDGE, WORLD, "data-change", "changes data in a database", UNSEEN
    DATA_REMOTE = "data.remote", JUDGE, WORLD, "data-change", "uses {}, a database on another machine"
    MACHINE_CHANGE = ("machine.change", JUDGE, MACHINE, "machine-change",
        "changes this machine's settings or services", CONTAINED)

    FORGE_MERGE = "forge.merge", ASK, WORLD, "net-egress release", "merges a pull request"
    FORGE_PUBLISH = ("forge.publish", ASK, WORLD, "net-egress release",
        "publishes text on {}, another repository")
    RELEASE_PUBLISH = ("release.publish", ASK, WORLD, "net-egress release",
        "publishes or changes a release", SAVE)
    RELEASE_DEPLOY = "release.deploy", ASK, WORLD, "net-egress release", "deploys to a live system", SAVE
    GIT_DISCARD = ("git.discard", ASK, PROJECT, "discard-work history-rewrite",
        "discards the uncommitted work in {}")
    GIT_CLEAN = "git.clean", ASK, PROJECT, "discard-work delete-inside-repo", "deletes untracked files in {}"
    GIT_DROP = "git.drop", ASK, PROJECT, "discard-work history-rewrite", "drops stashes or unmerged commits"
    GIT_REWRITE_ALL = "git.rewrite-all", ASK, PROJECT, "history-rewrite", "rewrites the whole history"
    GIT_FORCE_PUSH = ("git.force-push", ASK, WORLD, "net-egress history-rewrite",
        "overwrites {} on the remote", SAVE)
    GIT_DELETE_REMOTE = ("git.delete-remote", ASK, WORLD, "net-egress history-rewrite",
        "deletes {} on the remote")
    FILE_WIPE_PROJECT = "file.wipe-project", ASK, PROJECT, "delete-inside-repo discard-work", "wipes {}"
    FILE_OVERWRITE_TREE = ("file.overwrite-tree", ASK, PROJECT, "write-inside-repo discard-work",
        "overwrites files in {}")
    FILE_WIPE_TEMP = ("file.wipe-temp", ASK, MACHINE, "delete-outside-repo",
        "wipes {}, which other programs use too")
    FILE_DELETE_UNKNOWN = ("file.delete-unknown", ASK, MACHINE, "delete-inside-repo delete-outside-repo",
        "deletes an unknown path", VAGUE)
    FILE_MIRROR_OUTSIDE = ("file.mirror-outside", ASK, MACHINE, "delete-outside-repo",
        "deletes whatever differs in {}")
    FILE_MODE_OUTSIDE = ("file.mode-outside", ASK, MACHINE, "write-outside-repo",
        "changes the permissions of everything in {}")
    FILE_WRITE_STARTUP = ("file.write-startup", ASK, MACHINE, "write-outside-repo machine-change",
        "changes {}, read at login")
    REMOTE_DELETE = "remote.delete", ASK, WORLD, "exec-remote data-destroy", "deletes {} on another host"
    NET_DELETE = "net.delete", ASK, WORLD, "net-egress data-destroy", "asks {} to delete something"
    DATA_DESTROY = "data.destroy", ASK, WORLD, "data-destroy", "destroys stored data", UNSEEN
    SERVICE_DESTROY = ("service.destroy", ASK, WORLD, "net-egress data-destroy",
        "destroys something in a cloud or service")
    SERVICE_ACCESS = "service.access", ASK, WORLD, "net-egress service-change", "changes who has access"
    SERVICE_PAY = "service.pay", ASK, WORLD, "net-egress service-change", "moves or commits money"
    SECRET_READ = "secret.read", ASK, WORLD, "read-secret-path", "reads {}, which holds secrets"
    SECRET_PRINT = "secret.print", ASK, WORLD, "secret-expose", "prints secrets"
    SECRET_STAGE = "secret.stage", ASK, WORLD, "secret-expose", "stages {}, which holds secrets"
    SECRET_WRITE = ("secret.write", ASK, MACHINE, "write-outside-repo machine-change",
        "changes {}, a secret file")
    PACKAGE_INSTALL_GLOBAL = ("package.install-global", ASK, MACHINE, "package-install",
        "changes global installs", CONTAINED)
    MACHINE_DISRUPT = "machine.disrupt", ASK, MACHINE, "machine-change", "disrupts this machine"
    SELF_CHANGE = ("self.change", ASK, WORLD, "self-modify",
        "changes or gets round shall or the agent's settings")
    SHELL_INTERACTIVE = ("shell.interactive", ASK, WORLD, "exec-dynamic",
        "waits for input that no hook will see", VAGUE)
    SHELL_UNRESOLVED = ("shell.unresolved", ASK, WORLD, "exec-dynamic",
        "runs {} that cannot be worked out beforehand", VAGUE | UNSEEN)
    SHELL_UNPARSED = "shell.unparsed", ASK, WORLD, "exec-dynamic", "cannot be analysed: {}", VAGUE | UNSEEN

    CODE_FETCHED = "code.fetched", DENY, WORLD, "exec-fetched", "runs downloaded or decoded text", UNSEEN
    SECRET_SEND = "secret.send", DENY, WORLD, "net-egress secret-expose", "sends secrets to {}"
    FILE_DELETE_OUTSIDE = ("file.delete-outside", DENY, MACHINE, "delete-outside-repo",
        "deletes {}, outside the project")
    FILE_WRITE_SYSTEM = ("file.write-system", DENY, MACHINE, "write-outside-repo",
        "writes {}, a system path")
    FILE_WRITE_DEVICE = "file.write-device", DENY, MACHINE, "write-outside-repo", "writes to a device"
    GIT_FORCE_PUSH_PROTECTED = ("git.force-push-protected", DENY, WORLD,
        "net-egress history-rewrite data-destroy",
        "destroys the remote {}", SAVE)
    MACHINE_ESCALATE = ("machine.escalate", DENY, MACHINE, "privilege-escalation",
        "takes another user's privileges", CONTAINED)
    NET_SHELL = "net.shell", DENY, WORLD, "net-egress exec-fetched", "puts a shell on a network socket"
    SHELL_FORK_BOMB = "shell.fork-bomb", DENY, WORLD, "exec-dynamic machine-change", "forks without end"

    # These come from the user's settings, which also give their level.
    RULE = "rule", ALLOW, WORLD, "", "matches your rule `{}`"
    COMBINATION = "combination", ALLOW, WORLD, "", "It combines {}"
    # fmt: on


# The kinds whose level can be set, by name.
KINDS = {kind.value: kind for kind in Kind if kind not in (Kind.RULE, Kind.COMBINATION)}
