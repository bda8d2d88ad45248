"""Claude Code."""

from pathlib import Path

from notedesk.core.base.paths import identity
from notedesk.core.notes.agents.agent import Account, Agent, Confinement, Connection
from notedesk.core.notes.agents.claude import memory
from notedesk.core.notes.agents.claude.memory import MEMORY
from notedesk.core.notes.agents.claude.places import (
    auto_memory,
    moved_memory,
    own_folder,
    project_name,
    project_named,
    remembers,
    settings_for,
    state_file,
)
from notedesk.core.notes.agents.config import read_config
from notedesk.core.notes.agents.nested import folders_with
from notedesk.core.notes.agents.prompt import UTF16, Part

__all__ = ["AGENT", "MEMORY", "auto_memory", "own_folder", "project_name"]

_SIGNS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude")
_PERMISSION_OPTIONS = ("--allowed", "--permission-", "--dangerously-skip-permissions")
_CONFINING = (
    '{"autoMemoryEnabled": false, "permissions": {"blockWritesOutsideWorkingDirectories": true}}'
)


class ClaudeCode(Agent):
    name = "claude"
    label = "Claude Code"
    dialects = (MEMORY, memory.SUBAGENT_MEMORY, memory.SUBAGENT_MEMORIES)
    in_repository = (".claude/memory",)
    reads_any_project = True
    program = "claude"
    shell_variable = "CLAUDE_CODE_CHILD_SESSION"
    verified = "2.1.358"
    unit = UTF16
    project_file = "CLAUDE.md"
    longest_read = 25_000
    skills_folder = ".claude/skills"
    rules_folder = ".claude/rules"

    def memories(self, account: Account, folder: Path) -> list[Path]:
        """Its own first, then any that the team keeps in the repository."""
        return [auto_memory(account, folder), *super().memories(account, folder)]

    def personal_memories(self, account: Account) -> list[Path]:
        indexes = sorted(own_folder(account).glob("projects/*/memory/MEMORY.md"))
        moved = moved_memory(account, [read_config(own_folder(account) / "settings.json")])
        unloaded = own_folder(account).glob("memory/")
        return [*filter(None, [moved]), *(index.parent for index in indexes), *unloaded]

    def personal_file(self, account: Account) -> Path:
        return own_folder(account) / "CLAUDE.md"

    def subagent_memories(self, account: Account, folder: Path) -> list[Path]:
        return memory.subagent_memories(account, folder)

    def project_of(self, tree: Path) -> Path | None:
        if tree.name != "memory" or tree.parent.parent.name != "projects":
            return None
        return project_named(tree.parent.name, Path(tree.anchor))

    def loads_index(self, account: Account, folder: Path, tree: Path) -> bool:
        is_own = identity(tree) == identity(auto_memory(account, folder))
        return is_own and remembers(account, settings_for(account, folder))

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        from notedesk.core.notes.agents.claude import (
            instructions,
            skills,
            subagents,
        )  # not a hook's

        nested = folders_with(folder, account, _SIGNS)
        defined = subagents.Subagents(account, folder)
        return [
            *instructions.Instructions(account, folder).parts(nested),
            *memory.own_parts(account, folder),
            *skills.parts(account, folder, nested),
            *defined.parts,
            *memory.subagent_parts(account, folder, defined.memories),
        ]

    def faults(self, account: Account, folder: Path) -> list[Part]:
        """A subagent's memory is a tree, and is judged as one."""
        from notedesk.core.notes.agents.claude import instructions, skills, subagents  # likewise

        parts = (
            *instructions.Instructions(account, folder).parts(),
            *memory.own_parts(account, folder),
            *skills.refusals(account, folder),
            *subagents.Subagents(account, folder).parts,
        )
        return [part for part in parts if part.fault]

    def transcripts(self, account: Account) -> Path:
        return own_folder(account) / "projects"

    def connection(self, account: Account) -> Connection:
        return Connection(
            own_folder(account) / "settings.json",
            "PostToolUseFailure",
            state_file(account),
            project_variable="CLAUDE_PROJECT_DIR",
        )

    def unattended(self, command: list[str], notedesk: str, folders: list[Path]) -> list[str]:
        is_headless = Path(command[0]).name == "claude" and {"-p", "--print"} & set(command)
        if not is_headless or any(word.startswith(_PERMISSION_OPTIONS) for word in command):
            return []
        ours = (f"Bash({notedesk} {name}:*)" for name in ("diff", "resolve"))
        return ["--allowedTools", *ours, "Edit(./**)"]

    def confined(self, account: Account, words: list[str], to: Confinement) -> list[str]:
        """A shell could write anywhere. The denials cover folders that the person's settings add."""
        places = (account.home, to.code, *to.private)
        barred = [place for place in places if place and not to.folder.is_relative_to(place)]
        unread = [place for place in to.private if place in barred]
        return [
            *words,
            *(() if {"-p", "--print"} & set(words) else ["--print"]),
            *("--safe-mode", "--strict-mcp-config", "--no-session-persistence"),
            *("--settings", _CONFINING) * ("--settings" not in words),
            *("--permission-mode", "dontAsk", "--tools", "Read,Edit,Write,Glob,Grep"),
            *("--allowedTools", "Edit(./**)", *_rules("Read", [to.code] if to.code else [])),
            *("--disallowedTools", *_rules("Edit", barred), *_rules("Read", unread)),
        ]


def _rules(tool: str, places: list[Path]) -> list[str]:
    """A rule is a pattern, as in .gitignore, and begins with two slashes for the root."""
    spellings = dict.fromkeys(str(own) for place in places for own in (place, place.resolve()))
    patterns = ("".join(f"\\{c}" if c in "[]*?\\" else c for c in each) for each in spellings)
    return [f"{tool}(/{pattern}{below})" for pattern in patterns for below in ("", "/**")]


AGENT = ClaudeCode()
