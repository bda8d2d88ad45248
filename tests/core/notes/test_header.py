import random

import pytest

from notedesk.core.base.strings import split_lines
from notedesk.core.notes.header import read_header
from notedesk.core.notes.header_edit import quote_field, remove_field, set_field
from notedesk.core.notes.source import EditableText

SPELLINGS = [
    "{key}: plain words",
    "{key}:   'single ''q'''   # a comment",
    '{key}: "double # not a comment"',
    "{key}: 12:30",
    "{key}:",
    "{key}: # only a comment",
    "{key}: null",
    "{key}: [a, 'b c']",
    "{key}:\n  - a\n  - b",
    "{key}:\n- a",
    "{key}: |\n  block\n\n  # text",
    "{key}: >-\n  folded\n  text",
    "{key}: Rules (A/B): broken",
    '"{key}" : quoted key',
]
VALUES = [
    "done",
    "NO",
    "12:30",
    "a: b # c",
    'say "hi"',
    "it's",
    "[x](y.md)",
    "été",
    "",
    ("a", "b c"),
]


def test_values_stay_as_typed():
    values = read_header("---\na: 12:30\nb: NO\nc: 2026-02-30\nd: {proposed}\n---\n").values
    assert values == {"a": "12:30", "b": "NO", "c": "2026-02-30", "d": "proposed"}


@pytest.mark.parametrize("text", ["---\n\nA rule, then prose.\n\n---\nMore\n", "{not: json}\n"])
def test_what_is_not_a_header(text):
    assert read_header(text) == (0, {}, {}, ())


@pytest.mark.parametrize(
    "value", ["Rules (A/B): read this", '"a "nested" quote"', "fixed in PR #12"]
)
def test_a_bad_value_is_placed_hides_no_other_and_can_be_quoted(value):
    source = EditableText(f"---\nname: n\ndescription: {value}\ntype: t\n---\n")
    header = read_header(source.text)
    assert [fault.line for fault in header.faults] == [3] and header.values["type"] == "t"
    mended = read_header(quote_field(source, "description").text)
    assert mended.faults == () and mended.values["description"] == value.strip('"')


@pytest.mark.parametrize("seed", range(10))
def test_every_edit_changes_only_the_lines_of_its_key(seed):
    rng = random.Random(seed)
    for _ in range(60):
        newline, mark = rng.choice(["\n", "\r\n"]), rng.choice([b"", b"\xef\xbb\xbf"])
        keys = rng.sample(["status", "title", "tags", "updated"], rng.randint(1, 4))
        parts = [
            rng.choice(SPELLINGS).format(key=key) + rng.choice(["", "\n# between"]) for key in keys
        ]
        text = "---\n" + "\n".join(parts) + "\n---" + rng.choice(["", "\n", "\nBody\n", "\nBody"])
        content = mark + text.replace("\n", newline).encode()
        source, key, value = (
            EditableText.decode(content),
            rng.choice([*keys, "fresh"]),
            rng.choice(VALUES),
        )
        header, old = read_header(source.text), split_lines(source.raw)
        _, start, end, _ = header.fields.get(key, (key, header.length - 1, header.length - 1, 0))
        edited = set_field(source, key, value)
        assert read_header(edited.text).values[key] == value
        assert ("# a comment" in edited.text) == ("# a comment" in text)
        for result in (edited, remove_field(source, key)):
            assert result.encode().startswith(mark + "".join(old[:start]).encode())
            assert result.raw.endswith("".join(old[end:]))
            assert result.raw.count("\n") == result.raw.count(newline)
        assert remove_field(set_field(source, "fresh", value), "fresh").encode() == content
