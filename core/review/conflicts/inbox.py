"""Each conflict as an item. A path has one at a time: git's, its markers, a copy, the mirror's."""

from collections.abc import Iterable
from functools import partial

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none, short_id
from notedesk.core.base.strings import count
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.source import line_at
from notedesk.core.notes.tree import Tree
from notedesk.core.review.conflicts.conflict import GARBLED, UNGARBLE, Conflict, Opening
from notedesk.core.review.conflicts.git_conflict import git_conflicts
from notedesk.core.review.conflicts.left_markers import LeftMarkers
from notedesk.core.review.conflicts.sync_copy import sync_copies
from notedesk.core.review.conflicts.working_file import State
from notedesk.core.store.items import (
    Answer,
    Changes,
    Choice,
    Evidence,
    Excerpt,
    Group,
    Item,
    Remark,
)
from notedesk.core.store.plan import Plan
from notedesk.core.text.guard.verdict import screen
from notedesk.core.text.merge.dangers import dangers, in_words
from notedesk.core.text.merge.files import doubled_entries, doubling_notice
from notedesk.core.text.merge.markers import marker_lines
from notedesk.core.text.merge.model import Side
from notedesk.core.text.merge.style import normalise
from notedesk.core.text.merge.three_way import compare

_ACTIONS = {Side.LOCAL: "keep_local", Side.SHARED: "take_shared"}


def conflict_items(host: Host, tree: Tree, with_markers: Iterable[str]) -> list[Item]:
    marked = (
        Opening(LeftMarkers.subject, p, partial(LeftMarkers, host, tree, p)) for p in with_markers
    )
    return opened_items((*git_conflicts(host, tree), *marked, *sync_copies(host, tree)), tree)


def opened_items(openings: Iterable[Opening], tree: Tree) -> list[Item]:
    items: dict[str, Item] = {}
    for opening in openings:
        if opening.path not in items:
            try:
                items[opening.path] = _item(opening.read(), tree)
            except NotedeskError as error:
                items[opening.path] = _unreadable(opening, str(error))
    return list(items.values())


def _unreadable(opening: Opening, why: str) -> Item:
    subject, path, _ = opening
    id_, brief = short_id(subject, path), "cannot be read"
    facts = {"subject": subject}
    return Item(id_, "conflict", path, why, Group.DECIDE, brief, list, refusal=why, facts=facts)


def _item(conflict: Conflict, tree: Tree) -> Item:
    base, local, shared = conflict.working.sides
    merges, flags = _merges_by_itself(conflict), _flags(conflict)
    doubled = doubled_entries(conflict.files)
    is_clean = merges and conflict.is_trusted and not (flags or doubled)
    places = flags and (in_words(dangers(conflict.files)) or ", ".join(flags))
    caution = f"Careful: {conflict.names.shared.phrase} brings {places}." if flags else ""
    why = caution, conflict.situation, _progress(conflict), doubling_notice(doubled)
    is_note = tree.has(conflict.path)
    return Item(
        id=conflict.id,
        kind="mergeable" if merges else "conflict",
        path=conflict.path,
        why=" ".join(filter(None, why)),
        group=Group.CLEAN if is_clean else Group.DECIDE,
        brief=conflict.gist,
        evidence=partial(_evidence, conflict),
        choices=_choices(conflict),
        refusal=_refusal(conflict),
        is_note=is_note,
        file=None if is_note or conflict.working.content is None else conflict.file,
        merge=conflict,
        facts={
            "subject": conflict.subject,
            "sides": {role: name.title for role, name in conflict.names._asdict().items()},
            "base": None
            if base is None
            else {"source": conflict.subject, "hash": digest_or_none(base)},
            "localHash": digest_or_none(local),
            "sharedHash": digest_or_none(shared),
            "flags": flags,
            "doubled": doubled,
            **conflict.facts,
        },
    )


def _is_open(conflict: Conflict) -> bool:
    return conflict.working.state in (State.UNTOUCHED, State.MARKED)


def _merges_by_itself(conflict: Conflict) -> bool:
    return _is_open(conflict) and not (conflict.open_count or conflict.needs_a_side)


def _flags(conflict: Conflict) -> list[str]:
    _, local, shared = (screen(text_of(side)).reasons for side in conflict.working.sides)
    return [reason for reason in shared if reason not in local]


def _progress(conflict: Conflict) -> str:
    if later := conflict.working.later_sides:
        return f"These are the first two sides, and {count(later, 'more side')} will follow."
    return {
        State.MARKED: "Whatever the file has outside its markers stays.",
        State.SETTLED: "It has since been settled in the file, but is not staged.",
        State.GARBLED: GARBLED,
    }.get(conflict.working.state, "")


def _refusal(conflict: Conflict) -> str:
    return {
        State.SETTLED: "It is settled in the file already, and taking a side would lose that.",
        State.GARBLED: f"{GARBLED} {UNGARBLE}",
    }.get(conflict.working.state, "It has conflicts; open it, or choose a side.")


def _choices(conflict: Conflict) -> tuple[Choice, ...]:
    def merge(answer: Answer) -> Plan:
        return conflict.plan(conflict.draft(), answer)

    if conflict.working.state is State.GARBLED:
        return ()
    if conflict.working.state is State.SETTLED:
        return (Choice("apply", "stages it as it stands", conflict.as_it_stands, label="stage"),)
    sides = tuple(_taking(conflict, side) for side in Side)
    if _merges_by_itself(conflict):
        return (Choice("apply", f"merges both{conflict.afterwards}", merge, label="merge"), *sides)
    return sides


def _taking(conflict: Conflict, side: Side) -> Choice:
    name, plan = conflict.name_of(side), partial(conflict.take, side)
    if conflict.content_of(side) is None:
        return Choice(_ACTIONS[side], "leaves no note at this path", plan, label="delete")
    return Choice(_ACTIONS[side], conflict.taking(side), plan, label=name.key_label)


def _evidence(conflict: Conflict) -> list[Evidence]:
    content, state, sides, _ = conflict.working
    if state is State.GARBLED:
        text = normalise(content or b"")
        line = next((line_at(text, marker.start()) for marker in marker_lines(text)), 0)
        return [Excerpt(conflict.path, text_of(content), line)]
    if state is State.SETTLED:
        change = compare(text_of(sides.local), text_of(content))
        return [Changes(f"The file, against {conflict.names.local.phrase}", change, conflict.path)]
    names = conflict.names
    legend = [
        Remark(f"{name.title}: {name.caption}")
        for name in (names.local, names.shared)
        if name.caption
    ]
    return [*legend, *(Changes("", file.shown, conflict.path, names) for file in conflict.files)]
