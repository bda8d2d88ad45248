"""What this host itself changed in a path, apart from whatever of shared it lacks or declined."""

from dataclasses import replace

from notedesk.core.merge.model import Grade
from notedesk.core.reconcile.area import Version
from notedesk.core.reconcile.base import Base, nearest
from notedesk.core.reconcile.case import Case
from notedesk.core.reconcile.draft import Draft
from notedesk.core.reconcile.sightings import BaseSource, kept_version
from notedesk.core.store import events


def has_declined(case: Case) -> bool:
    """Whether the base holds changes of shared that a person chose not to take."""
    review = case.record.review
    if review is None or case.base is None or case.base.was_equal:
        return False
    return "origin" in review.own or review.decision == events.KEEP_LOCAL


def applied_to_shared(case: Case) -> Version | None:
    """Shared as it is now, with this host's change and no other."""
    origin = _origin(case) or case.shared
    assert origin is not None
    draft = Draft(replace(case, base=Base(BaseSource.HISTORY, origin, None)), saved=False)
    for spot in draft.undecided:
        if spot.hunk.grade is Grade.SUGGESTED:
            draft.accept(spot)
        else:
            draft.take(spot, "local")
    return draft.result()


def _origin(case: Case) -> Version | None:
    """The version of shared that local descends from."""
    if case.base and not has_declined(case):
        return case.base.version
    review = case.record.review
    key = str(review.own.get("origin")) if review else ""
    recorded = next((version for _, version in case.past if version and version.hash == key), None)
    if found := recorded or kept_version(case.area, key):
        return found
    step = nearest(case.local, case.past) if case.local else None
    return step.version if step else None
