"""The keys that change the note under the cursor."""

from collections.abc import Callable
from functools import partial

from notedesk.core.curate.actions import NoteActions
from notedesk.core.curate.moves import promoted_path
from notedesk.core.curate.new_note import path_for
from notedesk.core.errors import NotedeskError
from notedesk.core.store.plan import Plan
from notedesk.tui.views.base import View


class NoteActionsView(View):
    @property
    def path(self) -> str:
        row = self.screen.list.current
        if row is None:
            raise NotedeskError("No note is under the cursor.", "Move to one first.")
        return row.key

    def do_new(self) -> None:
        def titled(title: str) -> None:
            self.ask("Its path", partial(placed, title), path_for(self.snapshot.tree, title))

        def placed(title: str, path: str) -> None:
            self.ask("One sentence, for the index", partial(summarised, title, path))

        def summarised(title: str, path: str, summary: str) -> None:
            self._arrive(NoteActions(self.snapshot, path).create(title, summary), confirm=False)

        self.ask("The new note's title", titled)

    def do_edit(self) -> None:
        self.edit_file(self.path)

    def do_propose(self) -> None:
        self.propose(self.path)

    def do_set_status(self) -> None:
        actions = self._actions()
        old = self.snapshot.tree.status(self.path)
        title = "New status" + (f", in place of: {old.text}" if old else "")
        self.ask(title, lambda status: self.carry_out(actions.set_status(status)))

    def do_pin(self) -> None:
        pinned = self.snapshot.tree.pages[self.path].pinned
        self.carry_out(self._actions().unpin() if pinned else self._actions().pin())

    def do_retire(self) -> None:
        path = self.path
        self.ask(
            f"Why does {path} no longer hold?",
            lambda why: self.carry_out(NoteActions(self.snapshot, path, why=why).retire()),
        )

    def do_restore(self) -> None:
        self._arrive(self._actions().restore(), confirm=False)

    def do_move(self) -> None:
        actions = self._actions()
        self.ask("New path", lambda new: self._arrive(actions.move(new)), self.path)

    def do_archive(self) -> None:
        self.carry_out(self._actions().archive(), confirm=True)

    def do_promote(self) -> None:
        actions, draft = self._actions(), promoted_path(self.snapshot.tree, self.path)
        self.ask("The runbook's path", lambda new: self._arrive(actions.promote(new)), draft)

    def do_delete(self) -> None:
        self.carry_out(self._actions().delete(), confirm=True)

    def do_supersede(self) -> None:
        self._with_other(f"Which note replaces {self.path}?", self._actions().supersede)

    def do_fold(self) -> None:
        self._with_other(f"Fold {self.path} into which note?", self._actions().fold)

    def _actions(self) -> NoteActions:
        return NoteActions(self.snapshot, self.path)

    def _with_other(self, title: str, plan: Callable[[str], Plan]) -> None:
        from notedesk.tui.screens.dialogs import Option, Picker

        notes, own = self.snapshot.tree.notes, self.path
        options = [Option(path, note.title, path) for path, note in notes.items() if path != own]
        self.session.open(
            Picker(
                self.session,
                title,
                options,
                lambda other: self.carry_out(plan(other), confirm=True),
            )
        )

    def _arrive(self, plan: Plan, confirm: bool = True) -> None:
        """Carry out a plan, and put the cursor on the note that it creates."""
        created = [change.name for change in plan.writes if change.before is None]
        self.carry_out(plan, confirm, lambda: self.screen.expect(*created))
