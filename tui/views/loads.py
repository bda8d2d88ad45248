"""The Loads tab: what reaches each agent's prompt, and what does not."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import split_lines
from notedesk.core.desk.connections import Connected
from notedesk.core.desk.loads import Loads, loads, start_folder
from notedesk.core.notes.agents import owner_of
from notedesk.core.notes.agents.prompt import Fate, Part, read
from notedesk.core.notes.settings.host import Host
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import BLANK, Block, Divider, paragraph
from notedesk.tui.diffs import text_lines
from notedesk.tui.views.base import Detail, View
from notedesk.tui.widgets.row_list import TOP, Ends, ListRow, heading

_AROUND_THE_CUT = 3  # lines
_MOST_LINES = 2000


class _File(NamedTuple):
    loads: Loads
    part: Part


class LoadsView(View):
    _folder: Path | None = None  # one that the person chose

    def rows(self) -> list[ListRow]:
        rows, host = [], self.session.host
        owner = owner_of(self.session.project.main.tree.dialect)
        each = loads(host.account, self._folder or start_folder(host, Path.cwd()))
        for found in sorted(each, key=lambda found: found.agent is not owner):
            agent = found.agent
            own = [
                ListRow(f"{agent.name}:{part.file}:{part.named_at}", _File(found, part), name=name)
                for part in found.parts
                if self.matches(agent.label, part.fate, name := found.name(part.file))
            ]
            if found.connected and self.matches(agent.label, "notedesk hooks server"):
                own.append(ListRow(agent.name, found.connected))
            if found.other_version and self.matches(agent.label, "version"):
                own.append(ListRow(f"{agent.name}:version", found))
            rows += [heading(found.title), *own] if own else []
        return rows

    def draw(self, row: ListRow) -> Ends:
        if isinstance(row.value, Connected):
            return [(" " * 11, ""), ("Notedesk's hooks and server", "")], [
                (row.value.in_short, "quiet")
            ]
        if isinstance(row.value, Loads):
            version = row.value.version or "unknown"
            checked = f"checked with {row.value.agent.verified}"
            return [(" " * 11, ""), (f"Version {version}", "")], [(checked, "quiet")]
        assert isinstance(row.value, _File)
        found, part = row.value
        tone = "bad" if part.fault else "" if part.fate is Fate.LOADED else "quiet"
        return [(f" {part.fate:10}", tone), (found.name(part.file), "")], [
            (found.amount(part), "quiet")
        ]

    def detail(self, row: ListRow | None) -> Detail:
        if row is None:
            nothing = "Nothing matches." if self.query else "No agent has anything to load here."
            return Detail("Loads", [BLANK, paragraph(nothing, "quiet")])
        if isinstance(row.value, Connected):
            return Detail(
                f"Notedesk in {row.value.agent.label}", [*map(paragraph, row.value.in_words)]
            )
        if isinstance(row.value, Loads):
            return Detail(row.value.agent.label, [paragraph(row.value.other_version)])
        assert isinstance(row.value, _File)
        found, part = row.value
        why = found.explanation(part) or "It loads whole, at the start of every session."
        blocks: list[Block] = [paragraph(why, "bad" if part.fault else "quiet"), BLANK]
        hint = found.agent.label + ("" if found.agent.verified else ", by its docs")
        return Detail(found.name(part.file), blocks + _text(part), hint)

    def footer(self, row: ListRow | None) -> Footer:
        editable: Footer = ["edit"] if row and isinstance(row.value, _File) else []
        if row and isinstance(row.value, _File) and row.value.part.limit:
            return [("open", "fit it"), *editable, "start_in", "brief", "filter"]
        return [*editable, "start_in", "brief", ("open", "zoom"), "filter"]

    def copied(self, row: ListRow) -> str:
        return str(row.value.part.file) if isinstance(row.value, _File) else ""

    async def do_open(self) -> None:
        row = self.screen.chosen_row()
        part = row.value.part if row and isinstance(row.value, _File) else None
        if not (part and part.limit):
            await super().do_open()
        elif plan := await self.screen.fit(str(part.file)):
            await self.session.announce(plan)

    async def do_start_in(self) -> None:
        if typed := await self.dialogs.prompt("The folder that the agent starts in"):
            self._folder = await self.session.work(partial(_folder, self.session.host, typed))
            await self.screen.list_rows(TOP)

    async def do_edit(self) -> None:
        row = self.screen.chosen_row()
        if not (row and isinstance(row.value, _File)):
            raise NotedeskError("This row is no file.", "Move to one.")
        found, part = row.value
        file, line = part.file, part.lost.start if part.lost else 0
        if part.named_at and part.fault:
            file, line = part.named_at.file, part.named_at.line
        if await self.session.work(partial(os.path.isdir, file)):
            raise NotedeskError("This row is a folder of notes.", "Edit them in Notes.")
        await self.edit_file(found.name(file), file, line)
        await self.screen.list_rows(row.key)


def _folder(host: Host, typed: str) -> Path:
    folder = host.expand("~/" if typed == "~" else typed)
    if not os.path.isdir(folder):
        raise NotedeskError(f"{typed} is not a folder.", "Give one that exists.")
    return Path(os.path.realpath(folder))


def _text(part: Part) -> list[Block]:
    """The file, from just above its cut. A dead import has none, so its line stands for it."""
    if part.named_at and part.fault:
        lines = split_lines(mask_secrets(read(part.named_at.file) or ""))
        return text_lines("".join(lines[part.named_at.line - 1 : part.named_at.line]))
    lines = split_lines(mask_secrets(read(part.file) or ""))
    if not part.lost:
        return text_lines("".join(lines[:_MOST_LINES]))
    cut, end = part.lost.start - 1, part.lost.stop - 1
    return [
        *text_lines("".join(lines[max(cut - _AROUND_THE_CUT, 0) : cut])),
        Divider([(f"Lines {part.lost[0]:,} to {part.lost[-1]:,} do not load", "bad")]),
        *text_lines("".join(lines[cut:end][:_MOST_LINES]), style="quiet"),
        *([Divider([("It loads again from here", "")])] if lines[end:] else []),
        *text_lines("".join(lines[end : end + _AROUND_THE_CUT])),
    ]
