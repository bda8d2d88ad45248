import random
import subprocess

import pytest

from notedesk.core.text.merge.model import Grade
from notedesk.core.text.merge.style import restyle
from notedesk.core.text.merge.three_way import merge_texts


def mutated(rng, lines):
    lines = list(lines)
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.randint(0, 2)] = rng.choices(
            ["a\n", "b\n", "\n", "x\n"], k=rng.randint(0, 2)
        )
    return "".join(lines)


@pytest.mark.parametrize("seed", range(4))
def test_what_git_merges_cleanly_is_merged_to_the_same_bytes(seed, tmp_path):
    rng, clean = random.Random(seed), 0
    for _ in range(40):
        lines = rng.choices(["a\n", "b\n", "c\n", "\n"], k=rng.randint(0, 30))
        texts = {
            "local": mutated(rng, lines),
            "base": "".join(lines),
            "shared": mutated(rng, lines),
        }
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
        theirs = subprocess.run(
            ["git", "merge-file", "-p", *texts], cwd=tmp_path, capture_output=True
        )
        merge = merge_texts(**texts)
        for side, text in texts.items():
            assert "".join(getattr(hunk, side) for hunk in merge.hunks) == text
        if theirs.returncode == 0:
            clean += 1
            assert merge.text == theirs.stdout.decode()
        else:
            assert any(hunk.grade not in (Grade.SAME, Grade.CLEAN) for hunk in merge.hunks)
    assert clean > 5


def test_without_a_base_every_difference_is_a_conflict():
    merge = merge_texts("a\nmine\nb\n", None, "a\nb\ntheirs\n")
    assert [(h.local, h.shared) for h in merge.hunks if h.is_open] == [
        ("mine\n", ""),
        ("", "theirs\n"),
    ]


def test_in_a_file_of_mixed_endings_each_line_keeps_its_own():
    assert restyle("a\nnew\nb\nc\n", b"a\r\nb\nc\r\n") == b"a\r\nnew\r\nb\nc\r\n"
