"""A header as its entries, and which of them are stamps: what a tool notes down on each write."""

from datetime import UTC, datetime
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.text.markdown.stamp_keys import UPDATE_KEYS, WRITER_KEYS

METADATA = "metadata"
NESTED = f"{METADATA}."  # opens the key of an entry under it
OPENING, CLOSING = "(opening)", "(closing)"  # the keys of the rules around a header
LONG_AGO = datetime.min.replace(tzinfo=UTC)

_LONGEST_HEADER = 64 * 1024
_HEADER = lazy(r"(?ms)(---[ \t]*\n)(.*?)^((?:---|\.\.\.)[ \t]*\n)")
_KEY = lazy(r"""( *)(["']?)(\w[\w .-]{0,60}?)\2[ \t]*:(?:[ \t]+|$)""")
_NAME = lazy(r"[\w.-]+")
_EPOCH = lazy(r"[0-9]{10}(?:[0-9]{3})?")  # in seconds or milliseconds


def _bare(key: str) -> str:
    return "".join(filter(str.isalnum, key.lower()))


_TIMES, _WRITERS = (frozenset(map(_bare, keys)) for keys in (UPDATE_KEYS, WRITER_KEYS))


class Parted(NamedTuple):
    entries: dict[str, str]  # joined, they are the header; empty where there is none
    body: str

    @property
    def stamps(self) -> dict[str, str]:
        return {key: text for key, text in self.entries.items() if is_stamp(text)}

    @property
    def written(self) -> datetime:
        return max(filter(None, map(time_of, self.entries.values())), default=LONG_AGO)

    @property
    def indent(self) -> str:
        """Of the entries under `metadata`."""
        nested = (_KEY.match(text) for key, text in self.entries.items() if key.startswith(NESTED))
        return next((match[1] for match in nested if match), "")

    @property
    def said(self) -> list[str]:
        """The entries that are no stamps, and that are not there only to hold stamps."""
        own = {key: text for key, text in self.entries.items() if not is_stamp(text)}
        if self.indent and not any(key.startswith(NESTED) for key in own):
            del own[METADATA]
        return [] if own.keys() == {OPENING, CLOSING} else list(own.values())


def parted(text: str) -> Parted | None:
    """None where it opens with a rule, and what follows is not surely a plain header."""
    if not text.startswith("---"):
        return Parted({}, text)
    if not (header := _HEADER.match(text, 0, _LONGEST_HEADER)):
        return None
    entries, key, indent = {OPENING: header[1]}, OPENING, ""
    for line in split_lines(header[2]):
        match, is_remark = _KEY.match(line), line.strip()[:1] in ("", "#")
        opens_metadata = key == METADATA and entries[key].split()[1:2] in ([], ["#"])
        if match and match[1] and opens_metadata:
            indent = match[1]
        if match and not match[1]:
            key, indent = match[3], ""
        elif match and match[1] == indent:
            key = NESTED + match[3]
        elif is_remark and is_stamp(entries[key]):
            key += "#"  # somebody wrote it, so it must not go with the stamp
        elif is_remark or (key != OPENING and line.startswith((" ", "\t", "- "))):
            entries[key] += line
            continue
        else:
            return None
        if key in entries:
            return None
        entries[key] = line
    return Parted(entries | {CLOSING: header[3]}, text[header.end() :])


def without_stamps(text: str) -> str:
    found = parted(text)
    return "".join(found.said) + found.body if found and found.stamps else text


def is_stamp(entry: str) -> bool:
    """Words under such a key are somebody's, and so is a comment after the value."""
    key, value = _key_and_value(entry)
    return bool(_NAME.fullmatch(value) if key in _WRITERS else time_of(entry))


def time_of(entry: str) -> datetime | None:
    key, value = _key_and_value(entry)
    if key not in _TIMES:
        return None
    if _EPOCH.fullmatch(value):
        return datetime.fromtimestamp(float(f"{value[:10]}.{value[10:]}"), UTC)
    return clock.parse_timestamp(value.replace("/", "-"))


def _key_and_value(entry: str) -> tuple[str, str]:
    match = _KEY.match(entry) if entry.count("\n") == 1 else None
    return (_bare(match[3]), entry[match.end() :].strip().strip("\"'")) if match else ("", "")


def differ_only_in_stamps(before: str, after: str) -> bool:
    """Claude Code also moves a note's `type` under `metadata` as it stamps it."""
    old, new = parted(before), parted(after)
    if not (old and new and old.body == new.body and old.stamps != new.stamps):
        return False
    said = [{entry.strip() for entry in side.said} - {f"{METADATA}:"} for side in (old, new)]
    return said[0] == said[1]
