"""What this host itself changed in a path, apart from whatever of shared it lacks or declined."""

from dataclasses import replace

from notedesk.core.review.reconcile.area import AreaVersion
from notedesk.core.review.reconcile.base import Base, nearest
from notedesk.core.review.reconcile.divergence import Divergence
from notedesk.core.review.reconcile.sightings import kept_version
from notedesk.core.store import events
from notedesk.core.store.seen_equal import BaseSource
from notedesk.core.text.merge.draft import Draft
from notedesk.core.text.merge.model import Grade, Side


def has_declined(divergence: Divergence) -> bool:
    """Whether the base holds changes of shared that a person chose not to take."""
    review = divergence.record.review
    if review is None or divergence.base is None or divergence.base.was_equal:
        return False
    return "origin" in review.own or review.decision == events.KEEP_LOCAL


def applied_to_shared(divergence: Divergence) -> AreaVersion | None:
    """Shared as it is now, with this host's change and no other."""
    origin = _origin(divergence) or divergence.shared
    assert origin is not None
    from_origin = replace(divergence, base=Base(BaseSource.HISTORY, origin, None), as_merged=None)
    draft = Draft(from_origin.files)
    for hunk in draft.undecided:
        if hunk.raw.grade is Grade.SUGGESTED:
            draft.accept(hunk)
        else:
            draft.take(hunk, Side.LOCAL)
    return from_origin.result_of(draft)


def _origin(divergence: Divergence) -> AreaVersion | None:
    """The version of shared that local descends from."""
    if divergence.base and not has_declined(divergence):
        return divergence.base.version
    review = divergence.record.review
    key = str(review.own.get("origin")) if review else ""
    recorded = next(
        (version for _, version in divergence.past if version and version.hash == key), None
    )
    if found := recorded or kept_version(divergence.area, key):
        return found
    step = nearest(divergence.local, divergence.past) if divergence.local else None
    return step.version if step else None
