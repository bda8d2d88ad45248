"""What one commit left wrong in several trees of a project, as one item."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from notedesk.core.base.hashing import short_id
from notedesk.core.curate.causes import extent_of, shared_cause
from notedesk.core.store.items import Answer, Choice, Evidence, Item, in_order
from notedesk.core.store.plan import Plan, combine


def with_commits_joined(findings: list[Item]) -> list[Item]:
    """As within a tree, what it moved is apart from what it removed."""
    groups: dict[object, list[Item]] = defaultdict(list)
    for item in findings:
        commit, is_a_move = item.facts.get("commit"), bool(item.facts.get("movedTo"))
        groups[(item.group, commit, is_a_move) if commit else item.id].append(item)
    return [_joined(in_order(own)) if own[1:] else own[0] for own in groups.values()]


def _joined(items: list[Item]) -> Item:
    first, leaves = items[0], in_order(leaf for item in items for leaf in item.leaves)
    choices = {choice.action: choice for item in reversed(items) for choice in item.choices}
    return replace(
        first,
        id=short_id(*(item.id for item in items)),
        why=shared_cause(leaves),
        brief=extent_of(len(leaves), len({leaf.path for leaf in leaves}), "file"),
        label=first.label or f"{first.brief}, and more in {str(first.facts['commit'])[:8]}",
        evidence=partial(_evidence, items),
        choices=tuple(_for_all(items, choice) for choice in choices.values()),
        is_note=False,
        file=None,
        keywords=" ".join(f"{item.path} {item.keywords}" for item in items),
        members=tuple(leaves),
        facts={
            **first.facts,
            "findings": [id_ for item in items for id_ in _finding_ids(item)],
        },
    )


def _finding_ids(item: Item) -> list[object]:
    ids = item.facts.get("findings")
    return ids if isinstance(ids, list) else [item.id]


def _evidence(items: list[Item]) -> list[Evidence]:
    return [piece for item in items for piece in item.evidence()]


def _for_all(items: list[Item], model: Choice) -> Choice:
    own = [choice for item in items if (choice := item.choice(model.action))]

    def plan(answer: Answer) -> Plan:
        plans = [choice.plan(answer) for choice in own]
        return combine("; ".join(each.title for each in plans), plans, answer.by)

    if model.action != "apply":
        return replace(model, plan=plan)
    return replace(model, plan=plan, does=f"{model.does.partition(' ')[0]} each", confirm=True)
