"""What a project's changes forgot, by all the text that it has now."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.targets import is_archived, loose, stem
from notedesk.core.review.cleanup.clean_up import CleanUp, rewrite_of
from notedesk.core.review.cleanup.comparison import compare
from notedesk.core.review.cleanup.groups import names_in
from notedesk.core.store.items import Item
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.links import is_markdown

_LARGEST = 2**20  # characters; a larger file is a log or data, and is reviewed as a file


def clean_up_of(
    changes: Sequence[Item],
    pages: Callable[[], Iterable[str]],
    locate: Callable[[str], tuple[Workspace, str]],
) -> CleanUp:
    """`pages` names every page of the project, and `locate` gives one's tree and its path there."""
    items, rewrites = [], []
    for item in changes:
        with suppress(NotedeskError):  # it has changed again, and another reading will follow
            rewrite = rewrite_of(item)
            items.append(item)
            if is_markdown(item.path) and max(map(len, rewrite[1:])) < _LARGEST:
                rewrites.append(rewrite)
    changed, afters = {item.path for item in items}, {r.path: r.after for r in rewrites}
    is_a_draft = CleanUp(items, ()).is_a_draft

    def unchanged() -> Iterator[tuple[str, str]]:
        for name in (name for name in pages() if name not in changed):
            member, path = locate(name)
            yield name, member.tree.text(path)

    @cache
    def mentioned() -> set[str]:
        """The notes that another page of a draft names. No index has read its links."""
        return {
            name for path, text in afters.items() for name in names_in(text) - {loose(stem(path))}
        }

    def is_led_to(name: str) -> bool:
        member, path = locate(name)
        tree = member.tree
        if not is_a_draft:
            return (
                not tree.is_note(path)
                or tree.catalogue.is_covered(path)
                or bool(tree.linking_to(path))
            )
        linking = tree.linking_to(path) if tree.has(path) else []
        is_by_folder = tree.catalogue.is_covered(path) and not linking
        return loose(stem(path)) in mentioned() or is_by_folder or not changed.issuperset(linking)

    @cache
    def lines_found(name: str) -> float:
        """How far an agent would read in it."""
        member, path = locate(name)
        tree, limits = member.tree, member.tree.dialect.index_limits
        if path == tree.main_index and limits:
            text = afters[name] if name in afters else tree.text(path)
            return (limits.first_unloaded_line(text) or float("inf")) - 1
        return 0 if is_archived(path) or (limits and not is_led_to(name)) else float("inf")

    old_paths = {i.path: str(old) for i in items if (old := i.facts.get("renamedFrom"))}
    was_there = set(old_paths.values()).union(i.path for i in items if i.kind == "deleted")

    def is_found(name: str, line: int) -> bool:
        return not is_archived(name) if name in was_there else line < lines_found(name)

    @cache
    def is_global(name: str) -> bool:
        return locate(name)[0].host.is_personal

    return CleanUp(items, compare(rewrites, unchanged, is_found, old_paths, is_global))
