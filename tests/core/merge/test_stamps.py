"""What tools write into a header for their own records never makes a conflict."""

import random

import pytest
import yaml

from machines import joined, sync_all
from notedesk.core.text.markdown.stamp_keys import UPDATE_KEYS
from notedesk.core.text.merge.markers import Markers, render
from notedesk.core.text.merge.three_way import merge_texts
from support import commit, git, run, write

BODY = "\nKeep logs for 7 days.\n\nThe disk is mounted by label.\n\nAsk before a restart.\n"
OURS, THEIRS = BODY.replace("7 days", "9 days"), BODY.replace("a restart", "any restart")
BOTH = OURS.replace("a restart", "any restart")
PLAIN = "---\nname: logs\ndescription: About logs\ntype: project\n---\n"


def note(hour, body=BODY, description="About logs", kind="project"):
    return (
        f"---\nname: logs\ndescription: {description}\nmetadata: \n  node_type: memory\n"
        f"  type: {kind}\n  originSessionId: session-{9 - hour}\n"
        f"  modified: 2026-03-01T0{hour}:00:00.000Z\n---\n{body}"
    )


def headed(header, body=BODY):
    return f"---\n{header}\n---\n{body}"


def merged(local, base, shared):
    text = merge_texts(local, base, shared).text
    assert merge_texts(shared, base, local).text == text
    return text


@pytest.mark.parametrize("base", [note(1), PLAIN + BODY, BODY], ids=["stamped", "plain", "bare"])
def test_edits_to_different_paragraphs_merge_with_the_later_stamps(base):
    assert merged(note(2, OURS), base, note(3, THEIRS)) == note(3, BOTH)


@pytest.mark.parametrize("base", [note(1), PLAIN + BODY], ids=["stamped", "plain"])
@pytest.mark.parametrize("edit", [{"kind": "feedback"}, {"description": "Logs and disks"}])
def test_an_edit_beside_the_stamps_is_kept(base, edit):
    assert merged(note(2, **edit), base, note(3, THEIRS)) == note(3, THEIRS, **edit)


def test_an_edit_by_hand_follows_its_key_under_metadata():
    by_hand = PLAIN.replace("project", "feedback").replace("About", "On") + OURS
    expected = note(3, BOTH, "On logs", "feedback")
    assert merged(by_hand, PLAIN + BODY, note(3, THEIRS)) == expected


@pytest.mark.parametrize("key", [*UPDATE_KEYS, "lastUpdated", "updatedAt", "date modified"])
def test_other_tools_stamps(key):
    base, local, shared = (f"title: Logs\n{key}: 2026-03-0{day}" for day in (1, 3, 2))
    assert merged(headed(local, OURS), headed(base), headed(shared, THEIRS)) == headed(local, BOTH)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2026-03-01T12:00:00+09:00", "2026-03-01T08:00:00Z"),
        ("'2026-03-01'", '"2026-03-01 00:30"'),
        ("2026/03/01", "2026-03-02 10:00:00 +0100"),
        ("1772000000999", "1772000001"),
    ],
)
def test_times_are_compared_as_times(earlier, later):
    local, base, shared = (headed(f"updated: {time}") for time in (earlier, "2020-01-01", later))
    assert merged(local, base, shared) == shared


def test_a_stamp_added_at_two_places_is_there_once():
    base = "a: 1\nb: 2\nc: 3"
    local = headed(f"modified: 2026-03-05\n{base}")
    shared = headed(f"{base}\nmetadata:\n  modified: 2026-03-02")
    assert merged(local, headed(base), shared).count("modified") == 1
    assert "2026-03-05" in merged(local, headed(base), shared)


@pytest.mark.parametrize("base", [note(1), PLAIN + BODY, None], ids=["stamped", "plain", "none"])
def test_a_real_conflict_stays_one_without_the_stamps(base):
    merge = merge_texts(note(3, kind="user"), base, note(2, kind="feedback"))
    [contest] = [hunk for hunk in merge.hunks if hunk.is_open]
    assert (contest.local, contest.shared) == ("  type: user\n", "  type: feedback\n")
    assert render(merge, Markers(), favour="theirs")[0] == note(3, kind="feedback")


def test_the_same_stamp_added_at_two_places_is_there_once():
    base, stamp = "a: 1\nb: 2\nc: 3", "updated: 2026-03-05"
    text = merged(headed(f"{stamp}\n{base}"), headed(base), headed(f"{base}\n{stamp}"))
    assert text.count(stamp) == 1


def test_with_no_base_only_the_stamps_are_settled():
    assert merged(note(2), None, note(3)) == note(3)
    assert merged(PLAIN + BODY, None, note(3)) == note(3)
    assert merged(BODY, None, headed("updated: 2026-03-01")) == headed("updated: 2026-03-01")
    assert merge_texts(note(2, OURS), None, note(3)).open_count == 1


@pytest.mark.parametrize(
    "shape",
    [
        "# A\n\nmodified: {}\n",
        "# A\n\n```yaml\n---\nmodified: {}\n---\n```\n",
        "---\nname: a\n---\n\n---\nmodified: {}\n---\n",
        "---\n\nSome prose.\n\nmodified: {}\n\n---\n",
        "---\nexample: |\n  modified: {}\n---\n",
        "---\nmetadata:\n  release:\n    modified: {}\n---\n",
        "---\nupdated: {} after the outage\n---\n",
        "---\nupdated: {} # by hand\n---\n",
        "---\ncreated: {}\n---\n",
    ],
)
def test_what_only_looks_like_a_stamp_is_left_to_a_person(shape):
    assert merged(*(shape.format(f"2026-03-0{day}") for day in (2, 1, 3))) is None


