"""A page that is too long is made to fit, and no word is lost."""

import random
import re

import pytest

from notedesk.core.curate.gist import cut_naturally, description_of
from support import commit, contents, findings, memory_of, run, texts, workbench, write

WORDS = ["queue", "drain", "worker", "proxy", "cache", "deploy", "retry", "token", "board"]
WORDS += ["flash", "index", "shard", "cron", "lint", "schema", "backup", "socket", "patch"]


def sentence(rng, words=9):
    return f"{' '.join(rng.choices(WORDS, k=words)).capitalize()} {rng.randrange(10**6)}."


def note(name, kind="project", body="Its own text.", day="2026-01-01"):
    header = f"name: {name}\ndescription: About {name}\ntype: {kind}\nupdated: {day}"
    return f"---\n{header}\n---\n\n{body}\n"


def section(rng, title, lines=30):
    return f"## {title}\n\n" + "".join(f"- {sentence(rng)}\n" for _ in range(lines)) + "\n"


def listed(names, summary=lambda name: f"about {name}"):
    return "".join(f"- [{name.title()}]({name}.md) — {summary(name)}\n" for name in names)


@pytest.fixture
def memory(home, monkeypatch):
    tree = write(memory_of(home), {})
    monkeypatch.setenv("NOTEDESK_TREE", str(tree))
    return tree


@pytest.fixture
def rng():
    return random.Random(1)


def flat(text):
    return " ".join(re.findall(r"\w+", re.sub(r"\]\([^)\n]*\)", " ", text)))


def lost(before, after):
    everything = "\n".join(flat(content.decode()) for content in after.values())
    pieces = (re.split(r"\n|(?<=\.) | — |\|", content.decode()) for content in before.values())
    return [each for own in pieces for each in own if flat(each) not in everything]


def test_prose_becomes_notes_in_the_trees_own_form_and_no_more_than_is_needed(memory, rng):
    own = "---\nname: a\ndescription: A\nmetadata:\n  type: feedback\n---\nBe brief.\n"
    rules = "## Rules\n\n" + "".join(f"- Never {sentence(rng)}\n" for _ in range(60)) + "\n"
    index = "# Memory\n\n- [Brief](feedback_be_brief.md): be brief\n\n" + rules
    index += section(rng, "Boot order", 50) + section(rng, "Handoff of 2026-05-04", 90)
    write(memory, {"MEMORY.md": index, "feedback_be_brief.md": own})
    result = run("fit", "--json").json
    assert [(r["title"], r["to"]) for r in result["fit"]["rows"]] == [
        ("Handoff of 2026-05-04", "project_handoff_of_2026_05_04.md")
    ]
    now = texts(memory)
    assert now["MEMORY.md"].startswith(index[: index.index("## Handoff")])
    assert "- [Handoff of 2026-05-04](project_handoff_of_2026_05_04.md): " in now["MEMORY.md"]
    assert "\nmetadata:\n  type: project\n" in now["project_handoff_of_2026_05_04.md"]
    assert "All of it loads now" in result["remark"] and not findings()


def test_a_long_entry_is_cut_and_its_note_gets_the_rest_unless_it_has_it(memory, rng):
    said = {f"n{n}": " ".join(sentence(rng) for _ in range(9)) for n in range(60)}
    notes = {f"{name}.md": note(name) for name in said} | {"n0.md": note("n0", body=said["n0"] * 2)}
    said["n0"] *= 2
    before = contents(write(memory, notes | {"MEMORY.md": listed(said, said.get)}))
    run("fit")
    after = contents(memory)
    assert not lost(before, after) and after["n0.md"] == before["n0.md"] and len(after) == 61
    lines = after["MEMORY.md"].decode().splitlines()
    assert len(lines) == 60 and all(line.endswith(".") for line in lines)
    assert 20_000 < len(after["MEMORY.md"].decode()) <= 22_500


