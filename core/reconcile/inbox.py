"""Each pending case as an item: why it is here, and what each choice would do."""

from functools import partial

from notedesk.core import clock
from notedesk.core.items import Changes, Choice, Evidence, Excerpt, Group, Item, Remark
from notedesk.core.reconcile import decide
from notedesk.core.reconcile.case import Case
from notedesk.core.reconcile.review_files import ReviewFile, review_files
from notedesk.core.reconcile.survey import Survey
from notedesk.core.settings.host import Host
from notedesk.core.text import listing, shorten


def reconciliation_items(host: Host, cases: list[Case]) -> list[Item]:
    pending = [case for case in cases if case.is_pending]
    reviews = review_files(host) if pending else []
    return [case_item(case, [r for r in reviews if r.concerns(case.path)]) for case in pending]


def case_item(case: Case, reviews: list[ReviewFile]) -> Item:
    base = {"source": case.base.source, "hash": case.base.version.hash} if case.base else None
    return Item(
        case.id,
        case.kind,
        case.path,
        " ".join(
            filter(
                None,
                (
                    _caution(case),
                    _situation(case),
                    _modes(case),
                    _provenance(case),
                    doubling(case),
                    case.obstacle,
                ),
            )
        ),
        _group(case),
        _brief(case),
        partial(_evidence, case, reviews),
        _choices(case),
        case.pair.problem or ("It has conflicts; open it to decide them." * bool(case.open_count)),
        case.label,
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
    captions = {"reviewed": when, "history": f"shared as of {when}"}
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
    if case.kind in ("new", "update"):
        return Group.CLEAN
    if case.host_owned and case.kind != "removed" and not case.hold:
        return Group.HOST_OWNED
    is_sure = case.kind == "mergeable" and case.base and case.base.source != "guessed"
    return Group.CLEAN if is_sure and not case.doubled else Group.DECIDE


def _brief(case: Case) -> str:
    if case.pair.problem or case.obstacle:
        return "cannot be written"
    if case.flags:
        return "flagged by the guard"
    if case.kind == "removed":
        return (
            "renamed in shared"
            if case.moved_to
            else f"deleted {'here' if case.shared else 'in shared'}"
        )
    added, removed = case.incoming
    size = f"+{added}" + f" -{removed}" * bool(removed)
    if case.kind == "conflict":
        size = f"{case.open_count} to decide"
    elif case.mode_changes and not (added or removed):
        size = "a file's mode"
    elif case.doubled:
        size = "doubles a line"
    elif case.only_local_changed:
        size = "only local changed"
    elif case.kind == "mergeable" and not case.skipped:
        size += ", keeps yours"
    last = case.record.last_final
    if case.hold or not (case.skipped and last):
        return "on hold, " * bool(case.hold) + size
    by_sync = last.own.get("by") == "policy" and not case.record.is_automatic(last)
    return "kept by sync" if by_sync else f"skipped unseen, {size}"


def _caution(case: Case) -> str:
    if case.flags:
        return f"Careful: shared brings {', '.join(case.flags)}."
    return (
        "Shared history was rewritten, and has lost the version that this rests on."
        * case.rewritten
    )


def _situation(case: Case) -> str:
    if case.pair.problem:
        return case.pair.problem
    if case.kind == "new":
        return "Shared has this, and this host never had it."
    if case.kind == "removed":
        if case.shared:
            return "This host no longer has it, and shared still does."
        edited = not (case.base and case.base.version.hash == case.pair.local_hash)
        what = f"renamed this to {case.moved_to}" if case.moved_to else "deleted this"
        return f"Shared {what}. The local copy {'has' if edited else 'has no'} edits of its own."
    if case.base is None:
        return "The sides differ, and no earlier version is known, so this is a two-way view."
    if case.base.when is None and case.kind == "update":
        return "Local is still as it was first written, and shared has its own."
    when = clock.day(case.base.when)
    since = {
        "reviewed": f"since it was last settled on {when}",
        "history": f"since the shared version of {when}",
        "guessed": f"since the shared version of {when} (a guess: it is the nearest to local)",
    }[case.base.source]
    if case.only_local_changed:
        return f"Only local changed {since}."
    return f"{'Only shared' if case.kind == 'update' else 'Local and shared both'} changed {since}."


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
    if not case.open_count and (case.kind != "removed" or case.moved_to):
        does = {"mergeable": "merges both", "removed": "moves it, with its edits"}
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
