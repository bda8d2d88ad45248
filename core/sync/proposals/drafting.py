"""Drafts a proposal. The change is a patch against the shared repository."""

import os
import re
import uuid
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import one_line, split_lines
from notedesk.core.curate.new_note import slug
from notedesk.core.notes.header_edit import scalar
from notedesk.core.notes.note import body_of
from notedesk.core.notes.page import Page
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.transplant import transplant
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile.area import AreaVersion
from notedesk.core.review.reconcile.divergence import Divergence
from notedesk.core.review.reconcile.guidance import END, SHARED_FILE
from notedesk.core.review.reconcile.guidance import PATH as GUIDANCE_PATH
from notedesk.core.review.reconcile.own_change import applied_to_shared
from notedesk.core.review.reconcile.sent import DRAFTED_AT
from notedesk.core.review.reconcile.survey import NoDivergenceError, Survey, areas
from notedesk.core.store.plan import Actor, Change, Plan
from notedesk.core.store.values import approved_hash
from notedesk.core.sync.proposals.proposal import PREFIX, TARGETS, Proposal, drafts_folder, waiting
from notedesk.core.text.guard.controls import without_controls
from notedesk.core.text.guard.masking import KnownSecrets
from notedesk.core.text.merge.files import WHOLE
from notedesk.core.text.merge.patch import hunk_lines

_REDACTED = "REDACTED"


@dataclass(frozen=True)
class Details:
    """Whatever is left empty gets a plain default, which the person can edit."""

    target: str = ""
    title: str = ""
    context: str = ""
    criteria: str = ""
    validation: str = ""
    model: str = ""
    reasoning: str = ""


class FileEdit(NamedTuple):
    path: str
    old: str | None
    new: str | None
    was_executable: bool = False
    is_executable: bool = False


