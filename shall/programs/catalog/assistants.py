"""Public tools made for agents to call: browsers, code search, and task lists kept in the repository."""

from collections.abc import Iterator

from shall.effects import Connect, Deed, Effect, Read, Unknown, Write
from shall.programs.shapes import NOTHING, command, group, output, screened, tool, worker
from shall.programs.spec import Invocation, add_to, read_tree


def _visit(call: Invocation) -> Iterator[Effect]:
    for address in call.operands[:1]:
        yield Read(address.removeprefix("file://")) if address.startswith("file:") else Connect(address)


def _own_browser(_: str) -> Effect:
    return Unknown("a browser that may be logged in")


# fmt: off
PROGRAMS = (
    # In a fresh profile, driving a page is what an end-to-end test does.
    tool(
        "agent-browser playwright-cli",
        {
            "open goto navigate": _visit,
            """snapshot get is find wait console errors network back forward reload go-back go-forward close
            quit tab tab-list tab-new tab-select tab-close scroll scrollintoview hover focus set resize list
            session""": NOTHING,
            "click dblclick fill type press select check uncheck drag eval dialog mouse keyboard": Deed.WORK,
            "screenshot pdf": command(operands=output, options={"--filename": Write}),
            "upload": command(Deed.CHANGE_SERVICE, operands=Read),
            "install": command(Deed.INSTALL, when={"--with-deps": Deed.INSTALL_GLOBALLY}),
        },
        values="-s --session --browser", options={"--profile --cdp --state": _own_browser},
        when={"--auto-connect --extension": _own_browser("")},
    ),
    tool("mgrep", {
        "watch": Deed.CHANGE_SERVICE,
        "login logout install-claude-code install-codex install-opencode install-droid": Deed.CHANGE_MACHINE,
    }, does=Deed.QUERY, when={"-s --sync": Deed.CHANGE_SERVICE}),
    tool("qmd", {"search vsearch query get multi-get ls status": NOTHING}),
    tool("ctx7 skills", {"library docs list ls find search check": Deed.QUERY}),
    screened("ccusage"),
    worker("code2prompt files-to-prompt gitingest", {"-o": output}, operands=read_tree),
    tool("bd br", {
        "list show ready blocked search stats status count graph info prime stale where doctor": NOTHING,
        "init create new q update close reopen comment comments label dep epic defer": add_to("."),
        "sync": Deed.COLLABORATE,
        "delete cleanup compact reset": Deed.CHANGE_DATA,
    }),
    tool("openspec", {"list show view status validate instructions": NOTHING, "new archive": add_to(".")}),
    tool("task-master", {
        "list next show": NOTHING,
        "set-status add-task add-subtask update-task update-subtask expand": add_to("."),
    }),
    tool("backlog", {"task tasks doc decision draft": add_to("."), "board search overview": NOTHING}),
    tool("entire", {
        "status explain agent-help": NOTHING,
        "trail": group({
            "list show": Deed.QUERY,
            "create update": Deed.CHANGE_SERVICE,
            "finding": group({"list show": Deed.QUERY, "add resolve": Deed.COLLABORATE}),
        }, values="--trail --status --freshness"),
        "rewind": command(Unknown("a rewind of the working tree"), when={"--list": NOTHING}),
    }),
)
