"""All the accepted text against all the present text. It uses no model."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain, pairwise
from typing import NamedTuple

from notedesk.core.notes.statements import Statement, statements_of, words_in
from notedesk.core.review.cleanup.meaning import NEGATIONS, says_the_same
from notedesk.core.text.markdown.document import Role
from notedesk.core.text.merge.align import likeness, sharing

_ALIKE = 0.5  # of their words, for one statement to be a form of another
_COMMON = 40  # pairs of statements; a run of words that more share is no clue
_FEW = 40  # statements, for which a look for one word of each spares reading most files


class Rewrite(NamedTuple):
    path: str
    before: str
    after: str


class Destiny(StrEnum):
    MOVED = "moved"
    REWORDED = "reworded"
    CHANGED = "changed in meaning"
    GONE = "gone"
    OUT_OF_REACH = "out of reach"  # it now stands only where the agent will not find it
    NEW = "new"  # it came from nowhere


class Placed(NamedTuple):
    path: str
    statement: Statement


class Traced(NamedTuple):
    """What became of a statement that did not stay where it was."""

    path: str
    statement: Statement
    destiny: Destiny
    now: Placed | None = None  # a changed file's statement that it became
    elsewhere: str = ""  # or else a file that has its words

    @property
    def is_forgotten(self) -> bool:
        return self.destiny in (Destiny.GONE, Destiny.CHANGED)


Texts = Callable[[], Iterable[tuple[str, str]]]  # by path
IsFound = Callable[[str, int], bool]  # whether an agent would find that line of that file


def compare(rewrites: Sequence[Rewrite], unchanged: Texts, is_found: IsFound) -> list[Traced]:
    """In the order of the files and their lines, and then what is new."""
    old = [Placed(r.path, s) for r in rewrites for s in statements_of(r.before)]
    new = [Placed(r.path, s) for r in rewrites for s in statements_of(r.after)]
    was, now = _by_key(old), _by_key(new)
    left = [each for each in old if _is_apart(each, now) or not _stays(each, now, is_found)]
    come = [each for each in new if each.statement.key not in was]
    missing = [each for each in left if each.statement.key not in now]
    hidden = [each for each in left if not _any_found(now.get(each.statement.key), is_found)]
    invented = [each for each in come if each.statement.is_knowledge]
    sought, sources = Search(each.statement for each in hidden), Search(x for _, x in invented)
    for path, before, after in rewrites:
        sought.look(path, after if missing else "")
        sources.look(path, before)
    for path, text in unchanged() if hidden or invented else ():
        sought.look(path, text)
        sources.look(path, text)
    forms = _forms([each for each in missing if not sought.holders(each.statement)], come)
    traced = [_traced(each, now, forms.get(each), sought, is_found) for each in left]
    used = set(forms.values())
    return [
        *filter(None, traced),
        *(
            Traced(*each, Destiny.NEW)
            for each in invented
            if each not in used and not sources.holders(each.statement)
        ),
    ]


def _by_key(placed: list[Placed]) -> dict[str, list[Placed]]:
    found = defaultdict(list)
    # A note's own text comes before what its header, or an index, says of it.
    for each in sorted(
        placed, key=lambda p: p.statement.is_an_entry or not p.statement.is_knowledge
    ):
        found[each.statement.key].append(each)
    return dict(found)


def _is_apart(old: Placed, now: dict[str, list[Placed]]) -> bool:
    return old.statement.is_knowledge and old.statement.key not in now


def _stays(old: Placed, now: dict[str, list[Placed]], is_found: IsFound) -> bool:
    """In its file, and not pushed past the part that loads."""
    own = [each for each in now.get(old.statement.key, ()) if each.path == old.path]
    was_found = is_found(old.path, old.statement.line)
    return not old.statement.is_knowledge or (
        bool(own) and (not was_found or _any_found(own, is_found))
    )


def _any_found(placed: list[Placed] | None, is_found: IsFound) -> bool:
    return any(is_found(path, statement.line) for path, statement in placed or ())


def _traced(
    old: Placed,
    now: dict[str, list[Placed]],
    form: Placed | None,
    sought: "Search",
    is_found: IsFound,
) -> Traced | None:
    same, holders = now.get(old.statement.key, []), sought.holders(old.statement)
    found = next((each for each in same if is_found(each.path, each.statement.line)), None)
    others = [path for path in holders if all(each.path != path for each in same)]
    if found:
        return Traced(*old, Destiny.MOVED, found)
    if old.path in others:
        return None  # only its sentences were parted anew
    if holder := next((path for path in others if is_found(path, 0)), ""):
        return Traced(*old, Destiny.MOVED, elsewhere=holder)
    if same or holders:
        return Traced(*old, Destiny.OUT_OF_REACH, next(iter(same), None), "".join(holders[:1]))
    if old.statement.role is Role.CODE:
        old = old._replace(statement=sought.missing_lines(old.statement))
    if form is None:
        return Traced(*old, Destiny.GONE)
    is_same = old.statement.role is not Role.CODE and says_the_same(old.statement, form.statement)
    return Traced(*old, Destiny.REWORDED if is_same else Destiny.CHANGED, form)


def _forms(old: list[Placed], new: list[Placed]) -> dict[Placed, Placed]:
    """For each old statement the likest new one. Two may have become one."""
    was, now = ([each.statement.key.split() for each in side] for side in (old, new))
    best: dict[int, tuple[float, int]] = {}
    for i, j in sharing(was, now, lambda words: set(pairwise(words)), _COMMON):
        if score := likeness(was[i], now[j], _ALIKE):
            best[i] = max(
                best.get(i, (0, 0)),
                (
                    score + (old[i].path == new[j].path) / 100 + new[j].statement.is_knowledge / 50,
                    -j,
                ),
            )
    return {old[i]: new[-j] for i, (_, j) in best.items()}


class Search:
    """Which files have each statement's words in a row, however they are parted and marked up."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self._by_opening: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._holders: dict[str, list[str]] = defaultdict(list)
        for key in chain.from_iterable(map(_keys_of, statements)):
            self._by_opening[tuple(key.split(" ", 3)[:3])].add(key)
        keys = list(chain.from_iterable(self._by_opening.values()))
        self._telling = {max(key.split(), key=len) for key in keys} if len(keys) <= _FEW else None
        self._has_pairs = any(len(opening) == 2 for opening in self._by_opening)

    def look(self, path: str, text: str) -> None:
        lower = text.lower()
        if self._telling is not None and not any(word in lower for word in self._telling):
            return
        words = words_in(lower)
        runs = zip(words, words[1:], words[2:], strict=False)
        openings = self._by_opening.keys() & chain(runs, pairwise(words) if self._has_pairs else ())
        flat = f" {' '.join(words)} " if openings else ""
        for key in chain.from_iterable(map(self._by_opening.__getitem__, openings)):
            above, is_there, _ = flat.partition(f" {key} ")
            if is_there and NEGATIONS.isdisjoint(above[-12:].split()[-1:]):
                self._holders[key].append(path)

    def holders(self, statement: Statement) -> list[str]:
        """Code counts as there if each of its lines is."""
        first, *lines = _keys_of(statement)
        is_in_pieces = lines and all(self._holders.get(key) for key in lines)
        return self._holders.get(first) or (self._holders[lines[0]] if is_in_pieces else [])

    def missing_lines(self, code: Statement) -> Statement:
        keys = ((line, " ".join(words_in(line))) for line in code.text.split("\n"))
        lines = [line for line, key in keys if key and " " in key and not self._holders.get(key)]
        return code._replace(text="\n".join(lines) or code.text)


def _keys_of(statement: Statement) -> Iterator[str]:
    yield statement.key
    for line in statement.text.split("\n") if statement.role is Role.CODE else ():
        if len(words := words_in(line)) > 1:
            yield " ".join(words)


def once_each(traced: Iterable[Traced], destinies: Collection[Destiny]) -> list[list[Traced]]:
    """A line that went from thirty files is one row."""
    rows = defaultdict(list)
    for each in traced:
        if each.destiny in destinies:
            rows[each.statement.key].append(each)
    return [sorted(row, key=lambda each: each.statement.is_an_entry) for row in rows.values()]
