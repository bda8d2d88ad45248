import json
import re
import shutil

import pytest

from notedesk.core.base.cache import Cache
from notedesk.core.curate.causes import finding_items
from notedesk.core.curate.check import check
from notedesk.core.curate.references.past import Past
from notedesk.core.store.apply import apply
from notedesk.core.store.items import Answer
from support import TOKEN, commit, findings, git, run, workspace_of, write

CODE = "def start():\n    return 'a body long enough for git to know it again'\n"
FILES = {"src/app/server.py": CODE, "src/app/routes.py": CODE * 2, "src/keep.py": "kept = 1\n"}


@pytest.fixture
def app(home, monkeypatch):
    commit(home / "app", FILES)
    monkeypatch.setenv("NOTEDESK_TREE", str(home / "app/notes"))
    return home / "app"


def note(app, body, name="notes/a.md"):
    commit(app, {name: f"# Note\n\n{body}\n"}, "Write a note")


def move(app, old, new):
    (app / new).parent.mkdir(parents=True, exist_ok=True)
    git(app, "mv", old, new)
    return commit(app, {}, "Rearrange")


def dead():
    return [(f["path"], f["target"], f.get("movedTo")) for f in findings("drift")]


def doubts():
    return {f["path"]: f["doubtful"] for f in findings("drift")}


def notices():
    return run("check", "--json", code=None).json["notices"]


def mend_all(tree):
    workspace = workspace_of(tree)
    (item,) = finding_items(workspace, [f for f in check(workspace) if f.rule == "drift"])
    assert item.evidence()
    apply(workspace.host, item.choice("apply").plan(Answer()))


def claude_memory(home, project, body):
    name = re.sub(r"[^A-Za-z0-9]", "-", str(project))
    return write(home / ".claude/projects" / name / "memory", {"MEMORY.md": f"{body}\n"})


def test_a_removed_path_is_reported_with_its_commit(app):
    note(app, "Routes are in `src/app/routes.py:12`, beside `src/keep.py` and `src/never.py`.")
    assert dead() == []
    removal = commit(app, {"src/app/routes.py": None}, f"Drop the routes and {TOKEN}")
    (found,) = findings("drift")
    assert (found["line"], found["target"], found["movedTo"]) == (3, "src/app/routes.py", None)
    assert found["commit"] == removal
    assert f"commit {removal[:8]} removed" in found["message"]
    assert "Drop the routes" in found["message"]
    assert TOKEN not in found["message"]
    commit(app, {"src/app/routes.py": CODE})
    assert dead() == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("See `src/app/server.py`.", "See `lib/main.py`."),
        ("See src/app/server.py.", "See lib/main.py."),
        ("See [it](../src/app/server.py#L2).", "See [it](../lib/main.py#L2)."),
        ("Run `python ./src/app/server.py -v`.", "Run `python ./lib/main.py -v`."),
        ("```sh\npytest src/app/server.py::one\n```", "```sh\npytest lib/main.py::one\n```"),
        ("`src/app/server.py`, `x/src/app/server.py`", "`lib/main.py`, `x/src/app/server.py`"),
        ("See `~/app/src/app/server.py`.", "See `~/app/lib/main.py`."),
    ],
)
def test_renames_are_followed_and_the_new_path_keeps_the_form(app, before, after):
    note(app, before)
    move(app, "src/app/server.py", "src/main.py")
    move(app, "src/main.py", "lib/main.py")
    assert [moved for *_, moved in dead()] == ["lib/main.py"]
    mend_all(app / "notes")
    assert (app / "notes/a.md").read_text() == f"# Note\n\n{after}\n"
    assert dead() == []


def test_one_decision_repoints_every_note_and_the_instructions(app):
    for name in ("notes/a.md", "notes/b.md", "AGENTS.md", "src/CLAUDE.md"):
        note(app, "Test with `go test ./src/app/...` first.", name)
    move(app, "src/app", "service")
    assert [path for path, *_ in dead()] == ["../AGENTS.md", "../src/CLAUDE.md", "a.md", "b.md"]
    mend_all(app / "notes")
    assert "`go test ./service/...`" in (app / "AGENTS.md").read_text()
    assert dead() == []
    run("undo")
    assert len(dead()) == 4


