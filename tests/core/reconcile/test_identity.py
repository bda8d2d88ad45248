"""A note is one note through renames and spellings, and a base is known from what was seen."""

import json
import os
import unicodedata

import pytest

from support import git, run, texts, write

V1 = "# A\n\nFirst thing to know.\n\nSecond thing to know.\n"
V2 = V1 + "\n## Newest\n\nThird thing to know.\n"
REWORDED = V2.replace("First", "Foremost")


def sync():
    return {path["path"]: path["action"] for path in run("sync", "--json").json["paths"]}


def maintainer_run(site, ref, number=1, listed=()):
    """What its preflight leaves: a result file and a summary, and nothing for equal notes."""
    result = {"runId": f"R{number}", "sharedNotesRef": ref[:12], "skillsRef": None}
    result["worklist"] = [{"path": path} for path in listed]
    write(site.state, {f"preflight/R{number}-result.json": json.dumps(result)})
    for path in listed:
        site.record(path=path, decision="preflight-worklist")
    stamp = f"2026-01-0{number}T00:00:00.000Z"
    site.record(eventType="preflight-summary", runId=f"R{number}", timestamp=stamp)


@pytest.mark.parametrize("local", [V1, REWORDED], ids=["section deleted", "line reworded"])
def test_a_no_op_run_of_the_maintainer_shows_that_only_local_changed(site, local):
    site.share({"a.md": V1})
    ref = site.share({"a.md": V2})
    maintainer_run(site, ref)
    maintainer_run(site, ref, 2, listed=["a.md"])
    write(site.tree, {"a.md": local})
    assert sync() == {"a.md": "keep"} and site.read("a.md") == local


def test_a_run_that_skipped_a_note_did_not_see_it_equal(site):
    site.share({"runbooks/a.md": V1})
    write(site.tree, {"runbooks/a.md": V1})
    site.share({"runbooks/a.md": V2})
    run("preflight")
    run("preflight")
    assert sync() == {"runbooks/a.md": "take"}


def test_an_unrelated_text_is_not_guessed_to_be_the_base(site):
    site.share({"a.md": "# A\n\nAbout backups, and how to restore one.\n"})
    site.share({"a.md": V2})
    write(site.tree, {"a.md": "Notes on printers and their drivers, and restore points.\n"})
    assert site.inbox()["a.md"]["base"] is None


@pytest.mark.parametrize(
    "block", ["Check the disk first.\n", "Check the disk\nbefore all else.\n", "```\ndf -h\n```\n"]
)
def test_what_both_sides_add_in_different_places_is_not_doubled(site, block, monkeypatch):
    local = V2.replace("# A\n", f"# A\n\n{block}")
    assert site.diverge("a.md", V2, local, f"{V2}\n{block}")["group"] == "decide"
    assert sync() == {"a.md": "wait"}
    monkeypatch.setenv("NOTEDESK_AGENT", "codex")
    assert "double" in run("resolve", "a.md", "--merge", code=1).err
    assert site.read("a.md") == local


def rename_in_one_commit(site):
    site.share({"a.md": None, "b.md": V2})


def rename_twice(site):
    site.share({"a.md": None, "between.md": V2})
    site.share({"between.md": None, "b.md": V2})


def rename_in_two_commits(site):
    site.share({"a.md": None})
    site.share({"b.md": V2})


def rename_and_squash(site):
    site.share({"a.md": None, "b.md": V2})
    git(site.shared, "reset", "-q", git(site.shared, "commit-tree", "-m", "All", "HEAD^{tree}"))


RENAMES = [rename_in_one_commit, rename_twice, rename_in_two_commits, rename_and_squash]


