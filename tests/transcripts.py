"""Small transcripts, in the shapes that Claude Code 2.1.358 and Codex 0.177.3 write.

Each step is also done, so the files are as the agent would have left them.
"""

import difflib
import itertools
import json
import subprocess
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from notedesk.core.base.clock import timestamp
from notedesk.core.notes.agents.claude import project_name

_ids = itertools.count(1)


class _Session:
    last = datetime.now(UTC)

    def __init__(self, folder, days_ago):
        self.folder, self.id = folder, str(uuid.UUID(int=next(_ids) << 96))
        self._ago, self.turn = timedelta(days=days_ago), ""

    def now(self):
        """No two lines have one time."""
        _Session.last = max(datetime.now(UTC), _Session.last + timedelta(milliseconds=1))
        return timestamp(_Session.last - self._ago)

    def add(self, record):
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.file.open("a") as opened:
            print(json.dumps(record, separators=(",", ":"), ensure_ascii=False), file=opened)
        return self

    def _run(self, command):
        done = subprocess.run(
            ["bash", "-c", command], cwd=self.folder, capture_output=True, text=True
        )
        return done.stdout + done.stderr, done.returncode


def _details(file, original):
    """Of a large file there is only the patch, and in that a tab is two spaces."""
    sides = (text.replace("\t", "  ").splitlines() for text in (original or "", file.read_text()))
    hunks = "\n".join(difflib.unified_diff(*sides, lineterm="")).split("\n@@")[1:]
    return {
        "filePath": str(file),
        "originalFile": original if original and len(original) < 10_000 else None,
        "structuredPatch": [{"lines": hunk.split("\n")[1:]} for hunk in hunks if original],
    }


class Claude(_Session):
    def __init__(self, folder, prompt, days_ago=0, parent=None):
        super().__init__(folder, days_ago)
        self.parent, self.id = parent, parent.id if parent else self.id
        top = Path.home() / ".claude/projects" / project_name(str(folder))
        below = f"{self.id}/subagents/agent-a{next(_ids)}" if parent else self.id
        self.file = top / f"{below}.jsonl"
        self.add({"type": "queue-operation", "operation": "enqueue", "sessionId": self.id})
        self.asked(prompt)

    def line(self, kind, **fields):
        place = {"timestamp": self.now(), "cwd": str(self.folder), "sessionId": self.id}
        return self.add({"isSidechain": bool(self.parent), "type": kind, **fields, **place})

    def asked(self, prompt, **more):
        self.turn = self.parent.turn if self.parent else f"prompt-{next(_ids)}"
        message = {"role": "user", "content": prompt}
        return self.line("user", promptId=self.turn, message=message, **more)

    def says(self, text):
        content = [{"type": "text", "text": text}]
        return self.line("assistant", message={"role": "assistant", "content": content})

    def begins(self, name, given):
        self.call = f"toolu_{next(_ids)}"
        use = {"type": "tool_use", "id": self.call, "name": name, "input": given}
        return self.line("assistant", message={"role": "assistant", "content": [use]})

    def gets(self, reply, details=None, is_error=False):
        result = {"tool_use_id": self.call, "type": "tool_result", "content": reply}
        message = {"role": "user", "content": [result | {"is_error": is_error}]}
        more = {} if self.parent else {"toolUseResult": details or reply}
        return self.line("user", promptId=self.turn, message=message, **more)

    def calls(self, name, reply, **given):
        return self.begins(name, given).gets(reply)

    def reads(self, file):
        lines = enumerate(file.read_text().split("\n"), 1)
        return self.calls(
            "Read", "\n".join(f"{n}\t{text}" for n, text in lines), file_path=str(file)
        )

    def writes(self, file, text):
        original = file.read_text() if file.exists() else None
        self.begins("Write", {"file_path": str(file), "content": text})
        file.write_text(text)
        reply = f"The file {file} has been updated" if original else "File created successfully at"
        return self.gets(reply, _details(file, original))

    def edits(self, file, old, new):
        original = file.read_text()
        self.begins("Edit", {"file_path": str(file), "old_string": old, "new_string": new})
        file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
        return self.gets("It has been updated", _details(file, original))

    def runs(self, command):
        self.begins("Bash", {"command": command})
        output, code = self._run(command)
        return self.gets(f"Exit code {code}\n{output}" if code else output, is_error=bool(code))

    def is_briefed(self, text):
        return self.line(
            "attachment", attachment={"type": "hook_additional_context", "content": [text]}
        )


class Codex(_Session):
    def __init__(self, folder, prompt, days_ago=0, parent=None):
        super().__init__(folder, days_ago)
        self.file = Path.home() / f".codex/sessions/2026/03/01/rollout-2026-03-01-{self.id}.jsonl"
        meta = {"session_id": (parent or self).id, "id": self.id, "cwd": str(folder)}
        self.line("session_meta", meta | ({"parent_thread_id": parent.id} if parent else {}))
        if prompt:
            self.asked(prompt)

    def line(self, kind, payload):
        return self.add({"timestamp": self.now(), "type": kind, "payload": payload})

    def item(self, kind, times=(), **fields):
        item = {"type": kind, "id": f"call_{next(_ids)}", **fields}
        payload = {"type": "item_completed", "turn_id": self.turn, "item": item, **dict(times)}
        return self.line("event_msg", payload)

    def asked(self, prompt):
        self.turn = f"turn-{next(_ids)}"
        return self.item("UserMessage", content=[{"type": "text", "text": prompt}])

    def runs(self, command):
        began = datetime.fromisoformat(self.now()).timestamp()
        output, code = self._run(command)
        return self.item(
            "CommandExecution",
            {"started_at_ms": round(began * 1000)},
            command=["/bin/bash", "-lc", command],
            cwd=self.folder.as_uri(),
            status="failed" if code else "completed",
            aggregated_output=output,
            exit_code=code,
        )

    def calls(self, server, tool, reply, **given):
        result = {"content": [{"type": "text", "text": reply}], "isError": False}
        fields = {"server": server, "tool": tool, "arguments": given, "result": result}
        return self.item("McpToolCall", status="completed", **fields)

    def patches(self, file, text, to=None):
        old = file.read_text() if file.exists() else None
        if old is None or text is None:
            change = {"type": "delete" if old else "add", "content": old or text}
        else:
            diff = [*difflib.unified_diff(old.splitlines(True), text.splitlines(True), n=1)][2:]
            change = {"type": "update", "unified_diff": "".join(diff), "move_path": to and str(to)}
        file.unlink(missing_ok=True)
        if text is not None:
            (to or file).write_text(text)
        return self.item("FileChange", changes={str(file): change}, status="completed")