def test_a_comment_under_a_stamp_outlives_it():
    local, shared = headed("updated: 2026-03-02\n# Ask Sam"), headed("updated: 2026-03-03")
    expected = headed("updated: 2026-03-03\n# Ask Sam")
    assert merged(local, headed("updated: 2026-03-01"), shared) == expected


def test_a_removed_header_is_not_contested_by_a_stamp():
    assert merged(OURS, note(1), note(2, THEIRS)) == BOTH
    assert merged(OURS, note(1), note(2, description="New")) is None


def test_any_stamped_headers_merge_to_one_valid_header():
    chance = random.Random(1)

    def side(**edits):
        stamps = {
            "modified": f"2026-03-0{chance.randint(1, 3)}",
            "originSessionId": chance.choice("ab"),
        }
        pairs = {"name": "a", "type": "b"} | edits
        pairs |= {key: value for key, value in stamps.items() if chance.random() < 0.8}
        keys = chance.sample(sorted(pairs), len(pairs))
        nested = {key: pairs.pop(key) for key in keys if key != "name" and chance.random() < 0.5}
        pairs = {key: pairs[key] for key in keys if key in pairs}
        return pairs | ({"metadata": nested} if nested else {})

    def text(header, body):
        return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n{body}"

    for _ in range(100):
        sides = [text(side(type="new"), OURS), text(side(), BODY), text(side(name="new"), BODY)]
        sides[0] = sides[0].replace("---\n", "---\nupdated: 2026-04-01\n", 1)
        sides[2] = sides[2].replace("---\n", "---\nupdated: 2026-04-02\n", 1)
        _, header, body = merged(*sides).split("---\n")
        found = yaml.safe_load(header)
        found |= found.pop("metadata", {})
        assert (found["name"], found["type"], body) == ("new", "new", OURS), sides
        assert header.count("\n") - ("metadata" in header) == len(found), sides


def test_mirrored_machines_converge(tmp_path):
    one, two = joined(tmp_path, "one", "two", notes={"logs.md": note(1)})
    one.write({"logs.md": note(3, OURS)})
    two.write({"logs.md": note(2, THEIRS, kind="feedback")})
    sync_all(one, two)
    assert one.notes["logs.md"] == two.notes["logs.md"] == note(3, BOTH, kind="feedback")


def test_sync_merges_what_shared_added_and_stamped(site):
    site.diverge("a.md", note(1), note(2, OURS), note(3, BODY + "\nMore.\n"))
    run("sync")
    assert site.read("a.md") == note(3, OURS + "\nMore.\n")


def test_a_first_sync_settles_notes_that_differ_only_in_stamps(site):
    site.share({"a.md": note(3)})
    write(site.tree, {"a.md": note(2)})
    run("sync")
    run("resolve", "a.md", "--merge")
    assert site.read("a.md") == note(3)


def test_a_skills_stamps_merge(site):
    site.share({})
    site.share_skills({"logs/SKILL.md": note(1)})
    run("sync")
    skill = write(site.home / ".codex/skills/logs", {"SKILL.md": note(3, OURS)})
    site.share_skills({"logs/SKILL.md": note(2, THEIRS)})
    run("sync")
    run("resolve", "logs", "--merge")
    assert (skill / "SKILL.md").read_text() == note(3, BOTH)


def test_merge_file_keeps_windows_line_endings(tmp_path):
    sides = {"l": note(3, OURS).replace("\n", "\r\n"), "b": note(1), "s": note(2, THEIRS)}
    write(tmp_path, sides)
    run("merge-file", *(tmp_path / name for name in sides))
    assert (tmp_path / "l").read_bytes().decode() == note(3, BOTH).replace("\n", "\r\n")


@pytest.mark.parametrize("is_committed", [False, True], ids=["git stopped", "markers left"])
def test_gits_conflict_over_stamps_merges(tmp_path, is_committed):
    tree = tmp_path / "notes"
    first = commit(tree, {"a.md": note(1)})
    theirs = commit(tree, {"a.md": note(3, THEIRS)})
    git(tree, "reset", "-q", "--hard", first)
    commit(tree, {"a.md": note(2, OURS)})
    with pytest.raises(Exception, match="merge"):
        git(tree, "merge", theirs)
    if is_committed:
        git(tree, "commit", "-qam", "With markers")
    run("resolve", "a.md", "--merge", "--tree", tree)
    assert (tree / "a.md").read_text() == note(3, BOTH)


COPY = "a.sync-conflict-20260102-030405-ABCDEF7.md"


@pytest.mark.parametrize(
    ("reviewed", "local", "copy", "expected"),
    [
        (note(1), note(3, OURS), note(2, THEIRS), note(3, BOTH)),
        (note(3), note(3), note(2, BODY + "\nMore.\n"), note(3, BODY + "\nMore.\n")),
    ],
    ids=["reviewed before", "reviewed since"],
)
def test_a_sync_tools_copy_merges(tmp_path, reviewed, local, copy, expected):
    tree = write(tmp_path / "notes", {"a.md": reviewed})
    run("accept", "--all", "--tree", tree, code=None)
    write(tree, {"a.md": local, COPY: copy})
    run("resolve", "a.md", "--merge", "--tree", tree)
    assert (tree / "a.md").read_text() == expected


@pytest.mark.parametrize("flag", ["--take-other", "--take-shared"])
def test_the_other_side_is_taken_by_either_name(tmp_path, flag):
    tree = write(tmp_path / "notes", {"a.md": note(3, OURS), COPY: note(2, THEIRS)})
    run("resolve", "a.md", flag, "--tree", tree)
    assert (tree / "a.md").read_text() == note(2, THEIRS)
