PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bench pictures

run: .venv/requirements.done
	$(BIN)/python -m core.cli

test: .venv/requirements-dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

bench: .venv/requirements-bench.done
	$(BIN)/python -m benchmarks

pictures: .venv/requirements-dev.done
	$(BIN)/python -m docs.make_pictures

.venv/%.done: %.txt requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r $<
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
