"""OpenClaw."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from notedesk.core.base.paths import is_inside
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.offers import (
    Offer,
    blameless,
    described,
    first_of_each_name,
    header_of,
    later,
    refused_skill,
    skills_below,
    skipped,
)
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    notes_on_demand,
    of_kind,
    present,
    read,
    without_middle,
)
from notedesk.core.notes.budget import Limit
from notedesk.core.notes.dialects import NO_NOTE, Dialect

FILE_CHARACTERS, TOTAL_CHARACTERS, USER_CHARACTERS = 20_000, 60_000, 4_000
_LEAST_ROOM = 64
_NOTICE = 92  # characters that it puts where it cuts, besides the file's name twice
_BOOTSTRAP = ("AGENTS", "SOUL", "IDENTITY", "USER", "BOOTSTRAP", "MEMORY")
_RETIRED = {
    "TOOLS.md": "OpenClaw no longer loads it. Move it under `## Tools` in AGENTS.md.",
    "HEARTBEAT.md": "OpenClaw no longer loads it. Run `openclaw doctor --fix`.",
}
_SYSTEMS = lazy(r"""\bos["']?: ?\[([^\]]{1,100})\]""")


def _is_workspace(folder: Path) -> bool:
    signs = present(
        *(folder / f"{name}.md" for name in ("IDENTITY", "USER", "MEMORY", "HEARTBEAT"))
    )
    return folder.match(".openclaw*/workspace*") or bool(signs and present(folder / "SOUL.md"))


def _is_laid_out_as_one(folder: Path) -> bool:
    """A copy that is shared often lacks SOUL.md and the other private pages."""
    signs = ("memory/20??-??-??.md", "skills/*/SKILL.md")
    is_claudes = present(folder / "CLAUDE.md")
    return _is_workspace(folder) or (all(any(folder.glob(s)) for s in signs) and not is_claudes)


WORKSPACE = Dialect(
    "openclaw",
    "OpenClaw workspace",
    lambda root, paths: _is_workspace(root),
    folders=("memory",),  # the others hold the agent's work
    not_notes=("README.md",),  # it is for people, and never loads
    values_file="SOUL.md",
    state_pages=NO_NOTE,
    references=r"(?:MEMORY|TOOLS|USER)\.md",
    unasked=("promotable",),
    new_path="memory/{date}-{slug}.md",
    runbooks="memory/",
)


class OpenClaw(Agent):
    name = "openclaw"
    label = "OpenClaw"
    shell_variable = "OPENCLAW_SHELL"
    dialects = (WORKSPACE,)
    unit = UTF16

    def personal_memories(self, account: Account) -> list[Path]:
        return list(_workspaces(account))

    def works_in(self, account: Account, folder: Path) -> bool:
        return (
            folder == account.home or folder in _workspaces(account) or _is_laid_out_as_one(folder)
        )

    def reviewed_with_memory(self, account: Account, file: Path) -> bool:
        return file.parent in _workspaces(account)

    def start_folder(self, tree: Path) -> Path:
        return tree

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        workspaces = _workspaces(account)
        workspace = (
            folder
            if folder in workspaces or _is_laid_out_as_one(folder)
            else next(iter(workspaces))
        )
        if not workspace.is_dir():
            return []
        config = _config(account)
        settings = Config(
            {**_table(config.get("agents", "defaults")), **workspaces.get(workspace, {})}
        )
        why = "Each is read when the agent searches or opens it."
        parts = [
            *_bootstrap(workspace, settings),
            *(
                skipped(file, _RETIRED[file.name])
                for file in present(*map(workspace.joinpath, _RETIRED))
            ),
            *(
                later(f, "It runs at start-up, if the boot-md hook is on.")
                for f in present(workspace / "BOOT.md")
            ),
            *first_of_each_name(PartKind.SKILL, _skills(account, workspace, config, settings)),
            *notes_on_demand(workspace / "memory", why),
        ]
        if folder != workspace and not account.home.is_relative_to(folder):
            why = "It loads in a session that OpenClaw runs in this folder."
            skills = skills_below(folder / "skills", folder / ".agents/skills")
            parts += [later(file, why) for file in present(folder / "AGENTS.md")]
            parts += of_kind(PartKind.SKILL, (later(file, why) for file in skills))
        return parts


