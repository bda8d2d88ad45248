import pytest

from notedesk.core.curate.causes import finding_items
from notedesk.core.curate.check import check
from support import TOKEN, days_ago, findings, run, workbench, workspace_of, write

CACHE = (
    "The build cache lives on the scratch disk, and the nightly cleaner empties that disk. "
    "Warm the build cache before a release, or linking takes forty minutes."
)
RETOLD = (
    "Before releases, warm the build cache: linking takes forty minutes without it. "
    "The nightly cleaner empties the scratch disk where that cache lives."
)
OTHERS = {
    "dns.md": "# Names\n\nThe router answers for lab hosts, and forwards public queries upstream.\n",
    "mail.md": "# Mail\n\nAlerts go through the relay, which throttles senders during an outage.\n",
    "keys.md": "# Keys\n\nRotate signing certificates each spring, and tell the mobile team early.\n",
}


def note(days, title, body):
    return f"# {title}\n\nDate: {days_ago(days)}\n\n{body}\n"


def pairs(rule="duplicate"):
    return sorted((f["path"], f["target"]) for f in findings(rule))


@pytest.fixture
def twins(tree):
    notes = {"old.md": note(9, "Build cache", CACHE), "new.md": note(2, "Slow linking", RETOLD)}
    return write(tree, OTHERS | notes)


def test_a_retelling_is_a_duplicate_until_its_text_changes(twins):
    assert pairs() == pairs() == [("old.md", "new.md")]
    write(
        twins, {"new.md": note(2, "Printers", "The plotter upstairs jams on heavy glossy paper.")}
    )
    assert pairs() == []


@pytest.mark.parametrize(
    ("ending", "is_reported"),
    [
        ("## Related\n\n- [old](old.md)", True),
        ("See also: [old](old.md)", True),
        ("This is the short form of [that](old.md).", False),
    ],
)
def test_only_a_link_in_the_text_shows_that_both_are_meant(twins, ending, is_reported):
    write(twins, {"new.md": note(2, "Slow linking", f"{RETOLD}\n\n{ending}")})
    assert bool(pairs()) == is_reported


def test_a_template_and_a_related_list_make_no_duplicates(tree):
    form = "Fill in every field, have a second engineer review the record, then file a ticket."
    related = "## Related\n\n" + "".join(f"- the handbook, chapter topic{n}\n" for n in range(40))
    write(tree, {path: f"{text}\n{form}\n" for path, text in OTHERS.items()})
    write(tree, {"a.md": note(1, "Cache", f"{CACHE}\n\n{form}\n\n{related}")})
    write(tree, {"b.md": note(1, "Plotter", f"It jams on heavy paper.\n\n{form}\n\n{related}")})
    assert pairs() == []


@pytest.mark.parametrize(
    "paths",
    [("journal/a.md", "b.md"), ("archive/a.md", "b.md"), ("projects/x/a.md", "projects/y/a.md")],
)
def test_history_and_other_projects_may_repeat_a_note(tree, paths):
    write(tree, dict.fromkeys(paths, note(1, "Build cache", CACHE)))
    assert pairs() == []


def test_the_fuller_note_is_kept_though_it_is_older(twins):
    more = (
        "Artifacts over a gigabyte bypass it, so split debug symbols into their own archive first."
    )
    write(twins, {"old.md": note(9, "Build cache", f"{CACHE} {more}")})
    write(twins, {"new.md": note(2, "Build cache", CACHE)})
    assert pairs() == [("new.md", "old.md")]


async def test_three_duplicates_are_one_item_that_folds_into_one_note(twins):
    write(twins, {"older.md": note(20, "Cache", f"{CACHE} Ask Ines.")})
    assert len(pairs()) == 3
    assert [item["kind"] for item in run("status", "--json", code=None).json["tidiness"]] == [
        "duplicate"
    ]
    async with workbench(twins) as desk:
        await desk.press("!")
        await desk.sees("3 notes like new.md")
        await desk.press("F", "l", "w")  # one sentence is retold, and so is contested
    assert pairs() == []
    assert (twins / "new.md").read_text().count("Ask Ines.") == 1
    assert sorted(file.name for file in (twins / "archive").iterdir()) == ["old.md", "older.md"]


def test_a_group_of_duplicates_shows_each_note_once(twins):
    write(twins, {"older.md": note(20, "Cache", f"{CACHE} Ask Ines.")})
    workspace = workspace_of(twins)
    (item,) = finding_items(workspace, check(workspace))
    assert item.brief == "in 3 notes"
    assert sorted(shown.title for shown in item.evidence()) == ["new.md", "old.md", "older.md"]


@pytest.mark.parametrize(
    "facts",
    [
        "## Status\n\nAccepted\n\n## Date\n\n2020-01-01",
        "| Status | Date |\n|-|-|\n| Accepted | 2020-01-01 |",
        "Status: accepted\nUpdated: 5 March 2020",
    ],
)
def test_a_title_a_status_and_a_date_are_like_nothing(tree, facts):
    title = "Keep ledger entries, refunds and invoices under Postgres"
    write(tree, OTHERS | {f"{n}.md": f"# {n}. {title}\n\n{facts}\n" for n in (1, 2)})
    assert pairs() == []
    assert run("similar", "1.md", "--json").json["similar"] == []


def test_many_copies_are_one_group_and_not_every_pair(tree):
    write(tree, OTHERS | {f"copy-{n}.md": note(1, "Build cache", CACHE) for n in range(60)})
    assert len({path for pair in pairs() for path in pair}) == 60
    assert len(pairs()) < 60 * 3
    assert len(run("status", "--json", code=None).json["tidiness"]) == 1


def test_similar_ranks_notes_and_names_no_more_of_a_withheld_one(twins):
    write(twins, {"leak.md": f"# Scratch disk cleaner\n\nThe nightly cleaner uses {TOKEN}\n"})
    similar = run("similar", "old", "--json").json["similar"]
    assert [row["path"] for row in similar] == ["new.md", "leak.md"]
    assert similar[1]["title"].startswith("(withheld")
    assert "new.md: Slow linking" in run("similar", "old.md", "-n", "1").out
    assert "No note is like dns.md" in run("similar", "dns.md").out
    assert "no note" in run("similar", "absent.md", code=1).err


async def test_the_preview_and_the_picker_put_the_likest_first(twins):
    async with workbench(twins) as desk:
        await desk.press("2", "/", *"old.md", "enter")
        await desk.sees("Similar: new.md")
        await desk.press("R")
        await desk.sees("alike: Slow linking")
        await desk.press("enter", "enter")
    assert "Superseded by:** [new.md]" in (twins / "old.md").read_text()


def test_a_new_lesson_is_saved_and_a_close_note_is_named(twins):
    def add(text):
        return run("note", "add", "--kind", "gotcha", text).out

    assert "mail.md is close" in add("During an outage the relay throttles our alerts.")
    assert "is close" not in add("The plotter jams on heavy paper.")
