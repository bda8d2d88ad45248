"""A write's origin, in words and as JSON."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.transcripts.steps import How, StepKind
from notedesk.core.review.origins.copying import CopySource, source_of, without_keys
from notedesk.core.review.origins.exchange import exchange_of, reply_to
from notedesk.core.review.origins.writes import AgentWrite, Writes
from notedesk.core.store.items import Evidence, Excerpt, Remark
from notedesk.core.text.guard.masking import KnownSecrets

UNACCOUNTED = "No transcript accounts for this change."

_QUOTED, _IN_JSON = 160, 2000  # characters of a prompt
_MOST_STEPS, _MOST_SENTENCES = 8, 12
_VERBS = {
    StepKind.READ: "read",
    StepKind.EDIT: "edited",
    StepKind.COMMAND: "ran",
    StepKind.WEB: "looked up",
    StepKind.TOOL: "called",
    StepKind.REPORT: "had a subagent",
    StepKind.SEARCH: "searched for",
    StepKind.NOTEDESK: "asked Notedesk:",
}


class WriteOrigin:
    def __init__(self, writes: Writes, write: AgentWrite) -> None:
        self._writes, self.write, self.exchange = writes, write, exchange_of(write)

    @cached_property
    def copies(self) -> list[tuple[CopySource, tuple[str, ...]]]:
        """Each source with its sentences; those from outside the project first."""
        project = (*self._writes.concerning.starts, Path(self.exchange.folder or "/"))
        own = self.exchange.copies
        found = [(source_of(copy, self._writes.host, project), copy.sentences) for copy in own]
        return sorted(found, key=lambda each: not each[0].is_outside)

    @property
    def quoted_prompt(self) -> str:
        return (
            f'"{shorten(one_line(self.exchange.prompt), _QUOTED)}"' if self.exchange.prompt else ""
        )

    def sentence(self, of_many: bool = False) -> str:
        write = self.write
        if write.when is None:
            return (
                f"Its header names session {self._session} of {write.agent}, "
                "whose transcript is gone or does not show the write."
            )
        who = f"A subagent of {write.agent}" if self.exchange.task else write.agent
        said = (
            f"{who} {'changed them' if of_many else f'{self._verb} it'} {clock.moment(write.when)}"
        )
        if write.step is None:
            return f"{said}. That transcript is gone."
        return f"{said}, when asked {self.quoted_prompt}" if self.quoted_prompt else f"{said}."

    def in_full(self, secrets: KnownSecrets) -> Iterator[Evidence]:
        """`secrets` are the note's, which may stand bare in what was said about it."""
        write, exchange = self.write, self.exchange
        when = clock.minute(write.touch.time).strip()
        title = ", ".join(filter(None, (write.agent, when, f"session {self._session}")))
        yield Remark(title, is_heading=True)
        if write.step is None:
            yield Remark(self.sentence())
            return
        copied = (
            (f"Copied from {source.kind}: {source.name}", "\n".join(own[:_MOST_SENTENCES]))
            for source, own in self.copies
        )
        parts = (
            ("You asked", exchange.prompt),
            ("It told a subagent", exchange.task),
            *copied,
            ("Before the write, it", self._steps(secrets)),
            ("It ran", write.step.subject if write.step.kind is StepKind.COMMAND else ""),
            ("It wrote", "" if write.step.kind is StepKind.COMMAND else _changed_lines(write)),
            ("It then said", reply_to(write)),
        )
        yield from (Excerpt(secrets.mask(name), secrets.mask(text)) for name, text in parts if text)

    def to_json(self, secrets: KnownSecrets) -> dict[str, object]:
        touch, prompt = self.write.touch, self.exchange.prompt
        return {
            "agent": touch.agent,
            "session": touch.session,
            "time": touch.time or None,
            "prompt": shorten(secrets.mask(prompt), _IN_JSON) or None,
            "copiedFrom": [secrets.mask(source.name) for source, _ in self.copies],
            "fromOutside": any(source.is_outside for source, _ in self.copies),
            "bySubagent": bool(self.exchange.task),
        }

    @property
    def _session(self) -> str:
        """Codex's ids are version 7 UUIDs, which begin with the time."""
        id_ = self.write.touch.session
        return id_[-8:] if id_[13:15] == "-7" else id_[:8]

    @property
    def _verb(self) -> str:
        last = self.write.edits[-1] if self.write.edits else None
        if last and (last.how is How.DELETE or (last.moved_from and not last.hunks)):
            return "moved" if last.moved_from else "deleted"
        return "wrote"

    def _steps(self, secrets: KnownSecrets) -> str:
        done, host = self.exchange.done, self._writes.host
        lines = ["took other steps, and then"] * bool(done[_MOST_STEPS:])
        for act, subject in done[-_MOST_STEPS:]:
            name = host.spelled(Path(subject)) if act in (StepKind.READ, StepKind.EDIT) else subject
            name = name.replace(f"{host.spelled(host.tree)}/", "").replace(f"{host.tree}/", "")
            lines.append(
                shorten(one_line(secrets.mask(f"{_VERBS[act]} {without_keys(name)}")), _QUOTED)
            )
        return "\n".join(lines)


def secrets_of(writes: Iterable[AgentWrite], *texts: str) -> KnownSecrets:
    return KnownSecrets(*texts, *(text for write in writes for text in (write.old, write.new)))


def _changed_lines(write: AgentWrite) -> str:
    old = set(write.old.split("\n"))
    return "\n".join(line for line in write.new.split("\n") if line not in old and line.strip())
