"""`loads` against what the real agents sent, as `make clients` recorded it."""

import json

import pytest

from clients import CLIENTS
from clients.layout import Layout
from clients.verdicts import RECORDED, disagreements
from notedesk.core.notes.agents import AGENTS

RECORDS = json.loads(RECORDED.read_text())


@pytest.mark.parametrize("name", RECORDS)
def test_loads_says_what_arrived(name, tmp_path):
    assert RECORDS[name]["version"] == AGENTS[name].verified, "Run `make clients`."
    wrong = []
    for seed, record in enumerate(RECORDS[name]["layouts"]):
        digest, _, runs = record.partition(" ")
        CLIENTS[name].lay_out(layout := Layout(tmp_path / f"{seed}/home", seed))
        assert layout.digest == digest, "The layouts have changed. Run `make clients`."
        wrong += (f"{seed}: {line}" for line in disagreements(name, layout, runs))
    assert not wrong
