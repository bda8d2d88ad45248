import shlex
import subprocess
import sys

import pytest

from support import NOTEDESK, commit, git, write

SIDES = {
    "local": "a\nmine\n\nb\n\nmine\n",
    "base": "a\nold\n\nb\n\nold\n",
    "shared": "a\ntheirs\n\nb\n\ntheirs\n",
}


def merge_file(*arguments, program=NOTEDESK):
    return subprocess.run([*program, "merge-file", *arguments], capture_output=True)


@pytest.mark.parametrize(
    "options", ["", "-L mine -L was", "--marker-size=9", "--diff3", "--ours", "--theirs", "--union"]
)
def test_a_real_conflict_is_written_as_git_writes_it(home, options):
    write(home, {name: text.replace("\nb\n", "\nb\nc\nd\n") for name, text in SIDES.items()})
    ours, gits = (
        merge_file("-p", *options.split(), *SIDES, program=p) for p in (NOTEDESK, ["git"])
    )
    assert (ours.stdout, ours.returncode) == (gits.stdout, gits.returncode)


def test_local_is_rewritten_in_its_own_line_endings(home):
    write(home, {"local": "\ufeff- a\r\n- m\r\n", "base": "- a\n", "shared": "- a\n- t\n"})
    assert merge_file(*SIDES).returncode == 0
    assert (home / "local").read_bytes().decode() == "\ufeff- a\r\n- m\r\n- t\r\n"


def test_binary_or_missing_input_is_refused_and_local_is_untouched(home):
    write(home, SIDES | {"shared": b"\0"})
    for arguments, code in ((SIDES, 255), (["local", "base", "nowhere"], 255), (["local"], 129)):
        done = merge_file(*arguments)
        assert done.returncode == code and b"Traceback" not in done.stderr
    assert (home / "local").read_text() == SIDES["local"]


def test_it_imports_neither_the_ui_nor_gitpython(home):
    write(home, SIDES)
    done = merge_file(*SIDES, program=[sys.executable, "-X", "importtime", *NOTEDESK[1:]])
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "click" in imported and not imported & {"git", "textual", "rich"}


def test_as_a_merge_driver_in_a_real_git_merge(home):
    repository = home / "repository"
    commit(repository, {".gitattributes": "*.md merge=notedesk\n", "a.md": "- a\n", "b.md": "7\n"})
    driver = (
        f"{shlex.join(NOTEDESK)} merge-file --marker-size %L -L ours -L base -L theirs %A %O %B"
    )
    git(repository, "config", "merge.notedesk.driver", driver)
    git(repository, "checkout", "-qb", "other")
    commit(repository, {"a.md": "- a\n- theirs\n", "b.md": "14\n"})
    git(repository, "checkout", "-q", "main")
    commit(repository, {"a.md": "- a\n- mine\n", "b.md": "30\n"})
    with pytest.raises(subprocess.CalledProcessError):
        git(repository, "merge", "other")
    assert git(repository, "status", "--short").split() == ["M", "a.md", "UU", "b.md"]
    assert (repository / "a.md").read_text() == "- a\n- mine\n- theirs\n"
    assert (repository / "b.md").read_text() == "<<<<<<< ours\n30\n=======\n14\n>>>>>>> theirs\n"


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
@pytest.mark.parametrize("options", ["", "--diff3", "--zdiff3", "--no-diff3"])
def test_the_conflict_style_is_gits_own_unless_a_flag_says_otherwise(home, style, options):
    sides = {"local": "```\nx\n30\n```\n", "base": "```\n7\n```\n", "shared": "```\nx\n14\n```\n"}
    commit(home, sides)
    git(home, "config", "merge.conflictStyle", style)
    ours, gits = (
        merge_file("-p", *options.split(), *sides, program=p) for p in (NOTEDESK, ["git"])
    )
    assert (ours.stdout, ours.returncode) == (gits.stdout, 1)
