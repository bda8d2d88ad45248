"""Looks for a repetitive text on which a pattern's work grows faster than the text."""

import random
import string
from collections.abc import Iterator
from re import _constants as op
from re import _parser
from typing import NamedTuple

from regex_work.matcher import ONE_CHARACTER, REPEATS, Matcher, OverBudget, native

_CHARACTERS = "a1 \nA-_.f\té" + string.punctuation + "\u4e00"
_SPOILER = "\0 \0\n\0"  # ends a word, a run of anything but spaces, and a line
_SMALL_BOUND = 4
_STEPS_PER_CHARACTER = 2000


class Pump(NamedTuple):
    prefix: str
    unit: str
    spoiler: str

    def text(self, times: int) -> str:
        return self.prefix + self.unit * times + self.spoiler

    def __str__(self) -> str:
        return f"{self.prefix!r} + {self.unit!r} * n + {self.spoiler!r}"


def _parts(node: tuple) -> list[_parser.SubPattern]:
    kind, value = node
    if kind is op.BRANCH:
        return value[1]
    values = value if isinstance(value, tuple) else (value,)
    return [each for each in values if isinstance(each, _parser.SubPattern)]


def _walk(tree: _parser.SubPattern, above: tuple = ()) -> Iterator[tuple[tuple, tuple]]:
    """Each node, with the sequences that hold it."""
    for node in tree.data:
        yield node, (*above, tree)
        for part in _parts(node):
            yield from _walk(part, (*above, tree))


def _with_small_bounds(tree: _parser.SubPattern) -> _parser.SubPattern:
    """`{0,300}` looks quadratic below 300 repeats; `{0,4}` shows how it grows on a short text."""
    for index, node in enumerate(tree.data):
        for part in _parts(node):
            _with_small_bounds(part)
        if node[0] in REPEATS:
            least, most, body = node[1]
            small = min(least, _SMALL_BOUND)
            if most != op.MAXREPEAT:
                most = small + min(most - least, _SMALL_BOUND)
            tree.data[index] = (node[0], (small, most, body))
    return tree


