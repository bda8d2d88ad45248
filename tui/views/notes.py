"""The Notes tab. The list holds only paths; the rest of a row is looked up as it nears the view."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import one_line
from notedesk.core.desk.filters import Query, offers, syntax
from notedesk.core.desk.inventory import Extra, Inventory, SharedStanding
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.reading_order import CLOSEST, listed
from notedesk.core.notes.header import read_header
from notedesk.core.notes.status import ENDED, OPEN
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile.inbox import divergence_item
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.tui.actions import Footer
from notedesk.tui.blocks import BLANK, Block, Span, paragraph
from notedesk.tui.dialogs import Option
from notedesk.tui.evidence import evidence_blocks
from notedesk.tui.session import Session
from notedesk.tui.views.base import Detail, ListAndDetail
from notedesk.tui.views.note_actions import FOR_EXTRAS, FOR_INSTRUCTIONS, NoteActionsView
from notedesk.tui.views.preview import preview, similar_to
from notedesk.tui.widgets.row_list import TOP, Ends, ListRow, heading
from notedesk.tui.workers import Latest

if TYPE_CHECKING:
    from notedesk.core.store.usage import Usage

_MARKS = {SharedStanding.DIFFERS: ("differs", "shared"), SharedStanding.LOCAL: ("  local", "local")}
_NO_FILTER = "none"
AT_REST = 0.25  # seconds on one note


class _Window(NamedTuple):
    """The rows around the cursor, as one reading of the tree describes them."""

    tree: Tree | None
    rows: dict[str, Ends]
    is_checked: bool = False  # uses are counted with the check


class _Similar(NamedTuple):
    """Finding them searches the whole tree, so a preview gets them a moment later."""

    tree: Tree | None
    path: str
    words: str


class NotesView(NoteActionsView):
    def __init__(self, session: Session, screen: ListAndDetail) -> None:
        super().__init__(session, screen)
        self._as_source = False
        self._trail: list[str] = []
        self._window = _Window(None, {})
        self._window_work = Latest(session.workers, session.complain)
        self._similar = _Similar(None, "", "")
        self._similar_work = Latest(session.workers, session.complain, AT_REST)

    def rows(self) -> list[ListRow]:
        project, rows = self.session.project, []
        extras = project.main.inventory.extras
        for name, keys in listed(project, Query(self.query)).items():
            rows.append(heading(name))
            for key in keys:
                extra = extras.get(key)
                rows.append(ListRow(key, extra, name=extra.name if extra else key))
        return rows

    def prepare_rows(self, rows: Sequence[ListRow]) -> None:
        project, keys = self.session.project, [row.key for row in rows if row.selectable]
        state = project.main.tree, self.session.current.is_checked
        known = self._window.rows if (self._window.tree, self._window.is_checked) == state else {}
        if all(key in known for key in keys):
            self._window_work.cancel()
        else:
            self._window_work.request(
                lambda: _Window(
                    state[0],
                    {key: known.get(key) or _describe(project, key, state[1]) for key in keys},
                    state[1],
                ),
                self._show_window,
            )

    def cursor_is_on(self, row: ListRow | None) -> None:
        reading = self.session.current
        snapshot, path = reading.project.locate(row.key if row else "")
        tree, is_page = snapshot.tree, row and not isinstance(row.value, Extra)
        if not (row and is_page and reading.is_checked) or self._similar[:2] == (tree, row.key):
            self._similar_work.cancel()
        else:
            self._similar_work.request(
                lambda: _Similar(tree, row.key, similar_to(tree, path)), self._show_similar
            )

    def draw(self, row: ListRow) -> Ends:
        left, right = self._window.rows.get(row.key) or ([(f" {row.name}", "")], [])
        return ([("*", "key"), *left] if row.key in self.marked else left), right

    def copied(self, row: ListRow) -> str:
        return str(row.value.file) if isinstance(row.value, Extra) else row.key

    def detail(self, row: ListRow | None) -> Detail:
        query = Query(self.query)
        if row:
            _, path, words = self._similar
            similar = words if path == row.key else ""
            snapshot, key = self.session.project.locate(row.key)
            usage = snapshot.usage if self.session.current.is_checked else None
            use = usage.in_words(key) or usage.doubt if usage else ""
            shown = preview(snapshot, key, self._as_source, query.words, similar, use)
            return shown._replace(title=row.key) if key != row.key else shown
        text = "Nothing matches." if self.query else f"{self.session.host.tree} has no notes."
        text = f"{query.unknown[0]} is no filter." if query.unknown else text
        reading = self.session.current
        known = paragraph(
            f"Filters: {syntax(reading.has_shared, reading.has_transcripts)}.", "quiet"
        )
        return Detail("Notes", [BLANK, paragraph(text), *([BLANK, known] if query.terms else [])])

    def footer(self, row: ListRow | None) -> Footer:
        if self.marked:
            marks = "cancel", f"unmark {len(self.marked):,}"
            return [marks, "archive", "retire", "set_status", "delete", "fold", "mark", "mark_all"]
        finding: Footer = [("filter", "search"), "narrow"]
        if row and isinstance(row.value, Extra):
            return [*finding, *FOR_EXTRAS]
        if row and self.session.project.locate(row.key)[0].host.holds_instructions:
            return [*finding, ("open", "read"), *FOR_INSTRUCTIONS]
        back: Footer = ["go_back"] if self._trail else []
        return [
            *finding,
            ("open", "read"),
            "follow",
            *back,
            "versions",
            *(["why"] * self.session.current.has_transcripts),
            "edit",
            "new",
            "compare",
            "brief",
            "source",
            "set_status",
            "pin",
            "move",
            "extract",
            "supersede",
            "retire",
            "mark",
        ]

    async def do_mark_all(self) -> None:
        matches = await self.session.work(partial(_matches, self.session.project, self.query))
        if not matches:
            raise NotedeskError("No note matches, so none was marked.", "Mark them one by one.")
        self.marked = self.marked - matches if matches <= self.marked else self.marked | matches
        self.screen.repaint_rows()
        self.screen.show_detail()

    async def do_edit(self) -> None:
        """At the line that the search found."""
        extra, key, words = self.chosen_extra(), self.chosen_key(), Query(self.query).words
        name, file = (extra.name, extra.file) if extra else (key, None)
        await self.edit_file(name, file, words=words)

    def do_source(self) -> None:
        self._as_source = not self._as_source
        self.screen.show_detail(from_top=True)

    async def do_narrow(self) -> None:
        query = Query(self.query)
        options = await self.session.work(partial(_filters, self.session.project, query))
        title = "Show only (these can be typed into a search, too)"
        if term := await self.dialogs.pick(title, options):
            self.query = query.words if term == _NO_FILTER else query.toggled(term)
            await self.screen.list_rows(TOP)

    async def do_compare(self) -> None:
        snapshot, key = self.session.project.locate(self.chosen_key())
        await self.dialogs.show(
            *await self.session.work(lambda: _comparison(snapshot.inventory, key))
        )

    async def do_why(self) -> None:
        project, name, extra = self.session.project, self.chosen_key(), self.chosen_extra()
        snapshot, key = project.locate(name)
        file = extra.file if extra else snapshot.tree.file(key)
        await self.show_why(name, lambda: project.origins().of_file(file).in_full())

    async def do_follow(self) -> None:
        project, name = self.session.project, self.chosen_key()
        snapshot, path = project.locate(name) if not self.chosen_extra() else self.chosen_note()
        options = await self.session.work(partial(_linked, snapshot.tree, path))
        if not options:
            raise NotedeskError("No link joins this note to another.", "Search with / instead.")
        if target := await self.dialogs.pick(f"Links of {name}", options):
            self._trail.append(name)
            await self._go_to(await self.session.work(partial(project.name, snapshot, target)))

    async def do_go_back(self) -> None:
        if not self._trail:
            raise NotedeskError("No link has been followed.", "There is nowhere to go back to.")
        await self._go_to(self._trail.pop())

    async def _go_to(self, path: str) -> None:
        self.query = ""
        await self.screen.list_rows(path)

    def _show_similar(self, similar: _Similar) -> None:
        earlier, self._similar = self._similar, similar
        if similar.words != (earlier.words if earlier.path == similar.path else ""):
            self.screen.show_detail()

    def _show_window(self, window: _Window) -> None:
        self._window = window
        self.screen.repaint_rows()


def _matches(project: ProjectSnapshot, text: str) -> set[str]:
    """A search lists its matches first. Its closest results are not what was asked for."""
    query = Query(text)
    groups = listed(project, query)
    if query.words:
        groups.pop(CLOSEST, None)
    located = {key: project.locate(key) for keys in groups.values() for key in keys}
    return {
        key
        for key, (snapshot, path) in located.items()
        if snapshot.tree.is_note(path) and not snapshot.host.holds_instructions
    }


def _filters(project: ProjectSnapshot, query: Query) -> list[Option]:
    tags = (each for member in project.members for each in member.inventory.tags())
    removals = [Option(f"Stop filtering by {term}", "", term) for term in query.terms]
    if len(removals) > 1:
        removals.append(Option("Stop filtering", "", _NO_FILTER))
    offered = (offer for offer in offers(tags) if offer.term not in query.terms)
    return [*removals, *(Option(f"{o.about} ({o.number:,})", o.term, o.term) for o in offered)]


def _comparison(inventory: Inventory, key: str) -> tuple[str, list[Block]]:
    divergence = inventory.divergence(key)
    if divergence is None:
        why = {
            SharedStanding.SAME: "It is the same as in the shared repository.",
            SharedStanding.LOCAL: "It is local only.",
            None: "It has no shared source.",
        }
        raise NotedeskError(why[inventory.standing(key)], "There is no difference to show.")
    item = divergence_item(divergence, [])
    return f"{item.label} against shared", [paragraph(item.why), *evidence_blocks(item.evidence())]


def _describe(project: ProjectSnapshot, name: str, is_checked: bool) -> Ends:
    snapshot, key = project.locate(name)
    tree, standing = snapshot.tree, snapshot.inventory.standing(key)
    mark = [(" ", ""), _MARKS[standing]] if standing in _MARKS else []
    if extra := snapshot.inventory.extras.get(key):
        about = read_header(mask_secrets(extra.text())).text("description")
        return [(f" {extra.name}", ""), (f"  {one_line(about)}", "quiet")], [*mark, _age(extra.day)]
    if tree.page(key).problem:
        return [(f" {name}", "")], [("unreadable", "bad")]
    if instruction := (snapshot.host.instructions or {}).get(key):
        left = [(f" {name}", ""), (f"  {tree.summary(key)}", "quiet")]
        return left, [(instruction.readers, "quiet"), _age(tree.dated(key)[0])]
    word = tree.status_word(key)
    tone = "caution" if word in OPEN else "quiet"
    left = [(f" {name}", "quiet" if word in ENDED else ""), (f"  {tree.summary(key)}", "quiet")]
    word = "pinned" if tree.page(key).pinned and word not in ENDED else word
    uses = _uses(snapshot.usage, key) if is_checked else []
    return left, [(word, tone), *mark, *uses, _age(tree.dated(key)[0])]


def _uses(usage: "Usage | None", path: str) -> list[Span]:
    if not (usage and usage.sessions):
        return []
    number = usage.of(path).sessions
    said = f"read {number:,}" if number else "read 0" * bool(usage.never_read(path))
    return [(f" {said:8}", "good" if number else "quiet")]


def _age(day: date) -> Span:
    days = max((clock.today() - day).days, 0)
    return f" {f'{days}d' if days < 730 else f'{days // 365}y':>4}", "quiet"


def _linked(tree: Tree, path: str) -> list[Option]:
    """The notes that replace this one, then those it links to, then those that link here."""
    chain = tree.lineage.chain(path)
    targets = (tree.resolver.resolve(path, link)[0] for link in tree.links(path))
    outgoing = dict.fromkeys((t for t in targets if tree.is_note(t)), "")
    incoming = dict.fromkeys(tree.backlinks(path), "links here")
    ways = dict.fromkeys(reversed(chain[1:]), "replaces it")
    ways |= {target: way for target, way in (outgoing | incoming).items() if target not in chain}
    return [Option(f"{t}  {tree.page(t).title}", way, t) for t, way in ways.items()]
