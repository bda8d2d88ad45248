import pytest

from notedesk.core.notes.agents import AGENTS
from notedesk.core.store.connected import SERVER, installation, last_runs, note_run
from support import host_of, run


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_what_is_installed_is_read_back_with_its_tree(tree, name):
    connection = AGENTS[name].connection(host_of(tree).account)
    assert installation(connection) == ({}, None)
    run("hook", "--install", name)
    hooks, server = installation(connection)
    assert set(hooks) == {"SessionStart", connection.failure_event, "Stop"}
    assert {(x.tree, x.agent) for x in (server, *hooks.values())} == {(tree, name)}
    connection.hooks_file.write_text('{"hooks": [')
    assert installation(connection) == ({}, server)


def test_runs_are_kept_for_each_agent(tree):
    note_run(host_of(tree), "codex", SERVER)
    assert list(last_runs(host_of(tree), "codex")) == [SERVER]
    assert last_runs(host_of(tree), "claude") == {}
