"""Which repository an agent is working in, and which notes belong to it."""

import re
from pathlib import Path

from notedesk.core.git.repository import remote_urls, repository_root
from notedesk.core.git.run import GitError
from notedesk.core.notes.tree import Tree
from notedesk.core.regexes import lazy

PROJECTS = "projects/"
_REMOTE = lazy(
    r"(?:[a-z+]+://(?:[^/]*@)?([^/:@]+)(?::\d*)?/|(?:[^/:]*@)?([^/:@]+):(?!//))(.+)", re.I
)


def identity(url: str) -> str | None:
    """`host/owner/name`, the same for ssh and https, and with no credential in it."""
    remote = _REMOTE.fullmatch(re.split(r"[?#]", url.strip())[0])
    if remote:
        host, parts = remote[1] or remote[2], remote[3].split("/")
    else:  # a path on this machine
        host, parts = "local", url.removesuffix("/.git").split("/")[-2:]
    names = [re.sub(r"[^\w.-]", "-", part.lower()).lstrip(".") for part in (host, *parts)]
    return "/".join(filter(None, names)).removesuffix(".git") if any(names[1:]) else None


def repository_at(folder: Path) -> str | None:
    if repository_root(folder) is None:
        return None
    try:
        urls = remote_urls(folder)
    except GitError:
        return None
    return identity(urls.get("origin") or next(iter(urls.values()), ""))


def owner_of(tree: Tree, path: str) -> str | None:
    """The folder under projects/ that ties a note to one repository. None for a global note."""
    if not path.startswith(PROJECTS):
        return None
    folders = path.removeprefix(PROJECTS).split("/")[:-1]
    if len(folders) >= 3 or (len(folders) == 2 and "." in folders[0]):
        return "/".join(folders).lower()
    # A brain names the folder for the repository alone. Elsewhere it is a topic.
    return folders[0].lower() if folders and tree.dialect.name == "brain" else None


def is_in_scope(tree: Tree, path: str, repository: str | None) -> bool:
    owner = owner_of(tree, path)
    if owner is None or repository is None:
        return owner is None
    *_, parent, name = repository.split("/")
    return f"{owner}/".startswith(f"{repository}/") or owner in (name, f"{parent}-{name}")
