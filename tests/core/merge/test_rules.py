import random
from collections import Counter

import pytest

from notedesk.core.text.merge.markers import Markers, render
from notedesk.core.text.merge.model import Grade
from notedesk.core.text.merge.three_way import merge_texts
from notedesk.core.text.merge.words import Contest, narrow

TABLE = "| a | b |\n|---|---|\n| 1 | x |\n"
FENCED = "```sh\none\ntwo\n```\n"
WRAPPED = "Keep the logs of every\nfailed run for a week.\n"

# base, local, shared, result
SAFE = {
    "items": ("- b\n", "- b\n- mine\n", "- b\n- theirs\n", "- b\n- mine\n- theirs\n"),
    "sorted": ("- a\n- z\n", "- a\n- m\n- z\n", "- a\n- c\n- z\n", "- a\n- c\n- m\n- z\n"),
    "newest first": ("- 3\n- 2\n", "- 4\n- 3\n- 2\n", "- 5\n- 3\n- 2\n", "- 5\n- 4\n- 3\n- 2\n"),
    "one item from both": ("- a\n", "- a\n- x\n- y\n", "- a\n- z\n- x\n", "- a\n- x\n- y\n- z\n"),
    "nested": (
        "- a\n",
        "- a\n- m\n  - m1\n",
        "- a\n- t\n  more\n",
        "- a\n- m\n  - m1\n- t\n  more\n",
    ),
    "loose": ("- a\n", "- a\n\n- m\n", "- a\n\n- t\n", "- a\n\n- m\n\n- t\n"),
    "no final newline": ("- a", "- a\n- m", "- a\n- t", "- a\n- m\n- t"),
    "rows": (TABLE, TABLE + "| 2 | y |\n", TABLE + "| 3 | z |\n", TABLE + "| 2 | y |\n| 3 | z |\n"),
    "keys": (
        "---\na: 1\n---\n",
        "---\na: 1\nb: 2\n---\n",
        "---\na: 1\nc: 3\n---\n",
        "---\na: 1\nb: 2\nc: 3\n---\n",
    ),
    "neighbouring items": (
        "- one\n- two\n",
        "- one!\n- two\n",
        "- one\n- two!\n",
        "- one!\n- two!\n",
    ),
    "neighbouring lines": ("one.\ntwo\n", "uno.\ntwo\n", "one.\ndos\n", "uno.\ndos\n"),
    "sentences without spaces": (
        "毎朝確認する。七日で消す。\n",
        "毎晩確認する。七日で消す。\n",
        "毎朝確認する。十日で消す。\n",
        "毎晩確認する。十日で消す。\n",
    ),
    "parted entries": (
        "one\n§\ntwo",
        "one\n§\ntwo\n§\nmine",
        "one\n§\ntwo\n§\nyours",
        "one\n§\ntwo\n§\nmine\n§\nyours",
    ),
    "a parted entry is shortened": (
        "Uses fish daily\n",
        "Uses fish\n",
        "Uses fish daily\n§\nNew\n",
        "Uses fish\n§\nNew\n",
    ),
    "an index is shortened": (
        "- [a](a.md) - all about it\n",
        "- [a](a.md) - all about it\n- [b](b.md) - new\n",
        "- [a](a.md) - it\n",
        "- [a](a.md) - it\n- [b](b.md) - new\n",
    ),
    "re-wrapped": (
        WRAPPED,
        WRAPPED.replace("\n", " ", 1),
        WRAPPED.replace("week", "day"),
        WRAPPED.replace("week", "day"),
    ),
    "contains": ("a b c\n", "A b c\n", "A b C\n", "A b C\n"),
}
SUGGESTED = {
    "words": ("a b c\n", "A b c\n", "a b C\n", "A b C\n"),
    "sections": ("x\n", "x\n\n## M\n\nm\n", "x\n\n## T\n\nt\n", "x\n\n## M\n\nm\n\n## T\n\nt\n"),
    "a child stays with its parent": ("- a\n", "- a\n- b\n", "- a\n  - x\n", "- a\n  - x\n- b\n"),
    "one wrapped sentence": ("one\ntwo\n", "uno\ntwo\n", "one\ndos\n", "uno\ndos\n"),
    "an abbreviation": ("a b e.g. c d\n", "A b e.g. c d\n", "a b e.g. c D\n", "A b e.g. c D\n"),
    "steps numbered alike": ("1. a\n", "1. a\n1. m\n", "1. a\n1. t\n", "1. a\n1. m\n1. t\n"),
    "cells": ("|a|1|x|\n", "|a|2|x|\n", "|a|1|y|\n", "|a|2|y|\n"),
    "steps": ("1. a\n", "1. a\n2. m\n", "1. a\n2. t\n", "1. a\n2. m\n3. t\n"),
    "date": (
        "Updated: 2026-01-01\n",
        "Updated: 2026-03-01\n",
        "Updated: 2026-02-01\n",
        "Updated: 2026-03-01\n",
    ),
    "an entry beside one whose note moved": (
        "- [a](a.md)\n",
        "- [a](a.md)\n- [b](b.md)\n",
        "- [a](old/a.md)\n",
        "- [a](old/a.md)\n- [b](b.md)\n",
    ),
    "each side widens a column": (
        "| Job | Day |\n|:----|-----|\n| gc  | Mon |\n",
        "| Job    | Day |\n|:-------|-----|\n| backup | Tue |\n| gc     | Mon |\n",
        "| Job | Day    |\n|:----|--------|\n| gc  | Friday |\n",
        "| Job    | Day    |\n|:-------|--------|\n| backup | Tue    |\n| gc     | Friday |\n",
    ),
    "a row is added, and a column": (
        "| Job | Day |\n|---|---|\n| gc | Mon |\n",
        "| Job | Day |\n|---|---|\n| gc | Mon |\n| backup | Tue |\n",
        "| Job | By | Day |\n|---|---|---|\n| gc | cron | Mon |\n",
        "| Job | By | Day |\n|---|---|---|\n| gc | cron | Mon |\n| backup | | Tue |\n",
    ),
    "beside a deletion": ("- one\n- two\n", "- two\n", "- one\n- two!\n", "- two!\n"),
    "a wording that may reverse it": (
        "Stop.\n",
        "Stop. Use it\n",
        "Stop. Never Use it\n",
        "Stop. Never Use it\n",
    ),
}
LEFT = {
    "two values": ("Keep 7 days.\n", "Keep 30 days.\n", "Keep 14 days.\n"),
    "two added values": ("- a\n", "- a\n- port: 80\n", "- a\n- port: 81\n"),
    "two added sentences": ("- a\n", "- a\n- Keep logs 30 days\n", "- a\n- Keep logs 14 days\n"),
    "opposites": ("- a\n", "- a\n- Enable swap.\n", "- a\n- Disable swap.\n"),
    "a negation": ("- a\n", "- a\n- Use npm.\n", "- a\n- Do not use npm; it breaks.\n"),
    "added to a deleted section": (
        "## A\n- a\n## B\n- b\n",
        "## A\n- a\n",
        "## A\n- a\n## B\n- b\n- c\n",
    ),
    "added under a deleted item": ("- a\n- b\n- c\n", "- a\n- c\n", "- a\n- b\n  - x\n- c\n"),
    "two summaries": ("- a\n", "- a\n- [x](x.md) - mine\n", "- a\n- [X](x.md) - theirs\n"),
    "two rows": (TABLE, TABLE + "| 2 | y |\n", TABLE + "| 2 | z |\n"),
    "two records with one number": (
        TABLE,
        TABLE + "| [012](012-queues.md) | Queues |\n",
        TABLE + "| [012](012-logs.md) | Logging |\n",
    ),
    "two items with one number": (
        "- a\n",
        "- a\n- [ADR-7: Logs](l.md)\n",
        "- a\n- [ADR-7 Queues](q.md)\n",
    ),
    "a row is added, and a column dropped": (
        "| Job | By | Day |\n|---|---|---|\n| gc | cron | Mon |\n",
        "| Job | By | Day |\n|---|---|---|\n| gc | cron | Mon |\n| backup | me | Tue |\n",
        "| Job | Day |\n|---|---|\n| gc | Mon |\n",
    ),
    "two keys": ("---\na: 1\n---\n", "---\na: 1\nb: 2\n---\n", "---\na: 1\nb: 3\n---\n"),
    "deleted item": ("- a\n- b c\n", "- a\n", "- a\n- b c d\n"),
    "deleted and rewritten": ("- a\n- b\n", "- a\n", "- a\n- quite other\n"),
    "deleted words": ("a b c\n", "a c\n", "a B c\n"),
    "lines in a fence": (FENCED, FENCED.replace("one", "1"), FENCED.replace("two", "2")),
    "items in a fence": ("```\n- a\n```\n", "```\n- a\n- m\n```\n", "```\n- a\n- t\n```\n"),
    "doubled by a rule": (
        "- a\n\nx\n\n- b\n",
        "- a\n- new\n\nx\n\n- b\n",
        "- a\n- t\n\nx\n\n- b\n- new\n",
    ),
}


