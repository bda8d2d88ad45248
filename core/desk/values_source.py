"""A change to the values file that no person approved, as an item."""

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none, short_id
from notedesk.core.base.paths import read_file
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.items import (
    Answer,
    Choice,
    Evidence,
    Excerpt,
    Group,
    Item,
    Preview,
    SideBySide,
    Source,
)
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import Change, Plan, require_person
from notedesk.core.store.values import UNKNOWN, approval, approved_hash, values_name
from notedesk.core.store.versions import VersionStore
from notedesk.core.store.workspace import Workspace


class ValuesSource(Source[Workspace]):
    def items(self) -> list[Item]:
        return values_items(self.reading.host, self.reading.ledger)


def values_items(host: Host, ledger: Ledger) -> list[Item]:
    try:
        approved, now = approved_hash(host, only_reads=True), read_file(host.values_file)
    except NotedeskError:  # `check` reports a file that cannot be read
        return []
    if digest_or_none(now) == approved:
        return []
    name, file = values_name(host), host.values_file
    old = VersionStore(host).get(approved) if approved else None

    def approve(answer: Answer) -> Plan:
        require_person(answer.by, "approve the locked note")
        event = approval(host, now, answer.why)
        return Plan(f"Approved {name}", (Change(file, name, now, now),), (event,), answer.by)

    def restore(answer: Answer) -> Plan:
        return Plan(f"Restored the approved {name}", (Change(file, name, now, old),), by=answer.by)

    def evidence() -> list[Evidence]:
        was = text_of(old) if old is not None or not approved else "(not kept on this machine)"
        difference = Plan("", (Change(file, name, old, now),))
        sides = SideBySide(Excerpt("Last approved", was), Excerpt("Now", text_of(now)))
        return [Preview(lambda: difference), sides]

    choices = [Choice("apply", "approves the change", approve, label="approve")]
    if old is not None or not approved:
        choices.append(
            Choice("dismiss", "puts the approved text back", restore, confirm=True, label="revert")
        )
    why = "This note is locked: only a person may change it. It changed with no one's approval."
    if approved == UNKNOWN:
        why = "No approved text is known: `values_file` changed, or the record of it was lost."
    item_id = short_id("values-change", name)
    return [
        Item(
            item_id,
            "values-change",
            name,
            why,
            Group.DECIDE,
            "not approved",
            evidence,
            tuple(choices),
            label="" if name.endswith(file.name) else file.name,
            word="locked",
            facts={"file": str(file)},
        )
    ]
