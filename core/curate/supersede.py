"""Links two notes both ways, in the form that the tree already uses."""

import re
from collections import Counter
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import one_line
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_add import add_entry, reference
from notedesk.core.curate.index_edit import (
    extended,
    is_budgeted,
    mark_entry,
    own_entry,
)
from notedesk.core.curate.index_leave import keep_mark, take_out
from notedesk.core.notes.claims import NEW_KEYS, OLD_KEYS, Claimant
from notedesk.core.notes.header import read_header
from notedesk.core.notes.header_edit import set_field
from notedesk.core.notes.lineage import RECORD_ID
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.status import KNOWN, Status, below_title, with_status
from notedesk.core.notes.targets import relative, stem
from notedesk.core.notes.tree import Tree
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.core.text.markdown.links import Link, LinkKind


class _Style(NamedTuple):
    form: PropertyForm
    lead: str
    kind: LinkKind = LinkKind.INLINE


_DEFAULTS = {
    Claimant.OLD: _Style(PropertyForm.LINE, "> **Superseded by:** "),
    Claimant.NEW: _Style(PropertyForm.LINE, "> **Supersedes:** "),
}
_FOR_RECORDS = {
    Claimant.OLD: _Style(PropertyForm.STATUS, "superseded by "),
    Claimant.NEW: _Style(PropertyForm.LINE, "Supersedes "),
}


def supersede(editor: Editor, old: str, new: str, why: str = "") -> None:
    """Writes only what is missing, so it also completes a one-way link."""
    check_linkable(editor.tree, old, new)
    for path, side, other in ((old, Claimant.OLD, new), (new, Claimant.NEW, old)):
        if not _declares(editor, path, side, other):
            _declare(
                editor,
                path,
                side,
                other,
                one_line(mask_secrets(why)) if side is Claimant.OLD else "",
            )
    if not editor.tree.catalogue.is_covered(new):
        add_entry(editor, new)
    if is_budgeted(editor, old):
        take_out(editor, old)
    mark_superseded(editor, old, new)
    if not is_budgeted(editor, new):
        _point(editor, new, "Supersedes", old)


def check_linkable(tree: Tree, old: str, new: str) -> None:
    for path in (old, new):
        tree.require(path)
    if old == new:
        raise NotedeskError("A note cannot supersede itself.", "Name two different notes.")
    if tree.lineage.leads_to(new, old):
        raise NotedeskError(
            f"{old} already supersedes {new}, so this would make a cycle.",
            "Remove that link first, or name them the other way round.",
        )


def mark_superseded(editor: Editor, old: str, new: str | None) -> None:
    """Bring the old note's status and index entry into line."""
    note = editor.note(old)
    stated = note.status and (note.status.word == "superseded")
    if not stated and (note.status or note.header_length):
        editor.put(old, _restated(editor.source(old), note.status, "superseded"))
    found = own_entry(editor, old)
    if found and not says_superseded(found[1].mark + found[1].summary):
        mark = found[1].mark
        if mark.lower() not in KNOWN or f"{mark} by " in found[1].text:  # more than a status
            keep_mark(editor, old)
        mark_entry(editor, old, "superseded", always=True)
    if new:
        _point(editor, old, "Superseded by", new)


def _restated(
    source: EditableText, old: Status | None, text: str, form: PropertyForm = PropertyForm.LINE
) -> EditableText:
    """A status that said more than its word goes on saying so, below the title."""
    source = with_status(source, old, text, form)
    says_more = old and len(re.findall(r"[\w-]+", old.text)) > 1
    if old and says_more and old.text not in source.text:
        return below_title(source, [f"> It stood as: {old.text}"])
    return source


def says_superseded(text: str) -> bool:
    return bool(re.search(r"(?i)super[sc]eded", text))


def _declares(editor: Editor, path: str, side: Claimant, other: str) -> bool:
    resolve = editor.tree.lineage.resolve
    claims = (c for c in editor.note(path).claims if c.side is side and not c.partial)
    return any(resolve(path, claim.reference) == other for claim in claims)


def _style(editor: Editor, path: str, side: Claimant) -> _Style:
    tree, header = editor.tree, read_header(editor.source(path).text)
    claims = (
        pair.by_old if side is Claimant.OLD else pair.by_new for pair in tree.lineage.pairs.values()
    )
    used = Counter(
        _Style(claim.form, claim.lead, claim.reference.kind)
        for claim in claims
        if claim
        and claim.lead
        and not claim.partial
        and (header.length or claim.form is not PropertyForm.HEADER)
    )
    keys = OLD_KEYS if side is Claimant.OLD else NEW_KEYS
    if key := header.find(*keys):  # a slot waiting to be filled
        kinds = (kind for (form, _, kind), _ in used.most_common() if form is PropertyForm.HEADER)
        return _Style(
            PropertyForm.HEADER, key.removeprefix("metadata."), next(kinds, LinkKind.FILE)
        )
    if used:
        return used.most_common(1)[0][0]
    return (_FOR_RECORDS if tree.dialect.status_form is PropertyForm.SECTION else _DEFAULTS)[side]


def _declare(editor: Editor, path: str, side: Claimant, other: str, why: str) -> None:
    form, lead, kind = _style(editor, path, side)
    source, name = editor.source(path), name_of(editor.tree, kind, path, other)
    reason = f" — {why.rstrip('.')}" if why else ""
    if form is PropertyForm.HEADER:
        header = read_header(source.text)
        value = header.values.get(header.find(lead) or "", "")
        listed = (*((value,) if isinstance(value, str) else value), name)
        names = tuple(item for item in listed if item and item.lower() != "none")
        source = set_field(
            source, lead, name if isinstance(value, str) and len(names) == 1 else names
        )
        if why:
            source = below_title(source, [f"> Superseded{reason}."])
    elif form is PropertyForm.STATUS:
        words = re.sub(r"(?i)^\W*status\W+", "", lead)
        status = editor.note(path).status
        source = _restated(
            source, status, f"{words}{name}{reason}", editor.tree.dialect.status_form
        )
    else:
        lead = re.sub(r"^\d+\. ", "", lead)
        source = below_title(source, [f"{lead}{name}{reason}."])
    editor.put(path, source)


def name_of(tree: Tree, kind: LinkKind, origin: str, path: str) -> str:
    number = RECORD_ID.match(stem(path))
    if (
        kind is LinkKind.ID
        and number
        and tree.lineage.resolve(origin, Link(kind, number[0])) == path
    ):
        return number[0]
    if kind is LinkKind.NAME and tree.resolver.by_name(stem(path), origin) == path:
        return stem(path)
    plain = relative(origin, path)
    if kind in (LinkKind.ID, LinkKind.FILE, LinkKind.NAME) and re.fullmatch(r"[\w./-]+", plain):
        return plain
    return reference(kind, origin, path)


def _point(editor: Editor, path: str, words: str, other: str) -> None:
    found = own_entry(editor, path)
    if found and stem(other) not in found[1].text.replace(stem(path), ""):
        page, entry = found
        if entry.text.rstrip("| ").lower().endswith(" superseded"):  # its status, in plain words
            words = words.removeprefix("Superseded ")
        pointer = f"{words} {reference(entry.link.kind, page.page, other)}."
        page.rewrite(entry, extended(entry, pointer))
