PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bench

run: .venv/installed
	$(BIN)/ppu app

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

bench: .venv/installed-dev
	for name in library measures browser classroom tables checks scaling; do \
		$(BIN)/python -m benchmarks.$$name || exit; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/installed-dev: pyproject.toml requirements.txt requirements-dev.txt | $(BIN)/pip
	$(BIN)/pip install -e '.[dev]'
	touch .venv/installed $@
