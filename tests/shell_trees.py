"""Lists the commands in a syntax tree, and those that a real shell runs, so that the two can be compared."""

import dataclasses
import fnmatch
import glob
import os
import re
import shutil
import signal
import subprocess

from shall import bash
from shall.bash import tree
from shall.effects import marks

VARIABLES = {
    "v": "x y",
    "w": "",
    "p": "one.tar.gz",
    "list": ("m n", "", "o"),
    "@": ("q", "r s"),
    "1": "q",
    "2": "r s",
}
# No program can be found, so every command lands in the handler, which only notes its words.
_BASH_HARNESS = r"""
command_not_found_handle() { printf '%s\37' "$@" $'\36' >>"$HOME/$__number.$BASHPID.log"; }
set -f -- q 'r s'; v='x y'; w=; p=one.tar.gz; list=('m n' '' o); __number=0
while IFS= read -r -d '' __script; do
    (eval "$__script"; wait) </dev/null
    ((++__number))
done
"""
_ZSH_HARNESS = r"""
zmodload zsh/system
command_not_found_handler() { printf '%s\37' "$@" $'\36' >>"$HOME/$__number.$sysparams[pid].log"; }
setopt no_glob; set -- q 'r s'; v='x y'; w=; p=one.tar.gz; list=('m n' '' o); __number=0
NULLCMD=: READNULLCMD=:
while IFS= read -r -d '' __script; do
    (eval "$__script"; wait) </dev/null
    ((++__number))
done
"""
_STARTS = {"bash": ["--norc", "-c", _BASH_HARNESS], "zsh": ["-f", "-c", _ZSH_HARNESS]}


class FakeScope:
    def __init__(self, output="", **variables):
        self.variables = variables
        self.output = output
        self.substitutions = []

    def variable(self, name):
        return self.variables.get(name)

    def assign(self, name, value):
        self.variables[name] = value

    def require(self, name):
        pass

    def real_path(self, path):
        return marks.UNKNOWN

    def substitute(self, node):
        self.substitutions.append(node)
        return self.output if node.sigil == "$" else marks.UNKNOWN


def nodes(node):
    if dataclasses.is_dataclass(node):
        yield node
        node = tuple(getattr(node, field.name) for field in dataclasses.fields(node))
    for child in node if isinstance(node, tuple) else ():
        yield from nodes(child)


def commands(text, home="/home/user", syntax=bash.BASH):
    """The words of every simple command. A variable that the script may assign is not known."""
    every = list(nodes(syntax.parse(text)))
    assigned = [node.name for node in every if isinstance(node, tree.Assignment | tree.For)]
    assigned += [node.name for node in every if isinstance(node, tree.Parameter) and "=" in node.operator]
    assigned += [node.descriptor.strip("{}") for node in every if isinstance(node, tree.Redirect)]
    unknown = dict.fromkeys([*assigned, *"$!?#-0_", "PWD"], marks.UNKNOWN)
    scope = FakeScope(HOME=home, **VARIABLES | unknown)
    for node in every:
        if isinstance(node, tree.Arithmetic | tree.Parameter):
            syntax.expansion(scope).text((node,))
    return [syntax.expansion(scope).words(node.words) for node in every if isinstance(node, tree.Simple)]


def commands_run_by(shell, scripts, folder):
    (folder / "f").touch()
    with subprocess.Popen(
        [shutil.which(shell), *_STARTS[shell]],
        env={"PATH": str(folder / "nothing"), "HOME": str(folder), "LC_ALL": "C.UTF-8"},
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            process.communicate("".join(script + "\0" for script in scripts).encode(), timeout=60)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    ran = [[] for _ in scripts]
    for log in folder.glob("*.log"):
        for record in log.read_bytes().decode(errors="replace").split("\x1e\x1f")[:-1]:
            ran[int(log.name.partition(".")[0])].append(record.split("\x1f")[:-1])
    return ran


def covers(ours, theirs):
    """Whether our words are the shell's, where a mark may stand for any text."""
    if all(map(marks.is_known, ours)):
        return ours == theirs
    pattern = re.sub("\0?[\ufdd0-\ufdef]\0?", "*", glob.escape("\0".join(ours)))
    return fnmatch.fnmatchcase("\0".join(theirs), pattern)
