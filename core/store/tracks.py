"""Every track of the baselines."""

from contextlib import suppress
from typing import Any

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import journal
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.baselines import Baselines, save
from notedesk.core.store.committed import Committed, Reviewed
from notedesk.core.store.locks import own_lock
from notedesk.core.store.mirrored import Mirrored
from notedesk.core.store.seen_equal import SeenEqual
from notedesk.core.store.values import Values

TRACKS: tuple[type[Baselines[Any]], ...] = (
    Accepted,
    Committed,
    Mirrored,
    Reviewed,
    SeenEqual,
    Values,
)


def catch_up(host: Host) -> None:
    """Saves what every reading would otherwise work out again. So a failure stops nothing."""
    with suppress(NotedeskError, OSError):
        names = journal.names(host)
        if behind := [track for track in TRACKS if track.is_behind(host, names)]:
            with own_lock(host, patience=0):
                read = []
                for track in behind:
                    with suppress(NotedeskError):
                        read.append(track(host, is_locked=True))
                save(host, read)
