"""Where several mirrored machines follow one shared repository, only the first takes a change."""

from dataclasses import replace

from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.divergence import Divergence
from notedesk.core.store.homebound import is_host_owned
from notedesk.core.sync.mirror.contact import read_contact, write_contact
from notedesk.core.sync.mirror.record import read_record_head
from notedesk.core.sync.policy import Act, SyncRuling
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.files import FileMerge, merge_files

_WHY = "another machine has followed this, and the mirror has it otherwise"


def unless_followed_elsewhere(host: Host, rulings: list[SyncRuling]) -> list[SyncRuling]:
    """If the change has not come through the mirror, someone there took it out again."""
    followed = (
        read_record_head(host).followed_elsewhere if any(map(_writes_a_note, rulings)) else []
    )
    return [
        SyncRuling(ruling.divergence, Act.WAIT, _WHY, for_a_person=True)
        if _writes_a_note(ruling)
        and any(_lacks_what_came_by(ref, ruling.divergence) for ref in followed)
        else ruling
        for ruling in rulings
    ]


def note_followed(host: Host, ref: str) -> None:
    """The next push tells the other machines."""
    if (contact := read_contact(host)).followed != ref:
        write_contact(host, replace(contact, followed=ref))


def _writes_a_note(ruling: SyncRuling) -> bool:
    divergence = ruling.divergence
    if not divergence.area.in_tree or is_host_owned(divergence.area.host, divergence.local_path):
        return False
    if ruling.act is Act.MERGE:
        return _changes_local(divergence.files)
    return ruling.act in (Act.COPY, Act.TAKE)


def _lacks_what_came_by(ref: str, divergence: Divergence) -> bool:
    """Whether local lacks a change that shared had made by that commit."""
    then, local, base = divergence.area.at(ref, divergence.path), divergence.local, divergence.base
    if then is None or local is None or base is None:
        return then is not None
    newest_first = [past.version for past in divergence.past]
    if base.version in newest_first and then in newest_first[newest_first.index(base.version) :]:
        return False
    files = merge_files(Difference(base.version.files, local.files, then.files))
    return _changes_local(files)


def _changes_local(files: list[FileMerge]) -> bool:
    return any(hunk.result != hunk.local for file in files for hunk in file.merge.hunks)
