PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint format screenshots

demo: $(READY)
	$(BIN)/notedesk demo

test: $(READY)
	$(BIN)/pytest -q -n auto

lint: $(READY) .links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.links $(BIN)/lint-imports --no-cache

format: $(READY)
	$(BIN)/ruff format -q .
	$(BIN)/ruff check -q --fix .

screenshots: $(READY)
	$(BIN)/python screenshots/generate.py

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

# mypy and the import check need the folders under their installed names.
.links:
	mkdir -p .links/notedesk
	for name in core tui cli styles; do ln -s ../../$$name .links/notedesk/$$name; done
