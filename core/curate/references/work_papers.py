"""Plans, audits and finished tasks describe the code of their day, and nobody keeps them true."""

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.document import Document

_PATH = lazy(
    r"(?i)(?:^|/)(?:\d{1,3}[-_.])?"
    r"(?:archives|legacy|deprecated|completed?|done|history|plans|planning|specs|prds?|"
    r"tasks|todos?|backlog|issues|records|proposals|research|reviews|audits|reports|releases)"
    r"(?:[-_]\w{1,40})?/"
    r"|(?:^|[/_-])(?:(?:plan|audit|report|progress|strategy)(?:[_-][\d-]{4,10})?\.md$"
    r"|phase[_-]?\d|roadmap|(?:implementation|migration|refactoring)[_-](?:plan|summary|map))"
)
_LONGEST_TITLE = 200
# The last word of a phrase says what the page is: a "Plan cache" is no plan.
_TITLE = lazy(
    r"(?i)\b(?:plan|proposal|prd|requirements document|roadmap|audit|report|analysis|research|"
    r"completed?|(?:code|design|architect\w+) review|implementation status|"
    r"(?:completion|implementation|final|session|audit|fix(?:es)?|changes|updates) summary|"
    r"(?:migration|upgrade) (?:guide|matrix|notes))"
    r"(?:\W*+$|:| [-–—(&]| (?:for|of) )"
    r"|(?:計画|计划|계획|報告|报告|보고서)[書书서]?(?:\W*+$| [-–—(])"
)
_OPENING = 10  # lines
_GENERATED = lazy(r"(?i)\W{0,8}generated(?:[ _](?:on|at))?\W{1,8}(?:\w{1,9}\W{1,2}){0,2}20\d\d\b")


def is_documentation(tree: Tree) -> bool:
    """A project's docs/ mixes guides with work papers, under more names than can be listed."""
    return tree.root.name.lower() in ("doc", "docs") and tree.dialect.name in ("plain", "decisions")


def is_filed_as_work_paper(path: str) -> bool:
    return bool(_PATH.search(path))


def opens_as_work_paper(document: Document) -> bool:
    """By its title, or by the day on which it was generated."""
    title = document.title.text if document.title else ""
    opening = document.lines[: document.header_lines + _OPENING]
    return bool(_TITLE.search(title[:_LONGEST_TITLE])) or any(map(_GENERATED.match, opening))
