#!/bin/sh
# At the start of a session: finds shall, or installs this copy of it, and writes the file that the hooks run.
set -eu
data=$CLAUDE_PLUGIN_DATA
own=$data/venv/bin/shall

# The project may hold modules and settings of its own for Python and pip.
cd "$data"
trap '[ $? = 0 ] || echo "shall could not be set up, so every command will be asked about: see $data/set-up.log" >&2' EXIT

install_own() {
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            "$python" -I -m venv --clear venv && venv/bin/pip install --quiet "$CLAUDE_PLUGIN_ROOT"
            return
        fi
    done
    echo "shall needs Python 3.11 or later" && false
}

# The user's own shall comes first: that is the one whose `shall undo` and `shall approve` they run.
# An earlier release, or another program of that name, gives no such line.
if ! command=$(shall install --command-for claude 2>/dev/null </dev/null | grep -e ' --agent claude$'); then
    manifest=$CLAUDE_PLUGIN_ROOT/.claude-plugin/plugin.json
    if ! { cmp -s "$manifest" installed.json && "$own" --version >/dev/null 2>&1; }; then
        install_own >set-up.log 2>&1 </dev/null
        cp "$manifest" installed.json
        echo '{"systemMessage": "shall is set up. Its commands, such as `shall undo`, are in '"$data"'/venv/bin: add that to your PATH."}'
    fi
    command=$("$own" install --command-for claude)
fi
printf 'exec %s@plugin\n' "$command" >"hook.$$"
mv "hook.$$" hook
/bin/sh ./hook
