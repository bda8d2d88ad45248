"""Fixes that wait for a person as items, and the plans that confirm one or keep it here."""

from functools import partial

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.run import without_credentials
from notedesk.core.base.hashing import short_id
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.pool_membership import Membership
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.fixes.consent import Destination, SharingChoice, verdict_event
from notedesk.core.recall.fixes.outgoing import Fix, destination_of, fixes_in, sort_out
from notedesk.core.recall.fixes.received import read_received
from notedesk.core.recall.fixes.saved_here import SavedHere
from notedesk.core.store.items import Answer, Choice, Excerpt, Group, Item, Source
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import Plan, require_person
from notedesk.core.store.workspace import Workspace

CAUTION = "Not every private word can be recognised, so read it all."


class FixSource(Source[Workspace]):
    def items(self) -> list[Item]:
        return _fix_items(self.reading.host, self.reading.tree, self.reading.ledger)


def _fix_items(host: Host, tree: Tree, ledger: Ledger) -> list[Item]:
    """This tree's."""
    membership = Membership(host.environment)
    try:
        if (url := membership.pool()) is None:
            return []
        to = destination_of(membership.reporter(), read_received(membership, url))
        fixes = list(fixes_in(host, tree, ledger, SavedHere(host)))
    except (NotedeskError, OSError):  # then nothing goes either, and `sync` says why
        return []
    return [_item(fix, to) for fix in sort_out(fixes, to, [ledger]).waiting]


def leaving(fix: Fix, to: Destination) -> str:
    """All that is confirmed."""
    pool = without_credentials(to.pool)
    return f"Pool: {pool}\nError: {fix.report.signature}\nFix: {fix.report.fix}\n"


def share(fix: Fix, to: Destination, answer: Answer) -> Plan:
    """Only after a person confirms its text."""
    require_person(answer.by, "share a fix", "It waits in the inbox for one.")
    event = verdict_event(fix.path, to.key(fix.report), SharingChoice.SHARE, answer.why)
    remark = "The next sync sends it."
    return Plan(f"Confirmed the fix in {fix.path}", events=(event,), by=answer.by, remark=remark)


def keep(fix: Fix, to: Destination, answer: Answer) -> Plan:
    require_person(answer.by, "decide what is shared", "Ask one to.")
    event = verdict_event(fix.path, to.key(fix.report), SharingChoice.KEEP, answer.why)
    remark = "The next sync withdraws it." if fix.report in to.sent else ""
    return Plan(f"Kept the fix in {fix.path} here", events=(event,), by=answer.by, remark=remark)


def _item(fix: Fix, to: Destination) -> Item:
    text = Excerpt("What would be sent", leaving(fix, to))
    return Item(
        id=short_id("fix", fix.path, to.key(fix.report)),
        kind="fix",
        path=fix.path,
        why=f"This fix goes to the pool only if you confirm it. {CAUTION}",
        group=Group.APPROVE,
        brief="for the pool",
        evidence=lambda: [text],
        choices=(
            Choice(
                "apply",
                "shares it at the next sync",
                partial(share, fix, to),
                label="share",
                sends=text,
            ),
            Choice("dismiss", "keeps it here", partial(keep, fix, to), label="keep here"),
        ),
        is_note=True,
        facts=fix.report._asdict(),
    )
