"""The merge of one file, which may be missing on a side or may not be text."""

from dataclasses import dataclass
from functools import cached_property

from notedesk.core.guard.masking import Masker
from notedesk.core.guard.secrets import MASK
from notedesk.core.hashing import digest
from notedesk.core.merge.model import Grade, Hunk, Merge, plain
from notedesk.core.merge.style import is_text, normalise, restyle
from notedesk.core.merge.three_way import merge_texts
from notedesk.core.reconcile.area import Version
from notedesk.core.text import one_line

_TEXTS = ("base", "local", "shared", "result")


@dataclass(frozen=True)
class FileMerge:
    name: str
    local: bytes | None
    shared: bytes | None
    merge: Merge
    whole: bool  # one hunk, and only a side can be taken

    @cached_property
    def versions(self) -> list[str]:
        """The whole of each side, and of the result so far as there is one."""
        return ["".join(getattr(hunk, side) for hunk in self.merge.hunks) for side in _TEXTS]

    @cached_property
    def shown(self) -> Merge:
        """The merge with its secrets masked. Only this is ever displayed."""
        mask = Masker(*self.versions)
        hunks = tuple(
            hunk._replace(
                base=mask(hunk.base),
                local=mask(hunk.local),
                shared=mask(hunk.shared),
                result=mask(hunk.result),
            )
            for hunk in self.merge.hunks
        )
        # Doubled lines are named without their context, so none is named beside a secret.
        doubled = self.merge.doubled
        if hunks != self.merge.hunks:
            visible = one_line(" ".join(hunk.result for hunk in hunks)).lower()
            doubled = tuple(name if name.lower() in visible else MASK for name in doubled)
        return self.merge._replace(hunks=hunks, doubled=doubled)

    def content(self, text: str) -> bytes | None:
        """The bytes to write for a merged text."""
        if self.whole:
            return self.local if text == self.merge.hunks[0].local else self.shared
        return restyle(text, self.local or b"")


def merge_files(
    local: Version | None, base: Version | None, shared: Version | None
) -> list[FileMerge]:
    """One for each file that differs between local and shared."""
    ours, old, theirs = (side.files if side else {} for side in (local, base, shared))
    has_base = base is not None or local is None
    return [
        _merge_file(name, ours.get(name), old.get(name), theirs.get(name), has_base)
        for name in sorted({*ours, *theirs})
        if ours.get(name) != theirs.get(name)
    ]


def _merge_file(
    name: str, local: bytes | None, base: bytes | None, shared: bytes | None, has_base: bool
) -> FileMerge:
    if local is not None and shared is not None and all(map(is_text, (local, base or b"", shared))):
        old = None if base is None else normalise(base)
        merge = merge_texts(normalise(local), old, normalise(shared))
        return FileMerge(name, local, shared, merge, whole=False)
    texts = _shown(base), _shown(local), _shown(shared)
    hunk = plain(*texts) if has_base else Hunk(Grade.CONFLICT, *texts)
    return FileMerge(name, local, shared, Merge((hunk,), has_base), whole=True)


def _shown(content: bytes | None) -> str:
    if content is None:
        return ""
    if not is_text(content):
        return f"(binary or not UTF-8: {len(content):,} bytes, {digest(content)[:19]})\n"
    return normalise(content) or "(an empty file)\n"
