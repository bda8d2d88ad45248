"""Few words for much text: a natural place to cut it, a title and a description."""

import re
from itertools import islice

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.text.guard.secrets import REDACTED, mask_secrets
from notedesk.core.text.markdown.blocks import Block, BlockKind
from notedesk.core.text.markdown.document import BULLET, Document, parse

_TITLE, _DESCRIPTION = 60, 110  # characters
# No cut falls inside one of these.
_WHOLE = lazy(
    r"`[^`]{1,300}+`|\[[^\[\]]{0,300}+\](?:\([^()]{0,300}+\))?|\([^()]{0,300}+\)"
    r"|\*\*[^*]{1,300}+\*\*|\"[^\"]{1,200}+\""
)
# Each with the share of the room that must be used by then, and what shows that more follows.
_BREAKS = (
    (lazy(r"(?<=\w\w[.!?])(?= [^a-z])|(?<=[。！？])|(?=; |；)"), 0.35, ""),
    (lazy(r"(?=[,:] |[，、]| [-—–+→] | -> | \0)"), 0.55, "…"),
    (lazy(r"(?= )|(?<=[\u3000-\u9fff])"), 0, "…"),
)
_LINK = lazy(r"!?\[([^\[\]]{0,300}+)\]\([^()]{0,600}+\)|\[\[([^\[\]]{1,300}+)\]\]")
_LEAD = lazy(r"[^:：—–(]{3,80}?(?=[:：]\s| [-—–] | \(|\. )")


def cut_naturally(text: str, room: int) -> str:
    """At the end of a sentence if it can be, or else of a clause or a word."""
    if len(text) <= room:
        return text
    reach = text[: room + 600]
    outline = _WHOLE.sub(lambda m: ("\0" if m[0][0] == "(" else "x").ljust(len(m[0]), "x"), reach)
    for regex, least, sign in _BREAKS:
        places = (match.start() for match in regex.finditer(outline, 0, room + 4))
        if at := max((at for at in places if least * room <= at <= room), default=0):
            return text[:at].rstrip(" ,:;+-—–→>" if sign else " ") + sign
    return ""


def plain_words(text: str) -> str:
    """On one line, with no links, emphasis or secrets."""
    unlinked = _LINK.sub(lambda link: link[1] or link[2] or "", mask_secrets(text, REDACTED))
    return one_line(re.sub(r"\*\*|(?<!\w)__|__(?!\w)", "", unlinked))


def title_of(text: str) -> str:
    """For text with no heading: the words that it opens with."""
    first = next((line for line in text.split("\n") if re.search(r"[^\W\d_]{2}", line)), "")
    words = plain_words(first[bullet.end() :] if (bullet := BULLET.match(first)) else first)
    lead = _LEAD.match(words := words.lstrip("#>|` ").replace("`", ""))
    return cut_naturally(lead[0] if lead else words, _TITLE).rstrip("…:. ") or "Notes"


def description_of(text: str, title: str = "") -> str:
    """What is in a text, from its headings, its opening sentence or the names of its items."""
    document = parse(text)
    blocks = [b for b in document.blocks if b.kind not in (BlockKind.HEADING, BlockKind.RULE)]
    headings = [plain_words(heading.text) for heading in document.headings]
    if headings[1:]:
        return cut_naturally(", ".join(headings), _DESCRIPTION)
    said = [words for block in blocks[:5] if (words := _said_by(document, block))]
    best = next((words for words in said if len(words) > 25 and words[-1] != ":"), "")
    parted = [words + ";" * words[-1].isalnum() for words in said[:-1]]
    words = (best or " ".join([*parted, *said[-1:]]) or ", ".join(headings)).replace("`" * 3, "")
    if title and (rest := re.match(rf"{re.escape(title)}( \([^()]*\))?[:.]? ", words)):
        words = words[rest.end() :].lstrip("-—– ")
    return cut_naturally(words, _DESCRIPTION)


def _said_by(document: Document, block: Block) -> str:
    def text_of(each: Block) -> str:
        text = "\n".join(document.lines[each.start : each.end])
        return plain_words(text[bullet.end() :] if (bullet := BULLET.match(text)) else text)

    if block.kind is BlockKind.TABLE:
        rows = list(islice(document.cells(block), 1, 20))
        names = (next((c for c in row if re.search(r"[^\W\d_]{4}", c)), "") for row in rows)
        return plain_words(", ".join(dict.fromkeys(filter(None, names))))
    if block.kind in (BlockKind.LIST, BlockKind.STEPS):
        items = [text_of(item) for item in block.children[:20]]
        leads = [lead[0] for item in items if (lead := _LEAD.match(item))]
        is_named = len(leads) > 1 and len(leads) * 2 >= len(items)
        return ", ".join(leads) if is_named else "; ".join(item.rstrip(".") for item in items)
    is_prose = block.kind in (BlockKind.PARAGRAPH, BlockKind.QUOTE)
    return text_of(block).lstrip("> ") if is_prose else ""
