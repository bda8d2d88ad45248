"""GitHub Copilot. Fates are those in its CLI; what only VS Code reads loads on demand."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count, split_lines
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.config import read_config
from notedesk.core.notes.agents.inlining import Inliner
from notedesk.core.notes.agents.nested import folders_with
from notedesk.core.notes.agents.offers import (
    NOT_YAML,
    Offer,
    blameless,
    described,
    first_of_each_name,
    header_block,
    header_of,
    later,
    refused_skill,
    skills_below,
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
    down_to,
    files_below,
    names_below,
    of_kind,
    present,
    read,
    whole,
)
from notedesk.core.notes.agents.strict_yaml import Keys
from notedesk.core.notes.dialects import Dialect

IMPORT_DEPTH = 8
MEMORY_LINES = 200
_LONGEST_DESCRIPTION = 1024
_SKILL_NAME = lazy(r"[A-Za-z0-9][A-Za-z0-9 ._:-]{0,63}")
_IMPORT = lazy(
    r"(?s)(?<![`~])(`{1,9}+|~{3,9}+).{0,20000}?\1"
    r"""|(?<![\w.-])@(?P<path>[^\s`"'<>()\[\]{}\0]{1,500})(?<![.,;:!?])"""
)
_MAIN = ".github/copilot-instructions.md"
_INSTRUCTIONS = (_MAIN, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
_SIGNS = ("copilot-instructions.md", "instructions", "prompts", "agents", "chatmodes", "skills")
_EXCLUDED_AS = ("cloud-agent", "coding-agent")
_IN_EDITOR = "Only Copilot in VS Code loads it."
# What VS Code finds in a folder, and the setting that names more such folders.
_EDITOR_KINDS = (
    (PartKind.RULE, "*.instructions.md", "chat.instructionsFilesLocations"),
    (PartKind.COMMAND, "*.prompt.md", "chat.promptFilesLocations"),
    (PartKind.SUBAGENT, "*.agent.md", "chat.agentFilesLocations"),
    (PartKind.SUBAGENT, "*.chatmode.md", "chat.modeFilesLocations"),
    (PartKind.SKILL, "*/SKILL.md", "chat.agentSkillsLocations"),
)

USER_MEMORY = Dialect(
    "copilot",
    "Copilot memory",
    lambda root, paths: root.match("memory-tool/memories"),
    folders=(),  # each is a session's scratch notes, or a project's memory
    unasked=("promotable",),
    runbooks="",
)
PROJECT_MEMORY = Dialect(
    "copilot-project",
    "Copilot's memory of a project",
    lambda root, paths: root.match("memory-tool/memories/repo"),
    describes_a_project=True,
    is_one_project=True,
    runbooks="",
)


class Copilot(Agent):
    name = "copilot"
    label = "Copilot"
    shell_variable = "COPILOT_CLI"
    dialects = (USER_MEMORY, PROJECT_MEMORY)
    takes_lessons = False
    reads_any_project = True
    verified = "1.0.102"
    unit = UTF16

    def memories(self, account: Account, folder: Path) -> list[Path]:
        places = down_to(folder, repository_root(folder))
        return [
            memory for memory in _project_memories(account) if self.project_of(memory) in places
        ]

    def personal_memories(self, account: Account) -> list[Path]:
        return [*_user_memories(account), *_project_memories(account)]

    def project_of(self, tree: Path) -> Path | None:
        if not tree.match("workspaceStorage/*/*/memory-tool/memories/repo"):
            return None
        address = read_config(tree.parents[3] / "workspace.json").text("folder")
        path = unquote(address.removeprefix("file://"))
        return Path(path) if os.path.isabs(path) and os.path.isdir(path) else None

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        places = down_to(folder, repository_root(folder))
        if not (_is_used(account, places) or self.memories(account, folder)):
            return []
        signs = [name.partition("/")[0] for name in _INSTRUCTIONS]
        commands = (f for h in _homes(account, places, ".claude") for f in h.glob("commands/*.md"))
        parts = [
            *_instructions(account, places, folders_with(folder, account, signs)),
            *of_kind(PartKind.RULE, _rules(account, places)),
            *first_of_each_name(PartKind.SKILL, _skills(account, places)),
            *first_of_each_name(PartKind.SUBAGENT, _subagents(account, places)),
            *of_kind(PartKind.COMMAND, map(_command, sorted(commands))),
            *of_kind(PartKind.MEMORY, _user_notes(account)),
            *of_kind(PartKind.MEMORY, map(_note_names, self.memories(account, folder))),
        ]
        known = {part.file for part in parts}
        in_editor = {part.file: part for part in _in_editor(account, places[0])}
        return [*parts, *(part for file, part in in_editor.items() if file not in known)]

    def faults(self, account: Account, folder: Path) -> list[Part]:
        places = down_to(folder, repository_root(folder))
        if not _is_used(account, places):
            return []
        parts = (
            *_instructions(account, places, []),
            *_rules(account, places),
            *(part for _, part in _skills(account, places, shared=False)),
            *_user_notes(account),
        )
        return [part for part in parts if part.fault]

    def below(self, file: Path) -> Part | None:
        if f"/{_MAIN}" in str(file):
            return _nested(file)
        if "/.github/instructions/" in str(file) and file.name.endswith(".instructions.md"):
            why = "It applies once Copilot works in the folder that holds this .github."
            return later(file, why)._replace(kind=PartKind.RULE)
        return None


def _own_folder(account: Account) -> Path:
    return account.folder("COPILOT_HOME", ".copilot")


def _editors(account: Account) -> list[Path]:
    """Where VS Code keeps a person's own files."""
    holders = (
        account.folder("XDG_CONFIG_HOME", ".config"),
        account.home / "Library/Application Support",
    )
    places = [holder / name / "User" for holder in holders for name in ("Code", "Code - Insiders")]
    return list(filter(os.path.isdir, (*places, account.home / ".vscode-server/data/User")))


def _user_memories(account: Account) -> list[Path]:
    place = "globalStorage/github.copilot-chat/memory-tool/memories"
    return [editor / place for editor in _editors(account) if any(editor.glob(f"{place}/*.md"))]


def _project_memories(account: Account) -> list[Path]:
    pattern = "workspaceStorage/*/GitHub.copilot-chat/memory-tool/memories/repo"
    return [memory for editor in _editors(account) for memory in sorted(editor.glob(pattern))]


def _is_used(account: Account, places: list[Path]) -> bool:
    signs = [_own_folder(account), *(p / ".github" / name for p in places for name in _SIGNS)]
    for editor in _editors(account):
        signs += editor / "prompts", editor / "globalStorage/github.copilot-chat"
    return any(map(os.path.lexists, signs))


def _nested(file: Path) -> Part:
    return later(file, "It loads once Copilot works on a file in its folder.")


def _instructions(account: Account, places: list[Path], nested: list[Path]) -> list[Part]:
    found, own = Inliner("Copilot", _IMPORT, IMPORT_DEPTH), _own_folder(account)
    for file in present(own / "copilot-instructions.md"):
        found.add(whole(file, UTF16), own)
    for place in (*places, *nested):
        for file in present(*(place / name for name in _INSTRUCTIONS)):
            if place not in places:
                part = _nested(file)
            elif file.parent.name == ".claude" and place in (places[0], places[-1]):
                part = later(file, _IN_EDITOR)  # the CLI reads it only in the folders between
            else:
                part = whole(file, UTF16)
            found.add(part, None if file.name == "GEMINI.md" else places[0])
    return [
        part
        if part.named_at and part.named_at.file.name.startswith("copilot-")
        else blameless(part)
        for part in found.parts
    ]


def _rules(account: Account, places: list[Path]) -> Iterator[Part]:
    ends = dict.fromkeys((places[0], places[-1]))
    folders = [
        _own_folder(account) / "instructions",
        *(end / ".github/instructions" for end in ends),
    ]
    for file in (file for folder in folders for file in files_below(folder, ".md")):
        if file.name.endswith(".instructions.md"):
            yield _rule(file)
        elif "applyto" in header_of(file).fields:
            why = "Copilot reads only files whose names end in .instructions.md here. Rename it."
            yield skipped(file, why, LoadFault.IGNORED_RULE)
    for added in account.environment.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(","):
        if os.path.isabs(folder := account.expand(added.strip())):
            files = (
                *folder.glob("*.instructions.md"),
                *folder.glob(".github/instructions/*.instructions.md"),
            )
            yield from (_rule(file) for file in sorted(files))
    for end in ends:
        yield from (_rule(file) for file in files_below(end / ".claude/rules", ".md"))


def _rule(file: Path) -> Part:
    header = header_of(file)
    if any(name in header.values.get("excludeagent", "") for name in _EXCLUDED_AS):
        return later(file, "Its `excludeAgent` keeps it for code review.")
    globs = header.values.get("applyto") or header.values.get("paths", "")
    shown = globs if isinstance(globs, str) else ", ".join(globs)
    if shown in ("", "*", "**", "**/*"):
        return whole(file, UTF16)
    why = f"Its path is listed, to be read for files that match {shown}."
    return later(file, why)._replace(
        fate=Fate.LISTED, loaded=len(shown + header.text("description"))
    )


def _homes(account: Account, places: list[Path], *names: str) -> list[Path]:
    """Of skills, subagents and commands, nearest first. Outside git it looks as far up as home."""
    if not repository_root(places[0]):
        places = down_to(places[0], account.home) or places
    homes = (place / name for name in names for place in reversed(places))
    return [home for home in homes if home != account.home / ".claude"]


def _skills(account: Account, places: list[Path], shared: bool = True) -> Iterator[Offer]:
    """The one that wins comes first."""
    own = _own_folder(account)
    settings = [read_config(own / name) for name in ("settings.json", "config.json")]
    off = [name for each in settings for name in each.texts("disabledSkills")]
    names = (".github", ".agents", ".claude") if shared else (".github",)
    homes = [*_homes(account, places, *names), own]
    if shared and own == account.home / ".copilot":
        homes.append(account.home / ".agents")
    for home in homes:
        for file in skills_below(home / "skills"):
            header = strict_header(file)
            name = text_at(header or Keys(), "name") or file.parent.name
            if reason := _skill_refusal(name, header):
                part = refused_skill(file, "Copilot", reason)
                yield name, part if home == own or home.name == ".github" else blameless(part)
            elif name in off:
                yield name, skipped(file, "`disabledSkills` turns it off.")
            else:
                yield name, _offered(file, header)


def _command(file: Path) -> Part:
    header = strict_header(file)
    if reason := _header_fault(header):
        return skipped(file, f"Copilot refuses this command: {reason}.")
    return _offered(file, header)


def _offered(file: Path, header: Keys | None) -> Part:
    """With no description, its first lines stand for one."""
    body = split_lines(read(file) or "")[header_block(file).count("\n") + 3 if header else 0 :]
    first = [line.strip() for line in body if line.strip() and not line.startswith("#")][:3]
    return described(file, {"description": " ".join(first), **(header or {})})


def _header_fault(header: Keys | None) -> str:
    if header is None:
        return NOT_YAML
    odd = (key for key in ("name", "description") if key in header and not text_at(header, key))
    return next((f"its `{key}` is not text" for key in odd), "")


def _skill_refusal(name: str, header: Keys | None) -> str:
    if (fault := _header_fault(header)) or not header:
        return fault or "line 1 must open a header"
    if not _SKILL_NAME.fullmatch(name):
        return "its `name` must be at most 64 plain letters, digits, spaces or . _ : -"
    if UTF16.measure(text_at(header, "description")) > _LONGEST_DESCRIPTION:
        return f"its `description` has more than {_LONGEST_DESCRIPTION:,} characters"
    return ""


def _subagents(account: Account, places: list[Path]) -> Iterator[Offer]:
    for home in (_own_folder(account), *_homes(account, places, ".github", ".claude")):
        for file in files_below(home / "agents", ".md"):
            header, name = strict_header(file), file.stem.removesuffix(".agent")
            reason = _header_fault(header)
            if header and "description" in header and not reason:
                yield name, described(file, header)
            else:
                reason = reason or "it has no `description`"
                yield name, skipped(file, f"Copilot CLI refuses this subagent: {reason}.")


def _in_editor(account: Account, project: Path) -> Iterator[Part]:
    editors = _editors(account)
    settings = [read_config(place / "settings.json") for place in (*editors, project / ".vscode")]
    usual = [
        project / ".github/prompts",
        project / ".github/chatmodes",
        *(e / "prompts" for e in editors),
    ]
    for kind, pattern, setting in _EDITOR_KINDS:
        choices = (value for each in settings if isinstance(value := each.get(setting), dict))
        named = [
            path for each in choices for path in each if each[path] is True and "\0" not in path
        ]
        for folder in (*usual, *(project / account.expand(path) for path in named)):
            yield from of_kind(kind, (later(f, _IN_EDITOR) for f in sorted(folder.glob(pattern))))
    if editors:
        claude = account.home / ".claude"
        for kind, files in (
            (PartKind.INSTRUCTIONS, present(claude / "CLAUDE.md", project / "CLAUDE.local.md")),
            (PartKind.RULE, files_below(claude / "rules", ".md")),
            (PartKind.SUBAGENT, sorted(claude.glob("agents/*.md"))),
            (PartKind.SKILL, sorted(claude.glob("skills/*/SKILL.md"))),
        ):
            yield from of_kind(kind, (later(file, _IN_EDITOR) for file in files))


def _user_notes(account: Account) -> Iterator[Part]:
    for memory in _user_memories(account):
        room = MEMORY_LINES
        for file in present(*sorted(memory.glob("[!.]*"))):
            text = read(file) or ""
            lines, part = split_lines(text), whole(file, UTF16, _IN_EDITOR)
            kept = max(room - 1, 0)  # its name takes a line
            room -= text.count("\n") + 2
            if "".join(lines[kept:]).strip():
                part = part._replace(
                    fate=Fate.CUT if kept else Fate.SKIPPED,
                    loaded=UTF16.measure("".join(lines[:kept])),
                    why=(
                        f"Copilot loads {MEMORY_LINES} lines of all these notes together, "
                        f"so nothing from line {kept + 1} on."
                    ),
                    fault=LoadFault.OVER_BUDGET,
                    lost=range(kept + 1, len(lines) + 1),
                )
            yield part


def _note_names(memory: Path) -> Part:
    names = [name for name in names_below(memory, ".md") if "/" not in name]
    why = f"{count(len(names), 'note')}. In VS Code their names load, so a name must say enough."
    return Part(memory, Fate.LISTED, size := sum(map(len, names)), size, why)


AGENT = Copilot()
