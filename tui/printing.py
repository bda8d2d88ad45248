"""The three-way view on standard output, drawn as the workbench draws it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TextIO

from rich.segment import Segments

from notedesk.core.notes.settings.host import Host
from notedesk.core.store.items import Evidence, Item, MergeSource, SideNames
from notedesk.core.text.merge.model import Grade, Side
from notedesk.core.text.merge.provenance import Cause
from notedesk.tui.blocks import BLANK, Block, Columns, Divider, Lazy, paragraph
from notedesk.tui.contests import contest_marks
from notedesk.tui.diffs import PLAIN, SIGNED
from notedesk.tui.evidence import evidence_blocks
from notedesk.tui.marking import Marked, unmarked
from notedesk.tui.sheet import Sheet, Wrapping
from notedesk.tui.sides import beside, in_context, move_remark, version_marks
from notedesk.tui.theme import Theme
from notedesk.tui.typeset import typeset


def print_merge(host: Host, item: Item, source: MergeSource, file: TextIO) -> None:
    blocks: list[Block] = [paragraph(f"{item.kind}: {source.label}", "strong"), paragraph(item.why)]
    blocks.append(
        paragraph(" ".join(f"{n.title}: {n.caption}." for n in source.names if n.caption))
    )
    for part in source.files:
        sheet = Sheet(part.shown, part.name or source.path, _wrapping(file))
        causes = {side.value: source.causes(part, side) for side in Side}
        for at, hunk in enumerate(sheet.hunks):
            if hunk.grade is not Grade.SAME:
                title = " > ".join(filter(None, (part.name, sheet.trail(at))))
                blocks += [BLANK, Divider([(title or source.path, "strong")], hunk.grade.value)]
                made_by = {side: each[at] for side, each in causes.items()}
                blocks += _change_blocks(sheet, at, source.names, made_by)
    _print(host, blocks, file)


def _change_blocks(
    sheet: Sheet, at: int, names: SideNames, made_by: Mapping[str, list[Cause]]
) -> list[Block]:
    def drawn(marks: list[Marked]) -> list[Block]:
        gutter = SIGNED if sheet.wrapping is Wrapping.FLOWED else PLAIN
        return typeset(beside(in_context(sheet, at, marks), gutter))

    hunk, blocks = sheet.hunks[at], list[Block]()
    for version, name in names._asdict().items():
        if version != "base" or sheet.has_base:
            blocks.append(paragraph(name.title, "strong" if version == "base" else version))
            blocks += [paragraph(f"by {cause}", "caption") for cause in made_by.get(version, [])]
            blocks += drawn(version_marks(sheet, at, version))
    if hunk.rules:
        result = [*move_remark(sheet, at, hunk.result), *unmarked(sheet.units_of(at, hunk.result))]
        blocks += [paragraph(f"Result ({hunk.reason})", "strong"), *drawn(result)]
    elif hunk.is_open:
        contest = in_context(sheet, at, contest_marks(sheet, at, names))
        margin = " ? " if sheet.wrapping is Wrapping.FLOWED else "? "
        blocks += [paragraph("Result", "strong"), *typeset(beside(contest, [(margin, "bad")]))]
    return blocks


def print_items(host: Host, items: list[Item], file: TextIO) -> None:
    for item in items:
        evidence = evidence_blocks(item.evidence(), _wrapping(file))
        _print(host, [paragraph(item.why), *evidence], file)


def print_evidence(host: Host, evidence: Iterable[Evidence], file: TextIO) -> None:
    _print(host, evidence_blocks(evidence, _wrapping(file)), file)


def _wrapping(file: TextIO) -> Wrapping:
    return Wrapping.FLOWED if file.isatty() else Wrapping.SOURCE


def _print(host: Host, blocks: list[Block], file: TextIO) -> None:
    theme = Theme(host.settings.theme, host.environment, file)
    for block in _each(blocks):
        # A pipe has no width, and whoever reads it wants each line whole.
        unwrapped = not (file.isatty() or isinstance(block, Divider | Columns))
        width = 100_000 if unwrapped else theme.console.width
        for row in block.rows(theme, width):
            theme.console.print(Segments(row), crop=False, end="")
            theme.console.line()


def _each(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _each(block.make()) if isinstance(block, Lazy) else [block]