class Examples:
    """Writes texts that a pattern matches, or nearly does, and cuts pumps out of them."""

    def __init__(self, tree: _parser.SubPattern, seed: int) -> None:
        self._tree, self._flags, self._random = tree, tree.state.flags, random.Random(seed)
        nodes = list(_walk(tree))
        self.loops = [
            (node, above) for node, above in nodes if node[0] in REPEATS and node[1][1] > 1
        ]
        tests = {
            native(node, self._flags): None
            for node, _ in nodes
            if node[0] in ONE_CHARACTER and not (node[0] is op.LITERAL and chr(node[1]).isalpha())
        }
        kinds: dict[tuple, str] = {}  # one character of each kind that the pattern tells apart
        for character in _CHARACTERS:
            kind = (
                character.isalnum(),
                character == "\n",
                *(not t.match(character) for t in tests),
            )
            kinds.setdefault(kind, character)
        self._alphabet = list(kinds.values())
        self._fits: dict[int, list[str]] = {}
        self._groups: dict[int, list[str]] = {}

    def _characters(self, node: tuple) -> list[str]:
        if node[0] is op.LITERAL:
            return [chr(node[1])]
        if id(node) not in self._fits:
            members = node[1] if node[0] is op.IN else ()
            own = [
                chr(v if k is op.LITERAL else v[0])
                for k, v in members
                if k in (op.LITERAL, op.RANGE)
            ]
            fits = native(node, self._flags).match
            self._fits[id(node)] = [*filter(fits, self._alphabet)] or [*filter(fits, own)] or [""]
        return self._fits[id(node)]

    def _write(self, tree: _parser.SubPattern, loop: tuple | None = None, way: tuple = ()) -> list:
        """The pieces of a text. It takes the `way` to `loop`, and has None in place of that."""
        pieces, chance = [], self._random
        for node in tree.data:
            kind, value = node
            parts = _parts(node)
            ahead = [part for part in parts if any(part is each for each in way)]
            if node is loop:
                pieces.append(None)
            elif ahead:
                pieces += self._write(ahead[0], loop, way)
            elif kind in ONE_CHARACTER:
                options = self._characters(node)
                pieces.append(chance.choice(options) if chance.random() < 0.4 else options[0])
            elif kind in REPEATS:
                for _ in range(value[0] or chance.random() < 0.25):
                    pieces += self._write(value[2])
            elif kind is op.GROUPREF:
                pieces += self._groups.get(value, [])
            elif parts and kind is not op.ASSERT_NOT and (kind is not op.ASSERT or value[0] < 0):
                written = self._write(chance.choice(parts))
                if kind is op.SUBPATTERN:
                    self._groups[value[0]] = written
                pieces += written
        return pieces

    def texts(self, count: int) -> list[str]:
        return ["".join(self._write(self._tree)) for _ in range(count)]

    def pumps(self, rounds: int) -> list[Pump]:
        found = (pump for _ in range(rounds) for loop in self.loops for pump in self._around(*loop))
        return list(dict.fromkeys(pump for pump in found if pump.unit))

    def _around(self, loop: tuple, way: tuple) -> Iterator[Pump]:
        chance, body = self._random, loop[1][2]
        pieces = self._write(self._tree, loop, way)
        at = pieces.index(None)
        before, after = "".join(pieces[:at]), "".join(pieces[at + 1 :])
        if len(body) == 1 and body[0][0] in ONE_CHARACTER:
            units = self._characters(body[0])
        else:
            units = ["".join(self._write(body)) for _ in range(3)]
        unit, other = chance.choice(units), chance.choice(self._alphabet)
        lead, tail = chance.randint(0, len(before)), chance.randint(0, len(after))
        spoiler = chance.choice(("", other, other + _SPOILER, after[:-1] + _SPOILER))
        # Two loops that can share a run.
        yield from (Pump(before, each, _SPOILER) for each in units)
        yield Pump(before, unit, spoiler)
        yield Pump(before, units[0] + unit, _SPOILER)
        yield Pump(before, unit + after[:tail], _SPOILER)
        yield Pump(before, unit + after[:-1], _SPOILER)
        # A start that the loop itself runs over, so that each start reads to the end.
        yield from (Pump("", before + each, _SPOILER) for each in units[:6])
        yield Pump("", before + unit, spoiler)
        yield Pump("", before + unit + chance.choice(" \n" + other), _SPOILER)
        yield Pump(before[:lead], before[lead:] + unit, _SPOILER)


def _work(matcher: Matcher, method: str, text: str) -> int:
    return matcher.run(method, text, _STEPS_PER_CHARACTER * (len(text) + 10))[1]


def _outgrows(matcher: Matcher, method: str, pump: Pump) -> bool:
    # Linear work rises by equal amounts, which short texts show cheaply. The rest get a long one.
    short, middle, long = (_work(matcher, method, pump.text(times)) for times in (6, 12, 18))
    if long - middle <= middle - short:
        return False
    return _work(matcher, method, pump.text(240)) > 2.4 * _work(matcher, method, pump.text(120))


def slow_text(pattern: str, flags: int, method: str, rounds: int) -> Pump | None:
    tree = _with_small_bounds(_parser.parse(pattern, flags))
    exact = _parser.parse(pattern, flags)
    # Small bounds would hide a choice that doubles the work in each of 300 rounds.
    may_hide = any(
        _SMALL_BOUND < value[1] < op.MAXREPEAT and any(map(_parts, value[2].data))
        for (kind, value), _ in _walk(exact)
        if kind in REPEATS
    )
    matcher, exact_matcher = Matcher(tree), Matcher(exact)
    for pump in Examples(tree, seed=0).pumps(rounds):
        try:
            if _outgrows(matcher, method, pump):
                return pump
            if may_hide:
                _work(exact_matcher, method, pump.text(20))
        except OverBudget:
            return pump
    return None
