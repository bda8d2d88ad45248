"""Some pages tell an agent what to do, and some record a day. That decides what a fault weighs."""

import os
import re

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.dates import parse_date
from notedesk.core.notes.targets import is_journal, stem
from notedesk.core.notes.tree import Tree

_READ_BY_AGENTS = lazy(
    r"/(?:AGENTS|CLAUDE|GEMINI|MEMORY|SKILL|copilot-instructions)(?:\.local|\.override)?\.md$|/\.clinerules/"
    r"|/\.[\w-]++/(?:agents|commands|instructions|prompts|rules|skills|workflows)/"
)
_SAMPLES = lazy(
    r"(?i)(?:^|/)_*(?:templates?|fixtures?|examples?|samples?|testdata|vendor|node_modules|archived?)_*/"
    r"|backup[-_][\d_-]{6,20}/"
)
_STARTS_WITH = lazy(r"(?i)(?:agents|soul|identity|user|boot(?:strap)?|memory|tools|heartbeat)\.md")
_LASTING = lazy(r"(?i)(?:^|/)(?:adrs?|decisions|lessons|preferences|runbooks)/")
_OF_THE_PAST = lazy(r"(?i)[-_.](?:history|archive|log)$|^(?:issue|pr|session)[-_]?[1-9]\d")


def gives_orders(tree: Tree, path: str) -> bool:
    """An instruction file, a rule, a command, a skill or feedback, whatever it is about."""
    file = os.path.normpath(f"{tree.root}/{path}")
    if tree.dialect.name == "instructions" or _READ_BY_AGENTS.search(file):
        return True
    return tree.has(path) and tree.page(path).kind in ("feedback", "user")


def is_taken_as_current(tree: Tree, path: str) -> bool:
    """It gives orders, or says how the work stands."""
    return gives_orders(tree, path) or bool(re.fullmatch(tree.dialect.state_pages, path))


def is_left_as_written(tree: Tree, path: str) -> bool:
    """A decision is never revised, nor are a memory bank's logs and what it files in folders."""
    is_filed = tree.dialect.follows_the_code and ("/" in path or stem(path).endswith("Log"))
    return (tree.dialect.name == "decisions" or is_filed) and not is_taken_as_current(tree, path)


def is_record(tree: Tree, path: str) -> bool:
    """A day in its name says so, unless that is how lessons or decisions are named there."""
    name = stem(path)
    lasts = tree.dialect.name in ("dated", "decisions", "solutions") or _LASTING.search(path)
    is_dated = not lasts and parse_date(name)[0]
    is_past = is_dated or is_journal(path) or _OF_THE_PAST.search(name)
    return bool(is_past or is_loose_work(tree, path)) and not gives_orders(tree, path)


def is_loose_work(tree: Tree, path: str) -> bool:
    """OpenClaw's agent leaves its plans and reports beside the few pages that it starts with."""
    return tree.dialect.name == "openclaw" and "/" not in path and not _STARTS_WITH.fullmatch(path)


def is_sample(path: str) -> bool:
    """Of a file in a project: it speaks of another project, or of an earlier state of this one."""
    return bool(_SAMPLES.search(path))
