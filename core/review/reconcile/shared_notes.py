"""The notes of the shared repository, beside the tree's own."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from stat import S_ISREG

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import MAX_FILE_BYTES, identity, inside, is_plain, read_file
from notedesk.core.notes.settings.host import Host, leads_outside
from notedesk.core.notes.starters import is_starter
from notedesk.core.notes.targets import HOST_OWNED
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile.area import Area, AreaVersion, Known, Pair, Seen, single
from notedesk.core.review.reconcile.clone import Clone
from notedesk.core.review.reconcile.guidance import SHARED_FILE, GuidanceArea
from notedesk.core.review.reconcile.homes import Homes, Names
from notedesk.core.review.reconcile.renames import former_names
from notedesk.core.review.reconcile.skills import SkillsArea
from notedesk.core.store.plan import Change
from notedesk.core.store.versions import VersionStore
from notedesk.core.text.markdown.links import is_markdown
from notedesk.core.text.merge.files import WHOLE


class NotesArea(Area):
    name = "note"
    target = "durable-note-conflict"
    merge_policy = "manual-review"
    proposal_target = "notes"
    in_tree = True
    follows_ledger = True
    merges_unattended = True

    def __init__(self, host: Host, clone: Clone, tree: Tree) -> None:
        super().__init__(host, clone)
        self._tree = tree
        self._homes: dict[str, str] = {}  # of notes that were moved here; `own_pairs` finds them
        self._plain_folders: dict[str, bool] = {}

    def pairs(self) -> list[Pair]:
        return [self._pair(path, path) for path in self._shared_hashes]

    def own_pairs(self, known: Known) -> list[Pair]:
        if self.clone.head is None:
            return []
        formers = former_names(self.clone, known, self._text_of)
        self._homes = self._homes_of(known, formers)
        pairs = [
            pair
            for path in self._shared_hashes
            for pair in self._pairs_of(path, formers.get(path, []))
        ]
        accounted = {*self.clone.files, *self._spellings.values(), *(pair.path for pair in pairs)}
        gone = sorted({*self.clone.touches, *known.settled} - accounted)
        return pairs + self._leftovers(gone)

    def passed_over(self) -> list[str]:
        """Symlinks, submodules, and names that would climb out of the tree."""
        return [p for p, blob in self.clone.files.items() if not (blob.is_regular and is_plain(p))]

    def twin_of(self, path: str) -> str | None:
        twins = (*self._by_file[self._identity(path)], *self._by_spelling[_spelling(path)])
        return next((t for t in twins if t != path), None) if path in self._shared_hashes else None

    def local(self, path: str) -> AreaVersion | None:
        content = read_file(self._file(self.local_name(path)))
        return None if content is None else single(content)

    def changes(self, path: str, old: AreaVersion | None, new: AreaVersion | None) -> list[Change]:
        before, after = (side.files[WHOLE] if side else None for side in (old, new))
        return [Change(self._file(self.local_name(path)), self.local_name(path), before, after)]

    def as_surveyed(self, path: str) -> AreaVersion | None:
        if self._is_plain_file(path):
            with suppress(OSError), open(self._place(path), "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size <= MAX_FILE_BYTES:
                    return single(file.read())
        return self.local(path)

    def obstacle(self, path: str, old: AreaVersion | None, new: AreaVersion | None) -> str:
        return "" if self._is_plain_file(path) else super().obstacle(path, old, new)

    def is_values_file(self, path: str) -> bool:
        return self.host.is_values_file(self.host.tree / self.local_name(path))

    def is_host_owned(self, path: str) -> bool:
        return path.startswith(HOST_OWNED) or path == self._tree.catalogue.main

    def owns_target(self, target: str) -> bool:
        return is_note_target(target)

    def target_for(self, local_hash: str | None) -> str:
        return "durable-note-missing" if local_hash is None else self.target

    def _is_plain_file(self, path: str) -> bool:
        """A regular file in a writable folder of the tree: the usual case, and a cheap one to tell.

        What is known of a folder is kept, so nothing that writes may rely on this.
        """
        place = self._place(path)
        folder = os.path.dirname(place)
        if folder not in self._plain_folders:
            is_writable = os.access(folder, os.W_OK | os.X_OK)
            self._plain_folders[folder] = is_writable and self.host.contains(Path(folder))
        try:
            return (
                self._plain_folders[folder] and is_plain(path) and S_ISREG(os.lstat(place).st_mode)
            )
        except OSError:
            return False

    def _place(self, path: str) -> str:
        return os.path.join(self.host.tree, self.local_name(path))

    def _homes_of(self, known: Known, formers: dict[str, list[str]]) -> dict[str, str]:
        notes = [(p, *formers.get(p, ())) for p in self._shared_hashes if p not in self._spellings]
        taken = {*self.clone.files, *self._spellings.values()}.union(*formers.values())
        deleted = [(path,) for path in sorted(known.settled.keys() - taken) if _travels(path)]

        def text_of(names: Names) -> bytes | None:
            if seen := next(filter(None, map(known.settled.get, names)), None):
                return self._text_of(list(names), seen)
            return version.files[WHOLE] if (version := self.shared(names[0])) else None

        # Only pages can be followed, and the others would all seem to be missing.
        pages = [names for names in (*notes, *deleted) if is_markdown(names[0])]
        homes = Homes(self.host, self._tree, known, text_of).of(pages, taken)
        # A note that shared has deleted has no claim on a page that shared has.
        return {p: home for p, home in homes.items() if p in self.clone.files or home not in taken}

    def _pairs_of(self, path: str, formers: list[str]) -> Iterator[Pair]:
        """One pair for the note, wherever it is here, and one for each further copy of it."""
        names = (path, *formers)
        pair = self._pair(path, self.local_name(path))._replace(names=names)
        copies = self._leftovers([name for name in formers if name != self.local_name(path)])
        if copies and not (pair.local_hash or pair.problem):
            pair = copies.pop(0)._replace(shared_hash=pair.shared_hash, moved_to=path, names=names)
        yield pair
        yield from (copy._replace(moved_to=path) for copy in copies)

    def _text_of(self, names: list[str], seen: Seen) -> bytes | None:
        versions = (self.at(seen.ref or "", name) for name in names)
        in_git = (version.files[WHOLE] for version in versions if version)
        return VersionStore(self.host).get(seen.hash) or next(in_git, None)

    def _leftovers(self, paths: list[str]) -> list[Pair]:
        """Less those whose file is now another note's."""
        homes = set(self._homes.values())
        own = (path for path in paths if path in self._homes or path not in homes)
        pairs = (self._pair(path, self.local_name(path)) for path in own if _travels(path))
        return [pair for pair in pairs if pair.local_hash]

    def _pair(self, path: str, here: str) -> Pair:
        known, shared_hash = self._tree.index.listed(here), self._shared_hashes.get(path)
        if known and known.digest:
            return Pair(path, known.digest, shared_hash)
        try:
            return Pair(path, digest_or_none(read_file(self._file(here))), shared_hash)
        except NotedeskError as error:
            return Pair(path, None, shared_hash, str(error))

    def _file(self, path: str) -> Path:
        file = inside(self.host.tree, path)
        # A note that the person made a symlink is theirs; a folder would take any name from shared.
        if not self.host.contains(file.parent if os.path.exists(file) else file):
            raise leads_outside(path)
        return file

    def local_name(self, path: str) -> str:
        return self._homes.get(path) or self._spellings.get(path, path)

    def _identity(self, path: str) -> object:
        return identity(self._place(path))

    @cached_property
    def _shared_hashes(self) -> dict[str, str]:
        return {
            path: self.clone.hash_of(blob)
            for path, blob in self.clone.files.items()
            if _travels(path) and blob.is_regular
        }

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """For a file of shared that this host spells another way, the local path."""
        pages = dict.fromkeys(self._tree.index.paths())
        missing = [path for path in self._shared_hashes if path not in pages]
        own = {_spelling(p): p for p in pages if p not in self.clone.files} if missing else {}
        found = {path: own[_spelling(path)] for path in missing if _spelling(path) in own}
        # What `init` wrote is no version of anybody's note.
        return {
            path: here
            for path, here in found.items()
            if not is_starter(here, self._tree.text(here).encode())
        }

    @cached_property
    def _by_file(self) -> dict[object, list[str]]:
        paths = defaultdict(list)
        for path in self._shared_hashes:
            paths[self._identity(path)].append(path)
        return paths

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._shared_hashes:
            paths[_spelling(path)].append(path)
        return paths


def is_note_target(target: str) -> bool:
    """Models write targets of their own for notes, so any counts that is not another area's."""
    return target not in (GuidanceArea.target, SkillsArea.target)


def same_spelling(one: str, other: str) -> bool:
    return _spelling(one) == _spelling(other)


def _spelling(path: str) -> str:
    """macOS and Windows take names that differ in case, or in how accents are coded, for one."""
    return unicodedata.normalize("NFC", path).lower()


def _travels(path: str) -> bool:
    return path != SHARED_FILE and not path.startswith(".github/") and is_plain(path)
