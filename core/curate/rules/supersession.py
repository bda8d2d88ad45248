"""Rules about supersession links."""

from collections.abc import Iterator
from functools import partial

from notedesk.core.curate.combine import combine_notes
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy, Unchecked
from notedesk.core.curate.page_kinds import is_record
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.supersede import mark_superseded, says_superseded, supersede
from notedesk.core.notes.claims import MOST_CLAIMS
from notedesk.core.notes.lineage import Supersession
from notedesk.core.notes.status import ENDED, OPEN, with_status
from notedesk.core.notes.targets import is_archived
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace


def link_remedies(old: str, new: str, does: str) -> tuple[Remedy, Remedy]:
    return (
        Remedy("apply", does, "superseded", lambda editor, _: supersede(editor, old, new)),
        Remedy(
            "fold",
            "combines the old into the new and archives it",
            "folded",
            lambda editor, _: combine_notes(editor, [old], new),
            confirm=True,
        ),
    )


def _whole_links(tree: Tree) -> Iterator[tuple[Supersession, str, int, str]]:
    """Each with the note that states it, the line, and the other note."""
    for pair in tree.lineage.pairs.values():
        if (claim := pair.by_old or pair.by_new) and not pair.partial:
            speaker, other = (pair.old, pair.new) if pair.by_old else (pair.new, pair.old)
            yield pair, speaker, claim.reference.line, other


def _cycles(workspace: Workspace) -> Iterator[Finding]:
    lineage, reported = workspace.tree.lineage, set[str]()
    for pair, speaker, line, other in _whole_links(workspace.tree):
        if lineage.leads_to(pair.new, pair.old) and pair.old not in reported:
            cycle = lineage.chain(pair.old)
            reported.update(cycle)
            message = f"{' -> '.join([*cycle, pair.old])} is a cycle, so none of them is current."
            yield Finding("supersession-cycle", "error", speaker, line, message, target=other)


def _one_way_links(workspace: Workspace) -> Iterator[Finding | Unchecked]:
    tree = workspace.tree
    for path in tree.lineage.read_in_part:
        yield Unchecked.beyond(MOST_CLAIMS, "supersessions", path)
    for pair, speaker, line, other in _whole_links(tree):
        is_whole = pair.declared_by == "both" or _is_harmless(tree, pair)
        if not (is_whole or tree.lineage.leads_to(pair.new, pair.old)):
            says = "is superseded by" if pair.by_old else "supersedes"
            yield Finding(
                "one-way-supersession",
                "warning",
                speaker,
                line,
                f"It says that it {says} {other}, which does not say so.",
                target=other,
                brief="one-way",
                remedies=link_remedies(pair.old, pair.new, "completes the link"),
                other_line=1,
                label=f"{pair.old} -> {pair.new}",
                # Whoever reads the old note is told, or knows it for a note of its day.
                is_minor=bool(pair.by_old) or is_record(tree, pair.old),
            )


def _mismatches(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    declared = {p.old: p for p in tree.lineage.pairs.values() if p.by_old and not p.partial}
    marks = (x.path for x in tree.catalogue.notable if says_superseded(x.entry.mark))
    for path in filter(tree.is_note, {*declared, *tree.with_status(["superseded"]), *marks}):
        note = tree.page(path)
        pair, status = declared.get(path), note.status
        listing = tree.catalogue.own_listing(path)
        stated = note.standing is not None and note.standing.word == "superseded"
        marked = listing is not None and says_superseded(listing.entry.mark)
        if not (pair or stated or marked) or note.problem or is_archived(path):
            continue
        line = status.line if status else pair.by_old.reference.line if pair and pair.by_old else 1
        if pair and status and status.word not in ENDED:
            problem = f"It is superseded by {pair.new}, but its status is still {status.word}."
        elif listing and not (
            marked
            or says_superseded(listing.entry.text[: listing.entry.span[1]])
            or says_superseded(listing.entry.group)
            or "~~" in listing.entry.text
        ):
            problem = f"It is superseded, but its entry in {listing.page} does not say so."
        elif (
            listing
            and marked
            and not (pair or stated or says_superseded(status.text if status else ""))
        ):
            problem = f"{listing.page} marks it superseded, but the note does not say so."
        else:
            continue
        edit = partial(_mark, path, pair.new if pair else None)
        # Where only the index says so, nothing tells which of the two is right.
        is_certain = _is_settled(tree, pair) if pair else stated
        mark = Remedy("apply", "marks it everywhere", "marked", edit, mechanical=is_certain)
        yield Finding(
            "supersession-mismatch",
            "warning",
            path,
            line,
            problem,
            remedies=(mark,),
            is_minor=is_record(tree, path),
        )


def _is_settled(tree: Tree, pair: Supersession) -> bool:
    """Whether the old note names exactly one successor, and that one is in force."""
    lineage, status = tree.lineage, tree.status(pair.new)
    named = [new for new in lineage.successors[pair.old] if lineage.pairs[pair.old, new].by_old]
    if len(named) > 1 or lineage.leads_to(pair.new, pair.old) or pair.by_old is None:
        return False
    reference = pair.by_old.reference
    is_namesake = "/" in reference.target and not tree.resolver.resolve(pair.old, reference)[1]
    return not is_namesake and not (status and status.word in OPEN | (ENDED - {"superseded"}))


def _is_harmless(tree: Tree, pair: Supersession) -> bool:
    """An old note that points further down the same chain still leads its reader home."""
    lineage = tree.lineage
    further = (p for p in lineage.successors[pair.old] if lineage.pairs[pair.old, p].by_old)
    skips_ahead = not pair.by_old and any(lineage.leads_to(pair.new, p) for p in further)
    return skips_ahead or is_archived(pair.old)


def _mark(old: str, new: str | None, editor: Editor, _: str) -> None:
    if new is None and editor.note(old).status is None:
        form = editor.tree.dialect.status_form
        editor.put(old, with_status(editor.source(old), None, "superseded", form))
    mark_superseded(editor, old, new)


SUPERSESSION_CYCLE = Rule(
    "supersession-cycle",
    "error",
    _cycles,
    finds="Notes that replace each other",
    word="cycle",
    harm=Group.WARNING,
)
ONE_WAY_SUPERSESSION = Rule(
    "one-way-supersession",
    "warning",
    _one_way_links,
    finds="A link that only one note declares",
    cures="Complete it, or combine the old note into the new",
    word="link",
    harm=Group.APPROVE,
)
SUPERSESSION_MISMATCH = Rule(
    "supersession-mismatch",
    "warning",
    _mismatches,
    finds="The note, its status and its entry disagree",
    cures="**Mark it everywhere**, unless only the index says so, or the successor is in doubt",
    is_cured_in_the_index=True,
    word="mismatch",
    harm=Group.APPROVE,
)
