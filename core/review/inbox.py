"""Each change as an item."""

import os
from collections import Counter
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import count, one_line
from notedesk.core.review import decide
from notedesk.core.review.change import ChangeKind, FileChange, Weight
from notedesk.core.review.mirrored import mirrored_from
from notedesk.core.review.review import Review
from notedesk.core.review.weighing import UNREADABLE, appended_to, invisible_change
from notedesk.core.store.first_sight import is_stand_in
from notedesk.core.store.items import (
    Answer,
    BeforeAndAfter,
    Choice,
    Evidence,
    Excerpt,
    Group,
    Item,
    MergeSource,
    Remark,
    Revised,
    SideName,
    SideNames,
)
from notedesk.core.store.plan import Plan
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.draft import Draft
from notedesk.core.text.merge.files import WHOLE, FileMerge, Files, as_files, edit_of, visible_in
from notedesk.core.text.merge.stamps import without_stamps
from notedesk.core.text.merge.style import is_text
from notedesk.core.text.merge.units import says_something

_REVERTING = {
    ChangeKind.ADDED: ("remove", "removes the file"),
    ChangeKind.EDITED: ("revert", "puts the accepted text back"),
    ChangeKind.DELETED: ("restore", "restores it"),
}
_HELD = "Lines that both versions hold have stayed."
_GROUPS = {
    Weight.FLAGGED: Group.FLAGGED,
    Weight.ORDINARY: Group.CHANGED,
    Weight.JOURNAL: Group.JOURNALS,
}


class ChangeSource(MergeSource):
    """The merge in which only local changed, so that taking the other side reverts a hunk."""

    def __init__(self, review: Review, change: FileChange) -> None:
        super().__init__(id=change_id(change.key), path=change.path)
        self._review, self._change = review, change

    @cached_property
    def sides(self) -> Difference[Files]:
        before = self._review.text_before(self._change.old_key)
        return as_files(Difference(before, self._review.text_now(self._change), before))

    @cached_property
    def files(self) -> list[FileMerge]:
        before, now, _ = self.sides.mapped(lambda files: files[WHOLE])
        return [edit_of(now or b"", before or b"")]

    @property
    def names(self) -> SideNames:
        return SideNames(SideName("Now"), SideName("Accepted"), SideName("Accepted"))

    def can_be_drafted(self) -> bool:
        has_hunks = any(hunk.local != hunk.base for file in self.files for hunk in file.merge.hunks)
        return super().can_be_drafted() and has_hunks

    def doubled(self, draft: Draft) -> list[str]:
        """Any line, and not only an entry: a move that is kept at one end and reverted at the other."""
        file = draft.files[0]
        result = draft.file_text(file)
        written, now, before = (Counter(t.split("\n")) for t in (result, *file.versions[1:3]))
        twice = [one_line(line) for line in written - (now | before) if says_something(line)]
        return list(visible_in(draft.masker()(result), twice))

    def plan(self, draft: Draft, answer: Answer) -> Plan:
        result = draft.contents(self.label)[WHOLE]
        plan = decide.keep_in_part(self._review, self._change, answer, result)
        return replace(plan, remark=_HELD) if draft.grown else plan


def change_item(review: Review, change: FileChange) -> Item:
    label, does = _REVERTING[change.kind]
    has_lines = change.kind is ChangeKind.EDITED and UNREADABLE not in change.dangers
    instruction = (review.workspace.host.instructions or {}).get(change.key)
    choices = [
        Choice("apply", "accepts it", partial(decide.accept, review, change), label="accept"),
        Choice("dismiss", does, partial(decide.revert, review, change), label=label),
    ]
    why = _why(change, instruction.in_words if instruction else "")
    # The file may be as old as the project, and only the import new.
    if change.kind is ChangeKind.ADDED and instruction and (at := instruction.imported_at):
        name = review.workspace.host.spelled(at.file)
        why = f"{name} now imports it, at line {at.line}. To be rid of it, revert that. {why}"
        choices.pop()
    return Item(
        change_id(change.key),
        change.kind,
        change.path,
        " ".join(filter(None, (why, mirrored_from(review, change)))),
        _GROUPS.get(change.weight, Group.READ_FIRST),
        _brief(change),
        partial(_evidence, review, change),
        tuple(choices),
        label=f"{change.renamed_from} -> {change.path}" if change.renamed_from else "",
        keywords=" ".join(change.authorship or ()),
        is_note=review.workspace.tree.has(change.key),
        by_change=ChangeSource(review, change) if has_lines else None,
        revision=None
        if UNREADABLE in change.dangers
        else Revised(
            cache(partial(_texts, review, change)), partial(decide.keep_in_part, review, change)
        ),
        is_an_index=change.key == review.workspace.tree.main_index,
        is_flagged=bool(change.dangers),
        facts=change.to_json(),
        rank=change.weight,
    )


