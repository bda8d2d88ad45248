import stat

import pytest

from machines import DISKS, LOGS, Machine, bare_repository, everything_in, joined, sync_all
from support import commit, git, write

ROUTER = "# Router\n\nThe spare key lies under the third flowerpot.\n"
INDEX = (
    "# Memory\n\n- [Logs](logs.md) — how long\n"
    "- [Router](credentials/router.md) — admin is on the blue sticker\n"
    "- [Disks](disks.md) — by label\n"
)
TREE = {"MEMORY.md": INDEX, "logs.md": LOGS, "disks.md": DISKS, "credentials/router.md": ROUTER}


@pytest.fixture
def homely(tmp_path):
    return joined(tmp_path, "laptop", "server", notes=TREE)


def has_left(machine):
    everything = everything_in(machine.remote)
    return any(word in everything for word in (b"flowerpot", b"sticker", b"router"))


def mode_of(machine, path):
    return stat.S_IMODE((machine.tree / path).stat().st_mode)


def test_an_archived_page_stays_home(homely):
    laptop, server = homely
    laptop.run("move", "credentials/router.md", "archive/credentials/router.md")
    sync_all(laptop, server)
    assert not has_left(laptop) and not laptop.sync()["mirror"]["waiting"]


def test_a_move_that_would_let_it_travel_says_so_and_waits(homely):
    laptop, server = homely
    said = laptop.run("move", "credentials/router.md", "router.md", "--dry-run").out
    assert "stays on this machine" in said
    laptop.run("move", "credentials/router.md", "router.md")
    sync_all(laptop, server)
    assert not has_left(laptop) and laptop.inbox["router.md"]["kind"] == "mirror-secret"


@pytest.mark.parametrize("gone", [{}, {"credentials/router.md": None}], ids=["cp", "mv"])
def test_a_copy_made_in_a_shell_waits_too(homely, gone):
    laptop, server = homely
    laptop.write({"net.md": ROUTER} | gone)
    sync_all(laptop, server)
    assert b"flowerpot" not in everything_in(laptop.remote)
    laptop.write({"net.md": ROUTER + "\nAnd more.\n"})
    sync_all(laptop, server)
    assert b"flowerpot" not in everything_in(laptop.remote)


def test_a_move_home_says_that_the_others_lose_it(homely):
    said = homely[0].run("move", "logs.md", "state/logs.md", "--dry-run").out
    assert "the others will lose it" in said


def test_the_index_travels_without_the_entries_of_pages_that_stay(homely):
    laptop, server = homely
    assert not has_left(laptop)
    server.run("check")
    server.write({"MEMORY.md": server.notes["MEMORY.md"].replace("by label", "never by device")})
    sync_all(server, laptop)
    assert laptop.notes["MEMORY.md"] == INDEX.replace("by label", "never by device")
    assert not has_left(laptop)


def test_each_machine_keeps_its_own_entries_through_a_conflict(homely):
    laptop, server = homely
    own = "- [Host](state/host.md) — two cores\n"
    index = server.notes["MEMORY.md"].replace("how long", "a month")
    server.write({"state/host.md": "# Host\n", "MEMORY.md": index + own}).sync()
    laptop.write({"MEMORY.md": INDEX.replace("how long", "a week")}).sync()
    laptop.run("resolve", "MEMORY.md", "--take-other")
    sync_all(laptop, server)
    assert laptop.notes["MEMORY.md"] == INDEX.replace("how long", "a month")
    assert server.notes["MEMORY.md"] == index + own and not has_left(laptop)


def test_a_private_note_is_private_everywhere_and_under_any_name(pair):
    laptop, server = pair
    laptop.write({"diary.md": "# Diary\n\nOnly for me.\n"})
    for path in ("diary.md", "logs.md"):
        (laptop.tree / path).chmod(0o600)
    sync_all(laptop, server)
    assert mode_of(server, "diary.md") == mode_of(server, "logs.md") == 0o600
    (server.tree / "diary.md").rename(server.tree / "journal.md")
    sync_all(server, laptop)
    assert mode_of(laptop, "journal.md") == 0o600 and mode_of(server, "disks.md") == 0o644


