import pytest

from notedesk.cli.mcp_server import LocalCaller
from notedesk.cli.mcp_tools import Tools
from support import run, workbench, write

NOTES = {
    "migrations.md": "# Database\n\nSome words first.\nMigrations run nightly.\n",
    "retry.md": "# Clients\n\nSet `retryBudget` and MAX_OPEN_FILES.\n",
    "network.md": "# Réseau\n\nLe pare-feu est fermé.\n",
    "deploy.md": "# 配置\n\n部署之前必须运行数据库迁移。\n",
    "running.md": "# Tests\n\nThe tests run in a container.\n",
}


def found(query):
    answer = run("search", "--json", "--", query).json
    return [[hit["path"] for hit in answer[key]] for key in ("hits", "closest")]


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("when do migrations run", "migrations.md"),
        ("migrating", "migrations.md"),
        ("what is the retry budget", "retry.md"),
        ("maxOpenFiles", "retry.md"),
        ("RESEAU ferme", "network.md"),
        ("数据库迁移", "deploy.md"),
        ("何时迁移数据库", "deploy.md"),
        ("why contain it", "running.md"),
    ],
)
def test_the_answer_comes_first(tree, query, path):
    write(tree, NOTES)
    hits, closest = found(query)
    assert [*hits, *closest][0] == path


def test_hits_hold_every_word_even_inside_another(tree):
    write(tree, NOTES)
    assert found("grat night") == [["migrations.md"], []]
    assert found("when do migrations run") == [[], ["migrations.md", "running.md"]]
    first = run("search", "--json", "when do migrations run").json["closest"][0]
    assert (first["line"], first["context"]) == (4, "Migrations run nightly.")


@pytest.mark.parametrize(
    "query", ['"', "a AND", "NEAR(x", "*", "body:x", "-", "\udcff", "' OR 1 --"]
)
def test_a_query_is_only_text(tree, query):
    write(tree, {"a.md": "x\n", "b.md": f"Holds {query}.\n".encode(errors="ignore")})
    assert found(query)[0] == ([] if query == "\udcff" else ["b.md"])


def test_current_notes_come_before_ended_ones(tree):
    write(
        tree,
        {"port.md": "# Port\n\nStatus: retired\n\nThe port.\n", "z.md": "Long, with a port.\n"},
    )
    assert found("port")[0] == ["z.md", "port.md"]
    assert found("port.md")[0][0] == "port.md"


def test_a_fact_in_the_index_is_found_but_no_entry_repeats_its_note(tree):
    index = "- [Database](migrations.md) - when migrations run\n- The user prefers tabs.\n"
    write(tree, NOTES | {"MEMORY.md": index})
    assert run("search", "prefers tabs").out.startswith("MEMORY.md:2: - The user prefers tabs.")
    assert found("migrations") == [["migrations.md"], []]
    assert found("tabs migrations")[0] == []


async def test_the_workbench_and_the_agent_get_the_same_answer(tree):
    write(tree, NOTES)
    assert "Closest:\nmigrations.md:4" in Tools(LocalCaller(None, "ann")).search(
        "when do migrations run"
    )
    async with workbench(tree) as desk:
        await desk.press("2")
        await desk.pick("when do migrations run")
        assert "migrations.md" in desk.cursor and "Closest" in desk.text


def test_a_lone_accent_matches_nothing_and_a_limit_may_be_huge(tree):
    write(tree, NOTES)
    assert found("\u0301") == [[], []]
    assert run("search", "-n", "9" * 30, "nightly").out.startswith("migrations.md:4")


PHRASES = {
    "plain.md": "# One\n\nThe backup is slow.\nBackups run nightly, don’t they?\n",
    "wrapped.md": "# Two\n\n> Backups **run**\n> nightly on the NAS.\n",
    "apart.md": "# Three\n\nNightly backups rerun nightly, or run not nightly. Use c++ code.\n",
    "text.md": "# Four\n\nType is:local OR NEAR(x) here. 部署之前必须运行\n",
}


@pytest.mark.parametrize(
    ("query", "names"),
    [
        *((f"{a}run nightly{b}", "plain wrapped") for a, b in ('""', "“”", "„“", "''", "‘’", "«»")),
        ('" RUN  Nightly "?', "plain"),
        ('nas "run nightly"', "wrapped"),
        ('"run nightly" "is slow"', "plain"),
        ('"nightly run"', ""),
        ('"run night"', ""),
        ('"run nightly', "apart plain wrapped"),
        ("run nightly”", "apart plain wrapped"),
        ('"backup"', "plain"),
        ("'don't they'", "plain"),
        ('"c++ code"', "apart"),
        ('"or near(x)"', "text"),
        ('"slow" OR "nas"', ""),
        ('"之前必须"', "text"),
    ],
)
def test_a_phrase_in_quotation_marks_is_found_as_it_stands(tree, query, names):
    write(tree, PHRASES)
    assert sorted(found(query)[0]) == [f"{name}.md" for name in names.split()]


async def test_a_phrase_stands_beside_filters_and_is_none_itself(tree):
    write(tree, PHRASES)
    assert "plain.md:4: Backups run" in run("search", '"run nightly"').out
    async with workbench(tree) as desk:
        await desk.press("2")
        await desk.pick('is:note "run nightly" slow')
        assert "1 match" in desk.text and "plain.md" in desk.cursor
        await desk.pick('"type is:local or"')
        assert "1 match" in desk.text and "text.md" in desk.cursor


def test_a_query_is_read_as_notes_are_in_any_locale(tree):
    write(tree, {"a.md": "# Tills\n\nThe café has two.\n"})
    typed = "café".encode().decode("ascii", "surrogateescape")
    assert run("search", typed, "--json").json["hits"][0]["path"] == "a.md"
