"""Whatever is done to notes, and in whatever order, no sentence is lost, and undo restores all."""

import random
import re

import pytest

from notedesk.core.curate.actions import NoteActions
from notedesk.core.notes.agents.claude import project_name
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer, ContestedError
from support import commit, contents, run, workspace_of, write

FORMS = ("{}\n\n", "{} ", "- {}\n", "  - {}\n", "1. {}\n", "> {}\n\n", "Never:\n- {}\n", "{}\n")
HEADINGS = ("## Build", "## Deploy", "### Logs", "## Never")
SENTENCE = re.compile(r"S\d+ w\d+ v\d+")


def note(dice, name, names):
    """Its sentences come from few, so that other notes have some of them too."""
    parts = [f"---\nname: {name}\ntype: project\n---\n\n", f"# On {name}\n\n" * dice.randint(0, 1)]
    for heading in ("", *dice.sample(HEADINGS, 3)):
        parts.append(f"\n\n{heading}\n\n")
        for number in dice.sample(range(25), 3):
            parts.append(dice.choice(FORMS).format(f"S{number} w{number} v{number}."))
        parts.append(f"\n\n[{name}]({dice.choice(names)}.md)" * (dice.random() < 0.3))
    text = "".join(parts) + dice.choice(("", "\n"))
    return text.replace("\n", "\r\n") if dice.random() < 0.3 else text


def files(home):
    return {p: c for p, c in contents(home).items() if not p.startswith((".local", ".cache"))}


def said(home, *, also_archived):
    wanted = (text for path, text in files(home).items() if also_archived or "archive/" not in path)
    return {found for text in wanted for found in SENTENCE.findall(text.decode())}


def keep_both(memory, paths, keeper):
    workspace = workspace_of(memory)
    with pytest.raises(ContestedError) as contest:
        NoteActions(workspace, paths[0]).fold(keeper, paths[1:])
    source = contest.value.source(workspace.host)
    draft = source.draft()
    for hunk in draft.undecided:
        draft.take_both(hunk)
    apply(workspace.host, source.plan(draft, Answer()))


@pytest.mark.parametrize("seed", range(6))
def test_no_sentence_is_lost_and_undo_restores_each_byte(home, monkeypatch, seed):
    dice, names = random.Random(seed), list("abcdef")
    commit(home / "app", {"CLAUDE.md": "# App\n\n## Build\n\nMake.\n", "a.py": "", "b.py": ""})
    monkeypatch.chdir(home / "app")
    memory = home / ".claude/projects" / project_name(str(home / "app")) / "memory"
    write(memory, {f"{name}.md": note(dice, name, names) for name in names})
    write(memory, {"MEMORY.md": "".join(f"- [{n}]({n}.md) — on {n}\n" for n in names)})
    other = write(home / "other", {"INDEX.md": "- [x](x.md) - x\n", "x.md": "# X\n"})
    every, states = said(home, also_archived=True), []
    for _ in range(6):
        notes = sorted(file.name for file in memory.glob("[a-z]*.md"))
        if len(notes) < 3:
            break
        one, two, three = dice.sample(notes, 3)
        command = dice.choice(
            [
                ("note", "combine", one, "--into", two),
                ("note", "combine", one, two, "--into", three),
                ("note", "promote", one, "--to", dice.choice(("project", "global", other))),
                ("note", "extract", one, dice.choice(HEADINGS).strip("# ")),
                ("note", "split", one),
                ("note", "archive", one),
            ]
        )
        before, live = files(home), said(home, also_archived=False)
        if "disagree" in (result := run(*command, code=None)).err:
            keep_both(memory, command[2:-2], command[-1])
        elif result.code:
            assert command[1] in ("extract", "split"), result.err  # it has no such section
            assert files(home) == before
            continue
        states.append(before)
        assert said(home, also_archived=True) == every
        assert command[1] == "archive" or said(home, also_archived=False) == live, command
    assert states
    for before in reversed(states):
        run("undo")
        assert files(home) == before
