"""The origins of one change, or of all that a file says."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.strings import count
from notedesk.core.notes.header import read_header
from notedesk.core.review.origins.accounting import account_of, is_partly_in
from notedesk.core.review.origins.copying import CopySource
from notedesk.core.review.origins.telling import UNACCOUNTED, WriteOrigin, secrets_of
from notedesk.core.review.origins.wildcards import writes_to
from notedesk.core.review.origins.writes import AgentWrite, Writes
from notedesk.core.store.items import Evidence
from notedesk.core.text.guard.masking import KnownSecrets
from notedesk.core.text.merge.units import says_something

_MOST_TOLD, _MOST_LISTED = 3, 50


class Provenance(NamedTuple):
    origins: list[WriteOrigin]  # newest first
    secrets: KnownSecrets
    sources: list[CopySource]  # of words that are still there
    unexplained: int = 0  # new lines

    @property
    def outside(self) -> CopySource | None:
        return next((source for source in self.sources if source.is_outside), None)

    def in_brief(self, but: CopySource | None = None) -> list[str]:
        said = list(dict.fromkeys(origin.sentence() for origin in self.origins))
        if rest := len(said[_MOST_TOLD:]):
            said[_MOST_TOLD:] = [f"And {count(rest, 'earlier write')}."]
        said += [f"Some words are from {s.kind}: {s.name}" for s in self.sources if s != but]
        if self.origins and self.unexplained:
            said.append(f"No transcript accounts for {count(self.unexplained, 'new line')}.")
        return [self.secrets.mask(each) for each in said or [UNACCOUNTED]]

    def in_full(self) -> Iterator[Evidence]:
        for origin in self.origins:
            yield from origin.in_full(self.secrets)


def story_of_change(writes: Writes, file: Path, before: str, after: str) -> Provenance:
    account = account_of(writes_to(writes, file), before, after, file)
    if not account.writes and not before:
        named = writes.named_in_header(file, after)
        account = account_of(named, before, after, None)._replace(writes=named)
    story = _story(writes, account.writes, before, after)
    return story._replace(unexplained=account.unexplained if account.by_line else 0)


def story_of_file(writes: Writes, file: Path, text: str) -> Provenance:
    found = list(islice(writes_to(writes, file), _MOST_LISTED))
    named = writes.named_in_header(file, text) if not found[_MOST_LISTED - 1 :] else []
    sessions = {write.touch.session for write in found}
    return _story(writes, found + [w for w in named if w.touch.session not in sessions], "", text)


def story_of_version(writes: Writes, own: list[AgentWrite], before: str, after: str) -> Provenance:
    account = account_of(own, before, after, None)
    return _story(writes, account.writes, before, after)._replace(unexplained=account.unexplained)


def passages_of(
    writes: Writes, own: list[AgentWrite], text: str
) -> Iterator[tuple[int, WriteOrigin | None]]:
    """The number of each one's first line, from 0, with the write that brought it."""
    by_line, last = account_of(own, "", text, None).by_line, list[AgentWrite | None]()
    start = read_header(text).length
    for number, line in enumerate(map(str.strip, text.split("\n"))):
        if number >= start and says_something(line) and [write := by_line.get(line)] != last:
            yield number * bool(last), write and WriteOrigin(writes, write)
            last = [write]


def _story(writes: Writes, own: list[AgentWrite], before: str, after: str) -> Provenance:
    origins = [WriteOrigin(writes, write) for write in own]
    sources = (
        source
        for origin in origins
        for source, sentences in origin.copies
        if is_partly_in(after, [sentence for sentence in sentences if sentence not in before])
    )
    secrets = secrets_of(own, before, after) if own else KnownSecrets()
    return Provenance(origins, secrets, list(dict.fromkeys(sources)))
