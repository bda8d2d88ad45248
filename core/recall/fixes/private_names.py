"""The names of a lesson's user, host and repository, which no report may hold."""

import os
import pwd
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from notedesk.core.base.git.repository import main_checkout, remote_urls, repository_root
from notedesk.core.base.git.run import git_text
from notedesk.core.base.git.urls import FORGES, address_of
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import home_of, project_of
from notedesk.core.text.guard.host_facts import COMMON_HOST_NAMES, own_host_names

_PROJECTS = "projects"
# These tell of nobody, and fixes need the words.
_ANYONE = ("root", "user", "admin", "home", "test", "dev", "git", "ubuntu", "debian", "node")
_ANYWHERE = ("local", *FORGES)


def private_names(host: Host, folder: str, repository: str | None) -> list[str]:
    """Of a lesson that was saved in `folder`. Raises where git will not say what they are.

    `repository` is the `host/owner/name` that the agent worked in, if the journal has that.
    """
    own = _of_user(host.environment) | own_host_names().difference(COMMON_HOST_NAMES)
    return sorted(filter(None, own | _of_repository(host, folder, repository)))


def _of_user(environment: Mapping[str, str]) -> set[str]:
    logins = [environment.get(variable, "") for variable in ("USER", "LOGNAME")]
    people = [environment.get("GIT_AUTHOR_NAME", "")]
    with suppress(KeyError):  # a container's user may have no entry
        account = pwd.getpwuid(os.getuid())
        logins.append(account.pw_name)
        people.append(account.pw_gecos.partition(",")[0])
    home = home_of(environment)
    people += _git_user(home)
    return telling_names([*logins, home.name, *people])


def _of_repository(host: Host, folder: str, repository: str | None) -> set[str]:
    project = project_of(host.tree)
    checkout = project or repository_root(host.tree)
    names = _of_checkout(checkout) if checkout else set()
    top, *below = folder.split("/")
    if top == _PROJECTS:
        names.update(below)
    elif not (repository or project):
        names.update(_of_any_repository(host))
    if not project and host.tree.match(f"{_PROJECTS}/-*/memory"):
        # Claude Code's project is gone, and any word of its former path may be its name.
        names |= telling_names(host.tree.parent.name.split("-"))
    return names.union((repository or "").split("/")).difference(_ANYWHERE)


def _of_any_repository(host: Host) -> Iterator[str]:
    """A global lesson may have been learned in any that the tree knows, or that lies near home."""
    for folder, _, _ in os.walk(host.tree / _PROJECTS):
        yield from Path(folder).relative_to(host.tree / _PROJECTS).parts
    for pattern in ("[!.]*/.git/config", "[!.]*/[!.]*/.git/config"):
        for config in home_of(host.environment).glob(pattern):
            yield config.parent.parent.name
            asked = ("config", "--file", str(config), "--get-regexp", r"^remote\..*\.url$")
            for line in git_text(None, *asked).splitlines():
                yield from _of_remote(line.partition(" ")[2])


def _of_checkout(folder: Path) -> set[str]:
    names = {folder.name, main_checkout(folder).name}
    if (folder / ".git").exists():
        names.update(name for url in remote_urls(folder).values() for name in _of_remote(url))
        names |= telling_names(_git_user(folder))
    return names


def _of_remote(url: str) -> tuple[str, ...]:
    host, path = address_of(url)
    return (host, *path) if host else path[-2:]


def _git_user(folder: Path) -> list[str]:
    name, address = (git_text(folder, "config", f"user.{key}") for key in ("name", "email"))
    return [name, address.partition("@")[0]]


def telling_names(names: Collection[str]) -> set[str]:
    """Each, and each of its words, unless anyone might have it."""
    words = (word for name in names for word in name.split() if len(word) > 2)
    return {name for name in (*names, *words) if name.lower() not in _ANYONE}
