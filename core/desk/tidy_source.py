"""The draft that `tidy` left."""

from functools import cached_property

from notedesk.core.curate.limits import limits_in
from notedesk.core.review.cleanup.proposed import ProposedFile, proposed_files
from notedesk.core.store.items import Item, Source
from notedesk.core.store.tidy_draft import saved_draft
from notedesk.core.store.workspace import Workspace


class TidySource(Source[Workspace]):
    def items(self) -> list[Item]:
        return [file.conflict() for file in self._files if file.is_contested]

    def proposed(self) -> list[Item]:
        limits = limits_in(self.reading) if self._files else {}
        own = {path: each.limit for path, each in limits.items()}
        return [file.item(own.get(file.path)) for file in self._files]

    @cached_property
    def _files(self) -> list[ProposedFile]:
        draft = saved_draft(self.reading.host)
        return list(proposed_files(self.reading, draft)) if draft else []
