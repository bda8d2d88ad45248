import random
from itertools import product

import pytest

from notedesk.core.text.merge.choosing import text_to_edit
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.draft import Draft
from notedesk.core.text.merge.files import as_files, merge_files
from notedesk.core.text.merge.markers import Markers, render
from notedesk.core.text.merge.model import End, Grade, Side
from notedesk.core.text.merge.three_way import compare, merge_texts

SECTIONS = {
    "s": "## Setup\n\nInstall the agent on the host.\n\n```sh\nmake install\n```\n",
    "l": "## Logs\n\nKeep the logs for 7 days.\n\nRotate them before noon.\n",
    "b": "## Backups\n\nCopy the database each night.\n\n- to the vault\n- to tape\n",
    "r": "## Rollback\n\nStop the service first.\n\nRestore the last copy.\n\nTell the team.\n",
}
PARAGRAPHS = {key: text.split("\n\n")[1] + "\n" for key, text in SECTIONS.items()}
SHAPES = {
    "sections": lambda order: "\n".join(["# Runbook\n", *(SECTIONS[key] for key in order)]),
    "paragraphs": lambda order: "\n".join(PARAGRAPHS[key] for key in order),
    "items": lambda order: "".join(f"- {PARAGRAPHS[key]}" for key in order),
    "parted entries": lambda order: "§\n".join(PARAGRAPHS[key] for key in order).rstrip(),
}
note = SHAPES["sections"]


def edited(text, days=30):
    return text.replace("7 days", f"{days} days")


def draft_of(local, base, shared, picks=None):
    sides = as_files(Difference(base, local, shared).mapped(str.encode))
    return Draft(merge_files(sides), picks)


def result(draft):
    return draft.contents("note")[""].decode()


@pytest.mark.parametrize(("shape", "swap"), list(product(SHAPES, (1, -1))))
def test_an_edit_follows_what_the_other_side_moved(shape, swap):
    text = SHAPES[shape]
    local, shared = (edited(text("lsbr")), text("sbrl"))[::swap]
    draft = draft_of(local, text("lsbr"), shared)
    [move] = draft.undecided
    draft.accept(move)
    assert result(draft) == edited(text("sbrl"))


def test_a_move_with_a_light_edit_keeps_both_edits():
    shared = note("sbrl").replace("before noon", "at night")
    merge = merge_texts(edited(note("slbr")), note("slbr"), shared)
    assert merge.open_count == 1
    assert render(merge, Markers(), suggest=True) == (edited(shared), 0)
    assert render(merge, Markers(), favour="union") == (edited(shared), 0)


def test_a_plain_difference_says_where_from_and_where_to():
    left, arrived = (h.move for h in compare(note("slbr"), note("sbrl")).hunks if h.move)
    assert left == (End.LEFT, Side.SHARED, arrived.id, "below Rollback")
    assert arrived == (End.ARRIVED, Side.SHARED, left.id, "below Setup")


CASES = {
    "edited": (edited(note("slbr")), note("sbrl")),
    "contested": (edited(note("slbr")), edited(note("sbrl"), 14)),
    "two places": (edited(note("lsbr")), note("sbrl")),
    "two places, clean for git": (note("lsbr"), note("sbrl")),
    "one place": (edited(note("sbrl")), note("sbrl")),
    "plain": (note("slbr"), note("sbrl")),
}
CHOICES = {
    "local": lambda draft, hunk: draft.take(hunk, Side.LOCAL),
    "shared": lambda draft, hunk: draft.take(hunk, Side.SHARED),
    "all shared": lambda draft, hunk: draft.take_whole(hunk, Side.SHARED),
    "both": Draft.take_both,
    "edit": lambda draft, hunk: draft.edit(hunk, text_to_edit(draft, hunk)),
}


@pytest.mark.parametrize("case", CASES)
def test_whatever_is_picked_at_either_end_the_block_stands_once(case):
    local, shared = CASES[case]
    draft = draft_of(local, note("slbr"), shared)
    [move] = draft.changes
    ends, at_first = draft.ends(move), draft.file_text(draft.files[0])
    for first, second, one, other in product(CHOICES.values(), CHOICES.values(), ends, ends):
        first(draft, one)
        second(draft, other)
        assert result(draft).count("## Logs") == result(draft).count("Rotate them") == 1
        assert draft.chosen == [move]
        draft.reset(one)
        assert draft.file_text(draft.files[0]) == at_first


def test_taking_the_side_that_moved_it_keeps_the_edit():
    draft = draft_of(edited(note("slbr")), note("slbr"), note("sbrl"))
    draft.take(draft.changes[0], Side.SHARED)
    assert result(draft) == edited(note("sbrl"))
    draft.take(draft.changes[0], Side.LOCAL)
    assert result(draft) == edited(note("slbr"))


def test_a_choice_lapses_at_both_ends_when_one_changes():
    draft = draft_of(edited(note("slbr")), note("slbr"), note("sbrl"))
    draft.accept(draft.changes[0])
    later = draft_of(edited(note("slbr"), 60), note("slbr"), note("sbrl"), draft.picks)
    assert not later.picks.keys() & {hunk.key for hunk in later.hunks}


def test_gits_clean_merge_of_two_moves_is_kept_and_reported():
    draft = draft_of(note("lsbr"), note("slbr"), note("sbrl"))
    assert result(draft) == note("lsbrl")
    assert "## Logs" in draft.doubled() and draft.files[0].merge.doubled


def index(*lines):
    return "".join(f"\n## {x}\n\n" if x.isupper() else f"- [{x}]({x}.md) - on {x}\n" for x in lines)


def test_an_entry_added_to_an_index_that_was_regrouped_stands_once():
    base, shared = index("aa", "bb", "cc", "dd"), index("ONE", "dd", "bb", "TWO", "cc", "aa")
    local = index("aa", "bb", "cc", "dd", "ee").replace("on aa", "all about aa")
    merge = merge_texts(local, base, shared)
    text, conflicts = render(merge, Markers(), suggest=True)
    assert merge.open_count and not conflicts
    assert text.replace(index("ee"), "", 1) == shared.replace("on aa", "all about aa") != text


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_and_edited_at_random(seed):
    rng = random.Random(seed)
    for _ in range(15):
        text = rng.choice(list(SHAPES.values()))
        base, local, shared = (text(rng.sample("slbr", 4)) for _ in range(3))
        local, shared = edited(local), shared.replace("each night", "each week")
        merge = merge_texts(local, base, shared)
        for side, whole in (("base", base), ("local", local), ("shared", shared)):
            assert "".join(getattr(hunk, side) for hunk in merge.hunks) == whole
        if all(hunk.grade is not Grade.CONFLICT for hunk in merge.hunks) and not merge.doubled:
            merged = render(merge, Markers(), suggest=True)[0]
            words = "30 days", "each week", "Install", "Stop", "Keep", "Copy the"
            assert [merged.count(word) for word in words] == [1] * len(words)
