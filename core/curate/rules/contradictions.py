"""Two notes on one topic that give a setting different values, or give opposite orders."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from notedesk.core.curate.comparing import know_of_each_other, remembered, same_scope, speaks_of_now
from notedesk.core.curate.directives import read_directives
from notedesk.core.curate.facts import read_facts
from notedesk.core.curate.finding import Finding
from notedesk.core.curate.rules.supersession import link_remedies
from notedesk.core.curate.workspace import Workspace
from notedesk.core.guard.secrets import mask_secrets
from notedesk.core.index.topics import words_in
from notedesk.core.notes.document import document_of
from notedesk.core.notes.note import body_of
from notedesk.core.notes.topics import likeness
from notedesk.core.notes.tree import Tree
from notedesk.core.text import one_line, shorten

_COMMON = 6  # a name that more notes than this give values for is a field, not one setting
_SHARED_TOPIC = 0.2
_LONGEST_QUOTE = 160
_ALWAYS, _NEVER = "always", "never"


class _Statement(NamedTuple):
    subject: str  # a setting, or a deed
    value: str  # for a deed, "always" or "never"
    line: int
    is_firm: bool  # a plain order is not, and two of those may be for different occasions
    path: str

    @property
    def is_directive(self) -> bool:
        return self.value in (_ALWAYS, _NEVER)


def contradictions(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    is_reference = re.compile(tree.dialect.references).fullmatch
    for rows in remembered(tree, "disputes", lambda: list(_disputes(tree))):
        statements = [_Statement(*row) for row in rows]
        truth = max(statements, key=lambda s: (bool(is_reference(s.path)), tree.dated(s.path)[0]))
        for said in statements:
            if said.value == truth.value or not same_scope(said.path, truth.path):
                continue
            is_living = bool(is_reference(truth.path) and not is_reference(said.path))
            if is_living and not said.is_directive and said.subject.endswith((" port", " path")):
                yield _finding(tree, "drift", said, truth, is_living)
            elif _are_at_odds(tree, said, truth, is_living):
                yield _finding(tree, "contradiction", said, truth, is_living)


def prohibitions(tree: Tree) -> Iterator[tuple[str, int, str]]:
    """The path, line and deed of each."""
    for path, statements in tree.index.derived("statements", _derive):
        if speaks_of_now(tree, path):
            yield from (
                (path, line, deed) for deed, value, line, _ in statements if value == _NEVER
            )


def _derive(text: str) -> list[tuple[str, str, int, bool]]:
    document = document_of(text)
    directives = read_directives(body_of(text, document.header_lines))
    return [
        *((fact.name, fact.value, fact.line, True) for fact in read_facts(document.prose)),
        *(
            (d.deed, _NEVER if d.is_forbidden else _ALWAYS, d.line, d.is_absolute)
            for d in directives
        ),
    ]


def _disputes(tree: Tree) -> Iterator[list[Any]]:
    """The statements about each subject on which notes differ. SQLite sorts them, on disk."""
    rows = (
        (json.dumps(subject), json.dumps(value), json.dumps([subject, value, *rest, path]))
        for path, statements in tree.index.derived("statements", _derive)
        if speaks_of_now(tree, path)
        for subject, value, *rest in statements
    )
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE said (subject, value, statement)")
        scratch.executemany("INSERT INTO said VALUES (?, ?, ?)", rows)
        for (statements,) in scratch.execute(
            "SELECT group_concat(statement) FROM said GROUP BY subject "
            f"HAVING count(DISTINCT value) > 1 AND count(*) <= {_COMMON} ORDER BY subject"
        ):
            yield sorted(json.loads(f"[{statements}]"), key=lambda row: row[-1])


def _are_at_odds(tree: Tree, said: _Statement, truth: _Statement, is_living: bool) -> bool:
    if said.is_directive != truth.is_directive or not (said.is_firm or truth.is_firm):
        return False
    # Two values written on one day are more likely for two uses than a change of mind.
    is_newer = tree.dated(truth.path)[0] > tree.dated(said.path)[0]
    if not (is_living or is_newer or said.is_directive):
        return False
    return _share_a_topic(tree, said, truth) and (
        is_living or not know_of_each_other(tree, said.path, truth.path)
    )


def _share_a_topic(tree: Tree, one: _Statement, other: _Statement) -> bool:
    """A subject such as `proxy timeout` is a topic by itself. A bare `RETRIES` is not."""
    is_specific = len(one.subject.split()) >= (4 if one.is_directive else 2)
    least = _SHARED_TOPIC / 4 if is_specific else _SHARED_TOPIC
    return likeness(tree.topics.of(one.path), tree.topics.of(other.path)) >= least


def _finding(
    tree: Tree, rule: str, said: _Statement, truth: _Statement, is_living: bool
) -> Finding:
    is_newer = tree.dated(truth.path)[0] > tree.dated(said.path)[0]
    which = "the living reference " if is_living else "the newer " if is_newer else ""
    own, other = (quoted_line(tree, s.path, s.line, s.subject) for s in (said, truth))
    does = "supersedes it by the other"
    return Finding(
        rule,
        "suggestion",
        said.path,
        said.line,
        f"It says {own}; {which}{truth.path}:{truth.line} says {other}.",
        target=truth.path,
        brief=f"{said.value} or {truth.value}",
        remedies=() if is_living else link_remedies(said.path, truth.path, does),
        other_line=truth.line,
        mark=said.subject,
    )


def quoted_line(tree: Tree, path: str, line: int, subject: str = "") -> str:
    """Of a long line, the sentence that has most of the subject's words."""
    text = one_line("".join(mask_secrets(tree.text(path)).split("\n")[line - 1 : line]))
    if len(text) > _LONGEST_QUOTE:
        wanted = set(words_in(subject))
        text = max(text.split(". "), key=lambda part: len(wanted.intersection(words_in(part))))
    return f'"{shorten(text, _LONGEST_QUOTE)}"'
