"""An agent edits, renames and links at random, while a person reviews, retires and undoes.

Every line is written once, so a text says where each of its lines came from.
"""

import os
import random
import re
import time
from contextlib import suppress
from itertools import count

import pytest

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.curate.actions import NoteActions
from notedesk.core.desk.undoing import undo_plan
from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from notedesk.core.store.undo import History
from notedesk.core.store.versions import VersionStore
from notedesk.core.text.merge.model import Side
from support import contents, host_of, write

INDEX = "MEMORY.md"


def ids(*contents):
    return {found for content in contents for found in re.findall(r"L\d+x", text_of(content))}


def written_by(entry):
    return [step.after for step in entry.steps if step.after]


class Model:
    def __init__(self, tree, seed):
        self.tree, self.rng, self.numbers = tree, random.Random(seed), count()
        self.project = write(tree.parent / "project", {"guide.md": self.note()})
        notes = {self.name(): self.note() for _ in range(4)}
        write(tree, notes | {INDEX: b"# Index\n\n" + b"".join(map(self.entry, notes))})
        self.host = host_of(tree)
        self.read = self.present()  # lines that the person was shown, and let stand
        self.added_by = {}  # the lines that each of the person's steps brought into a file
        self.done = []
        self.changes()
        time.sleep(0.02)  # file times move in ticks

    def name(self):
        return f"{self.rng.choice(['', 'sub/'])}n{next(self.numbers)}.md"

    def line(self):
        words = ("".join(self.rng.choices("bcdfghklmnprstvz", k=7)) for _ in range(3))
        return " ".join([f"L{next(self.numbers)}x", *words]).encode()

    def note(self):
        return b"\n\n".join(self.line() for _ in range(6)) + b"\n"

    def entry(self, path):
        return f"- [Note]({path}) - ".encode() + self.line() + b"\n"

    def notes(self):
        return sorted(
            p for p in contents(self.tree).keys() - {INDEX} if not (self.tree / p).is_symlink()
        )

    def present(self):
        return ids(*contents(self.tree).values(), *contents(self.project).values())

    def accepted(self):
        return ids(*map(self.review.text_before, self.review.accepted.hashes()))

    def changes(self):
        self.snapshot = take_snapshot(self.host)
        self.review = self.snapshot.review
        return [item for item in self.snapshot.items if item.group.is_change]

    def agent_edits(self):
        file = self.tree / self.rng.choice(self.notes())
        lines = file.read_bytes().rstrip(b"\n").split(b"\n\n")
        for _ in range(self.rng.randint(1, 3)):
            taken = lines.pop(self.rng.randrange(len(lines))) if lines[1:] else self.line()
            new = self.line() + self.rng.choice([b"", b"", b"", b" \xe9"])
            for line in self.rng.sample([taken, new, self.line()], self.rng.randint(0, 2)):
                lines.insert(self.rng.randint(0, len(lines)), line)
        file.write_bytes(b"\n\n".join(lines) + b"\n")

    def agent_adds(self):
        name, index = self.name(), contents(self.tree)[INDEX]
        write(
            self.tree, {name: self.note(), INDEX: index + self.entry(name) * self.rng.randint(0, 1)}
        )

    def agent_deletes(self):
        (self.tree / self.rng.choice(self.notes())).unlink()

    def agent_renames(self):
        old, new = self.tree / self.rng.choice(self.notes()), self.tree / self.name()
        os.renames(old, new)
        if self.rng.random() < 0.5:
            old.parent.mkdir(parents=True, exist_ok=True)
            old.symlink_to(new)

    def agent_links_the_project(self):
        (self.tree / f"docs{next(self.numbers)}").symlink_to(self.project)

    def sides(self, item):
        old = item.facts["renamedFrom"] or item.path
        return ids(self.review.text_before(old)), ids(self.review.watched.content(item.path))

    def carry_out(self, plan, may_go=()):
        before, guide, accepted = self.present(), contents(self.project), self.accepted()
        entry = apply(self.host, self.snapshot.completed(plan))
        self.added_by[entry.id] = ids(*(c.after for c in plan.writes)) - before
        assert before - self.present() <= set(may_go), self.done
        if not (plan.accepts or plan.undoes):  # or else a later revert would lose them
            # A new note's entry goes with it, and is shown with it.
            new = (self.sides(item)[1] for item in self.changes() if item.kind == "added")
            assert accepted & before <= self.accepted().union(*new), (plan.title, self.done)
        assert contents(self.project).keys() == guide.keys(), self.done

    def accept(self):
        for item in self.one_of(self.changes()):
            self.read |= self.sides(item)[1]
            self.carry_out(item.choice("apply").plan(Answer()))

    def revert(self):
        for item in self.one_of(self.changes()):
            accepted, now = self.sides(item)
            shown_elsewhere = {
                line
                for path in self.review.accepted.hashes().keys() - self.review.differing.keys()
                for line in ids(self.review.watched.content(path))
            }
            self.carry_out(item.choice("dismiss").plan(Answer()), now - accepted - shown_elsewhere)

    def revert_by_change(self):
        items = (i for i in self.changes() if i.by_change and i.by_change.can_be_drafted())
        for item in self.one_of(items):
            draft, (accepted, now) = item.by_change.draft(), self.sides(item)
            for hunk in draft.changes:
                draft.take(hunk, self.rng.choice(list(Side)))
            plan = item.by_change.plan(draft, Answer())
            self.carry_out(plan, now - accepted)
            self.read |= ids(plan.changes[0].after)

    def reshape(self):
        self.changes()
        one, other = self.rng.sample(self.notes(), 2)
        actions = NoteActions(self.snapshot, one)
        acts = [lambda: actions.fold(other)] * 3 + [actions.pin, actions.archive]
        self.carry_out(self.rng.choice([*acts, lambda: actions.move(self.name())])())

    def retire(self):
        self.changes()
        actions = NoteActions(self.snapshot, self.rng.choice(self.notes()), why="Over")
        self.carry_out(self.rng.choice([actions.retire, actions.archive])())

    def restore(self):
        self.changes()
        for path in self.one_of(sorted(self.snapshot.tree.ended)):
            self.carry_out(NoteActions(self.snapshot, path).restore())

    def undo(self):
        history = History(self.host)
        entry = self.rng.choice([history.to_undo, history.to_undo, history.to_redo])()
        plan = history.inverse(entry)
        written = ids(*(change.before for change in plan.writes))
        self.carry_out(plan, written - ids(*(change.after for change in plan.writes)))
        assert self.added_by[entry.id].isdisjoint(ids(*(c.after for c in plan.writes))), self.done

    def undo_an_earlier_one(self):
        history = History(self.host)
        for entry in self.one_of(e for e in history.entries[-6:] if e.steps):
            plan = undo_plan(self.host, history, entry)
            self.carry_out(plan, ids(*map(VersionStore(self.host).get, written_by(entry))))

    def one_of(self, items):
        items = list(items)
        return self.rng.sample(items, min(len(items), 1))

    def step(self):
        agents = [self.agent_edits] * 4 + [self.agent_adds, self.agent_renames, self.agent_deletes]
        persons = [self.accept, self.revert, self.revert_by_change, self.reshape, self.undo] * 2
        persons += [self.undo_an_earlier_one] * 2
        step = self.rng.choice(
            [*agents, *persons, *[self.retire, self.restore] * 2, self.agent_links_the_project]
        )
        step = step if len(self.notes()) > 2 else self.agent_adds
        with suppress(NotedeskError):  # a refusal loses nothing
            step()
            self.done.append(step.__name__)
        waiting = {item.path for item in self.changes()}
        for path in self.review.accepted.hashes():
            assert ids(self.review.text_before(path)) <= self.read, (path, self.done)
        for path, content in contents(self.tree).items():
            assert ids(content) <= self.read or path in waiting, (path, self.done)


@pytest.mark.parametrize("share", range(4))
def test_no_line_is_lost_and_no_unread_line_becomes_accepted(home, thorough, share):
    done = set()
    for seed in range(share, 100 if thorough else 8, 4):
        model = Model(home / str(seed) / "notes", seed)
        for _ in range(50):
            model.step()
        done.update(model.done)
    assert {"accept", "revert", "revert_by_change", "reshape", "retire", "restore", "undo"} <= done
    assert "undo_an_earlier_one" in done
