import asyncio
import json
import os
import signal
import socket
from contextlib import ExitStack
from http.client import HTTPResponse
from importlib.metadata import version
from pathlib import Path

import pytest
from mcp import MCPError
from pool_hosts import Person, make_pool
from served import APP, VAULT, new_token, serving

from notedesk.core.recall.serve.connections import MOST_CONNECTIONS
from notedesk.core.recall.serve.gate import FAILURES_A_MINUTE, LARGEST_BODY
from notedesk.core.store.locks import own_lock
from support import TOKEN, commit, contents, git, host_of, run, write

LESSON = "Run the migrations before the tests."
SAVED = f"projects/{APP}/run-the-migrations-before-the-tests.md"
NOTES = {
    "style.md": "# Style\n\nWrite short commit subjects.\n",
    f"projects/{APP}/ports.md": "# Ports\n\nThe app listens on 8080.\n",
    f"projects/{VAULT}/keys.md": "# Keys\n\nThe zebra rotates monthly.\n",
}
PATHS = ("/mcp", "/agents/me/sync", "/anything")
SYNC_BODY = json.dumps({"repo": APP}).encode()


@pytest.fixture
def server(tree, home):
    write(tree, NOTES)
    with serving(home) as started:
        yield started


def paths(response):
    return [note["path"] for note in response.json()["notes"]]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_uses_every_tool(server, tree, home, mode):
    async with server.agent(new_token("ann", APP), mode) as ann:
        tools = (await ann.client.list_tools()).tools
        assert all("repo" in tool.input_schema["properties"] for tool in tools)
        assert not any("mcp" in tool.input_schema["properties"] for tool in tools)
        assert SAVED in await ann("save", kind="gotcha", text=LESSON, error="no table 12 in /a/b")
        assert f"# Notes, for {APP}" in await ann("brief")
        assert "`brief` with `all`" not in await ann("brief", all=True)
        assert "did not fit: brief with all" in await ann("brief", budget=25)
        assert SAVED in await ann("search", query="migrations")
        assert LESSON in await ann("read", path=SAVED)
        assert LESSON in await ann("lookup_error", error="no table 7 in /c")
        await ann("candidates")
        await ann("flag", path="style.md", quote="Write short commit subjects.", reason="Vague")
        await ann("propose", path=SAVED, context="Seen twice in CI.")
        await ann("retire", path=SAVED, reason="The runner migrates now")
        assert SAVED not in await ann("brief")
        assert len(tools) == 9 and str(home) not in "".join(ann.answers)
    assert "Seen twice in CI." in run("propose", "--json").json["drafts"][0]["text"]
    assert {entry["by"] for entry in run("log", "--json").json["entries"]} == {"agent"}


async def test_a_missing_wrong_or_revoked_token_gets_nothing(server, tree):
    token, before = new_token("ann"), contents(tree)
    stored = json.loads((host_of(tree).state / "tokens.json").read_text())["tokens"][0]["hash"]
    for wrong in ("", token[:-1], stored):
        for path in PATHS:
            response = server.post(path, wrong, content=SYNC_BODY)
            keys = {"jsonrpc", "id", "error"} if path == "/mcp" else {"error", "hint"}
            assert response.status_code == 401 and set(response.json()) == keys
            assert response.headers["WWW-Authenticate"].startswith("Bearer")
    with pytest.raises(ExceptionGroup) as refusal:
        async with server.agent(""):
            pass
    assert refusal.group_contains(MCPError)
    async with server.agent(token, "legacy") as ann:
        assert "style.md" in await ann("brief")
        run("token", "remove", "ann")
        with pytest.raises(MCPError):
            await ann("save", kind="gotcha", text=LESSON, repo=APP)
    assert server.sync(token).status_code == 401
    assert contents(tree) == before and token not in server.log.read_text()