class Drafter:
    def __init__(self, host: Host, tree: Tree, details: Details, by: Actor = Actor.PERSON) -> None:
        if details.target and details.target not in TARGETS:
            raise UsageError(f"`{details.target}` is no target.", f"Use {', '.join(TARGETS)}.")
        self._host, self._tree, self._details, self._by = host, tree, details, by
        self._guidance, self._skills, self._notes = areas(host, tree)

    def from_path(self, survey: Survey, path: str) -> Plan:
        """From a note, or from what only this host changed in a shared note, skill or the guidance."""
        plan = self._from_path(survey, path)
        [change] = plan.changes
        draft = Proposal(self._host, change.file, change.after or b"")
        redacted = Proposal(self._host, change.file, draft.redaction().after or b"")
        for sent in (fate.sent for fate in survey.proposals if fate.is_listed):
            if Proposal(self._host, sent.file, sent.content).patch in (draft.patch, redacted.patch):
                raise self._repeated(
                    f"This was already sent, as {sent.file.name}.",
                    "To send it again, drop that one first.",
                )
        return plan

    def _repeated(self, message: str, hint: str) -> NotedeskError:
        """A draft's name holds its title, which may be another agent's words."""
        if self._by is Actor.PERSON:
            return NotedeskError(message, hint)
        return NotedeskError("This was already proposed.", "It is for a person to decide.")

    def _from_path(self, survey: Survey, path: str) -> Plan:
        divergence = self._changed_here(survey, path)
        self._require_approval(divergence.local_path if divergence else path)
        if divergence is None and self.is_beside_the_tree(path):
            return self._from_beside_the_tree(path)
        if divergence is None:
            there = survey.in_shared.get(self._notes.name, {}).get(path, path)
            return self.from_text(self._tree.text(self._tree.require(path)), there)
        there = divergence.moved_to or divergence.path
        origin = f"A change to {there}{divergence.area.label_suffix} that was made on one machine."
        return self._plan(
            target=divergence.area.proposal_target,
            title=f"Update {there}",
            origin=origin,
            edits=_own_edits(divergence, there),
            secrets=KnownSecrets(*divergence.texts, *astuple(self._details)),
        )

    def from_text(self, text: str, path: str = "") -> Plan:
        secrets = KnownSecrets(text, *astuple(self._details))
        note = Page.decoded(path or self._details.title, text.encode()).note
        # At once, because file names are made from it.
        title = secrets.mask(self._details.title or note.title, _REDACTED)
        target = self._details.target or "notes"
        body = re.sub(r"\A# .*\n", "", body_of(text, note.header_length).lstrip("\n")).strip("\n")
        if not (body and slug(title)):
            raise UsageError("A proposal needs a title and some text.", "Give it both.")
        if target == "notes":
            whole = text if path else f"# {title}\n\n{body}\n"
            edits = self._as_note(path or f"runbooks/{slug(title)}.md", whole)
        elif target == "skills":
            header = f"---\nname: {scalar(slug(title))}\ndescription: {scalar(note.summary or title)}\n---\n"
            edits = [FileEdit(f"{slug(title)}/SKILL.md", None, f"{header}\n# {title}\n\n{body}\n")]
        else:
            edits = [self._as_guidance(body)]
        origin = (
            f"The note {path}, written on one machine."
            if path
            else "A lesson learned on one machine."
        )
        secrets = KnownSecrets(text, *astuple(self._details), *(edit.old or "" for edit in edits))
        return self._plan(target=target, title=title, origin=origin, edits=edits, secrets=secrets)

    def is_beside_the_tree(self, path: str) -> bool:
        """Whether it names the guidance file or a skill, and no note."""
        skill = self._host.skills / _skill_name(path) / "SKILL.md"
        return not self._tree.has(path) and (path == GUIDANCE_PATH or os.path.isfile(skill))

    def _from_beside_the_tree(self, path: str) -> Plan:
        """Where shared has it too, a local change would have been found as a divergence."""
        if path == GUIDANCE_PATH:
            raise NotedeskError(
                f"Only the managed block of {path} is shared, and it has no change of this machine's.",
                "Edit that block, or propose a note with `--target guidance`.",
            )
        name = _skill_name(path)
        old, new = self._skills.shared(name), self._skills.local(name)
        edits = [_edit(name, file, old, new) for file in sorted(new.files if new else ())]
        return self._plan(
            target="skills",
            title=f"Add the skill {name}",
            origin=f"The skill {name}, written on one machine.",
            edits=edits,
            secrets=KnownSecrets(*(edit.new or "" for edit in edits), *astuple(self._details)),
        )

    def _changed_here(self, survey: Survey, path: str) -> Divergence | None:
        """Where shared has it too, under this name or a newer one, and it is to go back there."""
        try:
            found = survey.divergence(path)
        except NoDivergenceError:
            return None
        is_another_note = found.area.in_tree and path != found.local_path and self._tree.has(path)
        is_on_both_sides = found.local and (found.shared or found.moved_to)
        goes_back = self._details.target in ("", found.area.proposal_target)
        return found if is_on_both_sides and goes_back and not is_another_note else None

    def _require_approval(self, path: str) -> None:
        """A draft shows its text to whoever made it."""
        if self._by is Actor.PERSON or not self._host.is_values_file(self._host.tree / path):
            return
        now = digest_or_none(read_file(self._host.values_file))
        if now != approved_hash(self._host):
            raise NotedeskError(
                f"{path} changed without a person's approval.", "It waits in the inbox for one."
            )

    def _as_note(self, path: str, text: str) -> list[FileEdit]:
        edits = [FileEdit(path, self._shared_text(path), text)]
        main = self._tree.catalogue.main
        if main and edits[0].old is None and (index := self._shared_text(main)):
            grown = transplant(self._tree.text(main), EditableText(index), [path])
            edits.append(FileEdit(main, index, grown.text))
        return edits

    def _as_guidance(self, body: str) -> FileEdit:
        whole, end = text_of(self._guidance.shared_file), END.decode()
        if end not in whole:
            raise NotedeskError("There is no shared guidance to add to.", "Choose another target.")
        return FileEdit(SHARED_FILE, whole, whole.replace(end, f"- {one_line(body)}\n{end}", 1))

    def _shared_text(self, path: str) -> str | None:
        return _text(self._notes.shared(path))

    def _plan(
        self, *, target: str, title: str, origin: str, edits: list[FileEdit], secrets: KnownSecrets
    ) -> Plan:
        """`secrets` are those of every text that the proposal was made from."""
        hide = partial(secrets.mask, mask=_REDACTED)
        patch = "".join(_patch(edit, hide) for edit in edits)
        if not patch:
            raise NotedeskError("Shared already has all of this.", "There is nothing to propose.")
        if twin := next((p for p in waiting(self._host) if p.patch == patch), None):
            raise self._repeated(
                f"The draft {twin.name} already proposes this.", "Send or discard it."
            )
        title = hide(one_line(without_controls(self._details.title or title)))
        sections = self._sections(target, origin, patch)
        body = f"# {PREFIX}{title}\n" + "".join(f"\n## {k}\n\n{v}\n" for k, v in sections.items())
        body, key = hide(without_controls(body)), uuid.uuid4()
        head = (self._skills if target == "skills" else self._notes).clone.head
        header = f"id: {key}\ntarget: {target}\n" + (f'{DRAFTED_AT}: "{head}"\n' if head else "")
        content = f"---\n{header}---\n{body}".encode(errors="replace")
        name = f"{clock.today()}-{slug(title.replace(_REDACTED, ''))}-{key.hex[:4]}.md"
        draft = Proposal(self._host, drafts_folder(self._host) / name, content)
        change = Change(draft.file, draft.path, None, content, 0o600)
        remark = "Nothing has left this machine."
        if _REDACTED in body:
            remark += " A secret was left out."
        return Plan(f"Drafted {name}", (change,), by=self._by, remark=remark)

    def _sections(self, target: str, origin: str, patch: str) -> dict[str, str]:
        details, setting = self._details, self._host.maintainer.get
        fence = "`" + max(["``", *re.findall("`+", patch)], key=len)
        return {
            "Target": TARGETS[target].capitalize() + ".",
            "Source context": details.context or origin,
            "Proposed change": f"{fence}diff\n{patch}{fence}",
            "Acceptance criteria": details.criteria
            or "- It is true on any machine, and names none.\n- No shared note contradicts it.",
            "Validation": details.validation or "Not stated.",
            "Labels": f"- Model: {details.model or setting('MODEL') or 'not stated'}\n"
            f"- Reasoning: {details.reasoning or setting('REASONING') or 'not stated'}",
        }


