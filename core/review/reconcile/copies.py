"""New notes of shared that repeat one which this host has deleted or changed.

That is how a rename looks if it leaves a stub behind, or before the old path is deleted.
Taking such a note would bring back what was deleted, or put a second version beside ours.
This only makes a note wait, so less is proof enough than for a rename.
"""

from dataclasses import replace

from notedesk.core.review.reconcile.area import AreaVersion
from notedesk.core.review.reconcile.divergence import Divergence
from notedesk.core.text.merge.align import MOST_COMPARISONS, likeness
from notedesk.core.text.merge.files import WHOLE
from notedesk.core.text.merge.renames import ALIKE

COPY_OF = "copyOf"  # in our fields of a ledger event

_VERSIONS_COMPARED = 4
_NEARLY_THE_SAME = 0.8  # while the original still says it; notes share templates


def with_copies_marked(notes: list[Divergence]) -> list[Divergence]:
    arrivals = {note.path: note.shared for note in notes if note.is_new and note.shared}
    originals = [note for note in notes if _was_changed_here(note)] if arrivals else []
    found = _by_hash(arrivals, originals)
    if 0 < len(arrivals) * len(originals) <= MOST_COMPARISONS:
        found = _by_words(arrivals, originals) | found
    return [_marked(note, found) if note.path in arrivals else note for note in notes]


def _marked(note: Divergence, found: dict[str, str]) -> Divergence:
    """One that a run has left for a person goes on waiting, whatever became of its original."""
    noted = note.record.prior.own.get(COPY_OF) if note.record.prior else None
    original = found.get(note.path, noted)
    return replace(note, copy_of=original) if isinstance(original, str) else note


def _was_changed_here(note: Divergence) -> bool:
    return bool(note.shared) and not (note.is_new or note.only_shared_changed)


def _versions(note: Divergence) -> list[AreaVersion]:
    """What shared's side of it has been of late."""
    recent = [step.version for step in note.past[:_VERSIONS_COMPARED]]
    base = note.base.version if note.base else None
    distinct = {version.hash: version for version in (*recent, base) if version}
    return [version for version in distinct.values() if version.files[WHOLE].strip()]


def _by_hash(arrivals: dict[str, AreaVersion], originals: list[Divergence]) -> dict[str, str]:
    owners = {version.hash: note.path for note in originals for version in _versions(note)}
    return {path: owners[new.hash] for path, new in arrivals.items() if new.hash in owners}


def _by_words(arrivals: dict[str, AreaVersion], originals: list[Divergence]) -> dict[str, str]:
    texts = {path: _words(version) for path, version in arrivals.items()}
    found: dict[str, str] = {}
    for note in originals:
        now = _words(note.shared)
        for words in map(_words, _versions(note)):
            has_moved_out = not likeness(words, now, ALIKE)
            least = ALIKE if has_moved_out else _NEARLY_THE_SAME
            found |= {path: note.path for path, new in texts.items() if likeness(words, new, least)}
    return found


def _words(version: AreaVersion | None) -> list[bytes]:
    return version.files[WHOLE].split() if version else []