@pytest.mark.parametrize(
    "body",
    [
        "`src/app/routes.py` was removed in May.",
        "The file\n`src/app/routes.py` is\nno longer used.",
        "```\ngit mv src/app/routes.py src/app/urls.py\n```",
        "`src/app/routes.py` は非推奨。",
        "Never import `src/app/routes.py`.",
        "`src/app/routes.py` → `src/keep.py`",
        "See `src/app/routes.py`.\n\nUpdate: we deleted `src/app/routes.py`.",
        "## Files changed\n\n### Server\n\n- `src/app/routes.py`",
        "These are obsolete:\n\n- `src/app/routes.py`",
        "- Added `src/app/routes.py` for the API",
        "See `other/src/app/routes.py` and https://example.com/src/app/routes.py.",
        "Status: superseded\n\nSee `src/app/routes.py`.",
    ],
)
def test_a_line_that_does_not_rely_on_the_path_is_left_alone(app, body):
    note(app, body)
    note(app, "See `src/app/routes.py`.", "notes/control.md")
    commit(app, {"src/app/routes.py": None})
    assert [path for path, *_ in dead()] == ["control.md"]


@pytest.mark.parametrize(
    "name",
    [
        "journal/monday.md",
        "2026-01-05.md",
        "archive/a.md",
        "plans/a.md",
        "02_todo/a.md",
        "api-audit-2026-05.md",
    ],
)
def test_history_is_left_alone(app, name):
    note(app, "See `src/app/routes.py`.", f"notes/{name}")
    commit(app, {"src/app/routes.py": None})
    assert dead() == []


@pytest.mark.parametrize(
    ("title", "is_checked"),
    [
        ("Router conversion plan", False),
        ("PRD: a new router", False),
        ("Router rewrite - COMPLETE ✅", False),
        ("Analysis of the router", False),
        ("Router migration guide", False),
        ("Features\n\n**Generated**: August 15, 2025", False),
        ("Features\n\nGenerated code is never edited.", True),
        ("ルーター移行計画書", False),
        ("The query plan cache", True),
        ("Complete guide to the router", True),
        ("Project summary", True),
    ],
)
def test_its_opening_tells_a_work_paper_from_a_living_note(app, title, is_checked):
    text = f"# {title}\n\nSee `src/app/routes.py`.\n"
    commit(app, {"notes/a.md": text, "AGENTS.md": text, "backup-20250828/AGENTS.md": text})
    commit(app, {"src/app/routes.py": None})
    assert doubts() == {"../AGENTS.md": False, "a.md": not is_checked}


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        (".claude", "commands/security-audit.md"),
        (".claude", "commands/changelog.md"),
        (".claude", "rules/plans/2026-01-05.md"),
        (".claude/skills", "release/reports/audit.md"),
        ("notes", "feedback_phase1_audit.md"),
        ("notes", "reviews/CLAUDE.md"),
    ],
)
def test_what_gives_orders_is_never_a_work_paper(app, monkeypatch, folder, name):
    monkeypatch.setenv("NOTEDESK_TREE", str(app / folder))
    commit(
        app,
        {f"{folder}/{name}": "# Security Audit\n\n## Since #412\n\nRead `src/app/routes.py`.\n"},
    )
    commit(app, {"src/app/routes.py": None})
    assert doubts() == {name: False}


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.md", "`src/app/routes.py` had the bug."),
        ("a.md", "2026-01-05: der Fehler lag in `src/app/routes.py`."),
        ("a.md", "- **Evidence**: a review of `src/app/routes.py`"),
        ("a.md", "## Root cause\n\nA typo in `src/app/routes.py`."),
        ("a.md", "## Found in #412\n\n`src/app/routes.py` drops the header."),
        ("a.md", "The old router is gone. `src/app/routes.py` is absent too."),
        ("issue-412-routes.md", "Edit `src/app/routes.py`."),
        ("a.md", f"- 2026-01-05 {'und so weiter, ' * 30}`src/app/routes.py`"),
        ("a.md", "Name the file, for example `src/app/routes.py`."),
        ("a.md", "```sh\n# From: src/app/routes.py\n```"),
        ("a.md", "Start from `routes.py`."),
        ("session_2026-01-05_routes.md", "Edit `src/app/routes.py`."),
        ("state-history.md", "Edit `src/app/routes.py`."),
    ],
)
def test_a_story_or_a_bare_name_is_doubtful(app, name, body):
    note(app, body, f"notes/{name}")
    both = "`src/app/routes.py` had the bug.\n\nIf it fails, read `src/app/routes.py`."
    note(app, both, "notes/decisions/2026-01-05-routes.md")
    commit(app, {"src/app/routes.py": None, **{f"notes/{n}.md": "Text.\n" for n in "xyz"}})
    assert doubts() == {name: True, "decisions/2026-01-05-routes.md": False}


