"""Takes each note's citations to the repository that it describes."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError
from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import read_file, tilde
from notedesk.core.base.strings import count
from notedesk.core.curate.page_kinds import gives_orders
from notedesk.core.curate.references.citations import (
    CITATIONS,
    CITATIONS_OF_FILES_AND_TASKS,
    Citation,
    CitationKind,
    citations_below,
    relied_on,
)
from notedesk.core.curate.references.inquiry import DeadReference, Inquiry
from notedesk.core.curate.references.past import Past
from notedesk.core.curate.references.projects import CitingPage, Projects
from notedesk.core.curate.references.work_papers import is_documentation, is_filed_as_work_paper
from notedesk.core.notes.page import Fact
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.targets import is_journal, is_template
from notedesk.core.notes.tree import Tree
from notedesk.core.text.guard.secrets import without_secrets
from notedesk.core.text.markdown.links import is_markdown


class ReferenceSurvey:
    def __init__(self, host: Host, tree: Tree) -> None:
        self._host = host
        self._tree = tree
        self._projects = Projects(host, tree)
        self._in_home = ("~/", os.path.join(host.home, ""))
        self._tops: dict[Path, Path | None] = {}
        self._inquiries: dict[Path, Inquiry | None] = {}
        self._failures: dict[Path, GitError] = {}
        self._without_git: Counter[Path | None] = Counter()  # missing paths, by project

    @property
    def citations(self) -> Fact[list[Citation]]:
        """With no project to ask, only a whole path can lead to a repository."""
        if not self._projects.may_have_one:
            return citations_below(self._in_home)
        return CITATIONS if self._host.settings.check_identifiers else CITATIONS_OF_FILES_AND_TASKS

    def dead_references(self) -> list[DeadReference]:
        for page, citations in self._cited():
            self._hear(page, citations)
        dead: list[DeadReference] = []
        for top, inquiry in self._inquiries.items():
            try:
                dead += inquiry.verdicts(self._tree) if inquiry else ()
            except GitError as error:
                self._failures[top] = error
        return dead

    def notices(self) -> Iterator[str]:
        """What `dead_references` could not check."""
        home = self._host.home
        for top, error in self._failures.items():
            yield f"References to {tilde(top, home)} were not checked: {error.message}"
        for top, inquiry in self._inquiries.items():
            for witness, error in inquiry.failures.items() if inquiry else ():
                yield f"{witness.subject} in {tilde(top, home)} were not checked: {error.message}"
            if inquiry and inquiry.unaccounted:
                yield (
                    f"{count(inquiry.unaccounted, 'reference')} to missing files or tasks could not "
                    f"be checked: {tilde(top, home)} is a shallow clone. Run `git fetch --unshallow`."
                )
        for project, number in self._without_git.items():
            paths = f"{count(number, 'cited path')} could not be checked"
            if project:
                yield f"{paths}: {tilde(project, home)} has no git history to say what was removed."
            elif self._projects.is_claude_memory:
                yield f"{paths}: the project that this memory describes is not on this machine."

    def _hear(self, page: CitingPage, citations: Iterable[Citation]) -> None:
        top = page.project and self._top_of(page.project)
        for citation in citations:
            if own := self._top_named_by(citation) or top:
                if not self._is_broken_link(page, citation) and (inquiry := self._inquiry(own)):
                    inquiry.hear(page, citation)
            elif citation.kind.is_surely_a_path:
                self._note_without_git(page, citation.name)

    def _cited(self) -> Iterator[tuple[CitingPage, Iterable[Citation]]]:
        tree = self._tree
        skips_paths = is_documentation(tree) and not self._host.settings.check_docs_paths
        for path, cited in tree.index.facts(self.citations):
            is_filed_away = is_journal(path) or is_filed_as_work_paper(path)
            is_history = is_filed_away and not gives_orders(tree, path)
            if tree.is_current(path) and not (is_history or is_template(path)):
                wanted = (c for c in cited if not c.kind.is_path) if skips_paths else cited
                yield self._projects.page(path), wanted
        top = self._projects.main and self._top_of(self._projects.main)
        if top and not self._host.project and (inquiry := self._inquiry(top)):
            try:
                yield from self._in_instructions(inquiry.past)
            except GitError as error:
                self._give_up(top, error)

    @cached_property
    def _broken_links(self) -> set[tuple[str, int, int]]:
        """Each by its page, line and column."""
        tree = self._tree
        links = [(page, link) for page, link, _ in tree.dangling_links if not link.kind.is_mention]
        for page in tree.catalogue.pages:
            entries = (entry.link for _, entry in tree.index.notable_entries(page))
            mentions = (link for link in entries if link.kind.is_mention)
            links += [(page, link) for link in mentions if not tree.resolver.resolve(page, link)[1]]
        return {(page, link.line, link.column) for page, link in links}

    def _is_broken_link(self, page: CitingPage, cited: Citation) -> bool:
        """A link or an index entry that names a note has a rule of its own."""
        return (page.name, cited.line, cited.column) in self._broken_links and (
            is_markdown(cited.name) or page.name in self._tree.catalogue.pages
        )

    def _in_instructions(self, past: Past) -> Iterator[tuple[CitingPage, Iterable[Citation]]]:
        for page in self._projects.instructions(past):
            with suppress(NotedeskError):
                text = text_of(read_file(page.file))
                name, digest = f"cited-{short_id(page.name)}", short_id(text)
                known = self._host.cache.get(name)
                if not (isinstance(known, dict) and digest in known):
                    known = {digest: relied_on(without_secrets(text))}
                    self._host.cache.put(name, known)
                yield page, msgspec.convert(known[digest], list[Citation])

    def _inquiry(self, top: Path) -> Inquiry | None:
        """None before the first commit, and once git has failed."""
        if top not in self._inquiries:
            try:
                past = Past(top, self._host.history_cache)
                self._inquiries[top] = Inquiry(past, self._host) if past.head else None
            except GitError as error:
                self._give_up(top, error)
        return self._inquiries[top]

    def _give_up(self, top: Path, error: GitError) -> None:
        self._inquiries[top], self._failures[top] = None, error

    def _top_named_by(self, citation: Citation) -> Path | None:
        """A whole path says for itself which of the person's repositories it is in."""
        if not citation.name.startswith(self._in_home) or citation.kind is CitationKind.LINK:
            return None
        file = self._host.expand(citation.name)
        is_theirs = file.is_relative_to(self._host.home) and not os.path.lexists(file)
        return self._top_of(Path(os.path.realpath(file.parent))) if is_theirs else None

    def _top_of(self, folder: Path) -> Path | None:
        if folder not in self._tops:
            self._tops[folder] = None
            with suppress(OSError):
                self._tops[folder] = repository_root(folder)
        return self._tops[folder]

    def _note_without_git(self, page: CitingPage, name: str) -> None:
        first, slash, _ = name.removeprefix("./").partition("/")
        if not slash or first in ("", "~", "..") or os.path.lexists(self._tree.root / first):
            return
        project = page.project or self._projects.unversioned
        if project is None:
            self._without_git[None] += 1
        elif os.path.isdir(project / first) and not os.path.lexists(project / name):
            self._without_git[project] += 1
