"""Gemini CLI."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from typing import Any

from notedesk.core.base.paths import identity, is_inside, read_file
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.inlining import Inliner
from notedesk.core.notes.agents.nested import folders_with
from notedesk.core.notes.agents.offers import (
    NOT_YAML,
    Offer,
    blameless,
    commands,
    first_of_each_name,
    header_block,
    later,
    refused_skill,
    skipped,
    strict_header,
    text_at,
)
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    Part,
    PartKind,
    PlaceInFile,
    down_to,
    files_below,
    listed,
    notes_on_demand,
    present,
    read,
    whole,
)
from notedesk.core.notes.agents.strict_yaml import Keys
from notedesk.core.notes.dialects import Dialect, IndexLimits

IMPORT_DEPTH = 5
_FLAT_IMPORT_DEPTH = 100  # it has no limit in that format, and Python's stack has one
_LABEL = "Gemini CLI"
_SYSTEM = (Path("/etc/gemini-cli"), Path("/Library/Application Support/GeminiCli"))
_UNTRUSTED = "Gemini CLI does not trust this folder."
_SLUG = lazy(r"[a-z0-9_-]+")
_IMPORT = lazy(r"(?s)(`{1,9}+).*?\1|(?<![^ \t\n])@(?P<path>[A-Za-z./][^ \t\r\n\0]{0,500}+)")
_FILE_IN_COMMAND = lazy(r"@\{([^{}\n\0]{1,500}+)\}")
_NEEDED = ("name", "description")
_UNKNOWN_TAG = lazy(r"(?m)^[\w-]++: ++!\w")
_SKILL_KEY = lazy(
    r"(?im)^[ \t]*+(name|description)[ \t]*+:(.*+(?:\n[ \t]++(?!name:|description:).*+)*+)"
)
_SUBAGENT_KEYS = (
    "kind name description display_name tools mcp_servers model temperature max_turns timeout_mins"
)

MEMORY = Dialect(
    "gemini",
    "Gemini CLI memory",
    lambda root, paths: (
        root.name == "memory"
        and (root.match(".gemini/tmp/*/*") or os.path.isfile(root.parent / ".project_root"))
    ),
    indexes=("MEMORY.md",),
    index_limits=IndexLimits("all of it", lambda text: None),  # it loads, and is never cut
    not_notes=("skills/*",),  # drafts that wait in its own inbox
    describes_a_project=True,
    is_one_project=True,
    runbooks="",
)


class Gemini(Agent):
    name = "gemini"
    label = _LABEL
    shell_variable = "GEMINI_CLI"
    dialects = (MEMORY,)
    takes_lessons = False
    reads_any_project = True
    verified = "0.72.0"
    unit = UTF16
    project_file = "GEMINI.md"

    def memories(self, account: Account, folder: Path) -> list[Path]:
        """Each folder that it is started in has its own."""
        own = _home(account) / ".gemini"
        name = read_config(own / "projects.json").text("projects", str(folder))
        return [own / "tmp" / name / "memory"] if _SLUG.fullmatch(name) else []

    def personal_memories(self, account: Account) -> list[Path]:
        memories = sorted(_home(account).glob(".gemini/tmp/*/memory"))
        return [memory for memory in memories if any(memory.glob("*.md"))]

    def personal_file(self, account: Account) -> Path:
        return _home(account) / ".gemini/GEMINI.md"

    def project_of(self, tree: Path) -> Path | None:
        named = (read(tree.parent / ".project_root") or "").strip() if tree.name == "memory" else ""
        return Path(named) if os.path.isabs(named) and os.path.isdir(named) else None

    def loads_index(self, account: Account, folder: Path, tree: Path) -> bool:
        return identity(tree) in map(identity, self.memories(account, folder))

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        if not _is_used(account, folder):
            return []
        start = _Start(account, folder)
        nested = folders_with(folder, account, start.names)
        return [
            *start.instructions(self.memories(account, folder), nested),
            *first_of_each_name(PartKind.SKILL, start.skills()),
            *first_of_each_name(PartKind.SUBAGENT, start.subagents()),
            *start.commands(),
        ]

    def faults(self, account: Account, folder: Path) -> list[Part]:
        if not _is_used(account, folder):
            return []
        start = _Start(account, folder)
        skills = (part for _, part in start.skills(shared=False))
        parts = (*start.instructions(self.memories(account, folder), []), *skills)
        return [part for part in parts if part.fault]

    def below(self, file: Path) -> Part | None:
        return _nested(file) if file.name == "GEMINI.md" else None


def _home(account: Account) -> Path:
    return account.folder("GEMINI_CLI_HOME", "")


def _is_used(account: Account, folder: Path) -> bool:
    places = down_to(folder, _root(folder, [".git"]))
    signs = (place / name for place in places for name in (".gemini", "GEMINI.md"))
    return any(map(os.path.lexists, (_home(account) / ".gemini", *signs)))


def _root(folder: Path, markers: list[str]) -> Path:
    places = (folder, *folder.parents)
    return next((p for p in places if any(os.path.exists(p / name) for name in markers)), folder)


def _nested(file: Path) -> Part:
    return later(file, "It loads once Gemini CLI touches a file in its folder.")


def _one_or_more(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [x.strip() for x in values if isinstance(x, str) and x.strip() and "\0" not in x]


class _Start:
    """What it finds when started in one folder."""

    def __init__(self, account: Account, folder: Path) -> None:
        self._account, self._folder = account, folder
        self._own = _home(account) / ".gemini"
        system = [read_config(place / "settings.json") for place in _SYSTEM]
        self._settings = [*system, read_config(self._own / "settings.json")]
        self._is_trusted = self._trusts()
        if self._is_trusted:
            self._settings.insert(len(system), read_config(folder / ".gemini/settings.json"))
        named = _one_or_more(self._setting("context", "fileName"))
        self.names = list(dict.fromkeys((*named, "GEMINI.md")))
        markers = self._setting("context", "memoryBoundaryMarkers")
        self._markers = [".git"] if markers is None else _one_or_more(markers)
        self._extensions = dict(self._enabled_extensions())

    def instructions(self, memories: list[Path], nested: list[Path]) -> list[Part]:
        is_flat = self._setting("context", "importFormat") == "flat"
        found = Inliner(_LABEL, _IMPORT, _FLAT_IMPORT_DEPTH if is_flat else IMPORT_DEPTH)
        for part in (*self._everywhere(memories), *self._in_project(nested)):
            found.add(part, _root(part.file.parent, self._markers))
        why = "Each is read when the agent opens it."
        notes = (part for memory in memories for part in notes_on_demand(memory, why, "MEMORY.md"))
        return [*self._system_prompt(), *found.parts, *notes]

    def skills(self, shared: bool = True) -> Iterator[Offer]:
        """The one that wins comes first."""
        off = {name.lower() for name in self._all("skills", "disabled")}
        for place in self._places(*([".agents"] if shared else []), ".gemini"):
            for file in sorted(
                (*place.glob("skills/SKILL.md"), *place.glob("skills/[!.]*/SKILL.md"))
            ):
                name, description = _name_and_description(file) or ("", None)
                if description is None:
                    reason = "line 1 must open a header that has a `name` and a `description`"
                    part = refused_skill(file, _LABEL, reason)
                elif name.lower() in off or self._setting("skills", "enabled") is False:
                    part = skipped(file, "settings.json turns it off.")
                else:
                    part = listed(file, UTF16, description)
                part = blameless(part) if place.name == ".agents" else part
                yield name, self._if_trusted(place, part)

    def subagents(self) -> Iterator[Offer]:
        approved = read_config(self._own / "acknowledgments/agents.json")
        for place in self._places(".gemini"):
            for file in present(*sorted(place.glob("agents/[!_]*.md"))):
                header = strict_header(file)
                name, description = (text_at(header or Keys(), key) for key in _NEEDED)
                switches = (
                    ("experimental", "enableAgents"),
                    ("agents", "overrides", name, "enabled"),
                )
                if reason := _subagent_refusal(file, header):
                    part = skipped(file, f"Gemini CLI refuses this subagent: {reason}.")
                elif any(self._setting(*switch) is False for switch in switches):
                    part = skipped(file, "settings.json turns it off.")
                elif self._is_the_projects(place) and (
                    approved.text(str(self._folder), name)
                    != sha256(read_file(file) or b"").hexdigest()
                ):
                    name, part = "", later(file, "It is offered once you approve it in Gemini CLI.")
                else:
                    part = listed(file, UTF16, description)
                yield name, self._if_trusted(place, part)

    def commands(self) -> Iterator[Part]:
        for place in self._places(".gemini"):
            for part in commands(files_below(place / "commands", ".toml")):
                yield (part := self._if_trusted(place, part))
                if part.fate is not Fate.SKIPPED:
                    yield from self._injected(part.file)

    def _injected(self, command: Path) -> Iterator[Part]:
        for number, line in enumerate((read(command) or "").split("\n"), 1):
            for name in _FILE_IN_COMMAND.findall(line):
                file = Path(os.path.normpath(self._folder / name.strip()))
                if os.path.isfile(file) and is_inside(file, self._folder):
                    part = later(file, "It loads with that command.")
                    yield part._replace(named_at=PlaceInFile(command, number), kind=PartKind.IMPORT)

    def _system_prompt(self) -> Iterator[Part]:
        named = self._account.environment.get("GEMINI_SYSTEM_MD", "")
        is_on = named.lower() not in ("", "0", "false")
        is_usual = not is_on or named.lower() in ("1", "true")
        path = ".gemini/system.md" if is_usual else self._account.expand(named)
        for file in present(self._folder / path):
            why = "It replaces the system prompt where GEMINI_SYSTEM_MD is set."
            yield whole(file, UTF16, why) if is_on else later(file, why)

    def _everywhere(self, memories: list[Path]) -> Iterator[Part]:
        yield from (whole(file, UTF16) for file in self._named_in(self._own))
        for memory in memories:
            for file in present(memory / "MEMORY.md") or self._named_in(memory):
                yield whole(file, UTF16)._replace(kind=PartKind.MEMORY)
        for place, manifest in self._extensions.items():
            names = _one_or_more(manifest.get("contextFileName")) or ["GEMINI.md"]
            files = present(*(place / name for name in names))
            yield from (whole(file, UTF16) for file in files if is_inside(file, place))

    def _in_project(self, nested: list[Path]) -> Iterator[Part]:
        added = map(self._account.expand, self._all("context", "includeDirectories"))
        starts = [Path(os.path.normpath(self._folder / each)) for each in (Path(), *added)]
        places = (
            place for start in starts for place in down_to(start, _root(start, self._markers))
        )
        parts = [whole(file, UTF16) for place in places for file in self._named_in(place)]
        parts += [_nested(file) for place in nested for file in self._named_in(place)]
        return (part if self._is_trusted else skipped(part.file, _UNTRUSTED) for part in parts)

    def _named_in(self, place: Path) -> list[Path]:
        return present(*(place / name for name in self.names))

    def _places(self, *names: str) -> list[Path]:
        """It looks only in the folder that it was started in, and never above."""
        holders = (holder / name for holder in (self._folder, self._own.parent) for name in names)
        return [*dict.fromkeys(holders), *self._extensions]

    def _is_the_projects(self, place: Path) -> bool:
        return place.parent == self._folder != self._own.parent and place not in self._extensions

    def _if_trusted(self, place: Path, part: Part) -> Part:
        if self._is_trusted or not self._is_the_projects(place):
            return part
        return skipped(part.file, _UNTRUSTED)._replace(kind=part.kind)

    def _trusts(self) -> bool:
        """About a folder with no rule it asks, and it is judged as if the answer were yes."""
        said = self._account.environment.get("GEMINI_CLI_TRUST_WORKSPACE")
        if (
            said in ("true", "false")
            or self._setting("security", "folderTrust", "enabled") is False
        ):
            return said != "false"
        rules = read_config(self._own / "trustedFolders.json").get()
        verdict = None
        for path in sorted(_one_or_more([*rules]) if isinstance(rules, dict) else (), key=len):
            level = rules.get(path)
            if is_inside(
                self._folder, Path(path).parent if level == "TRUST_PARENT" else Path(path)
            ):
                verdict = level
        return verdict != "DO_NOT_TRUST"

    def _enabled_extensions(self) -> Iterator[tuple[Path, Config]]:
        choices = read_config(self._own / "extensions/extension-enablement.json")
        for place in sorted(self._own.glob("extensions/*")):
            installed = read_config(place / ".gemini-extension-install.json")
            if installed.text("type") == "link":
                place = Path(installed.text("source"))
            manifest = read_config(place / "gemini-extension.json")
            rules = choices.texts(name := manifest.text("name"), "overrides")
            matching = [rule for rule in rules if fnmatchcase(f"{self._folder}/", rule.lstrip("!"))]
            if name and not (matching and matching[-1].startswith("!")):
                yield place, manifest

    def _setting(self, *keys: str) -> Any:
        return next((v for each in self._settings if (v := each.get(*keys)) is not None), None)

    def _all(self, *keys: str) -> list[str]:
        """Of a list to which each settings file adds."""
        return [text for each in self._settings for text in _one_or_more(each.get(*keys))]


def _name_and_description(skill: Path) -> tuple[str, str] | None:
    """Where YAML gives no text for both, it takes them from the lines as typed."""
    header = strict_header(skill) or Keys()
    found = {key: text for key in _NEEDED if (text := text_at(header, key))}
    if len(found) < len(_NEEDED):
        typed = _SKILL_KEY.findall(header_block(skill))
        found = {key.lower(): value.strip().strip("\"'") for key, value in typed}
    return (found["name"], found["description"]) if len(found) == len(_NEEDED) else None


def _subagent_refusal(file: Path, header: Keys | None) -> str:
    if file.is_symlink():
        return "it is a symlink"
    if header is None or _UNKNOWN_TAG.search(header_block(file)):
        return NOT_YAML
    if not _SLUG.fullmatch(text_at(header, "name")):
        return "line 1 must open a header whose `name` is in small letters, digits, - and _"
    if header.keys() & {"agent_card_url", "agent_card_json"}:
        return ""  # it runs elsewhere, and has other keys
    if unknown := [key for key in header if key not in _SUBAGENT_KEYS.split()]:
        return f"it does not know the key `{unknown[0]}`"
    if not isinstance(header.get("tools", []), list):
        return "`tools` must be a list"
    return "" if text_at(header, "description") else "its header has no text under `description`"


AGENT = Gemini()
