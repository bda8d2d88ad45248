import os
import shutil
from datetime import date

import pytest

from notedesk.core.base.cache import Cache
from notedesk.core.base.git.diff import line_edits
from notedesk.core.base.git.file_log import revisions
from notedesk.core.curate.references.past import Past
from notedesk.core.notes.git_history import commit_dates, last_commits, renames
from notedesk.core.review.reconcile.clone import Clone
from support import commit, git, run, write

SETTINGS = {
    "log.showRoot": "false",
    "log.follow": "true",
    "log.diffMerges": "off",
    "log.date": "relative",
    "log.decorate": "full",
    "log.abbrevCommit": "true",
    "format.pretty": "oneline",
    "color.ui": "always",
    "core.quotePath": "true",
    "i18n.logOutputEncoding": "UTF-16",
    "diff.renames": "false",
    "diff.renameLimit": "1",
    "diff.relative": "true",
    "diff.orderFile": "nowhere",
    "diff.suppressBlankEmpty": "true",
    "status.branch": "true",
    "grep.lineNumber": "true",
    "grep.column": "true",
    "grep.patternType": "perl",
}
VARIABLES = {"GIT_ICASE_PATHSPECS": "1", "GIT_GLOB_PATHSPECS": "1", "GIT_DIFF_OPTS": "-u0"}


def lines(word):
    return "".join(f"{word} {number}\n" for number in range(20))


def readings(root, cache):
    notes, past = root / "notes", Past(root, cache)
    return {
        "dates": commit_dates(notes, cache),
        "authors": last_commits(notes, cache),
        "renames": renames(notes, cache),
        "revisions": revisions(notes / "d.md", 9),
        "versions": past.versions("HEAD", ["notes"]),
        "patches": past.log("--format=%H", "-p", "-U0", "--no-prefix"),
        "found": past.grep(["b 1"], "HEAD", ["notes"]),
        "touches": Clone(root, cache).touches,
        "edits": line_edits([("a\n\nb\n\nc\n", "A\n\nB\n\nc\n")]),
    }


def test_no_setting_changes_what_is_read(home, monkeypatch):
    root = home / "project"
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-02T12:00:00Z")
    commit(root, {f"notes/{name}.md": lines(name) for name in "abé"}, "Café")
    git(root, "checkout", "-qb", "topic")
    moved = {"notes/c.md": lines("a") + "+\n", "notes/d.md": lines("b") + "+\n"}
    commit(root, {"notes/a.md": None, "notes/b.md": None, **moved})
    git(root, "checkout", "-q", "main")
    git(root, "merge", "--no-ff", "-m", "Merge", "topic")
    usual = readings(root, Cache(home / "one"))
    assert usual["dates"]["é.md"] == date(2020, 1, 2) and all(usual.values())
    for number, (key, value) in enumerate(SETTINGS.items()):
        git(root, "config", key, value)
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)
    for name, value in {**VARIABLES, "GIT_CONFIG_COUNT": str(len(SETTINGS))}.items():
        monkeypatch.setenv(name, value)
    assert readings(root, Cache(home / "two")) == usual


def test_hooks_see_the_persons_settings(tree):
    commit(tree, {"a.md": "# A\n"})
    git(tree, "config", "log.showRoot", "false")
    for name in ("pre-commit", "post-index-change"):
        write(tree, {f".git/hooks/{name}": "#!/bin/sh\ngit config log.showRoot >> .git/seen\n"})
        (tree / ".git/hooks" / name).chmod(0o755)
    run("move", "a.md", "b.md")
    run("commit")
    assert set((tree / ".git/seen").read_text().split()) == {"false"}


@pytest.fixture
def old_git(home, monkeypatch):
    """Answers as 2.30 does."""
    script = f"""#!/bin/sh
for word; do case $word in
  version) echo 'git version 2.30.2'; exit;;
  --config-env*) echo "unknown option: $word" >&2; exit 129;;
esac; done
exec {shutil.which("git")} "$@"
"""
    (write(home / "bin", {"git": script}) / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home / 'bin'}:{os.environ['PATH']}")


def test_an_old_git_is_refused_only_in_a_repository(tree, old_git):
    write(tree, {"a.md": "# A\n"})
    run("status")
    write(tree, {"a.md": "# A\n\nMore.\n"})
    run("changes")
    commit(tree, {})
    for command in ("changes", "commit"):
        assert "git 2.31 or newer, and this is git version 2.30.2" in run(command, code=1).err
