"""What is read of a line of Claude Code's transcripts.

The rest is not even decoded. Most of it is a second copy of a reply, and counts of tokens.
"""

from typing import Any

from msgspec import Struct


class RecordedMessage(Struct):
    content: Any


class EditDetails(Struct, rename="camel"):
    original_file: Any = None
    structured_patch: Any = None


class ClaudeRecord(Struct, rename="camel"):
    type: str
    session_id: str
    timestamp: str
    cwd: str
    # A fork copies the lines of the session that it came from.
    request_session_id: str | None = None
    is_sidechain: Any = None
    is_meta: Any = None
    is_compact_summary: Any = None
    message: RecordedMessage | None = None
    attachment: Any = None

    @property
    def content(self) -> Any:
        return self.message and self.message.content

    @property
    def is_made_up(self) -> bool:
        return bool(self.is_meta or self.is_compact_summary)


class AnswerRecord(Struct, rename="camel"):
    """What came of a call."""

    message: RecordedMessage
    timestamp: Any = None
    prompt_id: Any = None
    tool_use_result: EditDetails | str | list[Any] | float | bool | None = None
