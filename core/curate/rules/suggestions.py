"""Suggestions from comparing notes with each other. Each would rather miss than be wrong."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from notedesk.core import clock
from notedesk.core.curate import moves
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.facts import Fact, read_facts
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.rules.supersession import link_remedies
from notedesk.core.curate.similarity import NEAR_IDENTICAL, likely_pairs, likeness, sketch
from notedesk.core.curate.workspace import Workspace
from notedesk.core.items import Question
from notedesk.core.notes.document import document_of
from notedesk.core.notes.note import body_of
from notedesk.core.notes.status import SETTLED
from notedesk.core.notes.targets import is_template
from notedesk.core.notes.tree import Tree
from notedesk.core.text import listing

PROMOTE_AFTER_DAYS = 90
PROMOTE_AFTER_CITATIONS = 3
_COMMON = 6  # a name that more notes than this give values for is a field, not one setting


def suggestions(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    facts, sketches = {}, {}
    for path, (settings, packed) in tree.index.derived("suggestions", _derive):
        if _speaks_of_now(tree, path):
            sketches[path] = bytes.fromhex(packed)
            if settings:
                facts[path] = tuple(map(Fact._make, settings))
    facts = dict(sorted(facts.items()))
    disagreements = list(_disagreements(tree, facts))
    yield from disagreements
    paired = {frozenset((finding.path, finding.target)) for finding in disagreements}
    for pair in sorted(likely_pairs(sketches)):
        if frozenset(pair) not in paired and not _linked(tree, *pair):
            yield from _duplicate(tree, *sorted(pair, key=tree.dated))
    yield from _promotable(tree)


def _speaks_of_now(tree: Tree, path: str) -> bool:
    """A journal records what was true on its day, and cannot be contradicted."""
    is_note = path != tree.main_index and not is_template(path)
    return is_note and tree.is_current(path) and not path.startswith("ledger/")


def _derive(text: str) -> tuple[object, ...]:
    document = document_of(text)
    return read_facts(document.prose), sketch(body_of(text, document.header_lines)).hex()


def _linked(tree: Tree, one: str, other: str) -> bool:
    pairs, resolve = tree.lineage.pairs, tree.resolver.resolve
    return any(
        (a, b) in pairs or any(resolve(a, link)[0] == b for link in tree.links(a))
        for a, b in ((one, other), (other, one))
    )


def _duplicate(tree: Tree, old: str, new: str) -> Iterator[Finding]:
    share = likeness(*(body_of(tree.text(p), tree.page(p).header_length) for p in (old, new)))
    if share >= NEAR_IDENTICAL:
        yield Finding(
            "duplicate",
            "suggestion",
            old,
            tree.page(old).header_length + 1,
            f"It has {share:.0%} of its words in common with {new}, and neither links to the other.",
            target=new,
            brief=f"{share:.0%} alike",
            remedies=link_remedies(old, new, "supersedes the first by the second"),
            other_line=tree.page(new).header_length + 1,
            label=f"{old} -> {new}",
        )


def _disagreements(tree: Tree, facts: dict[str, tuple[Fact, ...]]) -> Iterator[Finding]:
    stated: dict[str, list[tuple[str, Fact]]] = defaultdict(list)
    for path, found in facts.items():
        for fact in found:
            stated[fact.name].append((path, fact))
    is_reference = re.compile(tree.dialect.references).fullmatch
    for name, statements in stated.items():
        if len(statements) > _COMMON or len({fact.value for _, fact in statements}) < 2:
            continue
        source, truth = max(
            statements, key=lambda s: (bool(is_reference(s[0])), tree.dated(s[0])[0])
        )
        for path, fact in statements:
            if fact.value == truth.value or not _same_scope(path, source):
                continue
            living = is_reference(source) and not is_reference(path)
            newer = tree.dated(source)[0] > tree.dated(path)[0]
            if living or (newer and not _linked(tree, path, source)):
                about_host = living and name.endswith((" port", " path"))
                which = "the living reference" if living else "the newer"
                yield Finding(
                    "drift" if about_host else "contradiction",
                    "suggestion",
                    path,
                    fact.line,
                    f"It gives {name} as {fact.value}; {which} {source}:{truth.line} gives {truth.value}.",
                    target=source,
                    brief=f"{fact.value} or {truth.value}",
                    remedies=()
                    if living
                    else link_remedies(path, source, "supersedes it by the newer"),
                    other_line=truth.line,
                    mark=name,
                )


def _same_scope(one: str, other: str) -> bool:
    """Two projects may well set one thing differently."""
    scopes = [path.rpartition("/")[0] for path in (one, other) if re.match(r"projects/.+/", path)]
    return len(scopes) < 2 or scopes[0] == scopes[1]


def _promotable(tree: Tree) -> Iterator[Finding]:
    for path in tree.with_status(SETTLED):
        status = tree.status(path)
        if not (status and _speaks_of_now(tree, path)) or moves.promoted_path(tree, path) == path:
            continue
        citing = [p for p in tree.backlinks(path) if p not in tree.catalogue.pages]
        if len(citing) < PROMOTE_AFTER_CITATIONS:
            continue
        if (days := (clock.today() - tree.dated(path)[0]).days) >= PROMOTE_AFTER_DAYS:
            question = Question("The runbook's path", moves.promoted_path(tree, path))
            edit = partial(_promote, path)
            promote = Remedy(
                "apply", "makes it a runbook", "promoted", edit, question, confirm=True
            )
            message = f"It has been {status.word} for {days} days, and {listing(citing)} cite it."
            brief = f"cited {len(citing)} times"
            yield Finding(
                "promotable",
                "suggestion",
                path,
                status.line,
                message,
                brief=brief,
                remedies=(promote,),
            )


def _promote(path: str, editor: Editor, runbook: str) -> None:
    moves.promote(editor, path, runbook)
