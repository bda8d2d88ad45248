"""A hard-wrapped runbook that both sides changed in every way that is hard to read."""

import textwrap

PATH = "runbooks/restore-from-backup.md"


def wrapped(text):
    """At 80 columns, as agents write. Tables and code stay as they are."""
    lines = []
    for line in text.split("\n"):
        indent = "  " if line.startswith("- ") else "   " if line[1:3] == ". " else ""
        is_fixed = line.startswith(("|", "restic")) or not line
        lines += [line] if is_fixed else textwrap.wrap(line, 80, subsequent_indent=indent)
    return "\n".join(lines)


def edited(text, *edits):
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


_TELLING = """\
## Telling people

Say in the household channel which service is down and when you expect it back. Write again when the restore ends, even if it failed, and name the snapshot that you used.

"""
_BASE = f"""\
# Restore from backup

Use this runbook when a service has lost data, or a disk has been replaced. A restore overwrites files, so read all of it before you run anything, and keep the damaged copy for 7 days in case the snapshot turns out to be the worse of the two.

{_TELLING}## Choosing a snapshot

Snapshots are taken each night and kept on the NAS, with a weekly copy off site. The newest is not always the right one, because damage is often noticed days after it began. Compare the last three with the service's own log, and take the newest that predates the first error. If the log has been rotated away, ask the operator when the service last worked, and do not guess from file sizes.

Before you start, check that:

- the target disk has room for the snapshot and for the damaged copy beside it;
- no backup job is running, since a prune would remove packs while you read them;
- the service is stopped.

## What is kept

| Data | Schedule | Kept for | Before restoring |
| --- | --- | --- | --- |
| Photos | nightly at 03:30 | 90 days | Stop the importer, or it will index half-written files and mark them as corrupt. |
| Home automation | hourly | 14 days | Export the current device list, because pairings made since the snapshot are lost. |
| Documents | nightly at 02:00 | 1 year | Pause the sync client on every laptop. |

## Restoring

Restore into a scratch folder first, and never straight over the live data.

```sh
restic snapshots --tag photos
restic restore latest --target /srv/scratch
```

1. Compare the scratch folder with the live one, and read the list of files that differ.
2. Swap the two folders, and start the service.

## Afterwards

Record the snapshot, the cause and the time taken in the ledger. If the cause was a full disk or a failed timer, open a project note for it, so that the next agent does not meet the same fault.

Run a fresh backup once the service has been healthy for an hour.

## Drills

Restore one small folder each month.
"""
_COMPARE = (
    "Compare the last three with the service's own log, and take the newest that predates the "
    "first error."
)
_LOCAL = edited(
    _BASE,
    ("for 7 days", "for 30 days"),
    ("the household channel", "the family chat"),
    (
        _COMPARE,
        "Mount each of the past week's snapshots in turn, open a few files that you know well, "
        "and stop at the first one in which they are sound.",
    ),
    ("- the service is stopped.", "- the service is stopped, and its timer is masked."),
    ("Stop the importer, or", "Stop the importer and the thumbnailer, or"),
    ("--target /srv/scratch", "--target /mnt/usb/scratch"),
    ("each month", "each week"),
)
_SHARED = edited(
    _BASE,
    ("for 7 days", "for 14 days"),
    (_TELLING, ""),
    ("## Drills", f"{_TELLING}## Drills"),
    ("a weekly copy", "a daily copy"),
    (
        _COMPARE,
        "Run the service's integrity check against a candidate before you trust it, since a "
        "quiet log proves only that nothing was written to it.",
    ),
    ("Stop the importer, or", "Put the library in read-only mode, or"),
    ("| 1 year |", "| 2 years |"),
    ("--target /srv/scratch", "--target /srv/scratch --verify"),
    (
        "Restore into a scratch",
        "A restore from the off-site copy is billed by the gigabyte and can take most of a day. "
        "Ask the operator first, and say how large the snapshot is.\n\nRestore into a scratch",
    ),
    ("If the cause was a full disk or a failed timer, open", "Whatever the cause was, open"),
)
BASE, LOCAL, SHARED = map(wrapped, (_BASE, _LOCAL, _SHARED))


def diverge(site):
    site.diverge(PATH, BASE, LOCAL, BASE + "\n")
    site.share({PATH: SHARED}, "Apply what the March restore drill taught us")
    site.inbox()
