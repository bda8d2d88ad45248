"""A rule is a value. `rulebook.py` lists them, and `make docs` makes the manual's table of them."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from notedesk.core.curate.finding import Finding, Severity, Unchecked
from notedesk.core.notes.page import Fact
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace

Facts = Iterable[Fact[Any]]


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity  # of most of its findings
    check: Callable[[Workspace], Iterable[Finding | Unchecked]]  # one that rules share runs once
    _: KW_ONLY
    finds: str
    cures: str = ""  # in bold, those that `--fix` applies
    needs: Facts | Callable[[Workspace], Facts] = ()  # besides each page's card
    word: str  # for the inbox's narrow column
    harm: Group | Callable[[Workspace, Finding], Group] = Group.TIDINESS
    is_optional: bool = False  # too often unwanted, so it runs only if `enabled_rules` names it
    judges_instructions: bool = False  # as well as notes
    is_cured_in_the_index: bool = False

    def facts_for(self, workspace: Workspace) -> Facts:
        return self.needs(workspace) if callable(self.needs) else self.needs

    def harm_of(self, workspace: Workspace, finding: Finding) -> Group:
        if finding.doubtful or finding.is_minor:
            return Group.TIDINESS
        return self.harm if isinstance(self.harm, Group) else self.harm(workspace, finding)
