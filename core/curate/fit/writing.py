"""A fitting as a plan."""

import re
from collections import Counter
from textwrap import dedent

from notedesk.core.base.strings import count
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.fit.fitting import FitRow, Fitting
from notedesk.core.curate.fit.homes import GONE, NewHome, Treatment
from notedesk.core.curate.fit.options import PieceOptions
from notedesk.core.curate.fit.pieces import Piece, PieceKind
from notedesk.core.curate.gist import plain_words
from notedesk.core.curate.new_note import slug
from notedesk.core.curate.sections import body_for, follow_anchors, rehomed
from notedesk.core.notes.header_edit import scalar
from notedesk.core.store import events
from notedesk.core.store.plan import Actor, Plan, require_person
from notedesk.core.store.transaction import stale
from notedesk.core.text.markdown.document import BULLET

FROM_THE_INDEX = "## From the index"


def fit_plan(fitting: Fitting, by: Actor = Actor.PERSON) -> Plan:
    require_person(
        by, "fit a page", "It changes what the agent is told, so it is never unattended."
    )
    options, page = fitting.options, fitting.options.page
    editor, homes = Editor.of(options.workspace), []
    if fitting.changes_nothing:
        return Plan(f"{page} is as it was")
    if editor.content(page) != options.source.encode():
        raise stale(page)
    for outcome in fitting.outcomes:
        piece, treatment = outcome.piece, outcome.ruling.treatment
        if piece.kind is PieceKind.PROSE and outcome.home:
            _move_out(editor, options, outcome, outcome.home)
            homes.append(outcome.home.path)
        elif treatment in (Treatment.SHORTEN, Treatment.REMOVE) and not outcome.home:
            _save_entry(editor, options, outcome)
    for title, entries in fitting.sub_indexes.items():
        _list_apart(editor, fitting, title, entries)
    lines = [line for outcome in fitting.outcomes for line in (*outcome.lead, *outcome.lines)]
    lines += range(options.pieces.all[-1].end, len(options.source.lines))
    editor.put(page, options.source.rearranged(lines))
    if homes:
        follow_anchors(editor, page, homes)
    event = events.curation("over-budget", page, "fitted")
    return editor.plan(f"Fitted {page}: {summary(fitting)}", event, remark=_remark(fitting))


def summary(fitting: Fitting) -> str:
    numbers = Counter(outcome.ruling.treatment for outcome in fitting.outcomes)
    moved = sum(o.piece.kind is PieceKind.PROSE and bool(o.home) for o in fitting.outcomes)
    said = (
        (moved, "section", "", "moved out"),
        (numbers[Treatment.SHORTEN], "entry", "entries", "shortened"),
        (numbers[Treatment.SUB_INDEX], "entry", "entries", "moved to sub-indexes"),
        (numbers[Treatment.REMOVE], "entry", "entries", "removed"),
    )
    parts = [f"{count(number, one, many)} {deed}" for number, one, many, deed in said if number]
    return ", ".join(parts) or "reordered"


def _remark(fitting: Fitting) -> str:
    options = fitting.options
    if cut := fitting.first_cut:
        return f'It is still too long: nothing from "{cut.title}" on loads.'
    apart = (piece for entries in fitting.sub_indexes.values() for piece in entries)
    said = f"All of it loads now, at {fitting.share:.0%} of the limit."
    if rules := len(options.rules.intersection(apart)):
        said += f" There was no room for {count(rules, 'rule')}, which a sub-index lists."
    kept = [p for p in options.uses if fitting.ruling(p).treatment is not Treatment.SUB_INDEX]
    if options.uses and fitting.sub_indexes:
        said += f" Of {count(len(options.uses), 'entry', 'entries')} that agents read, {len(kept):,} stay."
    if options.workspace.host.holds_instructions:
        said += " What moved out loads only on demand."
    return said


