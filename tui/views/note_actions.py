"""The keys that change the note under the cursor."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import tilde
from notedesk.core.base.strings import count
from notedesk.core.curate.actions import NoteActions
from notedesk.core.curate.instruction_page import InstructionPage, Scope
from notedesk.core.curate.many_notes import ManyNotes
from notedesk.core.curate.new_note import path_for
from notedesk.core.curate.promotion import runbook_path
from notedesk.core.curate.sections import sections_of, top_sections
from notedesk.core.curate.similarity import ranked_by_likeness
from notedesk.core.desk.inventory import Extra, FileKind, kind_of, shared_name
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.document import document_of
from notedesk.core.notes.settings.places import all_trees
from notedesk.core.notes.tree import Tree
from notedesk.core.store.plan import Plan, combine
from notedesk.tui.dialogs import Option
from notedesk.tui.views.base import View

_EACH, _RUNBOOK, _NEW_HEADING = "each", "runbook", "\n"
_SCOPES = {Scope.PROJECT: "The project's instructions", Scope.GLOBAL: "Your own, for every project"}
FOR_EXTRAS = ("edit", "propose", "versions", "compare", "source")
FOR_INSTRUCTIONS = ("edit", "versions", "source", "follow")


class NoteActionsView(View):
    def do_mark(self) -> None:
        self.chosen_note()
        self.marked ^= {self.chosen_key()}
        self.screen.move_down()

    def chosen_key(self) -> str:
        row = self.screen.chosen_row()
        if row is None:
            raise NotedeskError("No note is under the cursor.", "Move to one first.")
        return row.key

    def chosen_extra(self) -> Extra | None:
        row = self.screen.chosen_row()
        return row.value if row and isinstance(row.value, Extra) else None

    def chosen_note(self) -> tuple[Snapshot, str]:
        """Its tree, and its path there."""
        snapshot, path = self.session.project.locate(self.chosen_key())
        if extra := self.chosen_extra():
            what = "a skill" if extra.kind is FileKind.SKILL else "the guidance file"
            raise self._no_note(f"{extra.name} is {what}", FOR_EXTRAS)
        if snapshot.host.holds_instructions:
            raise self._no_note(f"{path} is an instruction file", FOR_INSTRUCTIONS)
        return snapshot, path

    async def do_new(self) -> None:
        """In the memory that the cursor is in."""
        project, row = self.session.project, self.screen.chosen_row()
        nearest = (project.locate(row.key if row else "")[0], *project.members)
        snapshot = next((each for each in nearest if not each.host.holds_instructions), None)
        if snapshot is None:
            raise NotedeskError("This project has no memory yet.", "`notedesk init` makes one.")
        if (title := await self.dialogs.prompt("The new note's title")) is None:
            return
        suggested = await self.session.work(lambda: path_for(snapshot.tree, title))
        if (path := await self.dialogs.prompt("Its path", suggested)) is None:
            return
        if (summary := await self.dialogs.prompt("One sentence, for the index")) is not None:
            plan = await self._change(snapshot, path, lambda n: n.create(title, summary))
            await self._go_to_result(plan)

    async def do_propose(self) -> None:
        key = self.chosen_key()
        _, path = shared_name(key)
        await self.propose(f"skills/{path}" if kind_of(key) is FileKind.SKILL else path)

    async def do_versions(self) -> None:
        project = self.session.project
        snapshot, key = project.locate(self.chosen_key())
        await self.session.work(partial(import_module, "notedesk.tui.views.versions"))
        from notedesk.core.desk.past_versions import PastVersions
        from notedesk.tui.views.versions import VersionPages, VersionsDialog

        pages = await self.session.work(lambda: VersionPages(PastVersions(snapshot, key)))
        past = pages.past
        if len(past.versions) == 1 and not (past.versions[0].commit or past.has_writes):
            hint = "They come from git, from Notedesk's own changes and from reviews."
            raise NotedeskError(
                f"No earlier version of {past.name} is known.", " ".join(past.notices) or hint
            )
        dialog = VersionsDialog(self.session, pages)
        await dialog.show_version()
        await self.dialogs.run(dialog)
        if dialog.chosen:
            version = dialog.chosen
            await self.carry_out(lambda: project.placed(snapshot, past.restore(version)))

    async def do_set_status(self) -> None:
        if self.marked:
            if word := await self.dialogs.prompt("Their new status"):
                await self._change_marked("Set the status of", lambda notes: notes.set_status(word))
            return
        snapshot, path = self.chosen_note()
        tree = snapshot.tree
        old = await self.session.work(lambda: tree.status(path))
        title = f"New status, in place of: {old.text}" if old else "New status"
        if (status := await self.dialogs.prompt(title)) is not None:
            await self._change(snapshot, path, lambda note: note.set_status(status))

    async def do_pin(self) -> None:
        snapshot, path = self.chosen_note()
        tree = snapshot.tree
        await self._change(
            snapshot, path, lambda n: n.unpin() if tree.page(path).pinned else n.pin()
        )

    async def do_retire(self) -> None:
        if self.marked:
            if reason := await self.dialogs.prompt("Why are the marked notes no longer true?"):
                await self._change_marked("Retire", lambda notes: notes.retire(reason))
            return
        snapshot, path = self.chosen_note()
        if (why := await self.dialogs.prompt(f"Why is {path} no longer true?")) is not None:
            await self._change(snapshot, path, NoteActions.retire, why=why)

    async def do_restore(self) -> None:
        await self._go_to_result(await self._change(*self.chosen_note(), NoteActions.restore))

    async def do_move(self) -> None:
        snapshot, path = self.chosen_note()
        if (new := await self.dialogs.prompt("New path", path)) is not None:
            await self._go_to_result(
                await self._change(snapshot, path, lambda n: n.move(new), confirm=True)
            )

    async def do_extract(self) -> None:
        snapshot, path = self.chosen_note()
        options = await self.session.work(lambda: _sections(snapshot.tree, path))
        if line := await self.dialogs.pick(f"Which section of {path} becomes a note?", options):
            await self._change(
                snapshot,
                path,
                NoteActions.split if line == _EACH else lambda note: note.extract(int(line)),
                confirm=True,
            )

    async def do_archive(self) -> None:
        if self.marked:
            await self._change_marked("Archive", ManyNotes.archive)
        else:
            await self._change(*self.chosen_note(), NoteActions.archive, confirm=True)

    async def do_promote(self) -> None:
        snapshot, path = self.chosen_note()
        options, pages = await self.session.work(lambda: _homes(snapshot, path))
        goal = await self.dialogs.pick(f"Where does {path} go?", options)
        if goal in pages:
            await self._promote_to(snapshot, path, pages[goal])
        elif goal == _RUNBOOK:
            suggested = runbook_path(snapshot.tree, path)
            if (new := await self.dialogs.prompt("The runbook's path", suggested)) is not None:
                plan = await self._change(snapshot, path, lambda n: n.promote(new), confirm=True)
                await self._go_to_result(plan)
        elif goal:
            trees = await self.session.work(lambda: _other_trees(snapshot))
            if folder := await self.dialogs.pick(f"To which tree does {path} go?", trees):
                await self._change(
                    snapshot, path, lambda note: note.move_to_tree(Path(folder)), confirm=True
                )

    async def _promote_to(self, snapshot: Snapshot, path: str, page: InstructionPage) -> None:
        options = await self.session.work(lambda: _headings(page))
        picked = await self.dialogs.pick(f"Under which heading of {page.name}?", options)
        heading = await self.dialogs.prompt("The new heading") if picked == _NEW_HEADING else picked
        if heading is not None:
            await self._change(
                snapshot, path, lambda note: note.promote_to(page, heading), confirm=True
            )

    async def do_delete(self) -> None:
        if self.marked:
            await self._change_marked("Delete", ManyNotes.delete)
        else:
            await self._change(*self.chosen_note(), NoteActions.delete, confirm=True)

    async def do_supersede(self) -> None:
        snapshot, path = self.chosen_note()
        if other := await self._pick_other(f"Which note replaces {path}?", snapshot.tree, path):
            await self._change(snapshot, path, lambda note: note.supersede(other), confirm=True)

    async def do_fold(self) -> None:
        """The marked notes into one of them, or else this note into any other."""
        marked = [self.session.project.locate(key) for key in sorted(self.marked)]
        snapshot, path = marked[0] if marked else self.chosen_note()
        paths = [own for _, own in marked] or [path]
        if any(member is not snapshot or member.host.holds_instructions for member, _ in marked):
            raise NotedeskError("Only notes of one memory can be combined.", "Mark fewer.")
        if paths[1:]:
            options = await self.session.work(lambda: _fullest_first(snapshot.tree, paths))
            keeper = await self.dialogs.pick("Which note is kept, and takes in the rest?", options)
        else:
            keeper = await self._pick_other(f"Combine {path} into which note?", snapshot.tree, path)
        first, *rest = (own for own in paths if own != keeper)
        if keeper and await self._change(
            snapshot, first, lambda n: n.fold(keeper, rest), confirm=True
        ):
            self.marked.clear()
            await self.screen.list_rows(self.session.project.name(snapshot, keeper))

    def _no_note(self, what: str, actions: tuple[str, ...]) -> NotedeskError:
        keymap = self.session.keymap
        keys = ", ".join(
            f"{keymap.key(a)} {keymap.actions[a].label}"
            for a in actions
            if self.screen.is_of_use(a)
        )
        return NotedeskError(
            f"{what}, which has no status, links or place in the tree.", f"Keys here: {keys}."
        )

    async def _change(
        self,
        snapshot: Snapshot,
        path: str,
        action: Callable[[NoteActions], Plan],
        *,
        confirm: bool = False,
        why: str = "",
    ) -> Plan | None:
        project = self.session.project
        return await self.carry_out(
            lambda: project.placed(snapshot, action(NoteActions(snapshot, path, why=why))),
            confirm=confirm,
        )

    async def _change_marked(self, verb: str, action: Callable[[ManyNotes], Plan]) -> None:
        project = self.session.project
        marked = list(map(project.locate, self.marked))
        # To mark all that are listed marks the index too, which is no note.
        marked = [(own, path) for own, path in marked if path != own.tree.main_index] or marked

        def make() -> Plan:
            own = ((m, {path for tree, path in marked if tree is m}) for m in project.members)
            plans = [project.placed(m, action(ManyNotes(m, paths))) for m, paths in own if paths]
            return (
                combine("; ".join(plan.title for plan in plans), plans) if plans[1:] else plans[0]
            )

        question = f"{verb} {count(len(marked), 'marked note')}?"
        if await self.carry_out(make, confirm=True, question=question):
            self.marked.clear()
            await self.screen.list_rows()

    async def _pick_other(self, title: str, tree: Tree, own: str) -> str | None:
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


def _sections(tree: Tree, path: str) -> list[Option]:
    document = document_of(tree.text(path))
    top = top_sections(document)
    if not top:
        raise NotedeskError(f"{path} has no sections.", "Give it headings first.")
    own = (each for each in sections_of(document) if each.heading.start >= top[0].heading.start)
    return [Option(f"Each of its {len(top)} top sections", "split", _EACH)] * (len(top) > 1) + [
        Option(
            f"{'#' * s.heading.level} {s.title}",
            count(s.end - s.heading.start, "line"),
            str(s.heading.start),
        )
        for s in own
    ]


def _fullest_first(tree: Tree, paths: list[str]) -> list[Option]:
    notes = sorted(map(tree.page, paths), key=lambda note: -note.size)
    return [Option(note.path, note.title, note.path) for note in notes]


def _homes(snapshot: Snapshot, path: str) -> tuple[list[Option], dict[str, InstructionPage]]:
    pages: dict[str, InstructionPage] = {}
    for scope in Scope:
        with suppress(NotedeskError):  # there is no such page
            pages[scope] = InstructionPage(snapshot.host, snapshot.tree, scope)
    options = [Option(_SCOPES[page.scope], page.name, scope) for scope, page in pages.items()]
    options.append(Option("A runbook", runbook_path(snapshot.tree, path), _RUNBOOK))
    return [*options, Option("Another tree", "", "tree")], pages


def _headings(page: InstructionPage) -> list[Option]:
    own = (Option(f"{'#' * s.heading.level} {s.title}", "", s.title) for s in page.sections)
    return [
        Option("Its own title", "at the end", ""),
        Option("A new heading", "", _NEW_HEADING),
        *own,
    ]


def _other_trees(snapshot: Snapshot) -> list[Option]:
    host = snapshot.host
    trees = all_trees(host.project or Path.cwd(), host.environment, host.maintainer)
    others = [tree for tree in trees if tree.resolve() != host.tree.resolve()]
    if not others:
        raise NotedeskError("No other tree is known.", "`notedesk note promote` takes any folder.")
    return [Option(tilde(tree, host.account.home), "", str(tree)) for tree in others]
