"""A new source of merges needs nothing of Resolve, `diff` or `resolve` but an item."""

import pytest

from notedesk.core.desk.host_source import HostSource
from notedesk.core.store.items import Group, Item, MergeSource, SideName, SideNames
from notedesk.core.store.plan import Change, Plan
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.files import WHOLE, as_files
from support import run, texts, workbench, write

BASE = "# A\n\nKeep 7 days.\n\nEnd.\n"


class CopySource(MergeSource):
    def __init__(self, tree):
        super().__init__(id="copy", path="a.md")
        self._note, self._copy = tree / "a.md", tree / "a.copy"
        self._texts = self._note.read_bytes(), self._copy.read_bytes()

    @property
    def sides(self):
        return as_files(Difference(BASE.encode(), *self._texts[:2]))

    @property
    def names(self):
        return SideNames(SideName("Note"), SideName("Before"), SideName("Copy", "from Laptop"))

    def plan(self, draft, answer):
        changes = (
            Change(self._note, "a.md", self._texts[0], draft.contents(self.label)[WHOLE]),
            Change(self._copy, "a.copy", self._texts[1], None),
        )
        return Plan("Merged the copy", changes, by=answer.by)


@pytest.fixture
def copied(tree, monkeypatch):
    def items(*_):
        if not (tree / "a.copy").exists():
            return []
        source = CopySource(tree)
        return [Item("copy", "conflict", "a.md", "A copy.", Group.DECIDE, "", list, merge=source)]

    monkeypatch.setattr(HostSource, "items", items)
    return write(tree, {"a.md": BASE.replace("7", "30"), "a.copy": BASE.replace("7", "14")})


async def test_resolve_names_its_sides_keeps_a_draft_and_writes_its_plan(copied):
    async with workbench(copied) as desk:
        await desk.press("enter")
        assert "COPY from Laptop" in desk.words and "SHARED" not in desk.words
        await desk.press("s", "q", "enter")
        assert "as you left it" in desk.words
        await desk.press("w")
    assert texts(copied) == {"a.md": BASE.replace("7", "14")}


def test_the_commands_show_and_merge_it(copied):
    assert "Copy: from Laptop." in run("diff", "a.md").out
    assert run("diff", "a.md", "--json").json["changes"][0]["shared"] == "Keep 14 days.\n"
    assert "1 conflict" in run("resolve", "a.md", "--merge", code=1).err
    assert "does not apply" in run("resolve", "a.md", "--defer", code=1).err
    write(copied, {"a.copy": BASE + "\nMore.\n"})
    run("resolve", "a.md", "--merge")
    assert texts(copied) == {"a.md": BASE.replace("7", "30") + "\nMore.\n"}
