import pytest

from support import workbench, write

BASE = "# A\n\nKeep 7 days.\n\nMiddle.\n\nUse port 80.\n\nAlmost.\n\nEnd.\n"
LOCAL = BASE.replace("7", "30").replace("80", "81")
SHARED = BASE.replace("7", "14").replace("80", "82").replace("End.", "The end.")


@pytest.fixture
def conflicted(site):
    site.diverge("a.md", BASE, LOCAL, SHARED)
    return site


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_choosing_change_by_change(conflicted, size):
    async with workbench(conflicted.tree, size) as desk:
        await desk.press("enter")
        for part in (
            "LOCAL",
            "LAST REVIEWED",
            "SHARED",
            "RESULT",
            "<<30 | 14>>",
            "conflict 1 of 2",
        ):
            assert part in desk.text
        await desk.press("l", "w")
        assert "1 change is still undecided" in desk.words
        await desk.press("+", "+", "n", "l", "u", "U", "w")
    assert conflicted.read("a.md") == LOCAL.replace("Use port 81.", "Use port 82.\nUse port 81.")


async def test_editing_in_place_and_markers_never_reach_the_note(conflicted):
    async with workbench(conflicted.tree) as desk:
        await desk.press("enter", "l", "e", "end", "x", "escape", "w")
        assert "undecided" in desk.words and conflicted.read("a.md") == LOCAL
        await desk.press("s", "e", "end", "backspace", *"!", "escape", "w")
    assert "Use port 82!\n" in conflicted.read("a.md")


async def test_editing_the_whole_result_outside(conflicted, monkeypatch):
    monkeypatch.setenv(
        "EDITOR", "sed -i -e '/^[<=>]/d' -e '/14/d' -e '/81/d' -e 's/Middle/Centre/'"
    )
    async with workbench(conflicted.tree) as desk:
        await desk.press("enter", "E", "w")
    assert conflicted.read("a.md") == SHARED.replace("14", "30").replace("Middle", "Centre")


async def test_visual_comes_before_editor(conflicted, monkeypatch):
    monkeypatch.setenv("EDITOR", "true")
    monkeypatch.setenv("VISUAL", "no-such-editor")
    async with workbench(conflicted.tree) as desk:
        await desk.press("enter", "E")
        assert "`no-such-editor` was not found" in desk.words and "$VISUAL" in desk.words


async def test_a_missing_editor_is_a_message(conflicted, monkeypatch):
    monkeypatch.setenv("EDITOR", "no-such-editor")
    async with workbench(conflicted.tree) as desk:
        await desk.press("enter", "E")
        assert "was not found" in desk.words


async def test_a_draft_survives_a_restart_and_a_change_on_disk(conflicted):
    async with workbench(conflicted.tree) as desk:
        await desk.press("enter", "s")
    async with workbench(conflicted.tree) as desk:
        await desk.press("enter")
        assert "1 undecided" in desk.text
        write(conflicted.tree, {"a.md": "Agent's line.\n\n" + LOCAL})
        await desk.sees("changed on disk")
        await desk.press("s", "w")
    assert conflicted.read("a.md") == "Agent's line.\n\n" + SHARED


async def test_the_first_contested_word_of_a_long_paragraph_is_on_screen(site, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    long = "word " * 600 + "is %s.\n"
    site.diverge("a.md", long % "old", long % "mine", long % "theirs")
    async with workbench(site.tree) as desk:
        assert "[-old-]{+mine+}" in desk.text
        await desk.press("enter")
        for part in ("[-old-]{+mine+}", "[-old-]{+theirs+}", "<<mine | theirs>>"):
            assert part in desk.words


async def test_a_rule_is_named_and_can_be_reversed_and_a_suggestion_takes_one_key(site):
    text = "- a\n%s\nGap.\n\n%s b %s\n"
    site.diverge(
        "a.md", text % ("", "x", "y"), text % ("- m\n", "X", "y"), text % ("- t\n", "x", "Y")
    )
    async with workbench(site.tree) as desk:
        await desk.press("enter")
        assert (
            "Settled: both added list items" in desk.text
            and "Suggested: the sides changed" in desk.text
        )
        await desk.press("a", "p", "s", "w")
    assert site.read("a.md") == text % ("- t\n", "X", "Y")


async def test_a_side_wins_only_the_contested_words_unless_its_whole_text_is_asked_for(site):
    text = "Keep %s days, in %s.\n"
    site.diverge("a.md", text % (7, "logs"), text % (30, "state"), text % (14, "logs"))
    async with workbench(site.tree) as desk:
        await desk.press("enter", "s")
        assert "S Keep 14 days, in state." in desk.text
        await desk.press(">", "w")
    assert site.read("a.md") == text % (14, "logs")
