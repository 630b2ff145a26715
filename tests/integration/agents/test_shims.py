"""The JavaScript shims in Node alone, for what a scripted model cannot bring about."""

import json
import shutil
import subprocess

from shall.agents import AGENTS
from tests import hooks
from tests.integration.clients import base_env

_CALLS = """
import { Shall } from "./shim.mjs";
const before = (await Shall({ directory: process.cwd() }))["tool.execute.before"];
const call = (command) => before({ tool: "bash", sessionID: "s", callID: "1" }, { args: { command } });
const said = [];
for (const command of ["ls", "frobnicate"]) said.push(await call(command).then(() => "ran", () => "stopped"));
console.log(JSON.stringify(said));
"""


def test_a_call_gains_nothing_from_the_id_of_one_that_never_ended(env, project):
    env = base_env(env) | {"SHALL_SERVICE": "off"}
    hooks.configure(env)
    hooks.run_shall(env, "install", "--agent", "opencode")
    shutil.copy(AGENTS["opencode"].hook_path(env), project / "shim.mjs")
    said = subprocess.check_output(["node", "--input-type=module", "-e", _CALLS], env=env, cwd=project)
    assert json.loads(said) == ["ran", "stopped"]
