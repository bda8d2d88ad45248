"""What Resolve has workers find out: the draft, why each change was made, and what is flagged."""

from functools import partial
from typing import NamedTuple

from notedesk.core.base.strings import listing, one_line, shorten
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.drafts import saved_picks
from notedesk.core.store.items import MergeSource
from notedesk.core.text.merge.dangers import Danger, dangers
from notedesk.core.text.merge.draft import Draft, DraftHunk
from notedesk.core.text.merge.files import doubled_entries, doubling_notice
from notedesk.core.text.merge.model import Side
from notedesk.tui.blocks import paragraph
from notedesk.tui.session import Session
from notedesk.tui.theme import Tone


class Greeting(NamedTuple):
    text: str
    tone: Tone = Tone.PLAIN


def open_draft(host: Host, source: MergeSource) -> tuple[Draft, Greeting]:
    """In a worker."""
    saved = saved_picks(host, source.id)
    draft = source.draft(saved)
    if saved:
        return draft, Greeting("Your draft is as you left it.")
    if source.greeting:
        return draft, Greeting(source.greeting, Tone.CAUTION)
    if draft.picks:
        return draft, Greeting("The result is the file as it was settled by hand.")
    return draft, Greeting(doubling_notice(doubled_entries(source.files)), Tone.CAUTION)


class Background(NamedTuple):
    reasons: dict[tuple[str, Side], str]  # by the hunk's key
    dangers: list[tuple[Danger, DraftHunk]]


def background_of(source: MergeSource, draft: Draft) -> Background:
    """In a worker, once the screen is up: it runs git."""
    reasons, flagged = dict[tuple[str, Side], str](), []
    for file in draft.files:
        hunks = [hunk for hunk in draft.hunks if hunk.file is file]
        flagged += [(danger, hunks[danger.hunk]) for danger in dangers([file])]
        for side in Side:
            made = zip(hunks, source.causes(file, side), strict=True)
            reasons |= {(h.key, side): listing(list(map(str, by)), 2) for h, by in made if by}
    return Background(reasons, flagged)


def as_it_is_now(project: ProjectSnapshot, old: MergeSource) -> tuple[MergeSource, Draft | None]:
    """With a new draft, if a side has changed."""
    new = next((item.merge for item in project.items if item.id == old.id), None) or old
    return new, None if new.sides == old.sides else new.draft()


async def confirm_doubles(session: Session, source: MergeSource, draft: Draft) -> bool:
    """Whether to write. It asks only where the choices would have something twice."""
    doubled = await session.work(partial(source.doubled, draft))
    lines = [paragraph(f"- {shorten(one_line(text), 200)}") for text in doubled]
    warning = paragraph("The result has this twice, though neither side does:", "caution")
    return not lines or await session.dialogs.confirm("Write it all the same?", [warning, *lines])
