#!/usr/bin/env bash
# Installs what the integration tests, benchmarks and evals run, under $TEST_TOOLS. What is there is left alone.
# It needs micromamba, and Debian or Ubuntu for the system packages.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tools=${TEST_TOOLS:-$root/.tools}
mkdir -p "$tools"

packages=(bubblewrap curl gcc git iproute2 less libc6-dev openssh-client openssh-server openssl procps ripgrep rsync
    socat tinyproxy-bin tmux util-linux zsh)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
    as_root=()
    [[ $EUID == 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}"
fi

# Usage: from_conda FOLDER PROGRAM PACKAGE...
from_conda() {
    [[ -x $tools/$1/bin/$2 ]] && return
    command -v micromamba >/dev/null || { echo "install micromamba first: it fetches ${*:3}" >&2 && exit 1; }
    micromamba create --yes --quiet --prefix "$tools/$1" --channel conda-forge "${@:3}"
}
from_conda conda ollama 'ollama=*=cpu*' 'nodejs>=22.22' gh
from_conda aws aws awscli
# Two gigabytes, so only on request.
[[ ${1-} != toolchains ]] || from_conda toolchains go go-nocgo rust uv mise fnm

if [[ ! -e $tools/npm/node_modules/.bin/srt ]]; then
    PATH=$tools/conda/bin:$PATH npm install --prefix "$tools/npm" --ignore-scripts --no-audit --no-fund \
        --loglevel=error @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
        @anthropic-ai/sandbox-runtime@0.0.84
fi

TEST_TOOLS=$tools "$root/scripts/build-model.sh" 135m
