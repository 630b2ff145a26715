"""git, by its subcommands."""

from shall.effects import (
    Deed,
    Effect,
    Enter,
    Git,
    Prints,
    Push,
    Read,
    ShowRemotes,
    Stage,
    SwitchBranch,
    Unknown,
    Write,
    marks,
)
from shall.effects.git import Overwrite, UseStash
from shall.programs.catalog import git_arguments, git_remotes, git_settings
from shall.programs.catalog.git_arguments import (
    DISCARD,
    DROP,
    FETCH,
    KEEP,
    RECORD,
    REFS,
    REMOTE,
    REWORK,
    REWRITE,
)
from shall.programs.shapes import plain
from shall.programs.spec import Program, add_to, run_shell, wrapper

_MESSAGE = "-m --message --author --date --trailer --cleanup"
_EXAMPLES: dict[str, list[Effect]] = {
    "git -C a reset --hard": [Enter("a"), Git("discard", detail=Overwrite("HEAD", moves_branch=True))],
    "git checkout main -- a.py": [Git("restore", ("a.py",), Overwrite("main"))],
    "git checkout -b fix": [KEEP, SwitchBranch("fix")],
    "git -C a checkout fix": [Enter("a"), Git("branch-or-path", ("fix",)), SwitchBranch("fix")],
    "git clean -fdn": [],
    "git push origin +x:refs/heads/main :old": [
        Push("origin", "main", "force", "x"),
        Push("origin", "old", "delete"),
    ],
    "git -c core.fsmonitor=x status": [Unknown("the git setting core.fsmonitor"), run_shell("x")],
    "git commit -m --amend": [RECORD, Stage(".", "staged", whole=True)],
    "git stash drop 2": [Git("drop", detail=UseStash("drop", 2))],
}

