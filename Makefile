PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
WORKERS ?= logical
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --maxprocesses 8

# Without bytecode, every process that a test starts would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint

demo: .venv/installed
	REVIEWQUEUE_HOME="$${REVIEWQUEUE_HOME:-.demo}" $(BIN)/reviewqueue demo --port $(PORT)

test: .venv/installed-dev
	$(PYTEST) -m 'not slow' $(ARGS)

test-all: .venv/installed-dev
	$(PYTEST) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemigrations --check --dry-run

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
