from datetime import datetime

import pytest

from notedesk.core.base.errors import UsageError
from notedesk.core.review.moments import read_moment
from support import commit, days_ago, run, workbench

NOW = datetime(2027, 3, 31, 15, 20)  # a Wednesday
MEANINGS = {
    "2027-03-31 00:00": "today| Today |this morning|midnight|wednesday|since the morning",
    "2027-03-30 00:00": "yesterday|yesterday morning|Tue|last tuesday|on Tuesday|March 30th",
    "2027-03-30 18:00": "last night|yesterday evening|6pm|yesterday at 6 pm|18:00 yesterday",
    "2027-03-31 09:30": "9:30|today 9:30am|2027-03-31T09:30|31 March 2027 09:30",
    "2027-03-29 00:00": "this week|monday|the day before yesterday|start of the week",
    "2027-03-27 00:00": "last weekend|saturday",
    "2027-03-24 00:00": "last Wednesday|24 mar|the 24th of March",
    "2027-03-22 00:00": "last week",
    "2027-03-01 00:00": "this month|March|mar 2027|2027-03-01|March 1, 2027",
    "2027-02-01 00:00": "last month|last February",
    "2027-01-01 00:00": "this year|beginning of this year",
    "2026-01-01 00:00": "last year",
    "2026-03-01 00:00": "last March",
    "2026-12-05 00:00": "5 Dec|december 5",
    "2027-03-31 14:20": "an hour ago|1h|60 minutes ago|60min|the last hour|past hour",
    "2027-03-31 14:50": "half an hour ago|0.5h",
    "2027-03-30 12:20": "1 day 3 hours ago|a day and three hours ago",
    "2027-03-17 15:20": "2 weeks|2.weeks.ago|2w|two weeks ago|a fortnight ago|the last 14 days",
    "2027-02-28 15:20": "1m|a month ago|the past month",
    "2025-03-31 15:20": "2y|a couple of years ago|24 months back",
}


@pytest.mark.parametrize(("moment", "spellings"), MEANINGS.items())
def test_a_moment_is_read_as_people_type_it(moment, spellings):
    read = {text: f"{read_moment(text, NOW):%Y-%m-%d %H:%M}" for text in spellings.split("|")}
    assert read == dict.fromkeys(read, moment)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        "soonish",
        "tomorrow",
        "next week",
        "in 2 days",
        "last",
        "ago",
        "12",
        "3 bananas ago",
        "last banana",
        "week",
        "25:00",
        "30 February",
        "9999 years ago",
        "monday banana",
        "05/06/2026",
        "banana 9am",
        "-1 day",
    ],
)
def test_nonsense_is_refused(text):
    with pytest.raises(UsageError):
        read_moment(text, NOW)


async def test_the_command_and_the_key_take_it(tree, monkeypatch):
    for name, days in (("old.md", 40), ("new.md", 1)):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{days_ago(days)}T12:00:00")
        commit(tree, {name: "Text.\n"})
    for since, number in {"today": 0, "last week": 1, "90 years": 2, "2999-01-01": 0}.items():
        assert len(run("changes", "--since", since, "--json").json["changes"]) == number
    async with workbench(tree) as desk:
        await desk.press("b")
        await desk.type("yesterday")
        assert "new.md" in desk.cursor and "old.md" not in desk.text
