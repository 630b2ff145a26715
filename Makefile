PYTHON ?= python3
BIN := .venv/bin
# Where `make tools` puts the agent clients, Ollama and the test model.
export TEST_TOOLS ?= $(CURDIR)/.tools
# Taken as typed: make must not expand a `$` in it, and no shell must see it unquoted.
override CMD := $(value CMD)
export CMD
# Beside Claude Code, Codex and Gemini CLI: the clients of `make integration`, and those of `make agents`.
QUICK_AGENTS := copilot goose kimi pi
AGENTS ?= $(QUICK_AGENTS) cline droid hermes kilo openclaw opencode openhands qwen vibe

.PHONY: try test lint tools integration agents plugin toolchains soak oracle mutate catalog bench eval picture

try: .venv/installed
	@PATH="$$PWD/$(BIN):$$PATH" sh scripts/try.sh

test: .venv/dev-installed
	$(BIN)/pytest -q -n auto --dist worksteal -o faulthandler_timeout=600 -o faulthandler_exit_on_timeout=true

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

tools:
	scripts/install-tools.sh

integration: .venv/dev-installed tools
	scripts/install-agents.sh $(QUICK_AGENTS)
	TEST_AGENTS='$(QUICK_AGENTS)' $(BIN)/pytest -q tests/integration -m 'not lengthy'

agents: .venv/dev-installed tools
	scripts/install-agents.sh $(AGENTS)
	TEST_AGENTS='$(AGENTS)' $(BIN)/pytest -q tests/integration/agents tests/integration/test_claude_plugin.py

plugin: .venv/installed
	$(BIN)/python scripts/plugin.py

toolchains: .venv/dev-installed
	scripts/install-tools.sh toolchains
	$(BIN)/pytest -q -rs tests/integration/sandbox/toolchains

soak: .venv/dev-installed
	$(BIN)/pytest -q -s tests/soak

ORACLE_COMMANDS ?= 2000
oracle: .venv/dev-installed
	ORACLE_COMMANDS=$(ORACLE_COMMANDS) $(BIN)/pytest -q -s tests/integration/oracle

mutate: .venv/mutate-installed
	$(BIN)/python scripts/mutate.py

# With the newest botocore, since new operations are what it looks for. TLDR names a file of tldr's examples.
catalog: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --upgrade botocore
	$(BIN)/python scripts/check_catalog $(if $(TLDR),--tldr "$(TLDR)")

# The sandbox's benchmark needs `make tools`, so it comes last.
BENCHMARKS ?= analysis facts hook judge snapshots sandbox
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
