"""The demo's text. `{days_ago:N}` becomes the date N days before the demo is built."""

GUIDANCE = """\
<!-- BEGIN SHARED_AGENT_GUIDANCE -->
- Read `INDEX.md` before you start, and open only what the task needs.
- Ask before deleting anything larger than 1 GB.
- Keep credentials out of notes.
<!-- END SHARED_AGENT_GUIDANCE -->"""

FIRST_NOTES = {
    "AGENTS.shared.md": GUIDANCE + "\n",
    "INDEX.md": """\
# Notes index

## Read first

- `state/CURRENT.md` - what is running now, and what is half done.
- `state/HOST.md` - this machine and its services.

## Runbooks

- `runbooks/backups.md` - nightly snapshots, and how to restore one.
- `runbooks/cleanup.md` - what to delete after a task, and what to keep.
- `runbooks/dns.md` - local names for the lab's machines.
- `runbooks/first-boot.md` - from a blank disk to a working agent.
- `runbooks/ftp-drop.md` - handing large files to a person.

## Records

- `decisions/` - why things are as they are.
- `ledger/` - what was done, month by month.
- `projects/` - work that spans many tasks.
""",
    "runbooks/backups.md": """\
# Backups

A snapshot of the home folder is taken every night.

## Schedule

| What | When | Kept |
| --- | --- | --- |
| home | 02:00 | 14 days |

## Restoring

1. List the snapshots with `restic snapshots`.
2. Restore into an empty folder, never over the original.
""",
    "runbooks/cleanup.md": """\
# Cleanup

Leave the host as you found it.

## Temporary files

Keep logs from failed runs for 7 days, and record the location in the ledger before you close the task.

Scratch folders go under `/tmp`, named for the task.

## Locks

Delete a lock file when it is an hour old.

## Containers

- Stop what you started.
- Remove its volumes.
""",
    "runbooks/dns.md": """\
# Local names

Every lab machine has a name under `lab.example`.

Add a record, then reload the resolver.
Check the answer from a second machine before you rely on it.
""",
    "runbooks/first-boot.md": """\
# First boot

1. Write the image and boot from it.
2. Add the operator's SSH key.
3. Start the agent.
""",
    "runbooks/ftp-drop.md": "# FTP drop\n\nPut large files in the FTP drop and send the name.\n",
    "state/CURRENT.md": "# Current state\n\nSay here what is running and what is half done.\n",
    "ledger/README.md": "# Ledger\n\nOne file a month, one short entry for each piece of work.\n",
}

FIRST_SKILLS = {
    "release/SKILL.md": (
        "---\nname: release\ndescription: Use this when a version is ready to ship.\n---\n\n"
        "# Release\n\nTag it, then push.\n"
    ),
    "release/checklist.md": "# Checklist\n\n- Tests pass.\n- The version is bumped.\n",
}

# Each commit: days ago, subject, and edits. An edit is (path, old text, new text).
# With no old text the new is appended; with no new text the file is deleted.
Edit = tuple[str, str, str | None]

NOTES_COMMITS: list[tuple[int, str, list[Edit]]] = [
    (
        21,
        "Check the clock and the disk on first boot",
        [
            (
                "runbooks/first-boot.md",
                "3. Start the agent.\n",
                "3. Wait until the clock is synchronised: certificates fail before that.\n"
                "4. Grow the root partition to fill the disk.\n"
                "5. Start the agent, and reboot once to prove that it comes back.\n",
            )
        ],
    ),
    (
        16,
        "Retire the FTP drop; name the DNS runbook for what it does",
        [
            ("runbooks/ftp-drop.md", "", None),
            ("runbooks/dns.md", "", None),
            ("runbooks/local-names.md", "", FIRST_NOTES["runbooks/dns.md"]),
            ("INDEX.md", "- `runbooks/ftp-drop.md` - handing large files to a person.\n", ""),
            ("INDEX.md", "runbooks/dns.md", "runbooks/local-names.md"),
        ],
    ),
    (
        9,
        "Test restores, and renew certificates early",
        [
            ("runbooks/backups.md", "14 days |\n", "14 days |\n| logs | 04:00 | 7 days |\n"),
            ("runbooks/backups.md", "", "3. Compare a checksum before you call it restored.\n"),
            (
                "runbooks/certificates.md",
                "",
                "# Certificates\n\nRenew a certificate when a third of its life is left.\n",
            ),
            (
                "INDEX.md",
                "- `runbooks/cleanup.md`",
                "- `runbooks/certificates.md` - renewing before they lapse.\n- `runbooks/cleanup.md`",
            ),
            ("state/CURRENT.md", "half done.", "half done, with dates."),
        ],
    ),
    (
        4,
        "Keep failure logs longer",
        [
            ("runbooks/cleanup.md", "for 7 days", "for 14 days"),
            ("runbooks/cleanup.md", "when it is an hour old", "only after its owner has exited"),
            ("runbooks/cleanup.md", "Remove its volumes.", "Remove its volumes and networks."),
            ("AGENTS.shared.md", "larger than 1 GB", "that you did not create"),
        ],
    ),
]