def _own_folder(account: Account) -> Path:
    profile = account.environment.get("OPENCLAW_PROFILE", "default")
    usual = ".openclaw" if profile in ("", "default") else f".openclaw-{profile}"
    home = account._replace(home=account.folder("OPENCLAW_HOME", ""))
    return home.folder("OPENCLAW_STATE_DIR", usual)


def _config(account: Account) -> Config:
    named = account.environment.get("OPENCLAW_CONFIG_PATH")
    return read_config(account.expand(named) if named else _own_folder(account) / "openclaw.json")


def _table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _workspaces(account: Account) -> dict[Path, dict[str, object]]:
    """Each with the settings of the agent that works there. The main one comes first."""
    own, agents = _own_folder(account), Config(_config(account).get("agents"))
    shared = agents.text("defaults", "workspace")
    named = shared or account.environment.get("OPENCLAW_WORKSPACE_DIR", "")
    usual = account.home / account.expand(named) if named else own / "workspace"
    older = agents.get("list") if isinstance(agents.get("list"), list) else []
    entries = _table(agents.get("entries")) or {Config(each).text("id"): each for each in older}
    found: dict[Path, dict[str, object]] = {}
    for name in sorted(entries, key=lambda name: name != "main"):
        if pinned := Config(entries[name]).text("workspace"):
            place = account.home / account.expand(pinned)
        else:
            place = usual / name if shared else own / f"workspace-{name}"
            place = place if len(entries) > 1 and os.path.isdir(place) else usual
        found.setdefault(place, _table(entries[name]))
    for place in (usual, *sorted(own.glob("workspace-*"))):
        if place.name != "workspace-attestations":
            found.setdefault(place, {})
    return found


def _bootstrap(workspace: Path, settings: Config) -> Iterator[Part]:
    each = settings.number("bootstrapMaxChars", default=0) or FILE_CHARACTERS
    room = settings.number("bootstrapTotalMaxChars", default=0) or TOTAL_CHARACTERS
    for file in present(*(workspace / f"{name}.md" for name in _BOOTSTRAP)):
        limit = min(each, room, USER_CHARACTERS if file.stem == "USER" else each)
        if not is_inside(file, workspace):
            part = skipped(file, "OpenClaw follows no link out of its workspace.")
        elif room < _LEAST_ROOM:
            why = "The files before it use up `bootstrapTotalMaxChars`."
            part = skipped(file, why, LoadFault.OVER_BUDGET)
        else:
            part = _within(file, limit)._replace(limit=Limit(UTF16, limit))
        room -= limit if part.fate is Fate.CUT else part.loaded
        yield part._replace(kind=PartKind.MEMORY) if file.stem in ("USER", "MEMORY") else part


def _within(file: Path, limit: int) -> Part:
    has_digest = file.stem == "AGENTS"
    room = limit if has_digest else limit - min(_NOTICE + 2 * len(file.name), limit // 4)
    head, tail = (room * share // 100 for share in ((45, 15) if has_digest else (75, 25)))
    [part] = without_middle([file], UTF16, limit, "OpenClaw", (head, tail))
    why = f"{part.why} A digest keeps some of their rules."
    return part._replace(why=why) if part.fault and has_digest else part


def _skills(account: Account, workspace: Path, config: Config, settings: Config) -> Iterator[Offer]:
    """The one that wins comes first."""
    own = _own_folder(account)
    personal = [account.home / ".agents/skills"] if own == account.home / ".openclaw" else []
    added = (
        account.home / account.expand(each) for each in config.texts("skills", "load", "extraDirs")
    )
    workshops = sorted(own.glob("agents/*/agent/workshop-skills"))
    places = workspace / "skills", workspace / ".agents/skills", *personal, own / "skills"
    for file in skills_below(*places, *workshops, *added):
        header = header_of(file)
        name = header.text("name") or file.parent.name
        is_allowed = settings.get("skills") is None or name in settings.texts("skills")
        systems = _SYSTEMS.search("\n".join((read(file) or "").split("\n")[: header.length]))
        if not header.text("description"):
            part = refused_skill(file, "OpenClaw", "its header has no `description`")
        elif not is_allowed or config.get("skills", "entries", name, "enabled") is False:
            part = skipped(file, "openclaw.json turns it off.")
        elif systems and sys.platform not in systems[1]:
            part = skipped(file, "Its `os` is another.")
        else:
            part = described(file, header.values)
        yield name, blameless(part) if any(map(file.is_relative_to, personal)) else part


AGENT = OpenClaw()
