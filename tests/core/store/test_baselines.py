from typing import NamedTuple

import pytest

from notedesk.core.base.state_folder import Stored
from notedesk.core.store import journal, tracks
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.baselines import Baselines
from notedesk.core.store.first_sight import FirstTexts
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Actor, Change, Plan
from notedesk.core.store.undo import History
from support import contents, host_of, write


class Counted(NamedTuple):
    hash: str | None
    writes: int


class Writes(Baselines[Counted]):
    """A whole track. It knows nothing of undo."""

    name, row = "writes", Counted

    def sees(self, entry):
        return entry.by is Actor.PERSON

    def moves(self, standing):
        for step in standing.entry.steps:
            yield "all", Counted(step.after, (self.get("all") or (None, 0))[1] + 1)


@pytest.fixture
def host(tree, monkeypatch):
    monkeypatch.setattr(tracks, "TRACKS", (*tracks.TRACKS, Writes))
    return host_of(tree)


def create(host, name, by=Actor.PERSON):
    return apply(host, Plan(name, (Change(host.tree / name, name, None, name.encode()),), by=by))


def undo(host, entry):
    return apply(host, History(host).inverse(entry))


def counts(host):
    return [row.writes for row in Writes(host).past("all")]


def test_plans_move_a_track_and_undo_moves_it_back_in_any_order(host):
    first, second, third = (create(host, name) for name in "abc")
    undone = undo(host, first)
    assert Writes(host).get("all") == (third.steps[0].after, 2) and counts(host) == [1, 2]
    undo(host, third)
    assert Writes(host).get("all") == (second.steps[0].after, 1)
    undo(host, undone)
    assert Writes(host).get("all") == (second.steps[0].after, 2)


def test_undoing_what_a_track_does_not_see_moves_nothing(host):
    undo(host, create(host, "a", Actor.AGENT))
    assert counts(host) == []


def test_a_reading_reads_no_journal_entry(host, monkeypatch):
    undo(host, [create(host, name) for name in "abc"][1])
    monkeypatch.setattr(journal, "_read_finished", None)
    recover(host)
    assert [track(host).rows() for track in tracks.TRACKS][-1]["all"].writes == 2


@pytest.mark.parametrize("asked", [3, 100])
def test_rows_read_singly_are_those_of_a_whole_reading(host, monkeypatch, asked):
    keys = [*map(str, range(asked)), "all"]
    Writes(host).note({key: Counted(key, 0) for key in keys[1:]})
    first = create(host, "a")
    create(host, "b")
    monkeypatch.setattr(tracks, "catch_up", lambda _: None)
    undo(host, first)
    whole, locked = Writes(host), Writes(host, is_locked=True)
    assert whole.get("all").writes == 1
    assert list(map(locked.get, keys)) == list(map(whole.get, keys))
    assert locked.rows() == whole.rows()


def test_a_plan_reads_only_its_own_rows(host, monkeypatch):
    Writes(host).note({"other": Counted("x", 0)})
    with monkeypatch.context() as watched:
        watched.setattr(Baselines, "_all", None)
        read = []
        watched.setattr(Baselines, "_set", lambda _, key, *row: read.append(key))
        create(host, "a")
    assert "other" not in read and counts(host) == [1]


def test_an_entry_that_a_kill_left_unsaved_counts_and_reading_it_writes_nothing(host, monkeypatch):
    first = create(host, "a")
    with monkeypatch.context() as killed:
        killed.setattr(tracks, "catch_up", lambda _: None)
        create(host, "b")
        create(host, "c")
        undo(host, first)
    before = contents(host.state)
    assert counts(host) == [1, 2] and contents(host.state) == before
    recover(host)
    assert counts(host) == [1, 2] and contents(host.state) != before


def test_an_entry_that_takes_the_number_of_a_removed_one_is_followed(host):
    create(host, "a")
    create(host, "b")
    max((host.state / "journal").iterdir()).unlink()
    assert create(host, "c").steps[0].after == Writes(host).get("all").hash
    assert counts(host) == [1, 2]


def test_later_entries_go_on_from_what_was_seen(host):
    create(host, "a")
    create(host, "b")
    odd = "caf\udce9.md"
    with own_lock(host):
        Writes(host).note({"all": Counted(None, 10), odd: Counted(None, 0)}, since=1)
    assert counts(host) == [10, 11] and odd in Writes(host).seen()


def test_a_first_sight_gives_back_its_texts_however_many_it_deflated(tree):
    texts = {f"{n}.md": f"# Note {n}\n" + "Keep 7 days.\n" * 150_000 for n in range(4)}
    write(tree, texts)
    first = FirstTexts(host := host_of(tree))
    copied = first.copy((name, tree / name) for name in texts)
    assert {name: first.text(hash_).decode() for name, (hash_, _) in copied.items()} == texts
    assert (host.state / Stored.FIRST_SIGHT).stat().st_size < sum(map(len, texts.values())) * 0.6
