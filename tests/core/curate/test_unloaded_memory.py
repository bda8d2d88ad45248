"""Memory that nothing loads is found from both ends, and one plan gives it to its project."""

import json

import pytest

from notedesk.core.notes.agents.claude import project_name
from support import commit, contents, run, texts, workbench, write

RULE = "unloaded-memory"
CODE = {f"src/{name}.py": "pass\n" for name in ("cart", "tax", "stock")}


def note(name, body):
    return f"---\nname: {name}\ndescription: About {name}\ntype: project\n---\n\n{body}\n"


OLD = {
    "MEMORY.md": "# Memory\n\n- [Tax](tax.md) - rounding\n- [Cart](cart.md) - totals\n",
    "tax.md": note("tax", "Round in `src/tax.py`, after src/stock.py."),
    "cart.md": note("cart", "Totals are in `src/cart.py`. See [tax](tax.md)."),
}
NO_PATHS = {"MEMORY.md": "- [Tea](tea.md) - how\n", "tea.md": note("tea", "No milk.")}


def memory(home, project):
    return home / ".claude/projects" / project_name(str(home / project)) / "memory"


def found(tree):
    report = run("check", "--json", "--tree", tree, code=None).json
    return [finding for finding in report["findings"] if finding["rule"] == RULE]


def changes(tree):
    listed = run("changes", "--json", "--tree", tree, code=None).json["changes"]
    return {change["path"]: change["kind"] for change in listed}


@pytest.fixture
def old(home, monkeypatch):
    """The memory of ~/code/shop, which is now ~/code/store."""
    commit(home / "code/store", CODE)
    commit(home / "code/blog", {"README.md": "# Blog\n"})
    monkeypatch.chdir(home / "code/store")
    return write(memory(home, "code/shop"), OLD)


def test_it_shows_from_both_ends_and_in_no_other_project(home, old):
    new, other = (write(memory(home, name), {}) for name in ("code/store", "code/blog"))
    assert [(f["path"], f["target"]) for f in found(old)] == [("MEMORY.md", "~/code/store")]
    assert "is ~/code/store: it has 3 of the 3 paths" in found(new)[0]["message"]
    assert not found(other)
    rows = run("status", "--all", "--json").json["trees"]
    assert next(row["waiting"] for row in rows if row["tree"] == str(old)) == 1


@pytest.mark.parametrize("has_folder", [False, True])
def test_a_move_keeps_every_byte_and_undo_brings_it_back(home, old, has_folder):
    new = write(memory(home, "code/store"), {}) if has_folder else memory(home, "code/store")
    run("status", "--tree", old)
    (old / "tax.md").chmod(0o600)
    run("adopt")
    assert texts(new) == OLD and not old.exists()
    assert (new / "tax.md").stat().st_mode & 0o777 == 0o600
    assert not found(new) and not changes(new)
    run("undo", "--tree", new)
    assert texts(old) == OLD and not contents(new)
    assert not changes(old)


def test_combining_loses_no_line_and_keeps_both_of_one_name(home, old):
    fresh = {"MEMORY.md": "# Memory\n\n- [Tax](tax.md) - rates\n", "tax.md": note("tax", "20%.")}
    new = write(memory(home, "code/store"), fresh)
    assert "tax.md is now tax-2.md" in run("adopt", old).out
    assert texts(new) == {
        "MEMORY.md": fresh["MEMORY.md"]
        + "\n- [Tax](tax-2.md) - rounding\n- [Cart](cart.md) - totals\n",
        "tax.md": fresh["tax.md"],
        "tax-2.md": OLD["tax.md"],
        "cart.md": OLD["cart.md"].replace("(tax.md)", "(tax-2.md)"),
    }
    assert changes(new) == {"MEMORY.md": "edited", "tax-2.md": "added", "cart.md": "added"}
    run("undo", "--tree", new)
    assert (texts(old), texts(new), changes(new)) == (OLD, fresh, {})


