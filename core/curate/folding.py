"""Adds to one note what only another says, with the context that gives each line its meaning."""

import re
from collections.abc import Collection, Iterator
from itertools import count

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.curate.passages import DEFINITION, Passage, Passages
from notedesk.core.notes.header import read_header
from notedesk.core.notes.note import Note, body_of
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.targets import stem
from notedesk.core.text.markdown.blocks import BlockKind

_DEEPEST_HEADING = 6
_DEFINITION_INDENT = 3
_MARKERS = lazy(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?")
_LINK = lazy(r"\[[^\[\]]*\]\([^()]*\)|\[\[[^\[\]]*\]\]")
_BOOKKEEPING = lazy(r"(?i)status|super[sc]ede[sd]|by")
_REFERENCE = lazy(r"`[^`]*`|(?:\[(?P<text>[^\[\]]*)\])?\[(?P<label>[^\[\]]+)\](?:\[\])?(?![(\]])")


def folded(old: Note, old_text: str, new: EditableText, standing: Collection[int]) -> EditableText:
    """`standing` has the indexes of the lines that give the old note's status or successor."""
    known = Passages(body_of(new.text, read_header(new.text).length))
    given = _with_own_labels(Passages(body_of(old_text, old.header_length)), known, stem(old.path))
    kept = _to_keep(given, known, standing)
    if not kept:
        return new
    depths = {passage: _depth(passage) for passage in kept if passage.level}
    too_deep = 2 + max(depths.values(), default=0) > _DEEPEST_HEADING
    level = 1 if known.has_top_sections or too_deep else 2
    name = given.title or old.field("title", "name") or stem(old.path)
    addition = [f"{'#' * level} From: {name}"]
    previous = None
    for passage in kept:
        addition += _gap(given.lines, previous, passage)
        if passage.level:
            addition.append(
                f"{'#' * min(level + depths[passage], _DEEPEST_HEADING)} {passage.words}"
            )
        else:
            addition += [
                _attributed(given.lines[at], old.path) if at in standing else given.lines[at]
                for at in range(passage.start, passage.end)
            ]
        previous = passage
    _require_closed(new)
    return new.appended(addition)


def _to_keep(given: Passages, known: Passages, standing: Collection[int]) -> list[Passage]:
    said = {meaning for _, meaning in _meanings(known)}
    bookkeeping = {p for p in given.all if p.start in standing and _is_only_bookkeeping(p)}
    fresh = {
        passage
        for passage, meaning in _meanings(given)
        if meaning not in said and passage not in bookkeeping and not _is_only_context(passage)
    }
    if all(passage.kind is BlockKind.RULE for passage in fresh):
        return []
    groups = {passage.group for passage in fresh} - {None}
    fresh |= {passage for passage in given.all if passage.group in groups or _is_tag(passage)}
    kept = fresh.union(*(passage.context for passage in fresh))
    return [passage for passage in given.all if passage in kept]


def _meanings(passages: Passages) -> Iterator[tuple[Passage, tuple[str, ...]]]:
    tag = ""  # such as <details>, which holds what follows it as a heading would
    for passage in passages.all:
        tag = passage.words if _is_tag(passage) else tag
        context = [above.words.removesuffix(":") for above in passage.context]
        if passage.kind is not BlockKind.DEFINITION:
            context += [tag, passages.title if passages.title_warns else ""]
        yield passage, (passage.words, *context)


def _is_tag(passage: Passage) -> bool:
    return passage.kind is BlockKind.HTML and not passage.words.lstrip().startswith("<!--")


def _is_only_context(passage: Passage) -> bool:
    return passage.has_children and passage.kind in (BlockKind.HEADING, BlockKind.TABLE)


def _is_only_bookkeeping(passage: Passage) -> bool:
    """One status word or one successor, said of the whole note, and nothing else."""
    words = (word.strip("*_>:.-") for word in _LINK.sub("link", passage.words).split())
    own = [
        word for word in words if any(map(str.isalnum, word)) and not _BOOKKEEPING.fullmatch(word)
    ]
    is_about_note = all(above.words.lower().rstrip(":") == "status" for above in passage.context)
    return len(own) <= 1 and passage.end - passage.start == 1 and is_about_note


def _attributed(line: str, path: str) -> str:
    """So that the old note's status or successor is not read as the new note's."""
    markers = _MARKERS.match(line)
    at = markers.end() if markers else 0
    return f"{line[:at]}{path} said: {line[at:]}"


def _depth(heading: Passage) -> int:
    return len(heading.context) + 1


def _gap(lines: list[str], previous: Passage | None, passage: Passage) -> list[str]:
    if previous is None:
        return [""]
    between = lines[previous.end : passage.start]
    if not any(map(str.strip, between)):
        return between
    is_tight = passage.kind in (BlockKind.ITEM, BlockKind.ROW) and all(map(str.strip, between))
    return [] if is_tight else [""]


def _require_closed(new: EditableText) -> None:
    probe = new.appended(["## End"]).text
    if Passages(body_of(probe, read_header(probe).length)).all[-1].kind is not BlockKind.HEADING:
        raise NotedeskError(
            "The new note ends inside a code block or a comment, which would hide the added text.",
            "Close it, and combine them again.",
        )


def _with_own_labels(given: Passages, known: Passages, name: str) -> Passages:
    """A link label that both notes define differently is renamed, since only the first would count."""
    ours, theirs = _definitions(given), _definitions(known)
    suffix = re.sub(r"\W+", "-", name)
    renamed = {}
    for label, target in ours.items():
        if theirs.get(label, target) != target:
            names = (f"{label}-{suffix}" if n == 1 else f"{label}-{suffix}-{n}" for n in count(1))
            renamed[label] = next(
                n for n in names if n.lower() not in ours and n.lower() not in theirs
            )
    if not renamed:
        return given

    def rewritten(match: re.Match[str]) -> str:
        label = renamed.get(one_line(match["label"] or "").lower())
        if label is None:
            return match[0]
        defines = match.string.startswith(":", match.end()) and _starts_line(match)
        if defines or label.startswith("^"):
            return f"[{label}]" if match["text"] is None else f"[{match['text']}][{label}]"
        return f"[{match['text'] or match['label']}][{label}]"

    lines = list(given.lines)
    for passage in given.all:
        if passage.kind not in (BlockKind.CODE, BlockKind.HTML):
            for at in range(passage.start, passage.end):
                lines[at] = _REFERENCE.sub(rewritten, lines[at])
    return Passages("\n".join(lines))


def _starts_line(match: re.Match[str]) -> bool:
    return match.start() <= _DEFINITION_INDENT and not match.string[: match.start()].strip()


def _definitions(passages: Passages) -> dict[str, str]:
    matches = (
        DEFINITION.match(p.words) for p in reversed(passages.all) if p.kind is not BlockKind.CODE
    )
    return {match[1].lower(): match.string[match.end() :].strip() for match in matches if match}
