"""Paths in a tree, as links write them."""

import posixpath
import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote, unquote

from notedesk.core.base.regexes import lazy
from notedesk.core.text.markdown.links import Link

ARCHIVE = "archive/"
HOST_OWNED = ("state/", "tasks/", "ledger/", "credentials/")

_ESCAPED = lazy(r"\\([^\w\s]|_)")
_SUFFIX = lazy(r"(?i)\.(?:mdc?|markdown)$")
_GAP = lazy(r"[-_ ]+")
_JOURNAL = lazy(
    r"(?i)(?:^|/)(?:(?:ledger|journals?|diary|daily|logs|sessions|episodes)/"
    r"|(?:\d{4}-\d\d(?:-\d\d)?|changelog|journal|log)\.md$)"
)
_ARCHIVE = lazy(r"(?i)(?:^|/)_?archive(?:d|d[-_][^/]+)?/")
_REPOSITORY = lazy(r"^projects/(?:local|[^/.]++\.[^/]++)/[^/]++/[^/]++/")
_TEMPLATE = lazy(
    r"(?i)(?:^|/)_?templates?/|(?:^|/)(?:_|0+-|x+-|adr[-_](?:\w+[-_])?)?template\.md$|\.template\.md$"
)


def file_part(target: str) -> str:
    path = target.partition("#")[0].partition("?")[0]
    return unquote(_ESCAPED.sub(r"\1", path) if "\\" in path else path).strip()


def path_in(link: Link) -> str:
    """The path that a link gives, decoded and without its fragment."""
    return file_part(link.target) if link.kind.is_url else link.target.strip()


def beside(origin: str, target: str) -> str:
    """The tree-relative path that `target` names from the note at `origin`."""
    folder = "" if target.startswith("/") else origin[: origin.rfind("/") + 1]
    return posixpath.normpath(folder + target)


def relative(origin: str, path: str) -> str:
    # A root deep enough that a path which climbs out of the tree keeps its `..`.
    root = "/_" * (path.count("..") + 1)
    return posixpath.relpath(f"{root}/{path}", f"{root}/{posixpath.dirname(origin)}")


def encoded(path: str) -> str:
    return re.sub(r"""[\s()<>#?%"]""", lambda match: quote(match[0]), path)


def href(origin: str, path: str) -> str:
    return encoded(relative(origin, path))


def markdown_link(origin: str, path: str, label: str = "") -> str:
    label = re.sub(r"([\[\]])", r"\\\1", label or posixpath.basename(path))
    return f"[{label}]({href(origin, path)})"


@lru_cache(maxsize=64)  # reading one note asks a dozen times
def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def without_suffix(name: str) -> str:
    """Only Markdown's: `v1.2` keeps its end."""
    return _SUFFIX.sub("", name)


@lru_cache(maxsize=64)
def loose(name: str) -> str:
    """A name as wikilinks compare it."""
    return _GAP.sub("-", unicodedata.normalize("NFC", name).strip().lower())


def leaves_tree(path: str) -> bool:
    return path.startswith(("../", "/", "~")) or path == ".."


def _own_part(path: str) -> str:
    """A repository may be called `templates` or `archive`, and its folder is neither."""
    return _REPOSITORY.sub("", path) if path.startswith("projects/") else path


def is_template(path: str) -> bool:
    return "emplate" in path.lower() and bool(_TEMPLATE.search(_own_part(path)))


def is_archived(path: str) -> bool:
    return "archive" in path.lower() and bool(_ARCHIVE.search(_own_part(path)))


def is_in_a_hosts_folder(path: str) -> bool:
    """At the top, or anywhere in an archive. Credentials are the host's wherever they are."""
    folders = f"/{path.lower()}"
    if "/credentials/" in folders or folders[1:].startswith(HOST_OWNED):
        return True
    return is_archived(path) and any(f"/{own}" in folders for own in HOST_OWNED)


def is_journal(path: str) -> bool:
    """A record of what happened on some day, as against a note about how things are."""
    return bool(_JOURNAL.search(_own_part(path)))
