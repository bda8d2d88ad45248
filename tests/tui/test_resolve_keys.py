"""Why each change was made, getting around a long merge, and keys that must not slip."""

import subprocess

import pytest

from support import TOKEN, commit, git, run, workbench, write

TOPICS = ("logs", "images", "dumps")
BASE = "# Keep\n" + "".join(f"\n## {t}\n\nKeep {t} for 7 days. Tell the team.\n" for t in TOPICS)


def days(number):
    return BASE.replace("7", str(number))


@pytest.fixture
def three(site):
    site.diverge("a.md", BASE, days(30), days(14).replace("the team", "the owner"))
    return site


def commits(path, side):
    changes = run("diff", path, "--json").json["changes"]
    return [[cause["subject"] for cause in change["commits"][side]] for change in changes]


def test_each_change_names_the_commits_that_made_it(site):
    site.diverge("a.md", BASE, days(30), BASE)
    text = days(14)
    for subject, old, new in (
        ("Tighten retention", "", ""),
        ("Add a preface", "# Keep\n", "Read this first.\n\n# Keep\n"),
        ("Images are large", "images for 14", "images for 3"),
        ("Drop the preface", "Read this first.\n\n", ""),
        ("Fix a typo", "# Keep", "# Keeping"),
    ):
        text = text.replace(old, new)
        site.share({"a.md": text}, subject)
    site.inbox()
    tightened = ["Tighten retention"]
    assert commits("a.md", "shared") == [
        ["Fix a typo"],
        tightened,
        ["Images are large", *tightened],
        tightened,
    ]


async def test_both_branches_of_a_git_conflict_say_why(tree):
    commit(tree, {"a.md": BASE})
    git(tree, "switch", "-qc", "topic")
    commit(tree, {"a.md": BASE.replace("logs for 7", "logs for 14")}, "Keep logs longer")
    commit(
        tree,
        {"a.md": BASE.replace("logs for 7", "logs for 14").partition("\n## dumps")[0]},
        "No dumps",
    )
    git(tree, "switch", "-q", "main")
    commit(tree, {"a.md": BASE.replace("logs for 7", "logs for 1")}, "Save disk")
    subprocess.run(["git", "-C", tree, "merge", "topic"], capture_output=True)
    assert commits("a.md", "shared") == [["Keep logs longer"], ["No dumps"]]
    assert commits("a.md", "local") == [["Save disk"], []]
    assert 'topic\n by "Keep logs longer" (' in run("diff", "a.md").out
    async with workbench(tree) as desk:
        await desk.sees("main ~ Keep logs for")
        assert "topic ~ Keep logs for" in desk.words


async def test_contested_words_whole_text_and_the_rest(three):
    async with workbench(three.tree) as desk:
        await desk.press("enter", "l", ">", "u", "<", "S")
        assert "Gave 1 conflict to Shared" in desk.words
        await desk.press("w")
    assert [line for line in three.read("a.md").split("\n") if line.startswith("Keep")] == [
        "Keep logs for 30 days. Tell the owner.",
        "Keep images for 30 days. Tell the team.",
        "Keep dumps for 14 days. Tell the owner.",
    ]


async def test_one_key_takes_every_suggestion(site):
    site.diverge("b.md", "One two three.\n", "Uno two three.\n", "One two tres.\n")
    async with workbench(site.tree) as desk:
        await desk.press("enter", "A", "w")
    assert site.read("b.md") == "Uno two tres.\n"


async def test_contested_words_are_edited_in_place_with_both_sides_in_view(three):
    async with workbench(three.tree) as desk:
        await desk.press("enter", "e")
        assert "Local has 30; Shared has 14" in desk.text and "<<<<<<<" not in desk.text
        await desk.press("ctrl+u")
        await desk.type("21")
        await desk.press("L", "w")
    assert "Keep logs for 21 days. Tell the owner." in three.read("a.md")


async def test_a_search_goes_to_each_change_that_has_the_text(three):
    async with workbench(three.tree) as desk:
        await desk.press("enter", "slash")
        await desk.type("DUMPS for")
        assert "conflict 3 of 3" in desk.text
        await desk.press("slash", "ctrl+u")
        await desk.type("nowhere")
        assert "is on neither side" in desk.words


async def test_a_half_done_merge_shows_its_progress(three):
    async with workbench(three.tree) as desk:
        await desk.press("enter", "l", "q")
        await desk.sees("draft: 1 of 3 decided")


async def test_undo_returns_to_what_it_undid(site):
    for name in ("a.md", "b.md"):
        site.diverge(name, f"{name} 1\n", f"{name} 2\n", f"{name} 3\n")
    async with workbench(site.tree) as desk:
        await desk.press("L", "u", "S")
    assert (site.read("a.md"), site.read("b.md")) == ("a.md 3\n", "b.md 2\n")


