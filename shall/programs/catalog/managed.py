"""The toolchains of the JVM, .NET, Dart and Android."""

import re
from collections.abc import Iterator

from shall.effects import Deed, Effect, Enter, Read, Remote, Run, RunFile, RunTask, Target, Unknown
from shall.effects.intent import is_rehearsal, is_test, words_of
from shall.programs.parsing import listed
from shall.programs.shapes import (
    NOTHING,
    OUTPUTS,
    by_name,
    command,
    fetched_to,
    formatter,
    group,
    linter,
    output,
    scaffold,
    screened,
    tester,
    tool,
    worker,
)
from shall.programs.spec import Invocation, Program, add_to, edit, read_tree, run_shell
from shall.programs.targets import TEST_DATABASE, TESTS, project_database

# Tasks of Gradle, Maven and sbt, in lower case and without their project or separators.
_TASKS = by_name(
    {
        "publishtomavenlocal publishlocal publishm2 install": Deed.WORK,
        "deploy deploydeploy deploydeployfile releaseperform releaseprepare publishplugins publishsigned jib "
        "jibbuild dockerpush": Deed.PUBLISH,
        "flywayclean liquibasedropall dropall": Deed.DESTROY_DATA,
        "flywaymigrate liquibaseupdate": Deed.MIGRATE,
        "helpsystem helpeffectivesettings properties": Unknown("all the settings, which may hold secrets"),
        "execexec": Unknown("the program that the plugin runs"),
        "bootrun springbootrun quarkusdev jettyrun": Deed.SERVE,
        "spotlessapply ktlintformat scalafmt scalafmtall fmtformat": (Deed.WORK, edit(".")),
    }
)
# `org.flywaydb:flyway-maven-plugin:10.0:clean` is `flyway:clean`.
_PLUGIN_IN_FULL = re.compile(r"^[\w.]+:(?:maven-)?(\w+)(?:-maven)?-plugin:(?:[\d.]+:)?")
# In Android's tasks `release` and `prod` name a variant: `assembleProdRelease`.
_BUILDS_VARIANT = frozenset("assemble bundle install package generate process merge connected link".split())


_DEVICE_READS = re.compile(
    r"((pm|cmd package) (list|path|dump|resolve-activity)|getprop|dumpsys(?! (battery|deviceidle) \w)|logcat"
    r"|settings (get|list)|ps|pidof|df|du|ls|id|uname|top|uptime|service list|am (stack list|get-[\w-]+)"
    r"|ip (addr|route)$|date$|wm (size|density)$|screencap -p$|uiautomator dump$|cat /proc/\w+$"
    r"|(?<=\| )(e?grep|head|tail|wc))( [\w ./:=*,-]*)?"
)


def _task(name: str) -> Iterator[Effect]:
    name = _PLUGIN_IN_FULL.sub(r"\1:", name)
    own_name = name.rpartition("/")[2] if "/" in name else name.rpartition(":")[2]
    words = words_of(own_name)
    known = _TASKS.get("".join(words_of(name)), _TASKS.get("".join(words)))
    if known is not None:
        yield from listed(known)
    elif words[:1] == ["publish"] and words[-1] != "local":
        yield Deed.PUBLISH
    elif is_rehearsal(own_name) or not _BUILDS_VARIANT.isdisjoint(words[:1]):
        yield Deed.WORK
    else:
        yield RunTask("other", name)


def _tasks(call: Invocation) -> Iterator[Effect]:
    if re.match(r"(settings|env)\b", call.value("-Dexpression")):
        yield Unknown("settings that may hold secrets")
    # One of sbt's words may hold several commands, each with arguments.
    for text in ";".join(call.operands).split(";"):
        name = text.strip().partition(" ")[0]
        yield from _task(name)
        # In a build's life cycle, the tests come before these.
        tested = is_test(name) or name.rpartition(":")[2] in (
            "check",
            "build",
            "verify",
            "package",
            "install",
        )
        if tested and not call.has("-DskipTests -Dmaven.test.skip") and "test" not in call.values("-x"):
            yield TEST_DATABASE


def _jvm_database(call: Invocation) -> Iterator[Target]:
    if re.search("(?i)flyway|liquibase|dropall", " ".join(call.operands)):
        yield Target("database", call.value("-Dflyway.url -Pflyway.url -Dliquibase.url"))


