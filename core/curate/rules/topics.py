"""Several notes on one topic, though no two of them say the same."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial

from notedesk.core.base.strings import listing
from notedesk.core.curate.combine import combine_notes
from notedesk.core.curate.comparing import remembered
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.page_kinds import is_record
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.rules.duplicates import related_pairs, twins_in
from notedesk.core.curate.sentences import words_of
from notedesk.core.notes.index.topics import POINTER_LINES, TOPIC, words_in
from notedesk.core.notes.targets import stem
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Excerpt
from notedesk.core.store.workspace import Workspace

_FEWEST = 3
_COMMON_NAME = 0.2  # of the notes; a word that more have in their names is no topic
_LARGEST_RESULT = 20_000  # bytes; more is better left in parts


def _one_topic(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    for topic, keeper, *others in remembered(tree, "topics", lambda: list(_topics(tree))):
        combine = partial(_combine, tuple(others), keeper)
        yield Finding(
            "one-topic",
            "suggestion",
            keeper,
            tree.page(keeper).header_length + 1,
            f'It is about "{topic}", in much the same words as {listing(others)}.',
            brief=f"{len(others) + 1} notes on {topic}",
            remedies=(
                Remedy("fold", "combines the others into it", "folded", combine, confirm=True),
            ),
            elsewhere=partial(_excerpts, tree, others),
        )


def _topics(tree: Tree) -> Iterator[list[str]]:
    """Each is its words, and then its notes, the largest first."""
    in_names = cache(lambda: Counter(w for path in tree.note_paths() for w in _name_words(path)))
    for group in _close_groups(tree):
        most = max(2 * len(group), _COMMON_NAME * tree.note_count)
        shared = [
            word
            for word in _name_words(group[0])
            if all(word in _name_words(path) for path in group) and in_names()[word] <= most
        ]
        sizes = {path: tree.page(path).size for path in group}
        if shared and sum(sizes.values()) <= _LARGEST_RESULT:
            yield [" ".join(shared), *sorted(group, key=lambda path: (-sizes[path], path))]


def _close_groups(tree: Tree) -> Iterator[list[str]]:
    """Each note is like every other of its group. Duplicates are another rule's."""
    taken = {path for twins in twins_in(tree) for path in (twins.one, twins.other)}
    pairs = [pair for pair in related_pairs(tree) if taken.isdisjoint(pair[:2])]
    near = defaultdict(set)
    for one, other, _ in pairs:
        near[one].add(other)
        near[other].add(one)
    taken = {path for path in near if len(near[path]) < _FEWEST - 1 or is_record(tree, path)}
    for one, other, _ in sorted(pairs, key=lambda pair: -pair.likeness):
        group = [one, other]
        for path in sorted((near[one] & near[other]) - taken):
            group += [path] * near[path].issuperset(group)
        if len(group) >= _FEWEST and taken.isdisjoint(group):
            taken.update(group)
            yield group


def _name_words(path: str) -> list[str]:
    return [w for w in dict.fromkeys(words_of(stem(path))) if not w.isdigit() and words_in(w)]


def _excerpts(tree: Tree, paths: list[str]) -> list[Excerpt]:
    return [Excerpt(path, tree.text(path), tree.page(path).header_length + 1) for path in paths]


def _combine(others: tuple[str, ...], keeper: str, editor: Editor, _: str) -> None:
    combine_notes(editor, others, keeper)


ONE_TOPIC = Rule(
    "one-topic",
    "suggestion",
    _one_topic,
    finds="Three or more notes that are all alike, and have a word of their names in common",
    cures="[Combine them](reshape.md#combine)",
    needs=[TOPIC, POINTER_LINES],
    word="topic",
)
