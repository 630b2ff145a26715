#!/usr/bin/env bash
# Installs the named agent clients under $TEST_TOOLS/agents, after install-tools.sh. What is there is left alone.
set -euo pipefail
tools=${TEST_TOOLS:-$(cd "$(dirname "$0")/.." && pwd)/.tools}
export PATH=$tools/conda/bin:$PATH
arch=$(node -p process.arch)

# Makers withdraw versions, so any later patch release will do. docs/agents.md has the ones that were tested.
declare -A from_npm=(
    [copilot]=@github/copilot-linux-$arch@~1.0.102 [qwen]=@qwen-code/qwen-code@~0.24.4
    [goose]=@aaif/goose-binary-linux-$arch@~1.52.0 [droid]=@factory/cli-linux-$arch@~0.225.1
    [kimi]=@moonshot-ai/kimi-code@~2.1.0 [opencode]=opencode-linux-$arch@~1.19.5
    [kilo]=@kilocode/cli-linux-$arch@~7.7.7 [pi]=@earendil-works/pi-coding-agent@~1.10.0
    [cline]=cline@~3.0.76 [openclaw]=openclaw@~2026.9.6
)
declare -A from_pypi=([vibe]='mistral-vibe~=3.0.2' [openhands]='openhands~=1.16.0' [hermes]='hermes-agent[mcp]~=0.19.0')

install() {
    local folder=$tools/agents/$1
    [[ -e $folder/.installed ]] && return
    if [[ -v from_npm[$1] ]]; then
        npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error "${from_npm[$1]}"
    else
        "$tools/agents/python/bin/uv" venv --quiet --clear --python "$tools/agents/python/bin/python" "$folder"
        "$tools/agents/python/bin/uv" pip install --quiet --python "$folder/bin/python" "${from_pypi[$1]}"
    fi
    touch "$folder/.installed"
}

for name; do
    if [[ -v from_pypi[$name] ]]; then
        [[ -x $tools/agents/python/bin/uv ]] ||
            micromamba create --yes --quiet --prefix "$tools/agents/python" --channel conda-forge python=3.12 uv
    elif [[ ! -v from_npm[$name] ]]; then
        echo "no agent is called $name. There are: ${!from_npm[*]} ${!from_pypi[*]}" >&2 && exit 2
    fi
done
jobs=()
for name; do
    install "$name" &
    jobs+=($!)
done
for job in "${jobs[@]}"; do wait "$job"; done
