"""Copies a note's entry from one version of an index into another."""

from notedesk.core.notes.index import BULLET, Entry, read_entries
from notedesk.core.notes.links import beside, file_part
from notedesk.core.notes.source import Source


def _target(entry: Entry) -> str:
    return beside("", file_part(entry.link.target))


def _covering(entries: list[Entry], path: str) -> Entry | None:
    own = (e for e in entries if path in (_target(e), _target(e) + ".md"))
    folders = (e for e in entries if path.startswith(_target(e) + "/"))
    return next(own, None) or next(folders, None)


def transplant(donor: str, index: Source, path: str) -> tuple[Source, str]:
    """The index with the donor's entry for `path`, and that entry. Unchanged if it has its own."""
    theirs, ours = read_entries(donor), read_entries(index.text)
    entry = _covering(theirs, path)
    if entry is None or _covering(ours, path):
        return index, ""
    ends = {_target(own): own.end for own in ours}
    group = [other for other in theirs if other.group == entry.group]
    earlier = [ends[_target(e)] for e in group if e.start < entry.start and _target(e) in ends]
    alike = [own.end for own in ours if own.group == entry.group and BULLET.match(own.text)]
    lines = entry.text.split("\n")
    if places := earlier or alike:
        return index.splice(places[-1], places[-1], lines), entry.text
    heading = [f"## {entry.group}", ""] if entry.group else []
    return index.appended([*heading, *lines]), entry.text
