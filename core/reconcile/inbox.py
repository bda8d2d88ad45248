"""Each pending case as an item: why it is here, and what each choice would do."""

from functools import partial

from notedesk.core import clock
from notedesk.core.items import Changes, Choice, Evidence, Excerpt, Group, Item, Remark
from notedesk.core.reconcile import decide
from notedesk.core.reconcile.case import Case, State, prepare_merges
from notedesk.core.reconcile.review_files import ReviewFile, review_files
from notedesk.core.reconcile.sightings import BaseSource
from notedesk.core.reconcile.survey import Survey
from notedesk.core.settings.host import Host
from notedesk.core.text import listing, shorten


def reconciliation_items(host: Host, cases: list[Case]) -> list[Item]:
    pending = [case for case in cases if case.is_pending]
    prepare_merges(pending)
    reviews = review_files(host) if pending else []
    return [case_item(case, [r for r in reviews if r.concerns(case.path)]) for case in pending]


def case_item(case: Case, reviews: list[ReviewFile]) -> Item:
    base = {"source": case.base.source, "hash": case.base.version.hash} if case.base else None
    return Item(
        id=case.id,
        kind=case.kind,
        path=case.path,
        why=_why(case),
        group=_group(case),
        brief=_brief(case),
        evidence=partial(_evidence, case, reviews),
        choices=_choices(case),
        refusal=_refusal(case),
        label=case.label,
        facts={
            "subject": case.area.name,
            "skipped": case.skipped,
            "held": case.hold is not None,
            "base": base,
            "localHash": case.pair.local_hash,
            "sharedHash": case.pair.shared_hash,
            "flags": case.flags,
            "doubled": case.doubled,
            "renamedTo": case.moved_to,
            "reviewFiles": [review.name for review in reviews],
        },
    )


def base_caption(case: Case) -> str:
    if case.base is None:
        return "none known"
    when = clock.day(case.base.when)
    captions = {BaseSource.REVIEWED: when, BaseSource.HISTORY: f"shared as of {when}"}
    return captions.get(case.base.source, f"guessed: shared as of {when}")


def doubling(case: Case) -> str:
    names = listing([f'"{shorten(entry, 50)}"' for entry in case.doubled], 3)
    return f"Both sides added {names}, so the merge has it twice." if names else ""


def shared_caption(case: Case) -> str:
    commit = case.past[0].commit if case.past else None
    return f"{commit.id[:7]}, {clock.day(commit.when)}" if commit else ""


def _group(case: Case) -> Group:
    if case.hold and case.hold.own.get("deferred"):
        return Group.DEFERRED
    if case.flags or case.rewritten or case.is_values_file or case.obstacle:
        return Group.DECIDE
    if case.kind in (State.NEW, State.UPDATE):
        return Group.CLEAN
    if case.host_owned and case.kind is not State.REMOVED and not case.hold:
        return Group.HOST_OWNED
    is_sure = (
        case.kind is State.MERGEABLE and case.base and case.base.source is not BaseSource.GUESSED
    )
    return Group.CLEAN if is_sure and not case.doubled else Group.DECIDE


def _brief(case: Case) -> str:
    if case.pair.problem or case.obstacle:
        return "cannot be written"
    if case.flags:
        return "flagged by the guard"
    if case.kind is State.REMOVED:
        return (
            "renamed in shared"
            if case.moved_to
            else f"deleted {'here' if case.shared else 'in shared'}"
        )
    added, removed = case.summary.added, case.summary.removed
    size = f"+{added} -{removed}" if removed else f"+{added}"
    if case.kind is State.CONFLICT:
        size = f"{case.open_count} to decide"
    elif case.mode_changes and not (added or removed):
        size = "a file's mode"
    elif case.doubled:
        size = "doubles a line"
    elif case.only_local_changed:
        size = "only local changed"
    elif case.kind is State.MERGEABLE and not case.skipped:
        size += ", keeps yours"
    last = case.record.last_final
    if case.hold or not (case.skipped and last):
        return f"on hold, {size}" if case.hold else size
    by_sync = last.own.get("by") == "policy" and not case.record.is_automatic(last)
    return "kept by sync" if by_sync else f"skipped unseen, {size}"


