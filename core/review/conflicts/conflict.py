"""What these conflicts have in common: one file, two versions of it, and a way to settle it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none, short_id
from notedesk.core.base.strings import count
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.conflicts.unread import without_unread
from notedesk.core.review.conflicts.working_file import State, WorkingFile
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.items import Answer, MergeSource, SideName
from notedesk.core.store.plan import Acceptance, Change, Plan
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.draft import Draft, Pick
from notedesk.core.text.merge.files import WHOLE, Files, as_files
from notedesk.core.text.merge.model import Side
from notedesk.core.text.merge.style import is_text, normalise

GARBLED = "Its conflict markers do not pair up, so the sides cannot be told apart."
UNGARBLE = "Edit the file to mend or remove them, or revert the change that brought them."


class Conflict(MergeSource):
    subject: str  # in JSON
    afterwards = ""  # what writing also does, as the end of a sentence

    def __init__(self, key: str, path: str, file: Path, working: WorkingFile) -> None:
        # A saved draft must not be laid over a file that was settled by hand after it.
        settled = digest_or_none(working.content) if working.state is State.SETTLED else None
        super().__init__(id=short_id(self.subject, key, settled), path=path)
        self.file = file
        self.working = working

    @property
    @abstractmethod
    def situation(self) -> str:
        """Why it is in the inbox."""

    @property
    def facts(self) -> dict[str, object]:
        return {}

    @property
    def is_trusted(self) -> bool:
        """Whether a merge with no conflict may be applied along with others, unread."""
        return True

    @property
    def sides(self) -> Difference[Files]:
        return as_files(self.working.sides)

    @cached_property
    def open_count(self) -> int:
        return sum(file.merge.open_count for file in self.files)

    @property
    def lacking(self) -> list[Side]:
        return [side for side in Side if self.content_of(side) is None]

    @property
    def brief(self) -> str:
        if self.working.state in (State.SETTLED, State.GARBLED):
            return (
                "settled, not staged" if self.working.state is State.SETTLED else "broken markers"
            )
        if self.lacking:
            return "gone from " + " and ".join(self.name_of(side).phrase for side in self.lacking)
        return f"{self.open_count} to decide" if self.open_count else "merges"

    @property
    def gist(self) -> str:
        """For its row in the inbox."""
        return f"{self.subject}: {self.brief}"

    @property
    def needs_a_side(self) -> bool:
        """Whether merging the texts would leave the question open."""
        return bool(self.lacking)

    def taking(self, side: Side) -> str:
        """What taking a side that has the note does."""
        name, is_whole = self.name_of(side).phrase, self.working.state is State.UNTOUCHED
        return f"takes {name} whole" if is_whole else f"takes {name} in every conflict"

    def name_of(self, side: Side) -> SideName:
        return self.names.local if side is Side.LOCAL else self.names.shared

    def content_of(self, side: Side) -> bytes | None:
        return self.working.sides.local if side is Side.LOCAL else self.working.sides.other

    def can_be_drafted(self) -> bool:
        if self.working.state is State.GARBLED:
            raise NotedeskError(GARBLED, UNGARBLE)
        is_settled = self.working.state is State.SETTLED
        return super().can_be_drafted() and (not is_settled or self._settled_text is not None)

    def draft(self, picks: Mapping[str, Pick] | None = None) -> Draft:
        draft = super().draft(picks)
        if not picks and (text := self._settled_text) is not None:
            draft.edit_file(self.files[0], text)
        return draft

    def plan(self, draft: Draft, answer: Answer) -> Plan:
        if not self.can_be_drafted() and self.working.state is State.SETTLED:
            return self.as_it_stands(answer)
        content = draft.contents(self.label).get(WHOLE, self.working.sides.local)
        if content is not None and normalise(content) == self._settled_text:
            return self.as_it_stands(answer)
        return self.write(content, f"Merged {self.label}", answer)

    def as_it_stands(self, answer: Answer) -> Plan:
        return self.write(self.working.content, f"Settled {self.label} as it stands", answer)

    def take(self, side: Side, answer: Answer) -> Plan:
        return self.write(self.content_of(side), self.title_of_taking(side), answer)

    def title_of_taking(self, side: Side) -> str:
        how = "Deleted" if side in self.lacking else f"Took {self.name_of(side).phrase} for"
        return f"{how} {self.label}"

    def write(self, content: bytes | None, title: str, answer: Answer) -> Plan:
        change = Change(self.file, self.path, self.working.content, content)
        later = self.working.later_sides
        remark = f"It is still in conflict with {count(later, 'more side')}." if later else ""
        return Plan(title, (change,), by=answer.by, remark=remark)

    def accepting(self, plan: Plan, host: Host, key: str, was: str = "") -> Plan:
        """With what the person has read of the file that it writes. `was` is its key until now."""
        hunks = (hunk for file in self.files for hunk in file.merge.hunks)
        result, accepted = plan.changes[0].after, Accepted(host).text_of(was or key)
        read = without_unread(result, accepted, self.working, hunks)
        return replace(plan, accepts=(Acceptance(key, read),))

    @property
    def _settled_text(self) -> str | None:
        """What a person made of it by hand, if that can be shown change by change."""
        content, has_hunks = self.working.content, self.files and not self.files[0].whole
        is_settled = self.working.state is State.SETTLED and has_hunks
        return (
            normalise(content) if is_settled and content is not None and is_text(content) else None
        )


class Opening(NamedTuple):
    """A conflict that is known of, and not yet read. Reading it may fail."""

    subject: str
    path: str
    read: Callable[[], Conflict]
