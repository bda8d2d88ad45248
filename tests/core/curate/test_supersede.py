import pytest

from support import contents, findings, run, texts, write

OLD, NEW = "ADR-001-old.md", "ADR-002-new.md"
PLAIN = "# Title\n\nText.\n"


def pairs():
    found = run("check", "--json", code=None).json["supersessions"]
    return [(pair["old"], pair["new"], pair["declaredBy"]) for pair in found]


@pytest.mark.parametrize(
    "text",
    [
        f"# T\n\n> **Superseded by:** [x]({NEW}) — why.\n",
        f"---\nsuperseded_by: {NEW}\n---\nx",
        "---\nmetadata:\n  superseded-by: [ADR-002]\n---\nx",
        f"---\nstatus: superseded by [ADR-2]({NEW})\n---\nx",
        f"---\nstatus: SUPERSEDED-BY {NEW} (2026-01-01)\n---\nx",
        f"# T\n\n## Status\n\nSuperceded by [2. New]({NEW})\n",
        f"# T\n\n## Status\n\n⌛️ Superseded [002]({NEW})\n",
        "# T\n\nThis decision was superseded by\nADR-002.\n",
        "# T\n\nSuperseded by [[ADR-002-new]]\n",
    ],
)
def test_every_spelling_is_read(tree, text):
    write(tree, {OLD: text, NEW: PLAIN})
    assert pairs() == [(OLD, NEW, "old")]


@pytest.mark.parametrize(
    "text",
    [
        "# T\n\n**Supersedes**: None (extends ADR-002)\n",
        "---\nsupersedes: []\nsuperseded-by: null\n---\nx",
        "# T\n\nADR-003 supersedes ADR-002.\n",
        "# T\n\n- ADR-003 (superseded by ADR-002)\n",
        "# T\n\n```\nSupersedes ADR-002\n```\n",
    ],
)
def test_what_is_no_declaration(tree, text):
    write(tree, {OLD: text, NEW: PLAIN, "template.md": "Superseded by ADR-002\n"})
    assert pairs() == []


def test_only_the_lines_that_must_change_do_and_undo_restores_every_byte(tree):
    old = "\ufeff---\r\ntitle:  'Old'   # keep\r\nstatus: \"active\" # why\r\n---\r\n# Old\r\n\r\nText."
    index = "- [old](2026-01-01-old.md)\r\n  — Old way. (_active_)\r\n- [new](2026-02-01-new.md) — New way."
    write(tree, {"2026-01-01-old.md": old, "2026-02-01-new.md": "# New\nText.", "index.md": index})
    before = contents(tree)
    run("supersede", "2026-01-01-old.md", "2026-02-01-new", "--why", "It moved")
    assert texts(tree) == {
        "2026-01-01-old.md": old.replace("active", "superseded").replace(
            "Text.",
            "> **Superseded by:** [2026-02-01-new.md](2026-02-01-new.md) — It moved.\r\n\r\nText.",
        ),
        "2026-02-01-new.md": "# New\n\n> **Supersedes:** [2026-01-01-old.md](2026-01-01-old.md).\n\nText.",
        "index.md": index.replace(
            "active_)", "superseded_) Superseded by [2026-02-01-new.md](2026-02-01-new.md)."
        )
        + " Supersedes [2026-01-01-old.md](2026-01-01-old.md).",
    }
    assert findings("one-way-supersession", "supersession-mismatch") == []
    assert "Nothing changed" in run("supersede", "2026-01-01-old.md", "2026-02-01-new.md").out
    run("undo")
    assert contents(tree) == before


def test_a_tree_that_links_in_its_headers_gets_headers(tree):
    blank = "---\nstatus: accepted\nsupersedes: []\nsuperseded-by: null\n---\nText.\n"
    done = {
        "ADR-008-a.md": "---\nsuperseded-by: ADR-009\n---\nx",
        "ADR-009-b.md": "---\nsupersedes: [ADR-008]\n---\nx",
    }
    write(tree, done | {OLD: blank, NEW: blank})
    run("supersede", OLD, NEW)
    assert texts(tree)[OLD] == blank.replace("accepted", "superseded").replace("null", "ADR-002")
    assert texts(tree)[NEW] == blank.replace("[]", "[ADR-001]")


