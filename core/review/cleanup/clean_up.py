"""Changes with one cause, and what became of the text in them."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from notedesk.core.base.decoding import text_of
from notedesk.core.base.strings import count, one_name
from notedesk.core.notes.source import LineCounter
from notedesk.core.notes.statements import statements_of
from notedesk.core.review.cleanup.comparison import Destiny, Rewrite, Traced, once_each
from notedesk.core.store.items import Group, Item
from notedesk.core.text.guard.secrets import MASK, secret_values

FORGOTTEN = (Destiny.GONE, Destiny.CHANGED)
_MOST_OF_A_NOTE = 0.6  # of its statements, gone, for a deleted note to count as dropped


@dataclass(frozen=True)
class CleanUp:
    items: Sequence[Item]  # one for each file
    traced: Sequence[Traced]

    @cached_property
    def by_path(self) -> dict[str, Item]:
        return {item.path: item for item in self.items}

    @property
    def is_a_draft(self) -> bool:
        """Whether it is only proposed, and the notes are still as they were."""
        return any(item.group is Group.PROPOSED for item in self.items[:1])

    @cached_property
    def forgotten(self) -> list[list[Traced]]:
        return once_each(self.traced, FORGOTTEN)

    @cached_property
    def dropped(self) -> dict[str, int]:
        """The deleted notes of which little stands anywhere, each with how many statements it had."""
        gone = Counter(each.path for each in self.traced if each.destiny is Destiny.GONE)
        deleted = (item for item in self.items if item.kind == "deleted" and gone[item.path] > 1)
        sizes = {
            i.path: sum(s.is_knowledge for s in statements_of(rewrite_of(i).before))
            for i in deleted
        }
        own = [path for path, size in sizes.items() if gone[path] >= size * _MOST_OF_A_NOTE]
        return {path: sizes[path] for path in sorted(own, key=lambda path: -gone[path])}

    @cached_property
    def flows(self) -> dict[str, Counter[str]]:
        """For each file that text went to, how many statements came from where."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for each in self.traced:
            home = each.now.path if each.now else each.elsewhere
            if (
                home not in ("", each.path)
                and not each.statement.is_an_entry
                and each.destiny is not Destiny.OUT_OF_REACH
            ):
                found[home][each.path] += 1
        return dict(sorted(found.items(), key=lambda flow: -flow[1].total()))

    @property
    def title(self) -> str:
        kinds = defaultdict(list)
        for item in self.items:
            kinds[item.kind].append(item.path)
        homes = [path for path in self.flows if path in self.by_path]
        sources = list({path: 0 for home in homes for path in self.flows[home]})
        if not homes or (kinds["deleted"] and len(self.dropped) == len(kinds["deleted"])):
            gone, rest = kinds["deleted"], [*kinds["edited"], *kinds["added"]]
            if not gone and kinds["added"] and all(self._only_lists(p) for p in kinds["edited"]):
                return f"{_named(kinds['added'])} added"
            if all(item.facts.get("renamedFrom") for item in self.items) and not self.forgotten:
                return f"{_named(rest)} moved"
            return f"{_named(gone)} deleted" if gone else f"{_named(rest)} rewritten"
        if gone := kinds["deleted"]:
            return f"{_named(gone)} became {_named(homes, noun='')}"
        return f"Text of {_named(sources)} went to {_named(homes)}"

    def _only_lists(self, path: str) -> bool:
        told = self._traced_in.get(path, ())
        return self.by_path[path].is_an_index and all(t.destiny is Destiny.NEW for t in told)

    @property
    def loss(self) -> str:
        """For a narrow column."""
        if self.dropped:
            return f"drops {count(len(self.dropped), 'whole note')}"
        if self.forgotten:
            return f"forgets {count(len(self.forgotten), 'passage')}"
        hidden = once_each(self.traced, [Destiny.OUT_OF_REACH])
        return f"hides {count(len(hidden), 'passage')}" if hidden else "forgets nothing"

    @property
    def tally(self) -> str:
        told = (Destiny.MOVED, Destiny.REWORDED, Destiny.CHANGED, Destiny.GONE)
        numbers = {destiny.split()[0]: len(once_each(self.traced, [destiny])) for destiny in told}
        return ", ".join(f"{n:,} {word}" for word, n in numbers.items() if n) or "none gone"

    def shown(self, path: str, text: str) -> str:
        """Masked by what the whole of its file shows."""
        if path not in self._secrets:
            values = {v for side in rewrite_of(self.by_path[path])[1:] for v in secret_values(side)}
            parts = {part for value in values for part in value.split()}
            self._secrets[path] = sorted(parts, key=len, reverse=True)
        for secret in self._secrets[path]:
            text = text.replace(secret, MASK)
        return text

    def line_of(self, traced: Traced) -> int:
        if traced.path not in self._counters:
            texts = rewrite_of(self.by_path[traced.path])[1:]
            self._counters[traced.path] = list(map(LineCounter, texts))
        before, after = self._counters[traced.path]
        return (after if traced.destiny is Destiny.NEW else before).at(traced.statement.start)

    @cached_property
    def _counters(self) -> dict[str, list[LineCounter]]:
        return {}

    def then_and_now(self, traced: Traced) -> tuple[str, str]:
        """Masked. The second is empty where it became nothing."""
        old = self.shown(traced.path, traced.statement.text)
        if traced.now is None or traced.destiny not in (Destiny.CHANGED, Destiny.REWORDED):
            return old, ""
        path, now = traced.now
        new = self.shown(path if path in self.by_path else traced.path, now.text)
        if traced.is_misfiled:
            own = (self.shown(traced.path, each.heading) for each in (traced.statement, now))
            return (
                f"Under {next(own) or 'no heading'}: {old}",
                f"Under {next(own) or 'no heading'}: {new}",
            )
        return old, new

    def to_json(self, row: list[Traced]) -> dict[str, object]:
        traced, (text, new) = row[0], self.then_and_now(row[0])
        home = traced.now.path if traced.now else traced.elsewhere
        now: dict[str, object] | None = {"path": home} if home else None
        if traced.now and new:
            now = {"path": home, "line": traced.now.statement.line + 1, "text": new}
        return {
            "path": traced.path,
            "line": self.line_of(traced),
            "text": text,
            "kind": traced.destiny.name.lower().replace("_", "-"),
            "now": None if traced.destiny is Destiny.GONE else now,
            "paths": list(dict.fromkeys(each.path for each in row)),
        }

    def of(self, items: Iterable[Item]) -> "CleanUp":
        own = list(items)
        return CleanUp(own, [each for item in own for each in self._traced_in.get(item.path, ())])

    @cached_property
    def _traced_in(self) -> Mapping[str, list[Traced]]:
        found = defaultdict(list)
        for each in self.traced:
            found[each.path].append(each)
        return found

    @cached_property
    def _secrets(self) -> dict[str, list[str]]:
        return {}


def rewrite_of(item: Item) -> Rewrite:
    before, after = item.revision.texts() if item.revision else (None, None)
    return Rewrite(item.path, text_of(before), text_of(after))


def _named(paths: list[str], noun: str = "note") -> str:
    if len(paths) == 1:
        return one_name(posixpath.basename(paths[0]))
    return count(len(paths), noun) if noun else f"{len(paths):,}"