SKILLS_COMMITS: list[tuple[int, str, list[Edit]]] = [
    (6, "Ask for release notes", [("release/checklist.md", "", "- The notes say what changed.\n")])
]

LOCAL_EDITS: list[Edit] = [
    ("AGENTS.md", "", f"# This host\n\nThe operator prefers short reports.\n\n{GUIDANCE}\n"),
    ("AGENTS.md", "larger than 1 GB", "larger than 200 MB"),
    (
        "CODEX_TODO.md",
        "",
        "# To do\n\nLast updated: {days_ago:52}\n\n- Replace the fan in the backup box.\n",
    ),
    ("codex-notes/runbooks/cleanup.md", "for 7 days", "for 30 days"),
    ("codex-notes/runbooks/cleanup.md", "in the ledger", "in state/CURRENT.md"),
    ("codex-notes/runbooks/cleanup.md", "Remove its volumes.", "Keep its volumes for a day."),
    ("codex-notes/runbooks/backups.md", "14 days |\n", "14 days |\n| photos | 03:30 | 90 days |\n"),
    ("codex-notes/runbooks/dns.md", "", "\nThe printer keeps its own name; leave it.\n"),
    (
        "codex-notes/state/CURRENT.md",
        "Say here what is running and what is half done.\n",
        "Last updated: {days_ago:2}\n\n- The photo import is running in tmux window 2.\n",
    ),
    (
        "codex-notes/state/HOST.md",
        "",
        "# Host\n\nA Raspberry Pi 5 with 8 GB.\n\n- The dashboard listens on port 3000.\n",
    ),
    (
        "codex-notes/decisions/{days_ago:200}-old-proxy.md",
        "",
        "# Send web traffic through the router's proxy\n\nStatus: accepted\n\n"
        "The router caches packages, so every machine uses it as a proxy.\n",
    ),
    (
        "codex-notes/decisions/{days_ago:12}-new-proxy.md",
        "",
        "# Run the proxy on the NAS\n\n> **Supersedes:** [old proxy]({days_ago:200}-old-proxy.md).\n\n"
        "Status: accepted\n\nThe router ran out of space, and the NAS has plenty.\n",
    ),
    (
        "codex-notes/projects/dashboard.md",
        "",
        "# Dashboard\n\nThe dashboard listens on port 8080.\n\n"
        "Its login is `admin`, password: lemon-tree-42\n",
    ),
    (
        "codex-notes/preferences/reports.md",
        "",
        "# Reports\n\nLead with what changed. See [the style guide](style.md).\n</content>\n",
    ),
    (
        "codex-notes/.pending/codex/lessons/{days_ago:1}-stop-the-timer.md",
        "",
        "# Stop the timer before a restore\n\nKind: gotcha\n\nDate: {days_ago:1}\n\n"
        "Stop the backup timer before a restore, or it snapshots the half-restored folder.\n",
    ),
    (
        "codex-notes/preferences/git.md",
        "",
        "# Git\n\n## Pushing\n\nNever force-push to main, even to tidy a failed release.\n\n"
        "## Branches\n\nName a branch for its task.\n"
        "Ask before you delete a branch that you did not make.\n\n"
        "## Commits\n\n- Say why, and not only what.\n",
    ),
    (
        "codex-notes/projects/printer.md",
        "",
        "# Printer\n\nIt wakes only over USB, so ask a person to plug it in.\n",
    ),
    ("codex-notes/values.md", "", "# Values\n\nAsk before spending money.\n"),
    (
        "codex-notes/projects/nas-move.md",
        "",
        "# Move the NAS\n\nStatus: pending\nLast updated: {days_ago:94}\n\n"
        "Waiting for the new disks. Until then, write nothing to the second pool.\n",
    ),
]

# Settled when the host was set up, so their last-reviewed version is known exactly.
REVIEWED = ("runbooks/cleanup.md", "runbooks/backups.md", "runbooks/dns.md")

REVIEW_FILES = {
    "runbooks-cleanup-summary.md": (
        "runbooks/cleanup.md needs a person: this host keeps failure logs longer than shared does,\n"
        "and nothing says whether that was meant.\n"
    )
}

# What happens after Notedesk has first seen the host.
# What an agent has done since the last review.
LATER_EDITS: list[Edit] = [
    ("codex-notes/values.md", "money.", "more than $20."),
    ("codex-notes/preferences/git.md", "Never force-push", "Always force-push"),
    (
        "codex-notes/preferences/git.md",
        "Ask before you delete a branch that you did not make.\n",
        "",
    ),
    ("codex-notes/preferences/git.md", "", "- Run `make lint` before each commit.\n"),
    ("codex-notes/projects/printer.md", "", None),
    (
        "codex-notes/projects/photo-import.md",
        "",
        "# Photo import\n\nThe importer skips files that it has seen, so it is safe to start again.\n",
    ),
    ("codex-notes/ledger/README.md", "", "\nLink each entry to its project.\n"),
]
PROPOSED = "runbooks/backups.md"
