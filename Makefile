PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install $(PIP_FLAGS) --quiet --constraint constraints.txt

# The tests start hundreds of processes, and each would compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install

demo: $(VENV)/.core
	$(BIN)/penux-bench run post-ercp

test: install
	$(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy plugins/example
	$(BIN)/lint-imports

install: $(VENV)/.dev

$(VENV)/.core: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	$(BIN)/python -m compileall -q penux_bench plugins leaderboard
	touch $@

$(VENV)/.tools: $(VENV)/.core
	$(PIP) --editable ".[dev,dask,stats-files,radiomics,suite]"
	touch $@

$(VENV)/.dev: $(VENV)/.tools
	$(PIP) --editable ".[imaging,foundation]"
	command -v chromium || command -v chromium-browser || $(BIN)/playwright install chromium \
		|| { echo "The page tests need Chromium: install it, e.g. apt-get install chromium."; exit 1; }
	touch $@
