PYTHONS := 3.11 3.12 3.13
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-apple-darwin x86_64-pc-windows-msvc
BIN := .venv/bin
# Extra options for the first `brain init` of `make run`, such as --no-models.
INIT_OPTIONS ?=

.PHONY: FORCE setup run wheels test test-slow test-install test-models test-browser test-daemon test-postgres test-neo4j test-llama lint reference constraints

setup: .venv/installed

# A Python's version, such as 3.12. It is empty if that Python does not run, or is not supported.
supported = $(filter $(PYTHONS),$(shell "$(1)" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null))
# PYTHON if it is given, and otherwise the first on PATH that is supported.
chosen = $(firstword $(foreach each,$(or $(PYTHON),python3 $(PYTHONS:%=python%)),$(if $(call supported,$(each)),$(each))))
venv_fits = $(filter $(if $(PYTHON),$(call supported,$(PYTHON)),$(PYTHONS)),$(call supported,$(BIN)/python))

.venv/pyvenv.cfg: $(if $(venv_fits),,FORCE)
	$(or $(chosen),$(error Install one of Python $(PYTHONS), or name it: make PYTHON=/path/to/python)) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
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
	$(BIN)/pytest -q -n auto -m "not (slow or models or browser or daemon or postgres or neo4j or llama)"

test-slow: setup
	$(BIN)/pytest -q -n auto -m "slow and not (models or browser or daemon or postgres or neo4j or llama)"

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

test-install: setup
	.ci/check-install

# Every pinned dependency, with the extras that users install, has a wheel for each supported system and Python.
wheels: setup
	for platform in $(PLATFORMS); do for python in $(PYTHONS); do \
		echo "$$platform, Python $$python"; \
		MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip compile --quiet --only-binary :all: --constraint constraints.txt \
			--extra cluster --extra postgres --python-platform $$platform --python-version $$python \
			pyproject.toml >/dev/null || exit 1; \
	done; done

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
ifneq ($(wildcard brain_pipeline/assets/__init__.py),)
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
else
	@# This checkout has no symbolic links, so the two read the package as it is installed.
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --reinstall --target build/lint . examples/finance-plugin
	cd build/lint && ../../$(BIN)/mypy --config-file ../../pyproject.toml
	cd build/lint && ../../$(BIN)/lint-imports --no-logo --config ../../pyproject.toml
endif

# Rewrites the docs pages that are generated from the code.
reference: setup
	$(BIN)/python -m tests.reference_pages

# Pins the newest versions that pyproject.toml allows; add UPGRADE=--upgrade to move existing pins too.
constraints:
	echo uv | $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate --no-header \
		$(UPGRADE) --output-file constraints.txt pyproject.toml -
