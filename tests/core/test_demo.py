from support import contents, run


def test_the_demo_shows_every_kind_of_item_and_stays_in_its_folder(home, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("CODEX_MIND_MAINTAINER_STATE_DIR", str(home / "maintainer"))
    run("demo", "--no-ui", "--dir", tmp_path / "demo")
    assert contents(home) == {}
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", str(tmp_path / "demo"))
    monkeypatch.delenv("CODEX_MIND_MAINTAINER_STATE_DIR")
    items = run("status", "--json").json["items"]
    kinds = {"new", "update", "mergeable", "conflict", "removed", "stale-status", "stale-state"}
    kinds |= {"one-way-supersession", "secret", "drift", "approval", "proposal", "values-change"}
    assert {item["kind"] for item in items} >= kinds
    assert {item["base"]["source"] for item in items if item.get("base")} == {
        "reviewed",
        "history",
        "guessed",
    }


def test_the_demo_refuses_a_folder_that_holds_other_files(home):
    (home / "mine.txt").write_text("mine")
    assert "not empty" in run("demo", "--no-ui", "--dir", home, code=2).err
    assert list(contents(home)) == ["mine.txt"]


def test_the_shop_has_a_note_that_was_copied_from_the_web(tmp_path, monkeypatch):
    run("demo", "--no-ui", "--dir", tmp_path / "demo")
    monkeypatch.chdir(tmp_path / "demo/code/shop")
    monkeypatch.setenv("HOME", str(tmp_path / "demo"))
    said = " ".join(run("status").out.split())
    assert "project_webhooks.md copied from the web" in said
