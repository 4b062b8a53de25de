PYTHON ?= python3
STUDY ?= demo
BIN := .venv/bin

.PHONY: install demo test lint ui bench

install: .venv/.installed

# pip compiles the dependencies' bytecode; an editable install leaves ours to compileall.
.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q nsmt_assets
	touch $@

demo: install
	$(BIN)/nsmt run demo

test: install
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: install
	$(BIN)/python -m benchmarks.speed $(if $(FULL),--full)

ui: install
	$(BIN)/nsmt ui $(STUDY)