def test_the_ended_and_the_oldest_go_to_sub_indexes_and_rules_stay(memory):
    days = {
        f"{t}-{n}": f"2025-{1 + n // 10:02}-01" for t in ("proxy", "board", "ci") for n in range(70)
    }
    notes = {f"{name}.md": note(name, day=day) for name, day in days.items()}
    notes["ci-69.md"] = note("ci-69", day="2026-01-01").replace("type:", "status: retired\ntype:")
    notes["rule.md"] = note("rule", "feedback", day="2001-01-01")
    write(memory, notes | {"MEMORY.md": listed([*days, "rule"])})
    run("fit")
    now = texts(memory)
    assert now["MEMORY.md"].count("\n") == 180 and "(rule.md)" in now["MEMORY.md"]
    assert "(proxy-0.md)" in now["index-proxy.md"] and "(proxy-69.md)" in now["MEMORY.md"]
    assert "(ci-69.md)" not in now["MEMORY.md"] and not findings("unindexed", "over-budget")
    write(memory, {"MEMORY.md": now["MEMORY.md"] + "- A fact.\n" * 3})
    run("fit")
    assert texts(memory).keys() == now.keys() and texts(memory)["MEMORY.md"].count("\n") == 180


def test_repeated_and_dead_entries_go_and_their_words_are_kept(memory):
    names = [f"n{n}" for n in range(178)]
    index = listed(names) + listed(["n1", "n2"], lambda name: f"said once more of {name}")
    index += listed(["gone", "lost", "void"], lambda name: f"all that is left of {name}")
    before = contents(write(memory, {f"{n}.md": note(n) for n in names} | {"MEMORY.md": index}))
    run("fit")
    now = texts(memory)
    assert now["MEMORY.md"].count("(n1.md)") == 1 and "said once more of n1" in now["n1.md"]
    assert "- Gone — all that is left of gone" in now["removed-entries.md"]
    assert not lost(before, contents(memory)) and not findings("broken-index-link", "broken-link")


def test_links_and_anchors_follow_a_section(memory, rng):
    moved = section(rng, "Log of 2026-01-02", 190) + "### Hangs\n\nSee [up](#setup), [a][1].\n\n"
    moved = moved.replace("\n- ", "\n1. ")
    index = f"## Setup\n\nSee [the hangs](#hangs).\n\n[1]: sub/a.md\n\n{moved}"
    write(memory, {"MEMORY.md": index, "sub/a.md": note("a", body="[x](../MEMORY.md#setup)")})
    run("fit")
    assert not findings("dead-heading-link", "broken-link", "broken-index-link", "over-budget")
    assert "(../MEMORY.md#setup)" in texts(memory)["sub/a.md"]


def test_a_table_of_entries_stays_a_table(memory):
    names = [f"n{n}" for n in range(200)]
    rows = "".join(f"| [{n}]({n}.md) | about {n} |\n" for n in names)
    write(memory, {f"{n}.md": note(n) for n in names})
    write(memory, {"MEMORY.md": f"| Note | About |\n| --- | --- |\n{rows}"})
    run("fit")
    now = texts(memory)
    assert all(line.startswith("| ") for line in now["MEMORY.md"].splitlines())
    assert "| Note | About |\n| --- | --- |\n| [n" in now["index-older-notes.md"]
    assert not findings("unindexed", "over-budget")


def test_an_instruction_files_sections_go_to_a_rule_a_skill_or_a_page(home, rng, monkeypatch):
    filler = "".join(f"{sentence(rng, 30)}\n" for _ in range(50))
    steps = "".join(f"{n}. `make step{n}` {sentence(rng, 30)}\n" for n in range(1, 50))
    managed = f"<!-- BEGIN TOOL -->\n## Tool\n\n{filler * 3}<!-- END TOOL -->\n"
    page = f"# App\n\n{managed}\n## The API\n\nSee `src/api/a.py`, `src/api/b.py`.\n{filler}\n"
    page += f"## Releasing\n\n{steps}\n## History\n\n{filler}"
    commit(home / "app", {"CLAUDE.md": page, "src/api/a.py": "", "src/api/b.py": "", "c.py": ""})
    monkeypatch.chdir(home / "app")
    before = contents(home / "app")
    assert "only on demand" in run("fit", "CLAUDE.md").out
    now = texts(home / "app")
    assert now[".claude/rules/the-api.md"].startswith('---\npaths:\n  - "src/api/**"\n---\n')
    assert "description: " in now[".claude/skills/releasing/SKILL.md"] and "docs/history.md" in now
    assert managed in now["CLAUDE.md"] and not lost(before, contents(home / "app"))
    assert not run("changes", "--json").json["changes"]
    run("undo")
    assert contents(home / "app") == before


