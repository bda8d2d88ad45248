"""One cause is one item, and one key decides it."""

import pytest

from notedesk.core.curate.causes import finding_items
from notedesk.core.curate.check import check
from notedesk.core.curate.moved_folders import folder_cause
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from support import TOKEN, commit, git, memory_of, run, texts, workbench, workspace_of, write


def items(tree):
    workspace = workspace_of(tree)
    return finding_items(workspace, check(workspace))


def decide(tree, item, action="apply"):
    apply(workspace_of(tree).host, item.choice(action).plan(Answer()))


def note(name, body=""):
    return f"---\nname: {name}\ndescription: On {name}\ntype: project\n---\n{body or name}\n"


def entries(*names):
    return "".join(f"- [{name}]({name}.md) - on {name}\n" for name in names)


@pytest.fixture
def memory(home):
    return memory_of(home)


@pytest.fixture(autouse=True)
def only_causes(home):
    write(home, {".config/notedesk/config.toml": 'disabled_rules = ["duplicate"]\n'})


@pytest.fixture
def app(home):
    code = {f"src/{name}.py": f"{name} = 1\n" * 9 for name in ("cart", "db/tax", "db/stock")}
    notes = {
        "notes/a.md": "# A\n\nSee `src/cart.py` and `src/db/tax.py`.\n",
        "notes/b.md": "# B\n\nCount in `src/db/stock.py`.\n",
    }
    commit(home / "app", code)
    commit(home / "app", notes)
    return home / "app"


def test_a_folder_that_moved(app):
    (app / "packages").mkdir()
    git(app, "mv", "src", "packages/core")
    commit(app, {})
    (item,) = items(app / "notes")
    assert (item.label, item.brief) == ("src/ is now packages/core/", "3 mentions in 2 notes")
    found = run("check", "--json", "--tree", app / "notes").json["findings"]
    assert {finding["cause"] for finding in found} == {item.label}
    decide(app / "notes", item)
    assert "`packages/core/cart.py` and `packages/core/db/tax.py`" in texts(app / "notes")["a.md"]
    assert not items(app / "notes")


def test_the_key_leaves_a_record_of_the_past_as_it_is(app):
    git(app, "mv", "src", "lib")
    record = "# C\n\nWe moved `src/cart.py` to `lib/cart.py`.\n"
    commit(app, {"notes/c.md": record})
    decide(app / "notes", items(app / "notes")[0])
    assert "`lib/db/stock.py`" in texts(app / "notes")["b.md"]
    assert texts(app / "notes")["c.md"] == record


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("src/a/x.py", "lib/a/x.py", "src/ is now lib/"),
        ("src/a", "lib/a", "src/ is now lib/"),
        ("src", "lib", "src/ is now lib/"),
        ("src/a/x.py", "lib/src/a/x.py", "src/ is now lib/src/"),
        ("lib/x.py", "lib/a/x.py", "files moved from lib/ to lib/a/"),
        ("src/x.py", "x.py", "src/ is now the top"),
        ("src/x.py", "lib/y.py", ""),
        ("lib/b/c/x.py", None, "lib/b/ is gone"),
        ("lib/x.py", None, ""),
    ],
)
def test_the_words_for_a_move(tmp_path, old, new, cause):
    (tmp_path / "lib/a").mkdir(parents=True)
    assert folder_cause(tmp_path, old, new) == cause


async def test_what_one_commit_removed_is_found_by_that_commit(app):
    removal = commit(app, {"src/cart.py": None, "src/db/tax.py": None}, "Outsource the till")
    commit(app, {"src/db/stock.py": None, "src/db/keep.py": "pass\n"})
    assert [len(item.members) for item in items(app / "notes")] == [2, 0]
    async with workbench(app / "notes", size=(160, 24)) as desk:
        for typed in (removal[:7], "outsource"):
            await desk.pick(typed)
            assert "src/cart.py, and 1 more" in desk.cursor and "stock" not in desk.text


