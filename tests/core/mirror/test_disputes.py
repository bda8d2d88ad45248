import pytest

from machines import DISKS, LOGS, joined, sync_all
from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from notedesk.core.text.merge.model import Side
from support import TOKEN, workbench

MONTH, YEAR = (LOGS.replace("7 days", span) for span in ("a month", "a year"))
STAMPED = "---\nname: logs\nmetadata:\n  modified: {}\n---\n{}\n\nBetween.\n\n{}\n"


@pytest.fixture
def disputed(tmp_path, key):
    """The server was second."""
    notes = {"logs.md": LOGS, "disks.md": DISKS}
    laptop, server, desk = joined(tmp_path, "laptop", "server", "desk", key=key, notes=notes)
    laptop.write({"logs.md": MONTH})
    server.write({"logs.md": YEAR})
    sync_all(laptop, server, desk)
    return laptop, server, desk


def is_in_conflict(machine):
    return machine.inbox.get("logs.md", {}).get("subject") == "mirror"


def test_every_machine_shows_it_and_briefs_mark_the_note(disputed):
    for machine, other in zip(disputed, ("server", "laptop", "server"), strict=True):
        assert machine.inbox["logs.md"]["machine"] == other
        assert "in conflict with another machine" in machine.run("brief").out


@pytest.mark.parametrize(
    ("settler", "choice", "text"),
    [(0, "--keep-local", MONTH), (1, "--keep-local", YEAR), (2, "--take-other", YEAR)],
)
def test_any_machine_settles_it_for_all(disputed, settler, choice, text):
    disputed[settler].run("resolve", "logs.md", choice)
    assert not is_in_conflict(disputed[settler])
    sync_all(disputed[settler], *disputed)
    for machine in disputed:
        assert machine.notes["logs.md"] == text and not is_in_conflict(machine)
        assert "in conflict" not in machine.run("brief").out


def test_a_line_added_meanwhile_outlasts_a_settlement_elsewhere(disputed):
    laptop, server, _ = disputed
    server.write({"logs.md": YEAR + "- Ship them to the archive\n"})
    laptop.run("resolve", "logs.md", "--keep-local")
    sync_all(*disputed)
    assert laptop.notes["logs.md"] == MONTH + "- Ship them to the archive\n"
    assert not any(map(is_in_conflict, disputed))


def test_a_later_unrelated_line_is_no_part_of_the_conflict(disputed):
    laptop, server, desk = disputed
    laptop.write({"logs.md": MONTH + "- Ship them to the archive\n"})
    sync_all(*disputed)
    assert "archive" in desk.notes["logs.md"] and is_in_conflict(laptop)
    [change] = server.run("diff", "logs.md", "--json").json["changes"][:1]
    assert "archive" not in change["shared"]
    laptop.run("resolve", "logs.md", "--take-other")
    sync_all(*disputed)
    assert server.notes["logs.md"] == YEAR + "- Ship them to the archive\n"


def test_the_side_that_loses_keeps_its_other_lines_which_stay_unread(disputed):
    laptop, server, _ = disputed
    sync_all(server.write({"logs.md": YEAR + "- A later lesson\n"}), laptop)
    laptop.run("resolve", "logs.md", "--keep-local")
    sync_all(*disputed)
    assert laptop.notes["logs.md"] == server.notes["logs.md"] == MONTH + "- A later lesson\n"
    assert laptop.inbox["logs.md"]["added"] == 1


def test_two_settlements_that_disagree_are_a_conflict_again(disputed):
    laptop, server, _ = disputed
    laptop.run("resolve", "logs.md", "--take-other")
    server.run("resolve", "logs.md", "--take-other")
    sync_all(*disputed)
    texts = {machine.notes["logs.md"] for machine in disputed}
    assert len(texts) == 1 or all(map(is_in_conflict, disputed))


def test_a_decision_that_a_sync_has_overtaken_moves_no_base(disputed):
    laptop, server, _ = disputed
    [shown] = (item for item in take_snapshot(server.host).items if item.path == "logs.md")
    late = shown.merge.take(Side.LOCAL, Answer())
    laptop.run("resolve", "logs.md", "--take-other")
    sync_all(laptop, server)
    apply(server.host, late)
    laptop.write({"logs.md": MONTH})
    sync_all(laptop, server)
    assert laptop.notes["logs.md"] == server.notes["logs.md"] == MONTH


def test_a_settlement_can_be_undone_before_it_leaves(disputed):
    laptop, server, _ = disputed
    laptop.run("resolve", "logs.md", "--take-other")
    laptop.run("undo")
    sync_all(*disputed)
    assert (laptop.notes["logs.md"], server.notes["logs.md"]) == (MONTH, YEAR)
    assert all(map(is_in_conflict, disputed))


def test_a_side_with_a_secret_is_not_offered(pair):
    laptop, server = pair
    laptop.write({"logs.md": MONTH}).sync()
    assert not server.write({"logs.md": f"{YEAR}{TOKEN}\n"}).sync()["mirror"]["offered"]
    laptop.sync()
    assert "waits: logs.md (a conflict)" in laptop.run("mirror", "status").out
    assert "conflict elsewhere" in laptop.run("status", "--short").out


def test_status_lists_every_machine_and_what_waits_there(disputed):
    machines = disputed[2].run("mirror", "status", "--json").json["machines"]
    assert [machine["name"] for machine in machines] == ["desk", "laptop", "server"]
    assert all(machine["synced"] for machine in machines)
    assert machines[2]["waiting"] == [{"path": "logs.md", "why": "a conflict"}]


def test_a_stamp_on_each_write_makes_no_conflict(tmp_path):
    notes = {"a.md": STAMPED.format("2026-01-01T08:00:00Z", "One.", "Two.")}
    laptop, server = joined(tmp_path, "laptop", "server", notes=notes)
    laptop.write({"a.md": STAMPED.format("2026-01-03T08:00:00Z", "First.", "Two.")})
    server.write({"a.md": STAMPED.format("2026-01-02T08:00:00Z", "One.", "Second.")})
    sync_all(laptop, server)
    assert laptop.notes == {"a.md": STAMPED.format("2026-01-03T08:00:00Z", "First.", "Second.")}


async def test_one_key_accepts_what_a_person_accepted_elsewhere(pair):
    laptop, server = pair
    laptop.write({"logs.md": MONTH, "disks.md": None, "a.md": "# A\n", "b.md": "# B\n"})
    laptop.run("accept", "--all")
    sync_all(laptop.write({"b.md": "# B\n\nUnread.\n", "c.md": "# C\n"}), server)
    with server.at_home():
        async with workbench(server.tree) as desk:
            assert "Accepted on another machine" in desk.words
            await desk.press("j", "j", "A", "y")
    assert set(server.inbox) == {"b.md", "c.md"}
