"""Drafts a proposal. The change is a patch against the shared repository."""

import re
import uuid
from dataclasses import dataclass
from difflib import unified_diff
from typing import NamedTuple

from notedesk.core import clock
from notedesk.core.curate.new_note import slug
from notedesk.core.errors import NotedeskError, UsageError
from notedesk.core.guard.controls import without_controls
from notedesk.core.guard.secrets import mask_secrets
from notedesk.core.merge.files import WHOLE
from notedesk.core.notes.header_edit import scalar
from notedesk.core.notes.note import body_of, parse_note
from notedesk.core.notes.source import Source, text_of
from notedesk.core.notes.transplant import transplant
from notedesk.core.notes.tree import Tree
from notedesk.core.proposals.proposal import PREFIX, TARGETS, Proposal, drafts_folder, waiting
from notedesk.core.reconcile.area import Version
from notedesk.core.reconcile.divergence import Divergence
from notedesk.core.reconcile.guidance import END, SHARED_FILE
from notedesk.core.reconcile.own_change import applied_to_shared
from notedesk.core.reconcile.survey import Survey, areas
from notedesk.core.settings.host import Host
from notedesk.core.store.plan import Actor, Change, Plan
from notedesk.core.text import one_line, split_lines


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


class Drafter:
    def __init__(self, host: Host, tree: Tree, details: Details, by: Actor = Actor.PERSON) -> None:
        if details.target and details.target not in TARGETS:
            raise UsageError(f"`{details.target}` is no target.", f"Use {', '.join(TARGETS)}.")
        self._host, self._tree, self._details, self._by = host, tree, details, by
        self._guidance, _, self._notes = areas(host, tree)

    def from_path(self, survey: Survey, path: str) -> Plan:
        """From a note, or from what only this host changed in a shared note, skill or the guidance."""
        divergence = next(
            (c for c in survey.divergences if c.path == path and c.local and c.shared), None
        )
        if divergence and self._details.target in ("", divergence.area.proposal_target):
            origin = f"A change to {divergence.label} that was made on one host."
            return self._plan(
                divergence.area.proposal_target,
                f"Update {path}",
                origin,
                self._own_edits(divergence),
            )
        return self.from_text(self._tree.text(self._tree.require(path)), path)

    def from_text(self, text: str, path: str = "") -> Plan:
        note = parse_note(path or self._details.title, text.encode())
        title, target = self._details.title or note.title, self._details.target or "notes"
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
            f"The note {path}, written on one host." if path else "A lesson learned on one host."
        )
        return self._plan(target, title, origin, edits)

    def _own_edits(self, divergence: Divergence) -> list[FileEdit]:
        old, new = divergence.shared, applied_to_shared(divergence)
        if not (old and new):
            return []
        if surrounding := divergence.area.surrounding_file():
            whole, block = text_of(surrounding), _text(old) or ""
            was, now = (whole.replace(block, _text(version) or "") for version in (old, new))
            return [FileEdit(SHARED_FILE, was, now)]
        return [
            FileEdit(
                "/".join(filter(None, (divergence.path, name))), _text(old, name), _text(new, name)
            )
            for name in sorted({*old.files, *new.files})
        ]

    def _as_note(self, path: str, text: str) -> list[FileEdit]:
        edits = [FileEdit(path, self._shared_text(path), text)]
        main = self._tree.catalogue.main
        if main and edits[0].old is None and (index := self._shared_text(main)):
            grown = transplant(self._tree.text(main), Source(index), [path])
            edits.append(FileEdit(main, index, grown.text))
        return edits

    def _as_guidance(self, body: str) -> FileEdit:
        whole, end = text_of(self._guidance.shared_file), END.decode()
        if end not in whole:
            raise NotedeskError("There is no shared guidance to add to.", "Choose another target.")
        return FileEdit(SHARED_FILE, whole, whole.replace(end, f"- {one_line(body)}\n{end}", 1))

    def _shared_text(self, path: str) -> str | None:
        return _text(self._notes.shared(path))

    def _plan(self, target: str, title: str, origin: str, edits: list[FileEdit]) -> Plan:
        patch = "".join(map(_patch, edits))
        if not patch:
            raise NotedeskError("Shared already has all of this.", "There is nothing to propose.")
        if twin := next((p for p in waiting(self._host) if p.patch == patch), None):
            raise NotedeskError(
                f"The draft {twin.name} already proposes this.", "Send or discard it."
            )
        details, setting = self._details, self._host.maintainer.get
        title, fence = (
            one_line(details.title or title),
            "`" * max(map(len, re.findall("`+", patch + " ``"))) + "`",
        )
        sections = {
            "Target": TARGETS[target].capitalize() + ".",
            "Source context": details.context or origin,
            "Proposed change": f"{fence}diff\n{patch}{fence}",
            "Acceptance criteria": details.criteria
            or "- It holds on any host, and names none.\n- No shared note contradicts it.",
            "Validation": details.validation or "Not stated.",
            "Labels": f"- Model: {details.model or setting('MODEL') or 'not stated'}\n"
            f"- Reasoning: {details.reasoning or setting('REASONING') or 'not stated'}",
        }
        body = f"# {PREFIX}{title}\n" + "".join(
            f"\n## {name}\n\n{text}\n" for name, text in sections.items()
        )
        body = without_controls(body)
        key, clean = uuid.uuid4(), mask_secrets(body, "REDACTED")
        content = f"---\nid: {key}\ntarget: {target}\n---\n{clean}".encode(errors="replace")
        name = f"{clock.today()}-{slug(mask_secrets(title, ''))}-{key.hex[:4]}.md"
        draft = Proposal(self._host, drafts_folder(self._host) / name, content)
        change = Change(draft.file, draft.path, None, content, 0o600)
        remark = "Nothing has left this host." + " A secret was left out." * (
            clean != body or "REDACTED" in patch
        )
        return Plan(f"Drafted {name}", (change,), by=self._by, remark=remark)


def _text(version: Version | None, name: str = WHOLE) -> str | None:
    content = version.files.get(name) if version else None
    return None if content is None else Source.decode(content, name or "The note").text


def _patch(edit: FileEdit) -> str:
    path, old, new = edit
    # Git reads a name with spaces up to a tab.
    names = [
        "/dev/null" if text is None else f"{side}/{path}" + "\t" * (" " in path)
        for side, text in (("a", old), ("b", new))
    ]
    before, after = (split_lines(mask_secrets(text or "", "REDACTED")) for text in (old, new))
    lines = list(unified_diff(before, after, names[0], names[1]))
    lines = [f"diff {path}\n", *lines] if lines else []  # parts the files when git recounts lines
    return "".join(x if x.endswith("\n") else f"{x}\n\\ No newline at end of file\n" for x in lines)
