"""Notes that say the same thing, in the same words or in others."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from notedesk.core.curate.combine import combine_notes
from notedesk.core.curate.comparing import know_of_each_other, remembered
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.inbox import is_silenced
from notedesk.core.curate.page_kinds import is_record
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.rules.supersession import link_remedies
from notedesk.core.curate.similarity import SimilarNotes, alike_pairs, vector_of
from notedesk.core.curate.supersede import supersede
from notedesk.core.notes.index.topics import POINTER_LINES, TOPIC
from notedesk.core.notes.topics import coverage, likeness
from notedesk.core.notes.tree import Tree
from notedesk.core.store.workspace import Workspace

_SURELY_ALIKE = 0.65
# Two notes that are only this alike need a second sign: one holds the other, or has its title.
_ALIKE = 0.5
_RELATED = 0.35
_NEARLY_ALL = 0.85
_FEWEST_WORDS = 5  # stubs are all alike
_MUCH_MORE = 0.2  # of a note's weight


class Twins(NamedTuple):
    one: str
    other: str
    likeness: float
    fuller: str  # the one that says what the other does and much more, if either does


def duplicates(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    found = (_finding(tree, pair) for pair in twins_in(tree))
    # A pair that a person has dismissed must not tie its notes into a group.
    pairs = [f for f in found if not is_silenced(workspace, f)]
    yield from (pair for pair in pairs if pair.doubtful)
    for group in _groups([pair for pair in pairs if not pair.doubtful]):
        yield from group if len(group) == 1 else _as_one_item(tree, group)


def related_pairs(tree: Tree) -> list[SimilarNotes]:
    found = remembered(tree, "related", lambda: list(alike_pairs(tree, _RELATED)))
    return [SimilarNotes(*row) for row in found]


def twins_in(tree: Tree) -> list[Twins]:
    return [Twins(*row) for row in remembered(tree, "duplicates", lambda: list(_twins(tree)))]


def _twins(tree: Tree) -> Iterator[Twins]:
    vector = lru_cache(maxsize=128)(tree.topics.of)
    for pair in (pair for pair in related_pairs(tree) if pair.likeness >= _ALIKE):
        one, other = vector(pair.one), vector(pair.other)
        if min(len(one), len(other)) < _FEWEST_WORDS:
            continue
        said = {pair.one: coverage(one, other), pair.other: coverage(other, one)}
        fuller, lesser = sorted(said, key=said.__getitem__)
        is_held = said[lesser] >= _NEARLY_ALL
        is_same = pair.likeness >= _SURELY_ALIKE or is_held or _have_one_title(tree, pair)
        if is_same and not know_of_each_other(tree, pair.one, pair.other):
            yield Twins(*pair, fuller if said[lesser] - said[fuller] >= _MUCH_MORE else "")


def _have_one_title(tree: Tree, pair: SimilarNotes) -> bool:
    titles = (vector_of(tree, tree.page(path).title) for path in (pair.one, pair.other))
    return likeness(*titles) >= _NEARLY_ALL


def _finding(tree: Tree, twins: Twins) -> Finding:
    """The note to keep is the fuller, or else the newer."""
    old, new = sorted((twins.one, twins.other), key=lambda p: (p == twins.fuller, tree.dated(p)))
    alike = f"{twins.likeness:.0%} alike"
    says = "says most of this, and more" if twins.fuller else "says much the same"
    finding = Finding(
        "duplicate",
        "suggestion",
        old,
        tree.page(old).header_length + 1,
        f"{new} {says} ({alike}).",
        target=new,
        brief=alike,
        remedies=link_remedies(old, new, "supersedes the first by the second"),
        other_line=tree.page(new).header_length + 1,
        label=f"{old} -> {new}",
    )
    # Two days of the same work share many words.
    are_records = twins.likeness < _NEARLY_ALL and is_record(tree, old) and is_record(tree, new)
    return finding.doubted() if are_records else finding


def _groups(pairs: list[Finding]) -> Iterator[list[Finding]]:
    """Pairs that are joined by a note in common."""
    pairs_of: dict[str, list[Finding]] = defaultdict(list)
    for pair in pairs:
        pairs_of[pair.path].append(pair)
        pairs_of[str(pair.target)].append(pair)
    for first in list(pairs_of):
        waiting, group = [first], {}
        while waiting:
            for pair in pairs_of.pop(waiting.pop(), ()):
                group[pair.id] = pair
                waiting += pair.path, str(pair.target)
        if group:
            yield list(group.values())


def _as_one_item(tree: Tree, group: list[Finding]) -> Iterator[Finding]:
    """Every pair offers the same thing: to keep the note that is preferred most often."""
    wins, losers = Counter(str(pair.target) for pair in group), {pair.path for pair in group}
    keeper = max(wins, key=lambda path: (path not in losers, wins[path], tree.dated(path), path))
    others = tuple(sorted(losers.union(wins) - {keeper}))
    folds = partial(_combine_all, others, keeper)
    supersedes = partial(_supersede_all, others, keeper)
    remedies = (
        Remedy(
            "apply", f"supersedes the others by {keeper}", "superseded", supersedes, confirm=True
        ),
        Remedy("fold", f"combines the others into {keeper}", "folded", folds, confirm=True),
    )
    cause = f"{len(others) + 1} notes like {keeper}"
    return (replace(pair, remedies=remedies, cause=cause) for pair in group)


def _supersede_all(others: tuple[str, ...], keeper: str, editor: Editor, _: str) -> None:
    for path in others:
        supersede(editor, path, keeper)


def _combine_all(others: tuple[str, ...], keeper: str, editor: Editor, _: str) -> None:
    combine_notes(editor, others, keeper)


DUPLICATE = Rule(
    "duplicate",
    "suggestion",
    duplicates,
    finds="[Notes that say the same thing](#duplicates)",
    cures="Supersede or combine",
    needs=[TOPIC, POINTER_LINES],
    word="duplicate",
)
