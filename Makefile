PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo stack test lint format

demo: .venv/.runtime
	$(BIN)/peerage demo --out out/demo

test: .venv/.development
	$(BIN)/python -m tests.support.install
	$(BIN)/pytest --numprocesses 2 --dist loadgroup $(ARGS)

stack: .venv/.development
	$(BIN)/python -m tests.support.install
	$(BIN)/python -m tests.support

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.development
	$(BIN)/ruff check --fix --select I .
	$(BIN)/ruff format .

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("peerage needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.development: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.runtime
