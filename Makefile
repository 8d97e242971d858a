PYTHON ?= python3
PORT ?= 8000
WORKERS ?= logical
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --editable
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --maxprocesses 8

# A module is compiled when it is first imported, and must not be again by every process.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint

demo: .venv/installed
	REVIEWQUEUE_HOME="$${REVIEWQUEUE_HOME:-.demo}" $(BIN)/reviewqueue demo --port $(PORT)

# The files that it ignores hold only slow tests, and import large packages that it does not install.
test: .venv/installed-test
	$(PYTEST) -m 'not slow' --ignore tests/browser --ignore tests/app/test_api_schema.py $(ARGS)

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
	$(INSTALL) .
	touch $@

.venv/installed-test: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) '.[test]'
	touch $@ .venv/installed

.venv/installed-dev: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed .venv/installed-test
