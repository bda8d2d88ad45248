"""Skills: folders, compared file by file."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError, from_os_error
from notedesk.core.base.git.objects import Blob
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import inside, is_inside, is_plain, read_file
from notedesk.core.base.regexes import lazy
from notedesk.core.review.reconcile.area import Area, AreaVersion, Known, Pair
from notedesk.core.store.plan import Change
from notedesk.core.text.merge.files import Files

BACKUPS = ".install-backups"
_LEFT_OUT = {".git", BACKUPS}
LITTER = lazy(
    r"(?:^|/)(?:__pycache__|node_modules|\.venv|\.(?:pytest|mypy|ruff)_cache)/"
    r"|(?:\.py[co]|\.sw[op]|~|\.DS_Store|Thumbs\.db)$"
)


class SkillsArea(Area):
    name = "skill"
    target = "skill-install"
    merge_policy = "shared-owned"
    proposal_target = "skills"
    label_suffix = " (skill)"
    is_folder = True

    def pairs(self) -> list[Pair]:
        return [self._pair(name, version, self._installed) for name, version in self._shared_skills]

    def own_pairs(self, known: Known) -> list[Pair]:
        pairs = [self._pair(name, version, self.local) for name, version in self._shared_skills]
        if self.clone.head is None:
            return pairs
        gone = {*skill_names(self.clone.touches), *known.settled} - {pair.path for pair in pairs}
        left = (self._pair(name, None, self.local) for name in sorted(gone) if "/" not in name)
        return pairs + [pair for pair in left if pair.local_hash]

    @cached_property
    def _shared_skills(self) -> list[tuple[str, AreaVersion]]:
        self.clone.preload(self.clone.files.values())
        shared = ((name, self.shared(name)) for name in skill_names(self.clone.files))
        return [(name, version) for name, version in shared if version]

    def version_of(self, files: Files) -> AreaVersion:
        parts = (part for name in sorted(files) for part in (os.fsencode(name), files[name]))
        return AreaVersion(digest(b"".join(part + b"\0" for part in parts)), files)

    def local(self, path: str) -> AreaVersion | None:
        """Less what running or editing the skill leaves behind, which is nobody's change."""

        def counts(name: str) -> bool:
            return not LITTER.search(name) or f"{path}/{name}" in self.clone.touches

        version = self._installed(path, counts)
        return version if version and version.files else None

    def _installed(self, path: str, counts: Callable[[str], bool] = bool) -> AreaVersion | None:
        folder = inside(self.host.skills, path)
        try:
            if not folder.exists():
                return None
            every = ((file.relative_to(folder).as_posix(), file) for file in _regular_files(folder))
            found = {name: file for name, file in every if counts(name)}
            version = self.version_of(
                {name: read_file(file) or b"" for name, file in found.items()}
            )
            executable = {name for name, file in found.items() if file.stat().st_mode & 0o100}
        except OSError as error:
            raise from_os_error(error, f"read the skill {path}") from error
        return version._replace(executable=frozenset(executable))

    def changes(self, path: str, old: AreaVersion | None, new: AreaVersion | None) -> list[Change]:
        nothing = AreaVersion("", {})
        old, new, folder = old or nothing, new or nothing, inside(self.host.skills, path)
        changes = []
        for name in sorted({*old.files, *new.files}):
            file, runs = inside(folder, name), name in new.executable
            if not is_inside(file, folder):
                raise NotedeskError(f"{file} leads outside its skill.", "Remove the symlink.")
            flips = name in new.files and runs != (name in old.executable)
            mode = _mode_for(file, runs) if flips else None
            label = f"skills/{path}/{name}"
            changes.append(Change(file, label, old.files.get(name), new.files.get(name), mode))
        return [*changes, *(self._backup(path, old) if old.hash != new.hash else [])]

    def emptied_folders(self, changes: Iterable[Change]) -> set[Path]:
        deleted = (change.file for change in changes if change.after is None)
        return {f for file in deleted for f in file.parents if self.host.skills in f.parents}

    def ref_of_run(self, notes_ref: str, skills_ref: str | None) -> str | None:
        return skills_ref

    def part_at(self, shared_file: str) -> tuple[str, str] | None:
        skill, _, name = shared_file.partition("/")
        return skill, name

    def _backup(self, path: str, old: AreaVersion) -> list[Change]:
        """Where the Mind Maintainer puts a skill that it replaces."""
        stamp = clock.run_id()
        while (self.host.skills / BACKUPS / stamp / path).exists():
            stamp += "+"
        return [
            Change(
                self.host.skills / BACKUPS / stamp / path / name,
                f"skills/{BACKUPS}/{stamp}/{path}/{name}",
                None,
                content,
                0o755 if name in old.executable else None,
            )
            for name, content in old.files.items()
        ]

    def _pair(
        self, name: str, shared: AreaVersion | None, read: Callable[[str], AreaVersion | None]
    ) -> Pair:
        shared_hash = shared.hash if shared else None
        try:
            local = read(name)
        except NotedeskError as error:
            return Pair(name, None, shared_hash, str(error))
        modes_differ = bool(local and shared and local.executable != shared.executable)
        return Pair(name, local.hash if local else None, shared_hash, modes_differ=modes_differ)

    def _held(self, path: str, names: Iterable[str]) -> list[str]:
        return [name for name in names if name.startswith(path + "/")]

    def _from_blobs(self, path: str, blobs: dict[str, Blob]) -> AreaVersion | None:
        kept = {
            name.removeprefix(path + "/"): blob
            for name, blob in blobs.items()
            if blob.is_regular and is_plain(name) and not _LEFT_OUT.intersection(name.split("/"))
        }
        if "SKILL.md" not in kept:
            return None
        self.clone.preload(kept.values())
        version = self.version_of({name: self.clone.read(blob) for name, blob in kept.items()})
        executable = frozenset(name for name, blob in kept.items() if blob.mode == "100755")
        return version._replace(executable=executable)


def _mode_for(file: Path, runs: bool) -> int:
    """Whoever may read the file may run it. Nothing else of its mode changes."""
    mode = file.stat().st_mode & 0o7777 if os.path.isfile(file) else 0o644
    return mode | (mode & 0o444) >> 2 if runs else mode & ~0o111


def skill_names(paths: Iterable[str]) -> list[str]:
    return [p.partition("/")[0] for p in paths if p.partition("/")[2] == "SKILL.md" and is_plain(p)]


def _regular_files(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name not in _LEFT_OUT and not entry.is_symlink():
            if entry.is_dir():
                yield from _regular_files(entry)
            elif entry.is_file():
                yield entry
