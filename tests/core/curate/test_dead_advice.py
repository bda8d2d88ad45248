import pytest

from notedesk.core.curate.check import check
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from support import days_ago, findings, run, texts, workspace_of, write

OLD = "# Old\n\n> **Superseded by:** [new.md](new.md).\n\nUse Make.\n"
NEW = "# New\n\n> **Supersedes:** [old.md](old.md).\n\nUse Just.\n"


def places(rule):
    return [(f["path"], f["line"], f["target"]) for f in findings(rule)]


def mend(tree, rule, reply=None, action="apply"):
    """Take a remedy of the rule's one finding, which must then be gone."""
    workspace = workspace_of(tree)
    (finding,) = (f for f in check(workspace) if f.rule == rule)
    (remedy,) = (r for r in finding.remedies if r.action == action)
    text = reply or (remedy.question.draft if remedy.question else "")
    apply(workspace.host, finding.choice(workspace, remedy).plan(Answer(text=text)))
    assert findings(rule) == []
    return texts(tree)


def record(title, status="Accepted", day="2020-01-01"):
    return f"# {title}\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Context\n\nText.\n"


@pytest.fixture
def citations(tree):
    write(tree, {".notedesk.toml": 'enabled_rules = ["cites-superseded"]'})


def test_citations_are_checked_only_on_request(tree):
    write(tree, {"old.md": OLD, "new.md": NEW, "a.md": "Follow [it](old.md).\n"})
    assert findings() == []
    write(tree, {".notedesk.toml": 'enabled_rules = ["cites"]'})
    assert "`enabled_rules` names cites" in run("check", code=1).err


def test_a_plan_goes_stale_and_a_confirmation_renews_its_verification(tree):
    write(tree, {"a.md": "---\nstatus: planned\nlast_verified: 2020-01-01\n---\nText\n"})
    assert "planned for" in findings("stale-status")[0]["message"]
    assert f"last_verified: {days_ago(0)}\n" in mend(tree, "stale-status")["a.md"]


@pytest.mark.parametrize(
    "line",
    [
        "Deadline: 2020-03-01",
        "The report is due on Friday, March 6, 2020.",
        "The certificate expires 2020-03-01.",
        "We must be migrated by 1 March 2020.",
        "Do not merge to main until 2020-03-01.",
        "Merges are frozen this week.",
        "Ann will rotate the keys next month.",
        "Next sprint: split the importer.",
    ],
)
def test_a_deadline_that_has_passed_is_quoted_until_it_is_confirmed(tree, line):
    write(tree, {"a.md": f"# A\n\nDate: 2020-01-01\n\n{line}\n"})
    (found,) = findings("passed-deadline")
    assert found["line"] == 5 and line in found["message"]
    assert line in mend(tree, "passed-deadline")["a.md"]


def test_a_deadline_in_the_header_passes_too(tree):
    write(tree, {"a.md": "---\nname: a\nreview_by: 2020-03-01\n---\nText\n"})
    assert places("passed-deadline") == [("a.md", 3, None)]


def test_what_is_no_passed_deadline(tree):
    lines = [
        f"Deadline: {days_ago(-1)}",
        "- [x] Submit it by 2020-03-01",
        "The freeze was in force until 2020-03-01.",
        "You must skip sessions created before 2020-03-01.",
        'Users will ask "what is due this week".',
        "Parcels that don't get sorted today arrive tomorrow.",
        "Written by 2020-03-01 at the latest.",
        "```\nDeadline: 2020-03-01\n```",
        "## History\n\nDeadline: 2020-03-01",
    ]
    passed = "Deadline: 2020-03-01\n"
    write(tree, {f"{n}.md": f"# A\n\nDate: 2020-01-01\n\n{x}\n" for n, x in enumerate(lines)})
    write(
        tree,
        {
            "young.md": f"Date: {days_ago(7)}\n\nMerges are frozen this week.\n",
            "knew.md": f"Updated: 2020-04-01\n\n{passed}",
            "done.md": f"Status: done\n\n{passed}",
            "ended.md": f"> **OBSOLETE**\n\n{passed}",
            "audit-report.md": passed,
            "journal/day.md": passed,
            "retro-2020-01-01.md": "We will fix it next week.\n",
        },
    )
    assert findings("passed-deadline") == []


