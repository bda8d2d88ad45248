"""A note that git holds unmerged. Writing it stages it, and nothing more."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError
from notedesk.core.base.git.stop import Operation, Stop, read_stop, stop_mark
from notedesk.core.base.git.unmerged import (
    BASE,
    CHECKED_OUT,
    INCOMING,
    Stage,
    as_checked_out,
    unmerged,
    unmerged_if_any,
)
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import count, listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.review.conflicts.conflict import Conflict, Opening
from notedesk.core.review.conflicts.git_names import doing, next_step, side_names
from notedesk.core.review.conflicts.working_file import read_against
from notedesk.core.store.accepted import GUIDANCE
from notedesk.core.store.items import Answer, SideNames
from notedesk.core.store.plan import Plan
from notedesk.core.store.staging import Staging
from notedesk.core.text.markdown.links import is_markdown
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.doubles import doubled_in
from notedesk.core.text.merge.draft import Draft
from notedesk.core.text.merge.model import Side
from notedesk.core.text.merge.provenance import PastText, committed_texts
from notedesk.core.text.merge.style import normalise


class UnmergedFile(NamedTuple):
    root: Path
    name: str  # from the repository's root
    path: str  # as the tree knows it
    stages: tuple[Stage, ...]
    is_guidance: bool


class GitConflict(Conflict):
    subject = "git"
    afterwards = ", and stages it"

    def __init__(self, host: Host, found: UnmergedFile, stop: Stop, mark: str) -> None:
        root, name, path, stages, _ = found
        if not all(stage.is_regular for stage in stages):
            raise NotedeskError("One side of git's conflict is a symlink.", "Settle it with git.")
        texts = {stage.number: as_checked_out(root, name, stage.blob) for stage in stages}
        self._staged = Difference(texts.get(BASE), texts.get(CHECKED_OUT), texts.get(INCOMING))
        working = read_against(read_file(root / name), self._staged)
        super().__init__(f"{path} {stages}", path, root / name, working)
        self._host, self._found, self._stop, self._mark = host, found, stop, mark

    @property
    def names(self) -> SideNames:
        return side_names(self._stop, has_base=self._staged.base is not None)

    @property
    def situation(self) -> str:
        return f"{doing(self._stop)} stopped here: {self._cause}."

    @property
    def facts(self) -> dict[str, object]:
        return {"operation": self._stop.operation}

    @property
    def is_trusted(self) -> bool:
        # With no markers in the file, a person may have checked that side out on purpose.
        return bool(self.working.conflicts)

    def past(self, side: Side, file: str) -> list[PastText]:
        operation, here, incoming = self._stop
        tip = here if side is Side.LOCAL else incoming
        # A revert's side is the text before its commit, and so is not that commit's work.
        is_reverted = side is Side.SHARED and operation is Operation.REVERT
        return committed_texts(self.file, tip.commit) if tip.commit and not is_reverted else []

    def doubled(self, draft: Draft) -> list[str]:
        # Git's file, and so a side that is read from it, can have a moved block at both places.
        _, local, shared = (normalise(side or b"") for side in self._staged)
        return draft.doubled((local, shared))

    def take(self, side: Side, answer: Answer) -> Plan:
        _, local, shared = (normalise(text or b"") for text in self._staged)
        if doubled_in(normalise(self.content_of(side) or b""), local, shared):
            raise NotedeskError(
                f"With that side, {self.label} would have a block twice, though neither branch has.",
                "Open it in the workbench, or edit the file.",
            )
        return super().take(side, answer)

    def write(self, content: bytes | None, title: str, answer: Answer) -> Plan:
        root, name, path, stages, is_guidance = self._found
        plan = super().write(content, f"{title}, and staged it", answer)
        return replace(
            self.accepting(plan, self._host, GUIDANCE if is_guidance else path),
            staging=(Staging(str(root), name, stages, self._mark, digest_or_none(content)),),
        )

    @property
    def _cause(self) -> str:
        base, local, shared = (side is not None for side in self._staged)
        if local and shared:
            return "both changed it" if base else "both added it"
        if not (local or shared):
            return "both moved it away, to different names"
        here, _, incoming = (name.title for name in self.names)
        has, lacks = (here, incoming) if local else (incoming, here)
        if base:
            return f"{has} changed or moved it, and {lacks} deleted it"
        return f"{has} has it at this path, and {lacks} moved it or its folder elsewhere"


def git_conflicts(host: Host, tree: Tree) -> Iterator[Opening]:
    files = unmerged_files(host, tree)
    if files:
        root, name, _, stages, _ = files[0]
        stop, mark = read_stop(root, name, stages), stop_mark(root)
        for found in files:
            yield Opening(
                GitConflict.subject, found.path, partial(GitConflict, host, found, stop, mark)
            )


def unmerged_files(host: Host, tree: Tree) -> list[UnmergedFile]:
    """The tree's pages and its guidance, of all that the repository around it has in conflict."""
    folder = host.tree.resolve()
    root = repository_root(folder)
    try:
        conflicts = unmerged_if_any(root, host.cache) if root else {}
    except GitError:  # not a repository that git will read; any markers are still found
        return []
    if not (root and conflicts):
        return []
    beside = {file.resolve(): name for name, file in tree.companions.items()}
    guidance, found = host.agents_file.resolve(), []
    for name, stages in conflicts.items():
        file = root / name
        path = beside.get(file) or os.path.relpath(file, folder)
        is_inside = file.is_relative_to(folder) and is_markdown(name) and "/." not in f"/{path}"
        is_page = tree.has(path) or (is_inside and not (file.is_file() or host.holds_instructions))
        if is_page:
            found.append(UnmergedFile(root, name, path, stages, is_guidance=False))
        elif file == guidance and (not host.project or host.is_codex or host.settings.shared):
            path = path if tree.has(file.name) else file.name
            found.append(UnmergedFile(root, name, path, stages, is_guidance=True))
    return found


def with_next_step(plan: Plan) -> Plan:
    """Asks git afresh, because other conflicts may have been settled since the reading."""
    settled = {step.path: step.stages for step in plan.staging if step.settles}
    if not settled:
        return plan
    root = Path(plan.staging[0].repository)
    if left := [name for name in unmerged(root) if name not in settled]:
        remark = f"Git still has {count(len(left), 'conflict')}: {listing(left, 2)}."
    else:
        stop = read_stop(root, *settled.popitem())
        remark = f"That was git's last conflict. {next_step(stop.operation)}"
    return replace(plan, remark=f"{plan.remark} {remark}".strip())
