"""Three machines edit at random around one remote, with offline spells, races and kills.

Every line is written once, so the model knows what must be there in the end, and who has read it.
"""

import os
import random
import re
import signal
import subprocess
import traceback
from collections import Counter
from itertools import count

import pytest

from machines import everything_in, joined
from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.store import baselines
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.items import Answer
from notedesk.core.store.journal import entries
from notedesk.core.sync.mirror.inbox import MirrorInbox
from notedesk.core.sync.run import sync
from notedesk.core.text.merge.model import Grade
from support import git

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

QUICK_SEEDS, ALL_SEEDS, STEPS = 3, 50, 70


def lines_of(text):
    """Less a secret at the end of one, or the mark that it has left."""
    return [line.partition(" =")[0] for line in text.splitlines() if line]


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
    baselines.save = fatal(baselines.save)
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
        self.read = {machine.name: set(self.written) for machine in self.machines}
        self.copied, self.doubled, self.overwritten = set(), set(), set()
        self.secrets, self.purged = [], []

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
        at = self.rng.randint(min(2, len(lines)), len(lines))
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

    def rename_onto(self, machine):
        """As `mv` does, in place of a note that is there."""
        (path, text), (used, lost) = self.some_note(machine), self.some_note(machine)
        if path != used and (machine.tree / path).exists():
            self.removed.update(lines_of(lost))
            self.overwritten.update(lines_of(lost))
            # An edit elsewhere cannot follow it there, and a person then keeps both notes.
            self.copied.update(lines_of(text))
            machine.write({path: None, used: text})

    def empty(self, machine):
        """Three at once is an accident, and no line of theirs may go."""
        recover(machine.host)
        if machine.url.exists() and self.is_calm(machine):
            notes = {path: text for path, text in machine.notes.items() if len(text) > 20}
            if len(notes) > 1 and len(notes) * 2 > len(machine.notes):
                machine.write(dict.fromkeys(notes, ""))
                assert not machine.sync()["mirror"]["sent"]
                machine.run("resolve", "deletions", "--take-other")

    def is_calm(self, machine):
        return not machine.sync()["mirror"]["waiting"] and not machine.sync()["mirror"]["waiting"]

    def accept(self, machine):
        path, text = self.some_note(machine)
        if not machine.run("accept", path, code=None).code:
            self.read[machine.name].update(lines_of(text))

    def undo(self, machine):
        """Of a sync. What it takes out may go, and what it brings back may stay."""
        recover(machine.host)
        last, before = entries(machine.host)[-1], self.lines_on(machine)
        if last.is_unread and not machine.run("undo", code=None).code:
            after = self.lines_on(machine)
            self.removed.update(before - after)
            self.kept_by_a_person.update(before ^ after)

    def leak(self, machine):
        path, text = self.some_note(machine)
        self.secrets.append(secret := self.words(2).replace(" ", "-"))
        machine.write({path: f"{text}{self.new_line().strip()} ={secret}\n"})
        self.sync(machine)

    def purge(self, machine):
        if self.secrets and machine.url.exists():
            secret = self.secrets.pop()
            command = ("purge", "--text", "-", "--mirror", "--yes", "--json")
            if machine.run(*command, stdin=secret).json["rewritten"]:
                self.purged.append(secret)

    def lines_on(self, machine):
        return {line for text in machine.notes.values() for line in lines_of(text)}

    def accepted_unread(self, machine):
        accepted = Accepted(machine.host)
        texts = (accepted.text_of(key) or b"" for key in accepted.hashes())
        return {line for text in texts for line in lines_of(text.decode())} - self.read[
            machine.name
        ]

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
        snapshot = take_snapshot(machine.host)
        items = [*snapshot.conflicts, *MirrorInbox(machine.host).items()]
        for item in items:
            if item.merge:
                shown = b"\n".join(filter(None, item.merge.working.sides)).decode()
                self.read[machine.name].update(lines_of(shown))
                plan = self.settle(item.merge)
            elif item.kind == "mirror-secret":  # purged here before it came from elsewhere
                machine.write({item.path: re.sub(r" =[a-z-]+", "", machine.notes[item.path])})
                continue
            else:
                plan = self.keep_the_notes(machine, item)
            apply(machine.host, plan)
        return len(items)

    def keep_the_notes(self, machine, item):
        """On whichever side has them."""
        keep, take = (choice.plan(Answer()) for choice in item.choices)
        if not any(change.after for change in take.changes):
            texts = [machine.notes.get(path, "").encode() for path in item.facts["paths"]]
            plan = keep
        else:
            texts, plan = [change.after or b"" for change in take.changes], take
            self.removed.update(
                lines_of(b"\n".join(c.before or b"" for c in take.changes).decode())
            )
        lines = lines_of(b"\n".join(texts).decode())
        self.kept_by_a_person.update(lines)
        return plan

    def settle(self, conflict):
        _, local, remote = conflict.working.sides
        if conflict.needs_a_side:
            self.kept_by_a_person.update(kept := lines_of((local or remote or b"").decode()))
            self.doubled.update(kept)  # two machines may keep it at once, under two names
            return conflict.write(local or remote, "Kept", Answer())
        draft = conflict.draft()
        for hunk in draft.undecided:
            if hunk.raw.grade is Grade.SUGGESTED:
                draft.accept(hunk)
            else:
                both = (hunk.raw.local + hunk.raw.shared).splitlines(keepends=True)
                draft.edit(hunk, "".join(dict.fromkeys(both)))
                self.kept_by_a_person.update(lines_of("".join(both)))
        plan = conflict.plan(draft, Answer())
        # Two people who settle one conflict in two orders are then shown both.
        lines = Counter(lines_of((plan.changes[0].after or b"").decode()))
        self.doubled.update(line for line, times in lines.items() if times > 1)
        self.kept_by_a_person.update(self.overwritten.intersection(lines))
        return plan

    def play(self, is_rough):
        weights = {
            self.edit: 12,
            self.add: 1,
            self.delete: 1,
            self.rename: 2,
            self.rename_onto: 1.5 * is_rough,
            self.empty: 0.5,
            self.accept: 2,
            self.undo: 2 * is_rough,
            self.leak: 1,
            self.purge: 1,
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
def test_no_line_is_lost_revived_or_accepted_unread(tmp_path, seed, kind):
    model = Model(tmp_path, f"{kind} {seed}", tmp_path / "key" if kind == "encrypted" else None)
    is_rough = seed % 3 > 0
    model.play(is_rough)
    model.clear_inboxes()
    laptop, server, desk = (machine.notes for machine in model.machines)
    assert laptop == server == desk
    found = Counter(line for text in laptop.values() for line in lines_of(text))
    assert not model.written - model.removed - found.keys(), "lost"
    # After those, a person who keeps everything may keep one note under two names.
    doubled = {line for line, times in found.items() if times > 1} - model.doubled
    assert is_rough or not doubled, "doubled"
    assert not found.keys() - model.written, "garbled"
    assert not found.keys() & model.removed - model.kept_by_a_person - model.copied, "revived"
    assert not any(map(model.accepted_unread, model.machines)), "accepted unread"
    git(model.machines[0].remote, "gc", "-q", "--prune=now")
    everything = everything_in(model.machines[0].remote) + str(laptop).encode()
    assert not [secret for secret in model.purged if secret.encode() in everything], "not purged"
