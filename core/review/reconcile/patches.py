"""A proposal's patch: what it changes, and whether another text has that change, near enough."""

import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.index.search import FILLER
from notedesk.core.notes.index.terms import searchable, terms_of
from notedesk.core.text.merge.edits import located

FENCED_PATCH = lazy(r"(?m)^(`{3,})diff\n((?:(?!`{3,}diff\n)[^\n]*\n)*?)\1$")

_PLACEHOLDER = lazy(r"<[a-z-]{1,20}>|REDACTED")
_WITHOUT_LINES = lazy(
    r"(?m)^diff --git a/.*\n(?:old mode \d+\n)?(new|new file|deleted file) mode (\d+)$(?!\n--- )"
)
_NO_FILE = "/dev/null"
_RELATED = 0.5  # of a line's words


class ChangedLines(NamedTuple):
    """Neighbouring changed lines, without their line endings."""

    context: list[str]  # the old side of its hunk
    start: int  # where it stands in that
    removed: list[str]
    added: list[str]


class FilePatch(NamedTuple):
    path: str
    is_new: bool
    runs: list[ChangedLines]
    mode: str | None = None  # git's, where no line changes; empty if the file goes


class WordsFound(NamedTuple):
    """How many of the words that make up a change were found."""

    words: int
    total: int

    @property
    def share(self) -> float:
        return self.words / self.total if self.total else 0


def read_patch(patch: str) -> list[FilePatch]:
    """A person may have edited it, so its line counts are not relied on."""
    patch = patch.replace("\r\n", "\n")
    parts = re.split(r"(?m)^--- (.*)\n\+\+\+ (.*)\n(?=@@)", patch)
    edits = [
        FilePatch(
            (old if new == _NO_FILE else new).partition("\t")[0].partition("/")[2],
            old == _NO_FILE,
            [run for hunk in re.split(r"(?m)^@@.*\n", hunks) for run in _runs(hunk)],
        )
        for old, new, hunks in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    ]
    return [
        *(edit for edit in edits if edit.runs),
        *map(_mode_patch, _WITHOUT_LINES.finditer(patch)),
    ]


def _mode_patch(found: re.Match[str]) -> FilePatch:
    """A file starts or stops running, or an empty one comes or goes."""
    names = found[0].partition("\n")[0].removeprefix("diff --git ")  # `a/PATH b/PATH`
    path = names[len("a/") : len(names) // 2]
    return FilePatch(path, False, [], "" if found[1] == "deleted file" else found[2])


def _runs(hunk: str) -> list[ChangedLines]:
    # An editor may have stripped the space that stands for an empty line.
    lines = [line or " " for line in lines_of(hunk) if line[:1] in " +-"]
    context = [line[1:] for line in lines if line[0] != "+"]
    runs, at = [], 0
    for is_change, group in groupby(lines, lambda line: line[0] != " "):
        own = list(group)
        if is_change:
            removed, added = ([line[1:] for line in own if line[0] == sign] for sign in "-+")
            runs.append(ChangedLines(context, at, removed, added))
        at += sum(line[0] != "+" for line in own)
    return runs


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def found_in(runs: list[ChangedLines], before: str, after: str) -> WordsFound:
    """How much of the runs' change was made between two texts.

    Only what changes counts: `7 days` to `14 days` has nothing of `7 days` to `30 days`.
    """
    removed, added = [x for r in runs for x in r.removed], [x for r in runs for x in r.added]
    old, new = Counter(lines_of(before)), Counter(lines_of(after))
    went, came = list((old - new).elements()), list((new - old).elements())
    # A long addition about something else has most of any few words, here and there.
    related = _words(_mostly_of(_words(added), came))
    wanted, made = _words(added) - _words(removed), (_words(came) - _words(went)) & related
    if not wanted:
        wanted, made = _words(removed) - _words(added), _words(went) - _words(came)
    if not wanted:  # it changes only the order, the spacing or small words
        wanted, made = Counter(added or removed), Counter(lines_of(after) if added else went)
        made = made if before != after else Counter()
    return WordsFound((wanted & made).total(), wanted.total())


def _mostly_of(words: Counter[str], lines: list[str]) -> list[str]:
    own = ((line, _words([line])) for line in lines)
    return [line for line, its in own if (its & words).total() >= its.total() * _RELATED]


def _words(lines: list[str]) -> Counter[str]:
    words = terms_of(searchable(_PLACEHOLDER.sub(" ", " ".join(lines)))).split()
    return Counter(word for word in words if word not in FILLER)


def applied(runs: list[ChangedLines], text: str) -> str:
    """`text` with the runs' changes, each beside whatever it still has of their context."""
    lines = lines_of(text)
    removed: set[int] = set()
    added: dict[int, list[str]] = {}
    for run in runs:
        places = located(run.context, lines)
        end = run.start + len(run.removed)
        removed |= {places[at] for at in range(run.start, end) if at in places}
        above = (places[at] + 1 for at in reversed(range(end)) if at in places)
        place = next(above, min(places.values(), default=len(lines)))
        added.setdefault(place, []).extend(run.added)
    result = []
    for at, line in enumerate(lines):
        result += [*added.get(at, ()), *([] if at in removed else [line])]
    return "".join(f"{line}\n" for line in (*result, *added.get(len(lines), ())))
