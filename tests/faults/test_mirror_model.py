"""Three machines edit at random around one remote, with offline spells, races and kills.

Every line is written once, so the model knows what must be there in the end.
"""

import os
import random
import signal
import subprocess
import traceback
from collections import Counter
from itertools import count

import pytest

from machines import joined
from notedesk.core.desk.snapshot import read_snapshot
from notedesk.core.items import Answer
from notedesk.core.merge.model import Grade
from notedesk.core.store.apply import apply, recover
from notedesk.core.sync.run import sync

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

QUICK_SEEDS, ALL_SEEDS, STEPS = 3, 50, 70


def lines_of(text):
    return [line for line in text.splitlines() if line]


def start_sync(machine, killed_at=0):
    """In a process of its own, which dies just after that write to disk or start of git."""
    host = machine.host
    if child := os.fork():
        return child
    steps = count(1)

    def fatal(step):
        def stepped(*arguments, **options):
            result = step(*arguments, **options)
            if next(steps) == killed_at:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return stepped

    os.replace, subprocess.Popen = fatal(os.replace), fatal(subprocess.Popen)
    try:
        random.seed()
        run = sync(host)
        assert not run.failed, run.summary
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def finish(*children):
    ends = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
    assert set(ends) <= {0, -signal.SIGKILL}


class Model:
    def __init__(self, folder, seed, key):
        self.rng, self.numbers = random.Random(seed), count()
        self.written, self.removed, self.kept_by_a_person = set(), set(), set()
        notes = dict(self.new_note() for _ in range(5))
        self.machines = joined(folder, "laptop", "server", "desk", key=key, notes=notes)

    def words(self, amount):
        letters = ("".join(self.rng.choices("bcdfghjklmnpqrstvwz", k=5)) for _ in range(amount))
        return " ".join(letters)

    def new_line(self, form="- {}", words=3):
        self.written.add(line := form.format(self.words(words)))
        return line + "\n"

    def new_path(self):
        return f"{self.rng.choice(['', 'ops/', 'old/'])}note-{next(self.numbers)}.md"

    def new_note(self):
        """Its opening stays, by which it is known after a rename."""
        items = "".join(self.new_line() for _ in range(4))
        return self.new_path(), self.new_line("{}.", 60) + "\n" + items

    def some_note(self, machine):
        recover(machine.host)
        notes = sorted(note for note in machine.notes.items() if note[0].endswith(".md"))
        return self.rng.choice(notes) if notes else self.new_note()

    def add(self, machine):
        machine.write(dict([self.new_note()]))

    def edit(self, machine):
        path, text = self.some_note(machine)
        lines = text.splitlines(keepends=True)
        at = self.rng.randint(2, len(lines))
        gone, come = self.rng.choice([(0, 1), (0, 1), (1, 1), (1, 0)])
        self.removed.update(lines_of("".join(lines[at : at + gone])))
        lines[at : at + gone] = [self.new_line() for _ in range(come)]
        machine.write({path: "".join(lines)})

    def delete(self, machine):
        path, text = self.some_note(machine)
        self.removed.update(lines_of(text))
        (machine.tree / path).unlink(missing_ok=True)

    def rename(self, machine):
        path, text = self.some_note(machine)
        (machine.tree / path).unlink(missing_ok=True)
        machine.write({self.new_path(): text})

    def sync(self, machine):
        finish(start_sync(machine))

    def race(self, _):
        finish(*map(start_sync, self.machines))

    def kill(self, machine):
        finish(start_sync(machine, killed_at=self.rng.randint(1, 28)))

    def switch_network(self, machine):
        machine.go_offline() if machine.url.exists() else machine.go_online()

    def review(self, machine):
        """As a person who wants to lose nothing. Returns how many items there were."""
        snapshot = read_snapshot(machine.host)
        items = [*snapshot.conflicts, *snapshot.mirror.items()]
        for item in items:
            plan = self.settle(item.merge) if item.merge else item.choices[0].plan(Answer())
            apply(machine.host, plan)
        return len(items)

    def settle(self, conflict):
        local, _, remote = conflict.working.sides
        if conflict.needs_a_side:
            self.kept_by_a_person.update(lines_of((local or remote or b"").decode()))
            return conflict.write(local or remote, "Kept", Answer())
        draft = conflict.draft()
        for hunk in draft.undecided:
            if hunk.raw.grade is Grade.SUGGESTED:
                draft.accept(hunk)
            else:
                both = (hunk.raw.local + hunk.raw.shared).splitlines(keepends=True)
                draft.edit(hunk, "".join(dict.fromkeys(both)))
                self.kept_by_a_person.update(lines_of("".join(both)))
        return conflict.plan(draft, Answer())

    def play(self):
        weights = {
            self.edit: 12,
            self.add: 1,
            self.delete: 1,
            self.rename: 2,
            self.sync: 5,
            self.race: 2,
            self.kill: 4,
            self.switch_network: 1,
            self.review: 2,
        }
        for step in self.rng.choices(list(weights), list(weights.values()), k=STEPS):
            step(self.rng.choice(self.machines))

    def clear_inboxes(self):
        for machine in self.machines:
            machine.go_online()
        for _ in range(8):
            busy = 0
            for machine in self.machines:
                result = machine.sync()["mirror"]
                busy += self.review(machine) + len(result["sent"] + result["waiting"])
            if not busy:
                return
        raise AssertionError("the machines never came to rest")


def pytest_generate_tests(metafunc):
    thorough = metafunc.config.getoption("--thorough")
    metafunc.parametrize("seed", range(ALL_SEEDS if thorough else QUICK_SEEDS))


@pytest.mark.parametrize("kind", ["plain", "encrypted"])
def test_no_line_is_lost_or_doubled_and_all_end_equal(tmp_path, seed, kind):
    model = Model(tmp_path, f"{kind} {seed}", tmp_path / "key" if kind == "encrypted" else None)
    model.play()
    model.clear_inboxes()
    laptop, server, desk = (machine.notes for machine in model.machines)
    assert laptop == server == desk
    found = Counter(line for text in laptop.values() for line in lines_of(text))
    assert not model.written - model.removed - found.keys(), "lost"
    assert not [line for line, times in found.items() if times > 1], "doubled"
    assert not found.keys() - model.written, "garbled"
    assert not found.keys() & model.removed - model.kept_by_a_person, "revived"
