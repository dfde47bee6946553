PYTHON ?= python3
BIN := .venv/bin
ON_A_DISPLAY := $(if $(DISPLAY),,$(if $(shell command -v xvfb-run),xvfb-run -a -s '-screen 0 1366x768x24'))
KERNEL_TESTS := tests/engine/trees tests/engine/ensembles tests/engine/test_maps.py

.PHONY: run test check bounds coverage wheel bundle smoke windows bench screenshots

run: .venv/run.done
	@sh .ci/system-libraries
	$(BIN)/python main.py $(ARGS)

test: check
	$(BIN)/pytest -q -n auto
	$(MAKE) bounds coverage wheel

check: .venv/test.done
	@sh .ci/system-libraries xvfb xauth librsvg2-bin poppler-utils
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The kernels again, with every index checked.
bounds: .venv/test.done
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q $(KERNEL_TESTS) tests/engine/evidence/test_sweeps.py

# The kernels as plain Python, so that coverage can see them. Their hashes overflow on purpose.
coverage: .venv/test.done
	$(BIN)/coverage erase
	NUMBA_DISABLE_JIT=1 $(BIN)/coverage run -m pytest -q -n auto -W 'ignore::RuntimeWarning' $(KERNEL_TESTS)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report --fail-under=90

wheel: | $(BIN)/python
	.ci/wheel $(CURDIR)/$(BIN)/python

bundle: .venv/bundle.done
	@sh .ci/system-libraries binutils xz-utils
	$(BIN)/python .ci/bundle/build.py

# What `make bundle` built, used as a student would.
smoke:
	@sh .ci/system-libraries xvfb
	$(PYTHON) .ci/bundle/smoke_test.py dist/ensemble-lab/ensemble-lab

# The tests, the installer and the installed program, on Windows Python under Wine. Each script also runs alone.
windows: .venv/run.done
	.ci/windows/set-up
	.ci/windows/run-tests
	.ci/windows/build
	.ci/windows/try-installer

bench: .venv/bench.done
	$(BIN)/python -m tests.benchmarks.engine_speed
	$(BIN)/python -m tests.benchmarks.engine_speed --wide
	$(BIN)/python -m tests.benchmarks.engine_speed --fresh
	$(BIN)/python -m tests.benchmarks.sweep_speed
	$(BIN)/python -m tests.benchmarks.claims
	$(BIN)/python -m tests.benchmarks.explain_speed
	$(BIN)/python -m tests.benchmarks.predict_speed
	$(BIN)/python -m tests.benchmarks.growth
	$(BIN)/python -m tests.benchmarks.against_catboost
	$(ON_A_DISPLAY) $(BIN)/python -m tests.benchmarks.window_speed
	$(ON_A_DISPLAY) $(BIN)/python -m tests.benchmarks.editing_speed
	$(ON_A_DISPLAY) $(BIN)/python -m tests.benchmarks.feature_speed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Ensemble Lab needs Python 3.11 or later." * (sys.version_info < (3, 11)) or 0)'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh .ci/system-libraries python3-venv
	$(PYTHON) -m venv .venv

.venv/run.done: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python main.py compile
	@touch $@

.venv/%.done: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@

screenshots: .venv/run.done
	$(BIN)/python docs/screenshots.py
	$(BIN)/python main.py export --option log_rounds=true -o docs/images/timeline.gif
