"""What Notedesk needs to know of any agent."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base.git.repository import repository_root
from notedesk.core.notes.agents.prompt import CHARACTERS, Part
from notedesk.core.notes.dialects import Dialect

HOOK_LIMIT = 9_600  # bytes of a hook's text; clients cut it at about 10,000


class Account(NamedTuple):
    """The user that an agent runs as."""

    home: Path
    environment: Mapping[str, str]
    listings: dict[Path, list[str]] | None = None  # git's, while several agents are asked at once

    def folder(self, variable: str, default: str) -> Path:
        """An agent's own folder: where its variable says, or else below home."""
        return Path(self.environment.get(variable) or self.home / default)

    def expand(self, path: str) -> Path:
        return self.home / path[2:] if path.startswith("~/") else Path(path)


class Connection(NamedTuple):
    """Where an agent is told of our hooks and our MCP server."""

    hooks_file: Path
    failure_event: str  # the hook event that follows a failed command
    server_file: Path  # JSON or TOML, by its suffix
    remark: str = ""  # what a person must still do once it is installed
    guidance_file: Path | None = None  # loaded everywhere, for one that passes over ~/AGENTS.md
    server_variables_key: str = ""  # lists what a server inherits, for one that passes on little
    project_variable: str = ""  # tells a hook where the session began, for one whose cwd moves
    hook_limit: int = HOOK_LIMIT


class Confinement(NamedTuple):
    folder: Path  # the only one to write in
    code: Path | None  # to read
    private: list[Path]  # not even to read


class Agent:
    name: str  # as typed after --agent
    label: str
    dialects: tuple[Dialect, ...] = ()  # the forms of its memory
    in_repository: tuple[str, ...] = ()  # where a project keeps that memory
    takes_lessons = True  # whether another agent may be given that memory to write in
    reads_any_project = False  # if so, `check` judges its files beside every project's notes
    unit = CHARACTERS
    project_file = "AGENTS.md"  # the instructions to make, where a project has none
    longest_read = 0  # tokens of one file, where that is known
    skills_folder = ""  # in a project
    rules_folder = ""  # likewise, for rules that load only with the files that they name
    program = ""  # on PATH, for one that can be confined
    shell_variable = ""  # it sets this for the commands that it runs
    verified = ""  # the version that `make clients` runs; none if it was only read about

    def memories(self, account: Account, folder: Path) -> list[Path]:
        """Where it keeps its memory when started in `folder`. They need not exist."""
        return [(repository_root(folder) or folder) / place for place in self.in_repository]

    def personal_memories(self, account: Account) -> list[Path]:
        """Those that are found from home, and are not about the folder at hand."""
        return []

    def personal_file(self, account: Account) -> Path | None:
        """The person's own instructions, for every project. They need not exist."""
        return None

    def subagent_memories(self, account: Account, folder: Path) -> list[Path]:
        """Those that exist. Each is a tree of its own, and no other agent is given it."""
        return []

    def works_in(self, account: Account, folder: Path) -> bool:
        """False where an agent with a home of its own shows no sign of being used in a project."""
        return True

    def reviewed_with_memory(self, account: Account, file: Path) -> bool:
        """Whether a file of its prompt is a page of one of its personal memories."""
        return False

    def project_of(self, tree: Path) -> Path | None:
        """The folder that a memory kept outside it is about."""
        return None

    def start_folder(self, tree: Path) -> Path | None:
        """Where it would be started to use this tree."""
        depths = (len(Path(p).parts) for p in self.in_repository if tree.match(p))
        holder = next((tree.parents[depth - 1] for depth in depths), None)
        return self.project_of(tree) or holder or repository_root(tree)

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        """Every file that could reach its prompt when started in `folder`, in the prompt's order."""
        return []

    def faults(self, account: Account, folder: Path) -> list[Part]:
        """The parts of the prompt whose fate nobody meant."""
        return [part for part in self.prompt(account, folder) if part.fault]

    def below(self, file: Path) -> Part | None:
        """What becomes of a Markdown file in a subfolder, where `prompt` does not name it."""
        return None

    def loads_index(self, account: Account, folder: Path, tree: Path) -> bool:
        """Whether, started in `folder`, it puts that tree's index page in its own prompt."""
        return False

    def transcripts(self, account: Account) -> Path | None:
        """Where it records its sessions, for one whose package has a `transcript` module."""
        return None

    def exit_code(self, event: Mapping[str, Any]) -> int | None:
        """Of the command that a hook event follows, for an agent whose events leave it out."""
        return None

    def unattended(self, command: list[str], notedesk: str, folders: list[Path]) -> list[str]:
        """Options that let `command`, if it starts this agent, run `notedesk` and write there."""
        return []

    def confined(self, account: Account, words: list[str], to: Confinement) -> list[str]:
        """Its program's arguments, with those that do the task on standard input and keep no trace."""
        return words

    def connection(self, account: Account) -> Connection | None:
        """None for an agent that Notedesk cannot set up."""
        return None
