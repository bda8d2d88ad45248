import pytest

from support import contents, findings, run, texts, write

TABLE = "| Host | Port |\n| --- | --- |\n"
CASES = {
    "heading": (
        "## Safe\n\nRun lint.\n\n## Never\n\nSkip backups.\n\nForce-push main.\n",
        "## Never\n\nSkip backups.\n",
        "### Safe\n\nRun lint.\n\n### Never\n\nForce-push main.\n",
    ),
    "ancestors": (
        "## Prod\n### Safe\n- a\n### Never\n- b\n- c\n",
        "## Prod\n### Safe\n- a\n### Never\n- b\n",
        "### Prod\n\n#### Never\n- c\n",
    ),
    "other heading": ("## Never\n\nSkip it.\n", "## Safe\n\nSkip it.\n", "### Never\n\nSkip it.\n"),
    "substring": ("force-push\n", "Never force-push\n", "force-push\n"),
    "setext": ("Never\n-----\n\na\n\nb\n", "## Never\n\na\n", "### Never\n\nb\n"),
    "labels": (
        "Safe:\n\n- a\n\n**Never**\n\n- b\n- c\n",
        "Safe:\n\n- a\n\n**Never**\n\n* b\n",
        "**Never**\n\n- c\n",
    ),
    "spent label": ("Never:\n- a\n\nAside.\n", "Never:\n- a\n", "Aside.\n"),
    "lazy label": ("- a\nNever:\n- b\n", "- b\n", "- a\nNever:\n- b\n"),
    "parents": ("- x\n  - a\n  - b\n- y\n", "- x\n  - a\n- y\n- b\n", "- x\n  - b\n"),
    "loose": ("- a\n\n- b\n\n- c\n", "- b\n", "- a\n\n- c\n"),
    "steps": ("Do:\n1. a\n2. b\n", "Do:\n1. a\n", "Do:\n1. a\n2. b\n"),
    "table": (TABLE + "| a | 1 |\n| b | 2 |\n", TABLE + "|a|1|\n", TABLE + "| b | 2 |\n"),
    "code": ("```\n# a\n\n  b\n```\n", "```\n# a\n\nb\n```\n", "```\n# a\n\n  b\n```\n"),
    "asides": (
        "[a]: http://a.test\n\nSame.\n\n<!-- why -->\n",
        "Same.\n",
        "[a]: http://a.test\n\n<!-- why -->\n",
    ),
    "clashing label": (
        "See [it][1], [1].\n\n[1]: http://a.test\n",
        "See [it][1], [1].\n\n[1]: http://b.test\n",
        "See [it][1-old], [1][1-old].\n\n[1-old]: http://a.test\n",
    ),
    "bookkeeping": ("Status: done\n\n> Superseded by [new](new.md).\n\na\n", "b\n", "a\n"),
    "worded status": ("Status: blocked on DNS\n", "b\n", "old.md said: Status: blocked on DNS\n"),
}


def fold(tree, old, new, code=0):
    write(tree, {"old.md": old, "new.md": new})
    run("supersede", "old.md", "new.md", "--fold", code=code)
    return texts(tree)["new.md"].removeprefix(new)


@pytest.mark.parametrize(("old", "new", "added"), CASES.values(), ids=CASES)
def test_a_folded_line_keeps_its_context(tree, old, new, added):
    assert fold(tree, f"# Old\n\n{old}", f"# New\n\n{new}") == f"\n## From: Old\n\n{added}"
    assert findings("supersession-cycle") == []


@pytest.mark.parametrize("text", [old for old, _, _ in CASES.values()][:-2])
def test_a_copy_adds_nothing(tree, text):
    assert fold(tree, f"# Old\n\n{text}", f"# New\n\n{text}") == ""


def test_top_level_sections_are_no_titles(tree):
    added = fold(tree, "# Safe\n\na\n\n# Never\n\nb\n", "# Safe\n\nb\n\n# Never\n\nc\n")
    assert added == "\n# From: old\n\n## Safe\n\na\n\n## Never\n\nb\n"


def test_a_title_that_warns_is_context(tree):
    assert fold(tree, "# Never\n\na\n", "# Safe\n\na\n") == "\n## From: Never\n\na\n"


def test_nothing_is_folded_into_an_open_fence(tree):
    assert fold(tree, "a\n", "```\nb\n", code=1) == "" and "old.md" in contents(tree)
