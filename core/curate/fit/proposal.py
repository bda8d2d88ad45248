"""A whole proposal: the mildest steps that leave a tenth of the limit free, and no more of them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import partial

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.fit.fitting import KEPT, Fitting, RowChoice
from notedesk.core.curate.fit.homes import Treatment
from notedesk.core.curate.fit.options import PieceOptions
from notedesk.core.curate.fit.pieces import Piece
from notedesk.core.notes.budget import NEARLY_FULL
from notedesk.core.text.markdown.document import Role

Stage = list[tuple[Piece, RowChoice]]

_WORTH_A_NOTE = 0.02  # of the limit
_MOST_PUT_BACK = 80  # sections, each of which costs a measuring of the page
_SERIES = 4  # sections whose titles open alike
_DAY = lazy(r"(?<!\d)20\d\d[-_/][01]\d[-_/][0-3]\d(?!\d)")
_HEADS_RULES = lazy(
    r"(?i)\b(?:rules?|regras?|reglas?|règles?|regeln?|must|never|always|critical|important"
    r"|mandatory|preferences?|feedback|instructions?)\b|规则|ルール"
)
_ORDERS = lazy(r"(?i)\b(?:never|always|must|do not|don't)\b")


def propose(options: PieceOptions) -> Fitting:
    """Each stage is tried only if those before it are not enough. Then each gives back what it can."""
    if _fits(Fitting(options, {})):
        return Fitting(options, {})
    removed = {piece: RowChoice(Treatment.REMOVE) for piece in options.dead | options.repeated}
    stages, taken = _stages(options, removed), list[int]()

    def fitting(counts: Iterable[int]) -> Fitting:
        rulings = dict(removed)
        for stage, number in zip(stages, counts, strict=False):
            for piece, ruling in stage[:number]:
                if rulings.get(piece, KEPT).treatment is not Treatment.SUB_INDEX:
                    rulings[piece] = ruling
        return Fitting(options, rulings)

    def fits_with(at: int, number: int) -> bool:
        return _fits(fitting([*taken[:at], number, *taken[at + 1 :]]))

    while not _fits(fitting(taken)):
        if len(taken) == len(stages):
            return fitting(taken)
        taken.append(len(stages[len(taken)]))
    for at in reversed(range(len(taken))):
        taken[at] = bisect_left(range(taken[at]), True, key=partial(fits_with, at))
    return _with_sections_put_back(fitting(taken))


def _fits(fitting: Fitting) -> bool:
    return fitting.share <= NEARLY_FULL


def _stages(options: PieceOptions, removed: Iterable[Piece]) -> list[Stage]:
    pieces, gone = options.pieces, set(removed)
    entries = [piece for piece in pieces.all if piece.link and piece not in gone]
    longest = sorted(entries, key=lambda piece: -pieces.size(piece.start, piece.end)[0])
    sections = [p for p, homes in options.homes.items() if homes and _gain(options, p) > 0]
    sections.sort(key=partial(_worth_of_moving, options), reverse=True)
    movable = [p for p in entries if Treatment.SUB_INDEX in options.treatments(p)]
    movable.sort(key=lambda piece: (options.uses.get(piece, 0), _order_of_entries(options, piece)))
    rules = options.rules | {piece for piece in sections if _gives_orders(options, piece)}
    used = options.uses.keys() - rules
    free = [piece for piece in sections if piece not in rules and piece not in used]
    records = _records(options, free)
    others = [piece for piece in free if piece not in records]

    def moving(own: Iterable[Piece]) -> Stage:
        return [(piece, RowChoice(next(iter(options.homes[piece])))) for piece in own]

    def shortening(room: int) -> Stage:
        return [
            (p, RowChoice(Treatment.SHORTEN, room)) for p in longest if options.shortened(p, room)
        ]

    def listing_apart(own: Iterable[Piece]) -> Stage:
        return [(piece, RowChoice(Treatment.SUB_INDEX)) for piece in own]

    return [
        moving(records),
        shortening(200),
        moving(piece for piece in others if _gain(options, piece) >= _WORTH_A_NOTE),
        *map(shortening, (140, 100)),
        listing_apart(piece for piece in movable if piece not in rules and piece not in used),
        moving(others),
        shortening(60),
        moving(piece for piece in sections if piece in used),
        listing_apart(piece for piece in movable if piece in used),
        moving(piece for piece in sections if piece in rules),
        *map(shortening, (30, 0)),
        listing_apart(piece for piece in movable if piece in rules),  # or they would be cut
    ]


def _gain(options: PieceOptions, piece: Piece) -> float:
    """As a share of the limit."""
    home = next(iter(options.homes[piece].values()))
    before = options.pieces.size(piece.start, piece.end)
    after = options.measure([options.link_to(piece, home)])
    return options.pieces.limit.share(before[0] - after[0], before[1] - after[1])


def _records(options: PieceOptions, sections: list[Piece]) -> list[Piece]:
    """Of work that was done: the dated, oldest first, and then those of a numbered series."""
    document = options.pieces.document
    openers = {piece: re.sub(r"\d", "", piece.title.partition(" ")[0]) for piece in sections}
    series = Counter(openers[piece] for piece in sections if re.search(r"\d", piece.title))

    def is_a_record(piece: Piece) -> bool:
        inner = [h.text for h in document.headings if piece.start < h.start < piece.end]
        is_dated = sum(bool(_DAY.search(text)) for text in inner) * 2 > len(inner) > 1
        is_numbered = re.search(r"\d", piece.title) and series[openers[piece]] >= _SERIES
        return bool(is_dated or is_numbered or _DAY.search(document.lines[piece.start], 0, 120))

    large = (piece for piece in sections if _gain(options, piece) >= _WORTH_A_NOTE / 2)
    days = {p: _DAY.findall(options.pieces.text(p)[:500])[:1] for p in large if is_a_record(p)}
    return sorted(days, key=lambda piece: (not days[piece], days[piece], piece.start))


def _worth_of_moving(options: PieceOptions, piece: Piece) -> float:
    """What frees most, is mostly code, or stands far down."""
    document = options.pieces.document
    code = document.roles[piece.start : piece.end].count(Role.CODE) / (piece.end - piece.start)
    return _gain(options, piece) * (1 + code) * (0.3 + piece.start / len(document.lines))


def _order_of_entries(options: PieceOptions, piece: Piece) -> tuple[bool, bool, str, int]:
    """The ended, and then the oldest. References go last, since they do not age."""
    tree = options.workspace.tree
    if not tree.is_note(piece.note):
        return False, False, "", -piece.start
    day, origin = tree.dated(piece.note)
    # Copying or committing a folder gives all its files one date.
    said = _DAY.findall(f"{piece.note} {options.pieces.text(piece)}")
    is_known = origin not in ("git", "file time") or not said
    when = day.isoformat() if is_known else max(said).replace("_", "-").replace("/", "-")
    is_lasting = tree.page(piece.note).field("type").lower() in ("reference", "decision")
    return tree.is_current(piece.note), is_lasting, when, -piece.start


def _gives_orders(options: PieceOptions, piece: Piece) -> bool:
    """Or imports a file, which would then no longer load."""
    document = options.pieces.document
    prose = document.prose[document.line_starts[piece.start] : document.line_starts[piece.end]]
    lines = [line for line in prose.split("\n") if line.strip()]
    orders = sum(bool(_ORDERS.search(line)) for line in lines)
    has_an_import = any(line.lstrip("-* ").startswith("@") for line in lines)
    is_dense = not piece.is_item and orders * 3 >= len(lines) > 0
    return bool(_HEADS_RULES.search(piece.title)) or has_an_import or is_dense


def _with_sections_put_back(fitting: Fitting) -> Fitting:
    """A large one that went last may have made room for some that went before it."""
    moved = [piece for piece in reversed([*fitting.rulings]) if piece in fitting.options.homes]
    for piece in moved[:_MOST_PUT_BACK]:
        if _fits(other := fitting.with_ruling(piece, KEPT)):
            fitting = other
    return fitting