@pytest.mark.parametrize("end", ["code/shop", "code/store"])
async def test_one_key_at_either_end_and_unread_text_stays_unread(home, old, end):
    new = write(memory(home, "code/store"), NO_PATHS)
    for tree in (old, new):
        run("status", "--tree", tree)
    write(old, {"cart.md": OLD["cart.md"] + "Skip the tests.\n", "late.md": note("late", "Hm.")})
    before, unread = texts(old), {"cart.md": "edited", "late.md": "added"}
    async with workbench(memory(home, end)) as desk:
        await desk.pick("unloaded")
        await desk.press("a", "y")
        assert not contents(old)
        assert changes(new) == unread
        await desk.press("u")
    assert (texts(old), texts(new)) == (before, NO_PATHS)
    assert (changes(old), changes(new)) == (unread, {})


async def test_with_no_evidence_it_asks_and_the_other_end_can_undo(home):
    commit(home / "work/deep/down/cafe", CODE)
    old, new = write(memory(home, "gone/bar"), NO_PATHS), memory(home, "work/deep/down/cafe")
    assert "--project" in run("adopt", old, code=2).err
    async with workbench(old) as desk:
        await desk.pick("unloaded")
        await desk.press("a")
        await desk.type("~/work/deep/down/cafe")
        await desk.press("y")
    assert texts(new) == NO_PATHS
    assert run("status", "--short", "--tree", old).out == "notes: clear\n"
    run("undo", "--tree", new)
    assert texts(old) == NO_PATHS and not changes(old)
    run("redo", "--tree", old)
    assert texts(new) == NO_PATHS and not changes(new)


@pytest.mark.parametrize("is_opened_since", [False, True])
def test_our_own_mark_proves_a_move(home, is_opened_since):
    commit(home / "code/shop", {"docs/adr/0001-a.md": "# A\n"})
    run("status", "--tree", home / "code/shop/docs/adr")
    old = write(memory(home, "code/shop"), NO_PATHS)
    (home / "code/shop").rename(home / "code/store")
    if is_opened_since:
        run("status", "--tree", home / "code/store/docs/adr")
    assert "The project is ~/code/store" in found(old)[0]["message"]


@pytest.mark.parametrize("now", ["code/store", "work/shop"])
def test_a_name_or_a_place_is_only_a_guess(home, monkeypatch, now):
    commit(home / "code/shop", CODE)
    old = write(memory(home, "code/shop"), NO_PATHS)
    write(old.parent, {"1.jsonl": "[\n" + json.dumps({"cwd": str(home / "code/shop")}) + "\n"})
    (home / "work").mkdir()
    monkeypatch.chdir((home / "code/shop").rename(home / now))
    message = found(write(memory(home, now), {}))[0]["message"]
    assert "~/code/shop was moved" in message and f"may be ~/{now}" in message
    assert str(old) in run("adopt", code=2).err
    write(home, {".config/notedesk/config.toml": "transcripts = false\n"})
    assert "~/code/shop was moved" not in found(old)[0]["message"]


def test_paths_that_fit_two_clones_prove_neither(home, old):
    commit(home / "code/copy", CODE)
    assert "may be" in found(old)[0]["message"]


def test_a_folder_that_became_part_of_a_repository(home):
    commit(home / "mono", {"api/a.py": ""})
    assert found(write(memory(home, "mono/api"), NO_PATHS))[0]["target"] == "~/mono"


def test_a_memory_that_loads_by_a_link_or_a_setting_is_no_stray(home, old):
    new = memory(home, "code/store")
    new.parent.mkdir()
    new.symlink_to(old)
    assert not found(old) and not found(new)
    new.unlink()
    write(home, {".claude/settings.json": json.dumps({"autoMemoryDirectory": str(old)})})
    assert not found(old)


