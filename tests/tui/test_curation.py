from support import contents, days_ago, findings, texts, workbench, write

PLAIN = "# Title\n\nText.\n"


async def test_one_key_completes_a_link_shown_side_by_side(tree):
    write(tree, {"old.md": "# Old way\n\nText.\n", "new.md": "# New way\n\nSupersedes old.md\n"})
    async with workbench(tree) as desk:
        assert any("New way" in line and "Old way" in line for line in desk.text.split("\n"))
        await desk.press("a", "2", "G")
        assert "Superseded by: new.md" in desk.text
    assert findings() == []


async def test_a_dismissal_holds_until_the_text_changes(tree):
    notes = {"1.md": f"Date: {days_ago(40)}\nStatus: draft\n\nText.\n"}
    async with workbench(write(tree, notes)) as desk:
        await desk.press("x")
        assert findings() == [] and texts(tree) == notes
        write(tree, {"1.md": notes["1.md"] + "\nMore.\n"})
        await desk.sees("draft, 40 days")


async def test_checks_previews_a_fix_and_asks_for_a_summary(tree):
    write(
        tree,
        {
            "INDEX.md": "- `a.md` - first.\n",
            "a.md": PLAIN + "</content>\n",
            "b.md": "# B\n\nA draft.\n",
        },
    )
    async with workbench(tree) as desk:
        await desk.press("!")
        assert "a.md" in desk.cursor and "line 4" in desk.cursor and "- </content>" in desk.text
        await desk.press("A", "y", "a")
        assert "> A draft." in desk.text
        await desk.press("ctrl+u")
        await desk.type("Mine.")
        assert "Nothing needs you" in desk.text
    assert texts(tree)["INDEX.md"] == "- `a.md` - first.\n- `b.md` - Mine.\n"


async def test_removing_a_secret_offers_to_purge_our_copies(tree, home):
    async with workbench(write(tree, {"a.md": "# A\n\nThe password is hunter2\n"})) as desk:
        assert "hunter2" not in desk.text
        await desk.press("D")
        assert "Purge" in desk.text
        await desk.press("y")
    assert not any(b"hunter2" in content for content in contents(home).values())


async def test_a_note_from_new_to_deleted(tree, monkeypatch):
    monkeypatch.setenv("EDITOR", "sed -i s/sentence/edit/")
    before = contents(write(tree, {"MEMORY.md": "- [A](a.md) — first\n", "a.md": PLAIN}))
    async with workbench(tree) as desk:
        await desk.press("2", "N")
        for answer in ("Use uv", "", "A sentence"):
            await desk.type(answer)
        assert "use-uv.md" in desk.cursor
        await desk.press("E", "^", "m", "ctrl+u")
        await desk.type("uv.md")
        await desk.press("y", "x")
        await desk.type("Moved on")
        header = f'name: use-uv\ndescription: A edit\ntype: project\npinned: true\nstatus: retired\nretired: "{days_ago(0)}, Moved on"'
        note, _, entry = texts(tree)["uv.md"].partition("\n```index-entry")
        assert note == f"---\n{header}\n---\n\nA edit\n" and "— A sentence" in entry
        await desk.press("D", "y")
    assert contents(tree) == before


async def test_the_index_view_draws_the_cut(tree):
    write(tree, {"MEMORY.md": "Text.\n" * 200 + "- [a](a.md)\n", "a.md": PLAIN})
    async with workbench(tree) as desk:
        await desk.press("2")
        assert "never loads the index from line 201 on a.md" in desk.words


async def test_the_picker_lists_the_trees_on_the_machine(tree, home):
    other = write(home / ".claude/projects/-app/memory", {"MEMORY.md": ""})
    write(home, {"code/app/docs/adr/0001-a.md": PLAIN})
    async with workbench(tree) as desk:
        await desk.press("t")
        assert "~/code/app/docs/adr" in desk.text
        desk.burst(*"claude", "enter")
        await desk.ends()
    assert desk.app.return_value.main.tree == other
