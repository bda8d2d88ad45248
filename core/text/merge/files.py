"""Merges sets of files, of which any may be missing on a side or may not be text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from notedesk.core.base.hashing import digest
from notedesk.core.base.strings import listing, one_line, shorten
from notedesk.core.text.guard.masking import Masker
from notedesk.core.text.guard.secrets import MASK
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.model import Grade, Hunk, Merge, Texts, plain
from notedesk.core.text.merge.style import is_text, normalise, restyle

Files = dict[str, bytes]
WHOLE = ""  # the name of the only file, where a side is one text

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
                move=hunk.move and hunk.move._replace(other_place=mask(hunk.move.other_place)),
            )
            for hunk in self.merge.hunks
        )
        doubled = self.merge.doubled
        if hunks != self.merge.hunks:
            doubled = visible_in(" ".join(hunk.result for hunk in hunks), doubled)
        return self.merge._replace(hunks=hunks, doubled=doubled)

    def content(self, text: str) -> bytes | None:
        """The bytes to write for a merged text."""
        if self.whole:
            return self.local if text == self.merge.hunks[0].local else self.shared
        return restyle(text, self.local or b"")


def as_files(texts: Difference[bytes]) -> Difference[Files]:
    """Where each side is one text."""
    return texts.mapped(lambda content: {WHOLE: content})


def merge_files(sides: Difference[Files]) -> list[FileMerge]:
    """One for each file that differs between local and shared."""
    return merge_file_sets([sides])[0]


def edit_of(now: bytes, before: bytes) -> FileMerge:
    """A note against its own earlier text. A stray byte or a NUL is a change like any other."""
    from notedesk.core.text.merge.three_way import merge_texts  # most runs merge nothing

    old = normalise(before)
    return FileMerge(WHOLE, now, before, merge_texts(normalise(now), old, old), whole=False)


def merge_file_sets(sets: Sequence[Difference[Files]]) -> list[list[FileMerge]]:
    """As `merge_files` for each, with one start of git for them all."""
    from notedesk.core.text.merge.three_way import merge_many  # likewise

    differing = [_differing(sides) for sides in sets]
    texts = {
        file: found for files in differing for file in files.values() if (found := _texts(file))
    }
    merges = dict(zip(texts, merge_many(list(texts.values())), strict=True))

    def merged(name: str, file: Difference[bytes], sides: Difference[Files]) -> FileMerge:
        has_base = sides.base is not None or sides.local is None
        merge = merges[file] if file in merges else _as_a_whole(file, has_base)
        return FileMerge(name, file.local, file.other, merge, whole=file not in merges)

    return [
        [merged(name, file, sides) for name, file in files.items()]
        for sides, files in zip(sets, differing, strict=True)
    ]


def doubled_entries(files: list[FileMerge]) -> list[str]:
    """As they may be shown."""
    return [entry for file in files if file.merge.doubled for entry in file.shown.doubled]


def visible_in(masked: str, names: Sequence[str]) -> tuple[str, ...]:
    """Doubled lines are named without their context, so none is named beside a secret."""
    visible = one_line(masked).lower()
    return tuple(name if name.lower() in visible else MASK for name in names)


def doubling_notice(entries: list[str]) -> str:
    names = listing([f'"{shorten(entry, 50)}"' for entry in entries], 3)
    return f"Both sides added {names}, so the merge has it twice." if names else ""


def _differing(sides: Difference[Files]) -> dict[str, Difference[bytes]]:
    base, local, other = (side or {} for side in sides)
    return {
        name: Difference(base.get(name), local.get(name), other.get(name))
        for name in sorted({*local, *other})
        if local.get(name) != other.get(name)
    }


def _texts(file: Difference[bytes]) -> Texts | None:
    """None where it cannot be merged line by line."""
    base, local, other = file
    if local is None or other is None or not all(map(is_text, (local, base or b"", other))):
        return None
    return Texts(normalise(local), None if base is None else normalise(base), normalise(other))


def _as_a_whole(file: Difference[bytes], has_base: bool) -> Merge:
    texts = _shown(file.base), _shown(file.local), _shown(file.other)
    return Merge((plain(*texts) if has_base else Hunk(Grade.CONFLICT, *texts),), has_base)


def _shown(content: bytes | None) -> str:
    if content is None:
        return ""
    if not is_text(content):
        return f"(binary or not UTF-8: {len(content):,} bytes, {digest(content)[:19]})\n"
    return normalise(content) or "(an empty file)\n"
