PYTHON ?= python3
VENV ?= .venv
# One more than the cores, since many tests wait on servers and browsers.
WORKERS ?= $(shell expr $$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1)
DIST ?= dist
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: serve play test test-fast lint bench vscode

serve: $(VENV)/.installed
	@$(BIN)/fateline serve $(ARGS)

play: $(VENV)/.installed
	@$(BIN)/fateline play $(ARGS)

test: $(VENV)/.developing
	@bash .ci/system-packages
	$(BIN)/pytest -n $(WORKERS) --dist loadfile $(ARGS)

test-fast: $(VENV)/.developing
	$(BIN)/pytest -n $(WORKERS) --dist loadfile -m "not slow" $(ARGS)

bench: $(VENV)/.developing
	@bash .ci/system-packages
	$(BIN)/python -m benchmarks $(ARGS)

vscode:
	rm -rf "$(DIST)/vscode" && mkdir -p "$(DIST)" && cp -R editors/vscode "$(DIST)/vscode" && cp LICENSE "$(DIST)/vscode"
	cd "$(DIST)/vscode" && npm install --no-package-lock --no-audit --no-fund --ignore-scripts --omit=optional --prefer-offline
	cd "$(DIST)/vscode" && npm run package -- --out ../fateline.vsix
	rm -rf "$(DIST)/vscode"

lint: $(VENV)/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Fateline in $(VENV). This takes a minute, once."
	@$(INSTALL) . && touch $@

$(VENV)/.developing: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]' && touch $@ $(VENV)/.installed
