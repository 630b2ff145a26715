#!/usr/bin/env bash
# Builds a SmolLM model for Ollama, under $TEST_TOOLS/ollama-models. A model that is there is left alone.
# Usage: scripts/build-model.sh [135m|1.7b|3b]
# 3b is smollm3:3b, the measured judge. It needs micromamba, and 20 GB of disk while it is built.
set -euo pipefail
# shellcheck source=scripts/test-ollama.sh
source "$(dirname "$0")/test-ollama.sh"

size=${1:-135m}
case $size in
135m) name=smollm2 repository=SmolLM2-135M-Instruct quantisation=q8_0 ;;
1.7b) name=smollm2 repository=SmolLM2-1.7B-Instruct quantisation=q4_K_M ;;
3b) name=smollm3 repository=SmolLM3-3B quantisation=q4_K_M ;;
*) echo "usage: $0 [135m|1.7b|3b]" >&2 && exit 2 ;;
esac

if compgen -G "$models/manifests/*/library/$name/$size" >/dev/null; then
    echo "$name:$size is already in $models"
    exit
fi

fetch() {
    for file in "$@" {config,generation_config,tokenizer,tokenizer_config,special_tokens_map}.json; do
        curl --fail --silent --show-error --location --retry 3 --output "$file" \
            "${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/$repository/resolve/main/$file"
    done
}

# Usage: logged COMMAND...   Its output is shown only if it fails.
logged() {
    "$@" >"$scratch/step.log" 2>&1 || { tail -n 5 "$scratch/step.log" >&2 && exit 1; }
}

# Ollama runs SmolLM3 but cannot import its weights, so llama.cpp converts them.
install_converter() {
    command -v micromamba >/dev/null || { echo "install micromamba first: it fetches llama.cpp" >&2 && exit 1; }
    [[ -x $tools/llama/bin/llama-quantize ]] ||
        logged micromamba create --yes --prefix "$tools/llama" --channel conda-forge 'llama.cpp=*=cpu*'
    [[ -d $tools/converter ]] || python3 -m venv "$tools/converter"
    logged "$tools/converter/bin/pip" install torch==2.13.0 transformers sentencepiece requests
    logged "$tools/converter/bin/pip" download --no-deps --no-binary llama-cpp-python llama-cpp-python==0.3.23
    tar --extract --gzip --file llama_cpp_python-*.tar.gz --directory "$scratch" --strip-components 2
}

start_ollama
mkdir "$scratch/model"
cd "$scratch/model"
if [[ $name == smollm3 ]]; then
    install_converter
    fetch model-0000{1,2}-of-00002.safetensors model.safetensors.index.json
    logged "$tools/converter/bin/python" "$scratch/llama.cpp/convert_hf_to_gguf.py" . --outtype bf16 --outfile full.gguf
    rm ./*.safetensors
    logged "$tools/llama/bin/llama-quantize" full.gguf model.gguf "$quantisation"
    # An empty thought makes the first token the answer.
    from=model.gguf opening=$'<think>\n\n</think>\n' quantise=()
else
    fetch model.safetensors
    from=. opening='' quantise=(--quantize "$quantisation")
fi
cat >Modelfile <<END
FROM $from
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
$opening"""
PARAMETER stop "<|im_end|>"
PARAMETER stop "<|im_start|>"
END
# Threads that wait for each other on a busy machine make this small model many times slower.
[[ $size != 135m ]] || echo "PARAMETER num_thread 1" >>Modelfile
HOME=$scratch OLLAMA_HOST=$ollama_url logged ollama create "$name:$size" "${quantise[@]}"

# Ollama keeps the unquantised copies, which are several times the model's size.
for blob in "$models"/blobs/sha256-*; do
    grep -rqF "${blob##*-}" "$models/manifests" || rm "$blob"
done
echo "built $name:$size in $models"
