"""Items as lines of text."""

from collections.abc import Mapping

from notedesk.cli.output import say
from notedesk.core.base.strings import one_name, shorten
from notedesk.core.store.items import Group, Item


def list_items(items: list[Item], headings: Mapping[Group, str] = {}) -> None:
    names = [
        one_name(shorten(item.label, 60) if item.members else item.label or item.path)
        for item in items
    ]
    kind_width, name_width = (
        max(len(i.word or i.kind) for i in items),
        min(max(map(len, names)), 50),
    )
    group = None
    for item, name in zip(items, names, strict=True):
        if item.group is not group:
            say(("\n" if group else "") + headings.get(item.group, item.group.value))
            group = item.group
        say(f"  {item.word or item.kind:{kind_width}}  {name:{name_width}}  {item.brief}".rstrip())
        for member in item.members if item.group.is_change else ():
            say(f"    {member.kind:10}{one_name(member.label or member.path)}  {member.brief}")