@pytest.mark.parametrize(
    ("entry", "mended"),
    [
        ("| [A](0001-a.md) | 🤔 Proposed | 2020 |", "| [A](0001-a.md) | Accepted | 2020 |"),
        ("| **DRAFT** | [A](0001-a.md) | 2020 |", "| **ACCEPTED** | [A](0001-a.md) | 2020 |"),
        ("\n- [A](0001-a.md) (rejected) - why", "\n- [A](0001-a.md) (accepted) - why"),
        ("\n- [A](0001-a.md) — Proposed", "\n- [A](0001-a.md) — Accepted"),
        ("\n- [A](0001-a.md) - why (_draft_)", "\n- [A](0001-a.md) - why (_accepted_)"),
    ],
)
def test_an_index_that_gives_another_status_is_brought_into_line(tree, entry, mended):
    head = "# Decisions\n\n| a | b | c |\n|-|-|-|\n"
    write(tree, {"README.md": f"{head}{entry}\n", "0001-a.md": record("A")})
    assert 'the note says "Accepted"' in findings("index-status")[0]["message"]
    assert mend(tree, "index-status")["README.md"] == f"{head}{mended}\n"


def test_a_heading_gives_its_entries_a_status_and_the_note_may_be_the_one_that_is_wrong(tree):
    write(
        tree,
        {"README.md": "## Accepted\n\n- [A](0001-a.md)\n", "0001-a.md": record("A", "Proposed")},
    )
    assert mend(tree, "index-status", action="set_status")["0001-a.md"] == record("A")


@pytest.mark.parametrize(
    "entry",
    [
        "- [A](0001-a.md) — Implemented",
        "- [A](0001-a.md) — Draft pull requests skip CI",
        "- [A](0001-a.md) — use v2, not v1 (deprecated)",
        "| a | b |\n|-|-|\n| [A](0001-a.md) | Superseded by 2, in part |",
        "## Rejected inputs\n\n- [A](0001-a.md)",
    ],
)
def test_other_words_in_an_entry_are_no_disagreement(tree, entry):
    write(tree, {"README.md": f"{entry}\n", "0001-a.md": record("A")})
    assert findings() == []


def test_superseding_rewrites_a_status_cell(tree):
    rows = "| ADR | Status |\n|-|-|\n| [A](0001-a.md) | Accepted |\n| [B](0002-b.md) | Accepted |\n"
    write(tree, {"README.md": rows, "0001-a.md": record("A"), "0002-b.md": record("B")})
    run("supersede", "0001-a.md", "0002-b.md")
    assert "| [A](0001-a.md) | Superseded by [0002-b.md](0002-b.md). |" in texts(tree)["README.md"]
    assert findings() == []


@pytest.mark.parametrize(
    ("link", "successor"), [("[the rule](old.md#top)", "[new.md](new.md)"), ("[[old]]", "[[new]]")]
)
@pytest.mark.usefixtures("citations")
def test_a_citation_of_a_superseded_note_gains_its_successor(tree, link, successor):
    write(tree, {"old.md": OLD, "new.md": NEW, "a.md": f"# A\n\nFollow {link} always.\n"})
    assert places("cites-superseded") == [("a.md", 3, "old.md")]
    assert (
        f"Follow {link} (replaced by {successor}) always." in mend(tree, "cites-superseded")["a.md"]
    )


@pytest.mark.usefixtures("citations")
def test_a_citation_that_is_history_is_left_alone(tree):
    cites = "Follow [it](old.md).\n"
    write(
        tree,
        {
            "old.md": OLD,
            "new.md": NEW,
            "knows.md": "We previously\nfollowed [it](old.md).\n",
            "both.md": f"{cites}\nAnd [this](new.md).\n",
            "ended.md": f"Status: retired\n\n{cites}",
            "2020-01-01.md": cites,
        },
    )
    assert findings("cites-superseded") == []


@pytest.mark.parametrize("name", ["[A](0001-a.md)", "ADR-0001"])
@pytest.mark.usefixtures("citations")
def test_only_a_record_made_after_the_successor_should_have_known(tree, name):
    cites = f"\nWe follow {name}.\n"
    write(
        tree,
        {
            "0001-a.md": record("A", "Superseded by [C](0003-c.md)"),
            "0002-b.md": record("B") + cites,
            "0003-c.md": record("C"),
            "0004-d.md": record("D") + cites,
            "0005-e.md": record("E") + f"\n- {name}, a source\n",
        },
    )
    assert [path for path, *_ in places("cites-superseded")] == ["0004-d.md"]
    assert (
        f"{name} (replaced by [0003-c.md](0003-c.md))."
        in mend(tree, "cites-superseded")["0004-d.md"]
    )


