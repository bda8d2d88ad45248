"""mergetool: Resolve as git calls it, and the settings that make git call it."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from shlex import quote

import click

from notedesk.cli.common import dry_run_option, host_for
from notedesk.cli.output import say, warn
from notedesk.cli.plans import preview
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.run import git_text
from notedesk.core.notes.settings.host import Host, open_host
from notedesk.core.notes.settings.maintainer import load_maintainer
from notedesk.core.notes.settings.places import NoTreeError, home_of, tree_around, xdg_folder
from notedesk.core.recall.setup.git_tools import global_plan, repository_plan
from notedesk.core.review.conflicts.given_files import GivenFiles
from notedesk.core.review.conflicts.mergetool_backup import backup_withheld
from notedesk.core.store.apply import apply_unjournalled
from notedesk.core.store.pruning import prune_when_due


@click.command("mergetool")
@click.argument(
    "files", nargs=-1, metavar="LOCAL BASE OTHER MERGED", type=click.Path(path_type=Path)
)
@click.option("--install", is_flag=True, help="Register it, and the merge driver, with git.")
@click.option("--uninstall", is_flag=True, help="Take both out of git's settings.")
@click.option(
    "--global", "everywhere", is_flag=True, help="For every repository, not just this one."
)
@click.option("--tree", hidden=True, expose_value=False)
@dry_run_option
def mergetool_command(
    files: tuple[Path, ...], install: bool, uninstall: bool, everywhere: bool, dry_run: bool
) -> None:
    """Resolve one file, as `git mergetool` calls it. Exits 0 only if MERGED was written."""
    if install != uninstall and not files:
        _register(install, everywhere, dry_run)
    elif len(files) == 4 and not (install or uninstall or everywhere or dry_run):
        with backup_withheld(files[0], files[3], warn):
            _resolve(GivenFiles(*files))
    else:
        raise UsageError(
            "Give four files and no option, or else --install or --uninstall.",
            "After `notedesk mergetool --install`, `git mergetool` gives the files.",
        )


def _register(install: bool, everywhere: bool, dry_run: bool) -> None:
    plan = global_plan(os.environ, install) if everywhere else repository_plan(Path.cwd(), install)
    if plan.is_empty:
        say("That is already so. Nothing changed.")
    elif dry_run:
        preview(plan)
    else:
        for change in plan.writes:
            apply_unjournalled(change)
        say("\n".join([f"{plan.title}.", *(f"  {c.verb} {c.name}" for c in plan.writes)]))
        if install:
            is_default = git_text(None, "config", "--get", "merge.tool") == "notedesk"
            say(f"When git stops, run `git mergetool{'' if is_default else ' --tool notedesk'}`.")


def _resolve(source: GivenFiles) -> None:
    if not source.can_be_drafted():
        raise NotedeskError(
            f"{source.label} has been settled by hand already.", "`git add` it if it is right."
        )
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The merge tool needs a terminal.", "Use `notedesk merge-file`.")
    from notedesk.tui.mergetool import MergeTool  # Textual is slow to import

    # The file may belong to no tree. This empty one gives the settings, and a place for drafts.
    place = xdg_folder("STATE", os.environ) / "mergetool"
    here = _tree_here()
    keeper = _keeper_of(source.file, here)
    app = MergeTool(open_host(place, os.environ, Path.cwd(), creating=True), source, keeper)
    app.run()
    app.session.close()
    if app.written is None:
        warn(f"{source.label} was not written. Your choices so far are kept.")
        sys.exit(1)
    if not app.written.is_empty:
        tree = "" if here and here.tree == keeper.tree else f" --tree {quote(str(keeper.tree))}"
        say(f"{app.written.title}. `notedesk undo{tree}` undoes it. {app.written.remark}".strip())
        prune_when_due(keeper)


def _tree_here() -> Host | None:
    """The one that `undo` would take."""
    with suppress(NoTreeError):
        return host_for(None)
    return None


def _keeper_of(file: Path, here: Host | None) -> Host:
    """Whose history gets the write: the file's own tree, or else the one at hand."""
    if here and here.contains(file):
        return here
    folder = Path.cwd()
    maintainer = load_maintainer(home_of(os.environ), os.environ)
    around = tree_around(file.parent, os.environ, maintainer)
    return here if here and not around else open_host(around or folder, os.environ, folder)
