import json

from notedesk.core.store.ledger import read_ledger
from support import run

TORN = '{"schemaVersion":1,"eventType":"reconciliation-dec'


def test_a_torn_line_is_reported_and_never_glued_onto(site):
    site.share({"a.md": "a\n"})
    site.record(path="old.md", decision="merged")
    site.ledger.write_text(site.ledger.read_text() + TORN)
    assert "line 2" in run("resolve", "a.md", "--merge").err
    lines = site.ledger.read_text().splitlines()
    assert lines[1] == TORN and json.loads(lines[2])["path"] == "a.md"
    assert site.inbox()[site.ledger.name]["lines"] == [2]


def test_repair_saves_what_it_can_and_keeps_the_original(site):
    site.share({})
    site.record(path="listed.md", decision="merged", recheck=["shared-hash-change", "manual"])
    site.ledger.write_text(site.ledger.read_text() + "null\n" + TORN)
    site.record(path="glued.md", decision="merged")
    original = site.ledger.read_bytes()
    run("repair")
    assert [(e["path"], e.get("recheck")) for e in site.events()] == [
        ("listed.md", "shared-hash-change manual"),
        ("glued.md", None),
    ]
    assert next(site.state.glob("*.damaged-*")).read_bytes() == original
    assert site.inbox() == {}


def test_a_reading_resumes_only_where_the_ledger_was_appended_to(site):
    site.record(path="a.md", decision="merged")
    first = read_ledger(site.host)
    site.record(path="b.md", decision="merged")
    assert list(read_ledger(site.host).priors) == ["a.md", "b.md"]
    site.ledger.write_text(site.ledger.read_text().replace("a.md", "c.md"))
    assert list(read_ledger(site.host).priors) == ["c.md", "b.md"]
    assert list(first.priors) == ["a.md"]
