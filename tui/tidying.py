"""Starts and cancels a clean-up by the person's agent, which runs while keys go on."""

import threading
from functools import partial

from notedesk.core.base.errors import NotedeskError
from notedesk.core.recall.tidy.run import tidier_for, tidy
from notedesk.tui.blocks import paragraph
from notedesk.tui.session import Session
from notedesk.tui.theme import Tone
from notedesk.tui.workers import Progressed

_TASK = "tidy"


async def start(session: Session) -> None:
    host, key = session.project.host, session.keymap.key("tidy")
    tidier = await session.work(partial(tidier_for, host))
    wish = await session.dialogs.prompt(f"Tidy with {tidier.name}: your own words for it, if any")
    about = paragraph("No note changes until you have read its draft, and applied it.")
    if wish is None or not await session.dialogs.confirm(
        f"Run {tidier.name}?", [paragraph(tidier.warning, "caution"), about]
    ):
        return
    cancelled = session.tidying = threading.Event()

    def progress(text: str) -> None:
        session.workers.post(Progressed(_TASK, text))

    async def running() -> None:
        try:
            work = partial(tidy, host, tidier, wish, progress, cancelled)
            # As a write, so that quitting waits until the agent has been stopped.
            done = await session.workers.run(work, writes=True)
            session.say(f"{done} {key} goes to the draft." if done.files else str(done), Tone.GOOD)
            session.changed_on_disk()
        except NotedeskError as error:
            session.say(str(error), Tone.PLAIN if cancelled.is_set() else Tone.BAD)
        session.tidying = None
        session.report(_TASK, "")

    session.say(f"{tidier.name} is tidying a copy. {key} cancels it.")
    session.app.run_worker(running())


async def offer_to_cancel(session: Session, question: str) -> bool:
    """Whether no agent is left running."""
    about = [paragraph("What the agent has done so far is thrown away.")]
    if session.tidying and not await session.dialogs.confirm(question, about):
        return False
    if session.tidying:
        session.tidying.set()
    return True
