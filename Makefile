PYTHON ?= python3
VENV ?= .venv
FLAGS ?=

.PHONY: train test lint install

train: install
	$(VENV)/bin/python -m kerakd.train --flagfile=flags/student.cfg $(FLAGS)

test: install
	$(VENV)/bin/python -m pytest -n 2 --dist=worksteal $(FLAGS)

lint: install
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

install: $(VENV)/installed

$(VENV)/installed: setup.cfg constraints.txt
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --constraint constraints.txt --editable ".[dev]"
	touch $@
