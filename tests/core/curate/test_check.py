import pytest

from notedesk.core.notes.claims import MOST_CLAIMS
from notedesk.core.notes.tree import MOST_LINKS
from support import TOKEN, commit, contents, days_ago, findings, run, texts, write

NOTE = "# Title\n\nText.\n"


def places(*rules):
    return [(f["rule"], f["path"], f["line"], f["target"]) for f in findings(*rules)]


@pytest.mark.parametrize(
    ("files", "dialect"),
    [
        (["INDEX.md", "runbooks/a.md"], "codex"),
        (["MEMORY.md", "a.md"], "claude"),
        (["global/a.md", "projects/x/b.md"], "brain"),
        (["index.md", "2026-06-12-a.md", "network.md"], "dated"),
        (["0001-a.md", "0002-b.md", "README.md"], "decisions"),
        (["ADR-001-a.md"], "decisions"),
        (["20260612-a.md"], "decisions"),
        (["a.md"], "plain"),
    ],
)
def test_each_dialect_is_recognised(tree, files, dialect):
    write(tree, dict.fromkeys(files, NOTE))
    assert run("check", "--json", code=None).json["dialect"] == dialect


def test_every_form_of_index_entry_covers_its_note(tree):
    index = """\
- [a](a%20b.md#top), [c](<c d.md>)
- `sub/e.md` - wrapped, and naming
  `mentioned.md` in passing.
- `folder/` - all of it.
- `bare` - no suffix.
- [[Wiki_Name]] and [[by-header]]
- [more](more-index.md), [outside](../elsewhere.md), `~/TODO.md`
- `AGENTS.shared.md` - never reaches a host.

| [f](f.MD) | a row |

```
- [fenced](fenced.md)
```
- [gone](gone.md)
"""
    listed = [
        "a b.md",
        "c d.md",
        "sub/e.md",
        "folder/x/y.md",
        "bare.md",
        "wiki-name.md",
        "f.MD",
        "g.md",
    ]
    write(tree, dict.fromkeys([*listed, "fenced.md", "template.md"], NOTE))
    write(
        tree,
        {
            "INDEX.md": index,
            "more-index.md": "- [g](g.md)\n",
            "h.md": "---\nname: by-header\n---\nx",
        },
    )
    assert places() == [
        ("broken-index-link", "INDEX.md", 15, "gone.md"),
        ("unindexed", "fenced.md", 1, None),
    ]


