import re

import pytest

from support import TOKEN, contents, findings, run, texts, write

TABLE = "| Host | Port |\n| --- | --- |\n"
CASES = {
    "other heading": ("## Never\n\nSkip it.\n", "## Safe\n\nSkip it.\n", "### Never\n\nSkip it.\n"),
    "spent label": ("Never:\n- a\n\nAside.\n", "Never:\n- a\n", "Aside.\n"),
    "lazy label": ("- a\nNever:\n- b\n", "- b\n", "- a\nNever:\n- b\n"),
    "steps": ("Do:\n1. a\n2. b\n", "Do:\n1. a\n", "Do:\n1. a\n2. b\n"),
    "code": ("```\n# a\n\n  b\n```\n", "```\n# a\n\nb\n```\n", "```\n# a\n\n  b\n```\n"),
    "asides": (
        "[a]: http://a.test\n\nSame.\n\n<!-- why -->\n",
        "Same.\n",
        "[a]: http://a.test\n\n<!-- why -->\n",
    ),
    "clashing label": (
        "See [it][1], [1].\n\n[1]: http://a.test\n",
        "Read the [guide][1] first.\n\n[1]: http://b.test\n",
        "See [it][1-old], [1][1-old].\n\n[1-old]: http://a.test\n",
    ),
    "bookkeeping": ("Status: done\n\n> Superseded by [new](new.md).\n\na\n", "b\n", "a\n"),
    "worded status": ("Status: blocked on DNS\n", "b\n", "old.md said: Status: blocked on DNS\n"),
}
# The old note, the kept one, and what that becomes.
WOVEN = {
    "section": (
        "## Safe\n\nRun lint.\n\n## Never\n\nSkip backups.\n\nForce-push main.\n",
        "## Never\n\nSkip backups.\n\n## Else\n\nx\n",
        "## Never\n\nSkip backups.\n\nForce-push main.\n\n## Else\n\nx\n\n"
        "## From: Old\n\n### Safe\n\nRun lint.\n",
    ),
    "subsection": (
        "## Prod\n\nOwn.\n\n### Logs\n\nb\n",
        "## Prod\n\n### Keys\n\na\n\n## Dev\n\nc\n",
        "## Prod\n\nOwn.\n\n### Keys\n\na\n\n### Logs\n\nb\n\n## Dev\n\nc\n",
    ),
    "setext": ("Never\n-----\n\na\n\nb\n", "## Never\n\na\n", "## Never\n\na\n\nb\n"),
    "under a label": (
        "## Git\n\n- rebase\n",
        "## Git\n\nNever:\n- squash\n",
        "## Git\n\nNever:\n- squash\n\n## From: Old\n\n### Git\n\n- rebase\n",
    ),
    "label's list": (
        "**Never**\n\n- c\n",
        "**Never**\n\n- b\n\nEnd.\n",
        "**Never**\n\n- b\n- c\n\nEnd.\n",
    ),
    "sub-items": (
        "- x\n  - a\n  - b\n- y\n",
        "- x\n  - a\n- y\n- b\n",
        "- x\n  - a\n  - b\n- y\n- b\n",
    ),
    "table": (TABLE + "| a | 1 |\n| b | 2 |\n", TABLE + "|a|1|\n", TABLE + "|a|1|\n| b | 2 |\n"),
    "sentences": (
        "First this. Both say\nso. Then that.\n",
        "Both say **so**. Only here.\n",
        "First this. Both say **so**. Then that. Only here.\n",
    ),
    "no full stop": (
        "- Run lint. It is quick. Truly.\n",
        "- Run lint\n",
        "- Run lint. It is quick. Truly.\n",
    ),
    "no spaces": ("先备份。再部署。\n", "先备份。\n", "先备份。 再部署。\n"),
    "other sections": (
        "## Dev\n\nKeep 7 days.\n",
        "## Prod\n\nKeep 14 days.\n",
        "## Prod\n\nKeep 14 days.\n\n## From: Old\n\n### Dev\n\nKeep 7 days.\n",
    ),
}
CONTESTED = {
    "number": ("Keep 7 days.", "Keep 14 days.", "{}\n"),
    "negation": ("force-push", "Never force-push", "- {}\n"),
    "in a paragraph": ("Use npm for installs.", "Use pnpm for installs.", "One. {} Three.\n"),
    "step": ("Wait 5 minutes", "Wait 10 minutes", "Do:\n1. Stop it\n2. {}\n"),
    "row": ("| db | 5432 |", "| db | 6543 |", TABLE + "{}\n"),
    "case": ("Run `ls -r` there.", "Run `ls -R` there.", "## How\n\n{}\n"),
}


def fold(tree, old, new, code=0):
    write(tree, {"old.md": old, "new.md": new})
    run("supersede", "old.md", "new.md", "--fold", code=code)
    return texts(tree)["new.md"].removeprefix(new)


@pytest.mark.parametrize(("old", "new", "added"), CASES.values(), ids=CASES)
def test_a_folded_line_keeps_its_context(tree, old, new, added):
    assert fold(tree, f"# Old\n\n{old}", f"# New\n\n{new}") == f"\n## From: Old\n\n{added}"
    assert findings("supersession-cycle") == []


