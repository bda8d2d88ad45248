import pytest

from notedesk.core.notes.settings.maintainer import parse_environment_file
from support import PREFIX, host_of, run, write


def test_the_environment_beats_the_tree_which_beats_the_user(tree, home, monkeypatch):
    write(
        home,
        {".config/notedesk/config.toml": "snooze_days = 1\nstale_state_days = 1\ngit_timeout = 1"},
    )
    write(tree, {".notedesk.toml": "\ufeffsnooze-days = 2\r\nstale_state_days = 2\r\n"})
    monkeypatch.setenv("NOTEDESK_SNOOZE_DAYS", "3")
    settings = host_of(tree).settings
    assert (settings.snooze_days, settings.stale_state_days, settings.git_timeout) == (3, 2, 1)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("snooze_day = 1", "Did you mean `snooze_days`"),
        ("snooze_days = true", "whole number"),
        ("snooze_days =", "not valid TOML"),
        ('agents_file = "/etc/passwd"', "may not"),
        ('ledger = "../elsewhere"', "outside the tree"),
    ],
)
def test_a_bad_setting_is_named(tree, text, complaint):
    write(tree, {".notedesk.toml": text})
    assert complaint in run("status", code=1).err


def test_the_environment_file_is_read_as_systemd_reads_it():
    text = '# A=no\n; B=no\nC = two words  \nD="a \\"b\\" $HOME"\nE=\'x\\y\'\nF=one\\\ntwo\n'
    assert parse_environment_file(text) == {
        "C": "two words",
        "D": 'a "b" $HOME',
        "E": "x\\y",
        "F": "onetwo",
    }


def test_the_cache_folder_counts_in_the_environment_only(site, monkeypatch):
    site.setting("CACHE_DIR", "/ignored")
    assert site.host.clones == site.state / "cache"
    monkeypatch.setenv(f"{PREFIX}CACHE_DIR", "/honoured")
    assert str(site.host.clones) == "/honoured"


def test_the_tree_around_the_current_folder_comes_first(site, monkeypatch):
    write(site.home, {"project/docs/agent-memory/index.md": "", "project/src/a.py": ""})
    site.share({})
    assert run("status", "--json").json["tree"] == str(site.tree)
    monkeypatch.chdir(site.home / "project/src")
    assert run("status", "--json").json["tree"] == str(site.home / "project/docs/agent-memory")


def test_no_tree_is_an_error_with_a_next_step():
    assert "notedesk demo" in run("status", code=1).err
    assert "not a folder" in run("status", "--tree", "missing", code=2).err
