"""The two tracks that a commit goes by: what it last took, and what a person has since accepted."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from notedesk.core.store.accepted import file_of
from notedesk.core.store.baselines import Baselines, Standing
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Actor

MENDED = "A git hook changed"  # begins the title of the one observed change that counts as ours


class Anchor(NamedTuple):
    """A commit of ours gave a file this text, with every step up to that entry's."""

    hash: str
    entry: str
    skipped: list[str]  # but for these entries', which waited for another file


class Committed(Baselines[Anchor]):
    """By the path in the repository. The journal has no text that equals a partly committed file."""

    name, row = "committed", Anchor

    def versions_in(self, row: Anchor) -> Iterable[str]:
        return ()  # git has it


class ReviewedText(NamedTuple):
    hash: str | None  # None for a deletion
    timestamp: str  # of the acceptance


class Reviewed(Baselines[ReviewedText]):
    """The texts that a person has accepted in so many words, with their later edits and moves."""

    name, row = "reviewed", ReviewedText

    def by_file(self) -> dict[Path, ReviewedText]:
        tree = self.host.tree.resolve()
        return {Path(os.path.normpath(tree / key)): row for key, row in self.rows().items()}

    def sees(self, entry: JournalEntry) -> bool:
        return entry.by is Actor.PERSON and is_ours(entry)

    def moves(self, standing: Standing) -> Iterator[tuple[str, ReviewedText | None]]:
        _, entry, withdrawn = standing
        steps = {step.name: step for step in entry.steps}
        for name, step in steps.items():
            origin = steps.get(entry.renames.get(name, name), step)
            was = self.get(self._key(origin.file))
            if step.after is None:  # that is Notedesk's own change now
                yield self._key(step.file), None
            elif was and was.hash == origin.before:
                yield self._key(step.file), was._replace(hash=step.after)
        for key in entry.accepts.keys() - withdrawn:
            real = os.path.realpath(file_of(self.host, key))
            yield self._key(real), ReviewedText(entry.accepts[key], entry.timestamp)

    def versions_in(self, row: ReviewedText) -> Iterable[str]:
        return ()  # only the file itself is ever committed

    def _key(self, real: str) -> str:
        """From the tree, which may move."""
        return os.path.relpath(real, self.host.tree.resolve())


def is_ours(entry: JournalEntry) -> bool:
    return not entry.observed or entry.title.startswith(MENDED)
