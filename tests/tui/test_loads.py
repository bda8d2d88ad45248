"""The Loads tab."""

from support import commit, workbench


async def test_the_trees_own_agent_leads_and_mistakes_are_explained(home):
    commit(home / "shop", {"AGENTS.md": "Use tabs.\n", ".serena/memories/style.md": "Tabs.\n"})
    async with workbench(home / "shop/.serena/memories") as desk:
        await desk.press("3")
        assert desk.text.index("Serena loads 5 characters in ~/shop") < desk.text.index(
            "Codex loads"
        )
        await desk.press("E")
        assert "This row is a folder of notes." in desk.text
        await desk.press(".", "n", "o", "enter")
        assert "no is not a folder." in desk.text
        await desk.press("/", *"codex", "enter")
        assert "Codex loads" in desk.text
        assert "Serena loads" not in desk.text
