"""Banners, statuses and dates, in the places where records keep them."""

from datetime import date

import pytest

from notedesk.core.curate.actions import NoteActions
from notedesk.core.notes.dates import confirmed
from notedesk.core.notes.page import Page
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.status import with_status
from notedesk.core.store.apply import apply
from support import run, texts, workspace_of, write


def note_of(text):
    return Page("a.md", text).note


@pytest.mark.parametrize(
    ("top", "word"),
    [
        ("# Cache\n\n> **DEPRECATED (2026-02-01)**", "deprecated"),
        ("> **DEPRECATED**: we build in CI now.\n\n# Cache", "deprecated"),
        ("# Cache\n\n⚠️ Obsolete since 2026-02-01.", "obsolete"),
        ("# Cache\n\n> [!WARNING]\n> This note is no longer valid.", "obsolete"),
        ("# Cache\n\n!!! warning\n    Outdated. See the wiki.", "obsolete"),
        ("# Cache\n\nOwner: ops\n\nThis document has been archived.", "archived"),
        ("# Cache\n\n> **Retired:** The build cache was removed.", "retired"),
        ("# Cache\n\n**SUPERSEDED 2026-02-01 by the new pipeline.**", "superseded"),
        ("# Cache\n\n_Deprecated._", "deprecated"),
        ("# The `warm` script\n\n> **Deprecated:** `warm` is gone.", "deprecated"),
        ("# Cache\n\n## ⚠️ DEPRECATED", "deprecated"),
        ("# Cache\n\n> **DEPRECATED\u00a0(2026-02-01)**", "deprecated"),
        ("# Cache\n\n> **Obsolete** since March: we moved to Fly.", "obsolete"),
        ("# Cache\n\n> **Deprecated (1 February 2026)**", "deprecated"),
        ("# Cache\n\n:::warning\nThis guide is no longer maintained.\n:::", "obsolete"),
        ('# Cache\n\n!!! warning "Deprecated"\n    Use the proxy.', "deprecated"),
        ("# Cache\n\nDeprecated in favour of the proxy.", "deprecated"),
        ("# Cache\n\nSuperseded by [the proxy](absent.md).", "superseded"),
        ("# Cache (deprecated)", "deprecated"),
        ("# [OBSOLETE] Cache", "obsolete"),
        ("# Cache — RETIRED", "retired"),
        ("---\ndescription: 'DEPRECATED: how to warm it'\n---", "deprecated"),
        ("---\nstatus: active\n---\n# Cache\n\n> **ARCHIVED**", "archived"),
    ],
)
def test_a_banner_ends_a_note_until_it_is_restored(tree, top, word):
    write(tree, {"a.md": f"{top}\n\nWarm the cache first.\n", "b.md": "# Ports\n\nUse 80.\n"})
    assert workspace_of(tree).tree.status_word("a.md") == word
    brief = run("brief").out
    assert "b.md" in brief and "a.md" not in brief
    if word != "superseded":
        workspace = workspace_of(tree)
        apply(workspace.host, NoteActions(workspace, "a.md").restore())
        assert workspace_of(tree).tree.is_current("a.md")
        assert "Warm the cache first.\n" in texts(tree)["a.md"]


@pytest.mark.parametrize(
    "top",
    [
        "# Cache\n\n## Warming\n\n> **DEPRECATED (2026-02-01)**",
        "# Cache\n\n> **DEPRECATED**: the warming section no longer applies.",
        "# Cache\n\n> **DEPRECATED**: `--fast` was dropped.",
        "# Cache\n\n> **Deprecated:** Python 3.8 support ends in May.",
        "# Cache\n\n> **PARTIALLY SUPERSEDED** by the new pipeline.",
        "# Cache\n\n> **Outdated (2026-02-01):** the sizes. The method still holds.",
        "# Cache\n\n> Superseded by [b](b.md) for Windows.",
        "# Cache\n\n> This note is obsolete if you build in CI.",
        "# Cache\n\nDeprecated flags are listed here.",
        "# Cache\n\n> **Deprecated:** May be dropped from the flags.",
        '# Cache\n\n!!! warning "Deprecated"\n    `--fast` was dropped.',
        '# Cache\n\n> "Deprecated." was all that the bot said.',
        "# Cache\n\n```\n> **DEPRECATED**\n```",
        "# Cache\n\n<!-- DEPRECATED -->",
        "# Cache\n\n## Deprecated\n\n- `--fast`",
        "# Deprecated: what to use instead",
        "# Moving from Make (deprecated) to Just",
        "---\ndescription: Use v2 and not v1 (deprecated)\n---",
    ],
)
def test_a_notice_about_a_part_or_another_thing_ends_nothing(top):
    assert note_of(f"{top}\n\nWarm the cache first.\n").standing is None


