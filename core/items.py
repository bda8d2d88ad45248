"""An item is anything that wants a decision. It brings its own evidence and its own choices."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from notedesk.core.merge.model import Merge
from notedesk.core.store.plan import Actor, Plan


class Group(Enum):
    DECIDE = "Needs a decision"
    CLEAN = "Applies cleanly"
    WARNING = "Warnings and suggestions"
    DEFERRED = "Deferred"
    HOST_OWNED = "Host-owned"

    @property
    def is_collapsed(self) -> bool:
        return self in (Group.DEFERRED, Group.HOST_OWNED)


class Remark(NamedTuple):
    text: str


class Excerpt(NamedTuple):
    """A file's source; around one line of it, where `line` is given."""

    title: str
    text: str
    line: int = 0
    marks: tuple[tuple[int, int], ...] = ()  # stretches of the text to point out


class Changes(NamedTuple):
    title: str
    merge: Merge


class SideBySide(NamedTuple):
    left: Excerpt
    right: Excerpt


class Preview(NamedTuple):
    """What a choice would write."""

    plan: Callable[[], Plan]


Evidence = Remark | Excerpt | Changes | SideBySide | Preview


@dataclass(frozen=True)
class Answer:
    """What the one who decides adds to a choice."""

    text: str = ""  # the reply to the choice's question
    why: str = ""
    recheck: str = ""
    by: Actor = Actor.PERSON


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
    sends: Excerpt | None = None  # making the plan sends this text away, so it is confirmed first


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
    file: Path | None = None  # to edit, where it is not a note of the tree
    facts: Mapping[str, object] = field(default_factory=dict)  # more keys for its JSON

    def choice(self, action: str) -> Choice | None:
        return next((choice for choice in self.choices if choice.action == action), None)

    def to_json(self) -> dict[str, object]:
        group = self.group.name.lower().replace("_", "-")
        core = {"id": self.id, "kind": self.kind, "path": self.path, "why": self.why}
        return {**core, "group": group, **self.facts}
