"""Rules about the index and about links."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from notedesk.core.base.git.checkout import ignored_in
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError
from notedesk.core.base.regexes import lazy
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy, Unchecked
from notedesk.core.curate.index_add import add_entry, has_summaries
from notedesk.core.curate.index_edit import remove_entries
from notedesk.core.curate.index_leave import put_back
from notedesk.core.curate.moved_folders import folder_cause
from notedesk.core.curate.page_kinds import is_record
from notedesk.core.curate.relink import retarget
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.rules.unlisted import with_causes
from notedesk.core.curate.rules.unwritten import Unwritten
from notedesk.core.curate.unlink import can_be_unlinked, unlink
from notedesk.core.notes.catalogue import with_folders
from notedesk.core.notes.document import document_of
from notedesk.core.notes.git_history import renames
from notedesk.core.notes.header import read_header
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.settings.places import project_of
from notedesk.core.notes.starters import has_starter, is_starter
from notedesk.core.notes.targets import file_part, is_archived, leaves_tree
from notedesk.core.notes.tree import MOST_LINKS, Tree
from notedesk.core.store.items import Group, Question
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.links import Link, LinkKind, is_markdown

# They explain or configure the tree, and are not memories.
ABOUT_THE_TREE = ("readme.md", "agents.md", "agents.shared.md", "claude.md", "values.md")
_NEVER_ON_A_HOST = "AGENTS.shared.md"
_IN_ANY_FOLDER = (*ABOUT_THE_TREE, "index.md", "memory.md", "skill.md")
# Under other keys a header names files of the code, such as a note's source.
_LINKING_KEYS = ("related", "related_docs", "see_also", "see-also", "links")
_FILE_NAME = lazy(r"(?<![\w./-])[\w./-]{1,200}\.md(?![\w-])")
_MOST_RULES_APART = 2
_IGNORED = "Git ignores it, so it may be on another machine."

_Missing = dict[tuple[str, str], Link]  # the first link, by its page and its target


def _unindexed(workspace: Workspace) -> list[Finding]:
    found = list(_unlisted_notes(workspace))
    found = with_causes(workspace.tree, found, _broken_entries(workspace)) if found else []
    return _with_rules_joined(workspace, found)


def _with_rules_joined(workspace: Workspace, found: list[Finding]) -> list[Finding]:
    """Many lost rules are one item. Each note's own summary then serves for its entry."""
    tree = workspace.tree
    rules = {
        f.path
        for f in found
        if f.remedies and not f.cause and _harm_of_unindexed(workspace, f) is Group.NOT_LOADED
    }

    def joined(finding: Finding) -> Finding:
        (add,) = finding.remedies
        summary = add.question.draft if add.question else ""
        add = add._replace(
            edit=lambda editor, _: _add(finding.path, editor, summary), question=None
        )
        return replace(
            finding,
            cause=f"rules not in {tree.catalogue.main}",
            line=_telling_line(tree, finding.path),
            headline=f"Your agent is not told of {len(rules):,} of your rules.",
            remedies=(add._replace(does="adds an entry for each", confirm=True),),
        )

    return [joined(f) if len(rules) > _MOST_RULES_APART and f.path in rules else f for f in found]


def _telling_line(tree: Tree, path: str) -> int:
    header = read_header(tree.text(path))
    key = header.find("description")
    return header.fields[key].start + 1 if key else tree.page(path).heading_line or 1


def _named_in_prose(tree: Tree) -> set[str]:
    """ "See `x.md`" is no entry, but it leads an agent there."""
    return {
        posixpath.normpath(posixpath.join(posixpath.dirname(page), name))
        for page in tree.catalogue.pages
        for name in _FILE_NAME.findall(document_of(tree.text(page)).prose)
    }


