"""Undo of any earlier change: its inverse is merged three ways with what has changed since."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import MAX_RECORD_BYTES, read_file
from notedesk.core.base.strings import listing, one_line, shorten
from notedesk.core.curate.relink import relinked
from notedesk.core.desk.returning_entries import with_entries_back
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.tree import Tree
from notedesk.core.store import journal
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.items import Answer, ContestedError, MergeSource, SideName, SideNames
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Acceptance, Actor, Change, Plan, Reversal, of_parts
from notedesk.core.store.undo import History, net_of_undos
from notedesk.core.store.versions import VersionStore
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.draft import Draft, Pick
from notedesk.core.text.merge.files import FileMerge, Files, doubled_entries
from notedesk.core.text.merge.model import Grade
from notedesk.core.text.merge.style import is_text

_QUOTED = 50  # characters
_VERSIONS_SEARCHED = 200


def undo_plan(host: Host, history: History, entry: JournalEntry, by: Actor = Actor.PERSON) -> Plan:
    """For an entry that is an undo, this is the redo."""
    source = _Undo(host, history.inverse(entry, by, as_it_left_them=True), entry)
    draft = source.draft()
    if reasons := list(_contested(draft)):
        verb = source.verb.lower()
        raise ContestedError(
            f"To {verb} it would lose what has changed since: {listing(reasons, 4)}.",
            f"To choose what stays, {verb} it in the workbench's History{source.other_way}.",
            lambda _: source,
        )
    return source.plan(draft, Answer(by=by))


def _contested(draft: Draft) -> Iterator[str]:
    for file in draft.files:
        line = 1
        for hunk in (hunk for hunk in draft.hunks if hunk.file is file):
            size = len(hunk.raw.local.splitlines())
            if draft.is_undecided(hunk) and file.whole:
                yield f"all of {file.name}"
            elif draft.is_undecided(hunk):
                lines = f"{line}-{line + size - 1}" if size > 1 else line
                words = shorten(one_line(hunk.shown.local), _QUOTED)
                yield f"{file.name}:{lines}" + (f' "{words}"' if words else "")
            line += size
    for words in doubled_entries(draft.files):
        yield f'"{shorten(words, _QUOTED)}" is there again'


class _Overtaken(NamedTuple):
    """A file that is no longer as the entry left it."""

    change: Change  # whose `after` the merge gives
    now: bytes | None
    left: bytes | None
    earlier: bytes | None
    is_read: bool  # a person has read all that the result is made of


class _Part:
    """What the inverse does in one tree, given what has happened there since."""

    def __init__(self, host: Host, plan: Plan, plan_id: str) -> None:
        self.host, self.plan, history = host, plan, History(host)
        self._entry = entry = history.find(plan_id)
        self._older = history.entries[: history.entries.index(entry)]
        self.later = net_of_undos(history.after(entry))
        origin = history.origin(entry)
        # Behind a verdict on someone's change lies that change, which is unread again.
        is_a_verdict = origin.accepts or any(e["decision"] == "reverted" for e in origin.events)
        self._may_accept = not (is_a_verdict or origin.is_unread)
        self._accepted_since = {key for later in history.after(entry) for key in later.accepts}
        self._back = {new: old for old, new in history.moves(entry).items()}
        self._since: dict[str, str] = {}  # where each note that has moved since is now
        for moves in map(history.moves, self.later):
            onward = {old: moves.get(new, new) for old, new in self._since.items()}
            self._since = moves | onward
        self.changes: list[Change] = []
        self.overtaken: list[_Overtaken] = []
        self.gone: list[str] = []
        self.accepts: list[Acceptance] = []
        by_name = {change.name: change for change in plan.changes}
        for change in plan.changes:
            if change.relinks:
                self.changes.append(change)
            elif change.name in self._back:
                self._move_back(change, by_name[self._back[change.name]])
            elif change.name not in self._back.values():
                self._reverse(change)
        self._redirect_later_links()

    def _reverse(self, change: Change) -> None:
        now, home = _read(change.file), self._since.get(change.name, change.name)
        if now == change.before:
            self.changes.append(change)
            if (
                change.name in self._accepted_since  # that acceptance would outlast the entry
                and self._is_accepted(change.name, now)
                and self._was_accepted(change.name, change.after, now)
            ):
                self.accepts.append(Acceptance(change.name, change.after))
        elif home != change.name and change.before is not None:
            if change.after is None:
                raise _refusal(f"{change.name} has since moved to {home}.")
            file = self._real(home)
            self._merge(change, Change(file, home, _read(file), None))
        else:
            self._merge(change, replace(change, before=now))

    def _merge(self, change: Change, there: Change) -> None:
        if there.before is None:
            self.gone += [change.name] * (change.after is not None)
            return
        self._overtake(
            there,
            (there.name, there.before),
            (change.name, change.before),
            (change.name, change.after),
        )

    def _move_back(self, leaving: Change, arriving: Change) -> None:
        now, home = _read(leaving.file), self._since.get(leaving.name, leaving.name)
        if home != leaving.name:
            raise _refusal(f"{leaving.name} has since moved to {home}.")
        if now is None:
            raise _refusal(f"{leaving.name} has since been deleted.")
        if _read(arriving.file) is not None:
            raise NotedeskError(f"There is a new {arriving.name}.", "Move that away first.")
        self.changes.append(replace(leaving, before=now))
        if now == leaving.before:
            self.changes.append(arriving)
        else:
            self._overtake(
                arriving, (home, now), (home, leaving.before), (arriving.name, arriving.after)
            )

    def _overtake(self, change: Change, *sides: tuple[str, bytes | None]) -> None:
        """Each side comes with its path, and is given the links that it would have afterwards."""
        since = self._since | {path: path for path in self._back.values()}
        now, left, earlier = (
            self._relinked(content, page, change.name, moves)
            for (page, content), moves in zip(
                sides, (self._back, since | self._back, since), strict=True
            )
        )
        if now is not None and left is not None and earlier:
            placed = with_entries_back(now, left, earlier, partial(self._past, sides[2][0]))
            left, earlier = (now, placed) if placed else (left, earlier)
        is_read = self._is_accepted(*sides[0]) and self._was_accepted(*sides[2], sides[1][1])
        change = replace(change, modified=None)
        self.overtaken.append(_Overtaken(change, now, left, earlier, is_read))
        if is_read and sides[0][0] != change.name:
            self.accepts.append(Acceptance(sides[0][0], None))

    def _past(self, path: str) -> Iterator[bytes]:
        """Its texts before the entries that are older, the newest first."""
        steps = (step for entry in reversed(self._older) for step in entry.steps)
        keys = (step.before for step in steps if step.name == path and step.before)
        return filter(None, map(VersionStore(self.host).get, islice(keys, _VERSIONS_SEARCHED)))

    def _is_accepted(self, path: str, content: bytes | None) -> bool:
        is_known = self._may_accept and bool(self._accepted.sights)
        return is_known and self._accepted.text_of(path) == content

    def _was_accepted(self, path: str, earlier: bytes | None, left: bytes | None) -> bool:
        """Whether a person has read each line that comes back."""
        known = (left or b"", *(text for _, text in self._accepted.versions_of(path)))
        return not set((earlier or b"").splitlines()).difference(*map(bytes.splitlines, known))

    def _redirect_later_links(self) -> None:
        """A link that was there before the move, and led nowhere, stays as it was."""
        known = {*(c.name for c in self.plan.changes), *(o.change.name for o in self.overtaken)}
        moved = (path for path in self._back if self._tree.has(path))
        pages = {page for path in moved for page in self._tree.linking_to(path)} - known
        for page in sorted(pages):
            file = self._real(page)
            if file.stat().st_ctime_ns > journal.written_at(self.host, self._entry.id):
                now = _read(file)
                if (after := self._relinked(now, page, page, self._back)) != now:
                    self.changes.append(Change(file, page, now, after))
                    self.accepts += [Acceptance(page, after)] * self._is_accepted(page, now)

    def _relinked(
        self, content: bytes | None, page: str, home: str, moves: Mapping[str, str]
    ) -> bytes | None:
        if content is None or not (moves or page != home) or not is_text(content):
            return content
        return relinked(self._tree, EditableText.decode(content, page), page, home, moves).encode()

    def _real(self, path: str) -> Path:
        return Path(os.path.realpath(self.host.file(path)))

    @cached_property
    def _accepted(self) -> Accepted:
        return Accepted(self.host)

    @cached_property
    def _tree(self) -> Tree:
        return read_tree(self.host)


class _Undo(MergeSource):
    def __init__(self, host: Host, inverse: Plan, entry: JournalEntry) -> None:
        self.verb = "Redo" if inverse.reversal is Reversal.REDO else "Undo"
        self.greeting = f"{self.verb}ing it conflicts with a later change. Choose what stays."
        self._inverse = inverse
        self._parts = [
            (own, _Part(own or host, part, entry.id))
            for own, part in inverse.parts or [(None, inverse)]
        ]
        self._names: dict[Path, str] = {}
        self._overtaken: dict[str, _Overtaken] = {}
        for own, part in self._parts:
            for each in part.overtaken:
                name = own.spelled(each.change.file) if own else each.change.name
                self._names[each.change.file], self._overtaken[name] = name, each
        super().__init__(
            id=short_id("undo", entry.id), path=next(iter(self._overtaken), ""), label=self.verb
        )

    @cached_property
    def sides(self) -> Difference[Files]:
        texts = [
            (name, (each.left, each.now, each.earlier)) for name, each in self._overtaken.items()
        ]
        return Difference(
            *({name: t for name, own in texts if (t := own[side]) is not None} for side in range(3))
        )

    @property
    def names(self) -> SideNames:
        return SideNames(SideName("Now"), SideName("Then"), SideName(f"{self.verb}ne"))

    def draft(self, picks: Mapping[str, Pick] | None = None) -> Draft:
        draft = super().draft(picks)
        draft.accept_neighbours()
        return draft

    def plan(self, draft: Draft, answer: Answer) -> Plan:
        contents = {name: each.now for name, each in self._overtaken.items()}
        contents |= draft.contents(self.label)
        parts = []
        for own, part in self._parts:
            merged = [
                replace(each.change, after=contents[self._names[each.change.file]])
                for each in part.overtaken
            ]
            said = [part.plan.remark]
            if names := [change.name for change in merged if change.writes and change.after]:
                said.append(f"It is merged with the later changes to {listing(names)}.")
            if part.gone:
                said.append(f"What was deleted since stays so: {listing(part.gone)}.")
            remark = " ".join(filter(None, said))
            read = (c for c, each in zip(merged, part.overtaken, strict=True) if each.is_read)
            accepts = (*part.accepts, *(Acceptance(change.name, change.after) for change in read))
            changes = (*merged, *part.changes)
            parts.append((own, replace(part.plan, changes=changes, accepts=accepts, remark=remark)))
        return of_parts(self._inverse.title, parts) if self._inverse.parts else parts[0][1]

    @property
    def other_way(self) -> str:
        """Names the newest of our own changes that may be in the way."""
        files = {
            str(self._overtaken[file.name].change.file) for file in self.files if _is_open(file)
        }
        later = (entry for _, part in self._parts for entry in reversed(part.later))
        found = next((e for e in later if any(step.file in files for step in e.steps)), None)
        return f", or first run `notedesk undo {found.id}`" if found else ""


def _is_open(file: FileMerge) -> bool:
    return any(hunk.grade is Grade.CONFLICT for hunk in file.merge.hunks)


def _read(file: Path) -> bytes | None:
    return read_file(file, MAX_RECORD_BYTES)


def _refusal(why: str) -> NotedeskError:
    return NotedeskError(why, "Undo that first: `notedesk log` shows the history.")
