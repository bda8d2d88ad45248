"""A moment in the past, as people type it. Git would read any text, and nonsense as "now"."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from notedesk.core.base.errors import UsageError
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.dates import parse_date

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_SPELLED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {"a couple of": 2, "couple of": 2, "half a": 0.5, "half an": 0.5, "a": 1, "an": 1}
_NUMBERS |= {word: n for n, word in enumerate((*_SPELLED, "eleven", "twelve"), 1)}
# A unit may be cut short, and is then the first that fits.
_DAYS_IN = {
    "months": 30,
    "mos": 30,
    "years": 365,
    "yrs": 365,
    "weeks": 7,
    "wks": 7,
    "fortnights": 14,
    "days": 1,
    "hours": 1 / 24,
    "hrs": 1 / 24,
    "minutes": 1 / 1440,
    "mins": 1 / 1440,
    "seconds": 1 / 86400,
    "secs": 1 / 86400,
}
_SPAN = lazy(rf"(?:(\d{{1,4}}(?:\.\d+)?)[ .]?|({'|'.join(_NUMBERS)}) )([a-z]+)(?: and | |\Z)")
_TIME = lazy(r"(?:^| )(?:at )?(\d\d?)(?=:| ?[ap]m)(?::(\d\d))? ?([ap]m)?(?: |\Z)")
_AS_TIMES = {"noon": "12pm", "midnight": "12am", "morning": "12am", "afternoon": "12pm"}
_AS_TIMES |= {"evening": "6pm", "last night": "yesterday 6pm"}


def read_moment(text: str, now: datetime) -> datetime:
    """A day or a period stands for its start, so that none of its changes is missed."""
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip())
    words = re.sub(r"\b(?:since|the|on) |,", "", " ".join(text.lower().split()))
    moment, problem = None, ""
    with suppress(ValueError, OverflowError):
        moment = _ago(words, now) or _named(words, now)
    if moment is None:
        day, problem = parse_date(text)
        moment = datetime.combine(day, time()) if day else None
    if moment is None:
        raise UsageError(
            problem or f"{text} is neither a commit nor a date.",
            "Try yesterday, Monday, `last week`, `3 hours ago`, 2026-03-01 or HEAD~20.",
        )
    return moment


def _ago(words: str, now: datetime) -> datetime | None:
    """`2 weeks`, `an hour ago`, `past month`, `1 day 3 hours`."""
    rest = re.sub(r"^(?:past|last(?= (?:minute|hour|day|fortnight))) (?=[a-z]+$)", "1 ", words)
    rest = re.sub(r"^(?:last|past) |[ .](?:ago|back)$", "", rest)
    moment = None
    while rest:
        if not ((span := _SPAN.match(rest)) and (unit := _whole(span[3], *_DAYS_IN, shortest=1))):
            return None
        number, rest = float(span[1] or _NUMBERS[span[2]]), rest[span.end() :]
        months, moment = number * (_DAYS_IN[unit] // 30), moment or now
        if months and months.is_integer():
            moment = _months_before(moment, int(months))
        else:
            moment -= timedelta(number * _DAYS_IN[unit])
    return moment


def _named(words: str, now: datetime) -> datetime | None:
    """A day, a time of day, or both."""
    for name, as_time in _AS_TIMES.items():
        words = re.sub(rf"\b(?:this )?{name}\b", as_time, words)
    at = time()
    if clock := _TIME.search(words):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        at, words = time(hour, int(clock[2] or 0)), " ".join(words.split(clock[0])).strip()
        if not words:
            return datetime.combine(now - timedelta(at > now.time()), at)
    day = _day(words, now.date()) or (parse_date(words)[0] if clock else None)
    return datetime.combine(day, at) if day else None


def _day(words: str, today: date) -> date | None:
    named = {"today": 0, "yesterday": 1, "day before yesterday": 2}
    if words in named:
        return today - timedelta(named[words])
    back = int(words.startswith("last "))
    name = re.sub(r"^(?:last|this|(?:start|beginning) of(?: this)?) ", "", words)
    if weekday := _whole(name, *_WEEKDAYS):
        return today - timedelta((today.weekday() - _WEEKDAYS.index(weekday) - back) % 7 + back)
    if name == words:
        return _in_a_month(name, today)
    starts = {
        "week": today - timedelta(today.weekday() + 7 * back),
        "weekend": today - timedelta((today.weekday() - 5 - back) % 7 + back),
        "month": _months_before(datetime(today.year, today.month, 1), back).date(),
        "year": date(today.year - back, 1, 1),
    }
    return starts.get(name) or _in_a_month(name, today.replace(day=1) - timedelta(back))


def _in_a_month(words: str, today: date) -> date | None:
    """`March`, `March 2026`, `5 March` or `March 5th`. With no year, the latest."""
    words = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", words)
    found = re.fullmatch(r"(?:(\d\d?) (?:of )?)?([a-z]+)(?: (\d\d?)| (\d{4}))?", words)
    if not (found and (name := _whole(found[2], *_MONTHS))) or (found[1] and found[3]):
        return None
    month, day = _MONTHS.index(name) + 1, int(found[1] or found[3] or 1)
    return date(int(found[4] or today.year - ((month, day) > (today.month, today.day))), month, day)


def _whole(start: str, *names: str, shortest: int = 3) -> str | None:
    return next((n for n in names if len(start) >= shortest and n.startswith(start)), None)


def _months_before(moment: datetime, months: int) -> datetime:
    year, month = divmod(moment.year * 12 + moment.month - 1 - months, 12)
    return moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1]))
