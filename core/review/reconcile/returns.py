"""A proposal that comes back through shared is a change that both sides already have.

So it belongs in the base. What is left to merge is what either side has changed since.
"""

from dataclasses import replace

from notedesk.core.review.reconcile.area import AreaVersion
from notedesk.core.review.reconcile.base import Base, nearest
from notedesk.core.review.reconcile.divergence import Divergence
from notedesk.core.review.reconcile.patches import ChangedLines, applied, found_in, lines_of
from notedesk.core.review.reconcile.sent import Arrival
from notedesk.core.store.seen_equal import BaseSource
from notedesk.core.text.guard.host_facts import find_private, own_host_names, redacted
from notedesk.core.text.merge.align import likeness
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.renames import ALIKE
from notedesk.core.text.merge.style import is_text, normalise, restyle

_NOTHING = AreaVersion("", {})


def with_returns(divergence: Divergence, arrivals: list[Arrival]) -> Divergence:
    sent: dict[str, list[str]] = {}
    for arrival in sorted(arrivals, key=lambda arrival: -arrival.order):
        path, name = divergence.area.part_at(arrival.path) or ("", "")
        if path not in divergence.pair.all_names:
            continue
        if arrival.path != arrival.patch.path:
            is_here = divergence.is_new and divergence.area.local(arrival.patch.path)
            divergence = replace(divergence, copy_of=arrival.patch.path) if is_here else divergence
        elif base := _base_with(divergence, arrival, name):
            divergence = replace(divergence, base=base)
            sent.setdefault(name, []).extend(x for run in arrival.patch.runs for x in run.added)
    return _with_private_text(divergence, sent) if sent else divergence


def _base_with(divergence: Divergence, arrival: Arrival, name: str) -> Base | None:
    """None where the base is already as new, or where the change was never made to local."""
    local, base, past = divergence.local, divergence.base, divergence.past
    at = next((at for at, step in enumerate(past) if step.commit == arrival.commit), None)
    if local is None or at is None or not (arrived := past[at].version):
        return None
    if base is None or base.source is BaseSource.GUESSED:
        origin = None if arrival.patch.is_new else nearest(local, past[at + 1 :])
        start = (origin.version if origin else None) or _NOTHING
    elif any(step.version and step.version.hash == base.version.hash for step in past[: at + 1]):
        return None
    else:
        start = base.version
    old, own = start.files.get(name, b""), local.files.get(name, b"")
    if not (is_text(old) and is_text(own)):
        return None
    before, here = normalise(old), normalise(own)
    runs = [run for run in arrival.patch.runs if _was_made(run, before, here)]
    if not runs:
        return None
    text = applied(runs, before)
    content = restyle(text if here.endswith("\n") else text.removesuffix("\n"), old or own)
    version = divergence.area.version_of({**start.files, name: content})
    if name not in arrived.files:  # the proposal deleted one file of a skill
        version = divergence.area.version_of({k: v for k, v in start.files.items() if k != name})
    version = version._replace(executable=start.executable)
    line, was_equal = (base.line, base.was_equal) if base else (0, True)
    return Base(BaseSource.PROPOSED, version, arrival.commit.when, line, was_equal)


def _was_made(run: ChangedLines, before: str, here: str) -> bool:
    """Local may have gone on to change the same lines again."""
    replaced = set(run.removed) & (set(lines_of(before)) - set(lines_of(here)))
    return bool(replaced) or found_in([run], before, here).share >= ALIKE


def _with_private_text(divergence: Divergence, sent: dict[str, list[str]]) -> Divergence:
    """Where shared reworded a line around its placeholders, merge as if it had local's words there.

    Otherwise both sides would have changed that line.
    """
    base, local, shared = divergence.difference
    if not (local and base and shared):
        return divergence
    bases, others = dict(base.files), dict(shared.files)
    for name in sent.keys() & local.files.keys() & bases.keys() & others.keys():
        old, new = lines_of(normalise(bases[name])), lines_of(normalise(others[name]))
        for line in lines_of(normalise(local.files[name])):
            hits = find_private(line, own_host_names()) if line not in old else []
            public = redacted(line, hits)
            if not (hits and public in sent[name] and public in old) or public in new:
                continue
            if reworded := _most_like(public, [x for x in new if x not in old]):
                restored = reworded
                for hit in hits:
                    value = line[hit.start : hit.end]
                    placeholder = redacted(value, [hit._replace(start=0, end=len(value))])
                    restored = restored.replace(placeholder, value, 1)
                bases[name] = bases[name].replace(_raw(public), _raw(line), 1)
                others[name] = others[name].replace(_raw(reworded), _raw(restored), 1)
    if bases == base.files:
        return divergence
    base, shared = map(divergence.area.version_of, (bases, others))
    return replace(divergence, as_merged=Difference(base, local, shared))


def _most_like(line: str, others: list[str]) -> str:
    scored = ((likeness(_raw(line).split(), _raw(other).split(), ALIKE), other) for other in others)
    score, best = max(scored, default=(0, ""))
    return best if score else ""


def _raw(line: str) -> bytes:
    return line.encode(errors="surrogateescape")
