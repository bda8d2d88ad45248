"""The plan for each decision about a change."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.review.change import CHANGE, ChangeKind, FileChange
from notedesk.core.review.reconcile.guidance import BEGIN, block_of
from notedesk.core.review.review import Review
from notedesk.core.review.watched import merge_path_of
from notedesk.core.store import events
from notedesk.core.store.accepted import GUIDANCE
from notedesk.core.store.first_sight import is_stand_in
from notedesk.core.store.items import Answer
from notedesk.core.store.plan import Acceptance, Actor, Change, Plan, require_person


def accept(review: Review, change: FileChange, answer: Answer) -> Plan:
    now = review.text_now(change)
    return _settled(review, change, answer, now, "accepted", f"Accepted {change.path}")


def keep_in_part(review: Review, change: FileChange, answer: Answer, result: bytes | None) -> Plan:
    if result == review.text_now(change):
        return accept(review, change, answer)
    review.links.require_writable(change.key)
    return _settled(
        review, change, answer, result, "partly-reverted", f"Reverted part of {change.path}"
    )


def revert(review: Review, change: FileChange, answer: Answer) -> Plan:
    require_reviewer(answer)
    before, now, watched = (
        review.text_before(change.old_key),
        review.text_now(change),
        review.watched,
    )
    _require_revertible(review, change, before, now)
    file, old_file = watched.file(change.key), watched.file(change.old_key)
    if (rest := review.text_with_git_alone(change)) is not None:
        review.links.require_writable(change.key)
        return Plan(
            f"Reverted the uncommitted part of {change.path}",
            (Change(file, change.path, now, rest),),
            (events.curation(CHANGE, change.path, "partly-reverted", answer.why),),
            answer.by,
            accepts=(Acceptance(change.key, before),),
            remark=f"What came with git stays in {change.path}, and waits for review.",
        )
    link, remark = _lost_link(review, change, before)
    if link:
        changes = [Change(file, change.path, now, None, link_after=link)]
    elif now is not None and not change.renamed_from:
        changes = [Change(file, change.path, now, before)]
    else:
        mode = review.accepted.mode_of(change.old_key)
        changes = [Change(old_file, watched.name(change.old_key), None, before, mode)]
        changes += [Change(file, change.path, now, None)] if change.renamed_from else []
    accepts = {change.key: None, change.old_key: before}
    verb = {ChangeKind.ADDED: "Removed", ChangeKind.DELETED: "Restored"}.get(
        change.kind, "Reverted"
    )
    return Plan(
        f"{'Restored' if link else verb} {watched.name(change.old_key)}",
        tuple(changes),
        (events.curation(CHANGE, change.path, "reverted", answer.why),),
        answer.by,
        accepts=tuple(map(Acceptance._make, accepts.items())),
        remark=remark or _about_the_index(review, change),
    )


def look_back(review: Review, earlier: Mapping[str, bytes | None]) -> Plan:
    """Takes earlier texts for the accepted ones, so that what changed since waits for review."""
    changes = Review(review.workspace, earlier).differing
    keys = (key for key in changes if not _would_hide(review, key, earlier[key]))
    return Plan("", accepts=tuple(Acceptance(key, earlier[key]) for key in keys))


def _would_hide(review: Review, key: str, earlier: bytes | None) -> bool:
    """Whether a part of what is unread was already in that text."""
    if key not in review.differing or earlier is None:
        return False
    texts = review.text_before(key), earlier, review.watched.content(key)
    accepted, then, now = (set((text or b"").splitlines()) for text in texts)
    return bool((then & now) - accepted or accepted - then - now)


def with_merges_accepted(review: Review, plan: Plan, was_shown: bool) -> Plan:
    """Whoever decides one merge has read its local side. Among many, an unread edit waits."""
    decided = {
        event["path"]
        for event in plan.events
        if event.get("eventType") == events.RECONCILIATION and event["decision"] in events.FINAL
        if was_shown or event.get("localHash") == event.get("sharedHash")
    }
    if plan.by is not Actor.PERSON or not decided:
        return plan
    written = {change.file: change.after for change in plan.changes}
    accepts = []
    for key in sorted(
        key for key in {*review.differing, *decided} if merge_path_of(key) in decided
    ):
        if (file := review.watched.file(key)) in written:
            text = written[file]
            accepts.append(
                Acceptance(key, _block_accepted(review, text) if key == GUIDANCE else text)
            )
    return replace(plan, accepts=(*plan.accepts, *accepts))


def _block_accepted(review: Review, result: bytes | None) -> bytes | None:
    """A merge of the guidance shows its managed block, and nothing else of the file."""
    before = review.text_before(GUIDANCE)
    if not (before and result and BEGIN in before and BEGIN in result):
        return before
    return before.replace(block_of(before), block_of(result), 1)


def _settled(
    review: Review,
    change: FileChange,
    answer: Answer,
    result: bytes | None,
    decision: str,
    title: str,
) -> Plan:
    require_reviewer(answer)
    file = review.watched.file(change.key)
    checked = Change(file, change.path, review.text_now(change), result)
    written = () if file.is_dir() or is_stand_in(result) else (checked,)
    accepts = {change.old_key: None, change.key: result}
    event = events.curation(CHANGE, change.path, decision, answer.why)
    return Plan(
        title,
        written,
        (event,),
        answer.by,
        accepts=tuple(map(Acceptance._make, accepts.items())),
    )


def require_reviewer(answer: Answer) -> None:
    require_person(answer.by, "accept or revert a change")


def _require_revertible(
    review: Review, change: FileChange, before: bytes | None, now: bytes | None
) -> None:
    if before is None and change.kind is not ChangeKind.ADDED:
        raise NotedeskError(
            f"The accepted text of {change.path} is no longer kept.", "Edit it, or accept it."
        )
    if is_stand_in(now):
        raise NotedeskError(
            f"{change.path} cannot be read, so undo could not bring it back.",
            "Move it away, and then restore the note.",
        )
    if when := review.lost_decision(change.old_key):
        raise NotedeskError(
            f"The history of your decision on {change.path} {clock.moment(when)} is damaged, "
            "so a revert would go back too far.",
            "Go through it change by change, or accept it.",
        )
    if before is not None:
        review.links.require_writable(change.old_key)
    if change.kind is ChangeKind.ADDED or change.renamed_from:
        review.links.require_removable(change.key)


def _lost_link(review: Review, change: FileChange, before: bytes | None) -> tuple[str, str]:
    """The symlink to make, where git has one and it leads to no unseen text; and what to say."""
    if change.renamed_from or not (target := review.head.lost_link(change.file)):
        return "", ""
    text, goal = None, change.file.parent / target
    with suppress(NotedeskError):
        text = read_file(goal)
    # A file with two names is reviewed under one, so what took the other's place counts as added.
    is_reviewed = before is None and review.watched.covers(os.path.realpath(goal))
    if text is not None and (text == before or is_reviewed):
        return target, f"{change.path} is a symlink to {target} again, as git has it."
    return (
        "",
        f"Git has {change.path} as a symlink to {target}, which does not hold the accepted text.",
    )


def _about_the_index(review: Review, change: FileChange) -> str:
    catalogue = review.workspace.tree.catalogue
    if change.kind is ChangeKind.ADDED and (listings := catalogue.listings_of(change.key)):
        return f"{listings[0].page} still lists it."
    is_restored = change.kind is ChangeKind.DELETED or change.renamed_from
    if (
        is_restored
        and catalogue.main in review.differing
        and not catalogue.is_covered(change.old_key)
    ):
        return f"{catalogue.main} changed too, and does not list it."
    return ""
