"""The draft that `tidy` left. However its files are decided, an entry goes with its note."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial

from notedesk.core.base.decoding import text_of
from notedesk.core.base.paths import inside, read_file
from notedesk.core.curate.index_edit import remove_from
from notedesk.core.curate.index_page import IndexPage
from notedesk.core.curate.limits import limits_in
from notedesk.core.notes.page import Page
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.targets import relative
from notedesk.core.notes.transplant import transplant
from notedesk.core.review.cleanup.proposed import ProposedFile, proposed_files
from notedesk.core.store.items import Item, Source
from notedesk.core.store.plan import Change, Plan, combine
from notedesk.core.store.tidy_draft import DraftedText, TidyDraft, saved_draft
from notedesk.core.store.workspace import Workspace


class TidySource(Source[Workspace]):
    def items(self) -> list[Item]:
        return [file.conflict() for file in self._files if file.is_contested]

    def proposed(self) -> list[Item]:
        limits = limits_in(self.reading) if self._files else {}
        own = {path: each.limit for path, each in limits.items()}
        return [file.item(own.get(file.path)) for file in self._files]

    def completed(self, plan: Plan) -> Plan:
        """For a part of a group: the index lists what is there once that part is applied."""
        if not (applied := self._draft.applied_by(plan) if self._draft else ()):
            return plan
        written = {change.name: change.after for change in plan.changes}
        there = self._will_be_there(written)
        decided = {path: there[path] for path in there if path in applied}
        edits = (
            self._relisting(page, there if page in applied else decided, written)
            for page in filter(self._is_an_index, self._drafted)
        )
        return combine(plan.title, [plan, *edits], plan.by)

    def _relisting(
        self, page: str, notes: Mapping[str, bool], written: Mapping[str, bytes | None]
    ) -> Plan:
        file = inside(self.reading.host.tree, page)
        before = written[page] if page in written else read_file(file)
        if not before or (after := self._relisted(page, notes, before)) == before:
            return Plan("")
        # Or else the rest of the draft's change to it would conflict with this part.
        waiting = (f for f in self._files if (f.path, f.now) == (page, before))
        settled = [f.settling(after, f.after) for f in waiting if not f.is_contested]
        return Plan(
            "", (Change(file, page, before, after),), () if page in written else (*settled,)
        )

    @cached_property
    def _draft(self) -> TidyDraft | None:
        return saved_draft(self.reading.host)

    @property
    def _drafted(self) -> Mapping[str, DraftedText]:
        return self._draft.files if self._draft else {}

    @cached_property
    def _files(self) -> list[ProposedFile]:
        files = list(proposed_files(self.reading, self._draft)) if self._draft else []
        there = self._will_be_there({file.path: file.after for file in files})
        overruled = {
            p: is_there
            for p, is_there in there.items()
            if is_there == (self._drafted[p].text is None)
        }
        for at, file in enumerate(files) if overruled else ():
            if self._is_an_index(file.path):
                files[at] = replace(file, relisted=partial(self._relisted, file.path, overruled))
        return [file for file in files if file.after != file.now]

    def _will_be_there(self, written: Mapping[str, bytes | None]) -> dict[str, bool]:
        """For each note that the draft makes or deletes."""
        return {
            path: written[path] is not None if path in written else self.reading.tree.has(path)
            for path, sides in self._drafted.items()
            if None in sides
        }

    def _is_an_index(self, path: str) -> bool:
        base, text = self._drafted[path]
        is_new = base is None and text and Page.decoded(path, text).note.lists_notes
        return bool(is_new) or path in self.reading.tree.catalogue.pages

    def _relisted(self, page: str, notes: Mapping[str, bool], content: bytes) -> bytes:
        """With an entry for each of these that is there, and with none for the others."""
        tree, source = self.reading.tree, EditableText.decode(content, page)
        index = IndexPage(tree, page, source)
        for path in (path for path, is_there in notes.items() if not is_there):
            remove_from(index, path)
        source, there = index.result(), [path for path in notes if notes[path]]
        kept = [relative(page, path) for path in there if self._drafted[path].text is None]
        made = [relative(page, path) for path in there if self._drafted[path].base is None]
        if kept and tree.has(page):
            source = transplant(tree.text(page), source, kept)
        if made:
            source = transplant(text_of(self._drafted[page].text), source, made)
        return source.encode()
