"""What the commits since the last sync mean for this machine's record."""

from notedesk.core.base.decoding import text_of
from notedesk.core.sync.mirror.files import Files
from notedesk.core.sync.mirror.machines import OfferAnswer
from notedesk.core.sync.mirror.record import UNAPPROVED, WITHDRAWN, Record
from notedesk.core.sync.mirror.remote import Branch
from notedesk.core.text.merge.difference import Version

_MOST_FOLLOWED = 8


def confirm_arrivals(record: Record, branch: Branch) -> None:
    """A push may have arrived unconfirmed. While the tip has not moved, it still may."""
    for push in record.sending:
        if branch.descends_from(push.commit):
            record.confirm(push)
    record.sending = [push for push in record.sending if push.parent == branch.tip]


def catch_up(files: Files, branch: Branch, own_id: str) -> set[str]:
    """Returns the notes that have become private elsewhere."""
    record, news = files.record, branch.told_since(files.record.tip)
    followed = (*(facts["followed"] for _, facts in news), *record.followed_elsewhere)
    record.followed_elsewhere = list(filter(None, dict.fromkeys(followed)))[:_MOST_FOLLOWED]
    for _, facts in reversed(news):
        record.private |= facts.get("private") or {}
        for path, standing in (facts.get("standing") or {}).items():
            note_standing(
                record, path, standing, facts["machine"] if facts.get("id") != own_id else ""
            )
    if own := next((commit for commit, facts in news if facts.get("id") == own_id), None):
        _remember(files, branch.as_of(own), own_id)
    record.machines = branch.machines
    for answer in record.machines[own_id].answers if own_id in record.machines else ():
        _go_on_from(record, answer)
    return {path for _, facts in news for path in facts.get("private") or ()}


def note_standing(record: Record, path: str, standing: str | None, machine: str) -> None:
    if standing != WITHDRAWN:
        record.standing[path] = standing, machine
    elif record.standing.get(path, (None,))[0] != UNAPPROVED:
        record.standing.pop(path, None)


def _go_on_from(record: Record, answer: OfferAnswer) -> None:
    """Unless a person here has settled it too."""
    base, text = answer
    path = base.path if base else text.path if text else ""
    if record.base.get(path) == base and path not in record.kept:
        record.base.pop(path, None)
        record.base |= {text.path: text} if text else {}


def _remember(files: Files, then: Branch, own_id: str) -> None:
    """This machine made a commit that its record knows nothing of, so the record is from a backup.

    The notes may be as old as the record, or as new as that commit. Each says which for itself.
    """
    record, own = files.record, then.machines.get(own_id)
    waited = {path for path, _ in own.waiting} if own else set()
    for path, newer in then.versions(record.base).items():
        older = record.base.get(path)
        if newer == older or path in waited:
            continue
        if files.file(path).is_file():
            lines = _lines(files.text(path))

            def distance(version: Version | None, lines: set[str] = lines) -> int:
                return len(lines ^ _lines(version and then.read(version)))

            if distance(newer) < distance(older):
                record.base[path] = newer
        elif older is None:
            record.doubted[path] = newer.hash


def _lines(content: bytes | None) -> set[str]:
    return set(text_of(content).split("\n"))
