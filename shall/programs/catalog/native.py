"""The toolchains of C and C++, and of other languages that compile to native code."""

from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Read, Run, RunFile
from shall.programs.shapes import (
    NOTHING,
    OUTPUTS,
    after_dashes,
    command,
    formatter,
    linter,
    named_tasks,
    output_folder,
    plain,
    private_server,
    runs,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, Program, add_to, built, edit
from shall.programs.targets import TESTS


def _cmake_tool(call: Invocation) -> Iterator[Effect]:
    names = {"remove": ["rm"], "remove_directory": ["rm", "-r"], "make_directory": ["mkdir"], "copy": ["cp"]}
    if tool_name := call.value("-E"):
        flags = [flag for flag, _ in call.flags if flag != "-E"]
        yield Run((*names.get(tool_name, [tool_name]), *flags, *call.operands))
    if "install" in call.values("-t --target"):
        yield Deed.INSTALL_GLOBALLY
    if call.has("--install"):
        yield add_to(call.value("--prefix")) if call.has("--prefix") else Deed.INSTALL_GLOBALLY


def _firmware(call: Invocation) -> Iterator[Effect]:
    flashes = any(word.startswith(("upload", "flash", "erase")) for word in call.operands)
    yield Deed.CHANGE_MACHINE if flashes else Deed.WORK


# fmt: off
_INSTALL_TARGETS = named_tasks({"install uninstall": Deed.INSTALL_GLOBALLY})

PROGRAMS = (
    worker(
        """gcc g++ cc c++ clang clang++ gfortran nvcc emcc em++ as nasm yasm ld ld.lld mold tcc flex bison ghc
        ocamlopt ocamlc gdc valac llc opt iverilog verilator ghdl swig m4 mpicc swiftc dmd ldc2 glslc
        x86_64-w64-mingw32-gcc arm-none-eabi-gcc aarch64-linux-gnu-gcc""",
        options={"-o": built}, single_dash=True,
    ),
    worker(
        """configure autoreconf autoconf automake aclocal libtoolize cpack qmake gn gcov lcov genhtml gcovr
        llvm-cov llvm-profdata cppcheck cpplint clang-check gprof include-what-you-use ctags cscope
        doxygen""",
        single_dash=True,
    ),
    tester("ctest", single_dash=True),
    worker(
        "cmake", single_dash=True, switches="--install -r -f -rf",
        values="-E -S -G -D -t --target --prefix --preset",
        options={"-B --build": add_to}, refine=_cmake_tool,
        examples={
            "cmake --install out": [Deed.WORK, Deed.INSTALL_GLOBALLY],
            "cmake -E rm -rf old": [Deed.WORK, Run(("rm", "-rf", "old"))],
        },
    ),
    screened(
        "ninja scons samu", values="-j -k -l -f -t -d", options={"-C": Enter}, dry_run="-n",
        refine=_INSTALL_TARGETS,
    ),
    tool("meson xmake", {
        "init configure compile build introspect dist subprojects wrap run clean": Deed.WORK,
        "setup": command(
            Deed.WORK, switches="--wipe --reconfigure", values="-D --prefix --buildtype --backend",
            refine=lambda call: map(output_folder if call.has("--wipe") else add_to, call.operands[:1]),
        ),
        "test": TESTS,
        "install": Deed.INSTALL_GLOBALLY,
    }),
    tool("conan vcpkg", {
        "install build create graph lock": Deed.INSTALL,
        "list search inspect": Deed.QUERY,
        "upload": Deed.PUBLISH,
        "remove": Deed.CHANGE_MACHINE,
    }),
    linter(
        "clang-format clang-tidy cmake-format", fix="-i --fix -fix --fix-errors", values="-p",
        single_dash=True,
    ),
    plain(
        """nm objdump readelf otool ldd size c++filt addr2line dwarfdump llvm-nm llvm-objdump llvm-readelf
        wasm-objdump""",
        operands=Read,
    ),
    screened("pkg-config pkgconf llvm-config python3-config pg_config"),
    screened("strip ranlib", operands=edit, options={"-o": add_to}),
    Program("valgrind", screened=True, switches="-q -v -s", flags_end_at=0, refine=after_dashes),

    tool("zig", {
        "build": command(values="--summary", options={"-p --prefix": add_to}, refine=named_tasks({})),
        "test run build-exe build-lib build-obj cc c++ ast-check init fetch translate-c": Deed.WORK,
        "fmt": formatter(),
        "env targets zen": NOTHING,
    }, single_dash=True),
    tool("cabal stack dune nimble lake shards dub alr fpm gleam elm spago", {
        "test runtest": TESTS,
        """build bench check run clean haddock doc docs configure freeze sdist fmt format make
        init new update setup deps promote""": Deed.WORK,
        "exec env": runs(in_project=True),
        "add remove": Deed.INSTALL,
        "list info path ls outdated describe": NOTHING,
        "install uninstall": Deed.INSTALL_IN_ENVIRONMENT,
        "upload publish": Deed.PUBLISH,
        "repl ghci utop": Deed.INTERACTIVE,
    }, options=OUTPUTS),
    tool("nim crystal odin v", {
        "c cpp js r compile build run check doc docs tool": Deed.WORK,
        "test spec": TESTS,
    }),
    tool("opam ghcup", {
        "list search show env var info whereis": NOTHING,
        "exec": runs(),
        "install remove upgrade": Deed.INSTALL_GLOBALLY,
    }),
    linter("hlint ormolu fourmolu stylish-haskell ocamlformat", fix="-i --inplace --refactor"),
    tool("forge", {
        "build test fmt coverage snapshot clean inspect doc lint": Deed.WORK,
        "install update remove": Deed.INSTALL,
        "script create": command(Deed.WORK, when={"--broadcast": Deed.DEPLOY}),
    }),
    tool("cast", {
        "call balance block block-number chain-id code logs receipt storage tx sig keccak": Deed.QUERY,
        "send publish": Deed.DEPLOY,
    }),
    private_server("anvil", "--host"),
    screened(
        "godot", Deed.WORK, options={"--path": Enter, "-s --script": lambda path: RunFile(path, "other")},
    ),
    tool("raco", {"test": TESTS, "make": Deed.WORK}),
    tool("R", {"CMD": {"check build": Deed.WORK, "INSTALL": Deed.INSTALL_GLOBALLY}}),
    tool("hardhat anchor truffle", {
        "compile build test coverage clean check typechain": Deed.WORK,
        "node": Deed.SERVE,
        "deploy ignition migrate": Deed.DEPLOY,
    }),
    tool("pio platformio idf.py west", {"run build test check": _firmware}),
)
