"""Which sessions concern a tree, and which of the files that they name are its own."""

import glob
import json
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

from notedesk.core.base.git.repository import git_folder, repository_root
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_name, printable
from notedesk.core.notes.agents import AGENTS, owner_of
from notedesk.core.notes.agents.claude.memory import SUBAGENT_MEMORY
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.transcripts.marks import Marks
from notedesk.core.notes.transcripts.our_replies import SIGNS
from notedesk.core.notes.transcripts.steps import Format
from notedesk.core.store.connected import last_runs
from notedesk.core.text.markdown.links import is_markdown

_UNQUOTED = lazy(r"[\w.-]+")


@cache
def _format(agent: str, folder: Path, home: Path) -> Format:
    module = import_module(f"notedesk.core.notes.agents.{agent}.transcript")
    found: Format = module.FORMAT(folder, home)
    return found


class Concerning:
    def __init__(self, host: Host) -> None:
        self._host, self._owner = host, owner_of(host.layout)
        self._tree = os.path.realpath(host.tree)
        self.path_of = lru_cache(4096)(self._path_of)

    @cached_property
    def starts(self) -> list[Path]:
        """Where its sessions begin. Empty for a tree that an agent has everywhere."""
        host, owner, account = self._host, self._owner, self._host.account
        if host.is_codex or host.is_personal:
            return []
        if owner and (project := owner.project_of(host.tree)):
            return [*_checkouts(project), host.tree]
        everywhere = [
            memory
            for agent in AGENTS.values()
            for memory in (
                *agent.personal_memories(account),
                *agent.subagent_memories(account, account.home),
            )
        ]
        is_left_behind = host.tree.parent.parent.name == "projects"
        if host.tree in everywhere and not is_left_behind:
            return []
        root = repository_root(host.tree)
        is_a_project = root and not account.home.is_relative_to(root)
        return _checkouts(root if root and is_a_project else host.project or host.tree)

    @cached_property
    def formats(self) -> dict[str, Format]:
        """By agent. Of a tree that is one agent's everywhere, another's sessions stay unread."""
        account = self._host.account
        return {
            name: _format(name, folder, account.home)
            for name, agent in AGENTS.items()
            if (folder := agent.transcripts(account)) and (self.starts or self.is_given_to(name))
        }

    def is_given_to(self, agent: str) -> bool:
        host = self._host
        return not self._owner or self._owner.name == agent or bool(last_runs(host, agent))

    def is_in_every_session_of(self, agent: str) -> bool:
        return self._host.layout is not SUBAGENT_MEMORY and self.is_given_to(agent)

    def began_here(self, folder: str) -> bool:
        return not self.starts or f"{folder}/".startswith(self._start_prefixes)

    @cached_property
    def words(self) -> dict[str, Marks]:
        """By agent. A line that has none of these touches none of its files."""
        if self._host.holds_instructions:
            return dict.fromkeys(self.formats, (b".md",))
        names = {self._host.tree.name, *map(os.path.basename, (self._tree, *self._beside))}
        words = *{word for name in names for word in _spellings(name)}, *SIGNS
        return {agent: (*words, own.our_tool_mark) for agent, own in self.formats.items()}

    def _path_of(self, file: str) -> str | None:
        """From the tree; absolute, for a file that is reviewed with it. None for any other."""
        if not is_markdown(file) or printable(one_name(file)) != file:
            return None
        if not os.path.isabs(file):  # as our own tools name a note
            return file if self._is_served else None
        for each in (os.path.realpath(file), os.path.normpath(file)):
            for tree in (self._tree, str(self._host.tree)):
                if each.startswith(f"{tree}/"):
                    return self._if_it_may_be_ours(each[len(tree) + 1 :])
            if any(f"{each}/".startswith(f"{other}/") for other in self._beside):
                return each
        return None

    def paths_read(self, file: str) -> Iterator[str]:
        """`file` may be a pattern. A worktree's copy of a note counts as that note."""
        if self._host.holds_instructions:
            return
        if self._in_repository and self.began_here(file):
            _, is_a_copy, rest = file.rpartition(self._in_repository)
            file = f"{self._tree}/{rest}" if is_a_copy else file
        file = self._with_the_tree_spelled_out(file) if "*" in file else file
        if "*" not in file:
            yield from filter(None, [self.path_of(file)])
        elif self.path_of(f"{file}.md"):
            yield from filter(None, map(self.path_of, glob.glob(file)))

    def _with_the_tree_spelled_out(self, pattern: str) -> str:
        """As in `projects/*/memory/ports.md`."""
        tree = str(self._host.tree)
        *folders, rest = pattern.split("/", tree.count("/") + 1)
        return f"{tree}/{rest}" if fits_wildcard(tree, "/".join(folders)) else pattern

    def _if_it_may_be_ours(self, path: str) -> str | None:
        """Home holds every project too."""
        is_an_instruction = path.startswith(".") or os.path.basename(path).split(".")[0].isupper()
        return path if is_an_instruction or not self._host.is_personal else None

    @cached_property
    def _is_served(self) -> bool:
        return not self._host.holds_instructions and self._host.layout is not SUBAGENT_MEMORY

    @cached_property
    def _start_prefixes(self) -> tuple[str, ...]:
        return tuple(f"{start}/" for start in self.starts)

    @cached_property
    def _in_repository(self) -> str:
        top = next((s for s in self.starts if s in self._host.tree.parents), None)
        return f"/{self._host.tree.relative_to(top)}/" if top else ""

    @cached_property
    def _beside(self) -> list[str]:
        host = self._host
        if host.holds_instructions:
            return []
        companions = map(host.file, host.layout.companions)
        skills = [host.skills] * (host.is_codex or bool(host.settings.skills))
        return [os.path.realpath(each) for each in (host.agents_file, *companions, *skills)]


def fits_wildcard(path: str, wildcard: str) -> bool:
    is_as_deep = path.count("/") == wildcard.count("/")
    return is_as_deep and path != wildcard and fnmatchcase(path, wildcard)


def _spellings(name: str) -> set[bytes]:
    """In JSON and in an address, of as much of it as no shell's quoting would part."""
    part = max(_UNQUOTED.findall(name), key=len, default=name)
    plain = os.fsencode(part)
    return {plain, json.dumps(part)[1:-1].encode(), quote(plain).encode()}


def _checkouts(root: Path) -> list[Path]:
    notes = git_folder(root).glob("worktrees/*/gitdir")
    linked = (Path(os.fsdecode(note.read_bytes()).strip()).parent for note in notes)
    return list(dict.fromkeys((root, root.resolve(), *linked)))
