PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

# The tests start many processes, which would each compile the source.
unexport PYTHONDONTWRITEBYTECODE

# A folder in memory with 4 GB free, if there is one. Every job waits for several syncs to disk.
IN_MEMORY = $(shell df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 && $$4 > 4000000 { print $$6 }')

.PHONY: demo stack test test-newest lint format lock

demo: .venv/.runtime
	$(BIN)/peerage demo --out out/demo

# The two workers fill both cores, where OpenBLAS's own threads would only spin.
test: .venv/.development
	$(BIN)/python -m tests.support.install
	OPENBLAS_NUM_THREADS=1 $(if $(TMPDIR),,$(IN_MEMORY:%=TMPDIR=%)) \
		$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

test-newest: .venv/.development
	$(BIN)/python -m tests.support.newest_python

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

# Keeps the locked versions where it can. `make lock ARGS=--upgrade` takes the newest.
lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.lock pyproject.toml $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("peerage needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.development: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.runtime
