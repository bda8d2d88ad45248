"""Makes a section of a page a note of its own. Links and anchors follow it."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import count, islice
from textwrap import dedent
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import listing
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.gist import description_of, plain_words
from notedesk.core.curate.index_add import add_entry, link_line
from notedesk.core.curate.moves import free_path
from notedesk.core.curate.new_note import from_template, path_for, require_loaded, slug
from notedesk.core.curate.passages import DEFINITION
from notedesk.core.curate.relink import relinked
from notedesk.core.notes.document import document_of
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.targets import href, stem
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.anchors import anchor_key, anchors_of, fragment_of
from notedesk.core.text.markdown.document import Document, Heading, Role, parse
from notedesk.core.text.markdown.links import Link, LinkKind

_SAMPLE = 60  # notes
_KINDS = ("project", "feedback", "user", "reference")  # of Claude Code's notes
_OPENS, _CLOSES = (
    lazy(rf"(?i)<!--[^>]{{0,80}}?(?<![a-z]){w}(?![a-z])") for w in ("(?:begin|start)", "end")
)


class Section(NamedTuple):
    heading: Heading
    end: int  # it is lines[heading.start : end]

    @property
    def title(self) -> str:
        return plain_words(self.heading.text)


def sections_of(document: Document) -> list[Section]:
    ends = [len(document.lines)] * 7  # where the next heading of each level or above starts
    found = []
    for heading in reversed(document.headings):
        found.append(Section(heading, ends[heading.level]))
        ends[heading.level :] = [heading.start] * (7 - heading.level)
    return found[::-1]


def top_sections(document: Document) -> list[Section]:
    """Those that lie in no other, but for the page's title."""
    sections, end = sections_of(document), 0
    is_titled = sections and sections[0].heading.level == 1 and sections[0].end >= sections[-1].end
    top = []
    for section in sections[1:] if is_titled else sections:
        if section.heading.start >= end:
            top.append(section)
            end = section.end
    return top


def managed_lines(document: Document) -> set[int]:
    """Between a program's two markers. It would write them again."""
    found, opened = set[int](), None
    for start, end in document.comments:
        if opened is not None and _CLOSES.match(document.text, start, end):
            found.update(range(opened, document.line_of(end - 1)))
            opened = None
        elif opened is None and _OPENS.match(document.text, start, end):
            opened = document.line_of(start) - 1
    return found


