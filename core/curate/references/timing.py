"""Whether a note cited a name before the commit that removed it."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache, partial
from typing import NamedTuple

from notedesk.core.base.git.objects import cat_blobs
from notedesk.core.base.git.repository import is_ancestor
from notedesk.core.curate.references.loss import Loss
from notedesk.core.curate.references.past import FileRevision, Past
from notedesk.core.curate.references.removals import Removals

_AT_ONCE = 100  # notes
_NEAR = 12  # bytes


class Written(StrEnum):
    BEFORE = auto()
    REWRITTEN = auto()  # before, and again by the commit that removed it
    AFTER = auto()  # or in that very commit, so the writer knew
    WITH_THE_NOTE = auto()  # which git first saw after the removal, but which may be older
    UNKNOWN = auto()  # git has no version of the note that cites it


class _Claim(NamedTuple):
    note: str  # from the repository's top
    name: str
    removal: str


def when_written(past: Past, removals: Removals, losses: list[Loss]) -> list[Written]:
    """By the first version of the note that has the name, so rewording a line changes nothing."""
    keys = [_key(past, loss) for loss in losses]
    known = past.remembered("written", filter(None, keys), partial(_read, past, removals))
    return [Written(known.get(key) or Written.UNKNOWN) for key in keys]


def _key(past: Past, loss: Loss) -> str:
    note = str(loss.page.file).removeprefix(f"{past.top}/")
    return "\0".join((note, loss.citation.name, loss.commit)) if note in past.files else ""


def _read(past: Past, removals: Removals, keys: list[str]) -> dict[str, Written]:
    claims = [_Claim(*key.split("\0")) for key in keys]
    removing = {claim.removal for claim in claims}
    log = past.log("--no-walk", "--stdin", "--format=%H %ct", lines=removing)
    times = {commit: int(time) for commit, time in map(str.split, log.splitlines())}
    has_seen = cache(partial(is_ancestor, past.top))
    written: dict[_Claim, Written] = {}
    late: dict[tuple[str, str], dict[_Claim, set[bytes]]] = defaultdict(dict)
    otherwise: dict[_Claim, Written] = {}
    for claim, first, lines, was_reworded in _first_versions(past, removals, claims):
        # A later commit on another branch may not have had the removal yet.
        if first.time >= times[claim.removal] and has_seen(claim.removal, first.commit):
            late[claim.removal, _nearby(claim.note)][claim] = lines
            otherwise[claim] = Written.AFTER if first.before.strip("0") else Written.WITH_THE_NOTE
        else:
            written[claim] = Written.REWRITTEN if was_reworded else Written.BEFORE
    # A line is older than its note if notes were renamed, split or merged.
    for (removal, notes), group in late.items():
        older = _lines_before(past, removal, notes, {claim.name for claim in group})
        for claim, lines in group.items():
            written[claim] = otherwise[claim] if lines.isdisjoint(older) else Written.BEFORE
    return {"\0".join(claim): when for claim, when in written.items()}


def _first_versions(
    past: Past, removals: Removals, claims: list[_Claim]
) -> Iterator[tuple[_Claim, FileRevision, set[bytes], bool]]:
    """The version that first had the name, its lines that did, and if the removal reworded them."""
    by_note = defaultdict(list)
    for claim in claims:
        by_note[claim.note].append(claim)
    notes, former = list(by_note), removals.former_names(by_note)
    for start in range(0, len(notes), _AT_ONCE):
        names = {note: {note, *former[note][:5]} for note in notes[start : start + _AT_ONCE]}
        pathspecs = (f":(literal){name}" for group in names.values() for name in group)
        versions = past.versions(past.head, pathspecs)[::-1]
        for note, group in names.items():
            own = [version for version in versions if version.path in group]
            texts = cat_blobs(past.read("cat-file", "--batch", lines={v.after for v in own}))
            for claim in by_note[note]:
                cited = os.fsencode(claim.name)
                if first := next((v for v in own if cited in texts.get(v.after, b"")), None):
                    lines = texts[first.after].split(b"\n")
                    was_reworded = any(
                        _rewords(cited, texts[version.before], texts.get(version.after, b""))
                        for version in own
                        if version.commit == claim.removal and version.before in texts
                    )
                    yield claim, first, {x.strip() for x in lines if cited in x}, was_reworded


def _rewords(name: bytes, before: bytes, after: bytes) -> bool:
    """Whether the name stayed, among new words. A change elsewhere on a long line is no sign."""
    old, new = (
        {(left[-_NEAR:], right[:_NEAR]) for left, found, right in halves if found}
        for halves in ([line.partition(name) for line in t.splitlines()] for t in (before, after))
    )
    return bool(new) and new.isdisjoint(old)


def _nearby(note: str) -> str:
    """A pathspec for the Markdown in the same top folder."""
    folder, slash, _ = note.partition("/")
    return f":(glob){glob.escape(folder)}/**/*.md" if slash else ":(glob)*.md"


def _lines_before(past: Past, removal: str, notes: str, names: set[str]) -> set[bytes]:
    return {line.strip() for line in past.grep(names, f"{removal}^", [notes]).split(b"\n")}
