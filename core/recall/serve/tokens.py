"""A tree's bearer tokens. Each is one agent's name, and only its hash is kept."""

import hmac
import json
import re
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, NotRequired

from notedesk.core.base import clock
from notedesk.core.base.errors import DamagedError, NotedeskError, UsageError
from notedesk.core.base.files import write_atomic
from notedesk.core.base.folder_lock import alone_in
from notedesk.core.base.hashing import digest
from notedesk.core.base.records import Versioned, damaged, read_json, typed
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.serve.scope import OutOfScopeError, folder_named, repository_named
from notedesk.core.store.plan import actor_of, require_person
from notedesk.core.store.state import prepare

FORMAT = 1
_PREFIX = "notedesk_"
# Each is its own `author_folder`, so no two names share pending notes, and none is the unnamed agent's.
_NAME = re.compile(r"[a-z0-9](?:[a-z0-9_-]{0,38}[a-z0-9])?")
_HASH = re.compile(r"sha256:[0-9a-f]{64}")


class Token(NamedTuple):
    name: str
    hash: str
    repositories: tuple[str, ...] | None  # None is all of them
    created: str

    def repository_for(self, asked: str) -> str | None:
        """The one that a request is about: as it says, or else the token's only one."""
        if not asked:
            return self.repositories[0] if self.repositories and not self.repositories[1:] else None
        name = repository_named(asked)
        if self.repositories is not None and name not in self.repositories:
            raise OutOfScopeError(
                f"This token is not for {name}.",
                f"It is for {', '.join(self.repositories) or 'no repository'}.",
            )
        return name


class _TokensFile(Versioned):
    tokens: NotRequired[Any]


def read_tokens(host: Host) -> list[Token]:
    file = _file(host)
    stored = read_json(file, _TokensFile)
    if stored is None:
        return []
    if stored["format"] != FORMAT:
        raise NotedeskError(
            f"{file} is in format {stored['format']}; this Notedesk reads {FORMAT}.",
            "Upgrade Notedesk.",
        )
    rows = typed(stored.get("tokens"), list[Any])
    if rows is None:
        raise damaged(file)
    return [_parsed(row, number, file) for number, row in enumerate(rows, 1)]


def token_for(host: Host, secret: str) -> Token | None:
    """Read afresh each time, so that a removed token is refused at once."""
    offered = _hashed(secret)
    # A secret of 256 random bits needs no slow hash.
    matching = [token for token in read_tokens(host) if hmac.compare_digest(token.hash, offered)]
    return matching[0] if matching else None


def add_token(
    host: Host, name: str, repositories: Iterable[str], dry_run: bool = False
) -> tuple[Token, str]:
    """With its secret, which cannot be had again. No repositories means all."""
    _require_person(host)
    if not _NAME.fullmatch(name):
        raise UsageError(
            "That cannot be an agent's name.",
            "Use up to 40 lower-case letters and digits, with - or _ between them.",
        )
    secret = _PREFIX + secrets.token_hex(32)
    named = tuple(dict.fromkeys(map(repository_named, repositories)))
    token = Token(name, _hashed(secret), named or None, clock.timestamp())

    def added(tokens: list[Token]) -> list[Token]:
        if any(other.name == name for other in tokens):
            raise NotedeskError(
                f"{name} already has a token.", f"To replace it: notedesk token remove {name}"
            )
        return [*tokens, token]

    _update(host, added, dry_run)
    return token, secret


def remove_token(host: Host, name: str, dry_run: bool = False) -> None:
    _require_person(host)

    def without(tokens: list[Token]) -> list[Token]:
        if all(token.name != name for token in tokens):
            raise NotedeskError(
                f"No token for {host.tree} has that name.", "`notedesk token list` shows them."
            )
        return [token for token in tokens if token.name != name]

    _update(host, without, dry_run)


def _update(host: Host, change: Callable[[list[Token]], list[Token]], dry_run: bool) -> None:
    if dry_run:
        change(read_tokens(host))
        return
    # Not the tree's lock: revoking must not wait for the agent that is being revoked.
    with alone_in(prepare(host)):
        rows = [token._asdict() for token in change(read_tokens(host))]
        text = json.dumps({"format": FORMAT, "tokens": rows}, indent=2)
        write_atomic(_file(host), f"{text}\n".encode())


def _parsed(row: Any, number: int, file: Path) -> Token:
    def wrong(key: str) -> DamagedError:
        return DamagedError(
            f"{file}: token {number} has no valid `{key}`, so no token is accepted.",
            "Correct it, or move the file away and add the tokens again.",
            file,
        )

    row = typed(row, dict[str, Any]) or {}
    for key, kind in Token.__annotations__.items():
        # A missing `repositories` is damage, and never "all".
        if key not in row or not typed([row[key]], list[kind]):  # type: ignore[valid-type]
            raise wrong(key)
    for key, form in (("name", _NAME), ("hash", _HASH)):
        if not form.fullmatch(row[key]):
            raise wrong(key)
    named = row["repositories"]
    try:
        repositories = None if named is None else tuple(map(folder_named, named))
    except UsageError:
        raise wrong("repositories") from None
    return Token(row["name"], row["hash"], repositories, row["created"])


def _require_person(host: Host) -> None:
    require_person(actor_of(host.environment), "add or remove a token", "Ask one to.")


def _hashed(secret: str) -> str:
    return digest(secret.encode(errors="replace"))


def _file(host: Host) -> Path:
    return host.state / Stored.TOKENS