def merged(base, local, shared, suggest=False):
    return render(merge_texts(local, base, shared), Markers(), suggest)


@pytest.mark.parametrize("name", SAFE)
def test_settled_by_a_safe_rule(name):
    *sides, result = SAFE[name]
    assert merged(*sides) == (result, 0)


@pytest.mark.parametrize("name", SUGGESTED)
def test_suggested(name):
    *sides, result = SUGGESTED[name]
    assert merged(*sides)[1] > 0
    assert merged(*sides, suggest=True) == (result, 0)


@pytest.mark.parametrize("name", LEFT)
def test_left_to_the_person(name):
    assert merged(*LEFT[name], suggest=True)[1] > 0


def test_gits_own_doubling_is_kept_and_reported():
    entry = "- [n](n.md) - %s\n"
    merge = merge_texts(
        entry % "mine" + "- a\n- b\n", "- a\n- b\n", "- a\n- b\n" + entry % "theirs"
    )
    assert merge.text.count("n.md") == 2 and merge.doubled == ("n.md",)


@pytest.mark.parametrize("entry", ["status: %s\n", "| b | %s |\n", "- Port: %s\n"])
def test_two_values_for_one_thing_in_one_section_are_reported(entry):
    for gap, reported in (("one\ntwo\n", True), ("one\n## Two\n", False)):
        assert bool(merge_texts(entry % 1 + gap, gap, gap + entry % 2).doubled) is reported