def test_part_of_a_path_in_a_skill_is_sure_only_within_that_skill(app, monkeypatch):
    monkeypatch.setenv("NOTEDESK_TREE", str(app / ".claude/skills"))
    own = ".claude/skills/ship/scripts/go.sh"
    note(app, "Edit `app/routes.py`.", ".claude/skills/flask/SKILL.md")
    commit(app, {own: CODE, ".claude/skills/ship/more/steps.md": "Read `scripts/go.sh`.\n"})
    commit(app, {"src/app/routes.py": None, own: None})
    assert doubts() == {"flask/SKILL.md": True, "ship/more/steps.md": False}


def test_a_line_that_the_removal_itself_rewrote_is_doubtful(app):
    names = ("notes/a.md", "notes/b.md")
    commit(app, dict.fromkeys(names, "Routen: `src/app/routes.py`, und sonst nirgends.\n"))
    rewritten = (
        "Routen: `src/keep.py`, früher `src/app/routes.py`.\n",
        "Routen: `src/app/routes.py`, und sonst nirgends. Mehr.\n",
    )
    commit(app, {**dict(zip(names, rewritten, strict=True)), "src/app/routes.py": None})
    assert doubts() == {"a.md": True, "b.md": False}


def test_paths_in_a_projects_docs_are_checked_only_on_request(app, monkeypatch):
    monkeypatch.setenv("NOTEDESK_TREE", str(app / "docs"))
    text = "# Guide\n\nSee `src/app/routes.py`, and run `make serve`.\n"
    commit(app, {"docs/a.md": text, "AGENTS.md": text, "Makefile": "serve:\n\ttrue\n"})
    commit(app, {"src/app/routes.py": None, "Makefile": "all:\n\tfalse\n"})
    always = {("../AGENTS.md", "src/app/routes.py"), ("../AGENTS.md", "serve"), ("a.md", "serve")}
    assert {found[:2] for found in dead()} == always
    write(app, {"docs/.notedesk.toml": "check_docs_paths = true\n"})
    assert {found[:2] for found in dead()} == {*always, ("a.md", "src/app/routes.py")}


def test_the_line_must_be_older_than_the_removal(app):
    note(app, "See `src/app/routes.py`.", "notes/reworded.md")
    note(app, "Routes: `src/app/routes.py`.", "notes/whole.md")
    commit(app, {"src/app/routes.py": None})
    note(app, "Read `src/app/routes.py` first.", "notes/reworded.md")
    note(app, "The outage began in `src/app/routes.py`.", "notes/later.md")
    commit(app, {"notes/whole.md": None, "notes/part.md": "Routes: `src/app/routes.py`.\n"})
    note(app, "Date: 2020-01-05\n\nEdit `src/app/routes.py`.", "notes/committed-late.md")
    assert [path for path, *_ in dead()] == ["committed-late.md", "part.md", "reworded.md"]


def test_a_note_from_a_branch_that_still_had_the_path(app):
    git(app, "branch", "side")
    commit(app, {"src/app/routes.py": None})
    git(app, "checkout", "-q", "side")
    note(app, "See `src/app/routes.py`.")
    git(app, "merge", "-q", "--no-edit", "main")
    assert dead() == [("a.md", "src/app/routes.py", None)]


def test_a_path_that_is_ignored_untracked_or_elsewhere_is_not_dead(app):
    paths = ("conf/local.toml", "conf/mine.toml", "lib/util.py")
    commit(app, dict.fromkeys(paths, "x"))
    note(app, " ".join(f"`{path}`" for path in paths))
    commit(app, dict.fromkeys(paths) | {".gitignore": "local.toml\n", "web/lib/util.py": CODE})
    write(app, {"conf/mine.toml": "x"})
    assert dead() == []


def test_part_of_a_path_must_name_one_removed_file(app):
    paths = ("changes/@app/web/1.json", "one/util.py", "two/util.py", "src/app/routes.py")
    commit(app, dict.fromkeys(paths, "x"))
    note(app, "`@app/web` has `util.py` and `app/routes.py`.")
    commit(app, dict.fromkeys(paths))
    assert dead() == [("a.md", "app/routes.py", None)]


