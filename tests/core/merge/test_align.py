"""The aligner, on units that are no lines."""

import pytest

from notedesk.core.text.merge.align import align, likeness
from notedesk.core.text.merge.edits import located

OLD = ["keep logs for seven days", "ask before a restart", "the printer needs a driver"]
NEW = ["the printer needs no driver", "keep logs for nine days", "ask before any restart", "new"]


def by_words(one, other):
    return likeness(one.split(), other.split(), 0.5)


def test_a_unit_is_followed_across_others_only_where_order_does_not_count():
    assert align(OLD, NEW, by_words, in_order=False) == [(0, 1), (1, 2), (2, 0)]
    assert align(OLD, NEW, by_words, in_order=True) == [(0, 1), (1, 2)]


@pytest.mark.parametrize("in_order", [True, False])
def test_each_unit_is_paired_once_with_its_likest_and_then_its_earliest(in_order):
    assert align(["a b c d"], ["a b x y", "a b c y", "a b c z"], by_words, in_order=in_order) == [
        (0, 1)
    ]
    assert align(["a b", "a b"], ["a b"], by_words, in_order=in_order) == [(0, 0)]


def test_among_thousands_only_units_that_share_a_rare_clue_are_compared():
    old = [f"the host h{number} is backed up every night" for number in range(3000)]
    new = [sentence.replace("night", "week") for sentence in reversed(old)]
    compared = []

    def score(one, other):
        compared.append(one)
        return by_words(one, other)

    pairs = align(old, new, score, in_order=False, clues=str.split)
    assert pairs == [(number, 2999 - number) for number in range(3000)]
    assert len(compared) == 3000


def test_a_passage_is_located_where_it_stands_whole_or_else_line_by_line():
    lines = ["restart", "", "one", "restart", "", "two", "restart"]
    assert located(["restart", "", "two"], lines) == {0: 3, 1: 4, 2: 5}
    assert located(["one", "gone", "", "two"], lines) == {0: 2, 2: 4, 3: 5}
    assert located([], lines) == located(["gone"], []) == {}
