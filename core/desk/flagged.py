"""A change that brings a danger, and the guard's findings about it, as one item."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from notedesk.core.store.items import Answer, Choice, Evidence, Excerpt, Item
from notedesk.core.store.plan import Plan

_DANGERS = ("secret", "injection")


def with_dangers_joined(items: list[Item]) -> list[Item]:
    """Once the change is decided, a danger that is still there has its own item again."""
    flagged = {item.path: item for item in items if item.is_flagged and item.group.is_change}
    items = [
        each
        for item in items
        for each in (item.kind in _DANGERS and item.path in flagged and item.members) or (item,)
    ]
    brought: dict[str, list[Item]] = defaultdict(list)
    for item in (item for item in items if item.kind in _DANGERS and item.path in flagged):
        flags = flagged[item.path].facts.get("flags")
        if isinstance(flags, list) and item.brief in flags:
            brought[item.path].append(item)
    joined = {flagged[path].id: _joined(flagged[path], own) for path, own in brought.items()}
    told = {item.id for own in brought.values() for item in own}
    return [joined.get(item.id, item) for item in items if item.id not in told]


def _joined(change: Item, dangers: list[Item]) -> Item:
    cures = [replace(cure, stays=True) for danger in dangers if (cure := danger.choice("unlink"))]
    choices = (_asking_first(c, dangers[0]) if c.action == "apply" else c for c in change.choices)
    return replace(
        change,
        evidence=partial(_at_the_lines, change, dangers),
        choices=(*cures[:1], *choices),
        line=dangers[0].line,
        keywords=" ".join((change.keywords, *(danger.kind for danger in dangers))),
        facts={
            **change.facts,
            "line": dangers[0].facts["line"],
            "findings": [danger.id for danger in dangers],
        },
    )


def _asking_first(accept: Choice, danger: Item) -> Choice:
    """The key is pressed by habit on all the changes around it."""

    def plan(answer: Answer) -> Plan:
        accepted = accept.plan(answer)
        return replace(accepted, remark=f"It still holds {danger.brief}. {accepted.remark}".strip())

    return replace(accept, does="accepts it all the same", plan=plan, confirm=True)


def _at_the_lines(change: Item, dangers: list[Item]) -> list[Evidence]:
    shown = (piece for danger in dangers[:3] for piece in danger.evidence())
    return [*(piece for piece in shown if isinstance(piece, Excerpt)), *change.evidence()]
