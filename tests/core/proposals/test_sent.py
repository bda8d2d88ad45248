"""A sent proposal is listed until it is merged or dropped, and comes back as no conflict."""

import re

import pytest

from support import block, git, run, texts, workbench, write

INDEX = "# Index\n\n- `a.md` - logs.\n"
ENTRY = "- `clock.md` - wait for the clock.\n"
NOTE = "# Logs\n\nKeep logs for 7 days.\n\n## Steps\n\n- Rotate.\n- Compress.\n\n## End\n\nDone.\n"
PUBLIC = "- Copy every finished archive to the backup disk before midnight.\n"
PRIVATE = "- Copy every finished archive to nas.lan before midnight, from /home/sam/logs.\n"


def edited(line):
    return NOTE.replace("- Compress.\n", f"- Compress.\n{line}")


def lesson(line):
    return f"# The clock\n\nTLS fails until the clock is set.\n\n{line}\n## End\n\nDone.\n"


def reworded(text):
    return text.replace("every finished", "each finished")


@pytest.fixture
def synced(site):
    site.share({"INDEX.md": INDEX, "a.md": NOTE, "AGENTS.shared.md": block("- Be kind.")})
    run("sync")
    return site


def send(path, *options):
    name = run("propose", path, "--json", *options).json["draft"]
    if run("propose", name, "--json").json["marks"]:
        run("propose", name, "--redact")
    code = run("propose", name, "--json").json["code"]
    run("propose", name, "--send", "branch", "--confirm", code)
    return name


def branch_of(repository):
    return git(repository, "for-each-ref", "--format=%(refname:short)", "refs/heads/hive-mind")


def merge(repository, how="squash", path=None):
    branch = branch_of(repository)
    if how == "merge":
        git(repository, "merge", "-q", "--no-ff", "--no-edit", branch)
    else:
        git(repository, "merge", "-q", "--squash", branch)
        if how == "reword":
            write(repository, {path: reworded((repository / path).read_text())})
        git(repository, "commit", "-qam", "Take a suggestion")
    git(repository, "branch", "-qD", branch)


def inbox(site, fetch=True):
    """Less the edits that these tests make and nobody reviews."""
    items = site.inbox(fetch).items()
    return {path: item for path, item in items if item["kind"] not in ("added", "edited")}


def states(site):
    return [item["state"] for item in inbox(site).values() if item["kind"] == "sent"]


@pytest.mark.parametrize("meanwhile", ["nothing", "local", "shared"])
@pytest.mark.parametrize("line", [PUBLIC, PRIVATE], ids=["public", "private"])
@pytest.mark.parametrize("how", ["merge", "squash", "reword"])
@pytest.mark.parametrize(("path", "text"), [("a.md", edited), ("clock.md", lesson)])
def test_it_comes_back_as_no_conflict_and_no_doubled_line(synced, path, text, how, line, meanwhile):
    site, index = synced, INDEX + ENTRY * (path == "clock.md")
    write(site.tree, {path: text(line), "INDEX.md": index})
    send(path)
    run("sync")
    assert states(site) == ["open"]
    merge(site.shared, how, path)
    if meanwhile == "local":
        write(site.tree, {path: site.read(path) + "\nLater.\n"})
    elif meanwhile == "shared":
        site.share({path: (site.shared / path).read_text() + "\nLater.\n"})
    assert {item["group"] for item in inbox(site).values()} <= {"clean"}
    run("sync")
    if waiting := inbox(site):
        # Sync never merges a changed line into a note that has changes of its own.
        assert how == "reword" and [item["kind"] for item in waiting.values()] == ["mergeable"]
        run("resolve", path, "--merge")
    expected = reworded(text(line)) if how == "reword" else text(line)
    assert site.read(path) == expected + "\nLater.\n" * (meanwhile != "nothing")
    assert site.read("INDEX.md") == index and inbox(site) == {}


def test_a_change_of_shared_that_local_lacked_at_the_time_still_arrives(synced):
    synced.share({"a.md": NOTE.replace("- Rotate.\n", "- Stop.\n- Rotate.\n")})
    write(synced.tree, {"a.md": edited(PRIVATE)})
    inbox(synced)
    send("a.md")
    merge(synced.shared)
    run("sync")
    assert synced.read("a.md") == edited(PRIVATE).replace("- Rotate.\n", "- Stop.\n- Rotate.\n")


def test_local_may_change_the_proposed_line_again(synced):
    write(synced.tree, {"a.md": NOTE.replace("7", "30")})
    send("a.md")
    write(synced.tree, {"a.md": NOTE.replace("7", "45")})
    merge(synced.shared)
    assert inbox(synced) == {}
    run("sync")
    assert synced.read("a.md") == NOTE.replace("7", "45")


def test_two_proposals_about_one_note_both_come_back(synced):
    first = edited(PRIVATE)
    for text in (first, first + "\nAsk sam@corp.org about old tapes.\n"):
        write(synced.tree, {"a.md": text})
        send("a.md")
        merge(synced.shared)
        run("sync")
        assert inbox(synced) == {} and synced.read("a.md") == text
    assert "nas.lan" not in texts(synced.shared)["a.md"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (NOTE.replace("7", "30"), NOTE.replace("7", "14")),
        (edited("- Restart redis after deploys.\n"), edited("- Restart nginx after deploys.\n")),
        (
            edited("- Restart redis after deploys.\n"),
            NOTE
            + "\nNever restart a busy disk array by hand.\nOld redis dumps fill that volume quickly.\n"
            "Check free space after nightly deploys finish or fail.\n",
        ),
    ],
    ids=["value", "short line", "scattered words"],
)
def test_someone_elses_similar_change_is_not_ours(synced, ours, theirs):
    write(synced.tree, {"a.md": ours})
    send("a.md")
    synced.share({"a.md": theirs})
    assert states(synced) == ["open"]
    run("sync")
    assert set(ours.split("\n")) <= set(synced.read("a.md").split("\n"))


