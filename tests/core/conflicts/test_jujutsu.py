import pytest
from conflicted import inbox

from support import run, texts, write

DIFF = r"""<<<<<<< conflict 1 of 1
%%%%%%% diff from: xosnskru a9c5da00 "base"
\\\\\\\        to: swwtplto 15c01158 "Keep more (again)"
 Logs:

-Keep 7 days.
+Keep 30 days.
+++++++ vkstvmzl 5d65298a "Keep less"
Logs:

Keep 14 days.
>>>>>>> conflict 1 of 1 ends
"""
SNAPSHOT = """<<<<<<<<<<< Conflict 1 of 1
+++++++++++ Contents of side #1
Logs:

Keep 30 days.
----------- Contents of base
Logs:

Keep 7 days.
+++++++++++ Contents of side #2
Logs:

Keep 14 days.
>>>>>>>>>>> Conflict 1 of 1 ends
"""
UNLABELLED = """<<<<<<<
+++++++
Logs:

Keep 30 days.
%%%%%%%
 Logs:

-Keep 7 days.
+Keep 14 days.
>>>>>>>
"""
PADDED = r"""<<<<<<< conflict 1 of 1
%%%%%%% diff from: lvpqnkos 56e25b35 "base" (no terminating newline)
\\\\\\\        to: sownkxkq a73d4878 "one" (no terminating newline)
-Port 1
+Port 3
+++++++ lkyyykkn 4ccddcad "two"
Port 4

>>>>>>> conflict 1 of 1 ends"""
REMARKED = """<<<<<<< Conflict 1 of 1
+++++++ Contents of side #1 (no terminating newline)
Port 3
%%%%%%% Changes from base to side #2 (adds terminating newline)
-Port 1
+Port 4
>>>>>>> Conflict 1 of 1 ends
"""
AS_GIT = """<<<<<<< ulnnkluu cf9ab859 "one" (no terminating newline)
Port 3
||||||| oppoowst aef1dc16 "base" (no terminating newline)
Port 1
=======
Port 4

>>>>>>> klytkspp e88481b0 "two\""""
THREE = """<<<<<<< Conflict 1 of 1
%%%%%%% Changes from base #1 to side #1
+- one
%%%%%%% Changes from base #2 to side #2
+- two
+++++++ Contents of side #3
- three
>>>>>>> Conflict 1 of 1 ends
"""


def taken(tree, text, flag):
    write(tree, {"a.md": text})
    run("resolve", "a.md", flag)
    return texts(tree)["a.md"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("conflict", [DIFF, SNAPSHOT, UNLABELLED])
def test_either_side_of_each_style_can_be_taken(tree, conflict, ending):
    text = f"# A\n\n{conflict}\nEnd.\n".replace("\n", ending)
    for flag, number in (("--keep-local", 30), ("--take-shared", 14)):
        wanted = f"# A\n\nLogs:\n\nKeep {number} days.\n\nEnd.\n"
        assert taken(tree, text, flag) == wanted.replace("\n", ending)


@pytest.mark.parametrize(
    ("conflict", "names"), [(DIFF, ("swwtplto", "vkstvmzl")), (SNAPSHOT, ("side #1", "side #2"))]
)
def test_the_sides_go_by_their_labels_and_have_a_base(tree, conflict, names):
    write(tree, {"a.md": f"# A\n\n{conflict}"})
    item = inbox()["a.md"]
    assert (item["sides"]["local"], item["sides"]["shared"]) == names and item["base"]


@pytest.mark.parametrize("conflict", [PADDED, REMARKED, AS_GIT])
def test_each_side_ends_as_it_did(tree, conflict):
    assert taken(tree, f"# A\n\n{conflict}", "--keep-local") == "# A\n\nPort 3"
    assert taken(tree, f"# A\n\n{conflict}", "--take-shared") == "# A\n\nPort 4\n"


def test_a_line_appended_to_an_unended_marker_is_kept(tree):
    assert taken(tree, f"# A\n\n{PADDED}- new\n", "--keep-local") == "# A\n\nPort 3\n- new\n"


def test_more_sides_are_merged_one_at_a_time(tree):
    write(tree, {"a.md": f"# A\n\n- zero\n{THREE}"})
    assert "1 more side" in run("resolve", "a.md", "--merge").out
    run("resolve", "a.md", "--merge")
    assert texts(tree) == {"a.md": "# A\n\n- zero\n- one\n- two\n- three\n"}


def test_a_damaged_diff_is_not_guessed_at(tree):
    write(tree, {"a.md": DIFF.replace("+Keep 30", "Keep 30")})
    assert "do not pair up" in run("resolve", "a.md", "--keep-local", code=1).err
