"""A damaged ledger, as an item."""

from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import count, listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.maintainer import MAINTAINER
from notedesk.core.review.reconcile.preflight import damage_notices
from notedesk.core.store.items import Choice, Group, Item, Remark, Source
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.repair import repair_plan
from notedesk.core.store.workspace import Workspace


class LedgerSource(Source[Workspace]):
    def items(self) -> list[Item]:
        return _items(self.reading.host, self.reading.ledger)

    def notices(self) -> list[str]:
        return damage_notices(self.reading.ledger)


def _items(host: Host, ledger: Ledger) -> list[Item]:
    numbers = [damage.line for damage in ledger.damage]
    why = (
        f"The decision log, where Notedesk records what was decided, is damaged at line "
        f"{listing(list(map(str, numbers)))}. The rest is still read."
    )
    if host.is_codex:
        why += f" {MAINTAINER} fails on every run until it is mended."
    repair = Choice(
        "apply", "repairs it, and keeps the original", lambda _: repair_plan(host), label="repair"
    )
    return [
        Item(
            short_id("ledger-damage"),
            "ledger-damage",
            host.ledger.name,
            why,
            Group.DECIDE,
            count(len(numbers), "bad line"),
            lambda: [Remark(f"Line {line} {problem}.") for line, problem in ledger.damage],
            (repair,),
            word="damaged",
            facts={"lines": numbers},
        )
    ]
