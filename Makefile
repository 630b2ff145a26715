PYTHON ?= python3
BIN := .venv/bin
# Where `make tools` puts the agent clients, Ollama and the test model.
export TEST_TOOLS ?= $(CURDIR)/.tools
# Taken as typed: make must not expand a `$` in it, and no shell must see it unquoted.
override CMD := $(value CMD)
export CMD

.PHONY: try test lint tools integration toolchains soak mutate catalog bench eval picture

try: .venv/installed
	@PATH="$$PWD/$(BIN):$$PATH" sh scripts/try.sh

test: .venv/dev-installed
	$(BIN)/pytest -q -n auto

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

tools:
	scripts/install-tools.sh

integration: .venv/dev-installed tools
	$(BIN)/pytest -q tests/integration

toolchains: .venv/dev-installed
	scripts/install-tools.sh toolchains
	$(BIN)/pytest -q -rs tests/integration/sandbox/toolchains

soak: .venv/dev-installed
	$(BIN)/pytest -q -s tests/soak

mutate: .venv/mutate-installed
	$(BIN)/python scripts/mutate.py

# With the newest botocore, since new operations are what it looks for. TLDR names a file of tldr's examples.
catalog: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --upgrade botocore
	$(BIN)/python scripts/check_catalog $(if $(TLDR),--tldr "$(TLDR)")

# The sandbox's benchmark needs `make tools`, so it comes last.
BENCHMARKS ?= analysis hook judge snapshots sandbox
bench: .venv/dev-installed
	@for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name || exit; done

eval: .venv/installed
	scripts/eval.sh

picture: .venv/installed
	$(BIN)/python scripts/picture.py docs/verdicts.svg

.venv/installed: pyproject.toml shall/service/client.c
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

.venv/mutate-installed: .venv/dev-installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[mutate]'
	@touch $@
