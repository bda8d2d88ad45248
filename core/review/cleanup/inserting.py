"""Writes forgotten passages into a text, in the form that they had."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from textwrap import dedent, indent

from notedesk.core.notes.document import document_of
from notedesk.core.notes.statements import Statement, statements_of
from notedesk.core.review.cleanup.clean_up import CleanUp, rewrite_of
from notedesk.core.review.cleanup.comparison import Traced
from notedesk.core.review.cleanup.spots import Spot, is_replaced
from notedesk.core.text.markdown.cells import cells_of
from notedesk.core.text.markdown.document import Document, Role


class Insertions:
    """Into one file. Each is by the offsets of its text as it is now."""

    def __init__(self, clean_up: CleanUp, text: str) -> None:
        self._clean_up = clean_up
        self._document = document_of(text if text.endswith("\n") or not text else text + "\n")
        self._replaced: dict[tuple[int, int], str] = {}
        self._added: dict[int, str] = defaultdict(str)
        self._last_above: dict[int, tuple[str, int, Role]] = {}  # what was last added at each place

    def put(self, passages: Sequence[tuple[Spot, Traced]]) -> None:
        """In their old order."""
        for _, same in groupby(passages, lambda each: (each[1].path, each[1].statement.line)):
            rest = [(spot, lost) for spot, lost in same if not self._put_within(spot, lost)]
            if rest:
                self._put_block(rest[0][0], [lost for _, lost in rest])

    def take_out(self, statement: Statement) -> None:
        starts = self._document.line_starts
        is_alone = sum(s.line == statement.line for s in statements_of(self._document.text)) == 1
        block = starts[statement.line], starts[statement.end]
        self._replaced[block if is_alone else (statement.start, statement.stop)] = ""

    def result(self) -> str:
        text, pieces, done = self._document.text, [], 0
        edits = [*(((at, at), new) for at, new in self._added.items()), *self._replaced.items()]
        for (start, stop), new in sorted(edits):
            pieces += [text[done:start], new]
            done = max(done, stop)
        return "".join([*pieces, text[done:]])

    def _old(self, lost: Traced) -> Document:
        return document_of(rewrite_of(self._clean_up.by_path[lost.path]).before)

    def _put_within(self, spot: Spot, lost: Traced) -> bool:
        near, own = spot.beside, lost.statement
        if near and is_replaced(self._clean_up, lost):
            is_code = own.role is Role.CODE and near.role is Role.CODE
            text = self._old(lost).text[own.start : own.stop] if is_code else own.text
            known = self._replaced.get((near.start, near.stop))  # two had become one
            self._replaced[near.start, near.stop] = f"{known} {text}" if known else text
        elif near and spot.was_one_block and near.role in (Role.ITEM, Role.PROSE):
            if spot.is_above:
                self._added[near.start] += f"{own.text} "
            else:
                self._added[near.stop] += f" {own.text}"
        else:
            return False
        return True

    def _put_block(self, spot: Spot, lost: list[Traced]) -> None:
        old, first, near = self._old(lost[0]), lost[0].statement, spot.beside
        block = self._block(old, [each.statement for each in lost])
        if near and self._joins(first, near):
            at = near.line if spot.is_above else near.end
            is_under_head = near.role is Role.ROW and not self._has_row_above(near.line)
            line = self._document.lines[near.line]
            place = self._document.line_starts[near.line + 2 if is_under_head else at]
            self._added[place] += indent(block, line[: len(line) - len(line.lstrip())]) + "\n"
            return
        place = self._after_block(spot)
        above = self._last_above.get(place)
        self._last_above[place] = lost[0].path, first.section, first.role
        is_same_section = above and above[:2] == (lost[0].path, first.section)
        if (
            is_same_section
            and above
            and above[2] is first.role
            and first.role in (Role.ITEM, Role.ROW)
        ):
            self._added[place] = self._added[place].removesuffix("\n\n").removesuffix("\n") + "\n"
        else:
            self._added[place] += self._gap_before(place)
            if near is None and not is_same_section:
                self._added[place] += self._heading(old, first)
            block = self._table_head(old, first) + block
        is_followed = self._document.text[place : place + 1] not in ("", "\n")
        self._added[place] += block + ("\n\n" if is_followed else "\n")

    def _block(self, old: Document, wanted: list[Statement]) -> str:
        """Its own lines, or of a paragraph or an item only the sentences that are wanted."""
        first = wanted[0]
        every = [s for s in statements_of(old.text) if s.line == first.line]
        if len(wanted) >= sum(s.is_knowledge for s in every):
            return dedent("\n".join(old.lines[first.line : first.end]))
        opening = old.text[old.line_starts[first.line] : every[0].start]
        return opening.lstrip(" \t") + " ".join(each.text for each in wanted)

    def _joins(self, own: Statement, near: Statement) -> bool:
        """As another item of its list, or another row of its table."""
        if own.role is Role.ROW and near.role is Role.ROW:
            return len(cells_of(own.text)) == len(cells_of(near.text))
        return own.role is Role.ITEM and near.role is Role.ITEM

    def _has_row_above(self, line: int) -> bool:
        return line > 0 and self._document.roles[line - 1] is Role.ROW

    def _after_block(self, spot: Spot) -> int:
        """Clear of the whole list, table or quotation that the neighbour is in."""
        document, near = self._document, spot.beside
        block = near and next((b for b in document.blocks if b.start <= near.line < b.end), None)
        if not block:
            return len(document.text)
        return document.line_starts[block.start if spot.is_above else block.end]

    def _gap_before(self, place: int) -> str:
        above = self._document.text[max(place - 2, 0) : place] + self._added[place]
        return "" if not above or above.endswith("\n\n") else "\n"

    def _heading(self, old: Document, own: Statement) -> str:
        """Else it would read as part of the file's last section, whose sense may be the opposite."""
        heading = next((h for h in old.headings if h.start == own.section), None)
        if heading is None and not self._document.headings[1:]:
            return ""
        return f"{'#' * max(heading.level if heading else 2, 2)} {heading.text if heading else 'Also'}\n\n"

    def _table_head(self, old: Document, own: Statement) -> str:
        if own.role is not Role.ROW:
            return ""
        top = next((n for n in range(own.line, 0, -1) if old.roles[n - 1] is not Role.ROW), 0)
        return "".join(f"{line.strip()}\n" for line in old.lines[top : top + 2])
