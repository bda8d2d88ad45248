"""Every name in a tree's state folder. docs/formats.md says what each holds."""

from enum import StrEnum


class Stored(StrEnum):
    FORMAT = "format.json"
    PLACE = "place.json"
    LOCK = "apply.lock"

    UNDECIDED = "undecided.json"
    COMMITTED = "committed.json"
    JOURNAL = "journal"
    REPLACED = "replaced"

    BASELINES = "baselines.sqlite"
    KEPT = "kept"
    KEPT_SETS = "kept-sets"
    FIRST_SIGHT = "first-sight.sqlite"
    PRUNED = "pruned"
    IN_FRONT = "in-front"

    MIRROR_CONTACT = "mirror/contact.json"
    MIRROR_STORE = "mirror/store.git"

    RUNS = "runs"
    RUN_TOKEN = "run-token"
    HANDED_OFF = "handed-off.json"
    SYNC_FAILURE = "sync-failure.txt"  # not among the runs, whose last-run.md may be what fails
    GUIDANCE = "shared-guidance.md"

    AGES = "ages.json"
    DRAFTS = "drafts"
    TIDY_DRAFT = "drafts/tidy.json"
    TIDY_LOCK = "tidy.lock"
    FAILURES = "failures"
    LAST_RAN = "last-ran"
    LESSONS = "lessons.json"
    SESSIONS = "sessions.sqlite"
    TOKENS = "tokens.json"

    # Of format 1, until they have been taken into the baselines.
    FORMER_COMMITS = "commits.json"
    FORMER_MIRROR = "mirror/record.json"
    FORMER_SIGHTINGS = "sightings.json"
    FORMER_VALUES = "values.json"
