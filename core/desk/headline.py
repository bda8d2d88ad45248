"""The worst thing in an inbox, in one sentence."""

import posixpath
from collections.abc import Sequence

from notedesk.core.base.strings import count, one_name
from notedesk.core.notes.note import first_sentence
from notedesk.core.store.items import Group, Item


def headline(items: Sequence[Item]) -> str:
    """Of items in the order of harm. Empty where nothing needs a person."""
    if not items or (worst := items[0]).group.is_collapsed:
        return ""
    name = one_name(worst.label or _short_name(worst.path))
    if worst.headline:
        return worst.headline
    if worst.group is Group.FLAGGED and isinstance(flags := worst.facts.get("flags"), list):
        return f"A change to {name} brings {', '.join(flags)}."
    if worst.kind == "conflict":
        return f"{name} has two versions that disagree."
    if worst.group.is_change:
        return _of_changes([i for i in items if i.group.is_change and not i.group.is_collapsed])
    if worst.members and "findings" in worst.facts:  # one of them says more than their number
        return headline(worst.members)
    return f"{name}: {first_sentence(worst.why)}"


def _short_name(path: str) -> str:
    """Every skill has a SKILL.md, so its folder is what names it."""
    folder, name = posixpath.split(path)
    return posixpath.join(posixpath.basename(folder), name) if name == "SKILL.md" else name


def _of_changes(items: list[Item]) -> str:
    files = [each for item in items for each in item.leaves]
    always = sum("always loaded" in each.brief for each in files)
    if len(files) == 1:
        which = ", which is always loaded," if always else ""
        return f"{one_name(files[0].path)}{which} has changed since your last review."
    among = f" {always:,} {'is' if always == 1 else 'are'} always loaded." if always else ""
    return f"{count(len(files), 'file')} have changed since your last review.{among}"
