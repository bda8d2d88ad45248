"""What a git URL names, however it is spelled."""

import os
from typing import NamedTuple
from urllib.parse import unquote

from notedesk.core.base.git.run import git_text
from notedesk.core.base.regexes import lazy

# Public hosts, on which every repository has an owner.
FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")
_REMOTE = lazy(r"(?i)[a-z+]++://(?:[^/]*@)?([^/:@]++)(?::\d*+)?/|(?:[^/:]*@)?([^/:@]++):(?!//)")


class RepositoryAddress(NamedTuple):
    host: str  # empty for a folder on this machine
    path: tuple[str, ...]


def host_and_path(url: str) -> tuple[str, str] | None:
    """As they are spelled. None for a folder on this machine."""
    found = _REMOTE.match(url)
    return (found[1] or found[2], url[found.end() :]) if found else None


def address_of(url: str) -> RepositoryAddress:
    if remote := host_and_path(url):
        host, path = map(str.lower, remote)
    else:
        folder = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
        host, path = "", os.path.realpath(folder)
    return RepositoryAddress(
        host, tuple(filter(None, path.rstrip("/").removesuffix(".git").split("/")))
    )


def is_same_repository(one: str, other: str) -> bool:
    """Even through git's `insteadOf`."""
    urls = (git_text(None, "ls-remote", "--get-url", "--", url) or url for url in (one, other))
    return len(set(map(address_of, urls))) == 1
