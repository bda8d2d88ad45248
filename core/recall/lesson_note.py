"""Writes a lesson so that its words stay words, and are never read as a status, a link or a name.

Each part takes the plainest form that our own reader finds nothing in.
"""

import re
from itertools import product

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import shorten
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_add import add_entry, bare_entry
from notedesk.core.curate.new_note import from_template, slug
from notedesk.core.curate.rules.debris import first_stray_tag
from notedesk.core.notes.agents import INDEX_NAMES
from notedesk.core.notes.dates import without_day
from notedesk.core.notes.entries import read_entries
from notedesk.core.notes.header_edit import set_field
from notedesk.core.notes.labels import with_label
from notedesk.core.notes.lineage import RECORD_ID
from notedesk.core.notes.note import QUOTED, first_sentence
from notedesk.core.notes.page import Page
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.targets import is_template, markdown_link
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.blocks import BlockKind
from notedesk.core.text.markdown.cells import in_a_cell
from notedesk.core.text.markdown.document import parse
from notedesk.core.text.markdown.links import LinkKind
from notedesk.core.text.merge.markers import marker_lines

_LONGEST_TITLE = 70
_OWN_LABEL = lazy(r"(?:Error|Kind|Pinned|Retired): ")


def lesson_note(tree: Tree, kind: str, text: str, error: str) -> EditableText:
    def written(title: str, summary: str, body: str, error_in_header: bool = False) -> EditableText:
        source = EditableText(from_template(tree, title, summary, body, kind))
        if error:
            source = (set_field if error_in_header else with_label)(source, "error", error)
        return with_label(source, "kind", kind)

    # An error is somebody's words too, and in a header they end no note.
    plain = "A lesson", "A lesson", "Words."
    is_risky = _standing(written(*plain)) != _standing(written(*plain, error_in_header=True))
    expected = _structure(written(*plain, is_risky))
    sentence, label = first_sentence(text), f"{kind.capitalize()}: "
    bare = " ".join(re.findall(r"[^\W_]+", sentence))
    wordings = sentence, label + sentence, label + _escaped(sentence), label + bare
    titles = [shorten(wording, _LONGEST_TITLE).rstrip(".") for wording in wordings]
    bodies = [QUOTED + text] if _OWN_LABEL.match(text) else [text, QUOTED + text]
    notes = (
        written(title, summary, body, is_risky)
        for title, summary, body in product(filter(_is_plain_label, titles), wordings, bodies)
        if body != text or _is_a_paragraph(text)
    )
    last_resort = written(kind.capitalize(), kind.capitalize(), QUOTED + text, is_risky)
    return next((note for note in notes if _structure(note) == expected), last_resort)


def name_for(tree: Tree, kind: str, text: str) -> str:
    """The words for its file's name. One word, such as README or todo, may mean something."""
    name = slug(without_day(shorten(first_sentence(text), _LONGEST_TITLE)))
    file, dialect = f"{name}.md", tree.dialect
    has_a_job = (
        file in INDEX_NAMES
        or is_template(file)
        or RECORD_ID.match(name)
        or re.fullmatch(dialect.state_pages, file)
        or (dialect.follows_the_code and re.fullmatch(dialect.references, file))
    )
    return f"{kind} {name}" if has_a_job or "-" not in name else name


def list_lesson(editor: Editor, path: str, sentence: str) -> None:
    tree, link = editor.tree, markdown_link("", "a.md", editor.note(path).title)
    wordings = sentence, f"Lesson: {sentence}", f"Lesson: {_escaped(sentence)}"
    summary = next((w for w in wordings if _is_plain_entry(link, w)), "")
    add_entry(editor, path, summary)
    if not tree.dialect.index_limits:
        return
    page = tree.main_index or tree.dialect.indexes[0]
    if editor.content(page) is None:  # its agent finds a note only by way of this page
        editor.put(page, EditableText(f"{bare_entry(editor, page, path, summary)}\n"))


def _escaped(text: str) -> str:
    return re.sub(r"[\[\]()<>@]", r"\\\g<0>", text)


def _standing(source: EditableText) -> tuple[object, ...]:
    note = Page("lesson.md", source.text).note
    status, stamp = note.standing, note.stamp
    return status and status.text, note.claims, stamp and (stamp.day, stamp.problem)


def _structure(source: EditableText) -> tuple[object, ...]:
    """All that is read in a note, apart from its words."""
    parsed = Page("lesson.md", source.text)
    note, document = parsed.note, parsed.document
    return (
        _standing(source),
        (note.pinned, note.error, note.faults, note.listed_links, len(document.headings)),
        [link.target for link in document.links if link.kind not in (LinkKind.CODE, LinkKind.FILE)],
        (len(marker_lines(source.text)), bool(first_stray_tag(parsed))),
    )


def _is_a_paragraph(text: str) -> bool:
    return [block.kind for block in parse(text).blocks] == [BlockKind.PARAGRAPH]


def _is_plain_label(title: str) -> bool:
    return bool(slug(title)) and _is_plain_entry(markdown_link("", "a.md", title), "Words")


def _is_plain_entry(link: str, summary: str) -> bool:
    """In a list and in a table, it names its own note alone, and gives it no status."""
    for item in (f"- {link} - {summary}", f"| {in_a_cell(link)} | {in_a_cell(summary)} |"):
        found = [(e.link.target, e.mark) for e in read_entries(parse(item))]
        if found != [("a.md", "")] or first_stray_tag(Page("", item)):
            return False
    return True
