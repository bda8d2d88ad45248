"""What a run of the mirror did, in words and as JSON."""

from collections.abc import Iterator

from notedesk.core.sync.mirror.record import Waiting
from notedesk.core.sync.mirror.run import Carried

UNTIL_COLLECTED = (
    "The remote's server keeps the old commits until it collects its garbage: on your own, "
    "run `git gc --prune=now` there."
)
_MOST_LISTED = 20  # of each kind; a first sync may carry thousands


def summary(carried: Carried) -> str:
    amounts = {
        "received": carried.received,
        "sent": carried.sent,
        "left for review": carried.waiting,
    }
    parts = [f"{len(paths):,} {what}" for what, paths in amounts.items() if paths]
    if carried.offline:
        parts.append("offline")
    return f"Mirror: {', '.join(parts) or 'nothing to do'}."


def details(carried: Carried) -> Iterator[str]:
    waiting = {each.difference.path: each.why for each in carried.waiting}
    if carried.sent or carried.offered:
        yield f"To {carried.url}:"
    for what, paths in (
        ("sent", carried.sent),
        (
            "sent",
            dict.fromkeys(
                carried.offered, "beside the other text, so that any machine can settle it"
            ),
        ),
        ("received", carried.received),
        ("left for review", waiting),
    ):
        yield from (f"- {what}: {path} ({how})" for path, how in list(paths.items())[:_MOST_LISTED])
        if len(paths) > _MOST_LISTED:
            yield f"- {what}: {len(paths) - _MOST_LISTED:,} more"


def carried_json(carried: Carried) -> dict[str, object]:
    return {
        "url": carried.url,
        "received": list(carried.received),
        "offered": carried.offered,
        "sent": list(carried.sent),
        "waiting": list(map(waiting_json, carried.waiting)),
        "offline": carried.offline or None,
    }


def waiting_json(waiting: Waiting) -> dict[str, object]:
    machine = waiting.origin.machine or None
    return {"path": waiting.difference.path, "why": waiting.why, "machine": machine}