def _texts(review: Review, change: FileChange) -> tuple[bytes | None, bytes | None]:
    return review.text_before(change.old_key), review.text_now(change)


def since_when(review: Review) -> str:
    """For an empty inbox: what "nothing has changed" rests on."""
    seen = clock.moment(review.first_seen) if review.first_seen else "earlier"
    return f"Notedesk first saw these notes {seen}. Whatever changes in them waits here for you."


def change_id(key: str) -> str:
    return short_id("change", key)


def _brief(change: FileChange) -> str:
    added, removed, _ = change.extent
    size = " ".join(f"{sign}{lines}" for sign, lines in (("+", added), ("-", removed)) if lines)
    lead = {
        Weight.FLAGGED: "flagged",
        Weight.OVERWRITES: "overwrites yours",
        Weight.ALWAYS_LOADED: "always loaded",
    }.get(change.weight, "renamed" if change.renamed_from else "")
    return ", ".join(filter(None, (lead, size)))


def _why(change: FileChange, loading: str) -> str:
    verb = "Renamed" if change.renamed_from else change.kind.capitalize()
    dated = change.when if change.authorship or not change.renamed_from else None  # mv keeps mtime
    when = f" {clock.moment(dated)}" if dated else " since your last review"
    by = f" by {change.authorship.author}" if change.authorship else ""
    sentences = [f"{verb}{when}{by}."]
    if change.dangers:
        sentences.insert(0, f"Careful: it brings {', '.join(change.dangers)}.")
    if change.kept_on:
        sentences.append(
            f"It overwrites text that you chose to keep on {clock.day(change.kept_on)}."
        )
    elif change.kind is ChangeKind.EDITED and change.extent.lost_words:
        sentences.append(f"It takes out {count(change.extent.lost_words, 'word')}.")
    if loading or change.weight is Weight.ALWAYS_LOADED:
        sentences.append(loading or "Agents are given this page in every session.")
    return " ".join(sentences)


def _evidence(review: Review, change: FileChange) -> list[Evidence]:
    before, evidence = review.text_before(change.old_key), list[Evidence]()
    if made := change.authorship:
        evidence.append(Remark(f'Last commit: "{made.subject}" ({made.commit[:7]})'))
    if before is None and change.kind is not ChangeKind.ADDED:
        evidence.append(Remark("The accepted text is no longer kept, so this is all of it."))
    file, now = review.watched.file(change.key), review.text_now(change)
    if review.links.on_the_way(change.key):
        way = "is a symlink" if file.is_symlink() else "lies behind a symlink"
        evidence.append(Remark(f"It {way}, so this is the text of {os.path.realpath(file)}."))
    if review.lost_decision(change.old_key):
        evidence.append(Remark("The history is damaged, so you may have read some of this before."))
    if is_stand_in(now):
        return [*evidence, Remark(_why_unread(file)), BeforeAndAfter("", "", change.path)]
    if tail := appended_to(before, now):
        evidence.append(Excerpt("What was added, as UTF-8", text_of(tail)))
    if tail or (now and not is_text(now)):
        evidence.append(Remark("It is not plain UTF-8 text. Its `encoding` finding converts it."))
    if unseen := invisible_change(before, now):
        evidence.append(Remark(unseen))
    old, new = text_of(before), text_of(now)
    if (rest := review.text_with_git_alone(change)) is not None:
        return [
            *evidence,
            Remark("This part is not committed. A revert takes out only this:"),
            BeforeAndAfter(text_of(rest), new, change.path),
            Remark("This part came with git:"),
            BeforeAndAfter(old, text_of(rest), change.path),
        ]
    if before and now and (said := (without_stamps(old), without_stamps(new)))[0] != said[1]:
        old, new = said
    return [*evidence, BeforeAndAfter(old, new, change.path)]


def _why_unread(file: Path) -> str:
    try:
        read_file(file)
    except NotedeskError as error:
        return str(error)
    return "There is no file where it leads."
