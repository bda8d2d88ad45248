"""The findings in all the trees of a project, and their mechanical fixes as one plan."""

import os
from typing import NamedTuple

from notedesk.core.base.strings import count
from notedesk.core.curate.check import fix_plan
from notedesk.core.curate.finding import SEVERITIES, Finding
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.store.items import Item
from notedesk.core.store.plan import Actor, Plan, combine


class Found(NamedTuple):
    name: str  # of its file, in the project
    finding: Finding
    member: Snapshot

    def to_json(self) -> dict[str, object]:
        file = self.finding.file or self.member.host.file(self.finding.path)
        return self.finding.to_json() | {"path": self.name, "file": os.path.normpath(file)}


def findings_in(project: ProjectSnapshot) -> list[Found]:
    """The gravest first."""
    found = (
        Found(project.name(member, finding.path), finding, member)
        for member in project.members
        for finding in member.findings
        if project.tells(member, finding.path, finding.rule)
    )
    return sorted(found, key=lambda each: SEVERITIES.index(each.finding.severity))


def fixes(project: ProjectSnapshot, found: list[Found], by: Actor = Actor.PERSON) -> Plan:
    own = (
        (m, fix_plan(m, (f.finding for f in found if f.member is m), by)) for m in project.members
    )
    plans = [project.placed(member, plan) for member, plan in own if plan.writes]
    fixed = sum(event["decision"] != "renamed" for plan in plans for event in plan.events)
    return plans[0] if len(plans) == 1 else combine(f"Fixed {count(fixed, 'finding')}", plans, by)


def fixes_of(project: ProjectSnapshot, items: list[Item]) -> Plan:
    places = {(each.path, each.line, each.kind) for i in items for each in i.leaves}
    found = findings_in(project)
    return fixes(project, [f for f in found if (f.name, f.finding.line, f.finding.rule) in places])