def test_notes_that_moved_leave_one_item_over_three_rules(memory):
    index = entries("cart", "tax", "top")
    notes = {"shop/cart.md": note("cart"), "shop/tax.md": note("tax")}
    write(memory, {"MEMORY.md": index, "top.md": note("top", "See [tax](tax.md)."), **notes})
    (item,) = items(memory)
    assert {each.kind for each in item.members} == {"broken-index-link", "broken-link", "unindexed"}
    decide(memory, item)
    assert texts(memory)["MEMORY.md"] == index.replace("(cart", "(shop/cart").replace(
        "(tax", "(shop/tax"
    )
    assert "(shop/tax.md)" in texts(memory)["top.md"]


def test_skills_sorted_into_groups(home):
    skill = "---\nname: x\ndescription: Use when asked\n---\nDo it.\n"
    skills = {f".claude/skills/{name}/SKILL.md": skill for name in ("web/a", "web/b", "db/c")}
    commit(home / "app", {**skills, "notes/a.md": "# A\n\nText.\n"})
    (item,) = items(home / "app/notes")
    assert (item.label, item.brief) == ("~/app/.claude/skills/ is sorted into groups", "in 3 files")
    decide(home / "app/notes", item, "dismiss")
    assert not items(home / "app/notes")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_banner_above_the_headers(memory, ending):
    banner = "> A copy.\n> Do not edit.\n\n"
    notes = {f"{name}.md": (banner + note(name)).replace("\n", ending) for name in "ab"}
    ruled = "Text.\n\n---\n\nMore: text.\n\n---\n"
    write(memory, {"MEMORY.md": entries(*"abc"), "c.md": ruled, **notes})
    item, missing = items(memory)
    assert (item.label, item.kind) == ("a banner above the header", "bad-frontmatter")
    assert (missing.kind, missing.path) == ("missing-frontmatter", "c.md")
    decide(memory, item)
    assert (memory / "a.md").read_bytes() == note("a", banner + "a").replace("\n", ending).encode()


@pytest.mark.parametrize(
    ("top", "is_retired"),
    [
        ("# Memory\n\nThis folder is retired. See docs/.", True),
        ("# Memory (RETIRED)", True),
        ("> **Deprecated** - use the wiki", True),
        ("Status: archived", True),
        ("# Memory\n\n## Retired", False),
        ("# Retired services", False),
        ("- The old host: this folder is retired", False),
    ],
)
def test_an_index_that_says_its_folder_is_retired(memory, top, is_retired):
    write(memory, {"MEMORY.md": f"{top}\n", "a.md": note("a"), "b.md": note("b")})
    found = [(item.facts["severity"], len(item.members)) for item in items(memory)]
    assert found == ([("suggestion", 2)] if is_retired else [("warning", 0)] * 2)


def test_old_entries_in_a_second_index_need_one_link(memory):
    old = [f"old{number}" for number in range(20)]
    archive = "".join(f"<!-- moved -->\n{entries(*old[n : n + 2])}" for n in range(0, 20, 2))
    notes = {f"{name}.md": note(name) for name in (*old, "new", "lost")}
    write(memory, {"MEMORY.md": entries("new"), "MEMORY-archive.md": archive, **notes})
    item, lost = [item for item in items(memory) if item.kind == "unindexed"]
    assert (item.label, lost.path) == ("MEMORY.md does not link to MEMORY-archive.md", "lost.md")
    assert [each.facts["severity"] for each in item.members] == ["warning", *["suggestion"] * 20]
    decide(memory, item)
    assert texts(memory)["MEMORY.md"].count("\n") == 2
    assert [item.path for item in items(memory)] == ["lost.md"]


async def test_a_flagged_new_note_is_one_item_that_opens_at_the_line(tree):
    write(tree, {"a.md": "# A\n\nText.\n"})
    run("status")
    write(tree, {"new.md": "# New\n\n" + "Filler.\n\n" * 40 + f"Sign in with {TOKEN}\n"})
    (item,) = run("status", "--json", code=None).json["items"]
    assert (item["kind"], item["line"]) == ("added", 83)
    async with workbench(tree) as desk:
        await desk.sees(">83 Sign in with")
        assert TOKEN not in desk.text
        await desk.press("D")
    assert TOKEN not in texts(tree)["new.md"]
    assert [item["kind"] for item in run("status", "--json", code=None).json["items"]] == ["added"]


