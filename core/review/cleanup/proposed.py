"""Each file of a draft as an item, merged with what changed in it since it was copied."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none, short_id
from notedesk.core.base.paths import inside, read_file
from notedesk.core.notes.budget import Limit
from notedesk.core.review.change import ChangeKind
from notedesk.core.review.weighing import weigh
from notedesk.core.store.items import (
    Answer,
    BeforeAndAfter,
    Changes,
    Choice,
    Evidence,
    Group,
    Item,
    MergeSource,
    Remark,
    Revised,
    SideName,
    SideNames,
)
from notedesk.core.store.plan import Change, EventFields, Plan, require_person
from notedesk.core.store.tidy_draft import APPLIED, DROPPED, MERGED, TidyDraft
from notedesk.core.store.versions import VersionStore
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.draft import Draft, Pick
from notedesk.core.text.merge.files import WHOLE, Files, as_files
from notedesk.core.text.merge.stamps import differ_only_in_stamps

_DECIDING = "apply or drop a draft"


class _Meanwhile(MergeSource):
    """Its result goes into the draft, and not into the note, so that no move is left half done."""

    def __init__(self, file: "ProposedFile") -> None:
        super().__init__(id=short_id("tidy merge", file.draft.id, file.path), path=file.path)
        self._file = file

    @property
    def sides(self) -> Difference[Files]:
        copied, proposed = self._file.draft.files[self.path]
        return as_files(Difference(copied, self._file.now, proposed))

    @property
    def names(self) -> SideNames:
        return SideNames(SideName("Note"), SideName("As copied"), SideName("Draft"))

    def draft(self, picks: Mapping[str, Pick] | None = None) -> Draft:
        draft = super().draft(picks)
        draft.accept_neighbours()
        return draft

    def plan(self, draft: Draft, answer: Answer) -> Plan:
        return self.settled(draft.contents(self.label)[WHOLE], answer)

    def settled(self, text: bytes | None, answer: Answer) -> Plan:
        require_person(answer.by, _DECIDING)
        file = self._file
        return Plan(
            f"Settled {self.path} in the draft",
            (file.change(file.now),),
            (file.settling(file.now, text, answer.why),),
            remark="No note changes until you apply that." * (text != file.now),
        )


@dataclass(frozen=True)
class ProposedFile:
    workspace: Workspace
    draft: TidyDraft
    path: str
    now: bytes | None
    relisted: Callable[[bytes], bytes] | None = None  # for an index, as its notes were decided

    @cached_property
    def _merge(self) -> _Meanwhile:
        return _Meanwhile(self)

    @cached_property
    def _merged(self) -> tuple[bytes | None, bool]:
        """What it would become, and whether that is settled."""
        base, text = self.draft.files[self.path]
        if self.now in (base, text):
            return text, True
        if self.now and not text and differ_only_in_stamps(text_of(base), text_of(self.now)):
            return text, True
        for event in reversed(self.draft.said_of(self.path, self.workspace.ledger)):
            key = event.own.get("to")
            chosen = VersionStore(self.workspace.host).get(str(key)) if key else None
            if event.own.get("from") == digest_or_none(self.now) and (chosen or not key):
                return chosen, True
        if self._merge.can_be_drafted() and not (merged := self._merge.draft()).undecided:
            return merged.contents(self.path)[WHOLE], True
        return text, False

    @cached_property
    def after(self) -> bytes | None:
        text = self._merged[0]
        return self.relisted(text) if text and self.relisted else text

    @property
    def is_contested(self) -> bool:
        return not self._merged[1]

    def change(self, text: bytes | None) -> Change:
        return Change(inside(self.workspace.host.tree, self.path), self.path, self.now, text)

    def settling(self, now: bytes | None, text: bytes | None, why: str = "") -> EventFields:
        """Records what the draft makes of the file, for as long as that is as `now`."""
        key = None if text is None else VersionStore(self.workspace.host).put(text)
        return self.draft.event(self.path, MERGED, why, **{"from": digest_or_none(now), "to": key})

    def applied(self, answer: Answer, text: bytes | None) -> Plan:
        """It accepts nothing, so text that was unread in the notes stays unread where it goes."""
        require_person(answer.by, _DECIDING)
        if self.is_contested:
            raise NotedeskError(
                f"{self.path} has changed since it was copied, where the draft changes it too.",
                "Resolve that first: it is in the inbox.",
            )
        change, event = self.change(text), self.draft.event(self.path, APPLIED, answer.why)
        folders = change.file.parents[: self.path.count("/")] if text is None else ()
        return Plan(f"Tidied {self.path}", (change,), (event,), prune=tuple(folders))

    def dropped(self, answer: Answer) -> Plan:
        require_person(answer.by, _DECIDING)
        event = self.draft.event(self.path, DROPPED, answer.why)
        return Plan(f"Dropped the draft's change to {self.path}", (), (event,))

    def conflict(self) -> Item:
        merge, proposed = self._merge, self.after
        return Item(
            merge.id,
            "conflict",
            self.path,
            f"It has changed since {self.draft.agent} copied it, and the draft "
            f"{'deletes it' if proposed is None else 'changes the same place'}.",
            Group.DECIDE,
            "changed under the draft",
            self._both_changes,
            (
                Choice(
                    "keep_local",
                    "keeps the note as it is",
                    partial(merge.settled, self.now),
                    label="keep note",
                ),
                Choice(
                    "take_shared",
                    "takes the draft's version",
                    partial(merge.settled, proposed),
                    label="take draft",
                ),
            ),
            merge=merge,
        )

    def _both_changes(self) -> list[Evidence]:
        merge, base = self._merge, self.draft.files[self.path].base
        if merge.can_be_drafted():
            return [Changes("", merge.files[0].shown, self.path, merge.names)]
        meanwhile = BeforeAndAfter(text_of(base), text_of(self.now), self.path)
        return [Remark("What changed meanwhile", is_heading=True), meanwhile]

    def item(self, limit: Limit | None) -> Item:
        now, after = self.now, self.after
        (added, removed, _), dangers = weigh(now, after, is_clean=False)
        kind = ChangeKind.EDITED
        if None in (now, after):
            kind = ChangeKind.ADDED if now is None else ChangeKind.DELETED
        loads = self._loads(limit) if limit or self.workspace.always_loads(self.path) else None
        remarks = [f"Careful: {self.path} brings {', '.join(dangers)}."] if dangers else []
        remarks += [f"{self.path} has changed meanwhile: resolve that first."] * self.is_contested
        remarks += [self._in_words(limit)] if loads else []
        return Item(
            short_id("tidy", self.draft.id, self.path),
            kind,
            self.path,
            " ".join([f"{kind.capitalize()} by {self.draft.agent}, in a copy.", *remarks]),
            Group.PROPOSED,
            f"{'flagged, ' * bool(dangers)}+{added} -{removed}",
            lambda: [BeforeAndAfter(text_of(now), text_of(after), self.path)],
            (
                Choice("apply", "applies it", partial(self.applied, text=after), label="apply"),
                Choice("dismiss", "drops it", self.dropped, label="drop"),
            ),
            revision=Revised(lambda: (now, after), self.applied, tuple(remarks)),
            is_an_index=self.path == self.workspace.tree.main_index,
            facts={
                "path": self.path,
                "kind": kind,
                "added": added,
                "removed": removed,
                "flags": dangers,
                "conflict": self.is_contested,
                "loads": loads,
            },
        )

    def _loads(self, limit: Limit | None) -> dict[str, object]:
        texts = {"before": text_of(self.now), "after": text_of(self.after)}
        return {
            side: {"characters": len(text), "share": limit and round(limit.share_of(text), 3)}
            for side, text in texts.items()
        }

    def _in_words(self, limit: Limit | None) -> str:
        texts = text_of(self.now), text_of(self.after)
        was, will = (f"{limit.share_of(t):.0%}" if limit else f"{len(t):,}" for t in texts)
        size = f"stays at {was}" if was == will else f"goes from {was} to {will}"
        tree = self.workspace.tree
        role = (
            "is pinned" if tree.has(self.path) and tree.page(self.path).pinned else "always loads"
        )
        return f"{self.path} {role}, and {size} {'of its limit' if limit else 'characters'}."


def proposed_files(workspace: Workspace, draft: TidyDraft) -> Iterator[ProposedFile]:
    """Those that wait. One that cannot be read counts as missing, so it is never written over."""
    for path in draft.undecided(workspace.ledger):
        now = None
        with suppress(NotedeskError):
            now = read_file(inside(workspace.host.tree, path))
        yield ProposedFile(workspace, draft, path, now)
