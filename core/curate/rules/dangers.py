"""Rules for what the guard finds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy, Severity
from notedesk.core.curate.workspace import Workspace
from notedesk.core.guard.injection import HIDDEN, PIPE_TO_SHELL, without_hidden
from notedesk.core.guard.patterns import Hit
from notedesk.core.guard.secrets import REDACTED, mask_secrets
from notedesk.core.notes.note_index import Trait


def dangers(workspace: Workspace) -> Iterator[Finding]:
    for note in workspace.tree.pages_with(Trait.FLAGGED):
        path, (secrets, injections) = note.path, note.verdict
        for hit, mark in _distinct(secrets):
            redact = Remedy(
                "apply", "removes the note's secrets", "redacted", partial(_redact, path)
            )
            message = f"It holds {hit.label}. Remove it, and change the credential."
            yield Finding(
                "secret",
                "error",
                path,
                hit.line,
                message,
                brief=hit.label,
                remedies=(redact,),
                mark=mark,
            )
        for hit, mark in _distinct(injections):
            # Honest install guides pipe to a shell too.
            severity: Severity = "warning" if hit.label == PIPE_TO_SHELL else "error"
            reveal = Remedy("apply", "removes them", "cleaned", partial(_reveal, path))
            remedies = (reveal,) if hit.label == HIDDEN else ()
            message = f"It holds {hit.label}, and an agent may act on that."
            yield Finding(
                "injection",
                severity,
                path,
                hit.line,
                message,
                brief=hit.label,
                remedies=remedies,
                mark=mark,
            )


def _distinct(hits: tuple[Hit, ...]) -> Iterator[tuple[Hit, str]]:
    """One for each line and label, with a mark that holds while other lines move."""
    if hits:
        seen: Counter[str] = Counter()
        for hit in {(hit.line, hit.label): hit for hit in hits}.values():
            seen[hit.label] += 1
            yield hit, f"{hit.label} {seen[hit.label]}"


def _redact(path: str, editor: Editor, _: str) -> None:
    source = editor.source(path)
    editor.put(path, replace(source, raw=mask_secrets(source.raw, REDACTED)))


def _reveal(path: str, editor: Editor, _: str) -> None:
    source = editor.source(path)
    editor.put(path, replace(source, raw=without_hidden(source.raw)))
