"""The quick search of a transcript, against one that looks at each line."""

import random
from itertools import accumulate

import pytest

from notedesk.core.notes.transcripts import marks
from notedesk.core.notes.transcripts.lines import RecordLine, Transcript

PARTS = b"CALL", b"RARE", b"BOTH", b"a.*", b"ab", b"\0", b"\xff\r", b"x" * 700, b"y" * 9000


@pytest.mark.parametrize("is_old_processor", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_it_finds_each_marked_line_and_no_other(tmp_path, monkeypatch, is_old_processor, seed):
    if is_old_processor:
        monkeypatch.setattr(marks, "_lacks_vectors", lambda: True)
    rng = random.Random(seed)
    lines = [b"".join(rng.choices(PARTS, k=rng.randrange(4))) + b"\n" for _ in range(1500)]
    (tmp_path / "t").write_bytes(b"".join(lines) + b"CALL a.*, and torn")
    every = dict(zip(accumulate(map(len, lines), initial=0), lines, strict=False))
    start, stop = rng.randrange(50_000), rng.choice((None, 900_000))

    with Transcript(str(tmp_path / "t")) as transcript:
        found = list(transcript.lines((b"CALL", b"RARE", b"BOTH"), start, stop, (b"a.*", b"BOTH")))

    assert [(x.at, x.content) for x in found] == [
        (at, line)
        for at, line in every.items()
        if start <= at < (stop or at + 1)
        if b"BOTH" in line or (b"a.*" in line and (b"CALL" in line or b"RARE" in line))
    ]
    followed = [line for line in found if line.following]
    assert followed and all(line.following == every[line.end] for line in followed)


@pytest.mark.parametrize("odd", [rb"\ud83d", b"\xff"])
def test_a_reply_that_was_cut_within_a_character_is_still_a_record(odd):
    assert RecordLine(0, b'{"cut": "a%s", "id": 7}\n' % odd).record()["id"] == 7
    assert RecordLine(0, b'{"cut": "a%s"}\n' % odd).record_of(dict[str, int]) is None
