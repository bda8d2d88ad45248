"""Builds the demo: a home folder with notes, shared repositories and a maintainer's ledger."""

import os
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path

from notedesk.cli.demo import sample, sessions, shop
from notedesk.core.base import clock
from notedesk.core.base.errors import UsageError
from notedesk.core.base.git.run import git, git_text
from notedesk.core.base.hashing import digest
from notedesk.core.desk.project_upkeep import take_project
from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.settings.host import Host, open_host
from notedesk.core.notes.settings.maintainer import NAME, PREFIX
from notedesk.core.notes.settings.project import Project, around
from notedesk.core.review.reconcile.preflight import run_preflight
from notedesk.core.store import events
from notedesk.core.store.apply import apply
from notedesk.core.store.plan import Actor
from notedesk.core.sync.proposals.drafting import Details, Drafter

_MARKER = ".notedesk-demo"
_SET_UP_DAYS_AGO, _WRITTEN_DAYS_AGO = 40, 29
_UNCONFIGURED = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}


def demo_project(folder: Path, environment: Mapping[str, str]) -> Project:
    """What the demo opens on. Its other tree, with the merges, is that of `demo_host`."""
    host = demo_host(folder, environment)
    root = host.home / shop.FOLDER
    memory = AGENTS["claude"].memories(host.account, root)[0]
    if not root.exists():
        _repository(root, shop.FILES, [(20, "Make the shop a package", shop.MOVED)])
        _create(memory, shop.MEMORY)
        _age(memory, shop.MEMORY, timedelta(days=_WRITTEN_DAYS_AGO))
        take_project(around(open_host(memory, host.environment, root), root))
        _create(memory.parent, sessions.transcripts(root, memory))
        for place, edits, hours_ago in (
            (root, shop.LATER_EDITS, sessions.RELEASED),
            (memory, shop.LATER_IN_MEMORY, sessions.TIDIED),
            (memory, shop.COPIED, sessions.COPIED),
        ):
            _edit(place, edits)
            written = (path for path, _, new in edits if new is not None)
            _age(place, written, timedelta(hours=hours_ago))
    return around(open_host(memory, host.environment, root), root)


def demo_host(folder: Path, environment: Mapping[str, str]) -> Host:
    """The demo in `folder`, built if it is not there. The folder stands in for a home."""
    folder = folder.absolute()
    foreign = ("CODEX_", "XDG_", "NOTEDESK_", "CLAUDE_", "LINEAR_")
    own = {
        k: v for k, v in environment.items() if k == "NOTEDESK_THEME" or not k.startswith(foreign)
    } | {"HOME": str(folder)}
    if (folder / _MARKER).exists():
        return open_host(folder / "codex-notes", own, folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty.", "Give the demo a new or empty folder.")
    git(None, "--version")
    notes, skills = folder / "remotes/shared-notes", folder / "remotes/skills"
    first_ref = _repository(notes, sample.FIRST_NOTES, sample.NOTES_COMMITS)
    _repository(skills, sample.FIRST_SKILLS, sample.SKILLS_COMMITS)
    copied = {path: text for path, text in sample.FIRST_NOTES.items() if path != "AGENTS.shared.md"}
    _create(folder / "codex-notes", copied)
    _create(folder / ".codex/skills", sample.FIRST_SKILLS)
    _edit(folder, sample.LOCAL_EDITS)
    urls = f"{PREFIX}SHARED_NOTES_REPO_URL={notes.as_uri()}\n{PREFIX}SKILLS_REPO_URL={skills.as_uri()}\n"
    _create(folder / ".config" / NAME, {"env": urls})
    host = open_host(folder / "codex-notes", own, folder)
    _create(host.runs / "review", sample.REVIEW_FILES)
    host.ledger.write_bytes(events.as_lines([_review(host, p, first_ref) for p in sample.REVIEWED]))
    run_preflight(host)
    snapshot = take_snapshot(host)
    _edit(folder, sample.LATER_EDITS)
    drafter = Drafter(host, snapshot.tree, Details(title="Back up photos too"), Actor.AGENT)
    apply(host, drafter.from_path(snapshot.survey, sample.PROPOSED))
    (folder / _MARKER).touch()
    return host


def _repository(
    folder: Path, first: dict[str, str], commits: list[tuple[int, str, list[sample.Edit]]]
) -> str:
    """Returns the id of the first commit."""
    _create(folder, first)
    git(folder, "init", "-q", "-b", "main", environment=_UNCONFIGURED)
    _commit(folder, _SET_UP_DAYS_AGO + 5, "Start the shared notes")
    first_ref = git_text(folder, "rev-parse", "HEAD")[:12]
    for days_ago, subject, edits in commits:
        _edit(folder, edits)
        _commit(folder, days_ago, subject)
    return first_ref


def _commit(folder: Path, days_ago: int, subject: str) -> None:
    when = (clock.now() - timedelta(days=days_ago)).replace(hour=9, minute=0, second=0)
    details = {
        "NAME": "Demo",
        "EMAIL": "demo@example.com",
        "DATE": f"{int(when.timestamp())} +0000",
    }
    who = {f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in details.items()}
    git(folder, "add", "-Af", environment=_UNCONFIGURED)
    git(folder, "commit", "-qm", subject, environment=_UNCONFIGURED | who)


def _create(folder: Path, files: dict[str, str]) -> None:
    _edit(folder, [(path, "", text) for path, text in files.items()])


def _edit(folder: Path, edits: list[sample.Edit]) -> None:
    for path, old, new in edits:
        file = folder / _dated(path)
        if new is None:
            file.unlink()
            continue
        file.parent.mkdir(parents=True, exist_ok=True)
        text = file.read_text("utf-8") if file.exists() else ""
        file.write_text(text.replace(old, _dated(new)) if old else text + _dated(new), "utf-8")


def _age(folder: Path, paths: Iterable[str], age: timedelta) -> None:
    then = (clock.now() - age).timestamp()
    for path in paths:
        os.utime(folder / path, (then, then))


def _dated(text: str) -> str:
    return re.sub(r"\{days_ago:(\d+)\}", lambda m: str(clock.today() - timedelta(int(m[1]))), text)


def _review(host: Host, path: str, ref: str) -> dict[str, object]:
    content_hash = digest(sample.FIRST_NOTES[path].encode())
    return {
        "schemaVersion": 1,
        "timestamp": clock.timestamp(clock.now() - timedelta(days=_SET_UP_DAYS_AGO)),
        "policyVersion": host.maintainer.policy_version,
        "eventType": events.RECONCILIATION,
        "target": "durable-note-missing",
        "path": path,
        "sharedRef": ref,
        "sharedHash": content_hash,
        "localHash": content_hash,
        "decision": events.MERGED,
        "rationale": "Copied when the machine was set up.",
        "recheck": events.DEFAULT_RECHECK,
    }
