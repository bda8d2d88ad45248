"""The table of commands. A command's module is imported only when it runs, to keep start-up short."""

import os
from importlib import import_module

import click

# Each command's module, in the groups and the order of help.
GROUPS = {
    "Every day": {
        "open": "workbench",
        "status": "status",
        "changes": "changes",
        "accept": "accept",
        "revert": "accept",
        "why": "why",
        "check": "curate",
        "search": "recall",
        "undo": "history",
        "redo": "history",
        "demo": "workbench",
    },
    "What your agent loads": {
        "loads": "loads",
        "fit": "fit",
        "usage": "why",
        "brief": "recall",
        "adopt": "adopt",
        "trees": "curate",
    },
    "Mend notes": {
        "note": "note",
        "move": "curate",
        "tidy": "tidy",
        "supersede": "curate",
        "similar": "similar",
        "commit": "commit",
        "log": "history",
    },
    "Settle two versions of a note": {
        "diff": "reconcile",
        "resolve": "reconcile",
        "merge-file": "merge_file",
        "mergetool": "mergetool",
    },
    "Other machines and people": {
        "sync": "sync",
        "mirror": "mirror",
        "schedule": "unattended",
        "propose": "propose",
        "fixes": "fixes",
    },
    "Connect agents": {
        "init": "unattended",
        "hook": "hook_setup",
        "mcp": "recall",
        "serve": "serve",
        "token": "tokens",
    },
    "Upkeep": {
        "purge": "purge",
        "repair": "maintain",
        "preflight": "maintain",
    },
}
COMMANDS = {name: module for group in GROUPS.values() for name, module in group.items()}
_SENTENCE = 200  # characters; a first sentence wraps, and is not cut


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"notedesk.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in GROUPS.items():
            found = ((name, self.get_command(ctx, name)) for name in names)
            rows = [(name.ljust(width), c.get_short_help_str(_SENTENCE)) for name, c in found if c]
            with formatter.section(title):
                formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and ("/" in args[0] or os.path.exists(args[0])):
            args = ["open", *args]
        return super().resolve_command(ctx, args)


@click.group(
    "notedesk",
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[DIR | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option("--tree", metavar="DIR", type=click.Path(file_okay=False), help="The notes folder.")
@click.version_option(package_name="notedesk")
@click.pass_context
def commands(context: click.Context, tree: str | None) -> None:
    """Review a coding agent's Markdown memory. With no command, opens the workbench."""
    context.obj = tree
    if context.invoked_subcommand is None:
        context.invoke(import_module("notedesk.cli.workbench").open_command)
