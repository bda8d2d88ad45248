"""A note that was moved onto another gives up its own place only once its text has arrived there."""

from collections.abc import Iterator, Mapping

from notedesk.core.sync.mirror.files import Text
from notedesk.core.sync.mirror.local import LocalNotes
from notedesk.core.sync.mirror.policy import Ruling
from notedesk.core.sync.mirror.record import Hold
from notedesk.core.text.merge.carried_lines import holds_most, telling_lines


def lines_of(text: Text | None) -> set[str]:
    return telling_lines(text and text.content)


def with_their_text(
    rulings: list[Ruling], local: LocalNotes, accidents: Mapping[Hold, str]
) -> list[Ruling]:
    """`accidents` are the holds that one item decides together, each with its reason."""
    waited = local.record.held(Hold.MOVED)
    if not (waited or any(ruling.hold for ruling in rulings)):
        return rulings
    rulings, giving_up = list(rulings), dict(_giving_up(rulings))
    carriers = [ruling for ruling in rulings if ruling.hold]
    while True:
        for carrier in carriers:  # grows, since moves may be chained
            for at in [at for at in giving_up if _carries(carrier, rulings[at], giving_up[at])]:
                why = f"its text is now in {carrier.difference.path}, which waits"
                hold = next((own for own in accidents if own is carrier.hold), Hold.MOVED)
                rulings[at] = rulings[at].held(hold, accidents.get(hold, why))
                carriers.append(rulings[at])
                del giving_up[at]
        # The conflict that it waited for was settled against it.
        released = (at for at, old in giving_up.items() if old.path in waited)
        nowhere = (at for at in released if not _is_anywhere(giving_up[at], rulings, local))
        if (lost := next(nowhere, None)) is None:
            return rulings
        hold = Hold.DELETED_THERE if rulings[lost].comes_in else Hold.LOST_HERE
        rulings[lost] = rulings[lost].held(hold, accidents[hold])
        carriers = [rulings[lost]]
        del giving_up[lost]


def _giving_up(rulings: list[Ruling]) -> Iterator[tuple[int, Text]]:
    """Each text that one side is about to lose, deleted or written over."""
    for at, ruling in enumerate(rulings):
        old = ruling.local if ruling.comes_in else ruling.remote if ruling.goes_out else None
        if old and not (ruling.result and holds_most(lines_of(ruling.result), lines_of(old))):
            yield at, old


def _carries(carrier: Ruling, ruling: Ruling, old: Text) -> bool:
    new, other = (
        (carrier.remote, carrier.local) if ruling.comes_in else (carrier.local, carrier.remote)
    )
    lines = lines_of(old)
    return holds_most(lines_of(new), lines) and not holds_most(lines_of(other), lines)


def _is_anywhere(old: Text, rulings: list[Ruling], local: LocalNotes) -> bool:
    """In any note, as this sync leaves them."""
    moving = [ruling for ruling in rulings if ruling.comes_in or ruling.goes_out]
    paths = {path for ruling in moving for path in ruling.difference.paths}
    rest = (Text(p, local.read(v) or b"") for p, v in local.versions.items() if p not in paths)
    texts = (*(ruling.result for ruling in moving), *rest)
    lines = lines_of(old)
    return any(holds_most(lines_of(text), lines) for text in texts)
