"""Rules about records as a set: their numbers, and the statuses that their index gives them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.curate import moves
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.index_edit import mark_entry
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.statuses import set_status
from notedesk.core.notes.catalogue import Listing, Outline
from notedesk.core.notes.note import Note
from notedesk.core.notes.status import ENDED, IN_FORCE, OPEN, SETTLED, status_word
from notedesk.core.notes.targets import is_journal, stem
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Group, Question
from notedesk.core.store.workspace import Workspace

# Words of one stage differ in shade only: an accepted decision may be called implemented.
_STAGES = {word: stage for stage in (OPEN, IN_FORCE | SETTLED, ENDED) for word in stage}
_NUMBERED = lazy(
    r"(?i)(?P<series>(?:.*/)?(?:[a-z]{1,10}[-_]){0,3}(?:adr|rfc)?)(?!(?:19|20)\d\d\D)(?P<number>\d{3,5})"
    r"[-_](?!\d+[-_.])[^/]+"
)
_COMPANION = lazy(r"(?i)[-_](?:appendix|addendum|amendment|annex)\b|\.[a-z]{2}(?:-[a-z]{2})?\.md$")
_COMMENTARY = lazy(r"(?i)[-_](?:review|debate|critique|discussion|notes|log|summary|plan)\b")


def _index_statuses(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    marked = {x.path for x in tree.catalogue.notable if x.found and x.entry.mark}
    grouped = {x.path for x in tree.catalogue.outlines() if _is_misfiled(tree, x)}
    for path in filter(tree.is_note, marked | grouped):
        own, listed = tree.card(path).status, tree.catalogue.own_listing(path)
        shown = status_word(listed.entry.mark) or _status_in(listed.entry.group) if listed else ""
        # `supersession-mismatch` has those that are superseded.
        if (
            listed
            and _differ(own, shown)
            and "superseded" not in (own, shown)
            and not is_journal(path)
        ):
            yield _disagreement(tree.page(path), listed, own, shown)


def _is_misfiled(tree: Tree, outline: Outline) -> bool:
    shown = _status_in(outline.group) if outline.is_own else ""
    card = tree.index.card(outline.path) if shown else None
    return card is not None and _differ(card.status, shown)


@lru_cache(maxsize=64)
def _status_in(heading: str) -> str:
    """Under "Active" an index lists what is being worked on, whatever its status."""
    word = status_word(heading)
    is_alone = len(re.findall(r"[^\W\d]+", heading)) == len(word.split("-"))
    return word if is_alone and word in _STAGES and word != "active" else ""


def _differ(own: str, shown: str) -> bool:
    return own in _STAGES and shown in _STAGES and _STAGES[own] is not _STAGES[shown]


def _disagreement(note: Note, listed: Listing, own: str, shown: str) -> Finding:
    path, question = note.path, Question("New status", shown)
    mark = Remedy("apply", f"marks the entry {own}", "marked", partial(_mark, path, own))
    restate = Remedy(
        "set_status", "sets a new status", "status-set", partial(_restate, path), question
    )
    said = shorten(one_line(note.standing.text), 80) if note.standing else own
    return Finding(
        "index-status",
        "warning",
        listed.page,
        listed.entry.link.line,
        f'It lists {path} {"as" if listed.entry.mark else "under"} {shown}, but the note says "{said}".',
        target=path,
        brief=f"{shown} or {own}",
        other_line=note.standing.line if note.standing else 1,
        label=path,
        remedies=(mark, restate) if listed.entry.mark else (restate,),
    )


def _duplicate_numbers(workspace: Workspace) -> Iterator[Finding]:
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
    cards = [
        card for card in map(tree.card, own) if card.status or not _COMMENTARY.search(card.path)
    ]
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


INDEX_STATUS = Rule(
    "index-status",
    "warning",
    _index_statuses,
    finds=(
        "An entry, or the heading over it, calls a note open, in force or ended, and the note"
        " disagrees"
    ),
    cures="Mark the entry, or set a status",
    word="mismatch",
    harm=Group.WARNING,
)
DUPLICATE_NUMBER = Rule(
    "duplicate-number",
    "warning",
    _duplicate_numbers,
    finds="Two records of one folder with one number. An appendix or a translation may share it",
    cures="Renumber the later",
    word="number",
)
