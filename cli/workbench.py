"""The commands that open the workbench."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

import click

from notedesk.cli.common import host_for, named_tree, tree_option
from notedesk.cli.output import say
from notedesk.core.errors import UsageError
from notedesk.core.settings.host import Host, open_host
from notedesk.core.settings.places import known_trees, tree_around


@click.command("open")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False))
@tree_option
def open_command(folder: str | None, tree: str | None) -> None:
    """Open the workbench; `notedesk [DIR]` for short."""
    host = host_for(folder or tree)
    places = Path.cwd(), host.environment, host.maintainer
    named = named_tree(folder or tree)
    # Another project's memory is offered, and never just opened.
    known = known_trees(*places)
    is_only_choice = len(known) < 2 and known == known_trees(*places, other_projects=False)
    is_obvious = named or host.is_codex or tree_around(*places) or is_only_choice
    _run(host, pick_tree=not is_obvious)


@click.command("demo")
@click.option("--dir", "folder", type=click.Path(file_okay=False), help="Build and keep it here.")
@click.option("--no-ui", is_flag=True, help="Only build it.")
def demo_command(folder: str | None, no_ui: bool) -> None:
    """Build a sample host and open it."""
    # Only here: it would add a twentieth to the imports before any other first frame.
    from notedesk.core.demo.build import demo_host

    if no_ui:
        host = demo_host(Path(folder or tempfile.mkdtemp(prefix="notedesk-demo-")), os.environ)
        say(f"The demo is in {host.home}, which stands in for a home folder. Try:")
        say(f"  notedesk demo --dir {shlex.quote(str(host.home))}")
        say(f"  HOME={shlex.quote(str(host.home))} notedesk status")
    elif folder:
        _run(demo_host(Path(folder), os.environ))
    else:
        with tempfile.TemporaryDirectory(prefix="notedesk-demo-") as temporary:
            _run(demo_host(Path(temporary), os.environ))


def _run(host: Host, pick_tree: bool = False) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The workbench needs a terminal.", "Use `ssh -t`, or `notedesk status`.")
    # Textual takes longer to import than `--help` or `demo --no-ui` needs to start.
    from notedesk.tui.app import Workbench

    while True:
        app = Workbench(host, pick_tree)
        chosen = app.run()
        app.session.close()
        if chosen is None:
            sys.exit(app.return_code)
        host, pick_tree = open_host(chosen, host.environment, Path.cwd()), False
