"""serve."""

import logging
import sys

import click

from notedesk.cli.common import host_for, json_option, tree_option
from notedesk.cli.output import say, say_json, warn
from notedesk.cli.plans import tree_line
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.serve.address import ListeningAddress, host_name
from notedesk.core.recall.serve.failures import require_served_tree
from notedesk.core.recall.serve.tokens import read_tokens


@click.command("serve")
@click.option(
    "--host", "interface", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1."
)
@click.option(
    "--port",
    default=7341,
    metavar="N",
    type=click.IntRange(0, 65535),
    help="Default: 7341. 0 takes a free one.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A name that clients reach it by, besides localhost. May be repeated.",
)
@tree_option
@click.option("--dry-run", is_flag=True, help="Say what it would serve, and do not listen.")
@json_option
def serve_command(
    interface: str,
    port: int,
    names: tuple[str, ...],
    tree: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Serve an agent's tools over HTTP, to those that have a token.

    MCP is at /mcp, and the notes are at POST /agents/me/sync.
    """
    host, address = host_for(tree), ListeningAddress.resolved(interface, port)
    require_served_tree(host)
    allowed_hosts, notices = set(map(host_name, names)), _notices(host, address)

    def announce(url: str) -> None:
        for notice in notices:
            warn(f"warning: {notice}")
        if as_json:
            say_json(
                {"tree": str(host.tree), "url": url, "listening": not dry_run, "notices": notices}
            )
        else:
            opening = "Dry run: would serve" if dry_run else "Serving"
            say(f"{opening} MCP at {url}/mcp, and notes at {url}/agents/me/sync")
            say(tree_line(host))
        sys.stdout.flush()

    if dry_run:
        announce(address.url)
        return
    from notedesk.cli.http_server import application, run  # the SDK takes half a second to import

    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    with address.listen() as listener:
        bound = address._replace(port=listener.getsockname()[1])
        app = application(host, allowed_hosts, address.is_loopback)
        run(app, listener, lambda: announce(bound.url))


def _notices(host: Host, address: ListeningAddress) -> list[str]:
    notices = []
    if not address.is_loopback:
        notices.append(
            f"{address.ip} is not loopback, and tokens and notes travel unencrypted. "
            "Unless only your own containers can reach it, use an SSH tunnel."
        )
    if not read_tokens(host):
        notices.append("This tree has no token yet. `notedesk token add NAME` makes one.")
    return notices
