"""Which pages the mirror leaves at home, for the parts below it that must know."""

from collections.abc import Collection, Sequence

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.strings import listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.targets import is_in_a_hosts_folder
from notedesk.core.store.mirror_contact import contact_file
from notedesk.core.store.plan import Change
from notedesk.core.text.merge.carried_lines import takes_from

_ANY_NOTE = "any-note-at-all.md"


def is_host_owned(host: Host, path: str) -> bool:
    """Whoever mirrors those pages has none."""
    return is_in_a_hosts_folder(path) and not host.settings.mirror_host_owned


def hidden_by_git(host: Host, paths: Collection[str]) -> set[str]:
    """A project that ignores the whole tree says nothing about any one note of it."""
    if not (paths and repository_root(host.tree.resolve())):
        return set()
    from notedesk.core.base.git.checkout import ignored_in  # slow to import for the first frame

    # Git refuses to look behind a symlink.
    folders = {path.rpartition("/")[0] for path in paths}
    tree = host.tree.resolve()
    plain = {folder for folder in folders if (tree / folder).resolve() == tree / folder}
    found = ignored_in(tree, [_ANY_NOTE, *(p for p in paths if p.rpartition("/")[0] in plain)])
    return set() if _ANY_NOTE in found else found


def homebound(host: Host, paths: Collection[str]) -> set[str]:
    return {path for path in paths if is_host_owned(host, path)} | hidden_by_git(host, paths)


def crossing(host: Host, changes: Sequence[Change], moves: dict[str, str]) -> str:
    """What to say first of a plan that takes text across that line. `moves` has old paths by new."""
    if len(changes) < 2 or not contact_file(host).exists():
        return ""
    home = homebound(host, [c.name for c in changes if c.file.is_relative_to(host.tree)])
    at_home = [change for change in changes if change.name in home and change.before]
    leaving = [
        change.name
        for change in changes
        if change.name not in home
        and any(takes_from(own.before, change.before, change.after) for own in at_home)
    ]
    arriving = [old for new, old in moves.items() if new in home and old not in home]
    said = (
        leaving
        and f"This puts text that stays on this machine into {listing(leaving)}. "
        "The mirror does not carry that until you send it from the inbox.",
        arriving
        and f"From now on {listing(arriving)} stays on this machine, so the others will lose it.",
    )
    return " ".join(sentence for sentence in said if isinstance(sentence, str))
