PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint gate

demo: .venv/installed
	$(BIN)/supplylab demo

test: .venv/installed-test
	$(BIN)/pytest -q -n auto -rs

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Plan quality on every bundled scenario. `make gate GATE="--update --replications 5"` accepts the present scores.
gate: .venv/installed
	$(BIN)/supplylab test $(basename $(notdir $(wildcard supplylab/scenarios/library/*.yaml))) --baseline .ci/baseline.yaml $(GATE)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q --only-binary :all: -c constraints.txt -e .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q --only-binary :all: -c constraints.txt -e '.[$*]'
	touch $@
