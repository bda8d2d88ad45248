"""The Resolve screen: one merge, change by change."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult

from notedesk.core.errors import NotedeskError
from notedesk.core.items import Answer
from notedesk.core.merge.model import Grade
from notedesk.core.merge.style import is_text, normalise
from notedesk.core.reconcile import decide
from notedesk.core.reconcile.case import Case
from notedesk.core.reconcile.draft import Draft, Pick, Spot
from notedesk.core.reconcile.inbox import doubling
from notedesk.core.text import count
from notedesk.tui.actions import TABS
from notedesk.tui.outside import copy, edit_outside
from notedesk.tui.screens.base import ActionScreen, Mover
from notedesk.tui.session import Session
from notedesk.tui.widgets.merge_view import MergeView


class ResolveScreen(ActionScreen):
    scope = "resolve"

    def __init__(
        self, session: Session, case: Case, answer: Answer, written: Callable[[], None]
    ) -> None:
        super().__init__(session)
        self.draft = Draft(case)
        self._answer = answer
        self._written = written
        self._view = MergeView(self.look, self.keymap, self._go_to)
        self._earlier: list[dict[str, Pick]] = []
        self._later: list[dict[str, Pick]] = []
        self._key = next((spot.key for spot in self.draft.undecided), "")

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._view, self.message, self.key_bar)

    def on_mount(self) -> None:
        if self.draft.picks:
            self.message.show("Your draft is as you left it.")
        elif warning := doubling(self.draft.case):
            self.message.show(warning, "caution")
        self._show()

    def on_resize(self) -> None:
        self._show()

    @property
    def mover(self) -> Mover:
        return self._view.active_pane

    @property
    def spot(self) -> Spot:
        if (spot := self._current) is None:
            raise NotedeskError("No text differs.", "Write, or go back and choose a side.")
        return spot

    def redraw(self) -> None:
        """Follow the files if they changed. Choices stay with the changes that are still there."""
        old, snapshot = self.draft.case, self.session.snapshot
        new = next((c for c in snapshot.survey.cases if c.id == old.id), None) if snapshot else None
        if new is None or (new.local, new.shared, new.base) == (old.local, old.shared, old.base):
            return
        picks, self.draft = self.draft.picks, Draft(new, saved=False)
        self.draft.picks = picks
        self._show(keep_place=True)
        lost = len(picks.keys() - {spot.key for spot in self.draft.spots})
        kept = (
            f"Choose again for {count(lost, 'change')} that it touched."
            if lost
            else "Your choices are kept."
        )
        self.session.say(f"{new.label} changed on disk. {kept}", "caution")

    def handler(self, action: str) -> Callable[[], None] | None:
        return partial(self._leave_for, action) if action in TABS else super().handler(action)

    def do_next_change(self) -> None:
        self._step(1)

    def do_previous_change(self) -> None:
        self._step(-1)

    def do_use_local(self) -> None:
        self._choose(lambda spot: self.draft.take(spot, "local"), advance=True)

    def do_use_shared(self) -> None:
        self._choose(lambda spot: self.draft.take(spot, "shared"), advance=True)

    def do_accept(self) -> None:
        self._choose(self.draft.accept, advance=True)

    def do_use_both(self) -> None:
        self._choose(self.draft.take_both)

    def do_reset(self) -> None:
        self._choose(self.draft.reset)

    def do_edit_here(self) -> None:
        from notedesk.tui.screens.text_edit import TextEdit

        spot = self.spot
        text = self.draft.editable(spot)
        self._remember()

        def changed(text: str) -> None:
            self.draft.edit(spot, text)
            self._saved()

        self.session.open(TextEdit(self.session, f"Edit: {self.draft.case.label}", text, changed))

    def do_edit(self) -> None:
        spot = self.spot
        self.draft.editable(spot)

        def edited(content: bytes) -> None:
            if not is_text(content):
                raise NotedeskError("The editor did not save UTF-8 text.", "Edit it again.")
            self._choose(lambda _: self.draft.edit_file(spot.file, normalise(content)))

        name, text = spot.file.name or self.draft.case.path, self.draft.file_text(spot.file)
        edit_outside(self.app, self.session.host, name, text.encode(), edited)

    def do_write(self) -> None:
        if undecided := self.draft.undecided:
            self._go_to(undecided[0].key)
            keys = ", ".join(self.keymap.key(n) for n in ("use_local", "use_shared", "use_both"))
            raise NotedeskError(
                f"{count(len(undecided), 'change is', 'changes are')} still undecided.",
                f"Choose with {keys}, or edit the text and leave no markers.",
            )

        def applied() -> None:
            self.draft.discard()
            self.app.pop_screen()
            self._written()

        plan, snapshot = (
            decide.merge(self.draft.case, self._answer, self.draft),
            self.session.snapshot,
        )
        self.session.commit(snapshot.completed(plan) if snapshot else plan, applied)

    def do_undo(self) -> None:
        self._travel(self._earlier, self._later, "undo")

    def do_redo(self) -> None:
        self._travel(self._later, self._earlier, "redo")

    def do_show_base(self) -> None:
        self._view.base_unfolded = not self._view.base_unfolded
        self._show()

    def do_zoom(self) -> None:
        self._view.zoomed = not self._view.zoomed
        self._show()

    def do_next_pane(self) -> None:
        self._view.activate_next()
        self._show(keep_place=True)

    def do_copy(self) -> None:
        copy(self.app, self.session.host, self.draft.text(self.spot))
        self.session.say("Copied this change.")

    def do_quit(self) -> None:
        self.app.pop_screen()
        if self.draft.picks:
            self.session.say("Your draft is kept. Nothing is written until you write it.")

    do_cancel = do_quit

    def _leave_for(self, tab: str) -> None:
        self.do_quit()
        assert isinstance(self.app.screen, ActionScreen)
        self.app.screen.perform(tab)

    @property
    def _current(self) -> Spot | None:
        changes = self.draft.changes
        return next((s for s in changes if s.key == self._key), changes[0] if changes else None)

    def _go_to(self, key: str) -> None:
        self._key = key
        self._show()

    def _step(self, direction: int) -> None:
        keys = [spot.key for spot in self.draft.changes]
        self._go_to(keys[(keys.index(self.spot.key) + direction) % len(keys)])

    def _remember(self) -> None:
        self._earlier.append(dict(self.draft.picks))
        self._later.clear()

    def _choose(self, change: Callable[[Spot], None], advance: bool = False) -> None:
        spot = self.spot
        was_open = self.draft.is_undecided(spot)
        self._remember()
        change(spot)
        self._key = spot.key
        if advance and was_open and (undecided := self.draft.undecided):
            position = self.draft.spots.index(spot)
            after = (s for s in self.draft.spots[position:] if s in undecided)
            self._key = next(after, undecided[0]).key
        self._saved()

    def _travel(
        self, source: list[dict[str, Pick]], sink: list[dict[str, Pick]], verb: str
    ) -> None:
        if not source:
            raise NotedeskError(f"There is no choice to {verb}.", "Go back for what was written.")
        old, self.draft.picks = self.draft.picks, source.pop()
        sink.append(old)
        differing = (
            s.key for s in self.draft.spots if old.get(s.key) != self.draft.picks.get(s.key)
        )
        self._key = next(differing, self._key)
        self._saved()

    def _saved(self) -> None:
        self._show()
        self.draft.save()

    def _show(self, keep_place: bool = False) -> None:
        spot = self._current
        self._view.show(self.draft, spot, keep_place)
        self.top_bar.show(*self._view.breadcrumb(self.draft, spot))
        choices: list[str | tuple[str, str]] = ["use_local", "use_shared", "use_both", "edit_here"]
        if spot and spot.hunk.grade is Grade.SUGGESTED:
            choices.insert(0, "accept")
        self.offer(
            [*choices, "next_change", "write", "undo", "previous_change", "edit", "reset"], "back"
        )
