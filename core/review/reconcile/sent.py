"""Proposals that have left this host, and the commit of shared in which each one arrived."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest, short_id
from notedesk.core.base.paths import read_file
from notedesk.core.notes.header import read_header
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.clone import Clone, Commit, Touch
from notedesk.core.review.reconcile.patches import FENCED_PATCH, FilePatch, found_in, read_patch
from notedesk.core.review.reconcile.review_files import PROPOSALS
from notedesk.core.store.ledger import Ledger
from notedesk.core.text.markdown.links import is_markdown
from notedesk.core.text.merge.style import normalise

SENT_AS, AS_BRANCH = "Sent as ", "the branch "
DRAFTED_AT = "shared"  # in a draft's header: the commit that its patch was made against

# Shares of a change's words. Less will do where the commit's subject names the proposal.
_REWORDED, _REWORDED_IF_NAMED = 0.7, 0.4
_FEWEST_WORDS = 4  # in less, one other word is another meaning
_CLOCKS_DIFFER_BY = timedelta(minutes=10)
_MOST_NEW_FILES = 500
_CACHED_AS = "arrivals"  # rows of a patch's number, a commit's order and a path


class Sent(NamedTuple):
    file: Path
    content: bytes
    is_for_skills: bool
    patches: list[FilePatch]
    drafted_at: str  # empty in drafts of the first release
    when: datetime
    place: str  # an issue's URL, or a branch
    is_dropped: bool

    @property
    def branch(self) -> str:
        return self.place.removeprefix(AS_BRANCH) if self.place.startswith(AS_BRANCH) else ""

    def is_named_in(self, subject: str) -> bool:
        """A merge names the branch, and a squash repeats the title."""
        title = text_of(self.content).partition("\n# ")[2].partition("\n")[0]
        return any(name and name in subject for name in (self.branch, title))


class Arrival(NamedTuple):
    patch: FilePatch
    commit: Commit
    order: int  # of the commit; 0 is the newest
    path: str  # a new note may have been given another


class SentOutcome(NamedTuple):
    sent: Sent
    arrivals: list[Arrival]

    @property
    def is_listed(self) -> bool:
        return not (self.is_merged or self.sent.is_dropped)

    @property
    def is_merged(self) -> bool:
        """A new note is, with or without its index entry; and changed lines are, whatever the modes."""
        arrived = [arrival.patch for arrival in self.arrivals]
        patches = self.sent.patches
        needed = [p for p in patches if p.is_new] or [p for p in patches if p.runs] or patches
        return bool(arrived) and all(patch in arrived for patch in needed)


def sent_folder(host: Host) -> Path:
    return host.runs / "review" / PROPOSALS / "sent"


def dropped_folder(host: Host) -> Path:
    """They are kept, because one may yet be merged and come back."""
    return sent_folder(host) / "dropped"


def read_sent(host: Host, ledger: Ledger) -> Iterator[Sent]:
    for folder in (sent_folder(host), dropped_folder(host)):
        for file in sorted(folder.glob("*.md")):
            with suppress(NotedeskError, OSError):
                if not file.is_symlink() and (content := read_file(file)):
                    yield _sent(file, content, ledger, is_dropped=folder != sent_folder(host))


def _sent(file: Path, content: bytes, ledger: Ledger, *, is_dropped: bool) -> Sent:
    text = text_of(content)
    header, patch = read_header(text), FENCED_PATCH.search(text)
    events = ledger.curation_of(f"review/{PROPOSALS}/{file.name}")
    sending = next((event for event in reversed(events) if event.decision == "sent"), None)
    when = clock.parse_timestamp(sending.timestamp) if sending else None
    return Sent(
        file=file,
        content=content,
        is_for_skills=header.text("target") == "skills",
        patches=read_patch(patch[2] if patch else ""),
        drafted_at=header.text(DRAFTED_AT),
        when=when or datetime.fromtimestamp(file.stat().st_mtime, UTC),
        place=sending.rationale.removeprefix(SENT_AS) if sending else "",
        is_dropped=is_dropped,
    )


def fates(host: Host, ledger: Ledger, notes: Clone, skills: Clone) -> list[SentOutcome]:
    """Cached until shared moves on, because they are looked for in all of its later commits."""
    every = list(read_sent(host, ledger))
    known = (host.cache.get(_CACHED_AS) or {}) if every else {}
    rows, found = {}, []
    for sent in every:
        clone = skills if sent.is_for_skills else notes
        try:
            key = short_id(
                digest(sent.content), sent.when, sent.place, clone.head, clone.is_shallow
            )
            rows[key] = known[key] if key in known else _places(sent, clone)
            arrivals = [
                Arrival(sent.patches[number], touch.commit, order, path)
                for number, order, path in rows[key]
                for touch in clone.touches.get(path, ())
                if touch.order == order
            ]
        except NotedeskError:  # comparing the clone's area reports its damage
            arrivals = []
        found.append(SentOutcome(sent, arrivals))
    if rows != known:
        host.cache.put(_CACHED_AS, rows)
    return found


def _places(sent: Sent, clone: Clone) -> list[list[Any]]:
    """It goes by the text, because a squash or a rebase leaves nothing of our commit."""
    later = _touches_since(sent, clone)
    steps = (
        _arrival(sent, patch, later.get(patch.path, []), clone)
        or _under_another_name(sent, patch, later, clone)
        for patch in sent.patches
    )
    return [[number, step.touch.order, step.path] for number, step in enumerate(steps) if step]


class _Step(NamedTuple):
    path: str
    touch: Touch
    previous: Touch | None


def _touches_since(sent: Sent, clone: Clone) -> dict[str, list[_Step]]:
    """For each path, oldest first."""
    every = (touch for touches in clone.touches.values() for touch in touches)
    start = next((touch.order for touch in every if touch.commit.id == sent.drafted_at), None)

    def is_later(touch: Touch) -> bool:
        if start is None:
            return touch.commit.when >= sent.when - _CLOCKS_DIFFER_BY
        return touch.order < start

    return {
        path: [
            _Step(path, touch, touches[at + 1] if at + 1 < len(touches) else None)
            for at, touch in reversed(list(enumerate(touches)))
            if is_later(touch)
        ]
        for path, touches in clone.touches.items()
        if is_later(touches[0])
    }


def _arrival(sent: Sent, patch: FilePatch, steps: list[_Step], clone: Clone) -> _Step | None:
    if patch.mode is not None:
        modes = ((step, step.touch.blob.mode if step.touch.blob else "") for step in steps)
        return next((step for step, mode in modes if mode == patch.mode), None)
    sides = (side for step in steps for side in (step.touch, step.previous))
    clone.preload(side.blob for side in sides if side and side.blob)
    for path, touch, previous in steps:
        before, after = (
            normalise(clone.read(side.blob)) if side and side.blob else None
            for side in (previous, touch)
        )
        if before is None and not patch.is_new:  # a shallow clone has lost what came before
            before = "\n".join(dict.fromkeys(x for run in patch.runs for x in run.context))
        found = found_in(patch.runs, before or "", after or "")
        is_reworded = found.share >= _REWORDED and found.words >= _FEWEST_WORDS
        is_named = found.share >= _REWORDED_IF_NAMED and sent.is_named_in(touch.commit.subject)
        if found.share == 1 or is_reworded or is_named:
            return _Step(path, touch, previous)
    return None


def _under_another_name(
    sent: Sent, patch: FilePatch, later: dict[str, list[_Step]], clone: Clone
) -> _Step | None:
    if not patch.is_new:
        return None
    firsts = (steps[0] for path, steps in later.items() if is_markdown(path))
    created = [step for step in firsts if step.previous is None]
    return _arrival(sent, patch, created[:_MOST_NEW_FILES], clone)