def _move_out(editor: Editor, options: PieceOptions, outcome: FitRow, home: NewHome) -> None:
    piece, workspace, page = outcome.piece, options.workspace, options.page
    tree, heading = workspace.tree, piece.section.heading if piece.section else None
    lines = range(heading.end if heading else piece.start, piece.end)
    body = body_for(tree, page, options.pieces.document, lines, home.path, piece.level)
    title = rehomed(tree, page, heading.text, home.path) if heading else piece.title
    if outcome.ruling.treatment is Treatment.NOTE:
        text = options.form.text(title, home.description, body)
    else:
        editor.admit(home.path, workspace.host.file(home.path))
        text = f"{_header(outcome.ruling.treatment, piece, home)}# {title}\n\n{body}\n"
    _create(editor, home.path, text)


def _header(treatment: Treatment, piece: Piece, home: NewHome) -> str:
    if treatment is Treatment.RULE:
        return "---\npaths:\n" + "".join(f'  - "{glob}"\n' for glob in home.globs) + "---\n\n"
    if treatment is Treatment.SKILL:
        about = f"Use when the task is about: {piece.title}. {home.description}".strip()
        name = slug(home.path.split("/")[-2])
        return f"---\nname: {scalar(name)}\ndescription: {scalar(about)}\n---\n\n"
    return ""


def _create(editor: Editor, path: str, text: str) -> None:
    if editor.content(path) is not None:
        raise stale(path)
    editor.put(path, text.encode(errors="surrogateescape"))


def _save_entry(editor: Editor, options: PieceOptions, outcome: FitRow) -> None:
    """Its whole text goes into its note, unless that or the line that is left says it already."""
    piece, source = outcome.piece, editor.source(outcome.piece.note)
    left = (options.source.lines[x] if isinstance(x, int) else x for x in outcome.lines)
    known = f"{_words(source.text)}|{_words(' '.join(left))}"
    text = _unlinked(options, piece)
    if all(_words(each) in known for each in re.split(r"\n|(?<=[.!?;])\s+|\s[—–-]\s", text)):
        return
    lines = rehomed(options.workspace.tree, options.page, text, piece.note).split("\n")
    is_open = any(line == FROM_THE_INDEX for line in source.lines)
    editor.put(piece.note, source.appended(lines if is_open else [FROM_THE_INDEX, "", *lines]))


def _words(text: str) -> str:
    words = re.findall(r"\w+", re.sub(r"\]\([^)\n]{0,600}+\)", " ", text).lower())
    return f" {' '.join(words)} " if words else ""


def _unlinked(options: PieceOptions, piece: Piece) -> str:
    """An entry as a list item, with its own link as words."""
    text, link = options.pieces.text(piece), piece.link
    if link and not link.kind.is_mention:
        offset = options.pieces.document.line_starts[piece.start]
        text = text[: link.start - offset] + (link.label or link.target) + text[link.end - offset :]
    return dedent(text) if BULLET.match(text) else f"- {text.strip().strip('|').strip()}"


def _list_apart(editor: Editor, fitting: Fitting, title: str, entries: list[Piece]) -> None:
    options, lines = fitting.options, list[str]()
    (path, is_there), table = options.sub_index(title), None
    for piece in entries:
        head = None if title == GONE else _table_head(options, piece)
        if head is not table:
            lines += [
                *[""] * bool(lines),
                *(options.pieces.text(head).split("\n")[:2] if head else ()),
            ]
        table = head
        lines += (
            _unlinked(options, piece).split("\n")
            if title == GONE
            else dedent(options.pieces.text(piece)).split("\n")
        )
    body = rehomed(options.workspace.tree, options.page, "\n".join(lines), path)
    if is_there:
        editor.put(path, editor.source(path).appended(body.split("\n")))
    else:
        home = fitting.outcome(entries[0]).home
        description = plain_words(f"{title}: {home.description if home else ''}")
        _create(editor, path, options.form.text(title, description, body, "reference"))


def _table_head(options: PieceOptions, piece: Piece) -> Piece | None:
    pieces, head = options.pieces.all, None
    for each in reversed(pieces[: pieces.index(piece) + 1]) if piece.is_row else ():
        if not each.is_row or (head and each.end < head.start):
            break
        head = each
    return head
