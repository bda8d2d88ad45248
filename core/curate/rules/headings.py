"""Links to a heading that is not there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy, Unchecked
from notedesk.core.curate.rule import Rule
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.page import Fact, Page
from notedesk.core.notes.tree import MOST_LINKS
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.anchors import Landmarks, anchor_key, fragment_of, landmarks_of
from notedesk.core.text.markdown.links import Link

_CUE = lazy(r"(?:\]\(|\]:|\[\[(?!\[)|href)[^\n#)\]]{0,300}+#")
_LIKENESS = 75  # in a hundred
_MOST_COMPARED = 200_000  # pairs of a dead link and a heading, for one page


class _Pointer(NamedTuple):
    page: str
    line: int
    fragment: str
    is_by_name: bool


def _dead_heading_links(workspace: Workspace) -> Iterator[Finding | Unchecked]:
    tree = workspace.tree
    pointers: dict[str, list[_Pointer]] = defaultdict(list)
    for page, links in tree.index.facts(_HEADING_LINKS):
        if len(links) > MOST_LINKS:
            yield Unchecked.beyond(MOST_LINKS, "links to headings", page)
        for link, fragment in links[:MOST_LINKS] if tree.speaks_of_now(page) else ():
            target = page if link.target.startswith("#") else tree.resolver.resolve(page, link)[0]
            pointers[target].append(_Pointer(page, link.line, fragment, link.kind.is_by_name))
    for target, own in pointers.items():
        if (page_there := tree.index.listed(target)) and not page_there.has(Trait.UNREADABLE):
            landmarks = tree.index.fact(_LANDMARKS, target)
            yield from _dead(target, landmarks.anchors if landmarks else [], own)


def _heading_links(page: Page) -> list[tuple[Link, str]]:
    """Less those within the text that lead somewhere, as a table of contents has many."""
    if not _CUE.search(page.text):
        return []
    document, own = page.document, set(map(anchor_key, page.fact(_LANDMARKS).anchors))
    astray = [link for link in document.links_within if anchor_key(link.target) not in own]
    named = ((link, fragment_of(document, link)) for link in (*astray, *document.links))
    return list(islice((each for each in named if anchor_key(each[1])), MOST_LINKS + 1))


_LANDMARKS = Fact("landmarks", lambda page: landmarks_of(page.document), Landmarks)
_HEADING_LINKS = Fact("heading links", _heading_links, list[tuple[Link, str]])


def _dead(target: str, anchors: list[str], pointers: list[_Pointer]) -> Iterator[Finding]:
    by_key = {anchor_key(anchor): anchor for anchor in anchors}
    dead: dict[tuple[str, str], list[_Pointer]] = defaultdict(list)
    for pointer in pointers:
        if anchor_key(pointer.fragment) not in by_key:
            dead[pointer.page, pointer.fragment].append(pointer)
    for number, ((page, fragment), alike) in enumerate(dead.items()):
        where = "this note" if page == target else target
        message, remedies = f"It links to #{fragment}, and {where} has no such heading.", []
        is_quick = number * len(by_key) < _MOST_COMPARED
        if is_quick and (key := _likeliest(anchor_key(fragment), list(by_key))):
            message += f" There is a #{by_key[key]}."
            edit = partial(_repoint, alike, by_key[key])
            remedies.append(Remedy("apply", "points it there", "relinked", edit))
        yield Finding(
            "dead-heading-link",
            "warning",
            page,
            alike[0].line,
            message,
            target=f"{target}#{fragment}",
            brief=f"#{fragment}",
            remedies=tuple(remedies),
        )


def _likeliest(key: str, keys: list[str]) -> str | None:
    """A heading that has only gained words, or else one that is spelled much the same."""
    longer = [other for other in keys if other.lstrip("0123456789").startswith(key)]
    if len(longer) == 1:
        return longer[0]
    from rapidfuzz import fuzz, process  # slow to import, and few links are dead

    best = process.extractOne(key, keys, scorer=fuzz.ratio, score_cutoff=_LIKENESS)
    return best[0] if best else None


def _repoint(pointers: list[_Pointer], anchor: str, editor: Editor, _: str) -> None:
    for page, line, fragment, is_by_name in pointers:
        source, written = editor.source(page), anchor.replace("-", " ") if is_by_name else anchor
        typed = re.compile(rf"#{re.escape(fragment)}(?![\w%-])")
        editor.put(
            page, source.with_line(line - 1, typed.sub(f"#{written}", source.lines[line - 1]))
        )


DEAD_HEADING_LINK = Rule(
    "dead-heading-link",
    "warning",
    _dead_heading_links,
    finds="A link to a heading that is not there. Case and punctuation are not compared",
    cures="Point it at the likest",
    needs=[_LANDMARKS, _HEADING_LINKS],
    judges_instructions=True,
    word="dead link",
)
