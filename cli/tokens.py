"""token and its actions."""

import json
from collections.abc import Iterator

import click

from notedesk.cli.common import dry_run_option, host_for, json_option, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import tree_line
from notedesk.core.base import clock
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.serve.scope import repository_named
from notedesk.core.recall.serve.tokens import Token, add_token, read_tokens, remove_token
from notedesk.core.recall.serve.tree_owner import TreeOwner
from notedesk.core.store.pending import pending_notes


@click.group("token")
def token_command() -> None:
    """Say which agents may use `serve`."""


@token_command.command("add")
@click.argument("name")
@click.option(
    "--repo",
    "repositories",
    multiple=True,
    metavar="REPOSITORY",
    help="Limit it to github.com/owner/name, or a remote's URL. May be repeated.",
)
@tree_option
@dry_run_option
@json_option
def add(
    name: str, repositories: tuple[str, ...], tree: str | None, dry_run: bool, as_json: bool
) -> None:
    """Make a token for the agent NAME, and print it this once."""
    host = host_for(tree)
    warnings = list(_warnings(host, name, repositories))  # first, so that no failure loses a secret
    token, secret = add_token(host, name, repositories, dry_run)
    # The secret is printed past the guard, which would mask it.
    if as_json:
        outcome = {"applied": not dry_run, "token": None if dry_run else secret}
        print(json.dumps({"tree": str(host.tree), **_row(token), **outcome}, indent=2))
    elif dry_run:
        say(f"Dry run, nothing written: a token for {name}, for {_scope(token)}.")
        say(tree_line(host))
    else:
        print(secret, flush=True)
        warn(f"That is {name}'s token, for {_scope(token)}. It is not shown again.")
        warn(tree_line(host))
    for warning in warnings:
        warn(f"warning: {warning}")


@token_command.command("list")
@tree_option
@json_option
def list_(tree: str | None, as_json: bool) -> None:
    """List the agents that have a token."""
    host = host_for(tree)
    tokens = read_tokens(host)
    if as_json:
        say_json({"tree": str(host.tree), "tokens": list(map(_row, tokens))})
        return
    width = max((len(token.name) for token in tokens), default=0)
    lines = [f"{t.name:{width}}  {clock.minute(t.created)}  {_scope(t)}" for t in tokens]
    say("\n".join(lines) or "No agent has a token. `notedesk token add NAME` makes one.")
    say(tree_line(host))


@token_command.command("remove")
@click.argument("name")
@tree_option
@dry_run_option
@json_option
def remove(name: str, tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Revoke an agent's token, at once. What it saved stays."""
    host = host_for(tree)
    remove_token(host, name, dry_run)
    if as_json:
        say_json({"tree": str(host.tree), "name": name, "applied": not dry_run})
    else:
        say(
            f"Dry run, nothing written: revoke {name}'s token."
            if dry_run
            else f"Revoked {name}'s token."
        )
        say(tree_line(host))


def _row(token: Token) -> dict[str, object]:
    return {"name": token.name, "repositories": token.repositories, "created": token.created}


def _scope(token: Token) -> str:
    if token.repositories is None:
        return "every repository"
    return ", ".join(token.repositories) or "no repository"


def _warnings(host: Host, name: str, repositories: tuple[str, ...]) -> Iterator[str]:
    if name in AGENTS or any(note.is_by(name) for note in pending_notes(host)):
        yield f"It shares pending lessons with any other agent that is named {name}."
    if not repositories:
        return
    owner = TreeOwner(host, read_tree(host))
    for repository in dict.fromkeys(map(repository_named, repositories)):
        if owner.excludes(repository):
            yield (
                f"This tree is the memory of {owner.repository or 'a project with no known remote'}, "
                f"so the token cannot read it or save to it for {repository}. "
                "Name another tree with --tree."
            )
        elif repository.count("/") == 1:
            yield f"{repository} is taken as one repository. If it is an owner, name each with --repo."
