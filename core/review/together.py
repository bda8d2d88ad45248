"""Several changes with one cause, as one item that is accepted or reverted whole."""

from collections.abc import Sequence
from functools import partial

from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import count
from notedesk.core.store.items import Answer, BeforeAndAfter, Choice, Evidence, Group, Item, Remark
from notedesk.core.store.plan import Plan, combine

_VERBS = {"apply": "Accepted", "dismiss": "Reverted"}
_DRAFT_VERBS = {"apply": "Applied", "dismiss": "Dropped"}


def as_one(items: Sequence[Item], kind: str, title: str, why: str) -> Item:
    """It stands where the first of them would."""
    leaves = [leaf for item in items for leaf in item.leaves]
    files = count(len(leaves), "file")
    added, removed = (sum(int(str(i.facts[key])) for i in leaves) for key in ("added", "removed"))
    return Item(
        short_id(kind, *(item.id for item in items)),
        kind,
        items[0].path,
        f"{files} changed. {why}",
        items[0].group,
        f"{files}, +{added} -{removed}",
        partial(_differences, leaves),
        (
            Choice("apply", "accepts them", partial(decided, items, "apply"), label="accept"),
            Choice(
                "dismiss",
                "puts their accepted texts back",
                partial(decided, items, "dismiss"),
                confirm=True,
                label="revert",
            ),
        ),
        label=title,
        keywords=" ".join(f"{item.path} {item.keywords}" for item in items),
        members=tuple(items),
    )


def decided(items: Sequence[Item], action: str, answer: Answer) -> Plan:
    plans = [choice.plan(answer) for item in items if (choice := item.choice(action))]
    title = f"{verb_for(items, action)} {count(sum(len(item.leaves) for item in items), 'change')}"
    return plans[0] if len(plans) == 1 else combine(title, plans)


def verb_for(items: Sequence[Item], action: str) -> str:
    is_a_draft = items and items[0].group is Group.PROPOSED
    return (_DRAFT_VERBS if is_a_draft else _VERBS)[action]


def _differences(items: Sequence[Item]) -> list[Evidence]:
    evidence: list[Evidence] = []
    for item in items:
        evidence.append(
            Remark(f"{item.kind} {item.label or item.path} ({item.brief})", is_heading=True)
        )
        evidence += [piece for piece in item.evidence() if isinstance(piece, BeforeAndAfter)]
    return evidence
