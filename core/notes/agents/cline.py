"""Cline, whose memory bank Roo Code and others have taken up."""

from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.prompt import (
    CHARACTERS,
    Fate,
    Part,
    files_below,
    held_back,
    notes_on_demand,
    present,
    read,
    whole,
)
from notedesk.core.notes.dialects import Dialect
from notedesk.core.notes.header import read_header

_OTHER_RULES = (".cursorrules", ".windsurfrules", "AGENTS.md")
_MENTION = lazy(r"(?i)memory[-_ ]?bank")

MEMORY_BANK = Dialect(
    "cline",
    "Memory bank",
    lambda root, paths: (
        root.name == "memory-bank" or {"activeContext.md", "progress.md"} <= {*paths}
    ),
    state_pages=r"(?i)active[-_]?context\.md|progress\.md",
    references=r"(?i)(?:project[-_]?brief|(?:product|tech)[-_]?context|system[-_]?patterns)\.md",
    follows_the_code=True,
    unasked=("promotable",),  # each page has a fixed job
    describes_a_project=True,
    runbooks="",
)


class Cline(Agent):
    name = "cline"
    label = "Cline"
    dialects = (MEMORY_BANK,)
    in_repository = ("memory-bank",)

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        project, bank = repository_root(folder) or folder, self.memories(account, folder)[0]
        own = [
            *files_below(account.home / "Documents/Cline/Rules", ".md", ".txt"),
            *present(project / ".clinerules"),
            *(f for f in files_below(project / ".clinerules", ".md", ".txt") if _is_rule(f)),
        ]
        if not (own or bank.is_dir()):
            return []
        rules = [*own, *present(*(project / name for name in _OTHER_RULES))]
        parts = notes_on_demand(bank, "A rule tells the agent to read them.")
        if not any(_MENTION.search(read(file) or "") for file in rules):
            why = "No rule of Cline's mentions the memory bank, so nothing makes it read these."
            parts = [part._replace(fate=Fate.SKIPPED, why=why) for part in parts]
        return [*map(_rule, rules), *parts]


def _is_rule(file: Path) -> bool:
    kinds = ("workflows", "hooks", "skills")
    return not any(f"/.clinerules/{kind}/" in str(file) for kind in kinds)


def _rule(file: Path) -> Part:
    if read_header(read(file) or "").values.get("paths"):
        why = "It loads once a file that its `paths` match is in play."
        return held_back(file, CHARACTERS, Fate.ON_DEMAND, why)
    return whole(file, CHARACTERS)


AGENT = Cline()
