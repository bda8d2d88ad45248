"""A note with conflict markers that git no longer knows of: committed, copied or synced."""

from notedesk.core.base.paths import read_file
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree
from notedesk.core.review.conflicts.conflict import Conflict
from notedesk.core.review.conflicts.working_file import WorkingFile, read_markers
from notedesk.core.store.items import Answer, SideName, SideNames
from notedesk.core.store.plan import Plan
from notedesk.core.text.merge.model import Side

_POSITIONS = {Side.LOCAL: "Upper text", Side.SHARED: "Lower text"}
_SAYS_NOTHING = ("", "ours", "theirs")
_JUJUTSU_CHANGE = lazy(r"([k-z]{8,32}(?:/\d{1,9})?) (?=[0-9a-f]{8})")


class LeftMarkers(Conflict):
    subject = "git"
    situation = "A merge left conflict markers in it. Agents are not briefed on it until they go."

    def __init__(self, host: Host, tree: Tree, path: str) -> None:
        self._host, file = host, tree.file(path)
        super().__init__(path, path, file, read_markers(read_file(file) or b""))

    @property
    def names(self) -> SideNames:
        return names_in_markers(self.working)

    def write(self, content: bytes | None, title: str, answer: Answer) -> Plan:
        return self.accepting(super().write(content, title, answer), self._host, self.path)


def names_in_markers(working: WorkingFile) -> SideNames:
    def name(side: Side) -> SideName:
        label = working.conflicts[0].labels[side] if working.conflicts else ""
        if label in _SAYS_NOTHING:
            return SideName(_POSITIONS[side])
        if change := _JUJUTSU_CHANGE.match(label):
            return SideName(change[1], label[change.end() :].strip(), is_literal=True)
        commit, bracket, subject = label.partition(" (")  # as a rebase writes it
        return SideName(commit, f"({subject}" if bracket else "", is_literal=True)

    base = SideName("Base", "none known" if working.sides.base is None else "")
    return SideNames(name(Side.LOCAL), base, name(Side.SHARED))
