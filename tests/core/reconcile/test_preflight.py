import json
from pathlib import Path

import pytest

from notedesk.core.base import clock
from notedesk.core.base.hashing import digest
from support import block, run, write


def test_the_worklist_its_events_and_its_files(site):
    site.share(
        {
            "AGENTS.shared.md": block("x"),
            "new.md": "n",
            "a.md": "s",
            "runbooks/r.md": "s",
            ".github/x": "",
        }
    )
    site.share_skills({"ship/SKILL.md": "s", "README.md": ""})
    write(site.tree, {"a.md": "l", "runbooks/r.md": "l"})
    result = run("preflight", "--json").json
    assert [(item["target"], item["path"]) for item in result["worklist"]] == [
        ("agents-managed-block", "AGENTS.md"),
        ("skill-install", "ship"),
        ("durable-note-conflict", "a.md"),
        ("durable-note-missing", "new.md"),
    ]
    assert result["worklist"][1]["sharedHash"] == digest(b"SKILL.md\0s\0")
    assert result["skippedKnownConflictCount"] == 1
    decisions = [event["decision"] for event in site.events()]
    assert decisions == ["local-authoritative", *["preflight-worklist"] * 5]
    assert json.loads(Path(result["resultPath"]).read_text()) == result
    assert "new.md" in Path(result["worklistPath"]).read_text()


@pytest.mark.parametrize(
    ("fields", "quiet"),
    [
        ({"sharedHash": digest(b"s")}, True),
        ({"sharedHash": "other"}, False),
        ({"recheck": "manual"}, True),
        ({"recheck": "manual", "policyVersion": "older"}, False),
        ({"recheck": "local-hash-change", "localHash": "other"}, False),
        ({"recheck": "ttl:P1D", "timestamp": clock.timestamp()}, True),
        ({"recheck": "ttl:1D"}, False),
        ({"recheck": "ttl:PT1H", "timestamp": clock.timestamp()}, False),
        ({"recheck": "manual", "decision": "copied"}, False),
    ],
    ids=range(9),
)
def test_when_a_prior_is_current(site, fields, quiet):
    site.share({"a.md": "s"})
    write(site.tree, {"a.md": "l"})
    site.record(**{"path": "a.md", "decision": "merged"} | fields)
    assert (run("preflight", "--json").json["status"] == "preflight-noop") is quiet


def test_a_dead_remote_fails_the_preflight(site):
    assert run("preflight", "--json", code=1).json["status"] == "preflight-failed"
    assert not site.clone.exists()
