"""What changes forgot, as text and as JSON."""

from notedesk.cli.output import say
from notedesk.core.base.strings import count, one_line, one_name, shorten
from notedesk.core.review.cleanup.clean_up import CleanUp
from notedesk.core.review.cleanup.comparison import Destiny, Traced, once_each
from notedesk.core.store.items import Item

_MOST_LISTED = 40


def losses_json(groups: list[Item], whole: CleanUp) -> dict[str, object]:
    def rows(destiny: Destiny) -> list[dict[str, object]]:
        return list(map(whole.to_json, once_each(whole.traced, [destiny])))

    return {
        "groups": [
            {"title": group.label, "paths": [each.path for each in group.members]}
            for item in groups
            for group in ([each for each in item.members if each.members] or [item])
            if group.members
        ],
        "forgotten": list(map(whole.to_json, whole.forgotten)),
        "outOfReach": rows(Destiny.OUT_OF_REACH),
        "new": rows(Destiny.NEW),
    }


def list_losses(whole: CleanUp) -> None:
    if whole.forgotten:
        say(f"\nForgotten: {count(len(whole.forgotten), 'passage')} that no file says any more")
    for path, size in whole.dropped.items():
        say(f"  {one_name(path)}: the whole note, of {count(size, 'passage')}")
    rows = [row[0] for row in whole.forgotten if row[0].path not in whole.dropped]
    for each in rows[:_MOST_LISTED]:
        _say(whole, each)
    if rest := len(rows[_MOST_LISTED:]):
        say(f"  And {rest:,} more. The workbench and --json have them all.")


def list_new(whole: CleanUp) -> None:
    """What a clean-up invents, or puts where no agent finds it."""
    titles = {Destiny.OUT_OF_REACH: "Only where the agent will not find it", Destiny.NEW: "New"}
    for destiny, title in titles.items():
        if rows := [row[0] for row in once_each(whole.traced, [destiny])]:
            say(f"\n{title}: {count(len(rows), 'passage')}")
        for each in rows[:_MOST_LISTED]:
            _say(whole, each)


def _say(whole: CleanUp, traced: Traced) -> None:
    old, new = (shorten(one_line(text), 200) for text in whole.then_and_now(traced))
    say(f"  {one_name(traced.path)}:{whole.line_of(traced)}: {old}")
    if traced.now and new:
        say(f"    now in {one_name(traced.now.path)}: {new}")
