"""A header as Claude Code reads it."""

from collections.abc import Iterator

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents import strict_yaml
from notedesk.core.notes.agents.strict_yaml import Bare, Keys

_OPENING = lazy(r"---[ \t\r]*+\n")
_PAIR = lazy(r"([A-Za-z_-]++):[ \t]++(.+)")
_SPECIAL = lazy(r"[{}\[\]*&#!|>%@`]|: ")
_INDENT = lazy(r"(?m)^\t++")
_SYNTAX = lazy(r"""[|>&!"']|\*\w|\[.*[^\]]$|\{.*\}$|.* #""")
_PLAIN_PAIR = lazy(r"""[a-z_-]++: ++(?!null$)(?:[A-Za-z](?:[^:#\r]|:(?=\S))*+|"\w[^"\\]*+")""")
_TOP_LINES = 20
_NOT_VALID = "Its header is not valid YAML"


def header_end(text: str) -> int:
    """Where the body starts. Any three dashes close a header, even within a line."""
    closing = text.find("---", 3) if _OPENING.match(text) else -1
    return closing + 3 if closing > 0 else 0


def header_of(text: str) -> Keys:
    """Empty where there is none, or where it is not valid even once its values are quoted."""
    if not (end := header_end(text)):
        return Keys()
    readings = map(strict_yaml.load, _attempts(text[3 : end - 3]))
    keys = next((reading for reading in readings if reading is not None), None)
    return keys if isinstance(keys, Keys) else Keys()


def is_plainly_described(text: str) -> bool:
    """Most headers are, and that shows without a YAML parser."""
    lines = text[: header_end(text)].split("\n")[1:-1]
    is_plain = all(line.isprintable() and _PLAIN_PAIR.fullmatch(line) for line in lines)
    return is_plain and any(line.startswith("description:") for line in lines)


def lost_description(text: str) -> str:
    """For a file that gives Claude Code no description: why, if its writer meant to give one."""
    top = [line.lower() for line in text.split("\n", _TOP_LINES)[:_TOP_LINES]]
    rule = next((n for n, line in enumerate(top[:4]) if line.strip().startswith("---")), _TOP_LINES)
    if not any(line.startswith("description:") for line in top[rule:]):
        return ""
    if not _OPENING.match(text):
        return "Blank space stands above its header" if text[0].isspace() else "Line 1 is not ---"
    if not header_end(text):
        return "Its header is never closed"
    return "Its header has no text under `description`" if header_of(text) else _NOT_VALID


def words(value: object) -> str:
    """Of a value that is text, or can be read as such."""
    is_null = isinstance(value, Bare) and value.is_null
    return " ".join(value.split()) if isinstance(value, str) and not is_null else ""


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("1", "true", "yes", "on")


def has_paths(header: Keys) -> bool:
    """Whether it waits for a file that its `paths` match. `**` matches from the start."""
    value = header.get("paths")
    texts = (each for each in (value if isinstance(value, list) else [value]) if type(each) is str)
    globs = (glob.strip().removesuffix("/**") for text in texts for glob in text.split(","))
    return any(glob not in ("", "**") for glob in globs)


def _attempts(block: str) -> Iterator[str]:
    """As written, and then mended. With CRLF it quotes nothing if a value may be YAML's own syntax."""
    yield block
    lines = _INDENT.sub(lambda tabs: "  " * len(tabs[0]), block).replace("\r\n", "\n").split("\n")
    pairs = [_unquoted_pair(line) for line in lines]
    if "\r" in block:
        yield "\n".join(lines)
        if any(pair and _SYNTAX.match(pair[1]) for pair in pairs):
            return
    yield "\n".join(
        f"{pair[0]}: {strict_yaml.quoted(pair[1])}" if pair else line
        for line, pair in zip(lines, pairs, strict=True)
    )


def _unquoted_pair(line: str) -> tuple[str, str] | None:
    """The key and the value, if that has a character which means something in YAML."""
    if not (pair := _PAIR.fullmatch(line)):
        return None
    key, value = pair.groups()
    is_quoted = value[0] in "\"'" and value[-1] == value[0]
    is_list = value[0] == "[" and isinstance(strict_yaml.load(value), list)
    return (key, value) if _SPECIAL.search(value) and not is_quoted and not is_list else None
