PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable
PYTEST := $(BIN)/python -m pytest --numprocesses logical --maxprocesses 4

# Without cached bytecode, every process would compile the project and its tests again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-all lint dev pins schema reference golden

run: .venv/installed-local  ## The embedded model on the starter suite; ARGS adds options
	$(BIN)/simplebench run --suite starter --temperature 0 --max-tokens 150 $(ARGS)

test: dev  ## The quick tests. A file's tests stay in one process, where they share fixtures
	$(PYTEST) --dist loadfile -m "not (slow or real)" $(ARGS)

test-slow: dev  ## The tests that `make test` leaves out
	$(PYTEST) --dist loadgroup -m "slow or real" $(ARGS)

test-all: test
	$(MAKE) test-slow

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: .venv/installed-dev

pins: dev  ## Writes constraints.txt from what is installed
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

schema: dev  ## Writes the published JSON Schema of result.json
	$(BIN)/python -c 'import json, simplebench.records.artifact as a; print(json.dumps(a.Artifact.model_json_schema(), indent=1))' > docs/result.schema.json

reference: dev  ## Writes docs/reference.md from the code
	$(BIN)/python -m docs.generate_reference

golden: dev  ## Pins the items of new families and suites
	$(BIN)/python -m tests.kinds.golden

.venv/installed-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing simplebench[$*] into .venv"
	@$(INSTALL) ".[$*]"
	@# pip would compile on one core only, and not the project. Some packages hold invalid files.
	@$(BIN)/python -m compileall -qq -j 0 -x '[/\\]tests[/\\]' .venv simplebench || true
	@touch $@

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("simplebench needs Python 3.11 or newer. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
