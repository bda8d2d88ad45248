"""Which notes the shared repository has renamed."""

from collections import defaultdict
from collections.abc import Callable

from notedesk.core.review.reconcile.area import Known, Seen
from notedesk.core.review.reconcile.clone import Clone
from notedesk.core.text.merge.renames import renames

TextOf = Callable[[list[str], Seen], bytes | None]  # given the names that it may have had then


def former_names(clone: Clone, known: Known, text_of: TextOf) -> dict[str, list[str]]:
    """For each renamed file of shared, the paths that it had before, newest first."""
    steps = dict(known.renames)
    for path, touches in clone.touches.items():
        if touches[0].moved_to:
            steps[path] = touches[0].moved_to
    steps = {old: new for old, new in steps.items() if old not in clone.files}
    steps |= _by_content(clone, known, steps, text_of)
    earlier = defaultdict(list)
    for old, new in steps.items():
        earlier[new].append(old)
    formers = {}
    for path in earlier.keys() & clone.files.keys():
        names = list(earlier[path])
        for name in names:  # grows; every name has one successor, so none comes twice
            names += earlier.get(name, ())
        formers[path] = names
    return formers


def _by_content(
    clone: Clone, known: Known, steps: dict[str, str], text_of: TextOf
) -> dict[str, str]:
    """Renames that git's log does not show: made in two commits, or lost to a force-push."""
    ends = {path: _last(path, steps) for path in known.settled}
    vanished = {end: path for path, end in ends.items() if end not in clone.files}
    if not vanished:
        return {}
    met = {*ends, *ends.values()}
    arrivals = {p: blob for p, blob in clone.files.items() if p not in met and blob.is_regular}
    clone.preload(arrivals.values())

    def read(name: str) -> bytes | None:
        if name in arrivals:
            return clone.read(arrivals[name])
        path = vanished.get(name, name)
        return text_of([path, steps.get(path, name), name], known.settled[path])

    gone = {end: known.settled[path].hash for end, path in vanished.items()}
    new = {path: clone.hash_of(blob) for path, blob in arrivals.items()}
    return renames(gone, new, read, known.settled.keys() & clone.files.keys())


def _last(path: str, steps: dict[str, str]) -> str:
    visited = set()
    while path in steps and path not in visited:
        visited.add(path)
        path = steps[path]
    return path
