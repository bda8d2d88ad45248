"""The preview of a note."""

from bisect import bisect_right
from codecs import BOM_UTF8
from functools import partial

from notedesk.core.base import clock
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import read_file, tilde
from notedesk.core.base.strings import count, each_line, listing
from notedesk.core.curate.similarity import SIMILAR, similar_notes
from notedesk.core.desk.inventory import Extra, FileKind, Inventory, SharedStanding
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.header import Header, read_header
from notedesk.core.notes.index.matching import best_line
from notedesk.core.notes.tree import Tree
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.core.text.markdown.document import parse
from notedesk.core.text.markdown.outline import sections
from notedesk.tui.blocks import BLANK, Block, Lazy, Prose, labelled, paragraph
from notedesk.tui.evidence import SourceLines
from notedesk.tui.views.base import Detail

_LONGEST_RENDERED = 1_000_000  # characters; a parse takes twenty times that in memory


def preview(
    snapshot: Snapshot, key: str, as_source: bool, words: str, similar: str = "", use: str = ""
) -> Detail:
    if extra := snapshot.inventory.extras.get(key):
        title, text = extra.name, mask_secrets(extra.text())
    elif problem := snapshot.tree.page(key).problem:
        return Detail(key, [BLANK, paragraph(problem, "bad")])
    elif content := _long_and_clean(snapshot.tree, key):
        found = best_line(snapshot.tree.lines(key), words).number if words else 0
        return _source(key, content, found)
    else:
        title, text = key, mask_secrets(snapshot.tree.text(key))
    found = best_line(each_line(text), words).number if words else 0
    if as_source or len(text) > _LONGEST_RENDERED:
        return _source(title, text, found)
    header = read_header(text)
    facts = _extra_facts(snapshot, extra, header) if extra else _facts(snapshot, key)
    lines = _labelled({"Shared": against_shared(snapshot.inventory, key), **facts})
    # One block even when it is empty, so that its arrival moves no other's number.
    lines += [Lazy(partial(_labelled, {"Use": use, "Similar": similar})), BLANK]
    parts = sections(parse(text, header.length))
    holding = bisect_right(parts, found, key=lambda part: part[0]) - 1
    reveal = len(lines) + holding if holding > 0 else None
    return Detail(title, [*lines, *(Prose(markdown) for _, markdown in parts)], reveal=reveal)


def similar_to(tree: Tree, path: str) -> str:
    similar = [match for match in similar_notes(tree, path) if tree.is_current(match.path)]
    return ", ".join(f"{p} ({alike:.0%})" for p, alike in similar[:3] if alike >= SIMILAR)


def against_shared(inventory: Inventory, key: str) -> str:
    """Nothing, where there is nothing to remark."""
    divergence = inventory.divergence(key)
    if divergence is None:
        return "local only" if inventory.standing(key) is SharedStanding.LOCAL else ""
    if divergence.moved_to:
        return f"renamed to {divergence.moved_to}"
    if divergence.shared is None:
        return "deleted there, so it is local only"
    if divergence.base is None:
        return "differs"
    if divergence.only_local_changed:
        return "differs; only local changed"
    return f"differs; {'only shared' if divergence.only_shared_changed else 'both sides'} changed"


def _source(title: str, text: str | bytes, found: int) -> Detail:
    return Detail(title, SourceLines(text, found), "source", found - 1 if found else None)


def _long_and_clean(tree: Tree, path: str) -> bytes | None:
    """Looking for secrets takes several times a text's size, and the index has looked already."""
    known = tree.page(path)
    if known.size <= _LONGEST_RENDERED or known.verdict.secrets or known.encoding != "utf-8":
        return None
    content = read_file(tree.file(path)) or b""
    return content.removeprefix(BOM_UTF8) if digest(content) == known.digest else None


def _extra_facts(snapshot: Snapshot, extra: Extra, header: Header) -> dict[str, str]:
    is_skill = extra.kind is FileKind.SKILL
    others = [
        file.name for file in extra.file.parent.glob("[!._]*") if is_skill and file != extra.file
    ]
    return {
        "File": f"{tilde(extra.file, snapshot.host.home)}, changed {clock.day(extra.day)}",
        "About": header.text("description"),
        "Beside it": listing(sorted(others)),
    }


def _facts(snapshot: Snapshot, path: str) -> dict[str, str]:
    tree = snapshot.tree
    if instruction := (snapshot.host.instructions or {}).get(path):
        return {"Loads": instruction.in_words}
    if not tree.index.knows():
        return {}  # they need every note parsed, and come with the first findings
    day, origin = tree.dated(path)
    status = tree.status(path)
    age = f"{clock.day(day)}, {count(max((clock.today() - day).days, 0), 'day')} ago ({origin})"
    return {
        "Status": f"{status.text}; {age}" if status else "",
        "Dated": "" if status else age,
        "Superseded by": " -> ".join(tree.lineage.chain(path)[1:]),
        "Supersedes": listing([old for old, new in tree.lineage.pairs if new == path]),
        "About": tree.page(path).field("description"),
        "Linked from": listing(tree.backlinks(path), 4),
    }


def _labelled(facts: dict[str, str]) -> list[Block]:
    return [
        labelled((f" {name}: ", "quiet"), value, "caution" if name == "Superseded by" else "quiet")
        for name, value in facts.items()
        if value
    ]
