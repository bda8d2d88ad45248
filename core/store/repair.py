"""Mends a damaged ledger, and keeps the original beside it."""

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import MAX_RECORD_BYTES, read_file
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.events import as_lines
from notedesk.core.store.ledger import parse_line
from notedesk.core.store.plan import Change, Plan


def repair_plan(host: Host) -> Plan:
    original = read_file(host.ledger, MAX_RECORD_BYTES) or b""
    lines = original.removesuffix(b"\n").split(b"\n")
    parsed = [parse_line(line) for line in lines]
    if not any(problem for _, problem in parsed):
        raise NotedeskError(
            "Every line of the decision log is valid.", "There is nothing to repair."
        )
    mended = b"".join(
        as_lines(found) if problem else line + b"\n"
        for line, (found, problem) in zip(lines, parsed, strict=True)
    )
    copy = host.ledger.with_name(f"{host.ledger.name}.damaged-{clock.run_id()}")
    mode = host.ledger.stat().st_mode & 0o777
    return Plan(
        "Repaired the decision log",
        (
            Change(copy, copy.name, None, original, mode),
            Change(host.ledger, host.ledger.name, original, mended),
        ),
        remark=f"The original is kept as {copy.name}.",
    )
