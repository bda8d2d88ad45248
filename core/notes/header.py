"""Reads YAML front matter. Every value stays the text that was typed: `12:30` is no number."""

import re
from typing import NamedTuple

from notedesk.core.base.regexes import lazy

Value = str | tuple[str, ...]

MAX_BYTES = 64 * 1024
MAX_NESTING = 50
MAX_ALIASES = 100
_BANNER_LINES = 12

_BLOCK = lazy(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_KEY = lazy(r"""( *)(["']?)(\w[\w .-]{0,60}?)\2[ \t]*:(?:[ \t]+|$)""")
_BLANK = lazy(r"[\s\u200b-\u200d\u2060\ufeff]*")
_USUAL_KEY = lazy(r"name|description|title|summary|type|status|date|timestamp|tags|metadata|pinned")
_PROSE_KEYS = ("name", "description", "title", "summary")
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
    is_certain: bool = False  # the cure can mean only one thing


DISPLACED = Fault(
    1, "error", "Blank space stands above the header, so agents do not read it.", is_certain=True
)


class Header(NamedTuple):
    length: int  # in lines, from the top of the note to the last rule; 0 where there is no header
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
    """A header under blank space is read too, so that an edit goes into it and adds no other."""
    start = blank_space(text)
    if not text.startswith("---", start):
        return Header(0, {}, {})
    above = text.count("\n", 0, start)
    block = _BLOCK.match(text, start)
    if block is None:
        rule, _, rest = text[start:].partition("\n")
        key = _KEY.match(rest.partition("\n")[0]) if rule.strip() == "---" else None
        unclosed = key and (not start or _USUAL_KEY.fullmatch(key[3]))
        fault = Fault(above + 1, "error", "The header is never closed. End it with a line of ---.")
        return Header(0, {}, {}, (fault,) if unclosed else ())
    if not _is_header(block[1], is_on_top=not start):
        return Header(0, {}, {})
    header = _read_block(block[1], above)
    faults = [DISPLACED, *header.faults] if start else [*header.faults]
    end = block.end()
    while (extra := _BLOCK.match(text, blank_space(text, end))) and _is_header(extra[1]):
        if end == block.end():
            line = text.count("\n", 0, extra.start()) + 1
            faults.append(Fault(line, "error", "A second header follows the first. Merge them."))
        end = extra.end()
    return header._replace(length=text.count("\n", 0, end) + 1, faults=tuple(faults))


def below_a_banner(text: str) -> range:
    """The lines of a header that a few lines of other text have pushed off the top, from 0."""
    lines = text.split("\n", _BANNER_LINES)[:_BANNER_LINES]
    at = next((n for n, line in enumerate(lines) if line.rstrip() == "---"), 0)
    if not at or any(line.lstrip().startswith(("```", "~~~")) for line in lines[:at]):
        return range(0)
    header = read_header(text.split("\n", at)[at])
    is_one = any(map(_USUAL_KEY.fullmatch, header.values))
    return range(at, at + header.length) if is_one else range(0)


def blank_space(text: str, start: int = 0) -> int:
    """Where the blank space at `start` ends."""
    blank = _BLANK.match(text, start)
    return blank.end() if blank else start


def closing_line(text: str) -> int:
    """The index of the line that closes the first header."""
    block = _BLOCK.match(text, blank_space(text))
    return text.count("\n", 0, block.end()) if block else 0


def _is_header(block: str, is_on_top: bool = False) -> bool:
    """Prose may stand between two horizontal rules too, so away from the top it takes more proof."""
    lines = [line for line in block.split("\n") if line.strip() and line.lstrip()[0] != "#"]
    if not lines or not _KEY.match(lines[0]):
        return is_on_top and not block.strip()
    keys = [match[3] for line in lines if (match := _KEY.match(line))]
    is_padded = not block.partition("\n")[0].strip()
    is_mapping = all(_KEY.match(line) or line.startswith((" ", "\t", "- ")) for line in lines)
    if any(map(_USUAL_KEY.fullmatch, keys)):
        return True
    if is_on_top:
        return is_mapping or not is_padded
    key_like = (_USUAL_KEY.fullmatch(k.lower()) or (k[0].islower() and " " not in k) for k in keys)
    return is_mapping and not is_padded and any(key_like)


def _read_block(block: str, above: int) -> Header:
    lines = [*[""] * (above + 1), *block.split("\n")[:-1]]  # numbered as in the note
    length = len(lines) + 1
    if excess := over_limit(block):
        fault = Fault(above + 1, "error", f"The header {excess}. Simplify it.")
        return Header(length, {}, {}, (fault,))
    fields, faults = _locate(lines)
    values = _load(block)
    if values is None:
        values = _salvage(lines, fields, faults, above)
    faults += [
        Fault(
            f.start + 1,
            "warning",
            f"YAML cuts `{f.key}` at ` #`. Quote the value.",
            f.key,
            _is_cut_number(lines, f),
        )
        for f in fields.values()
        if "#" in lines[f.start]
        and _CUT.match(lines[f.start], f.column)
        and all(fault.key != f.key for fault in faults)
    ]
    return Header(length, values, fields, tuple(faults))


def is_enclosed(typed: str) -> bool:
    """Whether the first quote pairs with the last: in `"a "b" c"`, and not in `"a" or "b"`."""
    if len(typed) < 2 or typed[0] not in "\"'" or typed[-1] != typed[0]:
        return False
    _, inner_quote, after = typed[1:-1].partition(typed[0])
    return not inner_quote or after[:1].isalnum()


def _is_cut_number(lines: list[str], field: Field) -> bool:
    """`PR #12` in a sentence is text. Any other hash may be a comment."""
    _, *cut = lines[field.start][field.column :].split(" #")
    is_prose = field.key.removeprefix("metadata.") in _PROSE_KEYS
    return is_prose and field.end - field.start == 1 and all(part[:1].isdigit() for part in cut)


def _is_text(key: str, typed: list[str]) -> bool:
    """Whether an invalid value is surely one string: no broken list, stray key or comment."""
    value = " ".join(line.strip() for line in typed).strip()
    if not typed[0].strip() or any(map(_KEY.match, typed[1:])) or re.search(r" #(?!\d)", value):
        return False
    if value[0] in "\"'":
        return "\\" not in value and (is_enclosed(value) or value.count(value[0]) % 2 == 0)
    is_prose = key.removeprefix("metadata.") in _PROSE_KEYS
    return value[0] not in ("|>" if is_prose else "|>[{&*!-")


def over_limit(block: str) -> str | None:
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


def _salvage(
    lines: list[str], fields: dict[str, Field], faults: list[Fault], above: int
) -> dict[str, Value]:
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
        faults.append(
            Fault(
                start + 1,
                "error",
                message,
                key if wrapped else "",
                wrapped and _is_text(key, typed),
            )
        )
    if len(faults) == known:
        faults.append(
            Fault(above + 2, "error", "The header is not valid YAML. Check its indentation.")
        )
    return values
