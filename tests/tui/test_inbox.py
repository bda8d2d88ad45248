from datetime import date

from support import TOKEN, contents, days_ago, run, workbench, write

BASE = "# A\n\nKeep logs for 7 days.\n\nMiddle.\n\nEnd.\n"


async def test_one_key_decides_says_so_and_moves_on(site):
    site.diverge("a.md", BASE, BASE.replace("7", "30"), BASE.replace("7", "14"))
    site.share({"b.md": "# B\n", "c.md": "# C\n\nc\n"})
    site.inbox()
    before = contents(site.tree)
    async with workbench(site.tree) as desk:
        assert "conflict a.md" in " ".join(desk.cursor.split())
        await desk.press("a")
        assert "It has conflicts" in desk.words
        await desk.press("#")
        await desk.type("ours is policy ttl:P30D")
        await desk.press("L")
        assert "Kept local a.md. u undoes it." in desk.words and "b.md" in desk.cursor
        assert [site.events()[-1][key] for key in ("rationale", "recheck")] == [
            "ours is policy",
            "ttl:P30D",
        ]
        await desk.press("A", "n")
        assert contents(site.tree) == before
        await desk.press("A", "y")
        assert "Nothing needs you" in desk.words and "Compared with shared commit" in desk.words
        await desk.press("u")
        assert contents(site.tree) == before and "c.md" in desk.text
        await desk.press("U")
        assert site.read("c.md") == "# C\n\nc\n"


async def test_marked_items_are_decided_together_and_deferred_ones_fold_away(site):
    site.share({"a.md": "a\n", "b.md": "b\n", "c.md": "c\n"})
    site.inbox()
    async with workbench(site.tree) as desk:
        await desk.press("space", "space", "d", "y")
        assert "+ Deferred (2)" in desk.text and "a.md" not in desk.text
        await desk.press("G", "enter")
        assert "a.md" in desk.text


async def test_a_pass_that_changed_something_leaves_one_monthly_entry(site):
    site.share({"a.md": "a\n", "b.md": "b\n"})
    (site.tree / "ledger").mkdir()
    site.inbox()
    async with workbench(site.tree) as desk:
        await desk.press("a", "u")
    assert contents(site.tree) == {}
    async with workbench(site.tree) as desk:
        await desk.press("a", "a")
    entry = site.read(f"ledger/{date.today():%Y-%m}.md")
    assert entry.count(f"## {date.today()} - ") == 1 and "- Took shared b.md" in entry


async def test_a_stale_note_can_be_restated_confirmed_or_snoozed(tree):
    old = f"# T\r\n\r\n**Status**: Pending\r\nLast updated: {days_ago(40)}\r\n"
    write(tree, {"a.md": old, "b.md": old + "b", "c.md": old + "c"})
    async with workbench(tree) as desk:
        await desk.press("=")
        await desk.type("done")
        await desk.press("a", "d")
        assert "Nothing needs you" in desk.words
    today = old.replace(days_ago(40), days_ago(0))
    texts = [text.decode() for _, text in sorted(contents(tree).items())]
    assert texts == [today.replace("Pending", "Done"), today + "b", old + "c"]


async def test_a_change_on_disk_appears_and_the_cursor_stays(site):
    site.share({"b.md": "b\n", "c.md": "c\n"})
    site.inbox()
    async with workbench(site.tree) as desk:
        await desk.press("j")
        write(site.tree, {"b.md": "b\n"})
        await desk.sees("added b.md")
        assert "c.md" in desk.cursor


async def test_a_file_that_changed_since_it_was_shown_is_not_overwritten(site):
    site.diverge("a.md", BASE, BASE, BASE + "More.\n")
    async with workbench(site.tree) as desk:
        desk.app.session.stop_background_work()
        await desk.press("j")
        write(site.tree, {"a.md": "agent's\n"})
        await desk.press("S")
        assert "changed after it was read" in desk.words
    assert site.read("a.md") == "agent's\n"


