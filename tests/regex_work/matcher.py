"""A backtracking matcher that takes the paths `re` takes, and counts its steps."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from re import _compiler, _parser
from re import _constants as op

ONE_CHARACTER = (op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN)
REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)

Step = Callable[[int], int | None]  # from a position to where the whole match ends


class OverBudget(Exception):
    pass


def native(node: tuple, flags: int, repeated: bool = False) -> re.Pattern[str]:
    """One node that cannot backtrack, compiled by `re` so that it means exactly the same."""
    if node[0] is op.IN:
        node = (op.IN, tuple(node[1]))
    return _native(node, flags, repeated)


@cache
def _native(node: tuple, flags: int, repeated: bool) -> re.Pattern[str]:
    state = _parser.State()
    state.flags = flags
    tree = _parser.SubPattern(state, [node])
    if repeated:
        tree = _parser.SubPattern(state, [(op.MAX_REPEAT, (0, op.MAXREPEAT, tree))])
    return _compiler.compile(tree, flags)


def _stop(at: int) -> int:
    return at


class Matcher:
    def __init__(self, tree: _parser.SubPattern) -> None:
        self._text, self._left, self._whole, self._not_at = "", 0, False, -1
        self._groups: dict[int, tuple[int, int] | None] = {}
        self._first = self._sequence(tree, tree.state.flags, self._accept)

    def run(self, method: str, text: str, budget: int) -> tuple[list[tuple[int, int]], int]:
        """The spans that `match`, `fullmatch` or `finditer` gives, and the steps that took."""
        self._text, self._left, self._whole, self._not_at = text, budget, method == "fullmatch", -1
        self._groups.clear()
        if method == "finditer":
            spans = list(self._scan())
        else:
            spans = [] if (end := self._first(0)) is None else [(0, end)]
        if self._left < 0:
            raise OverBudget
        return spans, budget - self._left

    def _scan(self) -> Iterator[tuple[int, int]]:
        at, first, length = 0, self._first, len(self._text)
        while at <= length:
            end = first(at)
            if end is None:
                at += 1
            else:
                yield at, end
                self._groups.clear()
                at, self._not_at = end, end if end == at else -1

    def _accept(self, at: int) -> int | None:
        return None if at == self._not_at or (self._whole and at < len(self._text)) else at

    def _spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OverBudget

    def _sequence(self, nodes: _parser.SubPattern, flags: int, then: Step) -> Step:
        for node in reversed(nodes.data):
            kind, value = node
            if kind in ONE_CHARACTER or kind is op.AT:
                then = self._leaf(native(node, flags), then)
            elif kind in REPEATS:
                simple = len(value[2]) == 1 and value[2][0][0] in ONE_CHARACTER
                then = (self._run if simple else self._loop)(kind, *value, flags, then)
            elif kind in (op.ASSERT, op.ASSERT_NOT):
                then = self._look(kind is op.ASSERT, *value, flags, then)
            else:
                then = getattr(self, f"_{kind.name.lower()}")(value, flags, then)
        return then

    def _leaf(self, regex: re.Pattern[str], then: Step) -> Step:
        match = regex.match

        def step(at: int) -> int | None:
            self._left -= 1
            found = match(self._text, at)
            return found and then(found.end())

        return step

    def _run(self, kind, least, most, body, flags: int, then: Step) -> Step:
        match = native(body[0], flags, repeated=True).match

        def step(at: int) -> int | None:
            end = match(self._text, at, at + most).end()
            if kind is op.MIN_REPEAT:
                stops = range(at + least, end + 1)
            else:
                self._spend(end - at + 1)
                stops = range(end, at + least - 1, -1)
            for stop in stops[:1] if kind is op.POSSESSIVE_REPEAT else stops:
                self._left -= 1
                if (found := then(stop)) is not None:
                    return found
            self._spend(0)
            return None

        return step

    def _loop(self, kind, least, most, body, flags: int, then: Step) -> Step:
        if kind is op.POSSESSIVE_REPEAT:
            return self._once(self._loop(op.MAX_REPEAT, least, most, body, flags, _stop), then)
        state = (0, -1)  # rounds done, and where the last began

        def around(at: int) -> int | None:
            nonlocal state
            self._spend(1)
            rounds, began = before = state
            found = None
            if kind is op.MIN_REPEAT and rounds >= least:
                found = then(at)
            if found is None and (rounds < least or (rounds < most and at != began)):
                state = (rounds + 1, at)
                found = inner(at)
                state = before
            if found is None and kind is op.MAX_REPEAT and rounds >= least:
                found = then(at)
            return found

        def enter(at: int) -> int | None:
            nonlocal state
            outer, state = state, (0, -1)
            found = around(at)
            state = outer
            return found

        inner = self._sequence(body, flags, around)
        return enter

    def _once(self, inner: Step, then: Step) -> Step:
        return lambda at: None if (end := inner(at)) is None else then(end)

    def _atomic_group(self, body, flags: int, then: Step) -> Step:
        return self._once(self._sequence(body, flags, _stop), then)

    def _look(self, wanted: bool, direction: int, body, flags: int, then: Step) -> Step:
        inner = self._sequence(body, flags, _stop)
        back = body.getwidth()[0] if direction < 0 else 0
        return lambda at: (
            then(at) if (at >= back and inner(at - back) is not None) == wanted else None
        )

    def _branch(self, value, flags: int, then: Step) -> Step:
        options = [self._sequence(option, flags, then) for option in value[1]]

        def step(at: int) -> int | None:
            self._spend(1)
            for option in options:
                if (found := option(at)) is not None:
                    return found
            return None

        return step

    def _subpattern(self, value, flags: int, then: Step) -> Step:
        number, added, removed, body = value
        flags = _compiler._combine_flags(flags, added, removed)
        if number is None:
            return self._sequence(body, flags, then)
        groups, opened = self._groups, 0

        def close(at: int) -> int | None:
            before, groups[number] = groups.get(number), (opened, at)
            if (found := then(at)) is None:
                groups[number] = before
            return found

        def enter(at: int) -> int | None:
            nonlocal opened
            outer, opened = opened, at
            found = inner(at)
            opened = outer
            return found

        inner = self._sequence(body, flags, close)
        return enter

    def _groupref(self, number: int, flags: int, then: Step) -> Step:
        def step(at: int) -> int | None:
            if (span := self._groups.get(number)) is None:
                return None
            wanted = self._text[span[0] : span[1]]
            here = self._text[at : at + len(wanted)]
            self._spend(1 + len(wanted) * (len(here) == len(wanted) and here[:1] == wanted[:1]))
            same = here.lower() == wanted.lower() if flags & re.I else here == wanted
            return then(at + len(wanted)) if same else None

        return step

    def _groupref_exists(self, value, flags: int, then: Step) -> Step:
        yes, no = (self._sequence(arm, flags, then) if arm else then for arm in value[1:])
        return lambda at: (yes if self._groups.get(value[0]) else no)(at)

    def _failure(self, value, flags: int, then: Step) -> Step:
        return lambda at: None
