"""Rules about a note's form: its header, title and dates."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from notedesk.core.curate import moves
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy, Severity
from notedesk.core.curate.new_note import from_template
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.rules.indexing import ABOUT_THE_TREE
from notedesk.core.notes.dialects import NO_NOTE
from notedesk.core.notes.header import DISPLACED, Fault, below_a_banner, read_header
from notedesk.core.notes.header_edit import (
    above_its_banner,
    quote_field,
    set_field,
    without_blank_top,
)
from notedesk.core.notes.note import Note
from notedesk.core.notes.note_index import Card, Trait
from notedesk.core.notes.targets import is_template, leaves_tree
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Question
from notedesk.core.store.workspace import Workspace

_NO_TEXT = Trait.EMPTY | Trait.UNREADABLE


def _bad_headers(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    for note in tree.pages_with(Trait.BAD_HEADER):
        path = note.path
        for fault in note.faults if not is_template(path) else ():
            if fault.key in tree.dialect.bare_keys:
                continue
            level: Severity = "error" if fault.severity == "error" else "warning"
            yield Finding(
                "bad-frontmatter",
                level,
                path,
                fault.line,
                fault.message,
                remedies=_cures(path, fault),
                mark="displaced" if fault == DISPLACED else f"{fault.line}",
                cause=_cause(fault),
            )


def _cause(fault: Fault) -> str:
    """A cure that is in doubt is decided note by note."""
    if fault == DISPLACED:
        return "blank space above the header"
    return f"`{fault.key}` needs quotes" if fault.key and fault.is_certain else ""


def _missing_headers(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    held = partial(_held_to, tree, tree.dialect.needs_header)
    headers = Counter(card.header_keys for card in held() if card.header_keys is not None)
    usage: Counter[str] = Counter()
    for keys, notes in headers.items():
        usage.update(dict.fromkeys(keys.split(","), notes))
    # Of the dialect's keys, only those that this tree does use are asked for.
    wanted = [
        key
        for key in (read_header(tree.dialect.template).fields if headers else ())
        if usage[key] * 4 >= headers.total() * 3
    ]
    for card in (card for card in held() if not card.has(Trait.BAD_HEADER)):
        if card.header_keys is None and (place := below_a_banner(tree.text(card.path))):
            yield _under_a_banner(card.path, place.start + 1)
        elif card.header_keys is None:
            note = tree.page(card.path)
            question = Question("Description", note.summary)
            add = Remedy("apply", "adds one", "header-added", partial(_add_header, note), question)
            message = "It has no header, and notes of its kind need one."
            yield Finding("missing-frontmatter", "warning", card.path, 1, message, remedies=(add,))
        elif lacking := [key for key in wanted if key not in card.header_keys.split(",")]:
            message = f"Its header lacks {', '.join(lacking)}, which the other notes have."
            cause = f"headers without {', '.join(lacking)}"
            yield Finding("missing-frontmatter", "warning", card.path, 1, message, cause=cause)


def _under_a_banner(path: str, line: int) -> Finding:
    lift = Remedy("apply", "moves the header to the top", "header-lifted", partial(_raise, path))
    return Finding(
        "bad-frontmatter",
        "warning",
        path,
        line,
        "Other text stands above its header, so agents do not read the header as one.",
        remedies=(lift,),
        cause="a banner above the header",
        known_as="missing-frontmatter",
    )


def _missing_titles(workspace: Workspace) -> Iterator[Finding]:
    for card in _held_to(workspace.tree, workspace.tree.dialect.needs_title):
        if card.has(Trait.UNTITLED):
            note = workspace.tree.page(card.path)
            edit, is_certain = partial(_add_title, note), _has_one_title(workspace.tree, note)
            add = Remedy("apply", "puts one there", "titled", edit, mechanical=is_certain)
            # A title above a header would turn the header into text.
            remedies = () if note.header_length or note.faults else (add,)
            message = "Line 1 must be a `# Title`."
            yield Finding("missing-title", "error", note.path, 1, message, remedies=remedies)


def _empty_notes(workspace: Workspace) -> Iterator[Finding]:
    for path in (card.path for card in workspace.tree.note_cards(Trait.EMPTY)):
        if not leaves_tree(path):
            drop = Remedy("apply", "deletes it", "deleted", partial(_delete, path), confirm=True)
            yield Finding("empty-note", "warning", path, 1, "It has no text.", remedies=(drop,))


def _unclear_dates(workspace: Workspace) -> Iterator[Finding]:
    for note in workspace.tree.notes_with(Trait.UNCLEAR_DATE):
        if stamp := note.stamp:
            yield Finding("unclear-date", "warning", note.path, stamp.line, stamp.problem)


def _held_to(tree: Tree, regex: str) -> Iterator[Card]:
    matches, indexes = re.compile(regex).fullmatch, set(tree.catalogue.pages)
    for card in tree.note_cards() if regex != NO_NOTE else ():
        is_exempt = card.path.lower() in ABOUT_THE_TREE or card.path in indexes
        if matches(card.path) and not (is_exempt or card.has(_NO_TEXT)):
            yield card


def _cures(path: str, fault: Fault) -> tuple[Remedy, ...]:
    if fault == DISPLACED:
        lift = partial(_lift_header, path)
        return (Remedy("apply", "removes the blank space", "header-lifted", lift, mechanical=True),)
    quote = partial(_quote, path, fault.key)
    remedy = Remedy("apply", "quotes it", "quoted", quote, mechanical=fault.is_certain)
    return (remedy,) if fault.key else ()


def _has_one_title(tree: Tree, note: Note) -> bool:
    """A heading below other text may be a section's, and would change meaning at the top."""
    if not note.heading_line:
        return True
    above = tree.text(note.path).split("\n")[: note.heading_line - 1]
    claims = {claim.reference.line for claim in note.claims}
    return all(number in claims or not line.strip() for number, line in enumerate(above, 1))


