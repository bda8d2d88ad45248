"""What happened in a session, in the same terms for every agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from notedesk.core.notes.transcripts.lines import RecordLine, Transcript
from notedesk.core.notes.transcripts.marks import Marks

SERVER = "notedesk"  # the name of our MCP server, and of our command


class StepKind(Enum):
    PROMPT = auto()  # the person's words
    TASK = auto()  # what a subagent was told
    REPLY = auto()
    READ = auto()
    EDIT = auto()
    COMMAND = auto()
    WEB = auto()
    TOOL = auto()  # of an MCP server
    REPORT = auto()  # of a subagent
    SEARCH = auto()  # of files, by one of the agent's own tools
    NOTEDESK = auto()  # our tools and hooks


class StepOutcome(Enum):
    DONE = auto()
    FAILED = auto()  # a command may have done part of its work
    REFUSED = auto()
    PENDING = auto()


class How(Enum):
    CREATE = auto()
    OVERWRITE = auto()
    PATCH = auto()
    APPEND = auto()
    DELETE = auto()
    REPLACE = auto()  # of words by plain words, on every line
    OPAQUE = auto()  # in a way that cannot be taken back


class RecordedEdit(NamedTuple):
    file: str  # absolute; of what our own tools save, from the tree
    how: How
    hunks: tuple[tuple[str, str], ...] = ()  # old and new text, as far as the transcript has them
    original: str | None = None  # the whole text before
    moved_from: str = ""

    @property
    def old(self) -> str:
        return "\n".join(old for old, _ in self.hunks)

    @property
    def new(self) -> str:
        return "\n".join(new for _, new in self.hunks)


class SessionStep(Struct, frozen=True):
    kind: StepKind
    at: int  # of its line
    session: str
    time: str
    subject: str = ""  # the file, address, command or tool
    text: str = ""  # what was said, or what came back
    outcome: StepOutcome = StepOutcome.DONE
    turn: str = ""  # the same for all that one prompt led to
    ended: str = ""
    reads: tuple[str, ...] = ()  # files, spelled as an edit's is; or patterns for them
    edits: tuple[RecordedEdit, ...] = ()
    seen: Callable[[], str | None] | None = None  # gives the file that it read, if that was whole
    subagent: str = ""  # the transcript of the one that reports


class SessionOpening(NamedTuple):
    session: str
    folder: str
    time: str
    parent: str = ""  # for a subagent's, the session that it works for


class UnknownFormatError(Exception):
    pass


class Format(ABC):
    """None of them is documented, and all change. So whatever does not fit is passed over."""

    call_marks: Marks  # one is in each line that may read or write a file
    step_marks: Marks  # one is in each line that may be a step
    prompt_marks: Marks  # likewise, for a prompt or a subagent's task
    our_tool_mark: bytes  # in a call of one of our tools

    def __init__(self, folder: Path, home: Path) -> None:
        self.folder, self.home = folder, str(home)

    @abstractmethod
    def files(self, tree: Path, starts: Sequence[Path]) -> dict[str, bool]:
        """Those that may have begun in or below one of `starts`, or with none, all.

        True for one that is the tree's, wherever it began.
        """

    @abstractmethod
    def file_of(self, session: str) -> str | None: ...

    @abstractmethod
    def opening(self, transcript: Transcript) -> SessionOpening | None:
        """None until something is asked in it. Raises UnknownFormatError."""

    def is_understood(self, transcript: Transcript) -> bool:
        """Past its opening, which is all that is read of another project's."""
        return True

    @abstractmethod
    def steps(
        self, transcript: Transcript, opening: SessionOpening, line: RecordLine
    ) -> Iterator[SessionStep]: ...

    def steps_in(
        self, transcript: Transcript, start: int, stop: int, *words: bytes
    ) -> Iterator[SessionStep]:
        if opening := self.opening(transcript):
            for line in transcript.lines(self.step_marks, start, stop, words):
                yield from self.steps(transcript, opening, line)


def hunk_of(lines: Sequence[str]) -> tuple[str, str]:
    """From a unified diff. With its context, so that it can be found again."""

    def side(sign: str) -> str:
        return "\n".join(line[1:].removesuffix("\r") for line in lines if line[:1] in (" ", sign))

    return side("-"), side("+")


def text_in(content: object) -> str:
    """Of a message or a tool's reply: a string, or a list of parts."""
    if isinstance(content, list):
        texts = [part.get("text") for part in content if isinstance(part, dict)]
        return "\n".join([text for text in texts if isinstance(text, str)])
    text = content.get("text") if isinstance(content, dict) else content
    return text if isinstance(text, str) else ""
