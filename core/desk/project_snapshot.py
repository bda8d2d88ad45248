"""One reading of every tree of a project, as one inbox. A tree that stands alone is a project of one.

The main tree's notes keep their bare paths. Every other file is spelled from the project or from `~`.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from notedesk.core.base.paths import RealPaths
from notedesk.core.base.progress import Progress
from notedesk.core.base.strings import count
from notedesk.core.desk.flagged import with_dangers_joined
from notedesk.core.desk.placing import placed_item
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.notes.index.search_text import SEARCH_TEXT
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.project import Project
from notedesk.core.store.items import Concern, Group, Item, in_order
from notedesk.core.store.plan import Plan, handed_over, of_parts
from notedesk.core.store.transcript_access import has_transcripts, require_transcripts
from notedesk.core.store.workspace import Workspace

if TYPE_CHECKING:
    from notedesk.core.desk.origins import ProjectOrigins
    from notedesk.core.review.cleanup.clean_up import CleanUp

T = TypeVar("T")


@dataclass(frozen=True)
class ProjectSnapshot:
    members: list[Snapshot]  # the main one first
    is_partial: bool = False  # it was taken in a hurry, of the main tree alone
    failures: tuple[str, ...] = ()  # why each tree that is missing here cannot be read
    announcement: str = ""

    @property
    def main(self) -> Snapshot:
        return self.members[0]

    @property
    def host(self) -> Host:
        return self.main.host

    @property
    def hosts(self) -> list[Host]:
        return [member.host for member in self.members]

    @property
    def is_sketch(self) -> bool:
        return self.is_partial or self.main.is_sketch

    @cached_property
    def note_count(self) -> int:
        return self.main.tree.note_count + len(self._pages_beside)

    @property
    def extent(self) -> str:
        """What it covers, in words."""
        memories = [member.tree for member in self.members if not member.host.holds_instructions]
        notes = count(sum(tree.note_count for tree in memories), "note")
        where = count(len(memories), "memory", "memories") if memories[1:] else ""
        said = [f"{notes} ({where or tree.dialect.label})" for tree in memories[:1]]
        own = (m for m in self.members if m.host.holds_instructions)
        files = sum(self.is_own(m, path) for m in own for path in m.tree.index.paths())
        return " and ".join(said + [count(files, "instruction file")] * bool(files or not said))

    @cached_property
    def changes(self) -> list[Item]:
        """One for each file."""
        return [item for item in self._first_items if item.group.is_change]

    @cached_property
    def first_items(self) -> list[Item]:
        """The inbox less its findings, for which no rule is run."""
        others = (item for item in self._first_items if not item.group.is_change)
        return in_order([*others, *self.grouped(self.changes)])

    def grouped(self, changes: list[Item]) -> list[Item]:
        """Those with one cause as one item."""
        if not (self.host.project and changes):
            return changes
        from notedesk.core.review.by_commit import by_commit

        return in_order(by_commit(changes))

    @cached_property
    def clean_up(self) -> "CleanUp":
        """All the changes together."""
        return self.compared(self.changes)

    def compared(self, changes: list[Item]) -> "CleanUp":
        from notedesk.core.desk.clean_ups import clean_up_of

        return clean_up_of(
            changes, lambda: (*self.main.tree.index.paths(), *self._pages_beside), self.locate
        )

    @cached_property
    def change_groups(self) -> list[Item]:
        """The changes by their causes. It compares all their text, so the first frame does not wait."""
        if not self.changes:
            return []
        from notedesk.core.review.cleanup.groups import gathered, may_be_gathered

        items = [item for item in self.first_items if item.group.is_change]
        items = gathered(self.clean_up, items) if may_be_gathered(self.changes) else items
        return self.with_origins(items)

    def with_origins(self, changes: list[Item], by_prompt: bool = True) -> list[Item]:
        if not has_transcripts(self.host):
            return changes
        origins = self.origins()
        return origins.by_prompt(changes) if by_prompt else list(map(origins.explained, changes))

    def origins(self) -> "ProjectOrigins":
        """As the transcripts are now."""
        from notedesk.core.desk.origins import ProjectOrigins

        require_transcripts(self.host)
        return ProjectOrigins(self.holder_of)

    @cached_property
    def proposed(self) -> list[Item]:
        """One for each file of a draft that waits."""
        return self.gathered(lambda member: member.proposed)

    @cached_property
    def draft(self) -> "CleanUp":
        return self.compared(self.proposed)

    @cached_property
    def draft_groups(self) -> list[Item]:
        if not self.proposed:
            return []
        from notedesk.core.review.cleanup.groups import proposed_groups

        return proposed_groups(self.draft)

    @cached_property
    def items_by_cause(self) -> list[Item]:
        """As `first_items`, with each clean-up as one."""
        others = (item for item in self.first_items if not item.group.is_change)
        return in_order([*others, *self.draft_groups, *self.change_groups])

    @cached_property
    def items(self) -> list[Item]:
        """The whole inbox, in the order that it is shown."""
        return self.inbox_with(self.rule_items)  # first, since their parse serves the rest

    @cached_property
    def rule_items(self) -> list[Item]:
        findings = self.gathered(lambda member: member.rule_items)
        if not self.members[1:]:
            return findings
        from notedesk.core.desk.across_trees import with_commits_joined

        return with_commits_joined(findings)

    def inbox_with(self, findings: Sequence[Item]) -> list[Item]:
        """They may be an earlier reading's."""
        return in_order(with_dangers_joined([*self.items_by_cause, *findings]))

    @cached_property
    def concerns(self) -> list[Concern]:
        found = [*self._folded_errors(), *(c for member in self.members for c in member.concerns)]
        found += [Concern("not all read", failure) for failure in self.failures]
        if self.host.project and not any(member.tree.index.count() for member in self.members):
            found.append(Concern("no notes", f"No note could be read in {self.host.tree}."))
        return list(dict.fromkeys(found))

    def _folded_errors(self) -> Iterator[Concern]:
        folded = (e for item in self.items if item.group is Group.TIDINESS for e in item.leaves)
        if errors := [each for each in folded if each.facts.get("severity") == "error"]:
            number, first = count(len(errors), "error"), errors[0]
            yield Concern(number, f"Tidiness has {number}, such as {first.kind} in {first.path}.")

    @property
    def notices(self) -> tuple[str, ...]:
        own = (notice for member in self.members for notice in member.notices)
        return *own, *self.failures, *filter(None, [self.announcement])

    def check(self, progress: Progress) -> None:
        """With all else that Notes needs, so that neither a search nor a row waits for it."""
        for member in self.members:
            member.report(progress, also=[SEARCH_TEXT])
            _ = member.usage

    def name(self, member: Snapshot, path: str) -> str:
        if member is self.main:
            return path
        if member.host.holds_instructions and (name := self._name_in_a_memory(member, path)):
            return name
        name = member.host.name_in_project(path)
        return f"./{name}" if self.main.tree.has(name) else name

    def locate(self, name: str) -> tuple[Snapshot, str]:
        """The tree that has the page of that name, and its path there."""
        return self._pages_beside.get(name) or (self.main, name)

    def holder_of(self, file: Path) -> Snapshot:
        """The tree that reviews a file, or did until it was deleted."""
        holders = (m for m in self.members if file.is_relative_to(m.host.tree))
        return max(holders, key=lambda m: len(m.host.tree.parts), default=self.main)

    def name_of(self, file: Path) -> str | None:
        """If it is a page of one of the trees."""
        real, real_of = os.path.realpath(file), self._real_paths.of
        for member in self.members:
            own = os.path.relpath(real, real_of(member.host.tree))
            beside = (n for n, f in member.tree.companions.items() if real_of(f) == real)
            for path in filter(member.tree.has, (*beside, own)):
                if self.is_own(member, path):
                    return self.name(member, path)
        return None

    def is_own(self, member: Snapshot, path: str) -> bool:
        """A file that two trees have belongs to the first, and to a memory before instructions."""
        return self._owner(member, path) is member

    def tells(self, member: Snapshot, path: str, rule: str) -> bool:
        """Whether a finding is that tree's to report. A memory does not know how its pages load."""
        if (owner := self._owner(member, path)) is member or not rule:
            return owner is member
        from notedesk.core.curate.rulebook import RULES

        if rule not in RULES or RULES[rule].harm is not Group.NOT_LOADED:
            return False
        told = (owner.host.file(each.path) for each in owner.findings if each.rule == rule)
        return os.path.realpath(member.host.file(path)) not in map(os.path.realpath, told)

    def placed(self, member: Snapshot, plan: Plan) -> Plan:
        """A plan that was made in one of the trees, fit to be applied by the main one's host."""
        if member is self.main:
            return plan
        host = member.host
        plan = self._by_owner(member, plan) if host.holds_instructions and not plan.parts else plan
        where = "" if host.holds_instructions or plan.parts else f" (in {host.spelled(host.tree)})"
        return handed_over(replace(plan, title=plan.title + where), host, self.host)

    def completed(self, plan: Plan, *, was_shown: bool = True) -> Plan:
        if not plan.parts:
            return self.main.completed(plan, was_shown=was_shown)
        members = {member.host.state: member for member in self.members}
        parts = []
        for host, part in plan.parts:
            member = members.get((host or self.host).state)  # a note may go to another project
            parts.append((host, member.completed(part, was_shown=was_shown) if member else part))
        return of_parts(plan.title, parts)

    def to_json(self, item: Item) -> dict[str, object]:
        return {"file": os.path.normpath(item.file or self.host.file(item.path))} | item.to_json()

    @cached_property
    def _first_items(self) -> list[Item]:
        return in_order(self.gathered(lambda member: member.first_items))

    def gathered(self, items_of: Callable[[Snapshot], Iterable[Item]]) -> list[Item]:
        if not self.host.project:
            return list(items_of(self.main))
        return [
            placed_item(
                item,
                member,
                partial(self.name, member),
                None if member is self.main else partial(self.placed, member),
            )
            for member in self.members
            for item in items_of(member)
            if self.tells(member, item.path, item.kind if "severity" in item.facts else "")
        ]

    def _owner(self, member: Snapshot, path: str) -> Snapshot:
        if not (rivals := self._rivals[member.host.state]):
            return member
        real = self._real_paths.of(member.host.file(path))
        return next((rival for rival in rivals if rival.review.watched.covers(real)), member)

    def _name_in_a_memory(self, member: Snapshot, path: str) -> str | None:
        return None if self.is_own(member, path) else self.name_of(member.host.file(path))

    def _by_owner(self, member: Snapshot, plan: Plan) -> Plan:
        """A file is written by the tree that reviews it, or the edit would come back as unread."""
        kept, given = [], defaultdict(list)
        for change in plan.changes:
            owner = self._owner(member, change.name)
            if owner is not member and change.file.is_relative_to(owner.host.tree):
                name = str(change.file.relative_to(owner.host.tree))
                given[owner.host.state].append(replace(change, name=name))
            else:
                kept.append(change)
        others = [
            (host, Plan(plan.title, tuple(given[host.state]), by=plan.by))
            for host in self.hosts
            if host.state in given
        ]
        own = None, replace(plan, changes=tuple(kept))
        return of_parts(plan.title, [own, *others]) if others else plan

    @cached_property
    def _real_paths(self) -> RealPaths:
        return RealPaths()

    @cached_property
    def _rivals(self) -> dict[Path, list[Snapshot]]:
        memories = [member for member in self.members if not member.host.holds_instructions]
        rivals = {member.host.state: memories for member in self.members}
        for at, member in enumerate(memories):
            tree = member.host.tree
            rivals[member.host.state] = [
                m for m in memories[:at] if tree.is_relative_to(m.host.tree)
            ]
        return rivals

    @cached_property
    def _pages_beside(self) -> dict[str, tuple[Snapshot, str]]:
        return {
            self.name(member, path): (member, path)
            for member in self.members[1:]
            for path in member.tree.index.paths()
            if self.is_own(member, path)
        }


def in_turns(lists: Iterable[Sequence[T]]) -> list[T]:
    """The first of each, then the second of each, and so on."""
    return [each for turn in zip_longest(*lists) for each in turn if each is not None]


def read_project(project: Project) -> ProjectSnapshot:
    """For a command that reviews nothing, and so takes no first sight."""
    hosts, failures = project.hosts()
    read = map(Workspace.read, hosts)
    return ProjectSnapshot(
        [Snapshot(w.host, w.tree, w.ledger) for w in read], failures=tuple(failures)
    )
