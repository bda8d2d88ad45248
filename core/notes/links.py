"""Links in a note's text, and the files that they name."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from notedesk.core.regexes import lazy

_COMMENT = lazy(r"<!--.*?(?:(-->)|\Z)", re.S)
_CODE_SPAN = lazy(r"`(?<!``)(`*)(?!`)(?:[^\n]|\n(?!\n)){1,600}?(?<!`)`\1(?!`)")
_INLINE = lazy(
    r"\[(?<!\\\[)(?P<label>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,400})\]\([ \t]*+"
    r"(?:<(?P<angled>[^<>\n]+)>|(?P<plain>(?:[^\s()<]|\([^\s()]*\)| (?![\"'])){1,600}?))"
    r"(?:[ \t]+(?:\"[^\"\n]*\"|'[^'\n]*'))?[ \t]*\)"
)
_DEFINITION = lazy(
    r"(?m)^ {0,3}\[(?P<label>[^\^\]\n][^\]\n]*)\]:[ \t]+<?(?P<plain>[^\s>./]*[./][^\s>]++)>?[ \t]*(?:\".*)?$"
)
_WIKI = lazy(
    r"\[\[(?P<plain>[^\s\[\]|#][^\[\]|#\n]*)(?:#[^\[\]|\n]*)?(?:\|(?P<label>[^\[\]\n]*))?\]\](?!\()"
)
_CODE = lazy(r"`(?P<plain>[^`\n]{1,300})`")
_SCHEME = lazy(r"[A-Za-z][\w+.-]*:|//|#|www\.")


class Link(NamedTuple):
    kind: str  # markdown, wiki, or code for a backticked name
    target: str  # as typed
    line: int
    column: int  # where the target starts
    label: str = ""


def find_links(prose: str) -> list[Link]:
    """Links to files, and backticked names of notes, in order. `prose` has no fenced code."""
    return [link for link in scan_links(prose) if link.kind != "code" or is_markdown(link.target)]


def scan_links(prose: str, every_code_span: bool = False) -> list[Link]:
    found = sorted(_matches(prose, every_code_span), key=lambda item: item[1])
    links, line, position, newline = [], 1, 0, -1
    for kind, start, target, label in found:
        line += prose.count("\n", position, start)
        position, newline = start, max(newline, prose.rfind("\n", position, start))
        links.append(Link(kind, target, line, start - newline - 1, label))
    return links


def _matches(prose: str, every_code_span: bool) -> Iterator[tuple[str, int, str, str]]:
    if every_code_span or ".md`" in prose or ".MD`" in prose:
        for match in _CODE.finditer(prose):
            if not prose.startswith("](", match.end()):  # a label, and the link is what counts
                yield "code", match.start("plain"), match["plain"], ""
    forms = (("markdown", "](", _INLINE), ("markdown", "]: ", _DEFINITION), ("wiki", "[[", _WIKI))
    present = [(kind, regex) for kind, cue, regex in forms if cue in prose]
    if not present:
        return
    visible = _CODE_SPAN.sub(lambda match: "\0" * len(match[0]), prose)
    visible = _COMMENT.sub(lambda match: "\0" * len(match[0]) if match[1] else match[0], visible)
    for kind, regex in present:
        for match in regex.finditer(visible):
            group = "plain" if match["plain"] else "angled"
            if "\0" not in match[group] and not _SCHEME.match(match[group]):
                label = prose[match.start("label") : match.end("label")]
                yield kind, match.start(group), match[group].rstrip("\\"), label


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown"))


def file_part(target: str) -> str:
    return unquote(re.split(r"[#?]", target, maxsplit=1)[0]).strip()


def beside(origin: str, target: str) -> str:
    """The tree-relative path that `target` names from the note at `origin`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), target))


def relative(origin: str, path: str) -> str:
    return posixpath.relpath("/" + path, "/" + posixpath.dirname(origin))


def href(origin: str, path: str) -> str:
    return re.sub(r"[\s()<>#?%]", lambda match: quote(match[0]), relative(origin, path))


def markdown_link(origin: str, path: str, label: str = "") -> str:
    label = re.sub(r"([\[\]])", r"\\\1", label or posixpath.basename(path))
    return f"[{label}]({href(origin, path)})"


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