def test_a_conflict_is_narrowed_to_its_clause():
    [hunk] = merge_texts(
        "Keep 30 days, in state.\n", "Keep 7 days, in logs.\n", "Keep 14 days, in logs.\n"
    ).hunks
    assert narrow(hunk) == ["Keep ", Contest("30", "14"), " days, in ", "state", ".\n"]
    [hunk] = merge_texts("Keep it a day.\n", "Drop it.\n", "Drop it and more.\n").hunks
    assert narrow(hunk) == [Contest("Keep it a day", "Drop it and more"), ".\n"]


def document(rng):
    words = (f"w{n}" for n in range(999))
    shapes = [
        "- {} {}\n",
        "  - {}\n",
        "| {} | {} |\n",
        "{} {} {}\n",
        "## {}\n",
        "\n",
        "1. {}\n",
        "```\n{}\n```\n",
    ]
    shape, lines = shapes[0], []
    for _ in range(rng.randint(1, 12)):
        shape = rng.choice([shape, shape, *shapes])
        lines += shape.format(next(words), next(words), next(words)).splitlines(keepends=True)
    return lines


def edited(rng, lines, side):
    lines = list(lines)
    for n in range(rng.randint(1, 3)):
        at, word = rng.randrange(len(lines)), f"{side}{'abc'[n]}"
        line = lines[at]
        swapped = line.replace(line.split()[-1], word) if "w" in line else line
        options = [
            [],
            [swapped],
            [line, swapped],
            [line[:-1] + f" {word}\n"],
            [line[:-1] + "  \n"],
            [line, f"- {word}\n"],
        ]
        lines[at : at + 1] = rng.choice(options) if len(lines) > 1 else [line, swapped]
    return "".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_properties(seed):
    rng = random.Random(seed)
    for _ in range(40):
        lines = document(rng)
        base, local, shared = "".join(lines), edited(rng, lines, "L"), edited(rng, lines, "S")
        assert merged(base, base, shared) == (shared, 0)
        assert merged(base, local, base) == merged(base, local, local) == (local, 0)
        merge, swapped = merge_texts(local, base, shared), merge_texts(shared, base, local)
        assert ["".join(side) for side in list(zip(*merge.hunks, strict=True))[1:4]] == [
            base,
            local,
            shared,
        ]
        added = Counter(f"{local} {shared}".split()).keys() - base.split()
        for suggest in (False, True):
            assert added <= set(render(merge, Markers(), suggest)[0].split())
        for grade in (Grade.CONFLICT, Grade.SUGGESTED):
            ours = [(h.base, h.local, h.shared) for h in merge.hunks if h.grade is grade]
            assert ours == [(h.base, h.shared, h.local) for h in swapped.hunks if h.grade is grade]


def test_no_rule_brings_back_a_line_that_the_diff_takes_for_moved():
    def note(*numbers):
        return "".join(f"Line number {number}.\n\n" for number in numbers)

    merge = merge_texts(note(5, 6, 8), note(5, 6, 7, 8), note(5, 7, 9, 8))
    assert "number 7" not in "".join(hunk.result for hunk in merge.hunks)
