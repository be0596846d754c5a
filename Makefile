PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint install

run: install $(if $(VIDEOS),,samples)
	$(BIN)/shotfind $(if $(VIDEOS),"$(VIDEOS)",samples)

test: install
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: install .typing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.typing $(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[dev]'
	$(BIN)/python -m compileall -q engine tui
	touch $@

samples: | install
	$(BIN)/python -m scripts.sample_films $@

# mypy and import-linter cannot follow setuptools' package-dir, so they get the installed layout as links.
.typing:
	mkdir -p .typing/shotfind
	ln -s ../../engine ../../tui .typing/shotfind/
