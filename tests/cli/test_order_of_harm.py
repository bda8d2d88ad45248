"""One inbox, with the worst first."""

from notedesk.tui.actions import Keymap, Scope
from support import TOKEN, commit, memory_of, run, texts, workbench, write


def note(name, kind="project", body="Some text."):
    return f"---\nname: {name}\ndescription: About {name}\ntype: {kind}\n---\n\n{body}\n"


def memory(projects=3, rules=2, filler=0):
    kinds = {f"p{n}": "project" for n in range(projects)}
    kinds |= {f"r{n}": "feedback" for n in range(rules)}
    entries = [f"- [{name}]({name}.md) — about {name}\n" for name in kinds]
    entries[projects:projects] = [f"Fact number {n} of the old days.\n" for n in range(filler)]
    notes = {f"{name}.md": note(name, kind, f"All of {name}.") for name, kind in kinds.items()}
    return notes | {"MEMORY.md": "".join(entries)}


def listed(tree):
    status = run("status", "--json", "--tree", tree).json
    return [(item["group"], item["path"]) for item in (*status["items"], *status["tidiness"])]


def test_every_finding_and_change_stands_in_the_order_of_harm(home):
    tree = write(memory_of(home), memory(filler=400))
    run("status", "--tree", tree)
    write(tree, {"p0.md": note("p0", body="See [this](gone.md).")})
    write(tree, {"p1.md": note("p1", body=f"Use {TOKEN}.")})
    order = listed(tree)
    assert order[0][1] == "p1.md"
    assert [each for each in order if each[1] != "p1.md"] == [
        ("not-loaded", "MEMORY.md"),
        ("read-first", "p0.md"),
        ("tidiness", "p0.md"),
    ]


def test_a_token_of_a_known_issuer_comes_before_what_only_a_label_makes_a_secret(home):
    guessed = note("p0", body="Log in to db.lan.io with password: Zq8vT2mW9xLp4")
    proven = note("z", body=f"Use {TOKEN}.")  # which the index does not even list
    tree = write(memory_of(home), memory() | {"p0.md": guessed, "z.md": proven})
    assert listed(tree)[:2] == [("decide", "z.md"), ("decide", "p0.md")]


async def test_the_first_line_says_how_much_of_the_index_and_the_rules_arrives(home):
    tree = write(memory_of(home), memory(filler=400))
    worst = "Your agent loads 49% of its index, and none of your 2 rules."
    assert run("status", "--tree", tree).out.startswith(worst)
    async with workbench(tree) as desk:
        assert desk.text.split("\n")[1].strip() == worst
        assert "MEMORY.md" in desk.cursor
        await desk.press("2")
        assert worst not in desk.text


async def test_it_opens_at_the_top_though_the_findings_come_after_the_changes(home):
    tree = write(memory_of(home), memory(filler=400))
    run("status", "--tree", tree)
    write(tree, {"p0.md": note("p0", body="All of p0. And more.")})
    async with workbench(tree) as desk:
        assert "cut" in desk.cursor


def test_a_dead_path_in_what_always_loads_comes_before_one_in_a_note(home, monkeypatch):
    cite = "Run `scripts/{}.sh` first.\n"
    files = {f"scripts/{name}.sh": f"echo {name}\n" for name in ("one", "two", "three")}
    notes = {
        "docs/agent-memory/index.md": "- [B](b.md) — b\n",
        "docs/agent-memory/a.md": "# A\n\n" + cite.format("one"),
        "docs/agent-memory/b.md": "# B\n\n" + cite.format("two"),
        "CLAUDE.md": cite.format("three"),
    }
    commit(home / "app", files | notes)
    for path in files:
        commit(home / "app", {path: None, "scripts/other.sh": ""})
    monkeypatch.chdir(home / "app")
    items = run("status", "--json").json["items"]
    assert [i["path"] for i in items if i["group"] == "warning"] == ["CLAUDE.md", "b.md", "a.md"]


def test_a_rule_that_no_entry_leads_to_is_not_mere_tidiness(home):
    unlisted = {"lost.md": note("lost", "feedback"), "old.md": note("old", body="Another.")}
    tree = write(memory_of(home), memory() | unlisted)
    assert listed(tree) == [("not-loaded", "lost.md"), ("tidiness", "old.md")]


async def test_tidiness_is_folded_and_one_key_fixes_what_is_sure(tree):
    write(tree, {"a.md": "# A\n\nText.\n</content>\n", "b.md": "# B\n\nMore.\n</content>\n"})
    assert "Tidiness (1)" in run("status", "--tree", tree).out
    async with workbench(tree) as desk:
        assert "+ Tidiness (1)" in desk.cursor and "stray tag" not in desk.text
        await desk.press("A", "y")
    assert texts(tree) == {"a.md": "# A\n\nText.\n", "b.md": "# B\n\nMore.\n"}


def test_a_default_key_gives_way_to_the_persons_own():
    keymap = Keymap([("checks", "3")])
    assert keymap.lookup(Scope.INBOX, "3").name == "checks"
    assert keymap.key("loads") == keymap.key("palette")


def test_that_nothing_loads_a_memory_comes_before_where_its_index_is_cut(home, monkeypatch):
    commit(home / "shop", {f".claude/memory/{k}": v for k, v in memory(filler=400).items()})
    monkeypatch.chdir(home / "shop")
    status = run("status", "--json").json
    assert status["headline"] == "Nothing loads the 5 notes in ~/shop/.claude/memory."


def test_a_dead_link_in_what_always_loads_is_wrong_advice(home, monkeypatch):
    code = {"a.py": "", "b.py": "", "c.py": ""}
    commit(home / "shop", code | {"CLAUDE.md": "Follow [the guide](guide.md).\n"})
    monkeypatch.chdir(home / "shop")
    items = run("status", "--json").json["items"]
    assert [(item["kind"], item["group"]) for item in items] == [("broken-link", "warning")]


def test_a_project_of_prose_with_subagents_is_no_folder_of_notes(home, monkeypatch):
    files = {
        ".claude/agents/writer.md": "---\nname: writer\ndescription: Writes\nmemory: project\n---\n",
        ".claude/agent-memory/writer/MEMORY.md": "- [Tone](tone.md) - how\n",
        "docs/ideas.md": "# Ideas\n\nSee [more](more.md).\n",
    }
    commit(home / "book", files)
    monkeypatch.chdir(home / "book")
    found = run("check", "--json", code=None).json["findings"]
    assert [finding["rule"] for finding in found] == ["broken-index-link"]
