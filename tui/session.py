"""The open tree: its newest snapshot, the work going on behind the screen, and what was applied."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from notedesk.core import clock
from notedesk.core.desk.snapshot import Snapshot, read_snapshot
from notedesk.core.errors import BusyError, NotedeskError, StaleError, TreeError, from_os_error
from notedesk.core.reconcile.remotes import Fetched, fetch, remotes
from notedesk.core.reconcile.survey import require_tree
from notedesk.core.settings.host import Host
from notedesk.core.store.apply import apply
from notedesk.core.store.own_steps import OwnSteps
from notedesk.core.store.plan import Plan
from notedesk.core.store.purge import purge, removes_secret
from notedesk.core.text import count
from notedesk.tui.actions import Keymap
from notedesk.tui.blocks import say
from notedesk.tui.jobs import Lane
from notedesk.tui.look import Look

if TYPE_CHECKING:
    from notedesk.tui.screens.base import KeyScreen

# How long a key may wait for the tree to be read again, so the next key sees the new list.
_PATIENCE = 0.5
_LOCK_PATIENCE = 1  # keys wait while it does
_LARGE = 500  # notes


class Display(Protocol):
    def deliver(self, callback: Callable[[], None]) -> None: ...
    def open(self, screen: "KeyScreen") -> None: ...
    def say(self, text: str, tone: str) -> None: ...
    def redraw(self) -> None: ...
    def show_progress(self) -> None: ...


class Session:
    def __init__(self, host: Host, display: Display) -> None:
        self.host = host
        self.look = Look(host.settings.theme, host.environment)
        self.keymap = Keymap(host.settings.keys)
        self.snapshot: Snapshot | None = None
        self.failure = ""  # why there is no snapshot
        self.progress: dict[str, str] = {}
        self.applied: list[str] = []
        self.own_steps = OwnSteps()
        self.deliver = display.deliver
        self.open = display.open
        self._display = display
        self._reading: Lane[Snapshot] = Lane(display.deliver)
        self._fetching: Lane[Fetched] = Lane(display.deliver)
        self._planning: Lane[Plan] = Lane(display.deliver)
        self._read_again = False
        self._slow = False
        self.unreachable = False
        self._told: set[str] = set()
        self._stop = threading.Event()
        self._watcher: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return self._reading.busy or self._fetching.busy or self._planning.busy

    @property
    def state_of_shared(self) -> str:
        if self.progress:
            return next(iter(self.progress.values())) + "…"
        fetched = self.snapshot.survey.fetched if self.snapshot else None
        if self.unreachable:
            return "offline" + (f", fetched {clock.ago(fetched)}" if fetched else "")
        return f"shared fetched {clock.ago(fetched)}" if fetched else ""

    def say(self, text: str, tone: str = "") -> None:
        self._display.say(text, tone)

    def attempt(self, action: Callable[[], object]) -> None:
        """Run an action. A refusal becomes a message, and the person's work stays as it is."""
        try:
            action()
        except NotedeskError as error:
            if isinstance(error, StaleError | TreeError):
                self.reload()
            self.say(str(error), "bad")
        except OSError as error:
            self.say(str(from_os_error(error, "do that")), "bad")

    def commit(self, plan: Plan, applied: Callable[[], None] | None = None) -> None:
        self.write(plan)
        if applied:
            applied()
        self.announce(plan)

    def commit_slowly(self, make: Callable[[], Plan], doing: str) -> None:
        """For a plan whose making uses the network."""

        def made(result: Callable[[], Plan]) -> None:
            self.report("plan", "")
            self.attempt(lambda: self.commit(result()))

        if self._planning.busy:
            raise NotedeskError(f"Still {doing} the last one.", "Try again in a moment.")
        self.report("plan", doing)
        self._planning.start(make, made)

    def write(self, plan: Plan) -> None:
        require_tree(self.host)
        entry = apply(self.host, plan, _LOCK_PATIENCE)
        self.applied.append(entry.id)
        self.own_steps.add(entry)

    def announce(self, plan: Plan) -> None:
        self.reload()
        if not plan.undoes and removes_secret(plan):
            self._offer_purge()
        reverses = plan.title.startswith("Undid")
        key, verb = (
            (self.keymap.key("redo"), "redoes") if reverses else (self.keymap.key("undo"), "undoes")
        )
        self.say(f"{plan.title}. {key} {verb} it. {plan.remark}".strip(), "good")

    def reload(self, patience: float = _PATIENCE) -> None:
        self._reading.start(self._read, self._was_read, 0 if self._slow else patience)

    def fetch(self, announce: bool = False) -> None:
        def was_fetched(result: Callable[[], Fetched]) -> None:
            self.report("fetch", "")
            self.attempt(lambda: self._was_fetched(result(), announce))

        def work() -> Fetched:
            return fetch(self.host, lambda text: self.report_from_thread("fetch", text))

        self._fetching.start(work, was_fetched)

    def begin_background_work(self) -> None:
        from notedesk.core.desk.watch import watch

        arguments = self.host, lambda: self.deliver(self._changed_on_disk), self._stop
        self._watcher = threading.Thread(target=watch, args=arguments, daemon=True)
        self._watcher.start()
        if self.snapshot and self.snapshot.is_sketch:
            self._changed_on_disk()
        if remotes(self.host):
            self.fetch()

    def stop_background_work(self) -> None:
        self._stop.set()
        if self._watcher:
            self._watcher.join(2)

    def close(self) -> None:
        """End the review pass."""
        from notedesk.core.desk.monthly import record_pass

        applied, self.applied = self.applied, []
        with suppress(BusyError):  # the summary is not worth holding up a quit
            record_pass(self.host, applied, _LOCK_PATIENCE)

    def report(self, task: str, text: str) -> None:
        if text:
            self.progress[task] = text
        else:
            self.progress.pop(task, None)
        self._display.show_progress()

    def report_from_thread(self, task: str, text: str) -> None:
        self.deliver(lambda: self.report(task, text))

    def _offer_purge(self) -> None:
        from notedesk.tui.screens.dialogs import Reader

        def confirmed() -> None:
            self.say(f"Purged {count(purge(self.host), 'kept copy', 'kept copies')}.", "good")

        text = (
            "The secret is out of the note, but Notedesk keeps earlier versions for undo. Purging "
            "deletes every copy that holds a secret, and those changes can then not be undone. "
            "Git history and backups are untouched, so change the credential as well."
        )
        self.open(
            Reader(self, "Purge Notedesk's own copies too?", [say(text)], confirmed, final=True)
        )

    def _changed_on_disk(self) -> None:
        # Restarting a slow reading at every change would never let one finish.
        self._read_again = self._reading.busy
        if not self._read_again:
            self.reload(patience=0)

    def _read(self) -> Snapshot:
        started = time.monotonic()
        snapshot = read_snapshot(self.host, lambda text: self.report_from_thread("read", text))
        is_large = len(snapshot.tree.pages) > _LARGE
        if is_large and self.snapshot is None:
            # Something useful goes on screen first; the full reading follows the first frame.
            snapshot = replace(snapshot, is_sketch=True)
        elif is_large:
            self.report_from_thread("read", "checking notes")
        try:
            snapshot.prepare()
        finally:
            self.report_from_thread("read", "")
        self._slow = time.monotonic() - started > _PATIENCE
        return snapshot

    def _was_read(self, result: Callable[[], Snapshot]) -> None:
        try:
            snapshot = result()
        except (NotedeskError, OSError) as error:
            # The last reading no longer holds, so no key may act on it.
            self.snapshot, self.failure = None, str(error)
            self._display.redraw()
        else:
            self.attempt(lambda: self._show(snapshot))
        if self._read_again:
            self._changed_on_disk()

    def _show(self, snapshot: Snapshot) -> None:
        self.snapshot, self.failure = snapshot, ""
        self._display.redraw()
        self._tell(list(snapshot.notices))
        self._read_again |= snapshot.is_sketch and self._watcher is not None

    def _was_fetched(self, fetched: Fetched, announce: bool) -> None:
        self.unreachable = bool(fetched.failures)
        self.reload(patience=0)
        if announce:
            self._told.clear()
            self.say("Refreshed.", "good")
        failures = [f"{failure} Working from the last fetch." for failure in fetched.failures[:1]]
        self._tell([*failures, *fetched.notices])

    def _tell(self, notices: list[str]) -> None:
        if new := [notice for notice in notices if notice not in self._told]:
            self._told.update(new)
            self.say(" ".join(new[:2]), "caution")
