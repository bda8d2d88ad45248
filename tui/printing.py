"""The three-way view on standard output, drawn as the workbench draws it."""

from typing import TextIO

from rich.segment import Segments

from notedesk.core.items import Item, MergeSource
from notedesk.core.merge.model import Grade, Side
from notedesk.core.settings.host import Host
from notedesk.tui.blocks import BLANK, Block, Divider, paragraph
from notedesk.tui.diffs import contest_lines, located, side_lines, text_lines
from notedesk.tui.evidence import evidence_blocks
from notedesk.tui.theme import Theme


def print_merge(host: Host, item: Item, source: MergeSource, file: TextIO) -> None:
    blocks: list[Block] = [paragraph(f"{item.kind}: {source.label}", "strong"), paragraph(item.why)]
    local, base, shared = source.names
    blocks.append(
        paragraph(" ".join(f"{n.title}: {n.caption}." for n in source.names if n.caption))
    )
    for part in source.files:
        has_base = part.merge.has_base
        for hunk, trail in located(part.shown):
            if hunk.grade is Grade.SAME:
                continue
            title = " > ".join(filter(None, (part.name, trail)))
            blocks += [BLANK, Divider([(title or source.path, "strong")], hunk.grade.value)]
            blocks += [paragraph(local.title, "local"), *side_lines(hunk, Side.LOCAL, has_base)]
            if has_base:
                blocks += [paragraph(base.title, "strong"), *text_lines(hunk.base)]
            blocks += [paragraph(shared.title, "shared"), *side_lines(hunk, Side.SHARED, has_base)]
            if hunk.rules:
                blocks += [paragraph(f"Result ({hunk.reason})", "strong"), *text_lines(hunk.result)]
            elif hunk.is_open:
                blocks += [
                    paragraph("Result", "strong"),
                    *contest_lines(hunk, has_base, [("? ", "bad")]),
                ]
    _print(host, blocks, file)


def print_items(host: Host, items: list[Item], file: TextIO) -> None:
    for item in items:
        _print(
            host, [paragraph(item.why), *evidence_blocks(item.evidence())], file, whole_lines=False
        )


def _print(host: Host, blocks: list[Block], file: TextIO, whole_lines: bool = True) -> None:
    theme = Theme(host.settings.theme, host.environment, file)
    for block in blocks:
        # A pipe has no width, and whoever reads it wants each line whole.
        unwrapped = whole_lines and not (file.isatty() or isinstance(block, Divider))
        width = 100_000 if unwrapped else theme.console.width
        for row in block.rows(theme, width):
            theme.console.print(Segments(row), crop=False, end="")
            theme.console.line()
