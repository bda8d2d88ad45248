"""merge-file. It imports neither the UI nor GitPython, because git starts it for every file."""

import sys
from pathlib import Path

import click

from notedesk.core.base.errors import NotedeskError, from_os_error
from notedesk.core.base.git.run import git_text
from notedesk.core.base.paths import MAX_FILE_BYTES
from notedesk.core.base.strings import printable
from notedesk.core.text.merge.doubles import doubled_in
from notedesk.core.text.merge.markers import ConflictStyle, Markers, render
from notedesk.core.text.merge.model import Merge
from notedesk.core.text.merge.style import normalise, restyle
from notedesk.core.text.merge.three_way import merge_texts

# As in git, the exit status counts conflicts, so failures lie above the most that it can count.
_MOST_CONFLICTS, _WRONG_USAGE, _FAILED = 127, 129, 255


class _GitLike(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            error.show()
            sys.exit(_WRONG_USAGE)


@click.command("merge-file", cls=_GitLike)
@click.argument("files", nargs=3, metavar="LOCAL BASE SHARED", type=click.Path(readable=False))
@click.option("-p", "--stdout", is_flag=True, help="Print the result, and leave LOCAL as it is.")
@click.option("--dry-run", is_flag=True, help="The same as -p.")
@click.option("--suggest", is_flag=True, help="Apply suggestions too.")
@click.option("-L", "labels", multiple=True, metavar="LABEL", help="Up to three marker labels.")
@click.option("--marker-size", default=7, type=click.IntRange(1, 1000), help="The markers' length.")
@click.option("--diff3", "style", flag_value="diff3", help="Show the base in conflicts.")
@click.option(
    "--zdiff3", "style", flag_value="zdiff3", help="Likewise, less what both sides share."
)
@click.option("--no-diff3", "style", flag_value="merge", help="Hide it, whatever git is set to.")
@click.option("--ours", "favour", flag_value="ours", help="Settle conflicts for LOCAL.")
@click.option("--theirs", "favour", flag_value="theirs", help="Settle conflicts for SHARED.")
@click.option("--union", "favour", flag_value="union", help="Settle conflicts by keeping both.")
@click.option("-q", "--quiet", is_flag=True, help="Give no warnings.")
@click.option("--tree", hidden=True, expose_value=False)
def merge_file_command(
    files: tuple[str, str, str],
    stdout: bool,
    dry_run: bool,
    suggest: bool,
    labels: tuple[str, ...],
    marker_size: int,
    style: str | None,
    favour: str | None,
    quiet: bool,
) -> None:
    """Merge three files, as `git merge-file` does. Exits with the number of conflicts."""
    if len(labels) > len(files):
        print("error: -L can be given three times at most.", file=sys.stderr)
        sys.exit(_WRONG_USAGE)
    local_label, base_label, shared_label = (*labels, *files[len(labels) :])
    try:
        contents = [_read(name) for name in files]
        local, base, shared = map(normalise, contents)
        merge = merge_texts(local, base, shared)
        chosen = ConflictStyle(style) if style else _configured_style(merge)
        markers = Markers(local_label, base_label, shared_label, marker_size, chosen)
        text, conflicts = render(merge, markers, suggest, favour or "")
        result = restyle(text, contents[0] or contents[2])
        if stdout or dry_run:
            sys.stdout.buffer.write(result)
        else:
            _write(files[0], contents[0], result)
    except (NotedeskError, OSError) as raised:
        error = from_os_error(raised, "merge") if isinstance(raised, OSError) else raised
        print(printable(f"error: {error.message}\nhint: {error.hint}"), file=sys.stderr)
        sys.exit(_FAILED)
    if not quiet and (merge.doubled or (favour and doubled_in(text, local, shared))):
        print(
            "warning: both sides added or moved the same entry, and the result has it twice.",
            file=sys.stderr,
        )
    sys.exit(min(conflicts, _MOST_CONFLICTS))


def _configured_style(merge: Merge) -> ConflictStyle:
    """Git is asked only where there is a conflict to write down."""
    setting = git_text(None, "config", "--get", "merge.conflictStyle") if merge.open_count else ""
    return ConflictStyle(setting) if setting in list(ConflictStyle) else ConflictStyle.MERGE


def _read(name: str) -> bytes:
    with open(name, "rb") as file:  # it may be a pipe, which has no size to ask for
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        message = f"{name} is larger than {MAX_FILE_BYTES // 2**20} MiB, so it cannot be merged."
        raise NotedeskError(message, "Use `git merge-file`.")
    if b"\0" in content:
        raise NotedeskError(
            f"{name} is binary or UTF-16, so it cannot be merged.", "Choose one side."
        )
    return content


def _write(name: str, before: bytes, after: bytes) -> None:
    # These are slow to import, and printing the result needs neither.
    from notedesk.core.store.apply import apply_unjournalled
    from notedesk.core.store.plan import Change

    apply_unjournalled(Change(Path(name), name, before, after))
