"""The keys that change the note under the cursor."""

from collections.abc import Callable
from functools import partial

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import count
from notedesk.core.curate.actions import NoteActions
from notedesk.core.curate.many_notes import ManyNotes
from notedesk.core.curate.moves import promoted_path
from notedesk.core.curate.new_note import path_for
from notedesk.core.curate.similarity import ranked_by_likeness
from notedesk.core.desk.inventory import Extra, FileKind, kind_of, shared_name
from notedesk.core.desk.past_versions import PastVersions
from notedesk.core.store.plan import Plan
from notedesk.tui.dialogs import Option
from notedesk.tui.views.base import View
from notedesk.tui.views.versions import VersionPages, VersionsDialog

FOR_EXTRAS = ("edit", "propose", "versions", "compare", "source")


class NoteActionsView(View):
    def do_mark(self) -> None:
        self.marked ^= {self.chosen_path()}
        self.screen.move_down()

    def chosen_key(self) -> str:
        row = self.screen.chosen_row()
        if row is None:
            raise NotedeskError("No note is under the cursor.", "Move to one first.")
        return row.key

    def chosen_extra(self) -> Extra | None:
        row = self.screen.chosen_row()
        return row.value if row and isinstance(row.value, Extra) else None

    def chosen_path(self) -> str:
        """Of a page of the tree."""
        if extra := self.chosen_extra():
            what = "a skill" if extra.kind is FileKind.SKILL else "the guidance file"
            keymap = self.session.keymap
            keys = ", ".join(f"{keymap.key(a)} {keymap.actions[a].label}" for a in FOR_EXTRAS)
            raise NotedeskError(
                f"{extra.name} is {what}, which has no status, links or place in the tree.",
                f"Keys here: {keys}.",
            )
        return self.chosen_key()

    async def do_new(self) -> None:
        if (title := await self.dialogs.prompt("The new note's title")) is None:
            return
        tree = self.session.snapshot.tree
        suggested = await self.session.work(lambda: path_for(tree, title))
        if (path := await self.dialogs.prompt("Its path", suggested)) is None:
            return
        if (summary := await self.dialogs.prompt("One sentence, for the index")) is not None:
            await self._go_to_result(await self._change(path, lambda n: n.create(title, summary)))

    async def do_edit(self) -> None:
        if extra := self.chosen_extra():
            await self.edit_file(extra.name, extra.file)
        else:
            await self.edit_file(self.chosen_path())

    async def do_propose(self) -> None:
        key = self.chosen_key()
        _, path = shared_name(key)
        await self.propose(f"skills/{path}" if kind_of(key) is FileKind.SKILL else path)

    async def do_versions(self) -> None:
        key, snapshot = self.chosen_key(), self.session.snapshot
        pages = await self.session.work(lambda: VersionPages(PastVersions(snapshot, key)))
        past = pages.past
        if len(past.versions) == 1 and not past.versions[0].commit:
            hint = "They come from git, from Notedesk's own changes and from reviews."
            raise NotedeskError(
                f"No earlier version of {past.name} is known.", " ".join(past.notices) or hint
            )
        dialog = VersionsDialog(self.session, pages)
        await dialog.show_version()
        await self.dialogs.run(dialog)
        if dialog.chosen:
            await self.carry_out(partial(past.restore, dialog.chosen))

    async def do_set_status(self) -> None:
        if self.marked:
            if word := await self.dialogs.prompt("Their new status"):
                await self._change_marked("Set the status of", lambda notes: notes.set_status(word))
            return
        path, tree = self.chosen_path(), self.session.snapshot.tree
        old = await self.session.work(lambda: tree.status(path))
        title = f"New status, in place of: {old.text}" if old else "New status"
        if (status := await self.dialogs.prompt(title)) is not None:
            await self._change(path, lambda note: note.set_status(status))

    async def do_pin(self) -> None:
        path, tree = self.chosen_path(), self.session.snapshot.tree
        await self._change(path, lambda n: n.unpin() if tree.page(path).pinned else n.pin())

    async def do_retire(self) -> None:
        if self.marked:
            if reason := await self.dialogs.prompt("Why do the marked notes no longer hold?"):
                await self._change_marked("Retire", lambda notes: notes.retire(reason))
            return
        path = self.chosen_path()
        if (why := await self.dialogs.prompt(f"Why does {path} no longer hold?")) is not None:
            snapshot = self.session.snapshot
            await self.carry_out(lambda: NoteActions(snapshot, path, why=why).retire())

    async def do_restore(self) -> None:
        await self._go_to_result(await self._change(self.chosen_path(), NoteActions.restore))

    async def do_move(self) -> None:
        path = self.chosen_path()
        if (new := await self.dialogs.prompt("New path", path)) is not None:
            await self._go_to_result(await self._change(path, lambda n: n.move(new), confirm=True))

    async def do_archive(self) -> None:
        if self.marked:
            await self._change_marked("Archive", ManyNotes.archive)
        else:
            await self._change(self.chosen_path(), NoteActions.archive, confirm=True)

    async def do_promote(self) -> None:
        path, tree = self.chosen_path(), self.session.snapshot.tree
        suggested = await self.session.work(lambda: promoted_path(tree, path))
        if (new := await self.dialogs.prompt("The runbook's path", suggested)) is not None:
            plan = await self._change(path, lambda note: note.promote(new), confirm=True)
            await self._go_to_result(plan)

    async def do_delete(self) -> None:
        if self.marked:
            await self._change_marked("Delete", ManyNotes.delete)
        else:
            await self._change(self.chosen_path(), NoteActions.delete, confirm=True)

    async def do_supersede(self) -> None:
        path = self.chosen_path()
        if other := await self._pick_other(f"Which note replaces {path}?", path):
            await self._change(path, lambda note: note.supersede(other), confirm=True)

    async def do_fold(self) -> None:
        path = self.chosen_path()
        if other := await self._pick_other(f"Fold {path} into which note?", path):
            await self._change(path, lambda note: note.fold(other), confirm=True)

    async def _change(
        self, path: str, action: Callable[[NoteActions], Plan], *, confirm: bool = False
    ) -> Plan | None:
        snapshot = self.session.snapshot
        return await self.carry_out(lambda: action(NoteActions(snapshot, path)), confirm=confirm)

    async def _change_marked(self, verb: str, action: Callable[[ManyNotes], Plan]) -> None:
        snapshot, paths = self.session.snapshot, set(self.marked)
        question = f"{verb} {count(len(paths), 'marked note')}?"
        if await self.carry_out(
            lambda: action(ManyNotes(snapshot, paths)), confirm=True, question=question
        ):
            self.marked.clear()
            await self.screen.list_rows()

    async def _pick_other(self, title: str, own: str) -> str | None:
        tree = self.session.snapshot.tree

        def options() -> list[Option]:
            return [
                Option(p, (f"{alike:.0%} alike: " if alike else "") + tree.page(p).title, p)
                for p, alike in ranked_by_likeness(tree, own).items()
            ]

        return await self.dialogs.pick(title, await self.session.work(options))

    async def _go_to_result(self, plan: Plan | None) -> None:
        """Put the cursor on the note that a plan created."""
        if plan and (created := [c.name for c in plan.writes if c.before is None]):
            await self.screen.list_rows(*created)
