"""A page that always loads is about to be cut, or is longer than its agent advises."""

from collections.abc import Iterator

from notedesk.core.curate.finding import Finding
from notedesk.core.curate.limits import limits_in
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.rules.loading import knows_its_agent
from notedesk.core.notes.budget import NEARLY_FULL as NINE_TENTHS
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace


def _nearly_full(workspace: Workspace) -> Iterator[Finding]:
    for page, (limit, agent) in limits_in(workspace).items():
        share = limit.share_of(workspace.tree.text(page))
        if share > NINE_TENTHS and (share <= 1 or limit.is_advice) and knows_its_agent(workspace):
            who = agent.label if agent else "its agent"
            message = (
                f"It is at {share:.0%} of the {limit.in_words} past which {who} warns of its size."
                if limit.is_advice
                else f"It fills {share:.0%} of the {limit.in_words} that {who} loads. More is cut."
            )
            yield Finding(
                "nearly-full",
                "suggestion",
                page,
                1,
                message,
                brief=f"{share:.0%} full",
                lost=-4,  # so after all that is lost already
                can_be_fitted=not workspace.tree.dialect.loads_only,
                doubtful=limit.is_advice and share <= 1,
            )


NEARLY_FULL = Rule(
    "nearly-full",
    "suggestion",
    _nearly_full,
    finds="A page that always loads, past nine tenths of its agent's limit",
    cures="[Fit it](fit.md)",
    word="full",
    harm=Group.NOT_LOADED,
    judges_instructions=True,
)
