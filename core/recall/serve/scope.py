"""Repositories as a remote agent names them, and the notes that are surely one's own."""

import re
from urllib.parse import unquote

from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.urls import FORGES
from notedesk.core.notes.repositories import PROJECTS, identity
from notedesk.core.notes.targets import is_in_a_hosts_folder, is_journal

_LONGEST = 200  # bytes
_NAME = re.compile(r"(?:[a-z+]+://)?[\w.~:@+-]+(?:/[\w.~+-]+)*/?")
# Not only at the start: an archived note keeps its old path below the archive's folder.
_IN_PROJECTS = re.compile(rf"(?:^|/){PROJECTS}(.*)", re.S)
_MENTION = re.compile(rf"{PROJECTS}[\w.%/+~-]{{1,400}}+")


class OutOfScopeError(NotedeskError):
    pass


def repository_named(text: str) -> str:
    name = folder_named(text)
    if name.count("/") == 1 and name.partition("/")[0] in FORGES:
        raise UsageError(
            f"{name} is an owner, and not a repository.", f"Name each one, as {name}/NAME."
        )
    return name


def folder_named(text: str) -> str:
    """From `host/owner/name` or a remote's URL. It becomes a folder, so nothing odd is mended."""
    is_plain = (
        len(text.encode(errors="replace")) <= _LONGEST
        and _NAME.fullmatch(text)
        and not any(part and not part.strip(".") for part in re.split("[/:]", text))
    )
    name = identity(text if ":" in text else f"ssh://{text}") if is_plain else None
    host, *rest = (name or "").split("/")
    # The notes of a shorter name would be taken for global ones.
    if name and (len(rest) > 1 or (rest and "." in host)):
        return name
    raise UsageError(
        "That does not name a repository.",
        "Give host/owner/name, such as github.com/acme/app, or its remote's URL.",
    )


def below_projects(path: str) -> str | None:
    """The rest of a path that is in `projects/`. None for any other."""
    found = _IN_PROJECTS.search(path.lower())
    return found[1] if found else None


def is_about_the_host(path: str) -> bool:
    """Its state, tasks, credentials and journals tell of the work in every repository."""
    return is_journal(path) or is_in_a_hosts_folder(f"{path}/")


def mentioned_in(text: str) -> set[str]:
    """The paths in `projects/` that it names, each as a link or a wiki link would mean it."""
    written = {unquote(path).rstrip(".") for path in _MENTION.findall(text)}
    return written | {f"{path}.md" for path in written}


def short_names(repository: str) -> set[str]:
    """What a brain may call its folder."""
    *_, parent, name = repository.split("/")
    return {name, f"{parent}-{name}"}


def is_of(repository: str, below: str) -> bool:
    """By its full name."""
    if not f"{below}/".startswith(f"{repository}/"):
        return False
    # Below `host/name`, a folder may be a repository of that owner.
    return repository.count("/") > 1 or "/" not in below.removeprefix(f"{repository}/")
