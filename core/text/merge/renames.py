"""Which of the files that are gone are among the new ones, under another name.

A wrong guess would hide a deletion, or carry an edit into another note. So doubt is no rename.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property
from posixpath import basename, dirname

from notedesk.core.text.markdown.links import is_markdown
from notedesk.core.text.merge.align import likeness, sharing, worth_comparing
from notedesk.core.text.merge.stamps import NESTED, Parted, parted
from notedesk.core.text.merge.style import normalise
from notedesk.core.text.merge.units import says_something

ALIKE = 0.5  # the share of their words that a note and its renamed self have in common

_WORDS_FOR_A_TITLE = 30  # fewer may be all that two short notes from one template say
_TITLE_KEYS = ("title", f"{NESTED}title", "description", f"{NESTED}description")
_NEIGHBOURS_READ = 50
_WORDS_COMPARED = 30_000

Move = tuple[str, str]  # the old path and the new


class Wording:
    """What a note says for itself. Its header and its sections' headings may be a template's."""

    def __init__(self, content: bytes | None) -> None:
        self._text = normalise(content or b"")
        header = parted(self._text) or Parted({}, self._text)
        body = [line.strip() for line in header.body.split("\n") if says_something(line)]
        opening = body[0] if body else ""
        named = (header.entries.get(key, "").partition(":")[2] for key in _TITLE_KEYS)
        titles = (" ".join(name.split()).strip("\"'") for name in named)
        self.title = opening if opening.startswith("#") else next(filter(None, titles), opening)
        stated = (header.entries.get(key, "") for key in _TITLE_KEYS if key.endswith("title"))
        self._stated_title = " ".join("".join(stated).split()[1:]).strip("\"'")
        self._lines = [line for line in body if not line.startswith("#")]

    @cached_property
    def all_lines(self) -> frozenset[str]:
        return frozenset(filter(None, map(str.strip, self._text.split("\n"))))

    def became(self, later: "Wording", common: Collection[str] = ()) -> bool:
        """The lines in `common` are other notes' too, and prove nothing."""
        is_named_alike = self._stated_title and self._stated_title == later._stated_title
        is_retitled = self.title != later.title and not is_named_alike
        if is_retitled and not later.all_lines.issuperset(self._lines):
            return False
        was, now = ([x for x in side._lines if x not in common] for side in (self, later))
        fewest = _WORDS_FOR_A_TITLE if is_retitled else 1
        return len(_words(was)) >= fewest and _words_in_common(was, now) >= ALIKE


def _words_in_common(was: list[str], now: list[str]) -> float:
    """As a share. Equal lines are set aside first, since comparing words takes quadratic time."""
    old, new = set(was), set(now)
    kept = _words((Counter(was) & Counter(now)).elements())
    went = _words(line for line in was if line not in new)[:_WORDS_COMPARED]
    came = _words(line for line in now if line not in old)[:_WORDS_COMPARED]
    reworded = round(likeness(went, came) * (len(went) + len(came)))
    return (2 * len(kept) + reworded) / len(_words([*was, *now]))


def _words(lines: Iterable[str]) -> list[str]:
    return " ".join(lines).split()


def renames(
    gone: Mapping[str, str],
    new: Mapping[str, str],
    read: Callable[[str], bytes | None],
    unchanged: Iterable[str] = (),
) -> dict[str, str]:
    """Old path to new. `gone` and `new` give hashes by path, and no path is in both.

    `unchanged` lists the other files, which show what a template says. `read` takes any of the three.
    """
    found: dict[str, str] = {}
    hashes = {**gone, **new}
    wording = cache(lambda path: Wording(read(path)))
    common = _CommonLines(unchanged, wording)

    def left() -> tuple[list[str], list[str]]:
        return sorted(gone.keys() - found.keys()), sorted(new.keys() - set(found.values()))

    def equal(parts: int) -> list[Move]:
        """In their bytes, and in the last so many parts of their paths."""
        olds, news = left()
        pairs = sharing(olds, news, lambda path: [(hashes[path], *path.split("/")[::-1][:parts])])
        return [(olds[i], news[j]) for i, j in pairs]

    def take(moves: Iterable[Move]) -> None:
        """Those of which each end fits nothing else."""
        taken = set(found.values())
        free = [(old, path) for old, path in moves if old not in found and path not in taken]
        fits = Counter(path for move in free for path in move)
        found.update(move for move in free if fits[move[0]] == fits[move[1]] == 1)

    take(equal(2))
    take(equal(1))
    take(move for move in equal(0) if wording(move[1]).all_lines - common.around(move))
    olds, news = left()
    pairs = ((olds[i], news[j]) for i, j in worth_comparing(olds, news, lambda p: [basename(p)]))
    alike = [
        (old, path)
        for old, path in pairs
        if wording(old).became(wording(path))  # the neighbours are read only for these
        and wording(old).became(wording(path), common.around((old, path)))
    ]
    take((old, path) for old, path in alike if basename(old) == basename(path))
    take((old, path) for old, path in alike if wording(old).title == wording(path).title)
    take(alike)
    return found


class _CommonLines:
    """What the templates say, and some of the notes beside a path."""

    def __init__(self, unchanged: Iterable[str], wording: Callable[[str], Wording]) -> None:
        self._unchanged, self._wording = unchanged, wording
        self._known: dict[frozenset[str], frozenset[str]] = {}

    def around(self, move: Move) -> frozenset[str]:
        folders = frozenset(map(dirname, move))
        if folders not in self._known:
            groups = (*(self._by_folder.get(folder, []) for folder in folders), self._templates)
            paths = (path for group in groups for path in group[:_NEIGHBOURS_READ])
            self._known[folders] = frozenset().union(*(self._wording(p).all_lines for p in paths))
        return self._known[folders]

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(filter(is_markdown, self._unchanged)):
            found[dirname(path)].append(path)
        return found

    @cached_property
    def _templates(self) -> list[str]:
        return [p for paths in self._by_folder.values() for p in paths if "template" in p.lower()]
