"""The lessons that were saved with an error on this machine, as one tree's journal tells.

The ledger and the notes may travel between one person's machines, and the journal never does.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import cache, partial
from posixpath import dirname
from typing import NamedTuple, TypedDict

from notedesk.core.base.decoding import text_of
from notedesk.core.base.hashing import short_id
from notedesk.core.base.records import read_rebuildable, write_json
from notedesk.core.base.regexes import lazy
from notedesk.core.base.state_folder import Stored
from notedesk.core.base.strings import one_line
from notedesk.core.notes.note import body_of, quoted_ending
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.page import Page
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.fixes.private_names import private_names, telling_names
from notedesk.core.store import journal
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.versions import VersionStore

_PENDING = ".pending/"
_BLANK_LINE = lazy(r"\n[ \t\r]*+\n")
_LABEL = lazy(r"(?:Error|Kind|Date): |# ")


class ErrorAndFix(NamedTuple):
    error: str
    fix: str

    @property
    def key(self) -> str:
        return short_id(*self)


class LessonStanding(StrEnum):
    UNREVIEWED = "unreviewed"  # it was saved with approval off
    PENDING = "pending"
    APPROVED = "approved"


@dataclass(frozen=True)
class Saved:
    key: str  # of the lesson, so that no text outlives its note here
    path: str  # where it was saved
    timestamp: str
    standing: LessonStanding
    names: list[str]  # found once, so that none is sent when a project is later moved or deleted


class _LessonsFile(TypedDict):
    journal: int
    lessons: list[Saved]


def lesson_in(path: str, text: str) -> ErrorAndFix | None:
    """Every template ends with the lesson's own words."""
    note = Page(path, text).note
    fix = one_line(_BLANK_LINE.split(body_of(text, note.header_length).strip())[-1])
    is_words = bool(quoted_ending(text.replace("\r\n", "\n"))) or not _LABEL.match(fix)
    return ErrorAndFix(one_line(note.error), fix) if note.error and is_words else None


def _paths_of(path: str, ledger: Ledger) -> list[str]:
    """Now, before its moves, and while it waited for approval."""
    return [path, *(str(e.own.get("savedAs", e.path)) for e in ledger.curation_of(path))]


class SavedHere:
    """Kept in a file, because the texts that the journal names are pruned in time."""

    def __init__(self, host: Host) -> None:
        self._host, self._versions = host, VersionStore(host)
        self._names = cache(partial(private_names, host))  # it starts git several times
        stored = read_rebuildable(host.state / Stored.LESSONS, _LessonsFile)
        stored = stored or _LessonsFile(journal=0, lessons=[])
        self.lessons = stored["lessons"]
        self._known = {saved.timestamp for saved in self.lessons}
        self._read_before, self._read = stored["journal"], journal.last_number(host)
        # An entry that is written just now is read again next time, which does no harm.
        for entry in journal.read_journal(host, after=self._read_before).entries:
            if not (entry.undoes or entry.observed):
                self._note_saves(entry)
                self._note_approvals(entry)

    def remember(self) -> None:
        if self._read != self._read_before:
            rows = [asdict(saved) for saved in self.lessons]
            write_json(self._host.state / Stored.LESSONS, {"journal": self._read, "lessons": rows})

    def is_new(self, saved: Saved) -> bool:
        """Whether it was saved since they were last remembered."""
        return saved.timestamp not in self._known

    def standing(self, tree: Tree, ledger: Ledger) -> Iterator[tuple[Saved, str, ErrorAndFix]]:
        """A lesson is known by its words wherever it moves, and by its path once it is reworded."""
        by_key = {s.key: s for s in self.lessons if s.standing is not LessonStanding.PENDING}
        cards = tree.note_cards(Trait.FIXES_AN_ERROR) if by_key else ()
        current = (card.path for card in cards if tree.is_current(card.path))
        lessons = {path: lesson for path in current if (lesson := lesson_in(path, tree.text(path)))}
        unchanged = {lesson.key for lesson in lessons.values()}
        by_path = {saved.path: saved for key, saved in by_key.items() if key not in unchanged}
        for path, lesson in lessons.items():
            reworded = (by_path[was] for was in _paths_of(path, ledger) if was in by_path)
            if saved := by_key.get(lesson.key) or next(reworded, None):
                yield saved, path, lesson

    def _note_saves(self, entry: JournalEntry) -> None:
        saves = {e["path"]: e["notedesk"] for e in entry.events if e["decision"] == "saved"}
        for step in (step for step in entry.steps if step.name in saves):
            if key := self._key(step.name, step.after):
                waits = step.name.startswith(_PENDING)
                standing = LessonStanding.PENDING if waits else LessonStanding.UNREVIEWED
                destination = step.name.split("/", 2)[2] if waits else step.name
                learned = saves[step.name]
                names = self._names(dirname(destination), learned.get("repository"))
                names = sorted({*names, *telling_names(learned.get("checkout", ()))})
                saved = Saved(key, step.name, entry.timestamp, standing, names)
                self.lessons.append(saved)

    def _note_approvals(self, entry: JournalEntry) -> None:
        """An approval moves the text out of the pending folder. The mirror may bring that move."""
        removed = {step.name: step.before for step in entry.steps if step.after is None}
        placed = {step.after for step in entry.steps if not step.name.startswith(_PENDING)}
        latest = {saved.path: at for at, saved in enumerate(self.lessons)}
        for path in filter(lambda path: path.startswith(_PENDING), removed.keys() & latest.keys()):
            if removed[path] in placed and (key := self._key(path, removed[path])):
                saved = self.lessons[latest[path]]
                self.lessons[latest[path]] = replace(
                    saved, key=key, standing=LessonStanding.APPROVED
                )

    def _key(self, path: str, version: str | None) -> str | None:
        lesson = lesson_in(path, text_of(self._versions.get(version or "")))
        return lesson.key if lesson else None
