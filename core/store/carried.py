"""Text that nobody has read stays unread, wherever a plan carries it.

A fold or an index entry does not copy a line as it is: it changes a heading's level, a link or a
prefix. So a line is known again by runs of its words.
"""

from collections.abc import Iterable, Iterator

from notedesk.core.base.decoding import text_of
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge.edits import line_up
from notedesk.core.text.merge.style import normalise, restyle

_WORD = lazy(r"[^\s\[\]()#*>|`\"'.,:;!?-]+")
_EMPTY_BLOCK = lazy(r"(?m)^\n?(`{3,})[^`\n]+\n\1$\n?")
_RUN = 3  # words

Run = tuple[str, ...]


class Unread:
    def __init__(self, files: Iterable[tuple[bytes | None, bytes]]) -> None:
        """Each of `files` is an accepted text, and the text now."""
        texts = [(_lines(accepted), _lines(now)) for accepted, now in files]
        self._read = {line for accepted, now in texts for line in now & accepted}
        lines = {line for _, now in texts for line in now} - self._read
        self._whole = set(filter(None, map(words_of, lines)))
        self._runs = {run for words in self._whole for run in _runs(words, min(len(words), _RUN))}

    def __bool__(self) -> bool:
        return bool(self._whole)

    def taken_out(self, accepted: bytes | None, before: bytes | None, after: bytes) -> bytes:
        """`after`, less what the write brought into it from an unread line."""
        read = {run for line in _lines(accepted) for run in _short_runs(words_of(line))}

        def is_carried(line: str, replaced: set[Run]) -> bool:
            if line.removesuffix("\n") in self._read:
                return False
            words = words_of(line)
            runs = (run for run in _short_runs(words) if run not in read and run not in replaced)
            return words in self._whole or not self._runs.isdisjoint(runs)

        old, new = (split_lines(normalise(text or b"")) for text in (before, after))
        kept = list(new)
        for edit in reversed(line_up(_unended(old), _unended(new))):
            lines = new[edit.new_start : edit.new_end]
            was = old[edit.start : edit.end]  # words that stay in their place are not carried
            replaced = {run for line in was for run in _short_runs(words_of(line))}
            if len(own := [line for line in lines if not is_carried(line, replaced)]) < len(lines):
                rest = split_lines(_EMPTY_BLOCK.sub("", "".join(own)))
                kept[edit.new_start : edit.new_end] = was or rest
        return after if kept == new else restyle("".join(kept), after)


def _unended(lines: list[str]) -> list[str]:
    return [line.removesuffix("\n") for line in lines]


def _lines(content: bytes | None) -> set[str]:
    return set(text_of(content).split("\n"))


def words_of(line: str) -> Run:
    return tuple(_WORD.findall(line))


def _runs(words: Run, length: int) -> Iterator[Run]:
    return (words[start : start + length] for start in range(len(words) - length + 1))


def _short_runs(words: Run) -> Iterator[Run]:
    return (run for length in range(1, _RUN + 1) for run in _runs(words, length))
