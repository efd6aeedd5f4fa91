PYTHON ?= python3
# The number of test processes. Each may start its own Neo4j.
WORKERS ?= 2
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS)

.PHONY: demo test test-unit test-integration test-e2e test-release lint format install install-dev install-benchmarks

demo: install
	$(BIN)/semlbd demo

test: install-dev
	$(PYTEST) tests/unit tests/integration tests/e2e

test-unit test-integration test-e2e test-release: test-%: install-dev
	$(PYTEST) tests/$*

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports
	npm run --silent lint

format: install-dev
	$(BIN)/ruff format .
	npm run --silent format

install: .venv/installed

install-dev: .venv/installed-dev node_modules/.package-lock.json

install-benchmarks: install
	$(INSTALL) --editable ".[neural]" --group benchmarks

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable ".[neural]" --group dev
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
