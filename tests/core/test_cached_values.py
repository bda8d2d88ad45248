import json

import pytest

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


@pytest.mark.parametrize("spoil", [lambda _: [1], lambda value: dict.fromkeys(value, "x")])
def test_a_cached_value_of_the_wrong_shape_is_a_miss(site, warm, spoil):
    cache = site.host.cache
    for name in NAMES:
        cache.put(name, spoil(cache.get(name)))
    assert run("status", "--json").json["items"] == list(warm.values())
