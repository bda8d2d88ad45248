"""Turns the policy's rulings into one plan, so that one undo reverts a whole run."""

from dataclasses import replace

from notedesk.core.errors import NotedeskError
from notedesk.core.guard.verdict import screen
from notedesk.core.items import Answer
from notedesk.core.notes.source import Source, text_of
from notedesk.core.notes.transplant import transplant
from notedesk.core.notes.tree import Tree
from notedesk.core.paths import read_file
from notedesk.core.reconcile import decide
from notedesk.core.reconcile.area import WHOLE
from notedesk.core.store import events
from notedesk.core.store.plan import Change, Plan, combine
from notedesk.core.sync.policy import Act, Ruling

_DECISIONS = {
    Act.COPY: decide.take_shared,
    Act.TAKE: decide.take_shared,
    Act.MERGE: decide.merge,
    Act.KEEP: decide.keep_local,
}


def plan_run(tree: Tree, rulings: list[Ruling]) -> tuple[Plan, list[Ruling]]:
    """Also returns the rulings as planned: one that cannot be planned waits."""
    plans, planned = [], []
    for ruling in rulings:
        answer = Answer(why=f"Unattended: {ruling.reason}.", by="policy")
        try:
            if ruling.act in _DECISIONS:
                plans.append(_DECISIONS[ruling.act](ruling.case, answer))
        except NotedeskError as error:
            ruling = ruling._replace(act=Act.WAIT, reason=error.message)
        if ruling.act is Act.WAIT and not _is_on_record(ruling):
            case = ruling.case
            event = decide.decision_event(case, events.WORKLIST, answer, case.pair.local_hash)
            plans.append(Plan("", events=(event | {"recheck": "next-run"},)))
        planned.append(ruling)
    plan = combine("", [*plans, *_index_entries(tree, planned)], "policy")
    return replace(plan, remark=""), planned


def _is_on_record(ruling: Ruling) -> bool:
    """An unresolved prior also stops the Mind Maintainer from skipping the path unseen."""
    case, prior = ruling.case, ruling.case.record.prior
    if prior is None or prior.decision not in events.UNRESOLVED:
        return False
    return bool(case.hold) or prior.shared_hash == case.pair.shared_hash


def _index_entries(tree: Tree, rulings: list[Ruling]) -> list[Plan]:
    """An index that stays local still learns of the notes that arrive."""
    main = tree.catalogue.main
    notes = [ruling for ruling in rulings if ruling.case.area.name == "note"]
    index = next((ruling for ruling in notes if ruling.case.path == main), None)
    arrivals = [
        r.case.path for r in notes if r.act is Act.COPY and not tree.catalogue.covering(r.case.path)
    ]
    if not (main and arrivals and index and index.case.shared) or index.act is Act.TAKE:
        return []
    file = tree.file(main)
    if index.case.hold or tree.pages[main].problem or not index.case.area.host.contains(file):
        return []
    before, donor = read_file(file) or b"", text_of(index.case.shared.files[WHOLE])
    source = Source.decode(before, main)
    for path in arrivals:
        grown, entry = transplant(donor, source, path)
        if not screen(entry).reasons:
            source = grown
    return [Plan("", (Change(file, main, before, source.encode()),))]