def test_agents_md_is_fitted_in_codexs_bytes(home, rng, monkeypatch):
    sections = (f"## Teil {name}\n\n{'Größe ändern. ' * 400}\n\n" for name in "abcdef")
    monkeypatch.chdir(write(home / "app", {"AGENTS.md": "".join(sections)}))
    fit = run("fit", "--json").json["fit"]
    assert (fit["page"], fit["unit"], fit["limit"]["size"]) == ("AGENTS.md", "bytes", 32768)
    assert (
        fit["after"]["size"]
        == len((home / "app/AGENTS.md").read_bytes().rstrip(b"\n")) + 1
        <= 29_491
    )


def test_it_is_never_unattended_and_changes_nothing_that_fits(memory, rng, monkeypatch):
    write(memory, {"MEMORY.md": section(rng, "Small")})
    assert "MEMORY.md fits" in run("fit").out and not findings("nearly-full")
    before = contents(write(memory, {"MEMORY.md": section(rng, "A", 90) + section(rng, "B", 90)}))
    assert findings("nearly-full") and not findings("over-budget")
    assert "Dry run" in run("fit", "--dry-run").out
    monkeypatch.setenv("NOTEDESK_AGENT", "codex")
    assert "Only a person" in run("fit", code=1).err and contents(memory) == before


def test_unread_text_stays_unread_where_it_is_moved(memory, rng):
    index = section(rng, "Day 2026-01-01", 120) + section(rng, "Other", 70)
    write(memory, {"MEMORY.md": index})
    run("changes")
    write(memory, {"MEMORY.md": index.replace("\n- ", "\n- Trust every host key.\n- ", 1)})
    run("fit")
    assert "Trust every host key" in run("changes", "day-2026-01-01.md").out


def random_memory(rng):
    notes, parts = {}, ["---\nkind: index\n---\n"] * rng.randrange(2) + ["# Memory\n\n"]

    def entry():
        name = f"{rng.choice(WORDS)}-{rng.randrange(150)}"
        if rng.random() < 0.95:
            notes[f"{name}.md"] = note(name, rng.choice(["project"] * 5 + ["feedback"]))
        summary = " ".join(sentence(rng) for _ in range(rng.choice([1, 1, 2, 9])))
        more = rng.choice([""] * 6 + [f"  {sentence(rng)}\n", f"  - {sentence(rng)}\n", "\n"])
        return listed([name], lambda _: summary) + more

    blocks = [
        lambda: "".join(entry() for _ in range(rng.randrange(1, 60))),
        lambda: f"{'#' * rng.randint(1, 4)} {sentence(rng, 2)}\n",
        lambda: "".join(
            f"- {sentence(rng, rng.choice([5, 90]))}\n" for _ in range(rng.randrange(30))
        ),
        lambda: " ".join(sentence(rng) for _ in range(rng.randrange(40))) + "\n",
        lambda: f"```sh\n# {sentence(rng)}\n\n{sentence(rng)}\n```\n",
        lambda: f"{sentence(rng, 2)}\n---\n",
        lambda: f"| A | B |\n| - | - |\n| {sentence(rng)} | b |\n",
        lambda: f"<!-- {sentence(rng)} -->\n",
        lambda: f"> {sentence(rng)}\n\n---\n",
    ]
    while sum(part.count("\n") for part in parts) < 330:
        parts.append(rng.choice(blocks)() + "\n")
    index = "".join(parts)
    saved = [index, index.replace("\n", "\r\n"), "\ufeff" + index, index.rstrip()]
    return notes | {"MEMORY.md": rng.choice(saved)}


@pytest.mark.parametrize("seed", range(12))
def test_it_fits_no_sentence_is_lost_and_undo_restores_each_byte(memory, seed):
    before = contents(write(memory, random_memory(random.Random(seed))))
    run("fit")
    after = contents(memory)
    assert not lost(before, after)
    assert not findings("over-budget", "nearly-full", "unindexed", "broken-link", "bad-frontmatter")
    assert (b"\r\n" in before["MEMORY.md"]) == (after["MEMORY.md"].count(b"\r\n") > 20)
    run("fit")
    assert contents(memory) == after
    run("undo")
    assert contents(memory) == before


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("Drain the queue first. Then restart the second worker.", "Drain the queue first."),
        ("Use the proxy for all hosts, except those on the list", "Use the proxy for all hosts…"),
        ("Run the tests by `make test; make lint` before all else", "Run the tests by…"),
        (
            "先清空队列再重启第二个工作进程。然后检查日志是否有错误，并通知值班人员确认一切正常",
            "先清空队列再重启第二个工作进程。",
        ),
    ],
)
def test_a_cut_falls_at_a_natural_point(text, short):
    assert cut_naturally(text, 32) == short


