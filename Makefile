PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

# On Linux, PyPI's torch brings gigabytes of CUDA, so the CPU build goes in first. An empty
# TORCH_INDEX skips this, as CI does, which cannot reach that index.
TORCH_INDEX ?= $(if $(CI),,https://download.pytorch.org/whl/cpu)
ifeq ($(shell uname),Linux)
cpu-torch = $(if $(TORCH_INDEX),$(BIN)/pip install --no-deps --retries 1 --index-url $(TORCH_INDEX) \
	$(1) torch || echo "The CPU build of torch could not be fetched. Taking the one from PyPI.")
endif

.PHONY: run lint quick test bench

run: .venv/installed
	$(BIN)/ppu app

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

quick: lint
	$(PYTEST) -m 'not slow' --ignore tests/app --ignore tests/browser

test: lint
	$(PYTEST)

bench: .venv/installed-dev
	for name in dragging browser teaching classroom scaling 'scaling --limits' weekly \
			applying checks library sources measures alternatives; do \
		$(BIN)/python -m benchmarks.$$name || exit; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(call cpu-torch)
	$(BIN)/pip install -e .
	touch $@

.venv/installed-dev: pyproject.toml requirements.txt requirements-dev.txt constraints-dev.txt | $(BIN)/pip
	$(call cpu-torch,-c constraints-dev.txt)
	$(BIN)/pip install -c constraints-dev.txt -e '.[dev]'
	touch .venv/installed $@

node_modules/installed: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@
