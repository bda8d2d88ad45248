"""Compound engineering, a plugin that writes each solved problem to docs/solutions."""

from pathlib import Path

from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.prompt import (
    Part,
    notes_on_demand,
)
from notedesk.core.notes.dialects import NO_NOTE, Dialect
from notedesk.core.notes.properties import PropertyForm

SOLUTIONS = Dialect(
    "solutions",
    "Documented solutions",
    lambda root, paths: root.match("docs/solutions"),
    indexes=("INDEX.md", "index.md", "README.md"),
    unasked=(
        "unindexed",
        "promotable",
    ),  # they are found by their headers, and are runbooks already
    needs_header=r"(?!patterns/|(?i:.*readme\.md)).*",
    state_pages=NO_NOTE,
    describes_a_project=True,
    status_form=PropertyForm.HEADER,
    template="---\ntitle: {quoted_title}\ntags: []\n---\n\n# {title}\n\nDate: {date}\n\n{body}\n",
    runbooks="",
)


class CompoundEngineering(Agent):
    name = "solutions"
    label = "Compound engineering"
    dialects = (SOLUTIONS,)
    in_repository = ("docs/solutions",)

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        memory = self.memories(account, folder)[0]
        why = "None loads by itself: the plugin searches their headers when it plans or reviews."
        return notes_on_demand(memory, why)


AGENT = CompoundEngineering()
