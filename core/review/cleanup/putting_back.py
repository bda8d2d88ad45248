"""Accepts a clean-up with some of what it forgot put back."""

from collections import defaultdict
from collections.abc import Collection

from notedesk.core.base.decoding import text_of
from notedesk.core.base.strings import count
from notedesk.core.notes.document import document_of
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.targets import relative
from notedesk.core.notes.transplant import transplant
from notedesk.core.review.cleanup.clean_up import CleanUp, rewrite_of
from notedesk.core.review.cleanup.comparison import Traced
from notedesk.core.review.cleanup.inserting import Insertions
from notedesk.core.review.cleanup.spots import Spot, is_open, spot_for
from notedesk.core.review.together import verb_for
from notedesk.core.store.items import Answer
from notedesk.core.store.plan import Plan, combine
from notedesk.core.text.merge.style import restyle


def accepted_with(
    clean_up: CleanUp, passages: Collection[Traced], notes: Collection[str], answer: Answer
) -> Plan:
    """`notes` are deleted ones, which come back whole and with their index entries."""
    texts = _with_passages(
        clean_up, [t for t in clean_up.traced if t in passages and t.path not in notes]
    )
    back = {*notes, *(path for path in texts if clean_up.by_path[path].kind == "deleted")}
    plans = []
    for item in clean_up.items:
        if item.is_flagged or item.revision is None:
            continue
        before, after = item.revision.texts()
        if item.path in notes:
            after = before
        elif item.path in texts:
            after = restyle(texts[item.path], after or before or b"")
        if back and after and item.is_an_index:
            paths = (relative(item.path, path) for path in back)
            after = transplant(text_of(before), EditableText.decode(after), paths).encode()
        plans.append(item.revision.settle(answer, after))
    title = f"{verb_for(clean_up.items, 'apply')} {count(len(plans), 'change')}"
    kinds = (("note", notes), ("passage", passages))
    put_back = " and ".join(count(len(own), noun) for noun, own in kinds if own)
    return combine(f"{title}, with {put_back} put back" if put_back else title, plans)


def _with_passages(clean_up: CleanUp, passages: list[Traced]) -> dict[str, str]:
    by_path: dict[str, list[tuple[Spot, Traced]]] = defaultdict(list)
    for lost in passages:
        spot = spot_for(clean_up, lost)
        by_path[spot.path].append((spot, lost))
    misfiled = [
        t.now for t in passages if t.is_misfiled and t.now and is_open(clean_up, t.now.path)
    ]
    texts = {}
    for path in dict.fromkeys((*by_path, *(each.path for each in misfiled))):
        rewrite = rewrite_of(clean_up.by_path[path])
        insertions = Insertions(clean_up, rewrite.after or _opening(rewrite.before))
        insertions.put(by_path[path])
        for each in (each for each in misfiled if each.path == path):
            insertions.take_out(each.statement)
        texts[path] = insertions.result()
    return texts


def _opening(text: str) -> str:
    """A deleted note's header and title."""
    document = document_of(text)
    return text[
        : document.line_starts[document.title.end if document.title else document.header_lines]
    ]
