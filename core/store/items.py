"""An item is anything that wants a decision. It brings its own evidence and its own choices."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.files import FileMerge, Files, merge_files
from notedesk.core.text.merge.markers import Markers
from notedesk.core.text.merge.model import Merge, Side

if TYPE_CHECKING:  # most inboxes hold no merge
    from notedesk.core.text.merge.draft import Draft, Pick
    from notedesk.core.text.merge.provenance import Cause, PastText

R = TypeVar("R")

_LABEL = 14  # characters


class Group(Enum):
    """The inbox's parts, in the order of harm."""

    DECIDE = "Needs a decision"
    FLAGGED = "Changed, and may be dangerous"
    NOT_LOADED = "What your agent is not getting"
    PROPOSED = "Proposed by your agent"
    READ_FIRST = "Changed: read these first"
    CHANGED = "Changed since your last review"
    UPSTREAM = "Came with git, and is merged upstream"
    ACCEPTED_ELSEWHERE = "Accepted on another machine"
    WARNING = "Wrong advice"
    CLEAN = "Applies cleanly"
    APPROVE = "To approve"
    TIDINESS = "Tidiness"
    JOURNALS = "Work logs that were added to"
    DEFERRED = "Deferred"
    HOST_OWNED = "About this machine"
    SENT = "Sent proposals"

    @property
    def key(self) -> str:
        """For JSON."""
        return self.name.lower().replace("_", "-")

    @property
    def is_collapsed(self) -> bool:
        return self in _COLLAPSED

    @property
    def is_change(self) -> bool:
        return self.is_vouched_for or self in _UNREAD

    @property
    def is_vouched_for(self) -> bool:
        """Someone has read these changes, so one key takes them apart from the rest."""
        return self in (Group.UPSTREAM, Group.ACCEPTED_ELSEWHERE)


_COLLAPSED = (Group.TIDINESS, Group.JOURNALS, Group.DEFERRED, Group.HOST_OWNED, Group.SENT)
_UNREAD = (Group.FLAGGED, Group.READ_FIRST, Group.CHANGED, Group.JOURNALS)
_ORDER = {group: position for position, group in enumerate(Group)}


class Remark(NamedTuple):
    text: str
    is_heading: bool = False


class Excerpt(NamedTuple):
    """A file's source; around one line of it, where `line` is given."""

    title: str
    text: str
    line: int = 0
    marks: tuple[tuple[int, int], ...] = ()  # stretches of the text to point out


class QuotedLine(NamedTuple):
    """One line of a file. The whole text comes too, since that decides what is masked."""

    path: str
    text: str
    line: int


class Changes(NamedTuple):
    title: str
    merge: Merge
    path: str  # only a Markdown file has paragraphs and headings
    names: "SideNames | None" = None  # where the sides are not Local and Shared


class BeforeAndAfter(NamedTuple):
    before: str
    after: str
    path: str = ""  # where it may be no note


class SideBySide(NamedTuple):
    left: Excerpt
    right: Excerpt


class Preview(NamedTuple):
    """What a choice would write."""

    plan: Callable[[], Plan]


Evidence = Remark | Excerpt | QuotedLine | Changes | BeforeAndAfter | SideBySide | Preview


@dataclass(frozen=True)
class Answer:
    """What the one who decides adds to a choice."""

    text: str = ""  # the reply to the choice's question
    why: str = ""
    recheck: str = ""
    by: Actor = Actor.PERSON
    # Where it is decided among others: each file as the plans before it leave that file.
    earlier: Mapping[Path, bytes | None] = field(default_factory=dict)


class Question(NamedTuple):
    prompt: str
    draft: str = ""


@dataclass(frozen=True)
class Choice:
    action: str  # a name in the workbench's table of actions
    does: str
    plan: Callable[[Answer], Plan]
    question: Question | None = None
    confirm: bool = False  # show the plan before applying it
    stays: bool = False  # the item is still there afterwards
    label: str = ""  # the footer's word for it, where the action's own would mislead
    sends: Excerpt | None = None  # making the plan sends this text away, so it is confirmed first


class SideName(NamedTuple):
    title: str  # a word or two, which a screen may put in capitals
    caption: str = ""  # which version it is, such as a branch, a commit or a day
    is_literal: bool = False  # the title is a name, such as a branch's, and keeps its case

    @property
    def phrase(self) -> str:
        """For the middle of a sentence."""
        return self.title if self.is_literal else f"the {self.title.lower()}"

    @property
    def key_label(self) -> str:
        """For a footer. Branches differ at their ends more often than at their starts."""
        word = self.title if self.is_literal else self.title.lower()
        return word if len(word) <= _LABEL else f"…{word[1 - _LABEL :]}"


class SideNames(NamedTuple):
    local: SideName
    base: SideName
    shared: SideName  # the other side, wherever it comes from


