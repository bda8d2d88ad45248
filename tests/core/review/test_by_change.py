import random
from collections import Counter
from itertools import product

import pytest

from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.draft import Draft
from notedesk.core.text.merge.files import WHOLE, as_files, edit_of, merge_files
from notedesk.core.text.merge.model import Side
from notedesk.core.text.merge.patch import unified
from support import git, write


def chosen(files, sides):
    draft = Draft(files)
    for hunk, side in zip(draft.changes, sides, strict=False):
        if side:
            draft.take(hunk, side)
    return draft.contents("a.md")[WHOLE].decode()


def shuffled(rng, lines):
    """Lines are deleted, added, repeated and moved."""
    lines = list(lines)
    for number in range(rng.randint(1, 4)):
        taken = lines.pop(rng.randrange(len(lines))) if rng.random() < 0.7 else None
        for line in rng.sample([taken, f"new {number}", rng.choice(lines), None], 2):
            if line:
                lines.insert(rng.randint(0, len(lines)), line)
    return lines


@pytest.mark.parametrize("gap", ["\n\n", "\n§\n", "\n\n---\n\n"])
def test_text_is_lined_up_and_not_what_parts_it(gap):
    def note(letters):
        return gap.join(f"About {letter}." for letter in letters) + "\n"

    files = [edit_of(note("ACXDE").encode(), note("ABCDE").encode())]
    assert [chosen(files, sides) for sides in product(Side, repeat=2)] == [
        note(letters) for letters in ("ACXDE", "ACDE", "ABCXDE", "ABCDE")
    ]


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\n§\n", "\n- "])
def test_whatever_is_chosen_a_line_that_both_versions_hold_stays(gap):
    rng = random.Random(gap)
    for _ in range(60):
        lines = [f"line {rng.randrange(12)}" for _ in range(8)]
        frame = rng.choice(["# T{}{}\n", "```sh{}{}\n```\n"])
        old, new = (frame.format(gap, gap.join(x)) for x in (lines, shuffled(rng, lines)))
        files = [edit_of(new.encode(), old.encode())]
        both = Counter(old.split("\n")) & Counter(new.split("\n"))
        both = Counter({line: n for line, n in both.items() if "line" in line})
        assert chosen(files, [Side.SHARED] * 99) == old and chosen(files, [Side.LOCAL] * 99) == new
        for _ in range(8):
            result = chosen(files, rng.choices([*Side, None], k=99))
            assert not both - Counter(result.split("\n")), (old, new, result)


@pytest.mark.parametrize("has_base", [True, False])
def test_that_holds_for_a_merge_too(has_base):
    rng = random.Random(1)
    for _ in range(25):
        lines = [f"line {number}" for number in range(9)]
        sides = shuffled(rng, lines), lines, shuffled(rng, lines)
        local, base, shared = ("".join(f"{x}\n\n" for x in side).encode() for side in sides)
        files = merge_files(as_files(Difference(base if has_base else None, local, shared)))
        for _ in range(6):
            result = chosen(files, rng.choices(list(Side), k=99))
            assert set(sides[0]) & set(sides[2]) <= set(result.split("\n"))


def test_git_applies_each_patch(home):
    rng = random.Random(2)
    for _ in range(25):
        lines = [rng.choice(["", "---", f"line {n}", f"line {n}"]) for n in range(30)]
        old, new = ("".join(f"{x}\n" for x in side) for side in (lines, shuffled(rng, lines)))
        if hunks := unified(old, new):
            write(home, {"a": old, "p": "\n".join(["--- a/a", "+++ b/a", *hunks, ""])})
            git(home, "apply", "p")
        assert (home / "a").read_text() == new or old == new


def test_a_very_long_note_is_compared_without_a_table_of_all_its_lines():
    old = [f"line {number}\n" for number in range(200_000)]
    hunks = unified("".join(old), "".join(["first\n", *old[1:-1], "last\n"]), context=0)
    assert [line for line in hunks if line[0] != "@"] == [
        *("-line 0", "+first", "-line 199999", "+last")
    ]
