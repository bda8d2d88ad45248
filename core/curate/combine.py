"""Makes several notes one. Where they nearly agree, a person chooses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from notedesk.core.base.hashing import short_id
from notedesk.core.base.strings import count, listing, one_line, shorten
from notedesk.core.curate.combining import Combined, GivenNote, combined
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_add import add_entry
from notedesk.core.curate.index_edit import mark_entry, remove_entries
from notedesk.core.curate.index_leave import keep_mark, take_out
from notedesk.core.curate.kept_entry import without_kept
from notedesk.core.curate.moves import move_all
from notedesk.core.curate.relink import redirect, relinked, retarget
from notedesk.core.curate.sentences import Span
from notedesk.core.curate.supersede import check_linkable
from notedesk.core.curate.unlink import Unlinkings
from notedesk.core.curate.weaving import MARKERS
from notedesk.core.notes.claims import Claimant
from notedesk.core.notes.document import document_of
from notedesk.core.notes.labels import with_label
from notedesk.core.notes.note import Note
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.targets import ARCHIVE, is_archived
from notedesk.core.store import events
from notedesk.core.store.items import Answer, ContestedError, MergeSource, SideName, SideNames
from notedesk.core.store.plan import Plan, handed_over
from notedesk.core.text.guard.masking import Masker
from notedesk.core.text.markdown.anchors import anchor_key, fragment_of
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.edits import edits
from notedesk.core.text.merge.files import WHOLE, FileMerge, Files, as_files
from notedesk.core.text.merge.model import Hunk, Merge, conflict, same

if TYPE_CHECKING:  # rules offer to combine, and `check` opens no draft
    from notedesk.core.text.merge.draft import Draft

_MOST_QUOTED = 5
_LONGEST_QUOTE = 300


def combine_notes(editor: Editor, paths: Sequence[str], keeper: str) -> None:
    """Add to `keeper` whatever only the others say, and archive them."""
    for path in paths:
        check_linkable(editor.tree, path, keeper)
    given = [_given(editor, path, dict.fromkeys(paths, keeper)) for path in paths]
    for each in given:
        _follow_title(editor, each.note)
    _step_aside(editor, paths, keeper)
    if _passing_on_a_pin(editor, paths, keeper):
        editor.put(keeper, with_label(editor.source(keeper), "pinned", "true"))
    source = editor.source(keeper)
    result = combined(source.text, given)
    if result.rivals:
        raise ContestedError(
            _quoted(result, keeper, Masker(source.text, *(each.text for each in given))),
            "Choose in the workbench, with F in Notes; or make the notes agree first.",
            partial(_Contest, editor, paths, keeper, source, result),
        )
    _write(editor, keeper, source, result.text)


def combination_plan(editor: Editor, paths: Sequence[str], keeper: str, why: str = "") -> Plan:
    folded = (events.curation("note", path, "folded", why, successor=keeper) for path in paths)
    pinned = _passing_on_a_pin(editor, paths, keeper)
    remark = f"{keeper} takes over the pin of {listing(pinned)}." if pinned else ""
    return editor.plan(f"Combined {listing(list(paths))} into {keeper}", *folded, remark=remark)


def _passing_on_a_pin(editor: Editor, paths: Sequence[str], keeper: str) -> list[str]:
    """What agents were given in full must not stop reaching them."""
    pinned = [path for path in paths if editor.tree.page(path).pinned and not is_archived(path)]
    return [] if editor.tree.page(keeper).pinned else pinned


def _given(editor: Editor, path: str, moves: dict[str, str]) -> GivenNote:
    tree, note, keeper = editor.tree, editor.note(path), moves[path]
    standing = {
        claim.reference.line - 1
        for claim in note.claims
        if (claim.side is Claimant.OLD and not claim.partial)
        or tree.lineage.resolve(path, claim.reference) in (keeper, *moves)
    }
    if note.status and note.status.form in (PropertyForm.LINE, PropertyForm.SECTION):
        standing.add(note.status.line - 1)
    text = without_kept(relinked(tree, editor.source(path), path, keeper, moves)).text
    return GivenNote(note, text, standing)


def _follow_title(editor: Editor, note: Note) -> None:
    """The title is the one heading that does not go along, so a link to it leads to the whole note."""
    tree, title = editor.tree, anchor_key(note.heading)
    for page in tree.linking_to(note.path) if title else ():
        source = editor.source(page)
        document = document_of(source.text)
        for link in reversed(document.links):
            is_to_it = link.kind.is_url and tree.resolver.resolve(page, link)[0] == note.path
            if is_to_it and anchor_key(fragment_of(document, link)) == title:
                line, bare = source.lines[link.line - 1], link.target.partition("#")[0]
                after = line[link.column + len(link.target) :]
                source = source.with_line(link.line - 1, line[: link.column] + bare + after)
        editor.put(page, source)


def _step_aside(editor: Editor, paths: Sequence[str], keeper: str) -> None:
    """Links to them lead to `keeper`, which is listed if any of them was."""
    catalogue = editor.tree.catalogue
    homes = {path: path if is_archived(path) else ARCHIVE + path for path in paths}
    # An entry that stays is the old note's, and the kept note must not link to itself.
    following = {path: {keeper} for path in paths}
    for path in paths:
        if take_out(editor, path):
            remove_entries(editor, path)  # what only mentions it
        else:
            keep_mark(editor, path)
            mark_entry(editor, path, "archived", always=True)
            following[path] |= {x.page for x in catalogue.listings_of(path) if x.entry.leads}
    for path, home in homes.items():
        redirect(editor, path, keeper)
        for page in sorted(following[path] - {path}):
            retarget(editor, page, path, home)
    move_all(editor, {old: new for old, new in homes.items() if old != new}, redirecting=False)
    if any(map(catalogue.is_covered, paths)) and not catalogue.is_covered(keeper):
        add_entry(editor, keeper, editor.note(keeper).summary)


def _write(editor: Editor, keeper: str, source: EditableText, text: str) -> None:
    lines = EditableText(text).lines
    changed = edits(source.lines, lines)
    written = source.spliced(
        Splice(e.start, e.end, lines[e.new_start : e.new_end]) for e in changed
    )
    own_links = Unlinkings(editor.tree, keeper, written)
    own_links.targets = {keeper}
    own_links.only = {at + 1 for edit in changed for at in range(edit.new_start, edit.new_end)}
    editor.put(keeper, own_links.result())


def _quoted(result: Combined, keeper: str, mask: Masker) -> str:
    def quote(place: str, text: str) -> str:
        return f"  {place}: {shorten(one_line(mask(text)), _LONGEST_QUOTE)}"

    pairs = [
        f"{quote(keeper, result.text[slice(*rival.span)])}\n"
        f"{quote(f'{path}:{rival.line}', rival.text)}"
        for path, rival in {(r.span, r.text): (path, r) for path, r in result.rivals}.values()
    ]
    rest = [f"And {len(pairs) - _MOST_QUOTED} more."] * (len(pairs) > _MOST_QUOTED)
    heading = f"The notes disagree in {count(len(pairs), 'sentence')}, so nothing was changed."
    return "\n\n".join([heading, *pairs[:_MOST_QUOTED], *rest]) + "\n"


class _Contest(MergeSource):
    """The combined note on both sides, with each contested sentence on a line of its own."""

    def __init__(
        self,
        editor: Editor,
        paths: Sequence[str],
        keeper: str,
        source: EditableText,
        result: Combined,
        applier: Host,
    ) -> None:
        super().__init__(id=short_id("combine", editor.host.state, keeper, *paths), path=keeper)
        self._editor, self._paths, self._applier = editor, paths, applier
        self._source, self._result = source, result

    @property
    def sides(self) -> Difference[Files]:
        return as_files(Difference(None, self.files[0].local, self.files[0].shared))

    @property
    def names(self) -> SideNames:
        others = listing(list(dict.fromkeys(path for path, _ in self._result.rivals)))
        return SideNames(SideName("Kept", self.path), SideName("Before"), SideName("Other", others))

    @cached_property
    def files(self) -> list[FileMerge]:
        hunks = tuple(hunk for hunk, _ in self._pieces)
        local = "".join(hunk.local for hunk in hunks).encode(errors="surrogateescape")
        shared = "".join(hunk.shared for hunk in hunks).encode(errors="surrogateescape")
        return [FileMerge(WHOLE, local, shared, Merge(hunks, has_base=False), whole=False)]

    def plan(self, draft: "Draft", answer: Answer) -> Plan:
        draft.contents(self.label)  # refuses while any is undecided
        chosen = zip(map(draft.text, draft.hunks), self._pieces, strict=True)
        text = "".join(own and own.removesuffix("\n") + ending for own, (_, ending) in chosen)
        _write(self._editor, self.path, self._source, text)
        plan = combination_plan(self._editor, self._paths, self.path, answer.why)
        host = self._editor.host
        return plan if host.state == self._applier.state else handed_over(plan, host, self._applier)

    def doubled(self, draft: "Draft") -> list[str]:
        return []  # two near sentences are both kept only on purpose

    @cached_property
    def _pieces(self) -> list[tuple[Hunk, str]]:
        """Each with what stands in the note in place of its last line feed."""
        return list(self._cut())

    def _cut(self) -> Iterator[tuple[Hunk, str]]:
        text, position = self._result.text, 0
        rivals: dict[Span, dict[str, None]] = defaultdict(dict)
        for _, rival in self._result.rivals:
            rivals[rival.span][rival.text] = None
        for (start, end), others in sorted(rivals.items()):
            opening = text[text.rfind("\n", 0, start) + 1 : start]
            marker = opening if MARKERS.fullmatch(opening) else ""
            if before := text[position : start - len(marker)]:
                own = before.removesuffix("\n") if before.endswith("\n") else before.rstrip(" ")
                yield same(f"{own}\n"), before.removeprefix(own)
            spaces = len(text[end:]) - len(text[end:].lstrip(" \t"))
            position = end + spaces + text.startswith("\n", end + spaces)
            theirs = "".join(f"{marker}{other}\n" for other in others)
            yield conflict("", f"{marker}{text[start:end]}\n", theirs), text[end:position]
        if text[position:]:
            yield same(text[position:]), "\n"
