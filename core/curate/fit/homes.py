"""Where each piece could go. It is all found at the start, so that no key waits for a file."""

import os
import posixpath
from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from notedesk.core.curate.fit.pieces import PagePieces, Piece, PieceKind
from notedesk.core.curate.gist import description_of
from notedesk.core.curate.limits import PageLimit
from notedesk.core.curate.new_note import slug
from notedesk.core.curate.sections import NoteForm
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.targets import loose, stem
from notedesk.core.text.markdown.blocks import BlockKind
from notedesk.core.text.markdown.document import parse
from notedesk.core.text.markdown.links import LinkKind

OLDER, GONE = "Older notes", "Entries whose notes are gone"
_LARGEST_TOPIC = 40  # entries under one heading; more have little in common


class Treatment(StrEnum):
    KEEP = "keep"
    SHORTEN = "shorten"
    NOTE = "to a note"
    RULE = "to a rule"
    SKILL = "to a skill"
    PAGE = "to a page"
    SUB_INDEX = "sub-index"
    REMOVE = "drop entry"


class NewHome(NamedTuple):
    path: str
    description: str = ""
    globs: tuple[str, ...] = ()  # of a rule: the files for which it loads


def homes_of(
    host: Host, pieces: PagePieces, piece: Piece, form: NoteForm, limit: PageLimit
) -> dict[Treatment, NewHome]:
    """For prose. The one that suits it best is first."""
    start = piece.section.heading.end if piece.section else piece.start
    text = "\n".join(pieces.document.lines[start : piece.end])
    if not text.strip():
        return {}
    description = description_of(text, piece.title)
    # A subsection's few words mean little away from its parent's.
    is_bare = piece.group and piece.group.heading.level > 1 and len(piece.title.split()) < 3
    title = f"{piece.title} {piece.group.title}" if piece.group and is_bare else piece.title
    if not host.holds_instructions:
        return {Treatment.NOTE: NewHome(form.path(title, beside=pieces.page), description)}
    name, folder = slug(title) or "notes", posixpath.dirname(pieces.page)
    page = NewHome(form.free(posixpath.join(folder, "docs", f"{name}.md")), description)
    homes, agent, is_personal = {}, limit.agent, host.tree == host.account.home
    if agent and agent.rules_folder and not is_personal and (globs := _globs(host, folder, text)):
        path = form.free(f"{agent.rules_folder}/{name}.md")
        homes[Treatment.RULE] = NewHome(path, description, globs)
    if not _is_a_procedure(text):
        homes[Treatment.PAGE] = page
    if agent and agent.skills_folder and name.isascii():
        skills = f"{folder}/skills" if is_personal else agent.skills_folder
        homes[Treatment.SKILL] = NewHome(f"{form.free(f'{skills}/{name}')}/SKILL.md", description)
    return homes | {Treatment.PAGE: page}


def _is_a_procedure(text: str) -> bool:
    """Numbered steps, and commands to run."""
    document = parse(text)
    has_commands = document.code or any(" " in span.target for span in document.references)
    return bool(has_commands) and any(block.kind is BlockKind.STEPS for block in document.blocks)


def _globs(host: Host, folder: str, text: str) -> tuple[str, ...]:
    """If the text is about one folder: it names several paths that are there, and none elsewhere."""
    spans = {
        x.target for x in parse(text).references if x.kind is LinkKind.CODE and "/" in x.target
    }
    paths = (posixpath.normpath(posixpath.join(folder, span)) for span in spans)
    cited = [p for p in paths if p[0] not in "/~." and os.path.exists(host.tree / p)]
    common = posixpath.commonpath(cited) if cited[1:] else ""
    return (f"{common}/**",) if common and os.path.isdir(host.tree / common) else ()


def topics_of(pieces: PagePieces) -> dict[Piece, str]:
    """For each entry, its sub-index's title: by its heading, or else by how its name begins."""
    entries = [piece for piece in pieces.all if piece.kind is PieceKind.ENTRY]
    names = {e: [w for w in loose(stem(e.note)).split("-") if w[:1].isalpha()] for e in entries}
    # A word that opens most names, or that is the note's type, tells none from another.
    openers = Counter(words[0] for words in names.values() if words)
    for entry, words in names.items():
        kind = pieces.tree.page(entry.note).field("type") if pieces.tree.has(entry.note) else ""
        if words and (words[0] == kind.lower() or openers[words[0]] * 2 > len(entries)):
            del words[0]
    shared: dict[str, list[str]] = {}
    for words in (words for words in names.values() if words and words[0][1:]):
        known = shared.setdefault(words[0], words)
        shared[words[0]] = posixpath.commonpath(["/".join(known), "/".join(words)]).split("/")
    groups = Counter(entry.group for entry in entries)
    topics = {}
    for entry, words in names.items():
        heading = entry.group.title if entry.group and entry.group.heading.level > 1 else ""
        by_name = " ".join(shared.get(words[0], ())).capitalize() if words else ""
        topic = heading if heading and groups[entry.group] <= _LARGEST_TOPIC else by_name
        topics[entry] = f"{OLDER}: {topic}" if topic else OLDER
    return topics
