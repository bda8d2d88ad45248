"""A file's past versions: a list of them, above the one that is chosen."""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from itertools import pairwise
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.desk.past_versions import PastVersion, PastVersions
from notedesk.core.store.plan import Change
from notedesk.core.text.guard.masking import KnownSecrets
from notedesk.tui.actions import Scope
from notedesk.tui.blocks import Block, paragraph
from notedesk.tui.dialogs import Dialog
from notedesk.tui.diffs import change_blocks
from notedesk.tui.evidence import SourceLines, evidence_blocks
from notedesk.tui.key_screen import MOVEMENTS, move
from notedesk.tui.session import Session
from notedesk.tui.widgets.pane import Pane
from notedesk.tui.widgets.row_list import Ends, ListRow, RowList

_ROWS_SHOWN = 6


class Showing(Enum):
    CHANGE = "What this version changed"
    WHOLE = "Its whole text"
    RESTORING = "What restoring it would change"
    WHY = "Why it was written"


_NEXT = {Showing.CHANGE: Showing.WHOLE, Showing.WHOLE: Showing.RESTORING}


class VersionPages:
    """What is shown of each version. Making this, and asking it for blocks, are a worker's jobs."""

    def __init__(self, past: PastVersions) -> None:
        self.past = past
        # A password that one version labels may stand bare in another, or in a commit's subject.
        self._secrets = KnownSecrets(*(text_of(version.content) for version in past.versions))
        self.subjects = [self._secrets.mask(version.what) for version in past.versions]

    def blocks(self, index: int, showing: Showing) -> Sequence[Block]:
        versions = self.past.versions
        if showing is Showing.WHOLE:
            return self._by_passage(versions[index])
        older = versions[index + 1].content if index + 1 < len(versions) else b""
        if showing is Showing.RESTORING:
            return self._difference(self.past.now, versions[index].content)
        story = self.past.story(versions[index], older)
        if story and story.origins and showing is Showing.WHY:
            return evidence_blocks(story._replace(secrets=self._secrets).in_full())[1:]
        said = map(self._secrets.mask, story.in_brief() if story else ())
        remarks = [paragraph(each, "quiet") for each in said]
        return [*remarks, *self._difference(older, versions[index].content)]

    def _by_passage(self, version: PastVersion) -> Sequence[Block]:
        lines = SourceLines(self._masked(version.content))
        if not (passages := self.past.passages(version)):
            return lines
        blocks: list[Block] = []
        for (start, origin), (end, _) in pairwise([*passages, (len(lines), None)]):
            said = origin.sentence() if origin else "No transcript accounts for this."
            blocks += [paragraph(self._secrets.mask(said), "caption"), *lines[start:end]]
        return blocks

    def _difference(self, before: bytes, after: bytes) -> Sequence[Block]:
        if before == after:
            return [paragraph("Nothing: the text is the same.", "quiet")]
        old, new = (self._masked(side).encode() for side in (before, after))
        if old == new:
            return [paragraph("Only a secret, line endings or the encoding.", "quiet")]
        return change_blocks(Change(Path(), self.past.name, old, new))[1:]  # less its title

    def _masked(self, content: bytes) -> str:
        return self._secrets.mask(text_of(content))


class VersionsDialog(Dialog):
    """It ends with `chosen` set if that version is to be restored."""

    def __init__(self, session: Session, pages: VersionPages) -> None:
        self._session, self._pages = session, pages
        self._showing = Showing.CHANGE
        self.chosen: PastVersion | None = None
        theme, key, versions = session.theme, session.keymap.key, pages.past.versions
        self._pane = Pane(theme)
        self._list = RowList(theme, moved=self._moved, in_turn=session.keys.add)
        self._list.styles.height = min(len(versions), _ROWS_SHOWN)
        rows = [
            ListRow(str(at), v, name=pages.subjects[at], keeps_right=True)
            for at, v in enumerate(versions)
        ]
        self._list.show(rows, self._draw)
        self._shown: tuple[int, Showing] | None = None
        keys = [
            (f"{key('down')}/{key('up')}", "older/newer"),
            (key("source"), "change view"),
            *[(key("why"), "why")] * session.current.has_transcripts,
            (key("next_pane"), "scroll"),
            (key("restore"), "restore"),
            (key("quit"), "close"),
        ]
        title = f"Versions of {pages.past.name}"
        super().__init__(theme, title, keys, self._list, self._pane, tall=True)

    async def press(self, key: str) -> None:
        action = self._session.keymap.lookup(Scope.NOTES, key)
        match action.name if action else "":
            case "quit" | "cancel" | "versions":
                self.is_finished = True
            case "restore":
                self.chosen, self.is_finished = self._pages.past.versions[self._list.cursor], True
            case "source":
                self._showing = _NEXT.get(self._showing, Showing.CHANGE)
            case "why" if self._session.current.has_transcripts:
                self._showing = Showing.CHANGE if self._showing is Showing.WHY else Showing.WHY
            case "next_pane" | "open":
                self._list.active = not self._list.active
                self._list.refresh()
            case movement if movement in MOVEMENTS:
                scrolls = not self._list.active or movement in ("page_down", "page_up")
                move(self._pane if scrolls else self._list, movement)
        await self.show_version()

    async def show_version(self) -> None:
        index, pages = self._list.cursor, self._pages
        if self._shown != (index, self._showing):
            self._shown = index, self._showing
            blocks = await self._session.work(partial(pages.blocks, *self._shown))
            if self._showing is Showing.CHANGE:  # the list may have cut the subject short
                notices = (paragraph(notice, "caution") for notice in pages.past.notices)
                blocks = [*notices, paragraph(pages.subjects[index], "quiet"), *blocks]
            self._pane.show(blocks)
        commit = pages.past.versions[index].commit[:7]
        position = f"{commit} {index + 1} of {len(pages.past.versions)}".strip()
        self._pane.head([(self._showing.value, "strong")], position, not self._list.active)

    def _moved(self) -> None:
        """The mouse moves the cursor too."""
        self._session.keys.add(self.show_version)

    def _draw(self, row: ListRow) -> Ends:
        index = int(row.key)
        version = self._pages.past.versions[index]
        marks = "current" * (index == 0), "accepted" * version.was_accepted
        when = f" {clock.minute(clock.timestamp(version.when))}  "
        right = [(", ".join(filter(None, marks)), "good"), (f" {version.who}", "quiet")]
        return [(when, "quiet"), (self._pages.subjects[index], "")], right