def _unlisted_notes(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    if tree.catalogue.main is None or tree.page(tree.catalogue.main).problem:
        return
    wordy = has_summaries(tree)
    groups: dict[str, set[tuple[str, str]]] = defaultdict(set)
    listed = set()
    for outline in tree.catalogue.outlines():
        listed.add(outline.path)
        if outline.is_own:
            groups[posixpath.dirname(outline.path)].add((outline.page, outline.group))
    all_groups = set().union(*groups.values())
    lost = {_name(listing.path) for listing in tree.catalogue.notable if not listing.found}
    unreadable = {card.path for card in tree.note_cards(Trait.UNREADABLE)}
    named = cache(partial(_named_in_prose, tree))
    for path in tree.note_paths():
        if not listed.isdisjoint(with_folders(path)) or leaves_tree(path) or is_archived(path):
            continue
        if path.lower() in ABOUT_THE_TREE or path.endswith("/") or path in named():
            continue
        if tree.dialect.index_limits and not tree.is_current(path):  # it would only take room
            continue
        if has_starter(path) and is_starter(path, tree.text(path).encode()):
            continue  # nobody has written in it yet
        question = Question("Summary for the index", tree.page(path).summary) if wordy else None
        has_one_place = len(groups.get(posixpath.dirname(path), all_groups)) == 1
        # An ended note may be left out on purpose, and a broken entry may be this note's.
        is_certain = (
            not wordy and has_one_place and tree.is_current(path) and _name(path) not in lost
        )
        add = Remedy(
            "apply", "adds its entry", "indexed", partial(_add, path), question, is_certain
        )
        message = f"{tree.catalogue.main} does not lead to it, so an agent will not find it."
        yield Finding(
            "unindexed", "warning", path, 1, message, remedies=() if path in unreadable else (add,)
        )


def _broken_entries(workspace: Workspace) -> Iterator[Finding]:
    tree, missing = workspace.tree, _Missing()
    for page, _, entry, target, found in tree.catalogue.notable:
        # Only Markdown is sure to travel with a tree; scripts and pictures often stay behind.
        if not found and (is_markdown(target) or not posixpath.splitext(target)[1]):
            missing.setdefault((page, target), entry.link)
    lists_others = cache(partial(_lists_other_files, tree))
    private = _ignored_by_git(tree, missing)
    for finding in _broken(tree, "broken-index-link", missing):
        is_named = missing[finding.path, finding.target or ""].kind is LinkKind.CODE
        if is_named and not finding.moved_to and lists_others(finding.path):
            yield finding.doubted("This page may list the files of another folder.")
        elif finding.target in private and not finding.moved_to:
            yield replace(finding, message=f"{finding.message} {_IGNORED}", is_minor=True)
        else:
            yield finding


def _lists_other_files(tree: Tree, page: str) -> bool:
    """A note that is a table of file names looks like an index, but hardly any are notes."""
    here = [tree.has(x.path) for x in tree.catalogue.outlines() if x.page == page]
    may_be_prose = page != tree.catalogue.main or bool(tree.dialect.index_limits)
    return may_be_prose and sum(here) * 4 < len(here)


def _broken_links(workspace: Workspace) -> Iterator[Finding | Unchecked]:
    tree = workspace.tree
    indexes, missing, unwritten = set(tree.catalogue.pages), _Missing(), Unwritten(workspace)
    for path, link, target in tree.dangling_links:
        if path in indexes or is_archived(path) or leaves_tree(path):
            continue
        if unwritten.names_a_skill(link):
            continue
        if is_markdown(target) and tree.is_note(path) and _is_meant_as_link(tree, path, link):
            missing.setdefault((path, target), link)
    private = _ignored_by_git(tree, [link for link in missing if workspace.always_loads(link[0])])
    for finding in _broken(tree, "broken-link", missing):
        if finding.target in private:
            yield finding.doubted(_IGNORED)
        elif unwritten.may_be(missing[finding.path, finding.target or ""]):
            yield finding.doubted("It may be a note that is yet to be written.")
        else:
            is_living = tree.speaks_of_now(finding.path) and not is_record(tree, finding.path)
            is_sure = is_living and "\\" not in str(finding.target)  # as Windows spells a path
            yield finding if is_sure else finding.doubted()
    for page, links in tree.unsure_links.items():
        if len(links) > MOST_LINKS and page not in indexes:
            yield Unchecked.beyond(MOST_LINKS, "doubtful links", page)


def _ignored_by_git(tree: Tree, links: Iterable[tuple[str, str]]) -> set[str]:
    """The targets that git leaves behind, though it carries their page."""
    inside = [link for link in links if not any(map(leaves_tree, link))]
    with suppress(GitError):
        if inside and repository_root(tree.root):
            ignored = ignored_in(tree.root, {path for link in inside for path in link})
            return {to for page, to in inside if to in ignored and page not in ignored}
    return set()


def _broken(tree: Tree, rule: str, missing: _Missing) -> Iterator[Finding]:
    renamed = cache(lambda: renames(tree.root, tree.cache))
    namesakes = cache(tree.namesakes)  # thousands of skills each have a SKILL.md
    spellings = cache(lambda name: _by_lower_case(namesakes(name)))
    for (page, target), link in _expected_here(tree, missing).items():
        message, remedies = f"It links to {target}, which does not exist.", []
        candidates = namesakes(name := posixpath.basename(target))
        same_path = spellings(name).get(target.lower(), [])
        proven = _proven(link, target, same_path, candidates, renamed().get(target))
        if proven and link.kind.is_url and tree.dialect.describes_a_project:
            proven = proven if proven.lower() == target.lower() or target in renamed() else None
        moved = proven or (candidates[0] if len(candidates) == 1 else None)
        if moved and moved != page and tree.is_note(moved):
            message += f" There is a {moved}."
            edit = partial(_retarget, page, target, moved)
            remedies.append(
                Remedy("apply", "points it there", "relinked", edit, mechanical=bool(proven))
            )
        elif rule == "broken-index-link":
            remedies.append(
                Remedy("apply", "removes the entry", "unlisted", partial(_remove, target))
            )
        question = Question("The note to link to", moved or "")
        remedies.append(
            Remedy(
                "repoint",
                "points it at another note",
                "relinked",
                partial(_repoint, page, target),
                question,
            )
        )
        if rule == "broken-link" and can_be_unlinked(link):
            remedies.append(
                Remedy("unlink", "keeps only its words", "unlinked", partial(_unlink, page, target))
            )
        yield Finding(
            rule,
            "error" if rule == "broken-index-link" else "warning",
            page,
            link.line,
            message,
            target=target,
            brief=target,
            cause=_cause(tree, target, moved, is_sure=bool(proven) or _names_no_folder(link)),
            moved_to=moved,
            remedies=tuple(remedies),
        )


def _cause(tree: Tree, target: str, moved: str | None, is_sure: bool) -> str:
    name = posixpath.basename(target)
    if moved is None:
        return name
    if is_sure and name == posixpath.basename(moved):
        # When notes are sorted into folders, the links between them break in every direction.
        is_gone = not os.path.isdir(tree.root / posixpath.dirname(target))
        return folder_cause(tree.root, target, moved) if is_gone else "notes changed folders"
    folder, new_name = posixpath.split(moved)
    if new_name != name:
        return f"{name}, now {moved}"
    return f"{name}, now in {folder}/" if folder else f"{name}, now at the top"


def _name(path: str) -> str:
    return posixpath.basename(path).lower()


def _by_lower_case(paths: list[str]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for path in paths:
        spellings.setdefault(path.lower(), []).append(path)
    return spellings


def _proven(
    link: Link, target: str, same_path: list[str], namesakes: list[str], renamed_to: str | None
) -> str | None:
    """Where a missing note is now, if more than a shared name says so."""
    if len(same_path) == 1:
        return same_path[0]
    if renamed_to:
        return renamed_to
    is_unique = len(namesakes) == 1 and _name(target) not in _IN_ANY_FOLDER
    return namesakes[0] if _names_no_folder(link) and is_unique else None


def _names_no_folder(link: Link) -> bool:
    return "/" not in file_part(link.target).removeprefix("./")


def _expected_here(tree: Tree, missing: _Missing) -> _Missing:
    is_elsewhere = re.compile(tree.dialect.kept_elsewhere).fullmatch
    own = {
        (page, target): link
        for (page, target), link in missing.items()
        if not (is_elsewhere(target) or target == _NEVER_ON_A_HOST)
    }
    return _without_project_files(tree, own) if own else {}


def _is_meant_as_link(tree: Tree, path: str, link: Link) -> bool:
    if link.kind in (LinkKind.FILE, LinkKind.IMPORT) and _is_in_unknown_folder(tree, path, link):
        return False
    if link.kind is not LinkKind.FILE:
        return True
    header = read_header(tree.text(path))
    fields = (header.fields[name] for key in _LINKING_KEYS if (name := header.find(key)))
    return any(field.start < link.line <= field.end for field in fields)


def _is_in_unknown_folder(tree: Tree, path: str, link: Link) -> bool:
    """A bare path into a folder that the tree lacks is most likely a path of the code."""
    folder, slash, _ = tree.resolver.resolve(path, link)[0].rpartition("/")
    from_root = posixpath.dirname(link.target)
    return bool(slash) and not any(os.path.isdir(tree.root / f) for f in (folder, from_root))


def _without_project_files(tree: Tree, missing: _Missing) -> _Missing:
    """Notes also name files of the code that they describe, from the top of its repository."""
    described = project_of(tree.root)
    project = described or repository_root(tree.root)
    return {
        key: link
        for key, link in missing.items()
        if not (
            project
            and not link.kind.is_by_name
            and (described or not link.kind.is_url or _may_be_from_the_top(link))
            and os.path.exists(os.path.join(project, file_part(link.target)))
        )
    }


def _may_be_from_the_top(link: Link) -> bool:
    return not link.target.startswith(("./", "../", "/"))


def _add(path: str, editor: Editor, summary: str) -> None:
    if not put_back(editor, path, path):
        add_entry(editor, path, summary)


def _remove(target: str, editor: Editor, _: str) -> None:
    remove_entries(editor, target)


def _retarget(page: str, old: str, new: str, editor: Editor, _: str) -> None:
    retarget(editor, page, old, new)


def _repoint(page: str, old: str, editor: Editor, typed: str) -> None:
    retarget(editor, page, old, editor.tree.named(typed, editor.tree.root))


def _unlink(page: str, target: str, editor: Editor, _: str) -> None:
    unlink(editor, page, target)


def _harm_of_unindexed(workspace: Workspace, finding: Finding) -> Group:
    """Where the index is all that an agent is told of its notes, a rule left out of it is lost."""
    tree = workspace.tree
    is_lost = tree.dialect.index_limits and tree.page(finding.path).is_standing_rule
    is_mentioned = posixpath.basename(finding.path) in tree.text(tree.catalogue.main or "")
    return Group.NOT_LOADED if is_lost and not is_mentioned else Group.TIDINESS


def _harm_of_broken_link(workspace: Workspace, finding: Finding) -> Group:
    return Group.WARNING if workspace.always_loads(finding.path) else Group.TIDINESS


UNINDEXED = Rule(
    "unindexed",
    "warning",
    _unindexed,
    finds="A note that the index neither lists nor names",
    cures=("Add one with your summary; **a bare one, where entries have none and one group fits**"),
    is_cured_in_the_index=True,
    word="unlisted",
    harm=_harm_of_unindexed,
)
BROKEN_INDEX_LINK = Rule(
    "broken-index-link",
    "error",
    _broken_entries,
    finds="An entry for a missing note or folder",
    cures="Point it at a namesake (**a proven one**), or remove it",
    word="dead entry",
    harm=Group.WARNING,
)
BROKEN_LINK = Rule(
    "broken-link",
    "warning",
    _broken_links,
    finds="A link to a missing note",
    cures="Point it at a namesake (**a proven one**)",
    judges_instructions=True,
    word="dead link",
    harm=_harm_of_broken_link,
)
