import pytest
from conflicted import forked

from support import commit, contents, git, run, write

LISTS = [{"a.md": "- a\n" + item} for item in ("", "- m\n", "- f\n")]


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_installing_registers_the_driver_and_uninstalling_restores_all(home, monkeypatch, scope):
    root = home / "project"
    notes = forked(root, *LISTS)
    monkeypatch.chdir(notes)
    config = (root / ".git/config").read_bytes()
    assert "merge=notedesk" in run("mergetool", "--install", "--dry-run", *scope).out
    assert "merge=" not in str(contents(home))
    assert "`git mergetool`" in run("mergetool", "--install", *scope).out
    assert "already so" in run("mergetool", "--install", *scope).out
    git(root, "merge", "feature")
    assert (notes / "a.md").read_text() == "- a\n- m\n- f\n"
    run("mergetool", "--uninstall", *scope)
    assert (root / ".git/config").read_bytes() == config and "notedesk" not in str(contents(home))


def test_another_tool_and_other_rules_stay(home):
    commit(home, {".gitattributes": "CHANGES.md merge=union\n"})
    git(home, "config", "merge.tool", "meld")
    assert "--tool notedesk" in run("mergetool", "--install").out
    assert git(home, "check-attr", "merge", "CHANGES.md", "a.md").split()[2::3] == [
        "union",
        "notedesk",
    ]
    run("mergetool", "--uninstall")
    assert git(home, "config", "merge.tool") == "meld" and not git(home, "status", "--short")


def test_wrong_usage_says_what_to_do(home):
    write(home, {"l": "a\n", "b": "b\n", "o": "c\n"})
    assert "--global" in run("mergetool", "--install", code=2).err
    assert "four files" in run("mergetool", "l", "b", code=2).err
    assert "no file" in run("mergetool", "l", "b", "nowhere", "m", code=2).err
    assert "needs a terminal" in run("mergetool", "l", "b", "o", "m", code=2).err
