"""Whether two URLs lead to one repository."""

import os
import re

from notedesk.core.git.run import git_text
from notedesk.core.regexes import lazy

# The host is the first group or the second, and the path the third.
REMOTE = lazy(
    r"(?:[a-z+]+://(?:[^/]*@)?([^/:@]+)(?::\d*)?/|(?:[^/:]*@)?([^/:@]+):(?!//))(.+)", re.I
)


def is_same_repository(one: str, other: str) -> bool:
    """Whatever the protocol, the user, a `.git`, a symlink or git's `insteadOf`."""
    return _place(one) == _place(other)


def _place(url: str) -> str:
    url = git_text(None, "ls-remote", "--get-url", "--", url) or url
    if remote := REMOTE.fullmatch(url):
        place = f"{remote[1] or remote[2]}/{remote[3].lstrip('/')}".lower()
    else:
        place = os.path.realpath(url.removeprefix("file://"))
    return place.rstrip("/").removesuffix(".git").rstrip("/")