def test_records_get_a_status_and_the_indexs_own_symbol(tree):
    record = "# T\n\n## Status\n\nAccepted\n\n## Context\n\nText.\n"
    index = f"1. ✅ [Old]({OLD})\n1. ✅ [New]({NEW})\n\n- ✅ Accepted\n- ⌛ Superseded\n"
    write(tree, {OLD: record, NEW: record, "README.md": index})
    run("supersede", OLD, NEW)
    assert texts(tree)[OLD] == record.replace("Accepted", f"Superseded by [{NEW}]({NEW})")
    assert texts(tree)["README.md"].startswith(f"1. ⌛ [Old]({OLD})")
    assert (pairs(), findings()) == ([(OLD, NEW, "both")], [])


def test_self_links_and_cycles_are_refused_and_found(tree):
    write(tree, dict.fromkeys(("a.md", "b.md", "c.md"), PLAIN))
    run("supersede", "a.md", "b.md")
    run("supersede", "b.md", "c.md")
    assert "itself" in run("supersede", "a.md", "a.md", code=1).err
    assert "cycle" in run("supersede", "c.md", "a.md", code=1).err
    assert "no note" in run("supersede", "a.md", "../x.md", code=1).err
    write(tree, {"c.md": texts(tree)["c.md"] + "\nSuperseded by a.md\n"})
    assert [finding["rule"] for finding in findings()] == ["supersession-cycle"]


@pytest.mark.parametrize(
    ("old", "entry", "fixable"),
    [
        ("Status: Accepted\n\nSuperseded by new.md\n", "(_superseded_)", True),
        ("Status: superseded\n", "", True),
        ("Text.\n", "(_superseded_)", False),
    ],
)
def test_note_header_and_index_must_agree(tree, old, entry, fixable):
    write(
        tree,
        {"old.md": old, "new.md": PLAIN, "INDEX.md": f"- [o](old.md) {entry}\n- [n](new.md)\n"},
    )
    assert [finding["fixable"] for finding in findings("supersession-mismatch")] == [fixable]
    run("check", "--fix")
    assert len(findings("supersession-mismatch")) == (not fixable)


def test_folding_keeps_what_only_the_old_note_said(tree):
    write(
        tree,
        {
            "old.md": "# Old\n\nIn both.\n\nOnly in old.\n",
            "new.md": "# New\n\nIn both.\n",
            "other.md": "See [it](old.md).\n",
            "INDEX.md": "- `old.md` - o\n- `new.md` - n\n- `other.md` - x\n",
        },
    )
    run("supersede", "old.md", "new.md", "--fold")
    assert texts(tree) == {
        "archive/old.md": "# Old\n\nIn both.\n\nOnly in old.\n\n"
        "```index-entry INDEX.md:1 000000\n- `old.md` - o\n```\n",
        "new.md": "# New\n\nIn both.\n\n## From: Old\n\nOnly in old.\n",
        "other.md": "See [it](new.md).\n",
        "INDEX.md": "- `new.md` - n\n- `other.md` - x\n",
    }


def test_on_a_line_of_several_links_the_mark_sits_by_its_own(tree):
    write(
        tree,
        dict.fromkeys(("a.md", "b.md", "c.md"), PLAIN)
        | {"INDEX.md": "- `a.md` / `b.md`\n- `c.md`\n"},
    )
    run("supersede", "a.md", "c.md", "--fold")
    assert texts(tree)["INDEX.md"] == "- `archive/a.md` (_archived_) / `b.md`\n- `c.md`\n"
    run("undo")
    write(tree, {"INDEX.md": "- [a](a.md) · [b](b.md)\n- [c](c.md)\n"})
    run("supersede", "a.md", "c.md")
    assert texts(tree)["INDEX.md"].startswith(
        "- [a](a.md) (_superseded_) Superseded by [c.md](c.md). · [b](b.md)\n"
    )
    assert findings() == []


def test_a_very_long_index_is_edited_like_a_short_one(tree):
    filler = "".join(f"- `n{n}.md`\n" for n in range(2500))
    write(
        tree,
        {"old.md": PLAIN, "new.md": PLAIN, "INDEX.md": f"- `old.md` - o\n{filler}- `new.md` - n\n"},
    )
    run("supersede", "old.md", "new.md")
    marked = "- `old.md` - o (_superseded_) Superseded by `new.md`.\n"
    assert texts(tree)["INDEX.md"] == f"{marked}{filler}- `new.md` - n Supersedes `old.md`.\n"
    assert "old.md" not in run("brief").out
