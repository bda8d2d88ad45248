"""`note approve` once let a fix go to the pool. It shows no text, so now it says what does."""

import shlex

from notedesk.core.errors import NotedeskError
from notedesk.core.notes.tree import Tree
from notedesk.core.settings.host import Host
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import Actor, Plan


def late_approval_plan(
    host: Host, tree: Tree, ledger: Ledger, path: str, why: str, by: Actor
) -> Plan | None:
    from notedesk.core.fixes.inbox import fix_items  # slow to import, and few have a pool

    if any(item.path == path for item in fix_items(host, tree, ledger)):
        raise NotedeskError(
            f"{path} needs no approval, but its fix waits to be confirmed.",
            f"Run `notedesk fixes send {shlex.quote(path)}`.",
        )
    return None