def test_exit_codes_and_the_text_form(tree):
    write(tree, {"a.md": NOTE + "\n[b](b.md) `[c](c.md)`\n"})
    assert "a.md:5: warning: It links to b.md" in run("check").out
    run("check", "--strict", code=1)
    write(tree, {"b.md": NOTE + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"})
    assert "b.md:4: error" in run("check", tree, code=1).out


def test_fix_applies_only_what_is_mechanical_and_undo_takes_it_back(tree):
    write(
        tree,
        {
            "MEMORY.md": "- [a](a.md) — first\r\n- [b](Moved/B.md) — second\r\n- [c](gone.md) — third\r\n",
            "a.md": "---\ndescription: PR #12: done\n---\nText.\n```\n</content>\n```\nEnd.</content>\n</invoke>\n",
            "moved/b.md": "---\nname: b\n---\nText.\n".encode("utf-16"),
            "new.md": "---\nname: new\n---\nA sentence that is no summary.\n",
        },
    )
    before = contents(tree)
    run("check", "--fix", "--dry-run", code=1)
    assert contents(tree) == before
    run("check", "--fix", code=1)
    after = texts(tree)
    assert after["MEMORY.md"] == before["MEMORY.md"].decode().replace("Moved/B", "moved/b")
    assert (
        after["a.md"]
        == '---\ndescription: "PR #12: done"\n---\nText.\n```\n</content>\n```\nEnd.\n'
    )
    assert {f["rule"] for f in findings()} == {"broken-index-link", "unindexed"}
    run("undo")
    assert contents(tree) == before


def test_a_rule_fires_only_where_the_dialect_asks(tree):
    write(
        tree,
        {
            "MEMORY.md": "- [a](a.md)\n- [b](b.md)\n",
            "a.md": "---\nname: a\n---\nNo title.\n",
            "b.md": NOTE,
        },
    )
    assert places() == [("missing-frontmatter", "b.md", 1, None)]


def test_a_brain_needs_titles_and_its_skills_need_triggers(home, monkeypatch):
    files = {
        "brain/global/use-uv.md": "Text.\n",
        "brain/projects/x/e.md": "# E\n",
        "skills/ship.md": NOTE,
    }
    write(home / ".hoshi", files | {"skills/ok/SKILL.md": NOTE + "Use this when shipping.\n"})
    assert [(rule, path) for rule, path, *_ in places()] == [
        ("missing-title", "global/use-uv.md"),
        ("empty-note", "projects/x/e.md"),
        ("skill-without-trigger", "../skills/ship.md"),
    ]
    run("check", "--fix")
    assert (home / ".hoshi/brain/global/use-uv.md").read_text() == "# Use uv\n\nText.\n"


@pytest.mark.parametrize(("entries", "width", "line"), [(221, 30, 201), (150, 199, 126)])
def test_an_index_over_budget_names_what_never_loads(tree, entries, width, line):
    write(
        tree,
        {
            "MEMORY.md": "".join(
                f"- [n](n{n}.md) ".ljust(width, "x") + "\n" for n in range(1, entries + 1)
            )
        },
    )
    [finding] = findings("over-budget")
    assert finding["line"] == line and f"n{line}.md" in finding["message"]
    assert f"n{line - 1}.md" not in finding["message"]


def test_agents_md_over_budget(site):
    write(site.home, {"AGENTS.md": "- A rule to follow.\n" * 2000})
    assert places() == [("over-budget", "~/AGENTS.md", 1639, None)]


def test_one_unreadable_note_hides_no_other(tree):
    write(tree, {"binary.md": b"\0\1", "latin.md": b"# Caf\xe9\n\nDate: 05/06/2026\n", "z.md": ""})
    (tree / "dangling.md").symlink_to("nowhere")
    assert [(rule, path) for rule, path, *_ in places()] == [
        ("unreadable", "binary.md"),
        ("unreadable", "dangling.md"),
        ("empty-note", "z.md"),
        ("encoding", "latin.md"),
        ("unclear-date", "latin.md"),
    ]


def test_the_last_secret_listed_stands_for_the_rest(tree):
    lines = [f"password: hunter{number}Zq!\n" for number in range(1003)]
    write(tree, {"a.md": "".join(lines[:-1])})
    *others, last = findings("secret")
    assert len(others) == 999 and last["message"].endswith("Below it: 2 more secrets.")
    write(tree, {"a.md": "".join(lines)})
    assert findings("secret")[-1]["id"] != last["id"]


def test_a_secrets_value_is_in_no_output(site):
    text = f"# A\n\nStatus: pending\nDate: 2020-01-01\n\npassword: hunter2\ntoken {TOKEN}\n"
    site.diverge("a.md", NOTE, text, NOTE + "More.\n")
    assert [finding["line"] for finding in findings("secret")] == [6, 7]
    commands = [
        "check",
        "status",
        "diff a.md",
        "resolve a.md --take-shared --dry-run",
        "resolve a.md --take-shared",
        "log",
    ]
    shown = "".join(
        "".join(run(*c.split(), *form, code=None)[1:])
        for c in commands[:4]
        for form in ([], ["--json"])
    )
    shown += (
        "".join(run(*command.split()).out for command in commands[4:]) + site.ledger.read_text()
    )
    assert "hunter2" not in shown and TOKEN not in shown
    run("purge")
    assert not any(b"hunter2" in content for content in contents(site.home).values())
    assert "no longer kept" in run("undo", code=1).err


def dated(days, body, status="active"):
    return f"---\ntimestamp: {days_ago(days)}\nstatus: {status}\n---\n# T\n\n{body}\n"


def test_a_duplicate_is_suggested_unless_the_notes_are_linked(tree):
    body = " ".join(f"word{n}" for n in range(60))
    write(
        tree,
        {"b.md": dated(9, body), "a.md": dated(2, body + " more"), "c.md": dated(1, body[::-1])},
    )
    assert places() == [("duplicate", "b.md", 5, "a.md")]
    run("supersede", "b.md", "a.md")
    assert places() == []


def test_drift_from_a_living_reference(home, monkeypatch):
    body = "Grafana listens on port 3000.\nRestart `proxy.service`."
    notes = {
        "2026-01-01-a.md": dated(1, body),
        "services.md": "Grafana runs on port 3001.\n\n`proxy.service` is retired.\n",
    }
    commit(
        home / "app",
        {"src/here.py": ""} | {f"docs/agent-memory/{p}": text for p, text in notes.items()},
    )
    monkeypatch.chdir(home / "app")
    assert [(line, target) for _, _, line, target in places("drift")] == [
        (7, "services.md"),
        (8, "services.md"),
    ]


def test_an_old_settled_cited_lesson_is_promotable(tree):
    citing = {
        f"2026-0{n}-01-c.md": dated(1, f"See [it](2025-01-01-lesson.md) {n}.") for n in (1, 2, 3)
    }
    write(tree, citing | {"2025-01-01-lesson.md": dated(200, "Do this.", "resolved")})
    assert places() == [("promotable", "2025-01-01-lesson.md", 3, None)]
    write(tree, {"2026-01-01-c.md": None})
    assert places() == []


def test_a_rule_can_be_disabled(tree):
    write(tree, {"a.md": "", ".notedesk.toml": 'disabled_rules = ["empty-note"]'})
    assert findings() == []
    write(tree, {".notedesk.toml": 'disabled_rules = ["empty"]'})
    assert "is no rule" in run("check", code=1).err


def test_a_note_full_of_links_is_no_index_and_a_port_table_is_a_reference(tree):
    write(
        tree,
        {
            "index.md": "- [a](2026-01-01-a.md)\n- [s](services.md)\n",
            "2026-01-01-a.md": dated(
                1, "See [[2026-01-02-b]]. Grafana listens on port 3001.\n\n[1]: services.md"
            ),
            "2026-01-02-b.md": dated(1, "Text."),
            "services.md": "| Service | Port |\n|---|---|\n| Grafana | 3000 |\n",
        },
    )
    assert places() == [
        ("unindexed", "2026-01-02-b.md", 1, None),
        ("drift", "2026-01-01-a.md", 7, "services.md"),
    ]


def test_a_reason_is_screened_against_the_notes_own_secrets(site):
    site.diverge("a.md", NOTE, NOTE + "password: hunter2xyz\n", "More.\n" + NOTE)
    run("resolve", "a.md", "--keep-local", "--why", "has hunter2xyz in it")
    assert site.events()[-1]["rationale"] == "has ******** in it"


def test_a_doubled_section_is_found_though_one_copy_was_edited(tree):
    logs = "## Logs\n\nKeep the logs of each failed run for %s days, and then delete them.\n\n"
    under_two_parents = f"# One\n\n{logs % 7}# Two\n\n{logs % 7}"
    write(tree, {"a.md": f"# A\n\n{logs % 7}## Other\n\n{logs % 30}", "b.md": under_two_parents})
    assert [place[1:3] for place in places("doubled-section")] == [("a.md", 9)]


@pytest.mark.parametrize("extra", [0, 1])
def test_check_says_when_a_note_has_more_supersessions_than_it_reads(tree, extra):
    claims = "Supersedes b.md\n\n" * MOST_CLAIMS + "Supersedes c.md\n" * extra
    write(tree, {"a.md": f"# A\n\n{claims}", "b.md": "# B\n\nOne.\n", "c.md": "# C\n\nTwo.\n"})
    notice = "Only the first 1,000 supersessions in a.md were checked."
    assert run("check", "--json").json["notices"] == [notice] * extra
    assert [place[3] for place in places("one-way-supersession")] == ["b.md"]


def test_a_note_with_too_many_links_to_follow_is_not_called_clear(tree):
    write(
        tree, {"a.md": "".join(f"See [[n{n}]] and [it](#h{n}).\n" for n in range(MOST_LINKS + 1))}
    )
    result = run("check", "--json").json
    assert len(result["findings"]) == 2 * MOST_LINKS and len(result["notices"]) == 2
