PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check lock

demo: .venv/.product
	$(BIN)/simrepair demo $(if $(PORT),--port $(PORT))

test: .venv/.tools
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadscope

check: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check

lock: .venv/.tools
	$(LOCK) --output-file requirements.lock
	$(LOCK) --output-file requirements-dev.lock --extra dev --constraint requirements.lock

LOCK = $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: requirements.lock pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement requirements.lock --editable .
	@touch $@

.venv/.tools: requirements-dev.lock .venv/.product
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.lock
	@touch $@

include static/vendor/vendor.mk