def test_a_broken_link_to_a_note_is_reported_once(app):
    commit(app, {"notes/b.md": "# B\n\nText.\n"})
    note(app, "See [b](b.md).")
    commit(app, {"notes/b.md": None})
    assert [finding["rule"] for finding in findings()] == ["broken-link"]


def test_a_warm_check_sees_files_come_and_go_without_a_commit(app):
    note(app, "See [the routes](../src/app/routes.py) and [the plan](b.md).")
    commit(app, {"src/app/routes.py": None, "notes/b.md": "# B\n\nText.\n"})
    write(app, {"src/app/routes.py": CODE})
    assert (dead(), findings("broken-link")) == ([], [])
    (app / "src/app/routes.py").unlink()
    (app / "notes/b.md").unlink()
    assert dead() == [("a.md", "../src/app/routes.py", None)]
    assert [f["target"] for f in findings("broken-link")] == ["b.md"]


def test_a_shallow_clone_does_not_count_a_broken_link_as_unchecked(app, home, monkeypatch):
    note(app, "See [the other](more/b.md).")
    git(home, "clone", "-q", "--depth=1", f"file://{app}", "shallow")
    monkeypatch.setenv("NOTEDESK_TREE", str(home / "shallow/notes"))
    assert (len(findings("broken-link")), notices()) == (1, [])


def test_a_skill_of_the_project_is_refused_once_its_header_is_displaced(app):
    skill, text = ".claude/skills/ship/SKILL.md", "---\ndescription: Ships it\n---\n\nShip.\n"
    note(app, "Text.")
    write(app, {skill: text})
    assert findings("refused-skill") == []
    write(app, {skill: f"\n{text}"})
    assert [f["path"] for f in findings("refused-skill")] == [f"~/app/{skill}"]


def test_targets_and_scripts(app):
    def package(**scripts):
        return json.dumps({"scripts": scripts, "devDependencies": {"jest": "1"}})

    before = {
        "Makefile": "lint:\n\truff .\ndocs:\n\tmkdocs\nup-db:\n\tup\nsure:\n\ttrue\n",
        "justfile": "seed count:\n  seed {{count}}\n",
        "package.json": package(e2e="playwright", jest="jest", dev="vite"),
    }
    commit(app, before)
    commands = (
        "make lint\nmake -j4 docs\nmake up-db\nmake other\njust seed 3\nnpm run e2e\nyarn jest"
    )
    note(app, f"Please make sure.\n\n```\n{commands}\n# make sure\n```\n\nStart with `pnpm dev`.")
    after = {
        "Makefile": "check:\n\truff .\nup-%:\n\tup $*\n",
        "justfile": None,
        "package.json": package(),
        "web/package.json": package(dev="vite"),
    }
    commit(app, after)
    expected = [("lint", "check"), ("docs", None), ("seed", None), ("e2e", None)]
    assert [found[1:] for found in dead()] == expected


def test_an_identifier_is_dead_once_no_code_has_it(app):
    names = ("load_config", "RetryPolicy", "still_called", "was_an_example")
    commit(app, {"src/keep.py": "".join(f"def {name}():\n    pass\n" for name in names)})
    body = "Call `load_config()` with a `keep.RetryPolicy`, `still_called` and `never_defined`."
    note(app, f"{body}\n\nUse names such as `was_an_example`.")
    commit(app, {"src/keep.py": "from library import still_called\n"})
    assert dead() == []
    write(app, {"notes/.notedesk.toml": "check_identifiers = true\n"})
    assert [target for _, target, _ in dead()] == ["load_config", "RetryPolicy"]
    assert "removed from src/keep.py" in findings("drift")[0]["message"]


def test_claude_memory_is_checked_against_its_project(app, home, monkeypatch):
    memory = claude_memory(home, app, "The server is `src/app/server.py`.")
    note(app, "Start `src/app/server.py`.", "CLAUDE.md")
    monkeypatch.setenv("NOTEDESK_TREE", str(memory))
    move(app, "src/app/server.py", "src/main.py")
    assert [path for path, *_ in dead()] == ["MEMORY.md", "~/app/CLAUDE.md"]
    mend_all(memory)
    assert (memory / "MEMORY.md").read_text() == "The server is `src/main.py`.\n"
    assert dead() == []


