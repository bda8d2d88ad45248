"""Works out which file a link names."""

import os
import posixpath
import unicodedata
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.note import Note
from notedesk.core.notes.note_index import Naming, NoteIndex
from notedesk.core.notes.targets import beside, leaves_tree, loose, path_in, stem, without_suffix
from notedesk.core.text.markdown.links import ATTACHMENT, Link, LinkKind, is_markdown

_ANY_SUFFIX = lazy(r"\.[A-Za-z][A-Za-z0-9]{1,9}$")
# A note may well be called `next.js`, so only these make a wikilink an attachment.
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")


def plain_target(origin: str, link: Link) -> str:
    """The path that a link names if there is a page at it. It needs no knowledge of the tree."""
    if link.kind.is_by_name:
        return beside(origin, without_suffix(path_in(link)) + ".md")
    return beside(origin, path_in(link))


def name_in(link: Link) -> str:
    """Every page that the link might name has this for its stem, or among its `names_of`."""
    return loose(without_suffix(path_in(link).rstrip("/").rpartition("/")[2]))


def names_of(note: Note) -> dict[Naming, str]:
    """What a link may call it besides its stem."""
    own, kind = loose(stem(note.path)), loose(note.kind)
    if own == "skill":
        short = posixpath.basename(posixpath.dirname(note.path))
    elif own.startswith(f"{kind}-"):
        short = own.removeprefix(f"{kind}-")
    else:
        short = kind and f"{kind}-{own}"
    names = {
        Naming.DECLARED: note.field("name"),
        Naming.ID: note.field("id"),
        Naming.TITLE: note.title,
        Naming.PERMALINK: posixpath.basename(note.field("permalink").rstrip("/")),
        Naming.SHORT: short,
    }
    return {naming: key for naming, name in names.items() if (key := loose(name))}


class Resolver:
    def __init__(self, root: Path, index: NoteIndex) -> None:
        self._root = root
        self._index = index

    def resolve(self, origin: str, link: Link) -> tuple[str, bool]:
        """The path that a link names, and whether it is there. Nothing outside is looked at."""
        near, target = plain_target(origin, link), path_in(link)
        if self._index.has(near):
            return near, True
        if link.kind.is_by_name or link.kind is LinkKind.NAME:
            return self._by_wiki_name(origin, link)
        if target.startswith(("~", "/")):
            path = self._own_part(target, is_url=not link.kind.is_mention)
            return path, leaves_tree(path) or self._exists(path)
        candidates = [near, near + ".md", beside(origin, link.target)]
        if not link.kind.is_url:
            candidates += [beside("", target), beside("", target) + ".md"]
        if found := next(filter(self._exists, dict.fromkeys(candidates)), None):
            return self._page_behind(found), True
        if link.kind.is_mention and (own := self._from_the_repository(target)):
            return own, self._exists(own)
        # Cursor follows an import from there too.
        is_followed = link.kind.is_url or (link.kind is LinkKind.IMPORT and target.endswith(".mdc"))
        if is_followed and (own := self._from_the_top(target)):
            return own, True
        if not is_markdown(target) and (declaring := self._declaring(loose(target))):
            return declaring[0], True
        respelled = self._respelled(near)
        return respelled or near, respelled is not None or leaves_tree(near)

    def by_name(
        self, name: str, origin: str = "", moves: Mapping[str, str] | None = None
    ) -> str | None:
        """By path, then by file name, then by the header's `name`; as it will be after `moves`."""
        bare, moves = without_suffix(name.strip()), moves or {}
        for path in (beside(origin, bare) + ".md", bare + ".md"):
            if path in moves.values() or (path not in moves and self._index.has(path)):
                return path
        key = loose(bare.rpartition("/")[2])
        named = [path for path in self._index.named(Naming.STEM, key) if path not in moves]
        named += [path for path in moves.values() if loose(stem(path)) == key]
        if not named:
            homes = ((path, moves.get(path, path)) for path in self._declaring(key))
            # A note that goes into another leaves its header, and so its name, behind.
            named = [new for old, new in homes if new in (old, *moves) or not self._index.has(new)]
        return min(named, default=None)

    def _declaring(self, key: str) -> list[str]:
        return self._index.named(Naming.DECLARED, key) or self._index.named(Naming.ID, key)

    def _from_the_top(self, target: str) -> str | None:
        """Agents work at the top of the repository, and write their links from there."""
        if "/" not in target or target.startswith(("./", "../")):
            return None
        own = target if self._repository == self._root else self._from_the_repository(target)
        return own if own and self._exists(own) else None

    def _by_wiki_name(self, origin: str, link: Link) -> tuple[str, bool]:
        if found := self.by_name(link.target, origin):
            return found, True
        if link.kind is LinkKind.WIKI and (found := self._by_other_name(link)):
            return found, True
        suffix = _ANY_SUFFIX if link.kind is LinkKind.EMBED else ATTACHMENT
        if suffix.search(link.target) and not is_markdown(link.target):
            return link.target, True
        return link.target.removesuffix(".md") + ".md", False

    def _by_other_name(self, link: Link) -> str | None:
        """People and models write these. We never do, since not every editor follows them."""
        key = name_in(link)
        for naming, name in (
            (Naming.PERMALINK, key),
            (Naming.SHORT, key),
            (Naming.TITLE, loose(link.target)),
        ):
            if named := self._index.named(naming, name):
                return named[0]
        return None

    def _own_part(self, target: str, is_url: bool) -> str:
        """The path in the tree that `~/codex-notes/a.md` or `/a.md` names, if it names one."""
        for prefix in (f"{self._root}/", f"~/{self._root.name}/"):
            if target.startswith(prefix):
                return target.removeprefix(prefix).rstrip("/")
        own = self._from_the_root(target) if is_url and target.startswith("/") else None
        return own or target.rstrip("/") or target

    def _from_the_root(self, target: str) -> str | None:
        """Forges count from the top of the repository, and editors from the top of the tree."""
        path, top = posixpath.normpath(target).lstrip("/"), self._repository or self._root
        if top != self._root:
            if own := self._from_the_repository(path):
                return own
            if "\0" in path or os.path.exists(top / path):
                return None
        folder, slash, _ = path.partition("/")
        is_ours = self._exists(folder) if slash else is_markdown(path) or self._exists(path)
        return path if is_ours else None

    def _from_the_repository(self, path: str) -> str | None:
        """The path in a tree at `docs/notes` that `docs/notes/a.md` names."""
        if self._repository in (None, self._root):
            return None
        file = Path(os.path.normpath(f"{self._repository}/{path}"))
        return str(file.relative_to(self._root)) if file.is_relative_to(self._root) else None

    def _exists(self, path: str) -> bool:
        if leaves_tree(path):
            return self._index.has(path)
        return "\0" not in path and os.path.exists(os.path.join(self._root, path))

    def _page_behind(self, path: str) -> str:
        """A symlink from one folder of the tree to another gives its notes a second path."""
        if not is_markdown(path) or self._index.has(path):
            return path
        real = os.path.relpath(os.path.realpath(self._root / path), os.path.realpath(self._root))
        return real if self._index.has(real) else path

    def _respelled(self, path: str) -> str | None:
        """macOS saves accents in names as two code points, and editors type them as one."""
        spellings = (unicodedata.normalize(form, path) for form in _FORMS)
        return None if path.isascii() else next(filter(self._index.has, spellings), None)

    @cached_property
    def _repository(self) -> Path | None:
        return repository_root(self._root)
