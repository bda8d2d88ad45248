"""Settings, from the environment, the tree's own file and the user's file, in that order."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import is_inside, is_plain, read_file
from notedesk.core.notes.agents import BY_NAME
from notedesk.core.notes.settings.places import TREE_FILE, xdg_folder
from notedesk.core.notes.source import EditableText

MAX_BYTES = 256 * 1024


def _option(
    default: Any, about: str, *, personal: bool = False, among: tuple[str, ...] = ()
) -> Any:
    """A personal option names a command, a server or a place outside, so no tree may set it."""
    return field(default=default, metadata={"about": about, "personal": personal, "among": among})


@dataclass(frozen=True)
class Settings:
    """Each is a row of the manual's table."""

    shared: str = _option("", "Git URL of the shared notes.")
    skills: str = _option("", "Git URL of the shared skills.")
    ledger: str = _option("", "The decision log's path, relative to the tree.")
    dialect: str = _option("", "Overrides recognition.", among=tuple(BY_NAME))
    ignore: tuple[str, ...] = _option((), "Globs or folders that hold no notes.")
    disabled_rules: tuple[str, ...] = _option((), "Rules that `check` and the inbox leave out.")
    check_docs_paths: bool = _option(
        False, "Whether `drift` reports dead paths where the tree is a project's `docs/`."
    )
    check_identifiers: bool = _option(False, "Whether `drift` reports removed functions and types.")
    enabled_rules: tuple[str, ...] = _option((), "Rules to run that are off by default.")
    stale_status_days: int = _option(30, "Days before an open status is stale.")
    stale_state_days: int = _option(30, "Days before a state or task page is stale.")
    snooze_days: int = _option(14, "Days that a snooze lasts.")
    keep_days: int = _option(90, "Days that an earlier version is kept, once nothing rests on it.")
    approval: bool = _option(False, "Whether an agent's note waits for a person.")
    brief_budget: int = _option(1500, "Tokens that a brief may take.")
    lesson_limit: int = _option(500, "Characters that a lesson may have.")
    max_notes: int = _option(
        0,
        "Notes that a repository may have, retired ones apart, before `save` refuses. 0 is no limit.",
    )
    serve_rate: int = _option(
        120, "Requests a minute that `serve` takes from a token.", personal=True
    )
    values_file: str = _option("values.md", "The file that only a person may change.")
    linear_team: str = _option("", "The key of the Linear team that gets proposals.")
    linear_url: str = _option("https://api.linear.app/graphql", "Linear's API.", personal=True)
    handoff_command: str = _option(
        "",
        "Your agent. Gets what `sync` leaves, and `tidy`'s task, on standard input.",
        personal=True,
    )
    handoff_timeout: int = _option(1800, "Seconds that the hand-off, or `tidy`, may take.")
    git_timeout: int = _option(120, "Seconds to wait for a remote.")
    agents_file: str = _option("", "The `AGENTS.md` that holds the guidance block.", personal=True)
    linked_folders: tuple[str, ...] = _option(
        (), "Folders outside the tree that its symlinks may lead to.", personal=True
    )
    machine_name: str = _option(
        "", "What the mirror's other machines call this one. Default: its host name.", personal=True
    )
    mirror_host_owned: bool = _option(
        False,
        "Whether `state/`, `tasks/`, `ledger/` and `credentials/` are mirrored.",
        personal=True,
    )
    transcripts: bool = _option(
        True, "Whether agents' [transcripts](why.md) are read.", personal=True
    )
    theme: str = _option("auto", "Tints for the terminal.", among=("auto", "dark", "light"))
    keys: tuple[tuple[str, str], ...] = _option((), "A table of action = key.", personal=True)


_OPTIONS = {option.name: option for option in fields(Settings)}
VARIABLES = tuple(f"NOTEDESK_{name.upper()}" for name in _OPTIONS)


