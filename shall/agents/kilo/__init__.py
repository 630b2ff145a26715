"""Kilo, a fork of OpenCode that loads the same plugin."""

from shall.agents import tools, wording
from shall.agents.opencode import OpenCode, footprint_of
from shall.agents.opencode.sandbox import sandboxing_of


class Kilo(OpenCode):
    name = "kilo"
    title = "Kilo"
    # An editor has the shorter name too.
    programs = ("kilocode",)
    footprint = footprint_of(name, ".kilo", ".kilocode")
    sandboxing = sandboxing_of(name)
    limits = (
        wording.cannot_ask(title),
        'Kilo still prompts for commands that do more than read, until you set permission.bash to "allow".',
        "Kilo loads no plugins with --pure.",
    )
    tools = OpenCode.tools | {"background_process": tools.process(folder="workdir")}