def _skill_name(path: str) -> str:
    return path.removeprefix("skills/").removesuffix("/SKILL.md").rstrip("/")


def _own_edits(divergence: Divergence, there: str) -> list[FileEdit]:
    """`there` is its path in shared now."""
    old = divergence.area.shared(there)
    new = old and applied_to_shared(replace(divergence, shared=old))
    if not (old and new):
        return []
    if surrounding := divergence.area.surrounding_file():
        whole, block = text_of(surrounding), _text(old) or ""
        was, now = (whole.replace(block, _text(version) or "") for version in (old, new))
        return [FileEdit(SHARED_FILE, was, now)]
    return [_edit(there, name, old, new) for name in sorted({*old.files, *new.files})]


def _edit(path: str, name: str, old: AreaVersion | None, new: AreaVersion | None) -> FileEdit:
    """Of one file of a path."""
    modes = (bool(version and name in version.executable) for version in (old, new))
    return FileEdit(
        "/".join(filter(None, (path, name))), _text(old, name), _text(new, name), *modes
    )


def _text(version: AreaVersion | None, name: str = WHOLE) -> str | None:
    content = version.files.get(name) if version else None
    return None if content is None else EditableText.decode(content, name or "The note").text


def _patch(edit: FileEdit, hide: Callable[[str], str]) -> str:
    path, old, new = edit.path, edit.old, edit.new
    name = f"{path}\t" if " " in path else path  # git reads a name with spaces up to a tab
    old_name = "/dev/null" if old is None else f"a/{name}"
    new_name = "/dev/null" if new is None else f"b/{name}"
    before, after = (split_lines(hide(text or "")) for text in (old, new))
    hunks = [f"{x}\n" if x.startswith("@@") else x for x in hunk_lines(before, after)]
    lines = [f"--- {old_name}\n", f"+++ {new_name}\n", *hunks] if hunks else []
    if modes := _modes(edit):
        lines = [f"diff --git a/{path} b/{path}\n", *modes, *lines]
    elif lines:
        lines = [f"diff {path}\n", *lines]  # parts the files when git recounts lines
    return "".join(x if x.endswith("\n") else f"{x}\n\\ No newline at end of file\n" for x in lines)


def _modes(edit: FileEdit) -> list[str]:
    """What the changed lines cannot tell: that a file runs, or that an empty one comes or goes."""
    old, new = (
        f"mode 100{755 if runs else 644}\n" for runs in (edit.was_executable, edit.is_executable)
    )
    if edit.old is None:
        return [f"new file {new}"] if edit.is_executable or edit.new == "" else []
    if edit.new is None:
        return [] if edit.old else [f"deleted file {old}"]
    return [f"old {old}", f"new {new}"] if old != new else []
