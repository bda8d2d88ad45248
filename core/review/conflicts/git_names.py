"""How a stop of git's is put to a person. Git's "ours" is the upstream in a rebase, so the sides
go by their branches."""

from notedesk.core.base.git.stop import Operation, Stop, Tip
from notedesk.core.store.items import SideName, SideNames

_ROLES = {
    Operation.MERGE: "being merged",
    Operation.SQUASH: "being squashed",
    Operation.REBASE: "being replayed",
    Operation.CHERRY_PICK: "being picked",
    Operation.REVERT: "without",
    Operation.AM: "being applied",
}
_UNNAMED = {Operation.AM: "patch", Operation.REVERT: "revert", Operation.STASH: "stash"}
_DOINGS = {
    Operation.MERGE: "Merging {incoming} into {here}",
    Operation.SQUASH: "Squashing {incoming} into {here}",
    Operation.REBASE: "Rebasing {incoming} onto {here}",
    Operation.CHERRY_PICK: "Picking {commit} onto {here}",
    Operation.REVERT: "Reverting {commit} on {here}",
    Operation.AM: "Applying a patch to {here}",
    Operation.STASH: "Applying the stash to {here}",
    Operation.UNKNOWN: "Bringing changes into {here}",
}
_NEXT_STEPS = {
    Operation.SQUASH: "Next: `git commit`.",
    Operation.STASH: "Git has kept the stash; `git stash drop` removes it.",
    Operation.UNKNOWN: "`git status` shows what is staged.",
}


def side_names(stop: Stop, has_base: bool) -> SideNames:
    operation, here, incoming = stop
    local = here.branch or here.commit or "HEAD"
    other = _UNNAMED.get(operation) or incoming.branch or incoming.commit or "incoming"
    if other == local:
        other = incoming.commit or "incoming"
    role = "rebasing onto" if operation is Operation.REBASE else "checked out"
    return SideNames(
        SideName(local, _caption(role, here), is_literal=True),
        SideName("Base", "before both changed it" if has_base else "none"),
        SideName(other, _caption(_ROLES.get(operation, ""), incoming), is_literal=True),
    )


def doing(stop: Stop) -> str:
    here, _, incoming = (name.title for name in side_names(stop, has_base=False))
    return _DOINGS[stop.operation].format(here=here, incoming=incoming, commit=stop.incoming.commit)


def next_step(operation: Operation) -> str:
    return _NEXT_STEPS.get(operation, f"Next: `git {operation} --continue`.")


def _caption(role: str, tip: Tip) -> str:
    return " ".join(filter(None, (role, tip.commit, tip.subject and f'"{tip.subject}"')))