class MergeSource(ABC):
    """Three sides and a way to write the result: all that Resolve, `diff` and `resolve` know."""

    greeting = ""  # why Resolve opens, where nobody asked for it

    def __init__(self, *, id: str, path: str, label: str = "") -> None:
        self.id = id  # that of its item; a saved draft goes by it
        self.path = path
        self.label = label or path

    @property
    @abstractmethod
    def sides(self) -> Difference[Files]: ...

    @property
    @abstractmethod
    def names(self) -> SideNames: ...

    @abstractmethod
    def plan(self, draft: "Draft", answer: Answer) -> Plan:
        """Writes `draft.contents`, with whatever else this source must do or record."""

    @cached_property
    def files(self) -> list[FileMerge]:
        return merge_files(self.sides)

    def past(self, side: Side, file: str) -> list["PastText"]:
        """The commits that led to one side of a file, newest first, where git knows them."""
        return []

    def causes(self, file: FileMerge, side: Side) -> list[list["Cause"]]:
        """For each of the file's hunks. It may run git."""
        from notedesk.core.text.merge.provenance import causes

        past = self.past(side, file.name) if file.merge.has_base else []
        return causes(file.merge.hunks, side, past)

    def doubled(self, draft: "Draft") -> list[str]:
        return draft.doubled()

    def can_be_drafted(self) -> bool:
        """False where only a whole side can be chosen. Raises if something must be mended first."""
        return self.sides.local is not None and self.sides.other is not None

    def draft(self, picks: Mapping[str, "Pick"] | None = None) -> "Draft":
        from notedesk.core.text.merge.draft import Draft

        local, base, shared = (name.title for name in self.names)
        return Draft(self.files, picks, Markers(local, base, shared))


class Revised(NamedTuple):
    """One file's change, for whoever reviews many by their text."""

    texts: Callable[[], tuple[bytes | None, bytes | None]]  # before, and after
    settle: Callable[[Answer, bytes | None], Plan]  # accepts that text in place of the second
    remarks: tuple[str, ...] = ()  # to be read before deciding


class ContestedError(NotedeskError):
    """A plan cannot be made until a person has chosen. The workbench opens Resolve on it."""

    def __init__(self, message: str, hint: str, source: Callable[[Host], MergeSource]) -> None:
        super().__init__(message, hint)
        self.source = source  # given the host that is to apply its plan


@dataclass(frozen=True)
class Item:
    id: str
    kind: str
    path: str
    why: str
    group: Group
    brief: str  # a few words for the list
    evidence: Callable[[], Sequence[Evidence]]
    choices: tuple[Choice, ...] = ()
    refusal: str = ""  # why a choice that one might expect is missing
    label: str = ""  # shown in place of the path
    word: str = ""  # shown in place of the kind
    keywords: str = ""  # more words for a filter to match
    is_note: bool = False  # its path is a note of the tree, as it stands, and can be edited
    file: Path | None = None  # to edit, where it is not a note of the tree
    merge: MergeSource | None = None  # where it can be decided change by change
    by_change: MergeSource | None = None  # where each change can be kept or reverted
    members: tuple["Item", ...] = ()  # where it stands for several, to decide one by one instead
    revision: Revised | None = None
    compared: tuple[str, ...] = ()  # the files, where it is reviewed by the text lost and moved
    is_an_index: bool = False
    is_flagged: bool = False  # by the guard, so it is never accepted among others
    facts: Mapping[str, object] = field(default_factory=dict)  # more keys for its JSON
    rank: float = 0  # within its group, the lowest first
    headline: str = ""  # for when it is the worst, where its name and `why` would not say it well
    awaits_transcript: bool = False  # it is so new that its write may not be recorded yet
    can_be_fitted: bool = False  # its page is too long, and opens in Fit
    line: int = 0  # of its file, where an editor should open

    @property
    def harm(self) -> tuple[int, float]:
        """The worst is the least."""
        return _ORDER[self.group], self.rank

    @property
    def leaves(self) -> list["Item"]:
        """Itself, or the single items that it stands for."""
        return [leaf for member in self.members for leaf in member.leaves] or [self]

    def choice(self, action: str) -> Choice | None:
        return next((choice for choice in self.choices if choice.action == action), None)

    def to_json(self) -> dict[str, object]:
        core = {"id": self.id, "kind": self.kind, "path": self.path, "why": self.why}
        return {**core, "group": self.group.key, **self.facts}


def in_order(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=attrgetter("harm"))


class Concern(NamedTuple):
    """Why an empty inbox would not mean that all is well."""

    brief: str  # for a status bar
    text: str


class Source(Generic[R]):
    """What one feature brings to the inbox. `desk/sources.py` lists them all.

    `R` is as much of a snapshot as it needs. It only reads.
    """

    def __init__(self, reading: R) -> None:
        self.reading = reading

    def conflicts(self) -> Iterable[Item]:
        """Notes with two texts. A path has one at a time, and its other merges and warnings wait."""
        return ()

    def items(self) -> Iterable[Item]:
        return ()

    def proposed(self) -> Iterable[Item]:
        """Files as an agent would have them. The project compares them, and lists their groups."""
        return ()

    def concerns(self) -> Iterable[Concern]:
        return ()

    def notices(self) -> Iterable[str]:
        """To be said once."""
        return ()

    def regarding_change(self, item: Item, key: str, hash_: str | None) -> Item:
        """The item for a file's change since the last review, with what this source knows of it."""
        return item

    def completed(self, plan: Plan) -> Plan:
        """A decision's plan, with whatever this source needs to go with it."""
        return plan