RECORDS = [
    "# T\n\n| Status | Proposed |\n| --- | --- |\n| Date | 2020-06-05 |\n",
    "# T\n\n| | |\n|-|-|\n| **Date** | 2020-06-05 |\n| **Status** | Proposed |\n",
    "# T\n\n| Date | Status | Owner |\n|-|-|-|\n| 2020-06-05 | Proposed | Ann |\n",
    "# T\n\n## Metadata\n\nField | Value\n-|-\nState | Proposed\nCreated | 2020-06-05\n",
    "# T\n\n**Date:** 2020-06-05 | **Status:** Proposed | **Owner:** Ann\n",
    "# T\n\nStatus: Proposed · Date: 2020-06-05\n",
    "# T\n\n**Status:** Proposed **Date:** 2020-06-05\n",
    "# T\n\n- 📌 Status: Proposed\n- Decision date: 2020-06-05\n",
    "# T\n\n## 1. Status\n\nProposed\n\n## Date\n\n2020-06-05\n",
    "# T\n\n**Status**\nProposed\n\n**Date** 2020-06-05\n",
    "---\nstate: Proposed\ncreated_at: 2020-06-05\n---\nText\n",
]


@pytest.mark.parametrize("text", RECORDS)
def test_a_status_and_a_date_are_read_and_rewritten_where_they_stand(text):
    note = note_of(text)
    assert (note.status.word, note.stamp.day) == ("proposed", date(2020, 6, 5))
    assert with_status(EditableText(text), note.status, "accepted").text == text.replace(
        "Proposed", "Accepted"
    )


@pytest.mark.parametrize(
    "text",
    [
        "# T\n\n| Task | Status |\n|-|-|\n| Build | Blocked |\n| Ship | Done |\n",
        "# T\n\n## Services\n\n| Status | Blocked |\n|-|-|\n| Date | 2020-06-05 |\n",
        "---\nstate: Ohio\ndeprecated: false\nverified: true\n---\nText\n",
        "# T\n\n**Validated**: 12 times\n",
    ],
)
def test_what_is_said_of_other_things_is_not_the_notes(text):
    assert (note_of(text).status, note_of(text).stamp) == (None, None)


def test_a_flag_in_the_header_is_a_status():
    text = "---\ndeprecated: true\n---\nText\n"
    assert note_of(text).status.word == "deprecated"
    assert (
        with_status(EditableText(text), note_of(text).status, "active").text
        == "---\nstatus: active\n---\nText\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        "---\nupdated: 2020-01-01\nlast_verified: 2021-03-04\n---\nText\n",
        "---\ndate: 2020-01-01\nmetadata:\n  last_reviewed_on: 2021-03-04\n---\nText\n",
        "# T\n\nDate: 2020-01-01\n\n## Steps\n\nText\n\n*Last verified: 2021-03-04 on Debian*\n",
        "# T\n\n| Date | Verified |\n|-|-|\n| 2020-01-01 | 2021-03-04 |\n",
        "# T\n\n| Date | 2020-01-01 |\n|-|-|\n| Last updated | 2021-03-04 |\n",
    ],
)
def test_a_verification_counts_and_a_confirmation_moves_only_it(text):
    assert note_of(text).stamp.day == date(2021, 3, 4)
    assert confirmed(EditableText(text), date(2026, 5, 6)).text == text.replace(
        "2021-03-04", "2026-05-06"
    )


def test_an_update_after_the_verification_counts_more():
    note = note_of("---\nupdated: 2022-01-01\nlast_verified: 2021-03-04\n---\nText\n")
    assert note.stamp.day == date(2022, 1, 1)