@pytest.mark.parametrize("text", [old for old, _, _ in CASES.values()][:-2])
def test_a_copy_adds_nothing(tree, text):
    assert fold(tree, f"# Old\n\n{text}", f"# New\n\n{text}") == ""


@pytest.mark.parametrize(("old", "new", "result"), WOVEN.values(), ids=WOVEN)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_what_is_new_goes_where_it_belongs(tree, old, new, result, ending):
    fold(tree, f"# Old\n\n{old}", f"# New\n\n{new}".replace("\n", ending))
    assert texts(tree)["new.md"] == f"# New\n\n{result}".replace("\n", ending)


@pytest.mark.parametrize(("one", "other", "form"), CONTESTED.values(), ids=CONTESTED)
def test_a_shell_refuses_near_sentences_and_quotes_both(tree, one, other, form):
    before = contents(write(tree, {"a.md": form.format(one), "b.md": form.format(other)}))
    said = run("note", "combine", "a.md", "--into", "b.md", code=1).err
    assert f"b.md: {other}" in said and re.search(rf"a\.md:\d: {re.escape(one)}", said)
    assert contents(tree) == before


def test_a_refusal_shows_no_secret(tree):
    write(
        tree, {"a.md": f"The old key is {TOKEN} here.\n", "b.md": f"The new key is {TOKEN} here.\n"}
    )
    assert TOKEN not in run("note", "combine", "a.md", "--into", "b.md", code=1).err


def test_links_anchors_and_entries_follow_several_notes(tree):
    notes = {
        "a.md": "# A\n\n## Logs\n\nRotate them, as [b](b.md) has it.\n",
        "b.md": "# B\n\nCompare [a](a.md).\n",
        "kept.md": "# Kept\n\nOwn words.\n",
        "x.md": "# X\n\n[logs](a.md#logs), [all](a.md#a) and [b](b.md)\n",
        "INDEX.md": "- [A](a.md) - a\n- [B](b.md) - b\n- [X](x.md) - x\n",
    }
    before = contents(write(tree, notes))
    run("note", "combine", "a.md", "b.md", "kept.md", "--into", "kept.md")
    assert "[logs](kept.md#logs), [all](kept.md) and [b](kept.md)" in texts(tree)["x.md"]
    assert "Rotate them, as b has it." in texts(tree)["kept.md"]
    assert texts(tree)["INDEX.md"].count("\n") == 2 and "(kept.md)" in texts(tree)["INDEX.md"]
    assert findings("broken-link", "dead-heading-link", "unindexed") == []
    run("undo")
    assert contents(tree) == before


def test_top_level_sections_are_no_titles(tree):
    fold(tree, "# Safe\n\na\n\n# Odd\n\nb\n", "# Safe\n\nb\n\n# Never\n\nc\n")
    assert (
        texts(tree)["new.md"] == "# Safe\n\nb\n\na\n\n# Never\n\nc\n\n# From: old\n\n## Odd\n\nb\n"
    )


def test_a_title_that_warns_is_context(tree):
    assert fold(tree, "# Never\n\na\n", "# Safe\n\na\n") == "\n## From: Never\n\na\n"


def test_nothing_is_folded_into_an_open_fence(tree):
    assert fold(tree, "a\n", "```\nb\n", code=1) == "" and "old.md" in contents(tree)


def test_three_notes_on_one_topic_are_one_finding(tree):
    common = (
        "The replica lags when the vacuum holds its lock on the orders table, and reports stall."
    )
    own = {
        "alerts": "Page whoever is on call, through the pager's webhook and its escalation policy.",
        "backups": "Snapshots land in cold storage nightly, encrypted with a rotating vault key.",
        "tuning": "Raise shared buffers and worker memory before adding any partial index.",
    }
    write(tree, {f"replica-{n}.md": f"# {n}\n\n{common}\n\n{text}\n" for n, text in own.items()})
    write(
        tree, {f"other-{n}.md": f"# Other {n}\n\nWord{n} a{n} b{n} c{n} d{n}.\n" for n in range(60)}
    )
    [found] = findings("one-topic", "duplicate")
    assert found["rule"] == "one-topic" and 'about "replica"' in found["message"]


def test_links_by_a_header_s_name_lead_to_the_kept_note(home):
    notes = {
        "old_way.md": "---\nname: old-way\n---\nDrain the queue first.\n",
        "other.md": "---\nname: other\n---\nMind [[old-way]] at night.\n",
        "new.md": "Ship on Mondays.\n",
        "a.md": "See [[old-way]] and [[old_way]].\n",
    }
    tree = write(home / "notes", notes)
    run("note", "combine", "old_way.md", "other.md", "--into", "new.md", "--tree", tree)
    assert texts(tree)["a.md"] == "See [[new|old-way]] and [[new|old_way]].\n"
    assert "Mind old-way at night." in texts(tree)["new.md"]


def test_the_kept_note_takes_over_a_pin(home):
    tree = write(home / "notes", {"old.md": "Drain the queue.\n", "new.md": "Ship on Mondays.\n"})
    run("note", "pin", "old.md", "--tree", tree)
    said = run("note", "combine", "old.md", "--into", "new.md", "--tree", tree).out
    assert "new.md takes over the pin of old.md" in said
    brief = run("brief", "--tree", tree).out
    assert "Drain the queue." in brief and "Ship on Mondays." in brief
