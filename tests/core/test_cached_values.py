import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from notedesk import core
from support import TOKEN, run

NAMES = ("ledger", "merge-summaries", "files-shared-durable-notes", "history-shared-durable-notes")


@pytest.fixture
def warm(site):
    site.diverge("a.md", "one\n", "mine\n", "theirs\n")
    site.share({"a.md": f"theirs {TOKEN}\n"}, f"Add {TOKEN}")
    site.record(path="b.md", decision="merged", rationale=f"It had {TOKEN}")
    return site.inbox()


def test_what_is_cached_is_json_and_holds_no_secret(site, warm):
    for value in map(site.host.cache.get, NAMES):
        assert value and json.loads(json.dumps(value)) == value
        assert TOKEN not in json.dumps(value)


def test_a_damaged_cached_value_is_a_miss(site, warm):
    for file in (site.host.cache.folder / f"{name}.cache" for name in NAMES):
        file.write_bytes(file.read_bytes().partition(b"\n")[0] + b"\n[1]")
    assert run("status", "--json").json["items"] == list(warm.values())


def test_nothing_that_other_code_cached_is_read(tmp_path):
    code = shutil.copytree(Path(core.__file__).parent, tmp_path / "notedesk/core")
    program = (
        "import pathlib, sys, types\n"
        "package = sys.modules['notedesk'] = types.ModuleType('notedesk')\n"
        "package.__path__ = ['notedesk']\n"
        "from notedesk.core.base.cache import Cache\n"
        "cache = Cache(pathlib.Path('cache'))\n"
        "print(cache.get('answer'))\n"
        "cache.put('answer', 42)\n"
    )

    def cached():
        command = [sys.executable, "-S", "-c", program]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    assert [cached(), cached()] == ["None", "42"]
    os.utime(code / "notes/note.py")  # as an upgrade does
    assert [cached(), cached()] == ["None", "42"]
