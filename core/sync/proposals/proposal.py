"""A proposal is one Markdown file. Its body is, to the letter, what leaves the host."""

import re
import socket
import uuid
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import read_file
from notedesk.core.notes.header import read_header
from notedesk.core.notes.note import body_of
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.patches import FENCED_PATCH
from notedesk.core.review.reconcile.review_files import PROPOSALS
from notedesk.core.store.plan import Change
from notedesk.core.text.guard.host_facts import find_private, own_host_names, redacted
from notedesk.core.text.guard.patterns import Hit

TARGETS = {"notes": "shared notes", "skills": "shared skills", "guidance": "shared guidance"}
PREFIX = "[Hive Mind] "


def drafts_folder(host: Host) -> Path:
    return host.runs / "review" / PROPOSALS


class Proposal:
    """Also reads the free-form drafts that the Mind Maintainer's model leaves in the folder."""

    def __init__(self, host: Host, file: Path, content: bytes) -> None:
        self.host = host
        self.file = file
        self.content = content
        self._whole = text_of(content)
        self._header = read_header(self._whole)
        body = body_of(self._whole, self._header.length).strip("\n")
        heading = re.match(r"#+ +(.*)\n*", body)
        self.title = PREFIX + (heading[1] if heading else file.stem).removeprefix(PREFIX)
        self.description = body[heading.end() if heading else 0 :]

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def path(self) -> str:
        return f"review/{PROPOSALS}/{self.name}"

    @property
    def target(self) -> str:
        return self._header.text("target")

    @property
    def id(self) -> str:
        """The same on every attempt, so that a retry can look for its own issue or branch."""
        try:
            return str(uuid.UUID(self._header.text("id"), version=4))
        except ValueError:
            seed = digest(f"{socket.gethostname()} {self.file}".encode(errors="replace"))
            return str(uuid.UUID(seed[-32:], version=4))

    @property
    def text(self) -> str:
        return f"{self.title}\n\n{self.description}\n"

    @property
    def patch(self) -> str:
        return match[2] if (match := FENCED_PATCH.search(self.description)) else ""

    @cached_property
    def marks(self) -> list[Hit]:
        return _private(self.text)

    def redaction(self) -> Change:
        """The lines of the patch that are already in shared stay, or it would no longer apply."""
        head = "".join(line + "\n" for line in self._whole.split("\n")[: self._header.length])
        body = self._whole[len(head) :]
        return Change(
            self.file, self.path, self.content, (head + redacted(body, _private(body))).encode()
        )


def _private(text: str) -> list[Hit]:
    """Less what stands on a patch's unchanged lines, which come from shared."""
    patch = FENCED_PATCH.search(text)

    def is_shared(hit: Hit) -> bool:
        opening = text[text.rfind("\n", 0, hit.start) + 1]
        return bool(patch and patch.start(2) <= hit.start < patch.end(2) and opening in " -")

    return [hit for hit in find_private(text, own_host_names()) if not is_shared(hit)]


def waiting(host: Host) -> list[Proposal]:
    proposals = []
    for file in sorted(drafts_folder(host).glob("*.md")):
        with suppress(NotedeskError):
            if not file.is_symlink() and (content := read_file(file)) is not None:
                proposals.append(Proposal(host, file, content))
    return proposals


def find(host: Host, name: str) -> Proposal | None:
    wanted = Path(name).name.removesuffix(".md")
    return next((proposal for proposal in waiting(host) if proposal.file.stem == wanted), None)


def named(host: Host, name: str) -> Proposal:
    if proposal := find(host, name):
        return proposal
    raise NotedeskError(f"No draft is named {name}.", "`notedesk propose` lists the drafts.")
