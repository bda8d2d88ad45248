"""Drafts a commit message from the titles of what was decided."""

from collections import Counter
from collections.abc import Sequence

from notedesk.core.base.strings import count, one_line, one_name
from notedesk.core.store.events import CURATION
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Actor
from notedesk.core.text.guard import safe

_LONGEST_SUBJECT = 72
_LISTED = 40
_BY = {Actor.PERSON: "", Actor.AGENT: " (by an agent)", Actor.POLICY: " (unattended)"}


def drafted(entries: Sequence[JournalEntry], accepted: Sequence[str]) -> str:
    # An acceptance is told by the note's name, and only if the note goes in.
    entries = [entry for entry in entries if entry.steps or not entry.accepts]
    entries = [entry for entry in entries if not entry.observed]  # a hook's mend is no decision
    told = [entry for entry in entries if not entry.bookkeeping] or entries
    titles = [one_line(safe(entry.title)).removeprefix("Redid: ") + _BY[entry.by] for entry in told]
    titles += [f"Accepted {one_name(safe(name))}" for name in accepted]
    number = sum(map(_decisions_in, told)) + len(accepted)
    titles = [title + f" ({times} times)" * (times > 1) for title, times in Counter(titles).items()]
    if len(titles) == 1 and len(subject := f"Notes: {titles[0]}") <= _LONGEST_SUBJECT:
        return subject
    if not titles:
        return "Notes: record decisions"
    bullets = [f"- {title}" for title in titles[:_LISTED]]
    if len(titles) > _LISTED:
        bullets.append(f"- and {len(titles) - _LISTED:,} more")
    subject = f"Notes: {count(number, 'change')}"
    return "\n".join([subject, "", *bullets])


def _decisions_in(entry: JournalEntry) -> int:
    """One entry may fix many findings. A move's own record of its new name is no decision."""
    curated = (event for event in entry.events if event.get("eventType") == CURATION)
    return sum(event["decision"] != "renamed" for event in curated) or 1
