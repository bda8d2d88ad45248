"""Differences as they are drawn: flowed and aligned, with nothing hidden."""

import random
import re

import long_runbook
import pytest

from notedesk.core.text.merge.three_way import merge_texts
from notedesk.tui.blocks import justified
from notedesk.tui.diffs import difference_blocks
from notedesk.tui.sheet import Sheet, Wrapping
from notedesk.tui.theme import Theme

THEME = Theme("dark", {"NO_COLOR": "1"})
WRAPPED = "- Keep the logs of every failed run for a week, and then delete them along with the\n  scratch folder.\n"


def drawn(before, after, width=200, **options):
    rows = (r for b in difference_blocks(before, after, **options) for r in b.rows(THEME, width))
    return ["".join(segment.text for segment in row).rstrip() for row in rows]


def test_an_item_is_flowed_and_hangs_from_its_bullet():
    assert drawn(WRAPPED, WRAPPED.replace("scratch", "work"), 60) == [
        "   - Keep the logs of every failed run for a week, and then",
        " ~   delete them along with the [-scratch-]{+work+} folder.",
    ]


@pytest.mark.parametrize(
    "options", [{"path": "notes.py"}, {"wrapping": Wrapping.SOURCE}], ids=["script", "pipe"]
)
def test_a_script_and_a_pipe_keep_their_lines(options):
    assert drawn("", WRAPPED, **options) == [f" + {line}" for line in WRAPPED.splitlines()]


@pytest.mark.parametrize("around", ["```\n%s```\n", "---\n%s---\n", "<!--\n%s-->\n"])
def test_code_headers_and_html_keep_their_lines(around):
    assert " +   scratch folder." in drawn("", around % f"key:\n{WRAPPED}")


@pytest.mark.parametrize(
    ("before", "after", "mark"),
    [
        (WRAPPED, WRAPPED.replace("the\n ", "the"), "[-↵··-]"),
        ("One. Two.\n", "One.\n\nTwo.\n", "{+↵↵+}"),
        ("One.\n", "One.  \n", "{+··+}"),
        ("One.\n", "One.", "[-↵-]"),
        ("```\nif a:\n  b\n```\n", "```\nif a:\n    b\n```\n", "{+····+}"),
        ("|a|b|\n|-|-|\n|1|2|\n", "|a|b|\n|-|-|\n|1  |2|\n", "··"),
    ],
)
def test_a_change_of_spacing_alone_is_spelled_out(before, after, mark):
    assert mark in "\n".join(drawn(before, after))


def test_a_rewording_is_marked_as_phrases():
    old = "Check the disk first. Then copy all of the files to the new host and restart it.\n"
    new = "Check the disk first. Then ask one of the operators to approve a restart of it.\n"
    assert "".join(drawn(old, new)).count("{+") <= 2


def test_a_table_is_aligned_and_one_too_wide_is_set_cell_under_cell():
    table = "| Name | Purpose |\n|-|-|\n| a | the first of them |\n| longer | b |\n"
    assert drawn("", table)[2:] == [
        " + | a      | the first of them |",
        " + | longer | b                 |",
    ]
    assert drawn("", table, 24)[2:4] == [" + | Name     a", " + ┊ Purpose  the first"]


def test_a_comment_in_a_script_is_no_heading():
    merge = merge_texts("# Setup\na = 2\n", "# Setup\na = 1\n", "# Setup\na = 3\n")
    assert [Sheet(merge, name).trail(1) for name in ("a.md", "a.py")] == ["Setup", ""]


def test_a_moved_section_is_not_a_deletion_and_an_addition():
    text = "\n".join(drawn(long_runbook.BASE, long_runbook.SHARED))
    assert "moved to" in text and "moved from" in text and "[-## Telling" not in text


def test_a_path_is_cut_in_its_middle():
    row = justified(THEME, [("runbooks/storage/replace-a-failed-disk.md", "")], [("+1", "")], 30)
    assert "".join(segment.text for segment in row) == "runbooks…e-a-failed-disk.md +1"


@pytest.mark.parametrize("seed", range(30))
def test_every_new_word_is_drawn_at_any_width(seed):
    chance, lines = random.Random(seed), long_runbook.BASE.split("\n")
    for number, at in enumerate(chance.sample(range(len(lines)), 8)):
        cut = chance.randrange(len(lines[at]) + 1)
        joint = chance.choice([" ", "\n", "\n\n", " | ", "\n- ", "\n```\n"])
        lines[at] = f"{lines[at][:cut]} Q{number}{joint}{lines[at][cut:]}"
    text = "".join(drawn(long_runbook.BASE, "\n".join(lines), chance.randrange(40, 160)))
    assert set(re.findall(r"Q(\d)", text)) == set("01234567")


def test_a_table_that_is_padded_anew_marks_only_the_cell_that_changed():
    before = "| Job | Day |\n|-----|-----|\n| gc  | Mon |\n| log | Tue |\n"
    after = "| Job | Day    |\n|-----|--------|\n| gc  | Friday |\n| log | Tue    |\n"
    [changed] = [row for row in drawn(before, after) if row.startswith(" ~")]
    assert "[-Mon-]{+Friday+}" in changed
    assert any(row.startswith(" ~") for row in drawn(before, after.replace("Friday", "Mon   ")))