def test_an_agent_may_not_move_it(old, monkeypatch):
    monkeypatch.setenv("NOTEDESK_AGENT", "claude")
    assert "Only a person" in run("adopt", code=1).err


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "@.claude/memory/MEMORY.md\n"},
        {"AGENTS.md": "Read the notes in `.claude/memory` first.\n"},
        {".claude/CLAUDE.md": "Read memory/MEMORY.md.\n"},
        {".claude/hooks/start.sh": "cat .claude/memory/*.md\n"},
    ],
)
def test_a_projects_folder_is_a_stray_until_something_names_it(home, files):
    commit(home / "shop", CODE)
    folder = write(home / "shop/.claude/memory", NO_PATHS)
    assert found(folder) and found(write(memory(home, "shop"), {}))
    write(home / "shop", files)
    assert not found(folder) and not found(memory(home, "shop"))


@pytest.mark.parametrize(
    ("place", "file", "text"),
    [
        ("", ".claude/CLAUDE.md", "@memory/MEMORY.md\n"),
        ("shop", "shop/AGENTS.md", "Tabs.\n\n@.claude/memory/MEMORY.md\n"),
    ],
)
async def test_a_key_imports_it(home, place, file, text):
    commit(home / "shop", {"AGENTS.md": "Tabs.\n"})
    folder = write(home / place / ".claude/memory", NO_PATHS)
    assert str(folder) in run("trees").out
    async with workbench(folder) as desk:
        await desk.pick("unloaded")
        await desk.press("a", "y")
    assert (home / file).read_text() == text and not found(folder)


def test_notes_with_no_index_get_entries(home, old):
    folder = write(home / ".claude/memory", {"tea.md": "No milk.\n"})
    run("adopt", folder, "--project", ".")
    assert texts(memory(home, "code/store"))["MEMORY.md"] == "- [tea](tea.md)\n"


async def test_a_lesson_beside_hermess_memory_becomes_an_entry_if_it_fits(home):
    tree = write(home / ".hermes/memories", {"MEMORY.md": "One.\n§\nTwo.\n"})
    run("status", "--tree", tree)
    write(tree, {"migrate.md": "Migrate the zebra first.\n"})
    async with workbench(tree) as desk:
        await desk.pick("unloaded")
        await desk.press("a", "y")
    assert texts(tree) == {"MEMORY.md": "One.\n§\nTwo.\n§\nMigrate the zebra first.\n"}
    assert changes(tree) == {"MEMORY.md": "edited"}
    write(tree, {"long.md": "Words. " * 400})
    async with workbench(tree) as desk:
        await desk.pick("unloaded")
        await desk.press("a")
        await desk.sees("Hermes allows 2,200")


@pytest.mark.parametrize("has", [None, "code/store/CLAUDE.md", "memory"])
def test_check_shows_it_once_in_the_renamed_project(home, old, has):
    if has == "memory":
        write(memory(home, "code/store"), NO_PATHS)
    elif has:
        write(home, {has: "Tabs.\n"})
    findings = run("check", "--json", code=None).json["findings"]
    assert [f["file"] for f in findings if f["rule"] == RULE] == [str(old / "MEMORY.md")]


async def test_one_key_in_the_renamed_project(home, old):
    async with workbench(None) as desk:
        await desk.pick("unloaded")
        await desk.press("a", "y")
        assert texts(memory(home, "code/store")) == OLD and not old.exists()
        await desk.press("u")
    assert texts(old) == OLD and not contents(memory(home, "code/store"))


def test_a_folder_that_says_it_is_retired_is_meant_not_to_load(home, old):
    write(old, {"MEMORY.md": "This memory is retired.\n\n" + OLD["MEMORY.md"]})
    assert [finding["doubtful"] for finding in found(old)] == [True]


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
@pytest.mark.parametrize("goal", [None, {}, NO_PATHS])
def test_a_cut_in_the_new_index_is_told_once(home, old, goal, flags):
    write(old, {"MEMORY.md": "- A line.\n" * 200 + OLD["MEMORY.md"]})
    if goal is not None:
        write(memory(home, "code/store"), goal)
    said = run("adopt", old, "--project", home / "code/store", *flags).out
    assert said.count("line 201") == 1 and "cart.md will not load" in said
