"""The four files that `git mergetool` hands over. They need belong to no tree."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from notedesk.core.base.errors import UsageError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError
from notedesk.core.base.git.stop import read_stop, stop_mark
from notedesk.core.base.git.unmerged import unmerged
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import read_file
from notedesk.core.review.conflicts.conflict import Conflict
from notedesk.core.review.conflicts.git_names import side_names
from notedesk.core.review.conflicts.left_markers import names_in_markers
from notedesk.core.review.conflicts.working_file import State, WorkingFile, read_against
from notedesk.core.store.items import Answer, SideName, SideNames
from notedesk.core.store.plan import Plan
from notedesk.core.store.staging import Staging
from notedesk.core.text.merge.difference import Difference


class GivenFiles(Conflict):
    subject = "git"
    situation = "Git asked for this merge."

    def __init__(self, local: Path, base: Path, other: Path, merged: Path) -> None:
        # Where both sides added the file, git gives an empty base.
        sides = Difference(_required(base) or None, _required(local), _required(other))
        self._given = local, base, other, merged
        file, content = Path(os.path.realpath(merged)), read_file(merged)
        working = (
            read_against(content, sides)
            if content
            else WorkingFile(content, State.UNTOUCHED, sides)
        )
        super().__init__(str(file), str(merged), file, working)
        self._staging: Staging | None = None
        self._names = self._names_from_git() or self._names_from_files(local, base, other)

    @property
    def names(self) -> SideNames:
        return self._names

    def again(self) -> "GivenFiles":
        """As the files are now."""
        return GivenFiles(*self._given)

    def write(self, content: bytes | None, title: str, answer: Answer) -> Plan:
        """Staged by us and not only by git, so that an undo brings the conflict back."""
        plan = super().write(content, title, answer)
        if self._staging is None:
            return plan
        return replace(plan, staging=(self._staging._replace(settled=digest_or_none(content)),))

    def _names_from_git(self) -> SideNames | None:
        if root := repository_root(self.file.parent):
            name = str(self.file.relative_to(root))
            with suppress(GitError):
                if stages := unmerged(root).get(name):
                    self._staging = Staging(str(root), name, stages, stop_mark(root), None)
                    stop = read_stop(root, name, stages)
                    return side_names(stop, has_base=self.working.sides.base is not None)
        return None

    def _names_from_files(self, local: Path, base: Path, other: Path) -> SideNames:
        if self.working.conflicts:
            return names_in_markers(self.working)
        return SideNames(
            SideName("Local", local.name),
            SideName("Base", base.name),
            SideName("Other", other.name),
        )


def _required(file: Path) -> bytes:
    if (content := read_file(file)) is None:
        raise UsageError(f"There is no file {file}.", "Give LOCAL, BASE, OTHER and MERGED.")
    return content
