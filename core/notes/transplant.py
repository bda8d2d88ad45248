"""Copies notes' entries from one version of an index into another."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from notedesk.core.notes.document import document_of
from notedesk.core.notes.entries import IndexEntry, read_entries
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.targets import beside, file_part, href


def transplant(
    donor: str, index: EditableText, paths: Iterable[str], admits: Callable[[str], bool] = bool
) -> EditableText:
    """The index with the donor's entry for each path that it lacks, where the donor has it."""
    document = document_of(index.text)
    theirs, ours = list(read_entries(document_of(donor))), list(read_entries(document))
    offered, present = _by_target(theirs), _by_target(ours)
    found = (_covering(offered, path) for path in paths if not _covering(present, path))
    wanted = {entry.start for entry in found if entry and admits(entry.text)}
    group_ends = {own.group: own.end for own in ours if own.is_listed}
    bare_headings = {h.text: h.end for h in document.headings if h.level > 1}
    anchors: dict[str, int] = {}  # in each group, where the last entry that both have ends
    insertions: dict[int, list[str]] = defaultdict(list)
    new_groups: dict[str, list[str]] = defaultdict(list)
    for entry in theirs:
        if entry.start in wanted:
            wanted.remove(entry.start)
            at = anchors.get(entry.group, group_ends.get(entry.group))
            (new_groups[entry.group] if at is None else insertions[at]).extend(
                entry.text.split("\n")
            )
        elif own := present.get(_target(entry)):
            anchors[entry.group] = own.end
    for group in new_groups.keys() & bare_headings.keys():
        at = bare_headings[group]
        is_followed = at < len(index.lines) and index.lines[at].strip()
        insertions[at] += ["", *new_groups.pop(group), *([""] if is_followed else [])]
    index = index.spliced(Splice(at, at, lines) for at, lines in insertions.items())
    for group, lines in new_groups.items():
        index = index.appended([f"## {group}", "", *lines] if group else lines)
    return index


def repointed(index: EditableText, renames: dict[str, str]) -> EditableText:
    """The index with its entries for renamed notes following them."""
    entries = list(read_entries(document_of(index.text)))
    present = _by_target(entries)
    for entry in reversed(entries):
        link, new = entry.link, renames.get(_target(entry))
        if new and new not in present:
            line = index.lines[link.line - 1]
            before, after = line[: link.column], line[link.column + len(link.target) :]
            if link.kind.is_url:
                before, new = before.replace(f"[{link.target}]", f"[{new}]"), href("", new)
            index = index.with_line(link.line - 1, before + new + after)
    return index


def _target(entry: IndexEntry) -> str:
    return beside("", file_part(entry.link.target))


def _by_target(entries: list[IndexEntry]) -> dict[str, IndexEntry]:
    return {_target(entry): entry for entry in reversed(entries)}


def _covering(entries: dict[str, IndexEntry], path: str) -> IndexEntry | None:
    names = (path, path.removesuffix(".md"), *map(str, PurePosixPath(path).parents[:-1]))
    return next(filter(None, map(entries.get, names)), None)
