PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check bench screenshots

run: .venv/run.done
	@sh .ci/system-libraries
	$(BIN)/python main.py $(ARGS)

test: check
	$(BIN)/pytest -q

check: .venv/test.done
	@sh .ci/system-libraries xvfb xauth librsvg2-bin poppler-utils
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench.done
	$(BIN)/python -m tests.benchmarks.engine_speed
	$(BIN)/python -m tests.benchmarks.window_speed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Ensemble Lab needs Python 3.11 or later." * (sys.version_info < (3, 11)) or 0)'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh .ci/system-libraries python3-venv
	$(PYTHON) -m venv .venv

.venv/run.done: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/%.done: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@

screenshots: .venv/run.done
	$(BIN)/python docs/screenshots.py
