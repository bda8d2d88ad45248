import pytest

from support import contents, texts, workbench, write

KEPT = "# Kept\r\n\r\nBack up first. Keep the logs 14 days. Then leave the room.\r\n"


@pytest.mark.parametrize(
    ("key", "chosen"),
    [
        ("l", "Keep the logs 14 days."),
        ("s", "Keep the logs 7 days."),
        ("+", "Keep the logs 14 days.\r\nKeep the logs 7 days."),
    ],
)
async def test_marked_notes_are_combined_and_a_contest_is_resolved(tree, key, chosen):
    notes = {"kept.md": KEPT, "a.md": "# A\n\nKeep the logs 7 days.\n", "b.md": "# B\n\nOwn.\n"}
    before = contents(write(tree, notes))
    async with workbench(tree) as desk:
        await desk.press("2", "space", "space", "space", "F", "enter")
        assert "14 days" in desk.words and "7 days" in desk.words and "OTHER a.md" in desk.words
        await desk.press(key, "w")
        expected = KEPT.replace("Keep the logs 14 days.", chosen) + "\r\n## From: B\r\n\r\nOwn.\r\n"
        assert texts(tree)["kept.md"] == expected
        assert set(texts(tree)) == {"kept.md", "archive/a.md", "archive/b.md"}
        await desk.press("u")
    assert contents(tree) == before


async def test_a_duplicates_key_opens_resolve_and_leaving_it_writes_nothing(tree):
    text = "# Backups\n\nCopy the database to the vault nightly. Keep each copy {} days.\n"
    before = contents(write(tree, {"a.md": text.format(7), "b.md": text.format(14)}))
    async with workbench(tree) as desk:
        await desk.press("!")
        await desk.press("F", "q")
        assert contents(tree) == before
        await desk.press("F", "l", "w")
    assert texts(tree)["b.md"] == text.format(14) and "a.md" not in texts(tree)
