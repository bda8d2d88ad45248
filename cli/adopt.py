"""adopt."""

import os
from pathlib import Path

import click

from notedesk.cli.common import dry_run_option, json_option
from notedesk.cli.plans import carry_out
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import listing
from notedesk.core.curate.adoption import adoption, memory_of
from notedesk.core.notes.settings.host import open_host
from notedesk.core.notes.settings.strays import stray_at, strays_of
from notedesk.core.store.across import host_at
from notedesk.core.store.plan import actor_of

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("adopt")
@click.argument("memory", required=False, type=_FOLDER)
@click.option("--project", metavar="DIR", type=_FOLDER, help="The project that is to load it.")
@dry_run_option
@json_option
def adopt_command(memory: Path | None, project: Path | None, dry_run: bool, as_json: bool) -> None:
    """Move a memory that nothing loads into a project's Claude Code memory.

    MEMORY is its folder. Leave out either it or the project where the evidence is clear.
    """
    here = Path.cwd()
    project = project and Path(os.path.abspath(project))
    host = open_host(memory or project or here, os.environ, here)
    if memory is None:
        project = project or here
        strays = strays_of(host.account, project)
        if len(sure := [s.folder for s in strays if s.tie and s.tie.is_sure]) != 1:
            likely = listing([str(stray.folder) for stray in strays])
            raise UsageError(
                f"No one memory is known to belong to {project}.",
                f"Name it: it may be {likely}." if strays else "`notedesk trees` lists them all.",
            )
        host = host_at(host, sure[0])
    elif (stray := stray_at(host.account, host.tree)) is None:
        raise NotedeskError(
            f"{host.tree} is no Claude Code memory that is left unloaded.",
            "`notedesk status --all` shows those that are.",
        )
    elif project is None:
        if not (stray.tie and stray.tie.is_sure):
            likely = f" It may be {stray.tie.project}." if stray.tie else ""
            raise UsageError("Its project is not known.", f"Name it with --project DIR.{likely}")
        project = stray.tie.project
    goal = host_at(host, memory_of(host, project))
    carry_out(goal, adoption(goal, host.tree, project, actor_of(os.environ)), dry_run, as_json)