class NoteForm:
    """How the tree's own notes are named and headed."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        paths = list(islice(tree.note_paths(), _SAMPLE))
        stems = list(map(stem, paths))
        self._has_prefix = _most([name.partition("_")[0] in _KINDS for name in stems])
        self._is_snake = _most(["_" in name and "-" not in name for name in stems])
        self._nests = _most(["\nmetadata:" in tree.text(path)[:2000] for path in paths])
        self._taken: set[str] = set()

    def path(self, title: str, kind: str = "project", beside: str = "") -> str:
        """One that is free, also of those that it gave before. `beside` names its folder."""
        folder, name = posixpath.split(
            path_for(self._tree, title if slug(title) else "notes", len(self._taken))
        )
        name = name.replace("-", "_") if self._is_snake else name
        name = f"{kind}_{name}" if self._has_prefix else name
        return self.free(posixpath.join(posixpath.dirname(beside) or folder, name))

    def free(self, path: str) -> str:
        start, end = posixpath.splitext(path)
        for each in (path if n == 1 else f"{start}-{n}{end}" for n in count(1)):
            # An agent would take `claude.md` or `memory.md` for its own page, on some disks.
            is_special = stem(each).lower() in ("memory", "index", "readme", "claude", "agents")
            if not (is_special or each.lower() in self._taken or self._tree.file(each).exists()):
                self._taken.add(each.lower())
                break
        return each

    def text(self, title: str, description: str, body: str, kind: str = "project") -> str:
        """`title` is Markdown."""
        is_titled = "# {title}" in self._tree.dialect.template
        body = body if is_titled else f"# {title}\n\n{body}"
        text = from_template(
            self._tree, title if is_titled else plain_words(title), description, body
        )
        field = f"metadata:\n  type: {kind}" if self._nests else f"type: {kind}"
        is_typed = "\ntype: project\n" in self._tree.dialect.template
        return text.replace("\ntype: project\n", f"\n{field}\n", 1) if is_typed else text


def _most(truths: list[bool]) -> bool:
    return sum(truths) * 2 > len(truths)


def body_for(
    tree: Tree, page: str, document: Document, lines: range, home: str, level: int = 0
) -> str:
    """Those lines as they should read at `home`, where a heading of `level` is the title."""
    own = list(document.lines[lines.start : lines.stop])
    for heading in document.headings if level > 1 else ():
        if heading.start in lines and heading.end == heading.start + 1:
            at = heading.start - lines.start
            own[at] = own[at].replace("#" * heading.level, "#" * (heading.level - level + 1), 1)
    while own and document.roles[lines.start + len(own) - 1] in (Role.BLANK, Role.RULE):
        own.pop()
    text = "\n".join(own).strip("\n")
    text = text if level or document.roles[lines.start] is Role.CODE else dedent(text)
    needed = (
        line
        for at, label, line in definitions(document)
        if at not in lines and f"[{label}]" in text.lower()
    )
    return rehomed(tree, page, "\n\n".join(filter(None, (text, "\n".join(needed)))), home)


def rehomed(tree: Tree, page: str, text: str, home: str) -> str:
    # The line above keeps a rule at the top from being read as the start of a header.
    return relinked(tree, EditableText(f"\n{text}"), page, home, {}).text[1:]


@lru_cache(maxsize=1)  # each section of one page asks
def definitions(document: Document) -> list[tuple[int, str, str]]:
    """Each line that defines a link, after its number and its label."""
    found = ((at, DEFINITION.match(line)) for at, line in enumerate(document.lines))
    return [
        (at, m[1].lower(), m.string) for at, m in found if m and document.roles[at] is not Role.CODE
    ]


def follow_anchors(editor: Editor, page: str, homes: Collection[str]) -> None:
    """Once parts of `page` are at `homes`, a link to a heading leads to where that is now."""
    places = {
        anchor_key(anchor): path
        for path in (*homes, page)
        for anchor in anchors_of(document_of(editor.source(path).text))
    }
    for path in dict.fromkeys((page, *homes, *editor.tree.linking_to(page))):
        is_a_part = path == page or path in homes
        source = editor.source(path)
        if "#" in source.text:
            editor.put(path, _following(editor.tree, source, path, page, is_a_part, places))


def _following(
    tree: Tree,
    source: EditableText,
    path: str,
    page: str,
    is_a_part: bool,
    places: Mapping[str, str],
) -> EditableText:
    document, lines = document_of(source.text), dict[int, str]()
    own = set(map(anchor_key, anchors_of(document)))
    within = document.links_within if is_a_part else []
    links = [link for link in document.links if tree.resolver.resolve(path, link)[0] == page]
    for link in sorted((*within, *links), key=lambda link: -link.start):
        key = anchor_key(fragment := fragment_of(document, link))
        is_within = link.target.startswith("#")
        home = places.get(key) if fragment and not (is_within and key in own) else None
        if home and (is_within or home != page):
            line = lines.get(link.line - 1, document.lines[link.line - 1])
            rest = line[link.column + len(link.target) :]
            lines[link.line - 1] = line[: link.column] + _target(link, path, home, fragment) + rest
    return source.spliced(Splice(at, at + 1, [line]) for at, line in lines.items())


def _target(link: Link, path: str, home: str, fragment: str) -> str:
    if link.kind in (LinkKind.WIKI, LinkKind.EMBED):
        return stem(home)
    return f"{'' if home == path else href(path, home)}#{fragment}"


def section_named(document: Document, page: str, typed: str | int) -> Section:
    sections = sections_of(document)
    wanted = anchor_key(typed) if isinstance(typed, str) else None
    exact = [s for s in sections if s.heading.start == typed or anchor_key(s.title) == wanted]
    found = exact or [each for each in sections if wanted and wanted in anchor_key(each.title)]
    if len(found) != 1:
        titles = [each.title for each in found or sections]
        raise NotedeskError(
            f'{page} has {"several headings" if found else "no heading"} like "{typed}".',
            f"It has: {listing(titles, 12)}." if titles else "It has no headings.",
        )
    return found[0]


def extract(editor: Editor, page: str, sections: Sequence[Section], new: str = "") -> list[str]:
    """Each becomes a note with an index entry, and leaves a link where it was."""
    tree, source, form = editor.tree, editor.source(page), NoteForm(editor.tree)
    document, kind = document_of(source.text), editor.note(page).field("type").lower()
    kind, homes, splices = kind if kind in _KINDS else "project", dict[str, str](), list[Splice]()
    for section in sections:
        heading, lines = section.heading, range(section.heading.end, section.end)
        home = free_path(editor, new) if new else form.path(section.title, kind, page)
        require_loaded(tree, home)
        if not (body := body_for(tree, page, document, lines, home, heading.level)):
            raise NotedeskError(f'"{section.title}" has no text.', "Choose another section.")
        homes[home] = description = description_of(body)
        title = rehomed(tree, page, heading.text, home)
        editor.put(home, form.text(title, description, body, kind).encode(errors="surrogateescape"))
        link = link_line(tree, page, home, section.title, description)
        kept = [line for at, _, line in definitions(document) if at in lines]
        is_last = section.end >= len(source.lines)
        left = [*source.lines[heading.start : heading.end], "", link, *[""] * bool(kept), *kept]
        end = min(section.end, len(source.lines))
        splices.append(Splice(heading.start, end, left if is_last else [*left, ""]))
    editor.put(page, source.spliced(splices))
    follow_anchors(editor, page, homes)
    for home, description in homes.items() if page not in tree.catalogue.pages else ():
        add_entry(editor, home, description, beside=page)
    return list(homes)


def split(editor: Editor, page: str) -> list[str]:
    """At its top headings. The page keeps its opening, and leads to the parts."""
    document = document_of(editor.source(page).text)
    filled = [
        section
        for section in top_sections(document)
        if parse("\n".join(document.lines[section.heading.end : section.end])).blocks
    ]
    if not filled[1:]:
        raise NotedeskError(f"{page} has no two sections to part.", "Add headings to it first.")
    return extract(editor, page, filled)