def _java(call: Invocation) -> Iterator[Effect]:
    if call.has("-jar"):
        yield RunFile(call.value("-jar"), "other", tuple(call.operands))
    elif call.operands and call.operands[0].endswith(".java"):
        yield RunFile(call.operands[0], "other", tuple(call.operands[1:]))
    elif call.operands:
        yield RunTask("other", call.operands[0].rpartition(".")[2], tuple(call.operands[1:]))


def _program_of_project(call: Invocation) -> Iterator[Effect]:
    yield RunTask("other", call.value("--project").rpartition("/")[2], tuple(call.operands))


def _dotnet_other(call: Invocation) -> Iterator[Effect]:
    if call.operands and call.operands[0].endswith(".dll"):
        yield RunFile(call.operands[0], "other", tuple(call.operands[1:]))
    elif call.operands:
        yield Run((f"dotnet-{call.operands[0]}", *call.operands[1:]))


def _update_database(call: Invocation) -> Iterator[Effect]:
    """A named migration may lie behind the current one, and `0` lies behind them all."""
    if not call.operands:
        yield Deed.MIGRATE
    else:
        yield Deed.DESTROY_DATA if call.operands[0] == "0" else Deed.CHANGE_DATA


def _dart_run(call: Invocation) -> Iterator[Effect]:
    name, *arguments = call.operands or [""]
    if name.endswith(".dart"):
        yield RunFile(name, "other", tuple(arguments))
    else:
        yield Deed.WORK if name == "build_runner" else RunTask("other", name, tuple(arguments))


def _on_device(call: Invocation) -> Iterator[Effect]:
    line = re.sub(r"\s*\|\s*", " | ", " ".join(call.operands)[:1000]).replace("'", "").replace('"', "")
    stages = re.finditer(r"[^| ][^|]*?(?= \||$)", line)
    if 0 < len(line) < 900 and all(_DEVICE_READS.fullmatch(line, *stage.span()) for stage in stages):
        yield Deed.QUERY
        return
    yield Remote("an Android device")
    yield run_shell(" ".join(call.operands)) if call.operands else Deed.INTERACTIVE


def _lane(call: Invocation) -> Iterator[Effect]:
    lanes = [word for word in call.operands if word not in ("ios", "android", "mac") and ":" not in word]
    for lane in lanes[:1]:
        if lane in ("lanes", "list", "scan", "gym") or is_rehearsal(lane):
            yield Deed.WORK
        elif lane in ("beta", "release", "deploy", "deliver", "pilot", "supply") or "upload" in lane:
            yield Deed.PUBLISH
        else:
            yield Deed.DESTROY_SERVICE if "nuke" in lanes else Unknown(f"the lane {lane}")


# fmt: off
_DART_RUN = command(flags_end_at=0, refine=_dart_run)

