"""Opens a host's tree through its index."""

from pathlib import Path

from notedesk.core.base.progress import Progress
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.agents import BY_NAME, recognise
from notedesk.core.notes.ages import read_ages
from notedesk.core.notes.dialects import Dialect
from notedesk.core.notes.index.reading import Reading
from notedesk.core.notes.index.scan import Folder
from notedesk.core.notes.index.sqlite_index import SqliteIndex
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree

LARGE = 2000  # pages; with more, looking at every file takes long enough to notice


def read_tree(host: Host, progress: Progress | None = None, *, hurried: bool = False) -> Tree:
    """When `hurried`, a large tree is given as it was last indexed, and says so in `is_fresh`."""
    chosen = host.chosen_dialect
    companions = _companions(host.tree, host.home, host.layout)
    companions |= {name: each.file for name, each in (host.instructions or {}).items()}
    folder = folder_of(host, companions)
    dialect = BY_NAME.get(host.cache.get("dialect")) if hurried else None
    index = _opened(host, folder, None, refreshed=False) if dialect else None
    is_fresh = index is None or index.count() <= LARGE
    if index is None or dialect is None or is_fresh:
        index = _opened(host, folder, progress, refreshed=True)
        dialect = chosen or recognise(host.tree, [p for p in index.paths() if p not in companions])
        if host.cache.get("dialect") != dialect.name:
            host.cache.put("dialect", dialect.name)
    return Tree(
        host.tree,
        dialect,
        index,
        cache=host.cache,
        companions=companions,
        ages=read_ages(host.state / Stored.AGES),
        is_fresh=is_fresh,
        copies=tuple(sorted(folder.copies)),
    )


def folder_of(host: Host, companions: dict[str, Path]) -> Folder:
    ignored = (*host.settings.ignore, *host.layout.not_notes)
    return Folder(host.tree, companions, ignored, host.layout.folders, not host.holds_instructions)


def _opened(host: Host, folder: Folder, progress: Progress | None, refreshed: bool) -> SqliteIndex:
    reading = Reading(host.cache.folder, folder, progress)
    reading.begin(refreshed)
    return SqliteIndex(reading)


def _companions(root: Path, home: Path, dialect: Dialect) -> dict[str, Path]:
    companions: dict[str, Path] = {}
    for pattern in dialect.companions:
        anchor, _, glob = pattern.partition("/")
        folder = home if anchor == "~" else root.parent
        if root.is_relative_to(folder):
            files = (file for file in folder.glob(glob) if file.exists())
            companions |= {f"{anchor}/{file.relative_to(folder)}": file for file in files}
    return companions
