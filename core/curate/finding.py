"""A finding is something wrong with a tree, at a line of a file."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import read_file
from notedesk.core.store import events
from notedesk.core.store.items import Answer, Choice, Excerpt, Question
from notedesk.core.store.plan import Plan
from notedesk.core.store.workspace import Workspace

if TYPE_CHECKING:  # a hook asks for findings, and edits nothing
    from notedesk.core.curate.editor import Editor

Severity = Literal["error", "warning", "suggestion"]
SEVERITIES = get_args(Severity)


class Remedy(NamedTuple):
    action: str
    does: str
    decision: str  # the word for the ledger
    edit: Callable[["Editor", str], object]  # given the reply to the question
    question: Question | None = None
    mechanical: bool = False  # there is one right way, so `check --fix` may apply it
    confirm: bool = False
    word: str = ""  # for the footer, where the action's own would mislead
    may_leave_some: bool = False  # of the findings that share it, so no title counts them

    @property
    def label(self) -> str:
        """For the footer: the verb that `does` starts with, as in "removes it"."""
        verb = self.does.partition(" ")[0].removesuffix("s") if self.action == "apply" else ""
        return self.word or verb

    @property
    def verb(self) -> str:
        """To open a plan's title. The ledger keeps its own word for combining."""
        return self.decision.replace("folded", "combined").replace("-", " ").capitalize()


class Unchecked(NamedTuple):
    """What a rule could not look at, so that its silence proves nothing."""

    notice: str

    @classmethod
    def beyond(cls, most: int, what: str, page: str) -> "Unchecked":
        return cls(f"Only the first {most:,} {what} in {page} were checked.")


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    path: str
    line: int
    message: str
    _: KW_ONLY
    target: str | None = None
    brief: str = ""
    remedies: tuple[Remedy, ...] = ()
    other_line: int = 0  # set where `target` is a note to show beside this one
    elsewhere: Callable[[], list[Excerpt]] | None = None  # other files, to show with it
    label: str = ""
    word: str = ""  # for its row, where the rule's own would mislead
    headline: str = ""  # for the top of the inbox
    lost: float = 0  # the share of a file that the agent is not getting
    can_be_fitted: bool = False
    cause: str = ""  # in words. Findings with the same one are one item, whatever their rules
    mark: str = ""  # tells it from the rule's other findings in the same file
    known_as: str = ""  # in its id, in place of the rule
    file: Path | None = None  # where `path` is no page of the tree
    commit: str = ""  # that removed the target
    moved_to: str | None = None
    is_minor: bool = False  # it is sure, but seldom worth a decision, so it is folded
    is_proven: bool = (
        False  # by its form alone, so it comes before those that rest on a nearby word
    )
    doubtful: bool = False  # the evidence is thin, so it is a suggestion that asks for no decision

    def doubted(self, because: str = "") -> "Finding":
        message = f"{self.message} {because}".rstrip()
        return replace(self, severity="suggestion", message=message, doubtful=True)

    @cached_property
    def id(self) -> str:
        return self.id_at(self.path)

    def id_at(self, path: str) -> str:
        """The id that it had when its note had this path."""
        return short_id(self.known_as or self.rule, path, self.target, self.mark)

    @property
    def fix(self) -> Remedy | None:
        return next((remedy for remedy in self.remedies if remedy.mechanical), None)

    def to_json(self) -> dict[str, object]:
        keys = ("rule", "severity", "path", "line", "message", "target", "id", "doubtful")
        own = {key: getattr(self, key) for key in keys}
        return {**own, "cause": self.cause or None, "fixable": self.fix is not None, **self.proof}

    @property
    def proof(self) -> dict[str, object]:
        return {"commit": self.commit, "movedTo": self.moved_to} if self.commit else {}

    def text(self, workspace: Workspace) -> str:
        """Of the file that it is in."""
        if self.file is None:
            return workspace.tree.text(self.path)
        try:
            return text_of(read_file(self.file))
        except NotedeskError:
            return ""

    def choice(self, workspace: Workspace, remedy: Remedy) -> Choice:
        def plan(answer: Answer) -> Plan:
            from notedesk.core.curate.editor import Editor

            editor = Editor(workspace.host, workspace.tree, answer.by, answer.earlier)
            remedy.edit(editor, answer.text)
            event = events.curation(self.rule, self.path, remedy.decision, answer.why, item=self.id)
            verb = remedy.verb
            return editor.plan(f"{verb}: {self.label or self.path} ({self.rule})", event)

        return Choice(
            remedy.action, remedy.does, plan, remedy.question, remedy.confirm, label=remedy.label
        )
