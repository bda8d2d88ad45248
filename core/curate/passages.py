"""Cuts a note into passages, each with the headings, labels and parent items that give it meaning."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.text.markdown.blocks import Block, BlockKind
from notedesk.core.text.markdown.cells import cells_of
from notedesk.core.text.markdown.document import Document, parse

DEFINITION = lazy(r" {0,3}\[([^\[\]]+)\]:")
WARNING = lazy(r"(?i)\b(?:never|not|no|don.?ts?|avoid|wrong|forbidden|unsafe|mistakes|anti)\b")
_BULLET = lazy(r"\s*[-*+]\s+")
_EMPHASISED = lazy(r"(\*{1,3}|_{1,3})[^*_]*[^*_.!?]\1")
NOTE_FACT = lazy(r"(?i)[*_]*(?:date|status|(?:last )?updated|kind|error|pinned)[*_]*:[*_]* +\S")
_DEEPEST = 40  # anything nested further is plain text of the block that holds it


_INTRODUCED = (BlockKind.LIST, BlockKind.STEPS, BlockKind.TABLE, BlockKind.CODE, BlockKind.QUOTE)
_ASIDES = (BlockKind.HTML, BlockKind.DEFINITION)
# A context ends at the next of its own rank or a lower one. Headings have ranks 1 to 6.
_BOLD_LABEL, _COLON_LABEL, _LEAD_IN = 7, 8, 9


@dataclass(eq=False)
class Passage:
    kind: BlockKind
    start: int
    end: int
    words: str  # without its marker, and with its wrapping undone
    parent: "Passage | None"
    level: int = 0  # set for a heading of the note, and not for one inside a list
    group: int | None = None  # passages that share one make sense only together
    has_children: bool = False

    @property
    def is_tag(self) -> bool:
        """Such as <details>, which holds what follows it as a heading would."""
        return self.kind is BlockKind.HTML and not self.words.lstrip().startswith("<!--")

    @property
    def context(self) -> list["Passage"]:
        """Innermost first."""
        found, above = [], self.parent
        while above:
            found.append(above)
            above = above.parent
        return found


@dataclass
class _Scope:
    rank: int
    passage: Passage
    is_spent: bool = False  # a label that has had its list says nothing of the next paragraph


class Passages:
    """Every line that is not blank is in exactly one passage, or in the title."""

    def __init__(self, body: str, parsed: Document | None = None) -> None:
        self.lines = body.split("\n")
        self.all: list[Passage] = []
        self.document = parsed or parse(body)
        blocks = self.document.blocks
        headings = [block for block in blocks if block.kind is BlockKind.HEADING]
        top = [block for block in headings if block.level == 1]
        # One H1 above all other headings names the note. Any other H1 is a section of it.
        self._title = title = top[0] if len(top) == 1 and top[0] is headings[0] else None
        self.title = self.document.heading_text(title) if title else ""
        # A title such as "Never do this" reverses every line under it.
        self.title_warns = bool(WARNING.search(self.title))
        self.has_top_sections = bool(top) and title is None
        self._read(self._filled(blocks, 0, len(self.lines)), None, None)

    def setting(self, passage: Passage) -> tuple[str, ...]:
        """The words of all that gives it meaning. Under other words, it may mean the opposite."""
        context = tuple(above.words.removesuffix(":") for above in passage.context)
        if passage.kind is BlockKind.DEFINITION:
            return context
        return *context, self._tags[passage], self.title if self.title_warns else ""

    @cached_property
    def _tags(self) -> dict[Passage, str]:
        tags, tag = {}, ""
        for passage in self.all:
            tags[passage] = tag = passage.words if passage.is_tag else tag
        return tags

    def _filled(self, blocks: list[Block], start: int, end: int) -> list[Block]:
        """The parser gives no block for a link definition, or for the text of a tight item."""
        filled = []
        for block in blocks:
            filled += self._unparsed(start, block.start)
            if block.end > start:
                filled.append(block if block.start >= start else replace(block, start=start))
                start = block.end
        return filled + self._unparsed(start, end)

    def _unparsed(self, start: int, end: int) -> list[Block]:
        found: list[Block] = []
        for at in range(start, end):
            if DEFINITION.match(self.lines[at]):
                found.append(Block(BlockKind.DEFINITION, at, at + 1))
            elif self.lines[at].strip():
                if found and found[-1].end == at:
                    found[-1].end += 1
                else:
                    found.append(Block(BlockKind.PARAGRAPH, at, at + 1))
        return found

    def _read(self, blocks: list[Block], owner: Passage | None, group: int | None) -> None:
        scopes: list[_Scope] = []
        main = [block for block in blocks if block.kind not in _ASIDES]
        following = {a.start: b.kind for a, b in pairwise(main)}
        for block in blocks:
            rank = self._rank(block, following.get(block.start))
            while scopes and (_ends(scopes[-1], block, rank) or len(scopes) > _DEEPEST):
                scopes.pop()
            if block is self._title:
                continue
            parent = scopes[-1].passage if scopes else owner
            label = scopes[-1] if scopes and scopes[-1].rank >= _BOLD_LABEL else None
            if block.kind in (BlockKind.LIST, BlockKind.STEPS):
                self._read_list(block, parent, group)
            elif block.kind is BlockKind.TABLE:
                self._read_table(block, parent, group)
            else:
                passage = self._add(block, parent, group)
                if block.kind is BlockKind.HEADING and owner is None:
                    passage.level = block.level
                if rank:
                    scopes.append(_Scope(rank, passage))
                elif label and group is None and block.kind is BlockKind.PARAGRAPH:
                    passage.group = label.passage.start  # nothing shows where its label stops
            if label and block.kind in _INTRODUCED:
                label.is_spent = True

    def _rank(self, block: Block, following: BlockKind | None) -> int:
        """0 for a block that is no context for those after it."""
        if block.kind is not BlockKind.PARAGRAPH:
            return block.level
        last = self.lines[block.end - 1]
        leads_in = following in _INTRODUCED and not NOTE_FACT.match(last)
        return _label_rank(last) or (_LEAD_IN if leads_in else 0)

    def _read_list(self, block: Block, parent: Passage | None, group: int | None) -> None:
        if block.kind is BlockKind.STEPS and group is None:
            group = block.start
        above = parent
        for item in self._filled(block.children, block.start, block.end):
            first, *rest = self._filled(item.children, item.start, item.end) or [item]
            own = Block(BlockKind.ITEM, item.start, first.end)
            passage = self._add(own, above, group)
            if first.kind is not BlockKind.PARAGRAPH:
                passage.words = "\n".join(self.lines[own.start : own.end])
            self._read(rest, passage, group)
            # A label with no blank line above it is parsed as the end of the item before it.
            if not rest and _label_rank(self.lines[own.end - 1]):
                passage.parent, above = parent, passage

    def _read_table(self, block: Block, parent: Passage | None, group: int | None) -> None:
        head_end = block.children[0].start if block.children else block.end
        head = self._add(Block(BlockKind.TABLE, block.start, head_end), parent, group)
        for row in self._filled(block.children, head_end, block.end):
            self._add(row, head, group)

    def _add(self, block: Block, parent: Passage | None, group: int | None) -> Passage:
        if block.kind is BlockKind.HEADING:
            words = self.document.heading_text(block)
        else:
            words = _words(block.kind, self.lines[block.start : block.end])
        if block.kind is BlockKind.DEFINITION and parent and parent.kind is not BlockKind.ITEM:
            parent = None  # it holds for the whole note, wherever it stands
        if parent:
            parent.has_children = True
        self.all.append(Passage(block.kind, block.start, block.end, words, parent, group=group))
        return self.all[-1]


def _ends(scope: _Scope, block: Block, rank: int) -> bool:
    if scope.rank < _BOLD_LABEL:
        return block.kind is BlockKind.HEADING and rank <= scope.rank
    if block.kind is not BlockKind.PARAGRAPH:
        return block.kind in (BlockKind.HEADING, BlockKind.RULE)
    return scope.is_spent or (0 < rank <= scope.rank and scope.passage.has_children)


def _label_rank(line: str) -> int:
    if _EMPHASISED.fullmatch(line.strip().rstrip(":")):
        return _BOLD_LABEL
    return _COLON_LABEL if line.rstrip("*_ \t").endswith((":", "\uff1a")) else 0


def _words(kind: BlockKind, lines: list[str]) -> str:
    text = "\n".join(lines)
    if kind in (BlockKind.CODE, BlockKind.HTML, BlockKind.QUOTE):
        return text
    if kind in (BlockKind.TABLE, BlockKind.ROW):
        return "|".join(map(one_line, cells_of(lines[0])))
    bullet = _BULLET.match(text) if kind is BlockKind.ITEM else None
    return one_line(text[bullet.end() :] if bullet else text)
