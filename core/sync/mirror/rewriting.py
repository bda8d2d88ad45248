"""Takes a secret, or forgotten notes, out of every commit of a branch."""

import json
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from notedesk.core.base.decoding import decode
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.store import StoredCommit
from notedesk.core.base.hashing import digest
from notedesk.core.base.strings import split_lines
from notedesk.core.store.purge import MARK, names, spellings, without
from notedesk.core.sync.mirror.layouts import Facts
from notedesk.core.sync.mirror.remote import FORMAT, OFFERS, Branch

_AT_ONCE = 500  # texts in memory


class Purge(NamedTuple):
    texts: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # of notes that go whole
    pages: tuple[str, ...] = ()  # indexes, which lose their lines about those

    def drops(self, path: str) -> bool:
        return path in self.paths or any(text in path for text in self.texts)

    def masked(self, words: str) -> str:
        for text in self.texts:
            words = words.replace(text, MARK)
        return words

    def scrubbed(self, path: str, content: bytes) -> bytes:
        if path in self.pages:
            with suppress(UnicodeError):
                text, form = decode(content)
                content = form.encode("".join(x for x in split_lines(text) if not self._lists(x)))
        return without(self.texts, content)

    def _lists(self, line: str) -> bool:
        files = [posixpath.basename(path) for path in self.paths]
        wikilinks = (f"[[{posixpath.splitext(name)[0]}{end}" for name in files for end in "]|#")
        return any(names(line, name) for name in files) or any(link in line for link in wikilinks)


class CommittedText(NamedTuple):
    path: str
    blob: str
    content: bytes


def every_version(
    branch: Branch, wanted: list[tuple[str, str]]
) -> Iterator[tuple[str, CommittedText]]:
    """The note in each of these files and blobs, offers among them."""
    for start in range(0, len(wanted), _AT_ONCE):
        batch = wanted[start : start + _AT_ONCE]
        stored = branch.store.read(blob for _, blob in batch)
        for file, blob in batch:
            own = file.split("/", 2)[-1] if file.startswith(OFFERS) else file
            if blob in stored and (note := branch.layout.unpacked(own, stored[blob])):
                yield file, CommittedText(note[0], blob, note[1])


def all_blobs(branch: Branch) -> list[tuple[str, str]]:
    changes = (change for commit in branch.log for change in commit.changed.items())
    return list(dict.fromkeys((file, blob) for file, blob in changes if blob))


def rewrite(branch: Branch, purge: Purge, machine: str) -> tuple[str, int]:
    """The new tip, not yet pushed, and how many commits held some of it. No tip if none did.

    Every commit keeps its place and every other file its blob, so the machines keep their bases.
    """
    rewriter, history = _Rewriter(branch, purge), branch.log[::-1]
    tainted = [at for at, commit in enumerate(history) if rewriter.is_tainted(commit)]
    if not tainted:
        return "", 0
    tip = history[tainted[0] - 1].id if tainted[0] else ""
    for commit in history[tainted[0] :]:
        tip = rewriter.redone(commit, tip)
    lengths = sorted({len(spelling) for text in purge.texts for spelling in spellings(text)})
    facts = rewriter.cleaned({"machines": branch.machines}) | {
        "format": FORMAT,
        "machine": machine,
        "followed": "",
        "modified": {},
        "purges": branch.purges + 1,
        "purge": {"lengths": lengths, "paths": purge.paths, "pages": purge.pages},
    }
    tree = branch.store.write_tree(tip, {})
    message = branch.layout.message(f"{machine}: purged", facts, tree, tip)
    return branch.store.commit(tree, tip, message), len(tainted)


class _Rewriter:
    def __init__(self, branch: Branch, purge: Purge) -> None:
        self._store, self._layout, self._purge = branch.store, branch.layout, purge
        self._replaced: dict[tuple[str, str], bytes | None] = {}  # by file and blob
        self._renamed: dict[str, str] = {}  # hashes and blobs, as commits speak of them
        present = self._store.files(branch.tip) if branch.tip else {}
        for file, (path, blob, content) in every_version(branch, all_blobs(branch)):
            if purge.drops(path):
                if purge.texts and file in present:
                    raise NotedeskError(
                        f"{purge.masked(path)} has the text in its name.",
                        "Rename it, and sync first.",
                    )
                self._replaced[file, blob] = None
            elif (clean := purge.scrubbed(path, content)) != content:
                self._replaced[file, blob] = packed = self._layout.packed(path, clean)
                self._renamed |= {digest(content): digest(clean), blob: self._store.put(packed)}

    def is_tainted(self, commit: StoredCommit) -> bool:
        """A merge that was made by hand has a second history, which is not looked into but dropped."""
        in_message = any(text in commit.message for text in self._purge.texts)
        is_merge = " " in commit.parents
        return in_message or is_merge or any(c in self._replaced for c in commit.changed.items())

    def redone(self, commit: StoredCommit, parent: str) -> str:
        stored = self._store.read(filter(None, commit.changed.values()))
        files = {
            file: self._replaced.get((file, blob), stored[blob]) if blob else None
            for file, blob in commit.changed.items()
        }
        tree = self._store.write_tree(parent or None, files)
        message = commit.message
        if facts := self._layout.facts(commit):
            subject = message.partition("\n")[0]
            message = self._layout.message(subject, self.cleaned(facts), tree, parent)
        else:
            message = self._purge.masked(message)
        return self._store.commit(tree, parent or None, message, commit.time)

    def cleaned(self, facts: Facts) -> Facts:
        """The hash of a text would let anyone test guesses at the secret."""

        def clean(value: object, is_facts_own: bool = False) -> object:
            if isinstance(value, dict):
                rows = value.items()
                return {k: clean(v) for k, v in rows if is_facts_own or not self._purge.drops(k)}
            if isinstance(value, list):
                return [clean(item) for item in value]
            return self._renamed.get(value, value) if isinstance(value, str) else value

        whole = clean(json.loads(json.dumps(facts)), is_facts_own=True)
        assert isinstance(whole, dict)
        return whole
