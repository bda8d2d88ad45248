import os

from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.codex import AGENT
from notedesk.core.notes.agents.prompt import Fate
from support import write


def test_the_middle_of_a_long_summary_is_dropped(home):
    summary = "v1\n" + ("x" * 99 + "\n") * 120
    files = {"config.toml": "[features]\nmemories = true\n", "memories/memory_summary.md": summary}
    write(home / ".codex", files)
    part = AGENT.prompt(Account(home, os.environ), home)[0]
    assert (part.fate, part.loaded, part.lost) == (Fate.CUT, 10_000, range(51, 72))
