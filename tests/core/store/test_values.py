import pytest

from support import host_of, run, texts, workbench, write

VALUES = "# Values\n\nAsk before spending money.\n"


def kinds():
    return [item["kind"] for item in run("status", "--json").json["items"]]


async def test_a_change_by_anything_else_is_approved_or_put_back(tree):
    write(tree, {"values.md": VALUES})
    assert kinds() == []
    write(tree, {"values.md": VALUES.replace("Ask", "Never ask")})
    assert "values.md" not in run("brief").out and "Never" not in run("search", "ask").out
    assert "[-Ask-]{+Never ask+}" in run("diff", "values.md").out
    async with workbench(tree) as desk:
        assert "Last approved" in desk.text and "Never ask" in desk.text
        await desk.press("x", "y")
        assert texts(tree) == {"values.md": VALUES} and kinds() == []
        await desk.press("u", "y")
        assert kinds() == ["values-change"]
        await desk.press("a")
        assert kinds() == []
        await desk.press("2", "^")
        assert "Preview" in desk.text
        await desk.press("y")
    assert "Pinned" in texts(tree)["values.md"] and kinds() == []


def test_neither_an_agent_nor_an_unseen_fix_changes_it(site, monkeypatch):
    site.diverge("values.md", VALUES, VALUES + "</content>\n", VALUES + "More.\n")
    run("check", "--fix", code=1)
    monkeypatch.setenv("NOTEDESK_AGENT", "codex")
    assert "Only a person" in run("resolve", "values.md", "--take-shared", code=1).err
    assert site.read("values.md") == VALUES + "</content>\n"


@pytest.mark.parametrize(
    "spelling", ["./values.md", "sub/../values.md", "~/notes/values.md", "v.md"]
)
def test_however_it_is_spelled_or_linked_it_is_the_one_file(tree, monkeypatch, spelling):
    write(tree, {"values.md": VALUES})
    (tree / "v.md").symlink_to("values.md")
    assert "spending" in run("brief").out
    monkeypatch.setenv("NOTEDESK_VALUES_FILE", spelling)
    write(tree, {"values.md": "# Values\n\nSpend freely.\n"})
    assert "freely" not in run("brief").out and "values-change" in kinds()


def test_a_damaged_record_approves_nothing(tree):
    write(tree, {"values.md": VALUES})
    assert kinds() == []
    (host_of(tree).state / "baselines.sqlite").write_text("[]")
    assert "spending" not in run("brief").out
    run("note", "approve", "values.md")
    assert "spending" in run("brief").out


def test_naming_another_file_does_not_approve_it(tree, monkeypatch):
    write(tree, {"values.md": VALUES})
    assert kinds() == []
    write(tree, {"other.md": "# Values\n\nSpend freely.\n"})
    monkeypatch.setenv("NOTEDESK_VALUES_FILE", "other.md")
    assert "freely" not in run("brief").out and kinds() == ["values-change"]
    run("note", "approve", "other.md")
    assert "freely" in run("brief").out and kinds() == []


@pytest.mark.parametrize("is_shared", [True, False])
def test_an_agent_cannot_read_unapproved_text_by_proposing_it(site, monkeypatch, is_shared):
    site.share({"values.md" if is_shared else "a.md": VALUES})
    write(site.tree, {"values.md": VALUES})
    site.inbox()
    write(site.tree, {"values.md": VALUES + "Spend freely.\n"})
    monkeypatch.setenv("NOTEDESK_AGENT", "codex")
    refused = run("propose", "values.md", code=1)
    assert "approval" in refused.err and "freely" not in refused.out + refused.err
