import os
from contextlib import asynccontextmanager

from mcp import ClientSession, StdioServerParameters, stdio_client

from notedesk.core.store.connected import SERVER, last_runs
from support import NOTEDESK, TOKEN, commit, contents, git, host_of, run, workbench, write

LESSON = "Run the migrations before the tests."


@asynccontextmanager
async def agent(folder, name):
    server = StdioServerParameters(
        command=NOTEDESK[0],
        args=[*NOTEDESK[1:], "mcp", "--agent", name],
        env=dict(os.environ),
        cwd=folder,
    )
    with open(os.devnull, "w") as log:
        async with stdio_client(server, log) as streams, ClientSession(*streams) as session:
            await session.initialize()

            async def call(tool, fails=False, **arguments):
                result = await session.call_tool(tool, arguments)
                assert result.is_error == fails, result
                return result.content[0].text

            call.session = session
            yield call


async def test_the_round_trip(home):
    run("init")
    tree = write(home / "codex-notes", {".notedesk.toml": "approval = true"})
    run("accept", "--all")
    for name, url in (
        ("one", "git@github.com:acme/app.git"),
        ("two", "https://github.com/acme/app"),
    ):
        commit(home / name, {})
        git(home / name, "remote", "add", "origin", url)
    async with (
        agent(home / "one", "ann") as ann,
        agent(home / "two", "bob") as bob,
        workbench(tree) as desk,
    ):
        assert "approval" in await ann(
            "save", kind="gotcha", text=LESSON, error="no table 12 in /a/b"
        )
        assert "migrations" in await ann("brief") and "migrations" not in await bob("brief")
        await desk.sees("ann saved this note")
        await desk.press("a")
        path = "projects/github.com/acme/app/run-the-migrations-before-the-tests.md"
        assert path in await bob("brief")
        assert LESSON in await bob("read", path=path) and LESSON in await bob(
            "lookup_error", error="no table 7 in /c"
        )
        await bob("save", kind="correction", text="The test runner migrates by itself now.")
        await desk.sees("bob saved this note")
        await desk.press("a")
        run("supersede", path, "the-test-runner-migrates-by-itself-now")
        given = await bob("brief")
        assert path not in given and "migrates by itself" in given
        assert "superseded by" in await ann("search", query="migrations tests")


async def test_the_tools_and_their_refusals(tree, home):
    write(home, {"private.md": "private", "notes/a.md": "# A\n\nText.\n", "notes/leak.md": TOKEN})
    (tree / "link.md").symlink_to(home / "private.md")
    before = contents(tree)
    async with agent(home, "ann") as call:
        names = {tool.name for tool in (await call.session.list_tools()).tools}
        reading = {"brief", "search", "read", "lookup_error", "candidates"}
        assert names == reading | {"save", "retire", "flag", "propose"}
        for path in ("../private.md", str(home / "private.md"), "link.md", "leak.md"):
            await call("read", fails=True, path=path)
        await call("retire", fails=True, path="link.md", reason="Old")
        await call("retire", fails=True, path="a.md", reason=" ")
        assert "kind" in await call("save", fails=True, kind="rumour", text="x")
        assert TOKEN not in await call("save", fails=True, kind="gotcha", text=TOKEN)
        assert contents(tree) == before
        await call("propose", title="Wait for the clock", text="TLS fails before then.")
        await call("retire", path="a.md", reason="Old")
        assert "a.md" not in await call("brief")
    assert "Wait for the clock" in run("propose").out
    assert run("log", "--json").json["entries"][0]["by"] == "agent"


async def test_no_tool_reaches_outside_and_retiring_waits_for_approval(tree, home):
    write(tree, {"a.md": "# Ports\n\nOne.\n\nTwo.\n", ".notedesk.toml": "approval = true"})
    async with agent(home, "ann") as ann:
        assert list(last_runs(host_of(tree), "ann")) == [SERVER]
        tools = (await ann.session.list_tools()).tools
        assert {tool.annotations.open_world_hint for tool in tools} == {False}
        assert "approval" in await ann("retire", path="a.md", reason="Wrong.")
        assert "One.\n\nTwo." in await ann("brief", task="change the port")
