"""Seeded fuzzing of the parsers that we wrote: each gives a result or a clear refusal."""

import json
import random
from contextlib import suppress

import pytest

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.curate.references.places import WHEREABOUTS
from notedesk.core.notes.document import document_of
from notedesk.core.notes.entries import read_entries
from notedesk.core.notes.header import read_header
from notedesk.core.notes.header_edit import quote_field, set_field
from notedesk.core.notes.page import Page
from notedesk.core.notes.settings.maintainer import parse_environment_file
from notedesk.core.notes.source import EditableText
from notedesk.core.review.reconcile.guidance import block_of, marker_problem
from notedesk.core.text.guard import safe
from notedesk.core.text.guard.verdict import screen
from notedesk.core.text.markdown.outline import sections
from support import BEGIN, END, block, findings, run, write

NOTE = b"""---
title: "A: b"
status: superseded by [x](b.md)
supersedes: [ADR-1, c.md]
metadata:
  date: 2026-06-05
---
# Title

> **Superseded by:** [b](b.md) and `c.md`
- [a](a%20b.md#x) - one. (_draft_) [[w|x]]
  `d/` The proxy timeout is 30s, password: hunter2
| [t](t.md) | Port |
|---|---|
```
code
```
"""
EVENT = {
    "eventType": "reconciliation-decision",
    "path": "a.md",
    "decision": "merged",
    "notedesk": {"by": "person"},
}
SETTINGS = b'shared = "x"\nignore = ["a"]\nsnooze_days = 3\napproval = true\nvalues_file = "v.md"\nledger = "l"\n'
SPLINTERS = [
    *(
        text.encode()
        for text in [
            "---",
            "\n",
            "\r\n",
            ":",
            "#",
            "[",
            "]",
            "(",
            ")",
            "`",
            "```",
            "|",
            "-",
            "*",
            "&",
            "'",
            '"',
            "\\",
            "{",
            "}",
            "<!--",
            "%",
            "İ",
            "\u2028",
            "\ufeff",
            "9999",
            "../",
        ]
    ),
    *(b" ", b"\t", b"\xff", b"\0", b"\x1b", BEGIN.encode(), END.encode()),
]
ODD_VALUES = [
    None,
    0,
    -1.5,
    True,
    "",
    "x",
    "ttl:P99999999999D",
    "0001-01-01T00:00:00+23:00",
    "\ud800",
    [],
    [[1]],
    {},
    {"plan": [], "undoes": {"a": 1}},
]


def mutants(seed, sample, number):
    rng = random.Random(seed)
    for _ in range(number):
        data = bytearray(sample)
        for _ in range(rng.randint(1, 6)):
            at, start = rng.randint(0, len(data)), rng.randrange(len(sample))
            pieces = [
                b"",
                rng.choice(SPLINTERS),
                rng.choice(SPLINTERS) * rng.randint(2, 60),
                sample[start : start + 30],
            ]
            data[at : at + rng.choice([0, 0, 1, 9])] = rng.choice(pieces)
        yield bytes(data)


@pytest.mark.parametrize("seed", range(4))
def test_notes_headers_and_indexes(seed, thorough):
    for content in mutants(seed, NOTE, 20_000 if thorough else 400):
        note, text = Page.decoded("a.md", content).note, text_of(content)
        last, document = text.count("\n") + 1, document_of(text)
        assert note.heading_line <= last and all(1 <= link.line <= last for link in document.links)
        for entry in read_entries(document):
            assert text.split("\n")[entry.link.line - 1][entry.link.column :].startswith(
                entry.link.target.split("\n")[0]
            )
        assert all(hit.line <= last for hits in screen(text) for hit in hits)
        assert all(fact.line <= last for fact in Page("a.md", text).fact(WHEREABOUTS))
        assert all(line <= last for line, _ in sections(document)) and "\x1b" not in safe(text)
        with suppress(NotedeskError):
            source = EditableText.decode(content)
            assert source.encode() == content
            assert read_header(set_field(source, "status", "done").text).text("status") == "done"
            for fault in (fault for fault in note.faults if fault.key):
                assert quote_field(source, fault.key).lines[-1] == source.lines[-1]


def test_whole_trees(tree, thorough):
    write(
        tree,
        {
            f"{n}.md": content
            for n, content in enumerate(mutants(0, NOTE, 3000 if thorough else 150))
        },
    )
    write(
        tree,
        {
            "INDEX.md": b"\n".join(
                mutants(
                    1, NOTE[NOTE.index(b"- [a]") : NOTE.index(b"```")].replace(b"a%20b", b"1"), 50
                )
            ).replace(b"\0", b"")
        },
    )
    before = len(findings())
    run("check", "--fix", code=None)
    assert 0 < len(findings()) < before and run("brief").out


def test_markers(thorough):
    for content in mutants(
        0, f"Mine\n{block('rule')}\nMine".encode(), 20_000 if thorough else 1000
    ):
        found = block_of(content)
        assert found in content
        assert marker_problem(content) or (
            found.startswith(BEGIN.encode()) and found.endswith(END.encode())
        )


def test_the_ledger(site, thorough):
    site.diverge("a.md", "a\n", "b\n", "c\n")
    rng = random.Random(0)
    keys = [*EVENT, "timestamp", "recheck", "sharedHash", "sharedRef", "target", "runId"]
    for round_ in range(200 if thorough else 12):
        odd = [
            EVENT | {rng.choice(keys): rng.choice(ODD_VALUES) for _ in range(3)} for _ in range(5)
        ]
        lines = [
            *mutants(round_, json.dumps(EVENT).encode(), 10),
            *(json.dumps(event).encode() for event in odd),
        ]
        site.ledger.write_bytes(b"\n".join(lines))
        assert "ledger-damage" in run("status", "--json").out and run("log").out
        run("repair")
        assert "ledger-damage" not in run("status", "--json").out
        for copy in site.state.glob("*.damaged-*"):
            copy.unlink()


def test_settings(tree, thorough):
    for content in mutants(0, SETTINGS, 5000 if thorough else 200):
        write(tree, {".notedesk.toml": content})
        result = run("check", code=None)
        assert result.code == 0 or "hint: " in result.err
        assert all(
            name.replace("_", "a").isalnum() for name in parse_environment_file(text_of(content))
        )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("x" * (16 * 2**20 + 1), "larger than 16 MiB"),
        ("---\na: " + "x" * 70_000 + "\n---\nText", "larger than 64 KiB"),
        ("---\na: " + "[" * 5000 + "\n---\nText", "nests deeper than 50"),
        ("---\na:\n" + "- " * 5000 + "x\n---\nText", "nests deeper than 50"),
        ("---\na: &a [x]\nb: [" + "*a, " * 101 + "]\n---\nText", "more than 100 aliases"),
    ],
    ids=range(5),
)
def test_a_limit_refuses_that_file_alone(tree, text, complaint):
    write(tree, {"big.md": text, "other.md": ""})
    assert [(f["path"], complaint in f["message"]) for f in findings()] == [
        ("big.md", True),
        ("other.md", False),
    ]


def test_aliases_within_the_limit_are_never_expanded(tree):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(11))
    write(tree, {"a.md": f"---\nl0: &l0 [x]\n{levels}title: Fine\n---\nText"})
    assert findings() == [] and "Fine" in run("brief").out
