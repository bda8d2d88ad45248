"""Two sides edit numbered lines at random, over real git, while a host syncs and decides.

Every line is written once, so a text says where each of its lines came from. The person in this
model keeps whatever either side added, and drops whatever either side deleted.
"""

import random
from collections import Counter
from itertools import count

from notedesk.core.desk.upkeep import take_snapshot
from notedesk.core.review.reconcile import decide
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from notedesk.core.store.journal import entries
from notedesk.core.text.merge.draft import Draft
from support import git, run, texts, write


def lines_of(folder):
    return Counter(line for text in texts(folder).values() for line in text.split("\n") if line)


class Model:
    def __init__(self, site, seed):
        self.site, self.rng, self.numbers = site, random.Random(seed), count()
        self.deleted_here = set()  # by the agent
        self.written_here = set()
        self.declined = set()  # shown to the person, who chose to go without
        self.steps = []
        site.share({self.name(): self.note() for _ in range(3)})
        run("sync")

    def name(self):
        return f"n{next(self.numbers)}.md"

    def line(self):
        words = ("".join(self.rng.choices("bcdfghklmnprstvz", k=7)) for _ in range(2))
        return " ".join([f"L{next(self.numbers)}", *words])

    def note(self):
        return "".join(f"{self.line()}\n\n" for _ in range(8))

    def edited(self, folder):
        """One file of the folder, with a line added, deleted or replaced."""
        path, text = self.rng.choice(sorted(texts(folder).items()))
        lines = text.split("\n\n")[:-1]
        at, (drop, add) = self.rng.randint(0, len(lines)), self.rng.choice([(0, 1), (1, 0), (1, 1)])
        lines[at : at + drop] = [self.line() for _ in range(add)]
        return {path: "".join(f"{line}\n\n" for line in lines)}

    def locally(self, files):
        before = lines_of(self.site.tree)
        after = lines_of(write(self.site.tree, files))
        self.deleted_here |= before.keys() - after.keys()
        self.written_here |= after.keys() - before.keys()

    def local_edit(self):
        self.locally(self.edited(self.site.tree))

    def local_deletion(self):
        if len(paths := sorted(texts(self.site.tree))) > 1:
            self.locally({self.rng.choice(paths): None})

    def shared_edit(self):
        self.site.share(self.edited(self.site.shared))

    def shared_note(self):
        self.site.share({self.name(): self.note()})

    def shared_deletion(self):
        if len(paths := sorted(texts(self.site.shared))) > 1:
            self.site.share({self.rng.choice(paths): None})

    def shared_rename(self):
        path, text = self.rng.choice(sorted(texts(self.site.shared).items()))
        self.site.share({path: None, self.name(): text})

    def force_push(self):
        """The whole history becomes one commit, with one more change in it."""
        self.rng.choice([self.shared_edit, self.shared_rename])()
        root = git(self.site.shared, "commit-tree", "-m", "Squashed", "HEAD^{tree}")
        git(self.site.shared, "reset", "-q", root)

    def sync(self):
        before = lines_of(self.site.tree)
        run("sync")
        gone = before.keys() - lines_of(self.site.tree).keys()
        assert not gone & lines_of(self.site.shared).keys(), "sync dropped a line that shared has"
        self.check_nothing_is_unseen()

    def resolve(self):
        self.site.inbox()
        snapshot = take_snapshot(self.site.host)
        if pending := [
            divergence for divergence in snapshot.survey.divergences if divergence.is_pending
        ]:
            divergence = self.rng.choice(pending)
            apply(self.site.host, self.decision(divergence))
            self.steps[-1] += f" {divergence.path} ({divergence.kind})"

    def decision(self, divergence):
        own = set(self.site.read(divergence.path).split("\n")) if divergence.local else set()
        if divergence.is_deletion:
            if divergence.local and not own & self.written_here:
                return decide.take_shared(divergence, Answer())
        elif self.rng.random() < 0.8:
            return decide.merge(divergence, Answer(), self.draft(divergence))
        shown = texts(self.site.shared).get(divergence.moved_to or divergence.path, "")
        self.declined |= set(shown.split("\n")) - own
        return decide.keep_local(divergence, Answer())

    def draft(self, divergence):
        draft = Draft(divergence.files)
        for hunk in draft.undecided:
            base, local, shared = (
                [line for line in side.split("\n") if line]
                for side in (hunk.raw.base, hunk.raw.local, hunk.raw.shared)
            )
            kept = [line for line in local if line in shared or line not in base]
            kept += [line for line in shared if line not in (*local, *base, *self.deleted_here)]
            draft.edit(hunk, "".join(f"{line}\n\n" for line in kept))
        return draft

    def undo_and_perhaps_redo(self):
        """Right after a step, so that there is no later edit for the undo to refuse."""
        before, earlier = texts(self.site.tree), self.undoable()
        self.rng.choice([self.sync, self.resolve])()
        if self.undoable() == earlier:
            return
        after, inbox = texts(self.site.tree), self.site.inbox(fetch=False).keys()
        run("undo")
        assert texts(self.site.tree) == before
        if self.rng.random() < 0.5:
            run("redo")
            assert texts(self.site.tree) == after
            assert self.site.inbox(fetch=False).keys() == inbox

    def undoable(self):
        return [entry.id for entry in entries(self.site.host) if not entry.bookkeeping]

    def check_nothing_is_unseen(self):
        items = self.site.inbox(fetch=False).values()
        waiting = {name for item in items for name in (item["path"], item.get("renamedTo"))}
        accounted = lines_of(self.site.tree).keys() | self.deleted_here | self.declined | {""}
        for path, text in texts(self.site.shared).items():
            assert path in waiting or set(text.split("\n")) <= accounted, f"{path} went unseen"

    def check(self):
        here = lines_of(self.site.tree)
        assert not self.written_here - self.deleted_here - here.keys(), "lost"
        assert not [line for line, number in here.items() if number > 1], "doubled"
        revived = self.deleted_here & set(here)
        assert not revived

    def play(self, steps):
        weights = {
            self.local_edit: 5,
            self.local_deletion: 1,
            self.shared_edit: 5,
            self.shared_note: 1,
            self.shared_deletion: 1,
            self.shared_rename: 2,
            self.force_push: 1,
            self.sync: 4,
            self.resolve: 4,
            self.undo_and_perhaps_redo: 3,
        }
        for step in [*self.rng.choices(list(weights), weights.values(), k=steps), self.sync]:
            if texts(self.site.tree):
                self.steps.append(step.__name__)
                step()
                self.check()


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(100 if metafunc.config.getoption("--thorough") else 6))


def test_no_line_is_lost_doubled_revived_or_unseen(site, seed):
    model = Model(site, seed)
    try:
        model.play(40)
    except AssertionError:
        print("\n".join(model.steps))
        raise
