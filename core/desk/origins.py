"""The changes of an inbox, each with where it came from; and those of one prompt as one item."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.review.origins.story import Provenance, story_of_change, story_of_file
from notedesk.core.review.origins.writes import Writes
from notedesk.core.review.together import as_one
from notedesk.core.store.items import Evidence, Group, Item, Remark, in_order
from notedesk.core.store.workspace import Workspace

_MOST_TOLD = 4  # sentences, for many files
_RECORDED_WITHIN = 30  # seconds; Codex records a command when it ends
_FIRST = -1  # a rank
_LABEL = 100  # characters


class ProjectOrigins:
    """Making one costs nothing. A tree's transcripts are read on when it is first asked about."""

    def __init__(self, holder_of: Callable[[Path], Workspace]) -> None:
        self._holder_of = holder_of
        self._writes: dict[Path, Writes] = {}
        self._stories: dict[str, Provenance | None] = {}

    def explained(self, item: Item) -> Item:
        if item.members:
            return self._with_its_members(item)
        try:
            story = self._story(item)
        except (NotedeskError, OSError) as error:
            return _with_remarks(item, [f"Where it came from cannot be told: {error}"])
        if story is None:
            return item
        if story.unexplained or not story.origins:
            item = replace(item, awaits_transcript=_is_just_written(str(item.facts["file"])))
        prompts = " ".join(one_line(origin.exchange.prompt)[:_LABEL] for origin in story.origins)
        item = replace(item, keywords=f"{item.keywords} {story.secrets.mask(prompts)}")
        if source := story.outside:
            name = story.secrets.mask(source.name)
            item = replace(
                _put_first(item, f"Careful: it has words copied from {source.kind}, {name}."),
                brief=f"copied from {source.kind}, {item.brief}",
                headline=f"{item.path} has words copied from {name}." * (not item.is_flagged),
            )
        return _with_remarks(item, story.in_brief(but=source))

    def by_prompt(self, items: Sequence[Item]) -> list[Item]:
        """What is flagged or copied from outside stays apart, and so does what two prompts changed."""
        groups: dict[object, list[Item]] = defaultdict(list)
        for item in in_order(map(self.explained, items)):
            groups[self._prompt_of(item) or item.id].append(item)
        return [self._of_one_prompt(own) if own[1:] else own[0] for own in groups.values()]

    def of_changes(self, item: Item) -> list[Evidence]:
        """Each exchange once for each file that it changed."""
        evidence: list[Evidence] = []
        for leaf in item.leaves:
            story = self._story(leaf)
            told = list(story.in_full()) if story else []
            evidence += [Remark(leaf.path, is_heading=True)] * bool(told and item.members) + told
        return evidence

    def of_file(self, file: Path) -> Provenance:
        return story_of_file(self._writes_near(file), file, text_of(read_file(file)))

    def _writes_near(self, file: Path) -> Writes:
        tree = self._holder_of(file)
        if tree.host.state not in self._writes:
            self._writes[tree.host.state] = Writes(tree)
        return self._writes[tree.host.state]

    def _story(self, item: Item) -> Provenance | None:
        """None where no session concerns its tree."""
        if item.id not in self._stories:
            writes = self._writes_near(file := Path(str(item.facts["file"])))
            texts = item.revision.texts() if item.revision and writes.sessions.has_any else ()
            story = story_of_change(writes, file, *map(text_of, texts)) if texts else None
            self._stories[item.id] = story
        return self._stories[item.id]

    def _with_its_members(self, item: Item) -> Item:
        members = tuple(map(self.explained, item.members))
        keywords = " ".join([item.keywords, *dict.fromkeys(each.keywords for each in members)])
        item = replace(item, members=members, keywords=keywords)
        stories = [s for leaf in item.leaves if (s := self._stories.get(leaf.id))]
        origins = ((story.secrets, origin) for story in stories for origin in story.origins)
        by_prompt = {o.exchange.asked: own.mask(o.sentence(of_many=True)) for own, o in origins}
        said = list(by_prompt.values())
        if copied := next((each for each in members if each.rank == _FIRST), None):
            item = replace(_put_first(item, copied.headline), headline=copied.headline)
        if stories and not said:
            return _with_remarks(item, ["No transcript accounts for these changes."])
        return _with_remarks(item, said[:_MOST_TOLD])

    def _prompt_of(self, item: Item) -> tuple[str, str] | None:
        story = self._stories.get(item.id)
        if not story or story.outside or story.unexplained or item.is_flagged:
            return None
        asked = {origin.exchange.asked for origin in story.origins}
        is_unread = not (item.group.is_vouched_for or item.group.is_collapsed)
        return min(asked) if is_unread and len(asked) == 1 and all(min(asked)) else None

    def _of_one_prompt(self, items: list[Item]) -> Item:
        stories = [story for item in items if (story := self._stories[item.id])]
        origin = stories[0].origins[0]
        prompt, why = origin.exchange.prompt, origin.sentence(of_many=True)
        for story in stories:
            prompt, why = map(story.secrets.mask, (prompt, why))
        item = as_one(items, "prompt", shorten(one_line(prompt), _LABEL), why)
        return replace(item, rank=items[0].rank)


def _is_just_written(file: str) -> bool:
    """Of a file that is gone, its folder tells."""
    with suppress(OSError):
        changed = os.stat(file if os.path.exists(file) else os.path.dirname(file)).st_ctime
        return 0 <= time.time() - changed < _RECORDED_WITHIN
    return False


def _put_first(item: Item, why: str) -> Item:
    is_further_down = item.group in (Group.CHANGED, Group.JOURNALS)
    group = Group.READ_FIRST if is_further_down else item.group
    return replace(item, group=group, rank=_FIRST, why=f"{why} {item.why}")


def _with_remarks(item: Item, said: list[str]) -> Item:
    return replace(item, evidence=partial(_evidence, said, item))


def _evidence(said: list[str], item: Item) -> list[Evidence]:
    return [*map(Remark, said), *item.evidence()]
