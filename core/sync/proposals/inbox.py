"""Drafts as items, and the plans that redact, discard or send one."""

from functools import partial

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import count
from notedesk.core.review.reconcile.sent import AS_BRANCH, SENT_AS, sent_folder
from notedesk.core.store import events
from notedesk.core.store.items import Answer, Choice, Excerpt, Group, Item, Source
from notedesk.core.store.plan import Change, Plan, require_person
from notedesk.core.store.transaction import stale
from notedesk.core.store.workspace import Workspace
from notedesk.core.sync.proposals.branch import push
from notedesk.core.sync.proposals.proposal import PREFIX, Proposal, waiting
from notedesk.core.text.guard.secrets import find_secrets


class DraftSource(Source[Workspace]):
    def items(self) -> list[Item]:
        return [_item(proposal) for proposal in waiting(self.reading.host)]


def review_summary(proposal: Proposal) -> str:
    labels = ", ".join(dict.fromkeys(hit.label for hit in proposal.marks))
    return (
        f"It holds {labels}." if labels else "Nothing private was recognised; read it all the same."
    )


def redact(proposal: Proposal, answer: Answer) -> Plan:
    return Plan(f"Redacted {proposal.name}", (proposal.redaction(),), by=answer.by)


def discard(proposal: Proposal, answer: Answer) -> Plan:
    change = Change(proposal.file, proposal.path, proposal.content, None)
    return Plan(f"Discarded {proposal.name}", (change,), by=answer.by)


def send(proposal: Proposal, via: str, answer: Answer) -> Plan:
    """Sends it, and returns the plan that files the draft. Only after a person confirms its text."""
    require_person(answer.by, "send a proposal", "It waits in the inbox for one.")
    if find_secrets(proposal.text):
        raise NotedeskError("The draft holds a secret.", "Redact it first.")
    if read_file(proposal.file) != proposal.content:
        raise stale(proposal.name)
    if via == "linear":
        # Python's HTTP client is slow to import, and every reading of the inbox imports this file.
        from notedesk.core.sync.proposals.linear import Linear

        place = Linear(proposal.host).file(proposal)
    else:
        place = AS_BRANCH + push(proposal)
    filed = sent_folder(proposal.host) / proposal.name
    changes = (
        Change(filed, f"sent/{proposal.name}", read_file(filed), proposal.content, 0o600),
        Change(proposal.file, proposal.path, proposal.content, None),
    )
    event = events.curation(
        "proposal", proposal.path, "sent", SENT_AS + place, proposal=proposal.id
    )
    remark = "Undo brings the draft back, but cannot recall what was sent."
    return Plan(SENT_AS + place, changes, (event,), answer.by, remark=remark)


def _item(proposal: Proposal) -> Item:
    spans = tuple((hit.start, hit.end) for hit in proposal.marks)
    text = Excerpt("What would be sent", proposal.text, marks=spans)
    choices = [
        Choice(
            "send_branch", "pushes it as a branch", partial(send, proposal, "branch"), sends=text
        ),
        Choice("dismiss", "discards it", partial(discard, proposal), label="discard"),
    ]
    if proposal.host.settings.linear_team:
        to_linear = partial(send, proposal, "linear")
        choices.insert(0, Choice("send_issue", "sends it to Linear", to_linear, sends=text))
    if proposal.marks:
        choices.insert(
            0,
            Choice(
                "apply",
                "redacts what is marked",
                partial(redact, proposal),
                stays=True,
                label="redact",
            ),
        )
    return Item(
        id=short_id("proposal", proposal.name),
        kind="proposal",
        path=proposal.path,
        why=f"This draft has not left this machine. {review_summary(proposal)}",
        group=Group.APPROVE,
        brief=count(len(spans), "mark") if spans else "ready",
        evidence=lambda: [text],
        choices=tuple(choices),
        label=proposal.title.removeprefix(PREFIX),
        facts={"draft": proposal.name, "marks": len(spans)},
        file=proposal.file,
    )
