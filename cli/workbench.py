"""The commands that open the workbench."""

import gc
import os
import shlex
import sys
import tempfile
from pathlib import Path

import click

from notedesk.cli.common import named_tree, project_for, tree_option
from notedesk.cli.output import say
from notedesk.core.base.errors import UsageError
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.settings.maintainer import load_maintainer
from notedesk.core.notes.settings.options import personal_settings
from notedesk.core.notes.settings.places import (
    all_trees,
    home_of,
    known_trees,
    tree_around,
)
from notedesk.core.notes.settings.project import Project, has_agents, project_root


@click.command("open")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False))
@tree_option
def open_command(folder: str | None, tree: str | None) -> None:
    """Open the workbench; `notedesk [DIR]` for short."""
    if named_tree(folder or tree) or _is_in_a_project() or not _has_trees_to_offer(Path.cwd()):
        _run(project_for(folder or tree))
    elif chosen := _choose():
        _run(chosen)


def _is_in_a_project() -> bool:
    account = Account(home_of(os.environ), os.environ)
    return bool((root := project_root(account, Path.cwd())) and has_agents(account, root))


def _has_trees_to_offer(folder: Path) -> bool:
    """Not where it is plain which tree is meant. Another project's is never just opened."""
    home = home_of(os.environ)
    maintainer = load_maintainer(home, os.environ)
    places = folder, os.environ, maintainer
    if tree_around(*places):
        return False
    own, every = known_trees(*places, other_projects=False), all_trees(*places)
    machine_wide = {maintainer.tree, home / ".hoshi/brain"}
    if len(own) == 1 and (every == own or (folder != home and own[0] not in machine_wide)):
        return False
    is_notes_itself = folder != home and any(folder.glob("*.[mM][dD]"))
    return bool(every) and not (is_notes_itself and not known_trees(*places))


def _choose() -> Project | None:
    _require_terminal()
    from notedesk.core.desk.overview import places_named
    from notedesk.tui.chooser import Chooser  # see `_run`

    settings = personal_settings(os.environ)
    place = Chooser(places_named(Path.cwd(), os.environ), settings, os.environ).run()
    return place.opened(os.environ) if place else None


@click.command("demo")
@click.option("--dir", "folder", type=click.Path(file_okay=False), help="Build and keep it here.")
@click.option("--no-ui", is_flag=True, help="Only build it.")
def demo_command(folder: str | None, no_ui: bool) -> None:
    """Build sample notes and open them. `t` there opens a second tree, with merges."""
    # Only here: it would add a twentieth to the imports before any other first frame.
    from notedesk.cli.demo.build import demo_project

    if no_ui:
        host = demo_project(
            Path(folder or tempfile.mkdtemp(prefix="notedesk-demo-")), os.environ
        ).main
        say(f"The demo is in {host.home}, which stands in for a home folder. Try:")
        say(f"  notedesk demo --dir {shlex.quote(str(host.home))}")
        say(f"  HOME={shlex.quote(str(host.home))} notedesk status")
    elif folder:
        _run(demo_project(Path(folder), os.environ))
    else:
        with tempfile.TemporaryDirectory(prefix="notedesk-demo-") as temporary:
            _run(demo_project(Path(temporary), os.environ))


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The workbench needs a terminal.", "Use `ssh -t`, or `notedesk status`.")


def _run(project: Project) -> None:
    _require_terminal()
    # A row's detail comes just after the cursor is painted, and at 60 would wait 16 ms for its frame.
    os.environ.setdefault("TEXTUAL_FPS", "1000")
    # Textual takes longer to import than `--help` or `demo --no-ui` needs to start.
    from notedesk.tui.app import Workbench

    gc.freeze()  # so that no collection looks at the code again
    sys.setswitchinterval(0.001)  # a key's worker waits this long for the rules, at every query
    while True:
        app = Workbench(project)
        chosen = app.run()
        app.session.close()
        if chosen is None:
            sys.exit(app.return_code)
        project = chosen