def _lift_header(path: str, editor: Editor, _: str) -> None:
    editor.put(path, without_blank_top(editor.source(path)))


def _raise(path: str, editor: Editor, _: str) -> None:
    editor.put(path, above_its_banner(editor.source(path)))


def _quote(path: str, key: str, editor: Editor, _: str) -> None:
    editor.put(path, quote_field(editor.source(path), key))


def _add_header(note: Note, editor: Editor, description: str) -> None:
    fresh = read_header(from_template(editor.tree, note.title, description))
    own = {"timestamp": editor.tree.dated(note.path)[0].isoformat()}
    own |= {"status": note.status.word} if note.status else {}
    source = editor.source(note.path)
    for key, value in fresh.values.items():
        source = set_field(source, key, own.get(key, value))
    editor.put(note.path, source)


def _add_title(note: Note, editor: Editor, _: str) -> None:
    source, note = editor.source(note.path), editor.note(note.path)
    at = note.heading_line - 1
    if at > 0 and not any(map(str.strip, source.lines[:at])):
        editor.put(note.path, source.splice(0, at, []))
        return
    if at > 0 and source.lines[at].startswith("# "):
        source = source.splice(at, at + 1, [])
    title = note.heading or note.field("title") or re.sub(r"[-_]+", " ", note.title).capitalize()
    gap = [""] if source.lines and source.lines[0].strip() else []
    editor.put(note.path, source.splice(0, 0, [f"# {title}", *gap]))


def _delete(path: str, editor: Editor, _: str) -> None:
    moves.delete(editor, path)


BAD_FRONTMATTER = Rule(
    "bad-frontmatter",
    "error",
    _bad_headers,
    finds=(
        "Invalid YAML, blank space above the header, or a second header. A value cut at ` #`,"
        " a repeated key, or a banner above a header that the note needs, is a warning"
    ),
    cures="**Remove the blank space**; quote the value (**if it is surely text**); move it above the banner",
    word="bad header",
)
MISSING_FRONTMATTER = Rule(
    "missing-frontmatter",
    "warning",
    _missing_headers,
    finds="No header, or no key that three in four notes have",
    cures="Add a header",
    word="no header",
)
MISSING_TITLE = Rule(
    "missing-title",
    "error",
    _missing_titles,
    finds="No title on line 1",
    cures="**Add it**, unless a heading stands below other text",
    word="no title",
)
EMPTY_NOTE = Rule(
    "empty-note",
    "warning",
    _empty_notes,
    finds="No text but a title",
    cures="Delete it",
    word="empty",
)
UNCLEAR_DATE = Rule(
    "unclear-date",
    "warning",
    _unclear_dates,
    finds="A date such as `05/06/2026`",
    word="date",
)