@pytest.mark.parametrize("rename", RENAMES)
def test_a_deleted_note_stays_deleted_under_its_new_name(site, rename):
    site.diverge("a.md", V2, None, V2)
    run("resolve", "a.md", "--keep-local")
    rename(site)
    sync()
    assert (texts(site.tree), site.inbox()) == ({}, {})
    site.share({"b.md": REWORDED})
    assert sync() == {"b.md": "wait"} and site.inbox()["b.md"]["kind"] == "removed"


@pytest.mark.parametrize("rename", RENAMES)
def test_a_renamed_note_is_one_item_and_is_never_copied_beside_itself(site, rename):
    site.diverge("a.md", V2, REWORDED, V2)
    (site.tree / "a.md").chmod(0o600)
    sync()
    rename(site)
    assert sync() == {"a.md": "wait"} and list(site.inbox()) == ["a.md"]
    run("resolve", "b.md", "--merge")
    assert (texts(site.tree), site.inbox()) == ({"b.md": REWORDED}, {})
    assert (site.tree / "b.md").stat().st_mode & 0o777 == 0o600


def test_a_note_kept_under_its_old_name_still_hears_of_changes(site):
    site.diverge("a.md", V2, REWORDED, V2)
    rename_in_one_commit(site)
    site.inbox()
    run("resolve", "a.md", "--keep-local")
    sync()
    assert (list(texts(site.tree)), site.inbox()) == (["a.md"], {})
    assert run("preflight", "--json").json["worklist"] == []
    site.share({"b.md": V2 + "\nMore.\n"})
    assert site.inbox()["a.md"]["renamedTo"] == "b.md"
    run("resolve", "a.md", "--merge")
    assert texts(site.tree) == {"b.md": REWORDED + "\nMore.\n"}


def test_an_index_entry_follows_a_rename(site):
    index = "- [a.md](a.md) - the thing.\n"
    site.diverge("INDEX.md", index, index + "- `mine.md`\n", index)
    site.diverge("a.md", V2, V2, V2)
    site.share({"a.md": None, "b.md": V2, "INDEX.md": index.replace("a.md", "b.md")})
    site.inbox()
    run("resolve", "a.md", "--merge")
    assert site.read("INDEX.md") == "- [b.md](b.md) - the thing.\n- `mine.md`\n"


@pytest.mark.parametrize("here", [unicodedata.normalize("NFD", "café.md"), "CAFÉ.md"])
def test_two_spellings_of_a_name_are_one_note(site, here):
    site.share({"café.md": V1})
    write(site.tree, {here: V1})
    assert sync() == {}
    site.share({"café.md": V2})
    assert sync() == {"café.md": "take"} and texts(site.tree) == {here: V2}


def test_a_redo_leaves_the_policys_decision_the_policys(site):
    site.diverge("state/HOST.md", V1, REWORDED, V1 + "\nTheirs.\n")
    site.share({"new.md": "# New\n\nText.\n"})
    sync()
    inbox = site.inbox()
    run("undo")
    run("redo")
    assert site.inbox() == inbox and inbox["state/HOST.md"]["skipped"]
    assert site.events()[-2]["notedesk"]["by"] == "policy"


def test_what_running_a_skill_leaves_behind_is_no_edit(site):
    site.share({"a.md": V1})
    site.share_skills({"ship/SKILL.md": "Use this when shipping.\n"})
    sync()
    skill = write(
        site.home / ".codex/skills/ship", {"__pycache__/go.pyc": b"\0", ".DS_Store": b"\0"}
    )
    assert site.inbox() == {}
    site.share_skills({"ship/SKILL.md": "Use this when releasing.\n"})
    assert sync() == {"ship": "take"} and (skill / "__pycache__/go.pyc").exists()
    assert [item["path"] for item in run("preflight", "--json").json["worklist"]] == ["ship"]


