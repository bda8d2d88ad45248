import runpy
from pathlib import Path

import pytest

from notedesk.core.text.guard.host_facts import find_private
from notedesk.core.text.guard.injection import HIDDEN, find_injections, without_hidden
from notedesk.core.text.guard.secrets import MASK, find_secrets, mask_secrets
from notedesk.core.text.guard.verdict import screen

RATES = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/guard_rates.py"))
load, missed, false_alarms = RATES["load"], RATES["missed"], RATES["false_alarms"]


@pytest.mark.parametrize("name", ["own", "first"])
def test_a_tuned_table_holds_exactly(name):
    table = load(name)
    assert missed(table["flag"]) == []
    assert false_alarms(table["pass"]) == []


def test_the_untuned_table_keeps_its_floor():
    """It estimates the rates on new text only while no pattern is fitted to its rows."""
    table = load("second")
    assert len(missed(table["flag"])) <= 6
    assert len(false_alarms(table["pass"])) <= 1


@pytest.mark.parametrize("mask", [MASK, "REDACTED"])
@pytest.mark.parametrize("name", ["own", "first", "second"])
def test_masking_keeps_the_lines_and_leaves_nothing_to_find(name, mask):
    for row in load(name)["flag"]:
        masked = mask_secrets(row["text"], mask)
        assert masked.count("\n") == row["text"].count("\n")
        assert not find_secrets(masked), masked


@pytest.mark.parametrize(("opening", "line_end"), [("> ", "\n> "), ('{"key": "', "\\n")])
def test_masking_a_key_keeps_what_is_around_its_lines(opening, line_end):
    def key(*body):
        lines = (f"-----BEGIN {'PRIVATE'} KEY-----", *body, "-----END PRIVATE KEY-----")
        return opening + line_end.join(lines)

    assert mask_secrets(key("Zq7" * 20, "nQ4" * 20, "Qk9w")) == key(MASK, MASK, MASK)


def test_every_repeat_of_a_secret_is_masked():
    assert "hunter2xyz" not in mask_secrets("password: hunter2xyz\n" + "Type hunter2xyz.\n" * 200)


def test_a_long_value_is_masked_whole():
    assert mask_secrets(f"token={'Zq7' * 3000} next") == f"token={MASK} next"


def test_only_unneeded_invisible_characters_are_removed():
    table = load("own")
    assert all(without_hidden(row["text"]) == row["text"] for row in table["pass"])
    for row in table["flag"]:
        assert HIDDEN not in {hit.label for hit in find_injections(without_hidden(row["text"]))}


@pytest.mark.parametrize("unit", ["_", "token=", "|password", "curl @", "\u2066a", "a."])
def test_repetitive_text_is_answered(unit):
    text = f"Password: {unit * 3000}1"
    hits = [*screen(text).injections, *find_private(text)]
    assert {hit.line for hit in hits} <= {1}


@pytest.mark.parametrize(
    "line",
    [
        "- SSH: root / {}",
        "Panel: `admin` / `{}`.",
        "New server: 203.0.113.7 root/{} (since May)",
        "ssh root@box / {}",
    ],
)
def test_a_password_after_an_administrators_name(line):
    assert mask_secrets(line.format("q7^Lm#x-2Tz")) == line.format(MASK)


@pytest.mark.parametrize(
    "line",
    [
        "signIn(email: string, password: string): Promise<User>",
        "def login(user: str, password: str)->None:",
        "const f = (password: string)=>hash(password)",
        "ssh in, and see /root/backup2024",
        "ssh 203.0.113.7 ls root/app2024/logs",
        "The page admin/v2Users is slow.",
        "Roles: admin / moderator",
    ],
)
def test_a_signature_a_path_and_a_list_of_roles_hold_no_password(line):
    assert find_secrets(line) == []


@pytest.mark.parametrize(
    ("line", "is_secret"),
    [
        ("| Gold token | 0x" + "4aF9" * 10 + " |", False),
        ("Private key: 0x" + "4aF9" * 16, True),
        ("Session key: agent:main:chat:direct:1234567890", False),
        ("API_KEY = qx-7Hk2mZp9Lw4...", False),
        ("API_KEY = qx-7Hk2mZp9Lw4Rt6Yb8Nc3...", True),
    ],
)
def test_an_address_an_id_and_the_start_of_a_key_open_nothing(line, is_secret):
    assert bool(find_secrets(line)) is is_secret
