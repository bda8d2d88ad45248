import random

import pytest

from notedesk.core.text.markdown.document import parse
from notedesk.core.text.markdown.outline import Trails, sections


def links(text, header_lines=0):
    found = parse(text, header_lines).links
    lines = text.split("\n")
    assert all(lines[x.line - 1].startswith(x.target, x.column) for x in found)
    return [f"{link.kind} {link.target}" for link in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("é [a](a.md#x 'title') and [b\nwrapped](<b c.md>)", ["inline a.md#x", "inline b c.md"]),
        ("[a](my note (old).md) [`b.md`](b.md)", ["inline my note (old).md", "inline b.md"]),
        ("[![badge](pic.png)](a.md)", ["image pic.png", "inline a.md"]),
        ("See [it][a].\n\n[a]: a.md 'T'\n> [b]: <b c.md>", ["reference a.md", "reference b c.md"]),
        ("[[a|label]] ![[pic.png]] [[b#part]]", ["wiki a", "embed pic.png", "wiki b"]),
        ("| x |\n| - |\n| [[a\\|label]] |", ["wiki a"]),
        ('<a class="x" href="a.md">A</a>\n<img src=p.png>', ["html a.md", "html p.png"]),
        ("@docs/a.md, me@b.md and (@c.md)", ["import docs/a.md", "import c.md"]),
        ("mem:a. `mem:b/c` [d](mem:d) shmem:x", ["memory a", "memory b/c", "memory d"]),
        ("`a.md`, `make` and ``b.md``", ["code a.md", "code b.md"]),
        ("[a](https://example.com/a.md) [b](#top) <!-- [c](c.md) -->", []),
        ("`[a](a.md)` \\[b](b.md)\n\n<!--\n\n[[c]]\n-->", []),
        ("Text.\n\n    [a](a.md)\n\n- item\n\n    [b](b.md)", ["inline b.md"]),
        ("> ```\n> [a](a.md)\n\n[b](b.md)", ["inline b.md"]),
        ("<example>\n```\n\n[a](a.md)\n```\n[b](b.md)\n</example>", ["inline b.md"]),
    ],
)
def test_links(text, expected):
    assert links(text) == expected


def test_links_in_a_header():
    header = '---\nrelated: [a.md, "[[b]]", "[C](c.md)"]\nurl: https://example.com/d.md\n---\n'
    assert links(header + "e.md", 4) == ["file a.md", "wiki b", "inline c.md"]


TEXT = """\
---
# a comment
---
Tïtle
=====

## Steps ##
- one
  more
  ```sh
  # no heading
  ```

a | b
--|--
1 | 2
"""


def test_structure():
    document = parse(TEXT, 3)
    assert [(h.level, h.text, h.start) for h in document.headings] == [
        (1, "Tïtle", 3),
        (2, "Steps", 6),
    ]
    assert " ".join(role.name.lower() for role in document.roles) == (
        "header header header heading heading blank heading item prose code code code "
        "blank row row row blank"
    )
    assert len(document.prose) == len(TEXT) and "no heading" not in document.prose
    assert Trails(document).above(10) == ["Tïtle", "Steps"]
    assert [line for line, _ in sections(document)] == [4, 7, 8, 14]


@pytest.mark.parametrize("seed", range(4))
def test_any_text_parses_and_each_link_is_where_it_says(seed):
    rng = random.Random(seed)
    pieces = [
        *"[]()<>!`|\\#*- \t\r\n\n\0é@:",
        "](",
        "```",
        "a.md",
        "[[",
        "]]",
        "<!--",
        "-->",
        "1. ",
        "\udc80",
    ]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 60)))
        document = parse(text, rng.choice([0, 0, 2]))
        assert len(document.roles) == len(document.lines) and len(document.prose) == len(text)
        assert all(link.target in text[link.start : link.end] for link in document.references)
