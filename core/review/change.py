"""One file that differs from its accepted text."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum, auto
from pathlib import Path

from notedesk.core.notes.git_history import Authorship
from notedesk.core.review.weighing import Extent

CHANGE = "change"  # the target of a decision about one, in the ledger


class ChangeKind(StrEnum):
    ADDED = "added"
    EDITED = "edited"  # or renamed
    DELETED = "deleted"


class Weight(IntEnum):
    """Why a change stands where it does in a review. The first that applies counts."""

    FLAGGED = auto()
    OVERWRITES = auto()  # text that a person chose to keep over shared's
    ALWAYS_LOADED = auto()
    DELETED = auto()
    LOSES_TEXT = auto()
    ORDINARY = auto()
    JOURNAL = auto()  # that was only added to


@dataclass(frozen=True, kw_only=True, slots=True)
class FileChange:
    key: str
    path: str
    file: Path
    kind: ChangeKind
    hash: str | None  # of the text now
    renamed_from: str | None
    extent: Extent
    weight: Weight
    dangers: list[str]
    kept_on: datetime | None  # when a person chose the text that this overwrites
    when: datetime | None
    authorship: Authorship | None

    @property
    def old_key(self) -> str:
        return self.renamed_from or self.key

    def to_json(self) -> dict[str, object]:
        return {
            "path": self.path,
            "file": str(self.file),
            "kind": self.kind,
            "added": self.extent.added,
            "removed": self.extent.removed,
            "renamedFrom": self.renamed_from,
            "time": self.when and self.when.isoformat(timespec="seconds"),
            "commit": self.authorship and self.authorship.commit,
            "author": self.authorship and self.authorship.author,
            "commitSubject": self.authorship and self.authorship.subject,
            "flags": self.dangers,
        }
