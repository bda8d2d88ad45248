"""A new git worktree starts from what was accepted in the checkout that it was made from."""

from contextlib import suppress
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.objects import blobs_at
from notedesk.core.base.git.repository import main_checkout
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.notes.settings.host import Host, open_host, open_instructions
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.store.accepted import Accepted, ReviewArea, take_first_sight
from notedesk.core.store.first_sight import content_or_stand_in

_AREAS = {ReviewArea.NOTES, ReviewArea.SETTINGS}  # those that lie in the tree


def inherit_first_sights(root: Path, hosts: list[Host]) -> None:
    new = [h for h in hosts if h.tree.is_relative_to(root) and not Accepted.about_in(h)]
    if not new or (origin := main_checkout(root)) == root:
        return
    environment = new[0].environment
    instructions = open_instructions(origin, environment, new[0].settings)
    for host in new if Accepted.about_in(instructions) else ():
        there = origin / host.tree.relative_to(root)
        is_memory = not host.holds_instructions
        twin = open_host(there, environment, origin, creating=True) if is_memory else instructions
        _inherit(host, twin)


def _inherit(host: Host, twin: Host) -> None:
    accepted = Accepted(twin)
    areas = {ReviewArea.NOTES, *filter(accepted.sights.get, _AREAS)}
    hashes = {
        key: hash_
        for key, hash_ in accepted.hashes().items()
        if ReviewArea.of(key) in areas and not leaves_tree(key)
    }
    now = {key: content_or_stand_in(host.file(key)) for key in hashes}
    differing = {key for key in hashes if digest_or_none(now[key]) != hashes[key]}
    committed, committed_there = _committed(host, differing), _committed(twin, differing)
    texts = {}
    for key in differing:
        is_only_there = now[key] is None and key not in committed and key not in committed_there
        # The other checkout may have gone on from this text, with edits that it has not committed.
        is_read = any(text == now[key] for _, text in accepted.versions_of(key))
        if not (is_only_there or (is_read and now[key] == committed.get(key))):
            texts[key] = accepted.text_of(key)
    same = [(key, host.file(key)) for key in hashes if key not in texts]
    files = {area: [each for each in same if ReviewArea.of(each[0]) is area] for area in areas}
    take_first_sight(host, files, texts)


def _committed(host: Host, keys: set[str]) -> dict[str, bytes]:
    with suppress(NotedeskError, OSError):
        return {key: text for key, (_, text) in blobs_at(host.tree, "HEAD", keys).items()}
    return {}
