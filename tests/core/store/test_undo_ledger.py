"""A step that wrote the ledger itself can be undone, although every later step has added to it."""

from notedesk.core.store.apply import apply
from notedesk.core.store.repair import repair_plan
from support import commit, host_of, run, texts, write

NOTES = {"a.md": "# A\n\nText.\n", "b.md": "# B\n\nWords.\n"}


def test_undo_and_redo_pass_the_move_of_the_ledger(tree):
    commit(tree, NOTES)
    run("note", "pin", "a.md")
    run("commit", "--keep-decisions")
    run("note", "pin", "b.md")
    done = texts(tree)
    for _ in range(2):
        for _ in range(3):
            run("undo")
        assert texts(tree) == NOTES and '"b.md"' in host_of(tree).ledger.read_text()
        for _ in range(3):
            run("redo")
        assert texts(tree) | {".decisions.jsonl": ""} == done | {".decisions.jsonl": ""}
        assert host_of(tree).ledger.read_text().startswith(done[".decisions.jsonl"])


def test_undo_passes_a_repair(tree):
    write(tree, NOTES)
    run("note", "pin", "a.md")
    host = host_of(tree)
    host.ledger.write_text(host.ledger.read_text() + '{"torn')
    apply(host, repair_plan(host))
    run("note", "pin", "b.md")
    for _ in range(3):
        run("undo")
    assert texts(tree) == NOTES and '{"torn\n' in host.ledger.read_text()
