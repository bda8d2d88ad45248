"""Each pending divergence as an item: why it is here, and what each choice would do."""

from collections.abc import Iterator
from functools import partial

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.strings import count
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile import decide
from notedesk.core.review.reconcile.arrivals import with_index_entries
from notedesk.core.review.reconcile.clone import Clone
from notedesk.core.review.reconcile.divergence import Divergence, DivergenceKind, prepare_merges
from notedesk.core.review.reconcile.remotes import remotes
from notedesk.core.review.reconcile.review_files import ReviewFile, review_files
from notedesk.core.review.reconcile.shared_source import SharedSource, cause_of, commits_since_base
from notedesk.core.review.reconcile.skills import SkillsArea
from notedesk.core.review.reconcile.survey import Survey, Surveyed
from notedesk.core.store.items import (
    Changes,
    Choice,
    Concern,
    Evidence,
    Excerpt,
    Group,
    Item,
    Remark,
    Source,
)
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.seen_equal import BaseSource
from notedesk.core.text.merge.dangers import dangers, in_words
from notedesk.core.text.merge.files import doubling_notice

_MOST_NAMED = 2  # commits


class DivergenceSource(Source[Surveyed]):
    def items(self) -> list[Item]:
        return _pending_items(self.reading.host, self.reading.survey.divergences)

    def concerns(self) -> Iterator[Concern]:
        host, survey = self.reading.host, self.reading.survey
        for error in survey.failures:
            yield Concern("not compared", str(error))
        for remote in remotes(host) if not survey.failures else ():
            if not Clone(remote.folder, host.cache).exists:
                text = f"The {remote.label} have never been fetched, so nothing was compared with them."
                yield Concern("not fetched", text)
        if survey.in_shared.get(SkillsArea.name) == {}:
            yield Concern("no skills", "The skills repository offers no skill.")

    def notices(self) -> list[str]:
        return self.reading.survey.notices

    def completed(self, plan: Plan) -> Plan:
        return with_index_entries(plan, self.reading.tree, self.reading.survey.divergences)


def _pending_items(host: Host, divergences: list[Divergence]) -> list[Item]:
    pending = [divergence for divergence in divergences if divergence.is_pending]
    prepare_merges(pending)
    reviews = review_files(host) if pending else []
    return [
        divergence_item(divergence, [r for r in reviews if r.concerns(divergence.path)])
        for divergence in pending
    ]


def divergence_item(divergence: Divergence, reviews: list[ReviewFile]) -> Item:
    base = (
        {"source": divergence.base.source, "hash": divergence.base.version.hash}
        if divergence.base
        else None
    )
    return Item(
        id=divergence.id,
        kind=divergence.kind,
        path=divergence.local_path,
        why=_why(divergence),
        group=_group(divergence),
        brief=_brief(divergence),
        evidence=partial(_evidence, divergence, reviews),
        choices=_choices(divergence),
        refusal=_refusal(divergence),
        label=divergence.label,
        merge=SharedSource(divergence),
        facts={
            "subject": divergence.area.name,
            "skipped": divergence.skipped,
            "held": divergence.hold is not None,
            "base": base,
            "localHash": divergence.pair.local_hash,
            "sharedHash": divergence.pair.shared_hash,
            "flags": divergence.flags,
            "doubled": divergence.doubled,
            "renamedTo": divergence.moved_to,
            "sharedPath": divergence.path,
            "reviewFiles": [review.name for review in reviews],
        },
    )


def _group(divergence: Divergence) -> Group:
    if divergence.hold and divergence.hold.own.get("deferred"):
        return Group.DEFERRED
    if divergence.flags or divergence.rewritten or divergence.is_values_file or divergence.obstacle:
        return Group.DECIDE
    if divergence.kind in (DivergenceKind.NEW, DivergenceKind.UPDATE):
        return Group.DECIDE if divergence.copy_of else Group.CLEAN
    if (
        divergence.host_owned
        and divergence.kind is not DivergenceKind.REMOVED
        and not divergence.hold
    ):
        return Group.HOST_OWNED
    is_sure = (
        divergence.kind is DivergenceKind.MERGEABLE
        and divergence.base
        and divergence.base.source is not BaseSource.GUESSED
    )
    return Group.CLEAN if is_sure and not divergence.doubled else Group.DECIDE


def _brief(divergence: Divergence) -> str:
    if divergence.pair.problem or divergence.obstacle:
        return "cannot be written"
    if divergence.flags:
        return "flagged by the guard"
    if divergence.copy_of:
        return f"repeats {divergence.copy_of}"
    if divergence.kind is DivergenceKind.REMOVED:
        return (
            "renamed in shared"
            if divergence.moved_to
            else f"deleted {'here' if divergence.shared else 'in shared'}"
        )
    added, removed = divergence.summary.added, divergence.summary.removed
    size = f"+{added} -{removed}" if removed else f"+{added}"
    if divergence.kind is DivergenceKind.CONFLICT:
        size = f"{divergence.open_count} to decide"
    elif divergence.mode_changes and not (added or removed):
        size = "a file's mode"
    elif divergence.doubled:
        size = "doubles a line"
    elif divergence.only_local_changed:
        size = "only local changed"
    elif divergence.kind is DivergenceKind.MERGEABLE and not divergence.skipped:
        size += ", keeps yours"
    last = divergence.record.last_final
    if divergence.hold or not (divergence.skipped and last):
        return f"deferred, {size}" if divergence.hold else size
    by_sync = last.own.get("by") == Actor.POLICY and not divergence.record.is_automatic(last)
    return "kept by sync" if by_sync else f"skipped unseen, {size}"


