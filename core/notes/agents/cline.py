"""Cline, whose memory bank Roo Code and others have taken up."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.offers import (
    NOT_YAML,
    Offer,
    blameless,
    commands,
    first_of_each_name,
    is_set,
    later,
    refused_skill,
    skipped,
    strict_header,
    text_at,
)
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    files_below,
    listed,
    notes_on_demand,
    of_kind,
    present,
    read,
    whole,
)
from notedesk.core.notes.agents.strict_yaml import Keys
from notedesk.core.notes.dialects import Dialect

_SUFFIXES = (".md", ".markdown", ".txt")
_SIGNS = (".clinerules", ".cline", "memory-bank")
_NO_RULES = ("workflows", "hooks", "skills")  # folders in .clinerules
_SHARED = (".agents", ".claude")  # their skills were written for other agents too
_OTHERS_RULES = (".cursorrules", ".windsurfrules")
_RETIRED = "Cline no longer reads it. Move it to .clinerules."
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
    shell_variable = "CLINE_ACTIVE"
    dialects = (MEMORY_BANK,)
    in_repository = ("memory-bank",)
    unit = UTF16

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        # The CLI reads the folder that it is started in, and an editor the one that is open.
        places = (folder, repository_root(folder) or folder)
        signed = [place for place in places if any(os.path.lexists(place / s) for s in _SIGNS)]
        own = account.folder("CLINE_DIR", ".cline")
        documents = [account.home / "Cline", account.home / "Documents/Cline"]
        if not (signed or any(map(os.path.isdir, (own, *documents)))):
            return []
        project = signed[0] if signed else places[1]
        plugins = [file.parent for file in sorted(project.glob(".cline/*/managed.json"))]
        # Of two with one name, the earlier in each of these lists wins.
        sources = [
            *(plugin / "rules.md" for plugin in plugins),
            *(place / "Rules" for place in documents),
            *(own / "rules", account.home / ".agents/AGENTS.md"),
            *(project / name for name in (".cline/rules", ".clinerules", "AGENTS.md")),
        ]
        homes = [*plugins, account.home / ".agents", own]
        homes += (project / name for name in (*_SHARED, ".cline", ".clinerules"))
        rules = first_of_each_name(PartKind.RULE, chain.from_iterable(map(_rules, sources)))
        skills = (_skill(f, home) for home in homes for f in sorted(home.glob("skills/*/SKILL.md")))
        flows = [home / "workflows" for home in homes if home.name not in _SHARED]
        flows.append(documents[1] / "Workflows")
        return [
            *(part._replace(kind=_kind(part.file)) for part in rules),
            *(skipped(file, _RETIRED) for file in present(*map(project.joinpath, _OTHERS_RULES))),
            *first_of_each_name(PartKind.SKILL, skills),
            *commands(file for place in flows for file in files_below(place, *_SUFFIXES)),
            *of_kind(PartKind.SUBAGENT, _subagents(project / ".cline", own)),
            *_bank(self.memories(account, folder)[0], rules),
        ]


def _kind(rule: Path) -> PartKind:
    return PartKind.INSTRUCTIONS if rule.name == "AGENTS.md" else PartKind.RULE


def _subagents(*homes: Path) -> Iterator[Part]:
    files = (file for home in homes for file in sorted(home.glob("agents/*.y*ml")))
    return (later(file, "It loads when Cline starts that subagent.") for file in files)


def _rules(place: Path) -> Iterator[Offer]:
    for file in present(place) or reversed(files_below(place, *_SUFFIXES)):
        steps, header = file.relative_to(place).parts, strict_header(file)
        if steps[1:]:
            if steps[0] not in _NO_RULES:
                yield "", skipped(file, "Cline reads no rule in a subfolder. Move it up.")
        elif header is None:
            yield "", skipped(file, f"Cline refuses this rule: {NOT_YAML}.", LoadFault.IGNORED_RULE)
        elif _is_off(header):
            yield "", skipped(file, "Its header turns it off.")
        else:
            name = text_at(header, "name") or ("" if file.name == "AGENTS.md" else file.stem)
            why = "Cline loads it whatever its `paths` say." if "paths" in header else ""
            yield name.lower(), whole(file, UTF16, why)


def _skill(file: Path, home: Path) -> Offer:
    header = strict_header(file)
    if header is None:
        part = refused_skill(file, "Cline", NOT_YAML)
        return "", blameless(part) if home.name in _SHARED else part
    name = (text_at(header, "name") or file.parent.name).lower()
    if _is_off(header):
        return name, skipped(file, "Its header turns it off.")
    why = "Only its name loads, until the agent asks for the rest."
    return name, listed(file, UTF16, name)._replace(why=why)


def _is_off(header: Keys) -> bool:
    return is_set(header, "disabled") or is_set(header, "enabled", to="false")


def _bank(bank: Path, rules: list[Part]) -> list[Part]:
    parts = notes_on_demand(bank, "A rule tells the agent to read them.")
    if not parts or any(_MENTION.search(read(rule.file) or "") for rule in rules if rule.loaded):
        return parts
    why = "No rule that Cline loads mentions the memory bank, so nothing makes it read these."
    return [part._replace(fate=Fate.SKIPPED, why=why) for part in parts]


AGENT = Cline()