def load_settings(tree: Path, environment: Mapping[str, str]) -> Settings:
    own, user_file = read_settings_file(tree / TREE_FILE), _personal_file(environment)
    for name in own:
        if _OPTIONS[name].metadata["personal"]:
            raise NotedeskError(
                f"{tree / TREE_FILE} sets `{name}`, which a tree's own file may not.",
                f"Move it to {user_file}.",
            )
    for name in {"ledger", "values_file"}.intersection(own):
        if own[name].startswith("~") or not (
            is_plain(os.path.normpath(own[name])) and is_inside(tree / own[name], tree)
        ):
            raise NotedeskError(
                f"{tree / TREE_FILE} puts `{name}` outside the tree.", f"Set it in {user_file}."
            )
    return Settings(**read_settings_file(user_file) | own | _from_environment(environment))


def personal_settings(environment: Mapping[str, str]) -> Settings:
    """For when no tree is open."""
    own = read_settings_file(_personal_file(environment))
    return Settings(**own | _from_environment(environment))


def _personal_file(environment: Mapping[str, str]) -> Path:
    return xdg_folder("CONFIG", environment) / "config.toml"


def read_settings_file(file: Path) -> dict[str, Any]:
    named = {key.replace("-", "_"): value for key, value in read_toml(file).items()}
    return {name: _checked(name, value, str(file)) for name, value in named.items()}


def read_toml(file: Path, hint: str = "Correct it.") -> dict[str, Any]:
    content = read_file(file)
    if content is None:
        return {}
    import tomllib  # slow to import for a hook, and most trees have no settings

    if len(content) > MAX_BYTES:
        raise NotedeskError(f"{file} is larger than {MAX_BYTES // 1024} KiB.", "Shorten it.")
    try:
        return tomllib.loads(EditableText.decode(content, str(file)).text)
    except (ValueError, RecursionError) as error:
        raise NotedeskError(f"{file} is not valid TOML: {error}.", hint) from None


def _from_environment(environment: Mapping[str, str]) -> dict[str, Any]:
    values = {}
    for name, option in _OPTIONS.items():
        variable = f"NOTEDESK_{name.upper()}"
        if text := environment.get(variable):
            values[name] = _checked(name, _typed(text, option.default), variable)
    return values


def _typed(text: str, like: object) -> object:
    if isinstance(like, bool):
        return {"1": True, "true": True, "0": False, "false": False}.get(text.lower(), text)
    if isinstance(like, int):
        return int(text) if text.isdecimal() and len(text) < 10 else text
    return text.split(",") if isinstance(like, tuple) else text


def _checked(name: str, value: Any, origin: str) -> Any:
    if name in ("mirror", "fixes"):
        raise NotedeskError(
            f"{origin}: `{name}` cannot be set here.",
            f"Remove it, and see `notedesk {name} --help`.",
        )
    if name not in _OPTIONS:
        from difflib import get_close_matches  # slow to import for a hook

        near = get_close_matches(name, _OPTIONS, 1)
        hint = f"Did you mean `{near[0]}`?" if near else f"Settings: {', '.join(_OPTIONS)}."
        raise NotedeskError(f"{origin}: there is no setting `{name}`.", hint)
    default, among = getattr(Settings, name), _OPTIONS[name].metadata["among"]
    if name == "keys":
        wanted = 'a table, such as [keys] with defer = "D"'
        if isinstance(value, dict) and all(map(_is_text, value.values())):
            return tuple(value.items())
    elif isinstance(default, tuple):
        wanted = "a list of strings"
        if isinstance(value, list) and all(map(_is_text, value)):
            return tuple(value)
    elif isinstance(default, str):
        wanted = f"one of {', '.join(among)}" if among else "a string"
        if _is_text(value) and (not among or value in among):
            return value
    else:
        wanted = "true or false" if isinstance(default, bool) else "a whole number up to 1,000,000"
        if type(value) is type(default) and 0 <= value <= 1_000_000:
            return value
    raise NotedeskError(f"{origin}: `{name}` must be {wanted}.", "Correct it.")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value
