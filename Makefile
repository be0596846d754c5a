PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint install

# The folder goes by the environment, so that its name may hold quotes and dollars.
run: export FOLDER := $(or $(value VIDEOS),samples)
run: install $(if $(value VIDEOS),,samples/.written)
	@$(BIN)/shotfind "$$FOLDER"

test: install
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: install .typing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.typing $(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[dev]'
	$(BIN)/python -m compileall -q engine tui
	touch $@

# The version is checked first, since .venv keeps the Python that made it. onnxruntime has no builds for 3.15.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || { \
		echo "shotfind cannot run on $(PYTHON). Name a Python from 3.11 to 3.13, as in: make run PYTHON=python3.13" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv

samples/.written: | install
	$(BIN)/python -m scripts.sample_films samples
	touch $@

# mypy and import-linter cannot follow setuptools' package-dir, so they get the installed layout as links.
.typing:
	mkdir -p .typing/shotfind
	ln -s ../../engine ../../tui .typing/shotfind/
