"""An index page travels without its entries for pages that stay home. Each machine keeps its own."""

from collections.abc import Callable

from notedesk.core.errors import NotedeskError
from notedesk.core.markdown.document import parse
from notedesk.core.markdown.links import Link
from notedesk.core.merge.edits import line_up
from notedesk.core.merge.markers import ended
from notedesk.core.notes.entries import read_entries
from notedesk.core.notes.header import read_header
from notedesk.core.notes.source import Source
from notedesk.core.text import split_lines

HomeLinks = Callable[[list[Link]], list[bool]]  # says of each whether it leads to such a page


def without_home_entries(content: bytes, lead_home: HomeLinks) -> bytes:
    try:
        source = Source.decode(content)
    except NotedeskError:
        return content
    home = _home_lines(source, lead_home)
    kept = (line for at, line in enumerate(split_lines(source.raw)) if at not in home)
    return source.form.encode("".join(kept)) if home else content


def with_home_entries(content: bytes, own: bytes, lead_home: HomeLinks, name: str) -> bytes:
    """`content` with the home entries of `own`, each below the line that it stood below."""
    if without_home_entries(own, lead_home) == own:
        return content
    here, there = Source.decode(own, name), Source.decode(content, name)
    home, new = _home_lines(here, lead_home), split_lines(there.raw)
    old: list[str] = []
    below: dict[int, list[str]] = {}  # by the number of lines above them
    for at, line in enumerate(split_lines(here.raw)):
        if at not in home:
            old.append(line)
        elif line not in new:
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
        grown = Source("".join(lines), there.form).encode()
        if without_home_entries(grown, lead_home) == without_home_entries(content, lead_home):
            return grown
    raise NotedeskError(
        f"{name} has no place for its entries of pages that stay home.", "Edit it by hand."
    )


def _home_lines(source: Source, lead_home: HomeLinks) -> set[int]:
    document = parse(source.text, read_header(source.text).length)
    entries = [entry for entry in read_entries(document) if entry.leads and entry.is_listed]
    lines, found = source.lines, set[int]()
    for entry, is_home in zip(entries, lead_home([entry.link for entry in entries]), strict=True):
        if is_home:
            end = entry.end
            while end < len(lines) and _indent(lines[end]) > _indent(lines[entry.start]):
                end += 1  # its sub-items
            found.update(range(entry.start, end))
    return found


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0
