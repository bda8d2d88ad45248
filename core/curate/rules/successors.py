"""Rules about finding the note that holds now: from a citation, or from the one that it replaced."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.index_add import reference
from notedesk.core.curate.relink import retarget
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.supersede import name_of, supersede
from notedesk.core.notes.claims import Claim, Claimant
from notedesk.core.notes.dialects import RECORD_NAME
from notedesk.core.notes.document import document_of
from notedesk.core.notes.lineage import RECORD_ID
from notedesk.core.notes.note_index import Naming, Trait
from notedesk.core.notes.page import Fact, Page
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.notes.settings.places import project_of
from notedesk.core.notes.source import line_at
from notedesk.core.notes.status import SETTLED
from notedesk.core.notes.targets import is_archived, is_journal, markdown_link, path_in, stem
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Group, Question
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.links import Link, LinkKind, hidden, is_markdown

_BY_NUMBER = lazy(r"(?<![\w/-])ADR[- ]?(\d{1,5})(?![\w-]|\.\w)")
_A_SOURCE = lazy(r"\s*[-*+] \**(?:\[|ADR)")
_KNOWS_IT_IS_OLD = lazy(
    r"(?i)\b(?:super[sc]e[ds]|replac|deprecat|obsolet|retir|former|previous|prior\b|earlier|old(?:er)?\b"
    r"|original|histor|legacy|amend|revers|revis|overrid|no longer|used to|was\b|were\b)|~~"
)


def _cited_as_current(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    by_number = _citing_by_number(tree)
    for old in tree.lineage.successors:
        chain = tree.lineage.chain(old)
        new = chain[-1]
        for page in sorted({*tree.backlinks(old), *by_number[old]}) if tree.is_current(new) else ():
            if _should_know(tree, page, chain) and (cited := _citation(tree, page, old, new)):
                link, line = cited
                point = partial(_point_on, page, link, new)
                yield Finding(
                    "cites-superseded",
                    "suggestion",
                    page,
                    link.line,
                    f'It cites {old}, which {new} has replaced: "{shorten(one_line(line), 160)}"',
                    target=old,
                    brief=old,
                    other_line=1,
                    remedies=(Remedy("apply", "names the successor there", "pointed-on", point),),
                )


def _missing_successors(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    for card in tree.note_cards(Trait.CLAIMS):
        path = card.path
        if is_archived(path) or is_journal(path) or path in tree.lineage.successors:
            continue
        lost = (
            c for c in tree.page(path).claims if c.side is Claimant.OLD and _is_lost(tree, path, c)
        )
        if claim := next(lost, None):
            name = claim.reference.target
            edit = partial(_name_successor, path, claim.reference)
            question = Question(
                "The note that replaces it", tree.resolver.by_name(stem(name)) or ""
            )
            yield Finding(
                "missing-successor",
                "warning",
                path,
                claim.reference.line,
                f"It says that it is superseded by {name}, which does not exist.",
                target=name,
                brief=name,
                remedies=(Remedy("apply", "names its successor", "superseded", edit, question),),
            )


def told_once(findings: list[Finding]) -> Iterator[Finding]:
    """A link to a missing successor is not a broken link too, unless `--fix` can mend that."""
    told = {(f.path, stem(str(f.target))) for f in findings if f.rule == "missing-successor"}
    for f in findings:
        if f.rule != "broken-link" or f.fix or (f.path, stem(str(f.target))) not in told:
            yield f


def _citing_by_number(tree: Tree) -> dict[str, list[str]]:
    """For each superseded record, the pages that say `ADR-7` and mean it."""
    ids = (RECORD_ID.match(stem(old)) for old in tree.lineage.successors)
    replaced = {int(match[1]) for match in ids if match}
    citing = defaultdict(list)
    for page, numbers in tree.index.facts(_CITED_NUMBERS) if replaced else ():
        for number in replaced.intersection(numbers):
            citing[tree.lineage.resolve(page, Link(LinkKind.ID, str(number))) or ""].append(page)
    return citing


def _numbers_in(page: Page) -> list[int]:
    return sorted(set(map(int, _BY_NUMBER.findall(page.text))))


_CITED_NUMBERS = Fact("cited numbers", _numbers_in, list[int])


def _citations(text: str) -> list[Link]:
    """Links, and then numbers outside them."""
    document = document_of(text)
    prose = hidden(document.prose, [(link.start, link.end) for link in document.references])
    return document.links + [
        Link(LinkKind.ID, match[0], document.line_of(match.start()), end=match.end())
        for match in _BY_NUMBER.finditer(prose)
    ]


def _should_know(tree: Tree, page: str, chain: list[str]) -> bool:
    if page in chain or page in tree.catalogue.pages or not tree.speaks_of_now(page):
        return False
    if tree.status_word(page) in SETTLED or (chain[0], page) in tree.lineage.pairs:
        return False
    # A record cites what held on its day, and is not rewritten when that changes.
    if not re.fullmatch(RECORD_NAME, stem(page)):
        return True
    own, successor = RECORD_ID.match(stem(page)), RECORD_ID.match(stem(chain[1]))
    if own and successor:
        return int(own[1]) > int(successor[1])
    return tree.dated(page)[0] > tree.dated(chain[1])[0]


def _citation(tree: Tree, page: str, old: str, new: str) -> tuple[Link, str] | None:
    """The first citation of `old` with its line, unless the page shows that it knows better."""
    text = tree.text(page)
    targets = [(tree.lineage.resolve(page, link), link) for link in _citations(text)]
    if any(target == new for target, _ in targets):
        return None
    links, lines = [link for target, link in targets if target == old], text.split("\n")
    for link in links:
        around = " ".join(lines[max(link.line - 2, 0) : link.line + 1])
        if _KNOWS_IT_IS_OLD.search(around.replace(link.target, "").replace(link.label, "")):
            return None
    cited = ((x, lines[x.line - 1]) for x in links if x.line > tree.page(page).header_length)
    # A record's list of sources says what was read, and not what holds.
    is_a_record = re.fullmatch(RECORD_NAME, stem(page))
    return next((x for x in cited if not (is_a_record and _A_SOURCE.match(x[1]))), None)


def _is_lost(tree: Tree, path: str, claim: Claim) -> bool:
    named = claim.reference
    if claim.partial or tree.lineage.resolve(path, named):
        return False
    if named.kind is LinkKind.ID:
        # Other notes cite records that are kept elsewhere.
        own, number = RECORD_ID.match(stem(path)), RECORD_ID.match(named.target)
        return bool(own and number and not tree.index.named(Naming.NUMBER, str(int(number[1]))))
    if named.kind is LinkKind.NAME:  # in a sentence, it may be a tool or an event
        return claim.form is PropertyForm.HEADER and bool(
            re.fullmatch(r"[^\W_]++(?:[-_][^\W_]++)+", named.target)
        )
    if not (named.kind.is_by_name or is_markdown(path_in(named))):
        return False
    project = project_of(tree.root) or repository_root(tree.root)
    is_in_project = project and os.path.exists(project / path_in(named))
    return not (is_in_project or tree.resolver.resolve(path, named)[1])


def _point_on(page: str, link: Link, new: str, editor: Editor, _: str) -> None:
    """The link stays, since its words are about the old note."""
    source = editor.source(page)
    if link.kind is LinkKind.REFERENCE:
        retarget(editor, page, editor.tree.resolver.resolve(page, link)[0], new)
        return
    cited = (x for x in _citations(source.text) if (x.line, x.target) == (link.line, link.target))
    end = next(cited, link).end
    at, column = line_at(source.text, end) - 1, end - source.text.rfind("\n", 0, end) - 1
    line, pointer = source.lines[at], f" (replaced by {reference(link.kind, page, new)})"
    editor.put(page, source.with_line(at, line[:column] + pointer + line[column:]))


def _name_successor(path: str, lost: Link, editor: Editor, typed: str) -> None:
    tree, source = editor.tree, editor.source(path)
    new = tree.named(typed.strip(), tree.root)
    lines = range(lost.line - 1, len(source.lines))  # a header's list goes on below its key
    if (at := next((at for at in lines if lost.target in source.lines[at]), None)) is not None:
        editor.put(path, source.with_line(at, _renamed(tree, source.lines[at], lost, path, new)))
    supersede(editor, path, new)


def _renamed(tree: Tree, line: str, lost: Link, origin: str, new: str) -> str:
    """A link's words are about the note that is missing, so they go too."""
    if lost.kind is LinkKind.INLINE:
        link = markdown_link(origin, new)
        return re.sub(
            rf"\[[^\[\]]*\]\(<?{re.escape(lost.target)}>?\)", lambda _: link, line, count=1
        )
    kind = LinkKind.NAME if lost.kind.is_by_name else lost.kind
    spelling = kind if kind in (LinkKind.NAME, LinkKind.ID) else LinkKind.FILE
    return line.replace(lost.target, name_of(tree, spelling, origin, new), 1)


MISSING_SUCCESSOR = Rule(
    "missing-successor",
    "warning",
    _missing_successors,
    finds='"Superseded by" a note or a record number that does not exist',
    cures="Name the successor",
    word="link",
    harm=Group.APPROVE,
)
CITES_SUPERSEDED = Rule(
    "cites-superseded",
    "suggestion",
    _cited_as_current,
    finds="A link or an `ADR-7` that names a superseded note, with no word of that",
    cures="Name the successor beside it",
    needs=[_CITED_NUMBERS],
    is_optional=True,
    word="cites",
    harm=Group.WARNING,
)