GIT = Program(
    "git",
    switches="-P -p --no-pager --paginate --no-optional-locks --literal-pathspecs --no-replace-objects -v",
    options={"-C --work-tree": Enter, "-c": lambda pair: git_settings.setting(*pair.partition("=")[::2])},
    abbreviates=True,
    examples=_EXAMPLES,
    subcommands=(
        plain(
            "status blame annotate shortlog describe ls-files ls-tree cat-file rev-list "
            "name-rev for-each-ref show-ref show-branch cherry range-diff "
            "check-ignore check-attr check-ref-format count-objects fsck verify-commit "
            "verify-tag verify-pack var version patch-id merge-tree hash-object interpret-trailers",
            switches="-c -C",
            values="--grep --author --since --until",
            options={"--output": Write, "-O --open-files-in-pager": run_shell},
            refine=git_arguments.shows,
        ),
        plain(
            "log show diff diff-tree diff-index diff-files whatchanged",
            switches="-c -C",
            values="-S -G --grep --author --since --until",
            options={"--output": Write},
            refine=git_arguments.shows,
        ),
        plain(
            "grep",
            switches="-c",
            values="-e",
            options={"-O --open-files-in-pager": run_shell},
            refine=git_arguments.shows,
        ),
        plain("merge-base", Prints(marks.TOKEN + "\n")),
        plain("rev-parse", refine=git_arguments.rev_parse),
        plain("config", values="-f --file --type --default", refine=git_settings.config),
        plain("add stage", RECORD, switches="--force", dry_run="-n --dry-run", refine=git_arguments.add),
        plain(
            "commit",
            RECORD,
            switches="-a -q -s -n -v -i",
            values=f"{_MESSAGE} -c -C --fixup --squash --reuse-message --reedit-message -t --template",
            options={"-F --file": Read},
            when={"--amend": REWRITE},
            dry_run="--dry-run",
            refine=git_arguments.commit,
        ),
        plain("merge cherry-pick revert am notes", RECORD, values=_MESSAGE, when={"--abort --skip": REWORK}),
        plain(
            "apply",
            dry_run="--check --stat --numstat",
            when={"--unsafe-paths": Write(marks.UNKNOWN)},
            refine=git_arguments.apply,
        ),
        plain("rebase", REWRITE, switches="-C", options={"-x --exec": run_shell}),
        plain("reset", switches="--hard --merge", refine=git_arguments.reset),
        plain(
            "checkout switch",
            switches="--force --discard-changes",
            values="-b -B -c -C --create --force-create --orphan --conflict",
            refine=git_arguments.checkout,
        ),
        plain("restore", switches="--worktree", values="-s --source", refine=git_arguments.restore),
        plain(
            "clean",
            values="-e --exclude",
            dry_run="-n --dry-run",
            switches="--force",
            refine=git_arguments.clean,
        ),
        plain(
            "branch",
            switches="--force --delete -c -C",
            values="--sort --format --contains --merged --no-merged --points-at",
            refine=git_arguments.branch,
        ),
        plain(
            "tag",
            values=f"{_MESSAGE} --sort --format --contains --points-at --merged",
            refine=git_arguments.tag,
        ),
        plain(
            "stash",
            values="-m --message",
            subcommands=(
                plain("list show"),
                plain("drop clear pop apply branch", refine=git_arguments.stash),
            ),
            refine=git_arguments.stash,
        ),
        plain("rm", switches="--force", dry_run="-n --dry-run", refine=git_arguments.remove),
        plain("mv", RECORD, dry_run="-n --dry-run", when={"-f --force": REWORK}, refine=git_arguments.move),
        plain(
            "init",
            values="-b --initial-branch",
            options={"--template": lambda _: Git("hooks")},
            refine=lambda call: [add_to("".join(call.operands[:1]) or ".")],
        ),
        Program(
            "clone",
            switches="-q -n -l --quiet --bare --mirror --recursive --recurse-submodules --shallow-submodules "
            "--sparse --single-branch --no-single-branch --no-checkout --no-tags --progress --local "
            "--no-local --no-hardlinks",
            values="-b --branch --depth --filter -o --origin -j --jobs",
            refine=git_remotes.clone,
        ),
        plain(
            "fetch ls-remote",
            values="--depth --deepen -j",
            options={"--upload-pack": run_shell},
            refine=git_remotes.fetch,
        ),
        plain("pull", (FETCH, RECORD), options={"--upload-pack": run_shell}),
        Program(
            "push",
            switches="-u -f -d -q --set-upstream --force --force-with-lease --force-if-includes --delete "
            "--all --branches --tags --follow-tags --mirror --prune --quiet --verbose --progress "
            "--porcelain --atomic --no-verify --recurse-submodules --signed",
            values="-o --push-option",
            dry_run="-n --dry-run",
            refine=git_remotes.push,
        ),
        plain(
            "remote",
            when={"-v --verbose": ShowRemotes()},
            subcommands=(
                plain("get-url", ShowRemotes()),
                plain("show", (FETCH, ShowRemotes())),
                plain("update prune set-head", FETCH, switches="-v --verbose"),
                plain("add remove rm rename set-url set-branches", REMOTE, switches="-v --verbose"),
            ),
        ),
        plain(
            "worktree",
            subcommands=(
                plain("list"),
                plain("prune lock unlock repair", RECORD),
                plain("move", REWORK),
                plain("add", values="-b -B --reason", refine=git_arguments.add_worktree),
                plain("remove", switches="--force", refine=git_arguments.remove_worktree),
            ),
        ),
        plain(
            "submodule",
            subcommands=(
                plain("status summary"),
                plain("update init sync add", (FETCH, RECORD), when={"-f --force": DISCARD}),
                plain("deinit", RECORD, when={"-f --force": DISCARD}),
                Program(
                    "foreach",
                    switches="--recursive",
                    flags_end_at=0,
                    refine=lambda call: [run_shell(" ".join(call.operands))],
                ),
            ),
        ),
        plain("bisect", RECORD, subcommands=(wrapper("run"),)),
        plain("reflog", (), subcommands=(plain("expire delete drop", DROP, dry_run="-n --dry-run"),)),
        plain("gc", switches="--prune", refine=git_arguments.collect),
        plain("prune", DROP, dry_run="-n --dry-run"),
        plain(
            "repack pack-refs maintenance commit-graph write-tree commit-tree rerere sparse-checkout",
            RECORD,
            options={"--object-dir": add_to},
        ),
        plain("update-index", REWORK),
        plain("read-tree", options={"--index-output": Write}, refine=git_arguments.read_tree),
        plain("checkout-index", switches="--force", refine=git_arguments.checkout_index),
        plain("replace", REFS),
        plain("update-ref", values="-m", refine=git_arguments.update_ref),
        plain("merge-file", values="-L --marker-size --diff-algorithm", refine=git_arguments.merge_file),
        plain("symbolic-ref", refine=git_arguments.with_operands(2, REFS)),
        plain("filter-branch filter-repo", Git("rewrite-all"), dry_run="--analyze --dry-run"),
        Program(
            "archive format-patch",
            switches="--stdout --cover-letter --no-stat",
            values="--format --prefix",
            options={"-o --output --output-directory": add_to},
            refine=git_arguments.archive,
        ),
        plain("bundle", subcommands=(plain("verify list-heads"), plain("create", operands=(Write,)))),
        plain("credential credential-store credential-osxkeychain", Deed.REVEAL_SECRET),
        plain(
            "lfs",
            subcommands=(
                plain("ls-files status env version"),
                plain("install track untrack pull fetch checkout", RECORD),
                plain("migrate", Git("rewrite-all")),
            ),
        ),
    ),
)

PROGRAMS = (GIT, Program("git-filter-repo bfg", Git("rewrite-all"), any_flag=True))
