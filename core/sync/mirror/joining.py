"""Joining a mirror, and leaving it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import git
from notedesk.core.base.git.store import OfflineError, Store
from notedesk.core.base.paths import is_inside, read_file, tilde
from notedesk.core.base.strings import count
from notedesk.core.notes.repositories import repository_at
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import project_of
from notedesk.core.review.reconcile.remotes import remote_at
from notedesk.core.store.apply import apply, apply_unjournalled
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.locks import run_lock
from notedesk.core.store.mirror_contact import contact_file
from notedesk.core.store.mirror_settings import (
    Mirror,
    is_mirrored,
    mirror_of,
    read_mirror,
    settings_file,
    store_folder,
)
from notedesk.core.store.plan import Change, Plan, actor_of, require_person
from notedesk.core.sync.mirror.key import Key, new_identity
from notedesk.core.sync.mirror.layouts import Encrypted, Layout, holds_encrypted_trees, layout_of
from notedesk.core.sync.mirror.record import (
    fresh_record,
    read_record,
    read_record_head,
    write_record,
)
from notedesk.core.sync.mirror.remote import Branch

_PRIVATE = 0o600  # a URL may hold a credential

Outcome = tuple[Plan, JournalEntry | None]  # without an entry, it was a dry run


def store_of(host: Host, mirror: Mirror) -> Store:
    return Store(store_folder(host), mirror.url, host.settings.git_timeout)


def mirror_to_join(host: Host, url: str, name: str | None, key: str | None) -> Mirror:
    """Joining again keeps the name and the key, or the tree would fork or go out unencrypted."""
    file = _former_settings(host) or settings_file(host)
    former = read_mirror(file) if file.exists() else None
    if name is None:
        name = former.name if former else _default_name(host)
    return Mirror(url, name, key or (former.key if former else ""))


def _former_settings(host: Host) -> Path | None:
    """Those that stayed behind when the tree moved."""
    own = settings_file(host)
    if own.exists() or not is_mirrored(host):
        return None
    former = own.parent / os.path.basename(read_record_head(host).settings)
    return former if former.is_file() else None


def _default_name(host: Host) -> str:
    """The same on every machine, wherever each keeps the tree."""
    tree = host.tree.resolve()
    if project := project_of(host.tree):
        return repository_at(project) or f"{project.name}/{tree.name}"
    if tree.name == "memory" and tree.parent.parent.name == "projects":
        raise UsageError(
            f"The project that {host.tree} is about is not on this machine.",
            "Give the tree the name that it has on your other machines, with --name.",
        )
    root = repository_root(tree.parent)
    # A repository of dotfiles is no project.
    if (
        root
        and not host.home.resolve().is_relative_to(root)
        and (repository := repository_at(root))
    ):
        return f"{repository}/{tree.relative_to(root)}"
    return tree.name


def is_tracked(host: Host) -> bool:
    """Whether the project's git has some of the tree's files."""
    tree = host.tree.resolve()
    return bool(tree.is_dir() and repository_root(tree) and git(tree, "ls-files", "-z", "--", "."))


def refuse_shared(host: Host, url: str) -> None:
    if remote := remote_at(host, url):
        raise NotedeskError(
            f"The mirror's URL is that of the {remote.label}, which other people read.",
            "Mirror to a private repository of your own.",
        )


def join(host: Host, mirror: Mirror, dry_run: bool) -> Outcome:
    """It asks the remote, so that a wrong URL or key is refused now. No note moves."""
    _require_person(host)
    _check(host, mirror)
    with run_lock(host):
        was_mirrored, store = store_folder(host).exists(), store_of(host, mirror)
        try:
            return _join(host, mirror, store, dry_run)
        finally:
            if not (was_mirrored or settings_file(host).exists()):
                store.discard()


def leave(host: Host, dry_run: bool) -> Outcome:
    _require_person(host)
    if not is_mirrored(host):
        mirror_of(host)
    remark = "The notes stay here, and in the remote with their history."
    plan = Plan("Left the mirror", _settings_changes(host, None), remark=remark)
    if dry_run:
        return plan, None
    with run_lock(host):
        entry = apply(host, plan)
        Store(store_folder(host), "", 0).discard()
        write_record(host, read_record(host).afresh(host))
        contact_file(host).unlink(missing_ok=True)
    return plan, entry


class _Keying(NamedTuple):
    layout: Layout
    new_key: Change | None


def _join(host: Host, mirror: Mirror, store: Store, dry_run: bool) -> Outcome:
    try:
        tips = store.remote_tips()
    except OfflineError as error:
        hint = "Check the URL and your keys. The repository must exist, and may be empty."
        raise NotedeskError(f"Could not reach {mirror.shown_url}: {error.message}", hint) from None
    layout, new_key = _keying(mirror, tips)
    layout.check_remote(tips)
    branch = Branch.fetched(store, layout, tips)
    notes = len(branch.versions({}))
    remarks = [
        f"The remote has {count(notes, 'note')} under that name."
        if branch.tip
        else "That name is new in the remote.",
    ]
    if not mirror.key:
        remarks.insert(0, "It is not encrypted: whoever can read the remote can read the notes.")
    if new_key:
        remarks.insert(
            0,
            f"The key {mirror.key} is new. Copy it to your other machines, and keep it safe: "
            "nothing else can read the mirror.",
        )
    plan = Plan(
        f"Joined {mirror.shown_url} as {mirror.name}",
        _settings_changes(host, mirror.to_toml()),
        folders=() if host.tree.exists() else (host.tree,),
        remark="\n".join(remarks),
    )
    if dry_run:
        return plan, None
    if new_key:  # outside the journal, which would keep a copy, and whose undo would delete it
        apply_unjournalled(new_key)
    record = read_record(host)
    if record.name not in ("", mirror.name):
        record = fresh_record(host)
    elif not (branch.descends_from(record.tip) or branch.purges > record.purges):
        record = record.afresh(host)
    entry = apply(host, plan)
    write_record(host, replace(record, settings=settings_file(host).name))
    return plan, entry


def _keying(mirror: Mirror, tips: dict[str, str]) -> _Keying:
    file = Path(mirror.key)
    if not mirror.key or holds_encrypted_trees(tips) or os.path.lexists(file):
        return _Keying(layout_of(mirror, tips), None)
    identity = new_identity()
    new_key = Change(file, mirror.key, None, identity, mode=_PRIVATE)
    return _Keying(Encrypted(mirror.name, Key(identity, file)), new_key)


def _check(host: Host, mirror: Mirror) -> None:
    if not (mirror.url and mirror.name.strip() and "".join(mirror).isprintable()):
        raise UsageError("The URL or the name is empty, or is not plain text.", "Type it again.")
    if mirror.key and is_inside(Path(mirror.key), host.tree):
        raise UsageError(
            "The key would lie among the notes, which agents read.", "Keep it elsewhere."
        )
    refuse_shared(host, mirror.url)
    if settings_file(host).exists() and (joined := mirror_of(host))[:2] != mirror[:2]:
        raise NotedeskError(
            f"This tree is already mirrored to {joined.shown_url}, as {joined.name}.",
            "Run `notedesk mirror remove` first"
            + (f", then add it with --key {joined.key}." if joined.key else "."),
        )


def _settings_changes(host: Host, content: bytes | None) -> tuple[Change, ...]:
    contents = {_former_settings(host): None, settings_file(host): content}
    return tuple(
        Change(file, tilde(file, host.home), read_file(file), new, _PRIVATE if new else None)
        for file, new in contents.items()
        if file
    )


def _require_person(host: Host) -> None:
    require_person(actor_of(host.environment), "join or leave a mirror", "Ask yours to.")
