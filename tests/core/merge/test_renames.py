"""The one rule by which a gone file and a new one are one note."""

import pytest

from notedesk.core.base.hashing import digest
from notedesk.core.text.merge.difference import Version, differences, through_renames
from notedesk.core.text.merge.renames import renames

LOGS = "# Logs\n\nKeep the logs of every service for seven days.\n\nRotate them each night.\n"
EDITED = LOGS.replace("seven", "nine")
LONG = "".join(f"- Step {number} is done by hand\n" for number in range(8))


def moves(gone, new, unchanged=None):
    texts = {p: text.encode() for p, text in (gone | new | (unchanged or {})).items()}
    hashes = ({path: digest(texts[path]) for path in side} for side in (gone, new))
    return renames(*hashes, texts.get, unchanged or ())


def described(description, body):
    return f"---\nname: x\ndescription: {description}\n---\n{body}"


@pytest.mark.parametrize(
    ("old", "new", "is_one"),
    [
        (LOGS, LOGS, True),
        (LOGS, EDITED, True),
        (LOGS, EDITED.replace("\n", "\r\n"), True),
        (f"# One\n{LONG}", "# One\n" + "".join(reversed(LONG.splitlines(True))), True),
        (f"# One\n{LONG}", "# One\n" + LONG.replace(" is ", "\nis "), True),
        (LOGS, "# Logs\n\nAsk the shop.\n", False),
        ("", "", False),
        (f"# One\n{LONG}", f"# Two\n{LONG}- And more\n", True),
        (f"# One\n{LONG}", f"# Two\n{LONG.replace('3', 'three')}", False),
        ("# web1\n\n- Runs Debian\n", "# db7\n\n- Runs Debian\n", False),
        ("web1\n- Runs Debian, patched weekly\n", "db7\n- Runs Debian, patched weekly\n", False),
        (described("Logs", "Keep for 7 days."), described('"Logs"', "Keep for 9 days."), True),
        (f"---\ntitle: A\n---\n# One\n{LOGS}", f"---\ntitle: A\n---\n# Two\n{LOGS}", True),
        (described("Logs", "Keep for 7 days."), described("Mail", "Keep for 9 days."), False),
    ],
)
def test_a_note_is_known_by_its_title_and_its_words(old, new, is_one):
    assert moves({"a.md": old}, {"b.md": new}) == ({"a.md": "b.md"} if is_one else {})


@pytest.mark.parametrize("other", ["ops/other.md", "templates/runbook.md"])
def test_what_a_neighbour_or_a_template_says_proves_nothing(other):
    form = f"# Runbook\n{LONG}"
    gone, unchanged = {"ops/a.md": form + "Make a new key.\n"}, {other: form}
    assert not moves(gone, {"ops/b.md": form + "Copy the spool back.\n"}, unchanged)
    assert moves(gone, {"ops/b.md": form + "Make a new, long key.\n"}, unchanged)
    assert not moves({"ops/a.md": form}, {"ops/b.md": form}, unchanged)


def test_of_two_that_fit_neither_is_taken_unless_one_fits_by_a_surer_rule():
    gone = {"a.md": LOGS}
    assert not moves(gone, {"b.md": LOGS, "c.md": LOGS})
    assert not moves(gone, {"b.md": EDITED, "c.md": EDITED + "More.\n"})
    assert not moves({"a.md": LOGS, "b.md": LOGS}, {"c.md": LOGS})
    assert moves(gone, {"b.md": EDITED, "c.md": LOGS}) == {"a.md": "c.md"}
    assert moves(gone, {"b.md": EDITED, "x/a.md": EDITED}) == {"a.md": "x/a.md"}


def test_equal_files_of_one_name_go_with_their_folders():
    gone = {f"{folder}/README.md": "" for folder in "ab"}
    assert moves(gone, {f"x/{path}": "" for path in gone}) == {path: f"x/{path}" for path in gone}


def test_a_whole_tree_is_followed_to_another_folder_though_every_note_was_edited():
    gone = {f"{number}.md": LOGS.replace("Logs", f"Logs {number}") for number in range(300)}
    new = {f"x/{path}": text + "More.\n" for path, text in gone.items()}
    assert moves(gone, new) == {path: f"x/{path}" for path in gone}


@pytest.mark.parametrize(
    ("local", "other", "expected"),
    [
        ({"b.md": LOGS}, {"a.md": EDITED}, [("a.md", "b.md", "a.md")]),
        ({"b.md": LOGS}, {"b.md": EDITED}, [("a.md", "b.md", "b.md")]),
        ({"b.md": LOGS}, {"c.md": LOGS}, [("a.md", "b.md", "c.md")]),
        ({"a.md": LOGS}, {"a.md": LOGS}, []),
        (
            {"b.md": LOGS},
            {"a.md": LOGS, "b.md": "Another note.\n"},
            [("a.md", None, "a.md"), (None, "b.md", "b.md")],
        ),
    ],
)
def test_a_difference_is_one_note_on_three_sides(local, other, expected):
    sides = [{p: Version(p, text) for p, text in x.items()} for x in ({"a.md": LOGS}, local, other)]
    found = through_renames(differences(*sides), lambda v: v.hash.encode(), sides[1].values)
    assert [tuple(side and side.path for side in each) for each in found] == expected