@pytest.mark.parametrize(
    ("link", "mended"),
    [
        ("[x](b.md#set-up)", "[x](b.md#set-up-the-host)"),
        ("[[b#Set up|x]]", "[[b#set up the host|x]]"),
        ("[x](#own-headings)", "[x](#own-heading)"),
    ],
)
def test_a_link_to_a_renamed_heading_is_repointed(tree, link, mended):
    write(
        tree, {"a.md": f"# Own heading\n\n{link}\n", "b.md": "# B\n\n## Set up the host\n\nText\n"}
    )
    assert mend(tree, "dead-heading-link")["a.md"] == f"# Own heading\n\n{mended}\n"


def test_every_kind_of_anchor_is_alive_until_its_page_changes(tree):
    page = '## Q & A: `x_y`\n## E\u0301te\u0301\n## [Two](c.md)\n## Two\n## T {#own}\n<a id="here"></a>\n'
    names = ["q--a-x_y", "%C3%A9t%C3%A9", "two", "two-1", "own", "here", "L3-L5", "top", ""]
    links = "".join(f"[x](b.md#{name})\n" for name in names)
    write(tree, {"a.md": f"{links}[[b#^block]] `[x](b.md#no)` [x](gone.md#no)\n", "b.md": page})
    write(tree, {"archive/c.md": "[x](../b.md#no)\n"})
    assert findings("dead-heading-link") == []
    write(tree, {"b.md": page.replace("## Two\n", "")})
    assert places("dead-heading-link") == [("a.md", 4, "b.md#two-1")]


def test_the_later_of_two_records_with_one_number_is_renumbered(tree):
    write(
        tree,
        {
            "README.md": "- [B](0001-b.md)\n- [A](0001-a.md)\n- [C](0002-c.md)\n",
            "0001-a.md": record("1. A", day="2021-01-01"),
            "0001-b.md": record("1. B"),
            "0002-c.md": record("2. C"),
        },
    )
    assert places("duplicate-number") == [("0001-a.md", 1, "0001-b.md")]
    after = mend(tree, "duplicate-number")
    assert after["0003-a.md"].startswith("# 3. A\n") and "(0003-a.md)" in after["README.md"]


@pytest.mark.parametrize(
    "names",
    [
        ["0001-a.md", "0001-a-rollout.md", "0001-appendix.md", "0001-a.fr.md"],
        ["api/0001-a.md", "web/0001-b.md"],
        ["adr-001-a.md", "rfc-001-b.md"],
        ["2024-plan.md", "2024-budget.md", "20240101-a.md", "20240101-b.md"],
        ["100-a.md", "100-b.md", "200-c.md", "200-d.md"],
    ],
)
def test_numbers_that_may_be_shared(tree, names):
    write(tree, dict.fromkeys(names, record("A")))
    assert findings("duplicate-number") == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (record("A", "Superseded by [ADR 9](0009-x.md)"), "0009-x.md"),
        (record("A", "Superseded by ADR-0009"), "ADR-0009"),
        ("---\nsuperseded_by: new-proxy\n---\nText\n", "new-proxy"),
        ("# A\n\n> **Superseded by:** [[nowhere]]\n", "nowhere"),
    ],
)
def test_a_successor_that_does_not_exist_can_be_named(tree, text, name):
    write(tree, {"0001-a.md": text, "0002-b.md": record("B")})
    assert [f["target"] for f in findings("missing-successor")] == [name]
    assert findings("broken-link") == []
    assert name not in mend(tree, "missing-successor", "0002-b.md")["0001-a.md"]
    assert workspace_of(tree).tree.lineage.successors == {"0001-a.md": ["0002-b.md"]}


def test_a_link_to_a_missing_successor_is_broken_where_that_rule_is_off(tree):
    write(tree, {"old.md": OLD, ".notedesk.toml": 'disabled_rules = ["missing-successor"]'})
    assert places("broken-link") == [("old.md", 3, "new.md")]


def test_a_successor_may_be_no_note(tree):
    reasons = ["the move to Just", "ADR-0009", "[it](https://example.com/a.md)", "`build.py`"]
    write(tree, {f"n{n}.md": f"Status: superseded by {x}\n" for n, x in enumerate(reasons)})
    assert findings("missing-successor") == []