async def test_marked_items_apply_together_on_one_line_and_one_with_no_fix_waits(app):
    for old, new in (("src/cart.py", "src/basket.py"), ("src/db/tax.py", "src/db/vat.py")):
        git(app, "mv", old, new)
        commit(app, {})
    commit(app, {"src/db/stock.py": None})
    before = texts(app / "notes")
    async with workbench(app / "notes") as desk:
        await desk.pick("drift")
        await desk.press("space", "space", "space", "a")
        await desk.sees("Left to decide: b.md")
        await desk.press("y")
        assert "See `src/basket.py` and `src/db/vat.py`." in texts(app / "notes")["a.md"]
        assert "b.md" in desk.cursor
        await desk.press("u")
    assert texts(app / "notes") == before


def test_a_file_that_breaks_one_rule_again_and_again(memory):
    gone = [f"gone{n}" for n in range(9)]
    write(memory, {"MEMORY.md": entries("kept", *gone), "kept.md": note("kept")})
    (item,) = items(memory)
    assert (item.label, item.brief) == ("MEMORY.md", "9 in this file")
    assert item.choice("apply").does == "removes each" and not item.choice("repoint")
    decide(memory, item)
    assert texts(memory)["MEMORY.md"] == entries("kept")


def test_a_few_faults_in_one_file_stay_apart(memory):
    write(memory, {"MEMORY.md": entries("kept", "a", "b"), "kept.md": note("kept")})
    assert [item.brief for item in items(memory)] == ["a.md", "b.md"]


def test_many_secrets_of_a_note_are_one_item_and_join_its_change(tree):
    write(tree, {"a.md": "# A\n"})
    run("status", "--tree", tree)
    write(tree, {"a.md": "# A\n\n" + f"Use {TOKEN}.\n" * 7})
    (flagged,) = run("status", "--json", "--tree", tree).json["items"]
    assert len(flagged["findings"]) == 7
    (item,) = items(tree)
    decide(tree, item, "unlink")
    assert TOKEN not in texts(tree)["a.md"]


def test_the_first_line_tells_the_fault_and_not_its_count(app):
    git(app, "mv", "src", "lib")
    commit(app, {})
    status = run("status", "--json", "--tree", app / "notes").json
    assert status["headline"] == "a.md cites src/cart.py, which has moved."


def test_a_folder_that_this_machine_lacks(memory):
    cites = {f"{name}.md": note(name, f"Keep {name} in `~/repos`.") for name in "ab"}
    write(memory, {"MEMORY.md": entries("a", "b"), **cites})
    assert [item.label for item in items(memory)] == ["~/repos is not on this machine"]


def test_skills_that_are_refused_for_one_reason(home):
    skills = {f"skills/{name}/SKILL.md": f"# {name}\n\nDo {name}.\n" for name in ("a", "b", "c")}
    tree = write(home / ".openclaw/workspace", {"SOUL.md": "# Soul\n\nKind.\n", **skills})
    (item,) = (item for item in items(tree) if item.kind == "refused-skill")
    assert len(item.members) == 3 and "no `description`" in item.label


def test_one_secret_in_many_notes_is_one_item(tree):
    other = TOKEN[:-4] + "9zQ1"
    write(tree, {"a.md": f"{TOKEN}\n\n{other}\n", "b.md": f"Use {TOKEN}.\n", "c.md": f"{other}\n"})
    first, second = (item for item in items(tree) if item.kind == "secret")
    assert [each.path for each in first.members] == ["a.md", "b.md"]
    assert [each.path for each in second.members] == ["a.md", "c.md"]
    assert TOKEN[-8:] not in f"{first.label} {first.why} {first.keywords}"
    decide(tree, first, "unlink")
    assert [item.path for item in items(tree) if item.kind == "secret"] == ["c.md"]


