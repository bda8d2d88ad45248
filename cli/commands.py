"""The table of commands. A command's module is imported only when it runs, to keep start-up short."""

import os
from importlib import import_module

import click

# Each command's module, in the order that help lists them.
COMMANDS = {
    "open": "workbench",
    "demo": "workbench",
    "status": "status",
    "changes": "changes",
    "accept": "changes",
    "revert": "changes",
    "diff": "reconcile",
    "resolve": "reconcile",
    "check": "curate",
    "fit": "fit",
    "supersede": "curate",
    "move": "curate",
    "adopt": "adopt",
    "commit": "commit",
    "undo": "history",
    "redo": "history",
    "log": "history",
    "init": "unattended",
    "sync": "unattended",
    "mirror": "mirror",
    "schedule": "unattended",
    "propose": "propose",
    "fixes": "fixes",
    "loads": "loads",
    "brief": "recall",
    "search": "recall",
    "similar": "similar",
    "note": "note",
    "mcp": "recall",
    "serve": "serve",
    "token": "tokens",
    "hook": "hook_setup",
    "merge-file": "merge_file",
    "mergetool": "mergetool",
    "preflight": "maintain",
    "repair": "maintain",
    "purge": "purge",
    "trees": "curate",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"notedesk.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command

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
