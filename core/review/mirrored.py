"""Which changes the mirror brought."""

from notedesk.core.review.change import FileChange
from notedesk.core.review.review import Review
from notedesk.core.store import events


def mirrored_from(review: Review, change: FileChange) -> str:
    """A sentence, if some of what is unread came from another machine."""
    since = review.accepted.mark(change.old_key).timestamp
    said = review.workspace.ledger.curation_of(change.path)
    brought = (e for e in said if e.target == events.MIRROR and e.timestamp >= since)
    machines = sorted({str(e.own["machine"]) for e in brought if e.own.get("machine")})
    if not machines:
        return ""
    return f"The mirror brought changes from {' and '.join(machines)}. A revert travels to every machine."
