"""All the accepted text against all the present text. It uses no model."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import chain, pairwise
from typing import NamedTuple

from notedesk.core.notes.statements import Statement, statements_of, words_in
from notedesk.core.review.cleanup.meaning import NEGATIONS, is_misfiled, says_the_same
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
    def is_misfiled(self) -> bool:
        """Only its heading changed."""
        is_same = self.now is not None and self.now.statement.key == self.statement.key
        return is_same and self.destiny is Destiny.CHANGED


Texts = Callable[[], Iterable[tuple[str, str]]]  # by path
IsFound = Callable[[str, int], bool]  # whether an agent would find that line of that file
IsGlobal = Callable[[str], bool]  # whether that file serves every project


def compare(
    rewrites: Sequence[Rewrite],
    unchanged: Texts,
    is_found: IsFound,
    old_paths: Mapping[str, str] = {},
    is_global: IsGlobal = lambda _: False,
) -> list[Traced]:
    """In the order of the files and their lines, and then what is new."""
    old = [Placed(r.path, s) for r in rewrites for s in statements_of(r.before)]
    new = [Placed(r.path, s) for r in rewrites for s in statements_of(r.after)]
    tracer = _Tracer(old, new, is_found, old_paths, is_global)
    left = [each for each in old if each.statement.is_knowledge and not tracer.stays(each)]
    come = [each for each in new if each.statement.key not in tracer.was]
    missing = [each for each in left if each.statement.key not in tracer.now]
    hidden = [each.statement for each in left if not tracer.found(each)]
    invented = [each for each in come if each.statement.is_knowledge]
    sought, sources = Search(hidden), Search(each.statement for each in invented)
    for path, before, after in rewrites:
        sought.look(path, after if missing else "")
        sources.look(path, before)
    for path, text in unchanged() if hidden or invented else ():
        sought.look(path, text)
        sources.look(path, text)
    forms = _forms([each for each in missing if not sought.holders(each.statement)], come)
    traced = [tracer.traced(each, forms.get(each), sought) for each in left]
    used = set(forms.values())
    unexplained = (
        each for each in invented if not (each in used or sources.holders(each.statement))
    )
    return [*filter(None, traced), *(Traced(*each, Destiny.NEW) for each in unexplained)]


def _by_key(placed: list[Placed]) -> dict[str, list[Placed]]:
    found = defaultdict(list)
    # A note's own text comes before what its header, or an index, says of it.
    for each in sorted(
        placed, key=lambda p: p.statement.is_an_entry or not p.statement.is_knowledge
    ):
        found[each.statement.key].append(each)
    return dict(found)


class _Tracer:
    def __init__(
        self,
        old: list[Placed],
        new: list[Placed],
        is_found: IsFound,
        old_paths: Mapping[str, str],
        is_global: IsGlobal,
    ) -> None:
        self.was, self.now = _by_key(old), _by_key(new)
        self._is_found, self._old_paths, self._is_global = is_found, old_paths, is_global
        headings = [{(path, s.heading) for path, s in side} for side in (old, new)]
        self._lasting_headings = headings[0] & headings[1]

    def found(self, old: Placed) -> list[Placed]:
        """The statements with its words that an agent would come to."""
        same = self.now.get(old.statement.key, ())
        return [
            p
            for p in same
            if self._still_serves(old, p.path, p.statement.line) and not p.statement.is_hidden
        ]

    def _still_serves(self, old: Placed, path: str, line: int = 0) -> bool:
        """What every project had is lost to the others in a file of this one."""
        is_narrowed = path != old.path and self._is_global(old.path) and not self._is_global(path)
        return self._is_found(path, line) and not is_narrowed

    def stays(self, old: Placed) -> bool:
        """In its file, with its sense, and no further from the agent."""
        path, statement = old
        was_found = self._is_found(self._old_paths.get(path, path), statement.line)
        is_sought = was_found and not statement.is_hidden
        same = self.found(old) if is_sought else self.now.get(statement.key, [])
        return any(each.path == path and not self._is_misfiled(old, each) for each in same)

    def traced(self, old: Placed, form: Placed | None, sought: "Search") -> Traced | None:
        if found := self.found(old):
            home = next((each for each in found if not self._is_misfiled(old, each)), None)
            if home is None:
                return Traced(*old, Destiny.CHANGED, found[0])
            if any(each.path == home.path for each in self.was[old.statement.key]):
                return Traced(*old, Destiny.MOVED, elsewhere=home.path)  # it was there already
            return Traced(*old, Destiny.MOVED, home)
        same, holders = self.now.get(old.statement.key, []), sought.holders(old.statement)
        others = [path for path in holders if all(each.path != path for each in same)]
        if old.path in others:
            return None  # only its sentences were parted anew
        if holder := next((path for path in others if self._still_serves(old, path)), ""):
            return Traced(*old, Destiny.MOVED, elsewhere=holder)
        if same or holders:
            return Traced(*old, Destiny.OUT_OF_REACH, next(iter(same), None), "".join(holders[:1]))
        if old.statement.role is Role.CODE:
            was = set(old.statement.key.split())
            is_cut = form is None or was.issuperset(form.statement.key.split())
            lines = sought.missing_lines(old.statement)
            return Traced(old.path, lines, Destiny.GONE if is_cut else Destiny.CHANGED, form)
        if form is None:
            return Traced(*old, Destiny.GONE)
        is_same = says_the_same(old.statement, form.statement)
        return Traced(*old, Destiny.REWORDED if is_same else Destiny.CHANGED, form)

    def _is_misfiled(self, old: Placed, new: Placed) -> bool:
        headings = {(each.path, each.statement.heading) for each in (old, new)}
        were_both_there = old.path == new.path and headings <= self._lasting_headings
        return is_misfiled(old.statement, new.statement, were_both_there)


def _forms(old: list[Placed], new: list[Placed]) -> dict[Placed, Placed]:
    """For each old statement the likest new one. Two may have become one."""
    was, now = ([each.statement.key.split() for each in side] for side in (old, new))
    best: dict[int, tuple[float, int]] = {}
    for i, j in sharing(was, now, _clues, _COMMON):
        if score := likeness(was[i], now[j], _ALIKE) or _taken_in(was[i], now[j]):
            score += (old[i].path == new[j].path) / 100 + new[j].statement.is_knowledge / 50
            best[i] = max(best.get(i, (0, 0)), (score, -j))
    return {old[i]: new[-j] for i, (_, j) in best.items()}


def _clues(words: list[str]) -> set[object]:
    return {*pairwise(words), *words} if len(words) < 4 else set(pairwise(words))


def _taken_in(old: list[str], new: list[str]) -> float:
    """A weak likeness, for a statement whose telling words a much longer or shorter one has."""
    one, other = ({word for word in side if len(word) > 3} for side in (old, new))
    shared = len(one & other)
    return _ALIKE * shared / len(one) if shared >= max(4, min(len(one), len(other)) * 0.7) else 0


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
    # What an index said of a note comes after what notes said.
    own = (sorted(row, key=lambda each: each.statement.is_an_entry) for row in rows.values())
    return sorted(own, key=lambda row: row[0].statement.is_an_entry)