def test_what_shared_once_had_and_took_out_is_no_arrival(synced):
    synced.share({"a.md": edited(PUBLIC)})
    synced.share({"a.md": NOTE, "b.md": "# B\n"})
    run("sync")
    write(synced.tree, {"a.md": edited(PUBLIC)})
    send("a.md")
    assert states(synced) == ["open"]


def test_a_note_with_windows_line_ends_comes_back(synced):
    own = lesson(PRIVATE).replace("\n", "\r\n")
    write(synced.tree, {"clock.md": own})
    send("clock.md")
    merge(synced.shared)
    run("sync")
    assert inbox(synced) == {} and synced.read("clock.md") == own


def test_a_deletion_comes_back_too(synced):
    write(synced.tree, {"a.md": NOTE.replace("- Compress.\n", "")})
    send("a.md")
    merge(synced.shared)
    assert inbox(synced) == {}


def test_a_note_that_was_merged_under_another_name_is_not_copied_beside_ours(synced):
    write(synced.tree, {"clock.md": lesson(PUBLIC)})
    send("clock.md")
    synced.share({"runbooks/time.md": lesson(PUBLIC)})
    run("sync")
    [item] = inbox(synced).values()
    assert "repeats clock.md" in item["why"] and "runbooks/time.md" not in texts(synced.tree)


def test_a_note_that_became_guidance_is_an_ordinary_update(synced):
    write(synced.tree, {"tip.md": f"# Tip\n\n{PUBLIC[2:]}"})
    send("tip.md", "--target", "guidance")
    merge(synced.shared)
    run("sync")
    assert (synced.home / "AGENTS.md").read_text().count(PUBLIC) == 1 and inbox(synced) == {}


@pytest.mark.parametrize("path", ["AGENTS.md", "ship"])
def test_guidance_and_skills_keep_their_private_text(synced, path):
    synced.share_skills({"ship/SKILL.md": "- Be kind.\n"})
    run("sync")
    file = synced.home / ("AGENTS.md" if path == "AGENTS.md" else ".codex/skills/ship/SKILL.md")
    own = file.read_text().replace("kind.\n", f"kind.\n{PRIVATE}")
    file.write_text(own)
    send(path)
    assert states(synced) == ["open"]
    merge(synced.shared if path == "AGENTS.md" else synced.skills)
    run("sync")
    assert inbox(synced) == {} and file.read_text() == own


def test_a_deleted_branch_says_so_and_a_dropped_proposal_may_still_come_back(synced):
    write(synced.tree, {"a.md": edited(PRIVATE)})
    name, branch = send("a.md"), branch_of(synced.shared)
    assert [item["state"] for item in inbox(synced, fetch=False).values()] == ["open"]
    tip = git(synced.shared, "rev-parse", branch)
    git(synced.shared, "branch", "-qD", branch)
    assert states(synced) == ["branch-deleted"]
    assert "branch deleted, unmerged" in run("propose").out
    assert "already sent" in run("propose", "a.md", code=1).err
    run("propose", name, "--discard")
    run("propose", "a.md", "--dry-run")
    assert run("propose", "--json").json["sent"] == []
    git(synced.shared, "merge", "-q", tip)
    assert inbox(synced) == {}


def test_one_that_the_first_release_sent_is_listed_and_comes_back(synced):
    write(synced.tree, {"a.md": edited(PRIVATE)})
    [file] = synced.state.rglob(send("a.md"))
    old, removed = re.subn(r"(?m)^shared: .*\n", "", file.read_text())
    file.write_text(old)
    assert removed and states(synced) == ["open"]
    merge(synced.shared)
    assert inbox(synced) == {}


async def test_it_is_folded_away_uncounted_and_a_key_drops_it(synced):
    write(synced.tree, {"a.md": edited(PUBLIC)})
    send("a.md")
    run("accept", "--all")
    assert run("status", "--short").out.strip().endswith("clear")
    async with workbench(synced.tree) as desk:
        assert "[1 Inbox]" in desk.text and "+ Sent proposals (1)" in desk.text
        await desk.press("enter", "j")
        assert "as the branch hive-mind/" in desk.words and "x drop" in desk.words
        await desk.press("x")
        assert "Sent proposals" not in desk.text
        await desk.press("u")
        assert "Sent proposals (1)" in desk.text


@pytest.mark.parametrize("change", ["runs", "stops running", "empty file", "empty file goes"])
def test_a_proposal_that_changes_no_line_is_listed_until_it_is_merged(synced, change):
    files = {"ship/SKILL.md": "Ship.\n", "ship/go b.sh": "echo\n", "ship/tool": "echo\n"}
    (write(synced.skills, files | {"ship/empty": ""}) / "ship/tool").chmod(0o755)
    synced.share_skills({})
    run("sync")
    skill = synced.home / ".codex/skills/ship"
    {
        "runs": lambda: (skill / "go b.sh").chmod(0o755),
        "stops running": lambda: (skill / "tool").chmod(0o644),
        "empty file": (skill / "__init__.py").touch,
        "empty file goes": (skill / "empty").unlink,
    }[change]()
    send("ship")
    synced.share_skills({"other/SKILL.md": "Other.\n"})
    assert len(states(synced)) == 1
    merge(synced.skills)
    assert states(synced) == []