def test_a_folder_named_in_prose_is_repointed_with_the_rest(app):
    commit(app, {"notes/c.md": "# C\n\nTax and/or stock live in src/db\n"})
    git(app, "mv", "src/db", "src/store")
    commit(app, {})
    (item,) = (item for item in items(app / "notes") if item.kind == "drift")
    decide(app / "notes", item)
    assert (app / "notes/c.md").read_text() == "# C\n\nTax and/or stock live in src/store\n"


@pytest.fixture
def shop(home, monkeypatch):
    code = {f"src/{name}.py": f"{name} = 1\n" * 9 for name in ("cart", "db/tax", "db/stock")}
    commit(home / "shop", code)
    monkeypatch.chdir(home / "shop")
    return home / "shop"


def subagents_note(agent, text):
    folder = f".claude/agent-memory/{agent}"
    return {f"{folder}/MEMORY.md": entries("a"), f"{folder}/a.md": note("a", text)}


async def test_one_move_is_one_item_in_all_the_trees_of_a_project(shop):
    files = subagents_note("tester", "Count in `src/db/stock.py`.")
    commit(shop, files | {"CLAUDE.md": "# Shop\n\nTax is in `src/db/tax.py`.\n"})
    git(shop, "mv", "src/db", "src/store")
    commit(shop, {})
    (item,) = run("status", "--json").json["items"]
    assert len(item["findings"]) == 2
    async with workbench(None) as desk:
        await desk.sees("CLAUDE.md cites src/db/tax.py, which has moved.")
        await desk.press("a", "y")
        await desk.sees("Repointed")
    assert all("src/store/" in (shop / name).read_text() for name in ("CLAUDE.md", [*files][1]))


def test_the_folded_errors_of_all_memories_are_told_once(shop):
    leak = "Text.\n</content>"
    commit(shop, subagents_note("tester", leak) | subagents_note("writer", leak))
    (concern,) = run("status", "--json").json["concerns"]
    assert concern.startswith("Tidiness has 2 errors")


def test_a_note_that_its_agent_cannot_read_is_not_folded(shop):
    commit(shop, subagents_note("tester", "Some words.\n" * 10_000))
    found = run("status", "--json").json["items"]
    assert [(item["kind"], item["group"]) for item in found] == [("too-large", "not-loaded")]


def test_what_a_finished_note_names_in_passing_is_folded(shop):
    texts = {
        "aside": "Sums are in `src/cart.py`.",
        "command": "Start it with `python src/db/tax.py`.",
        "relative": "Date: 2020-01-01\n\nWe must ship by 2020-02-01.",
    }
    files = [subagents_note(agent, text) for agent, text in texts.items()]
    unlisted = {".claude/agent-memory/relative/b.md": note("b", texts["relative"])}
    commit(shop, {path: text for each in (*files, unlisted) for path, text in each.items()})
    for path in ("src/cart.py", "src/db/tax.py"):
        git(shop, "rm", path)
        commit(shop, {})
    status = run("status", "--json").json
    unfolded, folded = (
        {i["path"].partition("memory/")[2] for i in status[key]} for key in ("items", "tidiness")
    )
    assert unfolded == {"command/a.md"}
    assert folded >= {"aside/a.md", "relative/a.md", "relative/b.md"}


def test_all_below_a_dated_heading_is_of_that_day(app):
    log = "# Log\n\n## Sums (27 novembre 2025)\n\n### Files\n\n- `src/cart.py`\n\n"
    commit(app, {"notes/c.md": f"{log}## Layout\n\n- `src/db/tax.py`\n"})
    git(app, "rm", "-r", "src")
    commit(app, {})
    found = [f for f in check(workspace_of(app / "notes")) if f.path == "c.md" and f.commit]
    assert {f.target: f.doubtful for f in found} == {"src/cart.py": True, "src/db/tax.py": False}
