"""How far each half-done merge has got."""

from contextlib import suppress
from dataclasses import replace

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.drafts import drafted, saved_picks
from notedesk.core.store.items import Item


def with_progress(host: Host, items: list[Item]) -> list[Item]:
    begun = drafted(host)
    return [_with_progress(host, item) if item.id in begun else item for item in items]


def _with_progress(host: Host, item: Item) -> Item:
    with suppress(NotedeskError):  # opening it says what is wrong with the draft
        if item.merge and (draft := item.merge.draft(saved_picks(host, item.id))).picks:
            total, left = len(item.merge.draft().undecided), len(draft.undecided)
            brief = (
                f"draft: {max(total - left, 0)} of {total} decided"
                if left
                else "draft: ready to write"
            )
            return replace(
                item, brief=brief, why=f"{item.why} Your choices so far are kept in a draft."
            )
    return item
