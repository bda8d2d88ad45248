"""The paths, tasks and identifiers that a note cites. Whether they exist is not asked here."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from itertools import islice
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.references.wording import (
    Stance,
    Story,
    names_a_day,
    stance_under,
    story_under,
    wording_at,
)
from notedesk.core.curate.references.work_papers import opens_as_work_paper
from notedesk.core.notes.document import document_of
from notedesk.core.notes.page import Fact, Page
from notedesk.core.text.markdown.document import Document, Role
from notedesk.core.text.markdown.links import LinkKind

_MAX_ON_A_LINE = 40
_LONGEST_LINE = 4000
_PART = r"[\w.@+\[\]-]{1,100}+"
_PATH = lazy(
    rf"(?<![\w./@+~$%{{}}<>*\\\]:-])(?:~?/)?[\w.@][\w.@+-]{{0,100}}+(?:/{_PART}){{0,20}}+(?:/|(?![*{{<$]))"
)
_SUFFIX = lazy(r"\w\.[A-Za-z]\w{0,9}$")
_TASK = lazy(
    r"(?:^|(?<=[;&|($] ))(?:[A-Z_]{1,40}=\S{0,80} ){0,4}"
    r"(?P<runner>make|just|(?:npm|pnpm|yarn|bun) run|npm(?= (?:test|start)\b)|pnpm|yarn) "
    r"(?:-(?:[sk]|j ?\d{1,3}|-silent) ){0,3}(?P<name>[A-Za-z][\w:.-]{0,80}+)(?![*{<=/])"
)
_IDENTIFIER = lazy(r"(?:\w{1,60}(?:\.|::)){0,3}(?P<name>[A-Za-z_]\w{5,80})(?:\(.{0,200}\))?")
_SEVERAL_WORDS = lazy(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]")
_SHELL_FENCE = lazy(
    r"(?i)[\s>]*+[`~]{3,}+\s*+(?:(?:ba|z|fi)?sh|shell|console|powershell|pwsh)?\s*+"
)
# These make a path or do away with it, and so do not expect it to last.
_CHANGES_FILES = lazy(r"(?:\$ )?(?:(?:git )?(?:mv|rm)|mkdir|touch|cat >>?) ")
_PINNED = lazy(r"\w@v\d")  # to a release, which still has the path
_DRAWING = lazy(r"[│├└]")


class CitationKind(StrEnum):
    PATH = "path"
    LINK = "link"
    COMMAND = "command"  # a path in one
    SLASHED = "slashed"  # two words in prose. Only history can tell `src/api` from `and/or`
    MAKE = "make"
    JUST = "just"
    SCRIPT = "script"  # of a package.json
    IDENTIFIER = "identifier"

    @property
    def is_path(self) -> bool:
        return self.is_surely_a_path or self is CitationKind.SLASHED

    @property
    def is_surely_a_path(self) -> bool:
        return self in (CitationKind.PATH, CitationKind.LINK, CitationKind.COMMAND)


class Citation(NamedTuple):
    kind: CitationKind
    name: str  # as typed, less a slash at its end
    line: int
    column: int
    stance: Stance
    story: Story = Story.NONE
    in_work_paper: bool = False


class _Mention(NamedTuple):
    kind: CitationKind
    name: str
    column: int


_Wanted = Callable[[_Mention], bool]


def _any(mention: _Mention) -> bool:
    return True


def relied_on(text: str) -> list[Citation]:
    return _relied_on(document_of(text), _any)


def _relied_on_by_note(is_wanted: _Wanted, page: Page) -> list[Citation]:
    cited = _relied_on(page.document, is_wanted)
    is_paper = cited and opens_as_work_paper(page.document)
    return [each._replace(in_work_paper=True) for each in cited] if is_paper else cited


CITATIONS = Fact("citations", partial(_relied_on_by_note, _any), list[Citation])
CITATIONS_OF_FILES_AND_TASKS = Fact(
    "citations of files and tasks",
    partial(_relied_on_by_note, lambda mention: mention.kind is not CitationKind.IDENTIFIER),
    list[Citation],
)


def citations_below(folders: tuple[str, ...]) -> Fact[list[Citation]]:
    def read(page: Page) -> list[Citation]:
        is_named = any(folder in page.text for folder in folders)
        return _relied_on_by_note(lambda x: x.name.startswith(folders), page) if is_named else []

    return Fact(f"citations below {folders!a}", read, list[Citation])


def citations(text: str) -> Iterator[Citation]:
    return _citations(document_of(text), _any)


def _relied_on(document: Document, is_wanted: _Wanted) -> list[Citation]:
    """Each name once, less those that the note anywhere knows to be gone."""
    best: dict[str, Citation] = {}
    gone = set()
    for citation in _citations(document, is_wanted):
        if citation.stance is Stance.GONE:
            gone.add(citation.name)
        else:
            both = best.get(citation.name, citation), citation
            best[citation.name] = min(both, key=lambda c: (c.stance, c.story))
    return [c for c in best.values() if c.name not in gone and c.stance < Stance.RECORDS]


def _citations(document: Document, is_wanted: _Wanted) -> Iterator[Citation]:
    """Reading the words around a name takes long, so it is done only for names that are wanted."""
    mentions = list(_mentions(document))
    if not (names := {mention.name for _, mention in mentions if is_wanted(mention)}):
        return
    inherited, stories = _stances_by_line(document), _stories_by_line(document)
    for index, (kind, name, column) in (each for each in mentions if each[1].name in names):
        if document.roles[index] in (Role.CODE, Role.HEADER, Role.HEADING):
            text, start = document.lines[index], column
        else:
            text, start = document.prose, document.line_starts[index] + column
        stance, story = wording_at(text, start, start + len(name))
        stance, story = max(stance, inherited[index]), max(story, stories[index])
        if document.roles[index] is Role.CODE and text.lstrip().startswith("#"):
            story = max(story, Story.AROUND)  # a comment, which nobody runs
        yield Citation(kind, name, index + 1, column, stance, story)


def _mentions(document: Document) -> Iterator[tuple[int, _Mention]]:
    """Each with the index of its line."""
    unread = [line[:_LONGEST_LINE] for line in document.lines]
    for link in document.references:
        index, end = link.line - 1, link.column + len(link.target)
        if end > _LONGEST_LINE:
            continue
        unread[index] = unread[index][: link.column].ljust(end) + unread[index][end:]
        if link.kind is LinkKind.CODE:
            for kind, name, column in _in_code_span(link.target):
                yield index, _Mention(kind, name, link.column + column)
        elif not link.kind.is_by_name and (path := link.target.partition("#")[0].rstrip("/")):
            yield (
                index,
                _Mention(
                    CitationKind.LINK if link.kind.is_url else CitationKind.PATH, path, link.column
                ),
            )
    for start, end, is_fenced in document.code:
        is_shell = not is_fenced or _SHELL_FENCE.fullmatch(unread[start][:100])
        for index in range(start, min(end, len(unread))):
            line, unread[index] = unread[index], ""
            if is_shell and not _DRAWING.search(line):
                yield from ((index, mention) for mention in _in_command(line))
    for index, line in enumerate(unread):
        if "/" in line:
            for found in (m for m in _paths(line, CitationKind.PATH) if "/" in m.name):
                is_plain = found.name.count("/") > 1 or _SUFFIX.search(found.name)
                yield index, found if is_plain else found._replace(kind=CitationKind.SLASHED)


def _in_code_span(code: str) -> Iterator[_Mention]:
    if (match := _IDENTIFIER.fullmatch(code)) and _SEVERAL_WORDS.search(match["name"]):
        yield _Mention(CitationKind.IDENTIFIER, match["name"], match.start("name"))
    elif " " in code:
        yield from _in_command(code)
    else:
        yield from _paths(code, CitationKind.PATH)


def _in_command(line: str) -> Iterator[_Mention]:
    command = line.lstrip()
    for match in islice(_TASK.finditer(command), _MAX_ON_A_LINE):
        kind = (
            CitationKind(match["runner"])
            if match["runner"] in ("make", "just")
            else CitationKind.SCRIPT
        )
        column = len(line) - len(command) + match.start("name")
        yield _Mention(kind, match["name"].rstrip(".:"), column)
    if not (_CHANGES_FILES.match(command) or _PINNED.search(command)):
        yield from _paths(line, CitationKind.COMMAND)


def _paths(text: str, kind: CitationKind) -> Iterator[_Mention]:
    if "/" in text or "." in text:
        for match in islice(_PATH.finditer(text), _MAX_ON_A_LINE * 10):
            name = match[0].rstrip("./]")
            if "/" in name or _SUFFIX.search(name):
                yield _Mention(kind, name, match.start())


def _stances_by_line(document: Document) -> list[Stance]:
    """What each line inherits from its headings, and from the line that leads into its block."""
    stances = [Stance.RELIES] * (len(document.lines) + 1)
    above: dict[int, Stance] = {}
    lead = ""
    for block in document.blocks:
        if block.level > 1:
            above = {level: stance for level, stance in above.items() if level < block.level}
            above[block.level] = stance_under(document.heading_text(block))
        elif block.level:
            above = {}  # a title names the subject, and says nothing of its fate
        led = stance_under(lead) if lead.endswith(":") else Stance.RELIES
        stances[block.start : block.end] = [max((led, *above.values()))] * (block.end - block.start)
        lead = document.lines[block.end - 1].rstrip("* ")
    return stances


def _stories_by_line(document: Document) -> list[Story]:
    """What each line inherits from its nearest heading, and from the line that leads into it."""
    stories = [Story.NONE] * (len(document.lines) + 1)
    above, lead = Story.NONE, ""
    entry_level = 0  # of the heading that gives a day, as in a log. All below it is of that day
    for block in document.blocks:
        if block.level:
            heading = document.heading_text(block) if block.level > 1 else ""
            if not 0 < entry_level < block.level:
                entry_level = block.level if names_a_day(heading) else 0
            above = max(story_under(heading), Story.AROUND if entry_level else Story.NONE)
        led = story_under(lead) if lead.endswith(":") else Story.NONE
        stories[block.start : block.end] = [max(above, led)] * (block.end - block.start)
        lead = document.lines[block.end - 1].rstrip("* ")
    return stories
