"""An agent, two workbenches and a sync, all writing to one note."""

import os
import subprocess
import threading
import time

import pytest

from notedesk.core.store.apply import apply
from notedesk.core.store.plan import Change, Plan
from support import NOTEDESK, host_of, run, until, write

BASE = "# A\n\nStatus: open\n\n## Shared\n\n- first\n\n## Log\n\n- start\n"


@pytest.mark.skipif(not os.path.exists("/proc"), reason="needs Linux's leases")
def test_a_write_to_a_file_that_was_opened_before_the_swap_is_carried_over(tree):
    write(tree, {"a.md": "old\n"})
    with open(tree / "a.md", "a") as agent:

        def append_late():
            until(lambda: (tree / "a.md").read_text() != "old\n")
            agent.write("late\n")
            agent.close()

        thread = threading.Thread(target=append_late)
        thread.start()
        apply(host_of(tree), Plan("Edit", (Change(tree / "a.md", "a.md", b"old\n", b"new\n"),)))
        thread.join()
    assert (tree / "a.md").read_text() == "new\nlate\n"


def test_no_acknowledged_write_is_lost(site, terminal, thorough):
    site.share({"a.md": BASE})
    run("sync")
    desks = [terminal(), terminal()]
    for desk in desks:
        desk.sees("Inbox")
        desk.press("2")
    appended, stop = [], threading.Event()

    def agent():
        while not stop.is_set():
            with open(site.tree / "a.md", "a") as note:
                note.write(f"- agent {len(appended)}\n")
            appended.append(f"- agent {len(appended)}")
            time.sleep(0.15 if len(appended) % 20 else 1.5)

    thread, text, merged = threading.Thread(target=agent), BASE, []
    thread.start()
    try:
        for round_ in range(30 if thorough else 5):
            text = text.replace("- first\n", f"- first\n- shared {round_}\n")
            site.share({"a.md": text})
            syncing = subprocess.Popen(
                [*NOTEDESK, "sync"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            while syncing.poll() is None:
                for desk in desks:
                    desk.press("^")
                time.sleep(0.1)
            if b"1 merged" in syncing.communicate()[0]:
                merged.append(f"- shared {round_}")
    finally:
        stop.set()
        thread.join()
    for desk in desks:
        desk.press("q")
        until(desk.has_ended, desk)
    lines = site.read("a.md").splitlines()
    assert all(lines.count(line) == 1 for line in [*appended, *merged])
    pins = [event["decision"] for event in site.events() if event["decision"].endswith("pinned")]
    assert pins and ("Pinned: true" in lines) == (pins[-1] == "pinned")
