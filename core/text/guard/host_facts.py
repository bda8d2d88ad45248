"""Facts that identify this host or its people, and that a shared note should not carry."""

import os
import re
from collections.abc import Iterable

from notedesk.core.text.guard.patterns import Hit, Pattern, find, replace
from notedesk.core.text.guard.secrets import find_secrets

HOME_PATH = "a home path"
_OCTET = r"\.\d{1,3}"
_PRIVATE = rf"10{_OCTET}|192\.168|172\.(?:1[6-9]|2\d|3[01])|169\.254|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7])"
_PATTERNS = (
    Pattern(
        "a private address",
        ("10.", "192.168", "172.", "169.254", "100."),
        rf"(?<![\w.])(?:{_PRIVATE}){_OCTET}{_OCTET}(?!\w|\.\d)",
    ),
    Pattern(
        "a private address",
        ("fe80:", "fd", "fc"),
        r"(?i)\b(?:fe80|f[cd][0-9a-f]{2}):[0-9a-f:]{0,30}:[0-9a-f]{1,4}",
    ),
    Pattern(
        "a host name",
        (".local", ".lan", ".internal", ".home", ".corp", ".ts.net"),
        r"(?i)(?<![\w./-])(?:[a-z0-9-]++\.){1,12}(?:local(?:domain)?|lan|internal|home(?:\.arpa)?|corp|ts\.net)(?![\w-]|\.\w)",
    ),
    Pattern(
        "a host name",
        ("ssh ", "scp "),
        r"\b(?:ssh|scp) (?:-\S{1,80}+ ){0,8}+(?P<value>[\w.-]++@[\w-]++)(?![\w-]|\.\w)",
    ),
    Pattern(
        HOME_PATH,
        ("/home/", "/users/", "/root/"),
        r"(?<![\w.])(?:/(?:home|Users)/[\w.-]+|/root(?=/))",
    ),
    Pattern(HOME_PATH, ("\\users\\",), r"(?i)\b[a-z]:\\{1,2}users\\{1,2}[\w.-]+"),
    Pattern(
        "an e-mail address",
        ("@",),
        r"(?<![\w.+-])(?!git@)[\w.+-]++@(?!example\.)[\w-]++(?:\.[\w-]++){0,8}\.[A-Za-z]{2,}",
    ),
    Pattern(
        "a device id",
        (":", "-"),
        r"(?i)\b(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    ),
    Pattern(
        "a device id",
        ("/dev/disk/", "serial", "uuid=", "machine-id", "device id", "imei"),
        r"(?i)(?:/dev/disk/by-\w+/|(?:serial(?: number)?|uuid|machine-id|device id|imei)(?: is|[:=]) ?`?)"
        r"(?P<value>(?=[\w:.-]{0,60}\d)[\w:.-]{5,120}\w)",
    ),
)
COMMON_HOST_NAMES = ("localhost", "host", "server", "agent", "linux", "debian", "ubuntu")


def own_host_names() -> set[str]:
    name = os.uname().nodename
    return {name, name.partition(".")[0]}


def find_private(text: str, host_names: Iterable[str] = ()) -> list[Hit]:
    """Secrets too. Where two overlap, the earlier stands."""
    own = [
        Pattern("a host name", (name.lower(),), rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])")
        for name in host_names
        if len(name) > 2 and name.lower() not in COMMON_HOST_NAMES
    ]
    hits: list[Hit] = []
    for hit in sorted(
        [*find_secrets(text), *find([*_PATTERNS, *own], text)], key=lambda h: h.start
    ):
        if not hits or hit.start >= hits[-1].end:
            hits.append(hit)
    return hits


def redacted(text: str, hits: Iterable[Hit]) -> str:
    def placeholder(hit: Hit) -> str:
        name = hit.label.partition(" ")[2].replace(" ", "-")
        return "~" if hit.label == HOME_PATH else f"<{name}>"

    return replace(text, hits, placeholder)
