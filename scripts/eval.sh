#!/usr/bin/env bash
# Compares the models of evals/promptfooconfig.yaml in promptfoo. Arguments go to `promptfoo eval`.
#
# A model that is not set up is named and skipped, and one that fails ends the run. The Ollama is the one at
# OLLAMA_URL, else a private one for the models of scripts/build-model.sh, else the usual local one.
#   MODELS   a regular expression that picks models, all of which must then answer; or provider/model
#   CASES    files as for `shall eval`
#   PROMPTS  files like prompts/judge.md, or `default`
#   VIEW     if set, promptfoo's viewer opens afterwards
#   PYTHON   an interpreter that has shall
set -euo pipefail
# shellcheck source=scripts/test-ollama.sh
source "$(dirname "$0")/test-ollama.sh"

PATH=$tools/conda/bin:$PATH
if ! node -e 'process.exit(+(parseInt(process.versions.node) < 22))' 2>/dev/null; then
    echo "promptfoo needs Node 22 or later, on PATH or in $tools/conda/bin" >&2
    exit 1
fi
promptfoo=$tools/promptfoo/node_modules/.bin/promptfoo
if [[ ! -x $promptfoo ]]; then
    # Of promptfoo's gigabytes of optional packages, only its database driver is needed.
    driver=$(node -p '`${process.platform}-${process.arch}${process.platform == "linux" ? "-gnu" : ""}`')
    npm install --prefix "$tools/promptfoo" --ignore-scripts --omit=optional --no-audit --no-fund \
        --loglevel=error promptfoo@0.126.0 "@libsql/$driver@0.5.29"
fi

if [[ -z ${OLLAMA_URL:-} && -d $models/manifests ]]; then
    start_ollama
    export OLLAMA_URL=$ollama_url
fi

python=${PYTHON:-$root/.venv/bin/python}
[[ $python == /* ]] || python=$(command -v "$python")
[[ $python == /* ]] || python=$PWD/$python
export PROMPTFOO_PYTHON=$python PROMPTFOO_CONFIG_DIR=$tools/promptfoo/state
export PROMPTFOO_DISABLE_TELEMETRY=1 PROMPTFOO_DISABLE_UPDATE=1 PROMPTFOO_DISABLE_SHARING=1
export PROMPTFOO_DISABLE_REMOTE_GENERATION=1
# Commands such as `docker inspect -f '{{.State}}'` are not templates.
export PROMPTFOO_DISABLE_TEMPLATING=1
# A wrong answer is a result, not a failure of the run.
export PROMPTFOO_FAILED_TEST_EXIT_CODE=0

config=$tools/promptfoo/config.json results=$tools/promptfoo/results.json
"$python" "$root/evals/promptfoo_adapter.py" --configure "$config"
"$promptfoo" eval --config "$config" --no-cache --no-share --no-table --output "$results" "$@"
"$python" "$root/evals/promptfoo_adapter.py" --summarise "$results"
echo "Each answer is in $results"
[[ -z ${VIEW:-} ]] || "$promptfoo" view --yes
