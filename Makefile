PYTHON ?= python3
BIN := .venv/bin
# Extra options for the first `brain init` of `make run`, such as --no-models.
INIT_OPTIONS ?=

.PHONY: setup run test test-models test-browser test-daemon test-postgres test-neo4j test-llama lint reference constraints

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt \
		--editable ".[dev]" --editable examples/finance-plugin
	$(BIN)/python -m compileall -q brain_pipeline assets resources
	touch $@

# The example brain has a registry of its own, so that trying it leaves nothing outside this folder but the models.
run: export BRAIN_HOME ?= $(CURDIR)/build/home
run: setup
	test -f build/example/config.toml || $(BIN)/brain init build/example --source examples/notes $(INIT_OPTIONS)
	$(BIN)/brain compile --brain build/example
	$(BIN)/brain lint --brain build/example
	$(BIN)/brain brief --brain build/example
	@echo "To try the commands above: source $(BIN)/activate; export BRAIN_HOME=$(BRAIN_HOME)"

test: setup
	$(BIN)/pytest -q -n auto -m "not (models or browser or daemon or postgres or neo4j or llama)"

test-models: setup
	$(BIN)/pytest -q -m models

test-daemon: setup
	$(BIN)/pytest -q -m daemon

# Needs `chromium` on PATH.
test-browser: setup
	$(BIN)/pytest -q -m browser

# Needs Postgres's `initdb` and `postgres`, on PATH or where Debian puts them.
test-postgres: setup
	$(BIN)/pytest -q -m postgres

# Uses NEO4J_URI if it is set, and else fetches a server with Maven and starts it on loopback.
test-neo4j: setup
	$(BIN)/pytest -q -m neo4j

# Needs `llama-server` on PATH: micromamba create -p build/llama -c conda-forge "llama.cpp=*=cpu*"
test-llama: setup
	$(BIN)/pytest -q -m llama

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Rewrites the docs pages that are generated from the code.
reference: setup
	$(BIN)/python -m tests.reference_pages

# Pins the newest versions that pyproject.toml allows; add UPGRADE=--upgrade to move existing pins too.
constraints:
	echo uv | $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate --no-header \
		$(UPGRADE) --output-file constraints.txt pyproject.toml -