def _caution(divergence: Divergence) -> str:
    if divergence.flags:
        places = in_words(dangers(divergence.files))
        return f"Careful: the shared version brings {places or ', '.join(divergence.flags)}."
    if divergence.rewritten:
        return "The shared repository's history was rewritten, and has lost the version that this rests on."
    return ""


def _refusal(divergence: Divergence) -> str:
    if divergence.pair.problem:
        return divergence.pair.problem
    return "It has conflicts; open it to decide them." if divergence.open_count else ""


def _why(divergence: Divergence) -> str:
    parts = (_caution, _situation, _modes, _provenance, _doubling)
    return " ".join(filter(None, (*(part(divergence) for part in parts), divergence.obstacle)))


def _situation(divergence: Divergence) -> str:
    if divergence.pair.problem:
        return divergence.pair.problem
    if divergence.copy_of:
        return (
            f"This is new in the shared repository, but it repeats {divergence.copy_of}, which was "
            "deleted or changed here. That note may be getting a new name."
        )
    if divergence.kind is DivergenceKind.NEW:
        return "The shared repository has this, and this machine never had it."
    if divergence.kind is DivergenceKind.REMOVED:
        if divergence.shared:
            return "This machine no longer has it, and the shared repository still does."
        edited = not (
            divergence.base and divergence.base.version.hash == divergence.pair.local_hash
        )
        what = f"renamed this to {divergence.moved_to}" if divergence.moved_to else "deleted this"
        has = "has" if edited else "has no"
        return f"The shared repository {what}. The local copy {has} edits of its own."
    if divergence.base is None:
        return "The sides differ, and no earlier version is known, so this is a two-way view."
    if divergence.base.when is None and divergence.kind is DivergenceKind.UPDATE:
        return "Local is still as it was first written, and the shared repository has its own."
    when = clock.day(divergence.base.when)
    since = {
        BaseSource.REVIEWED: f"since it was last settled on {when}",
        BaseSource.HISTORY: f"since the shared version of {when}",
        BaseSource.PROPOSED: f"since your proposal, which shared took on {when}",
        BaseSource.GUESSED: f"since the shared version of {when} (a guess: it is the nearest to local)",
    }[divergence.base.source]
    if divergence.only_local_changed:
        return f"Only local changed {since}."
    if divergence.kind is DivergenceKind.UPDATE:
        return f"Only the shared repository changed it {since}."
    return f"This machine and the shared repository both changed it {since}."


def _doubling(divergence: Divergence) -> str:
    return doubling_notice(divergence.doubled)


def _modes(divergence: Divergence) -> str:
    return " ".join(
        f"Shared makes {name} {'executable' if runs else 'no longer executable'}."
        for name, runs in divergence.mode_changes.items()
    )


def _provenance(divergence: Divergence) -> str:
    if hold := divergence.hold:
        how = "A decision was undone" if "undoes" in hold.own else "It was deferred"
        return f"{how} on {clock.day(clock.parse_timestamp(hold.timestamp))}."
    if divergence.skipped and (last := divergence.record.last_final):
        when = clock.day(clock.parse_timestamp(last.timestamp))
        return f"The merge was skipped on {when} without a person seeing it."
    return ""


def _choices(divergence: Divergence) -> tuple[Choice, ...]:
    defer = Choice("defer", "leaves it for later", partial(decide.defer, divergence))
    if divergence.pair.problem:
        return (defer,)
    keeps = "keeps local as it is" if divergence.local else "leaves it absent here"
    takes = _what_taking_does(divergence)
    choices = (
        Choice("keep_local", keeps, partial(decide.keep_local, divergence)),
        Choice("take_shared", takes, partial(decide.take_shared, divergence)),
        defer,
    )
    if divergence.open_count or divergence.is_deletion:
        return choices
    merges = {
        DivergenceKind.MERGEABLE: "merges both",
        DivergenceKind.REMOVED: "moves it, with its edits",
    }.get(divergence.kind, takes)
    return (Choice("apply", merges, partial(decide.merge, divergence)), *choices)


def _what_taking_does(divergence: Divergence) -> str:
    if divergence.shared:
        return "replaces local with shared" if divergence.local else "copies it here"
    return "moves it, without its edits" if divergence.moved_to else "deletes the local copy"


def _evidence(divergence: Divergence, reviews: list[ReviewFile]) -> list[Evidence]:
    evidence: list[Evidence] = []
    for danger in dangers(divergence.files)[:1] if divergence.flags else ():
        file = next(file for file in divergence.files if file.name == danger.file)
        evidence.append(Excerpt(f"Shared: {danger}", text_of(file.shared), danger.line))
    commits = commits_since_base(divergence)
    evidence += [Remark(f"Shared: {cause_of(commit)}") for commit in commits[:_MOST_NAMED]]
    if more := len(commits[_MOST_NAMED:]):
        evidence.append(
            Remark(f"And {count(more, 'earlier commit')}. Resolve names those of each change.")
        )
    if divergence.hold and divergence.hold.rationale and "undoes" not in divergence.hold.own:
        evidence.append(Remark(f"Deferred: {divergence.hold.rationale}"))
    if warning := decide.still_listed(divergence):
        evidence.append(Remark(warning))
    if reviews:
        evidence.append(
            Remark(f"The Mind Maintainer left {', '.join(r.name for r in reviews)} (below).")
        )
    if not divergence.pair.problem:
        evidence += [
            Changes(file.name, file.shown, file.name or divergence.path)
            for file in divergence.files
        ]
    return evidence + [Excerpt(review.name, review.text) for review in reviews]


def last_compared(survey: Survey) -> str:
    if not (survey.ref and survey.fetched):
        return "There is no shared version to compare with."
    return f"Compared with shared commit {survey.ref[:7]}, fetched {clock.ago(survey.fetched)}."