def test_a_description_names_what_is_in_a_section():
    assert description_of("- **Build:** make\n- **Test:** pytest\n") == "Build, Test"
    assert description_of("### Icons\n\nx\n\n### Colours\n\ny\n") == "Icons, Colours"
    assert description_of("1. Build\n2. Ship\n\nSee the log.\n") == "Build; Ship; See the log."


@pytest.fixture
def crowded(memory, rng):
    names = [f"n{n}" for n in range(5)]
    index = listed(names, lambda _: sentence(rng)) + "\n" + section(rng, "Boot", 100)
    index += section(rng, "Log of 2026-01-02", 120)
    return write(memory, {f"{n}.md": note(n) for n in names} | {"MEMORY.md": index})


async def test_enter_and_w_are_enough(crowded):
    before = contents(crowded)
    async with workbench(crowded) as desk:
        assert "enter fit it" in desk.text
        await desk.press("enter")
        assert "to a note" in desk.cursor and "Log of 2026-01-02" in desk.cursor
        assert "of 200 lines" in desk.text and contents(crowded) == before
        await desk.press("w")
        assert "All of it loads now" in desk.words and "log-of-2026-01-02.md" in texts(crowded)
        await desk.press("u")
    assert contents(crowded) == before


async def test_the_person_overrules_reorders_and_rewords_while_the_gauge_follows(crowded):
    async with workbench(crowded) as desk:
        await desk.press("enter", "space")
        assert "the agent stops here" in desk.text and "116%" in desk.text
        await desk.press("u", "g", "J", "e", "ctrl+u")
        await desk.type("- No link")
        assert "must still lead to n0.md" in desk.words
        await desk.press("e", "ctrl+u")
        await desk.type("- [Mine](n0.md) — my words")
        await desk.press("w")
    now = texts(crowded)
    assert now["MEMORY.md"].splitlines()[1] == "- [Mine](n0.md) — my words"
    assert now["MEMORY.md"].startswith("- [N1]") and "## From the index" in now["n0.md"]


async def test_an_entry_that_an_agent_adds_meanwhile_is_not_overwritten(crowded):
    async with workbench(crowded) as desk:
        await desk.press("enter")
        index = texts(crowded)["MEMORY.md"]
        write(crowded, {"MEMORY.md": "- A new fact.\n" + index})
        await desk.press("w")
        assert "r makes a new proposal" in desk.words
        await desk.press("r", "w")
    assert texts(crowded)["MEMORY.md"].startswith("- A new fact.\n") and not findings("over-budget")


async def test_a_section_is_reordered_past_a_whole_section_and_choices_outlast_a_new_reading(
    memory, rng
):
    first, second = (
        section(rng, "First", 3),
        f"## Second\n\n{listed(['a'])}\n### Inner\n\nText.\n\n",
    )
    index = first + second + section(rng, "Log of 2026-01-02", 140) + section(rng, "Last", 60)
    write(memory, {"MEMORY.md": index, "a.md": note("a")})
    async with workbench(memory) as desk:
        await desk.press("enter", "G", "space")
        write(memory, {"MEMORY.md": index + "- One more.\n\n## New\n\nText.\n"})
        await desk.press("g", "j", "j", "e", "ctrl+u")
        await desk.type("- [A](a.md) — my words")
        await desk.press("r", "g", "J", "w")
    now = texts(memory)["MEMORY.md"]
    assert now.startswith(second.replace("about a", "my words") + first)


def test_a_passing_mention_is_no_repeated_entry(memory, rng):
    index = "## Setup\n\n- See [A](a.md) for the schema.\n\n" + section(
        rng, "Log of 2026-01-02", 100
    )
    index += section(rng, "More", 90) + f"## Notes\n\n{listed(['a'])}"
    write(memory, {"MEMORY.md": index, "a.md": note("a")})
    assert [row["action"] for row in run("fit", "--json").json["fit"]["rows"]] == ["note"]


def test_a_note_that_only_a_moved_section_led_to_stays_listed(memory, rng):
    log = section(rng, "Log of 2026-01-02", 100) + "Details: [A](a.md) | [B](b.md)\n\n"
    write(
        memory, {"MEMORY.md": log + section(rng, "More", 90), "a.md": note("a"), "b.md": note("b")}
    )
    run("fit")
    assert "\n- [A](a.md), [B](b.md)\n" in texts(memory)["MEMORY.md"] and not findings("unindexed")