def test_a_brain_names_its_projects_by_folder_or_by_whole_path(app, home, monkeypatch):
    notes = {
        "global/a.md": "# A\n\nSee `~/app/src/app/routes.py` and `src/app/server.py`.\n",
        "projects/app/b.md": "# B\n\nSee `src/app/routes.py`.\n",
        "projects/other/c.md": "# C\n\nRead `src/app/routes.py`.\n",
    }
    monkeypatch.setenv("NOTEDESK_TREE", str(write(home / ".hoshi/brain", notes)))
    commit(app, {"src/app/routes.py": None, "src/app/server.py": None})
    assert [path for path, *_ in dead()] == ["global/a.md", "projects/app/b.md"]


def test_a_shallow_clone_says_what_it_could_not_check(app, home, monkeypatch):
    note(app, "See `src/app/routes.py` and `src/keep.py`.")
    commit(app, {"src/app/routes.py": None})
    git(home, "clone", "-q", "--depth=1", f"file://{app}", "shallow")
    monkeypatch.setenv("NOTEDESK_TREE", str(home / "shallow/notes"))
    said = run("check").out
    assert "1 reference to missing files or tasks could not be checked" in said
    assert "Nothing wrong" not in said
    assert "shallow clone" in run("status", "--json", code=None).json["concerns"][0]
    git(home / "shallow", "fetch", "-q", "--unshallow")
    assert (len(dead()), notices()) == (1, [])


def test_a_project_without_git_is_a_notice_and_a_plain_folder_is_not(app, home, monkeypatch):
    note(app, "See `src/app/routes.py`.")
    commit(app, {"src/app/routes.py": None, "README.md": "# App\n"})
    shutil.rmtree(app / ".git")
    assert notices() == [
        "1 cited path could not be checked: ~/app has no git history to say what was removed."
    ]
    monkeypatch.setenv("NOTEDESK_TREE", str(shutil.copytree(app / "notes", home / "plain")))
    assert "Nothing wrong" in run("check").out
    memory = claude_memory(home, home / "elsewhere", "See `src/app/routes.py`.")
    monkeypatch.setenv("NOTEDESK_TREE", str(memory))
    assert "is not on this machine" in notices()[0]


def test_history_that_cannot_be_read_stops_only_what_needs_it(app):
    note(app, "See `src/app/routes.py` and `load_config`.")
    blob = git(app, "rev-parse", "HEAD:src/app/routes.py")
    commit(app, {"src/app/routes.py": None})
    (app / ".git/objects" / blob[:2] / blob[2:]).unlink()
    write(app, {"notes/.notedesk.toml": "check_identifiers = true\n"})
    assert len(dead()) == 1
    assert notices()[0].startswith("Identifiers in ~/app were not checked")


def test_rewritten_history_is_read_afresh(app):
    note(app, "See `src/app/routes.py`.")
    first = commit(app, {"src/app/routes.py": None})
    assert findings("drift")[0]["commit"] == first
    git(app, "commit", "-q", "--amend", "-m", "Say it better")
    assert findings("drift")[0]["commit"] == git(app, "rev-parse", "HEAD")


def test_a_whole_path_that_the_code_still_spells_is_not_repointed(app):
    commit(app, {"conf/app.yaml": CODE * 3, "src/load.py": 'open("conf/app.yaml")\n'})
    note(app, "Settings are read from `conf/app.yaml`.")
    move(app, "conf/app.yaml", "conf/app.example.yaml")
    assert dead() == [("a.md", "conf/app.yaml", None)]


@pytest.mark.parametrize(
    ("cited", "shelf"), [("src/app/server.py", "archive/server.py"), ("src/app", "src/_archive")]
)
def test_a_rename_into_an_archive_is_a_removal(app, cited, shelf):
    note(app, f"Start from `{cited}`.")
    move(app, cited, shelf)
    assert dead() == [("a.md", cited, None)]


def test_a_search_of_the_code_takes_any_number_of_texts_literally(app, tmp_path):
    odd = ["app/[id].tsx", "c++/a.h", "a|b", "$HOME/^x?", "f(1){2}*", "back\\slash", "é/ü.py"]
    near = ["app/i.tsx", "c/axh", "a", "f11"]
    commit(app, {"list.txt": "\n".join([*odd, *near]) + "\n"})
    past = Past(app, Cache(tmp_path / "cache"))
    texts = [*odd, *(f"absent/{number}" for number in range(450))]
    assert past.grep(texts, past.head, ["list.txt"]).decode().splitlines() == odd
