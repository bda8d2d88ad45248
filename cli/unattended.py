"""init and schedule."""

import os
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, named_tree, tree_option
from notedesk.cli.output import say, say_json
from notedesk.cli.plans import apply_or_show, preview
from notedesk.core.base.decoding import text_of
from notedesk.core.base.paths import read_file
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.places import NoTreeError
from notedesk.core.notes.starters import STARTERS
from notedesk.core.recall.setup.init import default_place, init_plan
from notedesk.core.recall.setup.schedule import LINGERING, Schedule
from notedesk.core.review.watched import note_first_sight
from notedesk.core.store.apply import apply_fresh
from notedesk.core.store.values import note_baseline
from notedesk.core.sync.run import require_a_remote


@click.command("init")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False))
@click.option("--layout", "--dialect", type=click.Choice(list(STARTERS)), help="For a new tree.")
@click.option("--shared", metavar="URL", help="A git repository to take shared notes from.")
@click.option("--skills", metavar="URL", help="A git repository to take shared skills from.")
@tree_option
@dry_run_option
@json_option
def init_command(
    folder: str | None,
    layout: str | None,
    tree: str | None,
    dry_run: bool,
    as_json: bool,
    **urls: str | None,
) -> None:
    """Create a notes tree or adopt one, and tell agents of it."""
    named = named_tree(folder or tree)
    place = str(default_place(layout or "codex", Path.cwd(), os.environ))
    try:
        host = host_for(place if layout and not named else folder or tree, creating=True)
    except NoTreeError:
        host = host_for(place, creating=True)
    sources = {
        name: os.path.abspath(url) if os.path.exists(url) else url
        for name, url in urls.items()
        if url
    }
    apply_or_show(host, lambda: init_plan(host, layout, sources), dry_run, as_json)
    if not dry_run:
        note_baseline(host)
        note_first_sight(host, read_tree(host))
        if sources and not as_json:
            say("Next: `notedesk sync` fetches it, and `notedesk schedule install` keeps doing so.")


@click.group("schedule")
def schedule_command() -> None:
    """Run sync on a timer."""


@schedule_command.command("install")
@click.option(
    "--every", default=6, metavar="HOURS", type=click.IntRange(1, 720), help="Default: 6."
)
@click.option("--cron", is_flag=True, help="Only print a cron line.")
@tree_option
@dry_run_option
def install(every: int, cron: bool, tree: str | None, dry_run: bool) -> None:
    """Install a systemd user timer, or print a cron line."""
    host = host_for(tree)
    require_a_remote(host)
    schedule = Schedule(host)
    by_cron = f"Add this line with `crontab -e`:\n{schedule.cron_line(every)}"
    if 24 % every and every % 24:
        by_cron = f"Cron counts from midnight, so the gaps will not be {every} hours. {by_cron}"
    if cron or not schedule.has_systemd:
        say(by_cron if cron else f"There is no systemd here. {by_cron}")
        return
    if dry_run:
        preview(schedule.install_plan(every))
        return
    apply_fresh(host, lambda: schedule.install_plan(every))
    schedule.systemctl("daemon-reload")
    started, answer = schedule.systemctl("enable", "--now", schedule.timer.name)
    if started:
        say(f"{schedule.timer.name} runs sync every {every} hours.\n{LINGERING}")
    else:
        say(f"Wrote {schedule.timer}, but it is not running: {answer}")
        say(f"Start it with `systemctl --user enable --now {schedule.timer.name}`. {LINGERING}")
        say(f"Or use cron. {by_cron}")


@schedule_command.command("remove")
@tree_option
@dry_run_option
def remove(tree: str | None, dry_run: bool) -> None:
    """Stop and remove the timer."""
    host = host_for(tree)
    schedule = Schedule(host)
    if not schedule.remove_plan().writes:
        say("No timer is installed. A cron line is removed with `crontab -e`.")
    elif dry_run:
        preview(schedule.remove_plan())
    else:
        schedule.systemctl("disable", "--now", schedule.timer.name)
        apply_fresh(host, schedule.remove_plan)
        schedule.systemctl("daemon-reload")
        say("Removed the timer.")


@schedule_command.command("status")
@tree_option
@json_option
def status(tree: str | None, as_json: bool) -> None:
    """Say whether the timer runs, and how the last run ended."""
    host = host_for(tree)
    schedule = Schedule(host)
    installed = schedule.timer.exists()
    active = installed and schedule.systemctl("is-active", schedule.timer.name)[0]
    last = text_of(read_file(host.runs / "last-run.md"))
    if as_json:
        say_json(
            {
                "installed": installed,
                "active": active,
                "timer": str(schedule.timer),
                "lastRun": last or None,
            }
        )
        return
    state = "running" if active else "installed, but not running"
    say(f"{schedule.timer.name} is {state}. {LINGERING}" if installed else "No timer is installed.")
    say(last.partition("\n")[2].strip() or "There has been no run yet.")