def test_a_change_of_mode_is_shown_applied_and_undone(site):
    site.share({"a.md": V1})
    site.share_skills({"ship/SKILL.md": "Use this when shipping.\n", "ship/go.sh": "true\n"})
    sync()
    script = site.home / ".codex/skills/ship/go.sh"
    (site.skills / "ship/go.sh").chmod(0o755)
    site.share_skills({})
    assert "Shared makes go.sh executable" in site.inbox()["ship"]["why"]
    assert run("preflight", "--json").json["worklist"] == []
    assert sync() == {"ship": "take"} and os.access(script, os.X_OK)
    run("undo")
    assert script.stat().st_mode & 0o111 == 0
    run("redo")
    script.chmod(0o644)
    sync()
    assert script.stat().st_mode & 0o111 == 0 and site.inbox() == {}


@pytest.mark.parametrize(
    "later", ["", "\n## Later\n\nA long section that this host did take, at last.\n"]
)
def test_a_proposal_is_only_this_hosts_change(site, later):
    site.diverge("a.md", V1, V1.replace("First", "Foremost"), V2)
    run("resolve", "a.md", "--keep-local")
    if later:
        site.share({"a.md": later + V2})
        site.inbox()
        run("resolve", "a.md", "--merge")
    patch = run("propose", "a.md", "--json").json["text"].split("```diff")[1].split("```")[0]
    changed = [line for line in patch.split("\n")[4:] if line[:1] in ("+", "-")]
    assert changed == ["-First thing to know.", "+Foremost thing to know."]


def test_a_draft_holds_no_control_character(site):
    site.share({"a.md": V1})
    write(site.tree, {"own.md": "# Own\n\nRed \x1b[31m text.\n"})
    run("propose", "own.md", "--title", "Bell \x07 here")
    [draft] = texts(site.state / "review").values()
    assert "Red ^[[31m text." in draft and "\x07" not in draft


def leave_a_stub(site):
    site.share({"a.md": "Moved to b.md.\n", "b.md": V2 + "\nOne more line.\n"})


def copy_first(site):
    site.share({"b.md": V2})


@pytest.mark.parametrize("begin", [leave_a_stub, copy_first])
@pytest.mark.parametrize("local", [None, REWORDED])
def test_half_a_rename_neither_revives_nor_doubles_a_note(site, begin, local):
    site.diverge("a.md", V2, local, V2)
    run("resolve", "a.md", "--keep-local")
    before = texts(site.tree)
    begin(site)
    assert site.inbox()["b.md"]["group"] == "decide" and "a.md" in site.inbox()["b.md"]["why"]
    run("resolve", "a.md", "--keep-local")
    assert sync()["b.md"] == "wait" and texts(site.tree) == before
    site.share({"a.md": None})
    sync()
    assert texts(site.tree) == before


def test_edits_follow_a_note_that_was_copied_and_later_deleted(site):
    site.diverge("a.md", V2, REWORDED, V2)
    copy_first(site)
    sync()
    site.share({"a.md": None})
    sync()
    run("resolve", "a.md", "--merge")
    assert (texts(site.tree), site.inbox()) == ({"b.md": REWORDED}, {})


def test_a_stub_and_its_note_both_arrive_where_nothing_was_changed_here(site):
    site.diverge("a.md", V2, V2, V2)
    leave_a_stub(site)
    assert sync() == {"a.md": "take", "b.md": "copy"}


def test_an_arriving_entry_goes_under_a_heading_that_has_none_yet(site):
    write(site.tree, {"INDEX.md": "# Mine\n\n## Runbooks\n\n## Other\n"})
    site.share({"INDEX.md": "# Shared\n\n## Runbooks\n\n- `a.md` - a\n", "a.md": "A\n"})
    run("sync")
    assert site.read("INDEX.md") == "# Mine\n\n## Runbooks\n\n- `a.md` - a\n\n## Other\n"


def test_the_pages_that_init_wrote_are_no_findings_under_shareds_index(site):
    site.share({"INDEX.md": "# Shared\n\n- `a.md` - a\n", "a.md": "A\n"})
    run("init")
    run("sync")
    assert "Nothing wrong" in run("check").out
