"""What Notes marks, lists beside the notes, and filters by."""

import pytest

from notedesk.core.desk import reading_order
from notedesk.core.desk.filters import Query
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.upkeep import take_snapshot
from support import TOKEN, block, days_ago, git, host_of, run, workbench, write

GUIDANCE, SHIP, MINE = "/guidance", "/skills/ship/SKILL.md", "/skills/mine/SKILL.md"


def note(status, days, text="Text."):
    return f"---\nstatus: {status}\ndate: {days_ago(days)}\n---\n# Note\n\n{text}\n"


@pytest.fixture
def mixed(site):
    shared = {"same.md": note("active", 400), "edited.md": note("pending", 100, "A proxy.")}
    site.share(shared | {"AGENTS.shared.md": block("- Be kind.")})
    site.share_skills({"ship/SKILL.md": "# Ship\n\nUse this when shipping.\n"})
    run("sync")
    own = {
        "edited.md": note("pending", 100, "A slow proxy."),
        "own.md": note("retired", 2, "Proxy"),
    }
    write(site.tree, own)
    skill = f"---\ndescription: Mends the proxy.\n---\n# Mine\n\n{TOKEN}\n"
    write(site.home / ".codex/skills/mine", {"SKILL.md": skill, "run.sh": "echo hi\n"})
    return site


def keys(tree, query):
    snapshot = take_snapshot(host_of(tree))
    groups = reading_order.listed(ProjectSnapshot([snapshot]), Query(query))
    return [key for group in groups.values() for key in group]


def test_filters_alone_together_and_with_a_search(mixed):
    expected = {
        "is:differs": {"edited.md"},
        "is:local": {"own.md", MINE},
        "is:same": {"same.md", GUIDANCE, SHIP},
        "is:local is:differs": {"edited.md", "own.md", MINE},
        "is:local is:skill": {MINE},
        "is:guidance": {GUIDANCE},
        "status:pending": {"edited.md"},
        "status:open status:ended": {"edited.md", "own.md"},
        "Status:Retired": {"own.md"},
        "older:90d": {"edited.md", "same.md"},
        "older:3m newer:1y": {"edited.md"},
        "newer:1w is:note": {"own.md"},
        "proxy": {"edited.md", "own.md", MINE},
        "proxy is:local": {"own.md", MINE},
        "older:30 proxy": {"edited.md"},
        "is:nonsense": set(),
    }
    assert {query: set(keys(mixed.tree, query)) for query in expected} == expected


def test_a_filter_reaches_past_the_best_hits_and_reads_the_marks_of_an_index(tree, monkeypatch):
    monkeypatch.setattr(reading_order, "_MOST_HITS", 2)
    write(tree, {f"{name}.md": "# Proxy\n\nThe proxy.\n" for name in "abc"})
    write(tree, {"z.md": "# Z\n\nA proxy.\n", "INDEX.md": "- [Z](z.md) - last. (_pending_)\n"})
    assert "z.md" not in keys(tree, "proxy") and keys(tree, "proxy status:pending") == ["z.md"]


def test_a_folders_entry_places_the_notes_that_no_entry_names(tree):
    index = (
        "## One\n\n- [x](x.md)\n- [all](d/)\n- [y](y.md)\n\n## Two\n\n- [b](d/b.md)\n- [x](x.md)\n"
    )
    write(tree, dict.fromkeys(("x.md", "y.md", "z.md", "d/a.md", "d/b.md"), "# N\n"))
    assert keys(write(tree, {"INDEX.md": index}), "")[1:] == [
        "x.md",
        "d/a.md",
        "y.md",
        "d/b.md",
        "z.md",
    ]


async def test_rows_are_marked_in_words_and_a_menu_offers_the_filters(mixed):
    async with workbench(mixed.tree) as desk:
        await desk.press("2")
        assert "pending differs 100d" in desk.words and "retired local 2d" in desk.words
        assert "Shared: differs; only local changed" in desk.text and "O filter" in desk.text
        await desk.press("V")
        assert "A slow proxy." in desk.text
        await desk.press("q", "O")
        assert "Local only (2) is:local" in desk.words
        await desk.type("local")
        assert "own.md" in desk.cursor and "edited.md" not in desk.text.partition("──")[0]
        await desk.press("O", "enter")
        assert "edited.md" in desk.text
        await desk.pick("older:soon")
        assert "older:soon is no filter" in desk.text and "older:90d" in desk.text


async def test_a_tree_that_shares_nothing_has_no_marks_and_not_the_homes_guidance(tree, home):
    write(home, {"AGENTS.md": "Mine.\n"})
    async with workbench(write(tree, {"a.md": "# A\n"})) as desk:
        await desk.press("2")
        assert "local" not in desk.text and "AGENTS.md" not in desk.text


async def test_a_skill_is_read_edited_and_proposed_and_other_keys_say_why_not(mixed, monkeypatch):
    monkeypatch.setenv("EDITOR", "sed -i s/Mends/Restarts/")
    async with workbench(mixed.tree) as desk:
        await desk.press("2")
        await desk.pick("is:skill is:local")
        assert "Beside it: run.sh" in desk.text and TOKEN not in desk.text
        for key in "=^xXmRZPDFf":
            await desk.press(key)
            assert "skills/mine/SKILL.md is a skill" in desk.words
        await desk.press("E")
        assert "Restarts the proxy." in desk.cursor
        await desk.press("o")
        await desk.pick("is:guidance")
        await desk.press("o")
        assert "Only the managed block" in desk.words
    [draft] = run("propose", "--json").json["drafts"]
    run("propose", draft["draft"], "--send", "branch", "--confirm", draft["code"])
    git(mixed.skills, "merge", git(mixed.skills, "branch", "--list", "hive-mind/*"))
    assert (mixed.skills / "mine/run.sh").read_text() == "echo hi\n"
    assert TOKEN not in (mixed.skills / "mine/SKILL.md").read_text()
    assert not [item for item in mixed.inbox().values() if item["kind"] in ("sent", "conflict")]
