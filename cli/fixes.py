"""fixes and its actions."""

import os
import shlex
import sys
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option, why_option
from notedesk.cli.confirmation import code_for, confirm_option, require_confirmed
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import carry_out
from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.run import without_credentials
from notedesk.core.base.strings import count
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.options import personal_settings
from notedesk.core.notes.settings.places import NoTreeError
from notedesk.core.notes.settings.pool_membership import Membership
from notedesk.core.recall.fixes import inbox, switch
from notedesk.core.recall.fixes.consent import Destination
from notedesk.core.recall.fixes.outgoing import Fix, destination_of
from notedesk.core.recall.fixes.pool import branch_of
from notedesk.core.recall.fixes.switch import PoolStatus
from notedesk.core.store.items import Answer
from notedesk.core.store.plan import actor_of

_TERMS = """\
Each lesson that is saved with an error, in any tree on this machine, waits for you to confirm its text:
the error's signature and the fix, less secrets, this machine's details, your name and the repository's.
A fix is offered once two reporters have one. Whoever can push to the pool can pose as two reporters."""


@click.group("fixes")
def fixes_command() -> None:
    """Share the fixes for errors through a pool."""


@fixes_command.command("on")
@click.argument("url")
@click.option("--earlier", is_flag=True, help="Also offer the lessons that were saved before now.")
@tree_option
@dry_run_option
@json_option
def on(url: str, earlier: bool, tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Join the pool in the git repository at URL, for all your trees."""
    if not url.strip():
        raise UsageError("The pool's URL is empty.", "Give a git URL, or the path to a repository.")
    membership, here = Membership(os.environ), _host_if_any(tree)
    url = membership.located(url, Path.cwd())
    if dry_run:
        found = switch.preview_on(membership, url, here, earlier)
        notices = found.outgoing.notices
    else:
        notices = switch.turn_on(membership, url, here, earlier, _timeout())
        found = switch.read_status(membership)
    _warn(notices)
    if as_json:
        say_json(_described(found) | {"applied": not dry_run, "notices": notices})
        return
    state = "would be on" if dry_run else "are on"
    say(f"Shared fixes {state}, with {without_credentials(url)}.\n{_TERMS}\n")
    _say_outgoing(found)
    if not dry_run:
        _say_received(found)


@fixes_command.command("off")
@tree_option
@dry_run_option
@json_option
def off(tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Leave the pool, and delete your branch there."""
    membership = Membership(os.environ)
    was_on, branch = membership.is_on, _branch_if_known(membership)
    if dry_run:
        outcomes = dict.fromkeys(membership.reporter().pools, "")
    else:
        outcomes = switch.turn_off(membership, _timeout())
    problems = {without_credentials(url): problem for url, problem in outcomes.items()}
    if as_json:
        pools = [
            {"pool": url, "branch": branch, "deleted": not (why or dry_run), "error": why or None}
            for url, why in problems.items()
        ]
        say_json({"on": was_on and dry_run, "applied": not dry_run, "pools": pools})
    else:
        state = "are already" if not was_on else "would be" if dry_run else "are"
        say(f"Shared fixes {state} off.")
        for url, why in problems.items():
            if why:
                warn(f"error: Your branch {branch} could not be deleted from {url}: {why}")
                warn("hint: Its fixes are still there. Run `notedesk fixes off` again later.")
            elif dry_run:
                say(f"Your branch {branch} would be deleted from {url}.")
            else:
                say(f"{url} no longer has a branch of yours.")
    sys.exit(any(problems.values()))


@fixes_command.command("status")
@tree_option
@json_option
def status(tree: str | None, as_json: bool) -> None:
    """Show what you share, and what the last sync fetched."""
    found = switch.read_status(Membership(os.environ))
    _warn(found.outgoing.notices)
    if as_json:
        say_json(_described(found) | {"notices": found.outgoing.notices})
        return
    branch = branch_of(found.reporter.id)
    if found.received:
        say(f"Shared fixes are on, with {without_credentials(found.received.pool)}.")
        _say_outgoing(found)
        _say_received(found)
    else:
        say("Shared fixes are off. `notedesk fixes on URL` joins a pool.")
    for url in map(without_credentials, found.left_behind):
        say(f"Your branch {branch} may still be in {url}. `notedesk fixes off` deletes it.")


@fixes_command.command("send")
@click.argument("path", required=False)
@confirm_option
@tree_option
@dry_run_option
@json_option
def send(
    path: str | None, confirm: str | None, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Confirm the exact text of a note's fix, so that the next sync sends it.

    With no PATH, it is the fix that CODE was shown with, or else the newest that waits.
    """
    found, to = _joined()
    if path:
        fix = _named(found, path, tree)
    else:
        coded = (f for f in found.outgoing.offered if code_for(inbox.leaving(f, to)) == confirm)
        if (first := next(chain(coded, found.outgoing.waiting), None)) is None:
            raise NotedeskError("No fix waits to be confirmed.", "See `notedesk fixes status`.")
        fix = first
    plan, text = inbox.share(fix, to, Answer(by=actor_of(os.environ))), inbox.leaving(fix, to)
    show = partial(warn if as_json else say, f"{text}{inbox.CAUTION}")
    if dry_run:
        show()
    else:
        require_confirmed(text, confirm, show)
    carry_out(fix.host, plan, dry_run, as_json)


@fixes_command.command("keep")
@click.argument("path")
@why_option
@tree_option
@dry_run_option
@json_option
def keep(path: str, why: str, tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Keep a note's fix out of the pool, or withdraw it."""
    found, to = _joined()
    fix, answer = _named(found, path, tree), Answer(why=why, by=actor_of(os.environ))
    carry_out(fix.host, inbox.keep(fix, to, answer), dry_run, as_json)


def _joined() -> tuple[PoolStatus, Destination]:
    found = switch.read_status(Membership(os.environ))
    if found.received is None:
        raise NotedeskError("Shared fixes are off.", "`notedesk fixes on URL` joins a pool.")
    _warn(found.outgoing.notices)
    return found, destination_of(found.reporter, found.received)


def _named(found: PoolStatus, path: str, tree: str | None) -> Fix:
    here = _host_if_any(tree)
    for folder in (*([here.tree] if here else ()), Path.cwd()):
        file = os.path.realpath(folder / path)
        for fix in found.outgoing.offered:
            if os.path.realpath(fix.file) == file:
                return fix
    raise NotedeskError(
        f"{path} has no fix that can be shared.", "`notedesk fixes status` lists them, or says why."
    )


def _branch_if_known(membership: Membership) -> str:
    """A damaged record must not keep it from being turned off."""
    with suppress(NotedeskError):
        return branch_of(membership.reporter().id)
    return ""


def _host_if_any(tree: str | None) -> Host | None:
    with suppress(NoTreeError):
        return host_for(tree)
    return None


def _timeout() -> int:
    return personal_settings(os.environ).git_timeout


def _warn(notices: list[str]) -> None:
    for notice in notices:
        warn(f"notice: {notice}")


def _say_outgoing(found: PoolStatus) -> None:
    outgoing, published = found.outgoing, found.published
    for report in outgoing.reports:
        state = "sent" if report in published else "goes at the next sync"
        say(f"{state}: {report.signature}\n  {report.fix}")
    for report in (report for report in published if report not in outgoing.reports):
        say(f"is withdrawn at the next sync: {report.signature}\n  {report.fix}")
    for fix in outgoing.waiting:
        say(f"waits for you: {fix.report.signature}\n  {fix.report.fix}")
        say(f"  notedesk fixes send {shlex.quote(str(fix.file))}")
    for file, why in outgoing.kept:
        say(f"stays here: {file}\n  {why}")
    if not (outgoing.reports or outgoing.waiting or published):
        say("There is no fix to send yet.")
    if outgoing.earlier:
        say(
            f"Not sent: {count(outgoing.earlier, 'earlier lesson')}. "
            "`notedesk fixes on URL --earlier --dry-run` shows what would wait."
        )


def _say_received(found: PoolStatus) -> None:
    moment = clock.parse_timestamp(found.received.timestamp) if found.received else None
    if moment is None:
        say("Nothing has been fetched yet. `notedesk sync` does that.")
        return
    fixes = count(sum(map(len, found.others)), "fix", "fixes")
    reporters = count(len(found.others), "other reporter")
    say(f"Fetched {clock.moment(moment)}: {fixes} from {reporters}.")


def _waiting(fix: Fix, to: Destination) -> dict[str, str]:
    return fix.report._asdict() | {"file": str(fix.file), "code": code_for(inbox.leaving(fix, to))}


def _described(found: PoolStatus) -> dict[str, object]:
    received, outgoing = found.received, found.outgoing
    to = received and destination_of(found.reporter, received)
    return {
        "on": received is not None,
        "pool": received and without_credentials(received.pool),
        "branch": branch_of(found.reporter.id) if found.reporter.pools else None,
        "fixes": [r._asdict() | {"sent": r in found.published} for r in outgoing.reports],
        "waiting": [_waiting(fix, to) for fix in outgoing.waiting] if to else [],
        "withdrawing": [r._asdict() for r in found.published if r not in outgoing.reports],
        "kept": [{"file": str(file), "why": why} for file, why in outgoing.kept],
        "earlier": outgoing.earlier,
        "lastExchange": (received and received.timestamp) or None,
        "reporters": len(found.others),
        "received": sum(map(len, found.others)),
        "leftBehind": [without_credentials(url) for url in found.left_behind],
    }
