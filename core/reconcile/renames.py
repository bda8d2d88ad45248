"""Which notes the shared repository has renamed."""

from collections import defaultdict
from collections.abc import Callable

from notedesk.core.git.clone import Clone
from notedesk.core.notes.sameness import Wording
from notedesk.core.reconcile.area import Known, Seen

MAX_COMPARISONS = 10_000
NEARLY_THE_SAME = 0.8  # where nothing else says that a note moved; notes share templates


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
    vanished = {path: end for path, end in ends.items() if end not in clone.files}
    if not vanished:
        return {}
    met = {*ends, *ends.values()}
    arrivals = {p: blob for p, blob in clone.files.items() if p not in met and blob.is_regular}
    by_hash = {clone.hash_of(blob): path for path, blob in arrivals.items()}
    same = ((end, by_hash.get(known.settled[path].hash)) for path, end in vanished.items())
    scored = [(1.0, old, new) for old, new in same if new]
    if 0 < len(vanished) * len(arrivals) <= MAX_COMPARISONS:
        clone.preload(arrivals.values())
        texts = {path: Wording.of(clone.read(blob)) for path, blob in arrivals.items()}
        for path, end in vanished.items():
            was = Wording.of(text_of([path, steps.get(path, end), end], known.settled[path]))
            scored += ((s, end, new) for new, now in texts.items() if (s := was.sameness(now)))
    found: dict[str, str] = {}
    for _, old, new in sorted(scored, reverse=True):
        if old not in found and new not in found.values():
            found[old] = new
    return found


def _last(path: str, steps: dict[str, str]) -> str:
    visited = set()
    while path in steps and path not in visited:
        visited.add(path)
        path = steps[path]
    return path
