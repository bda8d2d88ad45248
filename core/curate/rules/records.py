"""Rules about records as a set: their numbers, and the statuses that their index gives them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from notedesk.core.curate import moves
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.index_edit import mark_entry
from notedesk.core.curate.statuses import set_status
from notedesk.core.curate.workspace import Workspace
from notedesk.core.items import Question
from notedesk.core.notes.status import ENDED, IN_FORCE, OPEN, SETTLED, status_word
from notedesk.core.notes.targets import is_journal, stem
from notedesk.core.notes.tree import Tree
from notedesk.core.regexes import lazy
from notedesk.core.text import one_line, shorten

# Words of one stage differ in shade only: an accepted decision may be called implemented.
_STAGES = {word: stage for stage in (OPEN, IN_FORCE | SETTLED, ENDED) for word in stage}
_NUMBERED = lazy(
    r"(?i)(?P<series>(?:.*/)?(?P<kind>(?:adr|rfc)[-_]?)?)(?!(?:19|20)\d\d\D)(?P<number>\d{3,5})"
    r"[-_](?!\d+[-_.])[^/]+"
)
_COMPANION = lazy(r"(?i)[-_](?:appendix|addendum|amendment|annex)\b|\.[a-z]{2}(?:-[a-z]{2})?\.md$")


def index_statuses(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    marked = {x.path for x in tree.catalogue.notable if x.found and x.entry.mark}
    for path in filter(tree.is_note, marked):
        own, listed = tree.card(path).status, tree.catalogue.own_listing(path)
        shown = status_word(listed.entry.mark) if listed else ""
        if not (listed and own in _STAGES and shown in _STAGES) or _STAGES[own] is _STAGES[shown]:
            continue
        status = tree.page(path).standing
        # `supersession-mismatch` has those that are superseded.
        if status is None or "superseded" in (own, shown) or is_journal(path):
            continue
        yield Finding(
            "index-status",
            "warning",
            listed.page,
            listed.entry.link.line,
            f'It lists {path} as {shown}, but the note says "{shorten(one_line(status.text), 80)}".',
            target=path,
            brief=f"{shown} or {own}",
            other_line=status.line,
            label=path,
            remedies=(
                Remedy("apply", f"marks the entry {own}", "marked", partial(_mark, path, own)),
                Remedy(
                    "set_status",
                    "sets a status in both",
                    "status-set",
                    partial(_restate, path),
                    Question("New status", shown),
                ),
            ),
        )


def duplicate_numbers(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    series: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for match in filter(None, map(_NUMBERED.fullmatch, tree.note_paths())):
        series[match["series"].lower()][int(match["number"])].append(match[0])
    for numbers in series.values():
        shared = [paths for paths in numbers.values() if len(paths) > 1]
        # Where most numbers are shared, they stand for a chapter or a ticket.
        is_a_sequence = len(shared) * 2 <= len(numbers) + 1
        for paths in shared if shared and is_a_sequence and _are_records(tree, numbers) else ():
            first, *later = _rivals(tree, paths) or [""]
            for path in filter(tree.speaks_of_now, later):
                yield _second_use(tree, path, first, max(numbers) + 1)


def _are_records(tree: Tree, numbers: dict[int, list[str]]) -> bool:
    """As against notes that are named after the record that they discuss."""
    if tree.dialect.name == "decisions":
        return True
    stated = [tree.card(path).status in _STAGES for paths in numbers.values() for path in paths]
    return sum(stated) * 2 > len(stated)


def _rivals(tree: Tree, paths: list[str]) -> list[str]:
    """The oldest first, less what only accompanies a record: its appendix, review or translation."""
    own = [
        path
        for path in paths
        if not _COMPANION.search(path)
        and not any(stem(path).startswith(f"{stem(other)}-") for other in paths)
    ]
    cards = [card for card in map(tree.card, own) if card.status]
    if not cards and tree.dialect.name == "decisions":
        cards = list(map(tree.card, own))
    return [card.path for card in sorted(cards, key=lambda card: (tree.day_of(card), card.path))]


def _second_use(tree: Tree, path: str, first: str, free: int) -> Finding:
    number = _number_in(path)
    folder, name = posixpath.split(path)
    draft = posixpath.join(folder, name.replace(number, str(free).zfill(len(number)), 1))
    renumber = Remedy(
        "apply", "renumbers it", "renumbered", partial(_renumber, path), Question("New path", draft)
    )
    return Finding(
        "duplicate-number",
        "warning",
        path,
        tree.page(path).heading_line or 1,
        f"{first} is number {number} too, so a reference by number could mean either.",
        target=first,
        brief=number,
        other_line=tree.page(first).heading_line or 1,
        remedies=(renumber,),
    )


def _number_in(path: str) -> str:
    return match["number"] if (match := _NUMBERED.fullmatch(path)) else ""


def _renumber(path: str, editor: Editor, typed: str) -> None:
    new = moves.destination_of(editor, path, typed)
    moves.move(editor, path, new)
    old_number, number, at = _number_in(path), _number_in(new), editor.note(new).heading_line - 1
    if number and at >= 0:
        source = editor.source(new)
        title = re.sub(
            rf"(?i)^(\W*(?:(?:adr|rfc)\W?)?)(0*{int(old_number)})\b",
            lambda match: match[1] + str(int(number)).zfill(len(match[2])),
            source.lines[at],
        )
        editor.put(new, source.with_line(at, title))


def _mark(path: str, status: str, editor: Editor, _: str) -> None:
    mark_entry(editor, path, status)


def _restate(path: str, editor: Editor, status: str) -> None:
    set_status(editor, path, status)
