"""An index page travels without its entries for pages that stay home. Each machine keeps its own."""

from collections.abc import Callable, Collection, Iterator

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.notes.document import document_of
from notedesk.core.notes.entries import read_entries
from notedesk.core.notes.source import EditableText
from notedesk.core.text.markdown.document import Document, Role
from notedesk.core.text.markdown.links import Link, LinkKind
from notedesk.core.text.merge.edits import line_up
from notedesk.core.text.merge.markers import ended

_LEAD = lazy(
    r"(?P<marks>[ \t]*+(?:(?:[-*+|]|\d{1,9}[.)]|#{1,6}) ++)?[*_]{0,2})"
    r"(?:\[(?P<words>[^\[\]]{1,200})\](?:\[(?P<label>[^\[\]]{0,200})\])?|(?P<path>[\w./-]{1,300}\.md)\b)?"
)

HomeLinks = Callable[[list[Link]], list[bool]]  # says of each whether it leads to such a page


def without_home_entries(content: bytes, lead_home: HomeLinks) -> bytes:
    try:
        source = EditableText.decode(content)
    except NotedeskError:
        return content
    home = _home_lines(source, lead_home)
    kept = (line for at, line in enumerate(split_lines(source.raw)) if at not in home)
    return source.form.encode("".join(kept)) if home else content


def with_home_entries(content: bytes, own: bytes, lead_home: HomeLinks, name: str) -> bytes:
    """`content` with the home entries of `own`, each below the line that it stood below."""
    if without_home_entries(own, lead_home) == own:
        return content
    here, there = EditableText.decode(own, name), EditableText.decode(content, name)
    home, new = _home_lines(here, lead_home), split_lines(there.raw)
    old: list[str] = []
    below: dict[int, list[str]] = {}  # by the number of lines above them
    for at, line in enumerate(split_lines(here.raw)):
        if at not in home:
            old.append(line)
        elif line not in new or not line.strip():
            below.setdefault(len(old), []).append(ended(line))
    script = line_up(old, new)

    def place(at: int) -> int:
        before = [edit for edit in script if edit.start < at]
        return before[-1].new_end + max(at - before[-1].end, 0) if before else at

    last = len(new) - (bool(new) and not new[-1].endswith("\n"))
    # An entry must not take a neighbour for its own second line, which would then not travel.
    for where in (place, lambda _: last):
        lines = list(new)
        for at in sorted(below, reverse=True):
            lines[min(where(at), last) : 0] = below[at]
        grown = EditableText("".join(lines), there.form).encode()
        if without_home_entries(grown, lead_home) == without_home_entries(content, lead_home):
            return grown
    raise NotedeskError(
        f"{name} has no place for its entries of pages that stay home.", "Edit it by hand."
    )


def _home_lines(source: EditableText, lead_home: HomeLinks) -> set[int]:
    document = document_of(source.text)
    listed = [entry for entry in read_entries(document) if entry.leads and entry.is_listed]
    leading = dict(_leading_links(document))
    entries = [
        *((entry.link, entry.start, entry.end) for entry in listed),
        *((link, at, _end_of(document, at, leading)) for at, link in leading.items()),
    ]
    lines, found = source.lines, set[int]()
    for (_, start, end), is_home in zip(entries, lead_home([e[0] for e in entries]), strict=True):
        if is_home:
            while end < len(lines) and _indent(lines[end]) > _indent(lines[start]):
                end += 1  # its sub-items
            found.update(range(start, end))
    return found


def _leading_links(document: Document) -> Iterator[tuple[int, Link]]:
    """Each line that opens with a link, a link's label or a bare path, in a list or not."""
    by_start = {link.start: link for link in document.links}
    defined = {x.label.lower(): x for x in document.links if x.kind is LinkKind.REFERENCE}
    for at, line in enumerate(document.lines):
        lead = _LEAD.match(line)
        if lead and document.roles[at] not in (Role.CODE, Role.HEADER):
            bare = Link(LinkKind.FILE, lead["path"], at + 1) if lead["path"] else None
            label = (lead["label"] or lead["words"] or "").lower()
            own = by_start.get(document.line_starts[at] + lead.end("marks"))
            if link := own or defined.get(label) or bare:
                yield at, link


def _end_of(document: Document, at: int, leading: Collection[int]) -> int:
    """A heading's summary is the paragraph below it."""
    roles, end = document.roles, at + 1
    below = end + (roles[end : end + 1] == [Role.BLANK]) if roles[at] is Role.HEADING else end
    while roles[at] is Role.HEADING and roles[below : below + 1] == [Role.PROSE]:
        if below in leading:
            break
        end = below = below + 1
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0
