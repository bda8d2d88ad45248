import pytest

from support import commit, memory_of, write

NAMES = ("ports", "backups", "printer")


@pytest.fixture
def shop(home, monkeypatch):
    commit(home / "shop", {"README.md": "# Shop\n", "CLAUDE.md": "# Shop\n\nBe brief.\n"})
    monkeypatch.chdir(home / "shop")
    return home / "shop"


def _notes(folder, index):
    header = "---\nname: {0}\ndescription: about {0}\ntype: project\n---\n"
    notes = {f"{name}.md": f"{header.format(name)}\nAll about {name}.\n" for name in NAMES}
    return write(folder, notes | {index: "".join(f"- [{n}]({n}.md)\n" for n in NAMES)})


@pytest.fixture
def memory(home, shop):
    return _notes(memory_of(home, "shop"), "MEMORY.md")


@pytest.fixture
def codex_notes(home, shop, monkeypatch):
    monkeypatch.setenv("NOTEDESK_TREE", str(home / "codex-notes"))
    return _notes(home / "codex-notes", "INDEX.md")
