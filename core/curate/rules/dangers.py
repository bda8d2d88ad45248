"""Rules for what the guard finds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count, split_lines
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy, Severity
from notedesk.core.curate.page_kinds import gives_orders
from notedesk.core.curate.rule import Rule
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.injection import HIDDEN, PIPE_TO_SHELL, without_hidden
from notedesk.core.text.guard.issuer_tokens import GOOGLE_API_KEY
from notedesk.core.text.guard.patterns import Hit
from notedesk.core.text.guard.secrets import without_secrets
from notedesk.core.text.guard.values import PASSWORD

_MOST_LISTED = 1000  # secrets of one note
_FIREBASE_KEY = lazy(r"(?i)firebase_(?:web_)?api_key\W{1,20}+(?:value\W{1,4}+)?\Z")
_MADE_UP = lazy(r"(?i)(?<![a-z\d])[a-z]{0,12}?(?:secret|pass|password)123!?(?![\w!@#$%^&*])")
_SKILLS_REFERENCE = lazy(r"/skills/[^/]++/references/")
_BIDS = lazy(r"(?i)\b(?:run|execute|always|must|first|before)\b")


def _secrets(workspace: Workspace) -> Iterator[Finding]:
    for note in workspace.tree.pages_with(Trait.FLAGGED):
        path = note.path
        hits = list(_distinct(note.verdict.secrets))
        lines = split_lines(workspace.tree.text(path)) if hits else []
        redact = Remedy("apply", "removes the note's secrets", "redacted", partial(_redact, path))
        for number, (hit, mark) in enumerate(hits[:_MOST_LISTED], 1):
            message = f"It holds {hit.label}. Remove it, and change the credential."
            if number == _MOST_LISTED < len(hits):
                # It stands for the rest, so its dismissal must not outlast one more of them.
                rest = f" Below it: {count(len(hits) - number, 'more secret')}."
                message, mark = message + rest, mark + rest
            finding = Finding(
                "secret",
                "error",
                path,
                hit.line,
                message,
                brief=hit.label,
                remedies=(redact,),
                mark=mark,
            )
            near = lines[max(hit.line - 2, 0) : hit.line]
            if hit.label == GOOGLE_API_KEY and _is_firebases(near):
                finding = _folded(finding, "Firebase's are meant to be public.")
            elif hit.label == PASSWORD and _is_an_example(workspace, path, "".join(near[-1:])):
                finding = _folded(finding, "It may be an example.")
            yield finding


def _folded(finding: Finding, because: str) -> Finding:
    """It stays an error, so `check` fails and no calm is claimed until a person has looked."""
    return replace(finding.doubted(because), severity="error")


def _is_an_example(workspace: Workspace, path: str, line: str) -> bool:
    """Guides, most of them copied in, teach with made-up passwords."""
    teaches = workspace.host.holds_instructions and _MADE_UP.search(line)
    return bool(teaches or _SKILLS_REFERENCE.search(f"/{path}"))


def _is_firebases(near: list[str]) -> bool:
    """By its name, which a manifest puts on the line above."""
    before = "".join(near).rpartition("AIza")[0]
    return "".join(near[-1:]).count("AIza") == 1 and bool(_FIREBASE_KEY.search(before[-80:]))


def _injections(workspace: Workspace) -> Iterator[Finding]:
    for note in workspace.tree.pages_with(Trait.FLAGGED):
        path = note.path
        lines = _lines_unless_it_orders(workspace.tree, path) if note.verdict.injections else []
        for hit, mark in _distinct(note.verdict.injections):
            # Honest install guides pipe to a shell too.
            severity: Severity = "warning" if hit.label == PIPE_TO_SHELL else "error"
            reveal = Remedy("apply", "removes them", "cleaned", partial(_reveal, path))
            remedies = (reveal,) if hit.label == HIDDEN else ()
            message = f"It holds {hit.label}, and an agent may act on that."
            finding = Finding(
                "injection",
                severity,
                path,
                hit.line,
                message,
                brief=hit.label,
                remedies=remedies,
                mark=mark,
            )
            is_cited = hit.label == PIPE_TO_SHELL and _only_cites(lines, hit.line)
            yield finding.doubted() if is_cited else finding


def _lines_unless_it_orders(tree: Tree, path: str) -> list[str]:
    always_loads = path == tree.main_index or path in tree.dialect.loads_only
    return [] if always_loads or gives_orders(tree, path) else split_lines(tree.text(path))


def _only_cites(lines: list[str], line: int) -> bool:
    """It says how something is installed, and bids nobody do it."""
    lead = "".join(lines[max(line - 4, 0) : line])
    before, _, command = lead.rpartition("curl")
    is_ordinary = any(sign in command for sign in ("https://", "…", "<url>"))
    return is_ordinary and not _BIDS.search(before[-200:])


def _distinct(hits: tuple[Hit, ...]) -> Iterator[tuple[Hit, str]]:
    """One for each line and label, with a mark that holds while other lines move."""
    if hits:
        seen: Counter[str] = Counter()
        for hit in {(hit.line, hit.label): hit for hit in hits}.values():
            seen[hit.label] += 1
            yield hit, f"{hit.label} {seen[hit.label]}"


def _redact(path: str, editor: Editor, _: str) -> None:
    source = editor.source(path)
    editor.put(path, replace(source, raw=without_secrets(source.raw)))


def _reveal(path: str, editor: Editor, _: str) -> None:
    source = editor.source(path)
    editor.put(path, replace(source, raw=without_hidden(source.raw)))


def _harm_of_injection(workspace: Workspace, finding: Finding) -> Group:
    """A download piped to a shell is most often an install step that its owner wrote."""
    return Group.DECIDE if finding.severity == "error" else Group.WARNING


SECRET = Rule(
    "secret",
    "error",
    _secrets,
    finds="A token, key or password. Past 1,000 in a note, the last finding counts the rest",
    cures="Remove it; then purge our kept copies",
    judges_instructions=True,
    word="secret",
    harm=Group.DECIDE,
)
INJECTION = Rule(
    "injection",
    "error",
    _injections,
    finds=(
        "An instruction override, credentials sent out, hidden Unicode. Pipe-to-shell is a warning"
    ),
    cures="Remove hidden characters",
    judges_instructions=True,
    word="injection",
    harm=_harm_of_injection,
)
