"""What is known about one page without opening it again."""

import re
from typing import NamedTuple

from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.claims import Claim
from notedesk.core.notes.dates import Stamp
from notedesk.core.notes.header import Fault, Header, Value
from notedesk.core.notes.status import ENDED, Status
from notedesk.core.notes.targets import loose, stem
from notedesk.core.text.guard.verdict import CLEAN, Verdict

QUOTED = " " * 4  # before a line, it makes code of words that would otherwise mean something
RULE_LESSONS = ("correction", "convention")  # the kinds of lesson that say how to work
_KINDS = ("feedback", "project", "reference", "user")


class Note(NamedTuple):
    path: str
    digest: str
    size: int
    problem: str = ""  # why it could not be read
    encoding: str = "utf-8"
    heading: str = ""
    heading_line: int = 0
    summary: str = ""
    header_length: int = 0
    values: dict[str, Value] = {}  # noqa: RUF012  (never written to)
    faults: tuple[Fault, ...] = ()
    status: Status | None = None
    banner: Status | None = None  # a notice that ends it
    stamp: Stamp | None = None
    body_lines: int = 0  # not blank, and not the title
    listed_links: int = 0  # lines that are a list item or a row, and open with a link
    claims: tuple[Claim, ...] = ()
    pinned: bool = False
    error: str = ""  # the error that it has the fix for
    verdict: Verdict = CLEAN  # the guard's; only the index fills it in

    @property
    def title(self) -> str:
        return self.heading or self.field("title", "name") or stem(self.path)

    @property
    def title_in_words(self) -> str:
        """A name such as `feedback_no_mocks` is made into words."""
        if self.heading or " " in self.title:
            return one_line(self.title)
        words = re.sub(r"[-_]+", " ", self.title).removeprefix(f"{self.kind} ")
        return words[:1].upper() + words[1:]

    @property
    def kind(self) -> str:
        """Claude Code gives it in the header, and often at the start of the file's name too."""
        prefix = loose(stem(self.path)).partition("-")[0]
        return self.field("type").lower() or (prefix if prefix in _KINDS else "")

    @property
    def standing(self) -> Status | None:
        """Whoever adds a banner often leaves the status as it was, so the banner counts more."""
        return (
            self.status if self.status and self.status.word in ENDED else self.banner or self.status
        )

    @property
    def is_standing_rule(self) -> bool:
        """It tells the agent how to work, whatever the task."""
        is_lesson = self.field("kind") in RULE_LESSONS
        return self.pinned or is_lesson or self.field("type").lower() in ("feedback", "user")

    @property
    def lists_notes(self) -> bool:
        """Whether it is an index page, should the main one lead to it."""
        name = stem(self.path).lower()
        if name in ("index", "memory") or (name == "readme" and "/" in self.path):
            return not self.problem
        if "index" in name or name == "toc":
            return self.listed_links * 3 >= max(self.body_lines, 1)
        share = 0.5 if self.listed_links >= 20 else 0.75  # a long list has headings and remarks
        return name != "readme" and self.listed_links >= max(self.body_lines * share, 2)

    def field(self, *keys: str) -> str:
        return Header(self.header_length, self.values, {}).text(*keys)


def body_of(text: str, header_length: int) -> str:
    """The text with its header blanked, so that line numbers still hold."""
    parts = text.split("\n", header_length)
    return "\n" * header_length + (parts[-1] if len(parts) > header_length else "")


def quoted_ending(text: str) -> str:
    """The words of a lesson that had to be set as code, and so has no summary."""
    last = text.rstrip().rpartition("\n\n")[2]
    return last.strip() if last.startswith(QUOTED) and "\n" not in last else ""


def first_sentence(text: str) -> str:
    """With the second, if it is one word that only names the subject."""
    sentences = re.split(r"(?<=[^\d\s][.!?])\s+(?=[^a-z])", one_line(text), maxsplit=2)
    return shorten(sentences[0] if " " in sentences[0] else " ".join(sentences[:2]), 200)
