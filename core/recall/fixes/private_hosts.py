"""Hosts that no pattern knows, but that a lesson's own words or its repository give away."""

from collections.abc import Iterable, Iterator

from notedesk.core.base.git.urls import FORGES
from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.host_facts import COMMON_HOST_NAMES

_HOST = r"([a-z][\w-]{1,62}+(?:\.[\w-]{1,63}+){0,8}+)"
_AS_A_HOST = (
    lazy(
        rf"(?i)\b(?:connect to host|resolve hostname|authenticity of host|ssh: connection to) '?{_HOST}"
    ),
    lazy(rf"(?i)\b(?:ssh|scp|sftp|rsync|mosh)\b[^@\n]{{0,120}}+@{_HOST}"),
    lazy(rf"(?i)`ssh {_HOST}"),
    lazy(rf"(?i)(?<![\w.-])(?<!on )(?<!the )(?:to|host) {_HOST} port \d"),
    # With no dot, a name is of the local network.
    lazy(r"(?i)(?:https?://|resolve host: |enotfound )([a-z][\w-]{1,62}+)(?!\.\w|@)"),
)
_DOMAIN = lazy(r"(?i)(?:[a-z\d-]++\.)++(?!(?:js|ts|py|rs|rb|md)$)[a-z]{2,}+")
_BELOW_A_COUNTRY = ("co", "com", "org", "net", "ac", "edu", "gov")  # as in `initech.co.uk`
# They host anyone, or are what any firm calls its git server.
_NOBODYS = (
    *(forge.partition(".")[0] for forge in FORGES),
    *("azure", "amazonaws", "googlesource", "sourceforge", "sr", "git", "gitea", "code", "example"),
)
_DOTTED = lazy(r"(?<![\w.-])[\w-]++(?:\.[\w-]++)++")


def hosts_named_in(text: str) -> set[str]:
    """Named as a host once, a word is one everywhere in the lesson."""
    found = {name.lower() for pattern in _AS_A_HOST for name in pattern.findall(text)}
    return found.difference(COMMON_HOST_NAMES, FORGES)


def organisations_of(names: Iterable[str]) -> set[str]:
    """`initech`, for a name such as `git.initech.com`."""
    found = set()
    for name in filter(_DOMAIN.fullmatch, names):
        *labels, _ = name.lower().split(".")
        found.add(labels[-2] if labels[1:] and labels[-1] in _BELOW_A_COUNTRY else labels[-1])
    return found.difference(_NOBODYS)


def hosts_of(organisations: set[str], text: str) -> Iterator[tuple[int, int]]:
    """Each whole, as `vpn.eu` in front of a private domain says something too."""
    for found in _DOTTED.finditer(text):
        if organisations.intersection(found[0].lower().split(".")[:-1]):
            yield found.span()
