"""The Resolve screen: one merge, change by change."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import count
from notedesk.core.store.drafts import discard_picks, save_picks
from notedesk.core.store.items import Answer, MergeSource
from notedesk.core.store.plan import Plan
from notedesk.core.text.merge.choosing import (
    accept_suggestions,
    give_conflicts_to,
    reword,
    short_contests,
    text_to_edit,
)
from notedesk.core.text.merge.dangers import in_words
from notedesk.core.text.merge.draft import Draft, DraftHunk, Pick
from notedesk.core.text.merge.model import Grade, Side
from notedesk.core.text.merge.style import is_text, normalise
from notedesk.core.text.merge.words import Contest
from notedesk.tui.actions import Footer, Scope
from notedesk.tui.external import copy, edit_externally
from notedesk.tui.key_screen import Mover
from notedesk.tui.merge_layout import Found, MergeLayout
from notedesk.tui.screens.deciding import DecidingScreen
from notedesk.tui.screens.resolve_work import (
    Background,
    Greeting,
    as_it_is_now,
    background_of,
    confirm_doubles,
)
from notedesk.tui.session import Session
from notedesk.tui.text_edit import TextEdit
from notedesk.tui.theme import Tone
from notedesk.tui.widgets.merge_view import MergeView
from notedesk.tui.workers import Latest


class ResolveScreen(DecidingScreen):
    scope = Scope.RESOLVE
    opened_from = "Inbox"
    leaving = "back"

    def __init__(
        self,
        session: Session,
        source: MergeSource,
        draft: Draft,
        answer: Answer,
        greeting: Greeting,
    ) -> None:
        super().__init__(session)
        self.source = source
        self.draft = draft
        self.message.show(*greeting)
        self._answer = answer
        self._view = MergeView(
            self.theme, self.keymap, chosen=self._go_to, in_turn=session.keys.add
        )
        self._saving = threading.Lock()
        self._earlier: list[dict[str, Pick]] = []
        self._later: list[dict[str, Pick]] = []
        self._key = next((hunk.key for hunk in self.draft.undecided), "")
        self._background, self._background_work = (
            Background({}, []),
            Latest(session.workers, session.complain),
        )
        self._warnings_seen = 0
        self._sought = ""
        self._found: Found | None = None

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._view, self.message, self.key_bar)

    def on_mount(self) -> None:
        self._show()
        self._look_into_it()

    def on_resize(self) -> None:
        self._show()

    def stop_work(self) -> None:
        self._background_work.cancel()

    @property
    def mover(self) -> Mover:
        return self._view.active_pane

    @property
    def hunk(self) -> DraftHunk:
        if (hunk := self._current) is None:
            raise NotedeskError("No text differs.", "Write, or go back and choose a side.")
        return hunk

    async def show_reading(self, *, unasked: bool) -> None:
        """Follow the files if they changed. Choices stay with the changes that are still there."""
        if self.session.reading is None:
            return
        self.source, new = await self.session.work(
            partial(as_it_is_now, self.session.project, self.source)
        )
        if new is None:
            return
        picks = new.picks = self.draft.picks
        self.draft, self._found = new, None
        self._show(keep_place=True)
        self._look_into_it()
        lost = len(picks.keys() - {hunk.key for hunk in self.draft.hunks})
        kept = (
            f"Choose again for {count(lost, 'change')} that it touched."
            if lost
            else "Your choices are kept."
        )
        self.session.say(f"{self.source.label} changed on disk. {kept}", Tone.CAUTION)

    def show_progress(self) -> None:
        left, right = self._view.breadcrumb(
            [self.opened_from, self.source.label], self.draft, self._current
        )
        self.top_bar.show(
            left, [("working… ", "quiet")] if self.session.keys_are_waiting else right
        )

    def do_next_change(self) -> None:
        self._step(1)

    def do_previous_change(self) -> None:
        self._step(-1)

    async def do_use_local(self) -> None:
        await self._take(self.draft.take, Side.LOCAL)

    async def do_use_shared(self) -> None:
        await self._take(self.draft.take, Side.SHARED)

    async def do_whole_local(self) -> None:
        await self._take_whole(Side.LOCAL)

    async def do_whole_shared(self) -> None:
        await self._take_whole(Side.SHARED)

    async def do_rest_local(self) -> None:
        await self._give_the_rest_to(Side.LOCAL)

    async def do_rest_shared(self) -> None:
        await self._give_the_rest_to(Side.SHARED)

    async def do_accept_all(self) -> None:
        await self._choose_many(accept_suggestions, lambda n: f"Accepted {count(n, 'suggestion')}.")

    async def do_accept(self) -> None:
        await self._choose(self.draft.accept, advance=True)

    async def do_use_both(self) -> None:
        await self._choose(self.draft.take_both)

    async def do_reset(self) -> None:
        await self._choose(self.draft.reset)

    async def do_edit_here(self) -> None:
        hunk = self.hunk
        if contests := short_contests(self.draft, hunk):
            await self._edit_words(contests)
            return
        text = text_to_edit(self.draft, hunk)
        before = dict(self.draft.picks)

        def changed(text: str) -> None:
            if self.draft.picks == before:
                self._remember()
            self.draft.edit(hunk, text)
            saving = self._show_and_save()
            self.session.keys.add(lambda: saving)  # so that a failure is reported

        await self.session.dialogs.run(
            TextEdit(self.theme, f"Edit: {self.source.label}", text, changed)
        )
        await self.session.work(self._save, writes=True)

    async def do_edit(self) -> None:
        hunk = self.hunk
        self.draft.editable(hunk)

        def take(content: bytes) -> None:
            if not is_text(content):
                raise NotedeskError("The editor did not save UTF-8 text.", "Edit it again.")
            self._remember()
            self.draft.edit_file(hunk.file, normalise(content))
            self._save()  # at once: if the terminal closed, the workbench is ending

        name, text = hunk.file.name or self.source.path, self.draft.file_text(hunk.file)
        try:
            await edit_externally(self.session, name, text.encode(), take)
        finally:
            self._go_to(hunk.key)

    async def do_write(self) -> None:
        if undecided := self.draft.undecided:
            self._go_to(undecided[0].key)
            raise NotedeskError(
                f"{count(len(undecided), 'change is', 'changes are')} still undecided.",
                self._way_to_decide(undecided[0]),
            )
        if not await confirm_doubles(self.session, self.source, self.draft):
            return

        def write() -> Plan:
            plan = self.carry_out(self.source.plan(self.draft, self._answer))
            with self._saving:
                discard_picks(self.session.host, self.source.id)
            return plan

        self.written = await self.session.work(write, writes=True)
        self.is_finished = True

    def carry_out(self, plan: Plan) -> Plan:
        """In a worker. Returns the plan as it was applied."""
        if (reading := self.session.reading) and not plan.undoes:
            plan = reading.project.completed(plan)
        self.session.write(plan)
        return plan

    async def do_undo(self) -> None:
        await self._travel(self._earlier, self._later, "undo")

    async def do_redo(self) -> None:
        await self._travel(self._later, self._earlier, "redo")

    async def do_search(self) -> None:
        if not (text := await self.session.dialogs.prompt("Find", self._sought)):
            return
        self._sought = text
        if not (places := self._laid_out.places_with(text)):
            raise NotedeskError(f'"{text}" is on neither side.', "")
        at = (places.index(self._found) + 1) % len(places) if self._found in places else 0
        self._point_out(places[at])
        where = ", in unchanged text" if places[at].unit else ""
        again = f" {self.keymap.key('search')} and enter finds the next." if places[1:] else ""
        self.session.say(f"Place {at + 1} of {len(places)}{where}.{again}")

    async def do_next_warning(self) -> None:
        await self.session.wait_for(self._background_work.shown())
        if not (flagged := self._background.dangers):
            raise NotedeskError("The guard flags nothing in this merge.", "")
        danger, hunk = flagged[self._warnings_seen % len(flagged)]
        self._warnings_seen += 1
        self._point_out(Found(danger.shown.strip(), hunk.key, self._laid_out.block_of(hunk.key)))
        self.session.say(f"{self._name_of(Side.SHARED)} brings {danger}.", Tone.CAUTION)

    def do_show_base(self) -> None:
        self._view.base_expanded = not self._view.base_expanded
        self._show()

    def do_zoom(self) -> None:
        self._view.zoomed = not self._view.zoomed
        self._show()

    def do_next_pane(self) -> None:
        self._view.activate_next()
        self._show(keep_place=True)

    async def do_copy(self) -> None:
        await copy(self.session, self.draft.text(self.hunk))
        self.session.say("Copied this change.")

    def do_quit(self) -> None:
        self.is_finished = True
        if self.draft.picks:
            self.session.say("Your draft is kept. Nothing is written until you write it.")

    do_cancel = do_quit

    @property
    def _current(self) -> DraftHunk | None:
        changes = self.draft.changes
        return next((h for h in changes if h.key == self._key), changes[0] if changes else None)

    @property
    def _laid_out(self) -> MergeLayout:
        return self._view.layout_of(self.source, self.draft)

    def _point_out(self, found: Found) -> None:
        self._found = found
        lead = next(self.draft.lead(hunk) for hunk in self.draft.hunks if hunk.key == found.key)
        self._key = lead.key if lead in self.draft.changes else self._key
        self._show()

    def _go_to(self, key: str) -> None:
        self._key, self._found = key, None
        self._show()

    def _step(self, direction: int) -> None:
        keys = [hunk.key for hunk in self.draft.changes]
        self._go_to(keys[(keys.index(self.hunk.key) + direction) % len(keys)])

    def _remember(self) -> None:
        self._earlier.append(dict(self.draft.picks))
        self._later.clear()

    def _look_into_it(self) -> None:
        def show(background: Background) -> None:
            self._background = background
            self._show(keep_place=bool(self._earlier))
            if background.dangers and not self._earlier:
                places = in_words([danger for danger, _ in background.dangers])
                key = self.keymap.key("next_warning")
                self.session.say(
                    f"{self._name_of(Side.SHARED)} brings {places}. {key} goes there.", Tone.CAUTION
                )

        self._background_work.request(partial(background_of, self.source, self.draft), show)

    def _way_to_decide(self, hunk: DraftHunk) -> str:
        key = self.keymap.key
        if hunk.key in self.draft.picks:
            return f"This one still has conflict markers: {key('edit_here')} edits it."
        if hunk.raw.grade is Grade.SUGGESTED:
            return f"{key('accept')} accepts this suggestion, and {key('accept_all')} all of them."
        local, shared, both = map(key, ("use_local", "use_shared", "use_both"))
        return f"Choose with {local}, {shared} or {both}, or edit with {key('edit_here')}."

    def _name_of(self, side: Side) -> str:
        names = self.source.names
        return (names.local if side is Side.LOCAL else names.shared).title

    async def _take(self, take: Callable[[DraftHunk, Side], None], side: Side) -> None:
        await self._choose(lambda hunk: take(hunk, side), advance=True)

    async def _take_whole(self, side: Side) -> None:
        drops_edits = self.draft.whole_drops_edits(self.hunk, side)
        await self._take(self.draft.take_whole, side)
        if drops_edits:
            other = self._name_of(Side.SHARED if side is Side.LOCAL else Side.LOCAL)
            undo, gentle = self.keymap.key("undo"), self.keymap.key(f"use_{side}")
            self.session.say(
                f"That left out {other}'s other edits. {undo}, then {gentle}, keeps them.",
                Tone.CAUTION,
            )

    async def _give_the_rest_to(self, side: Side) -> None:
        await self._choose_many(
            lambda draft: give_conflicts_to(draft, side),
            lambda n: f"Gave {count(n, 'conflict')} to {self._name_of(side)}.",
        )

    async def _choose_many(
        self, choose: Callable[[Draft], int], said: Callable[[int], str]
    ) -> None:
        before = dict(self.draft.picks)
        number = choose(self.draft)
        self._earlier.append(before)
        self._later.clear()
        self._key = next((hunk.key for hunk in self.draft.undecided), self._key)
        self._found = None
        self.session.say(f"{said(number)} {self.keymap.key('undo')} takes that back.")
        await self.session.wait_for(self._show_and_save())

    async def _edit_words(self, contests: list[Contest]) -> None:
        words = []
        for local, shared in contests:
            sides = zip(map(self._name_of, Side), (local, shared), strict=True)
            title = "; ".join(f"{name} has {text.strip() or 'nothing'}" for name, text in sides)
            typed = await self.session.dialogs.prompt(title, local.strip())
            if typed is None:
                return
            words.append((local or shared).replace((local or shared).strip(), typed, 1))
        await self._choose(lambda hunk: reword(self.draft, hunk, words), advance=True)

    async def _choose(self, change: Callable[[DraftHunk], None], advance: bool = False) -> None:
        hunk = self.hunk
        was_open = self.draft.is_undecided(hunk)
        self._remember()
        change(hunk)
        self._key, self._found = hunk.key, None
        if advance and was_open and (undecided := self.draft.undecided):
            position = self.draft.hunks.index(hunk)
            after = (h for h in self.draft.hunks[position:] if h in undecided)
            self._key = next(after, undecided[0]).key
        await self.session.wait_for(self._show_and_save())

    async def _travel(
        self, source: list[dict[str, Pick]], sink: list[dict[str, Pick]], verb: str
    ) -> None:
        if not source:
            reset = f"{self.keymap.key('reset')} forgets an earlier choice for this change."
            way = reset if verb == "undo" and self.draft.picks else "Go back for what was written."
            raise NotedeskError(f"There is no choice to {verb}.", way)
        old, self.draft.picks = self.draft.picks, source.pop()
        sink.append(old)
        differing = (
            self.draft.lead(h).key
            for h in self.draft.hunks
            if old.get(h.key) != self.draft.picks.get(h.key)
        )
        self._key, self._found = next(differing, self._key), None
        await self.session.wait_for(self._show_and_save())

    def _show_and_save(self) -> asyncio.Future[None]:
        saving = self.session.workers.run(self._save, writes=True)
        self._show()
        return saving

    def _save(self) -> None:
        """Each saves the choices as they are by then, so the order of two does not matter."""
        with self._saving:
            if self.written is None:
                picks = dict(self.draft.picks)
                save_picks(self.session.host, self.source.id, self.source.path, picks)

    def _show(self, keep_place: bool = False) -> None:
        hunk = self._current
        self.set_class(self._view.is_wide, "-wide")
        self._view.show(
            self.source,
            self.draft,
            hunk,
            keep_place,
            self._background.reasons,
            self._found,
        )
        self.show_progress()
        local, _, shared = (name.key_label for name in self.source.names)
        choices: Footer = [("use_local", local), ("use_shared", shared), "use_both", "edit_here"]
        if hunk and hunk.raw.grade is Grade.SUGGESTED:
            choices.insert(0, "accept")
        if not self.draft.undecided:
            choices.insert(0, "write")
        more: Footer = ["next_change", "write", "undo", "previous_change", "search"]
        rest: Footer = [
            ("rest_local", f"rest {local}"),
            ("rest_shared", f"rest {shared}"),
            "accept_all",
        ]
        self.offer(
            list(dict.fromkeys([*choices, *more, *rest, "edit", "reset"])),
            self.leaving,
        )