def _caution(case: Case) -> str:
    if case.flags:
        return f"Careful: shared brings {', '.join(case.flags)}."
    if case.rewritten:
        return "Shared history was rewritten, and has lost the version that this rests on."
    return ""


def _refusal(case: Case) -> str:
    if case.pair.problem:
        return case.pair.problem
    return "It has conflicts; open it to decide them." if case.open_count else ""


def _why(case: Case) -> str:
    parts = (_caution, _situation, _modes, _provenance, doubling)
    return " ".join(filter(None, (*(part(case) for part in parts), case.obstacle)))


def _situation(case: Case) -> str:
    if case.pair.problem:
        return case.pair.problem
    if case.kind is State.NEW:
        return "Shared has this, and this host never had it."
    if case.kind is State.REMOVED:
        if case.shared:
            return "This host no longer has it, and shared still does."
        edited = not (case.base and case.base.version.hash == case.pair.local_hash)
        what = f"renamed this to {case.moved_to}" if case.moved_to else "deleted this"
        return f"Shared {what}. The local copy {'has' if edited else 'has no'} edits of its own."
    if case.base is None:
        return "The sides differ, and no earlier version is known, so this is a two-way view."
    if case.base.when is None and case.kind is State.UPDATE:
        return "Local is still as it was first written, and shared has its own."
    when = clock.day(case.base.when)
    since = {
        BaseSource.REVIEWED: f"since it was last settled on {when}",
        BaseSource.HISTORY: f"since the shared version of {when}",
        BaseSource.GUESSED: f"since the shared version of {when} (a guess: it is the nearest to local)",
    }[case.base.source]
    if case.only_local_changed:
        return f"Only local changed {since}."
    who = "Only shared" if case.kind is State.UPDATE else "Local and shared both"
    return f"{who} changed {since}."


def _modes(case: Case) -> str:
    return " ".join(
        f"Shared makes {name} {'executable' if runs else 'no longer executable'}."
        for name, runs in case.mode_changes.items()
    )


def _provenance(case: Case) -> str:
    if hold := case.hold:
        how = "A decision was undone" if "undoes" in hold.own else "It was put on hold"
        return f"{how} on {clock.day(clock.parse_timestamp(hold.timestamp))}."
    if case.skipped and (last := case.record.last_final):
        when = clock.day(clock.parse_timestamp(last.timestamp))
        return f"The merge was skipped on {when} without a person seeing it."
    return ""


def _choices(case: Case) -> tuple[Choice, ...]:
    defer = Choice("defer", "holds it for later", partial(decide.defer, case))
    if case.pair.problem:
        return (defer,)
    keeps = "keeps local as it is" if case.local else "leaves it absent here"
    takes = "replaces local with shared" if case.local else "copies it here"
    choices = [
        Choice("keep_local", keeps, partial(decide.keep_local, case)),
        Choice(
            "take_shared",
            takes
            if case.shared
            else "moves it, without its edits"
            if case.moved_to
            else "deletes the local copy",
            partial(decide.take_shared, case),
        ),
        defer,
    ]
    if not case.open_count and (case.kind is not State.REMOVED or case.moved_to):
        does = {State.MERGEABLE: "merges both", State.REMOVED: "moves it, with its edits"}
        choices.insert(0, Choice("apply", does.get(case.kind, takes), partial(decide.merge, case)))
    return tuple(choices)


def _evidence(case: Case, reviews: list[ReviewFile]) -> list[Evidence]:
    evidence: list[Evidence] = []
    if case.past:
        evidence.append(Remark(f'Shared: "{case.past[0].commit.subject}" ({shared_caption(case)})'))
    if case.hold and case.hold.rationale and "undoes" not in case.hold.own:
        evidence.append(Remark(f"On hold: {case.hold.rationale}"))
    if warning := decide.still_listed(case):
        evidence.append(Remark(warning))
    if reviews:
        evidence.append(
            Remark(f"The maintainer left {', '.join(r.name for r in reviews)} (below).")
        )
    if not case.pair.problem:
        evidence += [Changes(file.name, file.shown) for file in case.files]
    return evidence + [Excerpt(review.name, review.text) for review in reviews]


def last_compared(survey: Survey) -> str:
    if not (survey.ref and survey.fetched):
        return "There is no shared version to compare with."
    return f"Compared with shared commit {survey.ref[:7]}, fetched {clock.ago(survey.fetched)}."
