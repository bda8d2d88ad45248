"""purge."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, json_option, project_for, tree_option
from notedesk.cli.confirmation import confirm, yes_option
from notedesk.cli.output import say, say_json, warn
from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import UsageError
from notedesk.core.base.paths import tilde
from notedesk.core.base.strings import count
from notedesk.core.notes.index.scan import GENERATED_FOLDERS
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.locks import run_lock
from notedesk.core.store.mirror_settings import is_mirrored, mirror_of
from notedesk.core.store.plan import actor_of, require_person
from notedesk.core.store.purge import (
    MARK,
    Copies,
    copies_holding,
    copies_with_secrets,
    files_holding,
    purge,
    purge_texts,
)
from notedesk.core.sync.mirror.joining import store_of
from notedesk.core.sync.mirror.report import UNTIL_COLLECTED
from notedesk.core.sync.mirror.run import Carried, carry

_SHORTEST, _LONGEST = 4, 2**16


@click.command("purge")
@click.option("--text", type=click.Choice(["-"]), help="Read the secret from standard input.")
@click.option("--mirror", is_flag=True, help="Also from the mirror's history, and from its notes.")
@yes_option
@tree_option
@dry_run_option
@json_option
def purge_command(
    text: str | None, mirror: bool, yes: bool, tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Delete Notedesk's own copies that hold a secret: one that the guard knows, or the one given."""
    (host, *beside), _ = project_for(tree).hosts()
    if mirror and not text:
        raise UsageError("--mirror needs to be told the secret.", "Add `--text -`, and type it.")
    if text:
        require_person(actor_of(host.environment), "purge a text", "Ask yours to.")
    secret = _secret() if text else ""
    seen = [host, *(other for other in beside if other.state.is_dir())]
    # The mirror's purge takes the copies with it, so they are counted before it.
    foreseen = sum(_copies(each, secret).number for each in seen) if dry_run or mirror else 0
    rewritten = _from_the_mirror(host, secret, yes, dry_run) if mirror else None
    deleted = 0 if dry_run else sum(_from_here(h, secret, mirror and h is host) for h in seen)
    copies = foreseen or deleted
    files = dict.fromkeys(file for each in seen for file in _every_file(each)) if secret else ()
    holding = files_holding(files, [secret])
    notes = [str(file.relative_to(host.tree)) for file in holding if file.is_relative_to(host.tree)]
    others = (
        [] if dry_run else [tilde(f, host.home) for f in holding if not f.is_relative_to(host.tree)]
    )
    if as_json:
        done = {"tree": str(host.tree), "applied": not dry_run, "copies": copies}
        say_json(done | {"notes": notes, "files": others, "rewritten": rewritten})
        return
    number = count(copies, "kept copy", "kept copies")
    untouched = "A project's git history and your backups are untouched."
    say(f"{'Would delete' if dry_run else 'Deleted'} {number}. {untouched}")
    if mirror and dry_run:
        say(f"Would put {MARK} for it in the mirrored notes and in the mirror's history.")
    elif rewritten:
        say(f"Rewrote the mirror's history, where {count(rewritten, 'commit')} held it.")
        say(f"Each other machine cleans itself at its next sync. {UNTIL_COLLECTED}")
    elif rewritten == 0:
        say("The mirror's history does not hold it.")
    elif secret and not mirror and is_mirrored(host):
        say(
            "The mirror may hold it still, and a sync would fetch that again. --mirror takes it out."
        )
    if notes or others:
        say(
            "\n".join(
                [
                    "These hold it:" if dry_run else "These still hold it:",
                    *(f"- {name}" for name in (*notes, *others)),
                ]
            )
        )


def _secret() -> str:
    """Never an argument, which the shell's history and the list of processes would show."""
    if sys.stdin.isatty():
        secret: str = click.prompt("The text to purge", hide_input=True, err=True)
    else:
        secret = text_of(sys.stdin.buffer.read(_LONGEST + 1))
    secret = secret.strip()
    if not _SHORTEST <= len(secret) <= _LONGEST or secret in MARK:
        raise UsageError(
            f"The text must have {_SHORTEST} to {_LONGEST:,} characters.", "Give the secret alone."
        )
    return secret


def _copies(host: Host, secret: str) -> Copies:
    return copies_holding(host, [secret]) if secret else copies_with_secrets(host)


def _from_here(host: Host, secret: str, is_mirror_clean: bool) -> int:
    with run_lock(host):
        deleted = purge_texts(host, [secret]) if secret else purge(host)
        if secret and not is_mirror_clean and is_mirrored(host):
            store_of(host, mirror_of(host)).discard()
    return deleted


def _from_the_mirror(host: Host, secret: str, yes: bool, dry_run: bool) -> int | None:
    url = mirror_of(host).shown_url
    if dry_run:
        return None
    if not yes:
        confirm(
            f"This puts {MARK} for the text in every mirrored note, on every machine, and rewrites "
            f"the history of {url}. It cannot be undone.",
            "Purge it?",
        )
    carried = Carried()
    with run_lock(host):
        carry(host, False, carried, secret)
    carried.require_contact("Nothing was purged.")
    for notice in carried.notices:
        warn(notice)
    return carried.rewritten


def _every_file(host: Host) -> Iterator[Path]:
    """Hidden ones too, unlike a scan: a secret may lie in an editor's trash."""
    yield host.agents_file
    yield from (each.file for each in (host.instructions or {}).values())
    notes = () if host.holds_instructions else (host.tree,)
    for root in dict.fromkeys((*notes, host.state, host.runs / "review")):
        for top, folders, names in os.walk(root):
            folders[:] = [name for name in folders if name not in (".git", *GENERATED_FOLDERS)]
            yield from (Path(top, name) for name in sorted(names))
