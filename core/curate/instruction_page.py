"""The page that an agent loads in every session, in one project or in all, as a lesson's new home."""

import os
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import read_file
from notedesk.core.curate.combining import DEEPEST_HEADING, require_closed
from notedesk.core.curate.sections import Section, managed_lines, sections_of
from notedesk.core.notes.agents import AGENTS, owner_of
from notedesk.core.notes.agents.agent import Agent
from notedesk.core.notes.agents.prompt import Fate, Part, PartKind
from notedesk.core.notes.document import document_of
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.project import Project
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.anchors import anchor_key


class Scope(StrEnum):
    PROJECT = "project"
    GLOBAL = "global"


def project_of(host: Host, tree: Tree) -> Path | None:
    """The folder in which an agent that uses the tree is started."""
    owner = owner_of(tree.dialect)
    root = host.project or (owner.start_folder(tree.root) if owner else repository_root(tree.root))
    return None if root == host.account.home else root


class InstructionPage:
    """It need not exist yet."""

    def __init__(self, host: Host, tree: Tree, scope: Scope) -> None:
        root = project_of(host, tree)
        if scope is Scope.PROJECT and root is None:
            raise NotedeskError(
                f"{host.tree} is no project's memory.", "Start Notedesk in the project's folder."
            )
        self._memory = replace(host, project=root or host.account.home)
        self._place, self.scope = root or host.account.home, scope
        owner = owner_of(tree.dialect)
        agents = [owner] if owner else list(AGENTS.values())
        choices = [(a, file) for a in agents if (file := self._default_of(a))]
        if not choices:
            raise NotedeskError(
                f"No file is known that {agents[0].label} loads in every project.",
                "Promote it to the project.",
            )
        found = [(a, part) for a, file in choices if (part := self._in_use(a, file))]
        self.file = found[0][1].file if found else choices[0][1]
        self._uses = [(agent, part) for agent, part in found if part.file == self.file]
        self._first_agent = choices[0][0]
        self.name = self._memory.spelled(self.file)
        self.content = read_file(self.file)
        self.source = EditableText.decode(self.content or b"", self.name)

    def _default_of(self, agent: Agent) -> Path | None:
        if self.scope is Scope.PROJECT:
            return self._place / agent.project_file
        return agent.personal_file(self._memory.account)

    def _in_use(self, agent: Agent, default: Path) -> Part | None:
        """The largest, since a CLAUDE.md may do no more than import AGENTS.md."""
        folders = (default.parent, default.parent / ".claude")
        parts = [
            part
            for part in agent.prompt(self._memory.account, self._place)
            if part.file.parent in folders and ".local." not in part.file.name
            if part.kind is PartKind.INSTRUCTIONS or part.file.name == "AGENTS.md"
            if part.fate is not Fate.SKIPPED or (part.file == default and part.size)
        ]
        return max(parts, key=lambda p: (p.fate is not Fate.SKIPPED, p.size), default=None)

    def holder(self) -> tuple[Host, str]:
        """The tree in which the page is reviewed, and its name there."""
        *_, personal = hosts = Project(self._memory, self._place).hosts()[0]
        real = os.path.realpath(self.file)
        for host in hosts:
            for name, each in (host.instructions or {}).items():
                if os.path.realpath(each.file) == real:
                    return host, name
        own = (h for h in hosts if h.holds_instructions and self.file.is_relative_to(h.tree))
        return next(own, personal), self.name

    @property
    def sections(self) -> list[Section]:
        """Less those whose end a program would write over."""
        document = document_of(self.source.text)
        managed = managed_lines(document)
        return [each for each in sections_of(document) if each.end not in managed]

    def place_for(self, heading: str) -> tuple[int, int, list[str]]:
        """The line at which a lesson goes, its title's level, and any heading to make above it."""
        require_closed(self.source.text, self.name)
        lines, wanted = self.source.lines, anchor_key(heading)
        found = next((s for s in self.sections if wanted and anchor_key(s.title) == wanted), None)
        end = min(found.end, len(lines)) if found else len(lines)
        while end and not lines[end - 1].strip():
            end -= 1
        if found:
            return end, min(found.heading.level + 1, DEEPEST_HEADING), []
        return (end, 3, [f"## {heading}", ""]) if heading else (end, 2, [])

    def verdict(self, text: str, last_line: int) -> str:
        """Whether what ends at that line of the page's new text will load."""
        up_to_it, said, readers = "\n".join(text.split("\n")[:last_line]), [], []
        for agent, part in self._uses:
            limit = part.limit if part.limit and not part.limit.is_advice else None
            if part.fate is Fate.SKIPPED:
                said.append(f"{agent.label} does not load {self.name}. {part.why}")
            elif limit and limit.share_of(up_to_it) > 1:
                said.append(f"{agent.label} will not load it, and stops at {limit.in_words}.")
            else:
                readers.append(agent.label)
        if readers := readers if self._uses else [self._first_agent.label]:
            where = "in this project" if self.scope is Scope.PROJECT else "in every project"
            said.append(f"It now loads at each start of {' and '.join(readers)} {where}.")
        return " ".join(said)
