"""The toolchains of Rust and Go."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from shall.effects import Deed, Effect, Enter, Run, RunFile, RunTask, Target, Unknown
from shall.programs.shapes import (
    NOTHING,
    after_dashes,
    builder,
    command,
    formatter,
    group,
    linter,
    output,
    output_folder,
    runs,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, add_to, delete_tree, edit, run_shell
from shall.programs.targets import TESTS


def _cargo_run(call: Invocation) -> Iterator[Effect]:
    yield RunTask("other", call.value("--bin --example -p --package"), tuple(call.operands))


def _cargo_plugin(call: Invocation) -> Iterator[Effect]:
    """`cargo +nightly test` is `cargo test`, and `cargo x` runs the program `cargo-x`."""
    if call.operands and call.operands[0].startswith("+"):
        yield Run((call.path[0], *call.operands[1:]))
    elif call.operands:
        shared = call.operands[0] in ("sqlx", "tauri", "lambda", "shuttle")
        yield Run((call.operands[0] if shared else f"cargo-{call.operands[0]}", *call.operands[1:]))


def _cargo_setting(setting: str) -> list[Effect]:
    key = setting.partition("=")[0].strip()
    return [Unknown(f"the program in {key}")] if key.endswith(("runner", "wrapper", "rustc")) else []


def _go_run(call: Invocation) -> Iterator[Effect]:
    package, *arguments = call.operands or ["."]
    folders = package.partition("@")[0].split("/")
    if package.endswith(".go"):
        yield RunFile(package, "other", tuple(arguments))
    elif "." in folders[0].strip("."):
        # A module is the program that it builds. Without a version, it is one that go.mod lists.
        name = next(folder for folder in reversed(folders) if not folder.lstrip("v").isdecimal())
        yield Run((name, *arguments), in_project="@" not in package)
    else:
        yield RunTask("other", posixpath.basename(package).strip("."), tuple(arguments))


def _cargo_install(call: Invocation) -> Iterator[Effect]:
    if not call.has("--list"):
        yield add_to(call.value("--root")) if call.has("--root") else Deed.INSTALL_GLOBALLY


def _cargo_vendor(call: Invocation) -> Iterator[Effect]:
    yield from map(add_to if call.has("--no-delete") else output_folder, call.operands[:1])


# fmt: off
_PUBLISH = command(Deed.PUBLISH, dry_run="--dry-run")
_GO_BUILD = command(
    Deed.WORK, values="-run -bench -skip -count -timeout",
    options={"-o -coverprofile -cpuprofile -memprofile -trace": output},
)

PROGRAMS = (
    tool(
        "cargo cross",
        {
            "build b check c bench doc d rustc rustdoc package fetch generate-lockfile": Deed.WORK,
            "test t": TESTS,
            "vendor": command(Deed.WORK, values="-s --sync", refine=_cargo_vendor),
            "clean": command(Deed.WORK, options={"--target-dir": delete_tree}),
            "new init": command(Deed.WORK, operands=add_to),
            "run r": command(values="--bin --example", refine=_cargo_run),
            "clippy": command(Deed.WORK, when={"--fix": (Deed.WORK, edit("."))}),
            "fmt fix": command(
                Deed.WORK,
                refine=lambda call: [] if call.has("--check") or "--check" in call.operands else [edit(".")],
            ),
            "add remove rm update upgrade": Deed.INSTALL,
            "tree": command(values="--prune"),
            "metadata pkgid locate-project verify-project read-manifest report version help": NOTHING,
            "search info": Deed.QUERY,
            "install uninstall binstall": command(values="--root", refine=_cargo_install),
            "publish yank": _PUBLISH,
            "release": command(when={"-x --execute": Deed.PUBLISH}),
            "owner": command(Deed.CHANGE_ACCESS, when={"-l --list": Deed.QUERY}),
            "login logout": Deed.CHANGE_MACHINE,
            "xtask make": command(flags_end_at=0, operands=(lambda name: RunTask("other", name),)),
            "watch": command(
                Deed.WORK, values="-w --watch -i --ignore", refine=after_dashes,
                options={"-x --exec": lambda text: run_shell(f"cargo {text}"), "-s --shell": run_shell},
            ),
        },
        switches="-q --quiet -v --verbose --locked --offline --frozen --release --workspace --all",
        values="-p --package -F --features --manifest-path --target --profile --color -Z -j --jobs",
        options={"-C": Enter, "--target-dir": output, "--config": _cargo_setting},
        flags_end_at=0, refine=_cargo_plugin,
        examples={
            "cargo +nightly fmt --all": [Run(("cargo", "fmt", "--all"))],
            "cargo fmt -- --check": [Deed.WORK],
            "cargo run --bin seed -- --all": [RunTask("other", "seed", ("--all",)), Target("database")],
            "cargo nextest run": [Run(("cargo-nextest", "run"))],
        },
    ),
    tester("cargo-nextest cargo-llvm-cov cargo-tarpaulin cargo-mutants"),
    worker(
        """cargo-sweep cargo-xwin cargo-ndk cargo-audit cargo-deny cargo-machete cargo-udeps
        cargo-outdated cargo-expand cargo-insta cargo-miri cargo-fuzz cargo-bloat cargo-hack
        cargo-semver-checks cargo-msrv cargo-flamegraph cargo-criterion cargo-sort cargo-shear cargo-geiger
        cargo-zigbuild cargo-leptos cargo-component cargo-public-api cargo-about cargo-modules cargo-asm
        cargo-llvm-lines cargo-hakari cargo-chef cargo-kani cargo-deb rust-analyzer bacon cbindgen bindgen
        wasm-bindgen wasm-opt wasm-tools grcov""",
    ),
    worker("rustc rustdoc", options={"-o": output}, values="-C -L -l -A -W -D -Z"),
    tool("cargo-dist", {"plan build generate init manifest": Deed.WORK}),
    formatter("rustfmt", values="--edition"),
    tool("rustup", {
        "show which check doc": NOTHING,
        "run": runs(skip=1),
        "toolchain target component override": group({"list": NOTHING}, does=Deed.CHANGE_MACHINE),
        "default": lambda call: [Deed.CHANGE_MACHINE] if call.operands else [],
        "install update uninstall self": Deed.INSTALL_GLOBALLY,
    }),
    tool("wasm-pack trunk dx", {
        "test pack check fmt bundle": worker(""),
        "build clean": builder("", "--dist", options={"-d": add_to}),
        "serve watch": Deed.SERVE,
        "publish": Deed.PUBLISH,
    }),

    tool(
        "go",
        {
            "build vet generate": _GO_BUILD,
            "test": replace(_GO_BUILD, does=TESTS),
            "run": command(flags_end_at=0, refine=_go_run),
            "fmt fix": command((Deed.WORK, edit("."))),
            "get": Deed.INSTALL,
            "mod work": group({"vendor": builder("", "-o")}, does=Deed.WORK),
            "list doc version": NOTHING,
            "env": command(when={"-w -u": Deed.CHANGE_MACHINE}),
            "clean": command(Deed.WORK, when={"-modcache -i": Deed.CHANGE_MACHINE}),
            "install": Deed.INSTALL_GLOBALLY,
            "tool": group(
                {
                    "cover covdata pprof trace compile nm objdump vet dist test2json":
                        worker("", options={"-o": output}),
                },
                flags_end_at=0,
                refine=lambda call: [Run(tuple(call.operands), True)] if call.operands else [],
            ),
        },
        single_dash=True, values="-tags -ldflags -gcflags -mod -modfile -p",
        options={"-C": Enter, "-exec -toolexec -vettool": run_shell},
        examples={
            "go test -run TestDrop -race ./...": TESTS,
            "go run ./cmd/seed -n 5": [RunTask("other", "seed", ("-n", "5")), Target("database")],
            "go run github.com/a/mockery/v2@latest --all": [Run(("mockery", "--all"))],
        },
    ),
    linter("gofmt goimports gofumpt golines", fix="-w", values="-r -local", single_dash=True),
    tool("golangci-lint", {
        "run": linter(values="-c -E --enable -D --disable --timeout"),
        "fmt": formatter(),
        "linters formatters config cache migrate": Deed.WORK,
    }),
    worker(
        """staticcheck govulncheck gosec revive errcheck ineffassign deadcode gocyclo gocognit dupl golint
        gotestfmt tparse nilaway mockgen mockery moq counterfeiter stringer wire swag oapi-codegen
        gqlgen templ controller-gen setup-envtest benchstat gopls gci modernize tinygo""",
        single_dash=True,
    ),
    tester("gotestsum ginkgo richgo", single_dash=True),
    screened("air godoc pkgsite", Deed.SERVE),
    tool("goreleaser", {
        "check build healthcheck init": Deed.WORK,
        "release": command(Deed.PUBLISH, when={"--snapshot": Deed.WORK}),
    }),
)
