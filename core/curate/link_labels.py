"""Keeps the link labels of one text apart from those of the page that it goes into."""

import re
from itertools import count

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.curate.passages import DEFINITION, Passages
from notedesk.core.text.markdown.blocks import BlockKind

_DEFINITION_INDENT = 3
_REFERENCE = lazy(r"`[^`]*`|(?:\[(?P<text>[^\[\]]*)\])?\[(?P<label>[^\[\]]+)\](?:\[\])?(?![(\]])")


def with_own_labels(given: Passages, known: Passages, name: str) -> Passages:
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