PROGRAMS = (
    screened(
        "gradle gradlew", single_dash=True,
        values="""--tests -x --exclude-task --console --args --configuration --dependency --warning-mode
            --max-workers --task""",
        options={"-p --project-dir": Enter}, dry_run="-m --dry-run", refine=_tasks, targets=_jvm_database,
        examples={
            "gradlew :app:assembleProdRelease test --tests DropTest": TESTS,
            "gradlew :lib:publishAllPublicationsToCentral": [Deed.PUBLISH],
            "gradlew flywayClean": [Deed.DESTROY_DATA, Target("database")],
        },
    ),
    screened(
        "mvn mvnw mvnd sbt sbtn mill ant lein", single_dash=True, refine=_tasks, targets=_jvm_database,
        values="-pl --projects -f --file -P -s --settings -T -rf -D",
        examples={
            "mvn -pl deploy clean install -DskipTests": [RunTask("other", "clean"), Deed.WORK],
            "mvn clean deploy": [RunTask("other", "clean"), Deed.PUBLISH],
        },
    ),
    screened(
        "java", single_dash=True, values="-jar -cp -classpath --class-path -p --module-path --add-opens",
        refine=_java,
    ),
    worker(
        "javac javadoc kotlinc scalac groovyc checkstyle pmd spotbugs detekt clj-kondo", single_dash=True,
        options={"-d": add_to},
    ),
    screened("javap jdeps jps jstack jstat serialver", single_dash=True),
    tool("quarkus", {"build": Deed.WORK, "test": TESTS, "dev": Deed.SERVE, "deploy": Deed.DEPLOY}),
    linter("ktlint google-java-format", fix="-F --format -i --replace"),
    formatter("scalafmt ktfmt", check="--check --test --dry-run"),
    tool("scala-cli", {"compile run fmt package": Deed.WORK, "test": TESTS, "publish": Deed.PUBLISH}),

    tool("dotnet", {
        "build restore clean pack publish msbuild sln build-server": worker("", {"-o": output}),
        "new": worker(
            "", {"-o": output}, refine=scaffold("--force", "-o --output"),
            subcommands=[Program("install uninstall", Deed.INSTALL_GLOBALLY)],
        ),
        "test vstest": tester("", {"-o": output}),
        "run watch": command(
            values="--project -c --configuration --launch-profile", refine=_program_of_project,
        ),
        "format": formatter(check="--verify-no-changes"),
        "add remove package": Deed.INSTALL,
        "list": NOTHING,
        "tool": {
            "list search": NOTHING,
            "restore": Deed.WORK,
            "run": command(flags_end_at=0, refine=_dotnet_other),
            "install update uninstall": command(Deed.INSTALL, when={"-g --global": Deed.INSTALL_GLOBALLY}),
        },
        "sdk": {"check": NOTHING},
        "workload": group({"list search": NOTHING}, does=Deed.INSTALL_GLOBALLY),
        "nuget": {"list why": NOTHING, "push": Deed.PUBLISH, "delete": Deed.DESTROY_SERVICE},
        "user-secrets": {
            "list": Deed.REVEAL_SECRET,
            "init": Deed.WORK,
            "set remove clear": Deed.CHANGE_MACHINE,
        },
    }, flags_end_at=0, refine=_dotnet_other),
    tool("dotnet-ef", {
        "migrations": {
            "add list script bundle has-pending-model-changes": Deed.WORK,
            "remove": command(Deed.WORK, when={"-f --force": Deed.CHANGE_DATA}),
        },
        "dbcontext": Deed.WORK,
        "database": {"update": _update_database, "drop": command(Deed.DESTROY_DATA, dry_run="--dry-run")},
    }, values="-p --project -s --startup-project -c --context --connection --configuration --framework",
        targets=project_database("--connection")),
    worker("msbuild dotnet-csharpier csharpier dotnet-fantomas fantomas dotnet-stryker reportgenerator"),
    tool("nuget", {"restore pack install": Deed.WORK, "push": Deed.PUBLISH, "delete": Deed.DESTROY_SERVICE}),

    tool("dart flutter", {
        "analyze build compile clean doc gen-l10n precache": Deed.WORK,
        "create": command(
            Deed.WORK, values="--org --platforms --project-name", refine=scaffold("--force --overwrite"),
        ),
        "test drive": TESTS,
        "run": _DART_RUN,
        "format": formatter(values="-l --line-length -o"),
        "fix": linter(fix="--apply"),
        "doctor devices emulators logs info": NOTHING,
        "pub packages": {
            "get upgrade downgrade add remove": Deed.INSTALL,
            "outdated deps": NOTHING,
            "cache": {"list": NOTHING},
            "run": _DART_RUN,
            "global": Deed.INSTALL_GLOBALLY,
            "publish": command(Deed.PUBLISH, dry_run="-n --dry-run"),
        },
        "upgrade downgrade channel": Deed.INSTALL_GLOBALLY,
    }, values="-d --device-id --flavor -t --target --dart-define", options=OUTPUTS, refine=_dart_run),
    tool("melos", {
        "bootstrap bs test analyze format clean": Deed.WORK,
        "run": _DART_RUN,
        "publish": Deed.PUBLISH,
    }),
    tool("adb", {
        "devices logcat get-state get-serialno features jdwp mdns wait-for-device start-server": NOTHING,
        "install forward reverse": Deed.WORK,
        "pull": lambda call: [fetched_to([*call.operands, "."][1], path) for path in call.operands[:1]],
        "push": command(Deed.CHANGE_MACHINE, operands=(read_tree,)),
        "shell exec-out": command(flags_end_at=0, refine=_on_device),
        "uninstall reboot kill-server": Deed.CHANGE_MACHINE,
    }, values="-s"),
    Program(
        "emulator", Deed.WORK, single_dash=True, values="-avd -gpu",
        switches="-list-avds -no-window -no-audio -no-snapshot",
    ),
    screened("aapt aapt2 apkanalyzer", operands=Read),
    screened("sdkmanager avdmanager", Deed.CHANGE_MACHINE, when={"--list --list_installed": NOTHING}),
    Program("fastlane", screened=True, refine=_lane),
)
