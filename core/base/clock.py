"""Times as the ledger stores them and as people read them."""

from datetime import UTC, date, datetime, timedelta

SLACK = timedelta(seconds=2)  # between a file's time and that which its writer recorded


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return date.today()


def timestamp(moment: datetime | None = None) -> str:
    return (moment or now()).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def run_id() -> str:
    return now().strftime("%Y%m%dT%H%M%SZ")


def parse_timestamp(text: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def day(moment: date | None) -> str:
    if moment is None:
        return "an unknown date"
    return f"{moment.day} {moment:%b}" + ("" if moment.year == today().year else f" {moment.year}")


def ago(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit} ago"
    return "just now"


def moment(when: datetime) -> str:
    """For a sentence: `3h ago`, or `on 5 Aug`."""
    return ago(when) if (now() - when).days < 1 else f"on {day(when.astimezone())}"


def minute(text: str) -> str:
    """A stored timestamp in local time."""
    moment = parse_timestamp(text)
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment and moment.year > 1 else " " * 16


def age(written: date) -> str:
    """`today`, `3 days old`, `5 months old`."""
    days = (today() - written).days
    for unit, length, least in (("year", 365, 730), ("month", 30, 60), ("day", 1, 1)):
        if days >= least:
            return f"{days // length} {unit}{'s' if days > 1 else ''} old"
    return "today"
