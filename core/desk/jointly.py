"""One key on several items, as one plan."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError, StaleError
from notedesk.core.base.strings import count, listing
from notedesk.core.store.items import Answer, Item
from notedesk.core.store.plan import Plan, combine


class Joint(NamedTuple):
    plan: Plan
    decided: list[Item]


def jointly(answered: Sequence[tuple[Item, Answer]], action: str, label: str) -> Joint:
    """Each is planned on the files as those before it leave them. One that does not fit waits."""
    files: dict[Path, bytes | None] = {}
    plans, decided, left = [], [], []
    # A change is accepted as it was shown, so it goes before any cure of its file.
    for item, answer in sorted(answered, key=lambda each: not each[0].group.is_change):
        try:
            plan = _planned(item, action, label, replace(answer, earlier=files))
        except StaleError:
            raise
        except NotedeskError as error:
            left.append(f"{item.label or item.path} ({error.message.rstrip('.')})")
        else:
            files |= {change.file: change.after for change in plan.writes}
            plans.append(plan)
            decided.append(item)
    if not plans:
        raise NotedeskError(f"Nothing was changed: {listing(left)}.", "Decide them one by one.")
    if left:
        plans.append(Plan("", remark=f"Left to decide: {listing(left)}."))
    return Joint(combine(f"Decided {count(len(decided), 'item')}: {label}", plans), decided)


def _planned(item: Item, action: str, label: str, answer: Answer) -> Plan:
    choice = item.choice(action)
    if choice is None:
        raise NotedeskError(item.refusal or f'"{label}" does not apply', "")
    if choice.question or choice.sends:
        raise NotedeskError("it asks a question", "")
    plan = choice.plan(answer)
    for change in plan.changes:
        if answer.earlier.get(change.file, change.before) != change.before:
            raise NotedeskError(f"another of these changes {change.name}", "")
    return plan
