"""Serena, which gives any agent a project's memories through MCP."""

from pathlib import Path

from notedesk.core.base.strings import count
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.prompt import (
    Fate,
    Part,
    names_below,
)
from notedesk.core.notes.dialects import Dialect

MEMORIES = Dialect(
    "serena",
    "Serena memories",
    lambda root, paths: root.match(".serena/memories") or root.match(".serena/memories/global"),
    indexes=("memory-index.md", "INDEX.md", "index.md", "README.md"),
    unasked=("unindexed",),  # the agent is given every name
    kept_elsewhere=r"global/.*",
    describes_a_project=True,
    runbooks="",
)


class Serena(Agent):
    name = "serena"
    label = "Serena"
    dialects = (MEMORIES,)
    in_repository = (".serena/memories",)

    def personal_memories(self, account: Account) -> list[Path]:
        return [account.folder("SERENA_HOME", ".serena") / "memories/global"]

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        parts = []
        for memory in (*self.memories(account, folder), *self.personal_memories(account)):
            if notes := list(names_below(memory, ".md")):
                names = sum(len(note.removesuffix(".md")) for note in notes)
                why = f"{count(len(notes), 'note')}. Only their names load, so a name must say enough."
                parts.append(Part(memory, Fate.LISTED, names, names, why))
        return parts


AGENT = Serena()
