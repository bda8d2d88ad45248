"""Which of the deleted notes are among the added ones, under another name."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from notedesk.core.hashing import digest
from notedesk.core.notes.sameness import Wording
from notedesk.core.reconcile.renames import MAX_COMPARISONS
from notedesk.core.store.plan import Change

TextOf = Callable[[str], bytes | None]


def renamed(
    deleted: dict[str, str],
    added: dict[str, str],
    old_text: TextOf,
    new_text: TextOf,
    held_by_others: Callable[[str], Collection[str]] = lambda _: (),
) -> dict[str, str]:
    """New path to old. Both tables give hashes by path.

    `held_by_others` gives the lines that the notes beside a path have too, which prove nothing.
    """
    by_hash = defaultdict(list)
    for path, hash_ in deleted.items():
        by_hash[hash_].append(path)
    found = {}
    # Of several with one text, a note that only changed folder is paired first.
    named = {(hash_, posixpath.basename(path)): path for path, hash_ in deleted.items()}
    for path, hash_ in added.items():
        if old := named.pop((hash_, posixpath.basename(path)), None):
            found[path] = old
            by_hash[hash_].remove(old)
    found |= {p: by_hash[h].pop() for p, h in added.items() if p not in found and by_hash.get(h)}
    olds, news = sorted(deleted.keys() - set(found.values())), sorted(added.keys() - found.keys())
    pairs = _worth_comparing(olds, news)
    then = {old: Wording.of(old_text(old)) for old in {old for old, _ in pairs}}
    now = {new: Wording.of(new_text(new)) for new in {new for _, new in pairs}}
    alike = [(old, new) for old, new in pairs if then[old].sameness(now[new])]
    folders = {posixpath.dirname(path): path for pair in alike for path in pair}
    common = {line.strip() for path in folders.values() for line in held_by_others(path)}
    scored = ((then[o].without(common).sameness(now[n].without(common)), o, n) for o, n in alike)
    taken = set()
    for score, old, new in sorted(scored, reverse=True):
        if score and old not in taken and new not in found:
            found[new] = old
            taken.add(old)
    return found


def moves_among(changes: Sequence[Change]) -> dict[str, str]:
    """New name to old."""
    deleted = {c.name: c.before for c in changes if c.before and c.after is None}
    added = {c.name: c.after for c in changes if c.after and c.before is None}
    old, new = ({name: digest(text) for name, text in side.items()} for side in (deleted, added))
    return renamed(old, new, deleted.get, added.get)


def _worth_comparing(olds: list[str], news: list[str]) -> list[tuple[str, str]]:
    """Every pair; or where those are too many, notes that kept their name and changed folder."""
    if len(olds) * len(news) <= MAX_COMPARISONS:
        return [(old, new) for old in olds for new in news]
    by_name = {posixpath.basename(old): old for old in olds}
    return [(by_name[name], new) for new in news if (name := posixpath.basename(new)) in by_name]
