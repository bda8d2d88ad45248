PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
AGAINST ?= HEAD

.PHONY: demo test smoke faults clients lint format snapshots screenshots docs bench pace plain-install

demo: $(READY)
	$(BIN)/notedesk demo

# Compiled first, since many tests start the program afresh.
test: $(READY) .links
	$(BIN)/python -m compileall -q core cli tui
	$(BIN)/pytest -q -n auto

smoke:
	PYTHON=$(PYTHON) .ci/smoke

faults: $(READY)
	$(BIN)/pytest -q -n auto --thorough tests/faults

# Fresh layouts, which are not recorded: make clients CLIENTS='codex --seeds 100 199'
clients: $(READY)
	PYTHONPATH=tests $(BIN)/python -m clients.tidy $(CLIENTS)
	PYTHONPATH=tests $(BIN)/python -m clients.record $(CLIENTS)

lint: $(READY) .links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.links $(BIN)/lint-imports --no-cache

format: $(READY)
	$(BIN)/ruff format -q .
	$(BIN)/ruff check -q --fix .

snapshots: $(READY)
	rm -f tests/tui/snapshots/*.txt
	$(BIN)/pytest -q --update-snapshots tests/tui/test_snapshots.py

screenshots: $(READY)
	PYTHONPATH=tests $(BIN)/python screenshots/generate.py

docs: $(READY)
	$(BIN)/python docs/generate.py

# From a plain install: the hooks of an editable one would pad every start-up baseline.
plain-install: build/bench
	rm -rf build/lib && build/bench/bin/pip install -q -c constraints.txt .

build/bench:
	$(PYTHON) -m venv $@

bench: plain-install
	$(PYTHON) -m venv build/hike && build/hike/bin/pip install -q hike==1.4.0
	build/bench/bin/python benchmarks/run.py --hike "$(CURDIR)/build/hike/bin/hike" $(GROUPS)

# The working tree against a commit: make pace AGAINST=64a44fb [NOTES=a/folder/of/real/notes]
pace: OTHER = build/at-$(shell git rev-parse --short '$(AGAINST)^{commit}')
pace:
	$(MAKE) -s -j2 plain-install $(OTHER)/.ready
	build/bench/bin/python benchmarks/run.py --against $(OTHER)/venv/bin/notedesk $(if $(NOTES),--notes "$(NOTES)")

build/at-%/.ready:
	mkdir -p $(@D) && git archive $* | tar -x -C $(@D)
	cd $(@D) && $(PYTHON) -m venv venv && venv/bin/pip install -q -c constraints.txt .
	touch $@

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

# mypy, pyright and the import check need the folders under their installed names.
.links:
	mkdir -p .links/notedesk
	for name in core tui cli styles; do ln -s ../../$$name .links/notedesk/$$name; done
