"""Reads YAML front matter. Every value stays the text that was typed: `12:30` is no number."""

import re
from typing import NamedTuple

from notedesk.core.regexes import lazy

Value = str | tuple[str, ...]

MAX_BYTES = 64 * 1024
MAX_NESTING = 50
MAX_ALIASES = 100

_BLOCK = lazy(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_KEY = lazy(r"""( *)(["']?)(\w[\w .-]{0,60}?)\2[ \t]*:(?:[ \t]+|$)""")
_PLAIN = lazy(r"\w[\w ,./()+'-]*(?<! )|\[(?:\w[\w-]*(?:, \w[\w-]*)*)?\]")
_NULLS = ("", "null", "Null", "NULL", "~")
# Where a cut at ` #` loses words, and is unlikely to be a comment that somebody meant.
_CUT = lazy(r"""[^"'\[{|>#].*?\S #\w""")


class Field(NamedTuple):
    """Where a key stands: lines[start:end], with its value from `column` of the first."""

    key: str  # `metadata.type` for a key under `metadata`
    start: int
    end: int
    column: int


class Fault(NamedTuple):
    line: int
    severity: str
    message: str
    key: str = ""  # set where quoting this key's value is the cure


class Header(NamedTuple):
    length: int  # in lines, both rules included; 0 where there is no header
    values: dict[str, Value]
    fields: dict[str, Field]
    faults: tuple[Fault, ...] = ()

    def find(self, *keys: str) -> str | None:
        """The first of these keys that is present, at the top or under `metadata`."""
        spellings = (name for key in keys for name in (key, f"metadata.{key}"))
        return next((name for name in spellings if name in self.fields), None)

    def text(self, *keys: str) -> str:
        """The first of these keys that has a plain value."""
        found = (self.values.get(name) for key in keys for name in (key, f"metadata.{key}"))
        return next((value for value in found if value and isinstance(value, str)), "")


def read_header(text: str) -> Header:
    if not text.startswith("---"):
        return Header(0, {}, {})
    block = _BLOCK.match(text)
    if block is None:
        rule, _, rest = text.partition("\n")
        unclosed = rule.strip() == "---" and _KEY.match(rest.partition("\n")[0])
        fault = Fault(1, "error", "The header is never closed. End it with a line of ---.")
        return Header(0, {}, {}, (fault,) if unclosed else ())
    lines = ["---", *block[1].split("\n")[:-1]]
    first = next((line for line in lines[1:] if line.strip() and line.lstrip()[0] != "#"), None)
    # A note may open with a horizontal rule; what follows it is then no mapping.
    if block[1].strip() and not (first and _KEY.match(first)):
        return Header(0, {}, {})
    length = len(lines) + 1
    if excess := _over_limit(block[1]):
        return Header(length, {}, {}, (Fault(1, "error", f"The header {excess}. Simplify it."),))
    fields, faults = _locate(lines)
    values = _plain_values(lines, fields) or _load(block[1])
    if values is None:
        values = _salvage(lines, fields, faults)
    faults += [
        Fault(f.start + 1, "warning", f"YAML cuts `{f.key}` at ` #`. Quote the value.", f.key)
        for f in fields.values()
        if "#" in lines[f.start]
        and _CUT.match(lines[f.start], f.column)
        and all(fault.key != f.key for fault in faults)
    ]
    return Header(length, values, fields, tuple(faults))


def _over_limit(block: str) -> str | None:
    if len(block) > MAX_BYTES:
        return f"is larger than {MAX_BYTES // 1024} KiB"
    if block.count("*") > MAX_ALIASES and len(re.findall(r"[ \[,]\*\w", block)) > MAX_ALIASES:
        return f"has more than {MAX_ALIASES} aliases"
    too_deep = f"nests deeper than {MAX_NESTING} levels"
    if len(block) > 2 * MAX_NESTING and re.search(rf"(?m)^(?:[-? ] ){{{MAX_NESTING}}}", block):
        return too_deep
    depth = 0
    for bracket in re.findall(r"[\[\]{}]", block):
        depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
        if depth > MAX_NESTING:
            return too_deep
    return None


def _locate(lines: list[str]) -> tuple[dict[str, Field], list[Fault]]:
    fields: dict[str, Field] = {}
    faults = []
    growing: list[str] = []  # the top-level key, and the key under `metadata`, that lines extend
    nested_indent = 0
    for index, line in enumerate(lines[1:], 1):
        if not line.strip() or line.startswith("#"):
            continue
        if match := _KEY.match(line):
            indent, key = len(match[1]), match[3].lower()
            if indent and growing[:1] == ["metadata"]:
                nested_indent = nested_indent or indent
            if not indent or (indent == nested_indent and growing[:1] == ["metadata"]):
                growing = ["metadata", f"metadata.{key}"] if indent else [key]
                if growing[-1] in fields:
                    faults.append(Fault(index + 1, "warning", f"`{key}` is given twice. Keep one."))
                fields[growing[-1]] = Field(growing[-1], index, index + 1, match.end())
        for key in growing:
            if fields[key].end <= index:
                fields[key] = fields[key]._replace(end=index + 1)
    return fields, faults


def _plain_values(lines: list[str], fields: dict[str, Field]) -> dict[str, Value] | None:
    """Most headers are one plain value a line, and need no YAML parser."""
    values: dict[str, Value] = {}
    for key, start, _, column in fields.values():
        typed = lines[start][column:]
        if lines[start][0] in " '\"" or not _PLAIN.fullmatch(typed):
            return None
        values[key] = tuple(re.findall(r"[\w-]+", typed)) if typed[0] == "[" else _flatten(typed)
    return values if len(values) == len(lines) - 1 else None


def _load(block: str) -> dict[str, Value] | None:
    # Imported here: a run with a warm cache never parses YAML.
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        loaded = YAMLHandler().load(block, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
    if not isinstance(loaded, dict):
        return None if block.strip() else {}
    pairs = list(loaded.items())
    if isinstance(nested := loaded.get("metadata"), dict):
        pairs += [(f"metadata.{key}", value) for key, value in nested.items()]
    return {str(key).lower(): _flatten(value) for key, value in pairs}


def _flatten(value: object) -> Value:
    """One level only, so that aliases are never expanded."""
    if isinstance(value, list):
        return tuple(item for item in value if isinstance(item, str))
    if isinstance(value, dict):
        # `status: {proposed}` is a template's braces left around a word.
        return str(next(iter(value))) if list(value.values()) == [""] else ""
    return "" if value in _NULLS else str(value)


def _salvage(lines: list[str], fields: dict[str, Field], faults: list[Fault]) -> dict[str, Value]:
    """Read key by key, so that one bad value hides no other."""
    values: dict[str, Value] = {}
    known = len(faults)
    for key, start, end, column in fields.values():
        if key == "metadata" and any(name.startswith("metadata.") for name in fields):
            continue
        typed = [lines[start][column:], *lines[start + 1 : end]]
        loaded = _load("value: " + "\n".join(typed) + "\n")
        if loaded is not None:
            values[key] = loaded["value"]
            continue
        values[key] = " ".join(line.strip() for line in typed).strip()
        wrapped = all(line.startswith(" ") and line.strip()[:2] != "- " for line in typed[1:])
        cure = "Quote the value." if wrapped else "Check the lines under it."
        message = f"`{key}` is not valid YAML. {cure}"
        faults.append(Fault(start + 1, "error", message, key if wrapped else ""))
    if len(faults) == known:
        faults.append(Fault(2, "error", "The header is not valid YAML. Check its indentation."))
    return values