async def test_an_unreachable_remote_is_a_notice_and_work_goes_on(site):
    site.share({"a.md": "a\n"})
    site.inbox()
    site.shared.rename(site.shared.with_name("gone"))
    async with workbench(site.tree) as desk:
        await desk.sees("Could not fetch")
        await desk.press("a")
    assert site.read("a.md") == "a\n"


async def test_outside_text_cannot_act_on_the_terminal_or_show_a_secret(site):
    hostile = (
        f'---\ndescription: "\\e[2J"\n---\n# [/bold]\x1b]0;x\x07 &#27;[2J \u202e [x] {TOKEN}\n'
    )
    site.share({"a\x1b[31m.md": hostile}, "\x1b[2Jsubject")
    site.inbox()
    async with workbench(site.tree) as desk:
        for key in ("j", "enter", "q", "a", "2", "v", "4"):
            await desk.press(key)
            assert not set("\x1b\x07\u202e") & set(desk.text) and TOKEN not in desk.text
            assert "^[" in desk.text


async def test_keys_can_be_rebound_and_help_follows(site):
    write(site.home, {".config/notedesk/config.toml": '[keys]\ntake_shared = "T"'})
    site.share({"a.md": "a\n"})
    site.inbox()
    async with workbench(site.tree) as desk:
        await desk.press("question_mark")
        assert "T Take the other version" in desk.words
        await desk.press("q", "T")
        assert site.read("a.md") == "a\n"
        await desk.press("colon")
        await desk.type("undo the last")
    assert contents(site.tree) == {}


async def test_taking_all_new_notes_indexes_them_as_sync_does(site):
    write(site.tree, {"mine.md": "# Mine\n\nMy own.\n", "a.md": "# A\n\nShared.\n"})
    site.diverge(
        "INDEX.md", "# I\n\n- `a.md`\n", "# I\n\n- `mine.md`\n- `a.md`\n", "# I\n\n- `a.md`\n"
    )
    entries = "".join(f"- `n{n}.md` - new.\n" for n in range(7))
    site.share(
        {f"n{n}.md": f"# {n}\n" for n in range(7)} | {"INDEX.md": f"# I\n\n- `a.md`\n{entries}"}
    )
    site.inbox()
    async with workbench(site.tree) as desk:
        await desk.press("a", "A", "y")
    assert site.read("INDEX.md") == f"# I\n\n- `mine.md`\n- `a.md`\n{entries}"


async def test_undo_takes_back_this_workbenchs_own_change(site):
    site.share({"a.md": "a\n", "b.md": "b\n"})
    site.inbox()
    async with workbench(site.tree) as desk:
        await desk.press("a")
        run("resolve", "b.md", "--take-shared")
        await desk.press("u")
        assert contents(site.tree) == {"b.md": b"b\n"}
        await desk.press("u")
        assert "Preview: Undid: Took shared b.md" in desk.words
        await desk.press("n", "U")
        assert sorted(contents(site.tree)) == ["a.md", "b.md"]


async def test_alt_with_a_letter_decides_nothing(site):
    site.share({"a.md": "a\n"})
    site.inbox()
    async with workbench(site.tree) as desk:
        await desk.press("alt+d", "#", "w", "h", "y", "alt+d")
        assert "> why" in desk.words and not site.ledger.exists()


async def test_an_index_that_grew_while_it_was_being_edited_is_not_overwritten(tree, monkeypatch):
    write(tree, {"INDEX.md": "- `a.md`\n", "a.md": "# A\n\nText.\n"})
    write(tree.parent, {"editor.sh": f'echo mine >> "$1"; echo agent >> {tree}/INDEX.md'})
    monkeypatch.setenv("EDITOR", f"sh {tree.parent}/editor.sh")
    async with workbench(tree) as desk:
        await desk.press("2", "E")
        assert "changed after it was read" in desk.words and "Your text is kept" in desk.words
    assert contents(tree)["INDEX.md"] == b"- `a.md`\nagent\n"
