"""Files that moved text joins, with the link and index edits that follow, as one item."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count, listing, one_line
from notedesk.core.notes.targets import file_part, loose, stem
from notedesk.core.review.cleanup.clean_up import CleanUp, rewrite_of
from notedesk.core.review.cleanup.comparison import Destiny
from notedesk.core.review.together import as_one, decided
from notedesk.core.store.items import Answer, Evidence, Group, Item, Remark
from notedesk.core.store.plan import Plan

_TELLING = 5  # words; a shorter statement turns up in two files by chance
_TEMPLATE = 3  # files; a statement that more of them had is a template's
_A_REWRITE = 8  # statements that one file lost or reworded, for it to be read by those
_A_REORGANISATION = 8  # items
_KIND = "clean-up"
_MOST_SHOWN = 30
_NAME = lazy(r"[\w.-]{3,200}+")
_WIKI_NAME = lazy(r"\[\[([^\[\]|#\\\n]{1,200}+)")
_TARGET = lazy(r"\]\(<?([^()<>#\n]{1,400}+)")  # it may have spaces, or be percent-encoded


def may_be_gathered(changes: Sequence[Item]) -> bool:
    """Quickly, since most changes only add, or reword a line. Those need no comparing."""
    losing = [item for item in changes if item.facts["removed"]]
    if len(changes) > 1 or not losing or losing[0].kind != "edited":
        return bool(losing)
    try:
        _, before, after = rewrite_of(losing[0])
    except NotedeskError:
        return False
    gone = set(before.split("\n")).difference(after.split("\n"))
    return sum(len(line.split()) for line in gone) >= _A_REWRITE * 3 or not before.isascii()


def gathered(whole: CleanUp, items: Sequence[Item]) -> list[Item]:
    """`items` are the changes, with those of one commit as one already. The order is kept."""
    single = [item for item in items if not item.members and item.path in whole.by_path]
    groups = {path: tuple(own) for own in _joined(whole, single) for path in own}
    found, told = [], set[str]()
    for item in items:
        own = [whole.by_path[path] for path in groups.get(item.path, ()) if not item.members]
        if item.members:
            found.append(
                _with_its_losses(item, whole.of(m for m in item.members if m.path in whole.by_path))
            )
        elif item.is_flagged or not own:
            found.append(_with_its_copies(whole, item))
        elif item.path not in told:
            told.update(each.path for each in own)
            found.append(_as_one(whole.of(own)))
    return _with_one_reorganisation(whole, found)


def proposed_groups(draft: CleanUp) -> list[Item]:
    """Every file of a draft is in one, and a flagged file makes its whole group wait."""
    items = list(draft.items)
    events = {item.path for item in items if item.kind != "edited"}
    moves = _moves(draft)
    links = _links(items, events.union(*moves))
    joined = _components(list(draft.by_path), [*moves, *links])
    return [_proposed(draft.of(map(draft.by_path.__getitem__, paths))) for paths in joined]


def _proposed(own: CleanUp) -> Item:
    item = as_one(own.items, _KIND, own.title, "")
    remarks = [remark for each in own.items if each.revision for remark in each.revision.remarks]
    is_flagged = any(each.facts["flags"] for each in own.items)
    apply, drop = item.choices
    choices = (
        replace(apply, does="applies it", label="apply", confirm=is_flagged),
        replace(drop, does="drops it", label="drop", confirm=False),
    )
    why = " ".join([f"A draft that changes {count(len(own.items), 'file')}.", *remarks])
    item = _with_its_losses(replace(item, choices=choices, why=why), own)
    return replace(
        item,
        brief=f"{'flagged, ' * is_flagged}{own.loss}",
        headline=f"A draft waits: {own.title}, which {own.loss}.",
        compared=tuple(own.by_path),
        is_flagged=is_flagged,
        word="draft",
        members=tuple(_after_its_homes(own, each) for each in item.members),
    )


def _after_its_homes(draft: CleanUp, item: Item) -> Item:
    """Applied by itself, a file would give up text that a later drop leaves in no file."""
    homes = [to for to, own in draft.flows.items() if item.path in own and to in draft.by_path]
    if not homes:
        return item

    def refuse(_: Answer) -> Plan:
        raise NotedeskError(
            f"Text of {item.path} goes to {listing(homes, 3)}, which is still to decide.",
            "Decide that first, or apply the whole group.",
        )

    apply, drop = item.choices
    return replace(item, choices=(replace(apply, plan=refuse), drop))


def _with_one_reorganisation(whole: CleanUp, items: list[Item]) -> list[Item]:
    """Many clean-ups, deletions and renames at once had one cause. Each can still be listed."""

    def is_part(item: Item) -> bool:
        is_single = item.path in whole.by_path and not item.is_flagged
        is_moved = item.kind == "deleted" or item.facts.get("renamedFrom")
        return item.kind == _KIND or bool(is_single and is_moved)

    parts = list(filter(is_part, items))
    if len(parts) < _A_REORGANISATION or not any(item.kind == _KIND for item in parts):
        return items
    paths = (path for item in parts for path in item.compared or (item.path,))
    one = _as_one(whole.of(whole.by_path[path] for path in paths), parts)
    return [
        one if item is parts[0] else item for item in items if item is parts[0] or not is_part(item)
    ]


def _as_one(clean_up: CleanUp, parts: Sequence[Item] = ()) -> Item:
    """A flagged file is never accepted among others, but a revert must take its half too."""
    plain = parts or [_warning_of_halves(clean_up, i) for i in clean_up.items if not i.is_flagged]
    item = as_one(plain, _KIND, clean_up.title, "")
    accept, revert = item.choices
    revert = replace(
        revert, plan=partial(_remarking, "", partial(decided, clean_up.items, "dismiss"))
    )
    is_lossy = clean_up.forgotten and item.group in (Group.CHANGED, Group.JOURNALS)
    group = Group.READ_FIRST if is_lossy else item.group
    why = f"{count(len(clean_up.items), 'file')} changed for one reason."
    item = replace(item, choices=(accept, revert), group=group, why=why, rank=plain[0].rank)
    return _with_its_losses(item, clean_up)


def _warning_of_halves(clean_up: CleanUp, item: Item) -> Item:
    """For when it is listed by itself."""
    if not (sources := list(clean_up.flows.get(item.path, ()))):
        return item
    said = f"Text that had moved there then stands in no file. Revert {listing(sources)} too."
    choices = (
        replace(c, plan=partial(_remarking, said, c.plan), confirm=True)
        if c.action == "dismiss"
        else c
        for c in item.choices
    )
    return replace(item, choices=tuple(choices))


def _remarking(remark: str, make: Callable[[Answer], Plan], answer: Answer) -> Plan:
    return replace(make(answer), remark=remark)


def _with_its_copies(whole: CleanUp, item: Item) -> Item:
    """A deletion that loses nothing says so."""
    own = whole.of([item]) if item.kind == "deleted" else None
    if not (own and own.flows and all(t.destiny is Destiny.MOVED for t in own.traced)):
        return item
    why = f"{item.why} All that it said stands in {listing(list(own.flows), 3)}."
    return replace(item, why=why, brief=f"{item.brief}, all said elsewhere")


def _with_its_losses(item: Item, clean_up: CleanUp) -> Item:
    if not clean_up.traced:
        return item
    return replace(
        item,
        why=f"{item.why} Of their passages, {clean_up.tally}.",
        brief=clean_up.loss if item.kind == _KIND else f"{item.brief}, {clean_up.loss}",
        headline=f"{item.label}, which {clean_up.loss}." if clean_up.forgotten else "",
        evidence=partial(_losses_first, clean_up, item),
        compared=tuple(clean_up.by_path),
    )


def _losses_first(clean_up: CleanUp, item: Item) -> list[Evidence]:
    evidence: list[Evidence] = []
    if clean_up.dropped:
        evidence.append(Remark("Dropped: little of it stands anywhere else", is_heading=True))
        evidence += [Remark(f"{p} ({count(n, 'passage')})") for p, n in clean_up.dropped.items()]
    rows = [row[0] for row in clean_up.forgotten if row[0].path not in clean_up.dropped]
    evidence += [Remark("Forgotten", is_heading=True)] if rows else []
    for each in rows[:_MOST_SHOWN]:
        text = " -> ".join(map(one_line, filter(None, clean_up.then_and_now(each))))
        evidence.append(Remark(f"{posixpath.basename(each.path)}: {text}"))
    if len(clean_up.items) > _MOST_SHOWN:
        return evidence  # its own screen has the rest
    return [*evidence, *item.evidence()]


def _joined(whole: CleanUp, items: list[Item]) -> Iterator[list[str]]:
    """The paths of each group, in the order given."""
    paths = {item.path for item in items}
    moves = [(a, b) for a, b in _moves(whole) if a in paths and b in paths]
    moved = {path for pair in moves for path in pair}
    events = moved | {i.path for i in items if i.kind != "edited" or i.facts.get("renamedFrom")}
    lost = Counter(t.path for t in whole.traced if t.destiny not in (Destiny.NEW, Destiny.MOVED))
    hidden = {each.path for each in whole.traced if each.destiny is Destiny.OUT_OF_REACH}
    edited = {item.path for item in items if item.kind == "edited"}
    for own in _components([item.path for item in items], [*moves, *_links(items, events)]):
        is_a_rewrite = any(lost[path] >= _A_REWRITE for path in own) and edited.intersection(own)
        if is_a_rewrite or moved.intersection(own) or (own[1:] and hidden.intersection(own)):
            yield own


def _moves(whole: CleanUp) -> set[tuple[str, str]]:
    sources = Counter(each.statement.key for each in whole.traced)
    return {
        (each.path, each.now.path)
        for each in whole.traced
        if each.now and each.now.path != each.path
        if each.statement.key.count(" ") >= _TELLING - 1
        and sources[each.statement.key] <= _TEMPLATE
    }


def _links(items: list[Item], events: set[str]) -> Iterator[tuple[str, str]]:
    """From a file whose changed lines name one that came, went or moved."""
    named = defaultdict(list)
    for item in (item for item in items if item.path in events):
        for path in filter(None, (item.path, item.facts.get("renamedFrom"))):
            named[loose(stem(str(path)))].append(item.path)
    for item in (item for item in items if item.kind == "edited") if named else ():
        _, before, after = rewrite_of(item)
        lines = set(before.split("\n")) ^ set(after.split("\n"))
        for name in names_in("\n".join(lines)):
            yield from ((item.path, path) for path in named.get(name, ()))


def names_in(text: str) -> set[str]:
    """The words that may name a note, as `loose` spells its stem."""
    words = {word.rstrip(".") for word in _NAME.findall(text)}
    names = (w for w in words if w.endswith(".md") or "-" in w or "_" in w)
    files = (path for path in map(file_part, _TARGET.findall(text)) if path.endswith(".md"))
    linked = map(posixpath.basename, (*files, *_WIKI_NAME.findall(text)))
    return {loose(name.removesuffix(".md")) for name in (*names, *linked)}


def _components(nodes: list[str], edges: Iterable[tuple[str, str]]) -> Iterable[list[str]]:
    leaders = {node: node for node in nodes}

    def leader(node: str) -> str:
        while leaders[node] != node:
            leaders[node] = node = leaders[leaders[node]]
        return node

    for one, other in edges:
        leaders[leader(one)] = leader(other)
    found = defaultdict(list)
    for node in nodes:
        found[leader(node)].append(node)
    return found.values()