def test_a_token_that_is_revoked_while_its_request_arrives_gets_nothing(server):
    head = (
        f"POST /agents/me/sync HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
        f"Authorization: Bearer {new_token('ann')}\r\nContent-Length: {len(SYNC_BODY)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head.encode())
        assert b"100 Continue" in connection.recv(1024)
        run("token", "remove", "ann")
        connection.sendall(SYNC_BODY)
        response = HTTPResponse(connection)
        response.begin()
        assert response.status == 401


async def test_an_out_of_scope_token_gets_nothing(server, tree):
    token, before = new_token("ann", APP), contents(tree)
    hidden = f"projects/{VAULT}/keys.md"
    calls = {
        "brief": {},
        "search": {"query": "zebra"},
        "read": {"path": hidden},
        "lookup_error": {"error": "no zebra here"},
        "candidates": {"path": hidden},
        "save": {"kind": "gotcha", "text": LESSON},
        "retire": {"path": hidden, "reason": "Old"},
        "flag": {"path": hidden, "quote": "The zebra rotates monthly.", "reason": "Wrong"},
        "propose": {"path": hidden},
    }
    async with server.agent(token) as ann:
        assert set(calls) == {tool.name for tool in (await ann.client.list_tools()).tools}
        for tool, arguments in calls.items():
            assert "not for" in await ann(tool, fails=True, repo=VAULT, **arguments)
            if "path" in arguments:
                await ann(tool, fails=True, **arguments)
        assert "No note holds" in await ann("search", query="zebra")
        assert "monthly" not in "".join(ann.answers)
    refused = server.sync(token, VAULT)
    assert refused.status_code == 403 and "notes" not in refused.json()
    assert contents(tree) == before and not run("propose", "--json").json["drafts"]


async def test_the_token_is_the_agents_name(tree, home, monkeypatch):
    write(tree, {".notedesk.toml": "approval = true"})
    first, second = new_token("ann", APP), new_token("bob", APP)
    with monkeypatch.context() as patched:
        patched.setenv("NOTEDESK_AGENT", "ann")
        with serving(home) as server:
            patched.undo()
            async with (
                server.agent(first) as ann,
                server.agent(second, **{"X-Agent": "ann"}) as bob,
            ):
                await ann("save", kind="gotcha", text=LESSON, error="no table 12 in /a/b")
                waiting = f".pending/ann/{SAVED}"
                assert waiting in await ann("brief") and LESSON in await ann("read", path=waiting)
                assert [(n["path"], n["pending"]) for n in server.sync(first).json()["notes"]] == [
                    (waiting, True)
                ]
                assert "migrations" not in await bob("brief", agent="ann")
                assert "No saved note" in await bob("lookup_error", error="no table 7 in /c")
                await bob("read", fails=True, path=waiting)
                assert paths(server.sync(second)) == []
                again = await bob("save", kind="gotcha", text=LESSON, error="no table 12 in /a/b")
                assert f"Saved .pending/bob/{SAVED}." in again and "ann" not in again
                run("note", "reject", f".pending/bob/{SAVED}")
                run("note", "approve", waiting)
                assert SAVED in await bob("brief")


async def test_the_repository_is_never_the_servers_own(tree, home, monkeypatch):
    write(tree, NOTES)
    commit(home / "vault", {})
    git(home / "vault", "remote", "add", "origin", f"https://{VAULT}")
    monkeypatch.chdir(home / "vault")
    with serving(home) as server:
        async with server.agent(new_token("ann")) as ann:
            given = await ann("brief")
            assert "style.md" in given and "projects/" not in given
            assert "Give `repo`" in await ann("save", fails=True, kind="gotcha", text=LESSON)
            assert SAVED in await ann(
                "save", kind="gotcha", text=LESSON, repo="git@github.com:Acme/App.git"
            )
            assert "Saved be-brief.md" in await ann(
                "save", kind="convention", text="Be brief.", scope="global"
            )


def test_sync_gives_the_current_notes_with_their_text(server, tree):
    write(tree, {"leak.md": f"# Leak\n\n{TOKEN}\n", "old.md": "# Old\n\nStatus: retired\n"})
    token = new_token("ann")
    answer = server.sync(token).json()
    assert (answer["agent"], answer["repo"]) == ("ann", APP)
    assert {note["path"]: note["text"] for note in answer["notes"]} == {
        path: text for path, text in NOTES.items() if VAULT not in path
    }
    for body in (b"", b"[]", b"{}", b'{"repo": 1}', b'{"repo": "a/../b"}', b"\xff", b"[" * 99_999):
        assert server.post("/agents/me/sync", token, content=body).status_code == 400
    assert "not JSON" in server.post("/agents/me/sync", token, content=b'{"repo": "a').text


def test_foreign_origins_and_hosts_are_refused(tree, home):
    token = new_token("ann")
    with serving(home, "--allow-host", "Host.Docker.Internal") as server:
        for path in PATHS:
            for origin in ("https://example.com", "null", "http://localhost:1", ""):
                assert server.post(path, token, {"Origin": origin}).status_code == 403
            for name in ("example.com", "localhost.example.com", "example.com@localhost"):
                assert server.post(path, token, {"Host": name}).status_code == 421
        assert server.sync(token, Origin=server.url).status_code == 200
        for name in ("localhost:9000", "[::1]:9000", "127.0.0.1", "host.docker.internal:7341"):
            assert server.sync(token, Host=name).status_code == 200


def test_a_final_slash_is_no_redirect_and_the_server_has_a_version(server):
    token, client = new_token("ann"), {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    answer = server.post("/mcp/", token, {"Accept": "application/json"}, json=call)
    assert answer.json()["result"]["serverInfo"]["version"] == version("notedesk")
    assert server.post("/agents/me/sync/", token, json={"repo": APP}).status_code == 200
    assert server.post("/mcp/", "", json=call).json()["error"]["code"] == 401


async def test_null_is_not_given_and_a_bad_argument_gets_a_sentence(server):
    async with server.agent(new_token("ann", APP)) as ann:
        assert await ann("brief", repo=None, task=None, all=None) == await ann("brief")
        assert await ann("search", True, query=None, limit=0, repo=3) == (
            "`query` is required. `limit` should be greater than or equal to 1. "
            "`repo` should be a valid string. Nothing was done."
        )


def test_idle_connections_are_limited_and_lock_nobody_out(server):
    with ExitStack() as held:
        idle = [
            held.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
            for _ in range(MOST_CONNECTIONS + 5)
        ]
        assert server.sync(new_token("ann")).status_code == 200
        assert idle[0].recv(1) == b""


def test_an_oversized_body_is_refused_even_in_chunks(server):
    token = new_token("ann")
    fitting = SYNC_BODY.ljust(LARGEST_BODY)
    assert server.post("/agents/me/sync", token, content=iter([fitting])).status_code == 200
    for path in PATHS:
        for body in (fitting + b" ", iter([fitting, b" "])):
            assert server.post(path, token, content=body).status_code == 413


def test_each_token_has_its_own_rate_and_strangers_lock_nobody_out(tree, home, monkeypatch):
    monkeypatch.setenv("NOTEDESK_SERVE_RATE", "2")
    ann, bob = new_token("ann"), new_token("bob")
    with serving(home) as server:
        tries = [server.sync("wrong").status_code for _ in range(FAILURES_A_MINUTE + 1)]
        assert tries == [401] * FAILURES_A_MINUTE + [429]
        answers = [server.sync(ann) for _ in range(3)]
        assert [answer.status_code for answer in answers] == [200, 200, 429]
        assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
        assert server.sync(bob).status_code == 200


async def test_the_servers_troubles_stay_in_its_log(server, tree, home):
    token = new_token("ann")
    write(home, {"AGENTS.md": "# Mine\n", ".codex/skills/own/SKILL.md": "# Own\n"})
    async with server.agent(token) as ann:
        for path in ("AGENTS.md", "own", "skills/own", "../AGENTS.md", "/a/b.md"):
            assert "There is no note" in await ann("propose", fails=True, path=path)
            assert "There is no note" in await ann("retire", fails=True, path=path, reason="Old")
        write(tree, {".notedesk.toml": "approval = 3"})
        assert "look at its log" in await ann("brief", fails=True)
        assert str(home) not in "".join(ann.answers)
    assert "must be true or false" in server.log.read_text()
    broken = [server.sync(token)]
    write(tree, {".notedesk.toml": None})
    write(host_of(tree).state, {"tokens.json": "{"})
    broken.append(server.sync(token))
    assert all(r.status_code == 500 and str(home) not in r.text for r in broken)


async def test_a_write_that_waits_holds_up_no_other_request(server, tree):
    token = new_token("ann", APP)
    async with server.agent(token) as ann:
        with own_lock(host_of(tree)):
            saves = [
                asyncio.create_task(ann("save", kind="gotcha", text=f"Wait for job {n}."))
                for n in range(4)
            ]
            assert "8080" in await ann("brief")
            assert not any(save.done() for save in saves)
        await asyncio.gather(*saves)
    assert len(paths(server.sync(token))) == 6


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs Linux's /proc")
def test_requests_leave_no_files_open(server):
    token = new_token("ann")

    def open_files():
        return len(list(Path(f"/proc/{server.process.pid}/fd").iterdir()))

    server.sync(token)
    before = open_files()
    assert all(server.sync(token).status_code == 200 for _ in range(15))
    assert open_files() < before + 8


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly(server, number):
    assert server.sync(new_token("ann")).status_code == 200
    server.process.send_signal(number)
    assert server.process.wait(30) == 0
    assert server.log.read_text().splitlines() == [
        "warning: This tree has no token yet. `notedesk token add NAME` makes one."
    ]


def test_a_port_in_use_is_a_clear_error(tree):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = run("serve", "--port", taken.getsockname()[1], code=1).err
    assert "already in use" in error and "--port" in error
    run("serve", "--port", 70000, code=2)
    run("serve", "--allow-host", "http://box/", code=2)


def test_it_warns_only_when_it_would_leave_loopback(tree):
    new_token("ann")
    assert run("serve", "--dry-run", "--json").json == {
        "tree": str(tree),
        "url": "http://127.0.0.1:7341",
        "listening": False,
        "notices": [],
    }
    assert not run("serve", "--dry-run", "--host", "::1").err
    assert "SSH tunnel" in run("serve", "--dry-run", "--host", "0.0.0.0").err


async def test_a_shared_fix_is_offered_where_no_note_covers_the_error(server, tmp_path):
    pool, error = make_pool(tmp_path / "pool.git"), "sqlite3.OperationalError: database is locked"
    for reporter in (Person(tmp_path, "alice"), Person(tmp_path, "bruno")):
        reporter.run("fixes", "on", pool)
        reporter.learn(error, "Set a busy timeout.")
        reporter.sync()
    run("fixes", "on", pool)
    async with server.agent(new_token("ann", APP)) as ann:
        answer = await ann("lookup_error", error=error)
    assert answer.startswith("Community-reported") and "busy timeout" in answer


async def test_the_official_client_is_told_how_long_to_wait(tree, home, monkeypatch):
    monkeypatch.setenv("NOTEDESK_SERVE_RATE", "5")
    with serving(home) as server:
        async with server.agent(new_token("ann")) as ann:
            with pytest.raises(MCPError, match=r"too many requests. Try again in \d+ s"):
                for _ in range(6):
                    await ann("brief")


async def test_a_tree_that_is_moved_away_is_the_servers_trouble(site, home):
    write(site.tree, NOTES)
    token = new_token("ann", APP)
    with serving(home) as server:
        site.tree.rename(home / "away")
        assert server.sync(token).status_code == 500
        async with server.agent(token) as ann:
            assert "look at its log" in await ann("save", fails=True, kind="gotcha", text=LESSON)
        assert not site.tree.exists() and f"{site.tree} is not there" in server.log.read_text()
        assert "is not there" in run("serve", "--dry-run", code=1).err
        (home / "away").rename(site.tree)
        assert "style.md" in paths(server.sync(token))
