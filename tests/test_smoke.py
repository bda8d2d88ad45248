"""A short tour, which `make smoke` repeats with the oldest dependencies and the newest Python."""

import os

from notedesk.cli.demo.build import demo_host
from support import contents, run, workbench


async def test_the_demo_is_checked_browsed_changed_and_undone(home, monkeypatch):
    tree = demo_host(home / "demo", os.environ).tree
    monkeypatch.setenv("HOME", str(home / "demo"))
    before = contents(tree)
    assert run("check", "--json", code=None).json["findings"]
    assert run("status", "--fetch", "--json").json["items"]
    async with workbench(tree) as desk:
        await desk.press("enter", "q", "!", "4", "3", "2", "j", "Z", "y")
        assert contents(tree) != before
        await desk.press("u")
        assert contents(tree) == before
