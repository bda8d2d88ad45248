"""why and usage."""

import os
import sys
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import click

from notedesk.cli.common import json_option, project_for, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import one_name
from notedesk.core.desk.project_snapshot import ProjectSnapshot, read_project
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.store.transcript_access import require_transcripts
from notedesk.core.store.usage import Usage


@click.command("why")
@click.argument("path")
@click.option("--full", is_flag=True, help="Print each exchange: the prompt, the steps, the reply.")
@tree_option
@json_option
def why_command(path: str, full: bool, tree: str | None, as_json: bool) -> None:
    """Say which agent wrote a file, under which prompt, and where it copied words from."""
    project = read_project(project_for(tree))
    file = _file_named(project, path)
    story = project.origins().of_file(file)
    name = project.name_of(file) or path
    if not (story.origins or os.path.isfile(file)):
        raise NotedeskError(f"There is no file {one_name(path)}.", "`notedesk search` finds one.")
    if not story.origins and (doubt := project.holder_of(file).count_uses().doubt):
        warn(f"notice: {doubt}")
    if as_json:
        say_json({"path": name, "writes": [o.to_json(story.secrets) for o in story.origins]})
    elif not story.origins:
        say(f"No transcript shows a write to {one_name(name)}.")
    elif full:
        from notedesk.tui.printing import print_evidence  # Rich is slow to import

        print_evidence(project.host, story.in_full(), sys.stdout)
    else:
        for sentence, origins in groupby(story.origins, lambda origin: origin.sentence()):
            say(story.secrets.mask(sentence))
            for source in dict.fromkeys(own for origin in origins for own, _ in origin.copies):
                say(story.secrets.mask(f"  Words are copied from {source.kind}: {source.name}"))


@click.command("usage")
@tree_option
@json_option
def usage_command(tree: str | None, as_json: bool) -> None:
    """List how many of your agents' sessions read each note, the most read first."""
    project = read_project(project_for(tree))
    require_transcripts(project.host)
    usages = [(m, m.count_uses()) for m in project.members if not m.host.holds_instructions]
    if not usages:
        raise NotedeskError("There is no memory here.", "Name one with --tree.")
    rows = [(member, usage, path) for member, usage in usages for path in member.tree.note_paths()]
    rows = [row for row in rows if project.is_own(row[0], row[2])]
    rows.sort(key=lambda row: (-row[1].of(row[2]).sessions, not row[1].never_read(row[2])))
    widest = max((usage for _, usage in usages), key=lambda usage: usage.sessions)
    doubts = list(dict.fromkeys(usage.doubt for _, usage in usages if usage.doubt))
    for doubt in doubts:
        warn(f"notice: {doubt}")
    if as_json:
        since = widest.since and clock.timestamp(widest.since)
        notes = [_json(project, *row) for row in rows]
        say_json({"sessions": widest.sessions, "since": since, "notes": notes, "notices": doubts})
    elif not widest.sessions:
        say("No session of Claude Code or Codex that concerns these notes could be read.")
    else:
        say(f"Of {widest.ground}:")
        for member, usage, path in rows:
            say(_row(one_name(project.name(member, path)), usage, path))
        if rows and not doubts and not rows[-1][1].in_words(rows[-1][2]):
            say("A dash: no session had need or occasion to open it.")


def _file_named(project: ProjectSnapshot, typed: str) -> Path:
    """From here, as it is listed, or by a note's name. It may have been deleted."""
    here = Path(os.path.abspath(os.path.expanduser(typed)))
    if project.name_of(here):
        return here
    member, path = project.locate(typed)
    for tree in (each.tree for each in (member, *project.members)):
        with suppress(NotedeskError):
            return tree.file(tree.page_named(path, Path.cwd()))
    is_bare = not (os.path.isfile(here) or typed.startswith((".", "~")))
    return Path(os.path.normpath(member.host.file(path))) if is_bare else here


def _json(project: ProjectSnapshot, member: Snapshot, usage: Usage, path: str) -> dict[str, object]:
    use = usage.of(path)
    return {
        "path": project.name(member, path),
        "file": os.path.normpath(member.tree.file(path)),
        "reads": use.sessions,
        "lastRead": use.last and clock.timestamp(use.last),
        "neverReadIn": usage.never_read(path) or None,
    }


def _row(name: str, usage: Usage, path: str) -> str:
    if (use := usage.of(path)).last:
        return f"{use.sessions:6,}  {name}  last read {clock.moment(use.last)}"
    said = usage.in_words(path)
    return f"{0 if said else '-':>6}  {name}  {said}".rstrip()
