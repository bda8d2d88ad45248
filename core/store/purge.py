"""Removes copies of text from our own folders, for good. Plans that need them can no longer be undone."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.files import write_atomic
from notedesk.core.base.paths import MAX_RECORD_BYTES, is_inside, read_file
from notedesk.core.base.regexes import lazy
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.moves import discard_spare
from notedesk.core.store import journal
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.apply import apply
from notedesk.core.store.first_sight import FirstTexts
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Acceptance, Plan
from notedesk.core.store.replaced import kept_files
from notedesk.core.store.tidy_draft import draft_file, saved_draft
from notedesk.core.store.versions import VersionStore
from notedesk.core.text.guard.secrets import find_secrets, secret_values

MARK = "[purged]"
# In the journal and the ledger. Their other values are names and hashes, which must stay true.
_OWN_WORDS = lazy(r'("(?:title|rationale)": ?")((?:[^"\\]|\\.)*+)')


class Copies(NamedTuple):
    files: list[Path]
    first_seen: list[str]  # the hashes of texts in the first sight
    mended: tuple[tuple[Path, bytes], ...] = ()  # records that stay, less the text

    @property
    def number(self) -> int:
        return len(self.files) + len(self.first_seen) + len(self.mended)


def removes_secret(plan: Plan) -> bool:
    return bool(_secrets(c.before for c in plan.writes) - _secrets(c.after for c in plan.writes))


def _secrets(contents: Iterable[bytes | None]) -> set[str]:
    return {value for content in contents for value in secret_values(text_of(content))}


def copies_with_secrets(host: Host) -> Copies:
    # In a saved draft, line ends are spelled out.
    return _copies(host, lambda content: bool(find_secrets(text_of(content).replace("\\n", "\n"))))


def copies_holding(host: Host, texts: Collection[str]) -> Copies:
    def in_own_words(found: re.Match[str]) -> str:
        words = json.loads(f'"{found[2]}"')
        clean = text_of(without(texts, words.encode(errors="replace")))
        return found[0] if clean == words else found[1] + json.dumps(clean)[1:-1]

    ledger = [host.ledger] if is_inside(host.ledger, host.runs) else []
    logs = [*host.runs.glob("logs/*"), *host.runs.glob("last-run.md")]
    mended = []
    for file, content in _holding([*host.state.glob(f"{Stored.JOURNAL}/*"), *ledger, *logs], texts):
        with suppress(ValueError):
            is_json = file not in logs
            clean = (
                _OWN_WORDS.sub(in_own_words, content.decode()).encode()
                if is_json
                else without(texts, content)
            )
            mended += [(file, clean)] if clean != content else []
    return _copies(host, lambda content: holds(texts, content))._replace(mended=tuple(mended))


def copies_of(host: Host, is_wanted: Callable[[str], bool]) -> Copies:
    """The versions of some notes, and the index versions that summarise them."""
    versions, first, entries = VersionStore(host), FirstTexts(host), journal.entries(host)
    known = [
        *((s.name, key) for e in entries for s in e.steps for key in (s.before, s.after, s.read)),
        *(accepted for entry in entries for accepted in entry.accepts.items()),
        *((move.key, move.hash) for move in Accepted(host).history()),
    ]
    paths = set(filter(is_wanted, {path for path, _ in known}))
    keys = {key for path, key in known if path in paths}

    def is_copy(key: str, content: bytes | None) -> bool:
        text = text_of(content)
        return key in keys or any(names(text, path) for path in paths)

    kept = [versions.file(key) for key in versions if is_copy(key, versions.get(key))]
    if (draft := saved_draft(host)) and any(map(is_wanted, draft.files)):
        kept.append(draft_file(host))
    return Copies(kept, [key for key, content in first.texts() if is_copy(key, content)])


def purge(host: Host, find: Callable[[Host], Copies] = copies_with_secrets) -> int:
    """Returns how many copies went. The index holds notes' text, so the cache goes too."""
    with own_lock(host):
        copies = find(host)
        for file in copies.files:
            file.unlink(missing_ok=True)
        for file, content in copies.mended:
            write_atomic(file, content, None)
        FirstTexts(host).forget(copies.first_seen)
        host.cache.clear()
        discard_spare(host.state)
    return copies.number


def purge_texts(host: Host, texts: Collection[str]) -> int:
    """What was accepted with them stays accepted without them, or the whole note would be unread."""
    with own_lock(host):
        accepted, again = Accepted(host), []
        for key in accepted.hashes():
            parts = map(accepted.content, accepted.versions_in(accepted.mark(key)))
            if any(part and holds(texts, part) for part in parts):
                text = accepted.text_of(key)
                again += [Acceptance(key, without(texts, text))] if text else []
        if again:
            apply(host, Plan("Purged a text", accepts=tuple(again), bookkeeping=True))
        return purge(host, lambda _: copies_holding(host, texts))


def files_holding(files: Iterable[Path], texts: Collection[str]) -> list[Path]:
    return [file for file, _ in _holding(files, texts)]


def spellings(text: str) -> set[str]:
    """As a note may have it."""
    return {text, text.replace("\n", "\r\n")}


def holds(texts: Collection[str], content: bytes) -> bool:
    in_json = (json.dumps(text)[1:-1].encode() for text in texts)
    return without(texts, content) != content or any(text in content for text in in_json)


def without(texts: Collection[str], content: bytes) -> bytes:
    for spelling in (spelling for text in texts for spelling in spellings(text)):
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            with suppress(UnicodeError):
                content = content.replace(spelling.encode(encoding), MARK.encode(encoding))
    return content


def names(text: str, name: str) -> bool:
    """Only where it stands whole: `a.md` is also the end of `data.md`."""
    before = (part[-1:] for part in text.split(name)[:-1])
    return any(not last.isalnum() and last not in ("-", "_") for last in before)


def _copies(host: Host, is_copy: Callable[[bytes], bool]) -> Copies:
    folders = (Stored.KEPT, Stored.DRAFTS, Stored.FAILURES)
    files = [*(f for name in folders for f in host.state.glob(f"{name}/*")), *kept_files(host)]
    return Copies(
        [file for file, content in _read(files) if is_copy(content)],
        [key for key, content in FirstTexts(host).texts() if is_copy(content)],
    )


def _holding(files: Iterable[Path], texts: Collection[str]) -> Iterator[tuple[Path, bytes]]:
    return ((file, content) for file, content in _read(files) if holds(texts, content))


def _read(files: Iterable[Path]) -> Iterator[tuple[Path, bytes]]:
    for file in files:
        with suppress(NotedeskError):
            yield file, read_file(file, MAX_RECORD_BYTES) or b""