def test_a_rename_from_elsewhere_does_not_widen_a_note(pair):
    laptop, server = pair
    (server.tree / "logs.md").chmod(0o600)
    (laptop.tree / "logs.md").rename(laptop.tree / "retention.md")
    laptop.sync()
    server.sync()
    assert mode_of(server, "retention.md") == 0o600


def test_a_lesson_that_nobody_approved_waits_where_approval_is_on(pair, monkeypatch):
    laptop, server = pair
    lesson = ("note", "add", "--kind", "gotcha", "--global", "--agent", "codex")
    laptop.run(*lesson, "Migrate before the tests.")
    laptop.sync()
    monkeypatch.setenv("NOTEDESK_APPROVAL", "true")
    [waiting] = server.sync()["mirror"]["waiting"]
    assert "Migrate" not in server.run("brief").out
    server.run("resolve", waiting["path"], "--take-other")
    assert "Migrate" in server.run("brief").out


def test_what_the_project_ignores_stays_home(tmp_path):
    laptop = Machine(tmp_path / "laptop", bare_repository(tmp_path / "remote.git"), tree="p/notes")
    commit(laptop.tree.parent, {".gitignore": "*.local.md\nnotes/private/\n"})
    laptop.write({"a.md": "Open", "b.local.md": "Hidden", "private/c.md": "Hidden"})
    assert laptop.join("--json").json["mirror"]["sent"] == ["a.md"]
    assert b"Hidden" not in everything_in(laptop.remote)


def test_a_tree_that_git_tracks_is_joined_only_on_a_yes(tmp_path):
    laptop = Machine(tmp_path / "laptop", bare_repository(tmp_path / "remote.git"))
    commit(laptop.tree, {"a.md": "A"})
    assert "checkout" in laptop.join(code=1).err and not git(laptop.remote, "for-each-ref")
    assert laptop.join("--yes", "--json").json["mirror"]["sent"] == ["a.md"]


def test_a_page_that_was_appended_to_a_note_waits(homely):
    homely[0].write({"logs.md": LOGS + ROUTER}).sync()
    assert b"flowerpot" not in everything_in(homely[0].remote)


@pytest.mark.parametrize(
    "entry",
    [
        "- [Box][r] on the sticker\n\n[r]: credentials/router.md\n",
        "- credentials/router.md - on the sticker\n",
        "[Box](credentials/router.md): on the sticker\n",
        "### [Box](credentials/router.md)\n\nOn the sticker.\n",
    ],
)
@pytest.mark.parametrize("page", ["MEMORY.md", "README.md"])
def test_an_entry_of_any_form_stays(tmp_path, entry, page):
    index = f"# Notes\n\nSome words.\n\nAnd more.\n\n{entry}\n- [Logs](logs.md)\n"
    notes = {page: index, "logs.md": LOGS, "disks.md": DISKS, "credentials/router.md": ROUTER}
    laptop, server = joined(tmp_path, "laptop", "server", notes=notes)
    sync_all(server.write({page: server.notes[page] + "- [Disks](disks.md)\n"}), laptop)
    assert not has_left(laptop) and laptop.notes[page] == index + "- [Disks](disks.md)\n"


def test_credentials_stay_wherever_they_are_filed(tmp_path):
    folders = ("archive/2026/credentials", "_archive/state", "Archive/ledger", "x/credentials")
    notes = {f"{folder}/router.md": ROUTER for folder in folders} | {"x/state/a.md": "A"}
    _, server = joined(tmp_path, "laptop", "server", notes=notes)
    assert set(server.notes) == {"x/state/a.md"}


def test_what_the_persons_own_git_ignores_stays_home(tmp_path):
    laptop = Machine(tmp_path / "laptop", bare_repository(tmp_path / "remote.git"), tree="p/notes")
    commit(laptop.tree.parent, {})
    write(laptop.home, {".config/git/ignore": "*.local.md\n"})
    laptop.write({"a.md": "Open", "b.local.md": "Hidden"})
    assert laptop.join("--json").json["mirror"]["sent"] == ["a.md"]
