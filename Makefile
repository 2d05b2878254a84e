PYTHON ?= python3
BIN := .venv/bin
# A file's tests share servers and workspaces, so each file stays on one worker. In the order of their
# names, the longest files don't come last.
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: install run test test-all test-slow papers validity bench docs lock

install: .venv/installed
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m emobias.pipeline

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	@# pip would compile on one core. Some libraries ship files that aren't meant to compile.
	$(BIN)/python -m compileall -qq -j 0 .venv/lib 2>/dev/null || true
	@# UMAP compiles its kernels on its first import, which takes about a minute.
	$(BIN)/python -c 'import umap'
	touch $@

run: install
	$(BIN)/emobias run demo

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(PYTEST) -m 'not slow'

test-all: test test-slow

test-slow: install
	$(PYTEST) -m slow

# PARTS names some of the parts, such as PARTS="readers lewidi".
papers: install
	$(BIN)/python -m benchmarks.papers $(PARTS)

validity: install
	$(BIN)/python -m benchmarks.validity $(PARTS)

bench: install
	$(BIN)/python -m benchmarks.speed $(PARTS)

docs: install
	$(BIN)/python -m docs.rebuild $(PARTS)

# Pins what .venv holds now. A local label such as +cpu names a build, not a release.
lock:
	$(BIN)/pip list --format=freeze --exclude emobias --exclude pip | sed 's/+.*//' > constraints.txt
