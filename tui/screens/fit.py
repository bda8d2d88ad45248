"""Fit: a page as its sections and entries, each with what is to become of it."""

from functools import partial

from notedesk.core.base.errors import NotedeskError, StaleError
from notedesk.core.base.strings import count
from notedesk.core.curate.fit.fitting import FitRow, Fitting, Output
from notedesk.core.curate.fit.homes import Treatment
from notedesk.core.curate.fit.options import PieceOptions
from notedesk.core.curate.fit.pieces import Piece, PieceKind
from notedesk.core.curate.fit.proposal import propose
from notedesk.core.curate.fit.writing import fit_plan, summary
from notedesk.core.desk.fit_pages import page_named
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.notes.budget import NEARLY_FULL
from notedesk.core.store.plan import Plan
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.tui.actions import Scope
from notedesk.tui.blocks import BLANK, Block, Divider, Span, paragraph
from notedesk.tui.diffs import text_lines
from notedesk.tui.external import copy
from notedesk.tui.screens.deciding import RowsScreen
from notedesk.tui.session import Session
from notedesk.tui.theme import Tone
from notedesk.tui.widgets.row_list import Ends, ListRow, heading

_GAUGE = 10  # cells
_LOADS = {
    Treatment.NOTE: "The agent reads it when it opens that note.",
    Treatment.RULE: "It will load only on demand: when the agent works on {globs}.",
    Treatment.SKILL: "It will load only on demand: when the agent picks that skill.",
    Treatment.PAGE: "It will load only on demand: when the agent follows the link.",
    Treatment.SUB_INDEX: "The agent finds it by way of that page.",
    Treatment.REMOVE: "Its note is gone, so its words are kept there.",
}


def proposal_for(project: ProjectSnapshot, name: str) -> Fitting:
    return propose(PieceOptions(*page_named(project, name)))


