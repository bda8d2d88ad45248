"""Sent proposals as items. Each is listed until its change is in shared, or a person drops it."""

from enum import StrEnum
from functools import partial

from notedesk.core.base import clock
from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import read_file
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.clone import Clone
from notedesk.core.review.reconcile.remotes import notes_remote, skills_remote
from notedesk.core.review.reconcile.sent import Sent, dropped_folder
from notedesk.core.review.reconcile.survey import Survey, Surveyed
from notedesk.core.store import events
from notedesk.core.store.items import Answer, Choice, Excerpt, Group, Item, Source
from notedesk.core.store.plan import Change, Plan, require_person
from notedesk.core.sync.proposals.proposal import PREFIX, Proposal


class SentState(StrEnum):
    OPEN = "open"
    BRANCH_DELETED = "branch-deleted"


class SentSource(Source[Surveyed]):
    def items(self) -> list[Item]:
        return sent_items(self.reading.host, self.reading.survey)


def sent_items(host: Host, survey: Survey) -> list[Item]:
    return [_item(host, fate.sent) for fate in survey.proposals if fate.is_listed]


def _state(host: Host, sent: Sent) -> SentState:
    remote = (skills_remote if sent.is_for_skills else notes_remote)(host)
    seen = Clone(remote.folder, host.cache).last_check if sent.branch else None
    is_gone = seen and seen.asked > sent.when and sent.branch not in seen.branches
    return SentState.BRANCH_DELETED if is_gone else SentState.OPEN


def _drop(proposal: Proposal, answer: Answer) -> Plan:
    require_person(answer.by, "drop a sent proposal", "It stays listed for one.")
    kept, name = dropped_folder(proposal.host) / proposal.name, proposal.name
    changes = (
        Change(kept, f"sent/dropped/{name}", read_file(kept), proposal.content, 0o600),
        Change(proposal.file, f"sent/{name}", proposal.content, None),
    )
    event = events.curation("proposal", proposal.path, "dropped", answer.why, proposal=proposal.id)
    remark = "What was sent stays where it is."
    return Plan(f"Dropped {name}", changes, (event,), answer.by, remark=remark)


def _item(host: Host, sent: Sent) -> Item:
    proposal, state = Proposal(host, sent.file, sent.content), _state(host, sent)
    day = clock.day(sent.when.astimezone())
    brief, outlook = f"sent {day}", "It is listed until its change is in shared."
    if state is SentState.BRANCH_DELETED:
        brief, outlook = (
            "branch deleted, unmerged",
            "That was deleted, and shared lacks its change.",
        )
    elif not sent.patches:
        outlook = "It has no patch to look for in shared, so it is listed until you drop it."
    return Item(
        id=short_id("sent", proposal.name),
        kind="sent",
        path=proposal.path,
        why=f"Sent on {day}{f' as {sent.place}' if sent.place else ''}. {outlook}",
        group=Group.SENT,
        brief=brief,
        evidence=lambda: [Excerpt("What was sent", proposal.text)],
        choices=(
            Choice("dismiss", "drops it from this list", partial(_drop, proposal), label="drop"),
        ),
        label=proposal.title.removeprefix(PREFIX),
        facts={"draft": proposal.name, "state": state, "sentAs": sent.place or None},
    )