async def test_a_warning_names_its_file_and_line_and_a_key_goes_there(site):
    script = "".join(f"step({n})\n" for n in range(300))
    site.share_skills(
        {"ship/SKILL.md": "Use this when shipping.\n", "ship/go.py": f"{script}key = '{TOKEN}'\n"}
    )
    assert "a GitHub token at go.py:301" in site.inbox()["ship"]["why"]
    async with workbench(site.tree) as desk:
        assert ">301 key = '********'" in desk.text
        await desk.press("enter", "!")
        assert "brings a GitHub token at go.py:301" in desk.words and TOKEN not in desk.text


async def test_the_footer_says_what_a_key_does_and_can_be_clicked(tree):
    write(tree, {".pending/ann/a.md": "# A\n\nText.\n", "b.md": "B\n"})
    async with workbench(tree) as desk:
        footer = desk.text.split("\n")[-1]
        assert "a approve  x reject" in footer
        await desk.pilot.click(offset=(footer.index("reject"), 23))
        await desk.sees("Rejected a.md")


async def test_a_result_that_doubles_a_block_is_written_only_after_a_warning(site):
    added = "\nRotate the signing key every spring, and tell the team.\n"
    site.diverge("a.md", BASE, BASE.replace("# Keep\n", f"# Keep\n{added}"), BASE + added)
    before = site.read("a.md")
    async with workbench(site.tree) as desk:
        await desk.press("enter", "w")
        assert "The result has this twice" in desk.text
        await desk.press("n")
    assert site.read("a.md") == before


async def test_a_search_stops_at_each_place_in_unchanged_text(site):
    steps = "".join(f"Step {n}{' needs sudo' * (n % 30 == 0)}.\n\n" for n in range(1, 61))
    rows = "".join(f"| host{n} | {'no' if n % 30 else 'sudo'} |\n" for n in range(1, 61))
    rest = f"\n{steps}| Host | Needs |\n| --- | --- |\n{rows}"
    site.diverge("a.md", *(f"Wait {n} days.\n{rest}" for n in (1, 2, 3)))
    async with workbench(site.tree) as desk:
        await desk.press("enter", "slash")
        await desk.type("sudo")
        for number, text in enumerate(("Step 30", "Step 60", "host30", "host60"), 1):
            assert text in desk.text and f"Place {number} of 4, in unchanged text" in desk.text
            await desk.press("slash", "enter")
        assert "Step 30" in desk.text


async def test_a_long_moved_section_is_named_and_opens_at_its_edit(site):
    filler = "".join(f"Check disk {n}.\n\n" for n in range(12))
    moved = f"## Disks\n\n{filler}Keep one spare.\n\n"
    others = "".join(f"## Part {n}\n\n" + f"Do step {n}.\n\n" * 20 for n in range(2))
    base = f"# Host\n\n{moved}{others}## End\n"
    site.diverge(
        "a.md", base, base.replace("one spare", "a spare"), f"# Host\n\n{others}{moved}## End\n"
    )
    async with workbench(site.tree) as desk:
        await desk.press("enter")
        assert "a.md > Disks" in desk.text and "SHARED  moved this from" in desk.text
        assert "Keep one spare." in desk.text.partition("SHARED")[2].partition("RESULT")[0]
        await desk.press("w")
        assert "a accepts this suggestion" in desk.words
        await desk.press("l")
        assert "(not moved here)" in desk.text and "left out" not in desk.words
        await desk.press(">")
        assert "That left out Local's other edits. u, then s, keeps them." in desk.words


async def test_an_edit_with_nothing_typed_leaves_nothing_to_undo(three):
    async with workbench(three.tree) as desk:
        await desk.press("enter", "l", "p", "e", "escape", "u")
        assert "3 undecided" in desk.text


async def test_a_section_that_git_doubled_is_warned_of_after_an_edit_by_hand(tree):
    moved = "## Disks\n\nCheck each disk.\n\nReplace any that fails.\n\nKeep one spare.\n\n"
    others = "".join(f"## Part {n}\n\nDo step {n}.\n\nLog step {n}.\n\n" for n in range(4))
    base = f"# Host\n\nIntro.\n\n{moved}{others}## End\n"
    commit(tree, {"a.md": base})
    git(tree, "switch", "-qc", "topic")
    commit(tree, {"a.md": f"# Host\n\nIntro.\n\n{others}{moved}## End\n"})
    git(tree, "switch", "-q", "main")
    commit(tree, {"a.md": base.replace("one spare", "two spares")})
    subprocess.run(["git", "-C", tree, "merge", "topic"], capture_output=True)
    write(tree, {"a.md": (tree / "a.md").read_text().replace("# Host", "# The host")})
    async with workbench(tree) as desk:
        await desk.press("enter", "L", "A", "w")
        assert "The result has this twice" in desk.words and "Disks" in desk.words
