"""What becomes of each differing note with nobody watching."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError
from notedesk.core.base.git.unmerged import unmerged_if_any
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import MAX_FILE_BYTES
from notedesk.core.notes.document import without_code
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.starters import STARTERS
from notedesk.core.review.weighing import newly_flagged
from notedesk.core.store.mirror_settings import machine_id
from notedesk.core.store.values import approved_hash
from notedesk.core.sync.mirror.attachments import MAX_ATTACHMENT_BYTES
from notedesk.core.sync.mirror.doings import Doings
from notedesk.core.sync.mirror.files import Text
from notedesk.core.sync.mirror.local import LocalNotes, is_attachment, is_pending
from notedesk.core.sync.mirror.record import UNAPPROVED, Hold
from notedesk.core.sync.mirror.remote import Branch
from notedesk.core.sync.mirror.strangers import common_lines, differ_only_in_entries
from notedesk.core.sync.mirror.traces import has_traces
from notedesk.core.text.guard.secrets import find_secrets, secret_values
from notedesk.core.text.merge.difference import Difference, Version, are_alike
from notedesk.core.text.merge.files import as_files, merge_files
from notedesk.core.text.merge.markers import marker_lines
from notedesk.core.text.merge.style import is_text

BRINGS = "it brings"  # what the guard finds, which an item says by itself


@dataclass(frozen=True)
class Ruling:
    """Unless it is held, both sides become `result`. None is no note."""

    difference: Difference[Version]
    local: Text | None
    remote: Text | None
    result: Text | None = None
    hold: Hold | None = None
    why: str = ""

    @property
    def comes_in(self) -> bool:
        return not self.hold and self.result != self.local

    @property
    def goes_out(self) -> bool:
        return not self.hold and self.result != self.remote

    def change_to(self, side: Text | None) -> str:
        """In a word or a few, what the result does to that side."""
        if not (side and self.result):
            return "deleted" if side else "added"
        if side.path != self.result.path:
            return f"{side.path} is now {self.result.path}"
        return "edited" if self.result in (self.local, self.remote) else "merged"

    def held(self, hold: Hold, why: str) -> "Ruling":
        return replace(self, hold=hold, why=why)


class Policy:
    def __init__(self, local: LocalNotes, doings: Doings, branch: Branch) -> None:
        self._host, self._record = local.host, local.record
        self._local, self._doings, self._branch = local, doings, branch

    def read(self, version: Version) -> bytes | None:
        return self._branch.read(version) if version.blob else self._local.read(version)

    def may_leave(self, ruling: Ruling) -> bool:
        """Whether the local side of a conflict may be offered."""
        return not self._keeps_home(replace(ruling, result=ruling.local))

    def rule(self, difference: Difference[Version]) -> Ruling:
        base, local, remote = difference
        if are_alike(local, remote):
            return Ruling(difference, None, None)
        ruling = Ruling(difference, self._text(local), self._text(remote))
        if local and not ruling.local:
            return ruling.held(Hold.STUCK, "it is being written")
        if self._unmerged.intersection(difference.paths):
            return ruling.held(Hold.STUCK, "git has it in conflict")
        if self._record.is_kept(difference):
            ruling = replace(ruling, result=ruling.local)
        elif are_alike(local, base):
            ruling = replace(ruling, result=ruling.remote)
        elif are_alike(remote, base):
            ruling = replace(ruling, result=ruling.local)
        else:
            ruling = self._merged(ruling)
        hold = (ruling.goes_out and self._keeps_home(ruling)) or (
            ruling.comes_in and self._keeps_out(ruling)
        )
        return ruling.held(*hold) if hold else ruling

    def _text(self, version: Version | None) -> Text | None:
        content = self.read(version) if version else None
        return Text(version.path, content) if version and content is not None else None

    def _merged(self, ruling: Ruling) -> Ruling:
        local, remote, path = ruling.local, ruling.remote, ruling.difference.merged_path
        if not (local and remote):
            return ruling.held(Hold.CONFLICT, "one side deleted it, and the other changed it")
        if path is None:
            return ruling.held(Hold.CONFLICT, "both sides renamed it")
        if is_pending(local.path) != is_pending(remote.path):
            return ruling.held(Hold.CONFLICT, "one side approved it, and the other changed it")
        known = self._text(ruling.difference.base)
        base = known.content if known else common_lines(local.content, remote.content)
        if not known and (written := self._the_written_one(local, remote)):
            return replace(ruling, result=Text(path, written.content))
        if not (known or differ_only_in_entries(local.content, remote.content)):
            return ruling.held(Hold.CONFLICT, "both sides have a note of this name")
        if base in (local.content, remote.content) or local.content == remote.content:
            changed = remote if local.content == base else local
            return replace(ruling, result=Text(path, changed.content))
        [file] = merge_files(as_files(Difference(base, local.content, remote.content)))
        content = None if file.merge.text is None else file.content(file.merge.text)
        if content is None:
            return ruling.held(Hold.CONFLICT, "both sides changed it")
        if file.merge.doubled:
            return ruling.held(Hold.CONFLICT, "a merge would double a line")
        return replace(ruling, result=Text(path, content))

    def _the_written_one(self, local: Text, remote: Text) -> Text | None:
        """Where the other is still as `init` made it, or is empty."""
        starters = (
            files[local.path].encode() for files in STARTERS.values() if local.path in files
        )
        blanks = {
            b"",
            *(x for s in starters for x in (s, self._local.as_it_travels(local.path, s))),
        }
        return remote if local.content in blanks else local if remote.content in blanks else None

    def _keeps_home(self, ruling: Ruling) -> tuple[Hold, str] | None:
        if not _can_be_screened(ruling.result):
            return Hold.STUCK, "it cannot be read as text"
        new, known = (_named(side) for side in (ruling.result, ruling.remote))
        if _markers(new) - _markers(known):
            return Hold.STUCK, "it has conflict markers"
        if self._is_values_file(ruling) and not self._is_approved(ruling.local):
            return Hold.STUCK, "its change has not been approved"
        local = ruling.difference.local
        is_cleared = local and self._record.is_cleared(local.path, local.hash)
        if not is_cleared and has_traces(new, self._record.traces, self._record.id):
            return Hold.SECRET, "it holds text that was purged"
        if (
            not is_cleared
            and (hits := find_secrets(new))
            and secret_values(new) - secret_values(known)
        ):
            return Hold.SECRET, f"it holds {', '.join(dict.fromkeys(hit.label for hit in hits))}"
        return None

    def _keeps_out(self, ruling: Ruling) -> tuple[Hold, str] | None:
        result = ruling.result
        limit = MAX_ATTACHMENT_BYTES if result and is_attachment(result.path) else MAX_FILE_BYTES
        if result and len(result.content) > limit:
            return Hold.STUCK, "it is too large"
        if not _can_be_screened(ruling.result):
            return Hold.FLAGGED, "it cannot be read as text"
        new, known = _screened(result), _screened(ruling.local)
        if _markers(new) - _markers(known):
            return Hold.FLAGGED, "it brings conflict markers"
        if dangers := newly_flagged(known, new):
            return Hold.FLAGGED, f"{BRINGS} {', '.join(dangers)}"
        if self._is_values_file(ruling):
            return Hold.VALUES, "only a person may change it"
        standing, machine = self._record.standing.get(result.path if result else "", (None, ""))
        if self._host.settings.approval and standing == UNAPPROVED and machine:
            return Hold.FLAGGED, "an agent wrote it, and no person has approved that"
        if self._undoes_the_unread(ruling):
            return Hold.FLAGGED, "an undo there takes out text that nobody has reviewed"
        return None

    def _undoes_the_unread(self, ruling: Ruling) -> bool:
        """It would vanish from this machine's review, and nobody would ever have seen it."""
        if ruling.local is None or is_attachment(ruling.local.path):
            return False
        path, own_id = ruling.local.path, machine_id(self._host, self._record.id)
        return self._branch.undid_a_sync_of(path, own_id) and not self._doings.is_accepted(path)

    def _is_values_file(self, ruling: Ruling) -> bool:
        return any(self._host.is_values_file(self._host.tree / p) for p in ruling.difference.paths)

    def _is_approved(self, values: Text | None) -> bool:
        approved = approved_hash(self._host)
        return digest_or_none(values and values.content) == approved

    @cached_property
    def _unmerged(self) -> set[str]:
        """Markers within a block of code pass for an example, unless git put them there."""
        tree = self._host.tree.resolve()
        if (root := repository_root(tree)) is None:
            return set()
        try:
            return {
                os.path.relpath(root / name, tree)
                for name in unmerged_if_any(root, self._host.cache)
            }
        except GitError:
            return set()


def _can_be_screened(text: Text | None) -> bool:
    try:
        EditableText.decode(text.content if text and not is_attachment(text.path) else b"")
    except NotedeskError:
        return False
    return True


def _screened(text: Text | None) -> str:
    """A picture has no words for the guard."""
    is_binary = (
        text and is_attachment(text.path) and b"\0" in text.content and not is_text(text.content)
    )
    return "" if is_binary else text_of(text and text.content)


def _named(text: Text | None) -> str:
    """A file's name leaves the machine too."""
    return f"{_screened(text)}\n\n{text.path}\n" if text else ""


def _markers(text: str) -> Counter[str]:
    return Counter(found[0] for found in marker_lines(text) and marker_lines(without_code(text)))
