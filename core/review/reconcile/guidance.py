"""The managed block of AGENTS.md. Nothing outside its markers is ever changed."""

from functools import cached_property
from urllib.parse import unquote, urlsplit

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.files import write_atomic
from notedesk.core.base.git.objects import Blob
from notedesk.core.base.git.run import without_credentials
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import MAX_FILE_BYTES, read_file
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.area import Area, AreaVersion, Pair, single
from notedesk.core.store.plan import Change
from notedesk.core.store.state import prepare
from notedesk.core.text.merge.files import WHOLE

BEGIN = b"<!-- BEGIN SHARED_AGENT_GUIDANCE -->"
END = b"<!-- END SHARED_AGENT_GUIDANCE -->"
PATH = "AGENTS.md"
SHARED_FILE = "AGENTS.shared.md"


def block_of(content: bytes) -> bytes:
    """What the Mind Maintainer hashes: the first block, or the whole file if there is none."""
    begin, end = content.find(BEGIN), content.find(END)
    return content[begin : end + len(END)] if 0 <= begin < end else content


def marker_problem(content: bytes) -> str:
    begins, ends = content.count(BEGIN), content.count(END)
    if begins > 1 or ends > 1:
        return "has its guidance markers more than once"
    if not (begins and ends):
        return f"lacks the {'END' if begins else 'BEGIN'} guidance marker"
    return (
        "has its guidance markers in the wrong order"
        if content.find(END) < content.find(BEGIN)
        else ""
    )


def download_guidance(host: Host, missing_only: bool) -> None:
    url = host.maintainer_setting("SHARED_AGENTS_URL") or ""
    if not url.startswith(("http://", "https://")):
        return
    if missing_only and (host.state / Stored.GUIDANCE).exists():
        return
    # Both are slow to import, and few hosts use a URL.
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=host.settings.git_timeout) as response:
            content = response.read(MAX_FILE_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise NotedeskError(
            without_credentials(f"Could not fetch the shared guidance from {url}: {error}."),
            "Check SHARED_AGENTS_URL and the network.",
        ) from None
    write_atomic(prepare(host) / Stored.GUIDANCE, content)


class GuidanceArea(Area):
    name = "guidance"
    target = "agents-managed-block"
    merge_policy = "managed-block"
    proposal_target = "guidance"
    label_suffix = " (managed block)"
    may_bypass_git = True
    hash_proves_presence = False  # it may be that of a file with no block

    @cached_property
    def shared_file(self) -> bytes | None:
        url = self.host.maintainer_setting("SHARED_AGENTS_URL") or ""
        if url.startswith(("http://", "https://")):
            return read_file(self.host.state / Stored.GUIDANCE)
        if url:
            path = unquote(urlsplit(url).path) if url.startswith("file://") else url
            if (content := read_file(self.host.expand(path))) is None:
                raise NotedeskError(
                    f"There is no shared guidance at {url}.", "Check SHARED_AGENTS_URL."
                )
            return content
        blob = self.clone.files.get(SHARED_FILE)
        return self.clone.read(blob) if blob and blob.is_regular else None

    def pairs(self) -> list[Pair]:
        if self.shared_file is None:
            return []
        shared_hash = digest(block_of(self.shared_file))
        try:
            content = read_file(self.host.agents_file)
        except NotedeskError as error:
            return [Pair(PATH, None, shared_hash, str(error))]
        local_hash = None if content is None else digest(block_of(content))
        fault = marker_problem(self.shared_file)
        problem = fault and f"{SHARED_FILE} {fault}. Correct it in the shared repository."
        return [Pair(PATH, local_hash, shared_hash, problem)]

    def ref_of_run(self, notes_ref: str, skills_ref: str | None) -> str | None:
        return None if self.host.maintainer_setting("SHARED_AGENTS_URL") else notes_ref

    def surrounding_file(self) -> bytes | None:
        return self.shared_file

    def root(self, path: str) -> str:
        return SHARED_FILE

    def part_at(self, shared_file: str) -> tuple[str, str] | None:
        return (PATH, WHOLE) if shared_file == SHARED_FILE else None

    def shared(self, path: str) -> AreaVersion | None:
        return None if self.shared_file is None else single(block_of(self.shared_file))

    def local(self, path: str) -> AreaVersion | None:
        content = self._read()
        return single(block_of(content)) if content and BEGIN in content else None

    def changes(self, path: str, old: AreaVersion | None, new: AreaVersion | None) -> list[Change]:
        before, block = self._read(), new.files[WHOLE] if new else b""
        if new and (fault := marker_problem(block)):
            raise NotedeskError(f"The result {fault}.", "Put the markers back, once each.")
        if before and old:
            after: bytes | None = before.replace(old.files[WHOLE], block, 1)
        else:
            after = with_paragraph(before, block) if new else before
        return [Change(self.host.agents_file, PATH, before, after)]

    def _read(self) -> bytes | None:
        content = read_file(self.host.agents_file)
        if content and b"\0" in content:
            raise NotedeskError(f"{PATH} is binary or UTF-16.", "Save it as UTF-8 text.")
        if content and (BEGIN in content or END in content) and (fault := marker_problem(content)):
            raise NotedeskError(
                f"{PATH} {fault}, so the managed block cannot be told from your own text.",
                "Edit it to have one BEGIN marker and then one END marker.",
            )
        return content

    def _from_blobs(self, path: str, blobs: dict[str, Blob]) -> AreaVersion | None:
        whole = super()._from_blobs(path, blobs)
        return whole and single(block_of(whole.files[WHOLE]))


def with_paragraph(content: bytes | None, paragraph: bytes) -> bytes:
    content = content or b""
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    ended = content + newline if content and not content.endswith(b"\n") else content
    return ended + (newline if content else b"") + paragraph + newline
