"""An item of one tree, as it stands among those of the whole project."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from notedesk.core.base.hashing import short_id
from notedesk.core.notes.agents import named_by, owner_of
from notedesk.core.notes.agents.claude.memory import SUBAGENT_MEMORY
from notedesk.core.store.items import Answer, Item, MergeSource, Revised, SideNames
from notedesk.core.store.plan import Plan
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.files import FileMerge, Files
from notedesk.core.text.merge.model import Side

if TYPE_CHECKING:
    from notedesk.core.text.merge.draft import Draft, Pick
    from notedesk.core.text.merge.provenance import PastText

Place = Callable[[Plan], Plan]


def placed_item(
    item: Item, tree: Workspace, name: Callable[[str], str], place: Place | None
) -> Item:
    """The main tree's items have no `place`, and keep their ids, names and plans."""
    item = _with_its_reader(item, tree) if item.group.is_change else item
    if place is None:
        return item
    id_, path = short_id(tree.host.state, item.id), name(item.path)
    facts = {"file": os.path.normpath(item.file or tree.host.file(item.path)), **item.facts}
    facts |= {key: name(str(facts[key])) for key in ("path", "renamedFrom") if facts.get(key)}
    moved = f"{facts['renamedFrom']} -> {item.path}" if facts.get("renamedFrom") else ""
    where = "" if tree.host.holds_instructions else f", in {whose(tree)}"
    label = moved or (item.label and item.label + where)
    return replace(
        item,
        id=id_,
        path=path,
        label=label,
        choices=tuple(replace(c, plan=partial(_then, c.plan, place)) for c in item.choices),
        merge=item.merge and _PlacedSource(item.merge, id_, path, place),
        by_change=item.by_change and _PlacedSource(item.by_change, id_, path, place),
        revision=item.revision
        and item.revision._replace(settle=partial(_settled, item.revision, place)),
        members=tuple(placed_item(member, tree, name, place) for member in item.members),
        facts=facts,
    )


def whose(tree: Workspace) -> str:
    """Of a memory."""
    owner = owner_of(tree.tree.dialect)
    if tree.tree.dialect is SUBAGENT_MEMORY:
        return f"{tree.host.tree.name}'s memory"
    return f"{owner.label}'s memory" if owner else "the project's notes"


def _with_its_reader(item: Item, tree: Workspace) -> Item:
    """Whose the file is, and when it loads."""
    if not tree.host.holds_instructions:
        reader, when = whose(tree), "on demand" if tree.host.is_loaded else "not loaded"
        when = "" if "always loaded" in item.brief else when
    elif instruction := (tree.host.instructions or {}).get(item.path):
        reader, when = instruction.readers, instruction.when
    elif agent := named_by(item.path):
        reader, when = agent.label, ""
    else:
        return item
    said = (reader, "" if when in item.brief else when, item.brief)
    return replace(item, brief=", ".join(filter(None, said)))


def _then(make: Callable[[Answer], Plan], place: Place, answer: Answer) -> Plan:
    return place(make(answer))


def _settled(revision: Revised, place: Place, answer: Answer, text: bytes | None) -> Plan:
    return place(revision.settle(answer, text))


class _PlacedSource(MergeSource):
    def __init__(self, source: MergeSource, id_: str, name: str, place: Place) -> None:
        super().__init__(id=id_, path=source.path, label=name)
        self._source, self._place = source, place

    @property
    def sides(self) -> Difference[Files]:
        return self._source.sides

    @property
    def names(self) -> SideNames:
        return self._source.names

    @cached_property
    def files(self) -> list[FileMerge]:
        return self._source.files

    def plan(self, draft: "Draft", answer: Answer) -> Plan:
        return self._place(self._source.plan(draft, answer))

    def past(self, side: Side, file: str) -> list["PastText"]:
        return self._source.past(side, file)

    def doubled(self, draft: "Draft") -> list[str]:
        return self._source.doubled(draft)

    def can_be_drafted(self) -> bool:
        return self._source.can_be_drafted()

    def draft(self, picks: Mapping[str, "Pick"] | None = None) -> "Draft":
        return self._source.draft(picks)
