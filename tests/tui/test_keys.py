"""A key means one thing on every screen, and is shown only where it is of use."""

from collections import defaultdict

import pytest

from notedesk.tui.actions import ACTIONS, SYNONYMS
from support import run, workbench, write

# The actions that may share a key, since a person would call them by one word.
FAMILIES = {
    "accept": {"apply", "accept", "keep_change"},
    "accept all": {"apply_all", "accept_all"},
    "take out": {"dismiss", "retire", "revert_change", "reset", "undo_this"},
    "delete": {"delete", "unlink"},
    "local wins": {"keep_local", "rest_local"},
    "the other side wins": {"take_shared", "rest_shared"},
    "edit here": {"edit_here", "edit_message"},
    "earlier version": {"versions", "show_base"},
    "find": {"filter", "search"},
    "go to what is wrong": {"checks", "next_warning"},
    "mark this row": {"mark", "treat", "let_go"},
    "bring back": {"restore", "put_back"},
    "again": {"refresh", "put_back"},  # in a clean-up it only marks, and there is no refresh
}
NOTE = {"a.md": "# A\n\nText.\n"}


def test_a_key_means_one_thing():
    by_key = defaultdict(set)
    for action in ACTIONS:
        for key in action.keys:
            by_key[key].add(action.name)
    sharing = {key: names for key, names in by_key.items() if len(names) > 1}
    assert {key: names for key, names in sharing.items() if names not in FAMILIES.values()} == {}


def test_synonyms_are_for_actions_that_exist():
    assert set(SYNONYMS) <= {action.name for action in ACTIONS}


async def test_the_palette_knows_everyday_words(tree):
    async with workbench(write(tree, NOTE)) as desk:
        await desk.press("2")
        for word, about in {"rename": "Rename or move", "remove": "Delete", "exit": "quit"}.items():
            await desk.press(":", *word)
            assert about in desk.text.split(f"> {word}")[1].split("\n")[1]
            await desk.press("escape")


async def everything_offered(desk):
    seen = ""
    for keys in ("1", "?", "q :", "escape 2", "?", "q :", "escape O", "escape / i s : x enter"):
        await desk.press(*keys.split())
        seen += desk.words
    return seen.lower()


async def test_a_plain_tree_is_offered_nothing_of_sharing(tree):
    async with workbench(write(tree, NOTE), (160, 90)) as desk:
        seen = await everything_offered(desk)
    words = ("shared", "propos", "linear", "mirror", "branch", "is:local", "local only", " diff ")
    assert [word for word in words if word in seen] == []


async def test_a_tree_that_shares_is_offered_it_and_told_what_it_is(site):
    site.diverge("a.md", "Keep 7.\n", "Keep 8.\n", "Keep 9.\n")
    async with workbench(site.tree, (160, 90)) as desk:
        seen = await everything_offered(desk)
    words = ("shared is the git repository", "draft a proposal", "keep the local", "is:differs")
    assert [word for word in words if word not in seen] == [] and "linear" not in seen


@pytest.mark.parametrize("word", ["ledger", "journal", "host", "values file", "fold ", "drift"])
def test_help_uses_everyday_words(word):
    said = run("--help").out + " ".join(f"{action.label} {action.about}" for action in ACTIONS)
    assert word not in said.lower()


def test_help_groups_its_commands_with_the_daily_ones_first():
    said = run("--help").out
    assert said.index("Every day:") < said.index("  status ") < said.index("Connect agents:")
    assert "Commands:" not in said and "..." not in said.partition("Every day:")[2]