class FitScreen(RowsScreen):
    scope = Scope.FIT

    def __init__(self, session: Session, name: str, fitting: Fitting) -> None:
        super().__init__(session)
        self._page, self._project = name, session.project
        self._start(fitting)

    def on_mount(self) -> None:
        changed = (o for o in self._fitting.outcomes if o.ruling.treatment is not Treatment.KEEP)
        first = next(changed, None)
        self._show(first.piece if first else None)
        said = f"Proposed: {summary(self._fitting)}." if first else "It fits as it is."
        self.session.say(said)

    def on_resize(self) -> None:
        self._show_gauge()

    def do_treat(self) -> None:
        self._change(self._fitting.with_next_treatment(self._piece))

    def do_move_down(self) -> None:
        self._change(self._fitting.with_moved(self._piece, 1))

    def do_move_up(self) -> None:
        self._change(self._fitting.with_moved(self._piece, -1))

    async def do_edit_here(self) -> None:
        piece, outcome = self._piece, self._fitting.outcome(self._piece)
        is_linked = piece.kind is PieceKind.PROSE and outcome.home
        if not (
            is_linked or (piece.kind is PieceKind.ENTRY and outcome.lines and not outcome.home)
        ):
            raise NotedeskError("This row leaves no entry to edit.", "Space changes what it does.")
        line = " ".join(self._lines(outcome.lines[:1] if is_linked else outcome.lines))
        words = await self.session.dialogs.prompt("The line that stays", line)
        if words and words != line.strip():
            indent = line[: len(line) - len(line.lstrip())]
            self._change(self._fitting.with_words(piece, indent + words))

    def do_undo(self) -> None:
        if not self._earlier:
            raise NotedeskError("There is no choice to undo.", "Go back for what was written.")
        self._fitting, piece = self._earlier.pop()
        self._show(piece)

    async def do_copy(self) -> None:
        await copy(self.session, mask_secrets(self._fitting.options.pieces.text(self._piece)))
        self.session.say("Copied this part.")

    async def do_refresh(self) -> None:
        await self.session.read_again()
        self._project = self.session.project
        proposed = await self.session.work(partial(proposal_for, self._project, self._page))
        own = proposed.with_choices_of(self._fitting, self._proposed)
        self._start(proposed)
        self._fitting = own
        self._show(None)
        self.session.say(
            "This is the page as it is now, with your choices but in its own order.", Tone.CAUTION
        )

    async def do_write(self) -> None:
        if self._fitting.changes_nothing:
            raise NotedeskError("Every row is kept, so there is nothing to write.", "")

        def make() -> Plan:
            member, _ = page_named(self._project, self._page)
            return self._project.placed(member, fit_plan(self._fitting))

        try:
            await self.finish_with(make)
        except StaleError as error:
            raise NotedeskError(
                error.message, f"{self.keymap.key('refresh')} makes a new proposal."
            ) from error

    @property
    def _piece(self) -> Piece:
        row = self._list.current
        if row is None or not isinstance(row.value, FitRow):
            raise NotedeskError("The page is empty.", "")
        return row.value.piece

    def _start(self, fitting: Fitting) -> None:
        self._fitting, self._before = fitting, Fitting(fitting.options, {}).size
        self._proposed = fitting
        self._earlier: list[tuple[Fitting, Piece]] = []
        self._is_in_lines = False  # sizes are shown in whichever is the scarcer

    def _change(self, fitting: Fitting) -> None:
        self._earlier.append((self._fitting, self._piece))
        self._fitting = fitting
        self._show(self._piece)

    def _show(self, piece: Piece | None) -> None:
        rows, cut, (size, lines) = [], self._fitting.first_cut, self._fitting.size
        self._is_in_lines = self._fitting.limit.share(0, lines) > self._fitting.limit.share(size, 0)
        line = (
            "the agent warns from here" if self._fitting.limit.is_advice else "the agent stops here"
        )
        for outcome in self._fitting.outcomes:
            rows += [heading(f" {line} ".center(76, "-"))] if outcome.piece is cut else []
            key, name = str(outcome.piece.start), _title(outcome.piece)
            rows.append(ListRow(key, outcome, name=name, keeps_right=True))
        self._list.show(rows, self._draw, str(piece.start) if piece else "")
        self._show_gauge()
        self._describe()

    def _show_gauge(self) -> None:
        limit, share, (size, lines) = self._fitting.limit, self._fitting.share, self._fitting.size
        now, after, most = (
            (self._before[1], lines, f"{limit.lines} lines")
            if self._is_in_lines
            else (self._before[0], size, f"{limit.size:,}")
        )
        tone = "bad" if share > 1 else "caution" if share > NEARLY_FULL else "good"
        cells = ("#" * round(min(share, 1) * _GAUGE)).ljust(_GAUGE, ".")
        figures: list[Span] = [(f"now {now:,}  after {after:,} of {most} ", "")]
        gauge: list[Span] = [(f"[{cells}] {share:4.0%} ", tone)]
        options = self._fitting.options
        is_main = options.workspace is self._project.main
        name = options.page if is_main else options.workspace.host.name_in_project(options.page)
        self.top_bar.show([(" Fit > ", "quiet"), (name, "strong")], figures + gauge)

    def _draw(self, row: ListRow) -> Ends:
        outcome = row.value
        assert isinstance(outcome, FitRow)
        piece, treatment, options = outcome.piece, outcome.ruling.treatment, self._fitting.options
        is_fixed = piece.kind in (PieceKind.FIXED, PieceKind.HEADING)
        size, after = (
            options.pieces.size(piece.start, piece.end)[self._is_in_lines],
            options.measure(outcome.lines)[self._is_in_lines],
        )
        change = "" if treatment is Treatment.KEEP else f" -> {after:,}"
        uses = f"read {count(options.uses[piece], 'time')}" if piece in options.uses else ""
        worth = ", ".join(filter(None, ("rule" * (piece in options.rules), uses)))
        return [
            (f" {'' if is_fixed else treatment:11}", "caution" if change else "quiet"),
            (row.name, "strong" if piece.kind is PieceKind.HEADING else ""),
        ], [(f"{worth}  " * bool(worth), "good"), (f"{size:6,}{change:7}", "quiet")]

    def _describe(self) -> None:
        reordering = "move_down", "down"
        treat = "treat", "keep/shorten/move out"
        self.offer(
            ["write", treat, ("edit_here", "words"), reordering, ("move_up", "up"), "undo"], "back"
        )
        if (row := self._list.current) and isinstance(outcome := row.value, FitRow):
            is_kept = outcome.ruling.treatment is Treatment.KEEP
            title = "It stays" if is_kept else "What it becomes"
            self._detail.head([(title, "strong")], active=not self._list.active)
            self._detail.show(self._blocks(outcome))

    def _blocks(self, outcome: FitRow) -> list[Block]:
        piece, treatment, home = outcome.piece, outcome.ruling.treatment, outcome.home
        now = self._text(range(piece.start, piece.end))
        if treatment is Treatment.KEEP:
            return now
        if home:
            loads = _LOADS[treatment].format(globs=", ".join(home.globs))
            said = f"It goes to {home.path}. {loads}"
        else:
            why = "It repeats an entry above. " if treatment is Treatment.REMOVE else ""
            said = f"{why}Its whole text goes into {piece.note}, unless that says it already."
        was = Divider([("As it is now", "")], count(piece.end - piece.start, "line"))
        return [*self._text(outcome.lines), paragraph(said, "caution"), BLANK, was, *now]

    def _lines(self, lines: Output) -> list[str]:
        source = self._fitting.options.source.lines
        return [source[line] if isinstance(line, int) else line for line in lines]

    def _text(self, lines: Output) -> list[Block]:
        return text_lines(mask_secrets("\n".join(self._lines(lines)))) if lines else []


def _title(piece: Piece) -> str:
    return f"{'#' * piece.level} {piece.title}".lstrip()
