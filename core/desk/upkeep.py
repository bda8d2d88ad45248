"""All the writing that goes with a reading: what a crash left, and what is seen for the first time."""

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.progress import Progress
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.presence import has_shared_source, require_tree
from notedesk.core.review.watched import note_first_sight
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.apply import keep_late_writes, recover
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.values import note_baseline

QUICKLY_COPIED = 200  # pages


def take_snapshot(
    host: Host, progress: Progress | None = None, *, hurried: bool = False
) -> Snapshot:
    """Offline. It changes a note only to settle a plan that a crash or another writer interrupted.

    When `hurried`, it may be a sketch: of a large tree as it was last indexed, or of one whose
    first sight would be slow, and in which nothing can have changed yet.
    """
    require_tree(host)
    mended = tuple(filter(None, (recover(host), *keep_late_writes(host))))
    note_baseline(host)
    tree = read_tree(host, progress, hurried=hurried)
    is_sketch = not tree.is_fresh or (
        hurried and tree.index.count() > QUICKLY_COPIED and not Accepted.about_in(host)
    )
    failure = "" if is_sketch else note_first_sight(host, tree)
    snapshot = Snapshot(host, tree, read_ledger(host), mended, is_sketch, failure)
    if has_shared_source(host):
        snapshot.survey.sightings.save()
    return snapshot


def fetch_snapshot(host: Host, update: bool) -> tuple[Snapshot, list[str]]:
    """Clone what is missing, deepen if a base needs it, and with `update` fetch what is new.

    A source that cannot be reached is one of the notices returned, and never an error.
    """
    from notedesk.core.review.reconcile.remotes import deepen, fetch  # not for the first frame

    fetched = fetch(host, missing_only=not update)
    failures: list[NotedeskError] = fetched.failures
    snapshot = take_snapshot(host)
    notices = [*fetched.notices, *snapshot.notices]
    if snapshot.survey.wants_history and not failures:
        failures = deepen(host)
        snapshot = take_snapshot(host)
    return snapshot, [*map(str, failures), *notices]
