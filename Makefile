PYTHON ?= python3
FILE ?= examples/urls.txt
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint requirements-dev.txt
DEMO := $(BIN)/urlyard --db demo.duckdb

.PHONY: demo test test-tools lint wheel-check docs benchmark faults fuzz

demo: .venv/installed
	rm -f demo.duckdb demo.duckdb.wal
	$(DEMO) load "$(FILE)"
ifeq ($(origin FILE),file)
	$(DEMO) load examples/access.log --base https://www.example.com --keep all
endif
	$(DEMO) stats --format table
	$(DEMO) top domain -n 5 --format table
	$(DEMO) export --unicode --limit 5
	@echo "Next: $(DEMO) serve"

test: .venv/dev-installed test-tools
	@# The tests start the command hundreds of times, and Python may be set to cache no bytecode.
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

test-tools:
	scripts/install-test-tools

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/dev-installed
	scripts/check-wheel

docs: .venv/dev-installed
	$(BIN)/python scripts/declared_lists.py
	$(BIN)/python scripts/question_methods.py
	$(BIN)/python scripts/cli_reference.py > docs/cli.md
	$(BIN)/python scripts/public_surface.py

benchmark: .venv/dev-installed
	$(BIN)/python benchmarks/load.py

faults: .venv/dev-installed test-tools
	URLYARD_EVERY_CASE=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)
	URLYARD_KILLS=50 $(BIN)/pytest tests/store/faults tests/store/migrations/test_killed_upgrades.py $(ARGS)
	URLYARD_KILLS=50 $(BIN)/pytest tests/recipes/test_nightly_logs.py $(ARGS)
	URLYARD_FILTER_SEEDS=150 $(BIN)/pytest tests/filtering/test_text_rows.py $(ARGS)
	URLYARD_MODEL_STORES=10 $(BIN)/pytest tests/query/scope/test_values_model.py $(ARGS)
	URLYARD_LOG_CUTS=100 $(BIN)/pytest tests/load/files/test_random_cuts.py $(ARGS)

fuzz: .venv/dev-installed
	$(PIP) atheris
	$(BIN)/python tests/fuzz.py -max_total_time=300 $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "urlyard needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/dev-installed: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(PIP) --requirement requirements-dev.txt --editable '.[spark]'
	touch $@ .venv/installed
