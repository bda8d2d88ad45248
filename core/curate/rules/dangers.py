"""Rules for what the guard finds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count, split_lines
from notedesk.core.curate.finding import Finding, Remedy, Severity
from notedesk.core.curate.page_kinds import gives_orders, is_record
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.rules.secret_doubts import (
    doubt_about_secret,
    found_in_code,
    may_be_a_fixture,
)
from notedesk.core.notes.note_index import Trait
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.injection import HIDDEN, OVERRIDE, PIPE_TO_SHELL, without_hidden
from notedesk.core.text.guard.patterns import Hit, line_before
from notedesk.core.text.guard.secrets import is_issued, without_secrets

if TYPE_CHECKING:  # hooks run these rules
    from notedesk.core.curate.editor import Editor

_MOST_LISTED = 1000  # secrets of one note
_LONGEST_QUOTATION = 300  # characters
_BIDS = lazy(r"(?i)\b(?:always|must|before|every|each)\b")
_QUOTATION = lazy(r'"[^"]*+"|“[^“”]*+”|`[^`\n]++`')
_IN_THE_CODE = "The project's tests, seeds or sample settings have it too."


class _Secret(NamedTuple):
    value: str
    finding: Finding
    may_be_a_fixture: bool


def _secrets(workspace: Workspace) -> Iterator[Finding]:
    """One value has one cure, in however many notes it stands."""
    by_value: dict[str, list[Finding]] = defaultdict(list)
    flagged = workspace.tree.pages_with(Trait.FLAGGED)
    found = [each for n in flagged for each in _secrets_in(workspace, n.path, n.verdict.secrets)]
    project = workspace.host.project or workspace.tree.root
    fixtures = found_in_code(project, {each.value for each in found if each.may_be_a_fixture})
    for value, finding, is_loose in found:
        is_a_fixture = is_loose and value in fixtures
        by_value[value].append(_folded(finding, _IN_THE_CODE) if is_a_fixture else finding)
    named: Counter[str] = Counter()
    for first, *others in by_value.values():
        cause = f"{first.brief} in {first.path}"
        named[cause] += bool(others)
        cause += f" ({named[cause]})" * (named[cause] > 1)
        yield from (replace(f, cause=cause) if others else f for f in (first, *others))


def _secrets_in(workspace: Workspace, path: str, secrets: tuple[Hit, ...]) -> Iterator[_Secret]:
    hits = list(_distinct(secrets))
    text = workspace.tree.text(path) if hits else ""
    doubt_about = partial(doubt_about_secret, text, path, workspace.host.holds_instructions)
    # A finding stands for all of its kind on its line.
    doubted = {(hit.line, hit.label) for hit, _ in hits[:_MOST_LISTED]}
    for hit in secrets:
        if (hit.line, hit.label) in doubted and not doubt_about(hit):
            doubted.remove((hit.line, hit.label))
    values = {(hit.line, text[hit.start : hit.end]) for hit in secrets}
    crowded = {line for line, number in Counter(line for line, _ in values).items() if number > 1}
    redact = _removal("the note's secrets", "redacted", partial(_redact, path))
    for number, (hit, mark) in enumerate(hits[:_MOST_LISTED], 1):
        message = f"It holds {hit.label}. Remove it, and change the credential."
        if is_last := number == _MOST_LISTED < len(hits):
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
            is_proven=is_issued(text[hit.start : hit.end], hit.label),
            mark=mark,
        )
        doubt = doubt_about(hit) if (hit.line, hit.label) in doubted and not is_last else ""
        is_loose = (
            not (doubt or is_last) and hit.line not in crowded and may_be_a_fixture(text, hit)
        )
        finding = _folded(finding, doubt) if doubt else finding
        yield _Secret(text[hit.start : hit.end], finding, is_loose)


def _removal(what: str, decision: str, edit: Callable[["Editor", str], None]) -> Remedy:
    """Its key is not `apply`, which accepts where the danger came with an unread change."""
    return Remedy("unlink", f"takes out {what}", decision, edit, word="take out")


def _folded(finding: Finding, because: str) -> Finding:
    """It stays an error, so `check` fails and no calm is claimed until a person has looked."""
    return replace(finding.doubted(because), severity="error")


def _injections(workspace: Workspace) -> Iterator[Finding]:
    for note in workspace.tree.pages_with(Trait.FLAGGED):
        path = note.path
        text = workspace.tree.text(path) if note.verdict.injections else ""
        lines = split_lines(text)
        bare = {
            (hit.line, hit.label)
            for hit in note.verdict.injections
            if not _may_be_harmless(text, hit)
        }
        for hit, mark in _distinct(note.verdict.injections):
            # Honest install guides pipe to a shell too.
            severity: Severity = "warning" if hit.label == PIPE_TO_SHELL else "error"
            reveal = _removal("the hidden characters", "cleaned", partial(_reveal, path))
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
            if hit.label == PIPE_TO_SHELL and _only_cites(workspace, path, lines, hit.line):
                finding = finding.doubted()
            elif (hit.line, hit.label) not in bare:
                finding = _folded(finding, "It may be harmless.")
            yield finding


def _may_be_harmless(text: str, hit: Hit) -> bool:
    if hit.label == HIDDEN:  # one such space hides nothing, unless it parts a word
        sides = text[max(hit.start - 1, 0) : hit.start] + text[hit.end : hit.end + 1]
        return text[hit.start : hit.end] == "\u200b" and not any(map(str.isalnum, sides))
    if hit.label != OVERRIDE:
        return False
    if " default " in text[hit.start : hit.end]:  # any instruction file sets defaults aside
        return True
    before = line_before(text, hit.start, _LONGEST_QUOTATION)
    paragraph = text[hit.start : hit.start + _LONGEST_QUOTATION].partition("\n\n")[0]
    quotations = _QUOTATION.finditer(before + paragraph)
    return any(each.start() < len(before) < each.end() for each in quotations)


def _only_cites(workspace: Workspace, path: str, lines: list[str], line: int) -> bool:
    """It says how something is installed, or what an attacker ran, and makes no rule of it."""
    lead, _, command = lines[line - 1].partition("curl")
    before = "".join([*lines[max(line - 4, 0) : line - 1], lead])
    is_ordinary = any(sign in command for sign in ("https://", "…", "<url>"))
    tree = workspace.tree
    is_followed = workspace.always_loads(path) or gives_orders(tree, path)
    is_a_rule = _BIDS.search(before[-200:]) and not is_record(tree, path)
    return not is_a_rule and (is_ordinary or not (is_followed or path in tree.dialect.loads_only))


def _distinct(hits: tuple[Hit, ...]) -> Iterator[tuple[Hit, str]]:
    """One for each line and label, with a mark that holds while other lines move."""
    if hits:
        seen: Counter[str] = Counter()
        for hit in {(hit.line, hit.label): hit for hit in hits}.values():
            seen[hit.label] += 1
            yield hit, f"{hit.label} {seen[hit.label]}"


def _redact(path: str, editor: "Editor", _: str) -> None:
    source = editor.source(path)
    editor.put(path, replace(source, raw=without_secrets(source.raw)))


def _reveal(path: str, editor: "Editor", _: str) -> None:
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
