"""A note that the mirror could not carry by itself, as a merge with the other machine."""

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.review.conflicts.conflict import Conflict
from notedesk.core.review.conflicts.working_file import State, WorkingFile
from notedesk.core.store.items import Answer, SideName, SideNames
from notedesk.core.store.mirror_settings import machine_name
from notedesk.core.store.mirrored import SETTLED
from notedesk.core.store.plan import Change, Plan, require_person
from notedesk.core.sync.mirror.files import Files, Text
from notedesk.core.sync.mirror.local import is_attachment, is_pending
from notedesk.core.sync.mirror.plans import source_of
from notedesk.core.sync.mirror.policy import BRINGS
from notedesk.core.sync.mirror.record import Hold, Waiting, agreement, answering, keeping
from notedesk.core.sync.mirror.remote import Branch
from notedesk.core.sync.mirror.strangers import common_lines
from notedesk.core.text.merge.difference import Difference, Version
from notedesk.core.text.merge.draft import Draft
from notedesk.core.text.merge.files import WHOLE
from notedesk.core.text.merge.model import Side

TRAVELS = "It reaches the other machines at the next `notedesk sync`."


class MirrorConflict(Conflict):
    subject = "mirror"

    def __init__(self, files: Files, branch: Branch, waiting: Waiting) -> None:
        self._files, self._host, self._waiting = files, files.host, waiting
        self._difference = difference = waiting.difference
        base, remote = (v and branch.read(v) for v in (difference.base, difference.other))
        if difference.other and remote is None:
            raise NotedeskError("The other machine's text is not here.", "Run `notedesk sync`.")
        file, local = files.file(difference.path), files.text(difference.path)
        if base is None and local is not None and remote is not None:
            base = common_lines(local, remote)
        working = WorkingFile(local, State.UNTOUCHED, Difference(base, local, remote))
        super().__init__(difference.path, files.name(difference.path), file, working)

    @property
    def names(self) -> SideNames:
        origin = self._waiting.origin
        return SideNames(
            SideName("Local", machine_name(self._host)),
            SideName("Last mirrored") if self._difference.base else SideName("In both"),
            SideName(origin.machine or "Remote", clock.moment(origin.when), bool(origin.machine)),
        )

    @property
    def situation(self) -> str:
        base, local, remote = self._difference
        other = source_of(self._waiting.origin)
        is_held_up = self._waiting.hold is not Hold.CONFLICT and not self._waiting.why.startswith(
            BRINGS
        )
        why = self._waiting.why
        caveat = f"{why[:1].upper()}{why[1:]}. " if is_held_up else ""
        if not base and not local:
            return f"{caveat}It is new from {other}. Refusing it deletes it there too."
        if not base:
            return f"{caveat}This machine and {other} each have a note of this name."
        here, there = (_what_became_of(base, side) for side in (local, remote))
        if not here:
            return f"{caveat}On {other} it was {there}. Keeping local undoes that there too."
        if here == there:
            return f"{caveat}It was {here} both here and on {other}."
        naming = (
            ""
            if self._difference.merged_path or not self.files
            else " A merge keeps the local name."
        )
        return f"{caveat}It was {here} here, and {there} on {other}.{naming}"

    @property
    def gist(self) -> str:
        base, local, remote = self._difference
        states = {
            "to approve": self._waiting.hold is Hold.VALUES,
            "flagged": self._waiting.why.startswith(BRINGS),
            "to read first": self._waiting.hold is Hold.FLAGGED,
            "deleted it": not remote,
            "deleted here": base and not local,
            "renamed it too": not self._difference.merged_path,
        }
        state = next((state for state, holds in states.items() if holds), self.brief)
        return f"{self._waiting.origin.machine or 'mirror'}: {state}"

    @property
    def facts(self) -> dict[str, object]:
        return {"machine": self._waiting.origin.machine or None}

    @property
    def is_trusted(self) -> bool:
        return False  # or the sync would have applied it

    @property
    def needs_a_side(self) -> bool:
        return super().needs_a_side or not (self._difference.merged_path or self.files)

    def can_be_drafted(self) -> bool:
        return not self.needs_a_side

    def plan(self, draft: Draft, answer: Answer) -> Plan:
        if not (self._difference.merged_path or self.files):
            raise NotedeskError("Only its name is in question.", "Choose a side.")
        return super().plan(draft, answer)

    def taking(self, side: Side) -> str:
        is_named_twice = not self._difference.merged_path
        name = self.name_of(side).phrase
        does = f"takes {name} in every conflict" if self._is_contested else super().taking(side)
        return does + (f", as {self._path_for(side)}" if is_named_twice else "")

    def _path_for(self, side: Side) -> str:
        version = self._difference.local if side is Side.LOCAL else self._difference.other
        return self._difference.merged_path or (version.path if version else self.path)

    def take(self, side: Side, answer: Answer) -> Plan:
        content, title = self.content_of(side), self.title_of_taking(side)
        if self._is_contested:
            draft = self.draft()
            for hunk in draft.undecided:
                draft.take(hunk, side)
            content = draft.contents(self.label).get(WHOLE, self.working.content)
        return self._settling(self._path_for(side), content, title, answer)

    @property
    def _is_contested(self) -> bool:
        """Two edits of one text. Each side's other lines are wanted, whichever wins."""
        is_one_note = self._waiting.hold is Hold.CONFLICT and all(self._difference)
        return is_one_note and bool(self.open_count)

    def write(self, content: bytes | None, title: str, answer: Answer) -> Plan:
        return self._settling(self._difference.merged_path or self.path, content, title, answer)

    def _settling(self, path: str, content: bytes | None, title: str, answer: Answer) -> Plan:
        require_person(answer.by, "settle this")
        local = self.working.content
        old = None if local is None else Text(self.path, local)
        new = None if content is None else Text(path, content)
        changes = [*self._files.replacing(old, new)] or [Change(self.file, self.path, None, None)]
        base, _, remote = self._difference
        if offered := self._waiting.offered:
            events = [
                answering(offered, list(dict.fromkeys((self._difference.path, path))), answer.why)
            ]
        elif base and new and not remote:
            events = [keeping(base, answer.why)]
        else:
            events = agreement(self._difference, SETTLED, answer.why)
        plan = Plan(
            title, tuple(changes), tuple(events), prune=self._files.emptied(changes), remark=TRAVELS
        )
        if is_pending(path) or is_attachment(path):
            return plan
        return self.accepting(plan, self._host, changes[0].name, was=self.path)


def _what_became_of(base: Version, side: Version | None) -> str:
    if side is None:
        return "deleted"
    renamed = f"renamed to {side.path}" if side.path != base.path else ""
    return " and ".join(filter(None, ["edited" if side.hash != base.hash else "", renamed]))
