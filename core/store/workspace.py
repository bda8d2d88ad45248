"""A host with one reading of its tree and its ledger: all that a rule or an action works from."""

from dataclasses import dataclass

from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.store.apply import recover
from notedesk.core.store.ledger import Ledger, read_ledger


@dataclass(frozen=True)
class Workspace:
    host: Host
    tree: Tree
    ledger: Ledger

    @staticmethod
    def read(host: Host) -> "Workspace":
        recover(host)
        return Workspace(host, read_tree(host), read_ledger(host))
