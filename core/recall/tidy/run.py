"""Chooses the agent, runs it in a copy, and keeps what it made as a draft."""

import os
import shlex
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.progress import Progress
from notedesk.core.base.strings import count, listing, one_line, shorten
from notedesk.core.base.unattended import Ending, run_unattended
from notedesk.core.notes.agents import AGENTS, owner_of
from notedesk.core.notes.agents.agent import Confinement
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.tidy.copy import Copy, pages_to_copy
from notedesk.core.recall.tidy.reports import Reported, raise_reports
from notedesk.core.recall.tidy.task import REPORTS, task_for
from notedesk.core.review.cleanup.proposed import proposed_files
from notedesk.core.store.locks import tidy_lock
from notedesk.core.store.plan import actor_of, require_person
from notedesk.core.store.tidy_draft import TidyDraft, save_draft, saved_draft
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard import safe

_NOTHING_KEPT = "No note changed, and there is no draft."


class Tidier(NamedTuple):
    command: list[str]
    was_named: bool  # by the person, and not just found

    @property
    def name(self) -> str:
        """Less its arguments, which may hold a key."""
        return Path(self.command[0]).name

    @property
    def warning(self) -> str:
        return f"This runs {self.command[0]} on a copy of the notes, which spends your tokens."


class Tidied(NamedTuple):
    agent: str
    files: int
    refused: list[str]
    reported: Reported
    last_words: str

    def __str__(self) -> str:
        raised, ignored = self.reported
        said = [f"{self.agent} proposes changes to {count(self.files, 'file')}."]
        if not self.files:
            said = [f"{self.agent} changed no note.", "" if raised else self.last_words]
        if raised:
            said.append(f"It reports {count(raised, 'contradiction')}, now in the inbox.")
        if ignored:
            said.append(f"Left out: {count(ignored, 'report')}, unproven or already known.")
        if self.refused:
            said.append(f"Left out, since it may not write there: {listing(self.refused)}.")
        return " ".join(filter(None, said))


def tidier_for(host: Host, given: str = "") -> Tidier:
    """Of those on PATH, the one whose memory it is comes first."""
    require_person(actor_of(host.environment), "start a clean-up", "Ask them to.")
    if host.holds_instructions:
        raise NotedeskError("This project has no memory to tidy.", "Name a folder with --tree.")
    path = host.environment.get("PATH", os.defpath)
    if setting := given or host.settings.handoff_command:
        try:
            program, *words = shlex.split(setting)
        except ValueError:
            raise UsageError("The agent's command cannot be read.", "Check its quotes.") from None
        if not (found := shutil.which(os.path.expanduser(program), path=path)):
            raise NotedeskError(f"There is no program {program}.", "Check its name, and PATH.")
        return Tidier([os.path.abspath(found), *words], was_named=True)
    for agent in filter(None, (owner_of(host.layout), *AGENTS.values())):
        if agent.program and (found := shutil.which(agent.program, path=path)):
            return Tidier([os.path.abspath(found)], was_named=False)
    raise NotedeskError(
        "Neither claude nor codex is on PATH.", "Set `handoff_command`, or give `tidy --with`."
    )


def tidy(
    host: Host, tidier: Tidier, wish: str, progress: Progress, cancelled: threading.Event
) -> Tidied:
    """A failure raises, and leaves nothing."""
    with tidy_lock(host), _scratch(host) as folder:
        progress("copying the notes")
        workspace = Workspace.read(host)
        if (draft := saved_draft(host)) and any(proposed_files(workspace, draft)):
            raise NotedeskError("A draft already waits.", "Apply it or drop it first.")
        view = AgentView(host, workspace.tree, None, tidier.name)
        pages, code = pages_to_copy(view), _code_of(workspace)
        copy = Copy(view, folder, pages)
        task = task_for(workspace, view, pages, code, wish)
        private = [host.tree, host.values_file, host.state, host.cache.folder]
        confinement = Confinement(folder, code, private)
        ending = _run(host, tidier, task, confinement, _Watch(copy, tidier, progress, cancelled))
        if ending.status != 0:
            said = f"{tidier.name} {ending}. {_last_words(ending)}"
            raise NotedeskError(said.strip(), _NOTHING_KEPT)
        files, refused = copy.proposals()
        if files:
            save_draft(host, TidyDraft(os.urandom(6).hex(), tidier.name, files))
        now = replace(view, tree=Workspace.read(host).tree)
        reported = raise_reports(now, folder / REPORTS)
        return Tidied(tidier.name, len(files), refused, reported, _last_words(ending))


class _Watch:
    def __init__(
        self, copy: Copy, tidier: Tidier, progress: Progress, cancelled: threading.Event
    ) -> None:
        self._copy, self._name, self._progress = copy, tidier.name, progress
        self._cancelled, self._began, self._told = cancelled, time.monotonic(), -1

    def __call__(self) -> None:
        if self._cancelled.is_set():
            raise NotedeskError("The clean-up was cancelled.", _NOTHING_KEPT)
        if (seconds := int(time.monotonic() - self._began)) != self._told:
            self._told, files = seconds, count(self._copy.touched(), "file")
            self._progress(f"{self._name} {seconds // 60}:{seconds % 60:02}, {files}")


def _run(host: Host, tidier: Tidier, task: str, confinement: Confinement, tick: _Watch) -> Ending:
    folder, (program, *words) = confinement.folder, tidier.command
    for agent in (agent for agent in AGENTS.values() if agent.program == tidier.name):
        words = agent.confined(host.account, words, confinement)
    # Git's variables, as a hook has them, would lead it to the real repository.
    environment = {k: v for k, v in host.environment.items() if not k.startswith("GIT_")}
    environment |= {
        "NOTEDESK_AGENT": tidier.name,
        "NOTEDESK_TREE": str(folder),
        "PWD": str(folder),
        "TMPDIR": str(folder.with_name("tmp")),
    }
    tick()
    try:
        timeout = host.settings.handoff_timeout
        return run_unattended([program, *words], task, folder, environment, timeout, tick=tick)
    except OSError as error:
        raise NotedeskError(f"{tidier.name} could not start: {error}.", _NOTHING_KEPT) from error


@contextmanager
def _scratch(host: Host) -> Iterator[Path]:
    """A hook or a command of ours that runs there takes the copy for a tree, and keeps state."""
    with tempfile.TemporaryDirectory(prefix="notedesk-tidy-", ignore_cleanup_errors=True) as top:
        folder = Path(top).resolve() / "notes"
        folder.mkdir()
        folder.with_name("tmp").mkdir()
        stray = replace(host, tree=folder)
        try:
            yield folder
        finally:
            for own in (stray.state, stray.cache.folder):
                shutil.rmtree(own, ignore_errors=True)


def _code_of(workspace: Workspace) -> Path | None:
    host, owner = workspace.host, owner_of(workspace.tree.dialect)
    root = host.project or (owner.start_folder(host.tree) if owner else repository_root(host.tree))
    is_a_project = root and root != host.tree and not host.home.is_relative_to(root)
    return root if is_a_project else None


def _last_words(ending: Ending) -> str:
    lines = [line for line in safe(ending.output[-4000:]).split("\n") if line.strip()]
    return f'It said: "{shorten(one_line(" ".join(lines[-2:])), 300)}"' if lines else ""
